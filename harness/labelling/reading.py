"""Read a table of comments: its claims, groups and copies, and the record that an earlier `predict` has left in it."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any
from urllib.parse import parse_qs

import numpy as np

from connectives.errors import InputError, unknown_name
from ..stance.comments import LABEL_ROLES, LAYOUTS, OPTIONAL, SIDES
from ..tables.columns import clause_key, clauses, has_words
from ..tables.header import TEXT_NAMES, NoHeaderError
from ..tables.reading import Source, checked_table
from ..tables.sheets import ReadOptions
from ..tables.table import UserTable, quoted
from .estimating import Flags
from .labels import commonest_spellings, is_blank
from .options import SharesOptions
from .sampling import LETTER_DRAWS, RECORD, Frame, Sample, fingerprint

log = logging.getLogger(__name__)

SAMPLE, UNSURE = "sample", "unsure"  # in the column `check`
SAMPLE_NOTES = ("seed", "by", "size")  # the keys of the provenance that describe the sample
MOST_GROUPS = 200

_NO_COMMENTS = ("empty", "no words", "link", "placeholder")  # in the column `skipped`. Any other row counts.
_LINKS = re.compile(r"(?:[\s<>()\[\]]|@\w++:?)*+(?:(?:https?://|www\.)\S++(?:[\s<>()\[\]]|@\w++)*+)++", re.IGNORECASE)
# What Reddit, regulations.gov and statistics programs leave in the place of a comment.
_PLACEHOLDER = re.compile(
    r"\\?\[ ?(?:(?:comment |post )?(?:deleted|removed)(?: by [\w ]{1,30})?|unavailable|redacted|withdrawn) ?\\?\]"
    r"|(?:please,? )?(?:see|find|refer to|read) (?:the |my |our )?(?:attach(?:ed|ments?)|enclosed|uploaded)"
    r"(?:\(s\))?(?: (?:file|document|letter|comment|pdf|submission)s?(?: ?\(s\))?)*\.?"
    r"|(?:(?:my |our )?(?:file|document|letter|comment)s? (?:is |are )?)?attached\.?|n/?a|nan|null",
    re.IGNORECASE,
)
_NOTED = re.compile(r"\blabel=.*&label=")  # in the column `provenance`
_MOVABLE = ("prediction", "check", "draw", "provenance")  # and the probabilities
_RESULT_COLUMNS = ("claim", "label", "share", "low", "high", "comments", "labelled", "skipped", *_MOVABLE)


class OwnColumns:
    """Finds the columns that `predict` wrote. Each has a number after its name where the user had taken that."""

    def __init__(self, table: UserTable) -> None:
        self._table = table
        anchors = [place for place, name in self._named("draw") if any(map(RECORD.fullmatch, table.columns[name]))]
        anchors += [place for place, name in self._named("provenance") if any(map(_NOTED.search, table.columns[name]))]
        if anchors or self._named("check"):  # Tables of the first release have no record.
            anchors += [place for place, _ in self._named("p_neutral")[-1:]]
        self._anchor = min(anchors, default=None)

    def __bool__(self) -> bool:
        return self._anchor is not None

    def _named(self, name: str) -> list[tuple[int, str]]:
        pattern = re.compile(rf"{re.escape(name)}(_\d)?", re.IGNORECASE)
        return [(place, one) for place, one in enumerate(self._table.columns) if pattern.fullmatch(one)]

    def find(self, name: str) -> str | None:
        """The user's columns stand before ours. The columns that we always write are found wherever they were moved."""
        if (anchor := self._anchor) is None:
            return None
        is_movable = name in _MOVABLE or name.startswith(("p_", "coded_"))
        ours = [(abs(place - anchor), one) for place, one in self._named(name) if is_movable or place > anchor]
        return min(ours)[1] if ours else None

    def cells(self, name: str) -> Sequence[str]:
        """Give our column, or else the user's of that name, or else empty cells."""
        column = self.find(name) or self._table.name_of(name)
        return self._table.columns[column] if column else [""] * len(self._table)


