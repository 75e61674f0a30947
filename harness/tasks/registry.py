"""The tasks, and the corpora that they run on: built-in configs and users' tables."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.corpora import CONFIGS, read_rows
from connectives.dataset_scripts.rows import content_revision
from connectives.errors import InputError, unknown_name
from connectives.files import check, digest
from ..results.result import Result
from ..results.store import REMEDY, read_results, results_file
from ..tables.columns import dropped_rows
from ..tables.header import TEXT_NAMES
from ..tables.reading import Source, checked_table
from ..tables.sheets import ReadOptions
from .base import Task
from .choice.task import Choice
from .corpus import Corpus
from .so_but.task import SoBut
from .stance.task import Stance

log = logging.getLogger(__name__)

# A table that has the columns of several is the first one's.
TASKS: dict[str, Task[Any, Any]] = {task.kind: task for task in (Stance(), SoBut(), Choice())}


def task_of(result: Result) -> Task[Any, Any]:
    return TASKS[result.kind]


def checked_results(path: str | Path) -> list[Result]:
    """A run's results, with the details of each checked against its task's."""
    results, file = read_results(path), results_file(path)
    for index, result in enumerate(results):
        if result.kind not in TASKS:
            raise InputError(
                f"{file} has the unknown kind {result.kind!r} at results.{index}.kind. "
                f"This version knows {', '.join(TASKS)}. Upgrade connectives, or restore the file."
            )
        check(task_of(result).details_type, result.details, str(file), REMEDY, f"results.{index}.details")
        # A stored headline may be unsound for its data.
        result.headline = task_of(result).metrics.fair_to([result]) or next(iter(result.shown), result.headline)
    return results


def config_names() -> list[str]:
    """The configs that a task evaluates."""
    return [name for name, config in CONFIGS.items() if config.kind in TASKS]


def builtin_corpus(name: str, source: str | Path | None = None, token: str | None = None) -> Corpus:
    if name not in config_names():
        if not isinstance(name, str) or Path(name).is_file():
            raise InputError(f"`task=` takes a config's name, and {name!s:.80} is none. Pass it as `data=`.")
        raise unknown_name("task", name, config_names())
    config = CONFIGS[name]
    splits, differences = read_rows(name, source, token)
    notes = list(config.notes)
    if differences:
        notes.append(f"This copy of {name} differs from its release, so published figures may not be comparable.")
    revision, altered = content_revision(splits), bool(differences)
    return Corpus(
        name, config.kind, config.language, splits, revision, notes=notes, labels=config.labels, altered=altered
    )


def user_corpus(
    source: Source,
    reading: ReadOptions,
    keywords: Mapping[str, Any] | None = None,
    unnamed: str = "data",
    kind: str | None = None,
    language: str | None = None,
) -> Corpus:
    """Read, check and split a table. Its columns tell the task, unless `kind` does.

    `keywords` hold the task's options. Without them, no split is drawn. `unnamed` is what a table in memory is called.
    Without `language`, it is detected.
    """
    asked = [TASKS[kind]] if kind else list(TASKS.values())
    known = [(layout, task) for task in asked for layout in task.layouts]
    tasks, layouts = dict(reversed(known)), [layout for layout, _ in known]
    reading.check_roles(chain(*layouts, *(task.optional_columns for task in TASKS.values())))
    name = unnamed
    with checked_table(source, reading, layouts) as table:
        if isinstance(source, str | Path):
            path = Path(source).expanduser()
            name = path.stem if path.is_file() else path.resolve().name if path.is_dir() else str(source)
        task = tasks[table.layout]
        unread = table.roles.keys() - {*table.layout, *task.optional_columns, *TEXT_NAMES}
        table.used_options.difference_update(f"column={role}" for role in unread if table.roles[role])
        if dropped := dropped_rows(table, reading.labels):
            if len(dropped) == len(table):
                raise InputError(f"`label=` drops every row of {table.source}. Keep some labels.")
            table = table.without(dropped)
        options = None if keywords is None else task.options_type.pick(keywords)
        language, splits, notes, _ = items = task.read(replace(table, language=language), reading, name, options)
    if dropped:
        notes.insert(0, f"Left out by their label: {len(dropped):,} of {len(table) + len(dropped):,} rows.")
    for note in notes:
        log.info("%s: %s", table.source, note)
    # A user's `ibmcs.csv` must not pass for the corpus that the published figures are on.
    return Corpus(
        f"{name}-own" if name in CONFIGS else name,
        task.kind,
        language,
        splits,
        digest(splits),
        True,
        notes,
        dropped=len(dropped),
        columns=items.own_columns(table),
    )
