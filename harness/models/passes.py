"""Forward passes, how they are batched, and the cache of what was read from them.

The cache has one SQLite file for each model, dtype and kind of device, and a row for each pass. A pass is known by its
token ids, so the text, the template and the tokenizer are all part of its key.
"""

import hashlib
import logging
import math
import sqlite3
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

log = logging.getLogger(__name__)

TOP = 5  # So many of the likeliest tokens are read at least, so that those who want fewer share their cached passes.
_BUNDLE_TOKENS = 16_384  # after so many, a prefix is computed again, which bounds the memory

Tokens = NDArray[np.int32]
Floats = NDArray[np.float32]

FORMAT = 1
_SIZES = struct.Struct("<3I")  # of the tokens, the top tokens and the vector
_ARRAYS = ("log_probs", "top_tokens", "top_log_probs", "vectors")  # of `Readings`, with a row for each pass
_KEYS_AT_ONCE = 999  # the most that every SQLite takes in one query
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_FIRST_WAIT, _LATER_WAIT = 5.0, 0.1  # seconds for another run's lock. One that works holds it for milliseconds.
_CHECKED = 1  # a file's user_version if all its scores come from paths that were held against the plain pass


class Pass(NamedTuple):
    """The model's input, and the position that is read.

    `targets` are tokens that the positions just before it must give. Their log-probabilities are added to what is read.
    """

    ids: tuple[int, ...]
    position: int
    targets: tuple[int, ...] = ()


class Request(NamedTuple):
    """A pass and what is wanted from it. `tokens` is sorted."""

    input: Pass
    tokens: Tokens
    vector: bool
    shared: int = 0
    """As in `Term`."""
    top: int = 0
    """How many of the likeliest tokens are wanted at least."""


def group_by_outputs(requests: Iterable[Request]) -> list[list[int]]:
    """Group the indices of requests that want the same from their passes."""
    alike = defaultdict(list)
    for index, request in enumerate(requests):
        alike[request.tokens.tobytes(), request.vector, request.top].append(index)
    return list(alike.values())


@dataclass(frozen=True)
class Readings:
    """What some passes gave for the same sorted `tokens`, a row for each. What nobody asked for has no columns."""

    passes: list[Pass]
    tokens: Tokens
    log_probs: Floats
    top_tokens: Tokens
    top_log_probs: Floats
    vectors: Floats

    def answers(self, request: Request) -> bool:
        lacks = (request.vector and not self.vectors.size) or request.top > self.top_tokens.shape[1]
        return not lacks and set(request.tokens.tolist()) <= set(self.tokens.tolist())

    def take(self, tokens: Tokens) -> Floats:
        return self.log_probs[:, np.searchsorted(self.tokens, tokens)]

    def select(self, rows: list[int]) -> "Readings":
        arrays = (getattr(self, name)[rows] for name in _ARRAYS)
        return Readings([self.passes[row] for row in rows], self.tokens, *arrays)

    def extended(self, newer: "Readings") -> "Readings":
        """Add what only newer readings of the same passes have, so that a score once given never moves."""
        tokens, first = np.unique(np.concatenate([self.tokens, newer.tokens]), return_index=True)
        log_probs = np.hstack([self.log_probs, newer.log_probs])[:, first]
        top = newer if newer.top_tokens.size > self.top_tokens.size else self
        vectors = self.vectors if self.vectors.size else newer.vectors
        return Readings(self.passes, tokens, log_probs, top.top_tokens, top.top_log_probs, vectors)


