"""The columns that `predict` adds to a user's table, and the guards that keep it from erasing anyone's labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np

from connectives.errors import InputError
from ..results.statistics import Matrix
from ..stance.comments import LABEL_ROLES, LABELS
from ..tables.columns import label_key
from ..tables.header import NoHeaderError
from ..tables.reading import read_table
from ..tables.sheets import ReadOptions
from ..tables.table import UserTable, is_number, quoted
from ..tables.writing import Columns, with_columns
from .estimating import Flags
from .findings import Findings
from .labels import USUAL, as_probabilities, is_blank
from .reading import SAMPLE, UNSURE, CommentTable, OwnColumns, own_claim_column

_FEW_VALUES = 25  # A partly filled or added column with no more different values may hold labels.


def prediction_columns(probabilities: Matrix, names: Sequence[str], shown: Sequence[str]) -> dict[str, Sequence[Any]]:
    """Give the likeliest label, and the probabilities of the `shown` labels. A row of NaN has empty cells."""
    unread = np.isnan(probabilities).any(axis=1)
    likeliest = np.where(unread, len(names), np.nan_to_num(probabilities).argmax(axis=1))
    columns: dict[str, Sequence[Any]] = {"prediction": np.array([*names, None], object)[likeliest].tolist()}
    for name in shown:
        columns[f"p_{name}"] = np.where(unread, np.array(None), probabilities[:, names.index(name)]).tolist()
    return columns


def reason_columns(explanations: Sequence[Sequence[tuple[str, float]]], count: int) -> dict[str, Sequence[Any]]:
    columns: dict[str, Sequence[Any]] = {}
    for rank in range(count):
        reasons = [row[rank] if rank < len(row) else (None, None) for row in explanations]
        columns[f"connective_{rank + 1}"], columns[f"contribution_{rank + 1}"] = zip(*reasons, strict=True)
    return columns


def record_columns(
    found: Findings, unsure: Flags, fingerprints: Sequence[str], provenance: Mapping[str, Sequence[str]]
) -> dict[str, Sequence[Any]]:
    """Give the columns in which a table carries its sample, where that came from, and the coders' labels."""
    asked, noted = found.given.sample.asked, urlencode(provenance, doseq=True, safe="/@")
    # Any row may be deleted but one of the sample.
    noted_in = asked if asked.any() else np.arange(len(asked)) == 0
    return {
        "check": np.select([asked, unsure], [SAMPLE, UNSURE], "").tolist(),
        "draw": found.given.sample.cells(fingerprints),
        "provenance": [noted if is_noted else None for is_noted in noted_in],
        **found.coding.code_columns(),
    }


def claim_columns(given: CommentTable, is_option: bool) -> Columns:
    """Give the column that notes the option `claim=` or `target=`, unless the user's own column says the same."""
    table = given.table
    earlier = {side: [None] * len(table) for side in ("claim", "target") if own_claim_column(table, given.own, side)}
    is_needed = earlier or (is_option and (given.other_claims or not table.optional(given.side)))
    return {**earlier, given.side: given.claims} if is_needed else {}


def with_predictions(given: CommentTable, added: Columns) -> Columns:
    """Give the user's columns with ours. Ours from an earlier run are replaced."""
    table, own = given.table, given.own
    stale = (f"p_{name}" for name in given.provenance.get("label", USUAL))
    ours = {**added, **{name: [None] * len(table) for name in stale if name not in added and own.find(name)}}
    places = {name: own.find(name) for name in ours} | {"label": None, "check": given.check_column}
    places |= {side: own_claim_column(table, own, side) for side in ("claim", "target")}
    columns = with_columns(table, {name: cells for name, cells in ours.items() if not places[name]})
    return columns | {place: cells for name, cells in ours.items() if (place := places[name])}


def textless_columns(found: Findings) -> Columns:
    """Give all that the shares rest on, and no comment. The rows' order and fingerprints would point to the texts."""
    given, coding = found.given, found.coding
    numbers = {old: f"t{number:x}" for number, old in enumerate(sorted(set(given.fingerprints)), 1)}
    provenance = {key: values for key, values in given.provenance.items() if key != "text"} | {"label": coding.names}
    has_predictions = not np.isnan(found.probabilities).all()
    columns = {
        "claim": given.frame.claims,
        **dict(zip(given.by, zip(*given.frame.groups, strict=True), strict=True)),
        "label": coding.spelt(coding.typed),
        **(prediction_columns(found.probabilities, coding.names, coding.names) if has_predictions else {}),
        **record_columns(found, given.sample.asked, [numbers[one] for one in given.fingerprints], provenance),
        "skipped": [given.unusable.get(row) for row in range(len(given.table))],
    }
    claims = {claim: place for place, claim in enumerate(given.frame.by_claim())}
    keys = [(claims.get(claim, 0), draw) for claim, draw in zip(given.frame.claims, columns["draw"], strict=True)]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return {name: [cells[row] for row in order] for name, cells in columns.items()}


