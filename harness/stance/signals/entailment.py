"""Signals from an entailment model: does a comment imply that its author is in favour, or that they are against?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from connectives.errors import InputError
from connectives.text import upper_first
from ...models.base import Scores, Work
from ...models.loading import open_entailer
from ...models.options import ModelOptions
from ...results.statistics import Matrix
from ..comments import Comment
from ..recipes import closed, detokenise, plain_motion
from .base import Features, Input, OwnModelSignal, Signal
from .cleaning import cleaned, plain_claim

if TYPE_CHECKING:
    from ...models.local.entailment import Entailer

CONTRADICTION = "contradiction"


def _entailment_odds(model: "Entailer", scores: Scores) -> Matrix:
    entails = np.array(model.labels) == "entailment"
    return np.asarray(scores.log_probs[:, entails][:, 0] - np.logaddexp.reduce(scores.log_probs[:, ~entails], axis=1))


class Opinion(Signal):
    """Tells a long comment's view from its background, which is as much on the topic and often seems to support it."""

    name = "opinion"
    _HYPOTHESIS = "The author gives an opinion."
    _CLEAR = 2  # log-odds. Beyond them, a strong opinion on another subject would outweigh the view.

    def _questions(self, comments: Sequence[Comment]) -> list[tuple[str, str]]:
        return [(detokenise(one.text), self._HYPOTHESIS) for one in cleaned(comments)]

    def work(self, model: "Entailer", comments: Sequence[Comment]) -> Iterable[Work]:
        return model.work(self._questions(comments))

    def read(self, model: "Entailer", comments: Sequence[Comment]) -> Features:
        return Features.named({self.name: _entailment_odds(model, model.score(self._questions(comments)))})

    def salience(self, own: Features, passages: Sequence[Comment]) -> Matrix:
        return own[self.name].clip(max=self._CLEAR)


@dataclass(frozen=True, kw_only=True)
class Entailment(OwnModelSignal):
    """The columns `favour` and `against` are the log-odds that the comment entails each of two hypotheses."""

    name = "entailment"
    latest = passages_since = 2

    of_claim: list[str]
    """The hypothesis that the author is in favour, and the hypothesis that they are against. {} is the claim."""
    of_target: list[str]

    def open(self, loading: ModelOptions) -> "Entailer":
        model = open_entailer(self.model, loading)
        model.cuts_anywhere = self.version == 1
        return model

    def _questions(self, model: "Entailer", comments: Sequence[Comment]) -> list[tuple[str, str]]:
        return [
            (detokenise(one.text), hypothesis.format(plain_claim(one)))
            for one in cleaned(comments)
            for hypothesis in (self.of_target if one.is_target else self.of_claim)
        ]

    def work(self, model: "Entailer", comments: Sequence[Comment]) -> Iterable[Work]:
        return model.work(self._questions(model, comments))

    def read(self, model: "Entailer", comments: Sequence[Comment]) -> Features:
        odds = _entailment_odds(model, scores := model.score(self._questions(model, comments)))
        trimmed = scores.trimmed[::2] | scores.trimmed[1::2]
        table = Features.named({"favour": odds[::2], "against": odds[1::2]}, trimmed=trimmed)
        return replace(table, unreadable=scores.unreadable[::2])

    def side_terms(self, own: Features) -> Matrix:
        return np.column_stack([own["favour"], -own["against"]])

    def salience(self, own: Features, passages: Sequence[Comment]) -> Matrix:
        return np.asarray(0.25 * np.maximum(own["favour"], own["against"]))

    def passage_signal(self) -> Signal | None:
        return Opinion()

    def inputs(self) -> dict[str, Input]:
        return super().inputs() | {"larger entailment": lambda own: np.maximum(own["favour"], own["against"])}


@dataclass(frozen=True, kw_only=True)
class NliScores(Entailment):
    """For the baseline nli. A model that has the label contradiction is asked about the claim itself.

    The columns are then the log-probabilities of the model's three labels.
    """

    name = "nli"

    target_claim: str
    """A target as a claim, with a place for the {target}."""

    def open(self, loading: ModelOptions) -> "Entailer":
        model = super().open(loading)
        if CONTRADICTION in model.labels and model.labels != [CONTRADICTION, "entailment", "neutral"]:
            raise InputError(f"{model.name} has the label contradiction without neutral. Name another model.")
        return model

    def _hypothesis(self, comment: Comment) -> str:
        plain = detokenise(plain_motion(comment.claim))
        return closed(self.target_claim.format(target=plain) if comment.is_target else upper_first(plain))

    def _questions(self, model: "Entailer", comments: Sequence[Comment]) -> list[tuple[str, str]]:
        if CONTRADICTION not in model.labels:
            return super()._questions(model, comments)
        return [(detokenise(one.text), self._hypothesis(one)) for one in comments]

    def read(self, model: "Entailer", comments: Sequence[Comment]) -> Features:
        if CONTRADICTION not in model.labels:
            return super().read(model, comments)
        scores = model.score(self._questions(model, comments))
        table = Features.named(dict(zip(model.labels, scores.log_probs.T, strict=True)), trimmed=scores.trimmed)
        return replace(table, unreadable=scores.unreadable)

    def salience(self, own: Features, passages: Sequence[Comment]) -> Matrix:
        if all(column.name != CONTRADICTION for column in own.columns):
            return super().salience(own, passages)
        return np.asarray(np.logaddexp(own["entailment"], own[CONTRADICTION]) - own["neutral"])
