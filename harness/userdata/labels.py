"""The usual spellings of the labels."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.arabic import normalise
from connectives.harness.userdata.cells import as_cell, as_text, quoted
from connectives.harness.userdata.reading import Table


@dataclass(frozen=True)
class Labels:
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

    def read(self, table: Table, role: str, mapping: Mapping[str, str]) -> list[int]:
        """The table's labels, where `mapping` turns the user's own spellings into usual ones."""
        own = {_key(value): self.of(label) for value, label in mapping.items()}
        cells = table.filled(role)
        found = {cell: own.get(_key(cell), self.find(cell)) for cell in dict.fromkeys(cells)}
        known = {cell: label for cell, label in found.items() if label is not None}
        if unknown := {index: cell for index, cell in enumerate(cells) if cell not in known}:
            example = shlex.quote(f"{next(iter(unknown.values()))[:50]}=LABEL")
            table.refuse(
                {index: f"unknown label {quoted(cell)}" for index, cell in unknown.items()},
                f"Use {self.usual}, or map your own with --label={example}. Delete rows of a third class.",
            )
        return [known[cell] for cell in cells]


def _key(value: object) -> str:
    text = normalise(as_text(as_cell(value))).strip().casefold()
    # Spreadsheets and data frames write 1 as 1.0, 1,00 or 1.00E+00, and an Arabic keyboard in its own digits.
    if number := re.fullmatch(r"\+?(-?\d{1,9})([.,]0{1,2}|\.0*(e\+?0+)?)?", text):
        return str(int(number[1]))
    return text


# -1 is not among them: it means "attack" in some corpora, and "unlabelled" in others.
STANCE = Labels(
    (
        ("attack", "con", "0", "against", "attacks", "contra", "oppose", "disagree", "argument_against", "false", "no"),
        ("support", "pro", "1", "for", "supports", "favor", "favour", "agree", "argument_for", "true", "yes"),
    )
)
SO_BUT = Labels(
    (
        ("concessive", "but", "0", "concession", "لكن", "بس"),
        ("causal", "so", "1", "cause", "عشان كده", "علشان كده", "عشان كدة", "علشان كدة"),
    )
)


def stance_label(value: object) -> int:
    """1 for support and 0 for attack, from any usual spelling.

    >>> stance_label("Pro"), stance_label("against"), stance_label(1.0)
    (1, 0, 1)
    """
    return STANCE.of(value)
