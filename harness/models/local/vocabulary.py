"""A backend's output, and the way from a decoder's states to log-probabilities over the vocabulary."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from ..passes import Pass
from .architectures import runs_only_whole
from .linear import Linear, Maker, Weights

_CPU_LOGITS, _GPU_LOGITS = 2**22, 2**27  # computed at once
_CPU_BLOCK = 2**19
_PRECISE = 8  # so many of a position's largest logits are computed again in float32


class Output(NamedTuple):
    """A row for each pass, at the position that it reads."""

    vectors: Tensor
    logits: Tensor
    lead: Tensor | None = None
    """The summed log-probabilities of each pass's targets, if any pass has some."""


class Backend(Protocol):
    def __call__(self, passes: Sequence[Pass]) -> Output:
        """Run a batch, whose passes come in the order of `passes.rounds`."""


def input_device(model: Any) -> torch.device:
    """Where a model takes its input. Weights that a device map put on disk say that they are on `meta`."""
    device: torch.device = model.device
    if device.type != "meta":
        return device
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


class VocabularyHead:
    """The model's own vocabulary projection, and whatever it does after it, such as capping or scaling the logits.

    `probe` is a small input with one text. `linear` multiplies the vocabulary with many states at once.
    """

    def __init__(self, model: Any, probe: dict[str, Any], linear: Maker = Linear) -> None:
        self.model, self.device, self._linear = model, input_device(model), linear
        self._probe, self._projection = probe, model.get_output_embeddings()
        calls: list[tuple[Tensor, Tensor]] = []
        with ExitStack() as hooks:
            if self._projection is not None:
                hooks.enter_context(
                    self._projection.register_forward_hook(lambda _, given, out: calls.append((given[0], out.clone())))
                )
            logits = self._run(probe)
        # Otherwise the model gives all its logits, and they stand in for the states.
        self.separable = not runs_only_whole(model) and len(calls) == 1 and calls[0][0].shape[:-1] == logits.shape[:-1]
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
        """A path has the rows of `states` for a pass's targets and, last, for its position."""
        ends, places = torch.tensor([path[-1] for path in paths]).unique(return_inverse=True)
        none = ends[:0]
        logits = torch.cat([self._logits(states[some], none, none) for some in ends.split(self._rows)])
        lead = torch.zeros(len(passes), dtype=torch.float64)  # float32 would drift over hundreds of tokens
        if wanted := [
            (number, row, token)
            for number, (one, path) in enumerate(zip(passes, paths, strict=True))
            for row, token in zip(path[:-1], one.targets, strict=True)
        ]:
            owners, rows, tokens = torch.tensor(wanted).T
            distinct, rows = rows.unique(return_inverse=True)
            log_probs = self._by_vocabulary if self._bare and is_plain(self._projection) else self._by_position
            lead.index_add_(0, owners, log_probs(states[distinct], rows, tokens).cpu().double())
        vectors = states[ends[places], : None if self.separable else 0]
        return Output(vectors, logits[places], lead.float().to(self.device))

    def _by_position(self, states: Tensor, rows: Tensor, tokens: Tensor) -> Tensor:
        """The log-probability of each token at its row, from the model's logits for a few rows at a time."""
        result = torch.empty(len(rows), device=self.device)
        for first in range(0, len(states), self._rows):
            here = (rows >= first) & (rows < first + self._rows)
            logits = self._logits(states[first : first + self._rows], rows[here] - first, tokens[here])
            result[here] = logits.log_softmax(dim=1)[rows[here] - first, tokens[here]]
        return result

    def _by_vocabulary(self, states: Tensor, rows: Tensor, tokens: Tensor) -> Tensor:
        """The same from a few tokens' logits at a time, which reads the weight once and stays in the CPU's cache."""
        weight, bias = self._projection.weight, self._projection.bias
        states = states.to(weight)
        chosen = _exact(self._projection, states[rows], tokens)
        # Taken off before the product is rounded, so that the logits which matter are small and keep their precision.
        shift = states.new_zeros(len(states)).index_put_((rows,), chosen.to(states.dtype))
        against_states = self._linear(Weights(states, -shift))
        size = max(256, (_CPU_BLOCK if weight.is_cpu else _GPU_LOGITS) // len(states))
        totals = []
        for first in range(0, len(weight), size):
            logits = against_states(weight[first : first + size]).float()
            if bias is not None:
                logits += bias[first : first + size, None]
            most = logits.amax(dim=0)
            totals.append(logits.sub_(most).exp_().sum(dim=0).log_().add_(most))
        return chosen - shift[rows] - torch.stack(totals).logsumexp(dim=0)[rows]

    def _logits(self, states: Tensor, rows: Tensor, tokens: Tensor) -> Tensor:
        if not self.separable:
            return states.float()
        with ExitStack() as hooks:
            if is_plain(self._projection) and self._projection.weight.dtype != torch.float32:
                hooks.enter_context(self._projection.register_forward_hook(partial(_precise, rows, tokens)))
            if self._bare:
                logits: Tensor = self._projection(states[None])
            else:
                hooks.enter_context(self._projection.register_forward_pre_hook(lambda *_: (states[None],)))
                logits = self._run(self._probe)
        return logits[0].to(self.device, torch.float32)


def is_plain(projection: Any) -> bool:
    """Whether its weight is all there is to it: not adapted, quantised or on disk."""
    return (
        type(projection) is torch.nn.Linear
        and type(projection.weight) is torch.nn.Parameter
        and projection.weight.is_floating_point()
        and not projection.weight.is_meta
    )


def _exact(projection: Any, states: Tensor, tokens: Tensor) -> Tensor:
    """A token's logit for each state, in float32."""
    weights = projection.weight[tokens].float()
    logits: Tensor = (states.to(weights) * weights).sum(dim=1)
    return logits if projection.bias is None else logits + projection.bias[tokens]


def _precise(rows: Tensor, tokens: Tensor, projection: Any, given: tuple[Tensor], output: Tensor) -> Tensor:
    """bfloat16 rounds GPT-2's logits to steps of 0.5, and a sentence would add up that error from every token."""
    logits = output[0].float()
    likeliest = logits.topk(min(_PRECISE, logits.shape[1]), sorted=False).indices.cpu()
    rows = torch.cat([rows, torch.arange(len(logits)).repeat_interleave(likeliest.shape[1])])
    tokens = torch.cat([tokens, likeliest.flatten()])
    logits[rows, tokens] = _exact(projection, given[0][0, rows], tokens)
    return logits[None]
