"""The metrics of stance, as counts over a result's rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from connectives.harness.results.bootstrap import Statistic
from connectives.harness.results.measures import macro_f1, share
from connectives.harness.results.metrics import Metric, Metrics
from connectives.harness.results.store import Row
from connectives.harness.tasks.stance.labels import NEUTRAL

FEWEST_TOPICS = 20

METRICS = Metrics(
    macro_f1=Metric("macro-F1", "the mean over the labels of F1, which combines precision and recall", on_card=True),
    accuracy=Metric("accuracy", "the share of rows with the right label", on_card=True),
    unseen_premise_macro_f1=Metric(
        "macro-F1, unseen premises", "on the test rows whose premise is not among the training rows"
    ),
)


def interval_unit(rows: Sequence[Row]) -> str:
    return "topic" if len({row["topic"] for row in rows}) >= FEWEST_TOPICS else "row"


def groups(unit: str, rows: Sequence[Row]) -> Sequence[Any]:
    return [row["topic"] for row in rows] if unit == "topic" else range(len(rows))


def stance_statistics(rows: Sequence[Row]) -> dict[str, Statistic]:
    labels, predictions = (np.array([row[key] for row in rows]) for key in ("label", "prediction"))
    right = labels == predictions
    statistics = {"macro_f1": macro_f1(labels, right, predictions=predictions), "accuracy": share(right)}
    unseen = np.array([not row["seen_premise"] for row in rows])
    if not unseen.all() and len(set(labels[unseen])) == max(2, len(set(labels))):
        statistics["unseen_premise_macro_f1"] = macro_f1(labels, right, unseen, predictions)
    return statistics


def random_guessing(labels: Any, seed: int) -> dict[str, float]:
    """The mean stance metrics of many random guesses for each row: a single one could score anything on a small set."""
    sizes = np.bincount(labels, minlength=2)
    confusions = np.random.default_rng(seed).multinomial(
        sizes, np.full(len(sizes), 1 / len(sizes)), (10_000, len(sizes))
    )
    both = sizes + confusions.sum(axis=1)
    scores = 2 * confusions.diagonal(axis1=1, axis2=2) / np.maximum(both, 1)
    return {"macro_f1": float((scores.sum(axis=1) / (both > 0).sum(axis=1)).mean()), "accuracy": 1 / len(sizes)}


def agreement(labels: Sequence[int], predictions: Sequence[int], known: int) -> str:
    """A sentence on how predictions match a user's labels. The classifier knows the first `known` labels."""
    right = np.equal(labels, predictions)
    score = macro_f1(np.array(labels), right, predictions=np.array(predictions)).value
    line = f"Macro-F1 {score:.3f} and accuracy {right.mean():.3f} on the {len(labels):,} rows with a label."
    if neutral := sum(label >= known for label in labels):
        line += f" The classifier has two labels, so the {neutral:,} neutral rows count as wrong."
    return " ".join([line, *lacking(labels, predictions)])


def lacking(labels: Sequence[int], predictions: Sequence[int]) -> list[str]:
    """A caution where a label that counts towards macro-F1 has no rows."""
    if not {0, 1} <= set(labels):
        return ["The test rows lack support or attack, so macro-F1 says little."]
    if NEUTRAL in predictions and NEUTRAL not in labels:
        return ["Train has neutral rows and test has none, so macro-F1 counts a third label with an F1 of 0."]
    return []
