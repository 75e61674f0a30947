"""The stacked top-3 bars of Ruby et al. (2023), for 22 pairs or for hundreds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.patches import Patch
from numpy.typing import NDArray

from connectives.harness.display import drawing
from connectives.harness.display.blocks import Picture
from connectives.harness.display.drawing import BLUE, ORANGE
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.text import counted, shorten
from connectives.harness.results.store import Row

_CONNECTIVE_COLOURS = ("#2a9d78", "#c470a5", "#e3be2f", "#6fc0e8")
_WORD_COLOURS = ("#3f4752", "#717a86", "#a3abb5")
_OTHER_CONNECTIVES, _OTHER_WORDS = "#b7a9e0", "#d8dce1"
# Up to this many pairs keep their order and have separate bars, as in the paper.
_FEW_PAIRS = 40
_WIDTH, _HEIGHT, _GAP = 5.0, 1.25, 0.3


@dataclass(frozen=True)
class Layer:
    """One colour of the bars: a frequent word, or all the rare ones of its kind."""

    label: str
    colour: str
    is_connective: bool
    heights: NDArray[np.float64]
    """Probabilities by variant (causal, concessive) and pair."""


def layers(pairs: Sequence[tuple[Row, Row]], connectives: tuple[str, str]) -> list[Layer]:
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
    totals: Counter[tuple[str, bool]] = Counter()
    for _, key, probability in guesses:
        totals[key] += probability
    ranked = [key for key, _ in totals.most_common()]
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


def figure(group: Group, entry: Listing, pairs: Sequence[tuple[Row, Row]], connectives: tuple[str, str]) -> Picture:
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
        share = f" Of these predictions ({counted(len(words), 'distinct word')}), {np.mean(flags):.1%} are connectives."
    caption = (
        "The three most probable tokens at the gap, with the two items of a pair one above the other. If the context "
        f"had no effect, the panels would be alike.{share} A connective of several tokens cannot appear here."
    )
    return drawing.picture(axes, f"{entry.name}--top3", "Top-3 predictions", group.subject(entry), caption)
