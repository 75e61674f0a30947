"""People's labels: the column `label`, blind coding sheets, and how well the coders agree."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from connectives.errors import InputError
from connectives.files import atomic_path
from ..options import one_or_more
from ..stance.codebook import Codebook
from ..stance.comments import LABEL_ROLES
from ..tables.columns import DROP, clause_key, label_role, row_list
from ..tables.reading import Source, read_table
from ..tables.sheets import ReadOptions
from ..tables.table import UserTable, as_cell, quoted
from ..tables.writing import Columns, check_table_path, workbook_value, write_table
from .estimating import DROPPED, UNLABELLED, Flags, Numbers
from .labels import LabelSet, is_blank
from .options import SharesOptions
from .reading import CommentTable
from .sampling import fingerprint, random_key

log = logging.getLogger(__name__)

RESAMPLES = 1000  # for alpha's interval
_LONGEST_TEXT = 30_000  # which leaves room in a workbook's cell
_CODED = re.compile(r"coded_(\d\d?)", re.IGNORECASE)
_WIDTHS = {"key": 16, "claim": 30, "parent": 45, "comment": 80, "label": 16}
_USUAL_CODEBOOK = Codebook(
    {
        "support": "The writer is for the claim or target.",
        "attack": "The writer is against it.",
        "neutral": "The writer takes no side, or speaks of something else.",
    }
)


class Agreement(NamedTuple):
    """Krippendorff's alpha with its 95% interval, on the rows that at least two coders have labelled."""

    alpha: float
    low: float
    high: float
    rows: int


@dataclass(frozen=True)
class Coding:
    """What people have said of each row, as an index of `names`, `UNLABELLED` or `DROPPED`."""

    names: Sequence[str]
    column: str | None
    """The column that has the user's labels, or is to get them."""
    typed: Numbers
    """The labels in that column."""
    codes: Numbers
    """A column for each coder."""
    given: Numbers
    """The typed label, or else the label on which the coders agree."""
    labels: Numbers
    """The given label, or else the label of the row's copies."""

    @property
    def disputed(self) -> Flags:
        """The rows on which the coders differ, and which the column of labels has not settled."""
        return np.asarray((self.codes != UNLABELLED).any(axis=1) & (self.labels == UNLABELLED))

    def spelt(self, labels: Numbers) -> list[str | None]:
        words = {**dict(enumerate(self.names)), DROPPED: DROP, UNLABELLED: None}
        return [words[label] for label in labels.tolist()]

    def code_columns(self) -> Columns:
        """Give the coders' labels as the table keeps them."""
        return {f"coded_{number}": self.spelt(codes) for number, codes in enumerate(self.codes.T, 1)}

    @cached_property
    def agreement(self) -> Agreement:
        """The interval is a percentile bootstrap over the rows."""
        codes = self.codes[(self.codes != UNLABELLED).sum(axis=1) > 1]
        counts = (codes[:, :, None] == np.array([DROPPED, *range(len(self.names))])).sum(axis=1)
        if not len(counts) or np.isnan(alpha := _alpha(counts)):
            return Agreement(np.nan, np.nan, np.nan, len(counts))
        counts, random = counts[np.lexsort(counts.T)], np.random.default_rng(0)  # whatever the order of the rows
        resampled = [_alpha(random.choice(counts, len(counts))) for _ in range(RESAMPLES)]
        low, high = np.nanpercentile(resampled, [2.5, 97.5]).tolist()
        return Agreement(alpha, min(low, alpha), max(high, alpha), len(counts))


def _alpha(counts: Numbers) -> float:
    """Give alpha from how often each row got each label. It is NaN if only one label was used."""
    import krippendorff

    if np.count_nonzero(counts.any(axis=0)) < 2:
        return np.nan
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))


def read_coding(given: CommentTable, labels: LabelSet, reading: ReadOptions, options: SharesOptions) -> Coding:
    """Read the table's labels, the codes that it has kept, and the coding sheets."""
    table, copies = given.table, given.frame.copies
    column = label_column(given, labels)
    typed = labels.read(table, column) if column else np.full(len(table), UNLABELLED)
    numbers = [int(found[1]) for name in table.columns if given.own and (found := _CODED.fullmatch(name))]
    kept = (given.own.find(f"coded_{number + 1}") for number in range(max(numbers, default=0)))
    stored = [labels.read(table, name) if name else np.full(len(table), UNLABELLED) for name in kept]
    if given.other_claims:
        _refuse_other_claims(given, (np.array([typed, *stored]) != UNLABELLED).any(axis=0))
    sheets = _read_sheets(given, labels, one_or_more(options.codes), reading.encoding)
    codes = np.full((max(len(stored), len(sheets)), len(table)), UNLABELLED)
    codes[: len(stored)] = np.reshape(stored, (-1, len(table)))
    if sheets:  # They replace what the table has kept of the same rows, so that no coder counts twice.
        coded = (np.array(sheets) != UNLABELLED).any(axis=0)
        _refuse_lost_codes(table, codes, sheets, coded)
        codes[:, coded] = UNLABELLED
        codes[: len(sheets), coded] = np.array(sheets)[:, coded]
    coders, rows = np.nonzero(codes != UNLABELLED)
    agreed = _unanimous(rows, codes[coders, rows], len(table))
    own = np.where(typed == UNLABELLED, agreed, typed)
    settled = own.copy()
    for source in (given.sample.asked & (own != UNLABELLED), own != UNLABELLED):
        settled = np.where(settled == UNLABELLED, _unanimous(copies[source], own[source], len(table))[copies], settled)
    return Coding(labels.names, column, typed, codes.T, own, settled)


