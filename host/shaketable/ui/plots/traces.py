"""The items of a plot that we paint ourselves: pyqtgraph's curves are too slow when wide, or when they grow."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from shaketable.core.arrays import Array
from shaketable.ui.plots.strokes import Kind, line_style, pen, polygon, stroke
from shaketable.ui.widgets.theme import TINY, theme
from shearframe.measure.gaps import true_runs

if TYPE_CHECKING:
    from shaketable.ui.plots.plot import Plot

_FAR_PIXELS = 1e7  # stands for infinity
_DASHED_PIECE = 64  # points; dashes start afresh at each piece, so a partial repaint matches the rest
_MARGIN_PIXELS = 6
_HATCHES = (Qt.BrushStyle.BDiagPattern, Qt.BrushStyle.DiagCrossPattern, Qt.BrushStyle.FDiagPattern)


class PaintedItem(QGraphicsRectItem):
    """Covers a plot's view, and paints in its pixels."""

    def __init__(self, plot: "Plot", kind: Kind) -> None:
        super().__init__(plot.box.rect(), plot.box)
        self.kind = kind
        self.label = ""  # in a CSV file, if not the legend's name for its kind
        self._plot = plot
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.setZValue(-1)  # under pyqtgraph's dots and lines

    def refresh(self) -> None:
        """Take up a change of the plot's size, scales or theme."""
        self.setRect(self._plot.box.rect())
        self.update()

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        exposed = option.exposedRect
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter, exposed.left() - _MARGIN_PIXELS, exposed.right() + _MARGIN_PIXELS)

    def draw(self, painter: QPainter, left: float, right: float) -> None:
        """Draw at least the part between two columns of pixels."""
        raise NotImplementedError

    def _pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        plot = self._plot
        left, right = plot.x_axis.range
        bottom, top = plot.y_axis.range
        area = self.rect()
        across = (plot.x_axis.places(x) - left) * (area.width() / (right - left))
        down = (top - plot.y_axis.places(y)) * (area.height() / (top - bottom))
        return across.clip(-_FAR_PIXELS, _FAR_PIXELS), down.clip(-_FAR_PIXELS, _FAR_PIXELS)


class Curve(PaintedItem):
    """Points joined by a line, which breaks where one is missing."""

    def __init__(self, plot: "Plot", kind: Kind) -> None:
        super().__init__(plot, kind)
        self.xs: Array = np.zeros(0)
        self.ys: Array = np.zeros(0)
        self._in_order = True

    def set(self, x: ArrayLike, y: ArrayLike) -> None:
        """Replace the points."""
        self.xs = np.asarray(x, dtype=float)
        self.ys = np.asarray(y, dtype=float)
        self._in_order = bool((np.diff(self.xs) >= 0).all())
        self.update()

    def draw(self, painter: QPainter, left: float, right: float) -> None:
        part = slice(None)
        if self._in_order:
            first, last = np.searchsorted(self.xs, self._plot.x_axis.shown)
            part = slice(max(0, first - 1), last + 1)
        x, y = self._pixels(self.xs[part], self.ys[part])
        if self._in_order and len(x) > 2 * self.rect().width():
            x, y = _extremes_of_columns(x, y)
        present = (np.abs(x) < _FAR_PIXELS) & ~np.isnan(y)
        lines = [polygon(x[start:end], y[start:end]) for start, end in true_runs(present)]
        stroke(painter, lines, line_style(self.kind, self._plot.weight))


def _extremes_of_columns(x: Array, y: Array) -> tuple[Array, Array]:
    """The lowest and the highest point in each column of pixels, so that no peak is lost."""
    starts = np.flatnonzero(np.diff(np.floor(x), prepend=-np.inf))
    low, high = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
    rising = y[starts] <= y[np.append(starts[1:], len(y)) - 1]
    return x[starts].repeat(2), np.where(rising, [low, high], [high, low]).T.ravel()


class Patches(PaintedItem):
    """Shaded shapes. A corner may be at infinity."""

    def __init__(self, plot: "Plot", kind: Kind) -> None:
        super().__init__(plot, kind)
        self._outlines: Sequence[tuple[ArrayLike, ArrayLike]] = ()
        self._hatch = 0

    def set(self, outlines: Sequence[tuple[ArrayLike, ArrayLike]], hatch: int = 0) -> None:
        """Replace the shapes, each given by the x and the y of its corners. A ``hatch`` of 0 is plain."""
        self._outlines = outlines
        self._hatch = hatch
        self.update()

    def draw(self, painter: QPainter, left: float, right: float) -> None:
        brush = QBrush(QColor(line_style(self.kind).colour))
        painter.setPen(pen(self.kind) if self._hatch else Qt.PenStyle.NoPen)
        if self._hatch:
            brush.setStyle(_HATCHES[(self._hatch - 1) % len(_HATCHES)])
        painter.setBrush(brush)
        for outline in self._outlines:
            x, y = self._pixels(*outline)
            present = ~np.isnan(x + y)
            if present.any():
                painter.drawPolygon(polygon(x[present], y[present]))


