"""So or but: whether the context decides between a causal and a concessive connective."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from connectives.dataset_scripts.config import SO_BUT
from connectives.harness.display.blocks import Block
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.terminal import format_table, number
from connectives.harness.results.bootstrap import Statistic
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.result import Result, labels
from connectives.harness.results.store import Row
from connectives.harness.scoring.progress import one_job
from connectives.harness.scoring.tokens import UnspellableError
from connectives.harness.tasks.base import Details, EachModel, Job, Task
from connectives.harness.tasks.corpus import Corpus, Items
from connectives.harness.tasks.options import Options
from connectives.harness.tasks.preference import items
from connectives.harness.tasks.preference.choices import Choices
from connectives.harness.tasks.preference.metrics import METRICS, preference_statistics, scenarios
from connectives.harness.userdata.reading import ReadOptions, UserTable

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer


@dataclass(frozen=True)
class _Details(Details):
    connectives: dict[str, str] = field(default_factory=dict)
    tokens: dict[str, list[str]] = field(default_factory=dict)
    by_reasoning: dict[str, dict[str, float]] = field(default_factory=dict)
    participants_alpha: float | None = None

    def __post_init__(self) -> None:
        if not all("rows" in values for values in self.by_reasoning.values()):
            raise ValueError("a kind in by_reasoning has no rows")


@dataclass(frozen=True)
class _Guess:
    word: str
    probability: float
    is_connective: bool | None


@dataclass(frozen=True)
class _Row:
    id: str
    pair_id: str
    scenario_id: str
    context: str
    arg1: str
    arg2: str
    label: Literal[0, 1]
    log_odds: float
    calibrated_log_odds: float
    top3: tuple[_Guess, _Guess, _Guess]
    scores: dict[str, float] = field(default_factory=dict)


def _choices(corpus: Corpus, options: Options) -> Choices:
    return Choices.of(corpus, options.by_relation, options.language, options.two_way)


class _Job(EachModel):
    def check(self, scorer: "Scorer") -> None:
        choices = _choices(self.corpus, self.options)
        choices.tokens(scorer)
        if self.options.default_corpora and (reason := choices.why_unreadable(scorer)):
            raise UnspellableError(f'{reason} To run it all the same, pass `task="{self.corpus.name}"`.')


class Preference(Task):
    kind, title = SO_BUT.kind, "so/but"
    metrics = METRICS
    layouts, optional_columns = items.LAYOUTS, items.OPTIONAL
    arguments = ("so", "but", "when", "in_fact", "controls")
    details_type, row_type = _Details, _Row
    controls: Mapping[str, str] = {"context_only": "context only", "without_arg1": "without Arg1"}
    hub_task: Mapping[str, str] = {"type": "fill-mask", "name": "Choice between causal and concessive connectives"}
    row_noun, model_written_caveat = "item", "These are not the paper's items"

    def read(self, table: UserTable, options: ReadOptions, name: str, seed: int) -> Items:
        return items.preference_items(table, options, name)

    def sample(self, rows: Sequence[Row], most: int, seed: int) -> list[int]:
        """Whole pairs, and whole scenarios too, unless not even one fits."""
        members: dict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            members[row["scenario_id"]].append(index)
        shuffled = random.Random(seed).sample(list(members.values()), len(members))
        chosen: list[int] = []
        for scenario in shuffled:
            if len(chosen) + len(scenario) <= most:
                chosen += scenario
        return chosen or sorted(shuffled[0], key=lambda index: rows[index]["pair_id"])[: most - most % 2]

    def job(self, corpus: Corpus, options: Options) -> Job:
        _choices(corpus, options)
        return _Job(self, corpus, options)

    def evaluate(self, corpus: Corpus, scorer: "Scorer", options: Options) -> Outcome:
        from connectives.harness.tasks.preference.evaluation import evaluate_preference

        choices = _choices(corpus, options)
        with one_job(2 + options.controls * (2 if choices.language else 1)):
            return evaluate_preference(corpus, scorer, choices, options)

    def statistics(self, rows: Sequence[Row]) -> dict[str, Statistic]:
        return preference_statistics(rows)

    def groups(self, unit: str, rows: Sequence[Row]) -> Sequence[Any]:
        return scenarios(rows)

    def score_names(self, result: Result) -> list[str]:
        return list(result.details.get("connectives", {}).values())

    def summary(self, results: Sequence[Result]) -> list[str]:
        return [self._summary(result, label.system) for result, label in zip(results, labels(results), strict=True)]

    def _summary(self, result: Result, system: str) -> str:
        biased = result.biased
        names = sorted(result.metrics, key=lambda name: (name != result.headline, name in biased, name == "macro_f1"))
        rows = [
            [
                METRICS[name].name + " (biased)" * (name in biased),
                result.metrics[name],
                *(number(values.get(name)) for values in result.baselines.values()),
            ]
            for name in names
        ]
        parts = [format_table(["metric", system, *(self.baseline_name(name) for name in result.baselines)], rows)]
        if by_reasoning := result.details.get("by_reasoning"):
            shown = [
                name for name in ("shift_accuracy", "calibrated_accuracy", "preference_accuracy") if name not in biased
            ]
            lines = [[kind, one["rows"], *(number(one[name]) for name in shown)] for kind, one in by_reasoning.items()]
            parts.append(format_table(["reasoning", "rows", *(METRICS[name].name for name in shown)], lines))
        if (alpha := result.details.get("participants_alpha")) is not None:
            parts.append(f"The participants' mean alpha is {alpha:.2f}. That is their agreement, not an accuracy.")
        return "\n\n".join(parts)

    def asides(self, group: Group) -> Iterator[str]:
        alphas = (entry.result.details.get("participants_alpha") for entry in group.entries)
        if (alpha := next((alpha for alpha in alphas if alpha is not None), None)) is not None:
            yield (
                f"Participants' agreement on these items: mean Krippendorff's α = {alpha:.2f}. It says how well people "
                "agreed with each other. It is not an accuracy, and cannot be compared with the figures below."
            )

    def group_blocks(self, group: Group) -> Iterable[Block]:
        from connectives.harness.tasks.preference import report

        return report.reasoning_blocks(group)

    def result_blocks(self, group: Group, entry: Listing) -> Iterable[Block]:
        from connectives.harness.tasks.preference import report

        return report.blocks(group, entry)

    def facts(self, result: Result) -> dict[str, str]:
        words, tokens = (result.details.get(name, {}) for name in ("connectives", "tokens"))
        counts = ", ".join(f"{words.get(relation, relation)}: {len(pieces)}" for relation, pieces in tokens.items())
        return {"Tokens": counts} if counts else {}
