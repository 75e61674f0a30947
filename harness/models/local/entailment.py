"""An entailment model, which runs on the same engine, batches and cache as a language model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from connectives.errors import InputError
from connectives.harness.models.base import ModelInfo, Scores
from connectives.harness.models.local.architectures import ENTAILMENT, label_order
from connectives.harness.models.local.runner import PASSES_AT_ONCE, Runner
from connectives.harness.models.passes import Pass, Request
from connectives.harness.progress import progress

ENTAILS = "entailment"


class Entailer(ModelInfo):
    """Tells whether premises entail hypotheses."""

    method, in_memory = "entailment", False

    def __init__(self, runner: Runner) -> None:
        self._runner, checkpoint = runner, runner.engine.checkpoint
        self.name, self.revision, self.local = checkpoint.name, checkpoint.revision, checkpoint.local
        self.dtype = runner.engine.dtype
        self.labels = list(label_order(checkpoint.config))
        """Such as contradiction, entailment and neutral."""
        if ENTAILS not in self.labels:
            raise InputError(
                f"{self.name} is not an entailment model: its labels are {', '.join(self.labels)}. "
                f"Name one with the label {ENTAILS}."
            )

    @classmethod
    def from_pretrained(cls, name: str, **settings: Any) -> "Entailer":
        """Open a model. The arguments are those of `Scorer.from_pretrained`."""
        return cls(Runner.open(name, used_as=ENTAILMENT, **settings))

    def score(self, pairs: Sequence[tuple[str, str]]) -> Scores:
        """Give the log-probability of each of `labels`, for each premise and hypothesis."""
        checkpoint, columns = self._runner.engine.checkpoint, np.arange(len(self.labels), dtype=np.int32)
        most, passes = checkpoint.max_length, []
        for first in range(0, len(pairs), PASSES_AT_ONCE):
            sides = map(list, zip(*pairs[first : first + PASSES_AT_ONCE], strict=True))
            encoded = checkpoint.tokenizer(*sides, truncation=True, max_length=most, split_special_tokens=True)
            passes += [Pass(tuple(ids), 0) for ids in encoded["input_ids"]]
        requests, found = {one: Request(one, columns, False) for one in passes}, {}
        with progress(len(requests), Path(self.name).name, "passes") as advance:
            for readings in self._runner.answer(requests):
                found.update(zip(readings.passes, readings.log_probs, strict=True))
                advance(len(readings.passes))
        return Scores(
            np.array([found[one] for one in passes], float), np.array([len(one.ids) == most for one in passes])
        )

    def unload(self) -> None:
        """Free the weights. They load again when they are needed."""
        self._runner.engine.unload()
