"""Stance: whether a premise supports or attacks a claim."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from connectives.dataset_scripts.config import STANCE
from connectives.dataset_scripts.errors import InputError
from connectives.harness.display.blocks import Block
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.terminal import format_table, number
from connectives.harness.display.text import counted
from connectives.harness.results.bootstrap import Statistic
from connectives.harness.results.result import Result, labels, model_names
from connectives.harness.results.store import Row
from connectives.harness.tasks.base import Details, Job, Reference, Task
from connectives.harness.tasks.corpus import Corpus, Items
from connectives.harness.tasks.options import Options
from connectives.harness.tasks.stance import items, metrics
from connectives.harness.tasks.stance.published import published_macro_f1
from connectives.harness.tasks.stance.recipes import get_recipe
from connectives.harness.userdata.reading import ReadOptions, UserTable


@dataclass(frozen=True)
class _Feature:
    model: str
    template: str
    connective: str
    importance: float
    spearman: float | None
    p_value: float | None


@dataclass(frozen=True)
class _Fold:
    rows: int
    topics: int
    macro_f1: float


_Three = tuple[int, int, int]


@dataclass(frozen=True)
class _Details(Details):
    confusion: tuple[tuple[int, int], tuple[int, int]] | tuple[_Three, _Three, _Three] | None = None
    folds: Sequence[_Fold] = ()
    features: Sequence[_Feature] = ()
    correlation_splits: Sequence[str] = ()


@dataclass(frozen=True)
class _Row:
    id: str
    topic: str
    claim: str
    premise: str
    label: Literal[0, 1, 2]
    prediction: Literal[0, 1, 2]
    probability: float
    seen_premise: bool
    scores: list[float]
    neutral_probability: float = 0.0
    majority: Literal[0, 1, 2] = 0


class Stance(Task):
    kind, title = STANCE.kind, "stance"
    metrics = metrics.METRICS
    layouts, weak_layouts, optional_columns = items.LAYOUTS, items.WEAK_LAYOUTS, items.OPTIONAL
    arguments = ("connectives", "set", "vectors", "params", "baseline", "train", "folds")
    details_type, row_type = _Details, _Row
    hub_task: Mapping[str, str] = {
        "type": "text-classification",
        "name": "Stance detection from connective probabilities",
    }

    def read(self, table: UserTable, options: ReadOptions, name: str, seed: int) -> Items:
        return items.stance_items(table, options, seed)

    def read_whole(self, table: UserTable, options: ReadOptions, name: str) -> Items:
        return items.stance_items(table, options, None)

    def takes_whole(self, options: Options) -> bool:
        return options.folds is not None or not (
            "tfidf" in options.baselines or any(get_recipe(name).trains for name in options.recipes)
        )

    def sample(self, rows: Sequence[Row], most: int, seed: int) -> list[int]:
        """The labels keep their proportions."""
        members = [[index for index, row in enumerate(rows) if row["label"] == label] for label in range(3)]
        members = [indices for indices in members if indices][:most]
        draw, chosen = random.Random(seed), list[int]()
        for place, indices in enumerate(members):
            later, room = members[place + 1 :], most - len(chosen)
            share = max(round(most * len(indices) / len(rows)), 1, room - sum(map(len, later)))
            chosen += draw.sample(indices, min(share, room - len(later), len(indices)))
        return chosen

    def job(self, corpus: Corpus, options: Options) -> Job:
        from connectives.harness.tasks.stance.job import StanceJob

        return StanceJob.of(corpus, options)

    def statistics(self, rows: Sequence[Row]) -> dict[str, Statistic]:
        return metrics.stance_statistics(rows)

    def groups(self, unit: str, rows: Sequence[Row]) -> Sequence[Any]:
        return metrics.groups(unit, rows)

    def check_comparable(self, metric: str, first: Sequence[Row], second: Sequence[Row]) -> None:
        seen = [[row["seen_premise"] for row in rows] for rows in (first, second)]
        if metric == "unseen_premise_macro_f1" and seen[0] != seen[1]:
            raise InputError("The two results were trained on different premises. Compare macro_f1.")

    def baseline_rows(self, name: str, result: Result, rows: Sequence[Row]) -> list[Row] | None:
        if name != "majority":
            return None
        # Rows of the first release do not name the majority label, but its accuracy tells it.
        accuracy = result.baselines[name]["accuracy"]
        told = min((0, 1), key=lambda label: abs(sum(row["label"] == label for row in rows) / len(rows) - accuracy))
        return [row | {"prediction": row.get("majority", told)} for row in rows]

    def summary(self, results: Sequence[Result]) -> list[str]:
        folded = [result for result in results if result.details.get("folds")]
        lines = [
            [label.system, one.recipe, *(number(fold["macro_f1"]) for fold in one.details["folds"])]
            for label, one in zip(labels(folded), folded, strict=True)
        ]
        header = ["macro-F1 by fold", "recipe", *map(str, range(1, len(lines[0]) - 1 if lines else 0))]
        return [*super().summary(results), *([format_table(header, lines)] if lines else [])]

    def score_names(self, result: Result) -> list[str]:
        joined, names = len(result.models) > 1, model_names(result.models)
        return [
            "_".join([names.get(one["model"], one["model"])] * joined + [one["template"], one["connective"]])
            for one in result.details.get("features", ())
        ]

    def published(self, group: Group) -> Reference:
        figures = (
            published_macro_f1(group.first.task)
            if group.is_whole_corpus and "folds" not in group.first.provenance
            else {}
        )
        return {name: {"macro_f1": value} for name, value in sorted(figures.items(), key=lambda item: -item[1])}

    def group_blocks(self, group: Group) -> Iterable[Block]:
        from connectives.harness.tasks.stance import correlations

        return correlations.blocks(group)

    def result_blocks(self, group: Group, entry: Listing) -> Iterable[Block]:
        from connectives.harness.tasks.stance import report

        return report.blocks(group, entry)

    def facts(self, result: Result) -> dict[str, str]:
        return {"Fitted on": counted(result.details["train_rows"], "row")} if result.details.get("train_rows") else {}
