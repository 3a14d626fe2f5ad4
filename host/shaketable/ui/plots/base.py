"""A plot in the window's colours, whose axes stay put while data arrives.

It paints for itself. A plotting library's widget takes tens of milliseconds to make and several to
repaint, a view has up to ten of them, and Stop waits while the window's thread is busy.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from shaketable.core.arrays import Array
from shaketable.ui.plots.axes import PlotAxis, Viewport, draw_axes
from shaketable.ui.plots.items import Curve, Dots, PlotItem, TraceItem, VerticalLine
from shaketable.ui.plots.strokes import pen
from shaketable.ui.widgets.theme import SMALL, theme

Item = TypeVar("Item", bound=PlotItem)

_GRAB_PIXELS = 6
_ZOOM_PER_NOTCH = 0.8
_NARROWEST = 0.2  # of a zoomed axis, in its own unit


def round_up(value: float) -> float:
    """The next round number, for the end of an axis."""
    if not 0 < value < math.inf:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    steps = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
    return decade * next(step for step in steps if step * decade >= value * (1 - 1e-9))


class Plot(QWidget):
    """Axes and what is drawn on them.

    Args:
        x_name: The name under the horizontal axis, or "".
        y_name: The name beside the vertical axis, or "".
        numbers_below: False for a plot that shares the numbers of the one beneath it.
        log_x: Whether that axis is logarithmic. Its range and data are then given as log10.
        log_y: The same for the vertical axis.
        large: Heavier lines and larger type, to be read from the back of a room.
    """

    zoomed = Signal(object)  # by the user, to this range of x

    def __init__(
        self,
        x_name: str = "",
        y_name: str = "",
        numbers_below: bool = True,
        *,
        log_x: bool = False,
        log_y: bool = False,
        large: bool = False,
    ) -> None:
        super().__init__()
        self.x_axis = PlotAxis(x_name, log_x)
        self.y_axis = PlotAxis(y_name, log_y)
        self.numbers_below = numbers_below
        self.left_ems = 2.9
        self._type_size = 1.5 if large else 1.0
        self._weight = 1.9 if large else 1.0
        self._items: list[PlotItem] = []
        self._marks: list[VerticalLine] = []
        self._zoom_limits: tuple[float, float] | None = None
        self._held: VerticalLine | None = None
        self._grabbed_x = 0.0
        self._view: Viewport | None = None
        self._backdrop: QPixmap | None = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(80, 34)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def curve(self, kind: str) -> Curve:
        """Add a curve of up to a few thousand points. A trace is for more."""
        return self._add(Curve(self, kind))

    def dots(self, kind: str) -> Dots:
        """Add a set of points."""
        return self._add(Dots(self, kind))

    def trace(self, kind: str) -> TraceItem:
        """Add a trace of evenly spaced values."""
        return self._add(TraceItem(self, kind))

    def vertical_line(
        self, kind: str, text: str = "", dragged: Callable[[float], object] | None = None
    ) -> VerticalLine:
        """Add a vertical line. With ``dragged``, which hears where to, the user may drag it."""
        if dragged is not None:
            self.setMouseTracking(True)
        return self._add(VerticalLine(self, kind, text, dragged))

    def mark(self, places: Sequence[float] | Array, texts: Sequence[str]) -> None:
        """Show dotted vertical lines with their names, in place of the last ones."""
        self._marks = [VerticalLine(self, "mark", text, None) for text in texts]
        for line, place in zip(self._marks, places, strict=True):
            line.x = float(place)
        self.update()

    def set_range(self, x: tuple[float, float] | None = None, y: tuple[float, float] | None = None) -> None:
        """Set the range of either axis. One that is empty or not finite is ignored."""
        for axis, wanted in ((self.x_axis, x), (self.y_axis, y)):
            if wanted is None or not 0 < wanted[1] - wanted[0] < math.inf:
                continue
            if (wanted[0], wanted[1]) != (axis.low, axis.high):
                axis.low = float(wanted[0])
                axis.high = float(wanted[1])
                self.restyle()

    def allow_zoom(self, low: float, high: float) -> None:
        """Within this range of x, let the wheel zoom, a drag pan, and a double click show all."""
        self._zoom_limits = (low, high)

    def update_between(self, low: float, high: float, margin_pixels: float) -> None:
        """Have the part between two values of x painted again."""
        if self._view is not None:  # else all of it is due
            left = max(0.0, self._view.x_pixel(low) - margin_pixels)
            right = min(self.width(), self._view.x_pixel(high) + margin_pixels)
            if left < right:
                self.update(int(left), 0, int(right - left) + 2, self.height())

    def restyle(self) -> None:
        """Lay the axes out and draw them again."""
        self._view = None
        self._backdrop = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self._viewport()
        exposed = event.rect()
        left = exposed.left()
        right = exposed.right()
        backdrop = self._axes_picture(view)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, backdrop)
            painter.setClipRect(view.area.toRect())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for item in (*self._marks, *self._items):
                if item.visible:
                    item.paint(painter, view, left, right)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._zoom_limits is None:
            event.ignore()
            return
        axis = self.x_axis
        pivot = self._viewport().x_value(event.position().x())
        factor = _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)
        factor = max(factor, _NARROWEST / (axis.high - axis.low))
        self._zoom(pivot + factor * (axis.low - pivot), factor * (axis.high - axis.low))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = self._line_near(event.position().x())
        self._grabbed_x = self._viewport().x_value(event.position().x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position().x()
        x = self._viewport().x_value(pixel)
        axis = self.x_axis
        if not event.buttons():
            near = self._line_near(pixel) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if near else Qt.CursorShape.ArrowCursor)
        elif self._held is not None and self._held.dragged is not None:
            self._held.dragged(min(max(x, axis.low), axis.high))
        else:
            self._zoom(axis.low + self._grabbed_x - x, axis.high - axis.low)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        self._zoom(-math.inf, math.inf)

    def _add(self, item: Item) -> Item:
        self._items.append(item)
        return item

    def _line_near(self, pixel: float) -> VerticalLine | None:
        for item in reversed(self._items):
            if not isinstance(item, VerticalLine) or not item.visible or item.dragged is None:
                continue
            if abs(self._viewport().x_pixel(item.x) - pixel) <= _GRAB_PIXELS:
                return item
        return None

    def _zoom(self, low: float, width: float) -> None:
        if self._zoom_limits is None:
            return
        least, most = self._zoom_limits
        width = min(width, most - least)
        low = min(max(low, least), most - width)
        self.set_range(x=(low, low + width))
        self.zoomed.emit((low, low + width))

    def _viewport(self) -> Viewport:
        if self._view is None:
            em = self._type_size * theme().em
            left = em * (self.left_ems + 1.1 if self.y_axis.name else self.left_ems)
            below = em * (2.6 if self.x_axis.name else 1.25) if self.numbers_below else 2
            width = max(1, self.width() - round(left) - 8)
            height = max(1, self.height() - round(below) - 2)
            area = QRectF(round(left), 2, width, height)
            self._view = Viewport(area, self.x_axis, self.y_axis, self._weight)
        return self._view

    def _axes_picture(self, view: Viewport) -> QPixmap:
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.devicePixelRatio() != ratio:
            self._backdrop = QPixmap((self.size() + QSize(1, 1)) * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(QColor(theme().card))
            with QPainter(self._backdrop) as painter:
                draw_axes(painter, view, self.x_axis, self.y_axis, self.numbers_below, self._type_size)
        return self._backdrop


class Legend(QWidget):
    """A sample of each kind of line, and its name."""

    def __init__(self, **names: str) -> None:
        super().__init__()
        self._names = names
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_names(self, **names: str) -> None:
        """Change the kinds of line and their names. One named "" is left out."""
        named = {kind: name for kind, name in names.items() if name}
        if named != self._names:
            self._names = named
            self.restyle()

    def restyle(self) -> None:
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(theme().font(SMALL))
        words = sum(metrics.horizontalAdvance(name) for name in self._names.values())
        return QSize(round(words + 2.3 * theme().em * len(self._names)), metrics.height() + 1)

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
                box = QRectF(x, 0, self.width(), self.height())
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, name)
                x += painter.fontMetrics().horizontalAdvance(name) + 0.1 * look.em
