"""The models that read whole texts, with no gap. They run on the same engine, batches and cache as a language model."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from transformers.utils import cached_file

from connectives.errors import InputError
from ...progress import progress
from ..base import ModelInfo, Scores, Work
from ..options import LocalOptions
from ..passes import Floats, Pass, Request
from .architectures import EMBEDDING, ENTAILMENT, Family, label_order
from .methods import is_unreadable
from .runner import PASSES_AT_ONCE, Runner

ENTAILS = "entailment"
_HYPOTHESIS_SHARE = 0.8  # of the model's tokens, at most
_SENTENCE_CONFIG = "sentence_bert_config.json"


class WholeTextModel(ModelInfo, ABC):
    """A model that gives one reading for each text, or for each pair of texts."""

    family: ClassVar[Family]
    in_memory = False
    labels: Sequence[str] = ()
    """What it scores. A model without labels gives vectors."""
    cuts_anywhere = False
    """Cut whatever passes the architecture's limit, as the signals of version 1 do."""

    def __init__(self, name: str, options: LocalOptions) -> None:
        self._runner = Runner.open(name, options, self.family)
        checkpoint = self._checkpoint = self._runner.engine.checkpoint
        self.name, self.revision, self.local = checkpoint.name, checkpoint.revision, checkpoint.local
        self.dtype = self._runner.engine.dtype

    def unload(self) -> None:
        """Free the weights. They load again when they are needed."""
        self._runner.engine.unload()

    @abstractmethod
    def _encode(self, sides: list[list[str]]) -> Any:
        """Tokenise a list of texts, or the two lists of some pairs."""

    def _tokenise(self, sides: list[list[str]], **cutting: Any) -> Any:
        return self._checkpoint.tokenizer(*sides, split_special_tokens=True, **cutting)

    def _passes(self, texts: Sequence[tuple[str, ...]]) -> list[list[Pass]]:
        """Give each text's passes. It has several if it is read in windows."""
        passes: list[list[Pass]] = [[] for _ in texts]
        for first in range(0, len(texts), PASSES_AT_ONCE):
            sides = list(map(list, zip(*texts[first : first + PASSES_AT_ONCE], strict=True)))
            if self.cuts_anywhere:
                encoded = self._tokenise(sides, truncation=True, max_length=self._checkpoint.max_length)
            else:
                encoded = self._encode(sides)
            rows = encoded.get("overflow_to_sample_mapping", range(len(sides[0])))
            for row, ids in zip(rows, encoded["input_ids"], strict=True):
                passes[first + row].append(Pass(tuple(ids), 0))
        return passes

    def _requests(self, passes: list[list[Pass]]) -> dict[Pass, Request]:
        columns = np.arange(len(self.labels), dtype=np.int32)
        return {one: Request(one, columns, not self.labels) for own in passes for one in own}

    def work(self, texts: Sequence[tuple[str, ...]]) -> Iterator[Work]:
        """List the passes that reading the texts would take, and run none."""
        return self._runner.work(self._requests(self._passes(texts)))

    def _read(self, passes: list[list[Pass]]) -> NDArray[np.float64]:
        """Give a row for each text: the labels' scores or, with none, the vector. Windows count by their tokens."""
        requests, found = self._requests(passes), dict[Pass, Floats]()
        with progress(len(requests), Path(self.name).name, "passes") as advance:
            for readings in self._runner.answer(requests):
                found.update(zip(readings.passes, readings.log_probs if self.labels else readings.vectors, strict=True))
                advance(len(readings.passes))
        return np.array([np.average([found[one] for one in own], 0, [len(one.ids) for one in own]) for own in passes])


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

    def _encode(self, sides: list[list[str]]) -> Any:
        """Only a premise is ever cut. A hypothesis without its end may say the opposite."""
        most, hypotheses = self._checkpoint.max_length, list(set(sides[1]))
        for hypothesis, ids in zip(hypotheses, self._tokenise([hypotheses], verbose=False)["input_ids"], strict=True):
            if len(ids) > most * _HYPOTHESIS_SHARE:
                raise InputError(
                    f"{hypothesis[:80]!r}... has {len(ids)} tokens, and {self.name} reads {most} with the comment. "
                    "Shorten the claim."
                )
        return self._tokenise(sides, truncation="only_first", max_length=most)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Scores:
        """Give the log-probability of each of `labels`, for each premise and hypothesis."""
        passes = self._passes(pairs)
        tokenizer, most, ids = self._checkpoint.tokenizer, self._checkpoint.max_length, [own[0].ids for own in passes]
        scores = Scores(self._read(passes), np.array([len(one) == most for one in ids]))
        separator = tokenizer.sep_token_id
        premises = (tuple(takewhile(lambda token: token != separator, one[1:])) for one in ids)
        scores.unreadable[:] = [is_unreadable(one, tokenizer.unk_token_id) for one in premises]
        return scores


class Embedder(WholeTextModel):
    """Turns texts into vectors, which are near each other where the texts are about the same thing."""

    family, method = EMBEDDING, "similarity"

    @cached_property
    def window(self) -> int:
        """The most tokens that it was made for. sentence-transformers states them in a file of its own."""
        folder, revision = (Path(self.name), None) if self.local else (self.name, self.revision)
        file = cached_file(folder, _SENTENCE_CONFIG, revision=revision, _raise_exceptions_for_missing_entries=False)
        stated = json.loads(Path(file).read_bytes()).get("max_seq_length") if file else None
        return int(min(stated or self._checkpoint.max_length, self._checkpoint.max_length))

    def _encode(self, sides: list[list[str]]) -> Any:
        return self._tokenise(sides, truncation=True, max_length=self.window, return_overflowing_tokens=True)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Give a vector of length 1 for each text. A text longer than `window` gets the mean of its windows."""
        vectors = self._read(self._passes([(text,) for text in texts])).astype(np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