def rounds(
    requests: Sequence[Request], budget: int, processes: int, by_prefix: bool = False
) -> list[list[list[Request]]]:
    """Rounds of one batch for each process, all within one text of the same number of tokens. A batch may be empty.

    Passes that share their first ids stay together, and those ids count once. The longest come first, so that a lack
    of memory shows at once, unless `by_prefix` makes neighbours of the texts that begin alike.
    """

    def order(request: Request) -> tuple[Any, ...]:
        length, prefix = -len(request.input.ids), request.input.ids[: request.shared]
        return (prefix, length) if by_prefix else (length, prefix)

    bundles = list(_bundles(sorted(requests, key=order), budget))
    starts = [0, *accumulate(tokens for _, tokens in bundles)]
    total = starts.pop()
    count = math.ceil(total / (budget * processes)) * processes
    batches: list[list[Request]] = [[] for _ in range(count)]
    for (bundle, _), start in zip(bundles, starts, strict=True):
        batches[start * count // total] += bundle
    batches.sort(key=lambda batch: not batch)  # a large bundle leaves some empty, which would idle a process
    return [batches[first : first + processes] for first in range(0, count, processes) if batches[first]]


def _bundles(ordered: Sequence[Request], budget: int) -> Iterator[tuple[list[Request], int]]:
    """Requests that no batch may part, and how many tokens they cost."""
    for prefix, alike in groupby(ordered, key=lambda request: request.input.ids[: request.shared]):
        if not prefix:
            yield from (([request], len(request.input.ids)) for request in alike)
            continue
        # A short prefix is cheap to repeat, and thousands of texts may have it.
        most = min(max(budget, 32 * len(prefix)), _BUNDLE_TOKENS)
        bundle: list[Request] = []
        tokens = 0
        for request in alike:
            own = max(len(request.input.ids) - len(prefix), 1 + len(request.input.targets))
            if bundle and tokens + own > most:
                yield bundle, len(prefix) + tokens
                bundle, tokens = [], 0
            bundle.append(request)
            tokens += own
        yield bundle, len(prefix) + tokens


class ScoreCache:
    """A cache only saves time, so no fault of it stops a run."""

    def __init__(self, root: Path, identity: Sequence[str]) -> None:
        name = hashlib.sha256("\n".join(identity).encode()).hexdigest()[:32]
        self.path = root / f"scores-{FORMAT}" / f"{name}.sqlite"
        self._wait, self._warnings = _FIRST_WAIT, set[str]()

    def get(self, passes: Sequence[Pass]) -> list[Readings]:
        found: list[Readings] = []
        if self.path.exists():
            self._transact(lambda database: found.extend(_select(database, {_key(one): one for one in passes})))
        return found

    def put(self, batch: list[Readings]) -> list[Readings]:
        """Store readings, and give them together with what is stored for their passes, by this run or by another."""
        merged = list(batch)

        def write(database: sqlite3.Connection) -> None:
            database.execute("BEGIN IMMEDIATE")
            keys = {one: _key(one) for readings in batch for one in readings.passes}
            merged[:] = [part for readings in batch for part in _merged(database, readings, keys)]
            rows = chain.from_iterable(_pack(readings, keys) for readings in merged)
            database.executemany("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", sorted(rows))

        self._transact(write)
        return merged

    def drop_unchecked(self) -> bool:
        """Empty a file that was begun by a release which did not check its fast paths, and tell whether it was one."""
        unchecked = False

        def drop(database: sqlite3.Connection) -> None:
            nonlocal unchecked
            if unchecked := database.execute("PRAGMA user_version").fetchone()[0] != _CHECKED:
                database.execute("DELETE FROM readings")
                database.execute(f"PRAGMA user_version = {_CHECKED}")

        self._transact(drop)
        return unchecked

    def _transact(self, work: Callable[[sqlite3.Connection], None], repair: bool = True) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            is_new = not self.path.exists()
            with closing(sqlite3.connect(self.path, timeout=self._wait)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # a kill is safe; the checksums cover a power cut
                if is_new:
                    database.execute(f"PRAGMA user_version = {_CHECKED}")
                database.execute("CREATE TABLE IF NOT EXISTS readings (key BLOB PRIMARY KEY, data BLOB, crc INTEGER)")
                work(database)
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if repair and code in _DAMAGED:
                log.warning("The score cache %s is damaged. Its scores are computed again.", self.path)
                self.path.unlink(missing_ok=True)
                self._transact(work, repair=False)
            elif code == sqlite3.SQLITE_BUSY:
                self._wait = _LATER_WAIT
                self._warn_once(
                    f"Another run has locked the score cache {self.path}. This run goes on, and stores no scores "
                    "until the lock is gone. End any stopped run, or set CONNECTIVES_CACHE to another folder."
                )
            else:
                self._warn_once(
                    f"Cannot use the score cache {self.path} ({error}), so this run cannot be resumed. "
                    "Set CONNECTIVES_CACHE to a writable folder with free space."
                )

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            log.warning("%s", message)


def _key(one: Pass) -> bytes:
    numbers = (one.position, *one.ids, -1, *one.targets) if one.targets else (one.position, *one.ids)
    return hashlib.blake2b(struct.pack(f"<{len(numbers)}i", *numbers), digest_size=16).digest()


def _select(database: sqlite3.Connection, passes: dict[bytes, Pass]) -> Iterator[Readings]:
    """Find the undamaged rows of some keys. Those with the same sizes and tokens are unpacked as one array."""
    keys, alike = sorted(passes), defaultdict[bytes, dict[Pass, bytes]](dict)
    for first in range(0, len(keys), _KEYS_AT_ONCE):
        some = keys[first : first + _KEYS_AT_ONCE]
        query = f"SELECT key, CAST(data AS BLOB), crc FROM readings WHERE key IN ({','.join('?' * len(some))})"
        for key, data, checksum in database.execute(query, some):
            if data and zlib.crc32(key + data) == checksum:
                alike[data[: _SIZES.size + 4 * _SIZES.unpack_from(data)[0]]][passes[key]] = data
    for header, rows in alike.items():
        found = np.frombuffer(b"".join(rows.values()), _layout(*_SIZES.unpack_from(header)))
        yield Readings(list(rows), found["tokens"][0], **{name: found[name] for name in _ARRAYS})


def _merged(database: sqlite3.Connection, new: Readings, keys: dict[Pass, bytes]) -> Iterator[Readings]:
    rows = {one: row for row, one in enumerate(new.passes)}
    for stored in _select(database, {keys[one]: one for one in new.passes}):
        yield stored.extended(new.select([rows.pop(one) for one in stored.passes]))
    if rows:
        yield new.select(list(rows.values()))


def _layout(tokens: int, top: int, vector: int) -> np.dtype[np.void]:
    """The bytes of a stored row."""
    integers = {"sizes": 3, "tokens": tokens, "top_tokens": top}
    floats = {"log_probs": tokens, "top_log_probs": top, "vectors": vector}
    return np.dtype([(name, "<f4" if name in floats else "<i4", (size,)) for name, size in (integers | floats).items()])


def _pack(readings: Readings, keys: dict[Pass, bytes]) -> Iterator[tuple[bytes, bytes, int]]:
    sizes = len(readings.tokens), readings.top_tokens.shape[1], readings.vectors.shape[1]
    rows = np.empty(len(readings.passes), _layout(*sizes))
    rows["sizes"] = sizes
    for name in ("tokens", *_ARRAYS):
        rows[name] = getattr(readings, name)
    for one, data in zip(readings.passes, rows.view(f"V{rows.itemsize}").tolist(), strict=True):
        yield (key := keys[one]), data, zlib.crc32(key + data)
