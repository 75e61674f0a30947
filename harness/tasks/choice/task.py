"""Connective choice: how close a model comes to people's answers, counts or ratings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from connectives.metrics.connective_score.definitions import TIE, choice_statistics, likeliest
from connectives.text import MASK, Gap
from ...display.text import counted
from ...models.base import Model, Spelling
from ...models.options import ModelOptions
from ...results.result import Result
from ...results.statistics import Statistic, values_of
from ...results.store import Outcome
from ...tables.sheets import ReadOptions
from ...tables.table import UserTable
from ..base import GapJob, Job, Task, left_out_note, tokens_of, unequal_counts
from ..corpus import Corpus, Items
from . import data, metrics
from .data import ChoiceOptions, ChoiceTest
from .metrics import ChoiceDetails, ChoiceRow, StoredChoiceRow, grid_of

if TYPE_CHECKING:
    from ..view import View

_NOISE = 1e-4  # nats


class Choice(Task[ChoiceRow, ChoiceOptions]):
    kind, title = "choice", "connective choice"
    metrics, metrics_of_choices = metrics.METRICS, ("accuracy", "balanced_accuracy")
    layouts, optional_columns = data.LAYOUTS, data.OPTIONAL
    options_type, details_type, row_type = ChoiceOptions, ChoiceDetails, StoredChoiceRow

    def read(self, table: UserTable, reading: ReadOptions, name: str, options: ChoiceOptions | None) -> Items:
        return data.choice_items(table, reading)

    def job(self, corpus: Corpus, options: ChoiceOptions, loading: ModelOptions) -> Job:
        return _Job(self, ChoiceTest.of(corpus, options), options)

    def statistics(self, rows: Sequence[ChoiceRow]) -> dict[str, Statistic]:
        return choice_statistics(grid_of(rows))

    def part_statistics(self, rows: Sequence[ChoiceRow], parts: Iterable[list[int]]) -> Iterator[dict[str, Statistic]]:
        return map(choice_statistics, map(grid_of(rows).part, parts))

    def groups(self, unit: str, rows: Sequence[ChoiceRow]) -> Sequence[Any]:
        return [row["group"] for row in rows]

    def baseline_statistics(self, name: str, result: Result, rows: Sequence[ChoiceRow]) -> dict[str, Statistic]:
        return metrics.majority(grid_of(rows)) if name == "majority" else {}

    def score_names(self, result: Result) -> list[str]:
        return list(result.details.get("options", ()))

    @property
    def view(self) -> "View":
        from .view import ChoiceView

        return ChoiceView(self.metrics)


class _Job(GapJob[ChoiceRow, ChoiceOptions]):
    def __init__(self, task: Choice, test: ChoiceTest, options: ChoiceOptions) -> None:
        super().__init__(task, test.corpus, options)
        self._test = test

    def check(self, model: Model) -> None:
        tokens_of(model, self._test.options)

    def evaluate(self, model: Model) -> Outcome:
        test, words = self._test, self._test.options
        gaps = [Gap(*item["masked"].split(MASK)) for item in test.items]
        scores = model.read(gaps, words, spelling=Spelling(arabic=test.arabic, language=test.corpus.language))
        rows = [
            cast(ChoiceRow, item | {"scores": dict(zip(words, line, strict=True))})
            for item, line in zip(test.items, scores.log_probs.tolist(), strict=True)
        ]
        grid = grid_of(rows)
        for row, raw, calibrated in zip(rows, likeliest(grid.log_probs), likeliest(grid.calibrated), strict=True):
            row["prediction"] = None if raw == TIE else words[raw]
            row["calibrated_prediction"] = None if calibrated == TIE else words[calibrated]

        baselines, half = {"chance": metrics.chance(grid), "majority": values_of(metrics.majority(grid))}, None
        if test.measure == "counts":
            half = metrics.split_half(metrics.column(rows, "counts", words), self.options.seed)
        if half is not None:
            baselines["ceiling"] = dict.fromkeys(("spearman", "calibrated_spearman"), metrics.ceiling(half))

        unequal, ties, warnings = unequal_counts(model, gaps, words), int(np.sum(grid.answers == TIE)), []
        biased = [name for name, metric in metrics.METRICS.items() if metric.raw and unequal and model.favours_short]
        if ties:
            warnings.append(
                f"People's favourites tie in {counted(ties, 'item')} of {len(rows):,}. Accuracies and AUC omit those."
            )
        if test.measure == "counts" and half is None:
            warnings.append(
                "There is no split-half ceiling: it needs whole counts, and items with several votes that differ."
            )
        if biased:
            warnings.append(left_out_note(unequal))
        if len(set(gaps)) > 1 and np.ptp(grid.log_probs, axis=0).max() < _NOISE:
            warnings.append("All items got the same scores. With the method next, a model reads nothing after the gap.")
        return self.assemble(
            model,
            rows,
            connectives=words,
            unit="item" if len({row["group"] for row in rows}) == len(rows) else "group",
            baselines=baselines,
            biased=biased,
            trimmed=int(scores.trimmed.sum()),
            unreadable=int(scores.unreadable.sum()),
            changes=test.changes,
            warnings=warnings,
            details=ChoiceDetails(
                options=words,
                tokens=tokens_of(model, words),
                people=test.measure,
                ties=ties,
                split_half=half,
                by_part=metrics.by_part(rows, grid),
            ),
        )
