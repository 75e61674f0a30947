"""A first look, in under 1,000 forward passes:  python examples/demo.py [MODEL]"""

import shlex
import sys
from pathlib import Path

from connectives.harness.cli.main import main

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
            "predict", stance, "--claim", "Cities should ban cars.", "--data", COMMENTS, "--explain"
        ],
        "Both runs as a page, with figures and LaTeX tables": ["report", folder],
    }  # fmt: skip


def demo(model: str = "answerdotai/ModernBERT-large", folder: Path = Path("results/demo")) -> int:
    for title, step in steps(model, folder).items():
        command = list(map(str, step))
        print(f"\n== {title}\n$ connectives {shlex.join(command)}", flush=True)
        if status := main(command):
            return status
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    sys.exit(demo(*sys.argv[1:2]))
