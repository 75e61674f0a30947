"""Show how far a long job is: as a bar in a terminal or a notebook, and otherwise as a log line now and then."""

import io
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

import tqdm.auto

log = logging.getLogger(__name__)

Advance = Callable[[int], object]

SECONDS_BETWEEN_LINES: float = 30
LONG_JOB_SECONDS: float = 30 * 60
SECONDS_TO_ESTIMATE: float = 5
_LINE = "{desc}: {percentage:.0f}% of {total:,} {unit}, about {remaining} left."
_WHOLE_BAR = "{l_bar}{bar}| of {total:,}{unit}, about {remaining} left"

_job: ContextVar["_WholeJob | None"] = ContextVar("job", default=None)
_advice: ContextVar[str | None] = ContextVar("advice", default=None)


class _LogLines(io.TextIOBase):
    def write(self, text: str) -> int:
        if text.strip():
            log.info(text.strip())
        return len(text)


@contextmanager
def progress(total: int, name: str, unit: str) -> Iterator[Advance]:
    """Yield a function that counts finished work. `unit` is in the plural. Inside `whole_job` it shows nothing."""
    if _job.get():
        yield lambda _: None
        return
    with _bar(total, name, unit) as bar:
        yield bar.update


@contextmanager
def whole_job(multiplications: float, items: int, unit: str) -> Iterator[None]:
    """Show one bar for all that local models compute inside it, which is about so many multiplications.

    A large model's token so counts for more than a small model's, and cached scores count for nothing.
    """
    with ExitStack() as cleanup:
        cleanup.callback(_job.reset, _job.set(_WholeJob(multiplications, items, unit, cleanup)))
        yield


def count_computed(multiplications: float) -> None:
    """Advance the bar of any whole job."""
    if job := _job.get():
        job.advance(multiplications)


@contextmanager
def advice_if_long(advice: str | None) -> Iterator[None]:
    """Have a whole job give this advice as soon as it is known to take over half an hour."""
    before = _advice.set(advice)
    try:
        yield
    finally:
        _advice.reset(before)


class _WholeJob:
    def __init__(self, total: float, items: int, unit: str, cleanup: ExitStack) -> None:
        self._total, self._items, self._unit, self._cleanup = total, items, unit, cleanup
        self._done, self._start, self._advice = 0.0, 0.0, _advice.get()
        self._bar: tqdm.tqdm | None = None

    def advance(self, multiplications: float) -> None:
        if self._bar is None:  # the clock starts after the first batch, which waits for a model to download and load
            self._bar = self._cleanup.enter_context(_bar(self._items, "Scoring", self._unit, whole=True))
            self._total, self._start = self._total - multiplications, time.monotonic()
            return
        self._done += multiplications
        share, seconds = self._done / max(self._total, self._done), time.monotonic() - self._start
        left = seconds * (1 - share) / share
        if self._advice and seconds >= SECONDS_TO_ESTIMATE and left > LONG_JOB_SECONDS:
            duration = f"{left / 3600:.1f} hours" if left > 5400 else f"{left / 60:.0f} minutes"
            self._bar.clear()
            log.warning("This will take about %s. %s", duration, self._advice)
            self._advice = None
        self._bar.update(min(share, 0.999) * self._items - self._bar.n)  # the total is an estimate


def _bar(total: int, name: str, unit: str, whole: bool = False) -> tqdm.tqdm:
    if _shows_bars():
        style = {"bar_format": _WHOLE_BAR, "smoothing": 0, "miniters": 0} if whole else {}
        return tqdm.auto.tqdm(total=total, desc=name, unit=f" {unit}", delay=2, leave=False, **style)
    # For one model, the last interval alone sets the pace: the start is spent on cached scores and on loading.
    pace = {"delay": SECONDS_BETWEEN_LINES, "mininterval": SECONDS_BETWEEN_LINES, "miniters": 0, "smoothing": not whole}
    return tqdm.tqdm(
        total=total, desc=name, unit=unit, file=_LogLines(), bar_format=_LINE, leave=False, position=0, **pace
    )


def _shows_bars() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") or (sys.stderr is not None and sys.stderr.isatty())
