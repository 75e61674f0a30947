"""Whether one result is better than another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from connectives.errors import InputError, unknown_name
from ..results.result import FEWEST_GROUPS, Result
from ..results.statistics import TEST_SAMPLES, Difference, Statistic, difference_of, estimates, paired_test
from ..results.store import Row, load_rows
from .registry import task_of
from .suite import ALL, ENGLISH, SCORES, scaled_samples, suite_runs


@dataclass(frozen=True)
class Side:
    """One result in a comparison."""

    folder: Path | str
    """Its run's folder, or what a run in memory is called."""
    result: Result
    name: str
    statistics: dict[str, Statistic] | None = None
    """A baseline's statistics, since its answers are not stored."""
    in_memory: Sequence[Row] | None = None
    """Its rows, if they need not be read."""

    def rows(self) -> list[Any]:
        if (rows := self.in_memory or load_rows(self.folder, self.result, task_of(self.result).row_type)) is None:
            raise InputError(
                f"{self.folder} has no rows file for {self.result.name}, and a paired test needs the rows."
            )
        return sorted(rows, key=lambda row: row["id"])


@dataclass(frozen=True)
class Comparison:
    """A paired test of the first minus the second."""

    first: str
    second: str
    metric: str
    first_value: float
    second_value: float
    difference: float
    low: float
    high: float
    p: float
    resampled: str


def comparisons(firsts: list[Side], seconds: list[Side], metric: str | None, seed: int) -> Iterator[Comparison]:
    """Test each two different results on the same test rows or, for a score of the suite, each two runs of it."""
    if metric in SCORES:
        yield from _suite_comparisons(firsts, seconds, metric, seed)
        return
    for first, second in _comparable(firsts, seconds):
        tested, test = compare(first, second, metric, seed)
        values = first.result.metrics[tested].value, second.result.metrics[tested].value
        yield Comparison(*_names(first, second), tested, *values, *test, first.result.interval_unit)


def _names(first: Side, second: Side) -> tuple[str, str]:
    if first.folder == second.folder:
        return first.name, second.name
    return f"{first.folder}: {first.name}", f"{second.folder}: {second.name}"


def _paired_rows(first: Side, second: Side) -> tuple[list[Any], list[Any]]:
    rows, identity = (first.rows(), second.rows()), ("id", "label", "claim", "premise", "masked")
    items = [[[row.get(key) for key in identity] for row in side] for side in rows]
    if items[0] != items[1]:
        raise InputError(
            f"{first.result.name} and {second.result.name} do not have the same test rows. Use the same data, "
            "`limit=` and `seed=`."
        )
    return rows


def compare(first: Side, second: Side, metric: str | None = None, seed: int = 0) -> tuple[str, Difference]:
    """The paired bootstrap test, by default of a headline metric that is fair to both."""
    one, other = first.result, second.result
    rows, task = _paired_rows(first, second), task_of(one)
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


def _suite_comparisons(firsts: list[Side], seconds: list[Side], score: str, seed: int) -> Iterator[Comparison]:
    done = set()
    for one, two in product(_suites(firsts, score), _suites(seconds, score)):
        key = frozenset((run[0].folder, run[0].result.suite and run[0].result.suite.run) for run in (one, two))
        if len(key) < 2 or key in done or _benchmark(one) != _benchmark(two):
            continue
        done.add(key)
        by_task = [
            [
                scaled_samples(side.result, rows, TEST_SAMPLES, seed)
                for side, rows in zip(sides, _paired_rows(*sides), strict=True)
            ]
            for sides in zip(one, two, strict=True)
        ]
        ours, theirs = np.mean(by_task, axis=0)
        test = difference_of(float(ours[0] - theirs[0]), (ours - theirs)[1:])
        yield Comparison(*_names(one[0], two[0]), score, float(ours[0]), float(theirs[0]), *test, "every task")
    if not done:
        raise InputError(
            f"No two different runs with a score {score} have the same version of the suite, `limit=` and `seed=`."
        )


def _benchmark(run: list[Side]) -> list[object]:
    return [(side.result.test_set, side.result.suite and side.result.suite.version) for side in run]


def _suites(sides: list[Side], score: str) -> list[list[Side]]:
    """List the runs of the suite that have the score, each as the sides of the score's tasks."""
    by_result, runs = {id(side.result): side for side in sides}, suite_runs([side.result for side in sides])
    whole = [run for run in runs if score in run.suite.scores and run.results.keys() >= set(SCORES[score])]
    if not whole:
        remedy = f'It needs all results of a run of `task="{ALL}"`, with no task skipped.'
        if score != ENGLISH and any(ENGLISH in run.suite.scores for run in runs):
            remedy = f'For the English tasks alone, give `metric="{ENGLISH}"`.'
        raise InputError(f"No chosen run in {sides[0].folder} has a score {score}. {remedy}")
    return [[replace(by_result[id(run.results[task])], name=run.label) for task in SCORES[score]] for run in whole]


def matching(sides: list[Side], text: str) -> list[Side]:
    """Choose the results of a run whose name has the text, or else the baseline of that name."""
    # A whole name comes first, so that "best" does not find its baseline too, nor "step-1" the model step-10.
    exact = [side for side in sides if text.lower() in _own_names(side.result)]
    found = exact or [side for side in sides if text.lower() in side.name.lower()]
    if not found:
        one_of_each = {side.result.test_set: side for side in sides}
        found = [baseline for side in one_of_each.values() if (baseline := _baseline(side, text.lower()))]
    if not found:
        names = ", ".join(side.name for side in sides)
        raise InputError(f"No result in {sides[0].folder} has {text!r} in its name: {names}.")
    return found


def _own_names(result: Result) -> list[str]:
    models = [result.models[0], result.system] if len(result.models) == 1 else []
    return [name.lower() for name in (result.recipe, *models) if name]


def _baseline(side: Side, name: str) -> Side | None:
    """One of the baselines that a result holds, as a result of its own."""
    task, result, rows = task_of(side.result), side.result, side.rows()
    if name not in result.baselines or not (statistics := task.baseline_statistics(name, result, rows)):
        return None
    metrics = estimates(statistics, task.groups(result.interval_unit, rows), seed=0)
    own = replace(
        result, models=[name], recipe=None, variant="", metrics=metrics, signature=f"{name}|{result.test_set}"
    )
    return replace(side, result=own, name=own.name, statistics=statistics)


def _comparable(firsts: list[Side], seconds: list[Side]) -> list[tuple[Side, Side]]:
    """Each two different results on the same test rows, once."""
    pairs: dict[frozenset[tuple[Path | str, str]], tuple[Side, Side]] = {}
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
