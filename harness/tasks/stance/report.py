"""One stance result: what its classifier leans on, and where it goes wrong."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch

from connectives.harness.display import drawing
from connectives.harness.display.blocks import Block, Cell, Column, Number, Remark, TableBlock
from connectives.harness.display.drawing import BLUE, GREY, INK, LINE, ORANGE
from connectives.harness.display.examples import LENGTH, SHOWN, example_table
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.text import counted, shorten
from connectives.harness.results.result import model_names
from connectives.harness.results.store import Row
from connectives.harness.tasks.stance.labels import STANCE

_FEATURES_SHOWN = 15
_DIRECTIONS = {1: (BLUE, "goes with support"), -1: (ORANGE, "goes with attack"), 0: (GREY, "no correlation")}


def blocks(group: Group, entry: Listing) -> Iterator[Block]:
    if "draws" in entry.result.details:
        yield Remark("Features and errors", "None: this is a mean over several classifiers, each on a random set.")
        return
    if not entry.result.details.get("baseline"):
        yield _importance(group, entry)
    if folds := entry.result.details.get("folds"):
        cells: list[list[Cell]] = [
            [str(n), str(one["topics"]), str(one["rows"]), Number(one["macro_f1"])] for n, one in enumerate(folds, 1)
        ]
        columns = [Column("fold", "label"), *map(Column, ("topics", "rows", "macro-F1"))]
        caption = "Each fold is labelled by a classifier that was fitted on the others."
        yield TableBlock(f"{entry.name}--folds", "Folds", group.subject(entry), caption, columns, {"": cells})
    yield _confusion(group, entry)
    if rows := entry.rows():
        yield _errors(group, entry, rows)
    else:
        yield Remark("Worst errors", "Missing: they need the rows file, which is not in this run's folder.")


def _importance(group: Group, entry: Listing) -> Block:
    title = "Feature importance"
    features = entry.result.details.get("features", [])
    top = sorted((f for f in features if f["importance"]), key=lambda f: -f["importance"])[:_FEATURES_SHOWN]
    if not top:
        return Remark(title, "The classifier used none of its features." if features else "Missing from this result.")
    several_templates = len({(feature["model"], feature["connective"]) for feature in features}) < len(features)
    models = model_names(entry.result.models)
    names = []
    for feature in top:
        model = models.get(feature["model"], feature["model"]) if len(models) > 1 else ""
        template = feature["template"] if several_templates else ""
        names.append(" · ".join(filter(None, (model, template, feature["connective"]))))
    signs = [int(np.sign(feature["spearman"] or 0)) for feature in top]
    shares = [feature["importance"] for feature in top]

    axes = drawing.add_axes(drawing.new_figure(), 0, 0, 2.5, max(0.6, LINE * len(top)))
    axes.barh(range(len(top)), shares, 0.68, color=[_DIRECTIONS[sign][0] for sign in signs])
    drawing.name_rows(axes, names)
    axes.set_xlabel("share of the contributions")
    axes.locator_params(axis="x", nbins=5)
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    axes.grid(axis="x")
    keys = [Patch(color=colour, label=label) for sign, (colour, label) in _DIRECTIONS.items() if sign in signs]
    axes.legend(handles=keys, ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, handlelength=0.9)
    caption = (
        f"The top {len(top)} of {counted(len(features), 'feature')} carry {sum(shares):.0%} of the mean absolute "
        "contributions on the test rows. The colour is the sign of the feature's correlation with stance."
    )
    if (rest := 1 - sum(feature["importance"] for feature in features)) > 0.005:
        caption += f" The encoder's vectors carry {rest:.0%}, and are not shown."
    return drawing.picture(axes, f"{entry.name}--importance", title, group.subject(entry), caption)


def _confusion(group: Group, entry: Listing) -> Block:
    title = "Confusion matrix"
    if not (confusion := entry.result.details.get("confusion")):
        return Remark(title, "Missing from this result.")
    counts, places = np.array(confusion), range(len(confusion))
    names = STANCE.names[: len(confusion)]
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    axes = drawing.add_axes(drawing.new_figure(), 0, 0, 0.9 * len(names), 0.9 * len(names))
    edges, blues = (
        np.arange(len(names) + 1) - 0.5,
        LinearSegmentedColormap.from_list("blues", ["#f4f8fc", "#78afd8", "#0f4a80"]),
    )
    axes.pcolormesh(edges, edges, shares, cmap=blues, vmin=0, vmax=1, edgecolors="white", linewidth=1.5)
    for (y, x), share in np.ndenumerate(shares):
        colour = "white" if share > 0.65 else INK
        axes.text(x, y, f"{counts[y, x]:,}", ha="center", va="bottom", size=12, color=colour)
        axes.text(x, y + 0.07, f"{share:.0%}", ha="center", va="top", color=colour)
    axes.set(ylim=(edges[-1], -0.5), xlabel="predicted", ylabel="true", frame_on=False)
    axes.set_xticks(places, names)
    axes.set_yticks(places, names, rotation=90, va="center")
    axes.tick_params(length=0)
    right = " and ".join(f"{counts[i, i]:,} of {counts[i].sum():,} {label} rows" for i, label in enumerate(names))
    caption = f"Right: {right}. Percentages are of the true label."
    return drawing.picture(axes, f"{entry.name}--confusion", title, group.subject(entry), caption)


def _doubt(row: Row) -> float:
    """The probability that was not given to the row's label."""
    support, neutral = row["probability"], row.get("neutral_probability", 0)
    return float(1 - (1 - support - neutral, support, neutral)[row["label"]])


def _errors(group: Group, entry: Listing, rows: Sequence[Row]) -> Block:
    wrong = [row for row in rows if row["prediction"] != row["label"]]
    if not wrong:
        return Remark("Worst errors", "Every test row is right.")
    three = "neutral_probability" in rows[0]
    wrong.sort(key=lambda row: -_doubt(row))
    cells: list[list[Cell]] = [
        [
            shorten(row["id"], 24),
            shorten(row["claim"], LENGTH),
            shorten(row["premise"], LENGTH),
            STANCE.names[row["label"]],
            *[STANCE.names[row["prediction"]]] * three,
            Number(row["probability"]),
        ]
        for row in wrong[:SHOWN]
    ]
    columns = [
        Column("id", "label"),
        Column("claim", "sentence"),
        Column("premise", "sentence"),
        Column("label", "label"),
        *[Column("predicted", "label")] * three,
        Column("p(support)"),
    ]
    caption = f"Wrong: {len(wrong):,} of {counted(len(rows), 'row')}. The most confident come first."
    return example_table(group, entry, "errors", "Worst errors", caption, columns, cells)
