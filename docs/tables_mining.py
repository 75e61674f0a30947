"""The table of mining.md."""

import json
from pathlib import Path


def precision() -> tuple[list[str], list[list[str]]]:
    counts = json.loads((Path(__file__).parent / "results/mining/benchmark.json").read_text())["precision"]
    counts["all"] = {key: sum(one[key] for one in counts.values()) for key in counts["so"]}
    shares = {
        "Precision": ("connective", "found"),
        "Strict precision": ("between", "found"),
        "Strict recall": ("between", "annotated"),
    }
    rows = [[name, *(f"{one[a] / one[b]:.2f}" for one in counts.values())] for name, (a, b) in shares.items()]
    return ["", *counts], [["Found", *(str(one["found"]) for one in counts.values())], *rows]


TABLES = {"mining": precision}
