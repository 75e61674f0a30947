"""Texts a second for each way of scoring, interleaved in one run on the same perspectrum rows and 24 connectives.

    python benchmarks/speed.py --model FacebookAI/roberta-base

Each way has a process of its own, so that its peak memory is its own. They take turns, and never run at once.
"""

import argparse
import json
import multiprocessing
import platform
import random
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import transformers

from connectives import Scorer, load_corpus
from connectives.harness.display.terminal import format_table
from connectives.harness.scoring import hardware
from connectives.harness.scoring.cores import share_of_cores
from connectives.harness.tasks.stance.lexicon import SETS

CONNECTIVES = list(SETS["group1"])
BATCH_SIZES = (2, 4, 8, 16, 32)
TUNING_ROWS = 32
MATMUL_ROWS = (512, 1024, 2048)

Job = Callable[[list[str]], Any]


def pipeline(model: str, dtype: str, device: str, texts: list[str], sizes: tuple[int, ...]) -> tuple[Job, str]:
    fill = transformers.pipeline("fill-mask", model=model, dtype=dtype, device=device)

    def job(some: list[str], size: int) -> Any:
        masked = [text.replace("[MASK]", fill.tokenizer.mask_token) for text in some]
        if size == 1:
            return [fill(text, targets=CONNECTIVES, top_k=len(CONNECTIVES)) for text in masked]
        return fill(masked, targets=CONNECTIVES, top_k=len(CONNECTIVES), batch_size=size)

    job(texts[:2], 2)
    best = min(sizes, key=lambda size: seconds(job, texts[:TUNING_ROWS], size)) if len(sizes) > 1 else sizes[0]
    return (lambda some: job(some, best)), f"batches of {best}"


def minicons(model: str, dtype: str, device: str, texts: list[str]) -> tuple[Job, str]:
    from minicons.scorer import MaskedLMScorer

    scorer = MaskedLMScorer(model, device)

    def job(some: list[str]) -> Any:
        queries = [(text.replace("[MASK]", "PLACEHOLDER"), "PLACEHOLDER") for text in some]
        ids = [scorer.tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in CONNECTIVES]
        return [scorer.cloze_distribution(queries[first : first + 8])[:, ids] for first in range(0, len(some), 8)]

    return job, "batches of 8"


def ours(model: str, dtype: str, device: str, texts: list[str]) -> tuple[Job, str]:
    scorer = Scorer.from_pretrained(model, dtype=dtype, device=device, cache=False)
    return (lambda some: scorer.score(some, CONNECTIVES)), "cache off"


WAYS: dict[str, Callable[..., tuple[Job, str]]] = {
    "authors' loop": lambda *arguments: pipeline(*arguments, sizes=(1,)),
    "pipeline": lambda *arguments: pipeline(*arguments, sizes=BATCH_SIZES),
    "minicons": minicons,
    "connectives": ours,
}
_jobs: list[Job] = []  # the one job of a worker process


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def prepare(way: str, model: str, dtype: str, device: str, texts: list[str]) -> str:
    hardware.use_threads(share_of_cores())
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    job, note = WAYS[way](model, dtype, device, texts)
    _jobs.append(job)
    return note


def turn(texts: list[str]) -> tuple[float, float]:
    """Texts a second, and the process's peak memory in GiB."""
    _jobs[0](texts[:2])  # mapped weights may have been paged out during the others' turns
    rate = len(texts) / seconds(_jobs[0], texts)
    return rate, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)


def encoder_shapes(model: str) -> list[tuple[int, int]]:
    with torch.device("meta"):
        masked_lm = transformers.AutoModelForMaskedLM.from_config(transformers.AutoConfig.from_pretrained(model))
    linear = [layer for layer in masked_lm.base_model.modules() if isinstance(layer, torch.nn.Linear)]
    return [(layer.out_features, layer.in_features) for layer in linear]


def limit(shapes: list[tuple[int, int]], dtype: str, device: str, tokens_a_text: float) -> float:
    """Texts a second if there were only the weight multiplications, each at its best rows and library."""
    seconds_a_token = 0.0
    for shape in set(shapes):
        weight, rates = torch.randn(shape, dtype=getattr(torch, dtype), device=device), []
        for rows in MATMUL_ROWS if device == "cpu" else (16_384,):
            x, out = weight.new_empty(rows, shape[1]).normal_(), weight.new_empty(rows, shape[0])
            products = [partial(torch.mm, x, weight.T, out=out)]
            if device == "cpu" and torch.backends.mkldnn.is_available():
                products.append(partial(torch.nn.functional.linear, x.to_mkldnn(), weight))
            rates += [statistics.median(seconds(product) for _ in range(5)) / rows for product in products]
        seconds_a_token += min(rates) * shapes.count(shape)
    return 1 / (seconds_a_token * tokens_a_text)


