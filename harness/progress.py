"""Show how far a long job is: as a bar in a terminal or a notebook, and otherwise as a log line now and then."""

import io
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import tqdm.auto

log = logging.getLogger(__name__)

Advance = Callable[[int], object]

SECONDS_BETWEEN_LINES: float = 30
_LINE = "{desc}: {percentage:.0f}% of {total:,} {unit}, about {remaining} left."


class _LogLines(io.TextIOBase):
    def write(self, text: str) -> int:
        if text.strip():
            log.info(text.strip())
        return len(text)


@contextmanager
def progress(total: int, name: str, unit: str) -> Iterator[Advance]:
    """Yield a function that counts finished work. `unit` is in the plural."""
    if _shows_bars():
        bar = tqdm.auto.tqdm(total=total, desc=name, unit=f" {unit}", delay=2, leave=False)
    else:
        # The last interval alone sets the pace: the start is spent on cached scores and on loading the model.
        pace = {"delay": SECONDS_BETWEEN_LINES, "mininterval": SECONDS_BETWEEN_LINES, "miniters": 1, "smoothing": 1}
        bar = tqdm.tqdm(
            total=total, desc=name, unit=unit, file=_LogLines(), bar_format=_LINE, leave=False, position=0, **pace
        )
    with bar:
        yield bar.update


def _shows_bars() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") or (sys.stderr is not None and sys.stderr.isatty())
