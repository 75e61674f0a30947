"""A group's results beside its baselines and the published figures."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from string import ascii_lowercase

from matplotlib.lines import Line2D

from connectives.harness.display import drawing
from connectives.harness.display.blocks import Block, Cell, Column, Group, Label, Listing, Number, Picture, TableBlock
from connectives.harness.display.drawing import BLUE, GREY, INK, LINE, ORANGE
from connectives.harness.display.text import capitalised
from connectives.harness.display.verdict import USUAL_METHOD, has_model, is_baseline, method_of
from connectives.harness.tasks.view import Reference, View

BIASED = "†"
BIASED_NOTE = (
    "Distorted: the connectives have unequal numbers of tokens for this model, and raw probabilities favour the "
    "shorter one."
)


def blocks(view: View, group: Group) -> list[Block]:
    metrics = group.metrics.in_order(metric for entry in group.entries for metric in entry.result.metrics)
    metrics.sort(key=lambda metric: metric != group.metric)
    further = [m for m in metrics if group.metrics[m].further and m != group.metric]
    main = [metric for metric in metrics if metric not in further]
    made: list[Block] = [_table(view, group, main, "leaderboard", "Leaderboard")]
    if group.metric:
        made.append(_figure(view, group, group.metric))
    if further:
        made.append(_table(view, group, further, "further-metrics", "Further metrics"))
    return [*made, *_controls(view, group, main)]


def estimate(entry: Listing, metric: str, bold: bool = False) -> Number | None:
    if (found := entry.result.metrics.get(metric)) is None:
        return None
    return Number(found.value, (found.low, found.high), mark=BIASED if metric in entry.result.biased else "", bold=bold)


def baselines(view: View, group: Group) -> Reference:
    """Those that need no model, and are not results themselves. One that differs, as by seed, is given for each."""
    listed = {entry.result.recipe for entry in group.entries if not has_model(entry.result)}
    found: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for entry in group.entries:
        for key, values in entry.result.baselines.items():
            if key not in view.metrics.controls and key not in listed:
                # One that only has more metrics, as chance has with the four-way choice, is the same baseline.
                agreeing = (label for label, known in found[key].items() if known | values == values | known)
                found[key].setdefault(next(agreeing, entry.label), {}).update(values)
    return {
        view.metrics.baseline_name(key) + (f" ({label})" if len(versions) > 1 else ""): values
        for key, versions in found.items()
        for label, values in versions.items()
    }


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
    results: list[list[Cell]] = []
    for entry in group.entries:
        rank = group.rank(entry)
        text = f"{entry.label} (baseline)" if is_baseline(entry.result) else entry.label
        label = Label(text, ",".join(marks[warning] for warning in entry.result.warnings), entry.name)
        leads = rank == 1 and len(group.entries) > 1
        numbers = [estimate(entry, metric, leads and metric == group.metric) for metric in metrics]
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

    order = (
        f"Ranked by {group.metrics.full_name(group.metric)}"
        if group.metric
        else "Not ranked, as no metric is fair to all"
    )
    if group.metric and any(set(entry.result.biased) & set(metrics) for entry in group.entries):
        order += ", which unequal token counts do not distort"
    explained = [group.metrics[metric] for metric in metrics if group.metrics[metric].meaning]
    return TableBlock(
        f"{group.name}--{name}",
        title,
        group.subject(),
        f"{order}. {methods(group.entries)}{group.size}, with {_intervals(group)}.",
        [Column("rank"), Column("system", "label"), *(Column(group.metrics[metric].name) for metric in metrics)],
        parts,
        biased_note(group, metrics) | {mark: warning for warning, mark in marks.items()},
        {entry.label: entry.result.signature for entry in group.entries},
        folded=group.metric is not None and group.metric not in metrics,
        terms={one.name: one.meaning for one in explained},
    )


def biased_note(group: Group, metrics: Sequence[str]) -> dict[str, str]:
    return {BIASED: BIASED_NOTE} if any(m in entry.result.biased for entry in group.entries for m in metrics) else {}


def _controls(view: View, group: Group, metrics: Sequence[str]) -> list[TableBlock]:
    measured = {
        m
        for entry in group.entries
        for control in view.metrics.controls
        for m in entry.result.baselines.get(control, ())
    }
    metrics = [metric for metric in metrics if metric in measured]
    parts: dict[str, list[list[Cell]]] = defaultdict(list)
    for control in view.metrics.controls:
        for entry in group.entries:
            if values := entry.result.baselines.get(control):
                numbers = [
                    Number(values[m], mark=BIASED if m in entry.result.biased else "") if m in values else None
                    for m in metrics
                ]
                parts[capitalised(view.metrics.controls[control])].append([entry.label, *numbers])
    caption = "The same models with part of the input removed. What they still get right does not depend on that part."
    columns = [Column("system", "label"), *(Column(group.metrics[metric].name) for metric in metrics)]
    name, notes = f"{group.name}--controls", biased_note(group, metrics)
    return [TableBlock(name, "Controls", group.subject(), caption, columns, dict(parts), notes)] if parts else []


def _figure(view: View, group: Group, metric: str) -> Picture:
    estimates = [entry.result.metrics[metric] for entry in group.entries]
    others = [
        (name, values[metric], colour, marker)
        for reference, colour, marker in ((baselines(view, group), GREY, "s"), (view.published(group), ORANGE, "D"))
        for name, values in reference.items()
        if metric in values
    ]
    names = [entry.label for entry in group.entries] + [name for name, *_ in others]
    axes = drawing.add_axes(drawing.new_figure(), 0, 0, 3.9, max(0.8, (LINE + 0.02) * len(names)))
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
