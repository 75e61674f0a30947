"""What a corpus says of itself. It imports no heavy library, so that `--help` can list the configs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Literal

import yaml

from connectives.dataset_scripts.readers import Reader
from connectives.dataset_scripts.rows import CHOICE_COLUMNS, Row, choice_row, so_but_row, stance_row

STANCE_DATASET = "masked_stance"
SO_BUT_DATASET = "ambiguous_implicit_relations"
CHOICE_DATASET = "connective_choice"


@dataclass(frozen=True)
class Schema:
    """A kind of row. The task of the same `kind`, if there is one, evaluates it."""

    kind: str
    dataset: str
    splits: tuple[str, ...]
    row: Callable[[Row, int], Row]
    """The full row, from a reader's fields and their place in the source."""
    columns: tuple[str, ...] = ()
    """The row's columns, where they are not the usual ones of its kind."""


STANCE = Schema(
    "stance", STANCE_DATASET, ("train", "validation", "test"), lambda fields, at: stance_row(**fields, position=at)
)
TARGET_STANCE = replace(STANCE, columns=("id", "topic", "target", "premise", "label", "position"))
SO_BUT = Schema("preference", SO_BUT_DATASET, ("test",), lambda fields, _: so_but_row(**fields))
CHOICE = Schema("choice", CHOICE_DATASET, ("test",), lambda fields, _: choice_row(**fields), CHOICE_COLUMNS)
AGREEMENT = Schema("agreement", SO_BUT_DATASET, ("test",), lambda fields, _: fields)


@dataclass(frozen=True)
class Card:
    """A corpus's part of its dataset's card."""

    heading: str
    text: str
    credit: str
    """Whose text it is, in a few words."""
    citations: tuple[str, ...] = ()

    @classmethod
    def read(cls, name: str) -> "Card":
        """Read `cards/corpora/NAME.md`, which has the other fields as YAML above its text."""
        _, metadata, text = (files("connectives.cards") / "corpora" / f"{name}.md").read_text("utf-8").split("---\n", 2)
        fields = yaml.safe_load(metadata)
        return cls(fields["heading"], text, fields["credit"], tuple(fields.get("citations", ())))


@dataclass(frozen=True)
class Config:
    name: str
    summary: str
    schema: Schema
    reader: type[Reader]
    card: Card
    labels: tuple[str, ...]
    origin: Literal["people", "model"]
    """Who wrote and labelled the rows."""
    license: str
    """The Hub's identifier of the licence."""
    language: str = "en"
    redistributable: bool = True
    """Whether the text may be made public."""
    notes: tuple[str, ...] = ()
    """What a reader of any result on this config should know."""

    @property
    def kind(self) -> str:
        return self.schema.kind

    @property
    def dataset(self) -> str:
        return self.schema.dataset

    @property
    def splits(self) -> tuple[str, ...]:
        return self.schema.splits

    @property
    def bundled(self) -> bool:
        """Whether the data ships with the package."""
        return not self.reader.LAYOUTS

    @property
    def model_written(self) -> bool:
        return self.origin == "model"
