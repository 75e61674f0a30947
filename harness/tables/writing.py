"""Write tables in which users' text stays text, and numbers stay numbers."""

import json
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from connectives.errors import InputError
from connectives.files import atomic_path, remove_unfinished
from ..options import Options, option
from .table import (
    SURROGATE,
    Kind,
    Unguarded,
    UserTable,
    as_cell,
    guard_formula,
    quoted,
    unused_name,
)

if TYPE_CHECKING:
    import pandas

log = logging.getLogger(__name__)

Columns = Mapping[str, Sequence[Any]]


class Column(list[Any]):
    """A user's column, which is written as it was stored."""

    def __init__(self, cells: Iterable[Any], kind: Kind) -> None:
        super().__init__(cells)
        self.kind = kind


# What a workbook spells as _xHHHH_: control characters, and the underscore of text that looks like such an escape.
_WORKBOOK_ESCAPES = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WORKBOOK_CELL = 32_767
_WORKBOOK_DIGITS = 15
# No 007, +1, 1e3 or long id: as numbers they would be spelt otherwise.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]*)\.[0-9]+")
# Whichever separator a spreadsheet splits at, it should see such a cell as one.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ ')
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True, kw_only=True)
class TableOutput(Options):
    title = "writing the table"

    output: str | Path | None = option(
        None, "A .csv, .tsv, .jsonl, .parquet or .xlsx file to write. Without it, a command prints CSV.", metavar="FILE"
    )
    overwrite: bool = option(False, "Replace the output file if it exists.")
    formula_guard: bool = option(
        True,
        "Put an apostrophe before CSV and TSV text that begins with =, +, - or @, which a spreadsheet may run.",
    )

    @property
    def path(self) -> Path | None:
        return None if self.output is None else Path(self.output).expanduser()

    def check(self, source: object) -> None:
        """Refuse, before the work is done, an output that cannot be written or is among the input `source`."""
        if self.path is None:
            return
        if isinstance(source, str | Path) and self.path.is_file():
            # Not even on request: the title and the other sheets would be lost.
            root = Path(source).expanduser()
            if any(file.is_file() and file.samefile(self.path) for file in chain([root], root.rglob("*"))):
                raise InputError(f"{self.path} is the input, or a part of it. Name another file for `output=`.")
        check_table_path(self.path, self.overwrite)

    def check_cells(self, table: UserTable) -> None:
        """Refuse, before the work is done, a table with a cell that the output cannot hold."""
        if self.path is None or self.path.suffix.lower() != ".xlsx":
            return
        problems = {
            index: f"the {name} is longer than the {_WORKBOOK_CELL:,} characters that a workbook's cell holds"
            for name, cells in table.originals.items()
            for index, cell in enumerate(map(as_cell, cells))
            if isinstance(cell, str) and len(cell) > _WORKBOOK_CELL
        }
        table.refuse(problems, "Name a .csv file for `output=`.")


def write_table(
    path: str | Path, columns: Columns, guard: bool = True, overwrite: bool = True, separator: str = ""
) -> None:
    """Write the columns in the format that the extension names. The file appears whole, or not at all.

    Without `overwrite`, a file that has appeared since `check_table_path` is refused. `separator` replaces the
    usual one of a .csv or .tsv file.
    """
    suffix = _format(Path(path))
    try:
        with atomic_path(path, overwrite) as temporary:
            if suffix in _SEPARATORS:
                text = csv_text(columns, separator or _SEPARATORS[suffix], guard)
                # Without a byte-order mark, Excel garbles Arabic and accents.
                temporary.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")
            else:
                _TYPED_WRITERS[suffix](temporary, {name: _typed(column) for name, column in columns.items()})
    except FileExistsError:
        raise InputError(f"{path} has appeared meanwhile, and is kept. Run again with another `output=`.") from None
    remove_unfinished(Path(path))


def check_table_path(path: Path, overwrite: bool) -> None:
    """Refuse, before the work is done, a path that `write_table` cannot or should not write."""
    _format(path)
    check_path(path, overwrite)


def check_path(path: Path, overwrite: bool) -> None:
    """Refuse, before the work is done, a path at which no file can or should be written."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already. Name another file, or replace it with `overwrite=True`.")
    if path.exists():
        _check_replaceable(path)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write {path}, because {folder} is not a writable folder. Name another place.")


def _check_replaceable(path: Path) -> None:
    """Replacing a file needs only its folder's permission, so the system would allow both of these."""
    real = path.resolve()
    if not (os.access(real, os.W_OK) and real.stat().st_mode & 0o222):
        raise InputError(f"{path} is read-only. Make it writable, or name another file.")
    for program, lock in (("Excel", f"~${real.name}"), ("LibreOffice", f".~lock.{real.name}#")):
        if os.path.exists(real.with_name(lock)):  # noqa: PTH110  (`Path.exists` raises for too long a name)
            raise InputError(
                f"{path} is open in {program}, which would save over the new version. Save and close it, and run this "
                f"again. If it is not open, delete {real.with_name(lock)}."
            )


