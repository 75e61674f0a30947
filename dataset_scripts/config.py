"""What a corpus says of itself. It imports no heavy library, so that `--help` can list the configs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files

import yaml

from . import rows
from .readers import External, Record

STANCE_DATASET = "masked_stance"
SO_BUT_DATASET = "ambiguous_implicit_relations"
CHOICE_DATASET = "connective_choice"


@dataclass(frozen=True)
class Schema:
    """A kind of row. The task of the same `kind`, if there is one, evaluates it."""

    kind: str
    dataset: str
    splits: tuple[str, ...]
    columns: tuple[str, ...]
    row: Callable[..., rows.Row]
    """Makes the full row from a record's fields, given as keywords."""
    labels: tuple[str, ...] = ()
    """The names of the labels, or a choice's options."""


_SPLITS = ("train", "validation", "test")
STANCE = Schema("stance", STANCE_DATASET, _SPLITS, rows.STANCE_COLUMNS, rows.stance_row, rows.STANCE_LABELS)
TARGET_STANCE = replace(STANCE, columns=rows.TARGET_COLUMNS)
SO_BUT = Schema("preference", SO_BUT_DATASET, ("test",), rows.SO_BUT_COLUMNS, rows.so_but_row, rows.SO_BUT_LABELS)
CHOICE = Schema("choice", CHOICE_DATASET, ("test",), rows.CHOICE_COLUMNS, rows.choice_row)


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
    """A corpus, or one way to cut it, as `run`, `build` and `load_corpus` know it by name."""

    name: str
    summary: str
    schema: Schema
    reader: External | Callable[[], list[Record]]
    """Other people's corpus, or the function that reads data of ours."""
    card: Card
    license: str
    """The Hub's identifier of the licence."""
    language: str = "en"
    model_written: bool = False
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
    def labels(self) -> tuple[str, ...]:
        return self.schema.labels

    @property
    def bundled(self) -> bool:
        """Whether the data ships with the package."""
        return not isinstance(self.reader, External)
