"""Choose what runs a model: the fastest backend that gives what the model's own forward pass gives."""

import inspect
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from connectives.errors import InputError
from ..passes import Pass
from . import hardware, int8
from .architectures import CAUSAL, EMBEDDING, ENCODER_DECODER, ENTAILMENT, MASKED, SPAN_MASKED, Family, label_order
from .inputs import PROBE, has_further_inputs, whole_input
from .packed import packed_classifier, packed_forward
from .plain import CausalForward, Classification, Denoiser, Embedding, EncoderDecoder, GeneralForward
from .shared_prefix import prepared_shared_prefix, shared_prefix
from .vocabulary import Backend, input_device

log = logging.getLogger(__name__)

# How far rounding may move the log-probabilities, as a share of their standard deviation. RoBERTa and ModernBERT
# reach 2e-6 in float32, 0.06 in bfloat16 and 0.2 in int8.
_ROUNDING, _OTHER_ROUNDING = {"float32": 0.005, "int8": 0.6}, 0.25
_HYPOTHESIS = "It rained."


class Candidate(NamedTuple):
    family: Family
    build: Callable[[Any, Any], Backend | None]
    """From a model and its tokenizer. None for a model that it is not made for."""
    live: bool = True
    """Whether it leaves the model's modules and weights as they are, as a model in training needs."""
    fast: bool = False
    """Whether it does some of the model's work in its own way."""


# The fastest first. A new one is a new file and a row.
BACKENDS = [
    Candidate(MASKED, packed_forward, live=False, fast=True),
    Candidate(MASKED, GeneralForward),
    Candidate(SPAN_MASKED, Denoiser),
    Candidate(CAUSAL, prepared_shared_prefix, live=False, fast=True),
    Candidate(CAUSAL, shared_prefix, fast=True),
    Candidate(CAUSAL, CausalForward),
    Candidate(ENCODER_DECODER, EncoderDecoder),
    Candidate(ENTAILMENT, packed_classifier, live=False, fast=True),
    Candidate(ENTAILMENT, Classification),
    Candidate(EMBEDDING, Embedding),
]
_INT8 = Candidate(MASKED, int8.int8_forward, live=False, fast=True)


class Loaded(NamedTuple):
    model: Any
    backend: Backend
    fell_back: bool = False
    """Whether a fast path that is made for this model failed its check."""


def choose_backend(checkpoint: Any, dtype: str, load: Callable[[], Any]) -> Loaded:
    """Load a model with `load`, and give it the first backend that passes the check."""
    model, tokenizer, fell_back = load(), checkpoint.tokenizer, False
    # The weights alone are not the model where an adapter adds to them, or a device map moves them about.
    live = checkpoint.in_memory or hasattr(model, "peft_config") or hasattr(model, "_hf_hook")
    candidates = [one for one in BACKENDS if one.family == checkpoint.family and (one.live or not live)]
    further = has_further_inputs(tokenizer)
    is_checked = checkpoint.family in (MASKED, CAUSAL, ENTAILMENT) and (further or any(one.fast for one in candidates))
    probe = _Probe.of(checkpoint, model, dtype) if is_checked else None
    for candidate in [_INT8] if dtype == "int8" else candidates:
        if probe and candidate.fast:
            backend, fault = probe.attempt(candidate, model, tokenizer)
        else:
            backend = candidate.build(model, tokenizer)
            fault = probe.fault(backend) if backend and probe and further else None
        if backend and not fault:
            return Loaded(model, backend, fell_back)
        if dtype == "int8":
            raise int8.refusal(checkpoint.name, fault)
        if fault and candidate.fast:
            fell_back = True
            log.warning("A fast path for %s %s. A slower path takes its place.", checkpoint.name, fault)
        if fault and not candidate.live:  # it has used the model up
            del model, backend
            model = load()
    raise InputError(
        f"{checkpoint.name} reads inputs that cannot be built from token ids, so its scores would be wrong. Its "
        f"tokenizer gives {', '.join(whole_input(tokenizer, PROBE))}. Choose another model, or score with an object "
        "of your own: see help(connectives.ConnectiveModel)."
    )


class _Probe(NamedTuple):
    """One text, and what the model's own forward pass makes of the tokenizer's whole output for it."""

    input: Pass
    log_probs: Tensor
    rounding: float

    @classmethod
    def of(cls, checkpoint: Any, model: Any, dtype: str) -> "_Probe":
        texts = (PROBE, _HYPOTHESIS) if checkpoint.family == ENTAILMENT else (PROBE,)
        given = whole_input(checkpoint.tokenizer, *texts, truncation=True, max_length=checkpoint.max_length)
        ids = tuple(given["input_ids"][0].tolist())
        check_tokens(checkpoint.name, model, max(ids))
        taken = {"input_ids", "attention_mask", *inspect.signature(model.forward).parameters}
        inputs = {name: value.to(input_device(model)) for name, value in given.items() if name in taken}
        if checkpoint.family == CAUSAL:
            *_, before, last = model(**inputs, use_cache=False).logits[0].float().log_softmax(-1)
            one, expected = Pass(ids, len(ids) - 1, ids[-1:]), last + before[ids[-1]]
        elif checkpoint.family == ENTAILMENT:
            logits = model(**inputs).logits[0, list(label_order(model.config).values())]
            one, expected = Pass(ids, 0), logits.float().log_softmax(-1)
        else:
            one = Pass(ids, len(ids) // 2)
            expected = model(**inputs).logits[0, one.position].float().log_softmax(-1)
        is_quantised = getattr(model.config, "quantization_config", None) is not None
        return cls(one, expected.cpu(), _OTHER_ROUNDING if is_quantised else _ROUNDING.get(dtype, _OTHER_ROUNDING))

    def fault(self, backend: Backend) -> str | None:
        """Say how a backend's answer is wrong, if it is. A model that itself gives NaN is refused when it scores."""
        _, [logits], lead = backend([self.input])
        found = logits.float().log_softmax(-1).cpu() + (0 if lead is None else lead.cpu())
        error = float((found - self.log_probs).square().mean().sqrt())
        if error <= self.rounding * max(1, float(self.log_probs.std())) or not self.log_probs.isfinite().all():
            return None
        return f"differs from the model's own forward pass by {error:.2g} nats"

    def attempt(self, candidate: Candidate, model: Any, tokenizer: Any) -> tuple[Backend | None, str | None]:
        """Build a fast path and find its fault. It rests on private parts of torch and transformers, which change."""
        try:
            backend = candidate.build(model, tokenizer)
            return backend, self.fault(backend) if backend else None
        except Exception as error:
            if isinstance(error, RuntimeError) and hardware.is_out_of_memory(error):
                raise
            return None, f"fails with torch {torch.__version__} ({error!r:.200})"


def check_tokens(name: str, model: Any, largest: int) -> None:
    if largest >= getattr(model.config.get_text_config(), "vocab_size", float("inf")):
        raise InputError(f"The tokenizer of {name} has tokens that its model lacks.")
