"""Sort the results of several runs into groups that may be ranked together, name each, and test it against the best."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from connectives.errors import InputError
from connectives.harness.display.blocks import Group, Listing, limit_of
from connectives.harness.display.text import counted, unique_slugs
from connectives.harness.display.verdict import USUAL_METHOD, direction, is_baseline, method_of, system_labels
from connectives.harness.results.result import TestSet
from connectives.harness.results.store import run_folder
from connectives.harness.tasks.comparison import Side, compare
from connectives.harness.tasks.registry import checked_results, task_of

LEVEL = 0.05

PValues = dict[str, float]  # by an entry's label, for those that could be tested


def load_groups(runs: Sequence[Path]) -> list[Group]:
    grouped: dict[TestSet, list[Listing]] = defaultdict(list)
    found = [Listing(one, run_folder(run), task_of(one).row_type) for run in runs for one in checked_results(run)]
    for entry in _plainly_labelled(_distinct(found)):
        grouped[entry.result.test_set].append(entry)
    if not grouped:
        raise InputError(f"There are no results in {', '.join(map(str, runs))}. Run `connectives run` first.")

    members = sorted(grouped.values(), key=lambda entries: entries[0].result.place)
    firsts = [entries[0].result for entries in members]
    titles = told_apart(
        [", ".join(filter(None, (first.task, limit_of(first)))) for first in firsts],
        [
            [f"data {first.test_set.content[:8]}" for first in firsts],
            [first.test_set.sample for first in firsts],
            [counted(first.rows, "row") for first in firsts],
        ],
    )
    tasks = Counter(first.task for first in firsts)
    groups = []
    for entries, title, name in zip(members, titles, unique_slugs(titles), strict=True):
        entries, task = _labelled(entries, name), task_of(entries[0].result)
        if metric := task.metrics.fair_to([entry.result for entry in entries]):
            sign = direction(task.metrics, metric)
            entries.sort(key=lambda entry: -sign * entry.result.metrics[metric].value)
        has_namesake = tasks[entries[0].result.task] > 1
        groups.append(Group(title, name, entries, metric, has_namesake, task.metrics, task.view.row_noun))
    return groups


def _distinct(entries: list[Listing]) -> list[Listing]:
    """A run that is named twice, or copied, counts once. The copy that kept its rows wins."""
    kept: dict[str, Listing] = {}
    for entry in entries:
        key = repr(replace(entry.result, rows_file=None, classifier=None))
        if key not in kept or not kept[key].has_rows:
            kept[key] = entry
    return list(kept.values())


def _labelled(entries: list[Listing], group_name: str) -> list[Listing]:
    results = [entry.result for entry in entries]
    settings = dict.fromkeys(key for result in results for key in result.provenance if key not in ("models", "method"))
    labels = told_apart(
        [entry.label for entry in entries],
        [
            [" + ".join(result.models) for result in results],
            [f"method {method_of(result)}" for result in results],
            *([f"{key} {result.provenance.get(key)}" for result in results] for key in settings),
            [entry.folder.resolve().name for entry in entries],
        ],
    )
    return [
        replace(entry, label=label, name=f"{group_name}--{slug}")
        for entry, label, slug in zip(entries, labels, unique_slugs(labels), strict=True)
    ]


def _plainly_labelled(entries: list[Listing]) -> list[Listing]:
    """Over the whole report, so that a system has one name throughout, and no other system has it."""
    results = [entry.result for entry in entries]
    # A group's title has the limit.
    variants = [", ".join(part for part in one.variant.split(", ") if part != limit_of(one)) for one in results]
    names = system_labels([replace(one, variant=variant) for one, variant in zip(results, variants, strict=True)])
    return [
        replace(
            entry, label=name if method == USUAL_METHOD or is_baseline(entry.result) else f"{name}, method {method}"
        )
        for entry, name, method in zip(entries, names, map(method_of, results), strict=True)
    ]


def told_apart(names: list[str], traits: list[list[str]]) -> list[str]:
    """Add to equal names each trait in which they differ, in turn, and a number as the last resort."""
    names = list(names)
    for trait in [*traits, [f"no. {number}" for number in range(1, len(names) + 1)]]:
        seen: dict[str, set[str]] = defaultdict(set)
        for name, value in zip(names, trait, strict=True):
            seen[name].add(value)
        names = [f"{name}, {value}" if len(seen[name]) > 1 else name for name, value in zip(names, trait, strict=True)]
    return names


def against_best(group: Group) -> PValues:
    best, *others = group.entries
    found = {entry.label: _p_value(best, entry, group.metric) for entry in others if group.metric}
    return {label: p_value for label, p_value in found.items() if p_value is not None}


def _p_value(best: Listing, other: Listing, metric: str | None) -> float | None:
    if not (best.has_rows and other.has_rows):
        return None
    first, second = (Side(entry.folder, entry.result, entry.label) for entry in (best, other))
    try:
        return compare(first, second, metric)[1].p_value
    except InputError:  # too few to resample, or not the same rows
        return None
