"""Texts a second for each way of scoring, interleaved in one run on perspectrum rows and 24 connectives.

    python benchmarks/speed.py --model FacebookAI/roberta-base

Each way has a process of its own, so that its peak memory is its own. They take turns, and never run at once. In a
turn, a way scores as many of the rows as it can in about `--seconds`. Rates count tokens, in texts of the mean length.
A way's drift is the mean distance of its log-probabilities from those that it gives in float32, in nats.

minicons and ONNX Runtime (`pip install minicons onnxruntime onnx`) are measured where they are installed.
"""

import argparse
import json
import multiprocessing
import platform
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

import connectives
from connectives.harness.display.text import format_table
from connectives.harness.models.local import hardware, int8, linear
from connectives.harness.models.options import share_of_cores
from connectives.harness.stance.recipes import SETS

CONNECTIVES = list(SETS["group1"])
CPU_BATCHES, GPU_BATCHES = (4, 8, 16, 32), (16, 32, 64, 128, 256, 512, 1024)
CPU_MATMUL_ROWS, GPU_MATMUL_ROWS = (512, 1024, 2048), (16_384, 65_536)

DRIFT_TEXTS = 32

Job = Callable[[list[str], int], Any]  # of texts and a batch size


def pipeline(model: str, dtype: str, device: str) -> Job:
    fill = transformers.pipeline("fill-mask", model=model, dtype=dtype, device=device)

    def job(texts: list[str], size: int) -> Any:
        masked = [text.replace("[MASK]", fill.tokenizer.mask_token) for text in texts]
        if size == 1:
            return [fill(text, targets=CONNECTIVES, top_k=len(CONNECTIVES)) for text in masked]
        return fill(masked, targets=CONNECTIVES, top_k=len(CONNECTIVES), batch_size=size)

    return job


def minicons(model: str, dtype: str, device: str) -> Job:
    from minicons.scorer import MaskedLMScorer

    scorer = MaskedLMScorer(model, device)
    scorer.model.to(getattr(torch, dtype))
    ids = [scorer.tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in CONNECTIVES]

    def job(texts: list[str], size: int) -> Any:
        queries = [(text.replace("[MASK]", "PLACEHOLDER"), "PLACEHOLDER") for text in texts]
        batches = (queries[first : first + size] for first in range(0, len(texts), size))
        return [scorer.cloze_distribution(batch)[:, ids].cpu() for batch in batches]

    return job


class AtMask(torch.nn.Module):
    """What is exported: a masked model that computes its head at the mask alone, and gives the connectives' scores."""

    def __init__(self, model: str, ids: list[int]) -> None:
        super().__init__()
        self.model, self.ids = transformers.AutoModelForMaskedLM.from_pretrained(model, dtype="float32"), ids

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
        def keep_masks(_module: Any, _inputs: Any, output: Any) -> None:
            output.last_hidden_state = output[0].gather(1, positions[:, None, None].expand(-1, 1, output[0].shape[2]))

        with self.model.base_model.register_forward_hook(keep_masks):
            logits = self.model(input_ids=input_ids, attention_mask=attention_mask).logits
        return logits[:, 0].log_softmax(-1)[:, self.ids]


