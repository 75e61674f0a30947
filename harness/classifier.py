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
from connectives.harness.scoring.models import Model, Models, as_models, kept_random_state, scorer_for
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.tasks.stance.features import FeatureTable, Pair, score_joined
from connectives.harness.tasks.stance.head import fit_head
from connectives.harness.tasks.stance.labels import stance_label
from connectives.harness.tasks.stance.pairs import as_pairs, columns_of, labels_of
from connectives.harness.tasks.stance.recipes import RECIPES, Recipe, get_recipe
from connectives.harness.tasks.stance.saved import Fitted, StoredModel
from connectives.harness.tasks.stance.wording import wording_warnings

log = logging.getLogger(__name__)

VECTORS = "(vectors)"

Explanation = list[tuple[str, float]]


class StanceClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Whether a premise supports or attacks a claim, from a frozen language model's probabilities of connectives.

    >>> from connectives import load_corpus
    >>> rows = load_corpus("sample")["train"].to_pandas()
    >>> model = StanceClassifier("FacebookAI/roberta-base").fit(rows[:20])
    >>> model.predict_proba([("Cities should ban cars.", "Clean air saves lives.")]).shape
    (1, 2)

    Pairs are a list of (claim, premise), or a DataFrame or a Dataset with those columns. The column `target`, for
    a noun phrase, may stand in place of `claim`. The recipe `zero-shot` needs no `fit`.
    `model` is a name or a `Scorer`, or a list of them, whose features are joined.
    `connectives` is a list or the name of one of the paper's sets.
    `dtype` defaults to the recipe's. It, `method` and the arguments after it are those of `Scorer.from_pretrained`.
    """

    _untrained: "StanceClassifier | None" = None

    def __init__(
        self,
        model: Models,
        recipe: str = "best",
        *,
        connectives: str | Sequence[str] | None = None,
        vectors: bool = False,
        seed: int = 0,
        keep_case: bool = False,
        method: str | None = None,
        dtype: str | None = None,
        device: str = "auto",
        device_map: str | None = None,
        threads: int | None = None,
        cache: bool = True,
        trust_remote_code: bool = False,
    ) -> None:
        self.model, self.recipe, self.connectives, self.vectors, self.seed = model, recipe, connectives, vectors, seed
        self.dtype, self.device, self.threads, self.cache = dtype, device, threads, cache
        self.keep_case, self.method, self.device_map = keep_case, method, device_map
        self.trust_remote_code = trust_remote_code

    @kept_random_state()
    def fit(
        self, pairs: Iterable[Pair], labels: Iterable[Any] | None = None, groups: Iterable[Any] | None = None
    ) -> Self:
        """Labels are 1 and 0, support and attack, pro and con..., and perhaps neutral.

        `groups` are the topics. They and `labels` default to a table's `topic` and `label`, or else each claim is one.
        `cross_val_predict` numbers labels alphabetically before it asks for probabilities, so give it 0, 1 and 2.
        """
        checked, given = as_pairs(pairs), labels_of(pairs, labels)
        groups = columns_of(pairs).get("topic") if groups is None else groups
        topics = [claim for claim, _ in checked] if groups is None else [str(group) for group in groups]
        if not len(checked) == len(given) == len(topics):
            raise InputError(f"There are {len(checked)} pairs, {len(given)} labels and {len(topics)} groups.")
        recipe, stances = self._recipe(), {label: stance_label(label) for label in given}
        if sorted(stances.values()) not in ([0, 1], [0, 1, 2]):
            raise InputError(
                f"The labels are {list(stances)}. Give both attack and support, and perhaps neutral, "
                "each in one spelling."
            )
        spellings = sorted(stances, key=stances.__getitem__)
        if not recipe.trains and len(spellings) > 2:
            raise InputError(
                f"The recipe {recipe.name} has two labels. Leave out the neutral rows, or use the recipe best."
            )
        scorers = [self._scorer(model, recipe.dtype) for model in as_models(self.model)]
        _warn_of_misuse(recipe, checked)
        trained = checked if recipe.trains else []
        table = score_joined(scorers, recipe, trained)
        head = fit_head(recipe, table, np.array([stances[label] for label in given]), topics, self.seed)
        head.warn_if_constant(len(checked))
        models = [StoredModel.of(scorer) for scorer in scorers]
        self.fitted_ = Fitted(
            models, scorers[0].dtype, recipe, table.features, head, len(trained), self.seed, spellings
        )
        self._scorers: list[Scorer] | None = scorers
        self._places: list[Model] = [
            given if isinstance(given, Scorer) else stored.name
            for given, stored in zip(as_models(self.model), models, strict=True)
        ]
        return self

    def _recipe(self) -> Recipe:
        recipe = get_recipe(self.recipe, vectors=self.vectors, keep_case=self.keep_case)
        return recipe if self.connectives is None else recipe.with_connectives(self.connectives)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fitted_") or not self._recipe().trains

    def _ready(self) -> "StanceClassifier":
        """Itself once it is fitted, or a fitted copy where the recipe needs no labels."""
        check_is_fitted(self)
        if hasattr(self, "fitted_"):
            return self
        parameters = self.get_params(deep=False)
        if self._untrained is None or self._untrained.get_params(deep=False) != parameters:
            self._untrained = StanceClassifier(**parameters).fit([("It is so.", "Yes.")] * 2, [0, 1])
        return self._untrained

    @property
    def classes_(self) -> NDArray[Any]:
        return np.sort(self.fitted_.labels if hasattr(self, "fitted_") or self._recipe().trains else [0, 1])

    def decide(self, pairs: Iterable[Pair], top: int | None = 0) -> tuple[NDArray[np.float64], list[Explanation]]:
        """From one scoring: the probabilities of attack, support and any neutral, and what `explain` gives."""
        if top is not None and top < 0:
            raise InputError(f"`top=` is {top}. Give a number of connectives, or None for all.")
        ready = self._ready()
        fitted, table = ready.fitted_, ready._table(pairs)
        words = [feature.connective.lower() for feature in table.features] + [VECTORS] * fitted.recipe.vectors
        explanations = []
        for row in fitted.head.contributions(fitted.recipe, table) if top != 0 else np.zeros((len(table.trimmed), 0)):
            sums: dict[str, float] = defaultdict(float)
            for word, contribution in zip(words, row.tolist(), strict=False):
                sums[word] += contribution
            explanations.append(sorted(sums.items(), key=lambda item: -abs(item[1]))[:top])
        return fitted.head.probabilities(fitted.recipe, table), explanations

    def support_probability(self, pairs: Iterable[Pair]) -> NDArray[np.float64]:
        """The probability of support, however the labels were spelt. That of `zero-shot` is not calibrated."""
        return self.decide(pairs)[0][:, 1]

    def predict_proba(self, pairs: Iterable[Pair]) -> NDArray[np.float64]:
        """A column for each of `classes_`."""
        return self.decide(pairs)[0][:, np.argsort(self._ready().fitted_.labels)]

    def predict(self, pairs: Iterable[Pair]) -> NDArray[Any]:
        """In the labels that `fit` was given. Without it, 1 is support and 0 attack."""
        return np.asarray(np.asarray(self._ready().fitted_.labels)[self.decide(pairs)[0].argmax(axis=1)])

    def score(self, X: Iterable[Pair], y: Iterable[Any] | None = None, sample_weight: Any = None) -> float:
        """Accuracy, however the labels are spelt. They default to a table's."""
        checked, labels = as_pairs(X), list(map(stance_label, labels_of(X, y)))
        if len(checked) != len(labels):
            raise InputError(f"There are {len(checked)} pairs and {len(labels)} labels.")
        return float(np.average(self.decide(checked)[0].argmax(axis=1) == labels, weights=sample_weight))

    def explain(self, pairs: Iterable[Pair], top: int | None = 3) -> list[Explanation]:
        """For each pair, the connectives that moved its log-odds of support most, with how far. None gives all.

        A connective counts by being unusually unlikely as well as likely: an unlikely "however" speaks for support.
        Its contributions are summed over models and templates. For a pair that is labelled neutral, they are to the
        log-odds of neutral.
        """
        return self.decide(pairs, top)[1]

    def save_pretrained(self, folder: str | Path) -> None:
        self._ready().fitted_.save(folder)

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
        stored = {"vectors": fitted.recipe.vectors, "seed": fitted.seed, "keep_case": fitted.recipe.keeps_case}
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
        return {**super().__getstate__(), "_scorers": None, "_untrained": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An earlier release's pickle gets the defaults of what it lacks."""
        super().__setstate__(vars(StanceClassifier(state["model"])) | state)
        if hasattr(self, "fitted_") and not hasattr(self, "_places"):
            self.fitted_ = replace(self.fitted_, recipe=Recipe(**vars(self.fitted_.recipe)))
            self._places = [stored.name for stored in self.fitted_.models]

    def _scorer(self, model: Model, dtype: str, stored: StoredModel | None = None) -> Scorer:
        names = ("method", "dtype", "device", "device_map", "threads", "cache", "trust_remote_code")
        options = {name: value for name in names if (value := getattr(self, name)) is not None}
        if stored is not None:
            if options.setdefault("method", stored.method) != stored.method:
                raise InputError(f"The classifier was fitted with the method {stored.method}. Leave out `method=`.")
            options["revision"] = None if stored.in_memory else stored.revision
            if stored.local and not isinstance(model, Scorer) and not Path(model).expanduser().is_dir():
                raise InputError(
                    f"The classifier needs the local model {model}, which is not there. "
                    "Say where it is now with `model=`."
                )
        return scorer_for(model, dtype, **options)

    def _fitted_scorers(self) -> list[Scorer]:
        """The models that it was fitted on, wherever they are now."""
        fitted = self.fitted_
        if self._scorers is None:
            self._scorers = [
                self._scorer(place, fitted.dtype, stored)
                for place, stored in zip(self._places, fitted.models, strict=True)
            ]
        # With nothing fitted, any weights will do.
        for scorer, stored in zip(self._scorers, fitted.models, strict=True) if fitted.recipe.trains else ():
            if scorer.in_memory != stored.in_memory:
                log.warning("Cannot check that %s has the weights that the classifier was fitted on.", scorer.name)
            elif scorer.revision != stored.revision:
                raise InputError(
                    f"The weights of {scorer.name} are not those that the classifier was fitted on. Fit it again."
                )
        return self._scorers

    def _table(self, pairs: Iterable[Pair]) -> FeatureTable:
        checked, fitted = as_pairs(pairs), self.fitted_
        _warn_of_misuse(fitted.recipe, checked)
        table = score_joined(self._fitted_scorers(), fitted.recipe, checked)
        if table.features != fitted.features:
            raise InputError(
                "The tokenizer spells the connectives otherwise than in training. Fit the classifier again."
            )
        return table


def _warn_of_misuse(recipe: Recipe, pairs: Sequence[Pair]) -> None:
    arabic = [number for number, pair in enumerate(pairs, 1) if is_arabic(" ".join(pair))]
    if arabic and not any(map(is_arabic, recipe.connectives)):
        log.warning(
            "Pair %d and %d more are in Arabic script, but the connectives are not.", arabic[0], len(arabic) - 1
        )
    elif not recipe.any_language:
        for warning in wording_warnings(claim for claim, _ in pairs):
            log.warning("%s For one that all rows share, `predict` has `claim=` and `target=`.", warning)
