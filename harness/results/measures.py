"""Metrics as statistics over a result's rows, which is the form that the bootstrap needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from connectives.harness.results.bootstrap import Matrix, Statistic, Summed, interval
from connectives.harness.results.result import Estimate

FEWEST_GROUPS = 10


def ratio(part: Matrix, whole: Matrix) -> Matrix:
    """NaN, and no warning, where a sample has nothing to count."""
    return part / np.where(whole, whole, np.nan)


def share(hits: Any, totals: Any = 1) -> Statistic:
    counts = np.column_stack(np.broadcast_arrays(hits, totals)).astype(float)
    return Summed(counts, lambda sums: ratio(sums[:, 0], sums[:, 1]))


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
    return Summed(counts.astype(float), f1_of_sums)


def _ranker(values: Matrix) -> Callable[[Matrix], Matrix]:
    """From samples' weights to each value's place in them, from 0 to their size. Equal values share the middle one."""
    order = np.argsort(values)
    _, first, level = np.unique(values[order], return_index=True, return_inverse=True)
    level_of_value = level[np.argsort(order)]

    def ranks(weights: Matrix) -> Matrix:
        sizes = np.add.reduceat(weights.take(order, axis=1), first, axis=1)
        return np.asarray((sizes.cumsum(axis=1) - sizes / 2).take(level_of_value, axis=1))

    return ranks


def auc(scores: Any, positive: Any, negative: Any) -> Statistic:
    """How often a positive row has a higher score than a negative one. A tie counts half."""
    ranks = _ranker(np.asarray(scores))

    def of_weights(weights: Matrix) -> Matrix:
        above, below = weights * positive, weights * negative
        return ratio((above * ranks(below)).sum(axis=1), above.sum(axis=1) * below.sum(axis=1))

    return Statistic(len(scores), of_weights)


def spearman(first: Matrix, second: Matrix) -> Statistic:
    """Over all the cells of two tables that have a line for each row."""
    rankers = _ranker(first.ravel()), _ranker(second.ravel())

    def of_weights(weights: Matrix) -> Matrix:
        cells = weights.repeat(first.shape[1], axis=1)
        x, y = (ranks(cells) - cells.sum(axis=1, keepdims=True) / 2 for ranks in rankers)
        xy, xx, yy = (np.einsum("ij,ij,ij->i", cells, *pair) for pair in ((x, y), (x, x), (y, y)))
        return ratio(xy, np.sqrt(xx * yy))

    return Statistic(len(first), of_weights)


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
