"""Write tables in which users' text stays text, and numbers stay numbers."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import atomic_path
from connectives.harness.userdata.cells import Cell, as_cell, guard_formula, quoted

Columns = Mapping[str, Sequence[Any]]

# What a workbook spells as _xHHHH_: control characters, and the underscore of text that looks like such an escape.
_WORKBOOK_ESCAPES = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WORKBOOK_CELL = 32_767
_WORKBOOK_DIGITS = 15


def write_table(path: str | Path, columns: Columns) -> None:
    """Write the columns in the format that the extension names. The file appears whole, or not at all."""
    write = _writer(Path(path))
    with atomic_path(path) as temporary:
        write(temporary, columns)


def check_output(path: Path, overwrite: bool) -> None:
    """Refuse, before the work is done, a path that `write_table` cannot or should not write."""
    _writer(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already. Name another file, or replace it with `overwrite=True`.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write {path}, because {folder} is not a writable folder. Name another place.")


def csv_text(columns: Columns, separator: str = ",") -> str:
    """The columns as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    lines = []
    for row in (tuple(columns), *_rows(columns)):
        # The writer quotes a carriage return only where that is part of its own line ending.
        line = io.StringIO()
        csv.writer(line, delimiter=separator).writerow(guard_formula(c) if isinstance(c, str) else c for c in row)
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _rows(columns: Columns) -> Iterator[tuple[Cell, ...]]:
    return zip(*(map(as_cell, column) for column in columns.values()), strict=True)


def _write_delimited(path: Path, columns: Columns, separator: str) -> None:
    text = csv_text(columns, separator)
    # Without a byte-order mark, Excel garbles Arabic and accents.
    path.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")


def _write_json_lines(path: Path, columns: Columns) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in zip(*(map(_nested_cell, column) for column in columns.values()), strict=True):
            file.write(json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False) + "\n")


def _nested_cell(value: Any) -> Any:
    return value if isinstance(value, list | dict) else as_cell(value)


def _write_parquet(path: Path, columns: Columns) -> None:
    import pyarrow
    import pyarrow.parquet

    arrays = {}
    for name, column in columns.items():
        try:
            arrays[name] = pyarrow.array(column)
        except (pyarrow.ArrowException, OverflowError):  # A spreadsheet's column may mix numbers and text.
            arrays[name] = pyarrow.array([None if cell is None else str(cell) for cell in map(as_cell, column)])
    pyarrow.parquet.write_table(pyarrow.table(arrays), path)


def _write_workbook(path: Path, columns: Columns) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    rows = [[_workbook_value(cell) for cell in row] for row in (tuple(columns), *_rows(columns))]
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


def _workbook_value(cell: Cell) -> Cell:
    if isinstance(cell, int) and abs(cell) >= 10**_WORKBOOK_DIGITS:
        return str(cell)  # A spreadsheet would round a long id.
    if not isinstance(cell, str):
        return cell
    text = _WORKBOOK_ESCAPES.sub(lambda match: f"_x{ord(match[0]):04X}_", cell)
    if len(text) > _WORKBOOK_CELL:
        raise InputError(f"The text {quoted(cell)} is too long for a workbook's cell. Write a .csv file instead.")
    return text


_WRITERS: dict[str, Callable[[Path, Columns], None]] = {
    ".csv": lambda path, columns: _write_delimited(path, columns, ","),
    ".tsv": lambda path, columns: _write_delimited(path, columns, "\t"),
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}


def _writer(path: Path) -> Callable[[Path, Columns], None]:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot tell the format of {path}. End its name with one of: {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]
