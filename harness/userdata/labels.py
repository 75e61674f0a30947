"""Labels, however users spell them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from connectives.dataset_scripts.arabic import normalise
from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import as_cell, as_text, quoted
from connectives.harness.userdata.reading import UserTable

DROP = "drop"
NEUTRALS = ("neutral", "none", "2", "unrelated", "noargument", "no_argument", "no argument", "neither", "no stance")
_ROLES = ("label", "relation", "answer", "stance")


@dataclass(frozen=True)
class Spellings:
    """The spellings of each label, from 0 on. The first of each is its name. A table needs the first two labels."""

    spellings: tuple[tuple[str, ...], ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(spellings[0] for spellings in self.spellings)

    @property
    def usual(self) -> str:
        zero, one, *others = (side[:3] for side in self.spellings)
        return ", ".join(map("/".join, zip(one, zero, *others, strict=True)))

    def find(self, value: object) -> int | None:
        key = _key(value)
        return next((label for label, side in enumerate(self.spellings) if key in side), None)

    def of(self, value: object) -> int:
        if (label := self.find(value)) is None:
            raise InputError(f"Unknown label {quoted(str(value))}. Use {self.usual}.")
        return label

    def read(self, table: UserTable, role: str, mapping: Mapping[str, str], both: bool = True) -> list[int]:
        """The table's labels, where `mapping` turns the user's own spellings into usual ones.

        Without `both`, one label may be missing.
        """
        own = {_key(value): self.of(label) for value, label in mapping.items() if _key(label) != DROP}
        cells = table.filled(role)
        found = {cell: own.get(_key(cell), self.find(cell)) for cell in dict.fromkeys(cells)}
        known = {cell: label for cell, label in found.items() if label is not None}
        if unknown := {index: cell for index, cell in enumerate(cells) if cell not in known}:
            example = json.dumps({next(filter(None, unknown.values()), "")[:50]: "LABEL"}, ensure_ascii=False)
            table.refuse(
                {index: f"unknown label {quoted(cell)}" for index, cell in unknown.items()},
                f"Use {self.usual}, or map your own with `label={example}`. The LABEL {DROP} leaves rows out.",
            )
        labels = set(known.values())
        if both and (missing := {0, 1} - labels) and not unknown and labels:
            meanings = " or ".join(self.names[label] for label in sorted(labels))
            raise InputError(
                f"{table.source} has {'a single class' if len(labels) == 1 else 'one side alone'}: every label from "
                f"{table.row_name(0)} on means {meanings}. "
                f"Add {self.names[min(missing)]} rows, or map a spelling with `label=`."
            )
        return [known.get(cell, 0) for cell in cells]

    def guesses(self, cells: Sequence[str], labels: Sequence[int], mapping: Mapping[str, str]) -> list[str]:
        """A note on how numbers were read, where the usual 0 and 1 may not be what the table means by them."""
        read = {_key(cell): label for cell, label in set(zip(cells, labels, strict=True))}
        numbers = sorted((key for key in read if re.fullmatch(r"-?\d{1,9}", key)), key=int, reverse=True)
        if set(numbers) <= set(map(_key, mapping)) or (len(numbers) < 3 and "2" not in numbers):
            return []
        first, *others = (f"{key} as {self.names[read[key]]}" for key in numbers)
        reading = ", ".join([first.replace(" as ", " is read as "), *others[:-1]])
        reading += f" and {others[-1]}" if others else ""
        return [f"The label {reading}. If they mean otherwise, map each with `label=`."]


def label_role(table: UserTable) -> str | None:
    """The role of the column that has the labels: the one that the user named, or the layout has, or any."""
    found = (role for among in (table.roles, table.layout, _ROLES) for role in _ROLES if role in among)
    return next((role for role in found if role in table), None)


def dropped_rows(table: UserTable, mapping: Mapping[str, str]) -> list[int]:
    """The rows whose label the user mapped to `DROP`. The name neutral stands for all that would be read as it."""
    own = {_key(value): _key(label) for value, label in mapping.items()}
    values = {value for value, label in own.items() if label == DROP}
    if NEUTRALS[0] in values:
        values |= {value for value in (*NEUTRALS, *own) if own.get(value, value) in NEUTRALS}
    role = label_role(table) if values else None
    return [index for index, cell in enumerate(table[role]) if _key(cell) in values] if role else []


def _key(value: object) -> str:
    text = normalise(as_text(as_cell(value))).strip().casefold()
    # Spreadsheets and data frames write 1 as 1.0, 1,00 or 1.00E+00, and an Arabic keyboard in its own digits.
    if number := re.fullmatch(r"\+?(-?\d{1,9})([.,]0{1,2}|\.0*(e\+?0+)?)?", text):
        return str(int(number[1]))
    return text
