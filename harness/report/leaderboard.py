"""A group's results beside its baselines and the published figures."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from string import ascii_lowercase

from matplotlib.lines import Line2D

from connectives.text import upper_first
from ..display import drawing
from ..display.blocks import Block, Cell, Column, Group, Label, Listing, Number, Picture, TableBlock
from ..display.drawing import BLUE, GREY, INK, ORANGE
from ..display.verdict import USUAL_METHOD, direction, has_model, is_baseline, method_of
from ..tasks.view import Reference, View

_MOST_METRICS = 5  # as many as fit across a sheet of paper
_FEWEST_ROWS = 5
_CATEGORY = re.compile(r"[^@/]{0,30}")
_BASELINE = "A baseline."
_LEFT_OUT = " Figures that unequal token counts or one very common answer would distort are left out."


def blocks(view: View, group: Group) -> list[Block]:
    metrics = group.metrics.in_order(metric for entry in group.entries for metric in entry.result.shown)
    metrics.sort(key=lambda m: (m != group.metric, not group.metrics[m].in_summary, not group.metrics[m].on_card))
    main = [metric for metric in metrics if metric == group.metric or not group.metrics[metric].further][:_MOST_METRICS]
    further = [metric for metric in metrics if metric not in main]
    made: list[Block] = [_table(view, group, main, "leaderboard", "Leaderboard")]
    if group.metric:
        made.append(_figure(view, group, group.metric))
    if further:
        made.append(_table(view, group, further, "further-metrics", "Further metrics"))
    return [*made, *_controls(view, group, main)]


def _estimate(entry: Listing, metric: str, bold: bool) -> Number | None:
    found = entry.result.shown.get(metric)
    return Number(found.value, (found.low, found.high), bold=bold) if found else None


def baselines(view: View, group: Group) -> Reference:
    """Those that need no model, and are not results themselves. One that differs, as by seed, is given at its best."""
    listed = {entry.result.recipe for entry in group.entries if not has_model(entry.result)}
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for key, values in (baseline for entry in group.entries for baseline in entry.result.baselines.items()):
        if key not in view.metrics.controls and key not in listed:
            known = found[view.metrics.baseline_name(key)]
            for metric, value in values.items():
                best = max if direction(view.metrics, metric) > 0 else min
                known[metric] = best(value, known.get(metric, value))
    return dict(found)


def methods(entries: Sequence[Listing]) -> str:
    """For a caption. A label names its method, unless that is the usual one or a baseline's."""
    found = {method_of(entry.result) for entry in entries if not is_baseline(entry.result)}
    if USUAL_METHOD not in found:
        return ""
    return f"The scoring method is {USUAL_METHOD}{', unless another is named' if len(found) > 1 else ''}. "


def _intervals(group: Group) -> str:
    units = " or ".join(sorted({f"{entry.result.interval_unit}s" for entry in group.entries}))
    return f"95% bootstrap intervals that resample {units}"


