"""What a report is made of: groups of results on the same test rows, and the tables and figures that show them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ..results.result import Metric, Metrics, Result
from ..results.store import load_rows, member
from .text import counted
from .verdict import chance_of, direction

if TYPE_CHECKING:
    from connectives.dataset_scripts.builder import Config

SHOWN = 10
LENGTH = 300  # characters of a clause
_CONNECTIVE = re.compile(r"[^\s\d@./]{1,15}( [^\s\d@./]{1,15}){0,2}")  # up to three words, and no address or number


@dataclass(frozen=True)
class Number:
    value: float
    interval: tuple[float, float] | None = None
    style: str = ".3f"
    mark: str = ""
    bold: bool = False
    link: str = ""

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
    metric: Metric | None = None
    """What its numbers are, for the glossary."""
    subject: str = ""
    """The name of the test set with which the title opens, if it does."""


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

    @property
    def has_examples(self) -> bool:
        """Whether it lists the rows that a model got most wrong."""
        return self.name.endswith("errors") or any(column.kind == "sentence" for column in self.columns)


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


@dataclass(frozen=True)
class Listing:
    result: Result
    folder: Path
    row_type: type
    quoted: bool
    """Whether the report may show the text of its rows."""
    model: str = ""
    """What its model is called throughout the report."""
    label: str = ""
    """The model with how it was used. It is unique within its group."""
    name: str = ""
    """The stem of its files."""

    @property
    def has_rows(self) -> bool:
        return member(self.folder, self.result.rows_file) is not None

    @property
    def lost_rows(self) -> bool:
        """A mean over random sets of connectives never had any."""
        return not self.has_rows and "draws" not in self.result.details

    def option_names(self, options: list[str]) -> list[str]:
        """Number the options that may be somebody's free answer, unless the rows may be quoted."""
        if self.quoted or not self.result.user_data:
            return options
        return [word if _CONNECTIVE.fullmatch(word) else f"option {n}" for n, word in enumerate(options, 1)]

    def rows(self) -> list[Any] | None:
        return load_rows(self.folder, self.result, self.row_type)


@dataclass(frozen=True)
class Group:
    """Results on the same test rows."""

    title: str
    name: str
    entries: list[Listing]
    """Best first, where they are ranked."""
    metric: str | None
    """What they are ranked by, or None where no metric is fair to all."""
    has_namesake: bool
    """Whether another group has the same task, with other data."""
    metrics: Metrics
    row_noun: str
    models: dict[str, str]
    """What the report calls each model, also within a joined result."""

    @property
    def first(self) -> Result:
        """Stands for all in what they share: the task, its kind and the data."""
        return self.entries[0].result

    @property
    def config(self) -> "Config | None":
        return self.first.config

    @property
    def model_written(self) -> bool:
        return self.config is not None and self.config.model_written

    @property
    def limit(self) -> str:
        return limit_of(self.first)

    @property
    def is_whole_corpus(self) -> bool:
        """Whether any result used a built-in corpus with its own train and no limit, as published figures do."""
        results = (entry.result for entry in self.entries)
        return self.config is not None and any(not one.limits and "train" not in one.provenance for one in results)

    @property
    def size(self) -> str:
        return counted(self.first.rows, self.row_noun)

    def chance(self, metric: str) -> float | None:
        return chance_of(self.first, metric)

    def subject(self, entry: Listing | None = None) -> str:
        """What a table or a figure is about, so that it is still honest on its own."""
        data = f"{self.title} (model-written data)" if self.model_written else self.title
        return f"{entry.label} on {data}" if entry else data

    def rank(self, entry: Listing) -> int | None:
        """Equal values share a rank."""
        if (metric := self.metric) is None:
            return None
        value, sign = entry.result.metrics[metric].value, direction(self.metrics, metric)
        return 1 + sum(sign * (other.result.metrics[metric].value - value) > 1e-12 for other in self.entries)


def limit_of(result: Result) -> str:
    return f"limit={result.limits['limit']}" if "limit" in result.limits else ""


def example_table(
    group: Group, entry: Listing, name: str, title: str, caption: str, columns: list[Column], cells: list[list[Cell]]
) -> Block:
    """Make a table that quotes rows, or say why there is none."""
    if not entry.quoted:
        return Remark(title, "Left out, as these sentences may be private. A report made with --quote has them.")
    if config := group.config:
        terms = f"are under the licence {config.license}" if config.redistributable else "may not be made public"
        caption += f" The sentences of {config.name} {terms}."
    signature = {entry.label: entry.result.signature}
    return TableBlock(
        f"{entry.name}--{name}", title, group.subject(entry), caption, columns, {"": cells}, {}, signature
    )