@dataclass(frozen=True)
class CommentTable:
    """A user's table, and what `predict` and `shares` take from it besides the labels."""

    table: UserTable
    own: OwnColumns
    text_column: str | None
    check_column: str | None
    side: str
    """Whether the comments are about a `claim` or a `target`."""
    claims: list[str]
    """As each row spells it. The `frame` has one spelling for each."""
    other_claims: dict[int, str]
    """By row, the table's claim where an option names another."""
    by: list[str]
    """The columns that make the groups."""
    frame: Frame
    fingerprints: list[str]
    """Copies of a text have the same, whatever their case and spacing."""
    unusable: dict[int, str]
    """By row, why it holds no comment."""
    sample: Sample
    provenance: dict[str, list[str]]
    """What `predict` has noted of its models, its labels and its sample."""


def read_options(keywords: Mapping[str, Any]) -> ReadOptions:
    """Take the options for reading. Here, `label=` may also name a new label alone."""
    given = keywords.get("label") or ()
    if not isinstance(given, Mapping):
        given = [one if "=" in one else f"{one}={one}" for one in ([given] if isinstance(given, str) else given)]
    return ReadOptions.pick({**keywords, "label": given or None})


def read_comments(source: Source, reading: ReadOptions, options: SharesOptions, to_score: bool) -> CommentTable:
    """Read a table. One that is `to_score` needs comments and claims, and any other needs labels."""
    reading.check_roles([*chain(*LAYOUTS), *OPTIONAL, "check", "prediction"])
    layouts: list[tuple[str, ...]] = [("premise",)] if options.about else [(side, "premise") for side in SIDES]
    if not to_score:
        layouts = [(role, *check) for check in (["check"], []) for role in LABEL_ROLES] + [("check",)]
    try:
        with checked_table(source, reading, layouts) as table:
            own = OwnColumns(table)
            provenance = parse_qs("&".join(dict.fromkeys(own.cells("provenance") if own.find("provenance") else ())))
            provenance = {key: list(dict.fromkeys(values)) for key, values in provenance.items()}
            text_column = table.name_of("premise") if to_score else _text_column(table, provenance)
            texts = table.filled("premise", or_empty=True) if to_score else table.columns.get(text_column or "")
            side, claims, other_claims = _claims(table, own, options, to_score)
            check_column, marked = _marks(table, own)
    except NoHeaderError as error:
        hint = " If all rows are about one claim, give it as `claim=` or `target=`."
        hint = hint * (not options.about) if to_score else " Comments without labels go to predict first."
        raise InputError(f"{error}{hint}") from None

    reasons = map(_why_no_comment, texts) if texts else (one * (one in _NO_COMMENTS) for one in own.cells("skipped"))
    unusable = {row: reason for row, reason in enumerate(reasons) if reason}
    if len(unusable) == len(table):
        raise InputError(f"No comment in {table.source} has a word. Name the comments' column with `column=`.")
    recorded, fingerprints = _record(table, own, texts, to_score)
    by, groups = _groups(table, options.groups, text_column)
    _refuse_repeated_draws(table, recorded, groups)
    spelt = _in_one_spelling(claims, {claim: clause_key(claim) for claim in set(claims)})
    firsts: dict[tuple[str, str], int] = {}
    copies = np.array([firsts.setdefault(text, row) for row, text in enumerate(zip(spelt, fingerprints, strict=True))])
    frame = Frame(spelt, groups, copies, ~np.isin(np.arange(len(table)), list(unusable)))

    unread = np.array([not cell for cell in own.cells("prediction")])
    # A user's own sample may hold rows without a comment. One with a prediction has been emptied since.
    emptied = [row for row, reason in unusable.items() if reason == "empty" and own and not unread[row]]
    marked &= frame.is_comment | np.isin(np.arange(len(table)), emptied)
    if not recorded.sizes and own.find("provenance"):
        _refuse_lost_record(table, frame, marked, own.cells("provenance"), "by" in provenance)
    sample = recorded.with_marks(frame, marked, unread)
    if sample.sizes.keys().isdisjoint(recorded.sizes):  # The notes on our sample do not hold for another.
        provenance = {key: values for key, values in provenance.items() if key not in SAMPLE_NOTES}
    elif added := (marked & ~recorded.asked).sum():
        log.warning("%s: the %d rows that you have marked as sample count as drawn at random.", table.source, added)
    if check_column and (cleared := (sample.asked & frame.is_comment & ~marked).sum()):
        log.warning(
            "%s: check is not sample in %d rows of the recorded sample, and they stay in it. "
            "If you have marked a random sample of your own, delete the column draw.",
            table.source,
            cleared,
        )
    return CommentTable(
        table,
        own,
        text_column,
        check_column,
        side,
        claims,
        other_claims,
        by,
        frame,
        fingerprints,
        unusable,
        sample,
        provenance,
    )


