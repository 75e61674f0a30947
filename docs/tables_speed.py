"""The tables of speed.md."""

import json
from pathlib import Path

from connectives.harness.results.result import short_name
from connectives.harness.tasks.stance.paper_tables import Grid


def stored(pattern: str) -> list:
    return [json.loads(file.read_text()) for file in sorted(Path(__file__).parent.glob(f"results/{pattern}"))]


def limit() -> Grid:
    return speed("limit-*.json")


def speed(files: str = "speed-*.json") -> Grid:
    rows = []
    for run in [run for file in stored(files) for run in file]:
        median = {(way["way"], way["dtype"]): way["median"] for way in run["ways"]}
        rows += [
            [
                short_name(run["model"]),
                ", ".join(filter(None, [way["way"], way["note"], way["dtype"]])),
                f"{way['median']:.1f} ({min(way['rates']):.1f} to {max(way['rates']):.1f})",
                f"{way['median'] / median['limit', way['dtype']]:.1%}",
                f"{median['connectives', way['dtype']] / way['median']:.2f}",
                f"{way['peak_gib']:.1f}" if way["peak_gib"] else "-",
            ]
            for way in run["ways"]
        ]
    return Grid(["model", "way", "texts a second (range)", "of the limit", "ours / this", "peak GiB"], rows)


TABLES = {"limit": limit, "speed": speed}
