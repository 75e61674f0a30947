"""JSON files: an object on each line, a list of objects, or an object that holds such a list, as web services give."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from connectives.errors import InputError, some_of, unknown_name
from .delimited import text_lines
from .header import HeaderSearch, NoHeaderError
from .sheets import ReadOptions, Rows, Sheet, too_large
from .table import MAX_BYTES, MAX_ROWS

log = logging.getLogger(__name__)

_MAX_KEYS = 1000


def json_sheet(path: Path, name: str, suffix: str, options: ReadOptions, search: HeaderSearch) -> Sheet:
    """Read a JSON file. One with an object on each line is streamed."""

    def lines() -> Iterator[tuple[int, str]]:
        return (
            (number, line) for number, line in enumerate(text_lines(path, name, options.encoding), 1) if line.strip()
        )

    def line_by_line() -> Iterator[tuple[int, Any]]:
        return ((number, _parse(line, f"{name}, row {number}", number)) for number, line in lines())

    if not (head := [line for _, line in islice(lines(), 2)]):
        raise NoHeaderError(f"{name} is empty.")
    if head[1:] and head[0].rstrip().endswith("}") and _is_json(head[0]):
        return Sheet(_rows(name, line_by_line), used_options=("encoding",))
    if path.stat().st_size > MAX_BYTES:
        raise too_large(name)
    whole, title = _parse("".join(text_lines(path, name, options.encoding)), name, 1), ""
    if isinstance(whole, dict) and (lists := dict(_lists(whole))):
        # The only line of a JSON Lines file may be a row, with a list in one of its cells.
        texts = [key for key, value in whole.items() if isinstance(value, str)]
        if suffix == ".json" or not search.named(texts):
            whole = lists[title := _choose_list(name, list(lists), options.sheet)]
    records = whole if isinstance(whole, list) else [whole]
    used_options = ("encoding", "sheet") if title else ("encoding",)
    return Sheet(_rows(name, lambda: enumerate(records, 1)), title=title, used_options=used_options)


def _lists(record: dict[str, Any], within: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Yield each list of objects with its key. One that lies deeper has a key such as `data.children`."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{within}{key}.")
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            yield within + key, value


def _choose_list(name: str, keys: list[str], wanted: str | None) -> str:
    if wanted is not None and wanted not in keys:
        raise unknown_name("list", wanted, keys)
    if wanted is None and keys[1:]:
        raise NoHeaderError(
            f"{name} holds several lists: {some_of(list(map(repr, keys)), 20)}. Choose one with `sheet=`."
        )
    log.info("Reading the list %r of %s.", wanted or keys[0], name)
    return wanted or keys[0]


def _rows(name: str, numbered: Callable[[], Iterable[tuple[int, Any]]]) -> Rows:
    """Yield the header, which has the keys of as many rows as a table may have, and then each row."""

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, record in numbered():
            if not isinstance(record, dict):
                raise InputError(f'{name}, row {number}: each row must be an object, such as {{"claim": "..."}}.')
            yield number, record

    keys = list(dict.fromkeys(key for _, record in islice(records(), MAX_ROWS) for key in record))
    if len(keys) > _MAX_KEYS:
        raise InputError(
            f"{name} has more than {_MAX_KEYS:,} different keys, which is the limit. Use the same in every row."
        )
    yield 0, keys
    for number, record in records():
        yield number, [record.get(key) for key in keys]


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(text: str, where: str, number: int) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        # A file that has no first row is of another kind, and a folder's other files are still read.
        raise (NoHeaderError if number == 1 else InputError)(
            f"{where}: this is not valid JSON ({error}). Write one whole object on each line, or one list of objects."
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, value in pairs:
        if record.setdefault(name, value) is not value and record[name] != value:
            raise ValueError(f"the key {name!r} has two values")
    return record
