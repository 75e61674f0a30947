"""Pairs as Python users give them: a list, a DataFrame or a Dataset."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from connectives.dataset_scripts.errors import InputError
from connectives.harness.tasks.stance.features import Pair
from connectives.harness.tasks.stance.items import PREMISES
from connectives.harness.tasks.stance.labels import STANCE
from connectives.harness.tasks.stance.wording import Target


def columns_of(table: Any) -> dict[str, Any]:
    """Those of a DataFrame, a Dataset or a dict of lists, by their names in lower case."""
    if not hasattr(table, "column_names"):
        names = table if isinstance(table, Mapping) else getattr(table, "columns", ())
        if isinstance(table, Mapping) and any(isinstance(cells, str) for cells in table.values()):
            raise InputError("The dict is one pair. Give a list of (claim, premise), or a list for each column.")
        return {str(name).strip().lower(): table[name] for name in names}
    if isinstance(table, Mapping):
        raise InputError(f"The dataset has the splits {', '.join(map(str, table))}. Give one of them.")
    # A dataset numbers its classes as it likes, so their names count. Its -1 is no class, and no index from the end.
    classes = {name: getattr(feature, "names", None) for name, feature in table.features.items()}
    usual = (None, list(STANCE.names[:2]), list(STANCE.names))
    return {
        name.strip().lower(): table[name] if known in usual else list(map(dict(enumerate(known)).get, table[name]))
        for name, known in classes.items()
    }


def labels_of(table: Any, labels: Any) -> list[Any]:
    """`labels` as Python's own values, by default the table's."""
    if labels is None:
        columns = columns_of(table)
        if (labels := columns.get("label", columns.get("stance"))) is None:
            raise InputError("Give `labels=`, or a table with the column label.")
    cells = [np.asarray(label) for label in (labels.to_numpy() if hasattr(labels, "columns") else labels)]
    if isinstance(labels, str) or any(cell.size != 1 for cell in cells):
        raise InputError("Give `labels=` as a list with one label for each pair.")
    return [cell.item() for cell in cells]


def _sides(columns: Collection[str]) -> tuple[str, str]:
    """The claim's column and the premise's. Of two columns, one that has no known name takes the part that is left."""
    first, second = (next((name for name in some if name in columns), None) for some in (("claim", "target"), PREMISES))
    known = {"claim", "target", *PREMISES, "label", "stance", "split", "id"}
    others = iter([name for name in columns if name not in known] if len(columns) == 2 else ())
    first, second = first or next(others, None), second or next(others, None)
    if first is None or second is None:
        raise InputError(f"The table has the columns {', '.join(columns)}. Name one claim or target, and one premise.")
    return first, second


def as_pairs(pairs: Any) -> list[Pair]:
    is_target = False
    if columns := columns_of(pairs):
        first, second = _sides(columns)
        if len(columns[first]) != len(columns[second]):
            raise InputError(f"The columns {first} and {second} differ in length. Give a {first} for each {second}.")
        is_target, pairs = first == "target", zip(columns[first], columns[second], strict=True)
    elif isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise InputError(f"The pairs are {pairs!r:.100}. Give a list of (claim, premise), or a DataFrame.")
    checked = []
    for number, pair in enumerate(pairs, 1):
        parts = tuple(pair) if isinstance(pair, tuple | list | np.ndarray) else ()
        if len(parts) != 2 or not all(isinstance(part, str) and part.strip() for part in parts):
            raise InputError(f"Pair {number} is {pair!r:.100}. Give a list of (claim, premise), both with some text.")
        checked.append(((Target if is_target or isinstance(parts[0], Target) else str)(parts[0]), str(parts[1])))
    if not checked:
        raise InputError("There are no pairs. Give a list of (claim, premise).")
    return checked
