"""`task="all"`: a fixed suite of the tasks that need no training, and one overall score for them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from connectives.errors import InputError
from connectives.files import digest
from ..display.verdict import chance_of, method_of
from ..models.base import TEXT
from ..options import declared, one_or_more
from ..results.result import Estimate, Result, Suite, labels
from ..results.statistics import Matrix, Statistic, bootstrap
from ..results.store import Outcome
from .registry import TASKS, task_of

ALL, OVERALL = "all", "overall"
# Overall scores compare only within a version. Raise it with any change to the tasks, their metrics or the options.
VERSION = 1


class Member(NamedTuple):
    metric: str
    """One that neither token counts nor a constant liking for one answer can raise."""
    translation_of: str | None = None
    """A task with the same items. The interval resamples the two together."""


MEMBERS = {
    "en": Member("shift_accuracy"),
    "arz": Member("shift_accuracy", translation_of="en"),
    "explica": Member("calibrated_balanced_accuracy"),
    "gum": Member("calibrated_balanced_accuracy"),
    "arz_wiki": Member("calibrated_balanced_accuracy"),
    "ibmcs": Member("macro_f1"),
    "perspectrum": Member("macro_f1"),
    "argkp": Member("macro_f1"),
}
OPTIONS: dict[str, dict[str, Any]] = {"stance": {"recipe": "zero-shot"}, "preference": {"two_way": True}}  # by kind


def suite_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Give a run's keywords without the suite's own options. Any that would make it another benchmark is refused."""
    if others := [name for name in one_or_more(keywords["task"]) if name not in (ALL, *MEMBERS)]:
        raise InputError(f'`task="all"` is a fixed suite, and {others[0]} is not in it. Give that a run of its own.')
    own = {name: value for options in OPTIONS.values() for name, value in options.items()}
    changed = [name for name in ("data", "test") if keywords.get(name) is not None]
    for name, one in declared(task.options_type for task in TASKS.values()).items():
        fixed = one_or_more(own.get(name, one.default))
        if name != "seed" and keywords.get(name) is not None and one_or_more(keywords[name]) != fixed:
            changed.append(name)
    if changed:
        raise InputError(f'`task="all"` is a fixed suite. Leave out `{changed[0]}=`, or name the tasks one by one.')
    return {name: value for name, value in keywords.items() if name not in own}


def as_suite(outcomes: Sequence[Outcome], skipped: Mapping[str, str], seed: int) -> list[Outcome]:
    """Mark one model's outcomes as a run of the suite. They get an overall score unless a task was skipped."""
    skipped = dict(skipped)
    for outcome in outcomes:
        result = outcome.result
        if (metric := MEMBERS[result.task].metric) not in result.metrics and result.provenance.get("answers") == TEXT:
            skipped[result.task] = "its figure needs probabilities, which the model does not give"
            continue
        if metric not in result.metrics:
            raise InputError(f"The sample of {result.task} is too small for its metric. Raise `limit=`.")
        result.headline = metric
        task_of(result).test_against_baselines(result, outcome.rows or [])
    suite = Suite(
        version=VERSION,
        run=digest([(outcome.result.signature, outcome.result.metrics) for outcome in outcomes]),
        overall=None if skipped else overall_score(outcomes, seed),
        skipped={name: skipped[name] for name in MEMBERS if name in skipped},
    )
    return [replace(outcome, result=replace(outcome.result, suite=suite)) for outcome in outcomes]


def overall_score(outcomes: Sequence[Outcome], seed: int) -> Estimate:
    """Average the tasks' scores, each on a scale on which chance is 0 and a perfect score is 1."""
    values, samples = [], []
    for outcome in outcomes:
        result, rows, task = outcome.result, outcome.rows or [], task_of(outcome.result)
        statistic = task.statistics(rows)[result.headline]
        stream = list(MEMBERS).index(MEMBERS[result.task].translation_of or result.task)
        # A plain `Statistic` draws groups by name, so that the same seed draws the same items in a translation.
        by_name = Statistic(statistic.rows, statistic.of_weights)
        drawn = bootstrap(by_name, task.groups(result.interval_unit, rows), seed * len(MEMBERS) + stream)
        values.append(_above_chance(result, np.array(statistic.value)))
        samples.append(_above_chance(result, drawn))
    low, high = np.nanpercentile(np.mean(samples, axis=0), [2.5, 97.5])
    return Estimate(float(np.mean(values)), float(low), float(high))


def _above_chance(result: Result, values: Matrix) -> Matrix:
    chance = chance_of(result, result.headline) or 0
    return (values - chance) / (1 - chance)


class SuiteRun(NamedTuple):
    """One model's run of the suite, as a table shows it."""

    suite: Suite
    system: str
    method: str
    results: dict[str, Result]  # by task

    @property
    def variant(self) -> str:
        """Its limit, if that cut any task."""
        limits = (result.test_set.sample and result.limits["limit"] for result in self.results.values())
        return next((f"limit={limit}" for limit in limits if limit), "")

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [self.system, self.variant]))


def suite_runs(results: Sequence[Result]) -> list[SuiteRun]:
    """Gather the results that belong to runs of the suite."""
    runs: dict[str, SuiteRun] = {}
    for result, label in zip(results, labels(results), strict=True):
        if suite := result.suite:
            run = runs.setdefault(suite.run, SuiteRun(suite, label.system, method_of(result), {}))
            run.results[result.task] = result
    return list(runs.values())
