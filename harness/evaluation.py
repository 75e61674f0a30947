"""A whole run: every model on every task, with one model in memory at a time."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.outcome import Outcome
from connectives.harness.preference.choices import Choices
from connectives.harness.preference.evaluation import evaluate_preference
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.scoring.tokens import UnspellableError
from connectives.harness.stance.evaluation import Setup, evaluate_stance, score_task
from connectives.harness.stance.features import Table, join, usable_connectives
from connectives.harness.tasks import Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    models: Sequence[str]
    tasks: Sequence[Task]
    setup: Setup
    """What stance is scored with."""
    scorer_options: Mapping[str, Any]
    fits: Sequence[Setup]
    """What is fitted on those scores."""
    choices: Mapping[str, Choices] = field(default_factory=dict)
    """For each so/but task, by name."""
    controls: bool = False
    skip_unreadable: bool = False


def evaluate(plan: Plan) -> list[Outcome]:
    """The outcomes by task, then by model."""
    outcomes: dict[str, list[Outcome]] = {task.name: [] for task in plan.tasks}
    tables: dict[str, list[tuple[Scorer, Table]]] = defaultdict(list)
    jobs = list(_jobs(plan))
    for number, (scorer, task) in enumerate(jobs, 1):
        log.info("[%d/%d] %s on %s, in %s", number, len(jobs), scorer.name, task.name, scorer.dtype)
        if task.kind == "stance":
            tables[task.name].append((scorer, score_task(scorer, task, plan.setup)))
        else:
            choices = plan.choices[task.name]
            outcomes[task.name].append(evaluate_preference(task, scorer, choices, plan.setup.seed, plan.controls))
        if number == len(jobs) or jobs[number][0] is not scorer:
            scorer.unload()
    for task in plan.tasks:
        singles = tables[task.name]
        for together in [[single] for single in singles] + [singles] * (len(singles) > 1):
            scorers, table = [scorer for scorer, _ in together], join([table for _, table in together])
            outcomes[task.name] += [evaluate_stance(task, scorers, table, fit) for fit in plan.fits]
    return [outcome for some in outcomes.values() for outcome in some]


def _jobs(plan: Plan) -> Iterator[tuple[Scorer, Task]]:
    """Find every model and check its vocabulary, before the first one is run."""

    @cache
    def scorer_of(model: str, dtype: str) -> Scorer:
        return Scorer.from_pretrained(model, **{"dtype": dtype, **plan.scorer_options})

    found = False
    for model in plan.models:
        for task in plan.tasks:
            scorer = scorer_of(model, plan.setup.recipe.dtype if task.kind == "stance" else "float32")
            try:
                _check_vocabulary(scorer, task, plan)
            except UnspellableError as error:
                if not plan.skip_unreadable:
                    raise
                log.warning("Skipping %s: %s", task.name, error)
            else:
                found = True
                yield scorer, task
    if not found:
        raise InputError("No model can read any of the default tasks. Name your own data with --data.")


def _check_vocabulary(scorer: Scorer, task: Task, plan: Plan) -> None:
    if task.kind == "stance":
        recipe = plan.setup.recipe_for(task)
        for template in recipe.templates:
            usable_connectives(scorer, recipe, template)
        return
    plan.choices[task.name].tokens(scorer)
    if plan.skip_unreadable and (reason := plan.choices[task.name].why_unreadable(scorer)):
        raise UnspellableError(f"{reason} To run it all the same, pass --task {task.name}.")
