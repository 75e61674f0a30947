"""Update the file that a table was read from, or refuse before the work is done if anything in it would be lost.

A workbook goes through openpyxl, which silently drops what it does not know. So a workbook may hold only what is
listed here as kept.
"""

import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from connectives.errors import InputError, some_of
from connectives.files import atomic_path, remove_unfinished
from .table import UserTable
from .writing import Column, Columns, check_table_path, workbook_value, write_table

# The files in the archive that openpyxl keeps, or that hold no one's work: a preview, and a printer driver's settings.
_KEPT_PARTS = re.compile(
    r"\[Content_Types]\.xml|.*\.rels|.*/|docProps/((app|core|custom)\.xml|thumbnail\.\w+)"
    r"|xl/(styles|theme/theme1|tables/table\d*)\.xml|xl/printerSettings/.*"
)
# For the other files, by their root element, what may stand directly in it.
_KEPT_ELEMENTS = {
    "workbook": "fileVersion workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets definedNames "
    "calcPr extLst",
    "worksheet": "sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetProtection autoFilter sortState "
    "mergeCells phoneticPr conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup "
    "headerFooter rowBreaks colBreaks ignoredErrors drawing legacyDrawing tableParts",
    "sst": "si",
}
# What users call the commonest things that would be lost, by a word in the name of the file or element.
_USUAL_NAMES = {
    "threaded": "threaded comments",
    "person": "threaded comments",
    "comment": "notes",
    "vml": "notes",
    "chart": "charts",
    "media": "pictures",
    "richdata": "pictures",
    "drawing": "text boxes or drawings",
    "pivot": "pivot tables",
    "calcchain": "formulas",
    "extlst": "drop-downs, sparklines or formats of a newer kind",
}
_LONG_NUMBER = re.compile(r"-?\d{17,}")  # openpyxl writes 16 digits


@dataclass(frozen=True)
class Update:
    """Call `begin` before the file is read, `check` before the work, and `write` after it."""

    path: Path
    modified_ns: int

    @classmethod
    def begin(cls, path: Path) -> "Update":
        return cls(path, path.stat().st_mtime_ns)

    @property
    def _is_workbook(self) -> bool:
        return self.path.suffix.lower() == ".xlsx"

    def check(self, table: UserTable) -> None:
        """Refuse a file that is read-only or open in a spreadsheet, or that holds what `write` would lose."""
        check_table_path(self.path, overwrite=True)
        if lost := sorted(set(_workbook_losses(self.path, table) if self._is_workbook else _rewriting_losses(table))):
            other = self.path.with_stem(f"{self.path.stem}-2")
            raise InputError(
                f"{self.path} holds {some_of(lost, 5)}, which an update would lose. Keep it as `data=`, and name "
                f'another file, as in `output="{other}"`. That one gets all of your rows and labels.'
            )

    def write(self, table: UserTable, columns: Columns, guard: bool = True) -> None:
        """Put `columns` in place of the table. In a workbook, the cells of each `Column` are left as they are."""
        workbook = _updated_workbook(self.path, table, columns) if self._is_workbook else None
        check_table_path(self.path, overwrite=True)
        if self.path.stat().st_mtime_ns != self.modified_ns:
            raise InputError(f"{self.path} was saved meanwhile, and is kept as it is. Run this again.")
        if workbook is None:
            write_table(self.path, columns, guard, separator=table.origin.separator if table.header[1:] else "")
            return
        with atomic_path(self.path) as temporary:
            workbook.save(temporary)
        remove_unfinished(self.path)


def _rewriting_losses(table: UserTable) -> Iterator[str]:
    """Any file but a workbook is written anew, from the table alone."""
    if table.origin.header_row > 1:
        yield "lines above its header"
    if table.subheadings:
        yield "a second header row"
    if table.origin.sheet:
        yield f"an object around the list {table.origin.sheet!r}"


