"""What surrounds the forward pass: the host's work, entailment beside the pipeline, start-up, memory, the labeller.

    python -m benchmarks.overheads [MEASURE ...]   # adds to docs/results/overheads.json

A ratio's two sides take turns in one run, and each is the median of its turns. Run it on an otherwise idle machine.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import torch
import transformers

import connectives
from connectives.harness.models.local.entailment import Entailer
from connectives.harness.models.options import LocalOptions, share_of_cores
from connectives.harness.stance.ensemble import ensemble_models
from connectives.harness.stance.recipes import SETS
from tests import tiny

RESULTS = Path(__file__).parents[1] / "docs" / "results" / "overheads.json"
COMMAND = Path(sys.executable).with_name("connectives")
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
WORDS = " ".join(tiny.ENGLISH[:2]).replace(",", "").replace(".", "").split()


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(turns, **ways):
    times = [[seconds(work) for work in ways.values()] for _ in range(turns)]
    return dict(zip(ways, map(statistics.median, zip(*times, strict=True)), strict=True))


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout


def peak_gib(*command):
    """Run a command, and give the most memory that it held. As a child of this process, it would inherit our peak."""
    return int(run(sys.executable, "-c", WATCHER, *command)) / (2**30 if sys.platform == "darwin" else 2**20)


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def tweets(count):
    return random.Random(0).sample(list(connectives.load_corpus("semeval")["train"]["premise"]), count)


def host(folder):
    """Microseconds for a new text of about 24 words, on one thread, with a model that costs almost nothing."""
    torch.set_num_threads(1)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    words = list(SETS["group1"])
    model = tiny.save(folder / "model")
    draw, turns = random.Random(0), 5
    sides = (" ".join(draw.choices(WORDS, k=draw.randint(8, 16))) for _ in iter(int, 1))
    fresh = iter([[f"{next(sides)} [MASK] {next(sides)}" for _ in range(10_000)] for _ in range(2 * turns + 1)])
    scorer, tokenizer = connectives.Scorer.from_pretrained(model), transformers.AutoTokenizer.from_pretrained(model)
    scorer.score(next(fresh), words)
    times = medians(turns, ours=lambda: scorer.score(next(fresh), words), tokenizer=lambda: tokenizer(next(fresh)))
    return {name: 100 * one for name, one in times.items()} | {"ratio": times["ours"] / times["tokenizer"]}


def entailment(folder):
    """Tweets a second, with two hypotheses each, in float32. The pipeline gets sorted texts and its best batch size."""
    readers, texts = ensemble_models("en"), sorted(tweets(16), key=len)
    hypotheses = [one.format("atheism") for one in readers.of_target]
    entailer = Entailer(readers.entailment, LocalOptions(dtype="float32", cache=False))
    peer = transformers.pipeline("zero-shot-classification", readers.entailment, dtype="float32", device="cpu")
    ways = {
        f"pipeline {size}": partial(peer, texts, hypotheses, hypothesis_template="{}", batch_size=size)
        for size in (8, 32)
    }
    ways["ours"] = partial(entailer.score, [(text, one) for text in texts for one in hypotheses])
    ways["ours"]()
    rates = {name: len(texts) / one for name, one in medians(3, **ways).items()}
    best = max(rate for name, rate in rates.items() if name != "ours")
    return rates | {"ratio": rates["ours"] / best}


def start_up(folder):
    """Seconds for a command whose scores are all cached, with DistilBERT."""
    model = ["--model", "distilbert/distilbert-base-uncased"]
    comments = write(folder / "comments.csv", [["comment"], *zip(tweets(50))])
    commands = {
        "import": [sys.executable, "-c", "import torch, transformers"],
        "run": [COMMAND, "run", *model, "--task", "sample", "en", "--limit", 40, "--output", folder, "--overwrite"],
        "predict": [COMMAND, "predict", *model, "--target", "atheism", "--data", comments],
    }
    ways = {name: partial(run, *command) for name, command in commands.items()}
    medians(1, **ways)
    times = medians(5, **ways)
    return times | {f"{name} ratio": times[name] / times["import"] for name in ("run", "predict")}


def memory(folder):
    """Peak GiB of a whole `connectives run` by its number of pairs, with a tiny model."""
    model, draw, peaks = tiny.save(folder / "model"), random.Random(0), {}
    for count in (1_000, 10_000, 100_000):
        claims = [" ".join(draw.choices(WORDS, k=8)) for _ in range(count // 20)]
        rows = (
            [claims[n // 20], " ".join(draw.choices(WORDS, k=draw.randint(8, 20))), ("con", "pro")[n % 2]]
            for n in range(count)
        )
        data = write(folder / "pairs.csv", [["claim", "premise", "label"], *rows])
        peaks[str(count)] = peak_gib(COMMAND, "run", "--model", model, "--data", data, "--output", folder / str(count))
    return peaks


def labeller(folder):
    """Tweets a second through `connectives predict`, from its start to its end, and its peak GiB."""
    figures = {"tweets": (count := 1000)}
    comments = write(folder / "comments.csv", [["comment"], *zip(tweets(count))])
    for recipe in ("fast", "zero-shot", "ensemble"):
        command = [COMMAND, "predict", "--target", "atheism", "--data", comments, "--recipe", recipe, "--no-cache"]
        start, peak = time.perf_counter(), peak_gib(*command)
        figures |= {recipe: count / (time.perf_counter() - start), f"{recipe} GiB": peak}
    return figures | {"ratio": figures["zero-shot"] / figures["ensemble"]}


MEASURES = {measure.__name__: measure for measure in (entailment, start_up, memory, labeller, host)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"Of {', '.join(MEASURES)}. By default all.")
    for name in parser.parse_args().measures or MEASURES:
        torch.set_num_threads(share_of_cores())
        with tempfile.TemporaryDirectory() as folder:
            os.environ["CONNECTIVES_CACHE"] = f"{folder}/cache"
            print(name, figures := MEASURES[name](Path(folder)), flush=True)
        stored = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
        RESULTS.write_text(json.dumps(stored | {name: figures}, indent=1) + "\n")
