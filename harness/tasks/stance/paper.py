"""Stodden et al. (2023): their figures, and their tables from our results. A triple is in the order of `CORPORA`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from connectives.files import read_yaml
from ...results.result import Result, model_names, short_name
from ...results.store import Row

CORPORA = ("argmin", "ibmcs", "perspectrum")
Triple = Sequence[float]

RECIPE = "paper"
JOINED = "all seven"
MODELS = {
    "DistilBERT": "distilbert/distilbert-base-uncased",
    "BERT-base": "google-bert/bert-base-uncased",
    "BERT-large": "google-bert/bert-large-uncased",
    "RoBERTa-base": "FacebookAI/roberta-base",
    "RoBERTa-large": "FacebookAI/roberta-large",
    "XLM-R-base": "FacebookAI/xlm-roberta-base",
    "XLM-R-large": "FacebookAI/xlm-roberta-large",
}


_FIGURES = read_yaml(Path(__file__).with_suffix(".yaml"))
MACRO_F1: dict[tuple[str, str], Triple] = {
    (model, name): triple for model, sets in _FIGURES["macro_f1"].items() for name, triple in sets.items()
}
SPEARMAN: dict[str, Triple] = _FIGURES["spearman"]
FINE_TUNED: dict[str, Triple] = _FIGURES["fine_tuned"]
# The work on those splits argmin by topic, and the paper's own rows do not.
FINE_TUNED_CORPORA = ("argmin_cross_topic", "ibmcs", "perspectrum")


_PAPER_NAMES = {short_name(model): name for name, model in MODELS.items()}
_EXAMPLE_WORDS = ("because", "but", "so", "yet")


def published_macro_f1(task: str) -> dict[str, float]:
    """The rows of Table 2 that were measured on this task's test split, if any."""
    figures = {}
    if task in CORPORA:
        for (model, connectives), triple in MACRO_F1.items():
            if connectives == "group1" or (model, connectives) == (JOINED, "all"):
                count = 24 if connectives == "group1" else 36
                figures[f"{model}, {count} connectives (Stodden et al. 2023)"] = triple[CORPORA.index(task)]
    if task in FINE_TUNED_CORPORA:
        for model, triple in FINE_TUNED.items():
            figures[f"{model}, fine-tuned (2021)"] = triple[FINE_TUNED_CORPORA.index(task)]
    return figures


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def system(result: Result) -> str:
    """The paper's name for the result's models, where it has one."""
    names = [_PAPER_NAMES.get(short_name(model), short_name(model)) for model in result.models]
    return JOINED if sorted(names) == sorted(MODELS) else " + ".join(names)


def connective_set(result: Result) -> str:
    return str(result.provenance.get("set", "group1"))


def _theirs(result: Result, figures: Triple | None) -> float | None:
    comparable = figures and result.task in CORPORA and not result.limits
    return figures[CORPORA.index(result.task)] if figures and comparable else None


def _by_task(first_columns: list[str], cells: dict[tuple[str, ...], dict[str, list[str]]]) -> Grid:
    tasks = list(dict.fromkeys(task for by_task in cells.values() for task in by_task))
    header = [*first_columns, *(column for task in tasks for column in (task, "paper"))]
    rows = [[*key, *(cell for task in tasks for cell in one.get(task, ["-", "-"]))] for key, one in cells.items()]
    return Grid(header, rows)


def macro_f1_grid(results: Sequence[Result]) -> Grid:
    """Tables 2, 4 and 6."""
    cells: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for result in results:
        key = (system(result), connective_set(result))
        theirs = _theirs(result, MACRO_F1.get(key))
        ours = f"{result.metrics['macro_f1'].value:.4f}"
        cells.setdefault(key, {})[result.task] = [ours, "-" if theirs is None else f"{theirs:.4f}"]
    return _by_task(["model", "set"], cells)


def correlation_grid(results: Sequence[Result]) -> Grid:
    """Table 3, from results of one model. Stars are p < 0.1, 0.05 and 0.01, as in the paper."""
    cells: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for result in results:
        for feature in result.details["features"]:
            word, rho = feature["connective"], feature["spearman"]
            theirs = _theirs(result, SPEARMAN.get(word) if system(result) == "RoBERTa-large" else None)
            stars = "" if rho is None else "*" * sum(feature["p_value"] < level for level in (0.1, 0.05, 0.01))
            ours = "-" if rho is None else f"{rho:+.3f}{stars:3}"
            key = (word, feature["template"])
            cells.setdefault(key, {})[result.task] = [ours, "-" if theirs is None else f"{theirs:+.2f}"]
    return _by_task(["connective", "template"], cells)


def importance_grid(result: Result, top: int = 10) -> Grid:
    features = sorted(result.details["features"], key=lambda feature: -feature["importance"])[:top]
    names = model_names(result.models)
    rows = [[names[one["model"]], one["connective"], f"{one['importance']:.3f}"] for one in features]
    return Grid(["model", "connective", "importance"], rows)


def example_grid(result: Result, rows: Sequence[Row]) -> Grid:
    """Table 5, for one model. The paper picked its rows; these are the first two test rows of each label."""
    words = [feature["connective"].lower() for feature in result.details["features"]]
    shown = [word for word in _EXAMPLE_WORDS if word in words] or words[:4]
    lines = [
        [stance, *(f"{math.exp(row['scores'][words.index(word)]):.2e}" for word in shown), row["claim"], row["premise"]]
        for label, stance in enumerate(("attack", "support"))
        for row in [row for row in rows if row["label"] == label][:2]
    ]
    return Grid(["stance", *shown, "claim", "premise"], lines)
