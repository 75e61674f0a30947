"""The metrics of stance, as counts over a result's rows."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from connectives.files import Checked
from connectives.metrics.connective_score import definitions
from connectives.metrics.connective_score.definitions import Statistic, Summed, f1_of_sums, macro_f1
from ...results.result import Metric, Metrics
from ...stance.comments import LABELS
from ..base import Details

FEWEST_TOPICS = 20

StanceLabel = Literal[0, 1, 2]  # an index of `LABELS.names`


class StanceRow(TypedDict):
    """A row of a stance result. docs/results.md describes the fields."""

    id: str
    topic: str
    claim: str
    premise: str
    label: StanceLabel
    prediction: StanceLabel
    probability: float
    neutral_probability: NotRequired[float]
    majority: NotRequired[StanceLabel]
    seen_premise: bool
    scores: list[float]
    fold: NotRequired[int]


class FeatureDetails(TypedDict):
    model: str
    template: str
    connective: str
    importance: float
    spearman: float | None
    p_value: float | None


class Fold(TypedDict):
    rows: int
    topics: int
    macro_f1: float


def _is_confusion(counts: list[Any]) -> bool:
    lines = [line for line in counts if isinstance(line, list) and all(isinstance(count, int) for count in line)]
    return len(counts) in (2, 3) and [len(line) for line in lines] == [len(counts)] * len(counts)


class StanceDetails(Details, total=False):
    confusion: Annotated[list[Any], Checked(_is_confusion, "it needs a count for each two labels")]
    folds: list[Fold]
    features: list[FeatureDetails]
    importance_rows: int
    correlation_splits: list[str]
    draws: list[list[str]]
    dropped: int
    baseline: bool


def probabilities_of(row: StanceRow) -> tuple[float, float, float]:
    """Give a row's probability for each label."""
    support, neutral = row["probability"], row.get("neutral_probability", 0)
    return 1 - support - neutral, support, neutral


METRICS = Metrics(
    macro_f1=Metric("macro-F1", "the mean over the labels of F1, which combines precision and recall", on_card=True),
    accuracy=Metric("accuracy", "the share of rows with the right label", on_card=True),
    sided_f1=Metric("F1 of the sides", "the mean F1 of support and attack over all rows, as in SemEval-2016"),
    unseen_premise_macro_f1=Metric(
        "macro-F1, unseen premises", "on the test rows whose premise is not among the training rows"
    ),
)


def interval_unit(rows: Sequence[StanceRow]) -> str:
    return "topic" if len({row["topic"] for row in rows}) >= FEWEST_TOPICS else "row"


def groups(unit: str, rows: Sequence[StanceRow]) -> Sequence[Any]:
    return [row["topic"] for row in rows] if unit == "topic" else range(len(rows))


def stance_statistics(rows: Sequence[StanceRow]) -> dict[str, Statistic]:
    labels, predictions = np.array([(row["label"], row["prediction"]) for row in rows]).T
    statistics = definitions.stance_statistics(labels, predictions)
    if (labels == 2).any():
        true, predicted = (values[:, None] == (0, 1) for values in (labels, predictions))
        statistics["sided_f1"] = Summed(np.hstack([true & predicted, true ^ predicted]).astype(float), f1_of_sums)
    unseen = np.array([not row["seen_premise"] for row in rows])
    if not unseen.all() and len(set(labels[unseen])) == max(2, len(set(labels))):
        statistics["unseen_premise_macro_f1"] = macro_f1(labels, labels == predictions, unseen, predictions)
    return statistics


def random_guessing(labels: Any, seed: int) -> dict[str, float]:
    """The mean stance metrics of many random guesses for each row: a single one could score anything on a small set."""
    sizes = np.bincount(labels, minlength=2)
    confusions = np.random.default_rng(seed).multinomial(
        sizes, np.full(len(sizes), 1 / len(sizes)), (10_000, len(sizes))
    )
    right = confusions.diagonal(axis1=1, axis2=2)
    scores = f1_of_sums(np.hstack([right, sizes + confusions.sum(axis=1) - 2 * right]))
    return {"macro_f1": float(scores.mean()), "accuracy": 1 / len(sizes)}


def lacking(labels: Sequence[int], predictions: Sequence[int]) -> list[str]:
    """A caution where a label that counts towards macro-F1 has no rows."""
    if not {0, 1} <= set(labels):
        return ["The test rows lack support or attack, so macro-F1 says little."]
    return [
        f"The label {LABELS.names[label]} is predicted and test has none, so its F1 counts as 0."
        for label in set(predictions) - set(labels)
    ]
