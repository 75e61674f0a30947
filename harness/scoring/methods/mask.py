"""log p(connective | left, right) from a masked model: a mask for each token, filled from left to right."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.families import MASKED, Family
from connectives.harness.scoring.methods.base import Question, Term, Wanted, as_arrays, spellings
from connectives.harness.scoring.passes import Pass, Tokens
from connectives.harness.scoring.tokens import Anchor, Encoder, Gap, Sides, trim


class _Step(NamedTuple):
    slot: tuple[int, ...]
    """What fills the gap."""
    columns: NDArray[np.intp]
    tokens: Tokens


class Mask:
    name: ClassVar[str] = "mask"
    family: ClassVar[Family] = MASKED
    favours_short: ClassVar[bool] = True

    def __init__(self, encoder: Encoder) -> None:
        tokenizer = encoder.tokenizer
        if tokenizer.mask_token_id is None:
            raise InputError(
                f"The tokenizer of {encoder.model_name} has no mask token. Choose a masked language model."
            )
        self._encoder, self._mask = encoder, int(tokenizer.mask_token_id)
        framed = tokenizer(tokenizer.mask_token)["input_ids"]
        self._start = tuple(framed[: framed.index(self._mask)])
        self._end = tuple(framed[framed.index(self._mask) + 1 :])
        self._steps = lru_cache(1024)(self._plan)

    def _plan(self, anchor: Anchor, question: Question) -> list[_Step]:
        """Connectives of one length share their first pass, and further ones for as long as they begin alike."""
        mask = self._mask
        wanted: Wanted = defaultdict(dict, {(mask,): {}} if question.at_gap else {})
        for column, ids in enumerate(spellings(self._encoder, anchor, question)):
            for filled, token in enumerate(ids):
                wanted[ids[:filled] + (mask,) * (len(ids) - filled)][column] = token
        return [_Step(slot, *as_arrays(tokens)) for slot, tokens in wanted.items()]

    def count(self, gap: Gap, question: Question) -> int:
        return len(self._steps(gap.anchor, question))

    def terms(self, gap: Gap, sides: Sides, question: Question) -> Iterator[Term]:
        for slot, columns, tokens in self._steps(gap.anchor, question):
            left, right = kept = trim(sides, self._encoder.room - len(slot))
            position = len(self._start) + len(left) + slot.index(self._mask)
            one = Pass((*self._start, *left, *slot, *right, *self._end), position)
            yield Term(one, columns, tokens, len(slot) == 1, kept is not sides)
