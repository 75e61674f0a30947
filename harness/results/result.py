"""One result: a task, its models, the numbers, and how they were made."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

if TYPE_CHECKING:
    from connectives.dataset_scripts.builder import Config

FEWEST_GROUPS = 10  # that a bootstrap can be trusted on
MOST_SKEW = 0.1  # how far the commonest answer's share may exceed an even one in a balanced set


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


@dataclass(frozen=True)
class Suite:
    """One model's run of `task="all"`. Each of that run's results holds the same one."""

    SCORES: ClassVar[tuple[str, str]] = ("overall", "overall_en")  # what `overall` and `english` are shown as

    version: int
    run: str  # a hash that tells it from other runs
    overall: Estimate | None  # 0 is chance, and 1 is perfect. None if a task was skipped.
    skipped: dict[str, str]  # the reason for each task
    english: Estimate | None = None  # the same score over the English tasks alone

    @property
    def scores(self) -> dict[str, Estimate]:
        """The scores that it has, by their names."""
        return {name: one for name, one in zip(self.SCORES, (self.overall, self.english), strict=True) if one}

    @property
    def headline(self) -> str:
        """The name of the score to lead with. Even that may be missing."""
        return next(iter(self.scores), self.SCORES[0])

    @property
    def skips(self) -> str:
        """Say which tasks were skipped, and why."""
        tasks = {why: [task for task in self.skipped if self.skipped[task] == why] for why in self.skipped.values()}
        return "; ".join(f"skipped {', '.join(names)}: {why}" for why, names in tasks.items())

    @property
    def verdict(self) -> str:
        """Say what the score means, and which tasks were skipped."""
        return "; ".join(filter(None, ["0 is chance, and 1 is perfect" if self.scores else "", self.skips]))


@dataclass(frozen=True)
class Condition:
    """The test rows that have the same values in the columns of `by=`."""

    values: dict[str, str]  # by column
    rows: int
    metrics: dict[str, Estimate]

    @property
    def name(self) -> str:
        return ", ".join(f"{column}={value}" for column, value in self.values.items())


@dataclass
class Result:
    """An entry of `results.json`. docs/results.md describes every field."""

    task: str
    kind: str  # a key of TASKS
    models: list[str]
    recipe: str | None  # None for a task that has no recipes
    rows: int  # test rows
    metrics: dict[str, Estimate]
    headline: str  # the metric to lead with
    interval_unit: str  # what the bootstrap resamples: a topic, a scenario, a row
    signature: str
    provenance: dict[str, Any]  # the signature's parts, unabridged
    variant: str = ""  # what sets it apart from the recipe as it comes, such as "vectors" or "limit=200"
    user_data: bool = False
    baselines: dict[str, dict[str, float]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    rows_file: str | None = None  # relative to the run's folder, as is `classifier`
    classifier: str | None = None
    suite: Suite | None = None
    conditions: list[Condition] = field(default_factory=list)

    @property
    def config(self) -> "Config | None":
        """The built-in config that was tested on, if it was not the user's data."""
        from connectives.dataset_scripts.corpora import CONFIGS

        return None if self.user_data else CONFIGS.get(self.task)

    @property
    def shown(self) -> dict[str, Estimate]:
        """The metrics that are sound for this model and data. No other is shown or ranked, nor its baselines' values.

        Unequal token counts distort raw probabilities. Calibrated accuracy assumes that all answers are equally common.
        """
        unsound = set(self.biased)
        majority, chance = (self.baselines.get(name, {}).get("accuracy") for name in ("majority", "chance"))
        if majority and chance and majority - chance > MOST_SKEW:
            unsound.add("calibrated_accuracy")
        return {name: estimate for name, estimate in self.metrics.items() if name not in unsound}

    @property
    def biased(self) -> list[str]:
        """The metrics that unequal token counts distort."""
        return list(self.details.get("biased_metrics") or ())

    @property
    def calibrated(self) -> bool:
        """Whether each item was decided on calibrated scores, which cancel unequal token counts."""
        return bool(self.provenance.get("calibrated"))

    @property
    def has_too_few_groups(self) -> bool:
        """Whether its intervals rest on too few topics, scenarios or rows to be trusted."""
        return bool(self.details.get("resampled", FEWEST_GROUPS) < FEWEST_GROUPS)

    @property
    def pinned_models(self) -> list[tuple[str, str]]:
        """Each model's name with its revision, which is empty where none was recorded."""
        revisions = [str(model).rpartition("@")[2] for model in self.provenance.get("models", ())]
        return list(zip(self.models, chain(revisions, repeat("")), strict=False))

    @property
    def limits(self) -> dict[str, int]:
        """The values of `limit` and `train_limit`, where they cut the data."""
        return {name: self.provenance[name] for name in ("limit", "train_limit") if name in self.provenance}

    @property
    def test_set(self) -> "TestSet":
        """Equal for results on the same test rows, whatever their file was called."""
        limit = self.limits.get("limit")
        # A limit may have cut train alone.
        sampled = limit is not None and (self.rows >= limit or "train_rows" not in self.details)
        content = str(self.provenance.get("data")).rpartition("@")[2]
        sample = f"seed {self.provenance.get('seed')}" if sampled else ""
        if sampled and "min_agreement" in self.provenance:
            sample += f", min_agreement={self.provenance['min_agreement']}"
        return TestSet(self.kind, content, self.rows, sample)

    @property
    def place(self) -> tuple[object, ...]:
        """Orders the test sets of a report or a leaderboard."""
        return self.kind, self.user_data, self.task, self.test_set

    @property
    def system(self) -> str:
        """The models, for a table's cell. Beside other results, use `labels`."""
        return labels([self])[0].system

    @property
    def name(self) -> str:
        """A file name that says which result this is. Beside other results, use `labels`."""
        return labels([self])[0].name


