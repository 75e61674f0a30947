"""Bootstrap intervals and the paired test. Both resample whole groups of rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

INTERVAL_SAMPLES = 2_000
TEST_SAMPLES = 10_000


class Statistic(NamedTuple):
    """A metric as a function of the column sums of `counts`, which has a line for each row."""

    counts: Matrix
    of_sums: Callable[[Matrix], Matrix]

    @property
    def value(self) -> float:
        return float(self.of_sums(self.counts.sum(axis=0, keepdims=True))[0])


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float


def mean_of(statistics: Sequence[Statistic]) -> Statistic:
    def of_sums(sums: Matrix) -> Matrix:
        parts = zip(statistics, np.hsplit(sums, len(statistics)), strict=True)
        return np.asarray(np.mean([statistic.of_sums(part) for statistic, part in parts], axis=0))

    return Statistic(np.hstack([statistic.counts for statistic in statistics]), of_sums)


def interval(statistic: Statistic, groups: Sequence[Any], seed: int) -> tuple[float, float]:
    return _middle(
        np.concatenate([statistic.of_sums(s) for s in _sums(statistic.counts, groups, INTERVAL_SAMPLES, seed)])
    )


def paired_test(first: Statistic, second: Statistic, groups: Sequence[Any], seed: int) -> Difference:
    """First minus second. The two-sided p-value is twice the share of samples on the rarer side of zero."""
    width = first.counts.shape[1]
    samples = _sums(np.hstack([first.counts, second.counts]), groups, TEST_SAMPLES, seed)
    differences = np.concatenate([first.of_sums(sums[:, :width]) - second.of_sums(sums[:, width:]) for sums in samples])
    differences = differences[~np.isnan(differences)]
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    p_value = min(1.0, 2 * (rarer + 1) / (len(differences) + 1))
    return Difference(first.value - second.value, *_middle(differences), p_value)


def _middle(values: Matrix) -> tuple[float, float]:
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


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
