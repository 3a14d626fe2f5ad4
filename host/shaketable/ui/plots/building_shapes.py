"""The parts of a building's drawing: slabs, columns, walls and springs.

The projection is oblique. The front keeps its true shape, so any lean is drift, and all four
columns have one outline. Places are in pixels, with y downward.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPixmap

from shaketable.core.arrays import Array
from shaketable.ui.plots.strokes import LineStyle, coordinates, polygon, stroke
from shaketable.ui.widgets.theme import BANDS

DEPTH_SLOPE = 0.6  # of the edges that run away from the viewer
_UP_A_COLUMN = np.linspace(0, 1, 9)
_CLAMPED_COLUMN = _UP_A_COLUMN**2 * (3 - 2 * _UP_A_COLUMN)  # upright at both ends


@dataclass(frozen=True)
class Slab:
    """A flat box. ``depth`` is how far to the right its back lies. ``outline`` may be ""."""

    width: float
    depth: float
    thickness: float
    fill: str
    outline: str = ""

    def draw(self, painter: QPainter, x: float, y: float) -> None:
        """Draw it with the middle of its top front edge at a place."""
        self.draw_each(painter, [x], [y])

    def draw_each(self, painter: QPainter, xs: Sequence[float], ys: Sequence[float]) -> None:
        """Draw one at each of several places."""
        picture = _slab_picture(self, painter.device().devicePixelRatioF())
        left = self.width / 2 + 1
        above = DEPTH_SLOPE * self.depth + 1
        for x, y in zip(xs, ys, strict=True):
            painter.drawPixmap(QPointF(x - left, y - above), picture)


@lru_cache(64)
def _slab_picture(slab: Slab, pixel_ratio: float) -> QPixmap:
    rise = DEPTH_SLOPE * slab.depth
    picture = QPixmap(
        round(pixel_ratio * (slab.width + slab.depth + 3)),
        round(pixel_ratio * (slab.thickness + rise + 3)),
    )
    picture.setDevicePixelRatio(pixel_ratio)
    picture.fill(Qt.GlobalColor.transparent)
    left = QPointF(1, 1 + rise)
    right = left + QPointF(slab.width, 0)
    back = QPointF(slab.depth, -rise)
    down = QPointF(0, slab.thickness)
    faces = {
        100: [left, right, right + back, left + back],
        115: [left, right, right + down, left + down],
        135: [right, right + back, right + back + down, right + down],
    }
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(slab.outline), 1) if slab.outline else QPen(Qt.PenStyle.NoPen))
        for shade, corners in faces.items():
            painter.setBrush(QColor(slab.fill).darker(shade))
            painter.drawConvexPolygon(corners)
    return picture


def draw_storeys(
    painter: QPainter,
    x: Array,
    y: Array,
    slab: Slab,
    columns: LineStyle,
    bands: NDArray[np.intp] | None,
    opacity: int = 205,
) -> None:
    """Draw a stack of storeys.

    Args:
        painter: What to draw with.
        x: The middle of the base, and then of each floor.
        y: The top of each of those.
        slab: A floor.
        columns: The line of the columns.
        bands: The drift band that colours each storey's walls. None leaves the walls out.
        opacity: Of the walls, up to 255.
    """
    half = slab.width / 2 - columns.width / 2
    rise = DEPTH_SLOPE * slab.depth
    outlines = _outlines(tuple(y.tolist()), slab.thickness, slab.depth, half)
    outlines.lean(x)
    stroke(painter, [outlines.column.translated(slab.depth - half, -rise)], columns, steep=True)
    slab.draw_each(painter, x[1:].tolist(), y[1:].tolist())
    if bands is not None:
        _draw_walls(painter, outlines, bands.tolist(), opacity)
    corners = ((-half, 0.0), (half, 0.0), (half + slab.depth, -rise))
    stroke(painter, [outlines.column.translated(*corner) for corner in corners], columns, steep=True)


def _draw_walls(painter: QPainter, outlines: "_Outlines", bands: list[int], opacity: int) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # the columns cover the edges
    for shade, walls in ((100, outlines.fronts), (120, outlines.sides)):
        for band in set(bands):
            painter.setBrush(_wall_brush(band, shade, opacity))
            for wall, its_band in zip(walls, bands, strict=True):
                if its_band == band:
                    painter.drawPolygon(wall)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class _Outlines:
    """A column and each storey's walls. They are made once, and each frame only moves their points sideways."""

    def __init__(self, y: tuple[float, ...], thickness: float, depth: float, half: float) -> None:
        down = np.array(y[:-1])[:, None] + (np.diff(y) + thickness)[:, None] * _UP_A_COLUMN
        rise = DEPTH_SLOPE * depth
        self.column = polygon(np.zeros(down.size), down.ravel())
        self.fronts = [polygon(np.zeros(2 * len(each)), np.r_[each, each[::-1]]) for each in down]
        self.sides = [polygon(np.zeros(2 * len(each)), np.r_[each - rise, each[::-1]]) for each in down]
        self._column_x = coordinates(self.column)[0::2]
        self._walls_x = [coordinates(wall)[0::2] for wall in (*self.fronts, *self.sides)]
        self._up_and_down = np.r_[_CLAMPED_COLUMN, _CLAMPED_COLUMN[::-1]]
        self._offsets = np.repeat([[-half, half], [half + depth, half]], len(_UP_A_COLUMN), axis=1)

    def lean(self, x: Array) -> None:
        """Put the base and each floor at its place."""
        across = x[:-1, None] + (x[1:] - x[:-1])[:, None] * self._up_and_down
        self._column_x[:] = across[:, : len(_UP_A_COLUMN)].ravel()
        walls = (across + self._offsets[:, None]).reshape(len(self._walls_x), -1)
        for wall_x, values in zip(self._walls_x, walls, strict=True):
            wall_x[:] = values


