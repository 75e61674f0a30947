"""From a decoder's states to log-probabilities, a few positions at a time."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import Tensor

from connectives.harness.scoring.backends.base import Output, input_device
from connectives.harness.scoring.passes import Pass

_CPU_LOGITS, _GPU_LOGITS = 2**23, 2**27  # held at once
_PRECISE = 8  # so many of a position's largest logits are computed again in float32


class Head:
    """The model's own vocabulary projection, and whatever it does after it, such as capping or scaling the logits.

    `probe` is a small input with one text.
    """

    def __init__(self, model: Any, probe: dict[str, Any]) -> None:
        self.model, self.device = model, input_device(model)
        self._probe, self._projection = probe, model.get_output_embeddings()
        calls: list[tuple[Tensor, Tensor]] = []
        with ExitStack() as hooks:
            hooks.enter_context(torch.no_grad())
            if self._projection is not None:
                hooks.enter_context(
                    self._projection.register_forward_hook(lambda _, given, out: calls.append((given[0], out.clone())))
                )
            logits = self._run(probe)
        # Otherwise the model gives all its logits, and they stand in for the states.
        self.separable = len(calls) == 1 and calls[0][0].shape[:-1] == logits.shape[:-1]
        self._bare = self.separable and torch.equal(calls[0][1].to(logits), logits)
        self._rows = max(1, (_CPU_LOGITS if self.device.type == "cpu" else _GPU_LOGITS) // logits.shape[-1])

    def _run(self, inputs: dict[str, Any]) -> Tensor:
        logits: Tensor = self.model(**inputs, use_cache=False, return_dict=True).logits
        return logits

    def states(self, **inputs: Any) -> Tensor:
        """What the projection would be given at each position."""
        if not self.separable:
            return self._run(inputs)
        found = []

        def keep(_module: Any, given: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            found.append(given[0])
            return (given[0][:1, :1], *given[1:])

        with self._projection.register_forward_pre_hook(keep):
            self._run(inputs)
        return found[0].to(self.device)

    def read(self, passes: Sequence[Pass], states: Tensor, paths: Sequence[Sequence[int]]) -> Output:
        """A path has the rows of `states` for a pass's targets and, last, for its position. A row is projected once."""
        uses: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for number, (one, path) in enumerate(zip(passes, paths, strict=True)):
            for row, token in zip(path[:-1], one.targets, strict=True):
                uses[row].append((number, token))
        ends = [path[-1] for path in paths]
        rows = list(dict.fromkeys([*ends, *uses]))
        kept, places = [], {row: place for place, row in enumerate(rows)}
        lead = torch.zeros(len(passes))
        distinct = len(set(ends))
        size = -(-len(rows) // -(-len(rows) // self._rows))  # in equal parts
        for first in range(0, len(rows), size):
            some = rows[first : first + size]
            wanted = [(place, *use) for place, row in enumerate(some) for use in uses.get(row, ())]
            place, owner, tokens = torch.tensor(wanted, dtype=torch.long).reshape(-1, 3).T
            logits = self._logits(states[some], place, tokens)
            if first < distinct:
                kept.append(logits[: distinct - first].clone())
            chosen, most = logits[place, tokens], logits.amax(dim=1, keepdim=True)
            totals = logits.sub_(most).exp_().sum(dim=1).log_() + most[:, 0]
            lead.index_add_(0, owner, (chosen - totals[place]).cpu())
        vectors = states[ends] if self.separable else states[ends, :0]
        return Output(vectors, torch.cat(kept)[[places[row] for row in ends]], lead.to(self.device))

    def _logits(self, states: Tensor, rows: Tensor, tokens: Tensor) -> Tensor:
        if not self.separable:
            return states.float()
        with ExitStack() as hooks:
            if _rounds(self._projection):
                hooks.enter_context(self._projection.register_forward_hook(partial(_precise, rows, tokens)))
            if self._bare:
                logits: Tensor = self._projection(states[None])
            else:
                hooks.enter_context(self._projection.register_forward_pre_hook(lambda *_: (states[None],)))
                logits = self._run(self._probe)
        return logits[0].to(self.device, torch.float32)


def _rounds(projection: Any) -> bool:
    plain = type(projection) is torch.nn.Linear and not projection.weight.is_meta
    return plain and projection.weight.dtype in (torch.bfloat16, torch.float16)


def _precise(rows: Tensor, tokens: Tensor, projection: Any, given: tuple[Tensor], output: Tensor) -> Tensor:
    """bfloat16 rounds GPT-2's logits to steps of 0.5, and a sentence would add up that error from every token."""
    logits = output[0].float()
    likeliest = logits.topk(min(_PRECISE, logits.shape[1]), sorted=False).indices.cpu()
    rows = torch.cat([rows, torch.arange(len(logits)).repeat_interleave(likeliest.shape[1])])
    tokens = torch.cat([tokens, likeliest.flatten()])
    again = (given[0][0, rows].to(logits) * projection.weight[tokens].float()).sum(dim=1)
    logits[rows, tokens] = again if projection.bias is None else again + projection.bias[tokens]
    return logits[None]
