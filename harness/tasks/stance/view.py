"""How stance results are shown: correlations with stance, what a classifier leans on, and where it goes wrong."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch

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
from ...display.text import counted, format_table, number, shorten, unique_slugs
from ...results.result import Result, labels, short_name
from ...stance.comments import LABELS
from ..view import Reference, View
from .metrics import FeatureDetails, Fold, StanceRow, probabilities_of
from .paper import CORPORA, MODELS, RECIPE, SPEARMAN, published_macro_f1

_FEATURES_SHOWN = 15
_DIRECTIONS = {1: (BLUE, "goes with support"), -1: (ORANGE, "goes with attack"), 0: (GREY, "no correlation")}

Series = dict[str, FeatureDetails]  # one column: features by connective

_SIGNIFICANT = 0.05
_MOST_CONNECTIVES = 40
_MOST_COLUMNS_WITH_NUMBERS = 12


class StanceView(View):
    hub_task: Mapping[str, str] = {
        "type": "text-classification",
        "name": "Stance detection from connective probabilities",
    }

    def summary(self, results: Sequence[Result]) -> list[str]:
        """One table for all systems and baselines, and one for any folds."""
        keys, lines, by_fold = self.metrics.in_order(results[0].metrics), list[list[object]](), []
        for label, one in zip(labels(results), results, strict=True):
            recipe = ", ".join(filter(None, [one.recipe, one.variant]))
            lines.append([label.system, recipe, *(one.metrics.get(key, "-") for key in keys)])
            if folds := one.details.get("folds"):
                by_fold.append([label.system, one.recipe, *(number(fold["macro_f1"]) for fold in folds)])
        for name, values in results[0].baselines.items():
            if all(result.recipe != name for result in results):
                lines.append([self.metrics.baseline_name(name), "baseline", *(number(values.get(key)) for key in keys)])
        tables = [format_table(["model", "recipe", *(self.metrics[key].name for key in keys)], lines)]
        if by_fold:
            tables.append(
                format_table(["macro-F1 by fold", "recipe", *map(str, range(1, len(by_fold[0]) - 1))], by_fold)
            )
        return tables

    def published(self, group: Group) -> Reference:
        if not group.is_whole_corpus or "folds" in group.first.provenance:
            return {}
        figures = sorted(published_macro_f1(group.first.task).items(), key=lambda item: -item[1])
        return {name: {"macro_f1": value} for name, value in figures}

    def facts(self, result: Result) -> dict[str, str]:
        return {"Fitted on": counted(result.details["train_rows"], "row")} if result.details.get("train_rows") else {}

    def group_blocks(self, group: Group) -> Iterator[Block]:
        return _correlations(group)

    def result_blocks(self, group: Group, entry: Listing) -> Iterator[Block]:
        if "draws" in entry.result.details:
            yield Remark("Features and errors", "None: this is a mean over several classifiers, each on a random set.")
            return
        if not entry.result.details.get("baseline"):
            yield _importance(group, entry)
        if folds := entry.result.details.get("folds"):
            yield _folds(group, entry, folds)
        yield _confusion(group, entry)
        if rows := entry.rows():
            yield _errors(group, entry, rows)


def _folds(group: Group, entry: Listing, folds: Sequence[Fold]) -> TableBlock:
    cells: list[list[Cell]] = [
        [str(n), str(one["topics"]), str(one["rows"]), Number(one["macro_f1"])] for n, one in enumerate(folds, 1)
    ]
    columns = [Column("fold", "label"), *map(Column, ("topics", "rows", "macro-F1"))]
    caption = "Each fold is labelled by a classifier that was fitted on the others."
    return TableBlock(f"{entry.name}--folds", "Folds", group.subject(entry), caption, columns, {"": cells})


def _importance(group: Group, entry: Listing) -> Block:
    title = "Feature importance"
    features = entry.result.details.get("features", [])
    top = sorted((f for f in features if f["importance"]), key=lambda f: -f["importance"])[:_FEATURES_SHOWN]
    if not top:
        return Remark(title, "The classifier used none of its features." if features else "Missing from this result.")
    several_templates = len({(feature["model"], feature["connective"]) for feature in features}) < len(features)
    names = []
    for feature in top:
        model = group.models.get(feature["model"], feature["model"]) if len(entry.result.models) > 1 else ""
        template = feature["template"] if several_templates else ""
        names.append(" · ".join(filter(None, (model, template, feature["connective"]))))
    signs = [int(np.sign(feature["spearman"] or 0)) for feature in top]
    shares = [feature["importance"] for feature in top]

    axes = drawing.add_axes(drawing.new_figure(), 0, 0, 2.5, max(0.6, drawing.row_height(names) * len(top)))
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
    names = LABELS.names[: len(confusion)]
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


def _errors(group: Group, entry: Listing, rows: Sequence[StanceRow]) -> Block:
    wrong = [row for row in rows if row["prediction"] != row["label"]]
    if not wrong:
        return Remark("Worst errors", "Every test row is right.")
    wrong.sort(key=lambda row: probabilities_of(row)[row["label"]])
    cells: list[list[Cell]] = [
        [
            shorten(row["id"], 24),
            shorten(row["claim"], LENGTH),
            shorten(row["premise"], LENGTH),
            LABELS.names[row["label"]],
            LABELS.names[row["prediction"]],
            Number(row["probability"]),
        ]
        for row in wrong[:SHOWN]
    ]
    columns = [
        Column("id", "label"),
        Column("claim", "sentence"),
        Column("premise", "sentence"),
        Column("label", "label"),
        Column("predicted", "label"),
        Column("p(support)"),
    ]
    caption = f"Wrong: {len(wrong):,} of {counted(len(rows), 'row')}. The most confident come first."
    return example_table(group, entry, "errors", "Worst errors", caption, columns, cells)


def _correlations(group: Group) -> Iterator[Block]:
    """One map for each recipe, since recipes word the same connective differently."""
    recipes: dict[str, list[Listing]] = defaultdict(list)
    for entry in group.entries:
        if not entry.result.details.get("baseline"):
            recipes[entry.result.recipe or ""].append(entry)
    for (recipe, entries), slug in zip(recipes.items(), unique_slugs(recipes), strict=True):
        title = f"Correlation with stance, recipe {recipe}"
        columns = _columns(group, entries)
        strengths = defaultdict(list)
        for series in columns.values():
            for connective, feature in series.items():
                if feature["spearman"] is not None:
                    strengths[connective].append(feature["spearman"])
        if not strengths:
            yield Remark(title, "These results record no correlations.")
            continue
        connectives = sorted(strengths, key=lambda connective: float(np.mean(strengths[connective])))
        splits = dict.fromkeys(", ".join(entry.result.details.get("correlation_splits", ())) for entry in entries)
        caption = (
            f"Spearman's ρ between a connective's probability and the label (splits: {'; '.join(splits)}). "
            "It is positive where the connective goes with support."
        )
        columns |= _published(group, recipe, entries)
        name = f"{group.name}--correlations-{slug}"
        strongest = sorted(connectives, key=lambda c: -max(map(abs, strengths[c])))[:_MOST_CONNECTIVES]
        cut = (
            f" Of {len(connectives)} connectives, these are the strongest." if len(strongest) < len(connectives) else ""
        )
        yield _correlation_figure(
            name, title, group, caption + cut, [c for c in connectives if c in strongest], columns
        )
        yield _correlation_table(name, f"{title}, as numbers", group, caption, connectives, columns)


def _columns(group: Group, entries: Sequence[Listing]) -> dict[str, Series]:
    """A column for each model and template. Features that an earlier column has, as a joined result's, are left out."""
    columns: dict[str, Series] = {}
    seen: set[tuple[object, ...]] = set()
    for entry in sorted(entries, key=lambda entry: (len(entry.result.models), len(entry.result.provenance))):
        by_model = defaultdict(list)
        for feature in entry.result.details.get("features", ()):
            if feature["connective"]:
                by_model[feature["model"]].append(feature)
        for model, features in by_model.items():
            keys = {
                (model, f["template"], f["connective"], f["spearman"] and round(f["spearman"], 3)) for f in features
            }
            if keys <= seen:
                continue
            seen |= keys
            # In the paper's recipe each connective has its own template, and one column holds them all.
            one_column = len({feature["connective"] for feature in features}) == len(features)
            own: dict[str, Series] = defaultdict(dict)
            for feature in features:
                own["" if one_column else f", {feature['template']}"][feature["connective"]] = feature
            shown = entry.model if len(by_model) == 1 else group.models.get(model, model)
            names = (shown, entry.label if len(by_model) == 1 else f"{shown} in {entry.label}")
            name = next((name for name in names if all(name + suffix not in columns for suffix in own)), names[-1])
            columns |= {name + suffix: series for suffix, series in own.items()}
    return columns


