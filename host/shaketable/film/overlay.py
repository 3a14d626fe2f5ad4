"""The tracked levels and the model's building, drawn on the tower's part of a frame."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.film.geometry import face_homography, project
from shaketable.film.marks import Marks
from shaketable.film.opencv import Picture, cv2
from shaketable.film.tracks import Patch, Tracks

Ink = tuple[int, int, int]  # blue, green and red

MEASURED: Ink = (233, 180, 86)
PREDICTED: Ink = (32, 160, 245)
_PAGE: Ink = (28, 22, 17)
_TEXT: Ink = (243, 238, 233)
_ROOM = (960, 640)  # for the picture
_LEAST_WIDTH = 480  # for the key
_LINE = 32  # the height of a line of text
_STRIP = 128
_FRACTION_BITS = 4  # lines are placed to a sixteenth of a pixel, or a small sway would jump


class Overlay:
    """Draws BGR pictures of one size, which show the tower's surroundings only as far as it sways.

    Args:
        marks: The film's marks.
        tracks: Their tracks.
        first: The tower in the first frame.
        excess_m: Frames by levels: how far to the right of each tracked level the model has it; NaN if nowhere.
            Drawn from the tracks in this way, the model moves with the table and with a hand-held camera.
    """

    def __init__(self, marks: Marks, tracks: Tracks, first: Patch, excess_m: Array) -> None:
        self._first = first
        self._levels_px = tracks.positions_px[:, : len(marks.levels)]
        self._at_first_px = np.array([marks.levels[name] for name in marks.names])
        moved_px = self._levels_px - self._at_first_px
        self.measured_px = _floor_ends(marks, np.zeros_like(excess_m)) + moved_px[:, :, None]
        self.predicted_px = _floor_ends(marks, excess_m) + moved_px[:, :, None]
        self._has_model = bool(np.isfinite(excess_m).any())
        moves = np.nan_to_num(moved_px).reshape(-1, 2)
        corner = np.array([first.left, first.top])
        self._low = np.floor(corner + moves.min(axis=0))
        self._high = np.ceil(corner + first.picture.shape[1::-1] + moves.max(axis=0))
        self._scale = float(np.min(_ROOM / (self._high - self._low)))
        width, height = self._scale * (self._high - self._low)
        self._size = (2 * round(max(width, _LEAST_WIDTH) / 2), 2 * round(height / 2))  # the encoder wants even sides
        self._shift = np.array([(self._size[0] - width) / 2, 0]) - self._scale * self._low

    def cut(self, picture: Picture, frame: int) -> Patch:
        """The part of a whole BGR frame that is shown."""
        (left, top), (right, bottom) = np.maximum([self._low, self._high], 0).astype(int).tolist()
        return Patch(picture[top:bottom, left:right, ::-1], left, top, frame)

    def bent(self, frame: int) -> Patch:
        """In place of a frame that is not kept: the first, with each row moved as the levels around it have."""
        first = self._first
        seen = np.isfinite(self._levels_px[frame, :, 0])
        if not seen.any():
            return Patch(first.picture, first.left, first.top, frame)
        rows = self._at_first_px[seen, 1][::-1]
        moved = (self._levels_px[frame] - self._at_first_px)[seen][::-1]
        x, y = np.arange(self._low[0], self._high[0]), np.arange(self._low[1], self._high[1])
        from_x = x - first.left - np.interp(y, rows, moved[:, 0])[:, None]
        from_y = np.broadcast_to((y - first.top - np.interp(y, rows, moved[:, 1]))[:, None], from_x.shape)
        maps = from_x.astype(np.float32), from_y.astype(np.float32)
        picture = cv2.remap(first.picture, *maps, cv2.INTER_LINEAR, borderValue=_PAGE[::-1])
        return Patch(np.asarray(picture, np.uint8), int(x[0]), int(y[0]), frame)

    def draw(self, patch: Patch, words: str) -> Picture:
        """A patch with the lines of its frame, and under it their key and a line of ASCII."""
        offset = self._scale * np.array([patch.left, patch.top]) + self._shift
        matrix = np.column_stack([self._scale * np.eye(2), offset])
        source = np.ascontiguousarray(patch.picture[..., ::-1])
        picture = np.asarray(cv2.warpAffine(source, matrix, self._size, borderValue=_PAGE), np.uint8)
        measured, predicted = (
            self._scale * each[patch.frame] + self._shift for each in (self.measured_px, self.predicted_px)
        )
        _draw_building(picture, measured, MEASURED, 6)
        _draw_building(picture, predicted, PREDICTED, 3)
        for place in self._scale * self._levels_px[patch.frame] + self._shift:
            if np.isfinite(place).all():
                for ink, thickness in ((_PAGE, 5), (MEASURED, 2)):
                    centre = _fixed_point(place).tolist()
                    cv2.circle(picture, centre, 9 << _FRACTION_BITS, ink, thickness, cv2.LINE_AA, _FRACTION_BITS)
        key = self._band(2 * _LINE)
        _write(key, "Tracked", (12, 0), MEASURED)
        _write(key, "Predicted" if self._has_model else "", (150, 0), PREDICTED)
        _write(key, words, (12, 1), _TEXT)
        return np.vstack([picture, key])

    def strip(self, name: str, measured: Array, predicted: Array, done: float) -> Picture:
        """Two traces to go under a picture, with a line at the fraction ``done``."""
        strip = self._band(_STRIP)
        width = self._size[0]
        most = np.nanmax(np.abs([measured, predicted])) or 1.0
        for values, ink, thickness in ((measured, MEASURED, 2), (predicted, PREDICTED, 1)):
            down = _LINE + (_STRIP - _LINE - 6) * (1 - values / most) / 2
            _draw_line(strip, np.column_stack([np.linspace(0, width, len(values)), down]), ink, thickness)
        _draw_line(strip, np.array([[done * width, _LINE], [done * width, _STRIP]]), _TEXT, 1)
        _write(strip, name, (12, 0), _TEXT)
        return strip

    def _band(self, height: int) -> Picture:
        return np.full((height, self._size[0], 3), _PAGE, np.uint8)


def as_png(picture: Picture) -> bytes:
    """A BGR picture as a file's bytes."""
    return cv2.imencode(".png", picture)[1].tobytes()


