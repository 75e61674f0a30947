"""The tasks. A new one is a new folder and a row."""

from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.stored import check
from connectives.harness.results.result import Result
from connectives.harness.results.store import REMEDY, load_results, results_file
from connectives.harness.tasks.base import Task
from connectives.harness.tasks.choice.task import Choice
from connectives.harness.tasks.preference.task import Preference
from connectives.harness.tasks.stance.task import Stance

# A table that has the columns of several is the first one's.
TASKS: dict[str, Task] = {task.kind: task for task in (Stance(), Preference(), Choice())}


def task_of(result: Result) -> Task:
    return TASKS[result.kind]


def checked_results(path: str | Path) -> list[Result]:
    """A run's results, with the details of each checked against its task's."""
    results, file = load_results(path), results_file(path)
    for index, result in enumerate(results):
        if result.kind not in TASKS:
            raise InputError(
                f"{file} has the unknown kind {result.kind!r} at results.{index}.kind. "
                f"This version knows {', '.join(TASKS)}. Upgrade connectives, or restore the file."
            )
        check(task_of(result).details_type, result.details, str(file), REMEDY, f"results.{index}.details")
    return results
