"""A dry run: count what scoring would cost, without doing it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .base import Model, Scores, Work
from .gaps import Text


@dataclass
class Cost:
    """One model's work on one task. `tokens` counts only the work that is not cached."""

    task: str
    model: str
    rows: int
    unit: str
    """What `needed` and `cached` count: passes, requests or texts."""
    needed: int = 0
    cached: int = 0
    tokens: int = 0


def add_up(steps: Iterable[tuple[str, str, int, Iterable[Work]]]) -> list[Cost]:
    """Sum the work of a run's steps. A step has a task's name, a model's name, the task's rows and the work."""
    costs: dict[tuple[str, str], Cost] = {}
    seen = set[int]()
    for task, model, rows, work in steps:
        for unit, tokens, cached, entry, _ in work:
            if entry is None or hash(entry) not in seen:
                seen.add(hash(entry))
                cost = costs.setdefault((task, model), Cost(task, model, rows, unit))
                cost.needed += 1
                cost.cached += cached
                cost.tokens += 0 if cached else tokens
    return list(costs.values())


def multiplications_left(work: Iterable[Work]) -> int | None:
    """Sum what the work takes that is not cached. None if some of it is not a local model's."""
    left = {one.entry or place: one.multiplications for place, one in enumerate(work) if not one.cached}
    return sum(left.values()) if all(left.values()) else None


class WorkRecorder(Model):
    """Stands in for a model in code whose outcome is thrown away, and notes the work that the code asks for."""

    def __init__(self, model: Model) -> None:
        self._model, self.name, self.method = model, model.name, model.method
        self.recorded: list[Work] = []

    def spell(self, connective: str) -> list[str] | None:
        return self._model.spell(connective)

    def read(self, texts: Iterable[Text], connectives: Iterable[str], **extras: Any) -> Scores:
        texts, connectives = list(texts), list(connectives)
        self.recorded += self._model.work(texts, connectives, **extras)
        # The placeholders differ, since a task may refuse scores that are all alike.
        placeholders = np.linspace(-2, -1, len(texts) * len(connectives)).reshape(len(texts), -1) ** 3
        return Scores(placeholders, np.zeros(len(texts), np.bool_), vectors=placeholders.astype(np.float32))
