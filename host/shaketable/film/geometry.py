"""From pixels to the plane of the tower's face, with the camera's own motion taken out."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.film.marks import Marks, Point
from shaketable.film.opencv import cv2

TRIPOD_PX = 0.15  # rms; fixed marks that move less show only noise, which a correction would add to the levels
FOCAL_LENGTH = 0.8  # of the picture's long side: a phone's main lens. It matters only with under four marks
MIN_SPREAD = 0.1  # marks nearer to one line than this, for their length, cannot show a stretch across it


def face_homography(marks: Marks) -> Array:
    """From pixels to the face: metres to the right and up. With no corners, pixels to the right and up."""
    if marks.corners is None or marks.width_mm is None or marks.height_mm is None:
        return np.diag([1.0, -1.0, 1.0])
    face_m = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [marks.width_mm / 1000, marks.height_mm / 1000]
    matrix = cv2.getPerspectiveTransform(np.array(marks.corners, np.float32), face_m.astype(np.float32))
    return np.asarray(matrix, dtype=float)


def project(matrix: Array, points: Array) -> Array:
    """Points through a homography, or each instant's points through its own."""
    mapped = np.concatenate([points, np.ones_like(points[..., :1])], axis=-1) @ np.swapaxes(matrix, -1, -2)
    return np.asarray(mapped[..., :2] / mapped[..., 2:])


def floor_slope(marks: Marks, point: Point) -> float:
    """The slope in the picture of a line that is level on the face."""
    across, down = _step_px(marks, point)
    return float(down / across)


def pixel_size(marks: Marks) -> Array:
    """What a pixel along the floor stands for, at each level."""
    return np.array([1 / np.hypot(*_step_px(marks, marks.levels[name])) for name in marks.names])


def _step_px(marks: Marks, point: Point) -> Array:
    """The pixels that a unit to the right on the face takes, at a point."""
    step = 1e-4
    matrix, start = face_homography(marks), np.array([point], dtype=float)
    return np.asarray(
        (project(np.linalg.inv(matrix).astype(float), project(matrix, start) + np.array([step, 0])) - start)[0] / step
    )


def is_hand_held(marks: Marks, positions_px: Array) -> bool:
    """Whether the fixed marks move. If most stay, the camera did."""
    fixed = positions_px[:, len(marks.levels) :]
    return fixed.size > 0 and bool(np.median(np.hypot(*np.nanstd(fixed, axis=0).T)) > TRIPOD_PX)


def on_face(marks: Marks, positions_px: Array, hand_held: bool, size: tuple[int, int]) -> Array:
    """Each level's place on the face, from the positions of `Marks.points`: instants by levels by 2.

    The wall's marks take out the camera's turning. What its travel leaves is parallax: between parallel planes
    that is a shift and a change of scale, which the marks beside the table give.
    """
    levels, nearby = len(marks.levels), len(marks.levels) + len(marks.still)
    face = face_homography(marks)
    if not hand_held:
        return project(face, positions_px[:, :levels])
    first_px = np.array([point for _, point in marks.points], dtype=float)
    use_wall = _uses_wall(marks)
    anchors = slice(nearby, None) if use_wall else slice(levels, nearby)
    steadied = project(face, _steady(positions_px[:, anchors], first_px[anchors], positions_px[:, :nearby], size))
    if not (use_wall and marks.still):
        return steadied[:, :levels]
    now, first = steadied[:, levels:], project(face, first_px[levels:nearby])
    centre = now.mean(axis=1, keepdims=True)
    scale = np.ones(len(now))
    if len(marks.still) > 1:
        scale = np.sum((now - centre) * (first - first.mean(axis=0)), (1, 2)) / np.sum((now - centre) ** 2, (1, 2))
    return np.asarray(first.mean(axis=0) + scale[:, None, None] * (steadied[:, :levels] - centre))


def steadies_fully(marks: Marks) -> bool:
    """Whether the fixed marks give a whole homography, and so leave nothing of the camera's turning."""
    return _fix_homography(np.array(marks.background if _uses_wall(marks) else marks.still, dtype=float))


def _uses_wall(marks: Marks) -> bool:
    return len(marks.background) > 1 or not marks.still


def _fix_homography(points: Array) -> bool:
    return len(points) > 3 and all(_is_spread(np.delete(points, index, axis=0)) for index in range(len(points)))


def _steady(anchors: Array, first: Array, points: Array, size: tuple[int, int]) -> Array:
    """``points`` under the richest mapping that the anchors fix, which takes them back to their first places."""
    centre, focal_px = np.array(size) / 2, FOCAL_LENGTH * max(size)
    anchors, first, points = ((each - centre) / focal_px for each in (anchors, first, points))
    generators = _generators(first)
    # With H = I + sum(c G), "H takes an anchor to its first place" is linear in c.
    lifted = np.concatenate([anchors, np.ones_like(anchors[..., :1])], axis=-1)
    moved = np.einsum("gij,tpj->tpig", generators, lifted)
    design = (moved[:, :, :2] - first[:, :, None] * moved[:, :, 2:]).reshape(len(anchors), -1, len(generators))
    wanted = (first - anchors).reshape(len(anchors), -1, 1)
    weights = np.linalg.solve(design.swapaxes(1, 2) @ design, design.swapaxes(1, 2) @ wanted)[..., 0]
    return np.asarray(project(np.eye(3) + np.tensordot(weights, generators, 1), points) * focal_px + centre)


def _generators(points: Array) -> Array:
    """The terms of a homography, as many as the points can carry.

    With fewer than four, a shift is taken for a turn of the camera, as most of it is, and has a turn's perspective.
    """
    unit = np.eye(9).reshape(9, 3, 3)
    turns = [unit[2] - unit[6], unit[5] - unit[7]]
    if len(points) == 1:
        return np.array(turns)
    if not _is_spread(points):
        return np.array([*turns, unit[0] + unit[4], unit[1] - unit[3]])
    if _fix_homography(points):
        return unit[:8]
    return np.array([*turns, *unit[[0, 1, 3, 4]]])


def _is_spread(points: Array) -> bool:
    if len(points) < 3:
        return False
    along, across = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return bool(across > MIN_SPREAD * along)
