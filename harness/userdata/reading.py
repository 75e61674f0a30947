"""Read a user's table: a file, a dataset folder, a Hub dataset or one in memory."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.userdata.cells import MAX_BYTES, MAX_CELL, MAX_ROWS, Cell, as_cell, as_text, name_key, quoted
from connectives.harness.userdata.header import HeaderSearch, Layout, NoHeaderError
from connectives.harness.userdata.text_formats import Rows, delimited_rows, json_rows, too_many_rows
from connectives.harness.userdata.typed_formats import (
    Splits,
    dataset_rows,
    memory_rows,
    parquet_rows,
    too_large,
    workbook_rows,
)

log = logging.getLogger(__name__)

Source = Any  # a file, a dataset folder, a Hub dataset's id, a DataFrame, a Dataset or a DatasetDict

QUOTINGS = ("none", "standard")

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (".xlsx", ".xlsm")
_FILES = (*_DELIMITED, *_JSON, *_WORKBOOKS, ".parquet", ".xls", ".ods", ".numbers", ".zip", ".gz")
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(@\S+)?")
_SPREADSHEET_ERRORS = frozenset({"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table whose encoding, names or labels are not the usual ones."""

    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a role, such as `claim`, to the user's name for that column. An empty name turns an optional role off."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """From the user's spelling of a label to a usual one."""
    sheet: str | None = None
    config: str | None = None
    """The config of a Hub dataset or a dataset folder."""
    quoting: str | None = None
    """Whether quotation marks are text (`none`) or enclose cells (`standard`). By default the file shows it."""

    def __post_init__(self) -> None:
        if self.quoting not in (None, *QUOTINGS):
            raise unknown_name("`quoting=`", str(self.quoting), QUOTINGS)

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "ReadOptions":
        """From the arguments of `connectives.run`, or a command's flags. A mapping may be texts, as KEY=VALUE."""
        return cls(
            arguments["encoding"],
            _mapping("column", "ROLE=NAME, as in claim=Motion", arguments["column"], str.split),
            _mapping("label", "VALUE=LABEL, as in refutes=attack", arguments.get("label"), str.rsplit),
            arguments["sheet"],
            arguments.get("data_config"),
            arguments.get("quoting"),
        )

    def check_roles(self, known: Iterable[str]) -> None:
        """Refuse a misspelt role, which would otherwise have no effect."""
        roles = list(dict.fromkeys(known))
        for role in self.columns:
            if role not in roles:
                raise InputError(
                    f"{unknown_name('column role', role, roles)} The role comes first: "
                    + '`column={"claim": "Motion"}`.'
                )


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
class UserTable:
    """The rows below the header, without the empty ones. `table["claim"]` finds a column however it is spelt."""

    source: str
    layout: Layout
    """The layout that the header matched."""
    columns: dict[str, list[str]]
    """Every column under the user's name for it, as tidied text. An empty cell is ''."""
    originals: dict[str, list[Cell]]
    """The same columns untouched, for writing back."""
    numbers: list[int]
    """Each row's number as the user sees it."""
    header: list[str]
    """The names as written, which unlike the keys of `columns` may be empty or repeated."""
    roles: Mapping[str, str] = field(default_factory=dict)
    splits: Sequence[str] = ()
    """Each row's split, where the numbers start again in each."""

    def __len__(self) -> int:
        return len(self.numbers)

    def __contains__(self, role: str) -> bool:
        return self.name_of(role) is not None

    def __getitem__(self, role: str) -> list[str]:
        if (name := self.name_of(role)) is None:
            raise KeyError(role)
        return self.columns[name]

    def name_of(self, role: str) -> str | None:
        """The key in `columns` of the column that has this role, if there is one."""
        if not (wanted := self.roles.get(role, role)):
            return None
        written = dict(zip(self.columns, self.header, strict=True))
        names = [name for name in written if name_key(written[name]) == name_key(wanted)]
        if role in self.roles:
            names = [name for name in names if written[name] == wanted] or names
        if any(self.columns[name] != self.columns[names[0]] for name in names[1:]):
            raise InputError(f"{self.source} has {len(names)} different columns named {wanted!r}. Keep one of them.")
        return names[0] if names else None

    def optional(self, role: str) -> list[str] | None:
        """The column, unless it is absent or wholly empty."""
        return self[role] if role in self and any(self[role]) else None

    def filled(self, role: str) -> list[str]:
        """The column, which must have a value in every row."""
        cells = self[role]
        self.refuse(
            {index: f"the {role} is empty" for index, cell in enumerate(cells) if not cell},
            "Fill in every row, also under merged cells, or delete the row.",
        )
        self.refuse(
            {index: f"the {role} is {cell}" for index, cell in enumerate(cells) if cell in _SPREADSHEET_ERRORS},
            "A spreadsheet took it for a formula. Type it again in a cell that is formatted as text.",
        )
        return cells

    def without(self, indices: Iterable[int]) -> "UserTable":
        """The table minus the rows at these indices. The others keep their numbers."""
        dropped = set(indices)

        def kept(cells: Sequence[Any]) -> list[Any]:
            return [cell for index, cell in enumerate(cells) if index not in dropped]

        if not (numbers := kept(self.numbers)):
            raise InputError(f"Every row of {self.source} is dropped. Keep some.")
        return replace(
            self,
            columns={name: kept(cells) for name, cells in self.columns.items()},
            originals={name: kept(cells) for name, cells in self.originals.items()},
            numbers=numbers,
            splits=kept(self.splits),
        )

    def row_name(self, index: int) -> str:
        return f"{self.splits[index] if self.splits else ''} row {self.numbers[index]}".lstrip()

    def where(self, index: int) -> str:
        """The start of a message about the row at this index, such as `pairs.csv, row 7`."""
        return f"{self.source}, {self.row_name(index)}"

    def refuse(self, problems: Mapping[int, str], remedy: str = "") -> None:
        """Raise one error for the problems, which are keyed by the row's index, if there are any."""
        if problems:
            lines = [f"{self.where(index)}: {problems[index].rstrip('.')}." for index in sorted(problems)[:5]]
            more = f"The same goes for {len(problems) - 5:,} more. " if len(problems) > 5 else ""
            raise InputError("\n".join([*lines, more + remedy]).strip())


