"""A whole run: find its corpora, plan their jobs, and give the outcomes their conditions and the user's columns."""

import logging
import math
import re
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.corpora import CONFIGS
from connectives.dataset_scripts.sources import DownloadError
from connectives.errors import InputError, unknown_name
from ..common_options import LanguageOption, TaskOptions
from ..models.base import Models
from ..models.costs import Cost, add_up
from ..models.options import ModelOptions
from ..options import Options, declared, one_or_more, option
from ..results.result import FEWEST_GROUPS, Condition, Result
from ..results.statistics import estimates
from ..results.store import OWN_COLUMNS, Outcome, Row
from ..tables.reading import Source, refusing_unused_options
from ..tables.sheets import ReadOptions
from ..tables.table import as_cell, as_text, name_key
from . import suite
from .corpus import Corpus
from .registry import TASKS, builtin_corpus, config_names, user_corpus
from .sweep import Jobs, NameOption, Sweep, distinct

log = logging.getLogger(__name__)

_NAMED_AS_SPLIT = re.compile(r"(?<![a-z])(train|test|dev|val)(id|idation|ing|set|data)?(?![a-z])", re.IGNORECASE)

MAX_CONDITIONS = 500


@dataclass(frozen=True, kw_only=True)
class DataOptions(Options):
    title = "what to evaluate on"

    task: str | Sequence[str] | None = option(
        None,
        "Built-in configs, such as en or ibmcs, or all for the benchmark. With `data=`, also the kind to read it as, "
        "such as choice.",
        metavar="T",
    )
    data: Source | Sequence[Source] = option(
        None,
        "Your own files, folders or Hub datasets, whose columns tell the task. Python also takes a DataFrame or a "
        "Dataset.",
        metavar="FILE",
    )
    train: Source | Sequence[Source] = option(
        None, "Tables or configs to fit stance on, for each of `test=`.", metavar="FILE|CONFIG"
    )
    test: Source | Sequence[Source] = option(
        None, "Tables or configs to test on. They are never split again.", metavar="FILE|CONFIG"
    )
    source: str | Path | None = option(None, "A local copy of the corpora.", metavar="PATH")
    limit: int | None = option(None, "Take a seeded sample of at most so many rows of each split.", least=2)
    train_limit: int | None = option(None, "The same for train alone.", least=2)
    by: str | Sequence[str] | None = option(
        None, "Also give the metrics for each value of this column. Several columns are crossed.", metavar="COLUMN"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # As from a pattern that matched no file. The bundled tasks' figures would pass for the user's.
        empty = [name for name in ("task", "data", "test") if getattr(self, name) is not None]
        if empty and not self.names_corpora:
            raise InputError(f"`{empty[0]}=` is empty. Name at least one, or leave it out.")
        if self.train is not None and (self.task or one_or_more(self.data) or not one_or_more(self.test)):
            raise InputError("`train=` goes with `test=`, in place of `task=` and `data=`.")

    @property
    def names_corpora(self) -> bool:
        return any(map(one_or_more, (self.task, self.data, self.test)))


class Plan:
    """A run's corpora, read and checked once, on which any models can then be evaluated."""

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        asked = DataOptions.pick(keywords)
        named = one_or_more(asked.task)
        self._is_suite = suite.ALL in [name for name in named if isinstance(name, str)]
        self._keywords = suite.suite_keywords(keywords) if self._is_suite else keywords
        self._missing: dict[str, str] = {}
        bundled = [name for name in config_names() if CONFIGS[name].bundled]
        self.corpora = list(self._suite_corpora()) if self._is_suite else load_corpora(keywords, bundled)
        implied = suite.MEMBERS if self._is_suite else () if asked.names_corpora else bundled
        self.optional = [name for name in implied if name not in named]
        """The corpora that the user did not name. A model that cannot read one skips it."""
        self._conditions = {one.name: _conditions(one, one_or_more(asked.by)) for one in self.corpora if asked.by}

    def _suite_corpora(self) -> Iterator[Corpus]:
        for name in suite.MEMBERS:
            try:
                [corpus] = load_corpora({**self._keywords, "task": name}, ())
            except DownloadError as error:
                log.warning("Skipping %s: %s", name, error)
                self._missing[name] = "the download failed"
            else:
                if corpus.altered:
                    self._missing[name] = "the local copy differs from its release"
                else:
                    yield corpus

    def jobs(self) -> Jobs:
        if not self._is_suite:
            return plan_jobs(self.corpora, self._keywords)
        return [plan_jobs([one], {**self._keywords, **suite.OPTIONS.get(one.kind, {})})[0] for one in self.corpora]

    def check(self, models: Models | None) -> None:
        """Raise what `run` would raise before it scores."""
        self._sweep(models, self.jobs()).steps()

    def _sweep(self, models: Models | None, jobs: Jobs) -> Sweep:
        return Sweep(models, ModelOptions.pick(self._keywords), jobs, self.optional, NameOption.pick(self._keywords))

    def run(self, models: Models | None) -> list[Outcome]:
        """Evaluate the models, and give all their outcomes."""
        return deque(self.sweep(models), maxlen=1).pop()

    def sweep(self, models: Models | None) -> Iterator[list[Outcome]]:
        """Evaluate the models, and give the outcomes so far after each step. The suite's are ordered by model."""
        sweep, finished = self._sweep(models, self.jobs()), dict[int, Outcome]()
        for outcomes in sweep:
            finished |= {id(one): self._finish(one) for one in outcomes if id(one) not in finished}
            so_far = [finished[id(one)] for one in outcomes]
            yield self._by_model(so_far, sweep) if self._is_suite else so_far

    def _finish(self, outcome: Outcome) -> Outcome:
        result, seed = outcome.result, TaskOptions.pick(self._keywords).seed
        if self._conditions and outcome.rows:
            _add_conditions(result, outcome.rows, self._conditions[result.task], seed)
        return _with_own_columns(outcome, next(one for one in self.corpora if one.name == result.task))

    def _by_model(self, outcomes: Sequence[Outcome], sweep: Sweep) -> list[Outcome]:
        """Order the suite's outcomes by model, and score each model that has no step left."""
        by_model: dict[int, list[Outcome]] = {}
        for outcome in outcomes:
            by_model.setdefault(sweep.owners[id(outcome.result)], []).append(outcome)
        for given, own in by_model.items():
            planned = {step.corpus.name for step in sweep.planned if step.given == given}
            if not own[0].result.suite and (len(own) == len(planned) or given in sweep.failures):
                suite.mark_as_suite(own, self._skipped(own, planned), TaskOptions.pick(self._keywords).seed)
        return [outcome for given in sorted(by_model) for outcome in by_model[given]]

    def costs(self, models: Models | None) -> list[Cost]:
        """Count what `run` would score."""
        steps = self._sweep(models, jobs := self.jobs()).steps()
        users = [(corpus.name, model.name, job.rows, job.work(model)) for _, model, corpus, job in steps]
        own = [(corpus.name, name, job.rows, work) for corpus, job in jobs for name, work in job.own_work()]
        return add_up(users + own)

    def _skipped(self, outcomes: Sequence[Outcome], planned: Collection[str]) -> dict[str, str]:
        """Say why one model lacks each task. These words are stored, so unlike the log's they name no path."""

        def reason(corpus: Corpus) -> str:
            if corpus.name in planned:
                return "the model failed"
            return f"the model cannot {'score the connectives' if corpus.language == 'en' else 'read the language'}"

        done = {outcome.result.task for outcome in outcomes}
        return self._missing | {one.name: reason(one) for one in self.corpora if one.name not in done}


def _with_own_columns(outcome: Outcome, corpus: Corpus) -> Outcome:
    """Add the user's cells to each row, except in columns that the rows have already."""
    if not (outcome.rows and corpus.columns):
        return outcome
    pairs = [(row, corpus.columns[row["id"]]) for row in outcome.rows]
    names = [
        name
        for name in pairs[0][1]
        if any(name not in row or as_text(as_cell(row[name])) != as_text(cells[name]) for row, cells in pairs)
    ]
    return replace(outcome, rows=[{**row, OWN_COLUMNS: {name: cells[name] for name in names}} for row, cells in pairs])


def _conditions(corpus: Corpus, by: Sequence[str]) -> dict[str, dict[str, str]]:
    """Give each item's values in the columns of `by=`, by its id."""
    own = corpus.columns or {item["id"]: item for split in corpus.splits.values() for item in split}
    known = list(own[corpus.splits["test"][0]["id"]])
    by_key = {name_key(name): name for name in known}
    for name in by:
        if name_key(name) not in by_key:
            pooled = " A column must have one value in all rows of an item." if corpus.user_data else ""
            raise InputError(f"{unknown_name(f'column of {corpus.name} for `by=`:', name, known)}{pooled}")
    columns = [name if name in known else by_key[name_key(name)] for name in by]
    values = {id: {name: as_text(as_cell(cells.get(name))) for name in columns} for id, cells in own.items()}
    if (count := len({tuple(values[item["id"]].values()) for item in corpus.splits["test"]})) > MAX_CONDITIONS:
        raise InputError(f"`by=` gives {count:,} conditions, and {MAX_CONDITIONS} is the limit. Name a coarser column.")
    return values


def _add_conditions(result: Result, rows: Sequence[Row], values: Mapping[str, dict[str, str]], seed: int) -> None:
    task, parts, few = TASKS[result.kind], dict[tuple[str, ...], list[int]](), 0
    labels = len({row.get("label") for row in rows})
    for index, row in enumerate(rows):
        parts.setdefault(tuple(values[row["id"]].values()), []).append(index)
    for part, statistics in zip(parts.values(), task.part_statistics(rows, parts.values()), strict=True):
        some = [rows[index] for index in part]
        groups = task.groups(result.interval_unit, some)
        groups = groups if len(set(groups)) > 1 else part  # within one topic, only its rows can be resampled
        few += len(set(groups)) < FEWEST_GROUPS
        if len({row.get("label") for row in some}) < labels:
            statistics = {name: one for name, one in statistics.items() if not name.endswith("macro_f1")}
        sound = [name for name in result.shown if name in statistics and not math.isnan(statistics[name].value)]
        metrics = estimates({name: statistics[name] for name in sound}, groups, seed)
        result.conditions.append(Condition(values[some[0]["id"]], len(part), metrics))
    if few:
        result.warnings.append(f"{few} of {len(parts)} conditions are too small for their intervals to be trusted.")


def load_corpora(keywords: Mapping[str, Any], default: Sequence[str]) -> list[Corpus]:
    """Load the corpora that a run's keywords name, or else the `default` configs."""
    asked, reading = DataOptions.pick(keywords), ReadOptions.pick(keywords)
    names = one_or_more(asked.task) if asked.names_corpora else default
    # The name of a kind, such as "choice", says how to read tables that fit several tasks.
    kinds = [name for name in names if isinstance(name, str) and name in TASKS]
    if kinds and (len(kinds) > 1 or not one_or_more(asked.data)):
        raise InputError(f'`task="{kinds[0]}"` says how to read `data=`. Give tables and one kind, or name a config.')
    language = LanguageOption.pick(keywords).language
    with refusing_unused_options(reading):
        corpora = [
            user_corpus(one, reading, keywords, name, next(iter(kinds), None), language)
            for name, one in _named("data", asked.data)
        ]
        tests, train = (
            [
                builtin_corpus(one, asked.source, reading.token)
                if _means_a_config(one)
                else user_corpus(one, reading, None, name, language=language)
                for name, one in _named(side, getattr(asked, side))
            ]
            for side in ("test", "train")
        )
    _refuse_split_files([corpus.name for corpus in corpora if "train" in corpus.splits])
    corpora += [builtin_corpus(name, asked.source, reading.token) for name in distinct(names) if name not in kinds]
    if asked.source and all(one.user_data for one in corpora + tests + train):
        raise InputError("`source=` is for built-in configs, and none is read. Leave it out.")
    if language and all(one.language != language for one in corpora + tests + train):
        raise InputError("`language=` is for your own tables, and none is read. Leave it out.")
    if wrong := [one for one in tests + train if train and (one.kind != train[0].kind or not TASKS[one.kind].trains)]:
        raise InputError(f"`train=` is for stance, and {wrong[0].name} is a {TASKS[wrong[0].kind].title} task.")
    corpora += [test.with_train(train) if train else test for test in tests]
    if len({corpus.name for corpus in corpora}) < len(corpora):
        raise InputError("Two of the tables have the same name, and so would their results. Rename one.")
    if asked.train_limit and not any("train" in corpus.splits for corpus in corpora):
        raise InputError("`train_limit=` changes nothing, since there is no train split. Use `limit=`.")
    seed = TaskOptions.pick(keywords).seed
    corpora = [TASKS[one.kind].select(one, TASKS[one.kind].options_type.pick(keywords)) for one in corpora]
    return [corpus.limited(TASKS[corpus.kind].sample, asked.limit, asked.train_limit, seed) for corpus in corpora]


def _refuse_split_files(names: Sequence[str]) -> None:
    """Refuse tables that were each split into train and test, though their names say that they are the splits."""
    splits = {found[1].casefold() if (found := _NAMED_AS_SPLIT.search(name)) else "" for name in names}
    if len(splits) > 1 and ("train" in splits or len(splits - {""}) > 1):
        raise InputError(
            f"{' and '.join(names)} look like the splits of one corpus, and `data=` would split each again. "
            "Give them as `train=` and `test=`, or run each alone."
        )


def _named(argument: str, given: Any) -> list[tuple[str, Source]]:
    """The tables of an argument, each after the name that it gets if it is in memory."""
    tables = distinct(one_or_more(given))
    return [(f"{argument}-{number}" if tables[1:] else argument, one) for number, one in enumerate(tables, 1)]


def _means_a_config(given: Source) -> bool:
    """A bare word that is no file is meant as one."""
    if not isinstance(given, str):
        return False
    return given in config_names() or not (Path(given).exists() or re.search(r"[./\\]", given))


def plan_jobs(corpora: Sequence[Corpus], keywords: Mapping[str, Any]) -> Jobs:
    """Give each corpus its task's job. An option that none of those tasks has is refused.

    It would let the usual figures pass for the ones that were asked for.
    """
    tasks = [TASKS[corpus.kind] for corpus in corpora]
    taken = declared(task.options_type for task in tasks)
    for name in (name for task in TASKS.values() for name in task.options_type.pick(keywords).given()):
        if name not in taken:
            owners = [task for task in TASKS.values() if name in declared([task.options_type])]
            own = ", ".join(f"`{one}=`" for one in declared([tasks[0].options_type]))
            kinds = " or ".join(f'`task="{task.kind}"`' for task in owners)
            hint = f" If that is what your table holds, give {kinds}." if corpora[0].user_data else ""
            titles = " and ".join(task.title for task in owners)
            raise InputError(f"`{name}=` is for {titles}. The task {tasks[0].title} takes {own}.{hint}")
    if keywords.get("train_limit") is not None and keywords.get("folds") is not None:
        raise InputError("With `folds=` every row is tested too, so `train_limit=` would cut test. Use `limit=`.")
    loading = ModelOptions.pick(keywords)
    return [
        (corpus, task.job(corpus, task.options_type.pick(keywords), loading))
        for corpus, task in zip(corpora, tasks, strict=True)
    ]
