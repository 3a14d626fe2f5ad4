"""The menu of every plot: zooming, the scales, and saving as a picture or CSV."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.present.charts import Axis, Chart, Line, Panel
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.legend import Legend
from shaketable.ui.plots.marks import Dots
from shaketable.ui.plots.traces import Curve, TraceItem
from shaketable.ui.widgets.dialogs import save_file
from shaketable.ui.widgets.theme import SMALL, theme

if TYPE_CHECKING:
    from shaketable.ui.app.window import MainWindow
    from shaketable.ui.plots.plot import Plot

Widget = TypeVar("Widget", bound=QWidget)

_HINTS = ("The wheel zooms, and a drag pans.", "Over an axis's numbers, they move that axis alone.")
_ZOOM_STEP = 1.6
_PRINT_PIXEL_RATIO = 2.0
_PICTURE_MARGIN = 8


@dataclass
class Sheet:
    """What is saved together: widgets from the top down, and where their data came from, such as "simulated"."""

    parts: list[QWidget]
    source: str = ""


def open_menu(plot: "Plot", place: QPoint) -> None:
    """Show a plot's menu at a place on the screen."""
    menu = QMenu(plot)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addAction("Zoom in", lambda: plot.zoom_by(_ZOOM_STEP))
    menu.addAction("Zoom out", lambda: plot.zoom_by(1 / _ZOOM_STEP))
    menu.addAction("Drag a box to zoom to", plot.zoom_to_next_drag)
    menu.addAction("Show all\tDouble click", plot.show_all)
    menu.addSeparator()
    for axis, direction in zip(plot.axes, ("horizontal", "vertical"), strict=True):
        if axis.may_be_log:
            action = menu.addAction(f"Logarithmic {direction} axis")
            action.setCheckable(True)
            action.setChecked(axis.logMode)
            action.toggled.connect(partial(plot.set_log, axis))
    menu.addSeparator()
    menu.addAction("Save as a picture…", lambda: _save_picture(plot))
    menu.addAction("Save as CSV…", lambda: _save_csv(plot)).setEnabled(bool(chart_of(plot).table()[0]))
    menu.addSeparator()
    for hint in _HINTS:
        menu.addAction(hint).setEnabled(False)
    menu.popup(place)


def picture_of(plot: "Plot") -> QImage:
    """A plot's sheet as it is on show, without the buttons."""
    parts = [part for part in plot.sheet.parts if not part.isHidden()]
    size = QSize(max(part.width() for part in parts), sum(part.height() for part in parts))
    size += QSize(0, round(1.3 * theme().em) if plot.sheet.source else 0)
    margins = QSize(_PICTURE_MARGIN, _PICTURE_MARGIN) * 2
    # Stop would wait for a finer picture than the screen's.
    ratio = plot.devicePixelRatioF() if _session(plot).job else _PRINT_PIXEL_RATIO
    image = QImage((size + margins) * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(theme().card))
    top = _PICTURE_MARGIN
    with ExitStack() as stack, QPainter(image) as painter:
        for each in _shown(parts, type(plot)):
            stack.enter_context(each.posing(ratio))
        for part in parts:
            part.render(painter, QPoint(_PICTURE_MARGIN, top), renderFlags=QWidget.RenderFlag.DrawChildren)
            top += part.height()
        painter.setFont(theme().font(SMALL))
        painter.setPen(QColor(theme().faint))
        painter.drawText(_PICTURE_MARGIN, top + theme().em, plot.sheet.source.capitalize())
    return image


def chart_of(plot: "Plot") -> Chart:
    """All the data of a plot's sheet, whatever the zoom. Lines are named as its legends name them."""
    names = {entry.kind: entry.name for legend in _shown(plot.sheet.parts, Legend) for entry in legend.entries}
    panels = []
    for each in _shown(plot.sheet.parts, type(plot)):
        drawn = [item for item in each.items if isinstance(item, Curve | TraceItem | Dots)]
        lines = [Line(item.xs, item.ys, item.label or names.get(item.kind, "")) for item in drawn]
        panels.append(each.panel or Panel(Axis(each.x_axis.name), Axis(each.title or each.y_axis.name), lines))
    return Chart(panels, source=plot.sheet.source)


def _shown(parts: Sequence[QWidget], kind: type[Widget]) -> Iterator[Widget]:
    for part in parts:
        found = [part] if isinstance(part, kind) else part.findChildren(kind)
        yield from (each for each in found if each.isVisibleTo(part))


def _session(plot: QWidget) -> RigSession:
    return cast("MainWindow", plot.window()).session


def _save_picture(plot: "Plot") -> None:
    image = picture_of(plot)

    def write(path: Path) -> None:
        if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
            raise InputError("a picture cannot be saved under this ending.", "End the name in .png or .jpg.", path)
        with writing(path, overwrite=True) as scratch:
            if not image.save(str(scratch)):
                raise OSError("the picture was not stored")

    save_file(plot, _session(plot), "Save the picture", "plot.png", "PNG pictures (*.png)", write)


def _save_csv(plot: "Plot") -> None:
    write = partial(chart_of(plot).write_csv, overwrite=True)
    save_file(plot, _session(plot), "Save the numbers", "plot.csv", "CSV files (*.csv)", write)
