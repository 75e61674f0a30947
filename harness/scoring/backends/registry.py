"""The backends, the fastest first. A new one is a new file and a row."""

from collections.abc import Callable
from typing import Any, NamedTuple

from connectives.harness.scoring.backends.base import Backend
from connectives.harness.scoring.backends.causal import CausalForward
from connectives.harness.scoring.backends.encoder_decoder import EncoderDecoder
from connectives.harness.scoring.backends.general import GeneralForward
from connectives.harness.scoring.backends.packed import packed_forward
from connectives.harness.scoring.backends.shared_prefix import prepared_shared_prefix, shared_prefix
from connectives.harness.scoring.families import CAUSAL, ENCODER_DECODER, MASKED, Family


class Candidate(NamedTuple):
    family: Family
    build: Callable[[Any, Any], Backend | None]
    """From a model and its tokenizer. None for a model that it cannot run exactly."""
    live: bool
    """Whether it runs the model's own modules and copies no weight, as a model in training needs."""


BACKENDS = [
    Candidate(MASKED, packed_forward, live=False),
    Candidate(MASKED, GeneralForward, live=True),
    Candidate(CAUSAL, prepared_shared_prefix, live=False),
    Candidate(CAUSAL, shared_prefix, live=True),
    Candidate(CAUSAL, CausalForward, live=True),
    Candidate(ENCODER_DECODER, EncoderDecoder, live=True),
]


def choose_backend(family: Family, model: Any, tokenizer: Any, *, live: bool = False) -> Backend:
    # The weights alone are not the model where an adapter adds to them, or a device map moves them about.
    live = live or getattr(model, "_hf_peft_config_loaded", False) or hasattr(model, "_hf_hook")
    built = (one.build(model, tokenizer) for one in BACKENDS if one.family == family and (one.live or not live))
    return next(backend for backend in built if backend is not None)
