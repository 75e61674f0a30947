"""Metrics as counts over a result's rows, which is the form that the bootstrap needs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from connectives.harness.results.bootstrap import Matrix, Statistic, interval
from connectives.harness.results.result import Estimate

FEWEST_GROUPS = 10


def share(hits: Any, totals: Any = 1) -> Statistic:
    def of_sums(sums: Matrix) -> Matrix:
        return sums[:, 0] / np.where(sums[:, 1], sums[:, 1], np.nan)

    return Statistic(np.column_stack(np.broadcast_arrays(hits, totals)).astype(float), of_sums)


def f1_of_sums(sums: Matrix) -> Matrix:
    """The columns count each label's right rows, and then the wrong rows that have it as label or as prediction.

    With two labels those are the same rows, so one column for them is enough.
    """
    labels = (sums.shape[1] + 1) // 2
    doubled = 2 * sums[:, :labels]
    both = doubled + sums[:, labels:]
    present = (both > 0).sum(axis=1)
    return np.asarray((doubled / np.maximum(both, 1)).sum(axis=1) / np.where(present, present, np.nan))


def macro_f1(labels: Any, right: Any, counted: Any = True, predictions: Any = None) -> Statistic:
    """Over the labels that occur, as labels or as predictions. Beyond 0 and 1, `right` does not tell the latter."""
    labels, right = np.asarray(labels), np.asarray(right)
    if predictions is None:
        if not np.isin(labels, (0, 1)).all():
            raise ValueError("Macro-F1 needs the predictions where there are labels other than 0 and 1.")
        predictions = np.where(right, labels, 1 - labels)
    names = np.union1d(labels, predictions)
    true, predicted = labels[:, None] == names, np.asarray(predictions)[:, None] == names
    counts = np.hstack([true & predicted, true ^ predicted]) & np.reshape(counted, (-1, 1))
    return Statistic(counts.astype(float), f1_of_sums)


def warn_if_few(unit: str, groups: Sequence[Any]) -> list[str]:
    count = len(set(groups))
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
