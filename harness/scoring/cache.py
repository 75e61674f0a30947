"""Readings on disk: one SQLite file for each model, dtype and kind of device, and a row for each forward pass.

A pass is known by its token ids, so the text, the template and the tokenizer are all part of its key.
"""

import hashlib
import logging
import sqlite3
import struct
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from connectives.harness.scoring.passes import Pass, Reading

log = logging.getLogger(__name__)

FORMAT = 1
_SIZES = struct.Struct("<3I")  # of the tokens, the top tokens and the vector
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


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
