"""Add the predictions to the user's table, and write it without losing a label."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from connectives.errors import InputError
from ..results.statistics import Matrix
from ..stance.comments import LABELS, SUPPORT
from ..tables.reading import read_table
from ..tables.sheets import ReadOptions
from ..tables.table import unused_name
from ..tables.writing import Column, Columns, TableOutput, update_workbook, with_columns, write_table
from .estimating import SHOWN
from .reading import CommentTable, own_column


def prediction_columns(probabilities: Matrix, every_label: bool) -> dict[str, Sequence[Any]]:
    """Give the likeliest label, and the probability of every label or of support alone."""
    columns: dict[str, Sequence[Any]] = {"prediction": [LABELS.names[label] for label in probabilities.argmax(axis=1)]}
    for label in SHOWN if every_label else (SUPPORT,):
        columns[f"p_{LABELS.names[label]}"] = probabilities[:, label].tolist()
    return columns


def reason_columns(explanations: Sequence[Sequence[tuple[str, float]]], count: int) -> dict[str, Sequence[Any]]:
    columns: dict[str, Sequence[Any]] = {}
    for rank in range(count):
        reasons = [row[rank] if rank < len(row) else (None, None) for row in explanations]
        columns[f"connective_{rank + 1}"], columns[f"contribution_{rank + 1}"] = zip(*reasons, strict=True)
    return columns


def with_predictions(given: CommentTable, rows: Sequence[int], added: Columns, skipped: Mapping[int, str]) -> Columns:
    """Give the user's columns with ours, which have cells for `rows` alone. Ours from an earlier run are replaced."""
    table, everything = given.table, range(len(given.comments))
    ours: dict[str, Sequence[Any]] = {}
    if "check" in added and given.label_column is None:
        ours["label"] = [None] * len(table)
    for name, cells in added.items():
        by_row = dict(zip(rows, cells, strict=True))
        ours[name] = [by_row.get(row, "" if name == "check" else None) for row in everything]
    if skipped or own_column(table, "skipped"):
        ours["skipped"] = [skipped.get(row) for row in everything]
    earlier = {name: found for name in ours if given.checks and (found := own_column(table, name))}
    new = {name: cells for name, cells in ours.items() if name not in earlier}
    return with_columns(table, new) | {found: ours[name] for name, found in earlier.items()}


def protect_labels(target: Path, given: CommentTable) -> None:
    """Refuse to replace an earlier output in which the user has since filled in labels."""
    try:
        earlier = read_table(target, ReadOptions(), [("prediction", "check")])
    except InputError:
        return  # It is no such output, and the user has asked to replace it.
    name = given.label_column or unused_name("label", given.table.columns)
    if Counter(filter(None, earlier.optional(name) or ())) - Counter(given.table.optional(name)):
        raise InputError(f"{target} holds labels that would be lost. Give it as `data=`, or move it away.")


def write_back(given: CommentTable, columns: Columns, output: TableOutput, sheet: str | None, modified_ns: int) -> None:
    """Update the file that the comments came from. `modified_ns` is when it was last saved before they were read."""
    assert output.path is not None
    if (path := output.path.resolve()).stat().st_mtime_ns != modified_ns:
        raise InputError(f"{output.path} was saved meanwhile, and is kept as it is. Run this again.")
    if path.suffix.lower() == ".xlsx":
        ours = {name: cells for name, cells in columns.items() if not isinstance(cells, Column)}
        update_workbook(path, sheet, given.table, ours)
    else:
        write_table(path, columns, output.formula_guard)
