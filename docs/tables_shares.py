"""The tables of shares.md."""

import json
from pathlib import Path

from connectives.harness.tasks.stance.paper import Grid

RESULTS = Path(__file__).parent / "results"


def coverage() -> Grid:
    settings = json.loads((RESULTS / "coverage.json").read_text())["settings"]
    columns = {"file": "The file's shares", "lowest label": "Of its worst label", "groups": "Groups' shares"}
    columns |= {"differences": "Differences", "width": "Mean width for the file"}
    rows = [[name, *(f"{figures[key]:.1%}" for key in columns)] for name, figures in settings.items()]
    return Grid(["Setting", *columns.values()], rows)


def shares_speed() -> Grid:
    files = [json.loads(file.read_text()) for file in RESULTS.glob("shares-speed.json")]
    rows = [
        [f"{one['rows']:,}", str(one["groups"]), *(f"{one[way]:.1f} s" for way in ("shares", "pandas"))]
        for one in files
    ]
    return Grid(["Rows", "Groups", "`connectives shares`", "Importing pandas and reading the file"], rows)


TABLES = {"coverage": coverage, "shares_speed": shares_speed}
