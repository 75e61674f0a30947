"""The baseline of an entailment model: does the premise entail the claim, or contradict it?

Such a model calls most arguments neutral, and leans to one side. So its threshold is fitted on train or, where there
is none, put at the median of the rows that it labels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from connectives.harness.results.store import Row
from connectives.harness.scoring.entailment import RELATIONS, Entailer
from connectives.harness.tasks.stance.features import Feature, FeatureTable, row_pairs
from connectives.harness.tasks.stance.linear import Matrix, logits
from connectives.harness.tasks.stance.systems.base import Examples, Predictor, System
from connectives.harness.tasks.stance.wording import Target, closed, detokenise, plain_motion, upper_first

MODEL = "facebook/bart-large-mnli"


class Nli(System):
    name = "nli"

    def __init__(self, model: str, has_train: bool, scoring: Mapping[str, Any]) -> None:
        self._model, self._has_train = Entailer.from_pretrained(model or MODEL, **scoring), has_train

    @property
    def trains(self) -> bool:
        return self._has_train

    @property
    def own_model(self) -> Entailer:
        return self._model

    def provenance(self) -> dict[str, Any]:
        return {"threshold": "train" if self.trains else "median", "tidying": None}

    def score(self, model: Entailer, rows: Sequence[Row]) -> FeatureTable:
        log_probs, trimmed = model.score(
            [(detokenise(premise), _hypothesis(claim)) for claim, premise in row_pairs(rows)]
        )
        features = [Feature(0, self.name, relation) for relation in RELATIONS]
        return FeatureTable(features, log_probs, np.zeros((len(rows), 0), np.float32), trimmed)

    def fit(self, train: Examples, seed: int) -> Predictor:
        from sklearn.linear_model import LogisticRegression

        if not self.trains:
            return _Threshold(None)
        inputs = _margins(train)[:, : train.labels.max()]
        return _Threshold(LogisticRegression(class_weight="balanced").fit(inputs, train.labels))


@dataclass
class _Threshold(Predictor):
    fitted: Any

    def probabilities(self, examples: Examples) -> Matrix:
        margins = _margins(examples)
        if self.fitted is None:
            return np.asarray(softmax(logits(margins[:, :1] - np.median(margins[:, 0])), axis=1))
        return np.asarray(self.fitted.predict_proba(margins[:, : self.fitted.n_features_in_]))


def _margins(examples: Examples) -> Matrix:
    """The log-odds of entailment against contradiction, and of neutral against both."""
    contradiction, entailment, neutral = examples.table.log_probs.T
    return np.column_stack([entailment - contradiction, neutral - np.logaddexp(entailment, contradiction)])


def _hypothesis(claim: str) -> str:
    plain = detokenise(plain_motion(claim))
    return closed(f"I am in favor of {plain}" if isinstance(claim, Target) else upper_first(plain))
