"""The methods of a causal model, which reads from left to right."""

from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.families import CAUSAL, Family
from connectives.harness.scoring.methods.base import Question, Term, Wanted, as_arrays, frame, spellings
from connectives.harness.scoring.passes import Pass
from connectives.harness.scoring.tokens import Anchor, Encoder, Gap, Sides, trim


class Sentence:
    """log p(connective, right | left). Each option makes a whole sentence, so their tokens need not be equally many."""

    name: ClassVar[str] = "sentence"
    family: ClassVar[Family] = CAUSAL
    favours_short: ClassVar[bool] = False
    reads_right: ClassVar[bool] = True

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._start, end = frame(encoder)
        self._room = encoder.room + len(end)  # no closing token is added
        self._spelt = lru_cache(1024)(self._spell)

    def _spell(self, anchor: Anchor, question: Question) -> list[tuple[int, ...]]:
        return spellings(self._encoder, anchor, question)

    def _stand_in(self) -> tuple[int, ...]:
        """Something must come before the first token, or it has no probability."""
        tokenizer = self._encoder.tokenizer
        for token in (tokenizer.bos_token_id, tokenizer.eos_token_id):
            if token is not None:
                return (int(token),)
        raise InputError(
            f"{self._encoder.model_name} has no start or end token, so it cannot score a text's first word. "
            "Put some text before the gap."
        )

    def count(self, gap: Gap, question: Question) -> int:
        return len(self._spelt(gap.anchor, question)) + question.at_gap

    def terms(self, gap: Gap, sides: Sides, question: Question) -> Iterator[Term]:
        spelt = self._spelt(gap.anchor, question)
        sides = sides if self.reads_right else (sides[0], [])
        # All connectives get the same text, or the longer ones would have less of it to predict.
        room = self._room - max(map(len, spelt), default=0) - (not self._start and not sides[0])
        left, right = kept = trim(sides, max(room, 0))
        prefix = (*self._start, *left) or self._stand_in()
        wanted: Wanted = {(): {}} if question.at_gap else {}
        for column, ids in enumerate(spelt):
            *targets, last = (*ids, *right)
            wanted.setdefault(tuple(targets), {})[column] = last
        for between, tokens in wanted.items():
            one = Pass(prefix + between, len(prefix) + len(between) - 1, between)
            yield Term(one, *as_arrays(tokens), not between, kept is not sides, len(prefix))


class Next(Sentence):
    """log p(connective | left), the negative of its surprisal."""

    name: ClassVar[str] = "next"
    favours_short: ClassVar[bool] = True
    reads_right: ClassVar[bool] = False

    def count(self, gap: Gap, question: Question) -> int:
        return len({ids[:-1] for ids in self._spelt(gap.anchor, question)} | ({()} if question.at_gap else set()))
