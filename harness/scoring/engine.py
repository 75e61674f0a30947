"""One model on one device, answering batches of requests."""

import logging
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.checkpoint import Checkpoint
from connectives.harness.scoring.general import GeneralForward
from connectives.harness.scoring.packed import Forward, packed_forward
from connectives.harness.scoring.passes import TOP, Reading, Request

log = logging.getLogger(__name__)

_GPU_TOKENS = 16_384
_CPU_TOKENS = 1_024  # beyond this, multiplying gets no faster and the allocator starts to fault pages
_CPU_MULTIPLICATIONS = 4e11  # a few seconds on two cores: a kill loses one batch


class _PreciseLogits:
    """Computes the wanted logits again in float32: bfloat16 rounds them to steps of up to 0.25, which makes ties."""

    tokens: torch.Tensor

    def __call__(self, projection: torch.nn.Linear, inputs: tuple[torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
        bias = None if projection.bias is None else projection.bias[self.tokens].float()
        logits = logits.float()
        logits[..., self.tokens] = torch.nn.functional.linear(
            inputs[0].float(), projection.weight[self.tokens].float(), bias
        )
        return logits


class Engine:
    """The weights are loaded when the first batch comes, so a fully cached run never loads them."""

    def __init__(self, checkpoint: Checkpoint, dtype: str, device: str) -> None:
        self.checkpoint, self.dtype, self.device = checkpoint, dtype, device
        self._most_tokens = float("inf")
        self._precise = _PreciseLogits()

    @property
    def budget(self) -> int:
        """Tokens in a batch."""
        if self.device != "cpu":
            return _GPU_TOKENS
        config = self.checkpoint.config
        weights = 12 * getattr(config, "hidden_size", 768) ** 2 * getattr(config, "num_hidden_layers", 12)
        return int(np.clip(_CPU_MULTIPLICATIONS / weights, 128, _CPU_TOKENS))

    @cached_property
    def forward(self) -> Forward:
        try:
            model = self.checkpoint.load_model(self.dtype).to(self.device)
            if self.dtype != "float32" and isinstance(projection := model.get_output_embeddings(), torch.nn.Linear):
                projection.register_forward_hook(self._precise)
            return packed_forward(model) or GeneralForward(model, self.checkpoint.tokenizer)
        except torch.OutOfMemoryError as error:
            raise self._too_large() from error

    def read(self, requests: Sequence[Request]) -> list[Reading]:
        """Answer the requests, in smaller batches from the first time that the device runs out of memory."""
        if not requests:
            return []
        tokens = sum(len(request.input.ids) for request in requests)
        if tokens <= self._most_tokens or len(requests) == 1:
            try:
                return self._read(requests)
            except torch.OutOfMemoryError as error:
                if len(requests) == 1:
                    raise self._too_large() from error
            self._most_tokens = tokens // 2
            log.warning("Out of memory on %s: going on with batches of %d tokens.", self.device, tokens // 2)
        half = len(requests) // 2
        return self.read(requests[:half]) + self.read(requests[half:])

    def _too_large(self) -> InputError:
        return InputError(
            f"{self.checkpoint.name} does not fit in the memory of {self.device}, even with one text at a time. "
            "Try --dtype bfloat16 or --device cpu."
        )

    def _read(self, requests: Sequence[Request]) -> list[Reading]:
        forward = self.forward
        wanted = np.unique(np.concatenate([request.tokens for request in requests]))
        if wanted.size and wanted[-1] >= getattr(self.checkpoint.config, "vocab_size", np.inf):
            raise InputError(f"The tokenizer of {self.checkpoint.name} has tokens that its model lacks.")
        self._precise.tokens = columns = torch.from_numpy(wanted).long().to(self.device)
        with torch.inference_mode():
            states, logits = forward([request.input for request in requests])
            everything = logits.float().log_softmax(dim=1)
            top = everything.topk(min(TOP, logits.shape[1]))
            log_probs = everything[:, columns].cpu().numpy()
            top_tokens, top_log_probs = top.indices.int().cpu().numpy(), top.values.cpu().numpy()
            vectors = states.float().cpu().numpy()
        if not (np.isfinite(log_probs).all() and np.isfinite(top_log_probs).all()):
            remedy = "Its weights may be damaged" if self.dtype == "float32" else "Use --dtype float32"
            raise InputError(f"{self.checkpoint.name} gives NaN or infinite scores in {self.dtype}. {remedy}.")
        return [
            Reading(
                request.tokens,
                log_probs[row, np.searchsorted(wanted, request.tokens)],
                top_tokens[row],
                top_log_probs[row],
                vectors[row] if request.vector else np.empty(0, np.float32),
            )
            for row, request in enumerate(requests)
        ]