def onnx_runtime(model: str, dtype: str, _device: str) -> Job:
    """With all its graph optimisations and, for int8, its dynamic quantisation as it comes."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    ids = [tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in CONNECTIVES]

    def inputs(texts: list[str]) -> dict[str, Any]:
        masked = [text.replace("[MASK]", tokenizer.mask_token) for text in texts]
        batch = tokenizer(masked, padding=True, return_token_type_ids=False, return_tensors="np")
        return {**batch, "positions": (batch["input_ids"] == tokenizer.mask_token_id).argmax(axis=1)}

    example = inputs(["It rained all day, [MASK] we left.", "We left [MASK] it rained."])
    axes = {name: dict(enumerate(("texts", "tokens")[: array.ndim])) for name, array in example.items()}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    with tempfile.TemporaryDirectory() as folder:
        file, given = f"{folder}/model.onnx", tuple(map(torch.from_numpy, example.values()))
        torch.onnx.export(AtMask(model, ids).eval(), given, file, input_names=[*axes], dynamic_axes=axes, dynamo=False)
        if dtype == "int8":
            quantize_dynamic(file, file := f"{folder}/int8.onnx")
        session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    def job(texts: list[str], size: int) -> Any:
        batches = (texts[first : first + size] for first in range(0, len(texts), size))
        return np.concatenate([session.run(None, inputs(batch))[0] for batch in batches])

    return job


def ours(model: str, dtype: str, device: str) -> Job:
    scorer = connectives.Scorer.from_pretrained(model, dtype=dtype, device=device, cache=False)
    return lambda texts, _size: scorer.score(texts, CONNECTIVES)


LOOP, ONNX, OURS = "authors' loop", "onnxruntime", "connectives"
WAYS = {LOOP: pipeline, "pipeline": pipeline, "minicons": minicons, ONNX: onnx_runtime, OURS: ours}
FLOATS = ("float32", "bfloat16", "float16")
DTYPES_OF = {LOOP: FLOATS[:1], "pipeline": FLOATS, "minicons": FLOATS, ONNX: ("float32", "int8"), OURS: hardware.DTYPES}


def seconds(work: Callable[[], Any]) -> float:
    wait = torch.cuda.synchronize if torch.cuda.is_initialized() else lambda: None
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


class Runner:
    """One way, in its own process. `tokens` has each text's number of them."""

    def __init__(self, way: str, model: str, dtype: str, device: str, tokens: dict[str, int]) -> None:
        self.job, self.tokens, self.texts = WAYS[way](model, dtype, device), tokens, list(tokens)
        batches = CPU_BATCHES if device == "cpu" else GPU_BATCHES
        self.sizes = (1,) if way == LOOP else batches[-1:] if way == OURS else batches
        self.size, self.rows = self.sizes[0], 2
        self.tries = 1 if device == "cpu" else 2  # a GPU first plans for each new shape
        self.job(self.texts[:2], self.size)

    def rate(self, texts: list[str], size: int) -> float:
        """The texts come sorted by length, which spares the peers most of their padding."""
        ordered = sorted(texts, key=self.tokens.__getitem__, reverse=True)
        work = sum(map(self.tokens.__getitem__, texts)) / statistics.mean(self.tokens.values())
        return work / seconds(lambda: self.job(ordered, size))

    def tune(self, duration: float) -> dict[str, int]:
        """Take larger batches until they are clearly slower, and then the rows that fill a turn."""
        rates: dict[int, float] = {}
        for size in self.sizes:
            texts = self.texts[: max(size * self.tries, 8 * self.sizes[0] if self.sizes[1:] else 16)]
            rates[size] = max(self.rate(texts, size) for _ in range(self.tries))
            if rates[size] < 0.85 * max(rates.values()):
                break
        self.size = max(rates, key=rates.__getitem__)
        self.rows = min(len(self.texts), self.size * max(2, round(duration * rates[self.size] / self.size)))
        return {"texts": self.rows, **({"batch": self.size} if self.sizes[1:] else {})}

    def scores(self) -> Any:
        return self.job(self.texts[:DRIFT_TEXTS], self.size)

    def turn(self) -> tuple[float, float]:
        """Texts a second, and the process's peak memory in GiB."""
        self.job(self.texts[:1], self.size)  # mapped weights may have been paged out during the others' turns
        rate = self.rate(self.texts[: self.rows], self.size)
        return rate, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)


_runners: list[Runner] = []  # the one of a worker process


def start(*arguments: Any) -> None:
    hardware.use_threads(share_of_cores())
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    _runners.append(Runner(*arguments))


def ask(method: str, *arguments: Any) -> Any:
    return getattr(_runners[0], method)(*arguments)


