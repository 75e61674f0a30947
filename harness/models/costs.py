"""Count what scoring would cost, without doing it.

While `counting` is on, whatever would compute, send or store a score reports it here, and gives a placeholder.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass
class Cost:
    """One model's work on one task. `tokens` are those of the work that is not cached."""

    task: str
    model: str
    rows: int
    unit: str
    """What `needed` and `cached` count: passes, requests or texts."""
    needed: int = 0
    cached: int = 0
    tokens: int = 0


@dataclass
class Tally:
    """The costs so far. `task` and `rows` say what is being counted now."""

    task: str = ""
    rows: int = 0
    costs: dict[tuple[str, str], Cost] = field(default_factory=dict)
    _seen: set[int] = field(default_factory=set)
    _random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def placeholders(self, *shape: int) -> NDArray[np.float32]:
        """Give numbers in place of log-probabilities. They vary, since a task may refuse scores that are all alike."""
        return -1 - self._random.random(shape, np.float32)

    def add(self, model: str, unit: str, tokens: int, cached: bool = False, entry: Hashable = None) -> None:
        """Count one pass, request or text. Work for one `entry` of a cache is done only once in a run."""
        if entry is not None and hash(entry) in self._seen:
            return
        self._seen.add(hash(entry))
        cost = self.costs.setdefault((self.task, model), Cost(self.task, model, self.rows, unit))
        cost.needed += 1
        cost.cached += cached
        cost.tokens += 0 if cached else tokens


TALLY: ContextVar[Tally | None] = ContextVar("tally", default=None)


@contextmanager
def counting() -> Iterator[Tally]:
    """Have all models count their work in place of doing it."""
    token = TALLY.set(tally := Tally())
    try:
        yield tally
    finally:
        TALLY.reset(token)


def estimated_tokens(text: str) -> int:
    """Guess a text's tokens where the tokenizer is unknown, as one for four bytes."""
    return 1 + len(text.encode()) // 4
