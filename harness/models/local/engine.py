"""Load a model when it is first needed, run batches through its backend, and read what was asked of them."""

import gc
import logging
import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from connectives.errors import InputError
from ..passes import TOP, Readings, Request, group_by_outputs
from . import hardware
from .architectures import is_sharded
from .backends import Loaded, check_tokens, choose_backend
from .checkpoint import LiveModel
from .vocabulary import input_device, is_plain

log = logging.getLogger(__name__)

_GPU_TOKENS = 16_384
_CPU_TOKENS = 2_048  # beyond this, a batch's fixed costs no longer count and the allocator starts to fault pages
_CPU_NUMBERS = 2**19  # in a layer's input: a narrow model needs more tokens to outweigh those costs
_CPU_MULTIPLICATIONS = 4e11  # a few seconds on two cores: a kill loses one batch
# Not cuDNN's, torch's first choice on an H100: it plans each new shape for longer than a whole batch takes.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def _precise_logits(
    tokens: torch.Tensor, projection: Any, inputs: tuple[torch.Tensor], logits: torch.Tensor
) -> torch.Tensor:
    """Compute the wanted logits again in float32: bfloat16 rounds them to steps of up to 0.25, which makes ties."""
    tokens = tokens.to(logits.device)
    bias = None if projection.bias is None else projection.bias[tokens].float()
    logits = logits.float()
    logits[..., tokens] = torch.nn.functional.linear(inputs[0].to(logits), projection.weight[tokens].float(), bias)
    return logits


