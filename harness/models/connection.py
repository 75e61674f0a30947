"""Talk to an OpenAI-compatible server: which model it runs, requests side by side, faults, and the cache of replies."""

import base64
import hashlib
import json
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from typing import Any, Protocol, TypeVar
from urllib.parse import unquote, urlsplit

import httpx2
import openai

from connectives.errors import InputError, some_of
from connectives.files import cache_root
from .base import Work, estimated_tokens
from .options import ModelOptions, without_login
from .passes import ScoreCache

log = logging.getLogger(__name__)

KEY = "CONNECTIVES_API_KEY"
RETRIES = 6  # about 20 seconds in all, unless the server asks for longer waits
_LONGEST_WAIT = 120  # seconds, as in the client
_READINGS = 3  # of replies to one request that lack what was asked for
_HEAD_START = 2  # the most seconds for which the very first request runs alone
_DAY = 86_400
_ON_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ABOUT_THE_REQUEST = (400, 403, 413, 422, 451, 500, 501)  # the statuses that may blame its text or a field
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
_UNREACHABLE = "cannot be reached, or drops the connection. Check that it runs, and `base_url=`"

T = TypeVar("T")
Fields = dict[str, Any]
Card = dict[str, Any]


class Post(Protocol):
    def __call__(self, fields: Fields, read: Callable[[Any], T]) -> T:
        """Send a request, and give what `read` takes from the reply's JSON."""


class Request(Protocol):
    """One thing to find out from the server. That may take several tries, with other fields."""

    @property
    def path(self) -> str: ...

    @property
    def text(self) -> str: ...

    def key(self, card: Card) -> Fields:
        """Give the fields under which its outcome is cached."""

    def send(self, post: Post) -> tuple[Any, bool]:
        """Give the outcome as plain data, and whether it may be cached."""

    def restored(self, stored: Any, card: Card) -> Any:
        """Give a cached outcome in today's form, or None if it is of no use."""


RequestT = TypeVar("RequestT", bound=Request)


class RejectedError(InputError):
    """The server answers with an error, whose `text` may say what to change."""

    text = ""


