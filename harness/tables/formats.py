"""The rows of a file in any format, or of a table in memory. Each library is imported only when it is needed."""

import json
import logging
import re
import sys
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from connectives.errors import InputError, unknown_name
from .delimited import delimited_sheet
from .header import HEADER_ROWS, HeaderSearch, NoHeaderError, Sign, Start
from .records import json_sheet
from .sheets import ReadOptions, Rows, Sheet, too_large, too_many_rows
from .table import MAX_BYTES, MAX_ROWS, Kind, Uncalculated, as_cell, as_text

log = logging.getLogger(__name__)

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (".xlsx", ".xlsm")
READABLE = (*_DELIMITED, *_JSON, *_WORKBOOKS, ".parquet")

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_CALCULATION = re.compile(r"\b[A-Z]{1,3}\$?\d+\b|[A-Z]\(")  # a cell's address, or a function
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s[^>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def file_sheet(
    path: Path, name: str, suffix: str, options: ReadOptions, search: HeaderSearch, header_line: str = ""
) -> Sheet:
    """Open a file as a stream of rows.

    `name` is what messages call it, and `suffix` tells its format: a downloaded file's path says neither.
    """
    if suffix in _DELIMITED:
        return delimited_sheet(path, name, options, search, header_line)
    if suffix in _JSON:
        return json_sheet(path, name, suffix, options, search)
    if suffix in _WORKBOOKS:
        rows = _workbook_rows(path, name, options.sheet, search)
        return Sheet(rows, title=next(rows), used_options=("sheet",))
    if suffix == ".parquet":
        return parquet_sheet(path, name)
    raise InputError(f"Cannot read {name}. Save it as .csv, .tsv, .jsonl, .parquet or .xlsx.")


def check_size(path: Path, name: str, suffix: str) -> None:
    """Refuse a file that is too large to be held whole, before it is read."""
    size = path.stat().st_size
    if suffix == ".parquet":
        with _parquet_file(path, name) as file:
            if file.metadata.num_rows > MAX_ROWS:
                raise too_many_rows(name)
            size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    if size > MAX_BYTES:
        raise too_large(name)


def _workbook_rows(path: Path, name: str, sheet_name: str | None, search: HeaderSearch) -> Iterator[Any]:
    """Yield the title of the table's sheet, and then its rows. The file is open until the last is read."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise too_large(name)
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which we do not read.
                values, formulas = (openpyxl.load_workbook(file, read_only=True, data_only=on) for on in (True, False))
            with closing(values), closing(formulas):
                sheet, start = _choose_sheet(name, values.worksheets, sheet_name, search)
                yield sheet.title
                # A streamed sheet does not list its merged cells, and one that is loaded whole makes an object of each.
                with sheet._get_source() as source:
                    xml = source.read()
                rows = _sheet_rows(sheet, formulas[sheet.title] if _FORMULA.search(xml) else None)
                yield from [(0, [None])] if start.sign == Sign.NO_HEADER else ()
                yield from _filled_down(islice(rows, start.row, None), _MERGED.findall(xml), start)
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{name} is not a readable workbook ({error}). Save it again as .xlsx with no password, or as CSV."
        ) from None


def _sheet_rows(sheet: Any, formulas: Any = None) -> Iterator[tuple[int, list[Any]]]:
    """Yield each row's number and values. `formulas` is the same sheet with formulas in place of their values."""
    for one in filter(None, (sheet, formulas)):
        one.reset_dimensions()  # Some programs store a wrong size for the sheet, which would cut rows off.
    typed = formulas.iter_rows(values_only=True) if formulas else repeat(repeat(None))
    for number, (cells, written) in enumerate(zip(sheet.iter_rows(), typed, strict=False), 1):
        row = list(map(_value, cells, written))
        yield number, row if any(value is not None for value in row) else []


def _value(cell: Any, typed: Any) -> Any:
    """A cell's saved value. Programs write any text that begins with "=" as a formula, with no value or with 0."""
    from openpyxl.utils.escape import unescape

    typed = getattr(typed, "text", typed)  # an array formula
    if isinstance(typed, str) and typed.startswith("=") and cell.data_type == "n" and not cell.value:
        if _CALCULATION.search(typed):
            return Uncalculated(typed) if cell.value is None else cell.value
        return typed if cell.value is None or " " in typed else cell.value
    return unescape(cell.value) if isinstance(cell.value, str) else cell.value


def _filled_down(rows: Iterable[tuple[int, list[Any]]], ranges: list[bytes], start: Start) -> Rows:
    """A merged cell's value stands in each of its rows that has anything of its own. A header's does not."""
    from openpyxl.utils.cell import range_boundaries

    starting = defaultdict(list)
    for left, top, _, bottom in (range_boundaries(cells.decode()) for cells in ranges):
        if top > start.row + 1 or start.sign == Sign.NO_HEADER:
            starting[top].append((left - 1, bottom))
    above: dict[int, tuple[Any, int]] = {}
    for number, row in rows:
        above = {place: merged for place, merged in above.items() if merged[1] >= number}
        if above and any(as_text(as_cell(cell)) for place, cell in enumerate(row) if place not in above):
            row += [None] * (max(above) + 1 - len(row))
            for place, (value, _) in above.items():
                row[place] = value
        above |= {place: (row[place], bottom) for place, bottom in starting.get(number, ()) if place < len(row)}
        yield number, row


def _choose_sheet(file: str, sheets: list[Any], name: str | None, search: HeaderSearch) -> tuple[Any, Start]:
    """The sheet that has such a table, and where that starts. One whose header names the columns goes first."""
    if name is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    elif not (chosen := [sheet for sheet in sheets if sheet.title.strip().casefold() == name.strip().casefold()]):
        raise unknown_name("sheet", name, [sheet.title for sheet in sheets])
    found = []
    for sheet in chosen:
        head = [[as_text(as_cell(cell)) for cell in row] for _, row in islice(_sheet_rows(sheet), 2 * HEADER_ROWS)]
        if start := search.start(head):
            found.append((search.doubt(start, head), sheet, start, head[start.row]))
    if not found:
        raise NoHeaderError(f"{file} is empty.")
    doubt, sheet, start, first_row = min(found, key=lambda one: one[0])
    if doubt < 2 and len(titles := [repr(one[1].title) for one in found if one[0] == doubt]) > 1:
        raise InputError(f"{file} has such a table on several sheets: {', '.join(titles)}. Choose one with `sheet=`.")
    search.check(file, start, first_row)
    if len(sheets) > 1:
        log.info("Reading the sheet %r of %s.", sheet.title, file)
    return sheet, start


@contextmanager
def _parquet_file(path: Path, name: str) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except pyarrow.ArrowException as error:
        raise InputError(f"{name} is not a readable Parquet file ({error}). Write it again.") from None


def parquet_sheet(path: Path, name: str) -> Sheet:
    def batches() -> Iterator[Any]:
        with _parquet_file(path, name) as file:
            yield from file.iter_batches(256)

    with _parquet_file(path, name) as file:
        schema = file.schema_arrow
    stored = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return _arrow_sheet(schema, batches(), stored.get("info", {}).get("features", {}))


def class_names(features: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """Give the names of each `ClassLabel` among a dataset's features."""
    return {
        name: tuple(feature["names"])
        for name, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }


def _arrow_sheet(schema: Any, batches: Iterable[Any], features: Mapping[str, Any]) -> Sheet:
    classes = class_names(features)
    kinds = {field.name: Kind(arrow=field.type, classes=classes.get(field.name, ())) for field in schema}
    rows = (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns), strict=True))
    return Sheet(enumerate(chain([schema.names], rows)), kinds)


