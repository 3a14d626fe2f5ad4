"""pyqtgraph's dots and lines, placed by value and drawn in the theme's colours."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from shaketable.core.arrays import Array
from shaketable.present.charts import Marker
from shaketable.ui.plots.strokes import Kind, line_style, pen
from shaketable.ui.widgets.theme import TINY, theme

if TYPE_CHECKING:
    from shaketable.ui.plots.plot import Plot

_SYMBOLS = {"dot": "o", "ring": "o", "diamond": "d", "tick": "|"}


def dot_style(kind: Kind, marker: Marker, ems: float) -> dict[str, Any]:
    """The options of a pyqtgraph scatter."""
    colour = QColor(line_style(kind).colour)
    hollow = marker in ("ring", "tick")
    return {
        "symbol": _SYMBOLS[marker],
        "size": ems * theme().em,
        "pen": pg.mkPen(colour, width=theme().line) if hollow else pg.mkPen(theme().card),
        "brush": pg.mkBrush(None if hollow else colour),
        "antialias": True,
    }


class Dots(pg.ScatterPlotItem):  # type: ignore[misc]
    """Separate points."""

    def __init__(self, plot: "Plot", kind: Kind) -> None:
        super().__init__()
        self.kind = kind
        self.label = ""  # in a CSV file, if not the legend's name for its kind
        self.marker: Marker = "dot"
        self.ems = 0.7 * plot.weight**0.5
        self.xs: Array = np.zeros(0)
        self.ys: Array = np.zeros(0)
        self._plot = plot
        plot.box.addItem(self, ignoreBounds=True)

    def set(self, x: ArrayLike, y: ArrayLike) -> None:
        """Replace the points. One that is not finite is left out."""
        self.xs = np.asarray(x, dtype=float)
        self.ys = np.asarray(y, dtype=float)
        self.refresh()

    def refresh(self) -> None:
        x, y = self._plot.x_axis.places(self.xs), self._plot.y_axis.places(self.ys)
        finite = np.isfinite(x) & np.isfinite(y)
        self.setData(x[finite], y[finite], **dot_style(self.kind, self.marker, self.ems))


class Rule(pg.InfiniteLine):  # type: ignore[misc]
    """A line right across the plot at the value ``at``, with its text at the far end.

    With ``dragged``, which hears where to, the user may drag it within the whole of its axis.
    """

    def __init__(
        self,
        plot: "Plot",
        kind: Kind,
        text: str = "",
        dragged: Callable[[float], object] | None = None,
        upright: bool = True,
    ) -> None:
        super().__init__(angle=90 if upright else 0, movable=dragged is not None)
        self.kind = kind
        self.text = text
        self.at = 0.0
        self._axis = plot.x_axis if upright else plot.y_axis
        self._dragged = dragged
        self._words: pg.InfLineLabel | None = None
        if dragged is not None:
            self.setCursor(Qt.CursorShape.SizeHorCursor)
            self.sigDragged.connect(self._report)
        plot.box.addItem(self, ignoreBounds=True)
        self.hide()

    def move_to(self, at: float | None) -> None:
        """Put it at a value. None hides it."""
        appears = at is not None and not self.isVisible()
        self.setVisible(at is not None)
        if at is not None:
            self.at = float(at)
            self._place()
        if appears:
            self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        self.setPen(pen(self.kind))
        self.setHoverPen(pen(self.kind, 2))
        if self.text and self._words is None:  # it is slow to make, and most cursors are never shown
            corner = (0, 0) if self.angle else (1, 1)
            self._words = pg.InfLineLabel(self, position=1, anchors=[corner, corner])
        if self._words is not None:
            self._words.setFont(theme().font(TINY))
            self._words.setColor(theme().ink)
            self._words.setFormat(self.text.replace("{", "{{").replace("}", "}}"))
        self._place()

    def _place(self) -> None:
        place = float(self._axis.places(self.at))
        self.setValue(place if np.isfinite(place) else self._axis.range[0])

    def _report(self) -> None:
        low, high = self._axis.whole
        wanted = min(max(self._axis.value(self.value()), low), high)
        self._place()  # its owner decides where it goes
        if self._dragged is not None:
            self._dragged(wanted)
