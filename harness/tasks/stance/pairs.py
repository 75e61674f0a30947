"""Pairs as Python users give them: a list, a DataFrame or a Dataset."""

from typing import Any

import numpy as np

from connectives.dataset_scripts.errors import InputError
from connectives.harness.tasks.stance.features import Pair
from connectives.harness.tasks.stance.items import PREMISES
from connectives.harness.tasks.stance.labels import STANCE
from connectives.harness.tasks.stance.wording import Target


def columns_of(table: Any) -> dict[str, Any]:
    """Those of a DataFrame or a Dataset, by their names in lower case."""
    if not hasattr(table, "column_names"):
        return {str(name).strip().lower(): table[name] for name in getattr(table, "columns", ())}
    # A dataset numbers its classes as it likes, so their names count where they are stance labels.
    names = {name: getattr(feature, "names", None) for name, feature in table.features.items()}
    usual = (None, list(STANCE.names[:2]), list(STANCE.names))
    return {
        name.strip().lower(): table[name] if known in usual else [known[value] for value in table[name]]
        for name, known in names.items()
    }


def as_pairs(pairs: Any) -> list[Pair]:
    is_target = False
    if columns := columns_of(pairs):
        names = [next((name for name in some if name in columns), "") for some in (("claim", "target"), PREMISES)]
        if not all(names) and len(columns) != 2:
            raise InputError(
                f"The table has the columns {', '.join(columns)}. Name one claim or target, and one premise."
            )
        is_target = all(names) and names[0] == "target"
        pairs = zip(*(columns[name] for name in (names if all(names) else columns)), strict=True)
    checked = []
    for number, pair in enumerate(pairs, 1):
        parts = tuple(pair) if isinstance(pair, tuple | list | np.ndarray) else ()
        if len(parts) != 2 or not all(isinstance(part, str) and part.strip() for part in parts):
            raise InputError(f"Pair {number} is {pair!r:.100}. Give a list of (claim, premise), both with some text.")
        checked.append(((Target if is_target or isinstance(parts[0], Target) else str)(parts[0]), str(parts[1])))
    if not checked:
        raise InputError("There are no pairs. Give a list of (claim, premise).")
    return checked
