"""The fast path for causal LMs: a batch runs as one row, in which tokens that begin several texts stand once.

The model's own modules do all the work but attention, the only step in which tokens meet. So it serves quantised
models, adapters and models in training too.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from ..passes import Pass
from . import hardware
from .linear import Linear, Maker, Weights, fastest
from .plain import probe_ids
from .vocabulary import Backend, Output, VocabularyHead, input_device

# These take their positions from `position_ids`, mix tokens only in attention, and tell it of any sliding window.
# Each is tested against its own forward pass.
_TYPES = (
    "cohere gemma gemma2 gemma3_text gpt2 gpt_neox granite llama mistral mixtral olmo olmo2 olmo3 opt phi phi3 "
    "qwen2 qwen3 qwen3_moe smollm3 starcoder2"
)
SHARING_TYPES = frozenset(_TYPES.split())
_ATTENTION = "connectives_tree"

_QUERIES = 256  # of a long branch at a time, which bounds the masks
_PAIRS = 2**21  # of queries and keys in one call
_KEYS = 2**13


def _attention(
    _module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, tree: "Tree", **options: Any
) -> tuple[Tensor, None]:
    packed = (one[0].transpose(0, 1) for one in (query, key, value))
    scale, window, cap = (options.get(name) for name in ("scaling", "sliding_window", "softcap"))
    return tree.attend(*packed, scale=scale, window=window, cap=cap)[None], None


class SharedPrefix:
    def __init__(self, model: Any, tokenizer: Any, linear: Maker) -> None:
        transformers.AttentionInterface.register(_ATTENTION, _attention)
        self._head = VocabularyHead(
            model, {"input_ids": torch.tensor([probe_ids(tokenizer)[:1]], device=input_device(model))}, linear
        )

    def __call__(self, passes: Sequence[Pass]) -> Output:
        tree = Tree([one.ids for one in passes])
        ids, positions = (torch.tensor([row], device=self._head.device) for row in (tree.tokens, tree.positions))
        with _tree_attention(self._head.model.config):
            states = self._head.states(input_ids=ids, position_ids=positions, tree=tree)
        paths = [
            path[one.position - len(one.targets) : one.position + 1]
            for one, path in zip(passes, tree.paths, strict=True)
        ]
        return self._head.read(passes, states[0], paths)


@contextmanager
def _tree_attention(config: Any) -> Iterator[None]:
    usual, config._attn_implementation = config._attn_implementation, _ATTENTION
    try:
        yield
    finally:
        config._attn_implementation = usual


class _Prepared(torch.nn.Module):
    def __init__(self, linear: Linear) -> None:
        super().__init__()
        self._linear = linear

    def forward(self, x: Tensor) -> Tensor:
        return self._linear(x)


def prepared_shared_prefix(model: Any, tokenizer: Any) -> Backend | None:
    """For a model that is ours to change. Its linear layers give way, one by one, to the fastest for this CPU."""
    backend = shared_prefix(model, tokenizer, fastest)
    usual = model.device.type == "cpu" and getattr(model.config, "quantization_config", None) is None
    if backend is None or not usual or not hardware.faster_with_onednn(model.dtype):
        return backend
    for name in [name for name, _ in model.base_model.named_modules()]:
        layer = model.base_model.get_submodule(name)
        if type(layer) in (torch.nn.Linear, transformers.Conv1D):
            weight = layer.weight if type(layer) is torch.nn.Linear else layer.weight.T
            model.base_model.set_submodule(name, _Prepared(fastest(Weights(weight, layer.bias))))
    return backend


def shared_prefix(model: Any, tokenizer: Any, linear: Maker = Linear) -> Backend | None:
    """None for a model that might compute something else this way."""
    config = model.config
    rope = getattr(config, "rope_parameters", None) or {}
    ropes = [rope, *(one for one in rope.values() if isinstance(one, dict))]
    safe = (
        config.model_type in SHARING_TYPES
        and type(model).__module__.startswith("transformers.models.")
        and getattr(config, "is_causal", None) is not False
        and not getattr(config, "use_bidirectional_attention", False)
        # These change with the longest text in a call.
        and not any(one.get("rope_type") in ("dynamic", "longrope") for one in ropes)
    )
    return SharedPrefix(model, tokenizer, linear) if safe else None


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
