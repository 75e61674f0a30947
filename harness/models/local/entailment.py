"""The models that read whole texts, with no gap. They run on the same engine, batches and cache as a language model."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError
from ...progress import progress
from ..base import ModelInfo, Scores, Work
from ..options import LocalOptions
from ..passes import Floats, Pass, Request
from .architectures import EMBEDDING, ENTAILMENT, Family, label_order
from .runner import PASSES_AT_ONCE, Runner

ENTAILS = "entailment"


class WholeTextModel(ModelInfo):
    """A model that gives one reading for each text, or for each pair of texts."""

    family: ClassVar[Family]
    in_memory = False
    labels: Sequence[str] = ()
    """What it scores. A model without labels gives vectors."""

    def __init__(self, name: str, options: LocalOptions) -> None:
        self._runner = Runner.open(name, options, self.family)
        checkpoint = self._checkpoint = self._runner.engine.checkpoint
        self.name, self.revision, self.local = checkpoint.name, checkpoint.revision, checkpoint.local
        self.dtype = self._runner.engine.dtype

    def unload(self) -> None:
        """Free the weights. They load again when they are needed."""
        self._runner.engine.unload()

    def _requests(self, texts: Sequence[tuple[str, ...]]) -> tuple[list[Pass], dict[Pass, Request]]:
        """Give each text's pass, and a request for each distinct pass."""
        most, passes = self._checkpoint.max_length, []
        for first in range(0, len(texts), PASSES_AT_ONCE):
            sides = map(list, zip(*texts[first : first + PASSES_AT_ONCE], strict=True))
            encoded = self._checkpoint.tokenizer(*sides, truncation=True, max_length=most, split_special_tokens=True)
            passes += [Pass(tuple(ids), 0) for ids in encoded["input_ids"]]
        columns = np.arange(len(self.labels), dtype=np.int32)
        return passes, {one: Request(one, columns, not self.labels) for one in passes}

    def work(self, texts: Sequence[tuple[str, ...]]) -> Iterator[Work]:
        """List the passes that reading the texts would take, and run none."""
        return self._runner.work(self._requests(texts)[1])

    def _read(self, texts: Sequence[tuple[str, ...]]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Give a row for each text, and which were trimmed. A row has the labels' scores or, with none, the vector."""
        (passes, requests), found, most = self._requests(texts), dict[Pass, Floats](), self._checkpoint.max_length
        with progress(len(requests), Path(self.name).name, "passes") as advance:
            for readings in self._runner.answer(requests):
                found.update(zip(readings.passes, readings.log_probs if self.labels else readings.vectors, strict=True))
                advance(len(readings.passes))
        return np.array([found[one] for one in passes], np.float64), np.array([len(one.ids) == most for one in passes])


class Entailer(WholeTextModel):
    """Tells whether premises entail hypotheses."""

    family, method = ENTAILMENT, "entailment"

    def __init__(self, name: str, options: LocalOptions) -> None:
        super().__init__(name, options)
        self.labels = list(label_order(self._checkpoint.config))
        """Such as contradiction, entailment and neutral."""
        if ENTAILS not in self.labels:
            raise InputError(
                f"{self.name} is not an entailment model: its labels are {', '.join(self.labels)}. "
                f"Name one with the label {ENTAILS}."
            )

    def score(self, pairs: Sequence[tuple[str, str]]) -> Scores:
        """Give the log-probability of each of `labels`, for each premise and hypothesis."""
        return Scores(*self._read(pairs))


class Embedder(WholeTextModel):
    """Turns texts into vectors, which are near each other where the texts are about the same thing."""

    family, method = EMBEDDING, "similarity"

    def embed(self, texts: Sequence[str]) -> Floats:
        """Give a vector of length 1 for each text."""
        vectors = self._read([(text,) for text in texts])[0].astype(np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