def _workbook_losses(path: Path, table: UserTable) -> Iterator[str]:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if not _KEPT_PARTS.fullmatch(name):
                with archive.open(name) as part:
                    yield from _part_losses(name, part)
    with warnings.catch_warnings(record=True, action="always") as dropped:
        try:
            sheet = _open(path)[table.origin.sheet]
        except (KeyError, TypeError, ValueError) as error:
            yield f"something that openpyxl cannot read ({error})"
            return
    if any(one.category is UserWarning and "default style" not in str(one.message) for one in dropped):
        yield "parts that openpyxl does not support"
    # Only a merged cell's first row and column can be written.
    yield from (f"the merged cells {cells}" for cells in sheet.merged_cells if cells.max_row >= table.origin.header_row)
    if not table.origin.header_row:
        yield "a table with no header"


def _part_losses(name: str, part: IO[bytes]) -> Iterator[str]:
    """Name what openpyxl would drop from one file of the archive. Some programs add empty ones, which lose nothing."""
    from openpyxl.worksheet.cell_range import CellRange

    parents: list[str] = []
    filled = set()
    try:
        for event, element in ElementTree.iterparse(part, ("start", "end")):
            tag, text = element.tag.rpartition("}")[2], element.text or ""
            if event == "start":
                if parents and parents[0] not in _KEPT_ELEMENTS:
                    yield _usual_name(name)
                    return
                if len(parents) == 1 and tag not in _KEPT_ELEMENTS[parents[0]].split():
                    yield _usual_name(tag)
                parents.append(tag)
                continue
            parents.pop()
            if tag == "f" and parents[-1] == "c":
                yield "formulas"  # It keeps a formula or its value, never both.
            elif tag == "rPh":
                yield "phonetic guides"
            elif tag == "t" and parents[0] == "sst" and "x005F_" in text:
                yield "text such as _x0041_"
            elif tag == "v" and _LONG_NUMBER.fullmatch(text):
                yield "numbers of more than 16 digits"
            elif tag == "c" and len(element):
                filled.add(element.get("r"))
            elif tag == "mergeCell" and _hides_values(CellRange(element.get("ref")), filled):
                yield "values under merged cells"
            element.clear()
    except ElementTree.ParseError:
        yield _usual_name(name)


def _hides_values(merged: Any, filled: set[str | None]) -> bool:
    from openpyxl.utils import get_column_letter

    return any(f"{get_column_letter(column)}{row}" in filled for row, column in list(merged.cells)[1:])


def _usual_name(name: str) -> str:
    return next((usual for word, usual in _USUAL_NAMES.items() if word in name.lower()), f"the part {name}")


def _open(path: Path) -> Any:
    import openpyxl

    return openpyxl.load_workbook(path, rich_text=True)


def _updated_workbook(path: Path, table: UserTable, columns: Columns) -> Any:
    with warnings.catch_warnings(action="ignore"):  # `check` has seen them.
        workbook = _open(path)
    sheet, header_row = workbook[table.origin.sheet], table.origin.header_row
    # New columns follow the last cell that has a value. Formats alone may reach to the sheet's edge.
    old_last = last = max(cell.column for cell in sheet._cells.values() if cell.value is not None)
    for name, cells in columns.items():
        if isinstance(cells, Column):
            continue
        by_row = dict(zip(table.numbers, cells, strict=True))
        if (place := table.origin.places.get(name)) is None:
            place = last = last + 1
            by_row[header_row] = name
        for number, value in by_row.items():
            cell = sheet.cell(number, place)
            cell.value = None if value == "" else workbook_value(value)
            if isinstance(cell.value, str):
                cell.data_type = "s"  # openpyxl makes a formula of text that begins with "=".
    _widen_ranges(sheet, header_row, old_last, last)
    return workbook


def _widen_ranges(sheet: Any, header_row: int, old_last: int, new_last: int) -> None:
    """Take new columns into the filter or the table beside them. Sorting would otherwise part them from their rows."""
    from openpyxl.worksheet.cell_range import CellRange
    from openpyxl.worksheet.table import TableColumn

    tables = list(sheet.tables.values())
    for holder in filter(None, [sheet.auto_filter, *tables, *(one.autoFilter for one in tables)]):
        cells = CellRange(holder.ref)
        if cells.min_row == header_row and cells.max_col == old_last:
            cells.expand(right=new_last - old_last)
            holder.ref = cells.coord
            for place in range(old_last + 1, new_last + 1) if hasattr(holder, "tableColumns") else ():
                number = max(column.id for column in holder.tableColumns) + 1
                holder.tableColumns.append(TableColumn(id=number, name=sheet.cell(header_row, place).value))
