"""Draws a chart of `present.charts` in the window. Its plots and items are kept from one chart to the next."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from shaketable.core.arrays import Array
from shaketable.present.charts import Area, Axis, Band, Bars, Chart, Direction, Layer, Line, Marks, Panel, Points
from shaketable.ui.plots.axis import PlotAxis, Span
from shaketable.ui.plots.legend import Entry, Legend
from shaketable.ui.plots.marks import Dots, Rule
from shaketable.ui.plots.menu import Sheet
from shaketable.ui.plots.plot import Item, Plot
from shaketable.ui.plots.strokes import Ink
from shaketable.ui.plots.traces import Curve, Patches, Words
from shaketable.ui.widgets.basic import TextLine, column, label, row, set_lines

_DIRECTIONS: tuple[Direction, ...] = ("x", "y")
_DASHES = {
    "solid": (),
    "dashed": (4.0, 3.0),
    "dotted": (1.5, 2.5),
    "dash-dot": (5.0, 2.0, 1.0, 2.0),
    "long": (8.0, 3.0),
    "dash-dot-dot": (5.0, 2.0, 1.0, 2.0, 1.0, 2.0),
}
_WRITING = Ink("ink")
_UPRIGHT, _LEVEL = partial(Rule, upright=True), partial(Rule, upright=False)
_EMS_PER_POINT = 0.12  # from sizes on paper
_LINE_MARKER_POINTS = 4.0
_MARGIN = 0.05  # of the data's extent, past an end that follows the layers
_MARGIN_FOR_TEXTS = 0.2


class ChartView(QWidget):
    """A chart's panels. Its title and caption are the owner's to show.

    Attributes:
        chart: The chart on show, or None.
        plots: One for each of its panels. Items that the owner adds to one, such as a playhead, stay there.
    """

    def __init__(self, panels: int = 0) -> None:
        """Plots take time to make, so those for so many ``panels`` are made now."""
        super().__init__()
        self.chart: Chart | None = None
        self.sheet = Sheet([self])
        self._views: list[_PanelView] = []
        self._arranged: object = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._make(panels)
        self.plots = [view.plot for view in self._views]

    def show_chart(self, chart: Chart | None) -> None:
        """Draw a chart in place of the last one. The user's zoom stays if the horizontal axis does."""
        self.chart = chart
        panels = chart.panels if chart else ()
        self._make(len(panels))
        self._arrange(chart or Chart(()))
        if chart is None:
            return
        self.sheet.source = chart.source
        self.plots = [view.plot for view in self._views[: len(panels)]]
        wholes = [self._share(panels, index) for index in range(2)]
        for view, panel, x, y in zip(self._views, panels, *wholes, strict=False):
            view.draw(panel, x, y)
        for view, panel in zip(self._views, panels, strict=False):
            view.close_up(panel)
        self._share_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        """The chart's ratios are those of the rows' data, so that rows with one range have one scale."""
        if self.chart is None:
            return
        ratios = np.array(self.chart.row_heights_in)
        heads, feet = np.zeros((2, len(ratios)))
        for view, panel in zip(self._views, self.chart.panels, strict=False):
            last = panel.row + panel.rows - 1
            heads[panel.row] = max(heads[panel.row], view.head.sizeHint().height())
            feet[last] = max(feet[last], view.plot.x_axis.fixedHeight)
        room = max(0, self.height() - (heads + feet).sum() - self._grid.verticalSpacing() * (len(ratios) - 1))
        heights = heads + feet + room * ratios / ratios.sum()
        for i in range(self._grid.rowCount()):
            stretch = round(heights[i]) if i < len(heights) else 0
            if stretch != self._grid.rowStretch(i):
                self._grid.setRowStretch(i, stretch)

    def _make(self, count: int) -> None:
        while len(self._views) < count:
            self._views.append(_PanelView(self))

    def _arrange(self, chart: Chart) -> None:
        places = [(panel.row, panel.column, panel.rows, panel.columns) for panel in chart.panels]
        widths = chart.column_widths
        if self._arranged == (places, widths):
            return
        self._arranged = (places, widths)
        grid = self._grid
        for i, view in enumerate(self._views):
            grid.removeWidget(view)
            if i < len(places):
                grid.addWidget(view, *places[i])
            view.setVisible(i < len(places))
        for i in range(grid.columnCount()):
            grid.setColumnStretch(i, round(100 * widths[i]) if i < len(widths) else 0)

    def _share(self, panels: Sequence[Panel], index: int) -> list[Span]:
        """Tie together the plots that share this axis, and give the whole of each."""
        direction = _DIRECTIONS[index]
        names = [getattr(panel, direction).shared for panel in panels]
        wholes = []
        for i, name in enumerate(names):
            sharers = [j for j, other in enumerate(names) if j == i or (name and other == name)]
            self.plots[i].sharing[index] = [self.plots[j] for j in sharers]
            lows, highs = zip(*(_whole(panels[j], direction) for j in sharers), strict=True)
            wholes.append((min(lows), max(highs)))
        return wholes


