"""log p(connective, closing sentinel | left, sentinel, right) from a model trained to fill spans, as T5 was."""

from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.families import ENCODER_DECODER, Family
from connectives.harness.scoring.methods.base import Question, Term, Wanted, as_arrays, frame, spellings
from connectives.harness.scoring.passes import Pass
from connectives.harness.scoring.sentinels import sentinels
from connectives.harness.scoring.tokens import Anchor, Encoder, Gap, Sides, trim


class Infill:
    """A pass's ids are the encoder's. The decoder gets its start token, the sentinel and the pass's targets."""

    name: ClassVar[str] = "infill"
    family: ClassVar[Family] = ENCODER_DECODER
    favours_short: ClassVar[bool] = True

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._opening, self._closing = sentinels(encoder.tokenizer, encoder.model_name)
        self._start, self._end = frame(encoder)
        self._wanted = lru_cache(1024)(self._plan)

    def _plan(self, anchor: Anchor, question: Question) -> Wanted:
        wanted: Wanted = {(): {}} if question.at_gap else {}
        for column, ids in enumerate(spellings(self._encoder, anchor, question)):
            wanted.setdefault(ids, {})[column] = self._closing
        return wanted

    def count(self, gap: Gap, question: Question) -> int:
        return len(self._wanted(gap.anchor, question))

    def terms(self, gap: Gap, sides: Sides, question: Question) -> Iterator[Term]:
        left, right = kept = trim(sides, self._encoder.room - 1)
        if self._opening in left + right:  # only where the tokenizer does not know it as special
            sentinel = self._encoder.tokenizer.decode([self._opening])
            raise InputError(f"A text holds {sentinel}, which {self._encoder.model_name} takes for a gap. Remove it.")
        ids = (*self._start, *left, self._opening, *right, *self._end)
        for targets, tokens in self._wanted(gap.anchor, question).items():
            one = Pass(ids, 1 + len(targets), targets)
            yield Term(one, *as_arrays(tokens), not targets, kept is not sides, len(ids))
