"""Metrics as statistics over rows, with bootstrap intervals and the paired test. Both resample whole groups of rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .result import FEWEST_GROUPS, Estimate

Matrix = NDArray[np.float64]

INTERVAL_SAMPLES = 2_000
TEST_SAMPLES = 10_000
_WEIGHTS_AT_ONCE = 100_000  # which bounds the memory


class Statistic:
    """A metric as a function of weights, which have a line for each sample and say how often it holds each row."""

    def __init__(self, rows: int, of_weights: Callable[[Matrix], Matrix]) -> None:
        self.rows, self.of_weights = rows, of_weights

    @property
    def value(self) -> float:
        return float(self.of_weights(np.ones((1, self.rows)))[0])


class Summed(Statistic):
    """One that needs only the column sums of `counts`, which has a line for each row. It is far quicker to resample."""

    def __init__(self, counts: Matrix, of_sums: Callable[[Matrix], Matrix]) -> None:
        super().__init__(len(counts), lambda weights: of_sums(weights @ counts))
        self.counts, self.of_sums = counts, of_sums


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float


def mean_of(statistics: Sequence[Statistic]) -> Statistic:
    """The mean of those statistics that are defined on a sample."""
    return _combined(statistics, lambda values: ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0)))


def bootstrap(statistic: Statistic, groups: Sequence[Any], seed: int) -> Matrix:
    """Give the statistic's value on each of the samples that an interval rests on."""
    return _resampled(statistic, groups, INTERVAL_SAMPLES, seed)


def interval(statistic: Statistic, groups: Sequence[Any], seed: int) -> tuple[float, float]:
    return _middle(bootstrap(statistic, groups, seed))


def paired_test(first: Statistic, second: Statistic, groups: Sequence[Any], seed: int) -> Difference:
    """First minus second. The two-sided p-value is twice the share of samples on the rarer side of zero."""
    # The order of the counts decides the draws, so it must not be the caller's.
    if isinstance(first, Summed) and isinstance(second, Summed) and first.counts.tobytes() > second.counts.tobytes():
        value, low, high, p_value = paired_test(second, first, groups, seed)
        return Difference(0 - value, 0 - high, 0 - low, p_value)  # a plain minus would give -0.0
    difference = _combined([first, second], lambda values: values[0] - values[1])
    differences = _resampled(difference, groups, TEST_SAMPLES, seed)
    differences = differences[~np.isnan(differences)]
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    p_value = min(1.0, 2 * (rarer + 1) / (len(differences) + 1))
    return Difference(first.value - second.value, *_middle(differences), p_value)


def _combined(statistics: Sequence[Statistic], combine: Callable[[list[Matrix]], Matrix]) -> Statistic:
    """A function of several statistics, all on the same sample."""
    summed = [one for one in statistics if isinstance(one, Summed)]
    if len(summed) < len(statistics):
        return Statistic(statistics[0].rows, lambda weights: combine([one.of_weights(weights) for one in statistics]))
    ends = np.cumsum([one.counts.shape[1] for one in summed])[:-1]
    return Summed(
        np.hstack([one.counts for one in summed]),
        lambda sums: combine([one.of_sums(part) for one, part in zip(summed, np.hsplit(sums, ends), strict=True)]),
    )


def _middle(values: Matrix) -> tuple[float, float]:
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def _resampled(statistic: Statistic, groups: Sequence[Any], samples: int, seed: int) -> Matrix:
    if isinstance(statistic, Summed):
        return np.concatenate([statistic.of_sums(sums) for sums in _sums(statistic.counts, groups, samples, seed)])
    return np.concatenate([statistic.of_weights(weights) for weights in _weights(groups, samples, seed)])


def _weights(groups: Sequence[Any], samples: int, seed: int) -> Iterator[Matrix]:
    names, group_of_row = np.unique(groups, return_inverse=True)
    random, step = np.random.default_rng(seed), max(1, _WEIGHTS_AT_ONCE // len(group_of_row))
    for done in range(0, samples, step):
        drawn = random.integers(len(names), size=(min(step, samples - done), len(names)))
        yield np.array([np.bincount(one, minlength=len(names)) for one in drawn], dtype=float)[:, group_of_row]


def _sums(counts: Matrix, groups: Sequence[Any], samples: int, seed: int) -> Iterator[Matrix]:
    """The column sums of each bootstrap sample, a few hundred samples at a time."""
    names, group_of_row = np.unique(groups, return_inverse=True)
    by_group = np.zeros((len(names), counts.shape[1]))
    np.add.at(by_group, group_of_row, counts)
    # Groups with equal counts are interchangeable, so 100,000 single rows are drawn as four kinds.
    kinds, frequencies = np.unique(by_group, axis=0, return_counts=True)
    random = np.random.default_rng(seed)
    for _ in range(samples // 250):
        yield random.multinomial(len(names), frequencies / len(names), size=250) @ kinds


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
    warning = (
        f"With only {count} test {unit if count == 1 else unit + 's'} to resample, the intervals cannot be trusted."
    )
    return [warning] if count < FEWEST_GROUPS else []


def estimates(statistics: Mapping[str, Statistic], groups: Sequence[Any], seed: int) -> dict[str, Estimate]:
    """Give each statistic's value with its interval. `groups` says for each row which others it is resampled with."""
    return {name: Estimate(one.value, *interval(one, groups, seed)) for name, one in statistics.items()}


def values_of(statistics: Mapping[str, Statistic]) -> dict[str, float]:
    return {name: statistic.value for name, statistic in statistics.items()}