def read_table(source: Source, options: ReadOptions, layouts: Sequence[Layout]) -> UserTable:
    """Read the table whose header has all the columns of one of `layouts`. Whatever stands above it is a title.

    The layout `()` comes last, and takes a table of a single column under any name.
    """
    try:
        return _read(source, options, HeaderSearch([layout for layout in layouts if layout], options.columns))
    except NoHeaderError as error:
        if () not in layouts:
            raise
        try:
            table = _read(source, options, HeaderSearch([()], options.columns))
        except NoHeaderError:
            raise error from None
        if len(table.columns) > 1 + (len(set(table.splits)) > 1):
            raise
    if len(table.header[0].split()) > 3 or table.header[0].endswith((".", "!")):
        log.warning(
            "%s: %s is read as the header. If it is a row, put a name above it.", table.source, quoted(table.header[0])
        )
    return table


def _read(source: Source, options: ReadOptions, search: HeaderSearch) -> UserTable:
    if not isinstance(source, str | Path):
        table = _split_table(f"the {type(source).__name__}", *memory_rows(source), search)
    elif (path := Path(source).expanduser()).is_file():
        table = _table(str(source), _file_rows(path, options, search), search)
    elif path.is_dir() or (path.suffix.lower() not in _FILES and _HUB_ID.fullmatch(str(source))):
        table = _split_table(str(source), *dataset_rows(str(path if path.is_dir() else source), options.config), search)
    else:
        raise InputError(f"There is no file {source}. Give a file's path, or a Hub dataset as OWNER/NAME.")
    for role, name in options.columns.items():
        if name and role not in table:
            raise unknown_name(f"column for the {role}:", name, table.columns)
    for column, count in Counter(map(table.name_of, table.layout)).items():
        if count > 1:
            raise InputError(
                f"The column {column!r} of {table.source} has two roles. Give each its own with `column=`."
            )
    return table


