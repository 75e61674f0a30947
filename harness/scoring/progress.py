"""Show how far a long job is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm.auto import tqdm

Advance = Callable[[int], object]


@contextmanager
def progress(total: int, name: str, unit: str) -> Iterator[Advance]:
    with tqdm(total=total, desc=name, unit=unit, delay=2, leave=False, disable=None) as bar:
        yield bar.update