_outlines = lru_cache(16)(_Outlines)


@lru_cache
def _wall_brush(band: int, shade: int, opacity: int) -> QBrush:
    colour = QColor(BANDS[band]).darker(shade)
    colour.setAlpha(opacity)
    return QBrush(colour)


def draw_brace(
    painter: QPainter, foot: tuple[float, float], head: tuple[float, float], line: LineStyle, absorbs: bool
) -> None:
    """Draw a diagonal. One that ``absorbs`` energy, in a dashpot or a friction joint, is thick in its middle."""
    x, y = np.linspace(foot, head, 6).T
    stroke(painter, [polygon(x[[0, -1]], y[[0, -1]])], line)
    if absorbs:
        painter.setPen(QPen(QColor(line.colour), 3 * line.width, c=Qt.PenCapStyle.FlatCap))
        painter.drawPolyline(polygon(x[2:4], y[2:4]))


def draw_spring(painter: QPainter, start_x: float, end_x: float, y: float, size: float, line: LineStyle) -> None:
    """Draw a level zigzag, ``size`` high, whose start is fixed on a post."""
    x = np.r_[start_x, np.linspace(start_x, end_x, 9)]
    zigzag = np.array([2.3, 0, -1, 1, -1, 1, -1, 1, -1, 0])
    stroke(painter, [polygon(x, y + size / 2 * zigzag)], line)


def draw_heap(painter: QPainter, x: float, y: float, storeys: Array, slab: Slab, columns: LineStyle) -> None:
    """Draw a building that has fallen to the left of its base at a place. ``storeys`` are their heights."""
    half = slab.width / 2
    for i, height in enumerate(storeys):
        top_x = x - 0.2 * height
        top_y = y - 1.5 * slab.thickness - 0.06 * height
        knee_y = y - 0.2 * height
        buckled = polygon([x, x + 0.2 * height, top_x], [y, knee_y, top_y + slab.thickness])
        stroke(painter, [buckled.translated(side * half, 0) for side in (-1, 1)], columns)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate(top_x, top_y)
        painter.rotate(-7 if i % 2 == 0 else 3)
        slab.draw(painter, 0, 0)
        painter.restore()
        x = top_x
        y = top_y
