"""Show how far a long job is: as a bar in a terminal or a notebook, and otherwise as a log line now and then."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic

from tqdm.auto import tqdm

log = logging.getLogger(__name__)

Advance = Callable[[int], object]

_SECONDS_BETWEEN_LINES = 30


@dataclass
class _Job:
    """One or several calls of `progress`, which share a clock and a count."""

    calls: int = 1
    sizes: list[int] = field(default_factory=list)
    done: int = 0
    spoke: float = 0
    marks: list[tuple[float, int]] = field(default_factory=list)
    """The time and the count, at most once a second."""

    def begin(self, size: int) -> None:
        if not self.sizes:
            self.spoke = monotonic()
            self.marks.append((self.spoke, 0))
        self.done = sum(self.sizes)
        self.sizes.append(size)

    def advance(self, count: int, name: str, unit: str) -> None:
        self.done += count
        now = monotonic()
        if now - self.spoke >= _SECONDS_BETWEEN_LINES:
            self.spoke = now
            self._say(now, name, unit)
        if now - self.marks[-1][0] >= 1:
            self.marks.append((now, self.done))

    def _say(self, now: float, name: str, unit: str) -> None:
        # Calls that have not begun are taken to be like those that have.
        total = round(sum(self.sizes) * max(1, self.calls / len(self.sizes)))
        # The later half sets the pace: the start is spent on cached scores and on loading the model.
        then, before = self.marks[len(self.marks) // 2]
        if before < self.done < total:
            left = _duration((total - self.done) * (now - then) / (self.done - before))
            of = f"{'about ' * (self.calls > len(self.sizes))}{total:,} {unit}{'es' if unit.endswith('s') else 's'}"
            log.info("%s: %d%% of %s, about %s left.", name, 100 * self.done // total, of, left)


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def one_job(calls: int) -> Iterator[None]:
    """Count the next so many calls of `progress`, such as those of `Scorer.read`, as one job with one time left.

    Inside another, its calls take the place of one of the outer job's.
    """
    job = _job.get() or _Job()
    job.calls = max(job.calls, len(job.sizes) + 1) + calls - 1
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)


@contextmanager
def progress(total: int, name: str, unit: str) -> Iterator[Advance]:
    job = _job.get() or _Job()
    job.begin(total)
    if not _shows_bars():
        yield lambda count: job.advance(count, name, unit)
        return
    if job.calls > 1:
        name += f" ({len(job.sizes)}/{max(job.calls, len(job.sizes))})"
    with tqdm(total=total, desc=name, unit=unit, delay=2, leave=False) as bar:
        yield bar.update


def _shows_bars() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") or (sys.stderr is not None and sys.stderr.isatty())


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
