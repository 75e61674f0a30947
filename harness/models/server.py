"""A model behind an OpenAI-compatible server: its requests, the checks on its replies, and their cache."""

import base64
import hashlib
import json
import logging
import math
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2
import numpy as np
import openai
from numpy.typing import NDArray

from connectives.errors import InputError
from connectives.files import cache_root, digest
from ..progress import progress
from .asking import (
    LETTERS,
    NO_THINKING,
    Answer,
    as_plain_text,
    ask,
    asking_work,
    common_start,
)
from .base import ASK, USUAL_SPELLING, Model, Scores, Spelling, Work, estimated_tokens
from .gaps import Text, TidyGap, as_gaps
from .options import ModelOptions, without_login
from .passes import ScoreCache

log = logging.getLogger(__name__)

KEY = "CONNECTIVES_API_KEY"
RETRIES = 6  # about 20 seconds in all, unless the server asks for longer waits
_LONGEST_WAIT = 120  # seconds, as in the client
_READINGS = 3  # of replies to one request that lack what was asked for
_TEXTS_AT_ONCE = 128
_LEFT_OUT = -1000  # below this, as OpenAI's -9999, a log-probability only marks a token that has none
_ON_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_TAKE_TEMPLATE_SETTINGS = ("vllm", "sglang", "llamacpp")  # as they call themselves. Others refuse an unknown field.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
_UNREACHABLE = "cannot be reached, or drops the connection. Check that it runs, and `base_url=`"

Tokens = list[tuple[str, float]]  # each with its log-probability
Bodies = Mapping[str, Mapping[str, Any]]  # the requests' fields, by prompt


class ServedModel(Model):
    """`ask` reads the first token of a chat's answer. `sentence` and `next` read the prompt's own log-probabilities."""

    local, in_memory, served = False, False, True

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name, self.method = name, options.method or ASK
        if self.method not in (ASK, "sentence", "next"):
            raise InputError(f"A server cannot do the method {self.method}. Choose from: ask, sentence, next.")
        self.favours_short = self.method == "next"
        self._server = Server(name, options)

    @property
    def revision(self) -> str:  # type: ignore[override]
        """A hash, since results may be published, and the address private."""
        return f"server-{digest([self._server.address, self._server.card])}"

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
        gaps, words = self._gaps(texts, spelling), list(connectives)
        rows = []
        with progress(len(gaps), Path(self.name).name, "texts") as advance:
            for first in range(0, len(gaps), _TEXTS_AT_ONCE):
                some = gaps[first : first + _TEXTS_AT_ONCE]
                rows += [[score for score, _ in row] for row in self._continuations(some, words)]
                advance(len(some))
        return Scores(np.array(rows, np.float64).reshape(len(gaps), len(words)), np.zeros(len(gaps), np.bool_))

    def work(
        self, texts: Iterable[Text], connectives: Iterable[str], *, spelling: Spelling = USUAL_SPELLING, **extras: bool
    ) -> Iterator[Work]:
        if self.method == ASK:
            return asking_work(self, texts, connectives, spelling)
        return self._server.work("completions", _echo_bodies(_prompts(self._gaps(texts, spelling), list(connectives))))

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

    def _continuations(self, gaps: Sequence[TidyGap], words: Sequence[str]) -> Iterator[list[tuple[float, int]]]:
        """For each gap and word, give the log-probability and the number of the tokens that follow the left side."""
        prompts = _prompts(gaps, words)
        echoes = dict(self._server.replies("completions", _echo_bodies(prompts), _prompt_tokens))
        for left, *wholes in prompts:
            yield [_after(echoes[left], echoes[whole]) for whole in wholes]

    def fits(self, question: str) -> bool:
        return True  # a server refuses what does not

    def answer(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[str, Answer]]:
        return self._server.replies("chat/completions", _chat_bodies(groups, self._server.card), _first_tokens)

    def answering_work(self, groups: Sequence[Sequence[str]]) -> Iterator[Work]:
        return self._server.work("chat/completions", _chat_bodies(groups, self._server.last_card()))