class _PanelView(QWidget):
    def __init__(self, chart: ChartView) -> None:
        super().__init__(chart)
        self.title = label(role="heading", wrap=False)
        self.note = TextLine(ink="ink")
        self.legend = Legend()
        self.plot = Plot()
        self.plot.sheet = chart.sheet
        self._described = [Axis(), Axis()]
        self._closed_up: object = None
        self._depth = 0
        self._made: dict[object, list[Any]] = defaultdict(list)
        self._used: dict[object, int] = defaultdict(int)
        self.head = row(self.title, (self.note, 1))
        self.head.addWidget(self.legend, 0, Qt.AlignmentFlag.AlignRight)
        self.setLayout(column(self.head, (self.plot, 1), gap=0))
        self.hide()

    def draw(self, panel: Panel, x: Span, y: Span) -> None:
        self.plot.panel = panel
        set_lines(self.title, panel.title)
        self.note.set(panel.note)
        self.note.setVisible(bool(panel.title or panel.note))
        entries = [_entry(layer) for layer in panel.layers if layer.label and panel.legend]
        self.legend.set_entries(entries)
        self.legend.setVisible(bool(entries))
        self._used.clear()
        layers = panel.drawn
        for depth, layer in enumerate(layers):
            self._depth = depth - len(layers)
            self._draw_layer(layer)
        for pool, items in self._made.items():
            for item in items[self._used[pool] :]:
                item.hide()
        self.plot.set_range(x, y)
        for drawn in self.plot.axes:
            if bool(drawn.grid) == (panel.grid == "none"):
                drawn.setGrid(panel.grid != "none" and 255)
        for index, axis in enumerate((panel.x, panel.y)):
            self._describe(self.plot.axes[index], axis, self._described[index])
            self._described[index] = axis

    def close_up(self, panel: Panel) -> None:
        """Show the part that the chart names, once, so that the user may leave it."""
        wanted = (panel.x.close_up, panel.y.close_up)
        if any(wanted) and self._closed_up != (wanted, self.plot.x_axis.whole):
            self.plot.zoom_to(*wanted)
        self._closed_up = (wanted, self.plot.x_axis.whole)

    def _describe(self, drawn: PlotAxis, axis: Axis, before: Axis) -> None:
        drawn.may_be_log = axis.log or axis.may_be_log
        if axis.log != before.log or not drawn.may_be_log:  # else the user's choice stays
            self.plot.set_log(drawn, axis.log)
        if replace(axis, low=before.low, high=before.high) != before:
            drawn.name = axis.label
            drawn.labelled = axis.labelled
            drawn.whole_numbers = axis.whole_numbers
            drawn.named_ticks = axis.ticks
            self.plot.relabel()

    def _draw_layer(self, layer: Layer) -> None:
        ink = _ink(layer)
        match layer:
            case Line():
                self._item(Curve, ink).set(layer.x, layer.y)
                if layer.marker:
                    self._dots(Points(layer.x, layer.y, marker=layer.marker, size=_LINE_MARKER_POINTS), ink)
            case Points():
                if layer.x_range is not None:
                    self._item(Curve, ink).set(_segments(*layer.x_range), _segments(layer.y, layer.y))
                if layer.y_range is not None:
                    self._item(Curve, ink).set(_segments(layer.x, layer.x), _segments(*layer.y_range))
                self._dots(layer, ink)
                self._item(Words, _WRITING).set(layer.texts, layer.x, layer.y, [False] * len(layer.x))
            case Bars():
                starts = np.broadcast_to(layer.start, len(layer.x))
                half = layer.thickness / 2
                bars = zip(starts, layer.x, layer.y, strict=True)
                self._item(Patches, ink).set([_oblong((a, b), (y - half, y + half)) for a, b, y in bars], layer.hatch)
                self._item(Words, _WRITING).set(layer.texts, layer.x, layer.y, np.less(layer.x, starts).tolist())
            case Area():
                self._item(Patches, ink).set(
                    [(np.r_[layer.x, np.flip(layer.x)], np.r_[layer.low, np.flip(layer.high)])]
                )
            case Band():
                across = self.plot.y_axis if layer.axis == "x" else self.plot.x_axis
                spans = (layer.low, layer.high), (0 if across.logMode else -np.inf, np.inf)
                self._item(Patches, ink).set([_oblong(*(spans if layer.axis == "x" else spans[::-1]))])
            case Marks():
                for i, at in enumerate(layer.at):
                    rule = self._item(_UPRIGHT if layer.axis == "x" else _LEVEL, ink)
                    rule.text = layer.texts[i] if i < len(layer.texts) else ""
                    rule.at = float(at)
                    rule.refresh()

    def _item(self, make: Callable[[Plot, Ink], Item], ink: Ink) -> Item:
        """The next item of a type, made if the last chart had none to spare."""
        items = self._made[make]
        if self._used[make] == len(items):
            items.append(self.plot.add(make(self.plot, ink)))
        item: Item = items[self._used[make]]
        self._used[make] += 1
        item.kind = ink
        item.setZValue(self._depth)
        item.show()
        return item

    def _dots(self, points: Points, ink: Ink) -> None:
        dots = self._item(Dots, ink)
        dots.marker = points.marker
        dots.ems = _EMS_PER_POINT * points.size
        dots.set(points.x, points.y)


