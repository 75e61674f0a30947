"""The table for a paper: systems by corpora, with the best in bold and marks from the paired test."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from connectives.harness.display.blocks import Cell, Column, Label, Number, TableBlock
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.systems import is_baseline
from connectives.harness.display.text import unique_slugs
from connectives.harness.report import leaderboard
from connectives.harness.report.groups import told_apart
from connectives.harness.report.significance import LEVEL, PValues
from connectives.harness.tasks.registry import task_of

_STRICT = 0.01
_UNTESTED = "°"
_NOTES = {
    "*": f"Worse than the column's best, with p < {LEVEL}.",
    "**": f"The same with p < {_STRICT}.",
    _UNTESTED: "Not tested: that needs the same rows of both results, and enough of them to resample.",
    "w": "Has warnings: see the leaderboards.",
}

Tested = tuple[Group, PValues]


def tables(groups: Sequence[Group], tests: Sequence[PValues]) -> Iterator[TableBlock]:
    """One for each task that has more than one ranked result."""
    by_task: dict[str, list[Tested]] = defaultdict(list)
    for group, p_values in zip(groups, tests, strict=True):
        if group.metric:
            by_task[task_of(group.first).title].append((group, p_values))
    for (title, columns), slug in zip(by_task.items(), unique_slugs(by_task), strict=True):
        if sum(len(group.entries) for group, _ in columns) > 1:
            yield _table(f"{slug}--systems", title, columns)


def _table(name: str, task: str, columns: Sequence[Tested]) -> TableBlock:
    groups = [group for group, _ in columns]
    systems: dict[tuple[str, ...], dict[str, Listing]] = defaultdict(dict)
    every = [(group, entry) for group in groups for entry in group.entries]
    for group, entry in sorted(every, key=lambda pair: pair[0].rank(pair[1]) or 0):  # each system by its best rank
        systems[entry.label, *entry.result.models][group.name] = entry
    names = told_apart([key[0] for key in systems], [[" + ".join(key[1:]) for key in systems]])
    tested = any(p_values for _, p_values in columns)
    parts: dict[str, list[list[Cell]]] = {"": [], "Baselines": []}
    for label, entries in zip(names, systems.values(), strict=True):
        results = [entry.result for entry in entries.values()]
        values = [_value(group, entries.get(group.name), p_values if tested else None) for group, p_values in columns]
        head = Label(label, "w" * any(result.warnings for result in results))
        parts["Baselines" if is_baseline(results[0]) else ""].append([head, *values])
    levels = [_levels(group) for group in groups]
    for baseline in dict.fromkeys(name for level in levels for name in level):
        numbers = [Number(one[baseline], mark=_UNTESTED * tested) if baseline in one else None for one in levels]
        parts["Baselines"].append([baseline, *numbers])

    metrics = [group.metrics.full_name(group.metric or "") for group in groups]
    mixed = len(set(metrics)) > 1
    titles = [group.subject() + f", {metric}" * mixed for group, metric in zip(groups, metrics, strict=True)]
    used = {cell.mark for rows in parts.values() for row in rows for cell in row if isinstance(cell, Label | Number)}
    used |= {"*"} if "**" in used else set()
    caption = (
        f"{'Each column names its metric' if mixed else f'Test {metrics[0]}'}. Each column's best is in bold. "
        + leaderboard.methods([entry for _, entry in every])
        + (
            "Stars are from the two-sided paired bootstrap test, with no correction for multiple comparisons."
            if tested
            else "No difference could be tested."
        )
    )
    return TableBlock(
        name,
        f"Systems by corpora ({task})",
        ", ".join(group.title for group in groups),
        caption,
        [Column("system", "label"), *map(Column, titles)],
        {heading: rows for heading, rows in parts.items() if rows},
        {mark: note for mark, note in _NOTES.items() if mark in used},
        {group.subject(entry): entry.result.signature for group, entry in every},
    )


def _levels(group: Group) -> dict[str, float]:
    found = leaderboard.baselines(task_of(group.first), group)
    return {name: values[group.metric] for name, values in found.items() if group.metric and group.metric in values}


def _value(group: Group, entry: Listing | None, p_values: PValues | None) -> Number | None:
    if entry is None or group.metric is None:
        return None
    value = entry.result.metrics[group.metric].value
    if group.rank(entry) == 1:
        return Number(value, bold=len(group.entries) > 1)
    if p_values is None:
        return Number(value)
    p_value = p_values.get(entry.label)
    return Number(value, mark=_UNTESTED if p_value is None else "*" * ((p_value < LEVEL) + (p_value < _STRICT)))
