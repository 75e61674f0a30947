"""What a task is: which gaps a row gives, and how their scores become metrics.

A task's own module imports no heavy library, so that a fault in a user's file is reported at once.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Generic, Protocol, TypeVar

from typing_extensions import TypedDict

from connectives import arabic
from connectives.errors import InputError
from connectives.files import Checked
from ..common_options import TaskOptions
from ..models.base import TEXT, Model, Tally, Work
from ..models.costs import WorkRecorder
from ..models.gaps import Text
from ..models.options import ModelOptions
from ..results.result import Metrics, Result
from ..results.statistics import Statistic, estimates, paired_test, warn_if_few
from ..results.store import Outcome, Row
from ..tables.sheets import ReadOptions
from ..tables.table import Layout, UserTable
from .corpus import Corpus, Items

if TYPE_CHECKING:
    from .view import View

RowT = TypeVar("RowT", bound=Row)
OptionsT = TypeVar("OptionsT", bound=TaskOptions)


class Details(TypedDict, total=False):
    """The `details` of any task's result. docs/results.md describes them."""

    biased_metrics: list[str] | None
    trimmed: int
    unreadable: int
    unanswered: float
    train_rows: int
    resampled: int
    p_values: dict[str, dict[str, float]]


Part = Annotated[dict[str, float], Checked(lambda values: "rows" in values, "the part has no rows")]
"""The number of `rows` in a part of the test set, and its metrics."""


class Job(Protocol):
    """A task on one corpus. Every model is checked before the first is scored, and only one is in memory at a time."""

    @property
    def dtype(self) -> str:
        """The dtype that its models run in, unless the user names one."""

    @property
    def method(self) -> str | None:
        """The method that its models need, if any, unless the user names one."""

    @property
    def rows(self) -> int:
        """How many rows it scores."""

    def check(self, model: Model) -> None:
        """Raise `UnspellableError` if the model cannot do the job."""

    def score_with_own_models(self) -> None:
        """Score with the models that it opens itself. This comes first."""

    def score(self, model: Model) -> None: ...

    def join_models(self) -> None:
        """Add any outcomes that need all the models. This comes last."""

    def outcomes(self) -> list[Outcome]:
        """List the outcomes so far."""

    def work(self, model: Model) -> Iterable[Work]:
        """List what `score` would compute or send."""

    def own_work(self) -> Iterable[tuple[str, Iterable[Work]]]:
        """List what `score_with_own_models` would compute, after each model's name."""


class Task(ABC, Generic[RowT, OptionsT]):
    """A subclass needs its names, `read`, `job` and `statistics`. All else has a default."""

    kind: str
    """Its key in `TASKS`, in a dataset's schema and in stored results."""
    title: str
    metrics: Metrics
    layouts: Sequence[Layout]
    """The sets of columns by which a user's table is known as this task's."""
    optional_columns: Sequence[str] = ()
    trains: bool = False
    metrics_of_choices: Collection[str] = ()
    """The metrics that need only what a model chose, and none of its probabilities. By default all."""
    options_type: type[TaskOptions] = TaskOptions
    details_type: Any = Details
    row_type: Any = dict
    """Stored `details` and rows are checked against these types."""

    @abstractmethod
    def read(self, table: UserTable, reading: ReadOptions, name: str, options: OptionsT | None) -> Items:
        """Check a user's table, and make the rows of the corpus `name` from it. Each needs an `id`.

        Without `options`, no split may be drawn: rows that the user did not split are all in test.
        """

    @abstractmethod
    def job(self, corpus: Corpus, options: OptionsT, loading: ModelOptions) -> Job:
        """Plan the work, and refuse bad options. `loading` is for models that the task opens itself."""

    @abstractmethod
    def statistics(self, rows: Sequence[RowT]) -> dict[str, Statistic]:
        """Compute each metric from a result's rows, in the form that its interval and the paired test need."""

    def part_statistics(self, rows: Sequence[RowT], parts: Iterable[list[int]]) -> Iterator[dict[str, Statistic]]:
        """Compute the metrics of each part, which is given as indices of rows. Those that it distorts are left out."""
        return (self.statistics([rows[index] for index in part]) for part in parts)

    def groups(self, unit: str, rows: Sequence[RowT]) -> Sequence[Any]:
        """Give each row the `interval_unit` that it is resampled with."""
        return range(len(rows))

    def select(self, corpus: Corpus, options: OptionsT) -> Corpus:
        """Keep the items that the options ask for. A limit samples from these."""
        return corpus

    def sample(self, rows: Sequence[Row], most: int, seed: int) -> list[int]:
        """Choose the indices of the items that a limit keeps."""
        return random.Random(seed).sample(range(len(rows)), most)

    def check_comparable(self, metric: str, first: Sequence[RowT], second: Sequence[RowT]) -> None:
        """Raise if a paired test of the metric would mean nothing, though the test rows are the same."""
        return

    def baseline_statistics(self, name: str, result: Result, rows: Sequence[RowT]) -> dict[str, Statistic]:
        """Compute the metrics of one of the result's `baselines`, if it has answers of its own to these rows."""
        return {}

    def test_against_baselines(self, result: Result, rows: Sequence[RowT]) -> None:
        """Store the p-values on which a verdict rests: of the paired test against each baseline's own answers."""
        ours, groups = self.statistics(rows), self.groups(result.interval_unit, rows)
        for name in result.baselines:
            theirs = self.baseline_statistics(name, result, rows)
            for metric in (one for one in self.metrics.summarised(result) if one in theirs):
                test = paired_test(ours[metric], theirs[metric], groups, result.provenance["seed"])
                result.details.setdefault("p_values", {}).setdefault(name, {})[metric] = test.p_value

    def score_names(self, result: Result) -> list[str]:
        """Say what each of a row's `scores` is the score of."""
        return []

    @property
    def view(self) -> "View":
        """How its results are shown. It is imported late, since it draws."""
        from .view import View

        return View(self.metrics)