def _refuse_lost_codes(table: UserTable, kept: Numbers, sheets: Sequence[Numbers], coded: Flags) -> None:
    """Refuse sheets that may be only the latest of a round, and would take the place of another coder's labels."""
    is_lost = (kept != UNLABELLED).sum(axis=0) > len(sheets)
    if len(sheets) == 1:
        is_lost |= ((kept != UNLABELLED) & (kept != sheets[0])).any(axis=0)
    if rows := np.flatnonzero(is_lost & coded).tolist():
        raise InputError(
            f"{table.source} has codes from earlier sheets that would be lost ({row_list(table, rows)}). Give every "
            "coder's sheet together as `codes=`. To replace the earlier codes, delete the columns coded_1 and so on."
        )


def _unanimous(owners: Numbers, labels: Numbers, size: int) -> Numbers:
    """Give each of `size` owners its label, if it has any and they are all the same."""
    found = np.full(size, UNLABELLED)
    found[owners] = labels
    found[owners[found[owners] != labels]] = UNLABELLED
    return found


def label_column(given: CommentTable, labels: LabelSet) -> str | None:
    """Find the labels. A column of that name with none in it is about something else, unless rows are to be checked."""
    table = given.table
    if (role := label_role(table)) not in LABEL_ROLES:
        return None
    cells = [cell for cell in set(table[role]) if not is_blank(cell)]
    if not cells or role in table.roles or any(labels.find(cell) is not None for cell in cells):
        return table.name_of(role)
    if given.check_column or labels.mapping or "premise" not in table.layout:
        return table.name_of("label_2") or table.name_of(role)
    log.warning("%s: no %s is a stance. To use them, map them with `label=`.", table.source, role)
    return None


def _refuse_other_claims(given: CommentTable, labelled: Flags) -> None:
    source, claim = given.table.source, quoted(given.claims[0])
    if rows := [row for row in given.other_claims if labelled[row]]:
        raise InputError(
            f"{source} has labels for {quoted(given.other_claims[rows[0]])} ({row_list(given.table, rows)}), and they "
            f"say nothing of {claim}. Leave out `{given.side}=`, or start again from the comments without labels."
        )
    log.warning("%s names %s, but every row gets %s.", source, quoted(min(given.other_claims.values())), claim)


def _sheet_keys(given: CommentTable, rows: Sequence[int]) -> list[str]:
    """Give what a sheet knows these rows by. It changes with the claim and the text, and not with the rows' order."""
    claims = {claim: clause_key(claim) for claim in set(given.frame.claims)}
    return [f"k{random_key(claims[given.frame.claims[row]], given.fingerprints[row]) % 16**12:012x}" for row in rows]


def _read_sheet(source: Source, encoding: str) -> UserTable:
    return read_table(source, ReadOptions(encoding=encoding), [("key", "label")])


def _read_sheets(given: CommentTable, labels: LabelSet, sources: Sequence[Source], encoding: str) -> list[Numbers]:
    """Give each coder's labels for the table's rows."""
    files = [Path(one).expanduser().resolve() for one in sources if isinstance(one, str | Path)]
    if len(set(files)) < len(files):
        raise InputError("`codes=` names a file twice. Give one sheet for each coder.")
    rows = np.argsort(~given.sample.asked, kind="stable")[::-1].tolist() if sources else []
    places, coders = dict(zip(_sheet_keys(given, rows), rows, strict=True)), []  # The sample's row wins, or the first.
    for source in sources:
        sheet = _read_sheet(source, encoding)
        codes = labels.read(sheet, sheet.name_of("label") or "")
        found = np.array([places.get(key, -1) for key in sheet["key"]])
        if (found < 0).all():
            raise InputError(
                f"No row of {sheet.source} is in {given.table.source}. It is for other comments or claims."
            )
        if (codes == UNLABELLED).all():
            raise InputError(f"{sheet.source} has no labels. Give the copy that the coder has filled in and saved.")
        _refuse_parted_keys(given, sheet, found)
        if lost := np.flatnonzero((found < 0) & (codes != UNLABELLED)).tolist():
            log.warning("%s has comments that %s lacks: %s.", sheet.source, given.table.source, row_list(sheet, lost))
        used = (found >= 0) & (codes != UNLABELLED)
        coders.append(own := _unanimous(found[used], codes[used], len(given.table)))
        twice = np.flatnonzero(used & (own[found] == UNLABELLED)).tolist()
        sheet.refuse(dict.fromkeys(twice, "its key stands twice, with different labels"), "Delete one of the rows.")
    return coders


