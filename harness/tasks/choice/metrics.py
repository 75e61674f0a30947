"""The rows and metrics of connective choice, and the baselines that they are read against."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, NotRequired

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from connectives.files import Checked
from connectives.metrics.connective_score.definitions import (
    TIE,
    Grid,
    Matrix,
    Statistic,
    choice_statistics,
    divergences,
    fixed_accuracies,
    spearman,
)
from ...results.result import Metric, Metrics
from ...results.statistics import values_of
from ...results.store import Row
from ..base import Details, Part
from .answers import Measure


class ChoiceRow(TypedDict):
    """A row of a choice result. docs/results.md describes the fields."""

    id: str
    group: str
    genre: NotRequired[str | None]
    source: NotRequired[str | None]
    masked: str
    answer: str | None
    counts: NotRequired[dict[str, float]]
    ratings: NotRequired[dict[str, float]]
    scores: dict[str, float]
    prediction: NotRequired[str | None]
    calibrated_prediction: NotRequired[str | None]


def _has_one_set_of_options(row: ChoiceRow) -> bool:
    options, people = row["scores"].keys(), row.get("counts") or row.get("ratings") or row["scores"]
    return len(options) > 1 and people.keys() == options and row["answer"] in (None, *options)


StoredChoiceRow = Annotated[
    ChoiceRow, Checked(_has_one_set_of_options, "its scores and people's answers are not for the same options")
]


class ChoiceDetails(Details, total=False):
    options: list[str]
    tokens: dict[str, list[str]]
    people: Measure
    ties: int
    split_half: float | None
    by_part: dict[str, Part]


METRICS = Metrics(
    baselines={"majority": "commonest answer", "ceiling": "split-half ceiling"},
    accuracy=Metric(
        "accuracy",
        "how often the model's most probable option is people's favourite",
        raw=True,
        leads=True,
        on_card=True,
    ),
    balanced_accuracy=Metric("balanced", "the mean of the accuracies on each of people's answers", raw=True),
    calibrated_accuracy=Metric(
        "calibrated",
        "how often the model picks people's favourite, once its constant liking for each option (the mean "
        "log-probability over the items) is subtracted",
        leads=True,
        on_card=True,
    ),
    calibrated_balanced_accuracy=Metric(
        "calibrated balanced",
        "the mean of the accuracies on each of people's answers, once the model's constant liking for each option is "
        "subtracted",
        on_card=True,
    ),
    auc=Metric(
        "AUC",
        "how often an option is more probable in an item where people chose it than in one where they did not",
        leads=True,
        on_card=True,
    ),
    spearman=Metric(
        "Spearman",
        "the rank correlation of the model's probabilities with people's shares or ratings, over all items and options",
        raw=True,
        leads=True,
        on_card=True,
    ),
    calibrated_spearman=Metric(
        "calibrated Spearman",
        "the rank correlation of the model's probabilities with people's shares or ratings, once the model's constant "
        "liking for each option is subtracted",
        leads=True,
        further=True,
    ),
    jensen_shannon=Metric(
        "Jensen-Shannon",
        "the mean divergence in bits between the model's probabilities and people's shares, where 0 is best",
        raw=True,
        leads=True,
        further=True,
        on_card=True,
        lower_is_better=True,
    ),
)

SPLITS = 100
_ACCURACIES = ("accuracy", "calibrated_accuracy")
_BALANCED = ("balanced_accuracy", "calibrated_balanced_accuracy")

_SHARES = (0.5, 0.75, 0.9)
_MOST_GENRES = 50


def grid_of(rows: Sequence[ChoiceRow]) -> Grid:
    options = list(rows[0]["scores"])
    measure: Measure = "counts" if "counts" in rows[0] else "ratings" if "ratings" in rows[0] else "answer"
    answers = np.array([TIE if row["answer"] is None else options.index(row["answer"]) for row in rows])
    people = np.eye(len(options))[answers] if measure == "answer" else column(rows, measure, options)
    return Grid.of(options, measure, column(rows, "scores", options), people, answers)


def column(rows: Sequence[Row], key: str, options: Sequence[str]) -> Matrix:
    return np.array([[row[key][word] for word in options] for row in rows], dtype=float)


def chance(grid: Grid) -> dict[str, float]:
    even = 1 / len(grid.options)
    values = dict.fromkeys(_ACCURACIES + _BALANCED, even) | {"auc": 0.5, "spearman": 0.0, "calibrated_spearman": 0.0}
    if grid.measure == "counts":
        values["jensen_shannon"] = float(divergences(np.full_like(grid.people, even), grid.people).mean())
    return values


def majority(grid: Grid) -> dict[str, Statistic]:
    """Always the answer that is commonest among these very items."""
    if not (counts := np.bincount(grid.answers[grid.answers != TIE])).size:
        return {}
    plain, balanced = fixed_accuracies(grid, np.full_like(grid.answers, counts.argmax()))
    return dict.fromkeys(_ACCURACIES, plain) | dict.fromkeys(_BALANCED, balanced)


def split_half(counts: Matrix, seed: int) -> float | None:
    """The mean correlation between two random halves of each item's votes, on the items that have several."""
    votes = counts[counts.sum(axis=1) > 1].astype(np.int64)
    if len(votes) < 2 or (counts % 1).any():
        return None
    random, found = np.random.default_rng(seed), []
    for _ in range(SPLITS):
        # NumPy's multivariate draw takes one item at a time, while this takes one option at a time.
        half, wanted, rest = np.zeros_like(votes), votes.sum(axis=1) // 2, votes.sum(axis=1)
        for option in range(votes.shape[1]):
            rest = rest - votes[:, option]
            half[:, option] = random.hypergeometric(votes[:, option], rest, wanted)
            wanted = wanted - half[:, option]
        found.append(spearman(*(part / part.sum(axis=1, keepdims=True) for part in (half, votes - half))).value)
    return None if np.isnan(found).all() else float(np.nanmean(found))


def ceiling(correlation: float) -> float:
    """What a model that knew the true shares would reach.

    Spearman and Brown's formula gives the reliability of all votes from that of half. Only people's side of a model's
    correlation is noisy, hence the root.
    """
    return float(np.sqrt(2 * correlation / (1 + correlation))) if correlation > 0 else 0.0


def by_part(rows: Sequence[ChoiceRow], grid: Grid) -> dict[str, Part]:
    """Give the accuracies on each genre, and on the items on which people were surer."""
    found = {}
    for name, kept in _parts(rows, grid):
        if not kept.all() and (grid.answers[kept] != TIE).any():
            values = values_of(choice_statistics(grid.part(kept)))
            found[name] = {"rows": int(kept.sum())} | {key: values[key] for key in values if key.endswith("accuracy")}
    return found


def _parts(rows: Sequence[ChoiceRow], grid: Grid) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    top = grid.people.max(axis=1)
    if grid.measure == "counts":
        yield from ((f"top share at least {level:.0%}", top >= level) for level in _SHARES)
    if grid.measure == "ratings" and (span := float(np.ptp(top))):
        step = 10.0 ** math.ceil(math.log10(span / 10))  # 1 on a scale to 7 or to 10, and 10 on one to 100
        for multiple in range(math.ceil(top.min() / step), math.floor(top.max() / step) + 1):
            yield f"top rating at least {multiple * step:g}", top >= multiple * step - 1e-9 * step
    genres = np.array([row.get("genre") or "" for row in rows])
    if len(names := sorted(set(genres.tolist()) - {""})) <= _MOST_GENRES:
        yield from ((f"genre {name}", genres == name) for name in names)
