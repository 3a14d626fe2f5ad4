"""The look that all figures share."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullFormatter
from numpy.typing import NDArray

from shaketable.core.units import DISCLAIMER

# Okabe and Ito's colours. Dashes and hatches tell the series apart on a black-and-white printer.
BLUE = "#0072B2"
ORANGE = "#D55E00"
GREEN = "#009E73"
PINK = "#CC79A7"
COLOURS = (BLUE, ORANGE, GREEN, PINK, "#E69F00", "#000000")
MEASURED = BLUE
PREDICTED = ORANGE
DASHED = (0, (3, 1.5))
_DASHES: tuple[Any, ...] = ("-", DASHED, (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (6, 2)), (0, (3, 1, 1, 1, 1, 1)))
_HATCHES = ("", "//", "..", "xx", "\\\\", "--")
_WIDTH_IN = 9.0
_RIGHT_IN = 0.2
_BOTTOM_IN = 0.5
_LETTER_IN = 0.085


def titled_figure(title: str, width_in: float, height_in: float, footer: str = DISCLAIMER) -> Figure:
    """A figure that stands alone, with its title and footer, and that lays out its own axes."""
    figure = Figure(figsize=(width_in, height_in), layout="constrained")
    letters = round(9 * width_in)
    figure.suptitle(textwrap.fill(title, letters, max_lines=3, placeholder="…"), fontweight="bold")
    figure.supxlabel(footer, fontsize=8)
    return figure


def titled_page(title: str, width_in: float, plots_in: float) -> tuple[Figure, dict[str, Any]]:
    """Like `titled_figure`, with the edges of the room left. Fixed margins halve the time to draw."""
    height_in = plots_in + 1.5
    figure = Figure(figsize=(width_in, height_in))
    figure.suptitle(cut(title, round(9 * width_in)), y=1 - 0.12 / height_in, fontweight="bold")
    figure.supxlabel(DISCLAIMER, y=0.08 / height_in, fontsize=8)
    edges = {
        "left": 0.85 / width_in,
        "right": 1 - 0.2 / width_in,
        "bottom": 0.8 / height_in,
        "top": 1 - 0.7 / height_in,
    }
    return figure, edges


def period_axis(axes: Axes) -> None:
    """Make the horizontal axis logarithmic, with plain numbers at 1, 2 and 5."""
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def panels(
    rows: int,
    each_in: float,
    columns: int = 1,
    *,
    left_in: float = 0.8,
    top_in: float = 0.3,
    gap_in: float = 0.3,
    beside_in: float = 0.15,
    **sharing: Any,
) -> tuple[Figure, NDArray[Any]]:
    """A grid of axes, the top row first. Its margins are fixed, since a layout engine doubles the time to draw."""
    height_in = top_in + rows * each_in + (rows - 1) * gap_in + _BOTTOM_IN
    across_in = (_WIDTH_IN - left_in - _RIGHT_IN - (columns - 1) * beside_in) / columns
    edges = {"left": left_in / _WIDTH_IN, "right": 1 - _RIGHT_IN / _WIDTH_IN, "wspace": beside_in / across_in}
    edges |= {"bottom": _BOTTOM_IN / height_in, "top": 1 - top_in / height_in, "hspace": gap_in / each_in}
    figure = Figure(figsize=(_WIDTH_IN, height_in))
    grid = figure.subplots(rows, columns, squeeze=False, gridspec_kw=edges, **sharing)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
        axes.grid(alpha=0.25)
        axes.yaxis.set_major_locator(MaxNLocator(max(4, round(2.5 * each_in)), steps=[1, 2, 5, 10]))
        axes.yaxis.set_label_coords(-0.58 / across_in, 0.5)
        axes.yaxis.label.set_fontsize(9)
        heading(axes, "")  # a title with a fixed place saves a search for one
    return figure, grid


def heading(axes: Axes, text: str, letters: int = 60) -> None:
    """Put a short title at the top left of a panel."""
    axes.set_title(cut(text, letters), loc="left", fontsize=10, fontweight="bold", y=1, pad=4)


def cut(text: str, letters: int) -> str:
    """The text on one line of at most so many letters."""
    text = " ".join(text.split())
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def room_for(labels: Sequence[str]) -> tuple[list[str], float]:
    """Labels for level bars, on at most two lines each, and the left margin that they need."""
    wrapped = [textwrap.wrap(label, 42, max_lines=2, placeholder="…") or [""] for label in labels]
    return ["\n".join(lines) for lines in wrapped], 0.3 + _LETTER_IN * max(len(x) for lines in wrapped for x in lines)


def line_style(index: int, width: float = 1.1) -> dict[str, Any]:
    """The keywords of ``plot`` for a series: 0 is the measured one, and 1 the predicted."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": _DASHES[index % len(_DASHES)], "linewidth": width}


def legend_above(axes: Axes, columns: int = 3) -> None:
    """Put the legend over the panel's right corner, clear of the curves."""
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, frameon=False, fontsize=9, borderpad=0)


def legend_room_in(entries: int) -> float:
    """The top margin that `legend_above` needs."""
    return 0.12 + 0.2 * math.ceil(entries / 3)


def grouped_bars(axes: Axes, names: Sequence[str], series: Sequence[tuple[str, Sequence[float]]]) -> None:
    """A group of level bars for each name, the first at the bottom as in a building."""
    height = 0.8 / len(series)
    for i, (label, values) in enumerate(series):
        places = np.arange(len(names)) + 0.4 - (i + 0.5) * height
        colour = COLOURS[i % len(COLOURS)]
        hatch = _HATCHES[i % len(_HATCHES)]
        bars = axes.barh(places, values, height, color=colour, hatch=hatch, edgecolor="white", label=cut(label, 32))
        axes.bar_label(bars, [f"{value:.3g}" if np.isfinite(value) else "" for value in values], padding=3, fontsize=9)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(-0.5, max(len(names), 1) - 0.5)
    axes.margins(x=0.14)
    axes.grid(False)