def _table(view: View, group: Group, metrics: Sequence[str], name: str, title: str) -> TableBlock:
    warnings = dict.fromkeys(warning for entry in group.entries for warning in entry.result.warnings)
    marks = {warning: ascii_lowercase[index % 26] * (index // 26 + 1) for index, warning in enumerate(warnings)}
    if any(is_baseline(entry.result) for entry in group.entries):
        marks[_BASELINE] = "B"
    results: list[list[Cell]] = []
    for entry in group.entries:
        rank = group.rank(entry)
        notes = [*entry.result.warnings, _BASELINE] if is_baseline(entry.result) else entry.result.warnings
        label = Label(entry.label, ",".join(marks[note] for note in notes), entry.name)
        leads = rank == 1 and len(group.entries) > 1
        numbers = [_estimate(entry, metric, leads and metric == group.metric) for metric in metrics]
        results.append([str(rank or ""), label, *numbers])
    parts = {"": results}
    for heading, reference in (
        ("Baselines", baselines(view, group)),
        ("Published, without intervals", view.published(group)),
    ):
        rows: list[list[Cell]] = [
            ["", system, *(Number(values[metric]) if metric in values else None for metric in metrics)]
            for system, values in reference.items()
            if any(metric in values for metric in metrics)
        ]
        if rows:
            parts[heading] = rows

    order = f"Ranked by {group.metrics.full_name(group.metric)}" if group.metric else "No metric is fair to all"
    caption = f"{order}. {methods(group.entries)}{group.size}, with {_intervals(group)}."
    if any(entry.result.shown != entry.result.metrics for entry in group.entries):
        caption += _LEFT_OUT
    return TableBlock(
        f"{group.name}--{name}",
        title,
        group.subject(),
        caption,
        [Column("rank"), *_columns(group, metrics)],
        parts,
        {mark: warning for warning, mark in marks.items()},
        {entry.label: entry.result.signature for entry in group.entries},
    )


def _columns(group: Group, metrics: Sequence[str]) -> list[Column]:
    return [Column("system", "label"), *(Column(group.metrics[m].name, metric=group.metrics[m]) for m in metrics)]


def conditions(group: Group, entry: Listing) -> list[TableBlock]:
    """Tabulate a result's metrics for each value of the columns of `by=`."""
    if not (found := entry.result.conditions):
        return []
    present = group.metrics.in_order(metric for one in found for metric in one.metrics)
    metrics = sorted(present, key=lambda m: (m != group.metric, not group.metrics[m].on_card))[:_MOST_METRICS]
    rows: list[list[Cell]] = []
    for number, one in enumerate(found, 1):
        # A rare or long value may be somebody's name, address or sentence.
        is_shown = entry.quoted or (one.rows >= _FEWEST_ROWS and all(map(_CATEGORY.fullmatch, one.values.values())))
        figures = (one.metrics.get(metric) for metric in metrics)
        numbers = [Number(figure.value, (figure.low, figure.high)) if figure else None for figure in figures]
        rows.append([one.name if is_shown else f"condition {number}", Number(one.rows, style=",d"), *numbers])
    caption = f"The test rows of each condition, with {_intervals(group)}."
    if not entry.quoted:
        caption += " A condition that is rare, long or like an address is numbered, unless the report is told to quote."
    columns = [Column("condition", "label"), Column("rows"), *_columns(group, metrics)[1:]]
    title = f"By {' and '.join(found[0].values)}"
    return [TableBlock(f"{entry.name}--conditions", title, group.subject(entry), caption, columns, {"": rows})]


def _controls(view: View, group: Group, metrics: Sequence[str]) -> list[TableBlock]:
    found = [
        (upper_first(title), entry, entry.result.baselines[control])
        for control, title in view.metrics.controls.items()
        for entry in group.entries
        if control in entry.result.baselines
    ]
    metrics = [metric for metric in metrics if any(metric in values for *_, values in found)]
    parts: dict[str, list[list[Cell]]] = defaultdict(list)
    for title, entry, values in found:
        numbers = [Number(values[m]) if m in values and m in entry.result.shown else None for m in metrics]
        parts[title].append([entry.label, *numbers])
    caption = "The same models with part of the input removed. What they still get right does not depend on that part."
    table = TableBlock(f"{group.name}--controls", "Controls", group.subject(), caption, _columns(group, metrics), parts)
    return [table] if parts else []


def _figure(view: View, group: Group, metric: str) -> Picture:
    estimates = [entry.result.metrics[metric] for entry in group.entries]
    others = [
        (name, values[metric], colour, marker)
        for reference, colour, marker in ((baselines(view, group), GREY, "s"), (view.published(group), ORANGE, "D"))
        for name, values in reference.items()
        if metric in values
    ]
    names = [entry.label for entry in group.entries] + [name for name, *_ in others]
    axes = drawing.add_axes(drawing.new_figure(), 0, 0, 3.9, max(0.8, drawing.row_height(names) * len(names)))
    drawing.name_rows(axes, names, [INK] * len(estimates) + [GREY] * len(others))
    rows = range(len(estimates))
    axes.hlines(rows, [e.low for e in estimates], [e.high for e in estimates], BLUE, linewidth=1.4)
    axes.scatter([e.value for e in estimates], rows, 22, BLUE, zorder=3)
    for y, (_, value, colour, marker) in enumerate(others, len(estimates)):
        axes.plot(value, y, marker, color=colour, markersize=3.6)
    for y, value in enumerate([e.value for e in estimates] + [value for _, value, *_ in others]):
        colour = INK if y in rows else GREY
        axes.text(1.02, y, f"{value:.3f}", va="center", color=colour, transform=axes.get_yaxis_transform())

    keys: list[Line2D] = []
    for control, marker in zip(view.metrics.controls, cycle("x+12")):
        values = [entry.result.baselines.get(control, {}).get(metric) for entry in group.entries]
        if points := [(value, y) for y, value in enumerate(values) if value is not None]:
            xs, ys = zip(*points, strict=True)
            keys += axes.plot(
                xs, ys, marker, color=INK, markersize=4.5, markeredgewidth=0.7, label=view.metrics.controls[control]
            )
    if (level := group.chance(metric)) is not None:
        keys.append(axes.axvline(level, color=GREY, linewidth=0.7, linestyle=(0, (3, 3)), label="chance"))
    if keys:
        axes.legend(handles=keys, ncols=len(keys), loc="lower right", bbox_to_anchor=(1, 1), handletextpad=0.3)
    axes.set_xlabel(group.metrics.full_name(metric))
    axes.grid(axis="x")
    axes.spines["left"].set_visible(False)
    caption = (
        f"Lines are {_intervals(group)}. Overlapping intervals do not show that two results are equal: "
        "“connectives compare” runs the paired test."
    )
    return drawing.picture(axes, f"{group.name}--leaderboard", "Intervals", group.subject(), caption)
