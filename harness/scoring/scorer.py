"""The probability of each connective at a mask."""

import logging
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.paths import cache_root
from connectives.harness.scoring.cache import ScoreCache
from connectives.harness.scoring.checkpoint import Checkpoint
from connectives.harness.scoring.engine import Engine
from connectives.harness.scoring.hardware import choose_device, choose_dtype, use_threads
from connectives.harness.scoring.passes import TOP, Floats, Pass, Reading, Request, Tokens, rounds
from connectives.harness.scoring.processes import Team
from connectives.harness.scoring.tokens import Encoder, Gap, Text, UnspellableError, as_gap

log = logging.getLogger(__name__)

_PASSES_AT_ONCE = 4096  # token ids and readings are held for only so many, which bounds the memory


@dataclass
class Scores:
    """A row for each text. `top_tokens` and `vectors` have no columns unless they were asked for."""

    log_probs: NDArray[np.float64]
    trimmed: NDArray[np.bool_]
    unreadable: NDArray[np.bool_]
    top_tokens: Tokens
    top_log_probs: Floats
    vectors: Floats


@dataclass
class _Step:
    """One pass over each text: what fills the gap, and the token that each connective (column) takes from it."""

    slot: tuple[int, ...]
    columns: NDArray[np.intp]
    tokens: Tokens


