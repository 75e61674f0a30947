"""Read the tables and JSON files of a corpus, with errors that name the file and the line."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.sources import Copy

T = TypeVar("T")

REMEDY = "Use the file as its owners released it."


class UnquotedTabs(csv.excel_tab):
    quoting = csv.QUOTE_NONE


def read_json(copy: Copy, name: str) -> Any:
    try:
        return json.loads(read_text(copy, name))
    except json.JSONDecodeError as error:
        raise InputError(f"{name} in {copy.place} is not valid JSON ({error}). {REMEDY}") from error


def read_table(
    copy: Copy, name: str, columns: Sequence[str], dialect: type[csv.Dialect] = csv.excel
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not blank, after the words that say where it stands."""
    reader = csv.reader(io.StringIO(read_text(copy, name), newline=""), dialect)
    try:
        header = next(reader, [])
        if missing := [column for column in columns if column not in header]:
            raise InputError(
                f"{name} in {copy.place} lacks the columns {', '.join(missing)}: its first line must name them, "
                f"separated by {dialect.delimiter!r}. {REMEDY}"
            )
        for cells in reader:
            if not "".join(cells).strip():
                continue
            where = f"Line {reader.line_num} of {name} in {copy.place}"
            if len(cells) != len(header):
                raise InputError(f"{where} has {len(cells)} cells, not {len(header)}. {REMEDY}")
            yield where, dict(zip(header, cells, strict=True))
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {name} in {copy.place}: {error}. {REMEDY}") from error


def translate(meanings: Mapping[str, T], value: str, where: str) -> T:
    """The meaning of a label or split name of the corpus."""
    if value not in meanings:
        raise InputError(f"{where} has {value!r} where one of {', '.join(meanings)} belongs. {REMEDY}")
    return meanings[value]


def read_text(copy: Copy, name: str) -> str:
    try:
        return copy.content(name).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} in {copy.place} is not UTF-8 text. {REMEDY}") from error
