"""Text files: their characters and, for CSV and TSV, their separator and their quoting."""

import bz2
import csv
import gzip
import logging
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from connectives.errors import InputError
from .header import HEADER_ROWS, HeaderSearch, NoHeaderError, Sign, is_usual_start
from .sheets import ReadOptions, Sheet, too_large, too_many_rows
from .table import MAX_BYTES, MAX_ROWS, SURROGATE, unguard_formula

log = logging.getLogger(__name__)

# The tab is first so that a file of one column keeps the commas in its sentences.
SEPARATORS = "\t,;|"
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ROWS_AT_ONCE = 100
_PIECE = 2**16  # characters
_BREAK = re.compile("\r\n?|\n")


def text_pieces(path: Path, name: str, encoding: str) -> Iterator[str]:
    """Yield a text file's lines with their endings, and a very long one in pieces. The file may be compressed.

    A byte-order mark goes before `encoding`.
    """
    remedy = 'Save it as UTF-8, or name its encoding, as in `encoding="cp1252"`, cp1256 (Arabic) or utf-16-le.'
    opener, number = DECOMPRESSORS.get(path.suffix.lower(), open), 1
    try:
        with opener(path, "rb") as file:
            _, marked = webencodings.decode(file.read(3), "ascii")
        encoding = marked.name if marked.name.startswith("utf") else encoding
        with opener(path, "rt", encoding=encoding, errors="surrogateescape", newline="") as file:
            for index, piece in enumerate(iter(partial(file.readline, _PIECE), "")):
                if not piece.isascii() and SURROGATE.search(piece):
                    raise InputError(f"{name}, line {number}: this is not {encoding} text. {remedy}")
                if "\0" in piece:
                    raise InputError(f"{name} holds null bytes, so it is not {encoding} text. {remedy}")
                number += piece.endswith("\n")
                # DOS tools end a file with Ctrl-Z.
                yield (piece if index else piece.removeprefix("\ufeff")).removesuffix("\x1a")
    except LookupError:
        raise InputError(f"Unknown `encoding=` {encoding!r}. Examples: utf-8, utf-16, cp1252, cp1256.") from None
    except UnicodeError:
        raise InputError(f"{name} is not {encoding} text. {remedy}") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"Could not read {name} ({error}). Fetch it again, or move it away.") from None


def text_lines(path: Path, name: str, encoding: str) -> Iterator[str]:
    """Yield a text file's whole lines, with their endings."""
    held: list[str] = []
    for piece in text_pieces(path, name, encoding):
        held.append(piece)
        if len(held) * _PIECE > MAX_BYTES:
            raise too_large(name)
        if len(piece) < _PIECE - 1 or piece.endswith("\n"):
            yield "".join(held)
            held = []
    yield from ["".join(held)] if held else ()


class _QuotingError(InputError):
    """The quotation marks do not follow the standard."""


class _Header(NamedTuple):
    separator: str
    lines_above: int
    number: int
    missing: int = 0
    """For a file that has no header, the number of its columns."""


def delimited_sheet(path: Path, name: str, options: ReadOptions, search: HeaderSearch, header_line: str = "") -> Sheet:
    """Read a CSV or TSV file. It is streamed if the user says how it is quoted, since only all of it can show that.

    `header_line` is for a file that has none, and whose columns a dataset's card names.
    """

    def lines() -> Iterator[str]:
        return chain(filter(None, [header_line]), text_lines(path, name, options.encoding))

    header = _find_header(name, list(islice(lines(), 2 * HEADER_ROWS)), search, quotes=options.quoting != "none")
    header = header._replace(number=header.number - bool(header_line))
    if options.quoting is None:
        rows = iter(_as_the_file_shows(name, list(lines()), header))
    else:
        rows = _parse(name, lines(), header, quotes=options.quoting == "standard")
    rows = chain([first := next(rows)], rows)
    if header.separator == "\t" and len(first) == 1 and name.lower().endswith(".csv"):
        rows = (["\t".join(row)] if row else row for row in rows)  # There, a tab is text.
    cells = ([unguard_formula(cell) if "'" in cell else cell for cell in row] for row in rows)
    return Sheet(enumerate(cells, header.number), separator=header.separator, used_options=("encoding", "quoting"))


def _as_the_file_shows(name: str, lines: list[str], header: _Header) -> list[list[str]]:
    try:
        rows = _up_to_the_limit(name, _parse(name, lines, header, quotes=True))
    except _QuotingError:
        if header.separator != "\t":
            raise
        # Spreadsheets quote the cells of a TSV file, and corpora mostly do not.
        log.info("%s does not quote its cells, so its quotation marks are read as text.", name)
        return _up_to_the_limit(name, _parse(name, lines, header, quotes=False))
    _refuse_joined_rows(name, header, rows)
    return rows


