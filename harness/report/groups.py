"""Sort the results of several runs into groups that may be ranked together, and name each one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from connectives.dataset_scripts.configs import Config
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.harness.report.text import counted, unique_slugs
from connectives.harness.results.names import METRICS
from connectives.harness.results.ranking import fair_metric
from connectives.harness.results.result import Result, short_name
from connectives.harness.results.store import Row, load_results, load_rows, member, run_folder


@dataclass(frozen=True)
class Entry:
    result: Result
    folder: Path
    label: str = ""
    """Unique within its group."""
    name: str = ""
    """The stem of its files."""

    @property
    def has_rows(self) -> bool:
        return member(self.folder, self.result.rows_file) is not None

    @property
    def lost_rows(self) -> bool:
        """A mean over random sets of connectives never had any."""
        return not self.has_rows and "draws" not in self.result.details

    def rows(self, fields: Iterable[str]) -> list[Row] | None:
        rows, needed = load_rows(self.folder, self.result), set(fields)
        for number, row in enumerate(rows or (), 1):
            if missing := needed.difference(row):
                raise InputError(
                    f"Row {number} of {self.folder / str(self.result.rows_file)} has no {', '.join(sorted(missing))}. "
                    "Run the evaluation again."
                )
        return rows


@dataclass(frozen=True)
class Group:
    """Results on the same test rows."""

    title: str
    name: str
    entries: list[Entry]
    """Best first, where they are ranked."""
    metric: str | None
    """What they are ranked by, or None where no metric is fair to all."""
    has_namesake: bool
    """Whether another group has the same task, with other data."""

    @property
    def first(self) -> Result:
        """Stands for all in what they share: the task, its kind and the data."""
        return self.entries[0].result

    @property
    def config(self) -> Config | None:
        return self.first.config

    @property
    def model_written(self) -> bool:
        return self.config is not None and self.config.bundled

    @property
    def limit(self) -> str:
        return _limit(self.first)

    @property
    def is_whole_corpus(self) -> bool:
        """Whether any result used a built-in corpus with no limit, on train either, as published figures do."""
        return self.config is not None and any("limit=" not in entry.result.variant for entry in self.entries)

    @property
    def size(self) -> str:
        return counted(self.first.rows, "test row" if self.first.kind == "stance" else "item")

    def subject(self, entry: Entry | None = None) -> str:
        """What a table or a figure is about, so that it is still honest on its own."""
        data = f"{self.title} (model-written data)" if self.model_written else self.title
        return f"{entry.label} on {data}" if entry else data

    def rank(self, entry: Entry) -> int | None:
        """Equal values share a rank."""
        if (metric := self.metric) is None:
            return None
        value = entry.result.metrics[metric].value
        return 1 + sum(other.result.metrics[metric].value > value + 1e-12 for other in self.entries)


def load_groups(runs: Sequence[Path]) -> list[Group]:
    grouped: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in _distinct([Entry(result, run_folder(run)) for run in runs for result in load_results(run)]):
        grouped[entry.result.test_set].append(entry)
    if not grouped:
        raise InputError(f"There are no results in {', '.join(map(str, runs))}. Run `connectives run` first.")

    members = [grouped[key] for key in sorted(grouped, key=lambda key: (grouped[key][0].result.kind, key))]
    firsts = [entries[0].result for entries in members]
    titles = _told_apart(
        [", ".join(filter(None, (first.task, _limit(first)))) for first in firsts],
        [
            [f"data {_data_hash(first)}" for first in firsts],
            [first.test_set[-1] for first in firsts],
            [counted(first.rows, "row") for first in firsts],
        ],
    )
    tasks = Counter(first.task for first in firsts)
    groups = []
    for entries, title, name in zip(members, titles, unique_slugs(titles), strict=True):
        entries = _labelled(entries, name)
        if metric := fair_metric([entry.result for entry in entries]):
            entries.sort(key=lambda entry: -entry.result.metrics[metric].value)
        groups.append(Group(title, name, entries, metric, tasks[entries[0].result.task] > 1))
    return groups


def metric_name(metric: str) -> str:
    return METRICS.get(metric, metric.replace("_", " "))


def full_metric_name(metric: str) -> str:
    """For an axis or a sentence, where "item" alone would not be understood."""
    return f"{metric_name(metric)} accuracy" if metric.endswith("_accuracy") else metric_name(metric)


def model_names(models: Iterable[str]) -> dict[str, str]:
    """Each model's short name, or its full one where two would be the same."""
    short = {model: short_name(model) for model in models}
    uses = Counter(short.values())
    return {model: name if uses[name] == 1 else model for model, name in short.items()}


def _limit(result: Result) -> str:
    found = re.search(r"\blimit=\w*", result.variant)
    return found[0] if found else ""


def _data_hash(result: Result) -> str:
    data = str(result.provenance.get("data"))
    return data.rpartition("@")[2][:8] if "@" in data else digest(data)


def _distinct(entries: list[Entry]) -> list[Entry]:
    """A run that is named twice, or copied, counts once. The copy that kept its rows wins."""
    kept: dict[str, Entry] = {}
    for entry in entries:
        key = repr(replace(entry.result, rows_file=None, classifier=None))
        if key not in kept or not kept[key].has_rows:
            kept[key] = entry
    return list(kept.values())


def _labelled(entries: list[Entry], group_name: str) -> list[Entry]:
    results = [entry.result for entry in entries]
    settings = dict.fromkeys(key for result in results for key in result.provenance if key != "models")
    labels = _told_apart(
        [_plain_label(result) for result in results],
        [
            [" + ".join(result.models) for result in results],
            *([f"{key} {result.provenance.get(key)}" for result in results] for key in settings),
            [entry.folder.resolve().name for entry in entries],
        ],
    )
    return [
        replace(entry, label=label, name=f"{group_name}--{slug}")
        for entry, label, slug in zip(entries, labels, unique_slugs(labels), strict=True)
    ]


def _plain_label(result: Result) -> str:
    system = result.system if len(result.models) <= 2 else f"{len(result.models)} models joined"
    variant = re.sub(r"[,; ]*\blimit=\w*", "", result.variant).strip(",; ")  # the group's title has it
    return ", ".join(filter(None, (system, result.recipe, variant)))


def _told_apart(names: list[str], traits: list[list[str]]) -> list[str]:
    """Add to equal names each trait in which they differ, in turn, and a number as the last resort."""
    names = list(names)
    for trait in [*traits, [f"no. {number}" for number in range(1, len(names) + 1)]]:
        seen: dict[str, set[str]] = defaultdict(set)
        for name, value in zip(names, trait, strict=True):
            seen[name].add(value)
        names = [f"{name}, {value}" if len(seen[name]) > 1 else name for name, value in zip(names, trait, strict=True)]
    return names
