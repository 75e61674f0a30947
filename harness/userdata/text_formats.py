"""The rows of CSV, TSV and JSON Lines files: the header first, and each with its number in the file."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import MAX_CELL, MAX_ROWS, Cell, as_cell, unguard_formula
from connectives.harness.userdata.header import HEADER_ROWS, HeaderSearch

log = logging.getLogger(__name__)

Rows = Iterator[tuple[int, Sequence[Cell]]]

# The tab is first so that a file of one column keeps the commas in its sentences.
SEPARATORS = "\t,;|"


def too_many_rows(source: object) -> InputError:
    return InputError(f"{source} has more than {MAX_ROWS:,} rows, which is the limit. Split it, or take a sample.")


def decode(path: Path, encoding: str) -> str:
    remedy = 'Save it as UTF-8, or name its encoding, as in `encoding="cp1252"`, cp1256 (Arabic) or utf-16.'
    try:
        text = path.read_bytes().decode(encoding)
    except LookupError:
        raise InputError(f"Unknown `encoding=` {encoding!r}. Examples: utf-8, utf-16, cp1252, cp1256.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding} text. {remedy}") from None
    if "\0" in text:
        raise InputError(f"{path} holds null bytes, so it is not {encoding} text. {remedy}")
    # DOS tools end a file with Ctrl-Z.
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def delimited_rows(path: Path, encoding: str, quoting: str | None, search: HeaderSearch) -> Rows:
    text = decode(path, encoding)
    separator, skipped_lines, first = _find_header(path, text, search)
    # A stray space after a closing quotation mark would be a syntax error.
    tidy = re.sub(rf'(?<!")" +(?=[{separator}\r\n]|\Z)', '"', text)
    try:
        rows = _parse(path, tidy, separator, skipped_lines, first, quotes=quoting != "none")
    except csv.Error as error:
        if separator != "\t" or quoting:
            raise InputError(str(error)) from None
        # Spreadsheets quote the cells of a TSV file, and corpora mostly do not.
        log.info("%s does not quote its cells, so its quotation marks are read as text.", path)
        rows = _parse(path, text, separator, skipped_lines, first, quotes=False)
    width = len(rows[0])
    for number, row in enumerate(rows, first):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{path}, row {number}: there are {len(row)} cells under a header of {width}. "
                f"Put a cell that contains {separator!r} in double quotation marks, or name the extra column."
            )
        yield number, [unguard_formula(cell) for cell in row]


def _find_header(path: Path, text: str, search: HeaderSearch) -> tuple[str, int, int]:
    """The separator under which a header appears, the number of lines above that header, and its row number."""
    head = list(islice(io.StringIO(text, newline=""), 2 * HEADER_ROWS))
    found = []
    for separator in SEPARATORS:
        reader, lines = csv.reader(head, delimiter=separator, skipinitialspace=True), 0
        try:
            for number, row in enumerate(islice(reader, HEADER_ROWS), 1):
                if search.layout_of(row) is not None:
                    found.append((len(row), separator, lines, number))
                    break
                lines = reader.line_num
        except csv.Error:
            continue  # Under the wrong separator, a long row is one oversized cell.
    if not found:
        raise search.error(str(path))
    return max(found, key=lambda header: header[0])[1:]


def _parse(path: Path, text: str, separator: str, skipped_lines: int, first: int, quotes: bool) -> list[list[str]]:
    lines = islice(io.StringIO(text, newline=""), skipped_lines, None)
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    rows: list[list[str]] = []
    joined, filled = [], 0
    try:
        for row in csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True):
            filled += any(row)
            if filled > MAX_ROWS + 1:
                raise too_many_rows(path)
            if _spans_rows(row, separator):
                joined.append(first + len(rows))
            rows.append(row)
    except csv.Error as error:
        where = f"{path}, row {first + len(rows)}"
        if "field limit" in str(error):
            raise (csv.Error if quotes else InputError)(
                f"{where}: a cell is longer than {MAX_CELL:,} characters, which is the limit. "
                "Shorten it, or close its quotation mark."
            ) from None
        raise csv.Error(
            f"{where}: a cell opens with a quotation mark and does not end with one. "
            'Enclose the whole cell in quotation marks and double those inside it, as in """No,"" she said."'
        ) from None
    if joined:
        log.warning(
            "%s, row %s: one cell holds several lines that look like rows. If they are, close its quotation mark.",
            path,
            ", ".join(map(str, joined[:5])),
        )
    return rows


def _spans_rows(row: list[str], separator: str) -> bool:
    """Whether two stray quotation marks may have made one row out of several."""
    lines = [line for line in separator.join(row).splitlines() if line.strip()]
    return len(row) > 1 and len(lines) > 1 and all(line.count(separator) >= len(row) - 1 for line in lines)


def json_rows(path: Path, encoding: str) -> Rows:
    records: list[tuple[int, dict[str, Any]]] = []
    for number, record in _json_values(path, decode(path, encoding)):
        if not isinstance(record, dict):
            raise InputError(f'{path}, row {number}: each row must be an object, such as {{"claim": "..."}}.')
        if len(records) == MAX_ROWS:
            raise too_many_rows(path)
        records.append((number, record))
    names = list(dict.fromkeys(name for _, record in records for name in record))
    if len(names) > 1000:
        raise InputError(f"{path} has more than 1,000 different keys, which is the limit. Use the same in every row.")
    yield 0, names
    for number, record in records:
        yield number, [as_cell(record.get(name)) for name in names]


def _json_values(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    if re.match(r"\s*\[\s*\{", text):
        yield from enumerate(_json_value(text, str(path)), 1)
        return
    for number, line in enumerate(io.StringIO(text, newline=""), 1):
        if line.strip():
            yield number, _json_value(line.strip(), f"{path}, row {number}")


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
