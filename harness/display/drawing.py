"""The figures' common look, and turning one into files.

Axes are placed in inches and the saved area grows to hold every label, so type has the same size in every figure
and no name is cut off. This is also several times quicker than Matplotlib's layout engines.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from textwrap import fill
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from .blocks import Picture
from .text import one_line

# Blue is always support or causal, and orange attack or concessive. Both are safe for colour-blind readers.
BLUE, ORANGE = "#1f6fb2", "#d9701a"
INK, GREY, PALE = "#1d2530", "#6b7582", "#e3e7ec"
DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#9c4206", "#eda15f", "#f8f8f7", "#78afd8", "#0f4a80"])
DPI = 240
LINE = 0.19  # inches for a row of a chart

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # dollar signs are users' text
    "font.size": 8,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # some publishers refuse the default, Type 3
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in (("color", GREY), ("labelsize", 7.5))},
}


@contextmanager
def style() -> Iterator[None]:
    """Of the user's own Matplotlib settings only the fonts apply, for scripts that DejaVu Sans lacks."""
    fonts = ["DejaVu Sans", *(font for font in mpl.rcParams["font.family"] if font != "sans-serif")]
    with matplotlib.style.context(["default", {**_STYLE, "font.family": fonts}]):
        yield


def new_figure() -> Figure:
    # One inch square, so that the figure's coordinates are inches.
    return FigureCanvasAgg(Figure(figsize=(1, 1), dpi=DPI)).figure


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    return figure.add_axes((left, bottom, width, height))


def _wrapped(name: str, width: int = 44) -> str:
    """A name is never cut, since it must read the same as in the tables."""
    return fill(one_line(name), width)


def row_height(names: Sequence[str], least: float = LINE) -> float:
    """Give the inches that a chart's rows need for these names."""
    return max(least, 0.07 + 0.12 * max(len(_wrapped(name).splitlines()) for name in names))


def name_rows(axes: Axes, names: Sequence[str], colours: Sequence[str] | None = None) -> None:
    """Row i is at y = i, from the top. Plain text is much quicker to draw than ticks."""
    axes.set(yticks=[], ylim=(len(names) - 0.5, -0.5))
    gap = -0.06 / axes.get_position().width
    for y, (name, colour) in enumerate(zip(names, colours or [INK] * len(names), strict=True)):
        axes.text(gap, y, _wrapped(name), ha="right", va="center", color=colour, transform=axes.get_yaxis_transform())


def heat_map(
    values: NDArray[np.float64], rows: Sequence[str], columns: Sequence[str], limits: tuple[float, float], scale: str
) -> Axes:
    """A grid with a colour bar. Cell (i, j) is at x = j, y = i, and NaN is grey."""
    figure = new_figure()
    cell = float(np.clip(5.2 / len(columns), 0.13, 0.62))
    width, height = cell * len(columns), row_height(rows, LINE if len(rows) > 12 else 0.26) * len(rows)
    axes = add_axes(figure, 0, 0, width, height)
    mesh = axes.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        values,
        cmap=DIVERGING.with_extremes(bad="#d5d9de"),
        vmin=limits[0],
        vmax=limits[1],
        edgecolors="white",
        linewidth=0.6,
    )
    axes.set_axis_off()
    name_rows(axes, rows)
    for x, name in enumerate(columns):
        axes.text(
            x,
            -0.05 / height,
            one_line(name),
            rotation=40 if cell > 0.2 else 90,
            rotation_mode="anchor",
            ha="right",
            va="top" if cell > 0.2 else "center",
            transform=axes.get_xaxis_transform(),
        )
    tall = float(np.clip(height, 0.8, 1.8))
    bar = figure.colorbar(mesh, add_axes(figure, width + 0.15, height - tall, 0.09, tall), label=scale)
    bar.set_ticks([limits[0], sum(limits) / 2, limits[1]])
    bar.ax.spines[:].set_visible(False)
    return axes


def picture(axes: Axes, name: str, title: str, subject: str, caption: str) -> Picture:
    """Head the figure that holds these axes with its subject, and save it in both formats."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    png, pdf = BytesIO(), BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        drawn = figure.get_tightbbox()
        heading = figure.text(drawn.x0, drawn.y1 + 0.1, _wrapped(subject, 100), color=GREY, va="bottom")
        area = drawn.union([drawn, heading.get_window_extent().transformed(figure.dpi_scale_trans.inverted())])
        area = area.padded(0.06)
        figure.savefig(png, format="png", dpi=DPI, bbox_inches=area)
        # Without a date, the same results give the same bytes.
        figure.savefig(pdf, format="pdf", dpi=DPI, bbox_inches=area, metadata={"CreationDate": None})
    lacks_glyphs = False
    for warning in caught:
        if "missing from font" in str(warning.message):
            lacks_glyphs = True
        else:
            warnings.warn(warning.message, stacklevel=2)
    return Picture(name, title, caption, png.getvalue(), pdf.getvalue(), (area.width, area.height), lacks_glyphs)
