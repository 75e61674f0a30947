"""The method `sentence` beside lm-evaluation-harness and minicons: the same scores, and items a second.

    pip install lm_eval minicons
    python benchmarks/causal.py --output docs/results/causal-speed.json

All get the first `en` items with four connectives, and the same model, dtype and threads. They take turns.
"""

import argparse
import json
import platform
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from connectives import Scorer, load_corpus
from connectives.harness.display.text import format_table
from connectives.harness.models.local import hardware
from connectives.harness.models.local.linear import Weights, fastest
from connectives.harness.models.options import share_of_cores
from connectives.languages import LANGUAGES

CONNECTIVES = list(LANGUAGES["en"].options.values())
BATCH_SIZES = (8, 16, 32, 64)
TUNING_ITEMS = 16
CHECKED_ITEMS = 100
TOLERANCE = 1e-3

Job = Callable[[list[str], int], NDArray[np.float64]]
"""From texts and a batch size to a row of scores for each text."""


def continuations(texts: list[str]) -> list[tuple[str, str]]:
    sides = [text.split(" [MASK]") for text in texts]
    return [(left, f" {word}{right}") for left, right in sides for word in CONNECTIVES]


def lm_eval(model: str, dtype: str, device: str) -> Job:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    lm = HFLM(model, dtype=dtype, device=device)

    def job(texts: list[str], size: int) -> NDArray[np.float64]:
        lm.batch_size_per_gpu = size
        requests = [Instance("loglikelihood", {}, pair, 0) for pair in continuations(texts)]
        return np.reshape([score for score, _ in lm.loglikelihood(requests, disable_tqdm=True)], (len(texts), -1))

    return job


def minicons(model: str, dtype: str, device: str) -> Job:
    from minicons.scorer import IncrementalLMScorer

    loaded = transformers.AutoModelForCausalLM.from_pretrained(model, dtype=dtype).eval()
    scorer = IncrementalLMScorer(loaded, device, tokenizer=transformers.AutoTokenizer.from_pretrained(model))

    def job(texts: list[str], size: int) -> NDArray[np.float64]:
        pairs = continuations(texts)
        # It pads each batch as it comes, so it gets similar lengths together.
        lengths = list(map(len, scorer.tokenizer(list(map("".join, pairs)))["input_ids"]))
        order, scores = np.argsort(lengths), np.zeros(len(pairs))
        for some in np.split(order, range(size, len(order), size)):
            lefts, rights = ([pairs[index][side] for index in some] for side in (0, 1))
            scores[some] = scorer.conditional_score(lefts, rights, "", reduction=lambda each: each.sum().item())
        return scores.reshape(len(texts), -1)

    return job


def ours(model: str, dtype: str, device: str) -> Job:
    scorer = Scorer.from_pretrained(model, method="sentence", dtype=dtype, device=device, cache=False)
    return lambda texts, _size: scorer.score(texts, CONNECTIVES)


PEERS = {"lm_eval": lm_eval, "minicons": minicons}


def check(model: str, device: str, texts: list[str]) -> dict[str, Any]:
    expected = ours(model, "float32", device)(texts, 0)
    differences = {
        name: float(np.abs(peer(model, "float32", device)(texts, 16) - expected).max()) for name, peer in PEERS.items()
    }
    print(f"Largest difference in float32 over {len(texts)} items: {differences}")
    if not max(differences.values()) <= TOLERANCE:
        raise SystemExit(f"The scores differ by more than {TOLERANCE}.")
    return {"checked_items": len(texts), "largest_difference": differences}


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter() - start


