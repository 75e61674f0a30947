"""The signal from sentence embeddings: is a comment about its claim at all?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...models.base import Work
from ...models.loading import open_embedder
from ...models.options import ModelOptions
from ...results.statistics import Matrix
from ..comments import Comment
from ..recipes import detokenise
from .base import Features, Input, OwnModelSignal
from .cleaning import cleaned, plain_claim

if TYPE_CHECKING:
    from ...models.local.entailment import Embedder

ON_TOPIC = 0.35  # a text that is yet more similar to the claim is no likelier to take a side


@dataclass(frozen=True, kw_only=True)
class Similarity(OwnModelSignal):
    """The column `claim` is the cosine of the comment's embedding and the claim's. It also gives vectors."""

    name = "similarity"
    latest = passages_since = 2

    on_topic: float = ON_TOPIC

    def open(self, loading: ModelOptions) -> "Embedder":
        model = open_embedder(self.model, loading)
        model.cuts_anywhere = self.version == 1
        return model

    def _texts(self, comments: Sequence[Comment]) -> list[str]:
        return [*map(plain_claim, comments), *(detokenise(one.text) for one in cleaned(comments))]

    def work(self, model: "Embedder", comments: Sequence[Comment]) -> Iterable[Work]:
        return model.work([(text,) for text in self._texts(comments)])

    def read(self, model: "Embedder", comments: Sequence[Comment]) -> Features:
        claims, texts = np.split(model.embed(self._texts(comments)), 2)
        # The same words speak for one claim and against another. Signs from the claim's embedding keep apart what
        # is learnt for each, in one vector of weights however many claims there are.
        vectors = texts * np.tanh(claims * 3 * claims.shape[1] ** 0.5)
        return Features.named({"claim": (claims * texts).sum(axis=1)}, vectors)

    def side_terms(self, own: Features) -> Matrix:
        return np.zeros_like(own.values)

    def salience(self, own: Features, passages: Sequence[Comment]) -> Matrix:
        return np.asarray(12 * own["claim"].clip(max=self.on_topic))

    def inputs(self) -> dict[str, Input]:
        return {self.name: lambda own: own["claim"], "on topic": lambda own: own["claim"].clip(max=self.on_topic)}
