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
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

log = logging.getLogger(__name__)

TOP = 5  # every reading keeps this many of the likeliest tokens
_BUNDLE_TOKENS = 16_384  # after so many, a prefix is computed again, which bounds the memory

Tokens = NDArray[np.int32]
Floats = NDArray[np.float32]

FORMAT = 1
_SIZES = struct.Struct("<3I")  # of the tokens, the top tokens and the vector
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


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


@dataclass(frozen=True)
class Reading:
    """What one pass gave. `tokens` is sorted, and `vector` is empty unless it was asked for."""

    tokens: Tokens
    log_probs: Floats
    top_tokens: Tokens
    top_log_probs: Floats
    vector: Floats

    def answers(self, request: Request) -> bool:
        has_tokens = np.array_equal(request.tokens, self.tokens) or np.isin(request.tokens, self.tokens).all()
        return bool(has_tokens) and (self.vector.size > 0 or not request.vector)

    def take(self, tokens: Tokens) -> Floats:
        return self.log_probs[np.searchsorted(self.tokens, tokens)]

    def extended(self, newer: "Reading") -> "Reading":
        """This reading plus what only the newer has, so that a score once given never moves."""
        tokens, first = np.unique(np.concatenate([self.tokens, newer.tokens]), return_index=True)
        log_probs = np.concatenate([self.log_probs, newer.log_probs])[first]
        vector = self.vector if self.vector.size else newer.vector
        return replace(self, tokens=tokens, log_probs=log_probs, vector=vector)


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
        # A short prefix is cheap to repeat, and thousands of texts may have it.
        most = min(max(budget, 32 * len(prefix)), _BUNDLE_TOKENS) if prefix else 0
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
        self._warned = False

    def get(self, passes: Sequence[Pass]) -> dict[Pass, Reading]:
        found: dict[Pass, Reading] = {}
        if self.path.exists():
            self._transact(lambda database: found.update(_select(database, passes)))
        return found

    def put(self, readings: Mapping[Pass, Reading]) -> None:
        def write(database: sqlite3.Connection) -> None:
            database.execute("BEGIN IMMEDIATE")
            # Another run may have stored other connectives for these passes in the meantime.
            stored = _select(database, list(readings))
            rows = [
                _pack(_key(one), stored[one].extended(new) if one in stored else new) for one, new in readings.items()
            ]
            database.executemany("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", rows)

        self._transact(write)

    def _transact(self, work: Callable[[sqlite3.Connection], None], repair: bool = True) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=120)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # a kill is safe; the checksums cover a power cut
                database.execute("CREATE TABLE IF NOT EXISTS readings (key BLOB PRIMARY KEY, data BLOB, crc INTEGER)")
                work(database)
        except (sqlite3.Error, OSError) as error:
            if repair and getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                log.warning("The score cache %s is damaged. Its scores are computed again.", self.path)
                self.path.unlink(missing_ok=True)
                self._transact(work, repair=False)
            elif not self._warned:
                self._warned = True
                log.warning(
                    "Cannot use the score cache %s (%s), so this run cannot be resumed. "
                    "Set CONNECTIVES_CACHE to a writable folder with free space.",
                    self.path,
                    error,
                )


def _key(one: Pass) -> bytes:
    numbers = [one.position, *one.ids, *((-1, *one.targets) if one.targets else ())]
    return hashlib.blake2b(np.array(numbers, "<i4").tobytes(), digest_size=16).digest()


def _select(database: sqlite3.Connection, passes: Sequence[Pass]) -> dict[Pass, Reading]:
    found = {}
    for one in passes:
        key = _key(one)
        row = database.execute("SELECT CAST(data AS BLOB), crc FROM readings WHERE key = ?", (key,)).fetchone()
        if row and row[0] and zlib.crc32(key + row[0]) == row[1]:
            found[one] = _unpack(row[0])
    return found


def _pack(key: bytes, reading: Reading) -> tuple[bytes, bytes, int]:
    tokens = np.concatenate([reading.tokens, reading.top_tokens]).astype("<i4")
    floats = np.concatenate([reading.log_probs, reading.top_log_probs, reading.vector]).astype("<f4")
    sizes = _SIZES.pack(len(reading.tokens), len(reading.top_tokens), len(reading.vector))
    data = sizes + tokens.tobytes() + floats.tobytes()
    return key, data, zlib.crc32(key + data)


def _unpack(data: bytes) -> Reading:
    asked, top, vector = _SIZES.unpack_from(data)
    both = asked + top
    tokens: Any = np.frombuffer(data, "<i4", both, _SIZES.size)
    floats: Any = np.frombuffer(data, "<f4", both + vector, _SIZES.size + tokens.nbytes)
    return Reading(tokens[:asked], floats[:asked], tokens[asked:], floats[asked:both], floats[both:])