def _file_rows(path: Path, options: ReadOptions, search: HeaderSearch) -> Rows:
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path)
    suffix = path.suffix.lower()
    if suffix in _DELIMITED:
        return delimited_rows(path, options.encoding, options.quoting, search)
    if suffix in _JSON:
        return json_rows(path, options.encoding)
    if suffix in _WORKBOOKS:
        return workbook_rows(path, options.sheet, search)
    if suffix == ".parquet":
        return parquet_rows(path)
    raise InputError(f"Cannot read {path}. Save it as .csv, .tsv, .jsonl, .parquet or .xlsx.")


def _split_table(source: str, names: list[str], splits: Splits, search: HeaderSearch) -> UserTable:
    add_split = len(splits) > 1 and "split" not in map(name_key, names)
    places = [(split, number) for split, rows in splits.items() for number in range(1, len(rows) + 1)]
    records: list[Sequence[Cell]] = [[*names, "split"] if add_split else names]
    records += [(*row, split) if add_split else row for split, rows in splits.items() for row in rows]
    table = _table(source, enumerate(records), search)
    kept = [places[number - 1] for number in table.numbers]
    return replace(table, splits=[split for split, _ in kept], numbers=[number for _, number in kept])


def _table(source: str, rows: Rows, search: HeaderSearch) -> UserTable:
    header = [as_text(cell) for cell in next(rows)[1]]
    if (layout := () if search.layouts == [()] else search.layout_of(header)) is None:
        raise search.error(source)
    filled_header = [name for name in header if name]
    kept: list[tuple[int, Sequence[Cell], list[str]]] = []
    for number, cells in rows:
        _check_cells(cells, f"{source}, row {number}")
        texts = [as_text(cell) for cell in cells]
        if [text for text in texts if text] == filled_header:
            log.info("%s, row %d repeats the header, and is skipped.", source, number)
        elif any(texts):
            if len(kept) == MAX_ROWS:
                raise too_many_rows(source)
            kept.append((number, cells, texts))
    if not kept:
        raise InputError(f"{source} has a header but no rows.")
    used = {place for _, _, texts in kept for place, text in enumerate(texts) if text}
    columns: dict[str, list[str]] = {}
    originals: dict[str, list[Cell]] = {}
    written = []
    for place in sorted(used | {place for place, name in enumerate(header) if name}):
        written.append(header[place] if place < len(header) else "")
        name = unused_name(written[-1] or f"column {place + 1}", columns)
        columns[name] = [texts[place] if place < len(texts) else "" for _, _, texts in kept]
        originals[name] = [cells[place] if place < len(cells) else None for _, cells, _ in kept]
    return UserTable(source, layout, columns, originals, [number for number, _, _ in kept], written, search.names)


def _check_cells(cells: Sequence[Cell], where: str) -> None:
    for cell in cells:
        if isinstance(cell, str) and len(cell) > MAX_CELL:
            raise InputError(
                f"{where}: the cell {quoted(cell)} is longer than {MAX_CELL:,} characters, which is the limit. "
                "Shorten it, or drop its column."
            )
        if isinstance(cell, str) and not cell.isascii() and _SURROGATE.search(cell):
            raise InputError(
                f"{where}: the cell {quoted(cell)} holds half a character, such as a cut emoji. Delete it."
            )


def unused_name(name: str, taken: Mapping[str, object]) -> str:
    """The name, or `name_2` and so on where it is taken."""
    unused, count = name, 1
    while unused in taken:
        count += 1
        unused = f"{name}_{count}"
    return unused
