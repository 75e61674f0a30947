"""Read a user's comments, with any labels and the columns that an earlier `predict` added."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from typing import NamedTuple

from connectives.errors import InputError
from ..stance.comments import LABEL_ROLES, LABELS, LAYOUTS, OPTIONAL, SIDES, Comment, comments_of_table
from ..tables.columns import clauses, dropped_rows, has_words, label_role
from ..tables.header import NoHeaderError
from ..tables.reading import Source, checked_table
from ..tables.sheets import ReadOptions
from ..tables.table import UserTable, as_text, is_missing, quoted

log = logging.getLogger(__name__)

SAMPLE, UNSURE = "sample", "unsure"  # in the column `check`
_ALWAYS_WRITTEN = ("prediction", "p_support", "p_attack", "p_neutral", "check")


class CommentTable(NamedTuple):
    """A user's table, and what `predict` takes from it."""

    table: UserTable
    comments: list[Comment]
    labels: dict[int, int]
    """By row, where the table has them."""
    unusable: dict[int, str]
    """By row, why a comment can get no label. It must not be scored."""
    checks: Sequence[str] = ()
    """The column `check`, if `predict` has written this table."""
    label_column: str | None = None
    """The column that has the user's labels, or is to get them."""


def own_column(table: UserTable, name: str) -> str | None:
    """Find a column that `predict` wrote. It has a number after its name where the user had taken that."""
    places, anchors = (
        {place: one for place, one in enumerate(table.columns) if re.fullmatch(rf"{wanted}(_\d)?", one)}
        for wanted in (name, "p_neutral")
    )
    # The user's own columns stand before ours. The columns that we always write are found wherever they were moved.
    ours = [place for place in places if anchors and (name in _ALWAYS_WRITTEN or place > max(anchors))]
    return places[min(ours, key=lambda place: abs(place - max(anchors)))] if ours else None


def read_comments(
    source: Source, options: ReadOptions, claim: str | None = None, target: str | None = None
) -> CommentTable:
    """Read a table of comments. A `claim` or a `target` holds for every row."""
    options.check_roles([*chain(*LAYOUTS), *OPTIONAL])
    shared = claim if target is None else target
    if shared is not None and not has_words(shared):
        raise InputError("The claim or target is empty. Give the statement or the topic that the comments are about.")
    layouts = [(side, "premise") for side in SIDES] if shared is None else [("premise",)]
    try:
        with checked_table(source, options, layouts) as table:
            premises = table.filled("premise", or_empty=True)
            claims = clauses(table, table.layout[0]) if shared is None else [as_text(shared)] * len(table)
            checks = table.columns[check] if (check := own_column(table, "check")) else []
            label_column, labels = _labels(table, options, asked_for=bool(checks))
    except NoHeaderError as error:
        hint = " If all rows are about one claim, give it as `claim=` or `target=`." if shared is None else ""
        raise InputError(f"{error}{hint}") from None
    if shared is not None and (ignored := [side for side in SIDES if side in table]):
        log.warning("%s has a column %s, but every row gets %s.", table.source, ignored[0], quoted(shared))
    is_target = target is not None or table.layout[0] == "target"
    comments = comments_of_table(table, claims, is_target)
    unusable = {row: "no words" if text else "empty" for row, text in enumerate(premises) if not has_words(text)}
    if len(unusable) == len(table):
        raise InputError(f"No comment in {table.source} has a word. Name the comments' column with `column=`.")
    return CommentTable(table, comments, labels, unusable, checks, label_column)


def _labels(table: UserTable, options: ReadOptions, asked_for: bool) -> tuple[str | None, dict[int, int]]:
    """Give the column of the labels, and the labels by row.

    A column of that name with no stance in it is about something else, unless `predict` has asked for labels there.
    """
    if (role := label_role(table)) not in LABEL_ROLES:
        return None, {}
    cells = table[role]
    left_out = {*dropped_rows(table, options.labels), *(i for i, cell in enumerate(cells) if _is_unlabelled(cell))}
    # A spelling may be for rows that have no label yet, unless it looks like a slip for one that is there.
    unmapped = {cell.casefold() for cell in cells} - options.labels.keys()
    for value in options.labels:
        if LABELS.find(value) is not None or not get_close_matches(value, unmapped, cutoff=0.8):
            table.used_options.add(f"label={value}")
    if not (rows := [index for index in range(len(table)) if index not in left_out]):
        return table.name_of(role), {}
    if not (options.labels or role in table.roles or any(LABELS.find(cells[row]) is not None for row in rows)):
        if not asked_for:
            log.warning("%s: no %s is a stance. To use them, map them with `label=`.", table.source, role)
            return None, {}
        if "label_2" in table:
            return _labels(replace(table, roles={**table.roles, "label": "label_2"}), options, asked_for)
    labels = LABELS.read(table.without(left_out), role, options.labels, both=False)
    return table.name_of(role), dict(zip(rows, labels, strict=True))


def _is_unlabelled(cell: str) -> bool:
    return is_missing(cell) and LABELS.find(cell) is None  # None is neutral.
