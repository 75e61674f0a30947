"""Predict a table's comments, and learn from the labels that it has without letting a row see its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from connectives.errors import InputError
from ..models.base import kept_random_state
from ..progress import advice_if_long
from ..results.statistics import Matrix
from ..stance.classifier import Explanation, Labeller, StanceClassifier
from ..stance.comments import LABELS, Comment
from ..stance.system import System
from .coding import Coding
from .estimating import UNLABELLED, Flags
from .sampling import draw_folds

_FEWEST = 10  # labels of each side, so that every fold leaves some to fit on


class Predictions(NamedTuple):
    probabilities: Matrix
    """A column for each of the table's labels, and NaN in a row that was not read."""
    explanations: list[Explanation]
    seen: Flags
    """The rows that a saved classifier may have been fitted on."""
    known: list[int]
    """The labels that the classifier can give."""
    provenance: dict[str, list[str]]
    adapts: bool
    """Whether the system learns from however few labels."""
    unanswered: dict[int, str]
    """By row, why a chat model gave no answer."""


@kept_random_state()
def cross_fit(
    classifier: StanceClassifier, comments: Sequence[Comment], rows: Sequence[int], coding: Coding, reasons: int
) -> Predictions:
    """Predict the comments in these `rows`. A classifier that is not fitted yet learns, and keeps the last fit.

    A labelled row and its copies are predicted by a fit on the other folds.
    """
    fitted, labeller = hasattr(classifier, "saved_"), classifier.labeller()
    system, read = labeller.system, [comments[row] for row in rows]
    columns = [coding.names.index(name) for name in system.label_names]  # of the system's labels among the table's
    labels = np.array([columns.index(one) if one in columns else UNLABELLED for one in coding.given[rows].tolist()])
    labelled = labels != UNLABELLED
    learns = system.learns and not fitted and (system.needs_labels or labelled.any())
    if learns and not system.adapts and min((labels == 0).sum(), (labels == 1).sum()) < _FEWEST:
        raise InputError(f'{system.name} needs {_FEWEST} labels of each side. Add some, or use `recipe="ensemble"`.')

    with advice_if_long(_quicker_way(system)):
        unlabelled = labeller.examples(read)
    is_answered = unlabelled.table.unanswered == ""
    labelled &= is_answered
    examples = replace(unlabelled, labels=labels, topics=[one.claim for one in read])
    probabilities, places = np.full((len(comments), len(coding.names)), np.nan), np.array(rows)
    probabilities[places] = 0

    def predict(some: Flags) -> int:
        found = system.predict_proba(replace(examples.take(np.flatnonzero(some)), labels=unlabelled.labels))
        probabilities[np.ix_(places[some], np.array(columns[: found.shape[1]]))] = found
        return int(found.shape[1])

    held_out, folds = learns & (coding.labels[rows] != UNLABELLED), draw_folds(read, classifier.seed)
    train = examples.take(np.flatnonzero(learns & labelled))
    for fold in np.unique(folds[held_out]):
        system.fit(examples.take(np.flatnonzero(labelled & (folds != fold))))
        predict(held_out & (folds == fold))
    from_folds = probabilities[places[held_out]]
    if learns:
        system.fit(train)
    count = predict(np.ones(len(rows), np.bool_))
    probabilities[places[held_out]] = from_folds
    probabilities[places[~is_answered]] = np.nan
    unanswered = {row: why for row, why in zip(rows, unlabelled.table.unanswered, strict=True) if why}

    seen = np.zeros(len(comments), np.bool_)
    if fitted:
        seen[places] = classifier.saved_.may_have_seen(read)
    else:
        classifier.keep(labeller, train.comments, system.label_names if classifier.codebook else range(count))
    explanations = dict(zip(rows, labeller.explanations(unlabelled, reasons), strict=True)) if reasons else {}
    provenance = _provenance(labeller) | ({"fit": ["cross"]} if learns else {})
    by_row = [explanations.get(row, []) for row in range(len(comments))]
    return Predictions(probabilities, by_row, seen, columns[:count], provenance, system.adapts, unanswered)


def _provenance(labeller: Labeller) -> dict[str, list[str]]:
    """Name the recipe and its models. A local model's path stays at home."""
    models = [*labeller.models, *(model for _, model in labeller.system.own_sources if model)]
    names = (f"{Path(one.name).name if one.local else one.name}@{one.revision[:12]}" for one in models)
    asked = [model for model in labeller.models if model.tally.asked]
    return {
        "recipe": [labeller.system.name],
        "model": list(dict.fromkeys(names)),
        "answers": [model.tally.way for model in asked],
        "request": [model.request for model in asked if model.request],
        "codebook": list(filter(None, [labeller.system.settings().get("codebook")])),
    }


def _quicker_way(system: System) -> str | None:
    """Name the recipe fast, where it could label the same comments."""
    if system.setup.language == "en" and system.name != "fast" and set(system.label_names) <= set(LABELS.names):
        return '`recipe="fast"` is the quick way: it takes one pass of one model for each comment.'
    return None
