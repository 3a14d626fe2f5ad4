"""The building in perspective on its table, with the prediction as a ghost beside it."""

import math
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from shaketable.analysis.run_traces import Pose
from shaketable.rig.building import Building
from shaketable.ui.widgets.theme import BANDS, SMALL, theme

# The drawing's unit of length is the building's height.
_YAW = math.radians(22)
_EYE_HEIGHT = 1.65
_EYE_DISTANCE = 4.5
_COS = math.cos(_YAW)
_SIN = math.sin(_YAW)
_PLATE = 0.045
_BEARING = 0.07
_SWAY = 0.15
_FACTORS = (1, 2, 3, 5, 10, 20, 50, 100)
_CENTRED = Qt.AlignmentFlag.AlignCenter


def _project(x: float, y: float, z: float) -> tuple[float, float]:
    """In two-point perspective: uprights stay upright, so any lean is drift."""
    near = _EYE_DISTANCE / (_EYE_DISTANCE + z * _COS - x * _SIN)
    return (x * _COS + z * _SIN) * near, (_EYE_HEIGHT - y) * near


class BuildingPicture(QWidget):
    """One building, or a measured and a predicted one, on the table in perspective."""

    def __init__(self, *names: str) -> None:
        """One name for each building on the table. The second is the ghost."""
        super().__init__()
        self.names = names
        self.caption = ""
        self.legend = "Peak drift, % of storey height"
        self.exaggeration = 1
        self.ink = "measured"
        self._building: Building | None = None
        self._heights_m: tuple[float, ...] = (1.0,)
        self._table_m = 0.0
        self._poses: Sequence[Pose] = ()
        self._scale = 1.0
        self._origin = (0.0, 0.0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(150, 150)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def set_building(self, building: Building) -> None:
        if building is not self._building:
            self._building = building
            self._heights_m = building.heights_m
            self.update()
        self.set_poses(())

    def scale_for_sway(self, sway_m: float) -> None:
        """Choose the exaggeration at which this much sway fills the room beside the building."""
        most = _SWAY * sum(self._heights_m) / max(sway_m, 1e-9)
        self.exaggeration = max(factor for factor in _FACTORS if factor <= max(1, most))
        self.caption = f"Motion exaggerated ×{self.exaggeration}" if self.exaggeration > 1 else "Motion true to scale"
        self.update()

    def set_poses(self, poses: Sequence[Pose], table_m: float = 0.0) -> None:
        self._poses = poses
        self._table_m = table_m
        self.update(QRectF(0, 0, self.width(), self.height() - self._foot).toRect())

    @property
    def _foot(self) -> float:
        return 4.6 * theme().em

    @property
    def _half(self) -> float:
        """Half a floor's width."""
        return min(0.3, max(0.12, 0.55 / len(self._heights_m))) * (1.0 if len(self.names) > 1 else 1.2)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme()
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(look.card))
            if self._building is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            half = self._half
            places = [0.0] if len(self.names) == 1 else [-half - 0.13, half + 0.13]
            reach = places[-1] + half + 0.05
            self._fit(reach + 0.1, half)
            unit = self.exaggeration / sum(self._heights_m)
            table = min(max(self._table_m * unit, -0.5), 0.5)
            self._draw_table(painter, table, reach)
            for i, place in enumerate(places):
                pose = self._poses[i] if self._poses else None
                self._draw_building(painter, self._building, table + place, pose, unit, ghost=i > 0)
            painter.setFont(look.font(0.93, bold=True))
            top = max(0.0, min(self._at(x, self._top, half).y() for x in (-reach, reach)) - 1.7 * look.em)
            for name, place, ink in zip(self.names, places, (getattr(look, self.ink), look.predicted), strict=False):
                painter.setPen(QColor(ink))
                aside = self._at(place * 1.08, 1, 0).x() - self._origin[0]
                middle = self._origin[0] + math.copysign(max(abs(aside), 2.9 * look.em * bool(place)), place)
                painter.drawText(QRectF(middle - self.width(), top, 2 * self.width(), 1.5 * look.em), _CENTRED, name)
            if event.rect().bottom() > self.height() - self._foot + 1:
                self._draw_foot(painter, self._building)

    @property
    def _top(self) -> float:
        levels = self._building.levels if self._building else ()
        return 1 + _BEARING * ("raft" in levels) + 0.08 * ("damper" in levels)

    def _fit(self, reach: float, half: float) -> None:
        corners = [
            _project(x, y, z) for x in (-reach, reach) for y in (-2.4 * _PLATE, self._top) for z in (-half, half)
        ]
        (left, *_, right), (top, *_, bottom) = (sorted(values) for values in zip(*corners, strict=True))
        room = QRectF(0, 1.7 * theme().em, self.width(), self.height() - self._foot - 1.9 * theme().em)
        self._scale = max(1.0, min(room.width() / (right - left), room.height() / (bottom - top)))
        self._origin = (
            room.width() / 2 - (left + right) * self._scale / 2,
            room.center().y() - (top + bottom) * self._scale / 2,
        )

    def _at(self, x: float, y: float, z: float) -> QPointF:
        across, down = _project(x, y, z)
        return QPointF(self._origin[0] + across * self._scale, self._origin[1] + down * self._scale)

    def _upright(self, x: float, z: float, *heights: float) -> list[QPointF]:
        """Points above one another, for the price of one."""
        across, down = _project(x, _EYE_HEIGHT - 1, z)
        left = self._origin[0] + across * self._scale
        top = self._origin[1]
        unit = down * self._scale
        return [QPointF(left, top + (_EYE_HEIGHT - y) * unit) for y in heights]

    def _draw_box(
        self, painter: QPainter, x: float, half: float, top: float, thick: float, z: tuple[float, float], fill: QColor
    ) -> None:
        edges = [self._upright(x + side * half, away, top, top - thick) for away in z for side in (-1, 1)]
        corners = [edge[end] for end in (0, 1) for edge in edges]
        for shade, face in ((135, (5, 7, 3, 1)), (115, (4, 5, 1, 0)), (100, (0, 1, 3, 2))):
            painter.setBrush(fill.darker(shade))
            painter.drawConvexPolygon([corners[i] for i in face])

    def _draw_table(self, painter: QPainter, x: float, reach: float) -> None:
        look = theme()
        deep = 0.75 * self._half + 0.05
        painter.setPen(Qt.PenStyle.NoPen)
        for z in (deep - 0.04, -deep):
            rail = QColor(look.tint(look.faint, 0.75))
            self._draw_box(painter, 0, reach + 0.1, -_PLATE, 0.5 * _PLATE, (z, z + 0.04), rail)
        self._draw_box(painter, x, reach, 0, _PLATE, (-deep, deep), QColor(look.tint(look.faint, 0.35)))

    def _draw_building(
        self, painter: QPainter, building: Building, x: float, pose: Pose | None, unit: float, ghost: bool
    ) -> None:
        look = theme()
        half = self._half
        levels = building.levels
        deep = 0.75 * half
        ink = QColor(look.predicted if ghost else getattr(look, self.ink))
        storeys = [height / sum(self._heights_m) for height in self._heights_m]
        rises = [_BEARING] * ("raft" in levels) + storeys + [0.08] * ("damper" in levels)
        tops = [0.0, *accumulate(rises)]
        thick = min(0.028, 0.2 * min(storeys))
        moved = [0.0] * len(levels) if pose is None else pose.displacement_m.tolist()
        places = [x, *(x + min(max(unit * each, -2.0), 2.0) for each in moved)]
        columns = QPen(ink, look.line * (1.0 if ghost else 1.6), c=Qt.PenCapStyle.FlatCap)
        if ghost:
            columns.setDashPattern([3, 2])
        slab = QColor(look.tint(ink.name(), 0.15 if ghost else 0.7))
        for i, level in enumerate(levels):
            below = places[i]
            above = places[i + 1]
            low = tops[i]
            high = tops[i + 1] - thick
            if level == "damper":
                painter.strokePath(
                    self._spring(below - 0.9 * half, above - 0.25 * half, low + 0.035), QPen(ink, look.line)
                )
                painter.setPen(QPen(ink, 1))
                self._draw_box(painter, above, 0.25 * half, low + 0.07, 0.06, (-0.3 * deep, 0.3 * deep), slab)
                continue
            corners = [(-half, deep), (half, deep), (-half, -deep), (half, -deep)]
            posts = [self._column(below + dx, above + dx, low, high, z) for dx, z in corners]
            stroke = QPen(ink, 0.035 * self._scale, c=Qt.PenCapStyle.FlatCap) if level == "raft" else columns
            painter.strokePath(posts[0], stroke)
            if level != "raft":
                band = 0 if pose is None else int(pose.bands[int(level.removeprefix("floor")) - 1])
                for one, other, shade in ((posts[2], posts[3], 100), (posts[3], posts[1], 120)):
                    wall = QPainterPath(one)
                    fill = QColor(BANDS[band]).darker(shade)
                    wall.connectPath(other.toReversed())
                    fill.setAlpha(85 if ghost else 205)
                    painter.fillPath(wall, fill)
            for post in posts[1:]:
                painter.strokePath(post, stroke)
            painter.setPen(QPen(ink, 1) if ghost else QPen(Qt.PenStyle.NoPen))
            self._draw_box(painter, above, half + 0.012, high + thick, thick, (-deep - 0.012, deep + 0.012), slab)

    def _column(self, below: float, above: float, low: float, high: float, z: float) -> QPainterPath:
        """Clamped at both ends, so upright at both."""
        third = (high - low) / 3
        foot, knee = self._upright(below, z, low, low + third)
        path = QPainterPath(foot)
        path.cubicTo(knee, *self._upright(above, z, high - third, high))
        return path

    def _spring(self, start: float, end: float, y: float) -> QPainterPath:
        path = QPainterPath(self._at(start, y - 0.035, 0))
        for turn in range(9):
            path.lineTo(self._at(start + (end - start) * turn / 8, y + 0.015 * (-1) ** turn * (0 < turn < 8), 0))
        return path

    def _draw_foot(self, painter: QPainter, building: Building) -> None:
        look = theme()
        line = 1.2 * look.em
        top = self.height() - self._foot + 0.1 * look.em
        width = min(self.width() - 4, 20 * look.em) / len(BANDS)
        left = (self.width() - width * len(BANDS)) / 2
        painter.setPen(QColor(look.ink))
        painter.setFont(look.font(SMALL))
        painter.drawText(QRectF(0, top, self.width(), line), _CENTRED, self.caption)
        painter.setPen(QColor(look.faint))
        painter.setFont(look.font(0.8))
        painter.drawText(QRectF(0, top + 3.2 * look.em, self.width(), line), _CENTRED, self.legend)
        for i, colour in enumerate(BANDS):
            painter.fillRect(QRectF(left + i * width, top + 1.5 * look.em, width, 0.6 * look.em), QColor(colour))
        for i, ratio in enumerate(building.drift_bands):
            box = QRectF(left + (i + 0.5) * width, top + 2.1 * look.em, width, line)
            painter.drawText(box, _CENTRED, f"{100 * ratio:g}")
