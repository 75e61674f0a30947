"""Connective choice: how close a model comes to people's answers, counts or ratings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from connectives.dataset_scripts.config import CHOICE
from connectives.harness.display.blocks import Block
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.terminal import format_table, number
from connectives.harness.results.bootstrap import Statistic
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.result import Result, labels
from connectives.harness.results.store import Row
from connectives.harness.tasks.base import Details, Job, Task
from connectives.harness.tasks.choice import items
from connectives.harness.tasks.choice.ballot import Ballot
from connectives.harness.tasks.choice.evaluation import evaluate_choice
from connectives.harness.tasks.choice.metrics import METRICS, Grid, choice_statistics
from connectives.harness.tasks.corpus import Corpus, Items
from connectives.harness.tasks.options import Options
from connectives.harness.userdata.reading import ReadOptions, UserTable

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

_BASELINES = {"majority": "commonest answer", "ceiling": "split-half ceiling"}


@dataclass(frozen=True)
class _Details(Details):
    options: list[str] = field(default_factory=list)
    tokens: dict[str, list[str]] = field(default_factory=dict)
    split_half: float | None = None
    by_part: dict[str, dict[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all("rows" in values for values in self.by_part.values()):
            raise ValueError("a part in by_part has no rows")


@dataclass(frozen=True)
class _Row:
    id: str
    group: str
    masked: str
    answer: str | None
    scores: dict[str, float]
    counts: dict[str, float] | None = None
    ratings: dict[str, float] | None = None

    def __post_init__(self) -> None:
        people = self.counts or self.ratings or self.scores
        if len(self.scores) < 2 or people.keys() != self.scores.keys() or self.answer not in (None, *self.scores):
            raise ValueError("its scores and people's answers are not for the same options")


@dataclass
class _Job(Job):
    ballot: Ballot
    options: Options
    done: list[Outcome] = field(default_factory=list)

    def check(self, scorer: "Scorer") -> None:
        self.ballot.tokens(scorer)

    def score(self, scorer: "Scorer") -> None:
        self.done.append(evaluate_choice(self.ballot, scorer, self.options))

    def outcomes(self) -> list[Outcome]:
        return self.done


class Choice(Task):
    kind, title = CHOICE.kind, "connective choice"
    metrics = METRICS
    layouts, optional_columns = items.LAYOUTS, items.OPTIONAL
    arguments = ("connectives",)
    details_type, row_type = _Details, _Row
    hub_task: Mapping[str, str] = {"type": "fill-mask", "name": "Choice of a connective, against people's"}
    row_noun = "item"

    def read(self, table: UserTable, options: ReadOptions, name: str, seed: int) -> Items:
        return items.choice_items(table, options)

    def job(self, corpus: Corpus, options: Options) -> Job:
        return _Job(Ballot.of(corpus, options), options)

    def statistics(self, rows: Sequence[Row]) -> dict[str, Statistic]:
        return choice_statistics(Grid.of(rows))

    def groups(self, unit: str, rows: Sequence[Row]) -> Sequence[Any]:
        return [row["group"] for row in rows]

    def score_names(self, result: Result) -> list[str]:
        return list(result.details.get("options", ()))

    def baseline_name(self, key: str) -> str:
        return _BASELINES.get(key, key)

    def summary(self, results: Sequence[Result]) -> list[str]:
        named = zip(results, labels(results), strict=True)
        return [table for result, label in named for table in self._summary(result, label.system)]

    def _summary(self, result: Result, system: str) -> Iterator[str]:
        rows = [
            [
                METRICS[name].name + " (biased)" * (name in result.biased),
                result.metrics[name],
                *(number(values.get(name)) for values in result.baselines.values()),
            ]
            for name in METRICS.in_order(result.metrics)
        ]
        yield format_table(["metric", system, *map(self.baseline_name, result.baselines)], rows)
        if parts := result.details.get("by_part"):
            shown = [name for name in ("accuracy", "calibrated_accuracy") if name not in result.biased]
            lines = [[part, one["rows"], *(number(one.get(name)) for name in shown)] for part, one in parts.items()]
            yield format_table(["part", "items", *(METRICS[name].name for name in shown)], lines)

    def asides(self, group: Group) -> Iterator[str]:
        if (half := group.first.details.get("split_half")) is not None:
            yield (
                f"Two random halves of people's votes correlate at {half:.2f}. The split-half ceiling follows from "
                "that: it is about the correlation of a model that knew people's true preferences."
            )

    def result_blocks(self, group: Group, entry: Listing) -> Iterable[Block]:
        from connectives.harness.tasks.choice import report

        return report.blocks(group, entry)

    def facts(self, result: Result) -> dict[str, str]:
        counts = ", ".join(f"{word}: {len(pieces)}" for word, pieces in result.details.get("tokens", {}).items())
        return {"Tokens": counts} if counts else {}