class Words(PaintedItem):
    """A few words beside each of some points. Those that would cover earlier ones are left out."""

    def __init__(self, plot: "Plot", kind: Kind) -> None:
        super().__init__(plot, kind)
        self._texts: Sequence[str] = ()
        self._points: tuple[ArrayLike, ArrayLike] = ((), ())
        self._leftwards: Sequence[bool] = ()

    def set(self, texts: Sequence[str], x: ArrayLike, y: ArrayLike, leftwards: Sequence[bool]) -> None:
        """Replace the words. Each stands to the right of its point, unless it is ``leftwards``."""
        self._texts = texts
        self._points = x, y
        self._leftwards = leftwards
        self.update()

    def draw(self, painter: QPainter, left: float, right: float) -> None:
        painter.setFont(theme().font(TINY))
        painter.setPen(pen(self.kind))
        metrics = painter.fontMetrics()
        height = metrics.capHeight() + 1
        taken: list[QRectF] = []
        across, down = self._pixels(*self._points)
        for text, x, y, leftwards in zip(self._texts, across.tolist(), down.tolist(), self._leftwards, strict=False):
            width = metrics.horizontalAdvance(text)
            start = x - _MARGIN_PIXELS - width if leftwards else x + _MARGIN_PIXELS
            box = QRectF(start, y - height / 2, width, height)
            if not math.isnan(x + y) and not any(map(box.intersects, taken)):
                painter.drawText(box.bottomLeft(), text)
                taken.append(box)


class TraceItem(PaintedItem):
    """Evenly spaced values from x = 0, on linear axes. As they grow, only the new part is painted."""

    def __init__(self, plot: "Plot", kind: Kind) -> None:
        super().__init__(plot, kind)
        self.values: Array = np.zeros(0)
        self.rate = 1.0
        self._factor = 1.0

    @property
    def xs(self) -> Array:
        return np.arange(len(self.values)) / self.rate

    @property
    def ys(self) -> Array:
        return self._factor * self.values

    def set(self, values: Array, rate: float = 1.0, scale: float = 1.0, grown: bool = False) -> None:
        """Draw ``scale * values``, ``rate`` of them to a unit of x.

        ``grown`` promises that the values given last time are the first of these. A trace that
        starts with NaN, as the prediction of no model does, is not drawn.
        """
        before = len(self.values)
        self.values = values[:0] if len(values) and math.isnan(values[0]) else values
        self.rate = rate
        self._factor = scale
        if not grown:
            self.update()
        elif len(self.values) > before:
            at_left, per_pixel = self._samples()
            left = (before - at_left) / per_pixel - _MARGIN_PIXELS
            self._plot.update_columns(left, (len(values) - at_left) / per_pixel + _MARGIN_PIXELS)

    def draw(self, painter: QPainter, left: float, right: float) -> None:
        if len(self.values) < 2:
            return
        style = line_style(self.kind, self._plot.weight)
        at_left, per_pixel = self._samples()
        stride = round(per_pixel) if round(per_pixel) > 2 else 1
        points_per_stride = 2 if stride > 1 else 1
        piece = stride * _DASHED_PIECE // points_per_stride if style.dashes else stride
        first = max(0, math.floor((at_left + left * per_pixel) / piece) * piece)
        last = min(len(self.values), math.ceil(at_left + right * per_pixel) + 1)
        if last - first < 2:
            return
        index = self._extremes(first, last, stride) if stride > 1 else np.arange(first, last)
        x, y = self._pixels(index / self.rate, self._factor * self.values[index])
        y = np.fmin(y, _FAR_PIXELS)  # Qt must not be given NaN
        step = _DASHED_PIECE if style.dashes else len(x)
        starts = range(0, len(x) - 1, step)
        stroke(painter, [polygon(x[i : i + step + 1], y[i : i + step + 1]) for i in starts], style)

    def _samples(self) -> tuple[float, float]:
        """The sample at the left edge, and how many there are to a pixel."""
        low, high = self._plot.x_axis.range
        return low * self.rate, (high - low) * self.rate / max(1.0, self.rect().width())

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
