"""A model behind an OpenAI-compatible server: its requests, the checks on its replies, and their cache."""

import base64
import hashlib
import json
import math
import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from os.path import commonprefix
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2
import numpy as np
import openai
from numpy.typing import NDArray

from connectives.errors import InputError
from connectives.files import cache_root, digest
from connectives.harness.models.asking import LETTERS, Answer, as_plain_text, ask
from connectives.harness.models.base import ASK, USUAL_SPELLING, Model, ModelOptions, Scores, Spelling, without_login
from connectives.harness.models.costs import TALLY, estimated_tokens
from connectives.harness.models.gaps import Text, TidyGap, as_gaps
from connectives.harness.models.passes import ScoreCache
from connectives.harness.progress import progress

KEY = "CONNECTIVES_API_KEY"
RETRIES = 6  # about 20 seconds in all, unless the server asks for longer waits
_TEXTS_AT_ONCE = 128
_LEFT_OUT = -1000  # below this, as OpenAI's -9999, a log-probability only marks a token that has none
_ON_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")

Tokens = list[tuple[str, float]]  # each with its log-probability


class ServedModel(Model):
    """`ask` reads the first token of a chat's answer. `sentence` and `next` read the prompt's own log-probabilities."""

    local, in_memory, served = False, False, True

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name, self.method = name, options.method or ASK
        if self.method not in (ASK, "sentence", "next"):
            raise InputError(f"A server cannot do the method {self.method}. Choose from: ask, sentence, next.")
        self.favours_short = self.method == "next"
        self._server = Server(name, options)
        self.revision = f"server-{digest(self._server.address)}"  # results may be published, and the address private

    def read(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top_words: bool = False,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Scores:
        if self.method == ASK:
            return ask(self, texts, connectives, spelling)
        gaps, words = list(as_gaps(texts, spelling.tidying, spelling.arabic)), list(connectives)
        if not all(gap.left.strip() for gap in gaps):
            raise InputError(
                'A server does not score the first word of a text. Put text before each gap, or use `method="ask"`.'
            )
        rows = []
        with progress(len(gaps), Path(self.name).name, "texts") as advance:
            for first in range(0, len(gaps), _TEXTS_AT_ONCE):
                some = gaps[first : first + _TEXTS_AT_ONCE]
                some = some if self.method == "sentence" else [gap._replace(right="") for gap in some]
                rows += [[score for score, _ in row] for row in self._continuations(some, words)]
                advance(len(some))
        return Scores(np.array(rows, np.float64).reshape(len(gaps), len(words)), np.zeros(len(gaps), np.bool_))

    def token_counts(self, texts: Iterable[Text], connectives: Sequence[str]) -> NDArray[np.int64] | None:
        if self.method == ASK:
            return None
        [row] = self._continuations(list(as_gaps([("a", "")])), connectives)
        return np.tile([count for _, count in row], (len(list(texts)), 1))

    def _continuations(self, gaps: Sequence[TidyGap], words: Sequence[str]) -> Iterator[list[tuple[float, int]]]:
        """For each gap and word, give the log-probability and the number of the tokens that follow the left side.

        The left side is sent alone too, since a server's offsets are wrong wherever a token is part of a letter.
        """
        texts = [[gap.left.rstrip(), *(gap.left + gap.fit(word) + gap.right for word in words)] for gap in gaps]
        prompts = [list(map(as_plain_text, row)) for row in texts]
        bodies = {prompt: {"prompt": prompt, "echo": True, "logprobs": 1} for row in prompts for prompt in row}
        echoes = dict(self._server.replies("completions", bodies, _prompt_tokens))
        for left, *wholes in prompts:
            yield [_after(echoes[left], echoes[whole]) for whole in wholes]

    def fits(self, question: str) -> bool:
        return True  # a server refuses what does not

    def answer(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[str, Answer]]:
        wanted = {"logprobs": True, "top_logprobs": len(LETTERS)}
        bodies = {one: {"messages": [{"role": "user", "content": one}], **wanted} for group in groups for one in group}
        return self._server.replies("chat/completions", bodies, _first_tokens)


def _after(left: Tokens, whole: Tokens) -> tuple[float, int]:
    """The tokens that both begin with cancel, and are left out: their numbers vary a little from request to request."""
    same = len(commonprefix([[token for token, _ in one] for one in (left, whole)]))
    return sum(score for _, score in whole[same:]) - sum(score for _, score in left[same:]), len(whole) - same


def _first_tokens(choice: Any) -> Tokens:
    """Read the likeliest first tokens from a chat's answer."""
    if not (content := (choice.get("logprobs") or {}).get("content")) or not content[0].get("top_logprobs"):
        raise InputError(
            "gives no log-probabilities of its answer's first token. Use a server and a model that give top_logprobs, "
            "with any thinking switched off"
        )
    given = [(one["token"], one["logprob"]) for one in content[0]["top_logprobs"] if one["logprob"] is not None]
    return [(token, log_prob) for token, log_prob in given if not log_prob < _LEFT_OUT]


def _prompt_tokens(choice: Any) -> Tokens:
    """Read an echoed prompt. Its first token has no probability, and the last one was generated."""
    echo = choice.get("logprobs") or {}
    if len(log_probs := echo.get("token_logprobs") or ()) < 2 or log_probs[0]:
        raise InputError('does not give the log-probabilities of the prompt. Use `method="ask"`')
    return list(zip(echo["tokens"], [0.0, *log_probs[1:]], strict=True))[:-1]


class Server:
    """Sends requests side by side, and stores what was read from each reply."""

    def __init__(self, model: str, options: ModelOptions) -> None:
        self.address = without_login(str(options.base_url)).rstrip("/")
        self._model, self._options = model, replace(options, base_url=self.address)
        self._cache = ReplyCache(cache_root(), ["server", self.address, model]) if options.cache else None
        url, key = urlsplit(str(options.base_url)), os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY} holds a line break or a character that no key has. Set it to the key alone.")
        login = [unquote(url.username or ""), unquote(url.password or "")]
        basic = base64.b64encode(":".join(login).encode()).decode() if any(login) else ""
        self._headers = {"Content-Type": "application/json"}
        if basic or key:
            self._headers["Authorization"] = f"Basic {basic}" if basic else f"Bearer {key}"
        self._secrets = list(filter(None, [basic, key, login[1] or login[0], url.password]))

    def replies(
        self, endpoint: str, bodies: Mapping[str, Mapping[str, Any]], read: Callable[[Any], Tokens]
    ) -> Iterator[tuple[str, Tokens]]:
        """Yield each prompt with the tokens that `read` takes from its reply, in any order."""
        common = {"model": self._model, "max_tokens": 1, "temperature": 1}
        requests = {prompt: common | dict(body) for prompt, body in bodies.items()}
        stored = self._cache.replies(requests) if self._cache else {}
        if tally := TALLY.get():
            for prompt in requests:
                entry = (self._cache.path, endpoint, prompt) if self._cache else None
                tally.add(self._model, "requests", estimated_tokens(prompt), prompt in stored, entry)
            stored = {prompt: [(LETTERS[0], 0.0)] for prompt in requests} | stored
        yield from stored.items()
        if missing := [prompt for prompt in requests if prompt not in stored]:
            stopped = threading.Event()
            with self._client(stopped) as client, ThreadPoolExecutor(self._options.concurrency) as pool:
                try:
                    sent = {pool.submit(self._send, client, endpoint, requests[one], read): one for one in missing}
                    yield from ((sent[done], done.result()) for done in as_completed(sent))
                finally:  # replies that are on their way are still stored
                    stopped.set()
                    pool.shutdown(cancel_futures=True)

    def _client(self, stopped: threading.Event) -> openai.OpenAI:
        def prepare(request: httpx2.Request) -> None:
            if stopped.is_set():
                raise openai.OpenAIError("The run has stopped.")
            # The client adds headers from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and others, which are for another host.
            request.headers = httpx2.Request("POST", request.url, content=request.content, headers=self._headers).headers

        connection = httpx2.Client(
            event_hooks={"request": [prepare]},
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            trust_env=urlsplit(self.address).hostname not in _ON_THIS_MACHINE,  # a proxy is for other machines
        )
        settings: dict[str, Any] = {"timeout": self._options.timeout, "max_retries": RETRIES}
        return openai.OpenAI(base_url=self.address, api_key="unused", http_client=connection, **settings)

    def _send(
        self, client: openai.OpenAI, endpoint: str, body: Mapping[str, Any], read: Callable[[Any], Tokens]
    ) -> Tokens:
        try:
            reply = client.post(endpoint, body=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            remedy = f"Set {KEY} to its key" if error.status_code in (401, 403) else "Check `base_url=` and the model"
            if error.status_code == 429 or error.status_code >= 500:
                remedy = "Lower `concurrency=`, or run it again later, which resumes"
            elif endpoint == "completions" and error.status_code not in (401, 403):
                remedy += ', or use `method="ask"`'
            raise self._fault(f"answers with the status {error.status_code}. {remedy}", error.response.text) from None
        except openai.APITimeoutError:
            raise self._fault("does not answer in time. Raise `timeout=`, or lower `concurrency=`", "") from None
        except openai.APIConnectionError as error:
            fault = "cannot be reached, or drops the connection. Check that it runs, and `base_url=`"
            raise self._fault(fault, str(error.__cause__)) from None
        try:
            tokens = read(reply.json()["choices"][0])
            if not tokens or not all(isinstance(one, str) and -math.inf < score < 1e-3 for one, score in tokens):
                raise ValueError("These are no log-probabilities.")
        except InputError as error:
            raise self._fault(str(error), reply.text) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._fault("sends a malformed reply. Check `base_url=`, which mostly ends in /v1", reply.text) from None
        if self._cache:
            self._cache.store(body, tokens)
        return tokens

    def _fault(self, what: str, detail: str) -> InputError:
        for secret in self._secrets:  # servers quote the key that they refuse
            detail = detail.replace(secret, "***").replace(json.dumps(secret)[1:-1], "***")
        return InputError(f"The server at {self.address} {what}." + (f" Details: {detail[:400]!r}" if detail else ""))


class ReplyCache(ScoreCache):
    """The score cache, with a row for each request in place of each pass."""

    _writing = threading.Lock()  # SQLite would have the threads wait for each other in long sleeps

    def replies(self, requests: Mapping[str, Mapping[str, Any]]) -> dict[str, Tokens]:
        """Give the stored tokens by prompt."""
        found = {}

        def select(database: sqlite3.Connection) -> None:
            for prompt, key in zip(requests, map(_key, requests.values()), strict=True):
                row = database.execute("SELECT CAST(data AS BLOB), crc FROM readings WHERE key = ?", (key,)).fetchone()
                if row and row[0] and zlib.crc32(key + row[0]) == row[1]:
                    found[prompt] = list(map(tuple, json.loads(row[0])))

        if self.path.exists():
            self._transact(select)
        return found

    def store(self, request: Mapping[str, Any], tokens: Tokens) -> None:
        key, data = _key(request), json.dumps(tokens).encode()

        def insert(database: sqlite3.Connection) -> None:
            database.execute("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", (key, data, zlib.crc32(key + data)))

        with self._writing:
            self._transact(insert)


def _key(request: Mapping[str, Any]) -> bytes:
    return hashlib.blake2b(json.dumps(request, sort_keys=True).encode(), digest_size=16).digest()
