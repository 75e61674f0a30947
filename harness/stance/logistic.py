"""Logistic regression with a normal prior around a start, which the heads share.

A comment has a margin on each of one or two axes: the log-odds of support against attack and, with a third label,
the log-odds of neutral against the mean of support and attack.
"""

import numpy as np
import scipy
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..results.statistics import Matrix

_AXES = np.array([[-0.5, 0.5, 0], [0, 0, 1]])


def logits(margins: Matrix) -> Matrix:
    """Turn a column for each axis into a column for each label."""
    axes = margins.shape[1]
    return np.asarray(margins @ _AXES[:axes, : axes + 1])


def margins_of(logits: Matrix) -> Matrix:
    """Undo `logits`, along the second dimension."""
    support = logits[:, 1] - logits[:, 0]
    return np.stack(
        [support, *(logits[:, label] - logits[:, :2].mean(axis=1) for label in range(2, logits.shape[1]))], axis=1
    )


def log_probabilities(margins: Matrix) -> Matrix:
    return np.asarray(scipy.special.log_softmax(logits(margins), axis=1))


def fit_moves(
    design: Matrix,
    start: Matrix,
    labels: NDArray[np.int64],
    spreads: Matrix,
    row_weights: Matrix,
    guess: Matrix | None = None,
    tolerance: float = 2.22e-9,  # SciPy's own
) -> Matrix:
    """Find the likeliest weights for the margins `start + design @ weights`, with a column for each axis.

    Args:
        design: A row for each comment, and a column for each input.
        start: Each comment's margins before any label is seen.
        labels: Each comment's label.
        spreads: The prior's standard deviation for each input's weight.
        row_weights: How much each comment counts.
        guess: The weights at which the search begins.
        tolerance: The search stops when the loss falls by a smaller fraction than this.
    """
    axes, spread, counted = start.shape[1], spreads[:, None], row_weights[:, None]
    wanted = np.eye(axes + 1)[labels]

    def objective(scaled: Matrix) -> tuple[float, Matrix]:
        log_probs = log_probabilities(start + design @ (spread * scaled.reshape(-1, axes)))
        errors = (counted * (np.exp(log_probs) - wanted)) @ _AXES[:axes, : axes + 1].T
        loss = scaled @ scaled / 2 - (counted * wanted * log_probs).sum()
        return loss, scaled + (spread * (design.T @ errors)).ravel()

    first = np.zeros(len(spreads) * axes) if guess is None else (guess / spread).ravel()
    with threadpool_limits(1):  # so that the number of cores changes nothing
        found = scipy.optimize.minimize(objective, first, jac=True, method="L-BFGS-B", options={"ftol": tolerance})
    return np.asarray(spread * found.x.reshape(-1, axes))
