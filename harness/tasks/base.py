"""What a task is. One that subclasses `Task` gets a default for all but its names, its reader and its evaluation.

A task's own module imports no heavy library, so that a fault in a user's file is reported at once.
"""

import random
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from connectives.harness.display.blocks import Block
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.terminal import format_table, number
from connectives.harness.results.bootstrap import Statistic
from connectives.harness.results.metrics import Metrics
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.result import Result, labels
from connectives.harness.results.store import Row
from connectives.harness.tasks.corpus import Corpus, Items
from connectives.harness.tasks.options import Options
from connectives.harness.userdata.header import Layout
from connectives.harness.userdata.reading import ReadOptions, UserTable

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

Reference = dict[str, Mapping[str, float]]  # metrics' values by the name of a baseline or a published system


class Job(Protocol):
    """A task on one corpus. Every model is checked before the first is scored, and only one is in memory at a time."""

    @property
    def dtype(self) -> str:
        """Unless the user names one."""
        return "float32"

    def check(self, scorer: "Scorer") -> None:
        """Raise `UnspellableError` if the model cannot do the job."""

    def score(self, scorer: "Scorer") -> None: ...

    def outcomes(self) -> list[Outcome]: ...


@dataclass(frozen=True)
class Details:
    """The `details` that are read of any task's result."""

    biased_metrics: Sequence[str] | None = None
    trimmed: int = 0
    train_rows: int = 0


class Task(Protocol):
    kind: str
    """Its key in `TASKS`, in a dataset's schema and in stored results."""
    title: str
    metrics: Metrics
    layouts: Sequence[Layout]
    """The sets of columns by which a user's table is known as this task's."""
    weak_layouts: Sequence[Layout] = ()
    """Further ones, for a table that is no other task's."""
    optional_columns: Sequence[str] = ()
    arguments: Sequence[str] = ()
    """Those of `Options` that are refused in a run where no task takes them."""
    details_type: type = Details
    row_type: type = dict
    """What stored `details` and rows are checked against."""
    controls: Mapping[str, str] = {}
    """The names of the baselines that run the model on part of the input."""
    hub_task: Mapping[str, str] = {"type": "fill-mask"}
    """For `model-index` metadata."""
    row_noun: str = "test row"
    model_written_caveat: str = "It is not a benchmark"

    @abstractmethod
    def read(self, table: UserTable, options: ReadOptions, name: str, seed: int) -> Items:
        """Check a user's table, and make the rows of the corpus `name` from it. Each needs an `id`."""

    def takes_whole(self, options: Options) -> bool:
        """Whether these options need no train split to be drawn from a user's table."""
        return False

    def read_whole(self, table: UserTable, options: ReadOptions, name: str) -> Items:
        """As `read`, but rows that the user did not split are all in test."""
        return self.read(table, options, name, 0)

    def sample(self, rows: Sequence[Row], most: int, seed: int) -> list[int]:
        """The indices of the rows that a limit keeps."""
        return random.Random(seed).sample(range(len(rows)), most)

    def job(self, corpus: Corpus, options: Options) -> Job:
        """Refuse bad options here. A task that joins models has a job of its own, and needs no `evaluate`."""
        return EachModel(self, corpus, options)

    def evaluate(self, corpus: Corpus, scorer: "Scorer", options: Options) -> Outcome:
        """One model's outcome."""
        raise TypeError(f"{type(self).__name__} needs `evaluate`, or a `job` of its own.")

    @abstractmethod
    def statistics(self, rows: Sequence[Row]) -> dict[str, Statistic]:
        """Each metric from a result's rows, for its interval and the paired test."""

    def groups(self, unit: str, rows: Sequence[Row]) -> Sequence[Any]:
        """For each row, the `interval_unit` that it is resampled with."""
        return range(len(rows))

    def check_comparable(self, metric: str, first: Sequence[Row], second: Sequence[Row]) -> None:
        """Raise if a paired test of the metric would mean nothing, though the test rows are the same."""
        return

    def baseline_rows(self, name: str, result: Result, rows: Sequence[Row]) -> list[Row] | None:
        """The rows as one of the result's `baselines` answers them, if it can stand in a paired test."""
        return None

    def score_names(self, result: Result) -> list[str]:
        """What each of a row's `scores` is the score of."""
        return []

    def baseline_name(self, key: str) -> str:
        return self.controls.get(key, key.replace("_", " "))

    def summary(self, results: Sequence[Result]) -> list[str]:
        """The terminal's paragraphs for the results on one corpus."""
        keys = self.metrics.in_order(results[0].metrics)
        rows: list[list[object]] = [
            [
                label.system,
                ", ".join(filter(None, [one.recipe, one.variant])),
                *(one.metrics.get(key, "-") for key in keys),
            ]
            for label, one in zip(labels(results), results, strict=True)
        ]
        for name, values in results[0].baselines.items():
            if all(result.recipe != name for result in results):
                rows.append([self.baseline_name(name), "baseline", *(number(values.get(key)) for key in keys)])
        return [format_table(["model", "recipe", *(self.metrics[key].name for key in keys)], rows)]

    def published(self, group: Group) -> Reference:
        """Other people's figures on the group's test rows."""
        return {}

    def asides(self, group: Group) -> Iterable[str]:
        """Sentences above a group's leaderboard."""
        return ()

    def group_blocks(self, group: Group) -> Iterable[Block]:
        """What the report shows below a group's leaderboard."""
        return ()

    def result_blocks(self, group: Group, entry: Listing) -> Iterable[Block]:
        """What the report shows of one result."""
        return ()

    def facts(self, result: Result) -> dict[str, str]:
        """Short facts at the head of a result's blocks."""
        return {}


@dataclass
class EachModel(Job):
    """One outcome for each model, from the task's `evaluate`."""

    task: Task
    corpus: Corpus
    options: Options
    done: list[Outcome] = field(default_factory=list)

    def check(self, scorer: "Scorer") -> None:
        pass

    def score(self, scorer: "Scorer") -> None:
        self.done.append(self.task.evaluate(self.corpus, scorer, self.options))

    def outcomes(self) -> list[Outcome]:
        return self.done
