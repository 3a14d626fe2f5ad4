"""Plots in the window's colours, with axes that stay put while data arrives."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGraphicsItem, QSizePolicy, QStyleOptionGraphicsItem, QWidget

from shaketable.core.arrays import Array
from shaketable.ui.widgets.theme import SMALL, Theme, theme

_PIECE = 16  # points; Qt's time to stroke a thick line grows much faster than its length


def pen(kind: str) -> QPen:
    """Measured is thick and solid; predicted is thinner and dashed, so that colour is not all that tells them apart."""
    return _pen(kind, theme())


@cache
def _pen(kind: str, look: Theme) -> QPen:
    colour, width, dashes = {
        "measured": (look.measured, look.line * 1.25, None),
        "predicted": (look.predicted, look.line * 0.8, [4.0, 3.0]),
        "alone": (look.predicted, look.line, None),  # a prediction with no measurement to tell it from
        "model": (look.predicted, look.line, [4.0, 4.0]),
        "table": (look.faint, max(1.0, look.line * 0.6), None),
        "second": (look.ink, look.line * 0.7, [5.0, 2.0]),
        "other": (look.good, look.line, [1.0, 1.5]),
        "mark": (look.faint, max(1.0, look.line * 0.6), [2.0, 3.0]),
        "cursor": (look.ink, look.line, None),
    }[kind]
    made = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)
    made.setCosmetic(True)
    if dashes:
        made.setDashPattern(dashes)
    return made


def round_up(value: float) -> float:
    """The next round number, for the end of an axis."""
    if not 0 < value < math.inf:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    return decade * next(step for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if step * decade >= value * (1 - 1e-9))


class PlotAxis(pg.AxisItem):  # type: ignore[misc]
    """As many round numbers as there is room for, in plain figures."""

    suffix = ""

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        room = theme().em * (3.6 + len(self.suffix) / 2 if self.orientation == "bottom" else 1.9)
        least = abs(high - low) / max(2.5, size / room) or 1.0
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
        if low < 0 < high and step > (most := max(-low, high) * (1 - 1.1 * theme().em / max(size, 40))):
            decade = 10.0 ** math.floor(math.log10(most))  # one number each side of zero, clear of the edge
            step = decade * max(each for each in (1, 2, 5) if each <= most / decade + 1e-9)
        return [(step, 0)]

    def boundingRect(self) -> QRectF:
        """The axis and its grid, with room for the zero at the left end. Qt asks several times a frame."""
        if (view := self.linkedView()) is None:
            return self.rect()  # type: ignore[no-any-return]
        width, height = view.size().toTuple()
        if self.orientation == "bottom":
            return self.rect().adjusted(-theme().em, -height, 0, 0)  # type: ignore[no-any-return]
        return self.rect().adjusted(0, 0, width, 0)  # type: ignore[no-any-return]

    def logTickValues(self, low: float, high: float, size: float, standard: object) -> list[tuple[float, list[float]]]:
        steps = (1, 2, 5) if size / (abs(high - low) or 1) > 8 * theme().em else (1,)
        decades = range(math.floor(low), math.ceil(high) + 1)
        return [(1.0, [at for n in decades for step in steps if low <= (at := n + math.log10(step)) <= high])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.orientation == "left" and min(values, default=0) < 0 and self.height() < 3.4 * theme().em:
            return [f"{round(value, 12):g}" if value else "" for value in values]  # no room for the zero
        return [f"{10**value:.3g}" if self.logMode else f"{round(value, 12) + 0:g}{self.suffix}" for value in values]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """A plot in the window's theme, whose axes move only when they are told to."""

    def __init__(self, x_name: str = "", y_name: str = "", numbers_below: bool = True) -> None:
        super().__init__(axisItems={side: PlotAxis(side) for side in ("left", "bottom")}, enableMenu=False)
        self.names = {"bottom": x_name, "left": y_name}
        self.numbers_below = numbers_below
        self.left_ems = 2.9
        self.view = self.plotItem.vb
        self._styled_items: list[tuple[Any, str]] = []
        self._marks: list[Any] = []
        self.plotItem.hideButtons()
        self.plotItem.showGrid(x=True, y=True, alpha=0.16)
        self.plotItem.layout.setContentsMargins(0, 2, 8, 0)
        self.view.setMouseEnabled(x=False, y=False)
        self.view.disableAutoRange()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(80, 34)
        self.restyle()

    def curve(self, kind: str) -> Any:
        """Add a curve of up to a few hundred points. A trace is for more."""
        item = pg.PlotCurveItem(pen=pen(kind), antialias=True, connect="finite")
        item.setSegmentedLineMode("auto" if pen(kind).style() == Qt.PenStyle.SolidLine else "off")
        return self._keep(item, kind)

    def dots(self, kind: str) -> Any:
        """Add a set of points."""
        return self._keep(pg.ScatterPlotItem(), kind)

    def vertical_line(self, kind: str, text: str | None = None, movable: bool = False) -> Any:
        """Add a vertical line, such as a cursor."""
        options = {"position": 1.0, "anchors": [(0, 0), (0, 0)]}
        return self._keep(pg.InfiniteLine(0, pen=pen(kind), movable=movable, label=text, labelOpts=options), kind)

    def trace(self, kind: str) -> "TraceItem":
        """Add a trace of evenly spaced values."""
        item = TraceItem(kind)
        self.view.addItem(item, ignoreBounds=True)
        return item

    def mark(self, places: Sequence[float] | Array, texts: Sequence[str]) -> None:
        """Dotted uprights with their names, in place of the last ones."""
        while len(self._marks) < len(places):
            self._marks.append(self.vertical_line("mark", " "))
        for i, line in enumerate(self._marks):
            line.setVisible(i < len(places))
            if i < len(places):
                line.setPos(places[i])
                line.label.setFormat(texts[i])

    def set_range(self, x: tuple[float, float] | None = None, y: tuple[float, float] | None = None) -> None:
        """Set the range of either axis."""
        for wanted, now, setter in zip((x, y), self.view.viewRange(), (self.setXRange, self.setYRange), strict=True):
            if wanted is not None and list(wanted) != now:
                setter(*wanted, padding=0)

    def restyle(self) -> None:
        look = theme()
        self.setBackground(look.card)
        for side, name in self.names.items():
            axis = self.plotItem.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            axis.setPen(look.faint)
            axis.setTextPen(look.faint)
            axis.setStyle(tickFont=look.font(0.8), tickTextOffset=3, hideOverlappingLabels=side == "left")
            axis.setLabel(name or None, **{"color": look.faint, "font-size": f"{round(SMALL * look.em)}px"})
        below = self.plotItem.getAxis("bottom")
        below.setStyle(showValues=self.numbers_below)
        height_ems = 2.6 if self.names["bottom"] else 1.25
        below.setHeight(look.em * height_ems if self.numbers_below else 2)
        width_ems = self.left_ems + 1.1 if self.names["left"] else self.left_ems
        self.plotItem.getAxis("left").setWidth(look.em * width_ems)
        for item, kind in self._styled_items:
            self._style_item(item, kind)

    def _keep(self, item: Any, kind: str) -> Any:
        self.view.addItem(item, ignoreBounds=True)
        self._styled_items.append((item, kind))
        self._style_item(item, kind)
        return item

    def _style_item(self, item: Any, kind: str) -> None:
        look = theme()
        if isinstance(item, pg.ScatterPlotItem):
            item.setBrush(pen(kind).color())
            item.setPen(look.card)
            item.setSize(0.7 * look.em)
            return
        item.setPen(pen(kind))
        if hasattr(item, "label"):
            item.label.setColor(look.ink)
            item.label.setFont(look.font(0.8))


