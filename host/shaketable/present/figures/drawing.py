"""The one way that a chart becomes a file, a picture in a page, or a figure in a notebook."""

import io
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import AutoMinorLocator, FormatStrFormatter, LogLocator, MaxNLocator, NullLocator

from shaketable.core.files import writing
from shaketable.core.text import storable
from shaketable.present.charts import (
    Area,
    Axis,
    Band,
    Bars,
    Chart,
    Colour,
    Dash,
    Layer,
    Line,
    Marker,
    Marks,
    Panel,
    Points,
)
from shaketable.present.figures.layout import SMALL_PT, lay_out, wrapped
from shaketable.present.values import Picture

_WIDTH_PX = 1350  # about 190 dots an inch on paper
# The first six are Okabe and Ito's, which the colour-blind can tell apart.
_COLOURS: dict[Colour, str] = {
    "measured": "#0072B2",
    "predicted": "#D55E00",
    "third": "#009E73",
    "fourth": "#CC79A7",
    "fifth": "#E69F00",
    "sixth": "#000000",
    "ink": "0.25",
    "faint": "0.62",
    "warning": "#FD8D3C",
    "danger": "crimson",
}
_DASHES: dict[Dash, Any] = {
    "solid": "-",
    "dashed": (0, (3, 1.5)),
    "dotted": (0, (1, 1.4)),
    "dash-dot": (0, (5, 1, 1, 1)),
    "long": (0, (6, 2)),
    "dash-dot-dot": (0, (3, 1, 1, 1, 1, 1)),
}
_MARKERS: dict[Marker | None, dict[str, Any]] = {
    None: {},
    "dot": {"marker": "o"},
    "ring": {"marker": "o", "fillstyle": "none"},
    "diamond": {"marker": "D"},
    "tick": {"marker": "|"},
}
_HATCHES = ("", "//", "..", "xx", "\\\\", "--")
# What Windows, macOS and Linux bring for the scripts that matplotlib's own font lacks
_FALLBACK_FONTS = (
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Nirmala UI",
    "Leelawadee UI",
    "Arial Unicode MS",
    "Hiragino Sans",
    "Noto Sans CJK JP",
)
_TICK_LETTERS_IN = 3.2  # a longer name of a tick goes on a second line
_DRAWING = threading.RLock()  # matplotlib's settings and the warning filters belong to every thread


def picture(chart: Chart) -> Picture:
    """The chart as a PNG with its caption, for a page."""
    return Picture(chart.caption, _render(chart, "png"), chart)


def save_chart(chart: Chart, path: str | Path, overwrite: bool = False) -> Path:
    """Write the chart as the .png, .pdf or .svg that the name asks for, and return the path."""
    path = Path(path)
    with writing(path, overwrite) as scratch:
        scratch.write_bytes(_render(chart, path.suffix.lower().removeprefix(".")))
    return path


class _PyplotFigure(Figure):
    """A figure that its user draws, long after it was made."""

    def draw(self, renderer: RendererBase) -> None:
        with _settings():
            super().draw(renderer)

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        """A notebook is showing it as a cell's value, so pyplot must not show it again when the cell ends."""
        from matplotlib import pyplot

        if "inline" in pyplot.get_backend():
            pyplot.close(self)
        return {}  # the picture itself is left to the notebook's own formats


def pyplot_figure(chart: Chart) -> Figure:
    """The chart as a figure that pyplot knows, and so can show. It picks a backend as for any other."""
    from matplotlib import pyplot

    return figure_of(chart, pyplot.figure(FigureClass=_PyplotFigure, layout="none"))


def figure_of(chart: Chart, empty: Figure | None = None) -> Figure:
    """The chart as a matplotlib figure, with axes for each panel in their order."""
    with _settings():
        figure = empty or Figure(dpi=_WIDTH_PX / chart.width_in)
        for panel in chart.panels:
            _draw_panel(figure.add_axes((0, 0, 1, 1)), panel)
        _share(figure, chart)
        heights_in = chart.row_heights_in
        widths_in = chart.width_in * np.array(chart.column_widths) / sum(chart.column_widths)
        for panel, axes in zip(chart.panels, figure.axes, strict=True):
            across = round(1.3 * widths_in[panel.column : panel.column + panel.columns].sum())
            up = round(3 * sum(heights_in[panel.row : panel.row + panel.rows]))
            _scale(axes, "x", panel.x, min(max(across, 2), 10))
            _scale(axes, "y", panel.y, min(max(up, 4), 8))
            _rule(axes, panel)
        lay_out(figure, chart)
    return figure


