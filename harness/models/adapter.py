"""A LoRA adapter as plain bytes, in the two files that PEFT reads."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from .gaps import Text

CONFIG_FILE, WEIGHTS_FILE = FILES = ("adapter_config.json", "adapter_model.safetensors")


@dataclass(frozen=True)
class Adapter:
    """It holds its content and no path, so that it goes into pickles and to machines that share no disk."""

    config: bytes
    weights: bytes = field(repr=False)

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> Self:
        return cls(files[CONFIG_FILE], files[WEIGHTS_FILE])

    def files(self) -> dict[str, bytes]:
        return {CONFIG_FILE: self.config, WEIGHTS_FILE: self.weights}

    @cached_property
    def revision(self) -> str:
        """Changes whenever either file does."""
        return hashlib.sha256(self.config + self.weights).hexdigest()[:12]


class Example(NamedTuple):
    """A gap to train on."""

    gap: Text
    group: int
    """The index of the group of connectives that belongs in the gap."""
    weight: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Training:
    """How an adapter is trained."""

    rank: int = 8
    alpha: int = 16
    top_layers: float = 0.7
    """The share of the layers that get an adapter. The backward pass stops below them."""
    learning_rate: float = 4e-4
    warm_up: int = 10
    batch_size: int = 16
    smoothing: float = 0.05
    checks: int = 4
    """How often the validation examples are scored in all."""
    patience: int = 2
    """Training stops after so many checks in a row that are worse than the best."""
    seed: int = 0