def _published(group: Group, recipe: str, entries: Sequence[Listing]) -> dict[str, Series]:
    """Table 3, beside a run of the same model in the same way."""
    model, task = short_name(MODELS["RoBERTa-large"]), group.first.task
    was_run = any(model in map(short_name, entry.result.models) for entry in entries)
    if not (was_run and recipe == RECIPE and group.is_whole_corpus and task in CORPORA):
        return {}
    series = {
        word: FeatureDetails(
            model=model, template="", connective=word, importance=0, spearman=rhos[CORPORA.index(task)], p_value=None
        )
        for word, rhos in SPEARMAN.items()
    }
    return {f"{model}, published": series}


def _is_doubtful(feature: FeatureDetails) -> bool:
    return feature["p_value"] is not None and feature["p_value"] >= _SIGNIFICANT


def _correlation_figure(
    name: str, title: str, group: Group, caption: str, connectives: list[str], columns: dict[str, Series]
) -> Picture:
    values = np.full((len(connectives), len(columns)), np.nan)
    doubtful = np.zeros(values.shape, dtype=bool)
    for x, series in enumerate(columns.values()):
        for y, connective in enumerate(connectives):
            if (feature := series.get(connective)) and feature["spearman"] is not None:
                values[y, x], doubtful[y, x] = feature["spearman"], _is_doubtful(feature)
    limit = max(0.3, ceil(10 * np.nanmax(np.abs(values))) / 10)
    axes = drawing.heat_map(values, connectives, list(columns), (-limit, limit), "ρ with support")
    if len(columns) <= _MOST_COLUMNS_WITH_NUMBERS:
        for y, x in np.argwhere(~np.isnan(values)).tolist():
            number = str(Number(values[y, x], style="z.2f"))
            colour = "white" if abs(values[y, x]) > 0.7 * limit else drawing.INK
            axes.text(x, y, f"({number})" if doubtful[y, x] else number, ha="center", va="center", size=7, color=colour)
        caption += f" Values in brackets are not significant at {_SIGNIFICANT}."
    else:
        ys, xs = np.nonzero(doubtful)
        axes.scatter(xs, ys, 3, drawing.GREY, linewidths=0)
        caption += f" Cells with a dot are not significant at {_SIGNIFICANT}."
    if np.isnan(values).any():
        caption += " A grey cell is a feature that is constant or not used."
    return drawing.picture(axes, name, title, group.subject(), caption)


def _correlation_table(
    name: str, title: str, group: Group, caption: str, connectives: list[str], columns: dict[str, Series]
) -> TableBlock:
    def cell(feature: FeatureDetails | None) -> Cell:
        if feature is None or feature["spearman"] is None:
            return None
        return Number(feature["spearman"], style="z.2f", mark="°" if _is_doubtful(feature) else "")

    rows: list[list[Cell]] = [[word, *(cell(series.get(word)) for series in columns.values())] for word in connectives]
    header = [Column("connective", "label"), *map(Column, columns)]
    notes = {"°": f"Not significant at {_SIGNIFICANT}."}
    return TableBlock(name, title, group.subject(), caption, header, {"": rows}, notes)
