"""`connectives shares` on a large table, beside importing pandas and reading it: `python -m benchmarks.shares`.

Both are whole processes. They take turns, and each is the median of its turns. Run it on an otherwise idle machine.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.overheads import COMMAND, medians, run

RESULTS = Path(__file__).parents[1] / "docs/results/shares-speed.json"
NAMES = np.array(["support", "attack", "neutral"])
GROUPS, LABELLED = 50, 5000


def table(rows):
    """Make comments of 25 random words, with probabilities and a labelled random sample."""
    random = np.random.default_rng(0)
    words = np.array(" ".join(pd.read_csv(RESULTS.parents[2] / "examples/consultation.csv").comment).split())
    labels, is_drawn = random.integers(3, size=rows), random.permutation(rows) < LABELLED
    odds = np.exp(random.normal(size=(rows, 3)) + 2 * np.eye(3)[labels])
    return pd.DataFrame(
        {
            "claim": "The town centre should be closed to cars.",
            "comment": list(map(" ".join, random.choice(words, (rows, 25)).tolist())),
            "district": [f"District {number}" for number in random.integers(GROUPS, size=rows)],
            "label": np.where(is_drawn, NAMES[labels], ""),
            "prediction": NAMES[odds.argmax(axis=1)],
            **{f"p_{name}": odds[:, place] / odds.sum(axis=1) for place, name in enumerate(NAMES)},
            "check": np.where(is_drawn, "sample", ""),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--output", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table(arguments.rows).to_csv(file := f"{folder}/labelled.csv", index=False)
        seconds = medians(
            3,
            pandas=lambda: run(sys.executable, "-c", f"import pandas; pandas.read_csv({file!r})"),
            shares=lambda: run(COMMAND, "shares", file, "--by", "district"),
        )
    print(seconds)
    arguments.output.write_text(json.dumps({"rows": arguments.rows, "groups": GROUPS, **seconds}, indent=1) + "\n")
