"""`run`, `load_results` and the results that they give: the one way through, for Python and the shell alike."""

import logging
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from connectives.errors import InputError
from .display.text import counted, format_table
from .display.verdict import verdict
from .hub.publishing import Upload
from .models.base import Models, kept_random_state
from .models.options import ModelOptions
from .options import Options, declared, one_or_more, option, takes
from .results.result import Result, Suite, labels
from .results.store import (
    OWN_COLUMNS,
    Outcome,
    OutputOptions,
    RunFolder,
    check_output,
    load_classifier,
    load_rows,
    save_run,
)
from .tables.sheets import ReadOptions
from .tables.table import unused_name
from .tables.writing import data_frame
from .tasks.registry import TASKS, checked_results, task_of
from .tasks.runner import DataOptions, Plan
from .tasks.suite import ALL, suite_runs
from .tasks.sweep import NameOption, SweepError

if TYPE_CHECKING:
    import pandas


log = logging.getLogger(__name__)


class Results(Sequence[Result]):
    """A sequence of `Result`, each with the fields of `results.json`. A notebook shows it as a table."""

    def __init__(self, outcomes: Sequence[Outcome], verbose: bool = False) -> None:
        self.outcomes, self._verbose = list(outcomes), verbose

    def __len__(self) -> int:
        return len(self.outcomes)

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> "Results": ...

    def __getitem__(self, index: int | slice) -> "Result | Results":
        if isinstance(index, slice):
            return Results(self.outcomes[index], self._verbose)
        return self.outcomes[index].result

    def __add__(self, other: "Results") -> "Results":
        if not isinstance(other, Results):
            return NotImplemented
        return Results(self.outcomes + other.outcomes, self._verbose or other._verbose)

    def __radd__(self, other: int) -> "Results":
        """`sum` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def to_pandas(self) -> "pandas.DataFrame":
        """Give a row for each result and metric, with its value and its 95% interval from `low` to `high`."""
        return frame(
            [
                which | {"metric": name, **asdict(estimate)}
                for which, result in self._labelled()
                for name, estimate in result.shown.items()
            ]
            + [
                which | {"metric": name, **asdict(estimate)}
                for which, suite in self._suites()
                for name, estimate in suite.scores.items()
            ]
        )

    def rows(self) -> "pandas.DataFrame":
        """Give a row for each result and test item: its fields, its scores as `logp_...` and the user's columns."""
        return frame(self.columns(flat=False))

    def columns(self, flat: bool = True) -> dict[str, list[Any]]:
        """Give the same table as a list for each column. If `flat`, no cell holds a list or a mapping."""
        records, cells = [], []
        for (which, result), outcome in zip(self._labelled(), self.outcomes, strict=True):
            if outcome.rows is None and result.rows_file:
                raise InputError(f"The rows of {result.name} are missing. Restore {result.rows_file}, or run it again.")
            names = [f"logp_{name}" for name in task_of(result).score_names(result)]
            for row in outcome.rows or ():
                scores = row.get("scores", ())
                fields = {key: row[key] for key in row if key != OWN_COLUMNS and not (flat and key == "scores")}
                records.append(
                    which
                    | (dict(_flattened(fields)) if flat else fields)
                    | dict(zip(names, scores.values() if isinstance(scores, dict) else scores, strict=False))
                )
                cells.append(row.get(OWN_COLUMNS, {}))
        columns: dict[str, list[Any]] = {}
        for part in (records, cells):
            for name in dict.fromkeys(name for one in part for name in one):
                columns[unused_name(name, columns)] = [one.get(name) for one in part]
        return columns

    def by_condition(self) -> "pandas.DataFrame":
        """Give what `to_pandas` does for each condition of `by=`, with its values and its number of `rows`."""
        records = []
        for which, result in self._labelled():
            for condition in result.conditions:
                for name, estimate in condition.metrics.items():
                    ours = which | {"rows": condition.rows, "metric": name, **asdict(estimate)}
                    records.append({unused_name(key, ours): value for key, value in condition.values.items()} | ours)
        return frame(records)

    def save(self, folder: str | Path | None = None, *, overwrite: bool = False) -> Path:
        """Write the results with their rows and classifiers, by default into the next free `results/run-NNN`.

        `overwrite` replaces the results that the folder already has.
        """
        folder = None if folder is None else Path(folder).expanduser()
        check_output(folder, overwrite)
        return save_run(self.outcomes, folder, overwrite)

    def _labelled(self) -> list[tuple[dict[str, Any], Result]]:
        """Each result, after the columns that say which it is."""
        return [
            ({"task": one.task, "system": label.system, "recipe": one.recipe, "variant": one.variant}, one)
            for label, one in zip(labels(self), self, strict=True)
        ]

    def _suites(self) -> list[tuple[dict[str, Any], Suite]]:
        """The same for each model's run of `task="all"`."""
        return [
            ({"task": ALL, "system": one.system, "recipe": None, "variant": one.variant}, one.suite)
            for one in suite_runs(self)
        ]

    def _headlines(self) -> list[dict[str, Any]]:
        return [
            {name: value or "" for name, value in which.items()}
            | {"rows": one.rows, "metric": metric, "value [95% interval]": str(one.metrics[metric])}
            | {"verdict": verdict(one, task_of(one).metrics, metric), "warnings": " ".join(one.warnings)}
            for which, one in self._labelled()
            for metric in (one.shown if self._verbose else task_of(one).metrics.summarised(one))
        ] + [
            {name: value or "" for name, value in which.items()}
            | {
                "rows": "",
                "metric": suite.headline,
                "value [95% interval]": str(suite.scores.get(suite.headline, "none")),
            }
            | {"verdict": suite.verdict, "warnings": ""}
            for which, suite in self._suites()
        ]

    def __repr__(self) -> str:
        lines = self._headlines()
        return format_table(list(lines[0]), [list(line.values()) for line in lines]) if lines else "Results([])"

    def _repr_html_(self) -> str:
        return str(frame(self._headlines()).to_html(index=False))


