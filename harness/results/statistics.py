"""Bootstrap intervals and the paired test. Both resample whole groups of rows, for the metric module's statistics."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from connectives.metrics.connective_score.definitions import Statistic, Summed, combined, macro_f1, share
from .result import FEWEST_GROUPS, Estimate

__all__ = ["Statistic", "macro_f1", "share"]  # also for a task of one's own to build on

Matrix = NDArray[np.float64]

INTERVAL_SAMPLES = 2_000
TEST_SAMPLES = 10_000
_WEIGHTS_AT_ONCE = 100_000  # which bounds the memory


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float


def interval(statistic: Statistic, groups: Sequence[Any], seed: int) -> tuple[float, float]:
    return middle(bootstrap(statistic, groups, INTERVAL_SAMPLES, seed))


def paired_test(first: Statistic, second: Statistic, groups: Sequence[Any], seed: int) -> Difference:
    """First minus second. The two-sided p-value is twice the share of samples on the rarer side of zero."""
    # The order of the counts decides the draws, so it must not be the caller's.
    if isinstance(first, Summed) and isinstance(second, Summed) and first.counts.tobytes() > second.counts.tobytes():
        value, low, high, p_value = paired_test(second, first, groups, seed)
        return Difference(0 - value, 0 - high, 0 - low, p_value)  # a plain minus would give -0.0
    difference = combined([first, second], lambda values: values[0] - values[1])
    return difference_of(first.value - second.value, bootstrap(difference, groups, TEST_SAMPLES, seed))


def difference_of(value: float, samples: Matrix) -> Difference:
    """Give a difference its interval and its p-value, from its values on the bootstrap samples."""
    samples = samples[~np.isnan(samples)]
    rarer = min(int((samples <= 0).sum()), int((samples >= 0).sum()))
    return Difference(value, *middle(samples), min(1.0, 2 * (rarer + 1) / (len(samples) + 1)))


def middle(values: Matrix) -> tuple[float, float]:
    """Give the ends of the middle 95% of the values."""
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def bootstrap(statistic: Statistic, groups: Sequence[Any], samples: int, seed: int) -> Matrix:
    """Give the statistic's value on each of so many samples of the groups."""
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
