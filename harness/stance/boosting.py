"""A recipe's head: a linear part, LightGBM, or LightGBM started from a linear part.

Fitting runs on one thread, so that the same scores and seed give the same predictions on any number of cores.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from connectives.errors import InputError
from ..results.statistics import Matrix
from .logistic import fit_moves, log_probabilities, logits, margins_of
from .recipes import Recipe
from .signals.base import Column, Features
from .signals.connectives import contrast, feature_values
from .system import LabelArray, Rows

_VECTOR_SCALE = 0.15  # thousands of dimensions would otherwise drown the connectives

_SETTINGS = {
    "objective": "binary",
    "deterministic": True,
    "num_threads": 1,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "verbosity": -1,
}
# LightGBM's parameters that we set, that reach files or other machines, or under which it cannot explain a label.
_FIXED = re.compile(
    rf"{'|'.join(_SETTINGS)}|seed|num_class|force_row_wise|linear_tree|device_type|tree_learner|\w*machine\w*"
    r"|\w+_file(name)?|\w+put_(model|result)|config|task|data|valid"
)

_FOLDS = 5
_SPREAD = 0.5  # how far, before any label is seen, the intercept and the contrast's scale are expected to move
_NOISE = 2.0  # nats of held-out loss. Within them the weights that move least win, which matters with few labels.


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
    """Logistic regression of what the contrast leaves. `design` has ones, the contrast, and the scaled inputs."""

    design: Matrix
    labels: LabelArray

    def rows(self, rows: Rows) -> "Regression":
        return Regression(self.design[rows], self.labels[rows])

    def loss(self, weights: Matrix) -> float:
        chosen = log_probabilities(self.design @ weights)[np.arange(len(self.labels)), self.labels]
        return float(-chosen @ row_weights(self.labels))

    def fit(self, strength: float, first_guess: Matrix | None = None) -> Matrix:
        """A column for each axis: the intercept, the contrast's scale, and a weight for each input."""
        design, prior = self.design, np.zeros((self.design.shape[1], int(self.labels.max())))
        prior[1, 0] = 1
        of_intercept, inputs = _SPREAD if design[:, 1].any() else 10, design.shape[1] - 2
        spreads = np.array([of_intercept, _SPREAD, *[strength**0.5] * inputs])
        guess = None if first_guess is None else first_guess - prior
        return prior + fit_moves(design, design @ prior, self.labels, spreads, row_weights(self.labels), guess, 1e-7)

    def best_strength(self, choices: Sequence[float], folds: Iterator[tuple[Rows, Rows]]) -> float:
        """The first C whose log-loss on held-out topics is as low as any."""
        losses = np.zeros(len(choices))
        for fit, held in folds if len(choices) > 1 else ():
            train, weights = self.rows(fit), None
            for index, strength in enumerate(choices):
                weights = train.fit(strength, weights)
                losses[index] += self.rows(held).loss(weights)
        return choices[int((losses <= losses.min() + _NOISE).argmax())]


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"LightGBM cannot load its library ({error}). It needs OpenMP: on macOS run `brew install libomp`, "
            "and on Debian or Ubuntu `apt install libgomp1`."
        ) from error
    return lightgbm


def with_parameters(recipe: Recipe, given: Mapping[str, Any]) -> Recipe:
    """Give a recipe with some of LightGBM's parameters changed. LightGBM itself would ignore a misspelt name."""
    lightgbm = _lightgbm()
    aliases = lightgbm.basic._ConfigAliases._get_all_param_aliases()  # It has no public list of them.
    main_name = {alias: name for name, own in aliases.items() for alias in (name, *own)}
    for name in given:
        if name not in main_name:
            hint = "".join(f" Did you mean {one!r}?" for one in get_close_matches(str(name), main_name, n=1))
            raise InputError(f"LightGBM has no parameter {name!r}.{hint} See its manual's page Parameters.")
        if _FIXED.fullmatch(main_name[name]):
            raise InputError(f"LightGBM's parameter {name} cannot be changed here. Leave it out.")
    if len(changed := {main_name[name] for name in given}) < len(given):
        raise InputError(f"Two of {', '.join(given)} are names for one parameter of LightGBM. Keep one.")
    kept = {name: value for name, value in recipe.lightgbm.items() if main_name[name] not in changed}
    parameters = kept | {name: one.item() if isinstance(one, np.generic) else one for name, one in given.items()}
    # A trial on made-up rows finds a bad value now, and not after hours of scoring.
    inputs = np.random.default_rng(0).normal(size=(40, sum(len(one.connectives) for one in recipe.templates)))
    try:
        json.dumps(parameters, allow_nan=False)
        lightgbm.train(parameters | _SETTINGS, lightgbm.Dataset(inputs, np.arange(40) % 2))
    except (lightgbm.basic.LightGBMError, TypeError, ValueError) as error:
        fault = str(error).split(" at /")[0].strip().rstrip(".")
        raise InputError(f"LightGBM refuses the parameters {dict(given)}: {fault}. Correct them.") from None
    return replace(recipe, lightgbm=parameters)


