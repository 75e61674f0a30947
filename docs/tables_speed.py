"""The tables of speed.md."""

import json
from pathlib import Path

from connectives.harness.results.result import short_name
from connectives.harness.tasks.stance.paper import Grid

RESULTS = Path(__file__).parent / "results"
WAYS = ("authors' loop", "pipeline", "lm_eval", "minicons", "connectives")


def runs() -> dict[str, list[dict]]:
    """The measured ways, by model."""
    found: dict[str, list[dict]] = {}
    for way in json.loads((RESULTS / "speed-cpu.json").read_text()):
        found.setdefault(way["model"], []).append(way)
    causal = json.loads((RESULTS / "causal-speed.json").read_text())
    found[short_name(causal["model"])] = causal["ways"]
    return found


def speed() -> Grid:
    rows = []
    for name, ways in runs().items():
        rates = {way["way"]: way["median"] for way in ways if way["dtype"] == "float32"}
        cells = (f"{rates[way]:.1f}" if way in rates else "-" for way in WAYS)
        rows.append([name, *cells, f"{rates['connectives'] / rates['limit']:.0%}"])
    return Grid(["model", *WAYS, "of the limit"], rows)


def runtimes() -> Grid:
    rows = []
    for cpu, file in {"AVX-512 and VNNI": "speed-runtimes.json", "Held to AVX2": "speed-avx2.json"}.items():
        measured = json.loads((RESULTS / file).read_text()) if (RESULTS / file).exists() else []
        for way, name in {"connectives": "connectives", "onnxruntime": "ONNX Runtime"}.items():
            if found := {row["dtype"]: row for row in measured if row["way"] == way}:
                rates = (f"{found[dtype]['median']:.1f}" for dtype in ("float32", "int8"))
                rows.append([cpu, name, *rates, f"{found['int8']['drift']:.2f}"])
    return Grid(["CPU", "Runtime", "float32", "int8", "Drift of int8"], rows)


def dtypes() -> Grid:
    found = json.loads((RESULTS / "dtypes.json").read_text())
    rows = [
        [f"`{recipe}`", *(f"{one['macro_f1']:.3f} ({one['changed']})" for one in figures.values())]
        for recipe, figures in found.items()
    ]
    return Grid(["Recipe", *found["zero-shot"]], rows)


def overheads() -> Grid:
    found = json.loads((RESULTS / "overheads.json").read_text())
    host, entailment, start = (found[name] for name in ("host", "entailment", "start_up"))
    rows = [
        ["`Scorer.score` on a tiny model, with the cache on and one thread", f"{host['ours']:.0f} µs a text"],
        ["Entailment with DeBERTa-v3-large", f"{entailment['ours']:.1f} tweets a second"],
        *([f"A fully cached `{name}` with DistilBERT", f"{start[name]:.1f} s"] for name in ("run", "predict")),
    ]
    beside = [
        f"{host['ratio']:.1f} times one batched call of its tokenizer",
        f"{entailment['ratio']:.1f} times as fast as transformers' zero-shot pipeline at its best batch size",
        *(f"{start[f'{name} ratio']:.1f} times the import of torch and transformers" for name in ("run", "predict")),
    ]
    return Grid(["Work", "Cost", "In the same run"], [[*row, one] for row, one in zip(rows, beside, strict=True)])


def labeller() -> Grid:
    found = json.loads((RESULTS / "overheads.json").read_text())["labeller"]
    recipes = [one for one in ("ensemble", "fast", "zero-shot") if one in found]
    rows = [[f"`{one}`", f"{found[one]:.1f}", f"{found[f'{one} GiB']:.1f}"] for one in recipes]
    return Grid(["Recipe", f"Comments a second, of {found.get('tweets', 100):,}", "Peak GiB"], rows)


def memory() -> Grid:
    found = json.loads((RESULTS / "overheads.json").read_text())["memory"]
    return Grid(
        ["Pairs", *(f"{int(one):,}" for one in found)], [["Peak GiB", *(f"{one:.2f}" for one in found.values())]]
    )


TABLES = {table.__name__: table for table in (speed, runtimes, dtypes, overheads, labeller, memory)}