def typed_predictions(table: UserTable, own: OwnColumns, names: Sequence[str]) -> dict[int, str]:
    """Find, by row, the cells of `prediction` that are not the likeliest label. Someone has typed them."""
    columns = {
        label_key(name): as_probabilities(table.columns[one]) for name in names if (one := own.find(f"p_{name}"))
    }
    if not (columns and own.find("prediction")):
        return {}
    # A label whose column was deleted has at most what the others leave.
    highest, rest = np.max([*columns.values()], axis=0), 1 - np.sum([*columns.values()], axis=0)
    cells, declared = own.cells("prediction"), set(map(label_key, names))
    keys = {cell: label_key(cell) for cell in set(cells) if not is_blank(cell)}
    return {
        row: cell
        for row, cell in enumerate(cells)
        if cell in keys and not (keys[cell] in declared and columns.get(keys[cell], rest)[row] >= highest[row] - 1e-9)
    }


def refuse_typed_predictions(given: CommentTable, labelled: Flags) -> None:
    """Stop at corrections that the next predictions would erase, unless their rows have a label by now."""
    typed = typed_predictions(given.table, given.own, given.provenance.get("label", USUAL))
    given.table.refuse(
        {row: f"the prediction was changed to {quoted(cell)}" for row, cell in typed.items() if not labelled[row]},
        "Each run writes the predictions anew, so put your corrections into the column label.",
    )


def is_shares_table(path: Path) -> bool:
    """Whether a file is a table of shares as `predict` writes it, which holds no one's work."""
    try:
        header = read_table(path, ReadOptions(), [("share", "low", "high")]).header
    except InputError:
        return False
    return header[0] == "claim" and header[-4:] == ["label", "share", "low", "high"] and path.suffix != ".xlsx"


def protect_labels(target: Path, given: CommentTable) -> None:
    """Refuse to replace a file, unless it can be read and the input has every label that it may hold."""
    names = [*LABEL_ROLES, "prediction", "check", "draw", "p_support", *given.table.columns, "premise"]
    try:
        earlier = read_table(target, ReadOptions(), [(name,) for name in names])
    except NoHeaderError:
        return  # It has none of our columns and none of the input's, and the user has asked to replace it.
    except InputError as error:
        raise InputError(
            f"{target} may hold labels that would be lost, and cannot be read to make sure. Give it as `data=`, or "
            f"move it away.\n{error}"
        ) from None
    if columns := [name for name in earlier.columns if _lost_labels(earlier, name, given)]:
        raise InputError(
            f"{target} holds labels that would be lost (column {columns[0]}). Give it as `data=`, or move it away."
        )


def _lost_labels(earlier: UserTable, name: str, given: CommentTable) -> bool:
    """Whether a column of an earlier output has labels, under whatever name, which the input lacks."""
    own, cells = OwnColumns(earlier), earlier.columns[name]
    values = {cell for cell in set(cells) if not is_blank(cell)}
    if name.startswith("prediction") and (not own or name == own.find("prediction")):
        labels = [one[2:] for one in earlier.columns if one.startswith("p_")]
        suspects = list(typed_predictions(earlier, own, labels))
    elif name == (own.find("check") or "check"):
        suspects = [row for row, cell in enumerate(cells) if cell in values and cell.casefold() not in (SAMPLE, UNSURE)]
    elif name in map(own.find, ("skipped", "provenance", "draw", "claim", "target")) or name == "skipped":
        return False
    else:
        is_named = name.casefold().startswith((*LABEL_ROLES, "coded_"))
        is_spelt = any(LABELS.find(cell) is not None and not is_number(cell) for cell in values)
        is_added = name in dropwhile(lambda one: one != own.find("check"), earlier.columns)  # after ours, by the user
        is_ours = name.startswith(("p_", "connective_", "contribution_"))
        is_coded = len(values) <= _FEW_VALUES and ("" in cells or is_added) and not is_ours
        suspects = [row for row, cell in enumerate(cells) if cell in values] if is_named or is_spelt or is_coded else []

    def with_texts(table: UserTable, rows: Sequence[int]) -> Counter[tuple[str, str]]:
        texts = table.columns[text] if (text := given.text_column) in earlier.columns else None
        return Counter((texts[row] if texts else "", table.columns[name][row]) for row in rows)

    in_input = (
        with_texts(given.table, range(len(given.table))) if suspects and name in given.table.columns else Counter()
    )
    return bool(with_texts(earlier, suspects) - in_input)