def _ink(layer: Layer) -> Ink:
    opacity = 1.0 if isinstance(layer, Points | Marks) else layer.opacity
    if isinstance(layer, Line | Marks):
        return Ink(layer.colour, layer.width, _DASHES[layer.dash], opacity)
    return Ink(layer.colour, opacity=opacity)


def _entry(layer: Layer) -> Entry:
    if isinstance(layer, Points):
        return Entry(layer.label, _ink(layer), layer.marker)
    if isinstance(layer, Line | Marks):
        return Entry(layer.label, _ink(layer))
    return Entry(layer.label, replace(_ink(layer), width=6))  # a swatch


def _segments(starts: Sequence[float] | Array, ends: Sequence[float] | Array) -> Array:
    """One coordinate of separate strokes, as a curve with gaps."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def _oblong(x: Span, y: Span) -> tuple[list[float], list[float]]:
    return [x[0], x[1], x[1], x[0]], [y[0], y[0], y[1], y[1]]


def _whole(panel: Panel, direction: Direction) -> Span:
    """The ends that the axis states, and for the others the layers' with a margin."""
    axis: Axis = getattr(panel, direction)
    if axis.low is not None and axis.high is not None:
        return axis.low, axis.high
    stated = [end for end in (axis.low, axis.high) if end is not None]
    values = np.concatenate([stated, *(np.ravel(each) for layer in panel.drawn for each in _extent(layer, direction))])
    values = values[np.isfinite(values) & ((values > 0) | (not axis.log))]
    places = np.log10(values) if axis.log else values
    low, high = (places.min(), places.max()) if len(places) else (0.0, 1.0)
    with_texts = direction == "x" and any(isinstance(each, Bars | Points) and each.texts for each in panel.layers)
    margin = (_MARGIN_FOR_TEXTS if with_texts else _MARGIN) * (high - low or abs(high) or 1.0)
    ends = np.array([low - margin, high + margin])
    low, high = (10**ends if axis.log else ends).tolist()
    return low if axis.low is None else axis.low, high if axis.high is None else axis.high


def _extent(layer: Layer, direction: Direction) -> Iterator[Any]:
    """Values that the axis must reach to show all of a layer."""
    upright = direction == "y"
    match layer:
        case Line():
            yield layer.y if upright else layer.x
        case Points():
            yield layer.y if upright else layer.x
            yield from (layer.y_range if upright else layer.x_range) or ()
        case Bars():
            half = layer.thickness / 2
            yield from (np.subtract(layer.y, half), np.add(layer.y, half)) if upright else (layer.x, layer.start)
        case Area():
            yield from (layer.low, layer.high) if upright else (layer.x,)
        case Band() if layer.axis == direction:
            yield from (layer.low, layer.high)
        case Marks() if layer.axis == direction:
            yield layer.at
