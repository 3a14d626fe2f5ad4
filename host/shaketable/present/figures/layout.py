"""Where a chart's panels and words go on paper. Matplotlib's own layout engine would double the time to draw."""

import math
import textwrap
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from shaketable.core.text import storable
from shaketable.present.charts import Chart, Panel

SMALL_PT = 9
_PLAIN_PT = 10
_TITLE_PT = 12
_FOOTER_PT = 8
_LINE_IN = 0.19
_GAP_IN = 0.1
_RIGHT_IN = 0.22  # for half of the last number of an axis
_KEY_IN = 0.44  # what a legend's entry takes besides its words
_LEGEND: dict[str, Any] = {
    "loc": "lower right",
    "bbox_to_anchor": (1, 1),
    "borderpad": 0,
    "borderaxespad": 0.3,
    "columnspacing": 1,
    "handlelength": 1.7,
    "fontsize": SMALL_PT,
    "frameon": False,
}


@dataclass(frozen=True)
class _Words:
    """What stands to the left of a panel and under it, and the room that it takes."""

    y_name: str
    numbers_in: float
    left_in: float
    below_in: float


def wrapped(text: str, room_in: float, size_pt: float = SMALL_PT, most_lines: int = 2, bold: bool = False) -> str:
    """Any text as it can be drawn: on lines that fit the room, and cut short if it needs too many."""
    text = " ".join(storable(text[:1000]).split())
    width_in = _width_in(text, size_pt, bold)
    if width_in <= room_in:
        return text
    letters = max(4, int(0.95 * len(text) * room_in / width_in))
    if most_lines == 1:
        return f"{text[: letters - 1]}…"
    return textwrap.fill(text, letters, max_lines=most_lines, placeholder="…")


def lay_out(figure: Figure, chart: Chart) -> None:
    """Write the names, titles and legends, size the figure for them, and put each panel in its place."""
    pairs = list(zip(chart.panels, figure.axes, strict=True))
    heights = np.array(chart.row_heights_in)
    ratios = np.array(chart.column_widths)
    before = np.zeros(len(ratios))  # the room to the left of each column, and over and under each row
    above = np.zeros(len(heights))
    below = np.zeros(len(heights))
    words = [_words(axes, panel, heights[panel.row : panel.row + panel.rows].sum()) for panel, axes in pairs]
    for panel, each in zip(chart.panels, words, strict=True):
        before[panel.column] = max(before[panel.column], each.left_in)
        below[panel.row + panel.rows - 1] = max(below[panel.row + panel.rows - 1], each.below_in)
    before[1:] += _GAP_IN
    widths = (chart.width_in - before.sum() - _RIGHT_IN) * ratios / ratios.sum()
    rights = np.cumsum(before + widths)
    lefts = rights - widths
    for panel, axes in pairs:
        width_in = rights[panel.column + panel.columns - 1] - lefts[panel.column]
        to_the_left = (other for other in chart.panels if other.row == panel.row and other.column < panel.column)
        hemmed_in = any(other.title or other.note or other.legend for other in to_the_left)
        legend_in = width_in if hemmed_in else width_in + lefts[panel.column] - lefts[0]
        above[panel.row] = max(above[panel.row], _head(axes, panel, width_in, legend_in))

    title = wrapped(chart.title, chart.width_in - 2 * _RIGHT_IN, _TITLE_PT, most_lines=3, bold=True)
    footer = wrapped(chart.footer, chart.width_in - 2 * _RIGHT_IN, _FOOTER_PT)
    bottoms = 1.3 * _LINE_IN * _lines(title) + np.cumsum(above + heights + below) - below
    tops = bottoms - heights
    height_in = bottoms[-1] + below[-1] + _LINE_IN * _lines(footer) + _GAP_IN / 2
    figure.set_size_inches(chart.width_in, height_in)
    figure.text(0.5, 1 - _GAP_IN / height_in, title, ha="center", va="top", size=_TITLE_PT, weight="bold")
    figure.text(0.5, _GAP_IN / 2 / height_in, footer, ha="center", va="bottom", size=_FOOTER_PT)
    for (panel, axes), each in zip(pairs, words, strict=True):
        left = lefts[panel.column]
        bottom = bottoms[panel.row + panel.rows - 1]
        wide = rights[panel.column + panel.columns - 1] - left
        high = bottom - tops[panel.row]
        axes.set_position((left / chart.width_in, 1 - bottom / height_in, wide / chart.width_in, high / height_in))
        # The names of a column's axes line up.
        numbers_in = max(w.numbers_in for p, w in zip(chart.panels, words, strict=True) if p.column == panel.column)
        axes.set_ylabel(each.y_name, size=_name_pt(high))
        axes.yaxis.set_label_coords(-numbers_in / wide, 0.5)
        axes.set_xlabel(wrapped(panel.x.label, wide + _RIGHT_IN, _PLAIN_PT, 1) if panel.x.labelled else "")
        axes.xaxis.set_label_coords(0.5, -(_LINE_IN + _GAP_IN) / high)


