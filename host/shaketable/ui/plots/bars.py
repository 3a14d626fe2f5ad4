"""Bar charts: the peak-drift profile, and the share of each limit that a motion uses."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from shaketable.motion import Usage
from shaketable.ui.plots.axis import round_up
from shaketable.ui.widgets.theme import SMALL, theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_NEAR_LIMIT = 0.85


def figures(value: float) -> str:
    """A number to about three figures, and never with an exponent."""
    if math.isnan(value):
        return "–"
    if abs(value) >= 99.95:
        return f"{value:.0f}"
    if abs(value) >= 0.995:
        return f"{value:.1f}"
    return f"{value:.2f}"


class StoreyBars(QWidget):
    """A row for each storey, the lowest at the bottom. Measured bars are solid and predicted ones hatched."""

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._series: dict[str, Sequence[float]] = {}
        self._most = 1.0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(70)

    def set(self, names: Sequence[str], most: float = 0.0, **series: Sequence[float]) -> None:
        """Show one bar of each series for each name. ``most`` is the least that the scale reaches."""
        self._names = names
        self._series = series
        self._most = round_up(max([most, *(value for values in series.values() for value in values)]))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._names or not self._series:
            return
        look = theme()
        pitch = self.height() / len(self._names)
        thick = min(0.84 * pitch / len(self._series), 1.7 * look.em)
        with QPainter(self) as painter:
            painter.setFont(look.font(min(SMALL, pitch / look.em)))
            left = max(painter.fontMetrics().horizontalAdvance(name) for name in self._names) + 0.5 * look.em
            room = self.width() - left - 2.6 * look.em
            painter.setPen(QColor(look.faint))
            painter.drawLine(QPointF(left, 0), QPointF(left, self.height()))
            for i, name in enumerate(self._names):
                painter.drawText(QRectF(0, self.height() - (i + 1) * pitch, left, pitch), _LEFT, name)
            painter.setFont(look.font(min(SMALL, thick / look.em)))
            for j, (kind, values) in enumerate(self._series.items()):
                ink = QColor(getattr(look, kind))
                for i, value in enumerate(values):
                    top = self.height() - (i + 0.5) * pitch + (j - len(self._series) / 2) * thick
                    bar = QRectF(left, top + 1, room * value / self._most, thick - 3)
                    painter.setPen(QPen(ink, 1.5))
                    painter.setBrush(QBrush(ink) if kind == "measured" else QBrush(ink, Qt.BrushStyle.BDiagPattern))
                    painter.drawRect(bar)
                    painter.setPen(QColor(look.ink))
                    painter.drawText(
                        QRectF(bar.right() + 5, top - thick, 4 * look.em, 3 * thick), _LEFT, figures(value)
                    )


class LimitBars(QWidget):
    """A bar for each limit of the rig, filled as far as a motion uses it."""

    def __init__(self) -> None:
        super().__init__()
        self.usages: Sequence[Usage] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def set(self, usages: Sequence[Usage]) -> None:
        self.usages = usages
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme()
        pitch = min(3.2 * look.em, self.height() / max(1, len(self.usages)))
        with QPainter(self) as painter:
            for i, usage in enumerate(self.usages):
                band = usage.name.endswith("frequency")  # reaching an end of the band is no warning
                ink = look.measured
                if not usage.ok:
                    ink = look.danger
                elif usage.fraction > _NEAR_LIMIT and not band:
                    ink = look.warning
                words = QRectF(0, i * pitch, self.width(), min(0.62 * pitch, 1.4 * look.em))
                amount = f"{usage.amount(usage.used).split()[0]} of {usage.amount(usage.limit)}"
                if band:
                    amount = f"{usage.amount(usage.used)}, limit {usage.limit:g}"
                painter.setFont(look.font(min(SMALL, 0.5 * pitch / look.em), bold=not usage.ok))
                painter.setPen(QColor(look.ink if usage.ok else look.danger))
                painter.drawText(words, _RIGHT, amount)
                room = round(self.width() - painter.fontMetrics().horizontalAdvance(amount) - 6)
                name = ("" if usage.ok else "✕ ") + usage.name.capitalize()
                painter.drawText(
                    words, _LEFT, painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room)
                )
                track = QRectF(0, words.bottom(), self.width(), 0.2 * pitch)
                painter.fillRect(track, QColor(look.tint(look.faint, 0.18)))
                track.setWidth(track.width() * min(1.0, usage.fraction))
                painter.fillRect(track, QColor(ink))
