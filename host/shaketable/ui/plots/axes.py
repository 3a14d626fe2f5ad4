"""The axes of a plot: where values fall on the screen, and the ticks, grid and names around them."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from shaketable.ui.widgets.theme import SMALL, theme

_CENTRED = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass
class PlotAxis:
    """One axis. On a logarithmic one, ``low``, ``high`` and the data are the values' log10."""

    name: str = ""
    logarithmic: bool = False
    suffix: str = ""
    low: float = 0.0
    high: float = 1.0

    def ticks(self, pixels: float, pixels_each: float) -> list[tuple[float, str]]:
        """As many round numbers as there is room for: the place and the text of each."""
        if self.logarithmic:
            return self._log_ticks(pixels, pixels_each)
        least = (self.high - self.low) / max(2.5, pixels / pixels_each)
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(each * decade for each in (1, 2, 5, 10) if each * decade >= least)
        most = 0.9 * max(-self.low, self.high)
        if self.low < 0 < self.high and step > most:  # keep a number on each side of zero
            decade = 10.0 ** math.floor(math.log10(most))
            step = decade * max(each for each in (1, 2, 5) if each <= most / decade + 1e-9)
        counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [(n * step, f"{round(n * step, 12):g}{self.suffix}") for n in counts]

    def _log_ticks(self, pixels: float, pixels_each: float) -> list[tuple[float, str]]:
        roomy = pixels / (self.high - self.low) > 2.6 * pixels_each
        steps = (1, 2, 5) if roomy else (1,)
        decades = range(math.floor(self.low), math.ceil(self.high) + 1)
        places = [decade + math.log10(step) for decade in decades for step in steps]
        inside = [at for at in places if self.low - 1e-9 <= at <= self.high + 1e-9]
        return [(at, f"{round(10**at, 9):g}{self.suffix}") for at in inside]


class Viewport:
    """The part of a plot that holds the data. A value ``x`` is at pixel ``x * x_scale + x_origin``."""

    def __init__(self, area: QRectF, x: PlotAxis, y: PlotAxis, weight: float) -> None:
        self.area = area
        self.weight = weight
        self.x_scale = area.width() / (x.high - x.low)
        self.y_scale = -area.height() / (y.high - y.low)
        self.x_origin = area.left() - x.low * self.x_scale
        self.y_origin = area.bottom() - y.low * self.y_scale

    def x_pixel(self, x: float) -> float:
        return x * self.x_scale + self.x_origin

    def y_pixel(self, y: float) -> float:
        return y * self.y_scale + self.y_origin

    def x_value(self, pixel: float) -> float:
        return (pixel - self.x_origin) / self.x_scale


def draw_axes(painter: QPainter, view: Viewport, x: PlotAxis, y: PlotAxis, numbers_below: bool, size: float) -> None:
    """Draw the grid, the numbers and the names. ``size`` scales the type."""
    look = theme()
    em = size * look.em
    area = view.area
    x_ticks = x.ticks(area.width(), em * (3.6 + len(x.suffix) / 2))
    y_ticks = y.ticks(area.height(), 1.9 * em)
    painter.setPen(QColor(look.tint(look.faint, 0.16)))
    for at, _ in x_ticks:
        painter.drawLine(QPointF(view.x_pixel(at), area.top()), QPointF(view.x_pixel(at), area.bottom()))
    for at, _ in y_ticks:
        painter.drawLine(QPointF(area.left(), view.y_pixel(at)), QPointF(area.right(), view.y_pixel(at)))
    painter.setPen(QColor(look.faint))
    painter.drawPolyline([area.topLeft(), area.bottomLeft(), area.bottomRight()])

    painter.setFont(look.font(0.8 * size))
    crowded = y.low < 0 and area.height() < 3.4 * em
    lowest = area.bottom() - (0.5 * em if numbers_below else 0.8 * em)
    for at, text in y_ticks:
        if at or not crowded:
            top = min(max(view.y_pixel(at) - em / 2, 0), lowest)
            painter.drawText(QRectF(0, top, area.left() - 4, em), _RIGHT, text)
    if numbers_below:
        for at, text in x_ticks:
            half = painter.fontMetrics().horizontalAdvance(text) / 2 + 1
            middle = min(view.x_pixel(at), area.right() + 8 - half)
            painter.drawText(QRectF(middle - half, area.bottom() + 2, 2 * half, 1.1 * em), _CENTRED, text)

    painter.setFont(look.font(SMALL * size))
    if numbers_below and x.name:
        painter.drawText(QRectF(0, area.bottom() + 1.2 * em, area.left() + area.right(), 1.3 * em), _CENTRED, x.name)
    if y.name:
        painter.translate(0, area.center().y())
        painter.rotate(-90)
        painter.drawText(QRectF(-area.height(), 0, 2 * area.height(), 1.3 * em), _CENTRED, y.name)
        painter.resetTransform()
