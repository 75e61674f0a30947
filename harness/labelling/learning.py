"""Predict a table's comments, and learn from the labels that it has without letting a row see its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from connectives.errors import InputError
from ..models.base import kept_random_state
from ..results.statistics import Matrix
from ..stance.classifier import Explanation, StanceClassifier
from ..stance.comments import ATTACK, LABELS, SUPPORT, Comment
from .estimating import UNLABELLED, Numbers

_FEWEST = 10  # labels of each side, so that every fold leaves some to fit on


class Predictions(NamedTuple):
    """Probabilities with a column for each of attack, support and neutral."""

    final: Matrix
    """From the fit on all labels."""
    held_out: Matrix | None
    """From fits that have not seen the row's fold. None where it is not known what a saved classifier has seen."""
    explanations: list[Explanation]
    adapts: bool
    """Whether the system learns from however few labels."""


@kept_random_state()
def cross_fit(
    classifier: StanceClassifier, comments: Sequence[Comment], labels: Numbers, folds: Numbers, reasons: int
) -> Predictions:
    """Predict all comments. A classifier that is not fitted yet learns from those with a label, and keeps the fit."""
    fitted, labelled = hasattr(classifier, "saved_"), labels != UNLABELLED
    system = (labeller := classifier.labeller()).system
    learns = system.learns and not fitted and (system.needs_labels or labelled.any())
    if learns and not system.adapts and min((labels == ATTACK).sum(), (labels == SUPPORT).sum()) < _FEWEST:
        raise InputError(f'{system.name} needs {_FEWEST} labels of each side. Add some, or use `recipe="ensemble"`.')
    examples = replace(labeller.examples(comments), labels=labels, topics=[one.claim for one in comments])
    final, held_out = np.zeros((2, len(comments), len(LABELS.names)))
    for fold in np.unique(folds) if learns else ():
        system.fit(examples.take(np.flatnonzero(labelled & (folds != fold))))
        found = system.predict_proba(examples.take(np.flatnonzero(folds == fold)))
        held_out[folds == fold, : found.shape[1]] = found
    if learns:
        system.fit(examples.take(np.flatnonzero(labelled)))
    found = system.predict_proba(examples)
    final[:, : found.shape[1]] = found
    if not fitted:
        classifier.keep(
            labeller, [comments[row] for row in np.flatnonzero(labelled & learns)], list(range(found.shape[1]))
        )
    unseen = held_out if learns else None if classifier.saved_.train_rows else final
    return Predictions(final, unseen, labeller.explanations(examples, reasons) if reasons else [], system.adapts)