def split_sheets(data: Any, name: str) -> Iterator[Sheet]:
    """Yield a sheet for each split of a Dataset or a DatasetDict."""
    splits = data if isinstance(data, Mapping) else {"": data}
    if sum(map(len, splits.values())) > MAX_ROWS:
        raise too_many_rows(name)
    for split, rows in splits.items():
        table = rows.with_format("arrow")[:]
        sheet = _arrow_sheet(table.schema, [table], rows.features.to_dict())
        yield replace(sheet, split=str(split), place=str(split))


def memory_sheets(data: Any, name: str) -> Iterator[Sheet]:
    """Give the sheets of a DataFrame, a Dataset or a DatasetDict. Whoever made one has imported its library."""
    datasets, pandas = sys.modules.get("datasets"), sys.modules.get("pandas")
    if datasets and isinstance(data, datasets.Dataset | datasets.DatasetDict) and len(data):
        return split_sheets(data, name)
    if not pandas or not isinstance(data, pandas.DataFrame):
        raise InputError(f"Cannot read {name}. Give a path, or a DataFrame, a Dataset or a DatasetDict with rows.")
    if len(data) > MAX_ROWS:
        raise too_many_rows(name)
    rows = data.astype(object).where(data.notna(), None).itertuples(index=False, name=None)
    return iter([Sheet(enumerate(chain([list(map(str, data.columns))], rows)))])
