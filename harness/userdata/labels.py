"""Labels, however users spell them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from connectives.dataset_scripts.arabic import normalise
from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import as_cell, as_text, quoted
from connectives.harness.userdata.reading import UserTable


@dataclass(frozen=True)
class Spellings:
    """The spellings of label 0 and of label 1. The first of each is its name."""

    spellings: tuple[tuple[str, ...], tuple[str, ...]]

    @property
    def names(self) -> tuple[str, str]:
        return self.spellings[0][0], self.spellings[1][0]

    @property
    def usual(self) -> str:
        return ", ".join(f"{one}/{zero}" for zero, one in zip(*(side[:3] for side in self.spellings), strict=True))

    def find(self, value: object) -> int | None:
        key = _key(value)
        return next((label for label, side in enumerate(self.spellings) if key in side), None)

    def of(self, value: object) -> int:
        if (label := self.find(value)) is None:
            raise InputError(f"Unknown label {quoted(str(value))}. Use {self.usual}.")
        return label

    def read(self, table: UserTable, role: str, mapping: Mapping[str, str]) -> list[int]:
        """The table's labels, where `mapping` turns the user's own spellings into usual ones."""
        own = {_key(value): self.of(label) for value, label in mapping.items()}
        cells = table.filled(role)
        found = {cell: own.get(_key(cell), self.find(cell)) for cell in dict.fromkeys(cells)}
        known = {cell: label for cell, label in found.items() if label is not None}
        if unknown := {index: cell for index, cell in enumerate(cells) if cell not in known}:
            example = json.dumps({next(iter(unknown.values()))[:50]: "LABEL"}, ensure_ascii=False)
            table.refuse(
                {index: f"unknown label {quoted(cell)}" for index, cell in unknown.items()},
                f"Use {self.usual}, or map your own with `label={example}`. Delete rows of a third class.",
            )
        if len(labels := set(known.values())) == 1:
            [only] = labels
            raise InputError(
                f"{table.source} has a single class: every label from {table.row_name(0)} on means "
                f"{self.names[only]}. Add {self.names[1 - only]} rows, or map a spelling with `label=`."
            )
        return [known[cell] for cell in cells]


def _key(value: object) -> str:
    text = normalise(as_text(as_cell(value))).strip().casefold()
    # Spreadsheets and data frames write 1 as 1.0, 1,00 or 1.00E+00, and an Arabic keyboard in its own digits.
    if number := re.fullmatch(r"\+?(-?\d{1,9})([.,]0{1,2}|\.0*(e\+?0+)?)?", text):
        return str(int(number[1]))
    return text
