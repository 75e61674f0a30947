"""Time and peak memory of a whole `connectives run` as the number of pairs grows, and the time of `--help`.

    python -m benchmarks.scale

The model is tiny and random, so that everything but the model shows.
"""

import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from connectives.harness.display.text import format_table
from tests import tiny

COMMAND = Path(sys.executable).with_name("connectives")
SIZES = (1_000, 10_000, 100_000)


def cost(*arguments: object, cache: Path) -> tuple[float, float]:
    """Seconds and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [COMMAND, *map(str, arguments)], env={**os.environ, "CONNECTIVES_CACHE": str(cache)}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"connectives {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write_pairs(path: Path, count: int) -> None:
    draw, words = random.Random(0), " ".join(tiny.ENGLISH[:2]).replace(",", "").replace(".", "").split()
    claims = [" ".join(draw.choices(words, k=8)) for _ in range(count // 20)]
    with path.open("w", newline="") as file:
        rows = ([claims[n // 20], " ".join(draw.choices(words, k=draw.randint(8, 20))), n % 2] for n in range(count))
        csv.writer(file).writerows([["claim", "premise", "label"], *rows])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, lines = Path(name), []
        model = tiny.save(folder / "model")
        for size in SIZES:
            write_pairs(folder / "pairs.csv", size)
            run = ["run", "--model", model, "--data", folder / "pairs.csv", "--output", folder / str(size)]
            seconds, memory = cost(*run, cache=folder / f"cache-{size}")
            lines.append([f"{size:,}", f"{seconds:.1f}", f"{memory:.0f}"])
        print(format_table(["pairs", "seconds", "peak MiB"], lines))
        print(f"--help: {statistics.median(cost('--help', cache=folder)[0] for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
