"""The baselines that use no connectives: the commonest label, word counts, and an entailment model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from connectives.errors import InputError
from connectives.text import upper_first

from ....models.base import ModelInfo
from ....results.statistics import Matrix
from ..data import Pair, Target
from .base import Examples, Feature, FeatureTable, Setup, System
from .ensemble import entailment_table, readers_of
from .head import logits, topic_folds
from .recipes import closed, detokenise, plain_motion, wording_of

if TYPE_CHECKING:
    from ....models.local.entailment import Entailer


class Majority(System):
    """Always the commonest label of train or, where there is none, of the rows that it is tested on."""

    name, is_baseline, needs_labels = "majority", True, False
    _shares: Sequence[float] = ()

    def fit(self, train: Examples) -> None:
        self._shares = _label_shares(train)

    def predict_proba(self, examples: Examples) -> Matrix:
        return np.tile(self._shares or _label_shares(examples), (len(examples.pairs), 1))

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

        sides = [_vectoriser().fit(texts) for texts in zip(*train.pairs, strict=True)]
        terms = [dict(zip(side.get_feature_names_out(), side.idf_.tolist(), strict=True)) for side in sides]
        inputs, model = _weighted_terms(terms, train.pairs), LogisticRegression(class_weight="balanced", max_iter=1000)
        with threadpool_limits(1):
            if folds := list(topic_folds(train.labels, train.topics, self.setup.options.seed)):
                search = GridSearchCV(model, {"C": [0.1, 1, 10, 100]}, scoring="f1_macro", cv=folds, refit=False)
                model.set_params(**search.fit(inputs, train.labels).best_params_)
            self._state = WordWeights(terms, Logistic.of(model.fit(inputs, train.labels)))

    def predict_proba(self, examples: Examples) -> Matrix:
        return self._state.regression.probabilities(_weighted_terms(self._state.terms, examples.pairs))

    def save(self) -> WordWeights:
        return self._state

    def load(self, state: WordWeights) -> None:
        self._state = state


def _vectoriser(vocabulary: Iterable[str] | None = None) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|[^\w\s]", vocabulary=vocabulary)


def _weighted_terms(terms: list[dict[str, float]], pairs: Sequence[Pair]) -> Any:
    from scipy.sparse import hstack

    blocks = []
    for known, texts in zip(terms, zip(*pairs, strict=True), strict=True):
        vectoriser = _vectoriser(list(known))
        vectoriser.idf_ = np.array(list(known.values()))
        blocks.append(vectoriser.transform(texts))
    return hstack(blocks, "csr")


@dataclass(frozen=True)
class NliState:
    model: str
    regression: Logistic | None = None


class Nli(System):
    """Asks an entailment model, and fits the thresholds on train if there is any.

    A zero-shot classifier is asked whether the author is in favour, and whether they are against. Without train, a
    pair is neutral where neither passes 0.5. A model with the label contradiction is asked about the claim itself. It
    leans to one side, so without train its threshold is the median of the pairs that it labels.
    """

    name, is_baseline, needs_labels = "nli", True, False
    heeds, state_type = ("argument",), NliState

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._readers = readers_of(setup.language)
        self._state = NliState(setup.argument or self._readers.entailment)

    @cached_property
    def _entailer(self) -> "Entailer":
        from ....models.local.entailment import Entailer

        entailer = self.setup.loading.open_reader(Entailer, self._state.model)
        if "contradiction" in entailer.labels and entailer.labels != ["contradiction", "entailment", "neutral"]:
            raise InputError(f"{entailer.name} has the label contradiction without neutral. Name another model.")
        return entailer

    @property
    def untrained_labels(self) -> int:  # type: ignore[override]
        return 3 if self.setup.neutral and "contradiction" not in self._entailer.labels else 2

    def own_models(self) -> Sequence[ModelInfo]:
        return [self._entailer]

    def score_with_own_models(self, pairs: Sequence[Pair]) -> FeatureTable:
        if "contradiction" not in self._entailer.labels:
            table = entailment_table(self._entailer, self._readers, pairs)
        else:
            scores = self._entailer.score([(detokenise(premise), self._hypothesis(claim)) for claim, premise in pairs])
            features = [Feature(0, self.name, label) for label in self._entailer.labels]
            table = FeatureTable(features, scores.log_probs, FeatureTable.empty(len(pairs)).vectors, scores.trimmed)
        self._entailer.unload()
        return table

    def _hypothesis(self, claim: str) -> str:
        plain, as_claim = detokenise(plain_motion(claim)), wording_of(self.setup.language).target_claim
        return closed(as_claim.format(target=plain) if isinstance(claim, Target) else upper_first(plain))

    def fit(self, train: Examples) -> None:
        from sklearn.linear_model import LogisticRegression

        inputs = _margins(train)[:, : train.labels.max()]
        fitted = LogisticRegression(class_weight="balanced").fit(inputs, train.labels)
        self._state = replace(self._state, regression=Logistic.of(fitted))

    def predict_proba(self, examples: Examples) -> Matrix:
        margins, regression = _margins(examples), self._state.regression
        if regression is None and len(examples.table.features) == 2:
            odds = np.column_stack([examples.table.log_probs[:, ::-1], np.zeros(len(margins))])
            return np.asarray(scipy.special.softmax(odds[:, : 2 + self.setup.neutral], axis=1))
        if regression is None:
            return np.asarray(scipy.special.softmax(logits(margins[:, :1] - np.median(margins[:, 0])), axis=1))
        return regression.probabilities(margins[:, : len(regression.weights[0])])

    def provenance(self) -> dict[str, Any]:
        untrained = "median" if "contradiction" in self._entailer.labels else "0.5"
        return {"threshold": "train" if self._state.regression else untrained, "tidying": None}

    def save(self) -> NliState:
        return replace(self._state, model=f"{self._entailer.name}@{self._entailer.revision}")

    def load(self, state: NliState) -> None:
        self._state = state


def _margins(examples: Examples) -> Matrix:
    """The log-odds of support against attack, and of neutral against both."""
    if len(examples.table.features) == 2:
        favour, against = examples.table.log_probs.T
        return np.column_stack([favour - against, -np.logaddexp(favour, against)])
    contradiction, entailment, neutral = examples.table.log_probs.T
    return np.column_stack([entailment - contradiction, neutral - np.logaddexp(entailment, contradiction)])
