"""What a figure on connective choice is read against: guessing, the commonest answer, and people themselves."""

import numpy as np

from connectives.harness.results.bootstrap import Matrix
from connectives.harness.results.measures import spearman
from connectives.harness.tasks.choice.metrics import TIE, Grid, divergences

SPLITS = 100
_ACCURACIES = ("accuracy", "calibrated_accuracy")
_BALANCED = ("balanced_accuracy", "calibrated_balanced_accuracy")


def chance(grid: Grid) -> dict[str, float]:
    even = 1 / len(grid.options)
    values = dict.fromkeys(_ACCURACIES + _BALANCED, even) | {"auc": 0.5, "spearman": 0.0, "calibrated_spearman": 0.0}
    if grid.measure == "counts":
        values["jensen_shannon"] = float(divergences(np.full_like(grid.people, even), grid.people).mean())
    return values


def majority(grid: Grid) -> dict[str, float]:
    """Always the answer that is commonest among these very items."""
    if not (counts := np.bincount(grid.answers[grid.answers != TIE])).size:
        return {}
    plain, balanced = float(counts.max() / counts.sum()), 1 / int(np.count_nonzero(counts))
    return dict.fromkeys(_ACCURACIES, plain) | dict.fromkeys(_BALANCED, balanced)


def split_half(counts: Matrix, seed: int) -> float | None:
    """The mean correlation between two random halves of each item's votes, on the items that have several."""
    votes = counts[counts.sum(axis=1) > 1].astype(np.int64)
    if len(votes) < 2 or (counts % 1).any():
        return None
    random, found = np.random.default_rng(seed), []
    for _ in range(SPLITS):
        # NumPy's multivariate draw takes one item at a time, while this takes one option at a time.
        half, wanted, rest = np.zeros_like(votes), votes.sum(axis=1) // 2, votes.sum(axis=1)
        for option in range(votes.shape[1]):
            rest = rest - votes[:, option]
            half[:, option] = random.hypergeometric(votes[:, option], rest, wanted)
            wanted = wanted - half[:, option]
        found.append(spearman(*(part / part.sum(axis=1, keepdims=True) for part in (half, votes - half))).value)
    return None if np.isnan(found).all() else float(np.nanmean(found))


def ceiling(correlation: float) -> float:
    """What a model that knew the true shares would reach.

    Spearman and Brown's formula gives the reliability of all votes from that of half. Only people's side of a model's
    correlation is noisy, hence the root.
    """
    return float(np.sqrt(2 * correlation / (1 + correlation))) if correlation > 0 else 0.0
