"""From the rows of a file, whatever its format, to a table: what the user says of it, and its columns."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from typing import Any

from connectives.errors import InputError, unknown_name
from ..options import TokenOption, option
from .header import TEXT_NAMES, HeaderSearch
from .table import (
    MAX_BYTES,
    MAX_ROWS,
    Kind,
    Origin,
    UserTable,
    as_cell,
    as_text,
    cell_text,
    name_key,
    unused_name,
)

log = logging.getLogger(__name__)

_ROWS_AT_ONCE = 256
_LABELS_AND_MARKS = ({"label", "check"}, {"stance", "check"})
_IMPORT_ID = '{"ImportId"'

Rows = Iterator[tuple[int, Sequence[Any]]]


@dataclass(frozen=True, kw_only=True)
class FileOptions(TokenOption):
    """How to read a table whose encoding or names are not the usual ones."""

    title = "reading your own data"

    encoding: str = option("utf-8", "A text file's encoding, such as cp1256.")
    quoting: str | None = option(
        None,
        "Whether a text file's quotation marks are text, or enclose cells. By default the file shows it.",
        choices=("none", "standard"),
    )
    column: Mapping[str, str] | str | Sequence[str] | None = option(
        None,
        'Your name for a column, as in `column={"claim": "Motion"}`. An empty name ignores an optional column.',
        metavar="ROLE=NAME",
    )
    sheet: str | None = option(
        None, "A workbook's sheet, or a JSON file's list, where there are several.", metavar="NAME"
    )
    data_config: str | None = option(None, "The config of a Hub dataset or a dataset folder.", metavar="NAME")

    @property
    def columns(self) -> dict[str, str]:
        """From a role, such as `claim`, to the user's name for that column."""
        return _mapping("column", "ROLE=NAME, as in claim=Motion", self.column, str.split)

    def check_roles(self, known: Iterable[str]) -> None:
        """Refuse a misspelt role, which would otherwise have no effect."""
        roles = list(dict.fromkeys(known))
        for role in self.columns:
            if role not in (*roles, *TEXT_NAMES):
                raise InputError(
                    f"{unknown_name('column role', role, roles)} The role comes first: "
                    + '`column={"claim": "Motion"}`.'
                )


@dataclass(frozen=True, kw_only=True)
class ReadOptions(FileOptions):
    """How to read a table that may have labels."""

    label: Mapping[Any, Any] | str | Sequence[str] | None = option(
        None,
        'Your spelling of a label, as in `label={"refutes": "attack"}`. The label drop leaves rows out.',
        metavar="VALUE=LABEL",
    )

    @property
    def labels(self) -> dict[str, str]:
        """From the user's spelling of a label to a usual one."""
        return _mapping("label", "VALUE=LABEL, as in refutes=attack", self.label, str.rsplit)


def _mapping(argument: str, form: str, given: Any, split: Callable[[str, str, int], list[str]]) -> dict[str, str]:
    if isinstance(given, Mapping):
        pairs = [[as_text(as_cell(part)) for part in pair] for pair in given.items()]
    else:
        pairs = [split(str(text), "=", 1) for text in ([given] if isinstance(given, str) else given or ())]
    mapping: dict[str, str] = {}
    for pair in pairs:
        if len(pair) != 2 or not pair[0].strip():
            raise InputError(f"`{argument}=` takes {form}, not {'='.join(pair)!r}.")
        key, value = pair[0].strip().casefold(), pair[1].strip()
        if mapping.setdefault(key, value) != value:
            raise InputError(f"`{argument}=` maps {key!r} to both {mapping[key]!r} and {value!r}. Keep one of them.")
    return mapping


@dataclass(frozen=True)
class Sheet:
    """One file, or one split of a dataset."""

    rows: Rows
    """The header first, and each with its number. Where there is none, its cells are empty."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """By the name in the header."""
    separator: str = ""
    """Of a text file, whose cells have no types and whose rows may have too few or too many."""
    title: str = ""
    """Its name among a workbook's sheets, or among the lists of a JSON object."""
    split: str = ""
    place: str = ""
    """What its rows are called by, within a dataset."""
    used_options: tuple[str, ...] = ()
    """The options that apply to its format."""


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


def table_parts(source: str, sheet: Sheet, search: HeaderSearch) -> Iterator[UserTable]:
    """Yield a sheet of any size as tables of a few rows each."""
    header = next(sheet.rows)
    while rows := list(islice(sheet.rows, _ROWS_AT_ONCE)):
        if part := _table(source, replace(sheet, rows=chain([header], rows)), search):
            part.found.settle()
            search = HeaderSearch([part.layout], part.roles)  # The first rows decide for all.
            yield part