def _why_no_comment(text: str) -> str:
    """Give the reason why a text is neither labelled nor counted, or "".

    >>> [_why_no_comment(text) for text in ("[deleted]", "See attached file(s)", "https://example.org", "No.")]
    ['placeholder', 'placeholder', 'link', '']
    """
    if not has_words(text):
        return "no words" if text else "empty"
    return "placeholder" if _PLACEHOLDER.fullmatch(text) else "link" if _LINKS.fullmatch(text) else ""


def _text_column(table: UserTable, provenance: Mapping[str, Sequence[str]]) -> str | None:
    """Find the comments in a table that need not have any."""
    roles = ("premise", *TEXT_NAMES)
    if named := [role for role in roles if role in table.roles]:
        return table.name_of(named[0])
    if provenance and ("text" not in provenance or provenance["text"][0] in table.columns):
        return provenance.get("text", [""])[0] or None
    # A column that most labelled rows leave empty has the coders' notes.
    labelled = [row for role in LABEL_ROLES for row, cell in enumerate(table.optional(role) or ()) if cell]
    names = [name for role in roles if (name := table.name_of(role))]
    names = [name for name in names if 2 * sum(bool(table.columns[name][row]) for row in labelled) >= len(labelled)]
    if names[1:]:
        raise InputError(
            f"{table.source} has several columns that may hold the comments: {', '.join(map(quoted, names))}. "
            f'Choose one, as in `column={{"premise": "{names[0]}"}}`.'
        )
    return names[0] if names else None


def _claims(
    table: UserTable, own: OwnColumns, options: SharesOptions, are_needed: bool
) -> tuple[str, list[str], dict[int, str]]:
    """Give claim or target, each row's, and by row the table's claim where the options name another."""
    columns = [(side, name) for side in SIDES if (name := own_claim_column(table, own, side))]
    columns += [(side, name) for side in (*table.layout, *SIDES) if side in SIDES and (name := table.name_of(side))]
    side, column = next((one for one in columns if any(table.columns[one[1]])), columns[0] if columns else ("", ""))
    cells = table.columns.get(column, [""] * len(table))
    other = next((table.columns[name] for kind, name in columns if own and kind != side), ())
    if any(other) and not any(map(all, zip(cells, other, strict=True))):  # Two of our tables were joined.
        if are_needed and not options.about:
            raise InputError(
                f"{table.source} has a claim in some rows and a target in others. Give predict each kind in a file of "
                "its own. shares reads them together."
            )
        cells = [cell or rest for cell, rest in zip(cells, other, strict=True)]
        table = replace(table, columns=table.columns | {column: cells})
    keys = {cell: clause_key(cell) for cell in set(cells) if cell}
    if options.about:
        others = {cell for cell, key in keys.items() if key != clause_key(options.about)}
        other_claims = {row: cell for row, cell in enumerate(cells) if cell in others}
        return options.side, [options.about] * len(table), other_claims
    if own and len(set(keys.values())) == 1:  # Rows that were appended need not repeat it.
        return side, [cell or min(keys) for cell in cells], {}
    if keys or are_needed:
        return side, clauses(replace(table, roles={side: column}), side), {}
    return "claim", cells, {}


def own_claim_column(table: UserTable, own: OwnColumns, side: str) -> str | None:
    """Find the column in which `predict` has noted the option `claim=` or `target=`."""
    name = own.find(side)
    return name if name and len(set(table.columns[name]) - {""}) <= 1 else None


def _marks(table: UserTable, own: OwnColumns) -> tuple[str | None, Flags]:
    """Give the column `check` and the rows that it marks as sample. The user's own counts if it marks any."""
    name = own.find("check") or table.name_of("check")
    cells = [cell.casefold() for cell in table.columns[name]] if name else []
    if not name or not (own or SAMPLE in cells or all(map(is_blank, set(cells)))):
        return None, np.zeros(len(table), np.bool_)
    typed = {cell for cell in set(cells) if cell not in (SAMPLE, UNSURE) and not is_blank(cell)}
    table.refuse(
        {row: f"{name} has {quoted(table.columns[name][row])}" for row, cell in enumerate(cells) if cell in typed},
        f"Labels belong in the column label. Move them there, and leave {name} as {SAMPLE}, {UNSURE} or empty.",
    )
    return name, np.array([cell == SAMPLE for cell in cells])