class GapJob(ABC, Generic[RowT, OptionsT]):
    """A job that scores some connectives in each test item's gap, and gives one result for each model."""

    dtype, method = "float32", None

    def __init__(self, task: Task[RowT, OptionsT], corpus: Corpus, options: OptionsT) -> None:
        self.task, self.corpus, self.options, self.rows = task, corpus, options, len(corpus.splits["test"])
        self._done: list[Outcome] = []

    @abstractmethod
    def evaluate(self, model: Model) -> Outcome:
        """Score the items, and pass their rows to `assemble`."""

    def check(self, model: Model) -> None:
        return

    def score(self, model: Model) -> None:
        model.tally = Tally()
        self._done.append(self.evaluate(model))

    def score_with_own_models(self) -> None:
        return

    def join_models(self) -> None:
        return

    def outcomes(self) -> list[Outcome]:
        return self._done

    def work(self, model: Model) -> Iterable[Work]:
        self.evaluate(recorder := WorkRecorder(model))
        return recorder.recorded

    def own_work(self) -> Iterable[tuple[str, Iterable[Work]]]:
        return ()

    def assemble(
        self,
        model: Model,
        rows: Sequence[RowT],
        *,
        connectives: Sequence[str],
        unit: str = "row",
        baselines: Mapping[str, Mapping[str, float]] | None = None,
        biased: Collection[str] = (),
        calibrated: bool = False,
        trimmed: int = 0,
        unreadable: int = 0,
        changes: Sequence[str] = (),
        warnings: Iterable[str] = (),
        details: Mapping[str, Any] | None = None,
    ) -> Outcome:
        """Make a result from its rows, which each have their text as `masked`.

        Args:
            model: The one that scored them.
            rows: The result's rows.
            connectives: Those that were compared.
            unit: What the intervals resample.
            baselines: Each one's values by metric.
            biased: The metrics that unequal token counts distort, if the rows have them.
            calibrated: Whether the rows' predictions rest on calibrated scores.
            trimmed: How many items were too long for the model.
            unreadable: How many items are largely unknown tokens to it.
            changes: What sets the run apart from the usual, in a few words each.
            warnings: The task's own.
            details: The task's own.
        """
        corpus, options, groups = self.corpus, self.options, self.task.groups(unit, rows)
        found = estimates(self.task.statistics(rows), groups, options.seed)
        kept = self.task.metrics_of_choices if model.tally.way == TEXT else ()
        metrics = {name: found[name] for name in self.task.metrics.in_order(found) if name in (kept or found)}
        cautions = [*corpus.notes, *warn_if_few(unit, groups), *filter(None, [why_unreadable(model, connectives)])]
        cautions += [*warnings, *reading_notes(len(rows), trimmed, unreadable)]
        cautions += answering_notes(model.tally, "An item with no answer counts as wrong.")
        in_arabic = any(arabic.has_arabic(row["masked"]) for row in rows)
        settings = {"connectives": list(connectives), "normalisation": arabic.NORMALISATION if in_arabic else "none"}
        switches = {name: True for name, on in (("keep_case", options.keep_case), ("calibrated", calibrated)) if on}
        shown = {name: {key: one[key] for key in one if key in metrics} for name, one in (baselines or {}).items()}
        common = Details(
            biased_metrics=[name for name in metrics if name in biased], trimmed=trimmed, unreadable=unreadable
        )
        common |= answering_details(model.tally)
        result = Result(
            **corpus.identity([model], options.seed, [*changes, *switches], model.tally, **settings, **switches),
            rows=len(rows),
            metrics=metrics,
            headline="",
            interval_unit=unit,
            baselines={name: values for name, values in shown.items() if values},
            warnings=cautions,
            details={**_without(found.keys() - metrics.keys(), details or {}), **common, "resampled": len(set(groups))},
        )
        if not (sound := [name for name in result.shown if self.task.metrics[name].leads]):
            raise InputError(f"People judged all items of {corpus.name} alike, so there is nothing to predict.")
        result.headline = sound[0]
        return Outcome(result, rows)