def _render(chart: Chart, file_format: str) -> bytes:
    buffer = io.BytesIO()
    with _settings():
        figure = figure_of(chart)
        if file_format == "png":
            canvas: Any = FigureCanvasAgg(figure)
            # Not savefig, which would draw it twice. The usual packing takes twice the time, to save 5 %.
            canvas.print_png(buffer, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        else:
            figure.savefig(buffer, format=file_format)
    return buffer.getvalue()


@contextmanager
def _settings() -> Iterator[None]:
    settings: Any = {
        "agg.path.chunksize": 10_000,  # or the dashes of an hour's trace overflow the renderer
        "text.parse_math": False,  # any text may hold a user's words, which are never TeX
        "font.family": _fonts(),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.titley": 1.0,  # a fixed place saves a search for one
    }
    with _DRAWING, warnings.catch_warnings(), rc_context(settings):
        # A letter that no font has is drawn as a box, which the user can do nothing about.
        warnings.filterwarnings("ignore", "(Glyph|Matplotlib currently does not support)")
        yield


@cache
def _fonts() -> list[str]:
    installed = set(get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]


def _draw_panel(axes: Axes, panel: Panel) -> None:
    if panel.x.log:
        axes.set_xscale("log")
    if panel.y.log:
        axes.set_yscale("log")
    for order, layer in enumerate(panel.drawn):
        label = wrapped(layer.label, 3.0, most_lines=1)
        _draw_layer(axes, layer, {"color": _COLOURS[layer.colour], "label": label, "zorder": 1 + order / 100})


def _share(figure: Figure, chart: Chart) -> None:
    """Give the axes that share a name one range. Matplotlib's own sharing is slower, and shares the ticks too."""
    groups: dict[tuple[str, str], list[Axes]] = defaultdict(list)
    for panel, axes in zip(chart.panels, figure.axes, strict=True):
        groups["xlim", panel.x.shared].append(axes)
        groups["ylim", panel.y.shared].append(axes)
    for (ends, name), group in groups.items():
        if name and (each := [getp(axes, ends) for axes in group if axes.has_data()]):
            for axes in group:
                axes.set(**{ends: (np.min(each), np.max(each))})


def _draw_layer(axes: Axes, layer: Layer, look: dict[str, Any]) -> None:
    match layer:
        case Line():
            look |= {"linestyle": _DASHES[layer.dash], "linewidth": layer.width, **_MARKERS[layer.marker]}
            axes.plot(layer.x, layer.y, alpha=layer.opacity, **look)
        case Points():
            _draw_points(axes, layer, look)
        case Bars():
            look |= {"hatch": _HATCHES[layer.hatch % len(_HATCHES)], "edgecolor": "white", "alpha": layer.opacity}
            bars = axes.barh(layer.y, np.subtract(layer.x, layer.start), layer.thickness, layer.start, **look)
            if layer.texts:
                axes.bar_label(bars, [storable(text) for text in layer.texts], padding=3)
        case Area():
            axes.fill_between(layer.x, layer.low, layer.high, alpha=layer.opacity, linewidth=0, **look)
        case Band():
            shade = axes.axvspan if layer.axis == "x" else axes.axhspan
            shade(layer.low, layer.high, alpha=layer.opacity, linewidth=0, **look)
        case Marks():
            _draw_marks(axes, layer, look)


def _draw_points(axes: Axes, points: Points, look: dict[str, Any]) -> None:
    if points.x_range is not None:
        axes.hlines(points.y, *points.x_range, color=look["color"], linewidth=1)
    if points.y_range is not None:
        axes.vlines(points.x, *points.y_range, color=look["color"], linewidth=1)
    axes.plot(points.x, points.y, linestyle="", markersize=points.size, **_MARKERS[points.marker], **look)
    for x, y, text in zip(points.x, points.y, points.texts, strict=False):
        if text and np.isfinite([x, y]).all():
            axes.annotate(storable(text), (x, y), (0, 3 + points.size / 2), textcoords="offset points", ha="center")


def _draw_marks(axes: Axes, marks: Marks, look: dict[str, Any]) -> None:
    # One broken line for them all, since a tall frame has every mode marked in every panel.
    places, across = np.repeat(marks.at, 3), np.tile([0, 1, np.nan], len(marks.at))
    line: dict[str, Any] = {"linestyle": _DASHES[marks.dash], "linewidth": marks.width, **look}
    if len(places) and marks.axis == "x":
        axes.plot(places, across, transform=axes.get_xaxis_transform(), scaley=False, **line)
    elif len(places):
        axes.plot(across, places, transform=axes.get_yaxis_transform(), scalex=False, **line)
    words: dict[str, Any] = {"textcoords": "offset points", "fontsize": SMALL_PT, "color": look["color"]}
    for place, text in zip(marks.at, map(storable, marks.texts), strict=False):
        if marks.axis == "x":
            axes.annotate(text, (place, 1), (2, -2), ("data", "axes fraction"), va="top", **words)
        else:
            axes.annotate(text, (1, place), (-2, 2), ("axes fraction", "data"), ha="right", **words)


def _scale(axes: Axes, direction: str, axis: Axis, most_ticks: int) -> None:
    """Set an axis's ends and its ticks."""
    ruler, set_ends = (axes.xaxis, axes.set_xlim) if direction == "x" else (axes.yaxis, axes.set_ylim)
    low, high = axis.close_up or (axis.low, axis.high)
    if low is None or low != high:  # of a flat trace, matplotlib's own ends will do
        set_ends(low, high)
    if axis.ticks is not None:
        ruler.set_ticks(list(axis.ticks), [wrapped(name, _TICK_LETTERS_IN, 10) for name in axis.ticks.values()])
    elif axis.log:
        decades = np.ptp(np.log10(ruler.get_view_interval()))
        ruler.set_major_locator(LogLocator(subs=(1, 2, 5) if 3 * decades <= most_ticks + 1 else (1,), numticks=9))
        ruler.set_major_formatter(FormatStrFormatter("%g"))
    else:
        fewest = 1 if axis.whole_numbers else min(most_ticks, 3)
        steps = (1, 2, 5, 10)
        ruler.set_major_locator(MaxNLocator(most_ticks, steps=steps, integer=axis.whole_numbers, min_n_ticks=fewest))
    ruler.set_minor_locator(NullLocator())
    if not axis.labelled:
        ruler.set_tick_params(label1On=False)


def _rule(axes: Axes, panel: Panel) -> None:
    if panel.grid != "none":
        axes.grid(alpha=0.25)
    if panel.grid == "fine":
        axes.xaxis.set_minor_locator(AutoMinorLocator(10))
        axes.yaxis.set_minor_locator(AutoMinorLocator())
        axes.grid(which="minor", alpha=0.12)
