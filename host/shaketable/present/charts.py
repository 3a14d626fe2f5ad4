"""A chart as data. ``figures.drawing`` draws it for a file, and ``ui.plots`` in the window.

Values are in the unit of their axis, also where it is logarithmic, and NaN leaves a gap. Layers are drawn in order.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Literal

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.ranges import Range
from shaketable.present.spreadsheet import write_csv

Values = Array | Sequence[float]
Colour = Literal["measured", "predicted", "third", "fourth", "fifth", "sixth", "ink", "faint", "warning", "danger"]
Dash = Literal["solid", "dashed", "dotted", "dash-dot", "long", "dash-dot-dot"]
Marker = Literal["dot", "ring", "diamond", "tick"]
Direction = Literal["x", "y"]

# For the first, second, … of several series. Dashes tell them apart on a black-and-white printer.
COLOURS: tuple[Colour, ...] = ("measured", "predicted", "third", "fourth", "fifth", "sixth")
DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted", "dash-dot", "long", "dash-dot-dot")
_PALE = 0.35


@dataclass(frozen=True, eq=False)
class Line:
    """A curve. Like every layer, it is in the legend if it has a label."""

    x: Values
    y: Values
    label: str = ""
    colour: Colour = "measured"
    _: KW_ONLY
    dash: Dash = "solid"
    width: float = 1.1  # in points on paper
    opacity: float = 1.0
    marker: Marker | None = None
    guide: bool = False  # only helps the eye: it is not in the CSV


@dataclass(frozen=True, eq=False)
class Points:
    """Separate values, with error bars and a few words each if those are given."""

    x: Values
    y: Values
    label: str = ""
    colour: Colour = "measured"
    _: KW_ONLY
    marker: Marker = "dot"
    size: float = 6.0  # across, in points on paper
    x_range: tuple[Values, Values] | None = None  # the low and the high end of each error bar
    y_range: tuple[Values, Values] | None = None
    texts: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Bars:
    """Level bars, as storeys lie: each at the height `y`, from `start` to `x`, with its text past that end.

    A bar that has a range is solid as far as is certain, and pale over the range. Its `x` is then not shown.
    """

    x: Values
    y: Values
    label: str = ""
    colour: Colour = "measured"
    _: KW_ONLY
    start: Values | float = 0.0
    thickness: float = 0.65
    opacity: float = 1.0
    hatch: int = 0  # 0 is plain, and the others differ
    texts: Sequence[str] = ()
    ranges: Sequence[Range | None] = ()  # one for each bar, if any has one

    def plain_parts(self) -> list["Bars"]:
        """What to draw: the solid bars, and then any pale ones."""
        if not any(self.ranges):
            return [self]
        ends = [(each.low, each.high) if each else (x, x) for x, each in zip(self.x, self.ranges, strict=True)]
        low, high = np.transpose(ends)
        certain = np.clip(0, low, high)
        low, high = (np.where(np.isinf(end), certain, end) for end in (low, high))
        near, far = np.where(high > 0, (low, high), (high, low))
        texts = list(zip(self.texts, self.ranges, strict=False))
        solid = replace(self, x=certain, texts=["" if ranged else text for text, ranged in texts], ranges=())
        pale = replace(solid, x=far, start=near, label="", opacity=_PALE * self.opacity)
        return [solid, replace(pale, texts=[text if ranged else "" for text, ranged in texts])]


@dataclass(frozen=True, eq=False)
class Area:
    """The shaded room between two curves."""

    x: Values
    low: Values
    high: Values
    label: str = ""
    colour: Colour = "faint"
    opacity: float = 0.25


@dataclass(frozen=True)
class Band:
    """A stretch of one axis, shaded right across the panel."""

    axis: Direction
    low: float
    high: float
    label: str = ""
    colour: Colour = "faint"
    opacity: float = 0.2


@dataclass(frozen=True, eq=False)
class Marks:
    """Places on one axis, each ruled right across the panel, with its text at the far end."""

    axis: Direction
    at: Values
    label: str = ""
    colour: Colour = "ink"
    _: KW_ONLY
    dash: Dash = "dotted"
    width: float = 0.8
    texts: Sequence[str] = ()


Layer = Line | Points | Bars | Area | Band | Marks


@dataclass(frozen=True)
class Axis:
    """What one direction of a panel measures, and how much of it is shown."""

    name: str = ""
    unit: str = ""
    _: KW_ONLY
    low: float | None = None  # the ends of the whole; None follows the layers
    high: float | None = None
    close_up: tuple[float, float] | None = None  # the part that a file shows, and the window at first
    log: bool = False
    may_be_log: bool = False  # the window offers a logarithmic scale, as it does where `log` is set
    ticks: dict[float, str] | None = field(default=None, hash=False)  # in place of round numbers
    whole_numbers: bool = False
    shared: str = ""  # the axes of a chart with one such name have one range, and zoom together
    labelled: bool = True  # False leaves the name and the numbers to a neighbour

    @property
    def label(self) -> str:
        """As in "Time, s"."""
        return ", ".join(filter(None, (self.name, self.unit)))


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes, and its place in the chart's grid, counted from the top left."""

    x: Axis
    y: Axis
    layers: Sequence[Layer]
    title: str = ""
    _: KW_ONLY
    note: str = ""  # in plain type after the title, such as the scores
    row: int = 0
    column: int = 0
    rows: int = 1
    columns: int = 1
    legend: bool = True  # False where another panel's legend serves
    grid: Literal["none", "plain", "fine"] = "plain"  # fine is for reading values off

    @property
    def drawn(self) -> list[Layer]:
        """The layers as a renderer takes them: none of these bars has a range."""
        return [part for layer in self.layers for part in (layer.plain_parts() if isinstance(layer, Bars) else [layer])]