def _prompts(gaps: Sequence[TidyGap], words: Sequence[str]) -> list[list[str]]:
    """Give each gap's left side, and then its whole text with each word.

    The left side is sent alone too, since a server's offsets are wrong wherever a token is part of a letter.
    """
    texts = [[gap.left.rstrip(), *(gap.left + gap.fit(word) + gap.right for word in words)] for gap in gaps]
    return [list(map(as_plain_text, row)) for row in texts]


def _echo_bodies(prompts: Sequence[Sequence[str]]) -> Bodies:
    return {prompt: {"prompt": prompt, "echo": True, "logprobs": 1} for row in prompts for prompt in row}


def _chat_bodies(groups: Sequence[Sequence[str]], card: Mapping[str, Any]) -> Bodies:
    wanted: dict[str, Any] = {"logprobs": True, "top_logprobs": len(LETTERS)}
    if card.get("owned_by") in _TAKE_TEMPLATE_SETTINGS:
        wanted["chat_template_kwargs"] = NO_THINKING
    return {one: {"messages": [{"role": "user", "content": one}], **wanted} for group in groups for one in group}


def _after(left: Tokens, whole: Tokens) -> tuple[float, int]:
    """The tokens that both begin with cancel, and are left out: their numbers vary a little from request to request."""
    same = common_start(*([token for token, _ in one] for one in (left, whole)))
    return sum(score for _, score in whole[same:]) - sum(score for _, score in left[same:]), len(whole) - same


def _first_tokens(reply: Any) -> Tokens:
    """Read the likeliest first tokens from a chat's answer."""
    content = (reply["choices"][0].get("logprobs") or {}).get("content")
    if not content or not content[0].get("top_logprobs"):
        raise InputError(
            "gives no log-probabilities of its answer's first token. Use a server and a model that give top_logprobs, "
            "with any thinking switched off"
        )
    given = [(one["token"], one["logprob"]) for one in content[0]["top_logprobs"] if one["logprob"] is not None]
    return [(token, log_prob) for token, log_prob in given if not log_prob < _LEFT_OUT]


def _prompt_tokens(reply: Any) -> Tokens:
    """Read an echoed prompt. Its first token has no probability, and what was generated follows it."""
    echo = reply["choices"][0].get("logprobs") or {}
    log_probs = echo.get("token_logprobs") or []
    length = len(log_probs) - (reply.get("usage") or {}).get("completion_tokens", 1)
    if length < 1 or log_probs[0]:
        raise InputError('does not give the log-probabilities of the prompt. Use `method="ask"`')
    return list(zip(echo["tokens"], [0.0, *log_probs[1:]], strict=True))[:length]