class Label(NamedTuple):
    system: str
    name: str


class TestSet(NamedTuple):
    kind: str
    content: str
    rows: int
    sample: str
    """Under a limit, the seed decides which rows are tested."""


def short_name(model: str) -> str:
    return PurePath(model).name or model


def model_names(models: Iterable[str]) -> dict[str, str]:
    """Each model's last name, with as much of its path as tells it from the others.

    >>> list(model_names(["a/model", "b/model", "/runs/1/last", "/runs/2/last", "a/other"]).values())
    ['a/model', 'b/model', '1/last', '2/last', 'other']
    """
    parts = {model: PurePath(model).parts for model in models}

    def distinct(model: str) -> str:
        for length in range(1, len(parts[model]) + 1):
            if sum(other[-length:] == parts[model][-length:] for other in parts.values()) == 1:
                return PurePath(*parts[model][-length:]).as_posix()
        return model

    return {model: distinct(model) for model in parts}


def labels(results: Sequence[Result]) -> list[Label]:
    """Each result's `system` and `name`, such that no two models look alike, and no two results share a name."""
    names = model_names(model for result in results for model in result.models)
    used = [result.pinned_models for result in results]
    versions = Counter(model for model, revision in set(chain(*used)) if revision)
    found, taken = [], Counter[str]()
    for result, pairs in zip(results, used, strict=True):
        models = [
            f"{names[model]}@{revision[:7]}" if versions[model] > 1 and revision else names[model]
            for model, revision in pairs
        ]
        parts = (result.task, models[0] if len(models) == 1 else "joined", result.recipe, result.variant)
        name = "--".join(re.sub(r"[^\w.]+", "-", part).strip("-.")[:40] for part in parts if part)
        taken[name.casefold()] += 1  # as Windows and macOS compare file names
        copies = taken[name.casefold()]
        found.append(Label(" + ".join(models), name if copies == 1 else f"{name}--{copies}"))
    return found


def signature(provenance: Mapping[str, Any]) -> str:
    """One line of `key:value` pairs. Unset parts are left out, and commits are cut to 12 characters."""

    def show(value: Any) -> str:
        text = "+".join(map(str, value)) if isinstance(value, list) else str(value)
        return re.sub(r"@([0-9a-f]{12})[0-9a-f]+", r"@\1", text)

    return "|".join(f"{key}:{show(value)}" for key, value in provenance.items() if value is not None)


@dataclass(frozen=True)
class Metric:
    name: str
    """As a column's heading."""
    meaning: str = ""
    raw: bool = False
    """It compares raw probabilities, and so favours the connective with fewer tokens."""
    leads: bool = False
    """It may be the headline. The first such metric that is sound is."""
    in_summary: bool = False
    """A summary shows it beside the headline."""
    further: bool = False
    """It goes into the report's second table."""
    on_card: bool = False
    """It has a column in the Hub's leaderboard."""
    lower_is_better: bool = False


class Metrics(dict[str, Metric]):
    """A task's metrics by their keys, in the order in which they are shown, and what its baselines are called."""

    def __init__(
        self, baselines: Mapping[str, str] | None = None, controls: Mapping[str, str] | None = None, **metrics: Metric
    ) -> None:
        """`controls` are the baselines that run the model on part of the input."""
        super().__init__(metrics)
        self.controls = dict(controls or {})
        self._baselines = {**(baselines or {}), **self.controls}

    def baseline_name(self, key: str) -> str:
        return self._baselines.get(key, key.replace("_", " "))

    def __missing__(self, key: str) -> Metric:
        """A later release may have added one."""
        return Metric(key.replace("_", " "))

    def full_name(self, key: str) -> str:
        """For an axis or a sentence, where "item" alone would not be understood."""
        name = self[key].name
        return f"{name} accuracy" if key.endswith("_accuracy") and "accuracy" not in name else name

    def in_order(self, keys: Iterable[str]) -> list[str]:
        present = set(keys)
        return [key for key in self if key in present] + sorted(present.difference(self))

    def summarised(self, result: Result) -> list[str]:
        """List the metrics of a result's summary, with the headline first."""
        return list(dict.fromkeys([result.headline, *(key for key in result.shown if self[key].in_summary)]))

    def fair_to(self, results: Sequence[Result]) -> str | None:
        """Choose a metric that is sound for all the results: their common headline, or else the first that may lead."""
        headlines = {result.headline for result in results}
        leading = [key for key, metric in self.items() if metric.leads]
        for key in (*(headlines if len(headlines) == 1 else ()), *leading, *self.in_order(headlines)):
            if self.compares(key, results):
                return key
        return None

    def compares(self, key: str, results: Sequence[Result]) -> bool:
        """Whether a metric is sound for all the results, and means the same in each."""
        mixed = self[key].raw and len({result.calibrated for result in results}) > 1
        return not mixed and all(key in result.shown for result in results)
