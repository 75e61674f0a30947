"""The signal from a masked model that was tuned to choose the connectives of a comment's label."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from connectives.errors import InputError
from connectives.text import Gap
from ...models.adapter import Adapter, Example, Training
from ...models.base import Model, Spelling, UnspellableError, Work
from ...results.statistics import Matrix
from ..comments import ATTACK, NEUTRAL, SUPPORT, Comment
from ..passages import as_reply
from ..recipes import Template, wording_of, wording_warnings
from ..shipped import shipped_adapter
from .base import Column, Features, Input, Signal
from .cleaning import cleaned

_DENIED_SHARE = 0.3  # of the training examples. Without them, a model learns the comment's tone and ignores the claim.


@dataclass(frozen=True, kw_only=True)
class TunedGap(Signal):
    """A column for each connective in each template, from the user's model with an adapter merged into it."""

    name, reads_users_models, passages_since = "tuned", True, 1

    templates: list[Template]
    groups: list[list[str]]
    """The connectives of attack, support and any neutral, after the asserted claim."""
    adapter: str = ""
    """A shipped adapter's name, or the revision of the adapter that is saved with the classifier. Until there is
    one, the signal has no columns."""
    first_tokens: Sequence[str] = ()
    """Connectives of several tokens, of which the first is read."""
    keep_case: bool = False
    tidying: int = 3

    @classmethod
    def of(cls, language: str, keep_case: bool = False) -> Self:
        """Give the signal in a language's wording, with both templates and no adapter."""
        wording = wording_of(language)
        return cls(
            templates=[Template(**template, connectives=[]) for template in wording.templates],
            groups=[wording.opposing, wording.supporting, wording.neutral],
            keep_case=keep_case,
        )

    def spelt_for(self, model: Model, labels: int) -> Self:
        """Keep the groups of so many labels, and in each the connectives that the model can give in one pass."""
        groups, first_tokens, taken = [], list[str](), set[str]()
        single = [[word for word in group if model.is_one_token(word)] for group in self.groups[:labels]]
        taken.update(token for group in single for word in group for token in model.spell(word) or ())
        for group, words in zip(self.groups, single, strict=False):
            if not group:
                raise InputError("This language's wording has no words for neutral. Leave out the neutral rows.")
            if not words:  # XLM-R has a token for "However", and none for "Moreover"
                by_start = {start: word for word in group if (start := _first_token(model, word)) not in {"", *taken}}
                taken.update(by_start)
                first_tokens += (words := list(by_start.values()))
            if not words:
                raise UnspellableError(
                    f"{model.name} has no token of its own for any of {', '.join(group)}. "
                    "Use a model for the comments' language."
                )
            groups.append(words)
        return replace(self, groups=groups, first_tokens=first_tokens)

    def holding(self, adapter: Adapter) -> Self:
        """Give the signal with an adapter that does not ship."""
        signal = replace(self, adapter=adapter.revision)
        vars(signal)["content"] = adapter  # no field, since it is saved beside the settings and not among them
        return signal

    @cached_property
    def content(self) -> Adapter:
        return shipped_adapter(self.adapter).adapter

    @property
    def _words(self) -> list[str]:
        return [word for group in self.groups for word in group]

    @property
    def _spelling(self) -> Spelling:
        return Spelling(tidying=self.tidying, bare_entries=frozenset(self.first_tokens))

    def _gap(self, template: Template, comment: Comment) -> Gap:
        return Gap(*template.fill(cleaned([comment])[0], self.keep_case, self.tidying))

    def _gaps(self, comments: Sequence[Comment]) -> Iterable[Gap]:
        return (self._gap(template, one) for template in self.templates for one in comments)

    def _adapted(self, model: Model) -> Model:
        from ...models.local.tuning import with_adapter

        return with_adapter(model, self.content)

    def check(self, model: Model, comments: Sequence[Comment]) -> None:
        from ...models.local.tuning import tunable

        tunable(model)
        if not all(one.target_text for one in self.templates) and any(one.is_target for one in comments):
            raise InputError("This language has no wording for a target. Give whole claims.")

    def work(self, model: Model, comments: Sequence[Comment]) -> Iterable[Work]:
        if not self.adapter:
            return ()
        return self._adapted(model).work(self._gaps(comments), self._words, spelling=self._spelling)

    def read(self, model: Model, comments: Sequence[Comment]) -> Features:
        self.check(model, comments)
        if not self.adapter:
            return Features.empty(len(comments))
        scores = self._adapted(model).read(self._gaps(comments), self._words, spelling=self._spelling)
        return replace(
            Features.empty(len(comments)),
            columns=[Column(0, template.name, word) for template in self.templates for word in self._words],
            values=np.hstack(np.split(scores.log_probs, len(self.templates))),
            trimmed=np.logical_or.reduce(np.split(scores.trimmed, len(self.templates))),
        )

    def _shares(self, label: int) -> Matrix:
        """Give each column its weight in a label's logit. After the denied claim, the sides change places."""
        sizes = list(map(len, self.groups))
        groups = np.repeat(range(len(sizes)), sizes)
        own = [_group_after(template, label) for template in self.templates]
        return np.concatenate([(groups == group) / (sizes[group] * len(own)) for group in own])

    def logits(self, own: Features) -> Matrix:
        """Give a column for each label."""
        return own.values @ np.column_stack([self._shares(label) for label in range(len(self.groups))])

    def side_terms(self, own: Features) -> Matrix:
        if not own.columns:
            return own.values
        weights = self._shares(SUPPORT) - self._shares(ATTACK)
        passes = own.values.reshape(len(own.values), len(self.templates), -1)
        sided = passes[:, :, : len(self.groups[ATTACK]) + len(self.groups[SUPPORT])]
        return np.asarray((passes - sided.mean(axis=2, keepdims=True)).reshape(own.values.shape) * weights)

    def _neutral_odds(self, own: Features) -> Matrix:
        logits = self.logits(own)
        return np.asarray(logits[:, NEUTRAL] - np.logaddexp(logits[:, ATTACK], logits[:, SUPPORT]))

    def salience(self, own: Features, passages: Sequence[Comment]) -> Matrix:
        if own.columns and len(self.groups) > NEUTRAL:
            return -self._neutral_odds(own)
        return super().salience(own, passages)

    def inputs(self) -> dict[str, Input]:
        return super().inputs() | {"tuned neutral": self._neutral_odds}

    def cautions(self, comments: Sequence[Comment]) -> list[str]:
        is_english = self.templates[0].text == wording_of("en").templates[0]["text"]
        return wording_warnings(comments) if is_english else []

    def examples(
        self,
        comments: Sequence[Comment],
        labels: Iterable[int],
        draw: random.Random | None = None,
        weights: Sequence[float] = (1, 1, 1),
    ) -> list[Example]:
        """Word labelled comments for training. With `draw`, some follow the denied claim. `weights` are by label.

        A label is for a whole comment, so a long comment is not cut into passages here.
        """
        asserted, denied = self.templates
        templates = [denied if draw and draw.random() < _DENIED_SHARE else asserted for _ in comments]
        return [
            Example(self._gap(template, as_reply(one)), _group_after(template, int(label)), float(weights[label]))
            for template, one, label in zip(templates, comments, labels, strict=True)
        ]

    def trained(
        self,
        model: Model,
        epochs: Sequence[Sequence[Example]],
        validation: Sequence[Example],
        training: Training,
        start: Adapter | None = None,
    ) -> tuple[Self, list[list[float]]]:
        """Give the signal with a new adapter, and the step and the score of each check on the validation examples."""
        from ...models.local.tuning import tune

        adapter, checks = tune(model, self.groups, epochs, validation, training, self._spelling, start)
        return self.holding(adapter), checks


def _group_after(template: Template, label: int) -> int:
    return SUPPORT + ATTACK - label if template.sign < 0 and label != NEUTRAL else label


def _first_token(model: Model, word: str) -> str:
    """Give the token with which a connective begins, or nothing if the model cannot spell it."""
    try:
        first = (model.spell(word) or [""])[0]
    except UnspellableError:
        return ""
    return first if any(map(str.isalpha, first)) else ""
