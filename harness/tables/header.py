"""Which row of a table is its header, and which column holds its texts. Every command asks here.

The header is the first row that names the columns, unless it lies among rows like itself. A table that needs only a
text may also have other names, or no header. Where a file allows two readings, the user is asked.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import islice
from typing import Any, NamedTuple

from connectives.errors import InputError
from connectives.text import MASK, words
from .table import Layout, as_cell, as_text, is_number, name_key, quoted

# How far down a header is looked for.
HEADER_ROWS = 100
_SAMPLE = 1000

# The roles whose column may have another name: a comment, a text with a gap, and a running text.
TEXT_ROLES = ("premise", "masked", "text")
_TEXTS = ("text", "comment", "tweet", "sentence", "body", "content", "response", "message", "post", "review")
TEXT_NAMES = (*_TEXTS, *(f"{name}s" for name in _TEXTS), "feedback", "opinion")
_OTHER_ROLES = ("claim", "target", "topic", "label", "stance", "split", "id", "group", "source", "url")
_ADDED = ("prediction", "check", "draw", "skipped", "provenance")  # by `predict`
_NO_TEXTS = (*_OTHER_ROLES, *_ADDED, "parent", "name", "author", "user", "username", "date", "time", "timestamp")

GAP = re.compile(rf"{re.escape(MASK)}|_{{3,}}", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!…。！][\"”’)]*$")
_IDENTIFIER = re.compile(r"[A-Za-z]+(_\w+|\d+)|column \d+")
_ID_NAME = re.compile(r"\w+(Id|[ _]?ID|[ _]id)")
_FIGURES = re.compile(r"\W*\d[\W\dTZAPM]*")  # a number, a date or a time

Row = Sequence[str]


class NoHeaderError(InputError):
    """No row names the columns of any layout."""


class Sign(IntEnum):
    """What shows where a table starts, from the surest sign to none."""

    COLUMNS = 0  # The row names several of a layout's columns,
    COLUMN = 1  # or one, beside other cells.
    NAMES = 2  # It has names of its own.
    LONE_COLUMN = 3  # It names one, and has no other cell. So may a title.
    NO_HEADER = 4  # It is the first row of data.
    UNCLEAR = 5


class Start(NamedTuple):
    sign: Sign
    row: int
    """An index."""


class HeaderSearch:
    """Finds the header that has the columns of one of `layouts`. `names` are the user's names for roles."""

    def __init__(self, layouts: Sequence[Layout], names: Mapping[str, str]) -> None:
        self.layouts = layouts
        self.text_roles = [role for role in TEXT_ROLES if any(role in layout for layout in layouts)]
        # `column={"comment": "Body"}` means the text too, whatever this command calls it.
        texts = [name for role, name in names.items() if name and role in TEXT_NAMES]
        self.names = {**{role: name for name in texts for role in self.text_roles}, **names}

    def start(self, head: Iterable[Sequence[Any]]) -> Start | None:
        """Find where a table starts among the first rows of a file. Whatever stands above is a title."""
        rows = [[as_text(as_cell(cell)) for cell in row] for row in head]
        if not (filled := [index for index, row in enumerate(rows[:HEADER_ROWS]) if any(row)]):
            return None
        found, doubtful = [], False
        for index in filled:
            if not (named := self.named(rows[index])):
                continue
            if self._is_data(rows[index], rows[:index], named):
                doubtful = True
            else:
                lone = Sign.LONE_COLUMN if _width(rows[index]) == 1 else Sign.COLUMN
                found.append(Start(Sign.COLUMNS if len(named) > 1 else lone, index))
        widths = sorted(_width(rows[index]) for index in filled)
        usual = widths[len(widths) // 2]
        full, top = (next(i for i in filled if _width(rows[i]) >= least) for least in (usual, min(usual, 2)))
        found += [Start(Sign.NAMES, index) for index in (full, top) if _has_names(rows[index], rows[index + 1 :])][:1]
        if found:
            return min(found)
        # A header has no gap, and is no sentence. Nothing is lost if it is mined.
        if "masked" in self.text_roles or not self.text_roles:
            is_data = any(map(GAP.search, rows[top]))
        else:
            is_sure = top == filled[0] and not doubtful and any(map(_is_value, rows[top]))
            is_data = is_sure or self.text_roles == ["text"]
        return Start(Sign.NO_HEADER if is_data else Sign.UNCLEAR, top)

    def check(self, source: str, start: Start, row: Sequence[Any]) -> None:
        """Refuse a first `row` that would be lost if it were a comment, and be counted if it were a header."""
        if start.sign == Sign.UNCLEAR and ("premise",) in self.layouts:
            cells = [text for cell in row if (text := as_text(as_cell(cell)))]
            raise NoHeaderError(
                f"{source} starts with {', '.join(map(quoted, cells[:20]))}, which may be a header or a comment. "
                'If it is the header, name the comments\' column with `column={"premise": "NAME"}`. '
                "If not, put a row above it, with the word comment over the comments."
            )

    def doubt(self, start: Start, rows: Sequence[Row]) -> int:
        """Rate a workbook's sheet: 0 if it names a layout's columns, 1 if it fits one all the same, and 2 if not."""
        try:
            self.match("", rows[start.row], rows[start.row :])
        except InputError as error:
            if isinstance(error, NoHeaderError):
                return 2
        return 0 if start.sign in (Sign.COLUMNS, Sign.COLUMN, Sign.LONE_COLUMN) else 1

    def named(self, row: Row) -> set[str]:
        """The keys of the row's cells that name a layout's columns. Its text may go unnamed."""
        keys, best = set(map(name_key, filter(None, row))), set[str]()
        for layout in self.layouts:
            named = {role: keys & self._keys(role) for role in layout}
            if all(cells for role, cells in named.items() if role not in TEXT_ROLES):
                best = max(best, {min(cells) for cells in named.values() if cells}, key=len)
        return best

    def _keys(self, role: str) -> set[str]:
        others = (*TEXT_NAMES, "premise") if role in TEXT_ROLES else ()
        return {name_key(name) for name in (role, self.names.get(role), *others) if name}

    def _is_data(self, row: Row, above: Sequence[Row], named: set[str]) -> bool:
        """Whether a cell such as `comment` is a value, because its row is like others or holds other values."""
        if not self.text_roles or named & (set(map(name_key, self.names.values())) - set(TEXT_NAMES)):
            return False
        if not (rivals := [other for other in above if _width(other) >= _width(row)]):
            return len(named) == 1 and any(map(is_number, row)) and any(map(_SENTENCE_END.search, row))
        if any(map(_is_value, row)):
            return True
        # A title as wide as its table is short, or is set apart by an empty row.
        is_title = _width(row) == 1 and len(rivals) < 3 and not any(_is_value(cell) for one in rivals for cell in one)
        return len(named) == 1 and any(above[-1]) and not is_title

    def match(self, source: str, header: Row, rows: Sequence[Row]) -> tuple[Layout, dict[str, str]]:
        """Give the table's layout, and the name of each column that is not called as its role is.

        Layouts with columns that the user names go first, and those whose text must be looked for go last.
        """
        keys = set(map(name_key, filter(None, header)))
        # A name that this table lacks may be another table's.
        names = {role: name for role, name in self.names.items() if not name or name_key(name) in keys}
        layouts = sorted(self.layouts, key=lambda layout: -sum(bool(names.get(role)) for role in layout))
        # A column called text is no surer than one called comment.
        lacking = {
            layout: [
                role
                for role in layout
                if name_key(names.get(role, role)) not in keys or (role in TEXT_NAMES and role not in names)
            ]
            for layout in layouts
        }
        taken = {name_key(name or role) for role, name in names.items()}
        free = {
            name or f"column {place + 1}": list(
                islice((row[place] for row in rows if place < len(row) and row[place]), _SAMPLE)
            )
            for place, name in enumerate(header if all(lacking.values()) else ())
            if name_key(name) not in taken
        }
        for layout in sorted(layouts, key=lambda layout: len(lacking[layout])):
            if not (missing := lacking[layout]):
                return layout, names
            if missing[0] in TEXT_ROLES and not missing[1:] and (texts := _texts(free, missing[0])):
                if texts[1:]:
                    raise InputError(
                        f"{source} has several columns that may hold the texts: {', '.join(map(quoted, texts))}. "
                        + (
                            f'Choose one, as in `column={{"{missing[0]}": "{texts[0]}"}}`.'
                            if keys
                            else "Put a header row above them, with the word text over the right one."
                        )
                    )
                return layout, names | {missing[0]: texts[0]}
        raise self._no_layout(source, header if keys else rows[0])

    def _no_layout(self, source: str, row: Row) -> InputError:
        wanted = "; or ".join(", ".join(self.names.get(role) or role for role in layout) for layout in self.layouts)
        gap = f" (a masked text has {MASK} or ___ in it)" if "masked" in self.text_roles else ""
        return NoHeaderError(
            f"{source} needs a header row with the columns: {wanted}{gap}. "
            f"The nearest row has: {', '.join(map(quoted, list(filter(None, row))[:20]))}. "
            'Rename the columns, or map them with `column={"ROLE": "NAME"}`.'
        )


def _width(row: Row) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    """Whether a cell is a number or a sentence, as no column's name is."""
    return is_number(cell) or bool(_SENTENCE_END.search(cell))


def is_usual_start(cell: str) -> bool:
    """Whether a line that begins with this and a separator is a table's, even if a space follows as in prose."""
    return is_number(cell) or name_key(cell) in (*_NO_TEXTS, *TEXT_NAMES)


def _has_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row is a header: it has a usual name, or only identifiers, or a word above a column of numbers."""
    if any(_FIGURES.fullmatch(cell) or GAP.search(cell) for cell in row):
        return False
    cells = list(filter(None, row))
    if all(map(_IDENTIFIER.fullmatch, cells)):
        return True
    for place, name in enumerate(row if cells[1:] else ()):
        column = [other[place] for other in below if place < len(other) and other[place]]
        above_numbers = name and column and all(map(_FIGURES.fullmatch, column))
        if above_numbers or name_key(name) in _NO_TEXTS or _ID_NAME.fullmatch(name):
            return True
    return False


def _texts(columns: Mapping[str, Sequence[str]], role: str) -> list[str]:
    """The columns that may hold the texts: those with gaps, or else with a text's name, or else with sentences."""
    if role == "masked":
        return [name for name, cells in columns.items() if any(map(GAP.search, cells))]
    lengths = {
        name: [sum(any(map(str.isalpha, word)) for word in words(cell[:200])) for cell in cells]
        for name, cells in columns.items()
        if name_key(name) not in _NO_TEXTS
    }
    longest = {name: max(counts, default=0) for name, counts in lengths.items()}
    named = [name for name in lengths if name_key(name) in (*TEXT_NAMES, "premise")]
    named = [name for name in named if longest[name] > 1] or [name for name in named if longest[name]] or named
    if any(longest[name] > 1 for name in named) or len(columns) == 1:
        return named or list(lengths)
    prose = [name for name, counts in lengths.items() if 10 * sum(count > 2 for count in counts) > len(counts)]
    return list(dict.fromkeys(named + prose)) or [name for name in lengths if longest[name] > 1]
