"""What a plot draws: curves, dots, vertical lines, and long traces."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from shaketable.core.arrays import Array
from shaketable.ui.plots.axes import Viewport
from shaketable.ui.plots.strokes import line_style, pen, polygon, stroke
from shaketable.ui.widgets.theme import theme

if TYPE_CHECKING:
    from shaketable.ui.plots.base import Plot

_FAR_PIXELS = 1e4  # Qt's rasteriser works in fixed point
_DASHED_PIECE = 64  # points; dashes start afresh at each piece, so a partial repaint matches the rest
_MARGIN_PIXELS = 6


class PlotItem:
    """Something on a plot. ``kind`` names its line, as in `line_style`."""

    def __init__(self, plot: "Plot", kind: str) -> None:
        self.kind = kind
        self.visible = True
        self._plot = plot

    def set_visible(self, visible: bool) -> None:
        if visible != self.visible:
            self.visible = visible
            self._plot.update()

    def paint(self, painter: QPainter, view: Viewport, left: float, right: float) -> None:
        """Draw at least the part between two columns of pixels."""
        raise NotImplementedError


class _Points(PlotItem):
    def __init__(self, plot: "Plot", kind: str) -> None:
        super().__init__(plot, kind)
        self.x: Array = np.zeros(0)
        self.y: Array = np.zeros(0)

    def setData(self, x: ArrayLike, y: ArrayLike) -> None:
        """Replace the points. One that is not finite is left out."""
        self.x = np.asarray(x, dtype=float)
        self.y = np.asarray(y, dtype=float)
        self._plot.update()

    def _pixels(self, view: Viewport) -> tuple[Array, Array, NDArray[np.bool_]]:
        x = np.clip(self.x * view.x_scale + view.x_origin, -_FAR_PIXELS, _FAR_PIXELS)
        y = np.clip(self.y * view.y_scale + view.y_origin, -_FAR_PIXELS, _FAR_PIXELS)
        return x, y, np.isfinite(self.x) & np.isfinite(self.y)


class Curve(_Points):
    """Points joined by a line, which breaks where one is missing."""

    def paint(self, painter: QPainter, view: Viewport, left: float, right: float) -> None:
        x, y, finite = self._pixels(view)
        edges = np.flatnonzero(np.diff(finite, prepend=False, append=False))
        lines = [polygon(x[start:end], y[start:end]) for start, end in edges.reshape(-1, 2)]
        stroke(painter, lines, line_style(self.kind, view.weight))


class Dots(_Points):
    """Points drawn as discs."""

    def paint(self, painter: QPainter, view: Viewport, left: float, right: float) -> None:
        x, y, finite = self._pixels(view)
        radius = 0.35 * theme().em * math.sqrt(view.weight)
        painter.setPen(QColor(theme().card))
        painter.setBrush(QColor(line_style(self.kind).colour))
        for across, down in zip(x[finite].tolist(), y[finite].tolist(), strict=True):
            painter.drawEllipse(QPointF(across, down), radius, radius)


class VerticalLine(PlotItem):
    """A line across the plot at ``x``, with a name at its top. If it has ``dragged``, the user may move it."""

    def __init__(self, plot: "Plot", kind: str, text: str, dragged: Callable[[float], object] | None) -> None:
        super().__init__(plot, kind)
        self.x = 0.0
        self.text = text
        self.dragged = dragged

    def move_to(self, x: float) -> None:
        width = _MARGIN_PIXELS + theme().em * len(self.text)
        for place in (self.x, x) if self.visible and x != self.x else ():
            self._plot.update_between(place, place, width)
        self.x = x

    def paint(self, painter: QPainter, view: Viewport, left: float, right: float) -> None:
        x = view.x_pixel(self.x)
        if not view.area.left() - 1 <= x <= view.area.right() + 1:
            return
        painter.setPen(pen(self.kind))
        painter.drawLine(QPointF(x, view.area.top()), QPointF(x, view.area.bottom()))
        if self.text:
            painter.setPen(QColor(theme().ink))
            painter.setFont(theme().font(0.8))
            painter.drawText(round(x + 4), round(view.area.top() + theme().em), self.text)


class TraceItem(PlotItem):
    """Evenly spaced values from x = 0. As they grow, only the new part is painted."""

    def __init__(self, plot: "Plot", kind: str) -> None:
        super().__init__(plot, kind)
        self.values: Array = np.zeros(0)
        self.rate = 1.0
        self._scale = 1.0

    def set(self, values: Array, rate: float = 1.0, scale: float = 1.0, grown: bool = False) -> None:
        """Draw ``scale * values``, ``rate`` of them to a unit of x.

        ``grown`` promises that the values given last time are the first of these. A trace that
        starts with NaN, as the prediction of no model does, is not drawn.
        """
        before = len(self.values)
        self.values = values[:0] if len(values) and math.isnan(values[0]) else values
        self.rate = rate
        self._scale = scale
        if not grown:
            self._plot.update()
        elif len(self.values) > before:
            self._plot.update_between(before / rate, len(values) / rate, _MARGIN_PIXELS)

    def paint(self, painter: QPainter, view: Viewport, left: float, right: float) -> None:
        if len(self.values) < 2:
            return
        style = line_style(self.kind, view.weight)
        per_pixel = round(self.rate / view.x_scale)
        stride = per_pixel if per_pixel > 2 else 1
        points_per_stride = 2 if stride > 1 else 1
        piece = stride * _DASHED_PIECE // points_per_stride if style.dashes else stride
        first = max(0, math.floor(view.x_value(left - _MARGIN_PIXELS) * self.rate / piece) * piece)
        last = min(len(self.values), math.ceil(view.x_value(right + _MARGIN_PIXELS) * self.rate) + 1)
        if last - first < 2:
            return
        index = self._extremes(first, last, stride) if stride > 1 else np.arange(first, last)
        x = index * (view.x_scale / self.rate) + view.x_origin
        y = self.values[index] * (self._scale * view.y_scale) + view.y_origin
        y = np.fmax(np.fmin(y, _FAR_PIXELS), -_FAR_PIXELS)
        step = _DASHED_PIECE if style.dashes else len(x)
        starts = range(0, len(x) - 1, step)
        stroke(painter, [polygon(x[i : i + step + 1], y[i : i + step + 1]) for i in starts], style)

    def _extremes(self, first: int, last: int, stride: int) -> NDArray[np.intp]:
        """The lowest and the highest sample of each stride in their order, so that no peak is lost."""
        count = (last - first) // stride
        end = first + count * stride
        bins = self.values[first:end].reshape(count, stride)
        index = np.empty(2 * count + last - end, np.intp)
        lowest = bins.argmin(axis=1)
        highest = bins.argmax(axis=1)
        starts = np.arange(first, end, stride)
        index[0 : 2 * count : 2] = starts + np.minimum(lowest, highest)
        index[1 : 2 * count : 2] = starts + np.maximum(lowest, highest)
        index[2 * count :] = np.arange(end, last)
        return index
