"""What a backend is."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from connectives.harness.scoring.passes import Pass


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
