"""Stance detection as a scikit-learn estimator."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import is_arabic
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.stance.features import Pair, Table, score_joined
from connectives.harness.stance.head import fit_head
from connectives.harness.stance.recipes import RECIPES, get_recipe
from connectives.harness.stance.saved import Fitted, Model
from connectives.harness.userdata.labels import stance_label

log = logging.getLogger(__name__)

Models = str | Path | Sequence[str | Path]

VECTORS = "(vectors)"


class StanceClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Whether a premise supports or attacks a claim, from a frozen masked LM's probabilities of connectives.

    >>> model = StanceClassifier("FacebookAI/roberta-large").fit(pairs, labels)
    >>> model.predict([("Cities should ban cars.", "Clean air saves lives.")])

    `model` may be a list, whose features are joined. `connectives` is a list or the name of one of the paper's sets.
    `dtype` defaults to the recipe's, and the arguments after it are those of `Scorer.from_pretrained`.
    """

    def __init__(
        self,
        model: Models,
        recipe: str = "best",
        *,
        connectives: str | Sequence[str] | None = None,
        vectors: bool = False,
        seed: int = 0,
        dtype: str | None = None,
        device: str = "auto",
        threads: int | None = None,
        cache: bool = True,
        trust_remote_code: bool = False,
    ) -> None:
        self.model, self.recipe, self.connectives, self.vectors, self.seed = model, recipe, connectives, vectors, seed
        self.dtype, self.device, self.threads, self.cache = dtype, device, threads, cache
        self.trust_remote_code = trust_remote_code

    def fit(self, pairs: Iterable[Pair], labels: Iterable[Any], groups: Iterable[Any] | None = None) -> Self:
        """Labels are 1 and 0, support and attack, pro and con... `groups` are the topics, by default the claims."""
        checked, given = _as_pairs(pairs), [np.asarray(label).item() for label in labels]
        topics = [claim for claim, _ in checked] if groups is None else [str(group) for group in groups]
        if not len(checked) == len(given) == len(topics):
            raise InputError(f"There are {len(checked)} pairs, {len(given)} labels and {len(topics)} groups.")
        stances = {label: stance_label(label) for label in given}
        if sorted(stances.values()) != [0, 1]:
            raise InputError(f"The labels are {list(stances)}. Give both attack and support, each in one spelling.")
        recipe = get_recipe(self.recipe, vectors=self.vectors)
        if self.connectives is not None:
            recipe = recipe.with_connectives(self.connectives)
        scorers = [self._scorer(name, None, recipe.dtype) for name in _as_list(self.model)]
        table = score_joined(scorers, recipe, checked)
        head = fit_head(recipe, table, np.array([stances[label] for label in given]), topics, self.seed)
        head.warn_if_constant(len(checked))
        models, spellings = [Model.of(scorer) for scorer in scorers], sorted(stances, key=stances.__getitem__)
        self.fitted_ = Fitted(models, scorers[0].dtype, recipe, table.features, head, len(given), self.seed, spellings)
        self._scorers: list[Scorer] | None = scorers
        return self

    @property
    def classes_(self) -> NDArray[Any]:
        return np.sort(self.fitted_.labels)

    def support_probability(self, pairs: Iterable[Pair]) -> NDArray[np.float64]:
        """The probability of support, however the labels were spelt."""
        table = self._table(pairs)
        return self.fitted_.head.probabilities(self.fitted_.recipe, table)

    def predict_proba(self, pairs: Iterable[Pair]) -> NDArray[np.float64]:
        """A column for each of `classes_`: attack, then support, for 0 and 1 and the usual spellings."""
        support = self.support_probability(pairs)
        return np.column_stack([1 - support, support])[:, np.argsort(self.fitted_.labels)]

    def predict(self, pairs: Iterable[Pair]) -> NDArray[Any]:
        support = self.support_probability(pairs) > 0.5
        return np.take(self.fitted_.labels, support.astype(int))

    def explain(self, pairs: Iterable[Pair], top: int | None = 3) -> list[list[tuple[str, float]]]:
        """For each pair, the connectives that moved its log-odds of support most, with how far. None gives all.

        A connective counts by being unusually unlikely as well as likely: an unlikely "however" speaks for support.
        Its contributions are summed over models and templates.
        """
        table = self._table(pairs)
        words = [feature.connective.lower() for feature in table.features] + [VECTORS] * self.fitted_.recipe.vectors
        explanations = []
        for row in self.fitted_.head.contributions(self.fitted_.recipe, table):
            sums: dict[str, float] = defaultdict(float)
            for word, contribution in zip(words, row.tolist(), strict=False):
                sums[word] += contribution
            explanations.append(sorted(sums.items(), key=lambda item: -abs(item[1]))[:top])
        return explanations

    def save_pretrained(self, folder: str | Path) -> None:
        check_is_fitted(self)
        self.fitted_.save(folder)

    @classmethod
    def from_pretrained(cls, source: str | Path, *, model: Models | None = None, **options: Any) -> Self:
        """Load from a folder or the Hub. `model` says where local models are now, if they have moved."""
        fitted = Fitted.load(source)
        if model is not None:
            if len(names := _as_list(model)) != len(fitted.models):
                raise InputError(f"The classifier has {len(fitted.models)} models, and `model` names {len(names)}.")
            moved = [replace(stored, name=name) for stored, name in zip(fitted.models, names, strict=True)]
            fitted = replace(fitted, models=moved)
        names = [stored.name for stored in fitted.models]
        stored = {"vectors": fitted.recipe.vectors, "seed": fitted.seed}
        usual = RECIPES.get(fitted.recipe.name, fitted.recipe)
        if set(fitted.recipe.connectives) != set(usual.connectives):  # so that fitting a clone uses them too
            options = {"connectives": fitted.recipe.connectives, **options}
        loaded = cls(names[0] if len(names) == 1 else names, fitted.recipe.name, **{**stored, **options})
        loaded.fitted_, loaded._scorers = fitted, None
        return loaded

    def push_to_hub(self, repo_id: str, *, public: bool = False, token: str | None = None) -> str:
        """Upload the classifier with a model card, and give its address."""
        from connectives.harness.hub.classifier import push_classifier

        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            return push_classifier(Path(folder), repo_id, public=public, token=token)

    def __getstate__(self) -> dict[str, Any]:
        """joblib's workers get the estimator without the language models."""
        return {**super().__getstate__(), "_scorers": None}

    def _scorer(self, name: str, revision: str | None, dtype: str) -> Scorer:
        return Scorer.from_pretrained(
            name,
            revision=revision,
            dtype=self.dtype or dtype,
            device=self.device,
            threads=self.threads,
            cache=self.cache,
            trust_remote_code=self.trust_remote_code,
        )

    def _table(self, pairs: Iterable[Pair]) -> Table:
        check_is_fitted(self)
        checked, fitted = _as_pairs(pairs), self.fitted_
        arabic = [number for number, pair in enumerate(checked, 1) if is_arabic(" ".join(pair))]
        if arabic and not any(map(is_arabic, fitted.recipe.connectives)):
            log.warning(
                "Pair %d and %d more are in Arabic script, but the connectives are not.", arabic[0], len(arabic) - 1
            )
        if self._scorers is None:
            self._scorers = [self._scorer(model.name, model.revision, fitted.dtype) for model in fitted.models]
        table = score_joined(self._scorers, fitted.recipe, checked)
        if table.features != fitted.features:
            raise InputError(
                "The tokenizer spells the connectives otherwise than in training. Fit the classifier again."
            )
        return table


def _as_list(models: Models) -> list[str]:
    names = [str(models)] if isinstance(models, str | Path) else [str(model) for model in models]
    if not names:
        raise InputError("Name at least one model.")
    return names


def _as_pairs(pairs: Any) -> list[Pair]:
    if hasattr(pairs, "columns"):  # a data frame
        names = [str(name).strip().lower() for name in pairs.columns]
        pairs = pairs.to_numpy()
        if {"claim", "premise"} <= set(names):
            pairs = pairs[:, [names.index("claim"), names.index("premise")]]
    checked = []
    for number, pair in enumerate(pairs, 1):
        parts = tuple(pair) if isinstance(pair, tuple | list | np.ndarray) else ()
        if len(parts) != 2 or not all(isinstance(part, str) and part.strip() for part in parts):
            raise InputError(f"Pair {number} is {pair!r:.100}. Give a list of (claim, premise), both with some text.")
        checked.append((str(parts[0]), str(parts[1])))
    if not checked:
        raise InputError("There are no pairs. Give a list of (claim, premise).")
    return checked