def measure(model: str, texts: list[str], repeats: int, device: str, wanted: list[str]) -> dict[str, Any]:
    dtypes = ["float32"] + ["bfloat16"] * hardware.fast_at_bfloat16(device)
    tokenizer, shapes = transformers.AutoTokenizer.from_pretrained(model), encoder_shapes(model)
    encoded = tokenizer([text.replace("[MASK]", tokenizer.mask_token) for text in texts])["input_ids"]
    tokens = statistics.mean(map(len, encoded))
    ways = [(way, dtype) for way in wanted for dtype in (dtypes if way in ("pipeline", "connectives") else dtypes[:1])]
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    with ExitStack() as stack:
        workers = {}
        for way, dtype in ways:
            worker = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            try:
                note = worker.submit(prepare, way, model, dtype, device, texts).result()
            except Exception as error:
                if way != "minicons":
                    raise
                print(f"minicons does not run: {error!r}")
                continue
            workers[way, dtype], rows[way, dtype] = worker, {"note": note, "rates": []}
        rows |= {("limit", dtype): {"note": "", "rates": [], "peak_gib": None} for dtype in dtypes}
        for _ in range(repeats):
            for key, worker in workers.items():
                rate, rows[key]["peak_gib"] = worker.submit(turn, texts).result()
                rows[key]["rates"].append(rate)
            for dtype in dtypes:
                rows["limit", dtype]["rates"].append(limit(shapes, dtype, device, tokens))
    measured = [
        {"way": way, "dtype": dtype, "median": statistics.median(row["rates"]), **row}
        for (way, dtype), row in rows.items()
    ]
    return {"model": model, "texts": len(texts), "tokens_a_text": tokens, "ways": measured}


def table(measured: dict[str, Any]) -> str:
    median = {(way["way"], way["dtype"]): way["median"] for way in measured["ways"]}
    lines = [
        [
            way["way"],
            way["dtype"],
            way["note"],
            f"{way['median']:.1f} ({min(way['rates']):.1f} to {max(way['rates']):.1f})",
            f"{way['median'] / median['limit', way['dtype']]:.0%}",
            f"{median['connectives', way['dtype']] / way['median']:.2f}",
            f"{way['peak_gib']:.2f}" if way["peak_gib"] else "-",
        ]
        for way in measured["ways"]
    ]
    return format_table(["way", "dtype", "", "texts a second", "of the limit", "ours / this", "peak GiB"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0] if __doc__ else None)
    parser.add_argument("--model", nargs="+", default=["FacebookAI/roberta-base", "answerdotai/ModernBERT-large"])
    parser.add_argument("--task", default="perspectrum")
    parser.add_argument("--rows", type=int, default=400)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--against", nargs="*", choices=list(WAYS)[:-1], help="default: all that are installed")
    parser.add_argument("--output", type=Path, help="also write the figures as JSON")
    args = parser.parse_args()
    device, threads = hardware.choose_device(args.device), share_of_cores()
    hardware.use_threads(threads)
    texts = random.Random(0).sample(sorted(set(load_corpus(args.task)["train"]["masked_clwp"])), args.rows)
    installed = [way for way in list(WAYS)[:-1] if way != "minicons" or find_spec(way)]
    name = torch.cuda.get_device_name(device) if "cuda" in device else torch.cpu.get_capabilities().get("cpu_name")
    machine = f"{name or platform.machine()}, {threads} threads, torch {torch.__version__}"
    everything = []
    for model in args.model:
        ways = [*(installed if args.against is None else args.against), "connectives"]
        everything.append(measured := measure(model, texts, args.repeats, device, ways) | {"machine": machine})
        print(f"\n{model}: {len(texts)} texts of {measured['tokens_a_text']:.1f} tokens; {machine}\n{table(measured)}")
    if args.output:
        args.output.write_text(json.dumps(everything, indent=1) + "\n")


if __name__ == "__main__":
    main()
