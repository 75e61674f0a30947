"""A user's table once it is read: its cells as text, its limits, and the refusal of its faulty rows."""

import json
import math
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from connectives.errors import InputError
from connectives.text import tidy_text

Layout = tuple[str, ...]

MAX_ROWS = 200_000
MAX_TEXT = 1_000_000  # characters in a cell that is used, and not only copied
MAX_BYTES = 500_000_000

Cell = str | int | float | bool | None

# Spreadsheets run text that begins with =, +, - or @. An apostrophe in front keeps it text. One that splits a file at
# another separator also begins cells inside ours. There, lists and smileys such as ;-) are left alone.
_PLACE = r"(?:^(?={0}[\s']*[=+\-@])|(?<=[,;\t\r\n])(?={0}\"?(?:=|[+\-@]\w[^\s,;]*[(|])))"
_FORMULA_PLACE = re.compile(_PLACE.format("'*"))
_GUARD = re.compile(_PLACE.format("'+") + "'")
_ALL_GUARDS = re.compile(_PLACE.format("'+") + "'+")
SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")

# For each kind of fault: how many rows get a line of their own, and how many more are named.
_SPELT_OUT = 10
_NAMED = 100

_TEXTS = ("premise", "masked", "claim", "target", "context", "arg1", "arg2")
_SPREADSHEET_ERRORS = frozenset({"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})


@dataclass(frozen=True)
class Kind:
    """How a file stored a column, so that it can be written back alike."""

    untyped: bool = False
    """It comes from a text file, where 1 may be a number."""
    arrow: Any = None
    classes: tuple[str, ...] = ()
    """The names of a `ClassLabel`, which stand in the cells in place of their numbers."""


class Unguarded(str):
    """Text from which the apostrophes of `guard_formula` were taken, and which gets them back in a text file."""


@dataclass(frozen=True)
class Origin:
    """Where a table stood in its file, so that the file can be updated."""

    separator: str = ""
    """Of a CSV or TSV file."""
    sheet: str = ""
    """The title of a workbook's sheet, or the key of a list in a JSON object."""
    header_row: int = 0
    """The header's number. It is 0 where the names are in no row."""
    places: Mapping[str, int] = field(default_factory=dict)
    """By its key in `UserTable.columns`, each column's number from 1."""


class Uncalculated(str):
    """A workbook's formula that was saved without its value."""


def as_cell(value: Any) -> Cell:
    """Text, a number or None. Lists and records become JSON, half an emoji becomes �, and anything else its text."""
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str):
        if not value.isascii() and SURROGATE.search(value):
            return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return str(value) if hasattr(value, "tolist") else value
    if hasattr(value, "tolist"):
        return as_cell(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if value is None or isinstance(value, int | float) else str(value)


def as_text(cell: Cell) -> str:
    """The cell as one line of text, without stray spaces or invisible characters."""
    if isinstance(cell, str):
        return tidy_text(cell).strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def cell_text(value: Any) -> str:
    """A file's cell as `as_text` gives it, and without the apostrophes that a trip through another program has kept."""
    if type(value) is str and value.isascii() and value.isprintable() and "'" not in value and "  " not in value:
        return value.strip()  # Most cells need nothing more, and a table has millions.
    cell = as_cell(value)
    return as_text(_ALL_GUARDS.sub("", cell) if isinstance(cell, str) and "'" in cell else cell)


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
    return text if is_number(text) and not isinstance(text, Unguarded) else _FORMULA_PLACE.sub("'", text)


def unguard_formula(text: str) -> str:
    return Unguarded(bare) if "'" in text and (bare := _GUARD.sub("", text)) != text else text


def quoted(text: str) -> str:
    """The text for a message, cut where it is long."""
    return repr(text if len(text) <= 50 else f"{text[:47]}...")


@dataclass
class Faults:
    """Rows are known here by their names, such as `row 7`, which stay when other rows are dropped."""

    gathering: bool = False
    reports: list[str] = field(default_factory=list)
    rows: set[str] = field(default_factory=set)
    """Every row that has a fault."""
    broken: set[str] = field(default_factory=set)
    """Rows whose cells are out of place. Nothing else is said of them."""
    blank: set[str] = field(default_factory=set)
    """Rows that lack a value in the column that is being checked. Nothing else is said of that cell."""

    def add(self, source: str, problems: Mapping[str, str], remedy: str) -> None:
        problems = {row: fault for row, fault in problems.items() if row not in self.broken and row not in self.blank}
        if not problems:
            return
        # Each different problem is shown before any is repeated.
        firsts = {fault: row for row, fault in reversed(problems.items())}
        shown = set(sorted(problems, key=lambda row: firsts[problems[row]] != row)[:_SPELT_OUT])
        lines = [f"{source}, {row}: {fault.rstrip('.')}." for row, fault in problems.items() if row in shown]
        if others := [row for row in problems if row not in shown]:
            named = ", ".join(others[:_NAMED]).replace(", row ", ", ") + ("..." if len(others) > _NAMED else "")
            lines.append(f"The same goes for {len(others):,} more: {named.removesuffix('.')}.")
        self.rows.update(problems)
        if (report := "\n".join([*lines, remedy]).strip()) not in self.reports:
            self.reports.append(report)

    def settle(self) -> None:
        """Raise one error for all that was added, if anything was."""
        if reports := self.reports:
            self.reports, self.rows, self.blank = [], set(), set()
            raise InputError("\n\n".join(reports)) from None


@dataclass(frozen=True)
class UserTable:
    """The rows below the header, without the empty ones. `table["claim"]` finds a column however it is spelt."""

    source: str
    layout: Layout
    """The layout that the header matched."""
    columns: dict[str, list[str]]
    """Every column under the user's name for it, as tidied text. An empty cell is ''."""
    originals: dict[str, list[Any]]
    """The same columns untouched, for writing back."""
    numbers: list[int]
    """Each row's number as the user sees it."""
    header: list[str]
    """The names as written, which unlike the keys of `columns` may be empty or repeated."""
    roles: Mapping[str, str] = field(default_factory=dict)
    splits: Sequence[str] = ()
    """Each row's file or split, where the numbers start again in each."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """How the source stored each column."""
    origin: Origin = Origin()
    language: str | None = None
    """The language of its texts, if the user has stated it."""
    subheadings: dict[str, str] = field(default_factory=dict)
    """By the name in the header, the question that a survey platform wrote below it."""
    used_options: set[str] = field(default_factory=set, compare=False)
    """The options that served it: `sheet`, `column=ROLE`, `label=VALUE` and so on."""
    found: Faults = field(default_factory=Faults, compare=False, repr=False)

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
        names = [name for name in written if name_key(written[name] or name) == name_key(wanted)]
        if role in self.roles:
            names = [name for name in names if written[name] == wanted] or names
        if any(self.columns[name] != self.columns[names[0]] for name in names[1:]):
            raise InputError(f"{self.source} has {len(names)} different columns named {wanted!r}. Keep one of them.")
        return names[0] if names else None

    def optional(self, role: str) -> list[str] | None:
        """The column, unless it is absent or wholly empty."""
        self.found.blank = set()
        return self[role] if role in self and any(self[role]) else None

    def filled(self, role: str, or_empty: bool = False) -> list[str]:
        """The column, which must have a value in every row, unless `or_empty`, and no spreadsheet's error."""
        cells, self.found.blank = self[role], set()
        empty = {index: f"the {role} is empty" for index, cell in enumerate(cells) if not (cell or or_empty)}
        errors = {index: f"the {role} is {cell}" for index, cell in enumerate(cells) if cell in _SPREADSHEET_ERRORS}
        originals = self.originals[self.name_of(role) or role]
        unsaved = (index for index, cell in enumerate(originals) if isinstance(cell, Uncalculated))
        formulas = dict.fromkeys(unsaved, f"the {role} is a formula with no saved value")
        self.refuse(formulas, "Open the workbook in a spreadsheet, and save it again.")
        self.refuse(empty, "Fill in every row, or delete the row.")
        self.refuse(errors, "A spreadsheet took it for a formula. Type it again in a cell that is formatted as text.")
        long = {
            index: f"the {role} {quoted(cell)} is longer than {MAX_TEXT:,} characters, which is the limit"
            for index, cell in enumerate(cells)
            if len(cell) > MAX_TEXT
        }
        self.refuse(long, "Shorten it.")
        records = (index for index, cell in enumerate(originals) if isinstance(cell, list | dict))
        nested = dict.fromkeys(records if role in _TEXTS else (), f"the {role} is a list or an object, and no text")
        self.refuse(nested, 'Give each row as an object of plain values, such as {"text": "..."}.')
        self.found.blank = {self.row_name(index) for index in empty | errors | formulas | long | nested}
        return cells

    def without(self, indices: Iterable[int]) -> "UserTable":
        """The table minus the rows at these indices. The others keep their numbers."""
        dropped = set(indices)
        rows = [index for index in range(len(self.numbers)) if index not in dropped]

        def kept(cells: Sequence[Any]) -> list[Any]:
            return [cells[index] for index in rows] if cells else []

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
        """Raise one error for the problems, which are keyed by the row's index. Within `faults`, do so at its end."""
        self.found.add(self.source, {self.row_name(index): problems[index] for index in sorted(problems)}, remedy)
        if not self.found.gathering:
            self.found.settle()

    def is_faulty(self, index: int) -> bool:
        """Whether the row was refused earlier in this block, so that a check across rows should pass over it."""
        return bool(self.found.rows) and self.row_name(index) in self.found.rows

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Go on after `refuse`, and raise one error for all the problems at the end of the outermost such block."""
        if self.found.gathering:
            yield
            return
        self.found.gathering = True
        try:
            yield
        except Exception:
            self.found.settle()  # What went wrong after a refused row probably follows from it.
            raise
        finally:
            self.found.gathering = False
        self.found.settle()
