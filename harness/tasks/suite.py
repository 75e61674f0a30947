"""`task="all"`: a fixed suite of the tasks that need no training, and one overall score for them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from connectives.errors import InputError
from connectives.files import digest
from ..display.verdict import chance_of, method_of
from ..models.base import TEXT
from ..options import declared, one_or_more
from ..results.result import Estimate, Result, Suite, labels
from ..results.statistics import INTERVAL_SAMPLES, Matrix, Statistic, bootstrap, middle
from ..results.store import Outcome, Row
from .registry import TASKS, task_of

ALL = "all"
OVERALL, ENGLISH = Suite.SCORES
# Overall scores compare only within a version. Raise it with any change to the tasks, their metrics or the options.
VERSION = 1
_MOST_UNANSWERED = 0.05  # of a task's questions, if it is to count towards a score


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
# The tasks that each score is the mean of.
SCORES = {OVERALL: list(MEMBERS), ENGLISH: [name for name in MEMBERS if not name.startswith("arz")]}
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


def mark_as_suite(outcomes: Sequence[Outcome], skipped: Mapping[str, str], seed: int) -> None:
    """Mark one model's results as a run of the suite, with each score whose tasks are all there."""
    samples, skipped = {}, dict(skipped)
    for outcome in outcomes:
        result, rows = outcome.result, outcome.rows or []
        if (metric := MEMBERS[result.task].metric) not in result.metrics and result.provenance.get("answers") == TEXT:
            skipped[result.task] = "its figure needs probabilities, which the model does not give"
            continue
        if (share := result.details.get("unanswered", 0)) > _MOST_UNANSWERED:
            skipped[result.task] = f"{share:.0%} of its questions got no answer"
            continue
        if metric not in result.metrics:
            raise InputError(f"The sample of {result.task} is too small for its metric. Raise `limit=`.")
        result.headline = metric
        task_of(result).test_against_baselines(result, rows)
        samples[result.task] = scaled_samples(result, rows, INTERVAL_SAMPLES, seed)
    means = {
        name: np.mean([samples[task] for task in tasks], axis=0)
        for name, tasks in SCORES.items()
        if samples.keys() >= set(tasks)
    }
    scores = {name: Estimate(float(mean[0]), *middle(mean[1:])) for name, mean in means.items()}
    suite = Suite(
        version=VERSION,
        run=digest([(outcome.result.signature, outcome.result.metrics) for outcome in outcomes]),
        overall=scores.get(OVERALL),
        skipped={name: skipped[name] for name in MEMBERS if name in skipped},
        english=scores.get(ENGLISH),
    )
    for outcome in outcomes:
        outcome.result.suite = suite


def scaled_samples(result: Result, rows: Sequence[Row], samples: int, seed: int) -> Matrix:
    """Give a task's score, and then its value on each bootstrap sample, on a scale where chance is 0 and perfect is 1.

    The same seed draws the same items for every model, and for a task's translation.
    """
    task, member = task_of(result), MEMBERS[result.task]
    statistic, stream = task.statistics(rows)[member.metric], list(MEMBERS).index(member.translation_of or result.task)
    by_name = Statistic(statistic.rows, statistic.of_weights)  # a `Summed` one would draw groups by their counts
    drawn = bootstrap(by_name, task.groups(result.interval_unit, rows), samples, seed * len(MEMBERS) + stream)
    chance = chance_of(result, member.metric) or 0
    return np.asarray((np.append(statistic.value, drawn) - chance) / (1 - chance))


class SuiteRun(NamedTuple):
    """One model's run of the suite, as a table shows it."""

    suite: Suite
    system: str
    method: str
    results: dict[str, Result]  # by task

    @property
    def variant(self) -> str:
        """Its limit, if that cut any task, and then its seed, unless that is the usual one."""
        sampled = next((result for result in self.results.values() if result.test_set.sample), None)
        if sampled is None:
            return ""
        seed = sampled.provenance.get("seed")
        return f"limit={sampled.limits['limit']}" + (f", seed={seed}" if seed else "")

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
