"""Whether one result is better than another."""

import logging
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from connectives.errors import InputError, unknown_name
from connectives.harness.results.result import FEWEST_GROUPS, Result, labels
from connectives.harness.results.statistics import Difference, estimates, paired_test
from connectives.harness.results.store import load_rows
from connectives.harness.tasks.registry import checked_results, task_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Side:
    folder: Path
    result: Result
    name: str
    own_rows: list[Any] | None = None
    """Those of a baseline, which are not stored."""

    def rows(self) -> list[Any]:
        if self.own_rows is not None:
            return self.own_rows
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
    metric = metric or task.metrics.fair_to([one, other]) or one.headline
    if metric in one.biased + other.biased:
        log.warning("Unequal token counts bias %s, so this test says little about the models.", metric)
    ours, theirs = (task.statistics(side) for side in rows)
    if metric not in ours or metric not in theirs:
        raise unknown_name("metric", metric, [name for name in ours if name in theirs])
    for side, statistics in ((first, ours), (second, theirs)):
        if (
            metric not in side.result.metrics
            or abs(statistics[metric].value - side.result.metrics[metric].value) > 1e-6
        ):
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
    task, result = task_of(side.result), side.result
    if name not in result.baselines or (rows := task.baseline_rows(name, result, side.rows())) is None:
        return None
    metrics = estimates(task.statistics(rows), task.groups(result.interval_unit, rows), seed=0)
    own = replace(
        result, models=[name], recipe=None, variant="", metrics=metrics, signature=f"{name}|{result.test_set}"
    )
    return Side(side.folder, own, own.name, rows)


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
