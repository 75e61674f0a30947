"""CSV and TSV files: their separator, their header, and whether their quotation marks enclose cells."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import MAX_CELL, MAX_ROWS, unguard_formula
from connectives.harness.userdata.faults import Faults
from connectives.harness.userdata.header import HEADER_ROWS, HeaderSearch, NoHeaderError
from connectives.harness.userdata.options import ReadOptions
from connectives.harness.userdata.sheets import Sheet, too_many_rows
from connectives.harness.userdata.text_formats import decode

log = logging.getLogger(__name__)

# The tab is first so that a file of one column keeps the commas in its sentences.
SEPARATORS = "\t,;|"
_BREAK = re.compile("\r\n?|\n")


class _Header(NamedTuple):
    separator: str
    lines_above: int
    number: int


def delimited_sheet(path: Path, name: str, options: ReadOptions, search: HeaderSearch) -> Sheet:
    text = options.header_line + decode(path, name, options.encoding)
    header = _find_header(name, text, search, quotes=options.quoting != "none")
    header = header._replace(number=header.number - bool(options.header_line))
    if options.quoting == "none":
        rows = _parse(name, text, header, quotes=False)
    else:
        # A stray space after a closing quotation mark would be a syntax error.
        tidy = re.sub(rf'(?<!")" +(?=[{header.separator}\r\n]|\Z)', '"', text)
        try:
            rows = _parse(name, tidy, header, quotes=True)
        except csv.Error as error:
            if header.separator != "\t" or options.quoting:
                raise InputError(str(error)) from None
            # Spreadsheets quote the cells of a TSV file, and corpora mostly do not.
            log.info("%s does not quote its cells, so its quotation marks are read as text.", name)
            rows = _parse(name, text, header, quotes=False)
        if options.quoting is None:
            _refuse_swallowed(name, text, header, rows)
    if search.layouts == [()] and _is_wider_below([row[0] for row in rows[1:] if any(row)]):
        raise NoHeaderError
    cells = ([unguard_formula(cell) for cell in row] for row in rows)
    return Sheet(enumerate(cells, header.number), separator=header.separator)


def _reader(lines: Iterable[str], separator: str, quotes: bool, strict: bool = False) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)


def _find_header(name: str, text: str, search: HeaderSearch, quotes: bool) -> _Header:
    """The separator under which a header appears, and where."""
    head = list(islice(io.StringIO(text, newline=""), 2 * HEADER_ROWS))
    found = []
    for separator in SEPARATORS:
        reader, lines = _reader(head, separator, quotes), 0
        try:
            for number, row in enumerate(islice(reader, HEADER_ROWS), 1):
                if search.layout_of(row) is not None:
                    found.append((len(row), _Header(separator, lines, number)))
                    break
                lines = reader.line_num
        except csv.Error:
            continue  # Under the wrong separator, a long row is one oversized cell.
    if not found:
        raise search.error(name)
    return max(found, key=lambda header: header[0])[1]


def _parse(name: str, text: str, header: _Header, quotes: bool) -> list[list[str]]:
    lines = islice(io.StringIO(text, newline=""), header.lines_above, None)
    rows: list[list[str]] = []
    filled = 0
    try:
        for row in _reader(lines, header.separator, quotes, strict=True):
            filled += any(row)
            if filled > MAX_ROWS + 1:
                raise too_many_rows(name)
            rows.append(row)
    except csv.Error as error:
        where = f"{name}, row {header.number + len(rows)}"
        if "field limit" in str(error):
            raise (csv.Error if quotes else InputError)(
                f"{where}: a cell is longer than {MAX_CELL:,} characters, which is the limit. "
                "Shorten it, or close its quotation mark."
            ) from None
        raise csv.Error(
            f"{where}: a cell opens with a quotation mark and does not end with one. "
            'Enclose the whole cell in quotation marks and double those inside it, as in """No,"" she said." '
            'If all of the file\'s quotation marks are text, add `quoting="none"`.'
        ) from None
    return rows


