"""The fast path for causal LMs: a batch runs as one row, in which tokens that begin several texts stand once.

The model's own modules do all the work but attention, the only step in which tokens meet. So it serves quantised
models, adapters and models in training too.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from torch import Tensor

from connectives.harness.scoring import hardware
from connectives.harness.scoring.backends.base import Backend, Output, input_device
from connectives.harness.scoring.backends.causal import probe_ids
from connectives.harness.scoring.backends.head import Head
from connectives.harness.scoring.backends.linear import Linear, Weights, fastest
from connectives.harness.scoring.backends.tree import Tree
from connectives.harness.scoring.passes import Pass

# These take their positions from `position_ids`, mix tokens only in attention, and tell it of any sliding window.
# Each is tested against its own forward pass.
_TYPES = (
    "cohere gemma gemma2 gemma3_text gpt2 gpt_neox granite llama mistral mixtral olmo olmo2 olmo3 opt phi phi3 "
    "qwen2 qwen3 qwen3_moe smollm3 starcoder2"
)
KNOWN = frozenset(_TYPES.split())
_ATTENTION = "connectives_tree"


def _attention(
    _module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, tree: Tree, **options: Any
) -> tuple[Tensor, None]:
    packed = (one[0].transpose(0, 1) for one in (query, key, value))
    scale, window, cap = (options.get(name) for name in ("scaling", "sliding_window", "softcap"))
    return tree.attend(*packed, scale=scale, window=window, cap=cap)[None], None


class SharedPrefix:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        transformers.AttentionInterface.register(_ATTENTION, _attention)
        self._head = Head(model, {"input_ids": torch.tensor([probe_ids(tokenizer)[:1]], device=input_device(model))})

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
    backend = shared_prefix(model, tokenizer)
    usual = model.device.type == "cpu" and getattr(model.config, "quantization_config", None) is None
    if backend is None or not usual or not hardware.faster_with_onednn(model.dtype):
        return backend
    for name in [name for name, _ in model.base_model.named_modules()]:
        layer = model.base_model.get_submodule(name)
        if type(layer) in (torch.nn.Linear, transformers.Conv1D):
            weight = layer.weight if type(layer) is torch.nn.Linear else layer.weight.T
            model.base_model.set_submodule(name, _Prepared(fastest(Weights(weight, layer.bias))))
    return backend


def shared_prefix(model: Any, tokenizer: Any) -> Backend | None:
    """None for a model that might compute something else this way."""
    config = model.config
    rope = getattr(config, "rope_parameters", None) or {}
    ropes = [rope, *(one for one in rope.values() if isinstance(one, dict))]
    safe = (
        config.model_type in KNOWN
        and type(model).__module__.startswith("transformers.models.")
        and getattr(config, "is_causal", None) is not False
        and not getattr(config, "use_bidirectional_attention", False)
        # These change with the longest text in a call.
        and not any(one.get("rope_type") in ("dynamic", "longrope") for one in ropes)
    )
    return SharedPrefix(model, tokenizer) if safe else None