def products(shape: tuple[int, int], rows: int, dtype: str, device: str) -> list[Callable[[], Any]]:
    """Each way that torch has to multiply by a weight of this shape."""
    weight, x = torch.randn(shape, device=device), torch.randn(rows, shape[1], device=device)
    if dtype == "int8":
        layer, integers = int8.Int8(linear.Weights(weight, None), int8.weight_limit()), (20 * x).to(torch.int8)
        return [
            partial(layer.multiply, integers.view(torch.uint8), getattr(torch, hardware.floating_dtype(dtype))),
            partial(torch._int_mm, integers, (20 * weight).to(torch.int8).T),
        ]
    weight, x = weight.to(getattr(torch, dtype)), x.to(getattr(torch, dtype))
    found: list[Callable[[], Any]] = [partial(torch.mm, x, weight.T, out=x.new_empty(rows, shape[0]))]
    if device == "cpu" and torch.backends.mkldnn.is_available() and dtype != "float16":
        found.append(partial(linear.Fused(linear.Weights(weight, None)), x))
    return found


class Limit:
    """Texts a second if there were only the encoder's weight multiplications, each at its best rows and library."""

    def __init__(self, model: str, dtype: str, device: str, tokens_a_text: float) -> None:
        with torch.device("meta"):
            whole = transformers.AutoModelForMaskedLM.from_config(transformers.AutoConfig.from_pretrained(model))
        layers = [layer for layer in whole.base_model.modules() if isinstance(layer, torch.nn.Linear)]
        self.shapes, self.tokens_a_text = [(one.out_features, one.in_features) for one in layers], tokens_a_text
        sizes = CPU_MATMUL_ROWS if device == "cpu" else GPU_MATMUL_ROWS
        self.products = {
            shape: [(product, rows) for rows in sizes for product in products(shape, rows, dtype, device)]
            for shape in set(self.shapes)
        }

    def turn(self) -> float:
        seconds_a_token = {
            shape: min(statistics.median(seconds(product) for _ in range(3)) / rows for product, rows in ways)
            for shape, ways in self.products.items()
        }
        return 1 / (sum(map(seconds_a_token.__getitem__, self.shapes)) * self.tokens_a_text)


def take_turns(workers: dict[Any, Any], limits: dict[str, Limit], args: argparse.Namespace) -> dict[Any, Any]:
    """All that is timed."""
    rows = {key: {**one.submit(ask, "tune", args.seconds).result(), "rates": []} for key, one in workers.items()}
    rows |= {("limit", dtype): {"rates": []} for dtype in limits}
    for _ in range(args.repeats):
        for key, worker in workers.items():
            rate, rows[key]["peak_gib"] = worker.submit(ask, "turn").result()
            rows[key]["rates"].append(rate)
        for dtype, limit in limits.items():
            rows["limit", dtype]["rates"].append(limit.turn())
    return rows


def measure(model: str, texts: list[str], device: str, args: argparse.Namespace) -> list[dict[str, Any]]:
    fast = {"bfloat16": hardware.fast_at_bfloat16(device), "int8": device == "cpu"}
    dtypes = [dtype for dtype in args.dtype if fast.get(dtype, True)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    encoded = tokenizer([text.replace("[MASK]", tokenizer.mask_token) for text in texts])["input_ids"]
    tokens = dict(zip(texts, map(len, encoded), strict=True))
    mean = statistics.mean(tokens.values())
    ways = [way for way in args.ways if way != ONNX or device == "cpu"]
    keys = [(way, dtype) for way in ways for dtype in dtypes if dtype in DTYPES_OF[way]]
    with ExitStack() as stack:
        workers = {
            key: stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))) for key in keys
        }
        started = {key: workers[key].submit(start, key[0], model, key[1], device, tokens) for key in keys}
        for key, future in started.items():
            if (error := future.exception()) and key[0] == "minicons":
                print(f"minicons does not run in {key[1]}: {error!r}")
                del workers[key]
            elif error:
                raise error
        limits = {dtype: Limit(model, dtype, device, mean) for dtype in dtypes if OURS in args.ways}
        rows = take_turns(workers, limits, args)
        scores = {key: one.submit(ask, "scores").result() for key, one in workers.items() if key[0] in (ONNX, OURS)}
    for (way, dtype), found in scores.items():
        if dtype != "float32" and (way, "float32") in scores:
            rows[way, dtype]["drift"] = float(np.abs(found - scores[way, "float32"]).mean())
    return [
        {"way": way, "dtype": dtype, "median": statistics.median(row["rates"]), "tokens_a_text": mean, **row}
        for (way, dtype), row in rows.items()
    ]


