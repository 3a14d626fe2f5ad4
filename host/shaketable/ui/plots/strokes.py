"""The kinds of line that plots and drawings use, and a quick way to draw them.

Qt strokes a wide antialiased line about fifteen times slower than a hairline. So a wide line is
drawn as a few hairlines side by side.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr

from shaketable.core.arrays import Array
from shaketable.ui.widgets.theme import Theme, theme

_THIN = 1.5  # pixels; two hairlines on a diagonal are enough for less
_PURPLE = "#cc79a7"  # Okabe and Ito's, which shows in both themes


@dataclass(frozen=True)
class LineStyle:
    """A colour, a width in pixels, and the lengths of dash and gap in widths; none for a solid line."""

    colour: str
    width: float
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Ink:
    """A line in any theme: the name of a colour, a width in the theme's lines, and dashes as in `LineStyle`."""

    colour: str
    width: float = 1.0
    dashes: tuple[float, ...] = ()
    opacity: float = 1.0


Kind = str | Ink  # a name is one of the kinds below

# Measured is thick and solid, and predicted is thinner and dashed, so that colour is not all that tells them apart.
_KINDS = {
    "measured": Ink("measured", 1.25),
    "predicted": Ink("predicted", 0.8, (4.0, 3.0)),
    "alone": Ink("predicted"),  # a prediction with no measurement to tell it from
    "model": Ink("predicted", 1.0, (4.0, 4.0)),
    "table": Ink("faint", 0.6),
    "second": Ink("ink", 0.7, (5.0, 2.0)),
    "other": Ink("good", 1.0, (1.0, 1.5)),
    "mark": Ink("faint", 0.6, (2.0, 3.0)),
    "cursor": Ink("ink"),
}


def line_style(kind: Kind, weight: float = 1.0) -> LineStyle:
    """A kind of line in the theme in use, ``weight`` times as wide as usual."""
    return _line_style(kind, weight, theme())


@cache
def _line_style(kind: Kind, weight: float, look: Theme) -> LineStyle:
    ink = _KINDS[kind] if isinstance(kind, str) else kind
    later_series = {"third": look.good, "fourth": _PURPLE, "fifth": look.warning, "sixth": look.faint}
    colour = QColor(later_series.get(ink.colour) or getattr(look, ink.colour))
    colour.setAlphaF(ink.opacity)
    return LineStyle(colour.name(QColor.NameFormat.HexArgb), max(1.0, weight * ink.width * look.line), ink.dashes)


def pen(kind: Kind, weight: float = 1.0) -> QPen:
    """A kind of line as an ordinary pen, for a few short strokes."""
    style = line_style(kind, weight)
    width = style.width * QGuiApplication.primaryScreen().devicePixelRatio()
    made = QPen(QColor(style.colour), width, c=Qt.PenCapStyle.FlatCap)
    made.setCosmetic(True)  # its width is in the screen's own pixels, whatever the plot's scale
    if style.dashes:
        made.setDashPattern(list(style.dashes))
    return made


def polygon(x: Array | Sequence[float], y: Array | Sequence[float]) -> QPolygonF:
    """At least one point, from two arrays, without a Python object for each."""
    points = QPolygonF()
    points.resize(len(x))
    memory = coordinates(points)
    memory[0::2] = x
    memory[1::2] = y
    return points


def coordinates(points: QPolygonF) -> Array:
    """A polygon's own memory, as x, y, x, y… It is valid while the polygon lives and keeps its size."""
    pointer: Any = VoidPtr  # its stub lacks the size, the flag for writing, and the buffer
    return np.frombuffer(pointer(points.data(), 16 * points.size(), True))


def stroke(painter: QPainter, lines: Sequence[QPolygonF], style: LineStyle, steep: bool = False) -> None:
    """Draw polylines. ``steep`` promises that they are near upright, which halves the work."""
    hairline, shifts = _hairlines(style, painter.device().devicePixelRatioF(), steep)
    painter.setPen(hairline)
    for shift in shifts[:-1]:
        painter.translate(shift)
        for line in lines:
            painter.drawPolyline(line)
    painter.translate(shifts[-1])


@cache
def _hairlines(style: LineStyle, pixel_ratio: float, steep: bool) -> tuple[QPen, list[QPointF]]:
    """The pen, the step from each hairline to the next, and last the step back to the start."""
    width = style.width * pixel_ratio
    hairline = QPen(QColor(style.colour), 0, c=Qt.PenCapStyle.FlatCap)
    if style.dashes:
        overlap = 0.0 if steep else width - 1  # by which the shifted copies lengthen a dash
        pattern = np.multiply(style.dashes, width) + np.resize([-overlap, overlap], len(style.dashes))
        hairline.setDashPattern(pattern.clip(min=1.0).tolist())
    across = np.linspace(-(width - 1) / 2, (width - 1) / 2, math.ceil(width)) / pixel_ratio
    offsets = [(each, 0.0) for each in across]
    if width < _THIN and not steep:
        offsets = [(each, each) for each in across]
    elif not steep:
        offsets += [(0.0, each) for each in across if abs(each) > 1e-9]
    steps = np.diff([(0.0, 0.0), *offsets, (0.0, 0.0)], axis=0)
    return hairline, [QPointF(x, y) for x, y in steps]
