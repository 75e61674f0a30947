"""The baselines that only count: labels, or words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from connectives.harness.results.store import Row
from connectives.harness.tasks.stance.features import row_pairs
from connectives.harness.tasks.stance.linear import Matrix, topic_folds
from connectives.harness.tasks.stance.systems.base import Examples, Predictor, System


@dataclass
class _Shares(Predictor):
    train: Examples

    def probabilities(self, examples: Examples) -> Matrix:
        # With no train rows, the best constant guess is test's own.
        labels = (self.train if self.train.rows else examples).labels
        return np.tile(np.bincount(labels, minlength=2) / len(labels), (len(examples.rows), 1))


class Majority(System):
    name = "majority"

    def __init__(self, has_train: bool) -> None:
        self._has_train = has_train

    @property
    def trains(self) -> bool:
        return self._has_train

    def fit(self, train: Examples, seed: int) -> Predictor:
        return _Shares(train)


@dataclass
class _Words(Predictor):
    vectoriser: Any
    model: Any

    def probabilities(self, examples: Examples) -> Matrix:
        return np.asarray(self.model.predict_proba(self.vectoriser.transform(_texts(examples.rows))))


class TfIdf(System):
    """Logistic regression on the words and bigrams of claim and premise, with balanced classes and a tuned strength."""

    name = "tfidf"

    def fit(self, train: Examples, seed: int) -> Predictor:
        from sklearn.compose import make_column_transformer
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import GridSearchCV

        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|[^\w\s]")
        vectoriser = make_column_transformer((words, 0), (words, 1))
        inputs, model = (
            vectoriser.fit_transform(_texts(train.rows)),
            LogisticRegression(class_weight="balanced", max_iter=1000),
        )
        if folds := list(topic_folds(train.labels, [row["topic"] for row in train.rows], seed)):
            model = GridSearchCV(model, {"C": [0.1, 1, 10, 100]}, scoring="f1_macro", cv=folds)
        with threadpool_limits(1):
            return _Words(vectoriser, model.fit(inputs, train.labels))


def _texts(rows: Sequence[Row]) -> Any:
    return np.array(row_pairs(rows), object)
