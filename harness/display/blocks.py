"""What a report is made of, before it takes the form of a page or a file."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Number:
    value: float
    interval: tuple[float, float] | None = None
    style: str = ".3f"
    mark: str = ""
    bold: bool = False

    def __str__(self) -> str:
        return format(self.value, self.style).replace("-", "−")

    @property
    def range(self) -> str:
        return "[{:.3f}, {:.3f}]".format(*self.interval) if self.interval else ""


@dataclass(frozen=True)
class Label:
    """A name with the marks of the notes that apply to it."""

    text: str
    mark: str = ""
    link: str = ""
    """The id of a place on the page."""


Cell = str | Label | Number | None


@dataclass(frozen=True)
class Column:
    title: str
    kind: Literal["label", "number", "sentence"] = "number"


@dataclass(frozen=True)
class TableBlock:
    name: str
    """The stem of its files."""
    title: str
    subject: str
    """The task and the result, which a table needs once it has left the page."""
    caption: str
    columns: list[Column]
    parts: dict[str, list[list[Cell]]]
    """Rows by the heading above them, which may be empty."""
    notes: dict[str, str] = field(default_factory=dict)
    """Notes by their mark."""
    signatures: dict[str, str] = field(default_factory=dict)
    folded: bool = False
    terms: dict[str, str] = field(default_factory=dict)
    """What its columns mean, by their titles."""

    @property
    def wide(self) -> bool:
        """Whether a phone must show each row as a card."""
        return len(self.columns) > 3 or any(column.kind == "sentence" for column in self.columns)

    @property
    def stacked(self) -> bool:
        """Whether a row has so many intervals that each must go under its value to fit a page."""
        rows = (row for part in self.parts.values() for row in part)
        return any(sum(isinstance(cell, Number) and cell.interval is not None for cell in row) > 3 for row in rows)


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    caption: str
    png: bytes
    pdf: bytes
    inches: tuple[float, float]
    lacks_glyphs: bool


@dataclass(frozen=True)
class Remark:
    """Stands where a table or a figure would, and says why there is none."""

    title: str
    text: str


Block = TableBlock | Picture | Remark