class Server:
    """Sends requests side by side, and stores what was read from each reply."""

    def __init__(self, model: str, options: ModelOptions) -> None:
        self.address = without_login(str(options.base_url)).rstrip("/")
        self._model, self._concurrency, self._timeout = model, options.concurrency, options.timeout
        self._cache = ReplyCache(cache_root(), ["server", self.address, model]) if options.cache else None
        self._answered, self._is_down = 0, False
        url, key = urlsplit(str(options.base_url)), os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY} holds a line break or a character that no key has. Set it to the key alone.")
        login = [unquote(url.username or ""), unquote(url.password or "")]
        basic = base64.b64encode(":".join(login).encode()).decode() if any(login) else ""
        self._headers = {"Content-Type": "application/json", "User-Agent": "connectives"}
        if basic or key:
            self._headers["Authorization"] = f"Basic {basic}" if basic else f"Bearer {key}"
        self._secrets = list(filter(None, [basic, key, login[1] or login[0], url.password]))

    @cached_property
    def card(self) -> dict[str, Any]:
        """What the server lists of the model. It tells apart the weights that take turns under one address and name."""
        try:
            with self._client(threading.Event()) as client:
                listed = client.get("models", cast_to=httpx2.Response).json()["data"]
            [entry] = [one for one in listed if one["id"] == self._model] or listed
            card = {name: entry.get(name) for name in ("id", "root", "meta", "owned_by")}
        except openai.APIConnectionError:
            log.warning("The server at %s cannot be reached, so only its cached replies are used.", self.address)
            self._is_down = True
            return self.last_card()
        except (openai.APIStatusError, *_MALFORMED):
            return {}
        if card["id"] != self._model:  # llama.cpp answers to any name
            log.warning("The server has only the model %s, which is called %s here.", card["id"], self._model)
        if self._cache:
            self._cache.store("card", card)
        return card

    def last_card(self) -> dict[str, Any]:
        """Give the card that the cache has, without asking the server."""
        return self._cache.load(["card"])[0] or {} if self._cache else {}

    def _look_up(self, bodies: Bodies, card: Mapping[str, Any]) -> tuple[dict[str, dict[str, Any]], list[Any]]:
        """Give the whole requests by prompt, and each request's cached reply or None."""
        common = {"model": self._model, "max_tokens": 1, "temperature": 1}
        requests = {prompt: common | dict(body) for prompt, body in bodies.items()}
        entries = [[card, request] for request in requests.values()]
        return requests, self._cache.load(entries) if self._cache else [None] * len(entries)

    def work(self, endpoint: str, bodies: Bodies) -> Iterator[Work]:
        """List the requests that `replies` would need, and send nothing."""
        for prompt, tokens in zip(bodies, self._look_up(bodies, self.last_card())[1], strict=True):
            entry = self._cache and (self._cache.path, endpoint, prompt)
            yield Work("requests", estimated_tokens(prompt), bool(tokens), entry)

    def replies(self, endpoint: str, bodies: Bodies, read: Callable[[Any], Tokens]) -> Iterator[tuple[str, Tokens]]:
        """Yield each prompt with the tokens that `read` takes from its reply, in any order."""
        requests, stored = self._look_up(bodies, self.card)
        for prompt, tokens in zip(bodies, stored, strict=True):
            if tokens:
                del requests[prompt]
                yield prompt, tokens
        if requests and self._is_down:  # whatever comes up there now may be another model than the cached one
            del self.card
            self._is_down = False
            raise self._fault(_UNREACHABLE)
        if requests:
            yield from self._send_all(endpoint, requests, read)

    def _send_all(self, endpoint: str, requests: Bodies, read: Callable[[Any], Tokens]) -> Iterator[tuple[str, Tokens]]:
        """After a fault nothing more is sent, but replies that are on their way are still stored."""
        stopped, faults = threading.Event(), list[BaseException]()

        def send(prompt: str) -> tuple[str, Tokens] | None:
            try:
                tokens = self._read(partial(self._post, client, endpoint, requests[prompt]), read)
            except (InputError, openai.OpenAIError) as error:
                faults.append(error)
                stopped.set()
                return None
            if self._cache:
                self._cache.store([self.card, requests[prompt]], tokens)
            self._answered += 1
            return prompt, tokens

        # Unlike an executor, this pool does not wait for a stalled request after Ctrl-C.
        with self._client(stopped) as client, ThreadPool(min(self._concurrency, len(requests))) as pool:
            try:
                yield from filter(None, pool.imap_unordered(send, requests))
            finally:
                stopped.set()
        if faults:
            raise faults[0]

    def _client(self, stopped: threading.Event) -> openai.OpenAI:
        def prepare(request: httpx2.Request) -> None:
            if stopped.is_set():
                raise openai.OpenAIError("The run has stopped.")
            # The client adds headers from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and others, which are for another host.
            own = httpx2.Request(request.method, request.url, content=request.content, headers=self._headers)
            request.headers = own.headers

        def judge(response: httpx2.Response) -> None:
            if response.status_code == HTTPStatus.NOT_IMPLEMENTED:
                response.headers["x-should-retry"] = "false"

        tell_once = cache(partial(log.info, "The server at %s is not ready (%s). Trying again.", self.address))
        connection = httpx2.Client(
            event_hooks={"request": [prepare], "response": [judge]},
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            trust_env=urlsplit(self.address).hostname not in _ON_THIS_MACHINE,  # a proxy is for other machines
        )
        return openai.OpenAI(
            base_url=self.address,
            api_key="unused",
            http_client=connection,
            timeout=httpx2.Timeout(self._timeout, connect=min(self._timeout, 10)),
            max_retries=RETRIES,
            on_retry=lambda retry: None if stopped.is_set() else tell_once(retry.status_code or retry.reason),
        )

    def _post(self, client: openai.OpenAI, endpoint: str, body: Mapping[str, Any]) -> httpx2.Response:
        while True:
            answered = self._answered
            try:
                return client.post(endpoint, body=body, cast_to=httpx2.Response)
            except openai.APIStatusError as error:
                status, wait = error.status_code, error.response.headers.get("retry-after", "8")
                # Under a rate limit, one request may lose every turn to the others while the run goes on.
                if status == 429 and self._answered > answered and wait.isdecimal() and int(wait) <= _LONGEST_WAIT:
                    time.sleep(int(wait))
                    continue
                fault = f"answers with the status {status}. {_remedy(status, body)}"
                raise self._fault(fault, error.response.text) from None
            except openai.APITimeoutError:
                raise self._fault("does not answer in time. Raise `timeout=`, or lower `concurrency=`") from None
            except openai.APIConnectionError as error:
                raise self._fault(_UNREACHABLE, str(error.__cause__)) from None

    def _read(self, post: Callable[[], httpx2.Response], read: Callable[[Any], Tokens]) -> Tokens:
        """A reply may lack its log-probabilities by chance, as when the sampled token is half of a letter."""
        for _ in range(_READINGS):
            reply, fault = post(), "sends a malformed reply. Check `base_url=`, which mostly ends in /v1"
            try:
                tokens = read(reply.json())
                if tokens and all(isinstance(one, str) and -math.inf < score < 1e-3 for one, score in tokens):
                    return tokens
            except InputError as error:
                fault = str(error)
            except _MALFORMED:
                continue
        raise self._fault(fault, reply.text)

    def _fault(self, what: str, detail: str = "") -> InputError:
        for secret in self._secrets:  # servers quote the key that they refuse
            detail = detail.replace(secret, "***").replace(json.dumps(secret)[1:-1], "***")
        return InputError(f"The server at {self.address} {what}." + (f" Details: {detail[:400]!r}" if detail else ""))


