"""The inverted pendulum, drawn."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from shaketable.ui.plots.strokes import pen
from shaketable.ui.widgets.theme import theme


class PendulumPicture(QWidget):
    """The exact pendulum, with the linear solution dashed behind it and the force as an arrow."""

    def __init__(self) -> None:
        super().__init__()
        self.exact_rad = self._linear_rad = self._push = 0.0
        self.widest_rad = 0.0  # of the whole swing, to leave room for
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def set_poses(self, exact_rad: float, linear_rad: float, push: float) -> None:
        """Set both angles. ``push`` is the force as a fraction of its largest."""
        self.exact_rad = exact_rad
        self._linear_rad = linear_rad
        self._push = push
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme()
        bob = 0.9 * look.em
        widest = min(self.widest_rad, math.pi)
        below = max(0.0, -math.cos(widest))
        aside = math.sin(min(max(widest, 0.4), math.pi / 2))
        length = min((self.height() - 3.4 * bob) / (1 + below), (self.width() / 2 - 1.5 * bob) / aside)
        foot = QPointF(self.width() / 2, (self.height() + length * (1 - below)) / 2)

        def at(angle_rad: float, reach: float) -> QPointF:
            return foot + QPointF(math.sin(angle_rad), -math.cos(angle_rad)) * reach

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(
                QRectF(foot.x() - 4 * bob, foot.y(), 8 * bob, 1.3 * bob), QColor(look.tint(look.faint, 0.35))
            )
            painter.setPen(pen("mark"))
            painter.drawLine(foot, at(0, length + bob))
            painter.setPen(QPen(QColor(look.faint), look.line))
            turns = (i / 60 for i in range(61))
            painter.drawPolyline(QPolygonF([at((self.exact_rad + 4 * math.pi) * t, 1.2 * bob * t) for t in turns]))
            if abs(self._linear_rad) <= math.pi:
                painter.setPen(pen("model"))
                painter.drawLine(foot, at(self._linear_rad, length - bob))
                painter.drawEllipse(at(self._linear_rad, length), 1.15 * bob, 1.15 * bob)
            top = at(self.exact_rad, length)
            painter.setPen(QPen(QColor(look.measured), 2.2 * look.line, c=Qt.PenCapStyle.RoundCap))
            painter.setBrush(QColor(look.measured))
            painter.drawLine(foot, top)
            painter.drawEllipse(top, 0.85 * bob, 0.85 * bob)
            if abs(self._push) > 0.02:
                way = math.copysign(1, self._push)
                start = top + QPointF(way * 1.3 * bob, 0)
                end = start + QPointF(3 * bob * self._push, 0)
                painter.setPen(QPen(QColor(look.ink), 1.5 * look.line))
                painter.setBrush(QColor(look.ink))
                painter.drawLine(start, end)
                painter.drawPolygon(
                    QPolygonF(
                        [end + QPointF(way * 0.5 * bob, 0), end + QPointF(0, 0.25 * bob), end - QPointF(0, 0.25 * bob)]
                    )
                )
