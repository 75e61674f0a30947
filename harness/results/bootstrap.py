"""Bootstrap intervals and the paired test. Both resample whole groups of rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    return _combined(statistics, lambda values: np.asarray(np.mean(values, axis=0)))


def interval(statistic: Statistic, groups: Sequence[Any], seed: int) -> tuple[float, float]:
    return _middle(_resampled(statistic, groups, INTERVAL_SAMPLES, seed))


def paired_test(first: Statistic, second: Statistic, groups: Sequence[Any], seed: int) -> Difference:
    """First minus second. The two-sided p-value is twice the share of samples on the rarer side of zero."""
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