class Scorer:
    """Log-probabilities of connectives between two clauses, from any masked language model.

    >>> scorer = Scorer.from_pretrained("FacebookAI/roberta-base", dtype="float32")
    >>> scorer.score(["It rained, [MASK] we left."], ["so", "but", "as a result"]).shape
    (1, 3)

    `from_pretrained`, `score` and `spell` are the stable interface. The other methods serve the harness.
    """

    def __init__(self, engine: Engine, team: Team, cache: ScoreCache | None) -> None:
        self._engine, self._team, self._cache = engine, team, cache
        checkpoint = engine.checkpoint
        self._encoder = Encoder(checkpoint.tokenizer, checkpoint.max_length, checkpoint.name)
        self.name, self.revision, self.local = checkpoint.name, checkpoint.revision, checkpoint.local
        self.dtype, self.device = engine.dtype, engine.device

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path,
        *,
        revision: str | None = None,
        dtype: str = "auto",
        device: str | Team = "auto",
        threads: int | None = None,
        cache: bool = True,
        trust_remote_code: bool = False,
    ) -> "Scorer":
        """`name` is a folder, a Hub id or `id@revision`. The weights load when a score is not in the cache.

        `dtype="auto"` takes bfloat16 only where the hardware is fast at it. `threads=None` leaves torch's setting.
        """
        team = device if isinstance(device, Team) else Team(choose_device(device))
        dtype = choose_dtype(str(dtype).removeprefix("torch."), team.device)
        if threads is not None:
            use_threads(threads)
        checkpoint = Checkpoint.find(name, revision, trust_remote_code)
        source = "folder" if checkpoint.local else checkpoint.name
        identity = [source, checkpoint.revision, dtype, team.device.partition(":")[0], str(trust_remote_code)]
        return cls(Engine(checkpoint, dtype, team.device), team, ScoreCache(cache_root(), identity) if cache else None)

    def score(self, texts: Iterable[Text], connectives: Iterable[str]) -> NDArray[np.float64]:
        """Natural-log probabilities over the whole vocabulary: a row for each text, a column for each connective.

        A text holds `[MASK]` once, or is a `(left, right)` tuple in which everything is plain text. A connective of
        several tokens gets a mask for each, filled from left to right, and their log-probabilities are summed.
        """
        return self.read(texts, connectives).log_probs

    def spell(self, connective: str) -> list[str]:
        """The tokens that a connective has after a word and a space."""
        return list(self._encoder.tokenizer.convert_ids_to_tokens(list(self._encoder.spell(connective))))

    def is_one_token(self, connective: str) -> bool:
        try:
            return len(self._encoder.spell(connective)) == 1
        except UnspellableError:
            return False

    def word(self, token: int) -> str:
        """A token of `Scores.top_tokens` as text."""
        return str(self._encoder.tokenizer.decode([token])).strip()

    def unload(self) -> None:
        """Free the weights. They load again when they are needed."""
        self._engine = Engine(self._engine.checkpoint, self.dtype, self.device)

    def read(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top: bool = False,
        vectors: bool = False,
        bare_entries: Container[str] = (),
    ) -> Scores:
        """`score`, and on request the likeliest tokens and the encoder's vector at a single mask.

        `bare_entries` are looked up as the fill-mask pipeline does, for the `paper` recipe alone.
        """
        if isinstance(texts, str) or isinstance(connectives, str):
            raise InputError("Give the texts and the connectives as lists, even where there is only one.")
        connectives = list(connectives)
        distinct: dict[Gap, int] = {}
        order = [distinct.setdefault(as_gap(text, index), len(distinct)) for index, text in enumerate(texts)]
        gaps = list(distinct)
        by_anchor = defaultdict(list)
        for row, gap in enumerate(gaps):
            by_anchor[gap.anchor].append(row)
        plans = {anchor: self._plan(connectives, anchor, top or vectors, bare_entries) for anchor in by_anchor}

        count, kept = len(gaps), TOP if top else 0
        scores = Scores(
            np.zeros((count, len(connectives))),
            np.zeros(count, np.bool_),
            np.zeros(count, np.bool_),
            np.zeros((count, kept), np.int32),
            np.zeros((count, kept), np.float32),
            np.zeros((count, 0), np.float32),
        )
        total = sum(len(plans[anchor]) * len(rows) for anchor, rows in by_anchor.items())
        with tqdm(total=total, desc=Path(self.name).name, unit="pass", delay=2, leave=False, disable=None) as bar:
            for anchor, rows in by_anchor.items():
                # Similar lengths go together, and the characters tell them well enough.
                rows.sort(key=lambda row: -len(gaps[row].left) - len(gaps[row].right))
                size = max(1, _PASSES_AT_ONCE * self._team.size // max(1, len(plans[anchor])))
                for first in range(0, len(rows), size):
                    chunk = {row: gaps[row] for row in rows[first : first + size]}
                    self._score_chunk(chunk, plans[anchor], scores, vectors, bar)
        if count < len(order):
            scores = Scores(**{name: array[order] for name, array in vars(scores).items()})
        if trimmed := int(scores.trimmed.sum()):
            log.warning(
                "%d of %d texts are too long for %s and were trimmed at their far ends.", trimmed, len(order), self.name
            )
        if unreadable := int(scores.unreadable.sum()):
            log.warning("%d of %d texts are largely unknown tokens to %s.", unreadable, len(order), self.name)
        return scores

    def _plan(self, connectives: Sequence[str], anchor: str, single_mask: bool, bare: Container[str]) -> list[_Step]:
        """Connectives of one length share their first pass, and further ones for as long as they begin alike."""
        encoder, mask = self._encoder, self._encoder.mask
        wanted: dict[tuple[int, ...], dict[int, int]] = defaultdict(dict, {(mask,): {}} if single_mask else {})
        for column, connective in enumerate(connectives):
            ids = encoder.bare_entry(connective) if connective in bare else encoder.spell(connective, anchor)
            for filled, token in enumerate(ids):
                wanted[ids[:filled] + (mask,) * (len(ids) - filled)][column] = token
        return [
            _Step(slot, np.array(list(tokens), np.intp), np.array(list(tokens.values()), np.int32))
            for slot, tokens in wanted.items()
        ]

    def _score_chunk(self, gaps: dict[int, Gap], plan: list[_Step], scores: Scores, vectors: bool, bar: tqdm) -> None:
        sides = self._encoder.sides(list(gaps.values()))
        scores.unreadable[list(gaps)] = [self._encoder.is_unreadable(left + right) for left, right in sides]
        requests: dict[Pass, Request] = {}
        uses: dict[Pass, list[tuple[int, _Step]]] = defaultdict(list)
        for step in plan:
            tokens, vector = np.unique(step.tokens), vectors and len(step.slot) == 1
            for row, (left, right) in zip(gaps, sides, strict=True):
                one, trimmed = self._encoder.fill(left, step.slot, right)
                scores.trimmed[row] |= trimmed
                uses[one].append((row, step))
                if other := requests.get(one):
                    requests[one] = Request(one, np.union1d(other.tokens, tokens), other.vector or vector)
                else:
                    requests[one] = Request(one, tokens, vector)
        for one, reading in self._answer(requests):
            for row, step in uses[one]:
                scores.log_probs[row, step.columns] += reading.take(step.tokens)
                if len(step.slot) == 1:
                    self._keep_extras(scores, row, reading, vectors)
            bar.update(len(uses[one]))

    def _keep_extras(self, scores: Scores, row: int, reading: Reading, vectors: bool) -> None:
        if scores.top_tokens.size:
            scores.top_tokens[row], scores.top_log_probs[row] = reading.top_tokens, reading.top_log_probs
        if vectors:
            if not reading.vector.size:
                raise InputError(f"{self.name} has no vector for each token. Leave out --vectors.")
            if not scores.vectors.size:
                scores.vectors = np.zeros((len(scores.vectors), reading.vector.size), np.float32)
            scores.vectors[row] = reading.vector

    def _answer(self, requests: dict[Pass, Request]) -> Iterator[tuple[Pass, Reading]]:
        """From the cache where it can, and otherwise from the model, stored after every batch."""
        stored = self._cache.get(list(requests)) if self._cache else {}
        missing = []
        for one, request in requests.items():
            if one in stored and stored[one].answers(request):
                yield one, stored[one]
            else:
                missing.append(request)
        for batches in rounds(missing, self._engine.budget, self._team.size):
            passes = [request.input for batch in batches for request in batch]
            readings = dict(zip(passes, self._team.read(self._engine, batches), strict=True))
            if self._cache:
                self._cache.put(readings)
            for one, reading in readings.items():
                yield one, stored[one].extended(reading) if one in stored else reading