def token_counts(model: str, texts: list[str]) -> dict[str, float]:
    """For each item: all its tokens, those left once every prefix stands once, and those whose successor is scored."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    total, computed, projected = 0, set(), set()
    for left, right in continuations(texts):
        before, ids = tokenizer([left, left + right])["input_ids"]
        prefixes = [tuple(ids[:end]) for end in range(1, len(ids))]
        total += len(prefixes)
        computed.update(prefixes)
        projected.update(prefixes[len(before) - 1 :])
    return {"all": total / len(texts), "shared": len(computed) / len(texts), "projected": len(projected) / len(texts)}


def limit(model: str, dtype: str, device: str, tokens: dict[str, float]) -> float:
    """Items a second if there were only the weight multiplications for those tokens, each at its best."""
    with torch.device("meta"):
        lm = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(model))
    layers = [one for one in lm.base_model.modules() if isinstance(one, torch.nn.Linear | transformers.Conv1D)]
    shapes = [one.weight.shape if isinstance(one, torch.nn.Linear) else one.weight.T.shape for one in layers]
    rows = 1024 if device == "cpu" else 16_384

    def seconds_a_token(shape: tuple[int, ...]) -> float:
        weight, x = (torch.randn(size, shape[1]).to(device, getattr(torch, dtype)) for size in (shape[0], rows))
        products = (partial(torch.mm, x, weight.T), partial(fastest(Weights(weight, None)), x))
        return min(seconds(product) for product in products for _ in range(3)) / rows

    vocabulary, width = lm.get_output_embeddings().weight.shape
    body = sum(seconds_a_token(shape) * shapes.count(shape) for shape in set(shapes))
    head = seconds_a_token((2048, width)) * vocabulary / 2048
    return 1 / (body * tokens["shared"] + head * tokens["projected"])


def measure(model: str, device: str, texts: list[str], repeats: int) -> dict[str, Any]:
    tokens, ways = token_counts(model, texts), []
    for dtype in ["float32"] + ["bfloat16"] * hardware.fast_at_bfloat16(device):
        jobs = {name: make(model, dtype, device) for name, make in {**PEERS, "connectives": ours}.items()}
        for job in jobs.values():
            job(texts[:4], 16)
        sizes = {name: min(BATCH_SIZES, key=partial(seconds, jobs[name], texts[:TUNING_ITEMS])) for name in PEERS}
        rates: dict[str, list[float]] = {name: [] for name in (*jobs, "limit")}
        for _ in range(repeats):
            for name, job in jobs.items():
                rates[name].append(len(texts) / seconds(job, texts, sizes.get(name, 0)))
            rates["limit"].append(limit(model, dtype, device, tokens))
        ways += [
            {
                "way": name,
                "dtype": dtype,
                "batch_size": sizes.get(name),
                "median": statistics.median(some),
                "rates": some,
            }
            for name, some in rates.items()
        ]
        print(table(ways[-len(rates) :]), flush=True)
    name = torch.cuda.get_device_name(device) if "cuda" in device else torch.cpu.get_capabilities().get("cpu_name")
    machine = f"{name or platform.machine()}, {torch.get_num_threads()} threads, torch {torch.__version__}"
    return {"machine": machine, "items": len(texts), "tokens_an_item": tokens, "ways": ways}


def table(ways: list[dict[str, Any]]) -> str:
    median = {way["way"]: way["median"] for way in ways}
    lines = [
        [
            way["way"],
            way["dtype"],
            str(way["batch_size"] or ""),
            f"{way['median']:.1f} ({min(way['rates']):.1f} to {max(way['rates']):.1f})",
            f"{median['connectives'] / way['median']:.2f}",
        ]
        for way in ways
    ]
    return format_table(["way", "dtype", "batch", "items a second", "ours / this"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0] if __doc__ else None)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--items", type=int, default=64, help="to time")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=share_of_cores())
    parser.add_argument("--only", choices=("scores", "speed"), help="and keep the other's figures in the output")
    parser.add_argument("--output", type=Path, help="also write the figures as JSON")
    args = parser.parse_args()
    device, texts = hardware.choose_device(args.device), list(load_corpus("en")["test"]["masked"])
    hardware.use_threads(args.threads)
    figures = json.loads(args.output.read_text()) if args.only and args.output and args.output.exists() else {}
    figures = figures if figures.get("model") == args.model else {}
    figures |= {"model": args.model, "connectives": CONNECTIVES, "peers": {name: version(name) for name in PEERS}}
    if args.only != "speed":
        figures |= check(args.model, device, texts[:CHECKED_ITEMS])
    if args.only != "scores":
        figures |= measure(args.model, device, texts[: args.items], args.repeats)
    if args.output:
        args.output.write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
