"""Each metric as counts over a result's rows, which is the form that the bootstrap needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from connectives.harness.results.bootstrap import Matrix, Statistic, interval
from connectives.harness.results.result import Estimate
from connectives.harness.results.store import Row

Unit = Literal["topic", "scenario", "row"]

FEWEST_TOPICS = 20
FEWEST_GROUPS = 10


def _share(hits: Any, totals: Any = 1) -> Statistic:
    def of_sums(sums: Matrix) -> Matrix:
        return sums[:, 0] / np.where(sums[:, 1], sums[:, 1], np.nan)

    return Statistic(np.column_stack(np.broadcast_arrays(hits, totals)).astype(float), of_sums)


def _f1_of_sums(sums: Matrix) -> Matrix:
    """The columns count the right rows of label 0, those of label 1, and the wrong ones."""
    doubled = 2 * sums[:, :2]
    both = doubled + sums[:, 2:]
    present = (both > 0).sum(axis=1)
    return np.asarray((doubled / np.maximum(both, 1)).sum(axis=1) / np.where(present, present, np.nan))


def _macro_f1(labels: Any, right: Any, counted: Any = True) -> Statistic:
    counts = np.column_stack([right & (labels == 0), right & (labels == 1), ~right]) & np.reshape(counted, (-1, 1))
    return Statistic(counts.astype(float), _f1_of_sums)


def _all_of(rows: Sequence[Row], key: str, right: Any) -> Statistic:
    """The share of groups whose rows are all right. A group counts at its first row."""
    _, first, group = np.unique([row[key] for row in rows], return_index=True, return_inverse=True)
    counted = np.isin(np.arange(len(rows)), first)
    return _share(counted & (np.bincount(group, ~right) == 0)[group], counted)


def stance_statistics(rows: Sequence[Row]) -> dict[str, Statistic]:
    labels = np.array([row["label"] for row in rows])
    right = labels == [row["prediction"] for row in rows]
    statistics = {"macro_f1": _macro_f1(labels, right), "accuracy": _share(right)}
    unseen = np.array([not row["seen_premise"] for row in rows])
    if not unseen.all() and len(set(labels[unseen])) == 2:
        statistics["unseen_premise_macro_f1"] = _macro_f1(labels, right, unseen)
    return statistics


def random_guessing(labels: Any, seed: int) -> dict[str, float]:
    """The mean stance metrics of many coin flips for each row: a single one could score anything on a small set."""
    right = np.random.default_rng(seed).binomial(np.bincount(labels, minlength=2), 0.5, size=(10_000, 2))
    sums = np.column_stack([right, len(labels) - right.sum(axis=1)]).astype(float)
    return {"macro_f1": float(_f1_of_sums(sums).mean()), "accuracy": 0.5}


def preference_statistics(rows: Sequence[Row]) -> dict[str, Statistic]:
    labels, log_odds = (np.array([row[key] for row in rows]) for key in ("label", "log_odds"))
    signs = 2 * labels - 1
    right = signs * log_odds > 0
    shifts: dict[str, float] = defaultdict(float)
    for row, signed in zip(rows, signs * log_odds, strict=True):
        shifts[row["pair_id"]] += signed
    shifted = np.array([shifts[row["pair_id"]] > 0 for row in rows])
    statistics = {
        "preference_accuracy": _share(right),
        "pair_accuracy": _all_of(rows, "pair_id", right),
        "shift_accuracy": _share(shifted),
        "calibrated_accuracy": _share(signs * [row["calibrated_log_odds"] for row in rows] > 0),
        "macro_f1": _macro_f1(labels, right),
        "so_rate": _share(log_odds > 0),
    }
    if len({row["scenario_id"] for row in rows}) < len(shifts):
        statistics["scenario_accuracy"] = _all_of(rows, "scenario_id", right)
        statistics["scenario_shift_accuracy"] = _all_of(rows, "scenario_id", shifted)
    for choice in ("four_way", "calibrated_four_way"):
        if choice in rows[0]:
            intended = [row[choice] == ("causal" if row["label"] else "concessive") for row in rows]
            statistics[f"{choice}_accuracy"] = _share(intended)
    if rows[0]["top3"][0]["is_connective"] is not None:
        statistics["top3_connective_share"] = _share([sum(t["is_connective"] for t in row["top3"]) for row in rows], 3)
    return statistics


STATISTICS = {"stance": stance_statistics, "preference": preference_statistics}


def interval_unit(kind: str, rows: Sequence[Row]) -> Unit:
    if kind == "preference":
        return "scenario"
    return "topic" if len({row["topic"] for row in rows}) >= FEWEST_TOPICS else "row"


def groups(unit: Unit, rows: Sequence[Row]) -> Sequence[Any]:
    if unit == "row":
        return range(len(rows))
    return [row["topic" if unit == "topic" else "scenario_id"] for row in rows]


def warn_if_few(unit: Unit, rows: Sequence[Row]) -> list[str]:
    count = len(set(groups(unit, rows)))
    warning = f"With only {count} test {unit}{'s' * (count > 1)} to resample, the intervals cannot be trusted."
    return [warning] if count < FEWEST_GROUPS else []


def estimates(
    statistics: Mapping[str, Statistic], values: Mapping[str, float], resampled: Sequence[Any], seed: int
) -> dict[str, Estimate]:
    """`values` are those of the `evaluate` module. The statistics give the intervals, and what it does not compute."""
    return {
        name: Estimate(values.get(name, statistic.value), *interval(statistic, resampled, seed))
        for name, statistic in statistics.items()
    }