@dataclass(frozen=True)
class Head:
    """Plain numbers and text, so that it is saved as JSON. A part that the recipe lacks is empty."""

    trees: str = ""
    means: Sequence[float] = ()
    weights: Sequence[Sequence[float]] = ()
    """By axis and input."""
    intercepts: Sequence[float] = (0.0,)
    """One for each axis, and so one fewer than there are labels."""

    def __post_init__(self) -> None:
        if [len(axis) for axis in self.weights] not in ([], [len(self.means)] * len(self.intercepts)):
            raise ValueError("the means and the weights differ in number")

    @cached_property
    def _booster(self) -> Any:
        return _lightgbm().Booster(model_str=self.trees)

    def warnings(self, rows: int) -> list[str]:
        if any(map(any, self.weights)) or self._booster.feature_importance().any():
            return []
        warning = (
            f"LightGBM found no split in {rows} training rows, so it predicts one label for everything. "
            "Use more rows, or the recipe best."
        )
        return [warning]

    def _linear_terms(self, values: Matrix, table: Features) -> Matrix:
        """By row, axis and input."""
        axes = len(self.intercepts)
        if not self.weights:
            return np.zeros((len(values), axes, values.shape[1]))
        return np.asarray((np.hstack([values, table.vectors]) - self.means)[:, None] * np.array(self.weights))

    def _tree_terms(self, values: Matrix, **kind: bool) -> Matrix:
        """By row, axis and what `kind` asks for."""
        found = self._booster.predict(values, num_threads=1, **kind)
        if len(self.intercepts) == 1:
            return np.asarray(found.reshape(len(values), 1, -1))
        return margins_of(found.reshape(len(values), 3, -1))

    def probabilities(self, recipe: Recipe, table: Features) -> Matrix:
        """A column for each of attack, support and, if it was fitted on any, neutral."""
        values = feature_values(recipe, table)
        margins = self._linear_terms(values, table).sum(axis=2) + self.intercepts
        if self.trees:
            margins += self._tree_terms(values, raw_score=True)[..., 0]
        return np.exp(log_probabilities(margins))

    def contributions(self, recipe: Recipe, table: Features) -> Matrix:
        """What each feature adds to the log-odds of support, or of neutral in a row that is predicted to be so.

        One last column stands for all of the vectors.
        """
        values = feature_values(recipe, table)
        count, terms = values.shape[1], self._linear_terms(values, table)
        if self.trees:
            terms[..., :count] += self._tree_terms(values, pred_contrib=True)[..., :count]
        terms = terms[np.arange(len(terms)), self.probabilities(recipe, table).argmax(axis=1) // 2]
        return np.column_stack([terms[:, :count], terms[:, count:].sum(axis=1)])


def untrained_head(recipe: Recipe, features: Sequence[Column]) -> Head:
    return Head(means=[0.0] * len(features), weights=[contrast(recipe, features).tolist()])


def fit_head(recipe: Recipe, table: Features, labels: LabelArray, topics: Sequence[str], seed: int) -> Head:
    if not recipe.trains:
        return untrained_head(recipe, table.columns)
    head, start, three = Head(intercepts=[0.0] * int(labels.max())), None, labels.max() > 1
    if recipe.linear:
        head, margins = _fit_linear(recipe, table, labels, topics, seed)
        start = logits(margins) if three else margins[:, 0]
    parameters = {**recipe.lightgbm, **_SETTINGS, "seed": seed}
    parameters |= {"objective": "multiclass", "num_class": 3} if three else {}
    weight = row_weights(labels) if three else None
    data = _lightgbm().Dataset(feature_values(recipe, table), labels, weight=weight, init_score=start)
    return replace(head, trees=_lightgbm().train(parameters, data).model_to_string())


def _fit_linear(
    recipe: Recipe, table: Features, labels: LabelArray, topics: Sequence[str], seed: int
) -> tuple[Head, Matrix]:
    """The head, and its margins on these rows."""
    inputs, count = np.hstack([feature_values(recipe, table), table.vectors]), len(table.columns)
    means, spread = inputs.mean(axis=0), inputs.std(axis=0)
    scale = np.where(spread > 1e-12, spread, 1) / np.where(np.arange(len(means)) < count, 1, _VECTOR_SCALE)
    prior = np.pad(contrast(recipe, table.columns), (0, len(means) - count))
    with threadpool_limits(1):
        design = np.column_stack([np.ones(len(labels)), inputs @ prior, inputs])
        del inputs  # with many pairs, each copy of the table counts
        design[:, 2:] -= means
        design[:, 2:] /= scale
        regression = Regression(design, labels)
        fitted = regression.fit(regression.best_strength(recipe.linear, topic_folds(labels, topics, seed)))
        margins = design @ fitted
    weights = (fitted[2:] / scale[:, None] + np.outer(prior, fitted[1])).T.tolist()
    intercepts = (fitted[0] + fitted[1] * (means @ prior)).tolist()
    return Head("", means.tolist(), weights, intercepts), margins
