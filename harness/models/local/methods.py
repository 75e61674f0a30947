"""The methods: which tokens a gap and a connective have, which forward passes score them, and what is read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError, unknown_name
from ..base import ASK, UnspellableError
from ..gaps import Place, TidyGap
from ..passes import Pass, Tokens
from .architectures import (
    CAUSAL,
    ENCODER_DECODER,
    MASKED,
    SPAN_MASKED,
    Family,
    sentinels,
)

Ids = tuple[int, ...]
Sides = tuple[Ids, Ids]  # left and right of a gap

_ANY_WORD = "a"
_TEXTS_AT_ONCE = 1024
MAX_CONNECTIVE_TOKENS = 32


class Question(NamedTuple):
    """What is asked of every gap."""

    connectives: tuple[str, ...]
    at_gap: bool = False
    """Whether the likeliest tokens or the vector at the gap are wanted, whatever the connectives need."""
    bare_entries: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Fillings:
    """What stands between two sides. Most gaps share one such object, so a method plans for it once."""

    tokens: dict[int, Ids]
    """By the connective's column."""
    at_gap: bool


class GapTokenizer:
    """A tokenizer as the scorer uses it: users' text never becomes a special token."""

    def __init__(self, tokenizer: Any, max_length: int, model_name: str) -> None:
        self.tokenizer, self.model_name = tokenizer, model_name
        self._unknown: int = tokenizer.unk_token_id
        self._special = set(tokenizer.all_special_ids)
        self._fillings = lru_cache(64)(self._spell_all)
        self.room: int = max_length - len(tokenizer(_ANY_WORD)["input_ids"]) + len(self._tokenise([_ANY_WORD])[0])
        """For the text's own tokens."""

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        if (backend := getattr(self.tokenizer, "backend_tokenizer", None)) is None:
            options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
            return list(self.tokenizer(list(texts), **options)["input_ids"])
        # transformers would also compute offsets and masks. It sets these three anew in each of its own calls.
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True
        return [one.ids for one in backend.encode_batch_fast(texts, add_special_tokens=False)]

    def encode(self, texts: Sequence[str]) -> list[Ids]:
        encoded = self._tokenise(texts)
        for index, ids in enumerate(encoded):
            # A SentencePiece vocabulary holds `<mask>` as an ordinary piece too, which only a space breaks up.
            if found := self._special.intersection(ids):
                text = texts[index]
                for token in self.tokenizer.convert_ids_to_tokens(sorted(found)):
                    text = text.replace(token, f"{token[0]} {token[1:]}")
                encoded[index] = ids if text == texts[index] else self._tokenise([text])[0]
        return list(map(tuple, encoded))

    def cuts(self, gaps: Sequence[TidyGap], question: Question) -> Iterator[list[tuple[Sides, Fillings]]]:
        """Give each gap's tokens, such that with a connective put back they are those of the whole sentence."""
        for first in range(0, len(gaps), _TEXTS_AT_ONCE):
            yield from self._cuts(gaps[first : first + _TEXTS_AT_ONCE], question)

    def _cuts(self, gaps: Sequence[TidyGap], question: Question) -> Iterator[list[tuple[Sides, Fillings]]]:
        # The space before the mask belongs to the connective's token.
        lefts = self.encode([gap.left.rstrip() for gap in gaps])
        # Tokenised alone, a right side would begin a new word: SentencePiece puts a space before its comma.
        [word] = self.encode([_ANY_WORD])
        rights = self.encode([_ANY_WORD + gap.right if gap.place.tidying else gap.right for gap in gaps])
        for gap, left, right in zip(gaps, lefts, rights, strict=True):
            if gap.place.tidying:
                right = right[len(word) :] if right[: len(word)] == word else self.encode([gap.right])[0]
            if gap.place.tidying > 2 and gap.is_tight:
                yield self._tight_cuts(gap, (left, right), question)
            else:
                yield [((left, right), self._fillings(gap.place, question))]

    def _spell_all(self, place: Place, question: Question) -> Fillings:
        spelt = (
            self.bare_entry(word) if word in question.bare_entries else self.spell(word, place)
            for word in question.connectives
        )
        return Fillings(dict(enumerate(spelt)), question.at_gap)

    def _tight_cuts(self, gap: TidyGap, empty: Sides, question: Question) -> list[tuple[Sides, Fillings]]:
        """Tokenise a sentence for each connective. A token that it shares with a neighbour counts as its own."""
        found: dict[Sides, dict[int, Ids]] = {empty: {}} if question.at_gap else {}
        for column, connective in enumerate(question.connectives):
            head = gap.left + gap.fit(connective)
            sentence = head + gap.right
            [ids] = self.encode([sentence])
            start = self._border(sentence, ids, range(len(gap.left), -1, -1))
            end = self._border(sentence, ids, range(len(head), len(sentence) + 1))
            found.setdefault((ids[:start], ids[end:]), {})[column] = self._checked(ids[start:end], connective)
        return [(sides, Fillings(tokens, question.at_gap and sides == empty)) for sides, tokens in found.items()]

    def _border(self, sentence: str, ids: Ids, places: range) -> int:
        """Count the tokens before the first of some places at which a token ends. Not every tokenizer has offsets."""
        heads = (self.encode([sentence[:place].rstrip()])[0] for place in places)
        return next(len(head) for head in heads if ids[: len(head)] == head)

    def is_unreadable(self, ids: Ids) -> bool:
        return is_unreadable(ids, self._unknown)

    def spell(self, connective: str, place: Place) -> Ids:
        """The tokens that a connective has after a space, or at a text's start."""
        word = place.write(connective)
        before, joined, alone = self.encode([_ANY_WORD, f"{_ANY_WORD} {word}", word])
        merged = joined[: len(before)] != before or len(joined) == len(before)
        return self._checked(alone if merged or place.opens_text else joined[len(before) :], connective)

    def bare_entry(self, connective: str) -> Ids:
        """The one token that the fill-mask pipeline takes for a target: often a word-internal piece."""
        entry = self.tokenizer.convert_tokens_to_ids(connective)
        if entry is None or entry == self._unknown:
            return self._checked(self.encode([connective])[0][:1], connective)
        return (entry,)

    def _checked(self, ids: Ids, connective: str) -> Ids:
        if len(ids) > min(MAX_CONNECTIVE_TOKENS, self.room):
            raise InputError(
                f"The connective {connective[:60]!r} has {len(ids)} tokens, and the limit is "
                f"{min(MAX_CONNECTIVE_TOKENS, self.room)}. Give each connective as a string of its own."
            )
        if not ids or self._unknown in ids:
            raise UnspellableError(
                f"{self.model_name} cannot spell {connective!r}: it becomes the unknown token. "
                "Use a model for this language, or another connective."
            )
        return ids


