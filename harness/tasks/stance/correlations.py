"""How each connective's probability correlates with stance, after Table 3 of Stodden et al. (2023)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np

from connectives.harness.display import drawing
from connectives.harness.display.blocks import Block, Cell, Column, Number, Picture, Remark, TableBlock
from connectives.harness.display.groups import Group, Listing
from connectives.harness.display.text import unique_slugs
from connectives.harness.results.result import model_names, short_name
from connectives.harness.tasks.stance.published import CORPORA, MODELS, RECIPE, SPEARMAN

Feature = dict[str, Any]
Series = dict[str, Feature]  # one column: features by connective

_SIGNIFICANT = 0.05
_MOST_CONNECTIVES = 40
_MOST_COLUMNS_WITH_NUMBERS = 12


def blocks(group: Group) -> Iterator[Block]:
    """One map for each recipe, since recipes word the same connective differently."""
    recipes: dict[str, list[Listing]] = defaultdict(list)
    for entry in group.entries:
        if not entry.result.details.get("baseline"):
            recipes[entry.result.recipe or ""].append(entry)
    for (recipe, entries), slug in zip(recipes.items(), unique_slugs(recipes), strict=True):
        title = f"Correlation with stance, recipe {recipe}"
        columns = _columns(entries)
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
        yield _figure(name, title, group, caption + cut, [c for c in connectives if c in strongest], columns)
        yield _table(name, f"{title}, as numbers", group, caption, connectives, columns)


def _columns(entries: Sequence[Listing]) -> dict[str, Series]:
    """A column for each model and template. Features that an earlier column has, as a joined result's, are left out."""
    columns: dict[str, Series] = {}
    seen: set[tuple[object, ...]] = set()
    shown = model_names(model for entry in entries for model in entry.result.models)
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
            names = (shown.get(model, model), entry.label if len(by_model) == 1 else f"{model} in {entry.label}")
            name = next((name for name in names if all(name + suffix not in columns for suffix in own)), names[-1])
            columns |= {name + suffix: series for suffix, series in own.items()}
    return columns


def _published(group: Group, recipe: str, entries: Sequence[Listing]) -> dict[str, Series]:
    """Table 3, beside a run of the same model in the same way."""
    model, task = short_name(MODELS["RoBERTa-large"]), group.first.task
    was_run = any(model in map(short_name, entry.result.models) for entry in entries)
    if not (was_run and recipe == RECIPE and group.is_whole_corpus and task in CORPORA):
        return {}
    series = {word: {"spearman": rhos[CORPORA.index(task)], "p_value": None} for word, rhos in SPEARMAN.items()}
    return {f"{model}, published": series}


def _is_doubtful(feature: Feature) -> bool:
    return feature["p_value"] is not None and feature["p_value"] >= _SIGNIFICANT


def _figure(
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


def _table(
    name: str, title: str, group: Group, caption: str, connectives: list[str], columns: dict[str, Series]
) -> TableBlock:
    def cell(feature: Feature | None) -> Cell:
        if feature is None or feature["spearman"] is None:
            return None
        return Number(feature["spearman"], style="z.2f", mark="°" if _is_doubtful(feature) else "")

    rows: list[list[Cell]] = [[word, *(cell(series.get(word)) for series in columns.values())] for word in connectives]
    header = [Column("connective", "label"), *map(Column, columns)]
    notes = {"°": f"Not significant at {_SIGNIFICANT}."}
    return TableBlock(name, title, group.subject(), caption, header, {"": rows}, notes, folded=True)
