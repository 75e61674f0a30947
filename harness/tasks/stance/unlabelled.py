"""A user's comments to label, which may come without a claim and without labels."""

import logging
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from connectives.dataset_scripts.errors import InputError
from connectives.harness.tasks.stance.items import LAYOUTS, OPTIONAL, PREMISES
from connectives.harness.tasks.stance.labels import STANCE
from connectives.harness.tasks.stance.wording import Target
from connectives.harness.userdata.cells import as_text, quoted
from connectives.harness.userdata.clauses import clauses
from connectives.harness.userdata.header import NoHeaderError, reads_like_a_row
from connectives.harness.userdata.labels import dropped_rows, label_role
from connectives.harness.userdata.reading import ReadOptions, Source, UserTable, read_table

log = logging.getLogger(__name__)

_SIDES = ("claim", "target")
_LABELS = ("label", "stance")


class Comments(NamedTuple):
    table: UserTable
    pairs: list[tuple[str, str]]
    labels: dict[int, int]
    """By row, where the table has them."""


def read_comments(
    source: Source, options: ReadOptions, claim: str | None = None, target: str | None = None
) -> Comments:
    """`claim` or `target` is that of every row."""
    # The options that `run` needed for the same file do no harm here.
    options.check_roles([*chain(*LAYOUTS), *OPTIONAL])
    used = {role: name for role, name in options.columns.items() if role in (*_SIDES, *PREMISES)}
    shared = claim if target is None else target
    layouts: list[tuple[str, ...]] = [(side, premise) for premise in PREMISES for side in _SIDES]
    if shared is not None:
        if not any(character.isalnum() for character in shared):
            raise InputError(
                "The claim or target is empty. Give the statement or the topic that the comments are about."
            )
        layouts = [*((premise,) for premise in PREMISES), ()]
    try:
        table = read_table(source, replace(options, columns=used), layouts)
    except NoHeaderError as error:
        hint = " If all rows are about one claim, give it as `claim=` or `target=`." * (shared is None)
        raise InputError(f"{error}{hint}") from None
    if not table.layout:
        [name] = table.columns
        if reads_like_a_row(name):
            raise InputError(
                f"The first row of {table.source}, {quoted(name)}, is its header but reads like a comment. "
                "Put a row with the word comment above it, or in its place."
            )
        log.warning(
            "%s: the first row, %s, is read as the header. If it is a comment, put the word comment above it.",
            table.source,
            quoted(name),
        )
    with table.faults():
        premises = clauses(table, table.layout[-1] if table.layout else next(iter(table.columns)))
        claims = clauses(table, table.layout[0]) if shared is None else [as_text(shared)] * len(table)
    if shared is not None and (ignored := [side for side in _SIDES if side in table]):
        log.warning("%s has a column %s, but every row gets %s.", table.source, ignored[0], quoted(shared))
    is_target = target is not None or table.layout[:1] == ("target",)
    pairs = list(zip(map(Target, claims) if is_target else claims, premises, strict=True))
    return Comments(table, pairs, _labels(table, options))


def _labels(table: UserTable, options: ReadOptions) -> dict[int, int]:
    """A column of that name may mean anything, and never stops the labelling."""
    named = {role: options.columns[role] for role in _LABELS if role in options.columns}
    table = replace(table, roles={**table.roles, **named})
    try:
        if absent := [name for role, name in named.items() if role not in table]:
            if absent[0]:
                log.warning("There is no macro-F1, because %s has no column %s.", table.source, quoted(absent[0]))
            return {}
        if (role := label_role(table)) not in _LABELS or not table.optional(role):
            return {}
        empty = (index for index, cell in enumerate(table[role]) if not cell)
        left_out = {*dropped_rows(table, options.labels), *empty}
        labelled = table.without(left_out)
        labels = STANCE.read(labelled, role, options.labels, both=False)
    except InputError as error:
        log.warning("There is no macro-F1, because the labels are not understood:\n%s", error)
        return {}
    for note in STANCE.guesses(labelled[role], labels, options.labels):
        log.warning(note)
    return dict(zip((index for index in range(len(table)) if index not in left_out), labels, strict=True))
