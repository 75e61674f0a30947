"""How choice results are shown: confusions, each option against people, and the largest differences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from connectives.errors import InputError
from connectives.metrics.connective_score.definitions import TIE, Matrix, auc, likeliest, spearman
from connectives.text import MASK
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
from ...display.drawing import BLUE, GREY, ORANGE
from ...display.text import counted, one_line, shorten
from ...results.result import Result
from ..view import View
from .metrics import ChoiceRow, grid_of

_MOST_OPTIONS = 12  # in a figure, or as a table's columns
_PANELS_IN_A_LINE, _PANEL, _GAP = 4, 1.25, 0.3
_PEOPLE = {"answer": "people's answer", "counts": "people's share", "ratings": "people's rating"}


class ChoiceView(View):
    hub_task: Mapping[str, str] = {"type": "fill-mask", "name": "Choice of a connective, against people's"}
    row_noun = "item"

    def notes(self, result: Result) -> list[str]:
        return self.parts_table(result, "by_part", "part", ("accuracy", "calibrated_accuracy"))

    def asides(self, group: Group) -> Iterator[str]:
        if (half := group.first.details.get("split_half")) is not None:
            yield (
                f"Two random halves of people's votes correlate at {half:.2f}. The split-half ceiling follows from "
                "that: it is about the correlation of a model that knew people's true preferences."
            )

    def result_blocks(self, group: Group, entry: Listing) -> Iterator[Block]:
        if rows := entry.rows():
            blocks = _RowBlocks(group, entry, rows)
            yield blocks.confusion()
            if entry.result.provenance.get("answers") != "text":  # the others show probabilities
                yield from (blocks.panels(), blocks.options(), blocks.differences())
        if parts := entry.result.details.get("by_part"):
            yield _parts(group, entry, parts)


def _parts(group: Group, entry: Listing, parts: dict[str, dict[str, float]]) -> TableBlock:
    names = [name for name in next(iter(parts.values())) if name in entry.result.shown]
    cells: list[list[Cell]] = [
        [part, Number(values["rows"], style=",.0f"), *(Number(values[n]) if n in values else None for n in names)]
        for part, values in parts.items()
    ]
    metrics = [group.metrics[name] for name in names]
    columns = [Column("part", "label"), Column("items"), *(Column(one.name, metric=one) for one in metrics)]
    caption = "Accuracies on parts of the items. They have no intervals, so read small parts with care."
    return TableBlock(f"{entry.name}--parts", "By part", group.subject(entry), caption, columns, {"": cells})


class _RowBlocks:
    """The tables and figures that need a result's rows."""

    def __init__(self, group: Group, entry: Listing, rows: Sequence[ChoiceRow]) -> None:
        try:
            grid = grid_of(rows)
        except (KeyError, ValueError) as error:
            raise InputError(
                f"The rows of {entry.folder / str(entry.result.rows_file)} do not all have the same options. "
                "Run the evaluation again."
            ) from error
        self.grid = replace(grid, options=entry.option_names(grid.options))
        self.group, self.entry, self.rows = group, entry, rows
        # Where token counts differ, raw probabilities would show little but that.
        calibrated = bool(entry.result.details.get("biased_metrics"))
        log_probs = grid.calibrated if calibrated else grid.log_probs
        self.probabilities, self.picks = np.exp(log_probs), likeliest(log_probs)
        self.probability = "calibrated probability" if calibrated else "probability"
        self.sizes = np.bincount(grid.answers[grid.answers != TIE], minlength=len(grid.options))
        self.shown = np.sort(np.argsort(-self.sizes, kind="stable")[:_MOST_OPTIONS]).tolist()
        left_out = len(grid.options) - len(self.shown)
        self.rest = f" The {counted(left_out, 'rarest option')} have no place of their own." if left_out else ""

    def _table(self, name: str, title: str, caption: str, columns: list[Column], cells: list[list[Cell]]) -> TableBlock:
        return TableBlock(
            f"{self.entry.name}--{name}", title, self.group.subject(self.entry), caption, columns, {"": cells}
        )

    def confusion(self) -> Block:
        title, words = "Confusion between connectives", self.grid.options
        if not self.sizes.any():
            return Remark(title, "People have no single favourite in any item.")
        headings = [words[option] for option in self.shown]
        picked = [self.picks == option for option in self.shown]
        if (others := ~np.any(picked, axis=0)).any():
            headings.append("(another, or a tie)")
            picked.append(others)
        cells: list[list[Cell]] = []
        for option in np.flatnonzero(self.sizes).tolist():
            counts = [int(np.sum(pick & (self.grid.answers == option))) for pick in picked]
            numbers = [
                Number(n, style=",.0f", bold=word == words[option]) for word, n in zip(headings, counts, strict=True)
            ]
            cells.append([words[option], *numbers])
        caption = (
            f"Items by people's favourite (rows) and the option with the highest {self.probability} (columns). "
            f"Bold counts agree.{self.rest}"
        )
        return self._table("confusion", title, caption, [Column("people", "label"), *map(Column, headings)], cells)

    def panels(self) -> Picture:
        grid, figure, count = self.grid, drawing.new_figure(), len(self.rows)
        low, high = (grid.people.min(), grid.people.max()) if grid.measure == "ratings" else (0, 1)
        margin = (0.4 if grid.measure == "answer" else 0.06) * (high - low or 1)
        spread = np.random.default_rng(0).uniform(-0.25, 0.25, count) * (grid.measure == "answer")
        for place, option in enumerate(self.shown):
            line, across = divmod(place, _PANELS_IN_A_LINE)
            axes = drawing.add_axes(figure, across * (_PANEL + _GAP), -line * (_PANEL + 2.3 * _GAP), _PANEL, _PANEL)
            people, model = grid.people[:, option], self.probabilities[:, option]
            size, alpha = (12, 0.7) if count <= 100 else (4, 0.35)
            axes.scatter(people + spread, model, size, BLUE, alpha=alpha, linewidths=0, rasterized=count > 500)
            axes.plot(*_binned_means(people, model), "o-", color=ORANGE, markersize=2.5, linewidth=1)
            if grid.measure == "counts":
                axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
            axes.set(xlim=(low - margin, high + margin), ylim=(-0.04, 1.04), yticks=[0, 0.5, 1])
            axes.set(xlabel=_PEOPLE[grid.measure], ylabel="" if across else self.probability)
            axes.tick_params(labelleft=not across)
            if grid.measure == "answer":
                axes.set_xticks([0, 1], ["another", "this"])
            else:
                axes.locator_params(axis="x", nbins=4)
            axes.text(0, 1.05, shorten(grid.options[option], 24), fontweight="bold", transform=axes.transAxes)
        caption = (
            f"A dot is an item: the model's {self.probability} of an option among all options, against "
            f"{_PEOPLE[grid.measure]}. The orange line joins the means of items that people judged alike.{self.rest}"
        )
        name = f"{self.entry.name}--options"
        return drawing.picture(axes, name, "Model against people", self.group.subject(self.entry), caption)

    def options(self) -> TableBlock:
        grid, answers = self.grid, self.grid.measure == "answer"
        cells: list[list[Cell]] = []
        for option, word in enumerate(grid.options):
            people, model = grid.people[:, [option]], self.probabilities[:, [option]]
            chosen = grid.answers == option
            agreement = (auc(model[:, 0], chosen, ~chosen) if answers else spearman(model, people)).value
            counts = [Number(int(n), style=",.0f") for n in (chosen.sum(), np.sum(self.picks == option))]
            means = [Number(float(values.mean())) for values in (people, model)]
            cells.append([word, *counts, *means, None if np.isnan(agreement) else Number(agreement)])
        mean = "people's mean rating" if grid.measure == "ratings" else "people's mean share"
        last = "AUC" if answers else "Spearman"
        columns = [Column("option", "label"), *map(Column, ("people's favourite", "model's favourite", mean))]
        columns += [Column(f"mean {self.probability}"), Column(last)]
        caption = f"The favourites are counts of items. {last} is over the items, for this option alone."
        return self._table("by-option", "By option", caption, columns, cells)

    def differences(self) -> Block:
        grid = self.grid
        if grid.measure == "ratings":
            distances = grid.people.max(axis=1) - (self.probabilities * grid.people).sum(axis=1)
            meaning = "the best rating minus the mean rating of the model's choices"
        else:
            distances = np.abs(self.probabilities - grid.people).sum(axis=1) / 2
            meaning = "the share of the model's probability that would have to move to match people"
        style = {"answer": "", "counts": ".0%", "ratings": ".3g"}[grid.measure]
        cells: list[list[Cell]] = [
            [
                shorten(self.rows[row]["id"], 24),
                _around_the_gap(self.rows[row]["masked"]),
                self._leading(grid.people[row], style),
                self._leading(self.probabilities[row], ".0%"),
                Number(float(distances[row]), style=".2f"),
            ]
            for row in np.argsort(-distances, kind="stable")[:SHOWN].tolist()
        ]
        columns = [Column("id", "label"), Column("text", "sentence"), Column("people", "label")]
        columns += [Column("model", "label"), Column("difference")]
        caption = f"The difference is {meaning}. The model's figures are its {self.probability}."
        title = "Where model and people differ most"
        return example_table(self.group, self.entry, "differences", title, caption, columns, cells)

    def _leading(self, values: Matrix, style: str) -> str:
        first = np.argsort(-values, kind="stable")[: 2 if style else 1].tolist()
        return ", ".join(f"{self.grid.options[i]} {format(values[i], style) if style else ''}".strip() for i in first)


def _binned_means(people: Matrix, model: Matrix) -> tuple[Matrix, Matrix]:
    _, bins = np.unique(np.digitize(people, np.linspace(people.min(), people.max(), 6)[1:-1]), return_inverse=True)
    sizes = np.bincount(bins)
    return np.bincount(bins, people) / sizes, np.bincount(bins, model) / sizes


def _around_the_gap(masked: str) -> str:
    left, _, right = one_line(masked).partition(MASK)
    left = f"…{left[-LENGTH:]}" if len(left) > LENGTH else left
    right = f"{right[:LENGTH]}…" if len(right) > LENGTH else right
    return f"{left}___{right}"
