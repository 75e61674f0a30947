"""The metrics of stance, as counts over a result's rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from connectives.harness.results.bootstrap import Statistic
from connectives.harness.results.measures import f1_of_sums, macro_f1, share
from connectives.harness.results.metrics import Metric, Metrics
from connectives.harness.results.store import Row

FEWEST_TOPICS = 20

METRICS = Metrics(
    macro_f1=Metric("macro-F1", on_card=True),
    accuracy=Metric("accuracy", on_card=True),
    unseen_premise_macro_f1=Metric(
        "macro-F1, unseen premises", "on the test rows whose premise is not among the training rows"
    ),
)


def interval_unit(rows: Sequence[Row]) -> str:
    return "topic" if len({row["topic"] for row in rows}) >= FEWEST_TOPICS else "row"


def groups(unit: str, rows: Sequence[Row]) -> Sequence[Any]:
    return [row["topic"] for row in rows] if unit == "topic" else range(len(rows))


def stance_statistics(rows: Sequence[Row]) -> dict[str, Statistic]:
    labels = np.array([row["label"] for row in rows])
    right = labels == [row["prediction"] for row in rows]
    statistics = {"macro_f1": macro_f1(labels, right), "accuracy": share(right)}
    unseen = np.array([not row["seen_premise"] for row in rows])
    if not unseen.all() and len(set(labels[unseen])) == 2:
        statistics["unseen_premise_macro_f1"] = macro_f1(labels, right, unseen)
    return statistics


def random_guessing(labels: Any, seed: int) -> dict[str, float]:
    """The mean stance metrics of many coin flips for each row: a single one could score anything on a small set."""
    right = np.random.default_rng(seed).binomial(np.bincount(labels, minlength=2), 0.5, size=(10_000, 2))
    sums = np.column_stack([right, len(labels) - right.sum(axis=1)]).astype(float)
    return {"macro_f1": float(f1_of_sums(sums).mean()), "accuracy": 0.5}
