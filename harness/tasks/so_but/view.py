"""How so/but results are shown: kinds of reasoning, top-3 predictions, each pair's shift and the worst errors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.patches import Patch
from numpy.typing import NDArray

from connectives.errors import InputError
from connectives.text import lower_first, so_but_parts
from ...display import drawing
from ...display.blocks import (
    LENGTH,
    SHOWN,
    Block,
    Cell,
    Column,
    Group,
    Listing,
    Number,
    Picture,
    Remark,
    TableBlock,
    example_table,
)
from ...display.drawing import BLUE, GREY, INK, ORANGE
from ...display.text import counted, shorten
from ...results.result import Result
from ..view import View
from .metrics import SoButRow

_MOST_KINDS_DRAWN = 12

_CONNECTIVE_COLOURS = ("#2a9d78", "#c470a5", "#e3be2f", "#6fc0e8")
_WORD_COLOURS = ("#3f4752", "#717a86", "#a3abb5")
_OTHER_CONNECTIVES, _OTHER_WORDS = "#b7a9e0", "#d8dce1"
# Up to this many pairs keep their order and have separate bars, as in the paper.
_FEW_PAIRS = 40
_WIDTH, _HEIGHT, _GAP = 5.0, 1.25, 0.3


class SoButView(View):
    hub_task: Mapping[str, str] = {"type": "fill-mask", "name": "Choice between causal and concessive connectives"}
    row_noun, model_written_caveat = "item", "These are not the paper's items"

    def notes(self, result: Result) -> Iterator[str]:
        shown = ("shift_accuracy", "calibrated_accuracy", "preference_accuracy")
        yield from self.parts_table(result, "by_reasoning", "reasoning", shown)
        if (alpha := result.details.get("participants_alpha")) is not None:
            yield f"The participants' mean alpha is {alpha:.2f}. That is their agreement, not an accuracy."

    def asides(self, group: Group) -> Iterator[str]:
        alphas = (entry.result.details.get("participants_alpha") for entry in group.entries)
        if (alpha := next((alpha for alpha in alphas if alpha is not None), None)) is not None:
            yield (
                f"Participants' agreement on these items: mean Krippendorff's α = {alpha:.2f}. It says how well people "
                "agreed with each other. It is not an accuracy, and cannot be compared with the figures below."
            )

    def group_blocks(self, group: Group) -> Iterator[Block]:
        return _by_reasoning(group)

    def result_blocks(self, group: Group, entry: Listing) -> Iterator[Block]:
        if not (rows := entry.rows()):
            return
        pairs = _pairs(entry, rows)
        named = entry.result.details.get("connectives", {})
        connectives = (named.get("causal", "so"), named.get("concessive", "but"))
        if "top3" in rows[0]:
            yield _top_words(group, entry, pairs, connectives)
        if "shift_accuracy" in entry.result.metrics:  # a chat model may have given no probabilities
            yield _shifts(group, entry, pairs, connectives)
            yield _pair_errors(group, entry, pairs)
        yield _item_errors(group, entry, rows, connectives)


def _by_reasoning(group: Group) -> Iterator[Block]:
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
    if len(kinds) <= _MOST_KINDS_DRAWN:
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
    yield TableBlock(name, f"{title}, as numbers", group.subject(), caption, columns, {"": rows})


def _pairs(entry: Listing, rows: Sequence[SoButRow]) -> list[tuple[SoButRow, SoButRow]]:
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


def _shifts(
    group: Group, entry: Listing, pairs: Sequence[tuple[SoButRow, SoButRow]], connectives: tuple[str, str]
) -> Picture:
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
    if shaded := low < 0 < high and _raw_log_odds_decide(entry.result):
        dots.fill_between([low, 0], 0, high, color=BLUE, alpha=0.09, linewidth=0)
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
        f"{', and those in the shaded corner have both items right' if shaded else ''}."
    )
    return drawing.picture(bars, f"{entry.name}--shifts", "Each pair's shift", group.subject(entry), caption)


def _pair_errors(group: Group, entry: Listing, pairs: Sequence[tuple[SoButRow, SoButRow]]) -> Block:
    title = "Worst errors by pair"
    wrong = sorted((pair for pair in pairs if _shift(pair) <= 0), key=_shift)
    if not wrong:
        return Remark(title, "Every pair shifts the right way.")
    cells: list[list[Cell]] = [
        [
            shorten(causal["pair_id"], 24),
            shorten(causal["context"], LENGTH),
            shorten(concessive["context"], LENGTH),
            _target(causal),
            Number(_shift((causal, concessive)), style="+.2f"),
        ]
        for causal, concessive in wrong[:SHOWN]
    ]
    sentences = [Column(name, "sentence") for name in ("causal context", "concessive context", "target")]
    caption = (
        f"Shifted the wrong way or not at all: {len(wrong):,} of {counted(len(pairs), 'pair')}. "
        "The most negative shifts come first."
    )
    return example_table(
        group, entry, "pair-errors", title, caption, [Column("pair", "label"), *sentences, Column("shift")], cells
    )


def _item_errors(group: Group, entry: Listing, rows: Sequence[SoButRow], connectives: tuple[str, str]) -> Block:
    """Where token counts differ, raw log-odds would only list the items of the longer connective."""
    title = "Worst errors by item"
    calibrated = not _raw_log_odds_decide(entry.result)
    name = "calibrated log-odds" if calibrated else "log-odds"

    def log_odds(row: SoButRow) -> float:
        return row["calibrated_log_odds"] if calibrated else row["log_odds"]

    def margin(row: SoButRow) -> float:
        return log_odds(row) if row["label"] else -log_odds(row)

    wrong = sorted((row for row in rows if margin(row) <= 0), key=margin)
    if not wrong:
        return Remark(title, f"By its {name}, every item is right.")
    cells: list[list[Cell]] = [
        [
            shorten(row["id"], 24),
            shorten(row["context"], LENGTH),
            _target(row),
            connectives[0] if row["label"] else connectives[1],
            Number(log_odds(row), style="+.2f"),
        ]
        for row in wrong[:SHOWN]
    ]
    columns = [
        Column("id", "label"),
        Column("context", "sentence"),
        Column("target", "sentence"),
        Column("intended", "label"),
        Column(name),
    ]
    caption = (
        f"Wrong or tied by their {name}: {len(wrong):,} of {counted(len(rows), 'item')}. "
        f"The most confident come first, and a positive value favours “{connectives[0]}”."
    )
    return example_table(group, entry, "item-errors", title, caption, columns, cells)


def _raw_log_odds_decide(result: Result) -> bool:
    return "preference_accuracy" in result.shown and not result.calibrated


def _shift(pair: tuple[SoButRow, SoButRow]) -> float:
    return float(pair[0]["log_odds"] - pair[1]["log_odds"])


def _target(row: SoButRow) -> str:
    inside = str if row.get("masked", "").endswith(row["arg2"].strip()) else lower_first  # as it was scored
    return "___".join(so_but_parts("", shorten(row["arg1"], LENGTH), shorten(row["arg2"], LENGTH), inside))


@dataclass(frozen=True)
class Layer:
    """One colour of the bars: a frequent word, or all the rare ones of its kind."""

    label: str
    colour: str
    is_connective: bool
    heights: NDArray[np.float64]
    """Probabilities by variant (causal, concessive) and pair."""


def layers(pairs: Sequence[tuple[SoButRow, SoButRow]], connectives: tuple[str, str]) -> list[Layer]:
    """From the bottom up. The two connectives under test keep their colours from figure to figure."""
    guesses = [
        (
            (variant, index),
            (guess["word"], bool(guess["is_connective"]) or guess["word"] in connectives),
            guess["probability"],
        )
        for index, pair in enumerate(pairs)
        for variant, row in enumerate(pair)
        for guess in row["top3"]
    ]
    totals: dict[tuple[str, bool], float] = defaultdict(float)
    for _, key, probability in guesses:
        totals[key] += probability
    ranked = sorted(totals, key=lambda key: -totals[key])
    tested = zip(connectives, (BLUE, ORANGE), strict=True)
    colours = {(word, True): colour for word, colour in tested if (word, True) in totals}
    colours |= zip([key for key in ranked if key[1] and key not in colours], _CONNECTIVE_COLOURS, strict=False)
    colours |= zip([key for key in ranked if not key[1]], _WORD_COLOURS, strict=False)

    def empty() -> NDArray[np.float64]:
        return np.zeros((2, len(pairs)))

    named = {key: Layer(shorten(key[0], 20) or "(blank)", colour, key[1], empty()) for key, colour in colours.items()}
    rare = Counter(key[1] for key in ranked if key not in named)
    rest = {
        kind: Layer(f"{rare[kind]:,} more", _OTHER_CONNECTIVES if kind else _OTHER_WORDS, kind, empty())
        for kind in rare
    }
    for place, key, probability in guesses:
        (named.get(key) or rest[key[1]]).heights[place] += probability
    return sorted([*named.values(), *rest.values()], key=lambda layer: not layer.is_connective)


def _top_words(
    group: Group, entry: Listing, pairs: Sequence[tuple[SoButRow, SoButRow]], connectives: tuple[str, str]
) -> Picture:
    stack, count = layers(pairs, connectives), len(pairs)
    heights = np.array([layer.heights for layer in stack])
    if count > _FEW_PAIRS:
        # Pairs that are alike stand together, so that hundreds of thin bars form areas and not noise.
        both = heights.sum(axis=1)
        heights = heights[:, :, np.lexsort((-both.max(axis=0), both.argmax(axis=0)))]
    tops = heights.cumsum(axis=0)
    ceiling = 1.0 if tops.max() > 0.5 else 1.05 * tops.max()

    canvas = drawing.new_figure()
    edges = np.arange(count + 1) + 0.5
    for variant, relation in enumerate(("Causal", "Concessive")):
        bottom = (1 - variant) * (_HEIGHT + _GAP)
        axes = drawing.add_axes(canvas, 0, bottom, _WIDTH, _HEIGHT)
        # Each layer is drawn from zero and covers those above it, which leaves no seams. The last bar is the mean.
        mean_edges = count + 0.5 + count * np.array([0.03, 0.09])
        for layer, top in zip(stack[::-1], tops[::-1, variant], strict=True):
            look = {"step": "post", "color": layer.colour, "linewidth": 0}
            axes.fill_between(edges, np.append(top, 0), rasterized=count > 2000, **look)  # type: ignore[arg-type]
            axes.fill_between(mean_edges, top.mean(), **look)  # type: ignore[arg-type]
        if count <= _FEW_PAIRS:
            axes.vlines(edges[1:], 0, ceiling, "white", linewidth=2)
        ticks = list(range(1, count + 1, 1 if count <= 24 else 2)) if count <= _FEW_PAIRS else []
        axes.set(xlim=(0.5, mean_edges[1]), ylim=(0, ceiling), ylabel="probability")
        axes.set_xticks([*ticks, mean_edges.mean()] if variant else [], [*map(str, ticks), "mean"] if variant else [])
        axes.locator_params(axis="y", nbins=4)
        axes.text(0, 1.04, f"{relation} context: “{connectives[variant]}” is intended", transform=axes.transAxes)
    order = "in the order of the data" if count <= _FEW_PAIRS else "sorted by their most probable word"
    axes.set_xlabel(f"{counted(count, 'pair')}, {order}")

    for kind, heading, top in ((True, "Connectives", 2 * _HEIGHT + _GAP + 0.2), (False, "Other words", 1.1)):
        if shown := [layer for layer in stack if layer.is_connective == kind]:
            canvas.legend(
                [Patch(color=layer.colour) for layer in shown],
                [layer.label for layer in shown],
                title=heading,
                alignment="left",
                loc="upper left",
                bbox_to_anchor=(_WIDTH + 0.08, top),
                handlelength=0.9,
            )
    flags = [guess["is_connective"] for pair in pairs for row in pair for guess in row["top3"]]
    words = {guess["word"] for pair in pairs for row in pair for guess in row["top3"]}
    share = ""  # a language that we do not know has no list of connectives
    if None not in flags:
        distinct = counted(len(words), "distinct word")
        share = f" Of these predictions ({distinct}), {flags.count(True) / len(flags):.1%} are connectives."
    caption = (
        "The three most probable tokens at the gap, with the two items of a pair one above the other. If the context "
        f"had no effect, the panels would be alike.{share} A connective of several tokens cannot appear here."
    )
    return drawing.picture(axes, f"{entry.name}--top3", "Top-3 predictions", group.subject(entry), caption)
