"""Bar charts: the peak-drift profile, and the share of each limit that a motion uses."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from shaketable.core.ranges import Range
from shaketable.motion import Usage
from shaketable.present.charts import Axis, Chart, Panel
from shaketable.present.figures.parts import named_rows, valued_bars
from shaketable.ui.plots.axis import round_up
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.widgets.theme import SMALL, theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_NEAR_LIMIT = 0.85
_ROW_FILLED = 0.8
_ROOM_FOR_FIGURES = 1.3  # times the longest bar
_ROOM_FOR_RANGES = 2.0


def figures(value: float) -> str:
    """A number to about three figures, and never with an exponent."""
    if math.isnan(value):
        return "–"
    if abs(value) >= 99.95:
        return f"{value:.0f}"
    if abs(value) >= 0.995:
        return f"{value:.1f}"
    return f"{value:.2f}"


class StoreyBars(ChartView):
    """A row for each storey, the lowest at the bottom. Measured bars are solid and predicted ones hatched."""

    def __init__(
        self,
    ) -> None:
        super().__init__(panels=1)
        self.source = ""
        self.setMinimumHeight(70)
        self.set((), measured=(), predicted=())  # its items take time to make, which Stop would wait for later

    def set(self, names: Sequence[str], most: float = 0.0, **series: Sequence[float | Range]) -> None:
        """Show one bar of each series for each name. ``most`` is the least that the scale reaches."""
        pitch = _ROW_FILLED / max(1, len(series))
        bars = []
        for i, (kind, values) in enumerate(series.items()):
            heights = [row + pitch * ((len(series) - 1) / 2 - i) for row in range(len(values))]
            bars.append(
                replace(
                    valued_bars(values, heights, figures),
                    label=kind.capitalize(),
                    colour="measured" if kind == "measured" else "predicted",
                    thickness=_ROW_FILLED * pitch,
                    hatch=int(kind != "measured"),
                )
            )
        most = round_up(max([most, *(end for each in bars for part in each.plain_parts() for end in part.x)]))
        room = _ROOM_FOR_RANGES if any(any(each.ranges) for each in bars) else _ROOM_FOR_FIGURES
        drift = Axis("Peak drift", "mm", low=0, high=room * most, labelled=False)
        panel = Panel(drift, named_rows(names), bars, legend=False, grid="none")
        self.show_chart(Chart([panel], source=self.source))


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
                band = usage.of_band  # reaching an end of the band is no warning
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
