"""So/but results: kinds of reasoning across a group, and one result's pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from connectives.dataset_scripts.errors import InputError
from connectives.harness.display import drawing
from connectives.harness.display.blocks import Block, Cell, Column, Number, Picture, Remark, TableBlock
from connectives.harness.display.drawing import BLUE, GREY, INK, ORANGE
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.text import counted
from connectives.harness.results.store import Row
from connectives.harness.tasks.preference import errors, top_words

_MOST_KINDS_DRAWN = 12


def reasoning_blocks(group: Group) -> Iterator[Block]:
    """In the metric of the ranking. Items that are not tagged with a kind give nothing."""
    metric = group.metric
    tagged = [entry.result.details.get("by_reasoning") or {} for entry in group.entries]
    sizes = {kind: values["rows"] for kinds in tagged for kind, values in kinds.items()}
    if metric is None or not sizes:
        return
    values = np.array([[kinds.get(kind, {}).get(metric) for kind in sizes] for kinds in tagged], dtype=float)
    if np.isnan(values).all():
        return
    labels = [entry.label for entry in group.entries]
    kinds = [f"{kind.replace('_', ' ')} ({size:,})" for kind, size in sizes.items()]
    name, title, level = f"{group.name}--reasoning", "By kind of reasoning", group.chance(metric)
    caption = (
        f"The metric is {group.metrics.full_name(metric)}"
        f"{'' if level is None else f', for which chance is {level:.3g}'}. "
        "Brackets hold the number of items. These parts are small and have no intervals, so read differences with care."
    )
    drawn = len(kinds) <= _MOST_KINDS_DRAWN
    if drawn:
        axes = drawing.heat_map(values, labels, kinds, (0, 1), group.metrics.full_name(metric))
        for y, x in np.argwhere(~np.isnan(values)).tolist():
            colour = "white" if abs(values[y, x] - 0.5) > 0.35 else INK
            axes.text(x, y, f"{values[y, x]:.2f}", ha="center", va="center", color=colour)
        yield drawing.picture(axes, name, title, group.subject(), caption)
    rows: list[list[Cell]] = [
        [label, *(None if np.isnan(value) else Number(value) for value in line)]
        for label, line in zip(labels, values.tolist(), strict=True)
    ]
    columns = [Column("system", "label"), *map(Column, kinds)]
    yield TableBlock(name, f"{title}, as numbers", group.subject(), caption, columns, {"": rows}, folded=drawn)


def blocks(group: Group, entry: Listing) -> Iterator[Block]:
    if not (rows := entry.rows()):
        yield Remark(
            "Top-3 predictions, shifts and worst errors",
            "Missing: they need the rows file, which is not in this run's folder.",
        )
        return
    pairs = _pairs(entry, rows)
    named = entry.result.details.get("connectives", {})
    connectives = (named.get("causal", "so"), named.get("concessive", "but"))
    yield top_words.figure(group, entry, pairs, connectives)
    yield _shifts(group, entry, pairs, connectives)
    yield errors.pair_errors(group, entry, pairs)
    yield errors.item_errors(group, entry, rows, connectives)


def _pairs(entry: Listing, rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Each pair's causal item, then its concessive one."""
    found = defaultdict(list)
    for row in rows:
        found[row["pair_id"]].append(row)
    for pair, items in found.items():
        items.sort(key=lambda row: -row["label"])
        if [row["label"] for row in items] != [1, 0]:
            raise InputError(
                f"In {entry.folder / str(entry.result.rows_file)}, pair {pair!r} is not one causal and one "
                "concessive item. Run the evaluation again."
            )
    return [(causal, concessive) for causal, concessive in found.values()]


def _shifts(group: Group, entry: Listing, pairs: Sequence[tuple[Row, Row]], connectives: tuple[str, str]) -> Picture:
    causal, concessive = np.array([[row["log_odds"] for row in pair] for pair in pairs]).T
    shifts, count = causal - concessive, len(pairs)
    right, crowded = int((shifts > 0).sum()), count > 2000
    figure = drawing.new_figure()

    bars = drawing.add_axes(figure, 0, 0, 3.1, 2.2)
    edges, ordered = np.arange(count + 1), np.append(np.sort(shifts), 0)
    for part, colour in ((ordered.clip(max=0), ORANGE), (ordered.clip(min=0), BLUE)):
        bars.fill_between(edges, part, step="post", color=colour, linewidth=0, rasterized=crowded)
    if count <= 40:
        bars.vlines(edges[1:], ordered.min(), ordered.max(), "white", linewidth=1.5)
    bars.axhline(0, color=GREY, linewidth=0.6)
    bars.set(
        xlim=(0, count), xticks=[], xlabel=f"{counted(count, 'pair')}, sorted by shift", ylabel="shift in log-odds"
    )
    bars.spines["bottom"].set_visible(False)
    bars.grid(axis="y")
    bars.text(0, 1.04, f"{right:,} the right way", color=BLUE, transform=bars.transAxes)
    bars.text(1, 1.04, f"{count - right:,} wrong or tied", color=ORANGE, ha="right", transform=bars.transAxes)

    dots = drawing.add_axes(figure, 3.85, 0, 2.2, 2.2)
    low, high = min(causal.min(), concessive.min()), max(causal.max(), concessive.max())
    margin = 0.06 * (high - low) or 1
    low, high = low - margin, high + margin
    dots.plot([low, high], [low, high], color=GREY, linewidth=0.6)
    dots.fill_between([min(low, 0), 0], 0, max(high, 0), color=BLUE, alpha=0.09, linewidth=0)
    colours = np.where(shifts > 0, BLUE, ORANGE).tolist()
    dots.scatter(concessive, causal, 14 if count <= 40 else 7, colours, alpha=0.75, linewidths=0, rasterized=crowded)
    dots.set(
        xlim=(low, high), ylim=(low, high), xlabel="log-odds, concessive context", ylabel="log-odds, causal context"
    )
    for axes in (bars, dots):
        axes.locator_params(axis="both" if axes is dots else "y", nbins=5)

    caption = (
        f"Log-odds are log p({connectives[0]}) − log p({connectives[1]}). A pair's shift is its log-odds after the "
        f"causal context minus those after the concessive one: {right:,} of {count:,} are positive, and the median is "
        f"{Number(float(np.median(shifts)), style='+.2f')}. On the right, pairs above the diagonal shift the right way"
        f"{', and those in the shaded corner have both items right' if low < 0 < high else ''}."
    )
    return drawing.picture(bars, f"{entry.name}--shifts", "Each pair's shift", group.subject(entry), caption)
