"""A built-in config or a user's table as a corpus."""

import logging
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.tasks.base import Task
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.registry import TASKS
from connectives.harness.userdata.labels import dropped_rows
from connectives.harness.userdata.reading import ReadOptions, Source, checked_table

log = logging.getLogger(__name__)


def config_names() -> list[str]:
    """The configs that a task evaluates."""
    return [name for name, config in CONFIGS.items() if config.kind in TASKS]


def builtin_corpus(name: str, source: str | Path | None = None) -> Corpus:
    if name not in config_names():
        if not isinstance(name, str) or Path(name).is_file():
            raise InputError(f"`task=` takes a config's name, and {name!s:.80} is none. Pass it as `data=`.")
        raise unknown_name("task", name, config_names())
    from connectives.dataset_scripts.loading import content_revision, prepared_builder

    builder = prepared_builder(name, source)
    config, splits = builder.spec, {str(split): rows.to_list() for split, rows in builder.as_dataset().items()}
    notes = [f"This copy of {name} differs from its release, so published figures may not be comparable."]
    notes = [*config.notes, *notes * builder.altered]
    return Corpus(name, config.kind, config.language, splits, content_revision(splits), notes=notes)


def user_corpus(
    source: Source,
    options: ReadOptions,
    seed: int,
    unnamed: str = "data",
    whole: Callable[[Task], bool] = lambda _: False,
    kind: str | None = None,
) -> Corpus:
    """Read, check and split a table. Its columns tell the task, unless `kind` does.

    `unnamed` is what one in memory is called. For a task that takes it `whole`, no split is drawn.
    """
    asked = [TASKS[kind]] if kind else list(TASKS.values())
    known = [(layout, task) for task in asked for layout in task.layouts]
    known += [(layout, task) for task in asked for layout in task.weak_layouts]
    tasks, layouts = dict(reversed(known)), [layout for layout, _ in known]
    options.check_roles(chain(*layouts, *(task.optional_columns for task in TASKS.values())))
    name = unnamed
    with checked_table(source, options, layouts) as table:
        if isinstance(source, str | Path):
            path = Path(source).expanduser()
            name = path.stem if path.is_file() else path.resolve().name if path.is_dir() else str(source)
        task = tasks[table.layout]
        if dropped := dropped_rows(table, options.labels):
            if len(dropped) == len(table):
                raise InputError(f"`label=` drops every row of {table.source}. Keep some labels.")
            table = table.without(dropped)
        language, splits, notes = (
            task.read_whole(table, options, name) if whole(task) else task.read(table, options, name, seed)
        )
    notes = [f"Left out by their label: {len(dropped):,} of {len(table) + len(dropped):,} rows."] * bool(
        dropped
    ) + notes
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
    )