class Engine:
    """The weights are loaded when the first batch comes, so a fully cached run never loads them."""

    def __init__(self, checkpoint: Any, dtype: str, device: str) -> None:
        self.checkpoint, self._dtype, self._device = checkpoint, dtype, device
        self._most_tokens = float("inf")
        self._loaded: Loaded | None = None

    @property
    def dtype(self) -> str:
        return self._dtype

    @property
    def device(self) -> str:
        return self._device

    @property
    def _width(self) -> int:
        return int(getattr(self.checkpoint.config.get_text_config(), "hidden_size", 768))

    @property
    def multiplications(self) -> int:
        """About how many a token takes: one for each weight of the layers."""
        return 12 * self._width**2 * int(getattr(self.checkpoint.config.get_text_config(), "num_hidden_layers", 12))

    @property
    def budget(self) -> int:
        """Tokens in a batch."""
        if self.device != "cpu":
            return _GPU_TOKENS
        tokens = min(_CPU_MULTIPLICATIONS / self.multiplications, max(_CPU_TOKENS, _CPU_NUMBERS / self._width))
        return int(np.clip(tokens, 128, _GPU_TOKENS))

    @property
    def fell_back(self) -> bool:
        """Whether the weights are loaded, and a fast path failed its check on them."""
        return bool(self._loaded and self._loaded.fell_back)

    def _load_model(self) -> Any:
        hardware.prepare_memory()
        return self.checkpoint.load_model(hardware.floating_dtype(self.dtype), self.device)

    def loaded(self) -> Loaded:
        """The model, and the backend that runs it."""
        if self._loaded is None:
            try:
                with self._scoring():
                    self._loaded = choose_backend(self.checkpoint, self.dtype, self._load_model)
            except RuntimeError as error:
                if not hardware.is_out_of_memory(error):
                    raise
                raise self._too_large() from error
        return self._loaded

    @contextmanager
    def _scoring(self) -> Iterator[None]:
        # A training step's autocast would change the dtype unrecorded.
        with torch.no_grad(), torch.autocast(self.device.partition(":")[0], enabled=False), sdpa_kernel(_ATTENTION):
            yield

    def unload(self) -> None:
        if self._loaded and not self.checkpoint.in_memory:
            self._loaded = None
            gc.collect()  # a model's hooks form cycles, which would keep its weights while the next one loads

    def read(self, requests: Sequence[Request]) -> list[Readings]:
        """Answer the requests, in smaller batches from the first time that the device runs out of memory."""
        if not requests:
            return []
        tokens = sum(len(request.input.ids) for request in requests)
        if tokens <= self._most_tokens or len(requests) == 1:
            try:
                return self._read(requests)
            except RuntimeError as error:
                if not hardware.is_out_of_memory(error):
                    raise
                if len(requests) == 1:
                    raise self._too_large() from error
            self._most_tokens = tokens // 2
            log.warning("Out of memory on %s: going on with batches of %d tokens.", self.device, tokens // 2)
        half = len(requests) // 2
        return self.read(requests[:half]) + self.read(requests[half:])

    def _too_large(self) -> InputError:
        return InputError(
            f"{self.checkpoint.name} does not fit in the memory of {self.device}, even with one text at a time. "
            'Try `dtype="bfloat16"` or `device="cpu"`.'
        )

    def _read(self, requests: Sequence[Request]) -> list[Readings]:
        model, backend, _ = self.loaded()
        groups = [(rows, requests[rows[0]]) for rows in group_by_outputs(requests)]
        wanted = np.unique(np.concatenate([asked.tokens for _, asked in groups]))
        top_count = max(TOP, most) if (most := max(asked.top for _, asked in groups)) else 0
        largest = max(wanted.max(initial=0), *(max(request.input.ids) for request in requests))
        check_tokens(self.checkpoint.name, model, largest)
        columns = torch.from_numpy(wanted).long()
        with self._scoring(), ExitStack() as stack:
            if not self.checkpoint.in_memory:  # what a model caches in inference mode cannot be used in training
                stack.enter_context(torch.inference_mode())
            if self.dtype != "float32" and is_plain(projection := model.get_output_embeddings()):
                stack.enter_context(projection.register_forward_hook(partial(_precise_logits, columns)))
            states, logits, lead = backend([request.input for request in requests])
            everything = logits.float().log_softmax(dim=1)
            top = everything.topk(min(top_count, logits.shape[1]))
            picked = torch.cat([everything[:, columns.to(logits.device)], top.values], dim=1)
            log_probs = (picked if lead is None else picked + lead[:, None]).cpu().numpy()
            top_tokens = top.indices.int().cpu().numpy()
            vectors = states[:, : None if any(asked.vector for _, asked in groups) else 0].float().cpu().numpy()
        if not (np.isfinite(log_probs).all() and np.isfinite(vectors).all()):
            remedy = "Its weights may be damaged" if self.dtype == "float32" else 'Use `dtype="float32"`'
            raise InputError(f"{self.checkpoint.name} gives NaN or infinite scores in {self.dtype}. {remedy}.")
        return [
            Readings(
                [requests[row].input for row in rows],
                asked.tokens,
                log_probs[rows][:, np.searchsorted(wanted, asked.tokens)],
                top_tokens[rows],
                log_probs[rows, len(wanted) :],
                vectors[rows, : None if asked.vector else 0],
            )
            for rows, asked in groups
        ]


class LiveEngine(Engine):
    """Runs the model where it is and as it is, and leaves no trace."""

    checkpoint: LiveModel

    def __init__(self, live: LiveModel) -> None:
        super().__init__(live, "", "")

    @property
    def dtype(self) -> str:
        model = self.checkpoint.model
        gathered_as = model._get_fsdp_state()._mp_policy.param_dtype if is_sharded(model) else None
        return str(gathered_as or model.dtype).removeprefix("torch.")

    @property
    def device(self) -> str:
        return str(input_device(self.checkpoint.model))

    def _load_model(self) -> Any:
        return self.checkpoint.model

    def read(self, requests: Sequence[Request]) -> list[Readings]:
        with _undisturbed(self.checkpoint.model):
            return super().read(requests)


@contextmanager
def _undisturbed(model: Any) -> Iterator[None]:
    """Set a model up for scoring, and afterwards leave it and the random state as they were."""
    device = input_device(model)
    with ExitStack() as undo:

        def replace(owner: Any, name: str, value: Any) -> None:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.enter_context(torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type))
        for module in model.modules():
            replace(module, "training", False)
            if "_original_forward" in vars(module):  # accelerate's mixed precision has put it under autocast
                replace(module, "forward", module._original_forward)
            if isinstance(module, transformers.PreTrainedModel):  # whose own code fails on tuples
                replace(module.config, "return_dict", True)
            if is_sharded(module):  # it keeps some weights gathered for a backward pass, and none will come
                undo.callback(module.reshard)
        yield