def _is_wider_below(lines: Sequence[str]) -> bool:
    """Whether what passed for a lone column is a title above a table. In prose, a space follows a comma."""
    return len(lines) > 1 and any(
        re.search(rf"[{separator}]\S", lines[0]) and all(len(row) > 1 for row in _reader(lines, separator, True))
        for separator in SEPARATORS
    )


def _refuse_swallowed(name: str, text: str, header: _Header, rows: list[list[str]]) -> None:
    """Two stray quotation marks make one row of all that lie between them, and that is valid CSV."""
    if not (spanning := {i: row for i, row in enumerate(rows) if i and any(map(_may_be_stray, row))}):
        return
    plain = [row for index, row in enumerate(rows) if index and any(row) and index not in spanning]
    suspects = (
        _lone_suspects(text, spanning, plain)
        if len(rows[0]) == 1
        else _suspects(spanning, plain, len(rows[0]), header.separator)
    )
    problems, shift = {}, header.number
    for index in suspects:
        start, breaks = index + shift, sum(len(_BREAK.findall(cell)) for cell in rows[index])
        problems[f"row {start}"] = (
            f"a quotation mark opens here and closes in row {start + breaks}, "
            f"which makes one row of what look like rows {start} to {start + breaks}"
        )
        shift += breaks
    faults = Faults()
    faults.add(
        name,
        problems,
        'If they are rows, and quotation marks are text, add `quoting="none"`. '
        'If it is one cell of several lines, add `quoting="standard"`.',
    )
    faults.settle()


def _may_be_stray(cell: str) -> bool:
    """Whether it has several lines, and no sign that it was quoted on purpose, as doubled marks around a word are."""
    return bool(_BREAK.search(cell)) and not re.search(r'"\w[^"\r\n]*"', cell)


def _suspects(spanning: dict[int, list[str]], plain: list[list[str]], width: int, separator: str) -> Iterator[int]:
    firsts, lasts = ({row[end].strip() for row in plain} - {""} for end in (0, -1))
    widths = {width, *map(len, plain)}
    for index, row in spanning.items():
        # The row as it was typed. A separator in one of its other cells was rightly quoted, and does not count.
        typed = separator.join(cell if _BREAK.search(cell) else cell.replace(separator, " ") for cell in row)
        lines = [[cell.strip() for cell in line.split(separator)] for line in _BREAK.split(typed) if line.strip()]
        whole = sum(len(line) in (*widths, len(row)) for line in lines if len(line) > 1)
        # Other lines give themselves away by beginning or ending as other rows do, or by tabs, which prose lacks.
        echoes = any(len(line) > 1 and line[0] in firsts for line in lines[1:]) or any(
            len(line) >= width and line[-1] in lasts for line in lines[:-1]
        )
        tabbed = separator == "\t" and sum(len(line) >= width for line in lines) > 1
        nearly = len(lines) > 2 and all(max(2, width - 1) <= len(line) <= width for line in lines)
        if (whole > 1 and 2 * whole >= len(lines)) or nearly or echoes or tabbed:
            yield index


def _lone_suspects(text: str, spanning: dict[int, list[str]], plain: list[list[str]]) -> Iterator[int]:
    """In a single column any line could be a row, unless a program wrote the file or the line goes on in lower case."""
    lines, special = set(_BREAK.split(text)), [row[0] for row in plain if "," in row[0] or '"' in row[0]]
    if special and not any(cell in lines for cell in special):
        return
    crlf_rows = text.count("\r\n") > len(plain)
    for index, row in spanning.items():
        first, *others = (line.strip() for line in _BREAK.split(row[0]) if line.strip() or not row[0].strip())
        starts = {(cell[:1].islower(), cell[:1].isalnum()) for cell in (first, *(row[0] for row in plain[:1000]))}
        # Excel ends rows with CR LF, and the lines in a cell with LF alone.
        from_excel = crlf_rows and "\r" not in row[0]
        if not from_excel and any((line[:1].islower(), line[:1].isalnum()) in starts for line in others):
            yield index