class Server:
    """One model on one server."""

    def __init__(self, model: str, options: ModelOptions) -> None:
        self.address = without_login(str(options.base_url)).rstrip("/")
        self._model, self._concurrency, self._timeout = model, options.concurrency, options.timeout
        self._cache = ReplyCache(cache_root(), ["server", self.address, model]) if options.cache else None
        self.expected: str | None = None
        """The only model whose replies will do, by the name that the server gives it."""
        self._ran: str | None = None
        self._answered, self._is_down, self._is_in_use = 0, False, False
        self._naming = threading.Lock()
        url, key = urlsplit(str(options.base_url)), os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY} holds a line break or a character that no key has. Set it to the key alone.")
        login = [unquote(url.username or ""), unquote(url.password or "")]
        basic = base64.b64encode(":".join(login).encode()).decode() if any(login) else ""
        self._headers = {"Content-Type": "application/json", "User-Agent": "connectives"}
        if basic or key:
            self._headers["Authorization"] = f"Basic {basic}" if basic else f"Bearer {key}"
        self._secrets = list(filter(None, [basic, key, login[1] or login[0], url.password]))

    @property
    def name(self) -> str:
        """What the server has said that it runs, or until then the name that it is asked by."""
        return self._ran or vars(self).get("card", {}).get("id") or self._model

    def _listing(self, retries: int = RETRIES) -> list[Card]:
        try:
            with self._client(threading.Event(), retries) as client:
                return [
                    dict(one, id=str(one["id"])) for one in client.get("models", cast_to=httpx2.Response).json()["data"]
                ]
        except (openai.APIStatusError, *_MALFORMED):
            return []

    def only_model(self) -> str:
        try:
            names = [one["id"] for one in self._listing()]
        except openai.APIConnectionError:
            raise self._fault(_UNREACHABLE) from None
        if len(names) != 1:
            listed = f"has the models {some_of(names, 30)}" if names else f"lists no model, perhaps for lack of {KEY}"
            raise self._fault(f"{listed}. Name one with `model=`")
        return str(names[0])

    @cached_property
    def card(self) -> Card:
        """What the server lists of the model. It tells apart the weights that take turns under one address and name."""
        try:
            card = _card(self._listing(), self._model)
        except openai.APIConnectionError:
            log.warning("The server at %s cannot be reached, so only its cached replies are used.", self.address)
            self._is_down, card = True, self._load("card") or {}
        if card.get("id", self._model) not in (self._model, f"{self._model}:latest"):  # llama.cpp answers to any name
            log.warning("The server has only the model %s, and no %s.", card["id"], self._model)
        if self._cache:
            # Replies from before `created` was kept are still good, unless the model is newer than they are.
            if self._cache.path.exists() and card.get("created", 0) > self._cache.path.stat().st_mtime:
                self._remember_first(card, created=None)
            self._remember_first(card, created=card.get("created"))
            self._cache.store("card", card)
        self._ran = self._load(["ran", card])
        return card

    def _load(self, key: Any) -> Any:
        return self._cache.load([key])[0] if self._cache else None

    def _remember_first(self, card: Card, **marks: Any) -> None:
        if self._cache:
            key = ["first", _without_date(card)]
            self._cache.store(key, marks | (self._load(key) or {}))

    def _identity(self, card: Card, ran: str | None) -> Card:
        """Give the model's part of the cache's keys. Its date and its name in replies count once they have changed."""
        first, marks = self._load(["first", _without_date(card)]) or {}, {"created": card.get("created"), "ran": ran}
        return _without_date(card) | {name: mark for name, mark in marks.items() if first.get(name, mark) != mark}

    def _key(self, request: Request, card: Card, identity: Card) -> list[Any]:
        return [identity, {"model": self._model, **request.key(card)}]

    def _look_up(self, requests: Sequence[Request], card: Card, ran: str | None) -> Iterator[tuple[Any, Any, Any]]:
        """Give each request's key, what is stored under it, and that outcome in today's form."""
        identity = self._identity(card, ran)
        keys = [self._key(request, card, identity) for request in requests]
        found = self._cache.load(keys) if self._cache else [None] * len(keys)
        for request, key, stored in zip(requests, keys, found, strict=True):
            yield key, stored, stored and request.restored(stored, card)

    def work(self, requests: Sequence[Request]) -> Iterator[Work]:
        """List what `outcomes` would send, and ask the server nothing."""
        card = self._load("card") or {}
        found = self._look_up(requests, card, self._load(["ran", card]))
        for request, (_, _, outcome) in zip(requests, found, strict=True):
            entry = self._cache and (self._cache.path, request.path, request.text)
            yield Work("requests", estimated_tokens(request.text), bool(outcome), entry)

    def outcomes(self, requests: Sequence[RequestT]) -> Iterator[tuple[RequestT, Any]]:
        """Yield each request with its outcome, in any order."""
        missing, card = [], self.card
        for request, (key, stored, outcome) in zip(requests, self._look_up(requests, card, self._ran), strict=True):
            if self._cache and outcome and self.expected in (None, self.name):
                if outcome != stored:
                    self._cache.store(key, outcome)
                self._is_in_use = True
                yield request, outcome
            else:
                missing.append(request)
        if missing and self._is_down:  # whatever comes up there now may be another model than the cached one
            raise self._starting_anew(_UNREACHABLE)
        if missing:
            yield from self._send_all(missing)

    def _send_all(self, requests: Sequence[RequestT]) -> Iterator[tuple[RequestT, Any]]:
        """After a fault nothing more is sent, but replies that are on their way are still stored."""
        stopped, begun, faults, written = threading.Event(), threading.Event(), list[BaseException](), list[Any]()
        card, identity = self.card, cache(partial(self._identity, self.card))

        def send(request: RequestT) -> tuple[RequestT, Any] | None:
            # The first request finds out which fields the server takes, and fills its cache with what all share.
            if not self._answered and request is not requests[0]:
                begun.wait(_HEAD_START)
            try:
                outcome, is_lasting = request.send(partial(self._read, client, request))
            except (InputError, openai.OpenAIError) as error:
                faults.append(error)
                stopped.set()
                return None
            finally:
                begun.set()
            if self._cache and is_lasting:
                written.append(key := self._key(request, card, identity(self._ran)))
                self._cache.store(key, outcome)
            self._answered += 1
            return request, outcome

        # Unlike an executor, this pool does not wait for a stalled request after Ctrl-C.
        with self._client(stopped) as client, ThreadPool(min(self._concurrency, len(requests))) as pool:
            try:
                yield from filter(None, pool.imap_unordered(send, requests))
            finally:
                stopped.set()
        if self._has_changed():
            if self._cache:
                self._cache.forget(written)  # nothing tells which model gave them
            raise self._starting_anew(f"has changed the model {self.name} during the run. Run it again")
        if faults:
            raise faults[0]

    def _has_changed(self) -> bool:
        """Whether the server now lists something else for the model."""
        with suppress(openai.APIConnectionError):
            if listing := self._listing(retries=0):
                now = _card(listing, self._model)
                return any(value not in (None, now.get(name)) for name, value in self.card.items())
        return False

    def _starting_anew(self, what: str) -> InputError:
        """Forget which model the server had, so that the next call finds out again."""
        del self.card
        self._ran, self._is_down, self._is_in_use = None, False, False
        return self._fault(what)

    def _note_model(self, named: Any) -> None:
        """Take the model's name from a reply. A server may just repeat the name in the request."""
        with self._naming:
            ran = self.card.get("id", self._model) if named == self._model else str(named or self.name)
            if self.expected not in (None, ran):
                raise self._fault(f"runs {ran}, and the classifier is for {self.expected}. Serve that, or label anew")
            if not named:  # as in some servers' notice of a content filter
                return
            if ran != self._ran and self._cache:
                self._remember_first(self.card, ran=ran)
                self._cache.store(["ran", self.card], ran)
            if self._is_in_use and self._ran not in (None, ran):
                raise self._fault(f"has changed the model from {self._ran} to {ran}. Run it again")
            self._ran, self._is_in_use = ran, True

    def _client(self, stopped: threading.Event, retries: int = RETRIES) -> openai.OpenAI:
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
            max_retries=retries,
            on_retry=lambda retry: None if stopped.is_set() else tell_once(retry.status_code or retry.reason),
        )

    def _post(self, client: openai.OpenAI, request: Request, fields: Fields) -> httpx2.Response:
        while True:
            answered = self._answered
            try:
                return client.post(request.path, body={"model": self._model, **fields}, cast_to=httpx2.Response)
            except openai.APIStatusError as error:
                status, wait = error.status_code, error.response.headers.get("retry-after", "8")
                # Under a rate limit, one request may lose every turn to the others while the run goes on.
                if status == 429 and self._answered > answered and wait.isdecimal() and int(wait) <= _LONGEST_WAIT:
                    time.sleep(int(wait))
                    continue
                fault = self._fault(
                    f"answers with the status {status}. {_remedy(status, request)}", error.response.text
                )
                rejected = RejectedError(*fault.args)
                rejected.text = error.response.text if status in _ABOUT_THE_REQUEST else ""
                raise rejected from None
            except openai.APITimeoutError:
                raise self._fault("does not answer in time. Raise `timeout=`, or lower `concurrency=`") from None
            except openai.APIConnectionError as error:
                raise self._fault(_UNREACHABLE, str(error.__cause__)) from None

    def _read(self, client: openai.OpenAI, request: Request, fields: Fields, read: Callable[[Any], T]) -> T:
        for _ in range(_READINGS):
            reply = self._post(client, request, fields)
            try:
                found = read(content := reply.json())
            except InputError as error:
                fault = str(error)
            except _MALFORMED:
                fault = "sends a malformed reply. Check `base_url=`, which mostly ends in /v1"
            else:
                self._note_model(content.get("model"))
                return found
        raise self._fault(fault, reply.text)

    def _fault(self, what: str, detail: str = "") -> InputError:
        for secret in self._secrets:  # servers quote the key that they refuse
            detail = detail.replace(secret, "***").replace(json.dumps(secret)[1:-1], "***")
        return InputError(f"The server at {self.address} {what}." + (f" Details: {detail[:400]!r}" if detail else ""))


