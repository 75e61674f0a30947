"""Read a user's table: a file, a dataset folder, a Hub dataset or one in memory."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.userdata.dataset_sheets import dataset_sheets
from connectives.harness.userdata.file_sheets import READABLE, file_sheet
from connectives.harness.userdata.header import HeaderSearch, Layout, NoHeaderError
from connectives.harness.userdata.options import QUOTINGS, ReadOptions
from connectives.harness.userdata.sheets import joined_table
from connectives.harness.userdata.table import UserTable
from connectives.harness.userdata.typed_formats import memory_sheets

__all__ = ["QUOTINGS", "ReadOptions", "Source", "UserTable", "checked_table", "read_table"]

Source = Any  # a file, a dataset folder, a Hub dataset's id, a DataFrame, a Dataset or a DatasetDict

_FILES = (*READABLE, ".xls", ".ods", ".numbers", ".zip", ".gz")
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
    named = sorted(filter(None, layouts), key=lambda layout: -sum(bool(options.columns.get(role)) for role in layout))
    try:
        table = _read(source, options, HeaderSearch(named, options.columns))
    except NoHeaderError as error:
        if () not in layouts:
            raise
        try:
            table = _read(source, options, HeaderSearch([()], options.columns))
        except NoHeaderError:
            raise error from None
    _check_roles(table, options)
    with table.faults():
        yield table


def _read(source: Source, options: ReadOptions, search: HeaderSearch) -> UserTable:
    if not isinstance(source, str | Path):
        name = f"the {type(source).__name__}"
        return joined_table(name, memory_sheets(source, name), search)
    name, path = str(source), Path(source).expanduser()
    if path.is_file():
        return joined_table(name, iter([file_sheet(path, name, path.suffix.lower(), options, search)]), search)
    # A Hub id stays text, since a Path would give it a backslash on Windows.
    if path.is_dir() or (path.suffix.lower() not in _FILES and _HUB_ID.fullmatch(name)):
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
