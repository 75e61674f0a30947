"""Find the row that names the columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import as_cell, as_text, name_key, quoted

# How far down a header is looked for.
HEADER_ROWS = 100

Layout = tuple[str, ...]


class NoHeaderError(InputError):
    """No row names the columns of any layout."""


def reads_like_a_row(name: str) -> bool:
    """Whether the only column's header is more likely its first text."""
    return len(name.split()) > 3 or name.endswith((".", "!"))


class HeaderSearch:
    """Tries rows as the header, and remembers the nearest miss for the error message."""

    def __init__(self, layouts: Sequence[Layout], names: Mapping[str, str]) -> None:
        self.layouts = layouts
        self.names = names
        self.nearest: list[str] = []
        self.nearness = (0, 0)

    def anew(self) -> "HeaderSearch":
        """The same search for another file."""
        return HeaderSearch(self.layouts, self.names)

    def layout_of(self, row: Iterable[Any]) -> Layout | None:
        """The first layout whose columns this row names."""
        cells = [text for cell in row if (text := as_text(as_cell(cell)))]
        if not cells:
            return None
        keys = set(map(name_key, cells))
        for layout in self.layouts:
            found = sum(name_key(self.names.get(role, role)) in keys for role in layout)
            if found == len(layout):
                return layout
            # Among equal misses the first row of several cells is likeliest to be the header.
            if (nearness := (found, min(len(cells), 2))) > self.nearness:
                self.nearest, self.nearness = cells, nearness
        return None

    def error(self, source: str) -> InputError:
        if not self.nearest:
            return NoHeaderError(f"{source} is empty.")
        wanted = "; or ".join(", ".join(self.names.get(role) or role for role in layout) for layout in self.layouts)
        return NoHeaderError(
            f"{source} needs a header row with the columns: {wanted}. "
            f"The nearest row has: {', '.join(map(quoted, self.nearest[:20]))}. "
            'Rename the columns, or map them with `column={"ROLE": "NAME"}`.'
        )
