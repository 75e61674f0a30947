"""The tables across test sets: all models by all tasks, and for each task the table for a paper."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..display.blocks import Cell, Column, Group, Label, Listing, Number, TableBlock
from ..display.text import unique_slugs
from ..display.verdict import CHANCE, LEVEL, is_baseline
from ..results.result import Estimate, Metric
from ..tasks.registry import task_of
from ..tasks.suite import ENGLISH, OVERALL, SuiteRun, suite_runs
from . import leaderboard
from .groups import PValues

_STRICT = 0.01
_UNTESTED = "°"
_NOTES = {
    "*": f"Worse than the column's best, with p < {LEVEL}.",
    "**": f"Worse than the column's best, with p < {_STRICT}.",
    _UNTESTED: "Not tested: that needs the same rows of both results, and enough of them to resample.",
    "w": "Has warnings: see the leaderboards.",
    "+": "The best on test of this model's several results, which flatters it. The leaderboard has them all.",
}
_OVERALL = Metric(
    "overall",
    "the mean over the suite's tasks, or over its English ones, on a scale where chance is 0 and a perfect score is 1",
)

Tested = tuple[Group, PValues]


def overview(groups: Sequence[Group]) -> TableBlock:
    """Make the opening table, with a row for each model and a column for each test set."""
    ranked = [(group, group.metric) for group in groups if group.metric]
    found = []
    for title, scores in overall_scores(groups).items():
        for model, score in scores:
            leads = score.value == scores[0].score.value and len(scores) > 1
            number = Number(score.value, (score.low, score.high), bold=leads)
            found.append(("", model, Column(title, metric=_OVERALL, subject=title), number))
    for group, metric in ranked:
        title = f"{group.subject()}: {group.metrics.full_name(metric)}"
        column = Column(title, metric=group.metrics[metric], subject=group.subject())
        for entry in group.entries:
            leads = group.rank(entry) == 1 and len(group.entries) > 1
            number = Number(entry.result.metrics[metric].value, bold=leads, link=entry.name)
            place = ("Baselines", entry.label) if is_baseline(entry.result) else ("", entry.model)
            found.append((*place, column, number))
        for name, level in _levels(group).items():  # stance calls its level of chance random
            found.append(("Baselines", "chance" if name in CHANCE else name, column, Number(level)))
    columns = list(dict.fromkeys(column for _, _, column, _ in found))
    rows: dict[tuple[str, str], dict[Column, Number]] = defaultdict(dict)
    for heading, name, column, number in found:  # a column's best comes first
        row = rows[heading, name]
        row[column] = replace(row[column], mark="+") if column in row else number
    cells: dict[str, list[list[Cell]]] = defaultdict(list)
    for heading, name in sorted(rows, key=lambda place: (place[0], place[1].lower())):
        cells[heading].append([name, *map(rows[heading, name].get, columns)])
    caption = (
        "Each model's score on each test set, with the column's best in bold. The leaderboards add the 95% interval, "
        "the recipe and the scoring method."
    )
    signatures = {group.subject(entry): entry.result.signature for group, _ in ranked for entry in group.entries}
    header = [Column("system", "label"), *columns]
    return TableBlock("overview", "Systems by tasks", "all results", caption, header, cells, _notes(cells), signatures)


class Overall(NamedTuple):
    model: str
    score: Estimate


def _suite_runs(groups: Sequence[Group]) -> list[tuple[str, SuiteRun]]:
    entries = [entry for group in groups for entry in group.entries]
    models = {entry.result.suite.run: entry.model for entry in entries if entry.result.suite}
    return [(models[run.suite.run], run) for run in suite_runs([entry.result for entry in entries])]


def overall_scores(groups: Sequence[Group]) -> dict[str, list[Overall]]:
    """Give the suite's scores by their column's title, best first. Each sample has a column of its own."""
    columns, runs = defaultdict(list), _suite_runs(groups)
    for name, heading in ((OVERALL, "overall"), (ENGLISH, "overall in English")):
        for model, run in runs:
            if name in run.suite.scores:
                title = ", ".join(filter(None, (f"{heading}, suite {run.suite.version}", run.variant)))
                columns[title].append(Overall(model, run.suite.scores[name]))
    return {title: sorted(scores, key=lambda one: -one.score.value) for title, scores in columns.items()}


def without_overall(groups: Sequence[Group]) -> list[tuple[str, str]]:
    """Give each model whose run of the suite has no overall score, with the tasks that were skipped and why."""
    return [(model, run.suite.skips) for model, run in _suite_runs(groups) if run.suite.overall is None]


def _notes(parts: dict[str, list[list[Cell]]]) -> dict[str, str]:
    used = {cell.mark for rows in parts.values() for row in rows for cell in row if isinstance(cell, Label | Number)}
    return {mark: note for mark, note in _NOTES.items() if any(mark in one for one in used)}


def system_tables(groups: Sequence[Group], tests: Sequence[PValues]) -> Iterator[TableBlock]:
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
    systems: dict[str, dict[str, Listing]] = defaultdict(dict)
    every = [(group, entry) for group in groups for entry in group.entries]
    for group, entry in sorted(every, key=lambda pair: pair[0].rank(pair[1]) or 0):  # each system by its best rank
        systems[entry.label][group.name] = entry
    tested = any(p_values for _, p_values in columns)
    parts: dict[str, list[list[Cell]]] = {"": [], "Baselines": []}
    for label, entries in systems.items():
        results = [entry.result for entry in entries.values()]
        values = [_value(group, entries.get(group.name), p_values if tested else None) for group, p_values in columns]
        head = Label(label, "w" if any(result.warnings for result in results) else "")
        parts["Baselines" if is_baseline(results[0]) else ""].append([head, *values])
    levels = [_levels(group) for group in groups]
    for baseline in dict.fromkeys(name for level in levels for name in level):
        numbers = [
            Number(one[baseline], mark=_UNTESTED if tested else "") if baseline in one else None for one in levels
        ]
        parts["Baselines"].append([baseline, *numbers])

    metrics = [group.metrics.full_name(group.metric or "") for group in groups]
    mixed = len(set(metrics)) > 1
    header = [
        Column(
            f"{group.subject()}: {name}" if mixed else group.subject(),
            "number",
            group.metrics[group.metric or ""],
            group.subject(),
        )
        for group, name in zip(groups, metrics, strict=True)
    ]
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
        "; ".join(group.title for group in groups),
        caption,
        [Column("system", "label"), *header],
        {heading: rows for heading, rows in parts.items() if rows},
        _notes(parts),
        {group.subject(entry): entry.result.signature for group, entry in every},
    )


def _levels(group: Group) -> dict[str, float]:
    found = leaderboard.baselines(task_of(group.first).view, group)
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
    if p_value is None:
        return Number(value, mark=_UNTESTED)
    return Number(value, mark="**" if p_value < _STRICT else "*" if p_value < LEVEL else "")
