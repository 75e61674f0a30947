"""What a method is."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from connectives.harness.scoring.families import Family
from connectives.harness.scoring.passes import Pass, Tokens
from connectives.harness.scoring.tokens import Encoder, Gap, Sides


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


class Method(Protocol):
    name: ClassVar[str]
    family: ClassVar[Family]
    favours_short: ClassVar[bool]
    """Whether a connective with more tokens is at a disadvantage."""

    def __init__(self, encoder: Encoder) -> None: ...

    def count(self, gap: Gap, question: Question) -> int:
        """How many terms the gap has, without tokenising it. Raises for a connective that cannot be spelt."""

    def terms(self, gap: Gap, sides: Sides, question: Question) -> Iterator[Term]: ...
