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
from connectives.harness.hub.classifier import push_classifier
from connectives.harness.scoring.models import Model, Models, as_models, scorer_for
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.tasks.stance.features import FeatureTable, Pair, score_joined
from connectives.harness.tasks.stance.head import fit_head
from connectives.harness.tasks.stance.labels import stance_label
from connectives.harness.tasks.stance.recipes import RECIPES, get_recipe
from connectives.harness.tasks.stance.saved import Fitted, StoredModel

log = logging.getLogger(__name__)

VECTORS = "(vectors)"


class StanceClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Whether a premise supports or attacks a claim, from a frozen masked LM's probabilities of connectives.

    >>> from connectives import load_corpus
    >>> rows = load_corpus("sample")["train"].to_pandas()
    >>> model = StanceClassifier("FacebookAI/roberta-base").fit(rows[:20])
    >>> model.predict_proba([("Cities should ban cars.", "Clean air saves lives.")]).shape
    (1, 2)

    Pairs are a list of (claim, premise), or a DataFrame or a Dataset with those columns.
    `model` is a name or a `Scorer`, or a list of them, whose features are joined.
    `connectives` is a list or the name of one of the paper's sets.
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

    def fit(
        self, pairs: Iterable[Pair], labels: Iterable[Any] | None = None, groups: Iterable[Any] | None = None
    ) -> Self:
        """Labels are 1 and 0, support and attack, pro and con... `groups` are the topics, by default the claims.

        Without `labels`, a table's columns `label` and `topic` are taken.
        """
        if labels is None:
            columns = _columns(pairs)
            if "label" not in columns:
                raise InputError("Give `labels=`, or a table with the column label.")
            labels, groups = columns["label"], columns.get("topic") if groups is None else groups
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
        scorers = [self._scorer(model, recipe.dtype) for model in as_models(self.model)]
        table = score_joined(scorers, recipe, checked)
        head = fit_head(recipe, table, np.array([stances[label] for label in given]), topics, self.seed)
        head.warn_if_constant(len(checked))
        models, spellings = [StoredModel.of(scorer) for scorer in scorers], sorted(stances, key=stances.__getitem__)
        self.fitted_ = Fitted(models, scorers[0].dtype, recipe, table.features, head, len(given), self.seed, spellings)
        self._scorers: list[Scorer] | None = scorers
        self._places: list[Model] = [
            given if isinstance(given, Scorer) else stored.name
            for given, stored in zip(as_models(self.model), models, strict=True)
        ]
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
        """Load from a folder or the Hub. `model` gives the models, if they were in memory or have moved."""
        fitted = Fitted.load(source)
        if model is None and any(stored.in_memory for stored in fitted.models):
            raise InputError(
                f"The classifier in {source} was fitted on a model in memory. Give that model as `model=`: "
                "its Scorer, or a folder that it was saved in."
            )
        names = as_models([stored.name for stored in fitted.models] if model is None else model)
        if len(names) != len(fitted.models):
            raise InputError(f"The classifier has {len(fitted.models)} models, and `model=` names {len(names)}.")
        moved = [
            stored if isinstance(name, Scorer) or stored.in_memory else replace(stored, name=str(name))
            for stored, name in zip(fitted.models, names, strict=True)
        ]
        fitted = replace(fitted, models=moved)
        stored = {"vectors": fitted.recipe.vectors, "seed": fitted.seed}
        usual = RECIPES.get(fitted.recipe.name, fitted.recipe)
        if set(fitted.recipe.connectives) != set(usual.connectives):  # so that fitting a clone uses them too
            options = {"connectives": fitted.recipe.connectives, **options}
        loaded = cls(names[0] if len(names) == 1 else names, fitted.recipe.name, **{**stored, **options})
        loaded.fitted_, loaded._scorers, loaded._places = fitted, None, names
        return loaded

    def push_to_hub(self, repo_id: str, *, public: bool = False, token: str | None = None) -> str:
        """Upload the classifier with a model card, and give its address."""
        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            return push_classifier(Path(folder), repo_id, public=public, token=token)

    def __getstate__(self) -> dict[str, Any]:
        """joblib's workers get the estimator without the language models."""
        return {**super().__getstate__(), "_scorers": None}

    def _scorer(self, model: Model, dtype: str, revision: str | None = None) -> Scorer:
        options = {name: getattr(self, name) for name in ("dtype", "device", "threads", "cache", "trust_remote_code")}
        return scorer_for(model, dtype, revision=revision, **options)

    def _fitted_scorers(self) -> list[Scorer]:
        """The models that it was fitted on, wherever they are now."""
        fitted = self.fitted_
        if self._scorers is None:
            self._scorers = [
                self._scorer(place, fitted.dtype, None if stored.in_memory else stored.revision)
                for place, stored in zip(self._places, fitted.models, strict=True)
            ]
        for scorer, stored in zip(self._scorers, fitted.models, strict=True):
            if scorer.in_memory != stored.in_memory:
                log.warning("Cannot check that %s has the weights that the classifier was fitted on.", scorer.name)
            elif scorer.revision != stored.revision:
                raise InputError(
                    f"The weights of {scorer.name} are not those that the classifier was fitted on. Fit it again."
                )
        return self._scorers

    def _table(self, pairs: Iterable[Pair]) -> FeatureTable:
        check_is_fitted(self)
        checked, fitted = _as_pairs(pairs), self.fitted_
        arabic = [number for number, pair in enumerate(checked, 1) if is_arabic(" ".join(pair))]
        if arabic and not any(map(is_arabic, fitted.recipe.connectives)):
            log.warning(
                "Pair %d and %d more are in Arabic script, but the connectives are not.", arabic[0], len(arabic) - 1
            )
        table = score_joined(self._fitted_scorers(), fitted.recipe, checked)
        if table.features != fitted.features:
            raise InputError(
                "The tokenizer spells the connectives otherwise than in training. Fit the classifier again."
            )
        return table


def _columns(table: Any) -> dict[str, Any]:
    """Those of a DataFrame or a Dataset, by their names in lower case."""
    if not hasattr(table, "column_names"):
        return {str(name).strip().lower(): table[name] for name in getattr(table, "columns", ())}
    # A dataset numbers its classes as it likes, so their names count where they are stance labels.
    names = {name: getattr(feature, "names", None) for name, feature in table.features.items()}
    usual = (None, ["attack", "support"])
    return {
        name.strip().lower(): table[name] if known in usual else [known[value] for value in table[name]]
        for name, known in names.items()
    }


def _as_pairs(pairs: Any) -> list[Pair]:
    if columns := _columns(pairs):
        named = {"claim", "premise"} <= columns.keys()
        if not named and len(columns) != 2:
            raise InputError(f"The table has the columns {', '.join(columns)}. Name two of them claim and premise.")
        pairs = zip(*((columns["claim"], columns["premise"]) if named else columns.values()), strict=True)
    checked = []
    for number, pair in enumerate(pairs, 1):
        parts = tuple(pair) if isinstance(pair, tuple | list | np.ndarray) else ()
        if len(parts) != 2 or not all(isinstance(part, str) and part.strip() for part in parts):
            raise InputError(f"Pair {number} is {pair!r:.100}. Give a list of (claim, premise), both with some text.")
        checked.append((str(parts[0]), str(parts[1])))
    if not checked:
        raise InputError("There are no pairs. Give a list of (claim, premise).")
    return checked
