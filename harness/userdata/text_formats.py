"""Text from bytes, and the rows of JSON files: the header first, and each with its number in the file."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import MAX_ROWS
from connectives.harness.userdata.sheets import Rows, too_many_rows


def decode(path: Path, name: str, encoding: str) -> str:
    remedy = 'Save it as UTF-8, or name its encoding, as in `encoding="cp1252"`, cp1256 (Arabic) or utf-16.'
    try:
        text = path.read_bytes().decode(encoding)
    except LookupError:
        raise InputError(f"Unknown `encoding=` {encoding!r}. Examples: utf-8, utf-16, cp1252, cp1256.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not {encoding} text. {remedy}") from None
    if "\0" in text:
        raise InputError(f"{name} holds null bytes, so it is not {encoding} text. {remedy}")
    # DOS tools end a file with Ctrl-Z.
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def json_rows(path: Path, name: str, encoding: str) -> Rows:
    records: list[tuple[int, dict[str, Any]]] = []
    for number, record in _json_values(name, decode(path, name, encoding)):
        if not isinstance(record, dict):
            raise InputError(f'{name}, row {number}: each row must be an object, such as {{"claim": "..."}}.')
        if len(records) == MAX_ROWS:
            raise too_many_rows(name)
        records.append((number, record))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    if len(keys) > 1000:
        raise InputError(f"{name} has more than 1,000 different keys, which is the limit. Use the same in every row.")
    yield 0, keys
    for number, record in records:
        yield number, [record.get(key) for key in keys]


def _json_values(name: str, text: str) -> Iterator[tuple[int, Any]]:
    if re.match(r"\s*\[\s*\{", text):
        yield from enumerate(_json_value(text, name), 1)
        return
    for number, line in enumerate(io.StringIO(text, newline=""), 1):
        if line.strip():
            yield number, _json_value(line.strip(), f"{name}, row {number}")


def _json_value(text: str, where: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: this is not valid JSON ({error}). Write one whole object on each line.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, value in pairs:
        if record.setdefault(name, value) is not value and record[name] != value:
            raise ValueError(f"the key {name!r} has two values")
    return record
