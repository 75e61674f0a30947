"""What a report opens with: its findings in plain sentences, and the table of systems by corpora."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from connectives.harness.display.blocks import Cell, Column, Group, Label, Listing, Number, TableBlock
from connectives.harness.display.text import capitalised, counted, unique_slugs
from connectives.harness.display.verdict import beats_chance, is_baseline, verdict
from connectives.harness.report import leaderboard
from connectives.harness.report.groups import LEVEL, PValues, told_apart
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


@dataclass(frozen=True)
class Finding:
    group: Group
    subject: Listing | None
    """The result that `text` goes on about."""
    text: str
    cautions: str
    term: str
    """What the metric means, unless an earlier finding has said it."""


def findings(groups: Sequence[Group], tests: Sequence[PValues]) -> Iterator[Finding]:
    explained = set()
    for group, p_values in zip(groups, tests, strict=True):
        cautions = " ".join(_cautions(group))
        if (metric := group.metric) is None:
            yield Finding(group, None, "These results are not ranked, as no metric is fair to all.", cautions, "")
            continue
        meaning = group.metrics[metric].meaning
        term = f"{capitalised(group.metrics.full_name(metric))}: {meaning}." if meaning else ""
        text = " ".join(_sentences(group, metric, p_values))
        yield Finding(group, group.entries[0], text, cautions, "" if term in explained else term)
        explained.add(term)


def _sentences(group: Group, metric: str, p_values: PValues) -> Iterator[str]:
    best, *others = group.entries
    name, found = group.metrics.full_name(metric), best.result.metrics[metric]
    figure = f"{found.value:.3f} (95% interval {found.low:.3f} to {found.high:.3f})"
    if others:
        verb = "shares" if group.rank(others[0]) == 1 else "has"
        yield f"{verb} the best {name} of {len(group.entries)} results, {figure}."
    else:
        yield f"reaches {figure} in {name}."
    if words := verdict(best.result, group.metrics, metric):
        yield f"That {words}."
    if not others:
        return
    yield _lead(others[0], "the next", metric, p_values)
    baseline = next((entry for entry in group.entries if is_baseline(entry.result)), best)
    if baseline is not best and baseline is not others[0]:
        yield _lead(baseline, "the strongest baseline", metric, p_values)
    judged = [beats_chance(entry.result, group.metrics, metric) for entry in others if not is_baseline(entry.result)]
    if len(judged) > 1 and None not in judged:
        count = sum(map(bool, judged))
        share = "all" if count == len(judged) else str(count or "none")
        yield f"Of the {len(judged)} other systems, {share} {'beats' if count < 2 else 'beat'} chance."


def _lead(other: Listing, role: str, metric: str, p_values: PValues) -> str:
    whom = f"“{other.label}” ({other.result.metrics[metric].value:.3f})"
    if (p_value := p_values.get(other.label)) is None:
        return f"{capitalised(role)} is {whom}, with no paired test."
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"It is {'clearly' if p_value < LEVEL else 'not clearly'} ahead of {role}, {whom}, with {shown}."


def _cautions(group: Group) -> Iterator[str]:
    if group.model_written:
        yield "The data is model-written."
    if warnings := group.entries[0].result.warnings:
        yield f"This result has {counted(len(warnings), 'warning')}, under its leaderboard."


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
    titles = [
        f"{group.subject()}, {metric}" if mixed else group.subject()
        for group, metric in zip(groups, metrics, strict=True)
    ]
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
