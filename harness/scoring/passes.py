"""A forward pass, what is read from it, and how passes are batched."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TOP = 5  # every reading keeps this many of the likeliest tokens
_BUNDLE_TOKENS = 16_384  # after so many, a prefix is computed again, which bounds the memory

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
    shared: int = 0
    """As in `Term`."""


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


def rounds(
    requests: Sequence[Request], budget: int, processes: int, by_prefix: bool = False
) -> list[list[list[Request]]]:
    """Rounds of one batch for each process, all within one text of the same number of tokens. A batch may be empty.

    Passes that share their first ids stay together, and those ids count once. The longest come first, so that a lack
    of memory shows at once, unless `by_prefix` makes neighbours of the texts that begin alike.
    """

    def order(request: Request) -> tuple[Any, ...]:
        length, prefix = -len(request.input.ids), request.input.ids[: request.shared]
        return (prefix, length) if by_prefix else (length, prefix)

    bundles = list(_bundles(sorted(requests, key=order), budget))
    starts = [0, *accumulate(tokens for _, tokens in bundles)]
    total = starts.pop()
    count = math.ceil(total / (budget * processes)) * processes
    batches: list[list[Request]] = [[] for _ in range(count)]
    for (bundle, _), start in zip(bundles, starts, strict=True):
        batches[start * count // total] += bundle
    batches.sort(key=lambda batch: not batch)  # a large bundle leaves some empty, which would idle a process
    return [batches[first : first + processes] for first in range(0, count, processes) if batches[first]]


def _bundles(ordered: Sequence[Request], budget: int) -> Iterator[tuple[list[Request], int]]:
    """Requests that no batch may part, and how many tokens they cost."""
    for prefix, alike in groupby(ordered, key=lambda request: request.input.ids[: request.shared]):
        # A short prefix is cheap to repeat, and thousands of texts may have it.
        most = min(max(budget, 32 * len(prefix)), _BUNDLE_TOKENS) if prefix else 0
        bundle: list[Request] = []
        tokens = 0
        for request in alike:
            own = max(len(request.input.ids) - len(prefix), 1 + len(request.input.targets))
            if bundle and tokens + own > most:
                yield bundle, len(prefix) + tokens
                bundle, tokens = [], 0
            bundle.append(request)
            tokens += own
        yield bundle, len(prefix) + tokens