def _flattened(fields: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Name nested values as `counts_so` and `top3_1_word`."""
    for key, value in fields.items():
        if isinstance(value, dict | list):
            yield from _flattened(value if isinstance(value, dict) else dict(enumerate(value, 1)), f"{prefix}{key}_")
        else:
            yield f"{prefix}{key}", value


def frame(records: list[dict[str, Any]] | dict[str, list[Any]]) -> "pandas.DataFrame":
    import pandas

    return data_frame(records) if isinstance(records, dict) else pandas.DataFrame(records)


@dataclass(frozen=True, kw_only=True)
class SummaryOptions(Options):
    title = OutputOptions.title

    verbose: bool = option(False, "Show every metric, and not only the headlines.")
    dry_run: bool = option(
        False,
        "Only count each task's rows, passes or requests and tokens, and what is cached. Python gives a DataFrame.",
    )


_TASK_OPTIONS: list[type[Options]] = [task.options_type for task in TASKS.values()]
EVALUATION_OPTIONS: tuple[type[Options], ...] = (DataOptions, *_TASK_OPTIONS, ModelOptions, NameOption, ReadOptions)
RUN_OPTIONS: tuple[type[Options], ...] = (*EVALUATION_OPTIONS, OutputOptions, SummaryOptions, Upload)


@overload
def run(model: Models | None = None, *, dry_run: Literal[True], **keywords: Any) -> "pandas.DataFrame": ...


@overload
def run(model: Models | None = None, **keywords: Any) -> Results: ...


@takes(*RUN_OPTIONS)
@kept_random_state()
def run(model: Models | None = None, **keywords: Any) -> "Results | pandas.DataFrame":
    """Evaluate models, by default on the bundled configs. Each keyword is the flag of `connectives run` of its name.

    >>> results = run("FacebookAI/roberta-base", task="en", limit=40, two_way=True)
    >>> results[0].rows, results[0].headline
    (40, 'preference_accuracy')

    Args:
        model: A Hub id, `id@revision`, a folder, a `Scorer` or any other `ConnectiveModel`, or a list of them.
            For a stance recipe that is fitted, several are also joined. With `base_url=`, by default the only
            model of that server.

    If some of several models fail, the rest are still evaluated and saved. The `InputError` that is then raised lists
    the failures, and has the others' `results`.

    Keyword Args:
    """
    if SummaryOptions.pick(keywords).dry_run:
        return frame(list(map(asdict, Plan(keywords).costs(model))))
    upload = Upload.pick(keywords)
    folder = None if keywords.get("output") is None else run_folder_for("run", model, keywords)
    upload.check()
    results = collect(Plan(keywords).sweep(model), folder, SummaryOptions.pick(keywords).verbose)
    if upload.push_to_hub is not None:
        # A failed upload keeps even a temporary folder, and names it.
        saved = folder.path if folder else results.save(tempfile.mkdtemp(prefix="connectives-"))
        for line in upload.push(saved):
            log.info(line)
        if folder is None:
            shutil.rmtree(saved)
    return results


def run_folder_for(command: str, models: Any, keywords: Mapping[str, Any]) -> RunFolder:
    """Check the folder that the keywords name. It knows the same command again by all that could change its results."""
    output = OutputOptions.pick(keywords)
    others = {
        "model",
        "device",
        "threads",
        "concurrency",
        "timeout",
        *declared([OutputOptions, SummaryOptions, Upload]),
    }
    asked = {name: keywords[name] for name in sorted(keywords.keys() - others)}
    return RunFolder(output.folder, output.overwrite, repr([command, one_or_more(models), asked]))


def collect(sweep: Iterable[Sequence[Outcome]], folder: RunFolder | None, verbose: bool = False) -> Results:
    """Do a sweep, and save each result as it comes."""
    outcomes: Sequence[Outcome] = []
    try:
        for outcomes in sweep:
            if folder:
                folder.update(outcomes)
    except SweepError as error:
        if folder and outcomes:
            kept = f"Saved {counted(len(outcomes), 'result')} in {folder.close(outcomes, complete=False)}."
            error.args = (f"{error}\n{kept} The same command tries again, with the cached scores.",)
        error.results = Results(outcomes, verbose)
        raise
    if folder:
        folder.close(outcomes)
    return Results(outcomes, verbose)


def load_results(folder: str | Path) -> Results:
    """Read a saved run, given its folder or its `results.json`."""
    folder, outcomes = Path(folder).expanduser(), []
    for result in checked_results(folder):
        rows = load_rows(folder, result, task_of(result).row_type)
        outcomes.append(Outcome(result, rows, *load_classifier(folder, result)))
    return Results(outcomes)