def _record(table: UserTable, own: OwnColumns, texts: Sequence[str] | None, renew: bool) -> tuple[Sample, list[str]]:
    """Read the column `draw`, and give each row's fingerprint. With `renew`, they are made anew from the texts.

    A row of the sample keeps its fingerprint, so that an edit changes nothing. Without texts, no new row is a copy.
    """
    cells = own.cells("draw") if own.find("draw") else [""] * len(table)
    sample, stored = Sample.read(cells)
    if texts is None:
        return sample, [known or f"t{row:013x}" for row, known in enumerate(stored)]
    counts, parents = Counter(cells), table.optional("parent") or [""] * len(table)
    current = [
        known if known and not renew and counts[cell] == 1 else fingerprint(text, parent)
        for cell, known, text, parent in zip(cells, stored, texts, parents, strict=True)
    ]
    # Whoever copies a row to type a new comment into it has copied its record too.
    genuine = {cell for cell, old, new in zip(cells, stored, current, strict=True) if old == new}
    if pasted := {row for row, cell in enumerate(cells) if cell in genuine and stored[row] != current[row]}:
        sample, stored = Sample.read(["" if row in pasted else cell for row, cell in enumerate(cells)])
    return sample, [old if is_asked else new for old, new, is_asked in zip(stored, current, sample.asked, strict=True)]


def _refuse_lost_record(table: UserTable, frame: Frame, marked: Flags, notes: Sequence[str], is_spread: bool) -> None:
    """Refuse a sample of ours that has lost the column `draw`, and would be wrong as a simple random sample."""
    is_ours = marked.any() and all(notes[row] for row in np.flatnonzero(marked).tolist())
    if is_ours and (is_spread or np.bincount(frame.copies)[frame.copies[marked]].max() * marked.mean() > LETTER_DRAWS):
        raise InputError(
            f"{table.source} lacks the column draw, which says how many comments each row of its sample stands for. "
            "Restore it from an earlier copy. Or delete check too, and let predict draw the sample again."
        )


def _refuse_repeated_draws(table: UserTable, sample: Sample, groups: Sequence[tuple[str, ...]]) -> None:
    """Refuse a row of the sample that a join has repeated within a group. One label would pass for several."""
    firsts: dict[tuple[object, ...], int] = {}
    repeated = {
        row: f"it repeats {table.row_name(first)} of the sample"
        for row in np.flatnonzero(sample.asked).tolist()
        if (first := firsts.setdefault((sample.strata[row], sample.places[row], groups[row]), row)) != row
    }
    table.refuse(repeated, "Delete the repeated rows. If one is a comment of its own, empty its check and draw.")


def _in_one_spelling(cells: Sequence[str], keys: Mapping[str, str]) -> list[str]:
    spellings = commonest_spellings(cells, keys)
    return [spellings[keys[cell]] for cell in cells]


def _groups(table: UserTable, by: Sequence[str], text_column: str | None) -> tuple[list[str], list[tuple[str, ...]]]:
    """Give the columns' names in the table, and each row's values in them. Letter case makes no new group."""
    columns: dict[str, list[str]] = {}
    for wanted in by:
        if (name := table.name_of(wanted)) is None:
            raise unknown_name("column for `by=`:", wanted, table.columns)
        if name == text_column or name.casefold() in _RESULT_COLUMNS:
            raise InputError(f"The column {name} has a role of its own. Copy it under another name for `by=`.")
        cells = [cell or "(empty)" for cell in table.columns[name]]
        columns[name] = _in_one_spelling(cells, {cell: cell.casefold() for cell in set(cells)})
    groups = list(zip(*columns.values(), strict=True)) or [()] * len(table)
    if (count := len(set(groups))) > MOST_GROUPS:
        raise InputError(f"`by=` makes {count:,} groups, and the limit is {MOST_GROUPS}. Name a coarser column.")
    return list(columns), groups
