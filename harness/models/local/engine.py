"""The backends, the fastest first. A new one is a new file and a row."""

import gc
import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from connectives.errors import InputError
from ..passes import TOP, Readings, Request, group_by_outputs
from . import hardware, int8
from .architectures import (
    CAUSAL,
    EMBEDDING,
    ENCODER_DECODER,
    ENTAILMENT,
    MASKED,
    SPAN_MASKED,
    Family,
    is_sharded,
)
from .checkpoint import LiveModel
from .packed import packed_classifier, packed_forward
from .plain import (
    CausalForward,
    Classification,
    Denoiser,
    Embedding,
    EncoderDecoder,
    GeneralForward,
)
from .shared_prefix import prepared_shared_prefix, shared_prefix
from .vocabulary import Backend, input_device, is_plain

log = logging.getLogger(__name__)

_GPU_TOKENS = 16_384
_CPU_TOKENS = 2_048  # beyond this, a batch's fixed costs no longer count and the allocator starts to fault pages
_CPU_NUMBERS = 2**19  # in a layer's input: a narrow model needs more tokens to outweigh those costs
_CPU_MULTIPLICATIONS = 4e11  # a few seconds on two cores: a kill loses one batch
# Not cuDNN's, torch's first choice on an H100: it plans each new shape for longer than a whole batch takes.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Candidate(NamedTuple):
    family: Family
    build: Callable[[Any, Any], Backend | None]
    """From a model and its tokenizer. None for a model that it cannot run exactly."""
    live: bool
    """Whether it runs the model's own modules and copies no weight, as a model in training needs."""


# The fastest first.
BACKENDS = [
    Candidate(MASKED, packed_forward, live=False),
    Candidate(MASKED, GeneralForward, live=True),
    Candidate(SPAN_MASKED, Denoiser, live=True),
    Candidate(CAUSAL, prepared_shared_prefix, live=False),
    Candidate(CAUSAL, shared_prefix, live=True),
    Candidate(CAUSAL, CausalForward, live=True),
    Candidate(ENCODER_DECODER, EncoderDecoder, live=True),
    Candidate(ENTAILMENT, packed_classifier, live=False),
    Candidate(ENTAILMENT, Classification, live=True),
    Candidate(EMBEDDING, Embedding, live=True),
]


def choose_backend(family: Family, model: Any, tokenizer: Any, *, live: bool = False) -> Backend:
    # The weights alone are not the model where an adapter adds to them, or a device map moves them about.
    live = live or hasattr(model, "peft_config") or hasattr(model, "_hf_hook")
    built = (one.build(model, tokenizer) for one in BACKENDS if one.family == family and (one.live or not live))
    return next(backend for backend in built if backend is not None)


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
        self._loaded: tuple[Any, Backend] | None = None
        if dtype == "int8":
            int8.check_int8(checkpoint)

    @property
    def dtype(self) -> str:
        return self._dtype

    @property
    def device(self) -> str:
        return self._device

    @property
    def budget(self) -> int:
        """Tokens in a batch."""
        if self.device != "cpu":
            return _GPU_TOKENS
        config = self.checkpoint.config.get_text_config()
        width = getattr(config, "hidden_size", 768)
        weights = 12 * width**2 * getattr(config, "num_hidden_layers", 12)
        return int(
            np.clip(min(_CPU_MULTIPLICATIONS / weights, max(_CPU_TOKENS, _CPU_NUMBERS / width)), 128, _GPU_TOKENS)
        )

    def _load(self) -> tuple[Any, Backend]:
        hardware.prepare_memory()
        try:
            model = self.checkpoint.load_model(hardware.floating_dtype(self.dtype), self.device)
            if self.dtype == "int8":
                return model, int8.int8_forward(model, self.checkpoint.name)
            return model, choose_backend(self.checkpoint.family, model, self.checkpoint.tokenizer)
        except RuntimeError as error:
            if not hardware.is_out_of_memory(error):
                raise
            raise self._too_large() from error

    def loaded(self) -> tuple[Any, Backend]:
        """The model, and the backend that runs it."""
        self._loaded = self._loaded or self._load()
        return self._loaded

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
        model, backend = self.loaded()
        groups = [(rows, requests[rows[0]]) for rows in group_by_outputs(requests)]
        wanted = np.unique(np.concatenate([asked.tokens for _, asked in groups]))
        top_count = TOP if any(asked.top for _, asked in groups) else 0
        largest = max(wanted.max(initial=0), *(max(request.input.ids) for request in requests))
        if largest >= getattr(model.config.get_text_config(), "vocab_size", np.inf):
            raise InputError(f"The tokenizer of {self.checkpoint.name} has tokens that its model lacks.")
        columns = torch.from_numpy(wanted).long()
        with ExitStack() as stack:
            # What a model caches in inference mode cannot be used when its training goes on.
            stack.enter_context(torch.no_grad() if self.checkpoint.in_memory else torch.inference_mode())
            # A training step's autocast would change the dtype unrecorded.
            stack.enter_context(torch.autocast(self.device.partition(":")[0], enabled=False))
            stack.enter_context(sdpa_kernel(_ATTENTION))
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

    def _load(self) -> tuple[Any, Backend]:
        live = self.checkpoint
        return live.model, choose_backend(live.family, live.model, live.tokenizer, live=True)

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