def _refuse_parted_keys(given: CommentTable, sheet: UserTable, found: Numbers) -> None:
    """Refuse a sheet in which a comment stands beside the key of another. `found` is each key's row in the table."""
    if given.text_column and (shown := sheet.optional("comment")):
        texts = {row: fingerprint(given.table.columns[given.text_column][row]) for row in found[found >= 0].tolist()}
        known = set(texts.values())
        parted = [
            place
            for place, (text, row) in enumerate(zip(map(fingerprint, shown), found.tolist(), strict=True))
            if text in known and texts.get(row, text) != text
        ]
        sheet.refuse(
            dict.fromkeys(parted, "the comment stands beside the key of another"),
            "Some columns were sorted without the others. Put each key, comment and label back into one row.",
        )


def check_sheet_path(path: Path, overwrite: bool) -> None:
    """Refuse, before the work is done, to replace anything but a coding sheet that nobody has filled in."""
    if path.is_file():
        try:
            sheet = _read_sheet(path, ReadOptions().encoding)
            is_unused = not any(any(cells) for name, cells in sheet.columns.items() if name not in [*_WIDTHS][:-1])
        except InputError:
            is_unused = False
        if not is_unused:
            raise InputError(f"{path} may hold labels that would be lost. Name another file for `coding_sheet=`.")
    check_table_path(path, overwrite)


def write_sheet(path: Path, given: CommentTable, coding: Coding, codebook: Codebook | None) -> None:
    """Write the sample's rows that lack a label or, once all have one, the whole sample for a further coder."""
    table, asked = given.table, given.sample.asked & given.frame.is_comment
    if given.text_column is None:
        raise InputError('A coding sheet needs the comments. Name their column with `column={"premise": "NAME"}`.')
    if not asked.any():
        raise InputError(f"{table.source} has no sample to code. Draw one with `check=`, or mark rows as sample.")
    waiting = asked & (coding.labels == UNLABELLED) & ~coding.disputed
    listed = np.flatnonzero(waiting if waiting.any() else asked).tolist()
    keys = dict(sorted(zip(_sheet_keys(given, listed), listed, strict=True)))  # which shuffles them
    columns = {"key": list(keys), "claim": [given.frame.claims[row] for row in keys.values()]}
    for name, column in (("parent", table.name_of("parent")), ("comment", given.text_column)):
        if column:
            columns[name] = [_readable(table.originals[column][row]) for row in keys.values()]
    columns["label"] = [""] * len(keys)
    check_sheet_path(path, overwrite=True)
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, columns, coding.names, codebook or _USUAL_CODEBOOK)
    else:
        write_table(path, columns)


def _readable(value: object) -> str:
    text = "" if (cell := as_cell(value)) is None else str(cell)
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]} [The rest is too long for this sheet.]"


def _write_workbook(path: Path, columns: Columns, names: Sequence[str], codebook: Codebook) -> None:
    import openpyxl
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    entries = [(name, codebook.labels.get(name, "")) for name in names]
    entries += [(DROP, "Type this for a row that is no comment, such as spam. It is left out of the shares.")]
    entries += [("Instructions", codebook.instructions)] if codebook.instructions else []
    entries += [(f"Example of {one.label}", _readable(one.text)) for one in codebook.examples]
    guide = dict(zip(("name", "definition"), zip(*entries, strict=True), strict=True))
    for title, content in (("comments", columns), ("codebook", guide)):
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "A2"
        for place, (name, cells) in enumerate(content.items(), 1):
            sheet.column_dimensions[get_column_letter(place)].width = _WIDTHS.get(name, 90 if place > 1 else 24)
            for number, text in enumerate([name, *cells], 1):
                cell = sheet.cell(number, place, workbook_value(text) or None)
                cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=number == 1)
                if text:
                    cell.data_type = "s"  # openpyxl makes a formula of text that begins with "=".
    # A list in the rule itself survives more programs, but holds no comma or quotation mark, and 255 characters.
    is_plain = len(inline := ",".join(names)) < 250 and '"' not in inline and inline.count(",") == len(names) - 1
    choices = f'"{inline}"' if is_plain else f"codebook!$A$2:$A${len(names) + 1}"
    letter, rule = get_column_letter(len(columns)), DataValidation("list", formula1=choices, allow_blank=True)
    rule.add(f"{letter}2:{letter}{len(columns['key']) + 1}")
    workbook["comments"].add_data_validation(rule)
    with atomic_path(path) as temporary:
        workbook.save(temporary)
