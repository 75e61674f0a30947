"""The path for any causal LM: its own forward pass over each text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.backends.base import Output, input_device
from connectives.harness.scoring.backends.head import Head
from connectives.harness.scoring.passes import Pass

_TOKENS = 2048  # in one call. A batch was measured without its repeated prefixes.


class CausalForward:
    """Only equally long texts share a call, since some models' positions depend on the longest."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._head = Head(model, _inputs([probe_ids(tokenizer)], input_device(model)))
        self._check_direction(probe_ids(tokenizer))

    def _check_direction(self, ids: list[int]) -> None:
        """transformers also loads CPM-Ant, encoders and diffusion models as causal. They would see the answer."""
        with torch.no_grad():
            states = self._head.states(
                **_inputs([ids, [*ids[:2], *ids[:1:-1]], [*ids[:2], *ids[:-2]]], self._head.device)
            )
        before = states[:, :2].float()
        if (before - before[0]).norm() > max(1e-3, 4 * torch.finfo(states.dtype).eps) * before.norm():
            raise InputError(
                f"This {type(self._head.model).__name__} lets a token see those after it, so it gives no probability "
                "of a next word. Choose a model that reads from left to right, or a masked one."
            )

    def __call__(self, passes: Sequence[Pass]) -> Output:
        by_length = defaultdict(list)
        for number, one in enumerate(passes):
            by_length[len(one.ids)].append(number)
        order, parts = [], []
        for length, numbers in by_length.items():
            size = max(1, _TOKENS // length) if self._head.separable else 1
            for first in range(0, len(numbers), size):
                order += (some := numbers[first : first + size])
                parts.append(self._equally_long([passes[number] for number in some], length))
        back = torch.tensor(order).argsort()
        return Output(*(torch.cat(tensors)[back] for tensors in zip(*parts, strict=True)))

    def _equally_long(self, passes: list[Pass], length: int) -> Output:
        states = self._head.states(**_inputs([one.ids for one in passes], self._head.device))
        ends = [row * length + one.position for row, one in enumerate(passes)]
        paths = [range(end - len(one.targets), end + 1) for end, one in zip(ends, passes, strict=True)]
        return self._head.read(passes, states.flatten(0, 1), paths)


def probe_ids(tokenizer: Any) -> list[int]:
    """A few ordinary tokens, whatever the language."""
    return [len(tokenizer) * tenth // 10 for tenth in range(3, 8)]


def _inputs(rows: Sequence[Sequence[int]], device: torch.device) -> dict[str, Any]:
    ids = torch.tensor(rows, device=device)
    return {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
