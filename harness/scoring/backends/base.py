"""What a backend is."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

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
        """Run a batch, whose passes come longest first."""
