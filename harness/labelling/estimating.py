"""The one estimator of shares, with intervals that hold whatever the model gets wrong. docs/shares.md has the formulas.

The estimate is prediction-powered (Angelopoulos et al. 2023): the model's mean over all rows, corrected by its errors
on a random sample that people have labelled. The interval is a beta interval at the effective sample size (Korn and
Graubard 1998).
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

UNLABELLED, DROPPED = -1, -2  # in place of a label's number
FEWEST_LABELS = 10  # in a group's sample, for a share
MOST_UNREACHED = 0.1  # the part of a group that may have had no chance to be drawn. It widens the interval.

Matrix = NDArray[np.float64]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_Z = 1.959964
# The interval lies between Jeffreys' (0.5), which misses a rare label too often, and Clopper and Pearson's (0).
_PRIOR = 0.25


class Rows(NamedTuple):
    """The comments of one group."""

    labels: Numbers
    """People's labels. Every drawn row has one. Labels outside the sample only rule out shares that cannot be."""
    probabilities: Matrix
    """A column for each label, from a model that was not fitted on the row itself. NaN where it gave none."""
    drawn: Flags
    chances: Matrix
    """Each row's chance to be drawn, which is the sampling rate of its stratum."""
    sizes: Matrix
    """What each row counts for: 1, or 1/n for each of n copies that count once."""

    @property
    def estimated(self) -> Flags:
        """The rows that the sample stands for. Each other row counts as it is labelled, or is unknown."""
        sampled = (self.chances > 0) & (self.chances < 1)
        return np.asarray(sampled & (self.labels[sampled] == UNLABELLED).any())

    @property
    def unreached(self) -> Flags:
        """The rows without a label that had no chance to be drawn, such as comments that were appended since."""
        return np.asarray((self.chances == 0) & (self.labels == UNLABELLED))

    @property
    def labels_lacking(self) -> int:
        """How many more labels the sample needs for a share."""
        estimated = self.estimated
        lacking = FEWEST_LABELS - (estimated & self.drawn & (self.labels >= 0)).sum()
        return int(np.clip(lacking, 0, (estimated & (self.labels == UNLABELLED)).sum()))


class Estimate(NamedTuple):
    """Each label's share and the ends of its 95% interval."""

    share: Matrix
    low: Matrix
    high: Matrix
    variance: Matrix
    """The part of the share's variance that more labels would remove."""
    kept: float
    """How many comments are in the denominator, which dropped rows leave."""


def estimate(rows: Rows, population: bool = False) -> Estimate:
    """Estimate one group's shares: of its rows or, with `population`, of a population that they are a sample of."""
    truth = rows.labels[:, None] == np.arange(rows.probabilities.shape[1])
    estimated = rows.estimated
    counted = rows.sizes[~estimated] @ truth[~estimated]
    kept, (counts, low, high, variance) = counted.sum(), np.zeros((4, len(counted)))
    if estimated.any():
        counts, low, high, variance = _sampled_counts(Rows._make(column[estimated] for column in rows), counted)
        kept += counts.sum()
    # An unreached row may have any label.
    unreached, unlabelled = (rows.sizes[some].sum() for some in (rows.unreached, rows.labels == UNLABELLED))
    low, high = (counted + low) / (kept + unreached), (counted + high + unreached) / (kept + unreached)
    known = rows.sizes @ truth
    least, most = np.array([known, known + unlabelled]) / (known.sum() + unlabelled)
    share, low, high = np.clip([(counted + counts) / kept, low, high], least, most)
    if population:
        lowest, highest = _beta_interval(share, kept + unreached)
        low, high = share - np.hypot(share - low, share - lowest), share + np.hypot(high - share, highest - share)
    return Estimate(share, low.clip(0), high.clip(max=1), variance / kept**2, float(kept + unreached))


