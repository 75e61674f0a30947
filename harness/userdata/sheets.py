"""From the rows of files, whatever their format, to one table."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import MAX_CELL, MAX_ROWS, Kind, as_cell, as_text, name_key, quoted, unused_name
from connectives.harness.userdata.header import HeaderSearch, NoHeaderError
from connectives.harness.userdata.ragged import misplaced
from connectives.harness.userdata.table import UserTable

log = logging.getLogger(__name__)

Rows = Iterator[tuple[int, Sequence[Any]]]

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Sheet:
    """One file, or one split of a dataset."""

    rows: Rows
    """The header first, and each with its number."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """By the name in the header."""
    separator: str = ""
    """Of a text file, whose cells have no types and whose rows may have too few or too many."""
    split: str = ""
    place: str = ""
    """What its rows are called by, within a dataset."""


def too_many_rows(source: object) -> InputError:
    return InputError(f"{source} has more than {MAX_ROWS:,} rows, which is the limit. Split it, or take a sample.")


def joined_table(source: str, sheets: Iterator[Sheet], search: HeaderSearch) -> UserTable:
    """The sheets one below the other, with a column `split` where there are several. Faults wait in `found`."""
    tables, splits = [], []
    for sheet in sheets:
        if (table := _table(source, sheet, search)) is not None:
            tables.append(table)
            splits += [sheet.split] * len(table)
        if len(splits) > MAX_ROWS:
            raise too_many_rows(source)
    if not tables:
        raise InputError(f"{source} has a header but no rows.")
    table = tables[0] if len(tables) == 1 else _stacked(tables)
    if len(set(splits)) == 1 or "split" in map(name_key, table.header):
        return table
    return replace(
        table,
        columns={**table.columns, "split": splits},
        originals={**table.originals, "split": list(splits)},
        header=[*table.header, "split"],
    )


def _table(source: str, sheet: Sheet, search: HeaderSearch) -> UserTable | None:
    name = f"{source}, {sheet.place}" if sheet.place else source
    header = [as_text(as_cell(cell)) for cell in next(sheet.rows)[1]]
    if (layout := () if search.layouts == [()] else search.layout_of(header)) is None:
        raise search.error(name)
    filled_header = [name for name in header if name]
    rows: list[Sequence[Any]] = []
    numbers, texts = [], []
    for number, cells in sheet.rows:
        row = [as_text(as_cell(cell)) for cell in cells]
        if [text for text in row if text] == filled_header:
            log.info("%s, row %d repeats the header, and is skipped.", name, number)
        elif any(row):
            if len(rows) == MAX_ROWS:
                raise too_many_rows(source)
            numbers.append(number)
            rows.append(cells)
            texts.append(row)
    if not rows:
        return None
    used = {place for row in texts for place, text in enumerate(row) if text}
    if not layout and len(used | {place for place, name in enumerate(header) if name}) > 1:
        raise NoHeaderError
    columns: dict[str, list[str]] = {}
    originals: dict[str, list[Any]] = {}
    kinds, written = {}, []
    stored = {as_text(name): kind for name, kind in sheet.kinds.items()}
    for place in sorted(used | {place for place, name in enumerate(header) if name}):
        if sheet.separator and place >= len(header):
            break  # Its rows are refused.
        written.append(header[place] if place < len(header) else "")
        key = unused_name(written[-1] or f"column {place + 1}", columns)
        kinds[key] = replace(stored.get(written[-1], Kind()), untyped=bool(sheet.separator))
        columns[key] = [row[place] if place < len(row) else "" for row in texts]
        originals[key] = [cells[place] if place < len(cells) else None for cells in rows]
        if kinds[key].classes:
            _name_classes(columns[key], originals[key], kinds[key].classes)
    places = [sheet.place] * len(rows) if sheet.place else ()
    table = UserTable(source, layout, columns, originals, numbers, written, search.names, places, kinds)
    table.found.gathering = True
    if sheet.separator:
        required = {name_key(search.names.get(role, role)) for role in layout}
        for problems, remedy in misplaced(header, texts, required, sheet.separator):
            table.refuse(problems, remedy)
        table.found.broken = set(table.found.rows)
    _check_cells(table, rows)
    table.found.gathering = False
    return table


def _name_classes(texts: list[str], originals: list[Any], classes: Sequence[str]) -> None:
    """A dataset numbers its classes as it likes, so their names count, and not their numbers."""
    numbered = {str(number): name for number, name in enumerate(classes)}
    for index, text in enumerate(texts):
        if text in numbered and not (isinstance(originals[index], str) and text in classes):
            texts[index], originals[index] = as_text(numbered[text]), numbered[text]


def _check_cells(table: UserTable, rows: Sequence[Sequence[Any]]) -> None:
    long, cut = {}, {}
    for index, cells in enumerate(rows):
        for cell in map(as_cell, cells):
            if isinstance(cell, str) and len(cell) > MAX_CELL:
                long[index] = f"the cell {quoted(cell)} is longer than {MAX_CELL:,} characters, which is the limit"
            if isinstance(cell, str) and not cell.isascii() and _SURROGATE.search(cell):
                cut[index] = f"the cell {quoted(cell)} holds half a character, such as a cut emoji"
    table.refuse(long, "Shorten it, or drop its column.")
    table.refuse(cut, "Delete it.")


def _stacked(tables: Sequence[UserTable]) -> UserTable:
    """Columns are matched by name, and are empty where a file lacks them."""
    first = tables[0]
    if other := next((table for table in tables if table.layout != first.layout), None):
        raise InputError(
            f"{first.source}: {first.splits[0]} has the columns {', '.join(first.layout)}, but {other.splits[0]} has "
            f"{', '.join(other.layout)}. Give all the same."
        )
    keyed = [_by_key(table) for table in tables]
    names: dict[str, str] = {}
    columns: dict[str, list[str]] = {}
    originals: dict[str, list[Any]] = {}
    kinds, header = {}, []
    for table, own in zip(tables, keyed, strict=True):
        for (key, name), written in zip(own.items(), table.header, strict=True):
            if key not in names:
                names[key] = unused_name(name, columns)
                columns[names[key]], originals[names[key]], kinds[names[key]] = [], [], table.kinds[name]
                header.append(written)
            elif kinds[names[key]] != table.kinds[name]:
                kinds[names[key]] = Kind()
    for table, own in zip(tables, keyed, strict=True):
        for key, name in names.items():
            columns[name] += table.columns[own[key]] if key in own else [""] * len(table)
            originals[name] += table.originals[own[key]] if key in own else [None] * len(table)
        if table is not first:
            first.found.reports += table.found.reports
            first.found.rows |= table.found.rows
            first.found.broken |= table.found.broken
    return replace(
        first,
        columns=columns,
        originals=originals,
        header=header,
        kinds=kinds,
        numbers=[number for table in tables for number in table.numbers],
        splits=[place for table in tables for place in table.splits],
    )


def _by_key(table: UserTable) -> dict[str, str]:
    keys: dict[str, str] = {}
    for name in table.columns:
        keys[unused_name(name_key(name), keys)] = name
    return keys
