"""A user's table once it is read, and the refusal of its faulty rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import Kind, name_key
from connectives.harness.userdata.faults import Faults
from connectives.harness.userdata.header import Layout

_SPREADSHEET_ERRORS = frozenset({"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})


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

    def filled(self, role: str) -> list[str]:
        """The column, which must have a value in every row."""
        cells, self.found.blank = self[role], set()
        empty = {index: f"the {role} is empty" for index, cell in enumerate(cells) if not cell}
        errors = {index: f"the {role} is {cell}" for index, cell in enumerate(cells) if cell in _SPREADSHEET_ERRORS}
        self.refuse(empty, "Fill in every row, or delete the row.")
        self.refuse(errors, "A spreadsheet took it for a formula. Type it again in a cell that is formatted as text.")
        self.found.blank = {self.row_name(index) for index in empty | errors}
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
