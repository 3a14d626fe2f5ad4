"""The film's first frame, to click marks on and to drag them."""

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen

from shaketable.core.levels import Level
from shaketable.film.marks import Point
from shaketable.ui.views.film.marking import BESIDE, CORNERS, LEVELS, ROOF, WALL, Marking
from shaketable.ui.views.film.screen import Screen
from shaketable.ui.widgets.theme import DARK, SMALL, theme

_INKS = {CORNERS: DARK.warning, LEVELS: DARK.measured, ROOF: DARK.measured, WALL: DARK.good, BESIDE: DARK.good}
_WORDS = {CORNERS: "", ROOF: "roof", WALL: "wall", BESIDE: "beside"}
_RADIUS = 7
_REACH = 11
_LOUPE = 130
_LOUPE_ZOOM = 4


class MarkingCanvas(Screen):
    """Marks belong to the first kept frame. While ``marked`` is off it shows another, and a click asks to go back."""

    changed = Signal()
    start_wanted = Signal()

    def __init__(self, marking: Marking) -> None:
        super().__init__()
        self.marked = True
        self._marking = marking
        self._held: tuple[str, int] | None = None
        self._pointer: QPointF | None = None
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("The film's first frame")

    def place_of(self, point: Point) -> QPointF:
        """Where a pixel of the film is in the widget."""
        return self.to_widget.map(QPointF(*point))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.marked:
            self.start_wanted.emit()
            return
        near = self._mark_at(event.position())
        if event.button() == Qt.MouseButton.RightButton and near:
            self._marking.remove(*near)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._held = near
            if near is None and self.frame.contains(event.position()):
                self._marking.add(self._pixel_at(event.position()))
        self.changed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._held is not None:
            self._marking.move(*self._held, self._pixel_at(event.position()))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.marked:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme().font(SMALL, bold=True))
            if CORNERS in self._marking.kinds and len(face := self._marking.face) == 4:
                painter.setPen(QPen(QColor(_INKS[CORNERS]), 1.2))
                painter.drawPolygon([self.place_of(corner) for corner in face])
            for kind, index, point in self._marking.shown():
                words = Level(self._marking.names[index]).label if kind == LEVELS else _WORDS[kind]
                _draw_mark(painter, self.place_of(point), QColor(_INKS[kind]), words)
            if self._pointer is not None and self.frame.contains(self._pointer):
                self._draw_loupe(painter, self._pointer)

    def _pixel_at(self, place: QPointF) -> Point:
        pixel = self.to_widget.inverted()[0].map(place)
        x = min(max(pixel.x(), 0), self.image.width() - 1)
        y = min(max(pixel.y(), 0), self.image.height() - 1)
        return round(x, 1), round(y, 1)

    def _mark_at(self, place: QPointF) -> tuple[str, int] | None:
        marks = [(QLineF(place, self.place_of(at)).length(), kind, i) for kind, i, at in self._marking.shown()]
        return min(marks)[1:] if marks and min(marks)[0] <= _REACH else None

    def _draw_loupe(self, painter: QPainter, pointer: QPointF) -> None:
        """In the top corner that is further from the pointer."""
        loupe = QRectF(0 if pointer.x() > self.width() / 2 else self.width() - _LOUPE, 0, _LOUPE, _LOUPE)
        painter.fillRect(loupe, QColor(DARK.page))
        painter.setClipRect(loupe)
        painter.translate(loupe.center())
        painter.save()
        painter.scale(_LOUPE_ZOOM, _LOUPE_ZOOM)
        painter.drawImage(self.frame.translated(-pointer), self.image)
        painter.restore()
        painter.setPen(QPen(QColor(DARK.danger), 1))
        painter.drawLines([QLineF(-_LOUPE, 0, _LOUPE, 0), QLineF(0, -_LOUPE, 0, _LOUPE)])


def _draw_mark(painter: QPainter, place: QPointF, ink: QColor, words: str) -> None:
    """Dark behind bright, so that it shows on any picture."""
    for pen in (QPen(QColor(DARK.page), 4), QPen(ink, 2)):
        painter.setPen(pen)
        painter.drawEllipse(place, _RADIUS, _RADIUS)
    if words:
        box = QRectF(painter.fontMetrics().boundingRect(words)).adjusted(-4, 0, 4, 0)
        box.moveBottomLeft(place + QPointF(_RADIUS, -_RADIUS))
        painter.fillRect(box, QColor(DARK.page))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)
