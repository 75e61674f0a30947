"""The linear part of a classifier: a contrast that needs no labels, and a regression that starts from it.

A pair has a margin on each of one or two axes: the log-odds of support against attack and, with a third label, of
neutral against the mean of those two.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from connectives.harness.tasks.stance.features import Feature
from connectives.harness.tasks.stance.recipes import Recipe

Matrix = NDArray[np.float64]
LabelArray = NDArray[np.int64]
Rows = NDArray[np.intp]

_AXES = np.array([[-0.5, 0.5, 0], [0, 0, 1]])
_FOLDS = 5
_SPREAD = 0.5  # how far, before any label is seen, the intercept and the contrast's scale are expected to move
_NOISE = 2.0  # nats of held-out loss. Within them the weights that move least win, which matters with few labels.


def logits(margins: Matrix) -> Matrix:
    """A column for each label."""
    axes = margins.shape[1]
    return np.asarray(margins @ _AXES[:axes, : axes + 1])


def margins_of(logits: Matrix) -> Matrix:
    """The reverse, along the second dimension."""
    support = logits[:, 1] - logits[:, 0]
    return np.stack(
        [support, *(logits[:, label] - logits[:, :2].mean(axis=1) for label in range(2, logits.shape[1]))], axis=1
    )


def contrast(recipe: Recipe, features: Sequence[Feature]) -> Matrix:
    """Weights that take the mean of the supporting words minus that of the opposing ones, asserted minus denied."""
    weights, signs = np.zeros(len(features)), {template.name: template.sign for template in recipe.templates}
    for one_pass in {feature[:2] for feature in features} if recipe.centred else ():
        sides = [
            np.array([feature[:2] == one_pass and feature.connective in words for feature in features])
            for words in (recipe.supporting, recipe.opposing)
        ]
        if all(side.any() for side in sides):
            weights += signs[one_pass[1]] * (sides[0] / sides[0].sum() - sides[1] / sides[1].sum())
    return weights / len({feature.model for feature in features})


def row_weights(labels: LabelArray) -> Matrix:
    """A neutral class is often most of a corpus, and macro-F1 counts each label alike."""
    counts = np.bincount(labels)
    return np.asarray(len(labels) / 3 / counts[labels] if len(counts) > 2 else np.ones(len(labels)))


def topic_folds(labels: LabelArray, topics: Sequence[str], seed: int) -> Iterator[tuple[Rows, Rows]]:
    """Folds that keep each topic whole, or of single rows if there are few topics. Each trains on all labels."""
    from sklearn.model_selection import GroupKFold

    groups = np.asarray(topics) if len(set(topics)) >= _FOLDS else np.arange(len(labels))
    splitter = GroupKFold(min(_FOLDS, len(labels)), shuffle=True, random_state=seed)
    return ((fit, held) for fit, held in splitter.split(labels, groups=groups) if set(labels[fit]) == set(labels))


class Regression(NamedTuple):
    """Logistic regression of what `start`, the contrast, leaves. `inputs` are scaled."""

    inputs: Matrix
    start: Matrix
    labels: LabelArray

    def rows(self, rows: Rows) -> "Regression":
        return Regression(self.inputs[rows], self.start[rows], self.labels[rows])

    @property
    def _design(self) -> Matrix:
        return np.column_stack([np.ones(len(self.start)), self.start, self.inputs])

    def margins(self, weights: Matrix) -> Matrix:
        return self._design @ weights

    def loss(self, weights: Matrix) -> float:
        picked = log_softmax(logits(self.margins(weights)), axis=1)[np.arange(len(self.labels)), self.labels]
        return float(-picked @ row_weights(self.labels))

    def fit(self, strength: float, first_guess: Matrix | None = None) -> Matrix:
        """A column for each axis: the intercept, the contrast's scale, and a weight for each input."""
        design, axes, counted = self._design, int(self.labels.max()), row_weights(self.labels)[:, None]
        prior, wanted = np.zeros((design.shape[1], axes)), np.eye(axes + 1)[self.labels]
        prior[1, 0] = 1
        spread = np.array([_SPREAD if self.start.any() else 10, _SPREAD, *[strength**0.5] * self.inputs.shape[1]])[
            :, None
        ]

        def objective(moves: Matrix) -> tuple[float, Matrix]:
            log_probs = log_softmax(logits(design @ (prior + spread * moves.reshape(-1, axes))), axis=1)
            errors = (counted * (np.exp(log_probs) - wanted)) @ _AXES[:axes, : axes + 1].T
            return moves @ moves / 2 - (counted * wanted * log_probs).sum(), moves + (
                spread * (design.T @ errors)
            ).ravel()

        guess = np.zeros_like(prior) if first_guess is None else (first_guess - prior) / spread
        found = minimize(objective, guess.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
        return np.asarray(prior + spread * found.x.reshape(-1, axes))

    def best_strength(self, choices: Sequence[float], folds: Iterator[tuple[Rows, Rows]]) -> float:
        """The first C whose log-loss on held-out topics is as low as any."""
        losses = np.zeros(len(choices))
        for fit, held in folds if len(choices) > 1 else ():
            train, weights = self.rows(fit), None
            for index, strength in enumerate(choices):
                weights = train.fit(strength, weights)
                losses[index] += self.rows(held).loss(weights)
        return choices[int((losses <= losses.min() + _NOISE).argmax())]
