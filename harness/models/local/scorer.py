"""The probability of each connective in a gap."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connectives import arabic
from connectives.errors import InputError
from connectives.files import digest
from ...options import takes
from ...progress import progress
from ..asking import ask, asking_work
from ..base import ASK, USUAL_SPELLING, Model, Scores, Spelling, TopWords, Work
from ..gaps import Place, Text, TidyGap, as_gaps
from ..options import LocalOptions
from ..passes import TOP, Floats, Pass, Readings, Request, Tokens
from .checkpoint import LiveModel
from .engine import LiveEngine
from .methods import GapTokenizer, Pick, Question, Term, choose_method
from .processes import ProcessGroup
from .respondent import LocalRespondent
from .runner import PASSES_AT_ONCE, Runner

log = logging.getLogger(__name__)


_Uses = dict[Pass, list[tuple[int, Term]]]  # the rows that take something from a pass


class _Table:
    """A row for each distinct gap. The vectors have no columns unless they were asked for."""

    def __init__(self, rows: int, connectives: int, top: int = 0) -> None:
        self.log_probs, self.vectors = np.zeros((rows, connectives)), np.zeros((rows, 0), np.float32)
        self.top_tokens, self.top_log_probs = np.zeros((rows, top), np.int32), np.zeros((rows, top), np.float32)
        self.trimmed, self.unreadable, self._begun = np.zeros((3, rows), np.bool_)

    def add(self, readings: Readings, uses: _Uses, top_words: int, vectors: bool) -> int:
        """Add the terms of some passes to their rows, and count the rows that had none before."""
        by_pick, begun = defaultdict(list), 0
        for place, one in enumerate(readings.passes):
            for row, term in uses[one]:
                by_pick[term.pick].append((place, row, term.trimmed))
        for pick, terms in by_pick.items():
            places, rows, trimmed = np.array(terms).T
            self.log_probs[np.ix_(rows, pick.columns)] += readings.take(pick.tokens)[places]
            self.trimmed[rows] |= trimmed > 0
            begun += len(rows) - int(self._begun[rows].sum())
            self._begun[rows] = True
            if pick.at_gap and top_words:
                self.top_tokens[rows] = readings.top_tokens[places, :top_words]
                self.top_log_probs[rows] = readings.top_log_probs[places, :top_words]
            if pick.at_gap and vectors:
                if not self.vectors.size:
                    self.vectors = np.zeros((len(self.vectors), readings.vectors.shape[1]), np.float32)
                self.vectors[rows] = readings.vectors[places]
        return begun


class Scorer(Model):
    """Log-probabilities of connectives between two clauses, from a masked, causal or T5-like language model.

    >>> scorer = Scorer.from_pretrained("FacebookAI/roberta-base")
    >>> scorer.score(["It rained, [MASK] we left."], ["so", "but", "as a result"]).shape
    (1, 3)

    `from_pretrained`, `from_model`, `score` and `spell` are the stable interface. The other methods serve the harness.
    """

    __module__ = "connectives"  # which is all that a pickle then names

    def __init__(self, runner: Runner, method: str | None = None) -> None:
        self._runner, checkpoint = runner, runner.engine.checkpoint
        chosen = choose_method(method, checkpoint.family, checkpoint.name)
        self._tokenizer = GapTokenizer(checkpoint.tokenizer, checkpoint.max_length, checkpoint.name)
        self._method = chosen(self._tokenizer)
        self.method, self.favours_short = chosen.name, chosen.favours_short
        self.name, self.local, self.in_memory = checkpoint.name, checkpoint.local, checkpoint.in_memory
        self.adapted: dict[str, Scorer] = {}
        """This model with the adapter that it was last given, by that adapter's revision."""

    @property
    def revision(self) -> str:  # type: ignore[override]
        """Changes whenever the weights do."""
        return str(self._runner.engine.checkpoint.revision)

    @property
    def dtype(self) -> str:  # type: ignore[override]
        return self._runner.engine.dtype

    @property
    def device(self) -> str:  # type: ignore[override]
        return self._runner.engine.device

    @property
    def prompt(self) -> str | None:
        """A folder's revision does not cover its chat template, which only the method ask reads."""
        template = self.respondent().template if self.method == ASK else ""
        return f"{super().prompt}+{digest(template)[:6]}" if template else super().prompt

    def respondent(self) -> LocalRespondent:
        return LocalRespondent(self._runner)

    def __repr__(self) -> str:
        return f"Scorer({self.name!r}, method={self.method!r}, dtype={self.dtype!r}, device={self.device!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the call that opens it again, so that joblib's workers load the weights themselves."""
        source = self._runner.engine.checkpoint
        if self.in_memory:
            return partial(Scorer.from_model, name=self.name, method=self.method), (source.model, source.tokenizer)
        settings = {name: getattr(source, name) for name in ("revision", "device_map", "trust_remote_code")}
        settings |= {
            "method": self.method,
            "dtype": self.dtype,
            "device": self.device,
            "cache": bool(self._runner.cache),
        }
        return partial(Scorer.from_pretrained, **settings), (self.name,)

    @classmethod
    def from_model(cls, model: Any, tokenizer: Any, *, name: str | None = None, method: str | None = None) -> "Scorer":
        """Score with a model in memory, which may be in training.

        Each call sees the weights as they are then, and none is cached. The model keeps its mode, dtype, device and
        gradients, and the random state stays as it was.

        Args:
            model: A transformers model with a language-model head, also inside a wrapper for PEFT or DDP. If FSDP2
                shards it, every process must make the same calls.
            tokenizer: Its tokenizer.
            name: What results call it.
            method: mask, sentence, next, infill or ask. `help(Scorer.from_pretrained)` defines them.
        """
        engine = LiveEngine(LiveModel(model, tokenizer, name))
        return cls(Runner(engine, ProcessGroup(engine.device), None), method)

    @classmethod
    @takes(LocalOptions)
    def from_pretrained(cls, name: str | Path, *, revision: str | None = None, **keywords: Any) -> "Scorer":
        """Load a language model from the Hub or a folder. Its weights load when a score is not in the cache.

        What a connective's score is depends on `method=`. A model's default is the first that fits it.

        - mask, for masked models: log p(connective | left, right), with a mask for each of its tokens, filled from
          left to right.
        - sentence, for causal models: log p(connective, right | left).
        - next, for causal models: log p(connective | left), the negative of its surprisal.
        - infill, for T5-like models: log p(connective, closing sentinel | left, sentinel, right).
        - ask, for causal and T5-like models that follow instructions: the log-probability of the connective's letter
          in a multiple-choice question about the gap.

        Only sentence and ask are fair to connectives of more tokens. The dtype is float32 unless you name another,
        and torch keeps its number of threads unless you give `threads=`.

        Args:
            name: A folder, a Hub id or `id@revision`.
            revision: A branch, tag or commit on the Hub.
        """
        options = LocalOptions.pick(keywords | {"dtype": keywords.get("dtype") or "float32"})
        return cls(Runner.open(name, options, revision=revision), options.method)

    def spell(self, connective: str) -> list[str]:
        """Give the tokens that a connective has after a word and a space."""
        # With no text around it, the word alone must tell its language.
        ids = self._tokenizer.spell(connective, Place(arabic=arabic.is_evidently_arabic(arabic.normalise(connective))))
        return list(self._tokenizer.tokenizer.convert_ids_to_tokens(list(ids)))

    def token_counts(self, texts: Iterable[Text], connectives: Sequence[str]) -> NDArray[np.int64]:
        gaps = list(as_gaps(texts))
        counts = np.zeros((len(gaps), len(connectives)), np.int64)
        for row, cuts in enumerate(self._tokenizer.cuts(gaps, Question(tuple(connectives)))):
            for _, fillings in cuts:
                counts[row, list(fillings.tokens)] = list(map(len, fillings.tokens.values()))
        return counts

    def unload(self) -> None:
        """Free the weights. They load again when they are needed."""
        for scorer in (self, *self.adapted.values()):
            scorer._runner.engine.unload()

    def read(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top_words: int = 0,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Scores:
        if isinstance(texts, str) or isinstance(connectives, str):
            raise InputError("Give the texts and the connectives as lists, even where there is only one.")
        texts, connectives = list(texts), list(connectives)
        if self.method == ASK:
            scores = self._ask(texts, connectives, spelling)
        else:
            question = Question(tuple(connectives), bool(top_words or vectors), spelling.bare_entries)
            scores = self._fill(texts, question, self._top_count(top_words), vectors, spelling)
        if unreadable := int(scores.unreadable.sum()):
            log.warning("%d of %d texts are largely unknown tokens to %s.", unreadable, len(texts), self.name)
        return scores

    def _ask(self, texts: list[Text], connectives: list[str], spelling: Spelling) -> Scores:
        for word in connectives:
            self.spell(word)  # options of unknown tokens would all look alike
        scores = ask(self, texts, connectives, spelling)
        for row, gap in enumerate(as_gaps(texts, spelling.tidying, spelling.arabic)):
            scores.unreadable[row] = self._tokenizer.is_unreadable(*self._tokenizer.encode([gap.left + gap.right]))
        return scores

    def _fill(self, texts: list[Text], question: Question, top_words: int, vectors: bool, spelling: Spelling) -> Scores:
        distinct: dict[TidyGap, int] = {}
        order = [distinct.setdefault(gap, len(distinct)) for gap in as_gaps(texts, spelling.tidying, spelling.arabic)]
        table = self._score_all(list(distinct), question, top_words, vectors)
        if trimmed := int(table.trimmed[order].sum()):
            log.warning(
                "%d of %d texts are too long for %s and were trimmed at their far ends.", trimmed, len(order), self.name
            )
        top = self._top_words(table.top_tokens[order], table.top_log_probs[order]) if top_words else None
        scores = Scores(table.log_probs[order], table.trimmed[order], top, table.vectors[order] if vectors else None)
        scores.unreadable = table.unreadable[order]
        return scores

    def work(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top_words: int = 0,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Iterator[Work]:
        if self.method == ASK:
            yield from asking_work(self, texts, connectives, spelling)
            return
        question = Question(tuple(connectives), bool(top_words or vectors), spelling.bare_entries)
        gaps = list(dict.fromkeys(as_gaps(texts, spelling.tidying, spelling.arabic)))
        for uses in self._passes(gaps, question, _Table(len(gaps), 0)):
            yield from self._runner.work(_requests(uses, self._top_count(top_words), vectors))

    def _top_count(self, wanted: int) -> int:
        return min(max(wanted, TOP), len(self._tokenizer.tokenizer)) if wanted else 0

    def _top_words(self, top_tokens: Tokens, top_log_probs: Floats) -> list[TopWords]:
        decode = partial(self._tokenizer.tokenizer.decode, clean_up_tokenization_spaces=False)
        words = {token: decode([token]).strip() for token in np.unique(top_tokens).tolist()}
        return [
            [(words[token], log_prob) for token, log_prob in zip(tokens, log_probs, strict=True)]
            for tokens, log_probs in zip(top_tokens.tolist(), top_log_probs.tolist(), strict=True)
        ]

    def _passes(self, gaps: list[TidyGap], question: Question, table: _Table) -> Iterator[_Uses]:
        """Yield the gaps' passes, a few thousand at a time, and mark the unreadable gaps in the table."""
        # Similar lengths go together, and the characters tell them well enough.
        rows = sorted(range(len(gaps)), key=lambda row: -len(gaps[row].left) - len(gaps[row].right))
        if self._method.family.left_to_right:
            rows.sort(key=lambda row: gaps[row].left)
        uses: _Uses = defaultdict(list)
        for row, cuts in zip(rows, self._tokenizer.cuts([gaps[row] for row in rows], question), strict=True):
            for sides, fillings in cuts:
                if self._tokenizer.is_unreadable(sides[0] + sides[1]):
                    table.unreadable[row] = True
                for term in self._method.terms(sides, fillings):
                    uses[term.input].append((row, term))
            if len(uses) >= PASSES_AT_ONCE * self._runner.processes.size or row == rows[-1]:
                yield uses
                uses.clear()

    def _score_all(self, gaps: list[TidyGap], question: Question, top_words: int, vectors: bool) -> _Table:
        table = _Table(len(gaps), len(question.connectives), top_words)
        with progress(len(gaps), Path(self.name).name, "texts") as advance:
            for uses in self._passes(gaps, question, table):
                for readings in self._runner.answer(_requests(uses, top_words, vectors)):
                    advance(table.add(readings, uses, top_words, vectors))
        if vectors and gaps and not table.vectors.size:
            raise InputError(f"{self.name} has no vector for each token. Leave out `vectors=`.")
        return table


def _requests(uses: _Uses, top_words: int, vectors: bool) -> dict[Pass, Request]:
    """Ask each pass for all that its terms take from it."""

    @cache
    def outputs(*picks: Pick) -> tuple[Tokens, bool]:
        return np.unique(np.concatenate([pick.tokens for pick in picks])), any(pick.at_gap for pick in picks)

    requests = {}
    for one, terms in uses.items():
        tokens, at_gap = outputs(*[term.pick for _, term in terms])
        requests[one] = Request(one, tokens, vectors and at_gap, terms[0][1].shared, top_words if at_gap else 0)
    return requests
