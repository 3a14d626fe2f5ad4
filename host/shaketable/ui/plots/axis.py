"""pyqtgraph's axis, with plain numbers that a pupil can read off, in the window's type and colours."""

import html
import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGraphicsItem

from shaketable.core.arrays import Array
from shaketable.ui.widgets.theme import SMALL, TINY, theme

Span = tuple[float, float]

_ROUNDING = 1e-12  # must not cost an axis the number at its end
_NAME_MARGIN = 5  # pixels, by which pyqtgraph pushes a name outwards
_LEAST_WIDTH_EMS = 2.9  # holds most numbers, so that a live axis does not move as it grows


def round_up(value: float) -> float:
    """The next round number, for the end of an axis."""
    if not 0 < value < math.inf:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    steps = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
    return decade * next(step for step in steps if step * decade >= value * (1 - 1e-9))


class PlotAxis(pg.AxisItem):  # type: ignore[misc]
    """One axis of a plot. A *value* is in the axis's unit, and its *place* is that or, if logarithmic, its log10.

    Attributes:
        name: What it measures, with the unit.
        labelled: False leaves the name and the numbers to a neighbour.
        suffix: Follows each number, on an axis with no room for a name.
        whole: The values at the ends when all is shown.
        zoomed: Whether something other than the whole is shown.
        may_be_log: Whether the user is offered a logarithmic scale.
        whole_numbers: Whether only these are marked.
        named_ticks: Values and their names, in place of round numbers.
    """

    _bounds = QRectF()

    def __init__(self, upright: bool, box: pg.ViewBox, name: str, type_size: float) -> None:
        super().__init__("left" if upright else "bottom", linkView=box, maxTickLength=0)
        self.upright = upright
        self.name = name
        self.labelled = True
        self.suffix = ""
        self.whole: Span = (0.0, 1.0)
        self.zoomed = False
        self.may_be_log = False
        self.whole_numbers = False
        self.named_ticks: dict[float, str] | None = None
        self._type_size = type_size
        self._styled: object = None
        self.autoSIPrefix = False
        self.setStyle(tickAlpha=255, hideOverlappingLabels=False, autoExpandTextSpace=False, maxTickLevel=0)
        self.setGrid(255)
        self.setZValue(box.zValue() - 1)
        # A growing trace repaints a sliver of the grid in every frame.
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    @property
    def em(self) -> float:
        return self._type_size * theme().em

    @property
    def shown(self) -> Span:
        """The values at the ends now."""
        low, high = self.range
        return self.value(low), self.value(high)

    def places(self, values: ArrayLike) -> Array:
        """A value that a logarithmic axis cannot show gets no finite place."""
        floats = np.asarray(values, dtype=float)
        if not self.logMode:
            return floats
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log10(floats))

    def value(self, place: float) -> float:
        return float(10**place if self.logMode else place)

    def restyle(self) -> None:
        """Take up the theme, and any change to the attributes."""
        look = theme()
        name = self.name if self.labelled and not self.suffix else ""
        self.picture = None
        self.update()
        if self._styled == (look, name, self.labelled):  # the rest is slow
            return
        self._styled = (look, name, self.labelled)
        self.setStyle(tickFont=look.font(TINY * self._type_size), showValues=self.labelled)
        self.setPen(look.faint)
        self.setTextPen(look.faint)
        self.setTickPen(look.tint(look.faint, 0.16))
        self.label.setFont(look.font(SMALL * self._type_size))
        self.label.document().setDocumentMargin(_NAME_MARGIN)
        self.setLabel(html.escape(name))
        if not self.upright:
            self.setHeight(round(self.em * (2.7 if name else 1.25 if self.labelled else 0.45)))
        self.resizeEvent()  # which centres the name

    def width_needed(self) -> int:
        """In pixels, for the name and the numbers of an upright axis."""
        if not self.labelled:
            return round(self.em / 2)
        low, high = self.range
        ((spacing, places),) = self.tickValues(low, high, max(self.height(), 1))
        metrics = QFontMetrics(self.style["tickFont"])
        numbers = max(map(metrics.horizontalAdvance, self.tickStrings(places, 1, spacing)), default=0)
        name = 1.2 * self.em if self.name else 0
        return round(max(numbers + self.em / 2, _LEAST_WIDTH_EMS * self.em) + name)

    def cover(self, area: QRectF) -> None:
        """Take the whole of the plot's widget to draw in: pyqtgraph drops a number that stands out past its axis."""
        self.prepareGeometryChange()
        self._bounds = self.mapRectFromScene(area)
        self.picture = None

    def boundingRect(self) -> QRectF:
        return self._bounds

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        """As many round numbers as there is room for. pyqtgraph's own would overlap on a low strip."""
        least = (high - low) / max(2.5, pixels / self._pixels_each())
        decade = 10.0 ** math.floor(math.log10(least))
        steps = [each * decade for each in (0.5, 1, 2, 5, 10)]
        step = next(each for each in steps if each >= least)
        if low < 0 < high:  # keep a number beside zero
            step = max(each for each in steps if each <= min(step, 0.9 * max(-low, high)))
        return [(max(step, 1) if self.whole_numbers else step, 0)]

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float | None, list[float]]]:
        if self.named_ticks is not None:
            values = [at for at in self.named_ticks if low <= self.places(at) <= high]
            room = TINY * self.em if self.upright else self.em
            values = values[:: max(1, math.ceil(len(values) * room / pixels))]
        elif self.logMode and high - low >= 1:
            roomy = pixels / (high - low) > 2.6 * self._pixels_each()
            decades = range(math.floor(low), math.ceil(high) + 1)
            values = [step * 10.0**decade for decade in decades for step in ((1, 2, 5) if roomy else (1,))]
        else:
            first, last = self.value(low), self.value(high)
            ((step, _),) = self.tickSpacing(first, last, pixels)
            values = [count * step for count in range(math.floor(first / step), math.ceil(last / step) + 1)]
        slack = _ROUNDING * (high - low)
        places = self.places(values)
        return [(None, places[(low - slack <= places) & (places <= high + slack)].clip(low, high).tolist())]

    def tickStrings(self, places: Sequence[float], scale: float, spacing: float | None) -> list[str]:
        values = [self.value(place) for place in places]
        if (named := self.named_ticks) is not None:
            return [named[min(named, key=lambda at: abs(at - value))] for value in values]
        crowded = self.upright and self.range[0] < 0 and self.height() < 3.4 * self.em
        return ["" if crowded and not value else f"{value:.9g}{self.suffix}" for value in values]

    def _pixels_each(self) -> float:
        return self.em * (1.9 if self.upright else 3.6 + len(self.suffix) / 2)
