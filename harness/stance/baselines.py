"""The baselines that use no connectives: the commonest label, word counts, and an entailment model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from connectives.errors import InputError
from ..results.statistics import Matrix
from .boosting import topic_folds
from .comments import Comment
from .ensemble import ensemble_models
from .logistic import logits
from .recipes import wording_of
from .signals.entailment import CONTRADICTION, NliScores
from .system import Examples, Setup, System


class Majority(System):
    """Always the commonest label of train or, where there is none, of the rows that it is tested on."""

    name, is_baseline, needs_labels = "majority", True, False
    _shares: Sequence[float] = ()

    def fit(self, train: Examples) -> None:
        self._shares = _label_shares(train)

    def predict_proba(self, examples: Examples) -> Matrix:
        return np.tile(self._shares or _label_shares(examples), (len(examples.comments), 1))

    def save(self) -> dict[str, Any]:
        return {"shares": self._shares}

    def load(self, state: dict[str, Any]) -> None:
        self._shares = state["shares"]


def _label_shares(examples: Examples) -> list[float]:
    if not len(examples.labels):
        raise InputError("The baseline majority has seen no labels. Fit it on some.")
    return list((np.bincount(examples.labels, minlength=2) / len(examples.labels)).tolist())


@dataclass(frozen=True)
class Logistic:
    """A fitted logistic regression as plain numbers. With two labels it has one row, for support."""

    weights: list[list[float]]
    intercepts: list[float]

    @classmethod
    def of(cls, fitted: Any) -> "Logistic":
        return cls(fitted.coef_.tolist(), fitted.intercept_.tolist())

    def probabilities(self, inputs: Any) -> Matrix:
        scores = inputs @ np.array(self.weights).T + self.intercepts
        return np.asarray(scipy.special.softmax(logits(scores) if len(self.weights) == 1 else scores, axis=1))


@dataclass(frozen=True)
class WordWeights:
    """`terms` has the inverse document frequency of each word and bigram of the claims, and then of the premises."""

    terms: list[dict[str, float]]
    regression: Logistic


class TfIdf(System):
    """Logistic regression on the words and bigrams of claim and premise, with balanced classes and a tuned strength."""

    name, is_baseline, state_type = "tfidf", True, WordWeights
    stores_words = True

    def fit(self, train: Examples) -> None:
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import GridSearchCV

        sides = [_vectoriser().fit(texts) for texts in _both_sides(train.comments)]
        terms = [dict(zip(side.get_feature_names_out(), side.idf_.tolist(), strict=True)) for side in sides]
        inputs, model = (
            _weighted_terms(terms, train.comments),
            LogisticRegression(class_weight="balanced", max_iter=1000),
        )
        with threadpool_limits(1):
            if folds := list(topic_folds(train.labels, train.topics, self.setup.options.seed)):
                search = GridSearchCV(model, {"C": [0.1, 1, 10, 100]}, scoring="f1_macro", cv=folds, refit=False)
                model.set_params(**search.fit(inputs, train.labels).best_params_)
            self._state = WordWeights(terms, Logistic.of(model.fit(inputs, train.labels)))

    def predict_proba(self, examples: Examples) -> Matrix:
        return self._state.regression.probabilities(_weighted_terms(self._state.terms, examples.comments))

    def save(self) -> WordWeights:
        return self._state

    def load(self, state: WordWeights) -> None:
        self._state = state


def _vectoriser(vocabulary: Iterable[str] | None = None) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|[^\w\s]", vocabulary=vocabulary)


def _both_sides(comments: Sequence[Comment]) -> list[list[str]]:
    return [[one.claim for one in comments], [one.text for one in comments]]


def _weighted_terms(terms: list[dict[str, float]], comments: Sequence[Comment]) -> Any:
    from scipy.sparse import hstack

    blocks = []
    for known, texts in zip(terms, _both_sides(comments), strict=True):
        vectoriser = _vectoriser(list(known))
        vectoriser.idf_ = np.array(list(known.values()))
        blocks.append(vectoriser.transform(texts))
    return hstack(blocks, "csr")


@dataclass(frozen=True)
class NliState:
    neutral: bool
    """Whether neutral is a possible answer before it is fitted."""
    regression: Logistic | None = None


class Nli(System):
    """Asks an entailment model, and fits the thresholds on train if there is any.

    A zero-shot classifier is asked whether the author is in favour, and whether they are against. Without train, a
    pair is neutral where neither passes 0.5. A model with the label contradiction is asked about the claim itself. It
    leans to one side, so without train its threshold is the median of the pairs that it labels.
    """

    name, is_baseline, needs_labels = "nli", True, False
    used_options, state_type = ("argument",), NliState

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        usual = ensemble_models(setup.language)
        target_claim = wording_of(setup.language).target_claim
        self.signals = [
            NliScores(
                model=setup.argument or usual.entailment,
                target_claim=target_claim,
                of_claim=usual.of_claim,
                of_target=usual.of_target,
            )
        ]
        self._state = NliState(setup.neutral)

    @property
    def _is_asked_about_claim(self) -> bool:
        return CONTRADICTION in self.own_sources[0].model.labels

    @property
    def untrained_labels(self) -> int:  # type: ignore[override]
        return 3 if self._state.neutral and not self._is_asked_about_claim else 2

    def fit(self, train: Examples) -> None:
        from sklearn.linear_model import LogisticRegression

        inputs = _margins(train)[:, : train.labels.max()]
        fitted = LogisticRegression(class_weight="balanced").fit(inputs, train.labels)
        self._state = replace(self._state, regression=Logistic.of(fitted))

    def predict_proba(self, examples: Examples) -> Matrix:
        margins, regression = _margins(examples), self._state.regression
        if regression is None and not self._is_asked_about_claim:
            odds = np.column_stack([examples.table["against"], examples.table["favour"], np.zeros(len(margins))])
            return np.asarray(scipy.special.softmax(odds[:, : self.untrained_labels], axis=1))
        if regression is None:
            return np.asarray(scipy.special.softmax(logits(margins[:, :1] - np.median(margins[:, 0])), axis=1))
        return regression.probabilities(margins[:, : len(regression.weights[0])])

    def provenance(self) -> dict[str, Any]:
        untrained = "median" if self._is_asked_about_claim else "0.5"
        return {"threshold": "train" if self._state.regression else untrained, "tidying": None}

    def save(self) -> NliState:
        return self._state

    def load(self, state: NliState) -> None:
        self._state = state


def _margins(examples: Examples) -> Matrix:
    """The log-odds of support against attack, and of neutral against both."""
    table = examples.table
    if all(column.name != CONTRADICTION for column in table.columns):
        favour, against = table["favour"], table["against"]
        return np.column_stack([favour - against, -np.logaddexp(favour, against)])
    contradiction, entailment, neutral = table[CONTRADICTION], table["entailment"], table["neutral"]
    return np.column_stack([entailment - contradiction, neutral - np.logaddexp(entailment, contradiction)])
