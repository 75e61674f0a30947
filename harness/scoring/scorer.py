"""The probability of each connective in a gap."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.paths import cache_root
from connectives.harness.scoring.cache import ScoreCache
from connectives.harness.scoring.checkpoint import Checkpoint, check_device_map
from connectives.harness.scoring.engine import Engine
from connectives.harness.scoring.hardware import choose_device, choose_dtype, use_threads
from connectives.harness.scoring.live import LiveEngine, LiveModel
from connectives.harness.scoring.methods.base import Question, Term
from connectives.harness.scoring.methods.registry import choose_method
from connectives.harness.scoring.passes import TOP, Floats, Pass, Reading, Request, Tokens, rounds
from connectives.harness.scoring.processes import Team
from connectives.harness.scoring.progress import Advance, progress
from connectives.harness.scoring.quirks import usable_dtype
from connectives.harness.scoring.tokens import Encoder, Gap, Text, UnspellableError, as_gap, as_gaps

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


class Scorer:
    """Log-probabilities of connectives between two clauses, from a masked, causal or T5-like language model.

    >>> scorer = Scorer.from_pretrained("FacebookAI/roberta-base", dtype="float32")
    >>> scorer.score(["It rained, [MASK] we left."], ["so", "but", "as a result"]).shape
    (1, 3)

    `from_pretrained`, `from_model`, `score` and `spell` are the stable interface. The other methods serve the harness.
    """

    def __init__(self, engine: Engine, team: Team, cache: ScoreCache | None, method: str | None = None) -> None:
        self._engine, self._team, self._cache = engine, team, cache
        checkpoint = engine.checkpoint
        chosen = choose_method(method, checkpoint.family, checkpoint.name)
        self._encoder = Encoder(checkpoint.tokenizer, checkpoint.max_length, checkpoint.name)
        self._method = chosen(self._encoder)
        self.method, self.favours_short = chosen.name, chosen.favours_short
        self._by_prefix: bool = checkpoint.family.left_to_right
        self.name: str = checkpoint.name
        self.local: bool = checkpoint.local
        self.in_memory: bool = checkpoint.in_memory

    @property
    def revision(self) -> str:
        """Changes whenever the weights do."""
        return str(self._engine.checkpoint.revision)

    @property
    def dtype(self) -> str:
        return self._engine.dtype

    @property
    def device(self) -> str:
        return self._engine.device

    def __repr__(self) -> str:
        return f"Scorer({self.name!r}, method={self.method!r}, dtype={self.dtype!r}, device={self.device!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """joblib's workers load the weights themselves."""
        return Scorer, (self._engine, self._team, self._cache, self.method)

    def __sklearn_clone__(self) -> "Scorer":
        """Clones of an estimator share its model, which they would otherwise copy."""
        return self

    @classmethod
    def from_model(cls, model: Any, tokenizer: Any, *, name: str | None = None, method: str | None = None) -> "Scorer":
        """A model in memory, which may be in training. Each call sees the weights as they are then, and none is cached.

        The model keeps its mode, dtype, device and gradients, and the random state stays as it was. `name` stands for
        it in results.
        """
        engine = LiveEngine(LiveModel(model, tokenizer, name))
        return cls(engine, Team(engine.device), None, method)

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path,
        *,
        revision: str | None = None,
        method: str | None = None,
        dtype: str = "auto",
        device: str | Team = "auto",
        device_map: str | Mapping[str, Any] | None = None,
        threads: int | None = None,
        cache: bool = True,
        trust_remote_code: bool = False,
    ) -> "Scorer":
        """`name` is a folder, a Hub id or `id@revision`. The weights load when a score is not in the cache.

        `dtype="auto"` takes bfloat16 only where the hardware is fast at it. `threads=None` leaves torch's setting.
        `method` is mask, sentence, next or infill, and by default the first of these that the model can do.
        `device_map="auto"` has accelerate spread the weights over the GPUs, the memory and the disk.
        """
        team = device if isinstance(device, Team) else Team(choose_device(device))
        asked = str(dtype).removeprefix("torch.")
        dtype = choose_dtype(asked, team.device)
        if threads is not None:
            use_threads(threads)
        check_device_map(device_map, team.size)
        checkpoint = replace(Checkpoint.find(name, revision, trust_remote_code), device_map=device_map)
        dtype = usable_dtype(checkpoint.config, checkpoint.name, dtype, asked)
        source = "folder" if checkpoint.local else checkpoint.name
        identity = [source, checkpoint.revision, dtype, team.device.partition(":")[0], str(trust_remote_code)]
        identity += [checkpoint.base.revision] if checkpoint.base else []
        stored = ScoreCache(cache_root(), identity) if cache else None
        return cls(Engine(checkpoint, dtype, team.device), team, stored, method)

    def score(self, texts: Iterable[Text], connectives: Iterable[str]) -> NDArray[np.float64]:
        """Natural-log probabilities over the whole vocabulary: a row for each text, a column for each connective.

        A text holds `[MASK]` once, or is a `(left, right)` tuple in which everything is plain text. By the method,
        a score is log p(connective | left, right) for mask, log p(connective, right | left) for sentence,
        log p(connective | left) for next, and log p(connective, closing sentinel | left, sentinel, right) for infill.
        """
        return self.read(texts, connectives).log_probs

    def spell(self, connective: str) -> list[str]:
        """The tokens that a connective has after a word and a space."""
        return list(self._encoder.tokenizer.convert_ids_to_tokens(list(self._encoder.spell(connective))))

    def token_counts(self, texts: Iterable[Text], connectives: Sequence[str]) -> NDArray[np.int64]:
        """In the layout of `score`. A word may have other tokens at the start of a text, or with no space before it."""
        anchors = [as_gap(text, index).anchor for index, text in enumerate(texts)]
        counts = {one: [len(self._encoder.spell(word, one)) for word in connectives] for one in set(anchors)}
        return np.array([counts[one] for one in anchors], np.int64).reshape(len(anchors), len(connectives))

    def is_one_token(self, connective: str) -> bool:
        try:
            return len(self._encoder.spell(connective)) == 1
        except UnspellableError:
            return False

    def word(self, token: int) -> str:
        """A token of `Scores.top_tokens` as text."""
        return str(self._encoder.tokenizer.decode([token], clean_up_tokenization_spaces=False)).strip()

    def unload(self) -> None:
        """Free the weights. They load again when they are needed."""
        self._engine.unload()

    def read(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top: bool = False,
        vectors: bool = False,
        bare_entries: Iterable[str] = (),
        tidy: bool = True,
        arabic: bool = False,
    ) -> Scores:
        """`score`, and on request the likeliest tokens and the model's vector in the empty gap.

        `bare_entries` are looked up as the fill-mask pipeline does, for the `paper` recipe alone. Without `tidy`,
        texts get the tokens that they had in the first release. `arabic` says that they are known to be Arabic.
        """
        if isinstance(texts, str) or isinstance(connectives, str):
            raise InputError("Give the texts and the connectives as lists, even where there is only one.")
        question = Question(tuple(connectives), top or vectors, frozenset(bare_entries))
        distinct: dict[Gap, int] = {}
        order = [distinct.setdefault(gap, len(distinct)) for gap in as_gaps(texts, tidy, arabic)]
        gaps = list(distinct)
        counts = [self._method.count(gap, question) for gap in gaps]

        count, kept = len(gaps), TOP if top else 0
        scores = Scores(
            np.zeros((count, len(question.connectives))),
            np.zeros(count, np.bool_),
            np.zeros(count, np.bool_),
            np.zeros((count, kept), np.int32),
            np.zeros((count, kept), np.float32),
            np.zeros((count, 0), np.float32),
        )
        # Similar lengths go together, and the characters tell them well enough.
        rows = sorted(range(count), key=lambda row: -len(gaps[row].left) - len(gaps[row].right))
        if self._by_prefix:
            rows.sort(key=lambda row: gaps[row].left)
        size = max(1, _PASSES_AT_ONCE * self._team.size // max([1, *counts]))
        with progress(sum(counts), Path(self.name).name, "pass") as advance:
            for first in range(0, count, size):
                self._score_chunk(
                    {row: gaps[row] for row in rows[first : first + size]}, question, scores, vectors, advance
                )
        if count < len(order):
            scores = Scores(**{name: array[order] for name, array in vars(scores).items()})
        if trimmed := int(scores.trimmed.sum()):
            log.warning(
                "%d of %d texts are too long for %s and were trimmed at their far ends.", trimmed, len(order), self.name
            )
        if unreadable := int(scores.unreadable.sum()):
            log.warning("%d of %d texts are largely unknown tokens to %s.", unreadable, len(order), self.name)
        return scores

    def _score_chunk(
        self, gaps: dict[int, Gap], question: Question, scores: Scores, vectors: bool, advance: Advance
    ) -> None:
        uses: dict[Pass, list[tuple[int, Term]]] = defaultdict(list)
        for (row, gap), sides in zip(gaps.items(), self._encoder.sides(list(gaps.values())), strict=True):
            scores.unreadable[row] = self._encoder.is_unreadable(sides[0] + sides[1])
            for term in self._method.terms(gap, sides, question):
                scores.trimmed[row] |= term.trimmed
                uses[term.input].append((row, term))
        requests = {
            one: Request(
                one,
                np.unique(np.concatenate([term.tokens for _, term in terms])),
                vectors and any(term.at_gap for _, term in terms),
                terms[0][1].shared,
            )
            for one, terms in uses.items()
        }
        for one, reading in self._answer(requests):
            for row, term in uses[one]:
                scores.log_probs[row, term.columns] += reading.take(term.tokens)
                if term.at_gap:
                    self._keep_extras(scores, row, reading, vectors)
            advance(len(uses[one]))

    def _keep_extras(self, scores: Scores, row: int, reading: Reading, vectors: bool) -> None:
        if scores.top_tokens.size:
            scores.top_tokens[row], scores.top_log_probs[row] = reading.top_tokens, reading.top_log_probs
        if vectors:
            if not reading.vector.size:
                raise InputError(f"{self.name} has no vector for each token. Leave out `vectors=`.")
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
        for batches in rounds(missing, self._engine.budget, self._team.size, self._by_prefix):
            passes = [request.input for batch in batches for request in batch]
            readings = dict(zip(passes, self._team.read(self._engine, batches), strict=True))
            if self._cache:
                self._cache.put(readings)
            for one, reading in readings.items():
                yield one, stored[one].extended(reading) if one in stored else reading
