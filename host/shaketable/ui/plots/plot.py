"""A plot: pyqtgraph's view and axes in the window's colours, with a whole that stays put while data arrives."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QEnterEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from shaketable.present.charts import Panel
from shaketable.ui.plots.axis import PlotAxis, Span
from shaketable.ui.plots.legend import canvas
from shaketable.ui.plots.marks import Dots, Rule
from shaketable.ui.plots.menu import Sheet, open_menu
from shaketable.ui.plots.strokes import Kind
from shaketable.ui.plots.traces import Curve, PaintedItem, TraceItem
from shaketable.ui.widgets.basic import button, column
from shaketable.ui.widgets.theme import Theme, theme

Item = TypeVar("Item", bound=PaintedItem | Dots | Rule)

_GRAB_PIXELS = 6
_MOST_ZOOM = 5000  # an hour's run down to a second
_ROOM_AROUND = 2  # how far past each end the user may go, in widths of the whole
_MOST_DECADES = 4  # of a logarithmic axis whose whole reaches zero
_MENU_AT_REST = "▾"
_MENU_POINTED_AT = "Zoom, save ▾"


class _Box(pg.ViewBox):  # type: ignore[misc]
    """A view whose wheel may zoom in time alone, unless Ctrl is held."""

    def __init__(self, in_time: bool) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self._in_time = in_time
        self.disableAutoRange()

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        if self._in_time and axis is None and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            axis = 0
        super().wheelEvent(event, axis)


class Plot(QWidget):
    """Axes and what is drawn on them. Ranges and data are in the axes' units, also where those are logarithmic.

    Args:
        x_name: The name under the horizontal axis, or "".
        y_name: The name beside the vertical axis, or "".
        in_time: For traces that the whole holds: the wheel zooms in time alone, and the view stays inside.
        large: Heavier lines and larger type, to be read from the back of a room.

    Attributes:
        title: What it shows, where the vertical axis does not say.
        panel: What it shows as data, if it was drawn from a chart.
        sheet: What is saved with it.
        sharing: For each axis, the plots that zoom with this one, itself among them.
    """

    def __init__(self, x_name: str = "", y_name: str = "", *, in_time: bool = False, large: bool = False) -> None:
        super().__init__()
        self.title = ""
        self.panel: Panel | None = None
        self.sheet = Sheet([self])
        self.sharing: list[Sequence[Plot]] = [(self,), (self,)]
        self.weight = 1.9 if large else 1.0
        self.items: list[PaintedItem | Dots | Rule] = []
        self._in_time = in_time
        self._look: Theme | None = None
        self._width_needed = 0
        self.view = canvas()
        self.box = _Box(in_time)
        type_size = 1.5 if large else 1.0
        self.x_axis = PlotAxis(False, self.box, x_name, type_size)
        self.y_axis = PlotAxis(True, self.box, y_name, type_size)
        self.axes = (self.x_axis, self.y_axis)
        self._grid = self.view.centralLayout
        self._grid.setSpacing(0)
        self._grid.addItem(self.y_axis, 0, 0)
        self._grid.addItem(self.box, 0, 1)
        self._grid.addItem(self.x_axis, 1, 1)
        self.setLayout(column(self.view))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(80, 34)

        self.menu_button = button(_MENU_AT_REST, self._menu_at_button, "corner")
        self.menu_button.setAccessibleName("Zoom or save this plot")
        self.all_button = button("Show all", self.show_all, "corner")
        for each in (self.menu_button, self.all_button):
            each.setParent(self)
        self.all_button.hide()
        self.view.scene().setClickRadius(_GRAB_PIXELS)
        self.view.scene().sigMouseClicked.connect(self._clicked)
        self.box.sigRangeChangedManually.connect(self._moved_by_user)
        self.box.sigRangeChanged.connect(self._range_changed)
        self.box.sigResized.connect(self._box_resized)
        for axis in self.axes:
            axis.geometryChanged.connect(self._cover)
        self.restyle()

    def add(self, item: Item) -> Item:
        """Keep an item in step with the plot's size, scales and theme."""
        self.items.append(item)
        return item

    def curve(self, kind: Kind) -> Curve:
        return self.add(Curve(self, kind))

    def dots(self, kind: Kind) -> Dots:
        return self.add(Dots(self, kind))

    def trace(self, kind: Kind) -> TraceItem:
        return self.add(TraceItem(self, kind))

    def vertical_line(self, kind: Kind, text: str = "", dragged: Callable[[float], object] | None = None) -> Rule:
        """Add a line, hidden until it is moved. With ``dragged``, which hears where to, the user may drag it."""
        return self.add(Rule(self, kind, text, dragged))

    def set_range(self, x: Span | None = None, y: Span | None = None) -> None:
        """Set the whole of either axis. One that is empty or not finite is ignored.

        The user's zoom stays until the whole of x changes, as it does for other data.
        """
        for axis, wanted in zip(self.axes, (x, y), strict=True):
            if wanted is None or not 0 < wanted[1] - wanted[0] < math.inf or wanted == axis.whole:
                continue
            axis.whole = wanted
            if axis is self.x_axis:
                self._unzoom()
            else:
                self._fit(axis)

    def set_log(self, axis: PlotAxis, log: bool) -> None:
        """Change the scale of an axis, and of those that zoom with it, and show the whole of it."""
        index = self.axes.index(axis)
        for plot in self.sharing[index]:
            if (each := plot.axes[index]).logMode != log:
                each.setLogMode(log)
                each.zoomed = False
                plot._fit(each)
                plot._refresh()

    def zoom_to(self, x: Span | None = None, y: Span | None = None) -> None:
        """Show a part, as if the user had chosen it."""
        for index, (axis, span) in enumerate(zip(self.axes, (x, y), strict=True)):
            if span is not None:
                self._show(index, axis.places(span).tolist())
        self._moved_by_user()

    def zoom_by(self, factor: float) -> None:
        """Magnify both axes about the middle."""
        self.box.scaleBy((1 / factor, 1 / factor))
        self._moved_by_user()

    def zoom_to_next_drag(self) -> None:
        """Let the next drag draw a box to zoom to."""
        self.box.setMouseMode(self.box.RectMode)
        self.box.rbScaleBox.setPen(pg.mkPen(theme().accent))
        self.box.rbScaleBox.setBrush(pg.mkBrush(f"{theme().accent}30"))
        self.box.setCursor(Qt.CursorShape.CrossCursor)

    def show_all(self) -> None:
        """Go back to the whole, with the plots that zoom with this one."""
        for plot in {*self.sharing[0], *self.sharing[1]}:
            plot._unzoom()

    @contextmanager
    def posing(self, pixel_ratio: float) -> Iterator[None]:
        """For a picture: no buttons, and axes drawn afresh if it is finer than the screen."""
        cached = self.x_axis.cacheMode()
        for axis in self.axes if pixel_ratio != self.devicePixelRatioF() else ():
            axis.setCacheMode(axis.CacheMode.NoCache)
        self.menu_button.hide()
        self.all_button.hide()
        try:
            yield
        finally:
            self.menu_button.show()
            self._offer_show_all()
            for axis in self.axes:
                if axis.cacheMode() != cached:
                    axis.setCacheMode(cached)

    def update_columns(self, left: float, right: float) -> None:
        """Have the part between two columns of the view's pixels painted again."""
        area = self.box.geometry()
        left, right = max(left, 0.0), min(right, area.width())
        if left < right:
            self.view.viewport().update(QRect(int(area.left() + left), 0, int(right - left) + 2, self.height()))

    def restyle(self) -> None:
        if theme() != self._look:
            self._look = theme()
            self.view.setBackground(theme().card)
            # The numbers at the ends of an axis stand out past it.
            self._grid.setContentsMargins(0, round(0.45 * self.y_axis.em), round(1.2 * self.x_axis.em), 0)
            self.relabel()
            self._refresh()
        self._place_buttons()

    def relabel(self) -> None:
        """Take up a change to the axes' names or numbers."""
        for axis in self.axes:
            axis.restyle()
        self._fit_numbers()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_numbers()
        self._place_buttons()

    def enterEvent(self, event: QEnterEvent) -> None:
        self.menu_button.setText(_MENU_POINTED_AT)
        self._place_buttons()

    def leaveEvent(self, event: QEvent) -> None:
        self.menu_button.setText(_MENU_AT_REST)
        self._place_buttons()

    def _unzoom(self) -> None:
        for axis in self.axes:
            axis.zoomed = False
            self._fit(axis)

    def _whole_places(self, axis: PlotAxis) -> list[float]:
        low, high = axis.whole
        if axis.logMode and low <= 0:
            drawn = [item for item in self.items if isinstance(item, Curve | Dots)]
            values = np.concatenate([[], *(item.ys if axis.upright else item.xs for item in drawn)])
            high = high if high > 0 else 1.0
            low = max(values[values > 0].min(initial=high / 10), high / 10**_MOST_DECADES)
        return [float(place) for place in axis.places((low, high))]

    def _fit(self, axis: PlotAxis) -> None:
        """Limit an axis by its whole, and show that unless the user has zoomed."""
        low, high = self._whole_places(axis)
        room = 0 if self._in_time else _ROOM_AROUND * (high - low)
        narrowest = (high - low) / _MOST_ZOOM
        if axis.upright:
            self.box.setLimits(yMin=low - room, yMax=high + room, minYRange=narrowest)
        else:
            self.box.setLimits(xMin=low - room, xMax=high + room, minXRange=narrowest)
        if not axis.zoomed:
            self._show(self.axes.index(axis), (low, high))
        self._offer_show_all()

    def _show(self, index: int, places: Sequence[float]) -> None:
        (self.box.setXRange, self.box.setYRange)[index](*places, padding=0)

    def _moved_by_user(self) -> None:
        self.box.setMouseMode(self.box.PanMode)
        self.box.unsetCursor()
        for index, axis in enumerate(self.axes):
            low, high = self._whole_places(axis)
            zoomed = not np.allclose(axis.range, (low, high), rtol=0, atol=(high - low) / _MOST_ZOOM)
            for plot in self.sharing[index]:
                plot.axes[index].zoomed = zoomed
                plot._show(index, axis.range)
                plot._offer_show_all()

    def _offer_show_all(self) -> None:
        zoomed = self.x_axis.zoomed or self.y_axis.zoomed
        if zoomed == self.all_button.isHidden():
            self.all_button.setVisible(zoomed)
            self._place_buttons()

    def _range_changed(self, box: _Box, ranges: object, changed: Sequence[bool]) -> None:
        if changed[1]:
            self._fit_numbers()
        self.view.viewport().update()

    def _fit_numbers(self) -> None:
        """Plots that share their x keep their left edges in line."""
        self._width_needed = self.y_axis.width_needed()
        width = max(plot._width_needed for plot in self.sharing[0])
        for plot in self.sharing[0]:
            if plot.y_axis.fixedWidth != width:
                plot.y_axis.setWidth(width)
                plot._grid.activate()

    def _box_resized(self) -> None:
        for item in self.items:
            if isinstance(item, PaintedItem):
                item.refresh()

    def _cover(self) -> None:
        for axis in self.axes:
            axis.cover(self.view.centralWidget.geometry())

    def _refresh(self) -> None:
        for item in self.items:
            item.refresh()

    def _place_buttons(self) -> None:
        right = self.width()
        for each in (self.menu_button, self.all_button):
            each.adjustSize()
            right -= each.width() + 2
            each.move(right, 0)

    def _menu_at_button(self) -> None:
        open_menu(self, self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))

    def _clicked(self, click: Any) -> None:
        if click.button() == Qt.MouseButton.RightButton:
            open_menu(self, click.screenPos().toQPoint())
        elif click.double():
            self.show_all()
