"""Users' text to score or classify, which needs no labels."""

import logging
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from connectives.dataset_scripts.casing import Casing
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import MASK, so_but_parts, stance_parts
from connectives.harness.userdata.cells import Kind, unused_name
from connectives.harness.userdata.clauses import arguments, clauses
from connectives.harness.userdata.reading import ReadOptions, Source, UserTable, checked_table
from connectives.harness.userdata.writing import Column

log = logging.getLogger(__name__)

PAIR = ("claim", "premise")
_LAYOUTS = [
    ("masked",),
    ("context", "arg1", "arg2"),
    ("context", "target"),
    PAIR,
    ("text",),
    ("sentence",),
    ("arg1", "arg2"),
]
_MASK = re.compile(re.escape(MASK), re.IGNORECASE)
_BLANK = re.compile("_{3,}")


def read_masked(
    source: Source, options: ReadOptions, premise_first: bool, keep_case: bool = False
) -> tuple[UserTable, list[tuple[str, str]]]:
    """The table, and each row's text left and right of the mask."""
    options.check_roles(chain(*_LAYOUTS))
    named = {role for role, name in options.columns.items() if name}
    if not (layouts := [layout for layout in _LAYOUTS if named <= set(layout)]):
        raise InputError(
            f"`column=` names {' and '.join(sorted(named))}, which are not read together. Name those of one layout: "
            f"{'; '.join(map(', '.join, _LAYOUTS))}."
        )
    with checked_table(source, options, layouts) as table:
        return table, _sides(table, premise_first, keep_case)


def _sides(table: UserTable, premise_first: bool, keep_case: bool) -> list[tuple[str, str]]:
    source = table.source
    log.info("%s: %d rows, read from %s.", source, len(table), ", ".join(repr(table.name_of(r)) for r in table.layout))
    if table.layout == PAIR:
        pairs = [(premise, claim) if premise_first else (claim, premise) for claim, premise in pairs_of(table)]
        inside = Casing.of(chain(*pairs), keep_case).inside
        return [stance_parts(first, second, inside) for first, second in pairs]
    if premise_first:
        raise InputError(f"`premise_first=` needs the columns claim and premise, but {source} is read from others.")
    if len(table.layout) > 1:
        contexts = table["context"] if "context" in table else [""] * len(table)
        rows = [(context, *target) for context, target in zip(contexts, arguments(table), strict=True)]
        inside = Casing.of(chain(*rows), keep_case).inside
        return [so_but_parts(context, arg1, arg2, inside) for context, arg1, arg2 in rows]
    parts, problems = [], {}
    for index, text in enumerate(table.filled(table.layout[0])):
        try:
            parts.append(around_mask(text))
        except InputError as error:
            problems[index] = str(error)
    table.refuse(problems)
    return parts


def around_mask(text: str) -> tuple[str, str]:
    """The text left and right of its one gap: a [MASK], or failing that a run of three or more underscores."""
    if len(parts := _MASK.split(text)) == 1 and len(parts := _BLANK.split(text)) > 2:
        raise InputError(f"The text has {len(parts) - 1} blanks. Write {MASK} in the one where the connective belongs.")
    if len(parts) != 2:
        raise InputError(
            f"The text has {len(parts) - 1 or 'no'} {MASK}. Write exactly one, or ___, where the connective belongs, "
            "whatever the model's own mask token is."
        )
    return parts[0], parts[1]


def with_columns(table: UserTable, added: Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """The user's columns as they were, followed by ours, which give way where a name is taken."""
    columns: dict[str, Sequence[Any]] = {
        name: Column(cells, table.kinds.get(name, Kind())) for name, cells in table.originals.items()
    }
    for name, values in added.items():
        if (unused := unused_name(name, columns)) != name:
            log.warning("%s has a column %r already, so the new one is %r.", table.source, name, unused)
        columns[unused] = values
    return columns


def pairs_of(table: UserTable) -> list[tuple[str, str]]:
    with table.faults():
        return list(zip(clauses(table, "claim"), clauses(table, "premise"), strict=True))