def randomised(model: str, folder: str) -> str:
    transformers.AutoModelForMaskedLM.from_config(transformers.AutoConfig.from_pretrained(model)).save_pretrained(
        folder
    )
    transformers.AutoTokenizer.from_pretrained(model).save_pretrained(folder)
    return folder


def table(rows: list[dict[str, Any]]) -> str:
    limits = {row["dtype"]: row["median"] for row in rows if row["way"] == "limit"}
    lines = [
        [
            *(str(row.get(name, "-")) for name in ("way", "dtype", "batch", "texts")),
            f"{row['median']:.1f} ({min(row['rates']):.1f} to {max(row['rates']):.1f})",
            f"{row['median'] / limits[row['dtype']]:.0%}" if limits else "-",
            f"{row['peak_gib']:.2f}" if "peak_gib" in row else "-",
            f"{row['drift']:.2f}" if "drift" in row else "-",
        ]
        for row in rows
    ]
    return format_table(
        ["way", "dtype", "batch", "texts", "texts a second", "of the limit", "peak GiB", "drift"], lines
    )


def add_to(file: Path, rows: list[dict[str, Any]]) -> None:
    both = [*(json.loads(file.read_text()) if file.exists() else ()), *rows]
    latest = {(row["machine"], row["model"], row["way"], row["dtype"]): row for row in both}
    file.write_text("[\n" + ",\n".join(map(json.dumps, latest.values())) + "\n]\n")


def main() -> None:
    installed = [way for way in WAYS if way not in ("minicons", ONNX) or find_spec(way)]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0] if __doc__ else None)
    parser.add_argument("--model", nargs="+", default=["FacebookAI/roberta-base", "answerdotai/ModernBERT-large"])
    parser.add_argument("--ways", nargs="+", choices=list(WAYS), default=installed)
    parser.add_argument("--dtype", nargs="+", choices=hardware.DTYPES[1:], default=["float32", "bfloat16", "int8"])
    parser.add_argument("--seconds", type=float, default=2.5, help="of a turn")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--texts", type=Path, help="a JSON list of texts with [MASK], in place of perspectrum")
    parser.add_argument("--random-weights", action="store_true", help="read only the config and the tokenizer")
    parser.add_argument("--output", type=Path, help="a JSON file, in which the measured ways are added or replaced")
    args = parser.parse_args()
    device, threads = hardware.choose_device(args.device), share_of_cores()
    hardware.use_threads(threads)
    if args.texts:
        texts = sorted(set(json.loads(args.texts.read_text())))
    else:
        texts = sorted(set(connectives.load_corpus("perspectrum")["train"]["masked_clwp"]))
    random.Random(0).shuffle(texts)
    name = torch.cuda.get_device_name(device) if "cuda" in device else torch.cpu.get_capabilities().get("cpu_name")
    versions = {"torch": torch.__version__, "transformers": transformers.__version__}
    setting = {"machine": name or platform.machine(), "threads": threads, "random": args.random_weights, **versions}
    setting["instructions"] = torch.backends.cpu.get_cpu_capability()
    for model in args.model:
        with tempfile.TemporaryDirectory() as folder:
            rows = measure(randomised(model, folder) if args.random_weights else model, texts, device, args)
        print(f"\n{model}: {setting}\n{table(rows)}", flush=True)
        if args.output:
            add_to(args.output, [{"model": Path(model).name, **row, **setting} for row in rows])


if __name__ == "__main__":
    main()
