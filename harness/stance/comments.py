"""A comment and its labels, and how Python's lists and tables become comments."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from connectives.errors import InputError
from ..tables.columns import NEUTRALS, Spellings
from ..tables.header import TEXT_NAMES
from ..tables.table import UserTable, as_text

# -1 is not among them: it means "attack" in some corpora, and "unlabelled" in others.
LABELS = Spellings(
    (
        ("attack", "con", "0", "against", "attacks", "contra", "oppose", "disagree", "argument_against", "false", "no"),
        ("support", "pro", "1", "for", "supports", "favor", "favour", "agree", "argument_for", "true", "yes"),
        NEUTRALS,
    )
)

ATTACK, SUPPORT, NEUTRAL = range(3)

LAYOUTS = [
    ("claim", "premise", "label"),
    ("target", "premise", "label"),
    ("target", "premise", "stance"),  # as in SemEval-2016 and the corpora after it
    ("claim", "premise", "stance"),
]
OPTIONAL = ("topic", "split", "id", "parent")

SIDES = ("claim", "target")
LABEL_ROLES = ("label", "stance")


@dataclass(frozen=True, slots=True)
class Comment:
    """A text, which the stance paper calls a premise, and what it is about."""

    claim: str
    text: str
    is_target: bool = False
    """Whether `claim` is a noun phrase, such as "nuclear power", and not a statement."""
    parent: str = ""
    """The text that it answers."""
    written: str = ""
    """The text with its line breaks, where a table's reader has made `text` one line. They mark quotations."""


def comments_of_rows(rows: Sequence[Mapping[str, Any]]) -> list[Comment]:
    """Give the comments of a corpus's rows."""
    return [
        Comment(
            row["target" if "target" in row else "claim"],
            row["premise"],
            "target" in row,
            row.get("parent") or "",
            row.get("written") or "",
        )
        for row in rows
    ]


def comments_of_table(table: UserTable, claims: Sequence[str], is_target: bool) -> list[Comment]:
    """Give the comments of a user's table, with their line breaks and any column parent."""
    parents, cells = table.optional("parent") or [""] * len(table), table.originals[table.name_of("premise") or ""]
    return [
        Comment(claim, text, is_target, parent, _with_line_breaks(cell))
        for claim, text, parent, cell in zip(claims, table["premise"], parents, cells, strict=True)
    ]


def _with_line_breaks(cell: object) -> str:
    """Give a cell with its line breaks, or with the double spaces that some exports make of them beside a quotation."""
    lines = cell.strip().splitlines() if isinstance(cell, str) else []
    if len(lines) == 1 and "  " in lines[0] and (">" in lines[0] or "gt;" in lines[0]):
        return "  ".join(map(as_text, lines[0].split("  ")))
    return "\n".join(map(as_text, lines)) if len(lines) > 1 else ""


def stance_label(value: object) -> int:
    """0 for attack, 1 for support and 2 for neutral, from any usual spelling.

    >>> stance_label("Pro"), stance_label("against"), stance_label(1.0)
    (1, 0, 1)
    """
    return LABELS.of(value)


def columns_of(table: Any) -> dict[str, Any]:
    """Give the columns of a DataFrame, a Dataset or a dict of lists, by their names in lower case."""
    if not hasattr(table, "column_names"):
        names = table if isinstance(table, Mapping) else getattr(table, "columns", ())
        if isinstance(table, Mapping) and any(isinstance(cells, str) for cells in table.values()):
            raise InputError("The dict is one pair. Give a list of (claim, premise), or a list for each column.")
        return {str(name).strip().lower(): table[name] for name in names}
    if isinstance(table, Mapping):
        raise InputError(f"The dataset has the splits {', '.join(map(str, table))}. Give one of them.")
    # A dataset numbers its classes as it likes, so their names count. Its -1 is no class, and no index from the end.
    classes = {name: getattr(feature, "names", None) for name, feature in table.features.items()}
    usual = (None, list(LABELS.names[:2]), list(LABELS.names))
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
    texts = ["premise"] if "premise" in columns else [name for name in columns if name in TEXT_NAMES]
    first, second = next((name for name in SIDES if name in columns), None), next(iter(texts), None)
    known = {*SIDES, *texts, *LABEL_ROLES, "split", "id", "parent"}
    others = iter([name for name in columns if name not in known] if len({*columns} - {"parent"}) == 2 else ())
    first, second = first or next(others, None), second or next(others, None)
    if first is None or second is None or texts[1:]:
        raise InputError(f"The table has the columns {', '.join(columns)}. Name one claim or target, and one premise.")
    return first, second


def as_comments(pairs: Any) -> list[Comment]:
    """Check a table, or a list of (claim, premise) or of comments."""
    is_target, parents = False, {}
    if columns := columns_of(pairs):
        first, second = _sides(columns)
        for name in (first, "parent"):
            if name in columns and len(columns[name]) != len(columns[second]):
                raise InputError(f"The columns {name} and {second} differ in length. Give a {name} for each {second}.")
        parents = {number: cell for number, cell in enumerate(columns.get("parent", ()), 1) if isinstance(cell, str)}
        is_target, pairs = first == "target", zip(columns[first], columns[second], strict=True)
    elif isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise InputError(f"The pairs are {pairs!r:.100}. Give a list of (claim, premise), or a DataFrame.")
    checked = []
    for number, pair in enumerate(pairs, 1):
        if isinstance(pair, Comment):
            checked.append(pair)
            continue
        parts = tuple(pair) if isinstance(pair, tuple | list | np.ndarray) else ()
        if len(parts) != 2 or not all(isinstance(part, str) and part.strip() for part in parts):
            raise InputError(f"Pair {number} is {pair!r:.100}. Give a list of (claim, premise), both with some text.")
        checked.append(Comment(str(parts[0]), str(parts[1]), is_target, str(parents.get(number, ""))))
    if not checked:
        raise InputError("There are no pairs. Give a list of (claim, premise).")
    return checked