def data_frame(columns: Columns) -> "pandas.DataFrame":
    """Give the columns as a DataFrame with the same values. pandas alone rounds a long id beside an empty cell."""
    import pandas

    def series(cells: Sequence[Any]) -> Any:
        is_fragile = any(
            (isinstance(cell, int) and abs(cell) > 2**53) or (isinstance(cell, str) and SURROGATE.search(cell))
            for cell in cells
        )
        if is_fragile and all(cell is None or (isinstance(cell, int) and abs(cell) < 2**63) for cell in cells):
            return pandas.array(list(cells), dtype="Int64" if None in cells else "int64")
        return pandas.Series(list(cells), dtype=object) if is_fragile else list(cells)

    return pandas.DataFrame({name: series(cells) for name, cells in columns.items()})


def csv_text(columns: Columns, separator: str = ",", guard: bool = True) -> str:
    """The columns as CSV. With `guard`, text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def spelt(value: Any) -> str:
        if (cell := as_cell(value)) is None:
            return ""
        if isinstance(cell, str) and "\0" in cell:  # Programs take a file with it for no text, or cut the cell there.
            cell = cell.replace("\0", "")
        text = guard_formula(cell) if isinstance(cell, str if guard else Unguarded) else str(cell)
        return '"' + text.replace('"', '""') + '"' if separator in text or _NEEDS_QUOTES.search(text) else text

    # A line with nothing in it would be no row.
    return "".join((separator.join(map(spelt, row)) or '""') + "\n" for row in _rows(columns))


def _rows(columns: Columns) -> list[tuple[Any, ...]]:
    return [tuple(columns), *zip(*columns.values(), strict=True)]


def _typed(column: Sequence[Any]) -> Sequence[Any]:
    """A text file's column as numbers, if all of its cells are numbers and none would change."""
    if not (isinstance(column, Column) and column.kind.untyped and not column.kind.classes):
        return column
    texts = {cell for cell in column if cell}
    if not texts or not all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return column
    numbers = {text: float(text) if "." in text else int(text) for text in texts}
    # As ids, 1.1 and 1.10 are two.
    if len(set(numbers.values())) < len(texts) or any(Decimal(str(numbers[text])) != Decimal(text) for text in texts):
        return column
    return [numbers.get(cell) for cell in column]


def _write_json_lines(path: Path, columns: Columns) -> None:
    # Half an emoji has no bytes, and Python escapes it just as JSON does.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for row in _rows(columns)[1:]:
            file.write(json.dumps(dict(zip(columns, map(_json_value, row), strict=True)), ensure_ascii=False) + "\n")


def _json_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, str):
        return value
    return value.isoformat() if isinstance(value, date | time) else as_cell(value)


def _write_parquet(path: Path, columns: Columns) -> None:
    import pyarrow
    import pyarrow.parquet

    arrays, features = {}, {}
    for name, column in columns.items():
        kind = column.kind if isinstance(column, Column) else Kind()
        try:
            numbers = {label: number for number, label in enumerate(kind.classes)}
            arrays[name] = pyarrow.array(
                [numbers.get(cell, cell) for cell in column] if numbers else column, kind.arrow
            )
            if numbers:
                features[name] = {"names": kind.classes, "_type": "ClassLabel"}
        except (pyarrow.ArrowException, OverflowError, UnicodeError):  # mixed types, or half an emoji
            arrays[name] = pyarrow.array([None if cell is None else str(cell) for cell in map(as_cell, column)])
    metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
    pyarrow.parquet.write_table(pyarrow.table(arrays, metadata=metadata), path)


def _write_workbook(path: Path, columns: Columns) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    rows = [[workbook_value(cell) for cell in row] for row in _rows(columns)]
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("data")
    sheet.freeze_panes = "A2"
    for row in rows:
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # openpyxl makes a formula of text that begins with "=".
        sheet.append(cells)
    workbook.save(path)


def workbook_value(value: Any) -> Any:
    if isinstance(value, date | time | timedelta) and getattr(value, "tzinfo", None) is None:
        return value
    cell = as_cell(value)
    if isinstance(cell, int) and abs(cell) >= 10**_WORKBOOK_DIGITS:
        return str(cell)  # A spreadsheet would round a long id.
    if not isinstance(cell, str):
        return cell
    text = _WORKBOOK_ESCAPES.sub(lambda match: f"_x{ord(match[0]):04X}_", cell)
    if len(text) > _WORKBOOK_CELL:
        raise InputError(f"The text {quoted(cell)} is too long for a workbook's cell. Write a .csv file instead.")
    return text


_TYPED_WRITERS: dict[str, Callable[[Path, Columns], None]] = {
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}


def _format(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in (known := [*_SEPARATORS, *_TYPED_WRITERS]):
        raise InputError(f"Cannot tell the format of {path}. End its name with one of: {', '.join(known)}.")
    return suffix


def with_columns(table: UserTable, added: Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """The user's columns as they were, followed by ours, which give way where a name is taken."""
    columns: dict[str, Sequence[Any]] = {
        name: Column(cells, table.kinds.get(name, Kind())) for name, cells in table.originals.items()
    }
    for name, values in added.items():
        if (unused := unused_name(name, columns)) != name:
            log.warning("%s has a column %r already, so the new one is %r.", table.source, name, unused)
        columns[unused] = values
    return columns
