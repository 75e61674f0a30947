"""Cells as text, and the limits on a table."""

import json
import math
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from connectives.harness.scoring.tidying import tidy_text

MAX_ROWS = 200_000
MAX_CELL = 32_000
MAX_BYTES = 500_000_000

Cell = str | int | float | bool | None

# Spreadsheets run text that begins with one of these signs. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Kind:
    """How a file stored a column, so that it can be written back alike."""

    untyped: bool = False
    """It comes from a text file, where 1 may be a number."""
    arrow: Any = None
    classes: tuple[str, ...] = ()
    """The names of a `ClassLabel`, which stand in the cells in place of their numbers."""


class Unguarded(str):
    """Text that stood behind an apostrophe in its file."""


def as_cell(value: Any) -> Cell:
    """Text, a number or None. Lists and records become JSON, and anything else its text."""
    if isinstance(value, str):
        return str(value) if hasattr(value, "tolist") else value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, int | float):
        return value
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | tuple | dict) else str(value)


def as_text(cell: Cell) -> str:
    """The cell as one line of text, without stray spaces or invisible characters."""
    if isinstance(cell, str):
        return tidy_text(cell).strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def name_key(name: str) -> str:
    """What a column's name is matched by, so that `Pair ID` is `pair_id`."""
    return re.sub(r"[\W_]+", "", as_text(name).casefold()) or name


def unused_name(name: str, taken: Container[str]) -> str:
    """The name, or `name_2` and so on where it is taken."""
    unused, count = name, 1
    while unused in taken:
        count += 1
        unused = f"{name}_{count}"
    return unused


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    """Whether a cell that should hold a number is empty, or says so as R, pandas, Stata or a spreadsheet does."""
    return text.casefold() in ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", ".", "-", "–", "—")


def guard_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def unguard_formula(text: str) -> str:
    return Unguarded(text[1:]) if text.startswith("'") and _FORMULA.match(text) else text


def quoted(text: str) -> str:
    """The text for a message, cut where it is long."""
    return repr(text if len(text) <= 50 else f"{text[:47]}...")
