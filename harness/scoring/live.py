"""A model that the user holds in memory, and may be training."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.backends.base import Backend, input_device
from connectives.harness.scoring.backends.registry import choose_backend
from connectives.harness.scoring.engine import Engine
from connectives.harness.scoring.families import family_of
from connectives.harness.scoring.passes import Reading, Request
from connectives.harness.scoring.quirks import check_config, max_length

_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


class LiveModel:
    """What `Checkpoint` knows of files, for a model as it is at each moment."""

    local = in_memory = True

    def __init__(self, model: Any, tokenizer: Any, name: str | None) -> None:
        modules = model.modules() if isinstance(model, torch.nn.Module) else ()
        # The outermost one is the model itself, inside any wrapper for DDP, PEFT or torch.compile.
        self.model: Any = next((one for one in modules if isinstance(one, transformers.PreTrainedModel)), None)
        if self.model is None or not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
            raise InputError(
                f"`from_model` takes a transformers model and its tokenizer, not a {type(model).__name__} and a "
                f"{type(tokenizer).__name__}. For a name or a folder, use `Scorer.from_pretrained`."
            )
        if getattr(getattr(model, "active_peft_config", None), "is_prompt_learning", False):
            raise InputError("A learnt prompt is no part of the model's layers, and would be left out. Use LoRA.")
        self.config, self.tokenizer = self.model.config, tokenizer
        self.name = name or f"{self.config.model_type}-in-memory"
        self.family, self.max_length = family_of(self.config, self.name), max_length(self.config, tokenizer)
        check_config(self.config, self.name)
        if self.model.get_output_embeddings() is None:
            raise InputError(
                f"A {type(self.model).__name__} has no language-model head. Load it with {self.family.auto_class}."
            )

    @property
    def revision(self) -> str:
        """Changes with the weights. Summing their bits is exact, and far quicker than hashing them."""
        weights = (weight.detach().reshape(-1) for weight in self.model.parameters() if not weight.is_meta)
        return digest([int(flat.view(_INTEGERS[flat.element_size()]).sum()) for flat in weights])


class LiveEngine(Engine):
    """Runs the model where it is and as it is, and leaves no trace."""

    checkpoint: LiveModel

    def __init__(self, live: LiveModel) -> None:
        super().__init__(live, "", "")

    @property
    def dtype(self) -> str:
        return str(self.checkpoint.model.dtype).removeprefix("torch.")

    @property
    def device(self) -> str:
        return str(input_device(self.checkpoint.model))

    def _load(self) -> tuple[Any, Backend]:
        live = self.checkpoint
        return live.model, choose_backend(live.family, live.model, live.tokenizer, live=True)

    def read(self, requests: Sequence[Request]) -> list[Reading]:
        with _undisturbed(self.checkpoint.model):
            return super().read(requests)


@contextmanager
def _undisturbed(model: Any) -> Iterator[None]:
    modes = {module: module.training for module in model.modules()}
    python, numpy = random.getstate(), np.random.get_state()
    device = input_device(model)
    configs = [one.config for one in model.modules() if isinstance(one, transformers.PreTrainedModel)]
    tuples = [config for config in configs if config.return_dict is False]  # transformers' own code fails on these
    try:
        with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
            model.eval()
            for config in tuples:
                config.return_dict = True
            yield
    finally:
        for config in tuples:
            config.return_dict = False
        random.setstate(python)
        np.random.set_state(numpy)
        for module, training in modes.items():
            module.training = training
