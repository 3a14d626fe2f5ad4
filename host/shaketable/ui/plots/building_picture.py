"""The building on its table, with the prediction as a ghost beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from shaketable.analysis.run_traces import Pose
from shaketable.core.arrays import Array
from shaketable.core.levels import DAMPER, RAFT
from shaketable.rig.building import Building
from shaketable.rig.parts import BraceSpec
from shaketable.ui.plots.building_shapes import DEPTH_SLOPE, Slab, draw_brace, draw_heap, draw_spring, draw_storeys
from shaketable.ui.plots.strokes import LineStyle
from shaketable.ui.widgets.theme import BANDS, SMALL, theme

# Lengths of the drawing, as fractions of the building's height
_PLATE = 0.04
_BEARING = 0.07
_DAMPER = 0.08
_VIRTUAL_STOREY = 0.2
_MOST_VIRTUAL = 0.45
_USUAL_SWAY = 0.15
_MOST_SWAY = 0.5
_FACTORS = (0.001, 0.01, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100)
_CENTRED = Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True)
class _Scene:
    """Where things stand in the widget, in pixels."""

    height: float  # of the building
    middle: float
    table_y: float
    places: tuple[float, ...]  # of each building, from the middle
    width: float  # of a floor
    depth: float
    moving: QRect  # all that a pose changes
    storeys: Array  # their heights
    floors_y: Array  # of the base, and then of each floor
    materials: tuple[tuple[Slab, LineStyle], ...]  # a floor and the columns, of the building and of its ghost


class BuildingPicture(QWidget):
    """One building, or a measured and a predicted one, to the proportions of its storeys.

    Args:
        *names: One for each building on the table. The second is the ghost.
        large: Heavier lines and larger type, to be read from the back of a room.

    Attributes:
        caption: The line under the drawing.
        legend: What the colours mean.
        ink: The theme's colour for the first building.
        exaggeration: How many times larger than life the motion is drawn.
    """

    def __init__(self, *names: str, large: bool = False) -> None:
        super().__init__()
        self.names = names
        self.caption = ""
        self.legend = "Peak drift, % of storey height"
        self.ink = "measured"
        self.exaggeration: float = 1
        self.fallen = False
        self._size = 1.5 if large else 1.0
        self._building: Building | None = None
        self._levels: tuple[str, ...] = ()
        self._braces: Sequence[BraceSpec] = ()
        self._height_m = 1.0
        self._storeys = np.ones(1)
        self._room = _USUAL_SWAY
        self._table_m = 0.0
        self._virtual_m = np.zeros(0)  # the ground, and each virtual mass below the one that the table plays
        self._poses: Sequence[Pose] = ()
        self._scene: _Scene | None = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(150, 150)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def set_building(self, building: Building) -> None:
        """Show a building at rest."""
        if building is not self._building:
            self._building = building
            self._levels = building.levels
            self._braces = building.braces or ()
            self._height_m = sum(building.heights_m)
            self._storeys = np.array(building.heights_m) / self._height_m
            self.restyle()
        self.set_fallen(False)
        self.set_poses(())

    def set_names(self, *names: str) -> None:
        """Change how many buildings stand on the table, and their names."""
        if names != self.names:
            self.names = names
            self.restyle()

    def set_virtual(self, masses: int) -> None:
        """Stand the table on a hybrid test's virtual part of so many masses, or with 0 on its rail."""
        if masses != len(self._virtual_m):
            self._virtual_m = np.zeros(masses)
            self.restyle()

    def set_fallen(self, fallen: bool) -> None:
        """Draw the first building as a heap, or standing."""
        if fallen != self.fallen:
            self.fallen = fallen
            self.restyle()

    def scale_for_sway(self, sway_m: float) -> None:
        """Make room for this much sway: exaggerate a small one, and stand back from a large one."""
        fraction = max(sway_m, 1e-9) / self._height_m
        most = max(_USUAL_SWAY / fraction, min(1.0, _MOST_SWAY / fraction))
        self.exaggeration = max((each for each in _FACTORS if each <= most), default=_FACTORS[0])
        self._room = min(max(_USUAL_SWAY, self.exaggeration * fraction), _MOST_SWAY)
        if self.exaggeration > 1:
            self.caption = f"Motion exaggerated ×{self.exaggeration}"
        elif self.exaggeration < 1:
            self.caption = f"Motion reduced to 1/{1 / self.exaggeration:.0f}"
        else:
            self.caption = "Motion true to scale"
        self.restyle()

    def set_poses(self, poses: Sequence[Pose], table_m: float = 0.0, virtual_m: Array | None = None) -> None:
        """Show each building in a pose, on a table at ``table_m``. Nothing is ever cut off.

        ``virtual_m`` holds the places of the ground and of the virtual masses, of which the table stands for the top.
        """
        self._poses = poses[: len(self.names)]
        self._table_m = table_m
        self._virtual_m = np.zeros_like(self._virtual_m) if virtual_m is None else virtual_m[:-1]
        reaches_m = [abs(table_m), *np.abs(self._virtual_m).tolist()]
        for pose in self._poses[1:] if self.fallen else self._poses:
            reaches_m.append(float(np.abs(pose.displacement_m + table_m).max()))
        if max(reaches_m) * self.exaggeration > 1.001 * self._room * self._height_m:
            self.scale_for_sway(1.25 * max(reaches_m))
        if self._scene is not None:
            self.update(self._scene.moving)

    def restyle(self) -> None:
        """Lay the drawing out again."""
        self._scene = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme().card))
            if self._building is None:
                return
            scene = self._scene = self._scene or self._lay_out()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pixels_per_m = scene.height * self.exaggeration / self._height_m
            table_x = scene.middle + self._table_m * pixels_per_m
            if len(self._virtual_m):
                self._draw_virtual(painter, scene, table_x, pixels_per_m)
            self._draw_table(painter, scene, table_x)
            for i, place in enumerate(scene.places):
                self._draw_building(painter, scene, i, table_x + place, pixels_per_m)
            if not scene.moving.contains(event.rect()):
                self._draw_names(painter, scene)
                if len(self._virtual_m):
                    self._draw_virtual_name(painter, scene)
                self._draw_foot(painter, self._building)

    @property
    def _em(self) -> float:
        return self._size * theme().em

    @property
    def _foot(self) -> float:
        has_key = self._building is not None and self._building.has_heights
        return 1.3 * self._em + (3.2 * theme().em if has_key else 0)

    def _lay_out(self) -> _Scene:
        width = min(0.42, max(0.2, 1.1 / len(self._storeys)))
        depth = 0.25 * width
        room = _MOST_SWAY if self.fallen else self._room
        apart = width + depth + max(0.1, 0.8 * self._room)
        places = [0.0] if len(self.names) < 2 else [-apart / 2, apart / 2]
        across = 2 * (places[-1] + room + 0.06) + width + 1.4 * depth
        above = 1 + DEPTH_SLOPE * depth
        above += _BEARING if RAFT in self._levels else 0
        above += _DAMPER if DAMPER in self._levels else 0
        below = 1.8 * _PLATE + 0.2 * DEPTH_SLOPE * depth
        names_height = 1.6 * self._em
        free_height = self.height() - self._foot - names_height - 6
        if len(self._virtual_m):
            below += self._virtual_height
            free_height -= 1.5 * self._em
        height = max(1.0, min(self.width() / across, free_height / (above + below)))
        top = names_height + (free_height - height * (above + below)) / 2
        moving = QRectF((self.width() - across * height) / 2, top, across * height, height * (above + below) + 5)
        table_y = top + 2 + above * height
        base_y = table_y - (_BEARING * height if RAFT in self._levels else 0)
        storeys = self._storeys * height
        floor = Slab(width * height, depth * height, min(0.028 * height, 0.2 * float(storeys.min())), "")
        return _Scene(
            height=height,
            middle=(self.width() - depth * height) / 2,
            table_y=table_y,
            places=tuple(place * height for place in places),
            width=width * height,
            depth=depth * height,
            moving=moving.toAlignedRect(),
            storeys=storeys,
            floors_y=base_y - np.concatenate([[0.0], np.cumsum(storeys)]),
            materials=self._materials(floor),
        )

    def _materials(self, floor: Slab) -> tuple[tuple[Slab, LineStyle], ...]:
        look = theme()
        ink = getattr(look, self.ink)
        line = self._size * look.line
        ghost_floor = replace(floor, fill=look.tint(look.predicted, 0.15), outline=look.predicted)
        return (
            (replace(floor, fill=look.tint(ink, 0.7)), LineStyle(ink, 1.6 * line)),
            (ghost_floor, LineStyle(look.predicted, line, (3.0, 2.0))),
        )

    def _draw_table(self, painter: QPainter, scene: _Scene, table_x: float) -> None:
        look = theme()
        thickness = _PLATE * scene.height
        width = 2 * scene.places[-1] + scene.width + 0.1 * scene.height
        forward = 0.2 * scene.depth  # the plate stands out in front of the buildings
        top = scene.table_y + DEPTH_SLOPE * forward
        rail_width = width + 2 * _USUAL_SWAY * scene.height
        rail = Slab(rail_width, 0.15 * scene.depth, 0.5 * thickness, look.tint(look.faint, 0.75))
        if not len(self._virtual_m):
            rail.draw(painter, scene.middle, top + thickness)
        plate = Slab(width, scene.depth + 2 * forward, thickness, look.tint(look.faint, 0.35))
        plate.draw(painter, table_x - forward, top)

    @property
    def _virtual_height(self) -> float:
        return min(_MOST_VIRTUAL, _VIRTUAL_STOREY * len(self._virtual_m))

    def _draw_virtual(self, painter: QPainter, scene: _Scene, table_x: float, pixels_per_m: float) -> None:
        """In outline and dotted, since none of it is there."""
        look = theme()
        width = 2 * scene.places[-1] + scene.width
        top = scene.table_y + 0.2 * DEPTH_SLOPE * scene.depth
        across = np.append(scene.middle + self._virtual_m * pixels_per_m, table_x)
        down = np.linspace(top + (_PLATE + self._virtual_height) * scene.height, top, len(across))
        thickness = min(0.028 * scene.height, 0.2 * (down[0] - down[1]))
        ground = Slab(width + 0.15 * scene.height, scene.depth, 0.02 * scene.height, look.tint(look.good, 0.45))
        ground.draw(painter, across[0], down[0])
        slab = Slab(width, scene.depth, thickness, look.tint(look.good, 0.1), look.good)
        draw_storeys(painter, across, down, slab, LineStyle(look.good, self._size * look.line, (1.0, 2.0)), None)

    def _draw_building(self, painter: QPainter, scene: _Scene, which: int, x: float, pixels_per_m: float) -> None:
        look = theme()
        ghost = which > 0
        storeys = scene.storeys
        slab, columns = scene.materials[which]
        ink = columns.colour
        if self.fallen and not ghost:
            draw_heap(painter, x, scene.table_y, storeys, slab, columns)
            return

        pose = self._poses[which] if which < len(self._poses) else None
        moved = np.zeros(len(self._levels)) if pose is None else pose.displacement_m * pixels_per_m
        across = x + np.concatenate([[0.0], moved])
        down = scene.floors_y
        if RAFT in self._levels:
            bearings = LineStyle(ink, round(0.025 * scene.height) + 1)
            draw_storeys(painter, across[:2], np.array([scene.table_y, down[0]]), slab, bearings, None)
            across = across[1:]
        bands = np.zeros(len(storeys), np.intp) if pose is None else pose.bands
        draw_storeys(painter, across[: len(down)], down, slab, columns, bands, 85 if ghost else 205)
        for brace in self._braces:
            foot = (across[brace.storey - 1] - scene.width / 2, down[brace.storey - 1])
            head = (across[brace.storey] + scene.width / 2, down[brace.storey] + slab.thickness)
            draw_brace(painter, foot, head, columns, absorbs=bool(brace.damping_n_s_per_m or brace.slip_n))
        if DAMPER in self._levels:
            size = 0.75 * _DAMPER * scene.height
            mass = Slab(0.25 * scene.width, 0.3 * scene.depth, size, slab.fill, ink)
            back = 0.35 * scene.depth
            top = down[-1] - size - DEPTH_SLOPE * back
            post_x = across[-2] + back - 0.45 * scene.width
            mass_x = across[-1] + back
            spring = LineStyle(ink, look.line)
            draw_spring(painter, post_x, mass_x - mass.width / 2, top + size / 2, 0.4 * size, spring)
            mass.draw(painter, mass_x, top)

    def _draw_names(self, painter: QPainter, scene: _Scene) -> None:
        look = theme()
        painter.setFont(look.font(0.93 * self._size, bold=True))
        top = scene.moving.top() - 1.5 * self._em
        inks = (getattr(look, self.ink), look.predicted)
        for name, place, ink in zip(self.names, scene.places, inks, strict=False):
            clear = np.sign(place) * max(abs(place), 2.9 * self._em)  # of the other's name
            middle = self.width() / 2 + clear
            painter.setPen(QColor(ink))
            painter.drawText(QRectF(middle - self.width(), top, 2 * self.width(), 1.5 * self._em), _CENTRED, name)

    def _draw_virtual_name(self, painter: QPainter, scene: _Scene) -> None:
        look = theme()
        painter.setFont(look.font(0.93 * self._size, bold=True))
        painter.setPen(QColor(look.good))
        box = QRectF(0, scene.moving.bottom(), self.width(), 1.5 * self._em)
        painter.drawText(box, _CENTRED, "Virtual, below the table")

    def _draw_foot(self, painter: QPainter, building: Building) -> None:
        look = theme()
        top = self.height() - self._foot
        painter.setPen(QColor(look.danger if self.fallen else look.ink))
        painter.setFont(look.font(SMALL * self._size))
        caption = "It fell. The heap is only a sketch" if self.fallen else self.caption
        painter.drawText(QRectF(0, top, self.width(), 1.3 * self._em), _CENTRED, caption)
        if not building.has_heights:  # so the colours stand for nothing
            return
        top += 1.3 * self._em
        width = min(self.width() - 4, 20 * look.em) / len(BANDS)
        left = (self.width() - width * len(BANDS)) / 2
        for i, colour in enumerate(BANDS):
            painter.fillRect(QRectF(left + i * width, top + 0.2 * look.em, width, 0.6 * look.em), QColor(colour))
        painter.setPen(QColor(look.faint))
        painter.setFont(look.font(0.8))
        for i, ratio in enumerate(building.drift_bands):
            box = QRectF(left + (i + 0.5) * width, top + 0.8 * look.em, width, 1.2 * look.em)
            painter.drawText(box, _CENTRED, f"{100 * ratio:g}")
        painter.drawText(QRectF(0, top + 1.9 * look.em, self.width(), 1.2 * look.em), _CENTRED, self.legend)
