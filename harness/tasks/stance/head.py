"""The classifier on top of the scores: LightGBM, which a recipe may start from a logistic regression.

It runs on one thread, so that the same scores and seed give the same predictions on any number of cores.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from connectives.harness.tasks.stance.features import FeatureTable
from connectives.harness.tasks.stance.recipes import Recipe

log = logging.getLogger(__name__)

Matrix = NDArray[np.float64]
LabelArray = NDArray[np.int64]
Rows = NDArray[np.intp]

_FOLDS = 5
_VECTOR_SCALE = 0.15  # thousands of dimensions would otherwise drown the connectives


@dataclass(frozen=True)
class Head:
    """Plain numbers and text, so that it is saved as JSON. The linear part is empty for a recipe with none."""

    trees: str
    means: Sequence[float] = ()
    weights: Sequence[float] = ()
    intercept: float = 0.0

    @cached_property
    def _booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.trees)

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
        if not self.weights:
            return np.zeros_like(values)
        return np.asarray((np.hstack([values, table.vectors]) - self.means) * self.weights)

    def probabilities(self, recipe: Recipe, table: FeatureTable) -> Matrix:
        """The probability of support."""
        values = table.values(recipe)
        trees = np.asarray(self._booster.predict(values, raw_score=True, num_threads=1))
        return np.asarray(expit(trees + self._linear_terms(values, table).sum(axis=1) + self.intercept))

    def contributions(self, recipe: Recipe, table: FeatureTable) -> Matrix:
        """What each feature adds to the log-odds of support, with one last column for all of the vectors."""
        values = table.values(recipe)
        count = values.shape[1]
        trees = np.asarray(self._booster.predict(values, pred_contrib=True, num_threads=1))[:, :count]
        linear = self._linear_terms(values, table)
        return np.column_stack([trees + linear[:, :count], linear[:, count:].sum(axis=1)])


def topic_folds(labels: LabelArray, topics: Sequence[str], seed: int) -> Iterator[tuple[Rows, Rows]]:
    """Folds that keep each topic whole, or of single rows if there are few topics. Each trains on both labels."""
    groups = np.asarray(topics) if len(set(topics)) >= _FOLDS else np.arange(len(labels))
    splitter = GroupKFold(min(_FOLDS, len(labels)), shuffle=True, random_state=seed)
    return ((fit, held) for fit, held in splitter.split(labels, groups=groups) if np.ptp(labels[fit]))


def fit_head(recipe: Recipe, table: FeatureTable, labels: LabelArray, topics: Sequence[str], seed: int) -> Head:
    values = table.values(recipe)
    parameters = {**recipe.lightgbm, "objective": "binary", "seed": seed, "deterministic": True}
    parameters |= {"num_threads": 1, "force_col_wise": True, "feature_pre_filter": False, "verbosity": -1}
    if not recipe.linear:
        return Head(lightgbm.train(parameters, lightgbm.Dataset(values, labels)).model_to_string())
    inputs = np.hstack([values, table.vectors])
    scaler = StandardScaler().fit(inputs)
    scale = scaler.scale_ / np.where(np.arange(inputs.shape[1]) < values.shape[1], 1, _VECTOR_SCALE)
    scaled = (inputs - scaler.mean_) / scale
    with threadpool_limits(1):
        strength = _best_strength(recipe.linear, scaled, labels, list(topic_folds(labels, topics, seed)))
        linear = LogisticRegression(C=strength, max_iter=1000).fit(scaled, labels)
        start = linear.decision_function(scaled)
    trees = lightgbm.train(parameters, lightgbm.Dataset(values, labels, init_score=start)).model_to_string()
    return Head(trees, scaler.mean_.tolist(), (linear.coef_[0] / scale).tolist(), float(linear.intercept_[0]))


def _best_strength(
    choices: Sequence[float], inputs: Matrix, labels: LabelArray, folds: list[tuple[Rows, Rows]]
) -> float:
    """The C with the lowest log-loss on held-out topics."""
    losses = np.zeros(len(choices))
    for fit, held in folds if len(choices) > 1 else ():
        model = LogisticRegression(max_iter=1000, warm_start=True)
        for index, strength in enumerate(choices):
            margins = model.set_params(C=strength).fit(inputs[fit], labels[fit]).decision_function(inputs[held])
            losses[index] += np.logaddexp(0, np.where(labels[held], -margins, margins)).sum()
    return choices[int(losses.argmin())]
