"""A first look, in under 1,000 forward passes:  python examples/demo.py [MODEL]"""

import csv
import shlex
import sys
from pathlib import Path

from connectives.harness.cli.main import main
from connectives.harness.display.text import format_table

COMMENTS = Path(__file__).with_name("comments.csv")


def steps(model: str, folder: Path) -> dict[str, list[object]]:
    run, stance = ["run", "--model", model, "--overwrite", "--task"], folder / "stance"
    return {
        "Stance: fit LightGBM on the probabilities of connectives, and test it on other topics": [
            *run, "sample", "--limit", 100, "--output", stance
        ],
        "So or but: does the context decide between them?": [
            *run, "en", "--limit", 160, "--two-way", "--output", folder / "so-but"
        ],
        "That classifier on new comments, with the connectives that weighed most": [
            "predict", stance, "--claim", "Cities should ban cars.", "--data", COMMENTS, "--explain",
            "--output", folder / "comments.csv", "--overwrite"
        ],
        "Both runs as a page, with figures and LaTeX tables": ["report", folder],
    }  # fmt: skip


def show(file: Path) -> None:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        rows = [
            [
                *(row["comment"], row["prediction"], f"{float(row['p_support']):.2f}"),
                ", ".join(f"{row[f'connective_{n}']} {float(row[f'contribution_{n}']):+.2f}" for n in (1, 2, 3)),
            ]
            for row in csv.DictReader(lines)
        ]
    print(format_table(["comment", "prediction", "p(support)", "added to the log-odds of support"], rows))


def demo(model: str = "answerdotai/ModernBERT-large", folder: Path = Path("results/demo")) -> int:
    for title, step in steps(model, folder).items():
        command = list(map(str, step))
        print(f"\n== {title}\n$ connectives {shlex.join(command)}", flush=True)
        if status := main(command):
            return status
        if command[0] == "predict":
            show(folder / "comments.csv")
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    sys.exit(demo(*sys.argv[1:2]))
