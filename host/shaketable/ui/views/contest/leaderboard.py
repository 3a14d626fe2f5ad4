"""The standings, drawn as large as there is room for."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from shaketable.contests import Standing
from shaketable.contests.record import ContestRecord
from shaketable.contests.results import headline, score_words, status_words
from shaketable.ui.widgets.theme import theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ONE_COLUMN = 16  # teams
_LEAST_ROWS = 7  # or three teams would get letters a hand high
_TYPE = 0.58  # of a row's height


class Leaderboard(QWidget):
    """A row for each team: its place, its name, a mark for each level, and the level that it has survived."""

    picked = Signal(str)
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.standings: tuple[Standing, ...] = ()
        self._title = ""
        self._levels = 1
        self._unit = ""
        self._on_table = ""
        self.setAccessibleName("Leaderboard")

    def show_record(self, record: ContestRecord, on_table: str) -> None:
        """Draw the standings, with the team that is ``on_table`` picked out."""
        self.standings = record.standings
        self._title = headline(record)
        self._levels = len(record.rules.levels_g) or 1
        self._unit = record.rules.unit
        self._on_table = "" if record.finished else on_table
        self.setAccessibleDescription("; ".join(f"{each.team.name}: {status_words(each)}" for each in self.standings))
        self.update()
        self.changed.emit()

    def row_boxes(self) -> list[QRectF]:
        """Where each of the standings is drawn."""
        columns = math.ceil(len(self.standings) / _ONE_COLUMN) or 1
        rows = math.ceil(len(self.standings) / columns)
        width = self.width() / columns
        height = min((self.height() - self._top) / max(rows, _LEAST_ROWS), width / 10)
        places = (divmod(index, rows) for index in range(len(self.standings)))
        return [QRectF(column * width, self._top + row * height, width, height) for column, row in places]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for standing, box in zip(self.standings, self.row_boxes(), strict=True):
            if box.contains(event.position()):
                self.picked.emit(standing.team.name)
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(look.card))
            title = QRectF(0.3 * self._top, 0, self.width() - 0.6 * self._top, self._top)
            _write(painter, title, self._title, 0.5 * self._top, look.ink, _LEFT, bold=True)
            for index, (standing, box) in enumerate(zip(self.standings, self.row_boxes(), strict=True)):
                if standing.team.name == self._on_table:
                    painter.fillRect(box, QColor(look.tint(look.accent, 0.22)))
                elif index % 2 == 0:
                    painter.fillRect(box, QColor(look.tint(look.faint, 0.07)))
                self._draw_row(painter, standing, box)

    @property
    def _top(self) -> float:
        return self.height() / 11

    def _draw_row(self, painter: QPainter, standing: Standing, box: QRectF) -> None:
        look = theme()
        em = min(_TYPE * box.height(), box.width() / 24)
        ink = look.ink if standing.place else look.faint
        mass_width = 3.4 * em if any(each.mass_kg for each in self.standings) else 0
        pitch = min(1.1 * em, 0.28 * box.width() / self._levels)
        score_width = (3.3 + 0.6 * len(self._unit)) * em
        score_left = box.right() - 0.4 * em - mass_width - score_width
        marks_left = score_left - pitch * self._levels

        def cell(left: float, width: float) -> QRectF:
            return QRectF(left, box.top(), width, box.height())

        _write(painter, cell(box.left(), 1.7 * em), str(standing.place or ""), em, look.faint, _RIGHT, bold=True)
        name_left = box.left() + 2.3 * em
        _write(painter, cell(name_left, marks_left - name_left - 0.3 * em), standing.team.name, em, ink, _LEFT, True)
        for level in range(self._levels):
            _draw_mark(painter, QPointF(marks_left + (level + 0.5) * pitch, box.center().y()), pitch, standing, level)
        if standing.place:
            score = f"{score_words(standing)} {self._unit}"
            _write(painter, cell(score_left, score_width), score, em, ink, _RIGHT, bold=True)
        if standing.mass_kg:  # in kg, since the g beside it is the pull of gravity
            mass = f"{standing.mass_kg:.3f} kg"
            _write(painter, cell(score_left + score_width, mass_width), mass, 0.6 * em, look.faint, _RIGHT)


class ProjectorBoard(Leaderboard):
    """The leaderboard in a window of its own. A double click fills the screen that it is on."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__()
        self.setParent(owner, Qt.WindowType.Window)
        self.setWindowTitle("Leaderboard: drag it to the projector, and double-click")
        self.resize(960, 540)
        self._owner = owner

    def present(self) -> None:
        """Fill a second screen if there is one, and otherwise open over the main window."""
        others = [screen for screen in QApplication.screens() if screen is not self._owner.screen()]
        if others and not self.isVisible():
            self.setGeometry(others[0].geometry())
            self.showFullScreen()
        self.show()
        self.raise_()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # With one screen, it hides the judge's buttons and has no frame to close it by.
        if event.key() == Qt.Key.Key_Escape and self.screen() is self._owner.screen():
            self.close()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.isFullScreen():
            self.showNormal()
        else:
            self.showFullScreen()


def _write(
    painter: QPainter, box: QRectF, text: str, pixels: float, ink: str, align: Qt.AlignmentFlag, bold: bool = False
) -> None:
    painter.setFont(theme().font(max(pixels, 6) / theme().em, bold))
    painter.setPen(QColor(ink))
    painter.drawText(box, align, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width())))


def _draw_mark(painter: QPainter, centre: QPointF, pitch: float, standing: Standing, level: int) -> None:
    """A disc for a level that was survived, a cross for a collapse, a bar for the abort level, and else a ring."""
    look = theme()
    if standing.place and standing.last and standing.last.typed:  # nobody has said whether it fell
        return
    radius = 0.34 * pitch
    ended_here = level == standing.levels_passed
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if ended_here and standing.status == "collapsed":
        painter.setPen(QPen(QColor(look.danger), 0.16 * pitch))
        for corner in (QPointF(0.8 * radius, 0.8 * radius), QPointF(0.8 * radius, -0.8 * radius)):
            painter.drawLine(centre - corner, centre + corner)
    elif ended_here and standing.status == "limit":
        painter.setPen(QPen(QColor(look.warning), 0.2 * pitch))
        painter.drawLine(centre - QPointF(0.8 * radius, 0), centre + QPointF(0.8 * radius, 0))
    else:
        passed = level < standing.levels_passed or standing.status == "survived"
        painter.setPen(QPen(QColor(look.good if passed else look.tint(look.faint, 0.5)), 0.06 * pitch))
        if passed:
            painter.setBrush(QColor(look.good))
        painter.drawEllipse(centre, radius, radius)
