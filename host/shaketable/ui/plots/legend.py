"""pyqtgraph's legend as a widget, so that it covers no data and can serve several plots."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGraphicsView, QSizePolicy, QWidget

from shaketable.present.charts import Marker
from shaketable.ui.plots.marks import dot_style
from shaketable.ui.plots.strokes import Kind, pen
from shaketable.ui.widgets.basic import column
from shaketable.ui.widgets.theme import SMALL, Theme, theme

_MOST_COLUMNS = 4


def canvas() -> pg.GraphicsView:
    """A pyqtgraph view that leaves the keys, and dropped files, to the window."""
    view = pg.GraphicsView()
    view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    view.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
    view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    view.setAcceptDrops(False)
    view.viewport().setAcceptDrops(False)
    view.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
    return view


@dataclass(frozen=True)
class Entry:
    """A name, and the line or the marker that it stands for."""

    name: str
    kind: Kind
    marker: Marker | None = None


class Legend(QWidget):
    """A sample of each kind of line, and its name."""

    def __init__(self, **names: str) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self._drawn: tuple[Sequence[Entry], Theme] | None = None
        self._size = QSize(0, 0)
        self._view = canvas()
        self._view.setInteractive(False)
        self.setLayout(column(self._view))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.set_names(**names)

    def set_names(self, **names: str) -> None:
        """Change the kinds of line and their names. One named "" is left out."""
        self.set_entries([Entry(name, kind) for kind, name in names.items() if name])

    def set_entries(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.restyle()

    def restyle(self) -> None:
        look = theme()
        if self._drawn == (self.entries, look) or not (self.entries or self._drawn):
            return
        self._drawn = (self.entries, look)
        legend = pg.LegendItem(frame=False, colCount=_MOST_COLUMNS, horSpacing=1, verSpacing=0)
        legend.layout.setContentsMargins(0, 0, 0, 0)
        for entry in self.entries:
            if entry.marker is None:
                sample = pg.PlotCurveItem(pen=pen(entry.kind))
            else:
                sample = pg.ScatterPlotItem(**dot_style(entry.kind, entry.marker, 0.7))
            legend.addItem(sample, "")
            words = legend.items[-1][1]
            words.item.document().setDocumentMargin(2)
            words.item.setFont(look.font(SMALL))
            words.setText(html.escape(entry.name) + "&ensp;", color=look.ink, size=f"{round(SMALL * look.em)}px")
        self._size = legend.layout.effectiveSizeHint(Qt.SizeHint.MinimumSize).toSize()
        self._view.setBackground(look.card)
        self._view.setCentralItem(legend)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return self._size

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self._size.width(), 12 * theme().em), self._size.height())