def _without(metrics: Collection[str], details: Mapping[str, Any]) -> dict[str, Any]:
    """Take some metrics out of the details, and out of the parts in them."""
    return {
        name: _without(metrics, value) if isinstance(value, dict) else value
        for name, value in details.items()
        if name not in metrics
    }


def tokens_of(model: Model, connectives: Iterable[str]) -> dict[str, list[str]]:
    """Spell each connective, if the model tells its tokens. Two with the same would tie on every item."""
    tokens: dict[str, list[str]] = {}
    for word in connectives:
        if spelling := model.spell(word):
            if twins := [other for other in tokens if tokens[other] == spelling]:
                raise InputError(f"{twins[0]!r} and {word!r} are the same to {model.name}. Name others.")
            tokens[word] = spelling
    return tokens


def unequal_counts(model: Model, gaps: Sequence[Text], connectives: Sequence[str]) -> str:
    """List the connectives' token counts in the first gap where they differ, or give "" if there is none."""
    counts = model.token_counts(gaps, connectives)
    if counts is None or not len(unequal := counts[counts.max(axis=1) > counts.min(axis=1)]):
        return ""
    return ", ".join(f"{word} {count}" for word, count in zip(connectives, unequal[0], strict=True))


def reading_notes(rows: int, trimmed: int, unreadable: int) -> Iterator[str]:
    """Tell how many rows a model could not read in full. `rows` and `unreadable` count test rows alone."""
    if trimmed:
        yield f"{trimmed:,} rows were too long for the model and were trimmed at their far ends."
    if unreadable:
        yield (
            f"{unreadable:,} of {rows:,} rows are largely unknown tokens to the model, so its answers to them mean "
            "little. Use a model that knows their language and script."
        )


def answering_notes(tally: Tally, consequence: str) -> Iterator[str]:
    """Tell if a chat model gave no probabilities, or left questions unanswered, which has a `consequence`."""
    if tally.way == TEXT:
        yield "The answers were read from the text of the replies, so figures that need probabilities are left out."
    if count := tally.unanswered.total():
        reasons = ", ".join(f"{reason} {times:,}" for reason, times in tally.unanswered.most_common())
        share = f"{count:,} of {tally.asked:,} questions ({count / tally.asked:.0%})"
        yield f"{share} got no answer: {reasons}. {consequence}"


def answering_details(tally: Tally) -> Details:
    return {"unanswered": tally.unanswered.total() / tally.asked} if tally.asked else {}


def left_out_note(counts: str) -> str:
    """Tell why a result shows fewer metrics than usual."""
    return f"Token counts differ ({counts}), so the figures that would favour the shorter connective are left out."


def why_unreadable(model: Model, connectives: Iterable[str]) -> str | None:
    """Tell if a model spells a connective letter by letter, as an English one does with Arabic."""
    by_letters = [word for word in connectives if 1 < len(word.replace(" ", "")) <= len(model.spell(word) or ())]
    # A character-level model spells everything so.
    if by_letters and model.is_one_token("but"):
        return f"{model.name} can only spell {by_letters[0]!r} letter by letter, so it hardly knows this language."
    return None
