"""One pass through a film, which leaves the pixel track of every mark."""

import math
from collections.abc import Callable
from contextlib import closing
from threading import Event
from typing import cast

import numpy as np

from shaketable.core.errors import InputError, Stopped
from shaketable.film.decoding import Film
from shaketable.film.geometry import floor_slope
from shaketable.film.marks import Marks
from shaketable.film.opencv import Picture, cv2
from shaketable.film.patch import Shape, contrast
from shaketable.film.target import Target
from shaketable.film.tracks import State, Tracks

WORKING_SIDE_PX = 1920  # larger pictures are shrunk: compression, not the pixel, sets the noise
GOOD_CONTRAST = 3.0  # grey levels a pixel: about ten times a blank wall's
MIN_CONTRAST = 0.8  # below this there is only noise to follow
MIN_HALF_PX = 3  # smoothing leaves no detail in a smaller patch
FLOOR_HALF_HEIGHT = 0.04  # of a storey: a patch taller than its floor locks on to the wall
FLOOR_HALF_WIDTHS = (0.2, 0.55)  # of the face; the second takes in the ends of a floor that is plain
CLICK_SHAPES = ((0.03, 0.006), (0.03, 0.03), (0.06, 0.06))  # of the picture's long side: a floor, a marker, a ball
FIXED_HALVES = (0.014, 0.035)  # of the picture's long side
SWAY_REACH = 0.07  # of the long side in one frame: 80 mm at 720p, which is 80 mm of sway at 5 Hz and 30 frames/s
SHAKE_REACH = 0.015  # likewise, for a hand that holds the camera and for a floor that starts to fall

Progress = Callable[[float], None]


def track(film: Film, marks: Marks, progress: Progress | None = None, cancel: Event | None = None) -> Tracks:
    """Track every mark. After each frame ``progress`` gets the fraction done, and ``cancel`` is looked at."""
    shrink = math.ceil(max(film.width, film.height) / WORKING_SIDE_PX)
    end_s = min(marks.end_s or math.inf, film.duration_s)
    levels = len(marks.levels)
    targets: list[Target] = []
    stamps_s, shifts_px, states = [], [], []
    camera_px, step_px = np.zeros(2), np.zeros(2)  # the whole picture's shift, and its last change
    with closing(film.frames(marks.start_s, marks.end_s, grey=True)) as frames:
        for stamp_s, picture in frames:
            if cancel is not None and cancel.is_set():
                raise Stopped("Tracking was cancelled.")
            grey = _shrunk(picture, shrink)
            targets = targets or _targets(film, marks, grey, shrink)
            fixed = [target.follow(grey, camera_px + step_px) for target in targets[levels:]]
            if seen := [shift for state, shift in fixed if state == State.SEEN]:
                step_px = np.mean(seen, axis=0) - camera_px
                camera_px = camera_px + step_px
            else:
                step_px = np.zeros(2)
            found = [target.follow(grey, camera_px) for target in targets[:levels]] + fixed
            stamps_s.append(stamp_s)
            states.append(np.array([state for state, _ in found], np.uint8))
            shifts_px.append(np.array([shift for _, shift in found]))
            if progress:
                progress(min((stamp_s - stamps_s[0]) / (end_s - stamps_s[0]), 1) if end_s > stamps_s[0] else 0)
    if progress:
        progress(1)
    names, points = zip(*marks.points, strict=True)
    return Tracks(names, np.array(stamps_s), np.array(points) + shrink * np.array(shifts_px), np.array(states))


def _shrunk(grey: Picture, shrink: int) -> Picture:
    if shrink == 1:
        return grey
    return cast(Picture, cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA))


def _targets(film: Film, marks: Marks, grey: Picture, shrink: int) -> list[Target]:
    side_px = max(grey.shape)
    sway, shake = math.ceil(SWAY_REACH * side_px), math.ceil(SHAKE_REACH * side_px)
    targets = []
    for index, (name, point) in enumerate(marks.points):
        if not (0 <= point[0] < film.width and 0 <= point[1] < film.height):
            problem = f"the mark of {name} is outside the picture, which is {film.width} by {film.height} pixels."
            raise InputError(problem, "Check that the marks belong to this film.", film.path)
        centre = np.round(np.array(point) / shrink)
        if index >= len(marks.levels):
            halves, slope, reach = [(half * side_px,) * 2 for half in FIXED_HALVES], 0.0, (shake, shake)
        else:
            halves, slope = _level_halves(marks, side_px, shrink), floor_slope(marks, point)
            reach = (sway, shake if marks.corners or len(marks.levels) > 1 else sway // 2)  # a pendulum rises too
        shapes = [Shape(max(round(x), MIN_HALF_PX), max(round(y), MIN_HALF_PX), slope) for x, y in halves]
        contrasts = [contrast(grey, centre, shape) for shape in shapes]
        if max(contrasts) < MIN_CONTRAST:
            cure = "Move the mark on to something with a pattern, or stick a marker there."
            raise InputError(f"there is nothing to follow at the mark of {name}: it is blank.", cure, film.path)
        smallest_good = int(np.argmax(np.minimum(contrasts, GOOD_CONTRAST)))
        targets.append(Target(grey, centre, shapes[smallest_good], reach))
    return targets


def _level_halves(marks: Marks, side_px: int, shrink: int) -> list[tuple[float, float]]:
    """The half widths and half heights to try for a level's patch, the smallest first."""
    if marks.corners is None:
        return [(x * side_px, y * side_px) for x, y in CLICK_SHAPES]
    corners = np.array(marks.corners) / shrink
    width_px, height_px = np.hypot(*(corners[1] - corners[0])), np.hypot(*(corners[3] - corners[0]))
    # A tower may have more floors than were marked, and few have floors thicker than three storeys would.
    storey_px = np.min(-np.diff([marks.levels[name][1] for name in marks.names]) / shrink, initial=height_px / 3)
    return [(half * width_px, FLOOR_HALF_HEIGHT * storey_px) for half in FLOOR_HALF_WIDTHS]
