"""Whether one result is better than another."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from connectives.errors import InputError, unknown_name
from ..results.result import FEWEST_GROUPS, Result, labels
from ..results.statistics import Difference, Statistic, estimates, paired_test
from ..results.store import load_rows
from .registry import checked_results, task_of


@dataclass(frozen=True)
class Side:
    folder: Path
    result: Result
    name: str
    statistics: dict[str, Statistic] | None = None
    """Those of a baseline, whose answers are not stored."""

    def rows(self) -> list[Any]:
        if (rows := load_rows(self.folder, self.result, task_of(self.result).row_type)) is None:
            raise InputError(
                f"{self.folder} has no rows file for {self.result.name}, and a paired test needs the rows."
            )
        return sorted(rows, key=lambda row: row["id"])


def compare(first: Side, second: Side, metric: str | None = None, seed: int = 0) -> tuple[str, Difference]:
    """The paired bootstrap test, by default of a headline metric that is fair to both."""
    one, other = first.result, second.result
    rows, task = (first.rows(), second.rows()), task_of(one)
    identity = ("id", "label", "claim", "premise", "masked")
    items = [[[row.get(key) for key in identity] for row in side] for side in rows]
    if items[0] != items[1]:
        raise InputError(
            f"{one.name} and {other.name} do not have the same test rows. Use the same data, `limit=` and `seed=`."
        )
    resampled = task.groups(one.interval_unit, rows[0])
    if (count := len(set(resampled))) < FEWEST_GROUPS:
        raise InputError(
            f"A bootstrap over {count} {one.interval_unit}s means nothing, and {FEWEST_GROUPS} is the least. "
            "Add rows, raise `limit=`, or put more rows in test with a split column."
        )
    ours, theirs = (side.statistics or task.statistics(own) for side, own in zip((first, second), rows, strict=True))
    metric = metric or task.metrics.fair_to([one, other])
    sound = [
        name for name in one.shown if task.metrics.compares(name, [one, other]) and name in ours and name in theirs
    ]
    if metric is None or (metric not in sound and metric in one.metrics and metric in other.metrics):
        raise InputError(
            f"{metric or 'The headline'} is not sound for both {first.name} and {second.name}: token counts differ, "
            f"or one answer is far commoner than the rest. Give `metric=` as one of: {', '.join(sound) or 'none'}."
        )
    if metric not in sound:
        raise unknown_name("metric", metric, sound)
    for side, statistics in ((first, ours), (second, theirs)):
        if abs(statistics[metric].value - side.result.metrics[metric].value) > 1e-6:
            raise InputError(
                f"The rows of {side.name} do not give its {metric}. Restore the run, or run the evaluation again."
            )
    task.check_comparable(metric, *rows)
    return metric, paired_test(ours[metric], theirs[metric], resampled, seed)


def matching(folder: Path, text: str) -> list[Side]:
    """The results with rows whose name has the text."""
    results = [result for result in checked_results(folder) if result.rows_file]
    named = [(label.name, one) for label, one in zip(labels(results), results, strict=True)]
    # A recipe's own name comes first, so that "best" does not find its premise-only baseline too.
    exact = [(name, one) for name, one in named if text.lower() == one.recipe]
    partly = [(name, one) for name, one in named if text.lower() in name.lower() or [text] == one.models]
    found = [Side(folder, one, name) for name, one in exact or partly]
    if not found:
        one_of_each = {one.test_set: Side(folder, one, name) for name, one in named}
        found = [baseline for side in one_of_each.values() if (baseline := _baseline(side, text.lower()))]
    if not found:
        raise InputError(f"No result in {folder} has {text!r} in its name: {', '.join(name for name, _ in named)}.")
    return found


def _baseline(side: Side, name: str) -> Side | None:
    """One of the baselines that a result holds, as a result of its own."""
    task, result, rows = task_of(side.result), side.result, side.rows()
    if name not in result.baselines or not (statistics := task.baseline_statistics(name, result, rows)):
        return None
    metrics = estimates(statistics, task.groups(result.interval_unit, rows), seed=0)
    own = replace(
        result, models=[name], recipe=None, variant="", metrics=metrics, signature=f"{name}|{result.test_set}"
    )
    return Side(side.folder, own, own.name, statistics)


def comparable(firsts: list[Side], seconds: list[Side]) -> list[tuple[Side, Side]]:
    """Each two different results on the same test rows, once."""
    pairs: dict[frozenset[tuple[Path, str]], tuple[Side, Side]] = {}
    for one, two in product(firsts, seconds):
        key = frozenset((side.folder, side.result.signature) for side in (one, two))
        if one.result.test_set == two.result.test_set and len(key) == 2:
            pairs.setdefault(key, (one, two))
    if not pairs:
        names = ", ".join(dict.fromkeys(side.result.name for side in firsts + seconds))
        if len({(side.folder, side.result.signature) for side in firsts + seconds}) == 1:
            raise InputError(f"Both sides are {names}. Name another run, or another result with `second=`.")
        raise InputError(
            f"These results do not have the same test rows: {names}. Use one task, and the same `limit=`, `folds=` "
            "and `seed=`. An unsplit table is split only if something trains, so evaluate both in one run."
        )
    return list(pairs.values())
