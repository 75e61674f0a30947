"""The share of each stance among a file's comments, with intervals that hold whatever the model gets wrong.

This is prediction-powered inference (Angelopoulos et al. 2023): the model's mean over all rows, corrected by its errors
on a random sample that the user has labelled.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from connectives.files import atomic_path

from ...results.statistics import Matrix
from .data import LABELS, Pair

UNLABELLED = -1
SHOWN = (1, 0, 2)  # the order in which users see the labels
FIGURES = (".png", ".pdf")

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_FOLDS = 5
# The interval lies between Jeffreys' (0.5), which misses a rare label too often, and Clopper and Pearson's (0).
_PRIOR = 0.25
_COLOURS = {"support": "#0f4a80", "attack": "#c8641b", "neutral": "#8a9099"}


class Share(NamedTuple):
    """One label's share of the comments on a claim. Without an interval, it is the model's guess."""

    claim: str
    label: str
    share: float
    low: float = float("nan")
    high: float = float("nan")


def _lot(*parts: object) -> int:
    """A random number that depends on nothing but the parts."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest())


def draw_sample(pairs: Sequence[Pair], size: int, seed: int, marked: Collection[int] = ()) -> Mask:
    """Draw `size` rows at random, spread evenly over the claims.

    Each row's lot comes from its text. So sorting the file changes nothing, and a larger sample holds the smaller one.
    Of several copies of a comment, those that are `marked` from an earlier draw stay the ones that are drawn.
    """
    copies: dict[Pair, dict[int, int]] = {}
    for row, pair in enumerate(pairs):
        own = copies.setdefault(pair, {})
        own[row] = _lot(seed, pair[1], len(own))
    lots = dict[int, int]()
    for own in copies.values():
        first_to_last = sorted((row not in marked, lot, row) for row, lot in own.items())
        lots |= zip((row for *_, row in first_to_last), sorted(own.values()), strict=True)
    drawn, turns = Counter[str](), {}
    for row in sorted(lots, key=lots.__getitem__):
        drawn[claim := pairs[row][0]] += 1
        turns[row] = drawn[claim], _lot(seed, claim)
    return np.isin(np.arange(len(pairs)), sorted(turns, key=turns.__getitem__)[:size])


def pick_unsure(pairs: Sequence[Pair], probabilities: Matrix, taken: Mask, count: int) -> Mask:
    """Pick the comments whose two likeliest labels are closest, but none that is `taken`, and no copy of one."""
    ranked = np.sort(probabilities, axis=1)
    seen, picked = {pairs[row] for row in np.flatnonzero(taken).tolist()}, list[int]()
    for row in np.argsort(ranked[:, -1] - ranked[:, -2], kind="stable").tolist():
        if len(picked) < count and pairs[row] not in seen:
            seen.add(pairs[row])
            picked.append(row)
    return np.isin(np.arange(len(pairs)), picked)


def draw_folds(pairs: Sequence[Pair], seed: int) -> Numbers:
    """Give each row a fold for cross-fitting. Copies of a comment share theirs, so that none gives another away."""
    return np.array([_lot(seed, premise.casefold()) % _FOLDS for _, premise in pairs])


def estimate(probabilities: Matrix, labels: Numbers, sample: Mask) -> Matrix:
    """Give each label's share, and the two ends of its 95% interval, as three rows.

    Args:
        probabilities: A column for each label, from a model that was not fitted on the row itself.
        labels: The user's, or `UNLABELLED`. Those outside the sample only rule out shares that cannot be.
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
    # The estimate is as exact as a plain sample of this size. One error more than was seen is reckoned with, since a
    # small sample often shows none, and two rows are taken off for the two numbers that were fitted.
    gain = ((answers**2).sum(axis=0) + 1) / (((answers - trust * guesses) ** 2).sum(axis=0) + 1)
    size = gain * count**2 / (count + 2) / (1 - sample.mean())
    hits, misses = shares * size, (1 - shares) * size
    low = scipy.special.betaincinv(hits + _PRIOR, misses + 1 - _PRIOR, 0.025)
    high = scipy.special.betaincinv(hits + 1 - _PRIOR, misses + _PRIOR, 0.975)
    return np.asarray(np.clip([shares, np.minimum(low, shares), np.maximum(high, shares)], least, most))


def shares_by_claim(
    claims: Sequence[str], predictions: Numbers, probabilities: Matrix | None, labels: Numbers, sample: Mask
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


def draw_shares(path: Path, shares: Sequence[Share]) -> None:
    """Write a figure with a panel for each claim, and in it a bar for each label."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    from ...display.drawing import DPI, style
    from ...display.text import shorten

    panels = [shares[first : first + len(SHOWN)] for first in range(0, len(shares), len(SHOWN))]
    with style(), atomic_path(path) as temporary:
        figure = Figure(figsize=(5.5, 0.4 + 0.95 * len(panels)), layout="constrained")
        for axes, panel in zip(figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0], panels, strict=True):
            for one in panel:
                axes.barh(one.label, one.share, color=_COLOURS[one.label], alpha=0.35 if np.isnan(one.low) else 0.8)
                axes.hlines(one.label, one.low, one.high, color="black", linewidth=1)
                axes.text(np.fmax(one.high, one.share) + 0.015, one.label, percentages(one), va="center")
            axes.set_title(shorten(panel[0].claim, 80), loc="left", fontsize=8)
            axes.set(xlim=(0, 1), ylim=(len(panel) - 0.5, -0.5))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        guessed = np.isnan([one.low for one in shares]).all()
        axes.set_xlabel("The model's guesses, with no interval" if guessed else "Share, with its 95% interval")
        figure.savefig(temporary, dpi=DPI)


def percentages(share: Share) -> str:
    """Word a share as it would be published.

    >>> percentages(Share("Ban cars.", "support", 0.41, 0.368, 0.452))
    '41% [37, 45]'
    """
    doubt = "(guess)" if np.isnan(share.low) else f"[{100 * share.low:.0f}, {100 * share.high:.0f}]"
    return f"{share.share:.0%} {doubt}"