def _table(source: str, sheet: Sheet, search: HeaderSearch) -> UserTable | None:
    name = f"{source}, {sheet.place}" if sheet.place else source
    header_row, names = next(sheet.rows)
    header = list(map(cell_text, names))
    filled_header = [name for name in header if name]
    # An empty row is passed over, but not the empty comment of a table that has nothing else.
    keeps_empty = len(header) == 1 and ("premise",) in search.layouts
    # In a table of labels and marks alone, it stands for a comment that has neither.
    is_bare = ("check",) in search.layouts and set(map(name_key, filled_header)) in _LABELS_AND_MARKS
    rows: list[Sequence[Any]] = []
    numbers, texts = [], []
    subheading, body = _without_subheadings(header, sheet.rows)
    for number, cells in body:
        row = list(map(cell_text, cells))
        if filled_header and filled_header[0] in row and [text for text in row if text] == filled_header:
            log.info("%s, row %d repeats the header, and is skipped.", name, number)
        elif any(row) or (is_bare and (row or not sheet.separator)) or (keeps_empty and len(row) == 1):
            if len(rows) == MAX_ROWS:
                raise too_many_rows(source)
            numbers.append(number)
            rows.append(cells)
            texts.append(row)
    if not rows:
        return None
    by_column, cells_by_column = list(zip_longest(*texts, fillvalue="")), list(zip_longest(*rows))
    used = {place for place, column in enumerate(by_column) if any(column)}
    if not sheet.separator:
        header += [""] * (max(used, default=0) + 1 - len(header))
    layout, roles = search.match(name, header, texts)
    columns: dict[str, list[str]] = {}
    originals: dict[str, list[Any]] = {}
    kinds, positions, written, last_needed = {}, {}, [], -1
    needed = {name_key(roles.get(role, role)) for role in layout}
    stored = {as_text(name): kind for name, kind in sheet.kinds.items()}
    for place in sorted(used | {place for place, name in enumerate(header) if name}):
        if place >= len(header):
            break  # Its rows are refused.
        written.append(header[place])
        key = unused_name(written[-1] or f"column {place + 1}", columns)
        last_needed = place if name_key(key) in needed else last_needed
        kinds[key] = replace(stored.get(written[-1], Kind()), untyped=bool(sheet.separator))
        positions[key] = place + 1
        columns[key] = list(by_column[place]) if place < len(by_column) else [""] * len(rows)
        originals[key] = list(cells_by_column[place]) if place < len(by_column) else [None] * len(rows)
        if kinds[key].classes:
            _name_classes(columns[key], originals[key], kinds[key].classes)
    places = [sheet.place] * len(rows) if sheet.place else ()
    origin = Origin(sheet.separator, sheet.title, header_row, positions)
    table = UserTable(source, layout, columns, originals, numbers, written, roles, places, kinds, origin)
    table.subheadings.update(zip(header, subheading, strict=False))
    table.used_options.update(sheet.used_options)
    table.found.gathering = True
    if sheet.separator:
        for problems, remedy in misplaced(len(header), texts, last_needed + 1, sheet.separator):
            table.refuse(problems, remedy)
        table.found.broken = set(table.found.rows)
    table.found.gathering = False
    return table


def _without_subheadings(header: Sequence[str], rows: Rows) -> tuple[list[str], Rows]:
    """Give a survey platform's second header row, if there is one, and the rows below the whole header.

    Qualtrics writes a row of question texts, and in a text file one of ids. SurveyMonkey writes the answers' types.
    """
    top = list(islice(rows, 2))
    texts = [[as_text(as_cell(cell)) for cell in cells] for _, cells in top]
    first, second = [*texts, [], []][:2]
    below = {name_key(name): name_key(cell) for name, cell in zip(header, first, strict=False)}
    if any(cell.startswith(_IMPORT_ID) for cell in second):
        return first, rows
    if (
        any(cell.startswith(_IMPORT_ID) for cell in first)
        or any(below.get(name) == name for name in ("responseid", "startdate"))
        or (below.get("respondentid") == "" and any(cell.endswith("Response") for cell in first))
    ):
        return first, chain(top[1:], rows)
    return [], chain(top, rows)


def _name_classes(texts: list[str], originals: list[Any], classes: Sequence[str]) -> None:
    """A dataset numbers its classes as it likes, so their names count, and not their numbers."""
    numbered = {str(number): name for number, name in enumerate(classes)}
    for index, text in enumerate(texts):
        if text in numbered and not (isinstance(originals[index], str) and text in classes):
            texts[index], originals[index] = as_text(numbered[text]), numbered[text]


def _stacked(tables: Sequence[UserTable]) -> UserTable:
    """Columns are matched by name, and are empty where a file lacks them."""
    first = tables[0]
    read = [", ".join(name_key(table.name_of(role) or role) for role in table.layout) for table in tables]
    for table, other in zip(tables, read, strict=True):
        if other != read[0]:
            raise InputError(
                f"{first.source}: {first.splits[0]} has the columns {read[0]}, but {table.splits[0]} has {other}. "
                "Give all the same."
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
            first.used_options.update(table.used_options)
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


def misplaced(
    width: int, rows: Sequence[Sequence[str]], least: int, separator: str
) -> Iterator[tuple[dict[int, str], str]]:
    """Each kind of problem by the row's index, with its remedy. Of `width` cells, a row needs the first `least`."""
    lengths = Counter(map(len, rows))
    [(usual, _)] = lengths.most_common(1)
    yield (
        {
            index: f"there are {len(row)} cells under a header of {width}"
            for index, row in enumerate(rows)
            if any(row[width:]) or (len(row) > max(width, usual) and row[width - 1])
        },
        f"Put a cell that contains {separator!r} in double quotation marks, or name the extra column.",
    )
    # A lost separator looks just like an empty cell that was left off. Only columns that all rows lack are safe.
    needed = max(least, min(width, max(lengths)))
    yield (
        {
            index: f"there {'is only 1 cell' if len(row) == 1 else f'are only {len(row)} cells'} "
            f"under a header of {width}"
            for index, row in enumerate(rows)
            if len(row) < needed
        },
        f"Cells may have shifted. Add the missing {separator!r}, also at the end of a row whose last cells are empty.",
    )


def too_large(source: object) -> InputError:
    return InputError(
        f"{source} holds more than {MAX_BYTES // 10**6} MB, which is the limit. Drop unused columns, or split it."
    )
