"""The accuracies on parts of the items: those on which people were surer, and each genre."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from connectives.harness.results.store import Row
from connectives.harness.tasks.choice.metrics import TIE, Grid, accuracies, likeliest

_SHARES = (0.5, 0.75, 0.9)
_MOST_GENRES = 50


def by_part(rows: Sequence[Row], grid: Grid) -> dict[str, dict[str, float]]:
    """With the calibration of all items, since a part is chosen by looking at people's answers."""
    raw, calibrated = likeliest(grid.log_probs), likeliest(grid.calibrated)
    names = ("accuracy", "balanced_accuracy", "calibrated_accuracy", "calibrated_balanced_accuracy")
    statistics = (*accuracies(grid, lambda _: raw), *accuracies(grid, lambda _: calibrated))
    return {
        part: {"rows": int(kept.sum())}
        | {
            name: float(one.of_weights(kept[None].astype(float))[0])
            for name, one in zip(names, statistics, strict=True)
        }
        for part, kept in _parts(rows, grid)
        if not kept.all() and (grid.answers[kept] != TIE).any()
    }


def _parts(rows: Sequence[Row], grid: Grid) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    top = grid.people.max(axis=1)
    if grid.measure == "counts":
        yield from ((f"top share at least {level:.0%}", top >= level) for level in _SHARES)
    if grid.measure == "ratings" and (span := float(np.ptp(top))):
        step = 10.0 ** math.ceil(math.log10(span / 10))  # 1 on a scale to 7 or to 10, and 10 on one to 100
        for multiple in range(math.ceil(top.min() / step), math.floor(top.max() / step) + 1):
            yield f"top rating at least {multiple * step:g}", top >= multiple * step - 1e-9 * step
    genres = np.array([row.get("genre") or "" for row in rows])
    if len(names := sorted(set(genres.tolist()) - {""})) <= _MOST_GENRES:
        yield from ((f"genre {name}", genres == name) for name in names)
