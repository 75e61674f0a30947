"""Read a user's table: a file, a dataset folder, a Hub dataset or one in memory."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from connectives.errors import InputError, unknown_name
from .delimited import DECOMPRESSORS
from .folders import dataset_sheets
from .formats import READABLE, check_size, file_sheet, memory_sheets
from .header import TEXT_NAMES, TEXT_ROLES, HeaderSearch
from .sheets import ReadOptions, Sheet, joined_table, table_parts
from .table import Layout, UserTable, name_key

log = logging.getLogger(__name__)

Source = Any  # a file, a dataset folder, a Hub dataset's id, a DataFrame, a Dataset or a DatasetDict

_FILES = (*READABLE, ".xls", ".ods", ".numbers", ".zip", ".text", ".md", *DECOMPRESSORS)
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(@\S+)?")

# What a table must be for each option to serve it.
_APPLIES_TO = {
    "encoding": "text files",
    "quoting": "CSV and TSV files",
    "sheet": "workbooks, and JSON objects with lists",
    "data_config": "dataset folders and Hub datasets",
}
# What `used_options` holds for each table of the command that is running, with its columns' names.
_tables: ContextVar[list[tuple[set[str], Sequence[str]]]] = ContextVar("tables")


def read_table(source: Source, options: ReadOptions, layouts: Sequence[Layout]) -> UserTable:
    """Read the table that has all the columns of one of `layouts`."""
    with checked_table(source, options, layouts) as table:
        return table


@contextmanager
def checked_table(source: Source, options: ReadOptions, layouts: Sequence[Layout]) -> Iterator[UserTable]:
    """`read_table` as a block of `UserTable.faults`: one error tells the file's faults and those that you refuse."""
    with refusing_unused_options(options):
        table = _read(source, options, HeaderSearch(layouts, options.columns))
        _enter(table)
        with table.faults():
            yield table


def stream_table(name: str, sheet: Sheet, search: HeaderSearch) -> Iterator[UserTable]:
    """Read as `read_table` does, but a few rows at a time and with no limit on their number."""
    for number, part in enumerate(table_parts(name, sheet, search)):
        if not number:
            _enter(part)
        yield part


@contextmanager
def refusing_unused_options(options: ReadOptions) -> Iterator[None]:
    """Refuse an option that served none of the tables that were read in the outermost such block."""
    if _tables.get(None) is not None:
        yield
        return
    token = _tables.set(tables := list[tuple[set[str], Sequence[str]]]())
    try:
        yield
    finally:
        _tables.reset(token)
    used_options = {one for served, _ in tables for one in served}
    for name in options.given():
        if not tables and name != "token" and getattr(options, name):
            raise InputError(f"`{name}=` is for your own tables, and none is read. Leave it out.")
        if name in _APPLIES_TO and name not in used_options:
            raise InputError(f"`{name}=` is for {_APPLIES_TO[name]}, and changes nothing here. Leave it out.")
    columns = list(dict.fromkeys(column for _, names in tables for column in names))
    for role, name in options.columns.items():
        if f"column={role}" in used_options:
            continue
        if name and name_key(name) not in map(name_key, columns):
            raise unknown_name(f"column for the {role}:", name, columns)
        raise InputError(f"`column=` has the role {role}, which changes nothing in this table. Leave it out.")
    labels = sorted(one.removeprefix("label=") for one in used_options if one.startswith("label="))
    for value in options.labels:
        if not labels:
            raise InputError("`label=` changes nothing, since no labels are read. Leave it out.")
        if value not in labels:
            raise InputError(f"`label=` matches no row. {unknown_name('label', value, labels[:200])}")


def note_read(used_options: set[str], columns: Sequence[str] = ()) -> None:
    """Tell `refusing_unused_options` of an input, with the options that served it. The set may grow later."""
    _tables.get([]).append((used_options, columns))


def _enter(table: UserTable) -> None:
    """Check a table's roles, and list it for `refusing_unused_options`."""
    for column, count in Counter(map(table.name_of, table.layout)).items():
        if count > 1:
            raise InputError(
                f"The column {column!r} of {table.source} has two roles. Give each its own with `column=`."
            )
    names = set(map(name_key, table.columns))
    table.used_options.update(f"column={role}" for role, name in table.roles.items() if name or name_key(role) in names)
    for role in set(table.layout) & set(TEXT_ROLES):
        if name_key(name := table.name_of(role) or role) not in (role, *TEXT_NAMES):
            log.info("%s: the texts are those of %r.", table.source, name)
    note_read(table.used_options, list(table.columns))


def names_hub_dataset(source: str | Path) -> bool:
    """Whether a name that is neither a file nor a folder is meant as a dataset on the Hub."""
    return Path(source).suffix.lower() not in _FILES and bool(_HUB_ID.fullmatch(str(source)))


def _read(source: Source, options: ReadOptions, search: HeaderSearch) -> UserTable:
    if not isinstance(source, str | Path):
        name = f"the {type(source).__name__}"
        return joined_table(name, memory_sheets(source, name), search)
    name, path = str(source), Path(source).expanduser()
    if path.is_file():
        check_size(path, name, path.suffix.lower())
        return joined_table(name, iter([file_sheet(path, name, path.suffix.lower(), options, search)]), search)
    # A Hub id stays text, since a Path would give it a backslash on Windows.
    if path.is_dir() or names_hub_dataset(name):
        table = joined_table(name, dataset_sheets(str(path) if path.is_dir() else name, options, search), search)
        table.used_options.add("data_config")
        return table
    raise InputError(f"There is no file {source}. Give a file's path, or a Hub dataset as OWNER/NAME.")
