"""A user's labelled table as a corpus like the built-in ones."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict

from connectives.dataset_scripts.rows import SO_BUT_FEATURES, STANCE_FEATURES, Row, so_but_row, stance_row
from connectives.harness.userdata.items import Kind, read_items
from connectives.harness.userdata.preference_items import MEASURES
from connectives.harness.userdata.reading import ReadOptions


@dataclass(frozen=True)
class UserCorpus:
    name: str
    """The file's stem, the folder's name or the Hub id."""
    kind: Kind
    language: str
    splits: DatasetDict
    notes: list[str]
    """How the rows were split or paired, and whatever else a reader of the scores should know."""


def load_user_corpus(source: str | Path, options: ReadOptions, seed: int) -> UserCorpus:
    """Read, check and split a file or a Hub dataset. Its columns tell the task."""
    items = read_items(source, options, seed)
    path = Path(source).expanduser()
    name = path.stem if path.is_file() else path.resolve().name if path.is_dir() else str(source)
    splits = DatasetDict()
    for split, rows in items.splits.items():
        if items.kind == "stance":
            splits[split] = Dataset.from_list([stance_row(**row) for row in rows], STANCE_FEATURES)
        else:
            splits[split] = Dataset.from_list([_so_but(row, name, items.language) for row in rows], SO_BUT_FEATURES)
    return UserCorpus(name, items.kind, items.language, splits, items.notes)


def _so_but(item: dict[str, Any], source: str, language: str) -> Row:
    fields = {"source": source, "language": language, **item}
    # A published figure may come without the votes behind it.
    measured = {name: fields.pop(name) for name in MEASURES if name in fields}
    return so_but_row(**fields) | measured
