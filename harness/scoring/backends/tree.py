"""Token sequences as a prefix tree, and causal attention along its paths."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_QUERIES = 256  # of a long branch at a time, which bounds the masks
_PAIRS = 2**21  # of queries and keys in one call
_KEYS = 2**13


class _Branch(NamedTuple):
    """The last `new` nodes of `path` attend to all of it."""

    path: list[int]
    new: int


class _Block(NamedTuple):
    """Branches of similar size, padded to one shape."""

    queries: Tensor
    keys: Tensor
    depths: Tensor
    """Each query's position in its text."""


class Tree:
    """A node for each distinct prefix of the sequences, with its last token and that token's position."""

    def __init__(self, sequences: Sequence[Sequence[int]]) -> None:
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.paths: list[list[int]] = []
        """The nodes of each sequence."""
        children: dict[tuple[int, int], int] = {}
        branches = []
        for sequence in sequences:
            path, node, before = [], -1, len(self.tokens)
            for position, token in enumerate(sequence):
                node = children.setdefault((node, token), len(self.tokens))
                if node == len(self.tokens):
                    self.tokens.append(token)
                    self.positions.append(position)
                path.append(node)
            self.paths.append(path)
            for first in range(len(path) - (len(self.tokens) - before), len(path), _QUERIES):
                end = min(first + _QUERIES, len(path))
                branches.append(_Branch(path[:end], end - first))
        self._blocks, self._places, count = [], torch.empty(len(self.tokens), dtype=torch.long), 0
        for similar in _similar(branches):
            self._blocks.append(block := _block(similar))
            # A short branch repeats its last query, so any of the copies may win.
            self._places[block.queries.flatten()] = torch.arange(count, count + block.queries.numel())
            count += block.queries.numel()
        self._ready: dict[tuple[torch.device, int | None], list[tuple[Tensor, Tensor, Tensor]]] = {}

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, *, scale: float | None, window: int | None, cap: float | None
    ) -> Tensor:
        """All are nodes by heads by channels. There may be fewer heads of keys and values than of queries."""
        if (query.device, window) not in self._ready:
            self._ready[query.device, window] = [_with_mask(block, window, query.device) for block in self._blocks]
        self._places = self._places.to(query.device)
        results = []
        for queries, keys, mask in self._ready[query.device, window]:
            q, k, v = [
                one.index_select(0, nodes.flatten()).unflatten(0, nodes.shape).transpose(1, 2)
                for one, nodes in ((query, queries), (key, keys), (value, keys))
            ]
            if cap:
                result = _capped(q, k, v, mask, scale or q.shape[-1] ** -0.5, cap)
            else:
                grouped = query.shape[1] != key.shape[1]
                result = functional.scaled_dot_product_attention(q, k, v, mask, scale=scale, enable_gqa=grouped)
            results.append(result.transpose(1, 2).flatten(0, 1))
        return torch.cat(results).index_select(0, self._places)


def _capped(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float, cap: float) -> Tensor:
    """Gemma 2's attention, whose scores level off at `cap`."""
    key, value = (one.repeat_interleave(query.shape[1] // key.shape[1], dim=1) for one in (key, value))
    scores = (query @ key.mT).float().mul_(scale / cap).tanh_().mul_(cap).masked_fill_(~mask, -torch.inf)
    return scores.softmax(dim=-1).to(value.dtype) @ value


def _similar(branches: list[_Branch]) -> Iterator[list[_Branch]]:
    some: list[_Branch] = []
    longest = 0
    for branch in sorted(branches, key=lambda one: -one.new):
        keys = (len(some) + 1) * max(longest, len(branch.path))
        if some and (2 * branch.new < some[0].new or keys > _KEYS or keys * some[0].new > _PAIRS):
            yield some
            some, longest = [], 0
        some.append(branch)
        longest = max(longest, len(branch.path))
    yield some


def _block(branches: list[_Branch]) -> _Block:
    longest = max(len(branch.path) for branch in branches)
    keys = torch.tensor([path + path[-1:] * (longest - len(path)) for path, _ in branches])
    lengths, new = torch.tensor([(len(path), new) for path, new in branches]).T[:, :, None]
    depths = torch.minimum(lengths - new + torch.arange(branches[0].new), lengths - 1)
    return _Block(keys.gather(1, depths), keys, depths)


def _with_mask(block: _Block, window: int | None, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    behind = block.depths.to(device)[:, None, :, None] - torch.arange(block.keys.shape[1], device=device)
    mask = (behind >= 0) if window is None else (behind >= 0) & (behind < window)
    return block.queries.to(device), block.keys.to(device), mask
