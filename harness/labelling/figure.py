"""Draw the shares: a panel for each claim, and in it a bar for each group and label."""

import logging
from collections.abc import Collection, Mapping
from io import BytesIO
from pathlib import Path
from textwrap import fill

from connectives.errors import InputError
from ..display.text import one_line, shorten
from ..tables.writing import check_path
from .findings import Findings
from .sampling import rows_by
from .summary import scope, shares_of

log = logging.getLogger(__name__)

FIGURES = (".png", ".pdf")
MOST_BARS = 600
_MAKER = "connectives shares"  # in the file's metadata
_COLOURS = {"support": "#1f6fb2", "attack": "#d9701a", "neutral": "#8a9099"}
_FURTHER_COLOURS = ("#009e73", "#cc79a7", "#e6c229", "#56b4e9", "#7b4173", "#8c6d31", "#393b79")


def check_figure_path(path: Path, overwrite: bool) -> None:
    """A figure of ours holds no one's work, and is replaced without asking."""
    check_path(path, overwrite or (path.is_file() and _MAKER.encode() in path.read_bytes()))


def check_figure_size(bars: int) -> None:
    if bars > MOST_BARS:
        raise InputError(f"The figure would have {bars:,} bars, and holds {MOST_BARS}. Name a table for `shares=`.")


def draw_shares(found: Findings, suffixes: Collection[str]) -> dict[str, bytes]:
    """Give the figure's file for each suffix."""
    from matplotlib import rcParams
    from matplotlib.ticker import PercentFormatter

    from ..display.drawing import DPI, LINE, add_axes, name_rows, new_figure, style

    groups, labels, files = found.groups, found.coding.names, {}
    further = iter(_FURTHER_COLOURS * len(labels))
    colours = [_COLOURS.get(label) or next(further) for label in labels]
    with style():
        names = {"claim": [one.claim for one in groups], "group": [one.name for one in groups], "label": labels}
        rcParams["font.family"], shown = _legible(names, rcParams["font.family"])
        figure, top = new_figure(), 0.0
        for claim, own in rows_by(names["claim"], range(len(groups))).items():
            title = fill(shorten(shown[claim], 200), 80)
            lines = [name for _ in own for name in ("", *(shown[label] for label in labels))]
            top -= 0.2 + 0.14 * len(title.splitlines()) + LINE * len(lines)
            axes = add_axes(figure, 0, top, 4, LINE * len(lines))
            for place, group in enumerate(groups[row] for row in own):
                first = place * (len(labels) + 1)
                counts = (
                    f"{group.comments:,} in all, {group.labelled:,} labelled{'' if group.found else ', no share yet'}"
                )
                heading = f"{shorten(shown[group.name], 60)}: {counts}" if group.values else counts
                axes.text(0.01, first + 0.1, heading, va="center", fontsize=7.5, fontweight="bold")
                if group.found:
                    rows = range(first + 1, first + 1 + len(labels))
                    axes.barh(rows, group.found.share, color=colours, height=0.75)
                    axes.hlines(rows, group.found.low, group.found.high, color="black", linewidth=1)
                    for row, high, text in zip(rows, group.found.high, shares_of(group), strict=True):
                        axes.text(high + 0.015, row, text, va="center", fontsize=7.5)
            name_rows(axes, lines)
            axes.set(xlim=(0, 1))
            axes.set_title(title, loc="left", fontsize=8.5)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            top -= 0.2
        is_exact = all(group.is_counted for group in groups) and not found.options.population
        axes.set_xlabel(fill(f"Share of {scope(found)}, {'all counted' if is_exact else 'with 95% interval'}", 70))
        for suffix in suffixes:
            # Without a date, the same shares give the same bytes.
            metadata = {"Creator": _MAKER, "CreationDate": None} if suffix == ".pdf" else {"Software": _MAKER}
            figure.savefig(file := BytesIO(), format=suffix[1:], dpi=DPI, bbox_inches="tight", metadata=metadata)
            files[suffix] = file.getvalue()
    return files


def _legible(names: Mapping[str, Collection[str]], fonts: list[str]) -> tuple[list[str], dict[str, str]]:
    """Give the fonts that these names need, and how to show each. One that no installed font has gets a number."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    missing = {ord(letter) for own in names.values() for name in set(own) for letter in one_line(name)}
    fonts, others = (
        list(fonts),
        sorted({one.name for one in fontManager.ttflist if (one.style, one.weight) == ("normal", 400)}),
    )
    for font in [*fonts, *(name for name in others if "last" not in name.lower())]:  # Last Resort has only boxes.
        if missing and (letters := missing & get_font(findfont(FontProperties(family=[font]))).get_charmap().keys()):
            missing -= letters
            fonts += [] if font in fonts else [font]
    shown = {}
    for kind, own in names.items():
        for number, name in enumerate(dict.fromkeys(own), 1):
            shown[name] = name if missing.isdisjoint(map(ord, name)) else f"{kind.capitalize()} {number}"
            if shown[name] != name:
                log.warning("No installed font has the letters of %r, so the figure says %s.", name, shown[name])
    return fonts, shown
