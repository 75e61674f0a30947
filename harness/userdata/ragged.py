"""Rows of a text file with more or fewer cells than its header, where a cell may stand in the wrong column."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

from connectives.harness.userdata.cells import is_number, name_key


def misplaced(
    header: Sequence[str], rows: Sequence[Sequence[str]], required: Set[str], separator: str
) -> Iterator[tuple[dict[int, str], str]]:
    """Each kind of problem by the row's index, with its remedy. `required` holds the keys of columns' names."""
    width = len(header)
    if all(len(row) == width for row in rows):
        return
    columns = _Columns(rows, width)
    [(usual, _)] = columns.lengths.most_common(1)
    yield (
        {
            index: f"there are {len(row)} cells under a header of {width}"
            for index, row in enumerate(rows)
            if any(row[width:]) or (len(row) > max(width, usual) and columns.may_be_split(row))
        },
        f"Put a cell that contains {separator!r} in double quotation marks, or name the extra column.",
    )
    least = max((place + 1 for place, name in enumerate(header) if name_key(name) in required), default=0)
    yield (
        {
            index: f"there {'is only 1 cell' if len(row) == 1 else f'are only {len(row)} cells'} "
            f"under a header of {width}"
            for index, row in enumerate(rows)
            if len(row) < least or (len(row) < width and not (columns.in_place(row) or columns.ends_early(row, least)))
        },
        f"Cells may have shifted. Add the missing {separator!r}, also at the end of a row whose last cells are empty.",
    )


class _Columns:
    def __init__(self, rows: Sequence[Sequence[str]], width: int) -> None:
        self.others = len(rows) - 1
        self.lengths = Counter(map(len, rows))
        short = sum(count for length, count in self.lengths.items() if length < width)
        self.often_short = short >= max(3, len(rows) // 10)
        self.values = [Counter(row[place] for row in rows if place < len(row) and row[place]) for place in range(width)]
        self.filled = [values.total() for values in self.values]
        self.numeric = [bool(values) and all(map(is_number, values)) for values in self.values]

    def in_place(self, row: Sequence[str]) -> bool:
        """A lost separator joins two cells, and moves all that follow one column to the left."""
        last = max(place for place, cell in enumerate(row) if cell)
        if not any(self.filled[last + 1 :]):
            # No other row has anything there that could have moved.
            return not any(self._is_joined(row[place], place) for place in range(last))
        if self._belongs(row[last], last + 1, own=0):
            return False
        if self._belongs(row[last], last, own=1):
            return True
        if 1 < len(row) < len(self.values) - 1 and not self.lengths[len(row) + 1]:
            # It is not one separator short of any other row, but was broken off.
            return not any(self._is_joined(row[place], place) for place in range(last + 1))
        # The last cell may yet hold two, so this takes a typist who leaves the end off other rows too.
        habit = self.lengths[len(row)] > 1 or self.others < 3
        return habit and all(self._belongs(row[place], place, own=1) for place in range(last))

    def ends_early(self, row: Sequence[str], required: int) -> bool:
        """Where rows often stop at their last filled cell, free text may follow the last cell that is in place.

        Such a cell, as a label, shows that none before it has moved. Those must include the first `required`.
        """
        anchors = (place for place, cell in enumerate(row) if cell and self._belongs(cell, place, own=1))
        if not self.often_short or (free := max(anchors, default=-1) + 1) < max(required, 1):
            return False
        return not any(self._is_stray(row[place], place) for place in range(free, len(row)) if row[place])

    def _is_stray(self, cell: str, place: int) -> bool:
        """Whether it looks like the next column's, or stands alone among numbers or repeated values."""
        values = self.values[place]
        if self._belongs(cell, place + 1, own=0) or 2 * (len(values) - 1) < self.filled[place] - 1:
            return True
        return len(values) > 1 and all(is_number(value) for value in values if value != cell)

    def _is_joined(self, cell: str, place: int) -> bool:
        """Whether it is new to a column of repeated values, and is one of those followed by one of the next column."""
        values = self.values[place]
        if values[cell] > 1 or 2 * len(values) > self.filled[place]:
            return False
        cuts = (cut for cut, character in enumerate(cell) if character == " ")
        return any(cell[:cut] in values and cell[cut + 1 :] in self.values[place + 1] for cut in cuts)

    def may_be_split(self, row: Sequence[str]) -> bool:
        """A separator in a cell moves what follows to the right, unseen if the last column was to be empty."""
        last = max(place for place, cell in enumerate(row) if cell)
        return self.filled[last] <= self.others and not self._belongs(row[last], last, own=1)

    def _belongs(self, cell: str, place: int, own: int) -> bool:
        """Whether other rows have this value in the column, or only numbers, as this is."""
        return self.values[place][cell] > own or (self.numeric[place] and self.filled[place] > own and is_number(cell))
