"""A model behind an OpenAI-compatible server, as tasks see it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError
from connectives.files import digest
from ..progress import progress
from .asking import ask, asking_work
from .base import ASK, USUAL_SPELLING, Model, Scores, Spelling, Work
from .chatting import ServedRespondent
from .connection import Card, Fields, Post, Server
from .gaps import Text, TidyGap, as_gaps
from .options import ModelOptions, shown_fields
from .questions import Respondent, as_plain_text, common_start

_TEXTS_AT_ONCE = 128

Echoed = Sequence[Sequence[Any]]  # each token's length, and its log-probability


class ServedModel(Model):
    """`ask` reads a chat's answer. `sentence` and `next` read the prompt's own log-probabilities."""

    local, in_memory, served = False, False, True

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.method = options.method or ASK
        if self.method not in (ASK, "sentence", "next"):
            raise InputError(f"A server cannot do the method {self.method}. Choose from: ask, sentence, next.")
        self.favours_short = self.method == "next"
        self._server, self._own_fields = Server(name, options), options.request_fields
        self._respondent = ServedRespondent(self._server, self._own_fields)
        self.request, self.server = shown_fields(self._own_fields), digest(self._server.address)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._server.name

    @property
    def revision(self) -> str:  # type: ignore[override]
        """A hash, since results may be published, and the address private."""
        return f"server-{digest([self._server.address, self._server.card])}"

    def insist_on(self, name: str) -> None:
        self._server.expected = name

    def respondent(self) -> Respondent:
        return self._respondent

    def read(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top_words: int = 0,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Scores:
        if self.method == ASK:
            return ask(self, texts, connectives, spelling)
        gaps, words = self._gaps(texts, spelling), list(connectives)
        rows = []
        with progress(len(gaps), Path(self.name).name, "texts") as advance:
            for first in range(0, len(gaps), _TEXTS_AT_ONCE):
                some = gaps[first : first + _TEXTS_AT_ONCE]
                rows += [[score for score, _ in row] for row in self._continuations(some, words)]
                advance(len(some))
        return Scores(np.array(rows, np.float64).reshape(len(gaps), len(words)), np.zeros(len(gaps), np.bool_))

    def work(
        self, texts: Iterable[Text], connectives: Iterable[str], *, spelling: Spelling = USUAL_SPELLING, **extras: int
    ) -> Iterator[Work]:
        if self.method == ASK:
            return asking_work(self, texts, connectives, spelling)
        return self._server.work(self._echoes(_prompts(self._gaps(texts, spelling), list(connectives))))

    def _gaps(self, texts: Iterable[Text], spelling: Spelling) -> list[TidyGap]:
        gaps = list(as_gaps(texts, spelling.tidying, spelling.arabic))
        if not all(gap.left.strip() for gap in gaps):
            raise InputError(
                'A server does not score the first word of a text. Put text before each gap, or use `method="ask"`.'
            )
        return gaps if self.method == "sentence" else [gap._replace(right="") for gap in gaps]

    def token_counts(self, texts: Iterable[Text], connectives: Sequence[str]) -> NDArray[np.int64] | None:
        if not self.favours_short:
            return None
        [row] = self._continuations(list(as_gaps([("a", "")])), connectives)
        return np.tile([count for _, count in row], (len(list(texts)), 1))

    def _echoes(self, prompts: Sequence[Sequence[str]]) -> list["_Echo"]:
        return [_Echo(text, self._own_fields) for text in dict.fromkeys(text for row in prompts for text in row)]

    def _continuations(self, gaps: Sequence[TidyGap], words: Sequence[str]) -> Iterator[list[tuple[float, int]]]:
        """For each gap and word, give the log-probability and the number of the tokens that follow the left side."""
        prompts = _prompts(gaps, words)
        echoed = {request.text: tokens for request, tokens in self._server.outcomes(self._echoes(prompts))}
        for left, *wholes in prompts:
            yield [_after(echoed[left], echoed[whole]) for whole in wholes]


def _prompts(gaps: Sequence[TidyGap], words: Sequence[str]) -> list[list[str]]:
    """Give each gap's left side, and then its whole text with each word.

    The left side is sent alone too, since a server's offsets are wrong wherever a token is part of a letter.
    """
    texts = [[gap.left.rstrip(), *(gap.left + gap.fit(word) + gap.right for word in words)] for gap in gaps]
    return [list(map(as_plain_text, row)) for row in texts]


def _after(left: Echoed, whole: Echoed) -> tuple[float, int]:
    """The tokens that both begin with cancel, and are left out: their numbers vary a little from request to request.

    Both texts begin alike, so their tokens are the same for as long as their lengths are.
    """
    same = common_start(*([length for length, _ in one] for one in (left, whole)))
    return sum(score for _, score in whole[same:]) - sum(score for _, score in left[same:]), len(whole) - same


@dataclass(frozen=True)
class _Echo:
    """Asks for a text's own log-probabilities. Its tokens are kept as their lengths, so the cache holds no text."""

    text: str
    own_fields: Mapping[str, Any]
    path = "completions"

    def key(self, card: Card) -> Fields:
        return {"prompt": self.text, "max_tokens": 1, "temperature": 1, "echo": True, "logprobs": 1, **self.own_fields}

    def send(self, post: Post) -> tuple[Echoed, bool]:
        return post({name: value for name, value in self.key({}).items() if value is not None}, _prompt_tokens), True

    def restored(self, stored: Echoed, card: Card) -> Echoed:
        """Version 0.2 stored the tokens themselves."""
        return [[len(token) if isinstance(token, str) else token, log_prob] for token, log_prob in stored]


def _prompt_tokens(reply: Any) -> Echoed:
    """Read an echoed prompt. Its first token has no probability, and what was generated follows it."""
    echo = reply["choices"][0].get("logprobs") or {}
    log_probs = echo.get("token_logprobs") or []
    length = len(log_probs) - (reply.get("usage") or {}).get("completion_tokens", 1)
    if length < 1 or log_probs[0]:
        raise InputError('does not give the log-probabilities of the prompt. Use `method="ask"`')
    tokens = list(zip(map(len, echo["tokens"]), [0.0, *log_probs[1:]], strict=True))[:length]
    if not all(-math.inf < log_prob < 1e-3 for _, log_prob in tokens):
        raise ValueError("not a log-probability")
    return tokens