def is_unreadable(ids: Ids, unknown: int | None) -> bool:
    """Whether over a third of a text's tokens are the unknown token."""
    return 3 * ids.count(unknown) > len(ids)


def trim(sides: Sides, room: int) -> Sides:
    """The same object if both sides fit, and otherwise what is nearest to the gap."""
    left, right = sides
    if len(left) + len(right) <= room:
        return sides
    kept = min(len(left), max(room // 2, room - len(right)))
    return left[len(left) - kept :], right[: room - kept]


@dataclass(frozen=True, eq=False)
class Pick:
    """The token that each of some connectives (columns) takes from a pass. Many passes have the same such object."""

    columns: NDArray[np.intp]
    tokens: Tokens
    at_gap: bool
    """Whether the pass reads the gap with nothing in it yet."""


@lru_cache(4096)
def _pick(tokens: tuple[tuple[int, int], ...], at_gap: bool) -> Pick:
    columns, ids = np.array(tokens, np.intp).reshape(-1, 2).T
    return Pick(columns, ids.astype(np.int32), at_gap)


class Term(NamedTuple):
    """A pass, and what connectives take from it. A score is the sum of its terms."""

    input: Pass
    pick: Pick
    trimmed: bool
    shared: int = 0
    """How many of the pass's first ids the gap's other passes have too, and a backend may compute once."""


class Method(Protocol):
    name: ClassVar[str]
    family: ClassVar[Family]
    favours_short: ClassVar[bool]
    """Whether a connective with more tokens is at a disadvantage."""

    def __init__(self, words: GapTokenizer) -> None: ...

    def terms(self, sides: Sides, fillings: Fillings) -> Iterator[Term]: ...


Wanted = dict[Ids, dict[int, int]]
"""For each filling of the gap, the token that each column reads."""


def _steps(wanted: Wanted, empty: Ids = ()) -> list[tuple[Ids, Pick]]:
    """Pair each filling with what is read from its pass. `empty` is the filling of a gap with nothing in it."""
    return [(slot, _pick(tuple(tokens.items()), slot == empty)) for slot, tokens in wanted.items()]


def frame(words: GapTokenizer) -> tuple[Ids, Ids]:
    """The tokens that the tokenizer puts before and after a text."""
    framed, [word] = tuple(words.tokenizer(_ANY_WORD)["input_ids"]), words.encode([_ANY_WORD])
    start = next(index for index in range(len(framed)) if framed[index : index + len(word)] == word)
    return framed[:start], framed[start + len(word) :]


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

    def _plan(self, fillings: Fillings) -> list[tuple[Ids, Pick]]:
        """Connectives of one length share their first pass, and further ones for as long as they begin alike."""
        mask = self._mask
        wanted: Wanted = defaultdict(dict, {(mask,): {}} if fillings.at_gap else {})
        for column, ids in fillings.tokens.items():
            for filled, token in enumerate(ids):
                wanted[ids[:filled] + (mask,) * (len(ids) - filled)][column] = token
        return _steps(wanted, (mask,))

    def terms(self, sides: Sides, fillings: Fillings) -> Iterator[Term]:
        for slot, pick in self._steps(fillings):
            left, right = kept = trim(sides, self._tokenizer.room - len(slot))
            position = len(self._start) + len(left) + slot.index(self._mask)
            one = Pass((*self._start, *left, *slot, *right, *self._end), position)
            yield Term(one, pick, kept is not sides)


class SpanMask(Mask):
    """BART's one mask stands for a whole span. Its decoder writes the text up to the gap, and then a step's slot."""

    family: ClassVar[Family] = SPAN_MASKED

    def _plan(self, fillings: Fillings) -> list[tuple[Ids, Pick]]:
        wanted: Wanted = defaultdict(dict, {(): {}} if fillings.at_gap else {})
        for column, ids in fillings.tokens.items():
            wanted[ids[:-1]][column] = ids[-1]
        return _steps(wanted)

    def terms(self, sides: Sides, fillings: Fillings) -> Iterator[Term]:
        for slot, pick in self._steps(fillings):
            left, right = kept = trim(sides, self._tokenizer.room - 1 - len(slot))
            ids = (*self._start, *left, self._mask, *right, *self._end)
            one = Pass(ids, len(self._start) + len(left) + len(slot), slot)
            yield Term(one, pick, kept is not sides, len(ids))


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

    def _stand_in(self) -> Ids:
        """Something must come before the first token, or it has no probability."""
        tokenizer = self._tokenizer.tokenizer
        for token in (tokenizer.bos_token_id, tokenizer.eos_token_id):
            if token is not None:
                return (int(token),)
        raise InputError(
            f"{self._tokenizer.model_name} has no start or end token, so it cannot score a text's first word. "
            "Put some text before the gap."
        )

    def terms(self, sides: Sides, fillings: Fillings) -> Iterator[Term]:
        sides = sides if self.reads_right else (sides[0], ())
        # All connectives get the same text, or the longer ones would have less of it to predict.
        room = self._room - max(map(len, fillings.tokens.values()), default=0) - (not self._start and not sides[0])
        left, right = kept = trim(sides, max(room, 0))
        prefix = (*self._start, *left) or self._stand_in()
        wanted: Wanted = {(): {}} if fillings.at_gap else {}
        for column, ids in fillings.tokens.items():
            *targets, last = (*ids, *right)
            wanted.setdefault(tuple(targets), {})[column] = last
        for between, pick in _steps(wanted):
            one = Pass(prefix + between, len(prefix) + len(between) - 1, between)
            yield Term(one, pick, kept is not sides, len(prefix))


class Next(Sentence):
    """log p(connective | left), the negative of its surprisal."""

    name: ClassVar[str] = "next"
    favours_short: ClassVar[bool] = True
    reads_right: ClassVar[bool] = False


class Infill:
    """A pass's ids are the encoder's. The decoder gets its start token, the sentinel and the pass's targets."""

    name: ClassVar[str] = "infill"
    family: ClassVar[Family] = ENCODER_DECODER
    favours_short: ClassVar[bool] = True

    def __init__(self, words: GapTokenizer) -> None:
        self._tokenizer = words
        self._opening, self._closing = sentinels(words.tokenizer, words.model_name)
        self._start, self._end = frame(words)
        self._steps = lru_cache(1024)(self._plan)

    def _plan(self, fillings: Fillings) -> list[tuple[Ids, Pick]]:
        wanted: Wanted = {(): {}} if fillings.at_gap else {}
        for column, ids in fillings.tokens.items():
            wanted.setdefault(ids, {})[column] = self._closing
        return _steps(wanted)

    def terms(self, sides: Sides, fillings: Fillings) -> Iterator[Term]:
        left, right = kept = trim(sides, self._tokenizer.room - 1)
        if self._opening in left + right:  # only where the tokenizer does not know it as special
            sentinel = self._tokenizer.tokenizer.decode([self._opening])
            raise InputError(f"A text holds {sentinel}, which {self._tokenizer.model_name} takes for a gap. Remove it.")
        ids = (*self._start, *left, self._opening, *right, *self._end)
        for targets, pick in self._steps(fillings):
            one = Pass(ids, 1 + len(targets), targets)
            yield Term(one, pick, kept is not sides, len(ids))


class AskCausal(Sentence):
    """`asking.ask` makes the passes of this and of `AskSeq2Seq`."""

    name: ClassVar[str] = ASK


class AskSeq2Seq(AskCausal):
    family: ClassVar[Family] = ENCODER_DECODER


METHODS: list[type[Method]] = [Mask, SpanMask, Sentence, Next, Infill, AskCausal, AskSeq2Seq]


def choose_method(name: str | None, family: Family, model: str) -> type[Method]:
    possible = {method.name: method for method in METHODS if method.family == family}
    if name is not None and name not in (names := {method.name for method in METHODS}):
        raise unknown_name("method", name, sorted(names))
    if name is not None and name not in possible:
        raise InputError(
            f"{model} is {family.name}, and cannot do the method {name}. Choose from: {', '.join(possible)}."
        )
    return possible[name or next(iter(possible))]