class TraceItem(pg.GraphicsObject):  # type: ignore[misc]
    """Evenly spaced values that repaint only where they have grown, or where a cursor has passed over them."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind
        self._values: Array = np.zeros(0)
        self._rate = 1.0
        self._scale = 1.0
        self._bounds = QRectF()
        self._pixel = 1.0
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def set(self, values: Array, rate: float = 1.0, scale: float = 1.0, grown: bool = False) -> None:
        """``grown`` promises that the values given last time are the first of these."""
        before = len(self._values)
        self._values = values
        self._rate = rate
        self._scale = scale
        if not grown:
            self.update()
        elif len(values) > before:
            margin = 2 * self._stride() / rate + 4 * self._pixel
            left = before / rate - margin
            right = len(values) / rate + margin
            self.update(QRectF(left, self._bounds.top(), right - left, self._bounds.height()))

    def viewRangeChanged(self, *_: object) -> None:
        self.prepareGeometryChange()
        self._bounds = self.getViewBox().viewRect()
        self.viewTransformChanged()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        if (view := self.getViewBox()) is not None:
            self._pixel = self._bounds.width() / max(1.0, view.width())

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        values = self._values
        stride = self._stride()
        exposed = option.exposedRect
        piece = _PIECE * stride
        margin = 4 * self._pixel
        first = max(0, math.floor((exposed.left() - margin) * self._rate / piece) * piece)
        last = min(len(values), math.ceil((exposed.right() + margin) * self._rate / piece) * piece + stride)
        count = (last - first) // stride
        if count < 2:
            return
        index = first + stride * np.arange(count)
        if stride > 1:  # the lowest and the highest of each stretch, in their order, so that no peak is lost
            bins = values[first : first + count * stride].reshape(count, stride)
            index = (index[:, None] + np.sort([bins.argmin(axis=1), bins.argmax(axis=1)], axis=0).T).ravel()
        place = painter.transform()
        x = index / self._rate * place.m11() + place.dx()
        y = np.clip(values[index] * self._scale * place.m22() + place.dy(), -1e4, 1e4)
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(self.kind))
        step = _PIECE * (2 if stride > 1 else 1)
        for start in range(0, len(x) - 1, step):
            painter.drawPolyline(
                pg.functions.arrayToQPolygonF(x[start : start + step + 1], y[start : start + step + 1])
            )

    def _stride(self) -> int:
        per_pixel = round(self._pixel * self._rate)
        return per_pixel if per_pixel > 2 else 1


class Legend(QWidget):
    """A legend: a sample of each line, and its name."""

    def __init__(self, **names: str) -> None:
        super().__init__()
        self._names = names
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def restyle(self) -> None:
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(theme().font(SMALL))
        width = sum(metrics.horizontalAdvance(name) + 2.3 * theme().em for name in self._names.values())
        return QSize(round(width), metrics.height() + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme()
        x = 0.0
        y = self.height() / 2
        with QPainter(self) as painter:
            painter.setFont(look.font(SMALL))
            for kind, name in self._names.items():
                painter.setPen(pen(kind))
                painter.drawLine(QPointF(x + 0.4 * look.em, y), QPointF(x + 1.9 * look.em, y))
                painter.setPen(QColor(look.ink))
                x += 2.2 * look.em
                painter.drawText(QRectF(x, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, name)
                x += painter.fontMetrics().horizontalAdvance(name) + 0.1 * look.em
