"""The marks of a film while they are being clicked."""

import math
from collections.abc import Iterator

import numpy as np

from shaketable.core.levels import TABLE, Level
from shaketable.film.geometry import project
from shaketable.film.marks import Marks, Point
from shaketable.film.opencv import cv2

CORNERS, LEVELS, WALL, BESIDE, ROOF = "corners", "levels", "background", "still", "roof"
_WANTED = {CORNERS: 4, WALL: 4, BESIDE: 2, ROOF: 1}
_PROMPTS = {
    CORNERS: "Click the four corners of the tower's face",
    WALL: "Click four fixed things on the wall, well apart and around the tower",
    BESIDE: "Click two fixed things beside the table, as near to you as the tower's face",
    ROOF: "Click a pattern on the roof of a tower that was plucked, with its foot still",
}
_UNIT_FACE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


class Marking:
    """Points by kind. The levels are spread over the face once it has four corners, until one of them is dragged."""

    def __init__(self) -> None:
        self.points: dict[str, list[Point]] = {kind: [] for kind in (LEVELS, *_WANTED)}
        self.names: list[str] = []
        self.one_click = self.hand_held = False
        self._storeys = 1
        self._with_table = True
        self._dragged = False

    @property
    def kinds(self) -> tuple[str, ...]:
        """Those that are in use, in the order in which they are asked for."""
        tower = (ROOF,) if self.one_click else (CORNERS, LEVELS)
        fixed = (WALL,) if self.one_click else (WALL, BESIDE)
        return (*tower, *fixed) if self.hand_held else tower

    @property
    def wanted(self) -> str | None:
        """The kind that the next click adds."""
        return next((kind for kind in self.kinds if len(self.points[kind]) < _WANTED.get(kind, 0)), None)

    @property
    def prompt(self) -> str:
        """What to do next."""
        if (kind := self.wanted) is None:
            last = "" if self.one_click else "Drag each level on to a pattern on its floor's edge, and type the size. "
            return f"{last}Any mark can be dragged; a right click removes it."
        return _PROMPTS[kind] + ("." if kind == ROOF else f" ({len(self.points[kind])} of {_WANTED[kind]}).")

    def shown(self) -> Iterator[tuple[str, int, Point]]:
        """Each mark that is in use, with its kind and its number in that."""
        return ((kind, index, point) for kind in self.kinds for index, point in enumerate(self.points[kind]))

    def take(self, marks: Marks) -> None:
        """Start from marks that were made before."""
        self.one_click = marks.corners is None
        self.hand_held = bool(marks.still or marks.background)
        self.points |= {WALL: list(marks.background), BESIDE: list(marks.still)}
        levels = [marks.levels[name] for name in marks.names]
        if marks.corners is None:
            self.points[ROOF] = levels[-1:]
        else:
            self.points |= {CORNERS: list(marks.corners), LEVELS: levels}
            self.names = list(marks.names)
            self._dragged = True

    def set_levels(self, storeys: int, with_table: bool) -> None:
        """Say which levels there are. They are spread again."""
        self._storeys, self._with_table = storeys, with_table
        self._dragged = False
        self._spread()

    def add(self, point: Point) -> None:
        """Take a click where there is no mark."""
        if (kind := self.wanted) is not None:
            self.points[kind].append(point)
            self._spread()
        elif self.one_click:
            self.points[ROOF] = [point]

    def move(self, kind: str, index: int, point: Point) -> None:
        """Drag a mark."""
        self.points[kind][index] = point
        self._dragged |= kind == LEVELS
        self._spread()

    def remove(self, kind: str, index: int) -> None:
        """Take a mark away. A level without one is not measured."""
        del self.points[kind][index]
        if kind == LEVELS:
            del self.names[index]
            self._dragged = bool(self.names)
        self._spread()

    def clear(self) -> None:
        """Take all marks away."""
        self.points = {kind: [] for kind in self.points}
        self.set_levels(self._storeys, self._with_table)

    @property
    def face(self) -> list[Point]:
        """The corners anticlockwise from the bottom left, in whatever order they were clicked."""
        corners = self.points[CORNERS]
        if len(corners) < _WANTED[CORNERS]:
            return corners
        x, y = np.mean(corners, axis=0)
        around = sorted(corners, key=lambda corner: math.atan2(y - corner[1], corner[0] - x))
        turns = [around[first:] + around[:first] for first in range(4)]
        return max(turns, key=lambda turn: math.cos(math.atan2(turn[1][1] - turn[0][1], turn[1][0] - turn[0][0])))

    def fields(self) -> dict[str, object]:
        """The points, as `Marks` takes them."""
        fixed: dict[str, object] = {kind: self.points[kind] for kind in (WALL, BESIDE) if kind in self.kinds}
        if self.one_click:
            return fixed | {LEVELS: {ROOF: self.points[ROOF][0]}}
        return fixed | {CORNERS: self.face, LEVELS: dict(zip(self.names, self.points[LEVELS], strict=True))}

    def _spread(self) -> None:
        if self._dragged:
            return
        self.names, self.points[LEVELS] = [], []
        if len(self.face) < _WANTED[CORNERS]:
            return
        floors = range(0 if self._with_table else 1, self._storeys + 1)
        matrix = np.asarray(cv2.getPerspectiveTransform(_UNIT_FACE, np.array(self.face, np.float32)), float)
        with np.errstate(all="ignore"):  # corners in one line span no face
            places = project(matrix, np.array([[0.5, floor / self._storeys] for floor in floors]))
        if np.isfinite(places).all():
            self.names = [str(Level.of_floor(floor) if floor else TABLE) for floor in floors]
            self.points[LEVELS] = [(x, y) for x, y in places.round(1).tolist()]
