"""The methods: which tokens a gap and a connective have, which forward passes score them, and what is read."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from connectives import arabic
from connectives.errors import InputError, unknown_name
from connectives.harness.models.base import UnspellableError
from connectives.harness.models.gaps import AFTER_A_WORD, ANY_WORD, Anchor, TidyGap
from connectives.harness.models.local.architectures import (
    CAUSAL,
    ENCODER_DECODER,
    MASKED,
    SPAN_MASKED,
    Family,
    sentinels,
)
from connectives.harness.models.passes import Pass, Tokens
from connectives.text import tidy_text

log = logging.getLogger(__name__)
Sides = tuple[list[int], list[int]]  # the token ids left and right of a gap
MAX_CONNECTIVE_TOKENS = 32


class GapTokenizer:
    """A tokenizer as the scorer uses it: users' text never becomes a special token."""

    def __init__(self, tokenizer: Any, max_length: int, model_name: str) -> None:
        self.tokenizer, self.model_name = tokenizer, model_name
        self.room: int = max_length - tokenizer.num_special_tokens_to_add()
        """For the text's own tokens."""
        self._unknown: int = tokenizer.unk_token_id
        self._special = set(tokenizer.all_special_ids)

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "return_attention_mask": False}
        ids: list[list[int]] = self.tokenizer(list(texts), verbose=False, **options)["input_ids"]
        return ids

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self._tokenise(texts)
        for index, ids in enumerate(encoded):
            # A SentencePiece vocabulary holds `<mask>` as an ordinary piece too, which only a space breaks up.
            if found := self._special.intersection(ids):
                text = texts[index]
                for token in self.tokenizer.convert_ids_to_tokens(sorted(found)):
                    text = text.replace(token, f"{token[0]} {token[1:]}")
                encoded[index] = ids if text == texts[index] else self._tokenise([text])[0]
        return encoded

    def sides(self, gaps: Sequence[TidyGap]) -> list[Sides]:
        # The space before the mask belongs to the connective's token.
        lefts = self.encode([gap.left.rstrip() for gap in gaps])
        # Tokenised alone, a right side would begin a new word: SentencePiece puts a space before its comma.
        [word] = self.encode([ANY_WORD])
        rights = self.encode([ANY_WORD + gap.right if gap.tidy else gap.right for gap in gaps])
        for index, (gap, ids) in enumerate(zip(gaps, rights, strict=True)):
            if gap.tidy:
                rights[index] = ids[len(word) :] if ids[: len(word)] == word else self.encode([gap.right])[0]
        return list(zip(lefts, rights, strict=True))

    def is_unreadable(self, ids: list[int]) -> bool:
        return 3 * ids.count(self._unknown) > len(ids)

    def spell(self, connective: str, anchor: Anchor = AFTER_A_WORD) -> tuple[int, ...]:
        """The tokens that the connective has after `anchor`."""
        word = " ".join((arabic.normalise(connective) if arabic.has_arabic(connective) else connective).split())
        if anchor.tidy:
            word = tidy_text(word).strip()
            # With no text around it, the word alone must tell its language.
            if anchor.arabic or (anchor is AFTER_A_WORD and arabic.is_evidently_arabic(word)):
                word = arabic.fold_persian(word)
        if not word:
            raise InputError("A connective is empty. Name each one, as in ['so', 'but'].")
        before, joined, alone = self.encode([anchor.before.rstrip(), anchor.before + word, word])
        merged = joined[: len(before)] != before or len(joined) == len(before)
        ids = tuple(alone if merged else joined[len(before) :])
        if len(ids) > min(MAX_CONNECTIVE_TOKENS, self.room):
            raise InputError(
                f"The connective {connective[:60]!r} has {len(ids)} tokens, and the limit is "
                f"{min(MAX_CONNECTIVE_TOKENS, self.room)}. Give each connective as a string of its own."
            )
        return self._known(ids, connective)

    def bare_entry(self, connective: str) -> tuple[int, ...]:
        """The one token that the fill-mask pipeline takes for a target: often a word-internal piece."""
        entry = self.tokenizer.convert_tokens_to_ids(connective)
        if entry is None or entry == self._unknown:
            return self._known(tuple(self.encode([connective])[0][:1]), connective)
        return (entry,)

    def _known(self, ids: tuple[int, ...], connective: str) -> tuple[int, ...]:
        if not ids or self._unknown in ids:
            raise UnspellableError(
                f"{self.model_name} cannot spell {connective!r}: it becomes the unknown token. "
                "Use a model for this language, or another connective."
            )
        return ids


