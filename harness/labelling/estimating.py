"""The share of each stance among a file's comments, with intervals that hold whatever the model gets wrong.

This is prediction-powered inference (Angelopoulos et al. 2023): the model's mean over all rows, corrected by its errors
on a random sample that the user has labelled.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ..results.statistics import Matrix
from ..stance.comments import LABELS

UNLABELLED = -1
SHOWN = (1, 0, 2)  # the order in which users see the labels

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

# The interval lies between Jeffreys' (0.5), which misses a rare label too often, and Clopper and Pearson's (0).
_PRIOR = 0.25


class Share(NamedTuple):
    """One label's share of the comments on a claim. Without an interval, it is the model's guess."""

    claim: str
    label: str
    share: float
    low: float = float("nan")
    high: float = float("nan")


def estimate(probabilities: Matrix, labels: Numbers, sample: Flags) -> Matrix:
    """Give each label's share, and the two ends of its 95% interval, as three rows.

    Args:
        probabilities: A column for each label, from a model that was not fitted on the row itself.
        labels: The user's, or `UNLABELLED`. Labels outside the sample only rule out shares that cannot be.
        sample: The rows of a simple random sample, all of which have a label.
    """
    truth, count = labels[:, None] == np.arange(len(SHOWN)), sample.sum()
    least, most = truth.mean(axis=0), truth.mean(axis=0) + np.mean(labels == UNLABELLED)
    if (labels != UNLABELLED).all():
        return np.array([least, least, least])
    answers, guesses = (values[sample] - values[sample].mean(axis=0) for values in (truth, probabilities))
    # Power tuning: the model counts as far as it follows the labels, so a useless one leaves the sample's own estimate.
    trust = np.clip((answers * guesses).sum() / ((guesses**2).sum() + 1), 0, 1)
    shares = truth[sample].mean(axis=0) + trust * (probabilities.mean(axis=0) - probabilities[sample].mean(axis=0))
    shares = shares.clip(0) / shares.clip(0).sum()
    # The estimate is as exact as a plain sample of `size` rows. `gain` is the labels' variance over the variance of the
    # model's errors, each with one added error, since a small sample often shows none. n / (n + 2) allows for the two
    # fitted numbers, the share and `trust`. The last divisor corrects for a file of finite size.
    gain = ((answers**2).sum(axis=0) + 1) / (((answers - trust * guesses) ** 2).sum(axis=0) + 1)
    size = gain * count**2 / (count + 2) / (1 - sample.mean())
    hits, misses = shares * size, (1 - shares) * size
    low = scipy.special.betaincinv(hits + _PRIOR, misses + 1 - _PRIOR, 0.025)
    high = scipy.special.betaincinv(hits + 1 - _PRIOR, misses + _PRIOR, 0.975)
    return np.asarray(np.clip([shares, np.minimum(low, shares), np.maximum(high, shares)], least, most))


def shares_by_claim(
    claims: Sequence[str], predictions: Numbers, probabilities: Matrix | None, labels: Numbers, sample: Flags
) -> list[Share]:
    """Estimate each claim's shares. A claim has intervals only once every one of its sample's rows has a label.

    People skip the comments that are hard to label, so a part of a random sample is not one. Without
    `probabilities` that are as `estimate` needs them, the intervals rest on the sample alone.
    """
    probabilities = np.zeros((len(claims), len(SHOWN))) if probabilities is None else probabilities
    members: dict[str, list[int]] = {}
    for row, claim in enumerate(claims):
        members.setdefault(str(claim), []).append(row)
    shares = []
    for claim, rows in members.items():
        known = labels[rows] != UNLABELLED
        if known.all() or (sample[rows].any() and known[sample[rows]].all()):
            numbers = estimate(probabilities[rows], labels[rows], sample[rows])
        else:
            numbers = np.bincount(predictions[rows], minlength=len(SHOWN))[None] / len(rows)
        shares += [Share(claim, LABELS.names[label], *numbers[:, label].tolist()) for label in SHOWN]
    return shares
