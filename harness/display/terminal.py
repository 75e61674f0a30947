"""Plain tables for the terminal."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"[-+−]?\d.*|-?")


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns, with numbers to the right. Control characters in users' text become spaces."""
    cells = [[re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(cell)) for cell in row] for row in (header, *rows)]
    columns = list(zip(*cells, strict=True))
    widths = [max(map(len, column)) for column in columns]
    aligners = [str.rjust if all(map(_NUMBER.fullmatch, column[1:])) else str.ljust for column in columns]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(align(cell, width) for cell, width, align in zip(row, widths, aligners, strict=True)).rstrip()
        for row in cells
    )
