"""A user's labelled table, checked and split. It needs no heavy import, so a fault in the file is reported at once."""

import logging
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata import preference_items, stance_items
from connectives.harness.userdata.labels import SO_BUT, STANCE
from connectives.harness.userdata.reading import ReadOptions, read_table

log = logging.getLogger(__name__)

Kind = Literal["stance", "preference"]

_LAYOUTS = [*stance_items.LAYOUTS, *preference_items.LAYOUTS]


@dataclass(frozen=True)
class Items:
    kind: Kind
    language: str
    splits: dict[str, list[dict[str, Any]]]
    notes: list[str]


def read_items(source: str | Path, options: ReadOptions, seed: int) -> Items:
    options.check_roles(chain(*_LAYOUTS, stance_items.OPTIONAL, preference_items.OPTIONAL, ["split"]))
    table = read_table(source, options, _LAYOUTS)
    kind: Kind = "stance" if table.layout in stance_items.LAYOUTS else "preference"
    spellings = STANCE if kind == "stance" else SO_BUT
    labels = spellings.read(table, table.layout[-1], options.labels)
    if len(set(labels)) == 1:
        raise InputError(
            f"{table.source} has a single class: every label from {table.row_name(0)} on means "
            f"{spellings.names[labels[0]]}. Add {spellings.names[1 - labels[0]]} rows, or map a spelling with --label."
        )
    notes: list[str] = []
    if kind == "stance":
        language, splits = stance_items.stance_items(table, labels, seed, notes)
    else:
        language, items = preference_items.preference_items(table, labels, notes)
        splits = {"test": items}
    for note in notes:
        log.info("%s: %s", table.source, note)
    return Items(kind, language, splits, notes)
