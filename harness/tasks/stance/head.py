"""The classifier on top of the scores: a linear part, LightGBM, or LightGBM started from a linear part.

It runs on one thread, so that the same scores and seed give the same predictions on any number of cores.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from connectives.dataset_scripts.errors import InputError
from connectives.harness.tasks.stance.features import Feature, FeatureTable
from connectives.harness.tasks.stance.linear import (
    LabelArray,
    Matrix,
    Regression,
    contrast,
    logits,
    margins_of,
    row_weights,
    topic_folds,
)
from connectives.harness.tasks.stance.recipes import Recipe

log = logging.getLogger(__name__)

_VECTOR_SCALE = 0.15  # thousands of dimensions would otherwise drown the connectives


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"LightGBM cannot load its library ({error}). It needs OpenMP: on macOS run `brew install libomp`, "
            "and on Debian or Ubuntu `apt install libgomp1`."
        ) from error
    return lightgbm


@dataclass(frozen=True)
class Head:
    """Plain numbers and text, so that it is saved as JSON. A part that the recipe lacks is empty."""

    trees: str = ""
    means: Sequence[float] = ()
    weights: Sequence[float] = ()
    intercept: float = 0.0
    neutral_weights: Sequence[float] = ()
    neutral_intercept: float | None = None
    """None with two labels."""

    def __post_init__(self) -> None:
        if len(self.means) != len(self.weights) or len(self.neutral_weights) not in (0, len(self.means)):
            raise ValueError("the means and the weights differ in number")

    @cached_property
    def _booster(self) -> Any:
        return _lightgbm().Booster(model_str=self.trees)

    @property
    def _intercepts(self) -> list[float]:
        return [self.intercept] if self.neutral_intercept is None else [self.intercept, self.neutral_intercept]

    def warn_if_constant(self, rows: int) -> list[str]:
        if any(self.weights) or self._booster.feature_importance().any():
            return []
        warning = (
            f"LightGBM found no split in {rows} training rows, so it predicts one label for everything. "
            "Use more rows, or the recipe best."
        )
        log.warning(warning)
        return [warning]

    def _linear_terms(self, values: Matrix, table: FeatureTable) -> Matrix:
        """By row, axis and input."""
        axes = len(self._intercepts)
        if not self.weights:
            return np.zeros((len(values), axes, values.shape[1]))
        weights = np.array([self.weights, self.neutral_weights][:axes])
        return np.asarray((np.hstack([values, table.vectors]) - self.means)[:, None] * weights)

    def _tree_terms(self, values: Matrix, **kind: bool) -> Matrix:
        """By row, axis and what `kind` asks for."""
        found = self._booster.predict(values, num_threads=1, **kind)
        if self.neutral_intercept is None:
            return np.asarray(found.reshape(len(values), 1, -1))
        return margins_of(found.reshape(len(values), 3, -1))

    def probabilities(self, recipe: Recipe, table: FeatureTable) -> Matrix:
        """A column for each of attack, support and, if it was fitted on any, neutral."""
        values = table.values(recipe)
        margins = self._linear_terms(values, table).sum(axis=2) + self._intercepts
        if self.trees:
            margins += self._tree_terms(values, raw_score=True)[..., 0]
        return np.asarray(softmax(logits(margins), axis=1))

    def contributions(self, recipe: Recipe, table: FeatureTable) -> Matrix:
        """What each feature adds to the log-odds of support, or of neutral in a row that is predicted to be so.

        One last column stands for all of the vectors.
        """
        values = table.values(recipe)
        count, terms = values.shape[1], self._linear_terms(values, table)
        if self.trees:
            terms[..., :count] += self._tree_terms(values, pred_contrib=True)[..., :count]
        terms = terms[np.arange(len(terms)), self.probabilities(recipe, table).argmax(axis=1) // 2]
        return np.column_stack([terms[:, :count], terms[:, count:].sum(axis=1)])


def untrained_head(recipe: Recipe, features: Sequence[Feature]) -> Head:
    return Head(means=[0.0] * len(features), weights=contrast(recipe, features).tolist())


def fit_head(recipe: Recipe, table: FeatureTable, labels: LabelArray, topics: Sequence[str], seed: int) -> Head:
    if not recipe.trains:
        return untrained_head(recipe, table.features)
    values, three = table.values(recipe), labels.max() > 1
    head, start = Head(neutral_intercept=0.0 if three else None), None
    if recipe.linear:
        head, margins = _fit_linear(recipe, table, labels, topics, seed)
        start = logits(margins) if three else margins[:, 0]
    parameters = {**recipe.lightgbm, "objective": "binary", "seed": seed, "deterministic": True}
    parameters |= {"num_threads": 1, "force_col_wise": True, "feature_pre_filter": False, "verbosity": -1}
    parameters |= {"objective": "multiclass", "num_class": 3} if three else {}
    data = _lightgbm().Dataset(values, labels, weight=row_weights(labels) if three else None, init_score=start)
    return replace(head, trees=_lightgbm().train(parameters, data).model_to_string())


def _fit_linear(
    recipe: Recipe, table: FeatureTable, labels: LabelArray, topics: Sequence[str], seed: int
) -> tuple[Head, Matrix]:
    """The head, and its margins on these rows."""
    inputs, count = np.hstack([table.values(recipe), table.vectors]), len(table.features)
    means, spread = inputs.mean(axis=0), inputs.std(axis=0)
    scale = np.where(spread > 1e-12, spread, 1) / np.where(np.arange(len(means)) < count, 1, _VECTOR_SCALE)
    prior = np.pad(contrast(recipe, table.features), (0, len(means) - count))
    with threadpool_limits(1):
        regression = Regression((inputs - means) / scale, inputs @ prior, labels)
        fitted = regression.fit(regression.best_strength(recipe.linear, topic_folds(labels, topics, seed)))
        margins = regression.margins(fitted)
    weights = (fitted[2:] / scale[:, None] + np.outer(prior, fitted[1])).T.tolist()
    intercepts = (fitted[0] + fitted[1] * (means @ prior)).tolist()
    return Head("", means.tolist(), *(part for axis in zip(weights, intercepts, strict=True) for part in axis)), margins
