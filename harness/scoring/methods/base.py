"""What a method is."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from connectives.harness.scoring.families import Family
from connectives.harness.scoring.passes import Pass, Tokens
from connectives.harness.scoring.tokens import Anchor, Encoder, Gap, Sides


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

    def __init__(self, encoder: Encoder) -> None: ...

    def count(self, gap: Gap, question: Question) -> int:
        """How many terms the gap has, without tokenising it. Raises for a connective that cannot be spelt."""

    def terms(self, gap: Gap, sides: Sides, question: Question) -> Iterator[Term]: ...


Wanted = dict[tuple[int, ...], dict[int, int]]
"""For each filling of the gap, the token that each column reads."""


def as_arrays(tokens: dict[int, int]) -> tuple[NDArray[np.intp], Tokens]:
    return np.array(list(tokens), np.intp), np.array(list(tokens.values()), np.int32)


def spellings(encoder: Encoder, anchor: Anchor, question: Question) -> list[tuple[int, ...]]:
    return [
        encoder.bare_entry(word) if word in question.bare_entries else encoder.spell(word, anchor)
        for word in question.connectives
    ]


def frame(encoder: Encoder) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The tokens that the tokenizer puts before and after a text."""
    framed, [word] = encoder.tokenizer("a")["input_ids"], encoder.encode(["a"])
    start = next(index for index in range(len(framed)) if framed[index : index + len(word)] == word)
    return tuple(framed[:start]), tuple(framed[start + len(word) :])