def _up_to_the_limit(name: str, rows: Iterable[list[str]]) -> list[list[str]]:
    kept, filled = [], 0
    for row in rows:
        if (filled := filled + any(row)) > MAX_ROWS + 1:
            raise too_many_rows(name)
        kept.append(row)
    return kept


def _reader(lines: Iterable[str], separator: str, quotes: bool, strict: bool = False) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)


def _find_header(name: str, head: list[str], search: HeaderSearch, quotes: bool) -> _Header:
    """The separator under which the surest header appears, and where. Failing a name, the lines show the separator."""
    parsed = {separator: _first_rows(head, separator, quotes) for separator in SEPARATORS}
    shown, found = _separator(head, parsed), []
    for separator, numbered in parsed.items():
        rows = [row for row, _ in numbered]
        if (start := search.start(rows)) is None:
            continue
        row, lines_above = numbered[start.row]
        if start.sign == Sign.LONE_COLUMN:  # Empty cells beside it show the separator.
            fits = len(row) > 1 or separator == "\t"
        else:  # Under a wrong separator, `No, comment` names a column too.
            is_first = start.sign == Sign.COLUMN and not any(map(any, rows[: start.row]))
            fits = separator == shown or start.sign == Sign.COLUMNS or is_first
        if fits:
            found.append((start.sign, lines_above, -len(row), separator, start, row))
    if not found:
        raise NoHeaderError(f"{name} is empty.")
    _, lines_above, _, separator, start, row = min(found)
    search.check(name, start, row)
    if start.sign == Sign.NO_HEADER:
        return _Header(separator, lines_above, start.row, missing=len(row))
    return _Header(separator, lines_above, start.row + 1)


@contextmanager
def _cells_of_any_length() -> Iterator[None]:
    """A cell may hold a whole book. The limit is the process's, and other readers rely on theirs."""
    usual = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def _first_rows(head: list[str], separator: str, quotes: bool) -> list[tuple[list[str], int]]:
    """Each row with the number of lines above it. Of a long cell, its two ends are enough."""
    reader, rows, lines = _reader(head, separator, quotes), [], 0
    with _cells_of_any_length():
        for row in reader:
            rows.append(([cell[:1000] + cell[1000:][-1000:] for cell in row], lines))
            lines = reader.line_num
    return rows


def _separator(head: list[str], parsed: dict[str, list[tuple[list[str], int]]]) -> str:
    """The one that splits half of the rows or more, and otherwise the tab. In prose, a space follows a comma."""
    shares = {}
    for separator, numbered in parsed.items():
        rows = [(row, head[line]) for row, line in numbered if any(row)]
        split = sum(
            len(row) > 1 and (separator == "\t" or is_usual_start(row[0]) or bool(re.search(rf"[{separator}]\S", line)))
            for row, line in rows
        )
        shares[separator] = split / len(rows) if split > 1 else 0
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 else "\t"


def _parse(name: str, lines: Iterable[str], header: _Header, quotes: bool) -> Iterator[list[str]]:
    lines = islice(lines, header.lines_above, None)
    if quotes:  # A stray space after a closing quotation mark would be a syntax error.
        stray_space = re.compile(rf'(?<!")" +(?=[{header.separator}\r\n]|\Z)')
        lines = (stray_space.sub('"', line) if '" ' in line else line for line in lines)
    reader = _reader(lines, header.separator, quotes, strict=True)
    yield from [[""] * header.missing] if header.missing else ()
    for first in count(header.number + bool(header.missing), _ROWS_AT_ONCE):
        rows: list[list[str]] = []
        try:
            with _cells_of_any_length():
                rows.extend(islice(reader, _ROWS_AT_ONCE))
        except csv.Error:
            raise _QuotingError(
                f"{name}, row {first + len(rows)}: a cell opens with a quotation mark and does not end with one. "
                'Enclose the whole cell in quotation marks and double those inside it, as in """No,"" she said." '
                'If all of the file\'s quotation marks are text, add `quoting="none"`.'
            ) from None
        if not rows:
            return
        yield from rows


def _refuse_joined_rows(name: str, header: _Header, rows: list[list[str]]) -> None:
    """TSV has no standard for quoting, so two stray quotation marks would make one cell of all rows between them."""
    is_tsv = header.separator == "\t" and len(rows[0]) > 1  # A CSV file of one column is read with the tab too.
    for number, row in enumerate(rows if is_tsv else (), header.number):
        if any("\t" in cell and _BREAK.search(cell) for cell in row):
            raise InputError(
                f"{name}, row {number}: a quotation mark opens a cell that holds tabs and several lines. If those are "
                'rows, and quotation marks are text, add `quoting="none"`. If it is one cell, add `quoting="standard"`.'
            )