def _card(listing: Sequence[Card], model: str) -> Card:
    """Give what identifies a model in a server's listing. Users' cached replies are found by it."""
    entries = [one for one in listing if one["id"] == model] or listing
    card = {name: entries[0].get(name) for name in ("id", "root", "meta", "owned_by")} if len(entries) == 1 else {}
    entry = next((one for one in entries if card or one["id"] == f"{model}:latest"), {})
    if not isinstance(created := entry.get("created"), int) or entry.get("root") or entry.get("meta"):
        return card
    # Ollama gives the time of the last pull. Many others give the time of the request, or of their own start.
    is_ollama = entry.get("owned_by") in ("library", "ollama") or ":" in entry["id"]
    return card | {"created": created} if is_ollama or abs(time.time() - created) > _DAY else card


def _without_date(card: Card) -> Card:
    return {name: value for name, value in card.items() if name != "created"}


def _remedy(status: int, request: Request) -> str:
    if status in (401, 403):
        return f"Set {KEY} to its key"
    if status == 429 or status >= 500:
        return "Lower `concurrency=`, or run it again later, which resumes"
    remedy = "Check `base_url=`, the model's name and any `request=`"
    if request.path != "completions":
        return remedy
    text = request.text
    return f'{remedy}, and that it takes the {len(text):,} characters of {text[:120]!r}, or use `method="ask"`'


class ReplyCache(ScoreCache):
    """The score cache, with JSON for keys and values in place of passes and readings. Only its owner may read it."""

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
        self._write("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", [(hashed, data, zlib.crc32(hashed + data))])

    def forget(self, keys: Iterable[Any]) -> None:
        self._write("DELETE FROM readings WHERE key = ?", [(_hashed(key),) for key in keys])

    def _write(self, statement: str, rows: Sequence[tuple[Any, ...]]) -> None:
        def write(database: sqlite3.Connection) -> None:
            self.path.chmod(0o600)
            database.execute("PRAGMA secure_delete = ON")  # an entry that is replaced may have held a user's text
            database.executemany(statement, rows)

        with self._writing:
            self._transact(write)


def _hashed(key: Any) -> bytes:
    return hashlib.blake2b(json.dumps(key, sort_keys=True).encode(), digest_size=16).digest()
