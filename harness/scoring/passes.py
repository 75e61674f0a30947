"""A forward pass, what is read from it, and how passes are batched."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TOP = 5  # every reading keeps this many of the likeliest tokens

Tokens = NDArray[np.int32]
Floats = NDArray[np.float32]


class Pass(NamedTuple):
    """The model's input, and the position that is read.

    `targets` are tokens that the positions just before it must give. Their log-probabilities are added to what is read.
    """

    ids: tuple[int, ...]
    position: int
    targets: tuple[int, ...] = ()


class Request(NamedTuple):
    """A pass and what is wanted from it. `tokens` is sorted."""

    input: Pass
    tokens: Tokens
    vector: bool


@dataclass(frozen=True)
class Reading:
    """What one pass gave. `tokens` is sorted, and `vector` is empty unless it was asked for."""

    tokens: Tokens
    log_probs: Floats
    top_tokens: Tokens
    top_log_probs: Floats
    vector: Floats

    def answers(self, request: Request) -> bool:
        has_tokens = np.array_equal(request.tokens, self.tokens) or np.isin(request.tokens, self.tokens).all()
        return bool(has_tokens) and (self.vector.size > 0 or not request.vector)

    def take(self, tokens: Tokens) -> Floats:
        return self.log_probs[np.searchsorted(self.tokens, tokens)]

    def extended(self, newer: "Reading") -> "Reading":
        """This reading plus what only the newer has, so that a score once given never moves."""
        tokens, first = np.unique(np.concatenate([self.tokens, newer.tokens]), return_index=True)
        log_probs = np.concatenate([self.log_probs, newer.log_probs])[first]
        vector = self.vector if self.vector.size else newer.vector
        return replace(self, tokens=tokens, log_probs=log_probs, vector=vector)


def rounds(requests: Sequence[Request], budget: int, processes: int) -> list[list[list[Request]]]:
    """Rounds of one batch for each process, sorted by length, all within one text of the same number of tokens.

    The longest come first, so that a lack of memory shows at once. A batch may be empty.
    """
    ordered = sorted(requests, key=lambda request: -len(request.input.ids))
    starts = [0, *accumulate(len(request.input.ids) for request in ordered)]
    total = starts.pop()
    count = math.ceil(total / (budget * processes)) * processes
    batches: list[list[Request]] = [[] for _ in range(count)]
    for request, start in zip(ordered, starts, strict=True):
        batches[start * count // total].append(request)
    return [batches[first : first + processes] for first in range(0, count, processes)]
