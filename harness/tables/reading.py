"""Read a user's table: a file, a dataset folder, a Hub dataset or one in memory."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from connectives.errors import InputError, unknown_name
from connectives.harness.tables.delimited import DECOMPRESSORS
from connectives.harness.tables.folders import dataset_sheets
from connectives.harness.tables.formats import READABLE, check_size, file_sheet, memory_sheets
from connectives.harness.tables.sheets import HeaderSearch, NoHeaderError, ReadOptions, Sheet, joined_table, table_parts
from connectives.harness.tables.table import Layout, UserTable

Source = Any  # a file, a dataset folder, a Hub dataset's id, a DataFrame, a Dataset or a DatasetDict

T = TypeVar("T")

_FILES = (*READABLE, ".xls", ".ods", ".numbers", ".zip", ".text", ".md", *DECOMPRESSORS)
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(@\S+)?")


def read_table(source: Source, options: ReadOptions, layouts: Sequence[Layout]) -> UserTable:
    """Read the table whose header has all the columns of one of `layouts`. Whatever stands above it is a title.

    Layouts with columns that the user names go first. The layout `()` takes a single column under any name.
    """
    with checked_table(source, options, layouts) as table:
        return table


@contextmanager
def checked_table(source: Source, options: ReadOptions, layouts: Sequence[Layout]) -> Iterator[UserTable]:
    """`read_table` as a block of `UserTable.faults`: one error tells the file's faults and those that you refuse."""
    table = _with_header(options, layouts, partial(_read, source, options))
    _check_roles(table, options)
    with table.faults():
        yield table


def stream_table(
    name: str, open_sheet: Callable[[HeaderSearch], Sheet], options: ReadOptions, layouts: Sequence[Layout]
) -> Iterator[UserTable]:
    """Read as `read_table` does, but a few rows at a time and with no limit on their number or length."""

    def start(search: HeaderSearch) -> Iterator[UserTable]:
        parts = table_parts(name, open_sheet(search), search)
        return chain(list(islice(parts, 1)), parts)

    for part in _with_header(options, layouts, start):
        _check_roles(part, options)
        yield part


def names_hub_dataset(source: str | Path) -> bool:
    """Whether a name that is neither a file nor a folder is meant as a dataset on the Hub."""
    return Path(source).suffix.lower() not in _FILES and bool(_HUB_ID.fullmatch(str(source)))


def _with_header(options: ReadOptions, layouts: Sequence[Layout], read: Callable[[HeaderSearch], T]) -> T:
    """Read by the layouts that name columns, and failing those as a single column."""
    named = sorted(filter(None, layouts), key=lambda layout: -sum(bool(options.columns.get(role)) for role in layout))
    try:
        return read(HeaderSearch(named, options.columns))
    except NoHeaderError as error:
        if () not in layouts:
            raise
        try:
            return read(HeaderSearch([()], options.columns))
        except NoHeaderError:
            raise error from None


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
        return joined_table(name, dataset_sheets(str(path) if path.is_dir() else name, options, search), search)
    raise InputError(f"There is no file {source}. Give a file's path, or a Hub dataset as OWNER/NAME.")


def _check_roles(table: UserTable, options: ReadOptions) -> None:
    for role, name in options.columns.items():
        if name and role not in table:
            raise unknown_name(f"column for the {role}:", name, table.columns)
    for column, count in Counter(map(table.name_of, table.layout)).items():
        if count > 1:
            raise InputError(
                f"The column {column!r} of {table.source} has two roles. Give each its own with `column=`."
            )