def _remedy(status: int, body: Mapping[str, Any]) -> str:
    if status in (401, 403):
        return f"Set {KEY} to its key"
    if status == 429 or status >= 500:
        return "Lower `concurrency=`, or run it again later, which resumes"
    text = body.get("prompt") or body["messages"][0]["content"]
    remedy = f"Check `base_url=`, the model's name, and that it takes the {len(text):,} characters of {text[:120]!r}"
    return remedy + (', or use `method="ask"`' if "prompt" in body else "")


class ReplyCache(ScoreCache):
    """The score cache, with JSON for keys and values in place of passes and readings."""

    _writing = threading.Lock()  # SQLite would have the threads wait for each other in long sleeps

    def load(self, keys: Sequence[Any]) -> list[Any]:
        """Give what is stored under each key, or None."""
        found = [None] * len(keys)

        def select(database: sqlite3.Connection) -> None:
            for index, key in enumerate(map(_hashed, keys)):
                row = database.execute("SELECT CAST(data AS BLOB), crc FROM readings WHERE key = ?", (key,)).fetchone()
                if row and row[0] and zlib.crc32(key + row[0]) == row[1]:
                    found[index] = json.loads(row[0])

        if self.path.exists():
            self._transact(select)
        return found

    def store(self, key: Any, value: Any) -> None:
        hashed, data = _hashed(key), json.dumps(value).encode()
        row = (hashed, data, zlib.crc32(hashed + data))

        def insert(database: sqlite3.Connection) -> None:
            database.execute("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", row)

        with self._writing:
            self._transact(insert)


def _hashed(key: Any) -> bytes:
    return hashlib.blake2b(json.dumps(key, sort_keys=True).encode(), digest_size=16).digest()