def _words(axes: Axes, panel: Panel, height_in: float) -> _Words:
    name = ""
    numbers_in = 0.0
    below_in = 0.0
    if panel.y.labelled:
        name = wrapped(panel.y.label, height_in + _GAP_IN, _name_pt(height_in))
        numbers_in = 1.5 * _GAP_IN + max((_width_in(text, _PLAIN_PT) for text in _numbers(axes.yaxis)), default=0)
    if panel.x.labelled:
        below_in = (_LINE_IN + _GAP_IN / 2) * (bool(_numbers(axes.xaxis)) + bool(panel.x.label))
    return _Words(name, numbers_in, numbers_in + _LINE_IN * _lines(name) + _GAP_IN / 2, below_in)


def _name_pt(height_in: float) -> float:
    return _PLAIN_PT if height_in > 1 else SMALL_PT


def _numbers(ruler: Ruler) -> list[str]:
    """The texts of the ticks in view."""
    places = list(ruler.get_majorticklocs())
    low, high = sorted(ruler.get_view_interval())
    texts = ruler.get_major_formatter().format_ticks(places)
    return [text for place, text in zip(places, texts, strict=True) if low <= place <= high]


def _head(axes: Axes, panel: Panel, width_in: float, legend_in: float) -> float:
    """Put the title, the note and the legend over a panel, clear of its curves. Returns the height that they take."""
    title = wrapped(panel.title, width_in, _PLAIN_PT, bold=True)
    note = wrapped(panel.note, width_in)
    title_in = _width_in(title, _PLAIN_PT, bold=True) + (_GAP_IN if title else 0)
    beside = title_in + _width_in(note) <= width_in
    taken_in = title_in + _width_in(note) if beside else width_in
    lines = max(_lines(title), _lines(note)) if beside else _lines(title) + _lines(note)

    lift = 0  # the lines of a legend that has to go under the words
    entries_in = [_KEY_IN + _width_in(label) for label in axes.get_legend_handles_labels()[1]] if panel.legend else []
    if entries_in:
        columns = len(entries_in) if sum(entries_in) <= legend_in else max(1, int(legend_in // max(entries_in)))
        axes.legend(ncols=columns, **_LEGEND)
        if not lines or taken_in + sum(entries_in) > width_in:
            lift = math.ceil(len(entries_in) / columns)

    def write(text: str, right_in: float, lines_up: int, size: float, weight: str) -> None:
        offset = (72 * right_in, 5 + 72 * _LINE_IN * lines_up)
        if text:
            axes.annotate(text, (0, 1), offset, "axes fraction", "offset points", size=size, weight=weight)

    write(title, 0, lift + (0 if beside else _lines(note)), _PLAIN_PT, "bold")
    write(note, title_in if beside else 0, lift, SMALL_PT, "normal")
    # Matplotlib writes a tiny or a huge scale's power of ten over the corner.
    return _GAP_IN * 1.3 + _LINE_IN * max(lines + lift, bool(axes.yaxis.get_major_formatter().get_offset()))


def _lines(text: str) -> int:
    return len(text.splitlines())


@lru_cache(maxsize=1000)  # the panels of a chart share most of their words
def _width_in(text: str, size_pt: float = SMALL_PT, bold: bool = False) -> float:
    font = FontProperties(size=size_pt, weight="bold" if bold else "normal")
    widths_pt = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.splitlines())
    return max(widths_pt, default=0) / 72