def _sampled_counts(rows: Rows, counted: Matrix) -> tuple[Matrix, Matrix, Matrix, Matrix]:
    """Estimate how many of the rows have each label. Give that count, the ends of its interval, and its variance.

    `counted` are each label's rows in the rest of the group.
    """
    predicted = ~np.isnan(rows.probabilities.sum(axis=1))
    mean = rows.sizes[predicted] @ rows.probabilities[predicted] / (rows.sizes[predicted].sum() or 1)
    guesses = np.where(predicted[:, None], rows.probabilities, mean)[rows.drawn]
    truth = rows.labels[rows.drawn, None] == np.arange(len(mean))
    is_kept, total, count = truth.any(axis=1, keepdims=True), rows.sizes.sum(), len(truth)
    stands_for = len(rows.labels) / rows.chances[rows.drawn] / (1 / rows.chances[rows.drawn]).sum()
    weights = stands_for * rows.sizes[rows.drawn] / (stands_for @ rows.sizes[rows.drawn])
    # What a row's squared error adds to the variance of a weighted mean. The last factor corrects for a finite file.
    influence = weights**2 * (1 - 1 / stands_for).clip(1e-9)
    correction, guesses = mean - weights @ guesses, guesses - weights @ guesses

    def residuals(counts: Matrix) -> Matrix:
        """Give the labels' deviations from a share whose denominator is estimated too."""
        deviations = truth - is_kept * (counted + counts) / (counted + counts).sum()
        return np.asarray(deviations - weights @ deviations)

    # Power tuning: the model counts as far as it follows the labels, so a useless one leaves the sample's own estimate.
    following = (influence @ (residuals(total * weights @ truth) * guesses)).sum()
    trust = np.clip(following / ((influence @ guesses**2).sum() + influence.mean()), 0, 1)
    counts = (weights @ truth + trust * correction).clip(0)
    kept = total * (weights @ is_kept).item()
    shares = counts / counts.sum()
    # A sample often misses rare errors. So one is added, and a second as far as the model is trusted.
    errors = influence @ (residuals(kept * shares) - trust * guesses) ** 2 + (1 + trust**2) * influence.mean()
    variance = total**2 * errors * count / (count - 1)
    low, high = _beta_interval(shares, (shares * (1 - shares) + 1 / is_kept.sum()) * kept**2 / variance)
    return kept * shares, kept * low, kept * high, variance


def _beta_interval(shares: Matrix, size: Matrix | float) -> tuple[Matrix, Matrix]:
    """Give the 95% interval of shares that are as exact as a plain sample of `size` rows makes them."""
    hits, misses = shares * size, (1 - shares) * size
    low = scipy.special.betaincinv(hits + _PRIOR, misses + 1 - _PRIOR, 0.025)
    high = scipy.special.betaincinv(hits + 1 - _PRIOR, misses + _PRIOR, 0.975)
    return np.minimum(low, shares), np.maximum(high, shares)


def difference(first: Estimate, second: Estimate) -> Matrix:
    """Give each label's first share minus its second, the ends of the interval, and the p-value, as four rows.

    The interval joins the two shares' own (Newcombe 1998). The p-value is below 0.05 just where it excludes 0, and is
    NaN where both shares were counted.
    """
    gap = first.share - second.share
    below = np.hypot(first.share - first.low, second.high - second.share)
    above = np.hypot(first.high - first.share, second.share - second.low)
    towards_zero = np.where(gap > 0, below, above).clip(1e-12)
    p = np.where(below + above > 0, 2 * scipy.special.ndtr(-_Z * np.abs(gap) / towards_zero), np.nan)
    return np.array([gap, gap - below, gap + above, p])


def holm(p: Matrix) -> Matrix:
    """Correct p-values for their number (Holm 1979). NaN is no test."""
    order, adjusted = np.argsort(p)[: np.count_nonzero(~np.isnan(p))], p.copy()
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def more_labels_needed(rows: Rows, found: Estimate | None, margin: float, population: bool) -> float:
    """Say how many rows to draw beyond those drawn, for every interval to be at most twice `margin` wide.

    It is negative where fewer would have done. For a population, it may be more than the group has. Without an
    estimate, it is for the worst case: a share of one half, and a useless model.
    """
    wanted = (margin / _Z) ** 2
    if found is None:
        plain = 0.25 / wanted
        return float((plain if population else 1 / (1 / plain + 1 / len(rows.labels))) - rows.drawn.sum())
    spread, estimated = found.share * (1 - found.share), rows.estimated
    floor = spread / found.kept if population else 0 * spread  # what remains once every row is labelled
    if floor.max() >= wanted:
        return float(len(rows.labels) * floor.max() / wanted - rows.drawn.sum())
    if not estimated.any():
        return 0.0
    count, total = (estimated & rows.drawn).sum(), estimated.sum()
    # The variance is proportional to 1 / count - 1 / total.
    needed = 1 / (1 / total + (1 / count - 1 / total) * ((wanted - floor) / found.variance).min())
    return float(max(needed, min(FEWEST_LABELS, total)) - count)