def _floor_ends(marks: Marks, aside_m: Array) -> Array:
    """Frames by levels by left and right by x and y: each floor of the first frame, moved along itself."""
    face = face_homography(marks)
    middles = project(face, np.array([marks.levels[name] for name in marks.names]))
    ends = np.repeat(middles[:, None], 2, axis=1)
    if marks.width_mm is not None:
        ends[..., 0] = [0, marks.width_mm / 1000]
    return project(np.linalg.inv(face).astype(float), ends + aside_m[..., None, None] * [1, 0])


def _draw_building(picture: Picture, ends: Array, ink: Ink, thickness: int) -> None:
    columns = [np.array([lower[side], upper[side]]) for lower, upper in pairwise(ends) for side in (0, 1)]
    for line in (*ends, *columns):
        _draw_line(picture, line, ink, thickness)


def _draw_line(picture: Picture, points: Array, ink: Ink, thickness: int) -> None:
    if np.isfinite(points).all():
        cv2.polylines(picture, [_fixed_point(points)], False, ink, thickness, cv2.LINE_AA, _FRACTION_BITS)


def _fixed_point(points: Array) -> NDArray[np.int32]:
    return np.asarray(np.clip(points * 2**_FRACTION_BITS, -(2**24), 2**24).round(), np.int32)


def _write(picture: Picture, words: str, place: tuple[int, int], ink: Ink) -> None:
    """``place`` is the distance from the left, and the line's number."""
    cv2.putText(picture, words, (place[0], _LINE * place[1] + 25), cv2.FONT_HERSHEY_SIMPLEX, 0.8, ink, 2, cv2.LINE_AA)
