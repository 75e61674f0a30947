"""The table of speed.md."""

import json
from pathlib import Path

from connectives.harness.results.result import short_name
from connectives.harness.tasks.stance.paper import Grid

RESULTS = Path(__file__).parent / "results"
DTYPES = ("float32", "bfloat16", "int8")
WAYS = ("authors' loop", "pipeline", "lm_eval", "minicons", "connectives")


def runs() -> dict[str, list[dict]]:
    """The measured ways, by model and device."""
    found: dict[str, list[dict]] = {}
    for file in sorted(RESULTS.glob("speed-*.json")):
        for way in json.loads(file.read_text()):
            device = way["machine"].split()[1] if way["machine"].startswith("NVIDIA") else "CPU"
            found.setdefault(f"{way['model']}, {device}", []).append(way)
    causal = json.loads((RESULTS / "causal-speed.json").read_text())
    found[f"{short_name(causal['model'])}, CPU"] = causal["ways"]
    return found


def cell(medians: dict[tuple[str, str], float], way: str, dtype: str) -> str:
    if (rate := medians.get((way, dtype))) is None:
        return ""
    share = f" ({rate / medians['limit', dtype]:.0%})" if way == "connectives" else ""
    return f"{rate:,.{int(rate < 100)}f}{share}"


def speed() -> Grid:
    rows = []
    for name, ways in runs().items():
        medians = {(way["way"], way["dtype"]): way["median"] for way in ways}
        measured = [way for way in WAYS if any((way, dtype) in medians for dtype in DTYPES)]
        rows += [[name * (way == measured[0]), way, *(cell(medians, way, one) for one in DTYPES)] for way in measured]
    return Grid(["model", "way", *DTYPES], rows)


TABLES = {"speed": speed}
