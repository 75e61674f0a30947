"""Sort the results of several runs into groups that may be ranked together, name each, and test it against the best."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path, PureWindowsPath

from connectives.errors import InputError
from ..display.blocks import Group, Listing, limit_of
from ..display.text import counted, reworded, unique_slugs
from ..display.verdict import USUAL_METHOD, direction, has_model, is_baseline, method_of
from ..results.result import Result, TestSet, labels, model_names
from ..results.store import run_folder
from ..tasks.comparison import Side, compare
from ..tasks.registry import checked_results, task_of

PValues = dict[str, float]  # by an entry's label, for those that could be tested


# Parts of a signature that a name already has, or that come with a test set or a release and not with a system.
_NO_SETTINGS = {"models", "method", "data", "limit", "connectives", "normalisation", "tidying", "version"}
_PATH = re.compile(r"(~|\.\.?|[A-Za-z]:)?[/\\].+|[^:]+[/\\].+[/\\].+")  # a Hub id has one slash, in its middle
_TEXTS = ("task", "models", "variant", "signature", "provenance", "warnings", "details")


def load_groups(runs: Sequence[Path], quote: bool = False) -> list[Group]:
    """Group the runs' results by their test rows. Only with `quote` may they show text that is not public."""
    found = [
        Listing(one, run_folder(run), task_of(one).row_type, quote or bool(one.config and one.config.redistributable))
        for run in runs
        for one in checked_results(run)
    ]
    grouped: dict[TestSet, list[Listing]] = defaultdict(list)
    for entry in _named(_shareable(_distinct(found))):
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
    models = model_names(model for entries in members for entry in entries for model in entry.result.models)
    groups = []
    for entries, title, name in zip(members, titles, unique_slugs(titles), strict=True):
        task = task_of(entries[0].result)
        repeats = told_apart([one.label for one in entries], [[f"run {one.folder.resolve().name}" for one in entries]])
        entries = [
            replace(entry, label=label, name=f"{name}--{slug}")
            for entry, label, slug in zip(entries, repeats, unique_slugs(repeats), strict=True)
        ]
        if metric := task.metrics.fair_to([entry.result for entry in entries]):
            sign = direction(task.metrics, metric)
            entries.sort(key=lambda entry: -sign * entry.result.metrics[metric].value)
        has_namesake = tasks[entries[0].result.task] > 1
        groups.append(Group(title, name, entries, metric, has_namesake, task.metrics, task.view.row_noun, models))
    return groups


def _distinct(entries: list[Listing]) -> list[Listing]:
    """A run that is named twice, or copied, counts once. The copy that kept its rows wins."""
    kept: dict[str, Listing] = {}
    for entry in entries:
        key = repr(replace(entry.result, rows_file=None, classifier=None))
        if key not in kept or not kept[key].has_rows:
            kept[key] = entry
    return list(kept.values())


def _shareable(entries: list[Listing]) -> list[Listing]:
    """Give each model one spelling, cut each path to its last name, and number the options that may be private."""
    named = sorted({one for entry in entries for one in _names(entry.result)}, key=lambda one: (-len(one[0]), one))
    # The same weights may be named by several paths, or with and without their owner. The shortest name stands for all.
    shortest = {(PureWindowsPath(name).name, commit): name for name, commit in named if commit}
    usual = {name: shortest.get((PureWindowsPath(name).name, commit), name) for name, commit in named}
    short = model_names(PureWindowsPath(name).as_posix() for name in usual.values())
    public = {name: short[PureWindowsPath(to).as_posix()] if _PATH.fullmatch(to) else to for name, to in usual.items()}
    shared = []
    for entry in entries:
        options = entry.result.details.get("options", [])
        wording = public | dict(zip(options, entry.option_names(options), strict=True))
        texts = reworded({name: getattr(entry.result, name) for name in _TEXTS}, wording)
        shared.append(replace(entry, result=replace(entry.result, **texts)))
    return shared


def _names(result: Result) -> Iterator[tuple[str, str]]:
    """Give a result's models, and any other paths in its signature, each with its commit or hash if it has one."""
    for part in (result.task, result.models, *result.provenance.values()):
        for text in map(str, part if isinstance(part, list) else [part]):
            name = re.sub(r"@\w*$", "", text)
            if name in result.models or _PATH.fullmatch(name):
                yield name, "".join(re.findall(r"@(\w{12,})$", text))


def _named(entries: list[Listing]) -> list[Listing]:
    """Name models and systems over the whole report, so that each has one name, and no other has it."""
    results = [entry.result for entry in entries]
    joined = [label.system for label in labels(results)]
    brief = [
        name if len(one.models) <= 2 else f"{len(one.models)} models joined"
        for name, one in zip(joined, results, strict=True)
    ]
    models = _with_trait(brief, joined)
    names = [", ".join([model, *_usage(one)]) for model, one in zip(models, results, strict=True)]
    for key in dict.fromkeys(key for one in results for key in one.provenance if key not in _NO_SETTINGS):
        settings = [f"{key} {one.provenance[key]}" if key in one.provenance else "" for one in results]
        names = _with_trait(names, settings, [one.test_set for one in results])
    return [replace(entry, model=model, label=name) for entry, model, name in zip(entries, models, names, strict=True)]


def _usage(result: Result) -> list[str]:
    """List how the models were used. The limit is left to the group's title."""
    parts = [result.recipe if has_model(result) else None, *result.variant.split(", ")]
    if not is_baseline(result) and method_of(result) != USUAL_METHOD:
        parts.append(f"method {method_of(result)}")
    return [part for part in parts if part and part != limit_of(result)]


def _with_trait(names: list[str], traits: list[str], places: Sequence[TestSet | None] = ()) -> list[str]:
    """Where a name stands for two traits in one place, add the trait to that name in all places."""
    seen = set(zip(names, places or [None] * len(names), traits, strict=True))
    unclear = {name for (name, _), count in Counter(one[:2] for one in seen).items() if count > 1}
    return [
        f"{name}, {trait}" if trait and name in unclear else name for name, trait in zip(names, traits, strict=True)
    ]


def told_apart(names: list[str], traits: list[list[str]]) -> list[str]:
    """Add to equal names each trait in which they differ, in turn, and a number as the last resort."""
    return reduce(_with_trait, [*traits, [f"no. {number}" for number in range(1, len(names) + 1)]], names)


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