def trim(sides: Sides, room: int) -> Sides:
    """The same object if both sides fit, and otherwise what is nearest to the gap."""
    left, right = sides
    if len(left) + len(right) <= room:
        return sides
    kept = min(len(left), max(room // 2, room - len(right)))
    return left[len(left) - kept :], right[: room - kept]


class Question(NamedTuple):
    """What is asked of every gap."""

    connectives: tuple[str, ...]
    at_gap: bool = False
    """Whether the likeliest tokens or the vector at the gap are wanted, whatever the connectives need."""
    bare_entries: frozenset[str] = frozenset()


class Term(NamedTuple):
    """A pass, and the token that each of some connectives (columns) takes from it. A score is the sum of its terms."""

    input: Pass
    columns: NDArray[np.intp]
    tokens: Tokens
    at_gap: bool
    """Whether it reads the gap with nothing in it yet."""
    trimmed: bool
    shared: int = 0
    """How many of the pass's first ids the gap's other passes have too, and a backend may compute once."""


class Method(Protocol):
    name: ClassVar[str]
    family: ClassVar[Family]
    favours_short: ClassVar[bool]
    """Whether a connective with more tokens is at a disadvantage."""

    def __init__(self, words: GapTokenizer) -> None: ...

    def count(self, gap: TidyGap, question: Question) -> int:
        """How many terms the gap has, without tokenising it. Raises for a connective that cannot be spelt."""

    def terms(self, gap: TidyGap, sides: Sides, question: Question) -> Iterator[Term]: ...


Wanted = dict[tuple[int, ...], dict[int, int]]
"""For each filling of the gap, the token that each column reads."""


def as_arrays(tokens: dict[int, int]) -> tuple[NDArray[np.intp], Tokens]:
    return np.array(list(tokens), np.intp), np.array(list(tokens.values()), np.int32)


def spellings(words: GapTokenizer, anchor: Anchor, question: Question) -> list[tuple[int, ...]]:
    return [
        words.bare_entry(word) if word in question.bare_entries else words.spell(word, anchor)
        for word in question.connectives
    ]


def frame(words: GapTokenizer) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The tokens that the tokenizer puts before and after a text."""
    framed, [word] = words.tokenizer("a")["input_ids"], words.encode(["a"])
    start = next(index for index in range(len(framed)) if framed[index : index + len(word)] == word)
    return tuple(framed[:start]), tuple(framed[start + len(word) :])


class _Step(NamedTuple):
    slot: tuple[int, ...]
    """What fills the gap."""
    columns: NDArray[np.intp]
    tokens: Tokens


class Mask:
    name: ClassVar[str] = "mask"
    family: ClassVar[Family] = MASKED
    favours_short: ClassVar[bool] = True

    def __init__(self, words: GapTokenizer) -> None:
        tokenizer = words.tokenizer
        if tokenizer.mask_token_id is None:
            raise InputError(f"The tokenizer of {words.model_name} has no mask token. Choose a masked language model.")
        self._tokenizer, self._mask = words, int(tokenizer.mask_token_id)
        framed = tokenizer(tokenizer.mask_token)["input_ids"]
        self._start = tuple(framed[: framed.index(self._mask)])
        self._end = tuple(framed[framed.index(self._mask) + 1 :])
        self._steps = lru_cache(1024)(self._plan)

    def _plan(self, anchor: Anchor, question: Question) -> list[_Step]:
        """Connectives of one length share their first pass, and further ones for as long as they begin alike."""
        mask = self._mask
        wanted: Wanted = defaultdict(dict, {(mask,): {}} if question.at_gap else {})
        for column, ids in enumerate(spellings(self._tokenizer, anchor, question)):
            for filled, token in enumerate(ids):
                wanted[ids[:filled] + (mask,) * (len(ids) - filled)][column] = token
        return [_Step(slot, *as_arrays(tokens)) for slot, tokens in wanted.items()]

    def count(self, gap: TidyGap, question: Question) -> int:
        return len(self._steps(gap.anchor, question))

    def terms(self, gap: TidyGap, sides: Sides, question: Question) -> Iterator[Term]:
        for slot, columns, tokens in self._steps(gap.anchor, question):
            left, right = kept = trim(sides, self._tokenizer.room - len(slot))
            position = len(self._start) + len(left) + slot.index(self._mask)
            one = Pass((*self._start, *left, *slot, *right, *self._end), position)
            yield Term(one, columns, tokens, len(slot) == 1, kept is not sides)


class SpanMask(Mask):
    """BART's one mask stands for a whole span. Its decoder writes the text up to the gap, and then a step's slot."""

    family: ClassVar[Family] = SPAN_MASKED

    def _plan(self, anchor: Anchor, question: Question) -> list[_Step]:
        wanted: Wanted = defaultdict(dict, {(): {}} if question.at_gap else {})
        for column, ids in enumerate(spellings(self._tokenizer, anchor, question)):
            wanted[ids[:-1]][column] = ids[-1]
        return [_Step(slot, *as_arrays(tokens)) for slot, tokens in wanted.items()]

    def terms(self, gap: TidyGap, sides: Sides, question: Question) -> Iterator[Term]:
        for slot, columns, tokens in self._steps(gap.anchor, question):
            left, right = kept = trim(sides, self._tokenizer.room - 1 - len(slot))
            ids = (*self._start, *left, self._mask, *right, *self._end)
            one = Pass(ids, len(self._start) + len(left) + len(slot), slot)
            yield Term(one, columns, tokens, not slot, kept is not sides, len(ids))


class Sentence:
    """log p(connective, right | left). Each option makes a whole sentence, so their tokens need not be equally many."""

    name: ClassVar[str] = "sentence"
    family: ClassVar[Family] = CAUSAL
    favours_short: ClassVar[bool] = False
    reads_right: ClassVar[bool] = True

    def __init__(self, words: GapTokenizer) -> None:
        self._tokenizer = words
        self._start, end = frame(words)
        self._room = words.room + len(end)  # no closing token is added
        self._spelt = lru_cache(1024)(self._spell)

    def _spell(self, anchor: Anchor, question: Question) -> list[tuple[int, ...]]:
        return spellings(self._tokenizer, anchor, question)

    def _stand_in(self) -> tuple[int, ...]:
        """Something must come before the first token, or it has no probability."""
        tokenizer = self._tokenizer.tokenizer
        for token in (tokenizer.bos_token_id, tokenizer.eos_token_id):
            if token is not None:
                return (int(token),)
        raise InputError(
            f"{self._tokenizer.model_name} has no start or end token, so it cannot score a text's first word. "
            "Put some text before the gap."
        )

    def count(self, gap: TidyGap, question: Question) -> int:
        return len(self._spelt(gap.anchor, question)) + question.at_gap

    def terms(self, gap: TidyGap, sides: Sides, question: Question) -> Iterator[Term]:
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

    def count(self, gap: TidyGap, question: Question) -> int:
        return len({ids[:-1] for ids in self._spelt(gap.anchor, question)} | ({()} if question.at_gap else set()))


class Infill:
    """A pass's ids are the words's. The decoder gets its start token, the sentinel and the pass's targets."""

    name: ClassVar[str] = "infill"
    family: ClassVar[Family] = ENCODER_DECODER
    favours_short: ClassVar[bool] = True

    def __init__(self, words: GapTokenizer) -> None:
        self._tokenizer = words
        self._opening, self._closing = sentinels(words.tokenizer, words.model_name)
        self._start, self._end = frame(words)
        self._wanted = lru_cache(1024)(self._plan)

    def _plan(self, anchor: Anchor, question: Question) -> Wanted:
        wanted: Wanted = {(): {}} if question.at_gap else {}
        for column, ids in enumerate(spellings(self._tokenizer, anchor, question)):
            wanted.setdefault(ids, {})[column] = self._closing
        return wanted

    def count(self, gap: TidyGap, question: Question) -> int:
        return len(self._wanted(gap.anchor, question))

    def terms(self, gap: TidyGap, sides: Sides, question: Question) -> Iterator[Term]:
        left, right = kept = trim(sides, self._tokenizer.room - 1)
        if self._opening in left + right:  # only where the tokenizer does not know it as special
            sentinel = self._tokenizer.tokenizer.decode([self._opening])
            raise InputError(f"A text holds {sentinel}, which {self._tokenizer.model_name} takes for a gap. Remove it.")
        ids = (*self._start, *left, self._opening, *right, *self._end)
        for targets, tokens in self._wanted(gap.anchor, question).items():
            one = Pass(ids, 1 + len(targets), targets)
            yield Term(one, *as_arrays(tokens), not targets, kept is not sides, len(ids))


METHODS: list[type[Method]] = [Mask, SpanMask, Sentence, Next, Infill]


def choose_method(name: str | None, family: Family, model: str) -> type[Method]:
    possible = {method.name: method for method in METHODS if method.family == family}
    if name is not None and name not in (names := {method.name for method in METHODS}):
        raise unknown_name("method", name, sorted(names))
    if name is not None and name not in possible:
        raise InputError(
            f"{model} is {family.name}, and cannot do the method {name}. Choose from: {', '.join(possible)}."
        )
    return possible[name or next(iter(possible))]