@dataclass(frozen=True, eq=False)
class Chart:
    """Panels in a grid. In a page or the window, the title, the caption and the footer are the owner's to show."""

    panels: Sequence[Panel]
    title: str = ""
    _: KW_ONLY
    caption: str = ""
    footer: str = ""
    source: str = ""  # "simulated", "model" and so on, which the CSV says in each row
    width_in: float = 9.0  # of the paper
    heights_in: Sequence[float] = (1.6,)  # of each row on paper, and their ratios elsewhere; the last one repeats
    widths: Sequence[float] = (1.0,)  # the columns' ratios; the last one repeats

    @property
    def row_heights_in(self) -> list[float]:
        """One for each row."""
        return _repeated(self.heights_in, max((panel.row + panel.rows for panel in self.panels), default=1))

    @property
    def column_widths(self) -> list[float]:
        """One for each column."""
        return _repeated(self.widths, max((panel.column + panel.columns for panel in self.panels), default=1))

    def table(self) -> tuple[list[str], list[Array | list[str]]]:
        """The headings and the columns of what is plotted. Columns may differ in length."""
        headings: list[str] = []
        columns: list[Array | list[str]] = []
        places = None
        for panel in self.panels:
            for layer in panel.layers:
                for index, (heading, values) in enumerate(_columns(panel, layer)):
                    column: Array | list[str] = np.asarray(values, float)
                    if index == 0 and isinstance(layer, Bars) and panel.y.ticks:
                        column = _row_names(panel.y.ticks, values)
                    if index == 0:
                        if places is not None and places[0] == heading and np.array_equal(places[1], column):
                            continue  # series over the same places share that column
                        places = heading, column
                    headings.append(heading)
                    columns.append(column)
        return headings, columns

    def write_csv(self, path: str | Path, overwrite: bool = False) -> None:
        """Write what is plotted, for a spreadsheet."""
        headings, columns = self.table()
        cells = (map(_cell, column) for column in columns)
        source = [self.source] if self.source else []
        rows = ([*row, *source] for row in zip_longest(*cells))
        write_csv(path, [*headings, "source"] if source else headings, rows, overwrite, digits=10)


def _cell(value: float | str) -> float | str | None:
    return value if isinstance(value, str) or math.isfinite(value) else None


def _row_names(names: dict[float, str], heights: Values) -> list[str]:
    """Bars of a group lie a little above or below their row's name."""
    return [names[min(names, key=lambda row: abs(row - height))] for height in heights]


def _repeated(values: Sequence[float], count: int) -> list[float]:
    return [values[min(index, len(values) - 1)] for index in range(count)]


def _columns(panel: Panel, layer: Layer) -> Iterator[tuple[str, Values]]:
    """A layer's places, and then its values."""
    if isinstance(layer, Band | Marks) or (isinstance(layer, Line) and layer.guide) or not len(layer.x):
        return
    along, across = (panel.y, panel.x) if isinstance(layer, Bars) else (panel.x, panel.y)
    name = ": ".join(filter(None, (panel.title, layer.label, across.label)))
    if isinstance(layer, Bars):
        yield along.label, layer.y
        if not any(layer.ranges):
            yield name, layer.x
            return
        yield name, np.where([each is None for each in layer.ranges], layer.x, np.nan)
        yield f"{name} (low)", [each.low if each else np.nan for each in layer.ranges]
        yield f"{name} (high)", [each.high if each else np.nan for each in layer.ranges]
        return
    yield along.label, layer.x
    if isinstance(layer, Area):
        yield from ((f"{name} (low)", layer.low), (f"{name} (high)", layer.high))
        return
    yield name, layer.y
    if isinstance(layer, Points):
        for heading, ends in ((along.label, layer.x_range), (name, layer.y_range)):
            if ends is not None:
                yield from ((f"{heading} (low)", ends[0]), (f"{heading} (high)", ends[1]))
