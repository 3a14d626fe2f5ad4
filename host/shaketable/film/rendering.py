"""Filming a displacement history, as a phone would."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from scipy.interpolate import CubicSpline

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.levels import TABLE
from shaketable.core.units import G_M_S2
from shaketable.film.camera import Camera, View
from shaketable.film.encoding import write_film
from shaketable.film.marks import Marks
from shaketable.film.opencv import Picture, Pixels, cv2
from shaketable.film.tracking import Progress

CELL_PX = 8  # rays are traced on this grid, and interpolated between
TEXELS_A_PIXEL = 2
FLOOR_HALF = 0.055  # of a storey's height
SPECKLE_PX = 2.0  # the pattern's grain, which compression keeps
MAX_EXPOSURES = 12  # pictures that are averaged for blur: one for each pixel of travel, up to this
WALL_GREY, HAND_GREY = 180, 140


@dataclass(frozen=True)
class Scene:
    """What is filmed.

    Attributes:
        heights_m: Of each floor above the table.
        wall_m: How far the wall is behind the tower's face.
        busy_wall: The wall has a pattern all over.
        equal_markers: The floors carry this many equal dots each, in place of a pattern.
        hand_s: From when to when a hand covers the top floor.
        collapse_s: When the lowest storey gives way.
    """

    heights_m: tuple[float, ...] = (0.15, 0.30, 0.45)
    width_m: float = 0.2
    wall_m: float = 0.4
    busy_wall: bool = False
    equal_markers: int = 0
    hand_s: tuple[float, float] | None = None
    collapse_s: float | None = None


def render_film(
    path: str | Path,
    time_s: Array,
    displacement_m: Array,
    scene: Scene | None = None,
    camera: Camera | None = None,
    *,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Marks:
    """Film ``displacement_m``, instants by levels with the table first, and give the marks to measure it with."""
    scene, camera = scene or Scene(), camera or Camera()
    if displacement_m.shape != (len(time_s), len(scene.heights_m) + 1) or not np.isfinite(displacement_m).all():
        raise InputError("the motion to film needs a number for the table and for each floor at every instant.")
    if len(time_s) < 2 or not np.all(np.diff(time_s) > 0):
        raise InputError("the instants of the motion to film must rise.")
    random = np.random.default_rng(seed)
    studio = _Studio(scene, camera, CubicSpline(time_s - time_s[0], displacement_m), random)
    count = int((time_s[-1] - time_s[0]) * camera.rate_hz) + 1
    taken = np.append(True, random.random(count - 1) >= camera.dropped)

    def frames() -> Iterator[tuple[int, Picture]]:
        for number in np.flatnonzero(taken):
            on_sensor = np.rot90(studio.picture(number / camera.rate_hz), camera.rotation_deg // 90)
            yield int(number), cast(Picture, cv2.cvtColor(on_sensor, cv2.COLOR_GRAY2BGR))
            if progress:
                progress((number + 1) / count)

    size = camera.size[::-1] if camera.rotation_deg % 180 else camera.size
    rate_hz = camera.rate_hz / camera.slow_motion
    write_film(path, frames(), rate_hz, size, rotation_deg=camera.rotation_deg, overwrite=overwrite)
    return studio.marks()


class _Sheet:
    """A flat picture in the scene: its grey level times its cover, and its cover."""

    def __init__(self, half_width_m: float, low_m: float, high_m: float, texel_m: float) -> None:
        self._corner_m, self._texel_m = np.array([-half_width_m, low_m]), texel_m
        self.x_m = np.arange(-half_width_m, half_width_m, texel_m)[None, :]
        self.y_m = np.arange(low_m, high_m, texel_m)[:, None]
        self._layers = np.zeros((2, self.y_m.size, self.x_m.size), np.float32)

    def paint(self, x_m: float, y_m: float, half_m: tuple[float, float], grey: Array | float) -> None:
        inside = (np.abs(self.x_m - x_m) <= half_m[0]) & (np.abs(self.y_m - y_m) <= half_m[1])
        self._layers[0] = np.where(inside, grey, self._layers[0])
        self._layers[1][inside] = 1

    def speckle(self, random: np.random.Generator, contrast: float = 100) -> Array:
        grain = cv2.GaussianBlur(random.normal(size=self._layers.shape[1:]), (0, 0), SPECKLE_PX * TEXELS_A_PIXEL)
        return np.asarray(128 + contrast * np.tanh(3 * grain / grain.std()))

    def soften(self) -> None:
        """A lens spreads a point over about a pixel."""
        self._layers = np.array([cv2.GaussianBlur(layer, (0, 0), 0.6 * TEXELS_A_PIXEL) for layer in self._layers])

    def over(self, behind: Pixels, seen_m: Array) -> Pixels:
        """``behind`` with this sheet in front. ``seen_m`` is what the grid looks at, with a cell to spare around."""
        texels = ((seen_m - self._corner_m) / self._texel_m).astype(np.float32)
        inner = slice(CELL_PX, -CELL_PX)
        x, y = (cv2.resize(texels[..., axis], None, fx=CELL_PX, fy=CELL_PX)[inner, inner] for axis in (0, 1))
        grey, cover = (cv2.remap(layer, x, y, cv2.INTER_LINEAR) for layer in self._layers)
        return cast(Pixels, grey + (1 - cover) * behind)


class _Studio:
    """The wall, the fixed cards and the tower, and the camera that looks at them."""

    def __init__(self, scene: Scene, camera: Camera, motion: CubicSpline, random: np.random.Generator) -> None:
        self._scene, self._camera, self._motion, self._random = scene, camera, motion, random
        width, height = scene.width_m, scene.heights_m[-1]
        self._view = View(camera, width, height, random)
        self._levels_m = np.array([0, *scene.heights_m])
        self._floor_m = FLOOR_HALF * float(np.diff(self._levels_m).min())
        columns, rows = (CELL_PX * (np.arange(-1, math.ceil(side / CELL_PX) + 1) + 0.5) - 0.5 for side in camera.size)
        self._grid_px = np.stack(np.meshgrid(columns, rows), axis=-1)
        self._delays_s = self._view.delay_s(self._grid_px)
        self._still_m = [(side * 0.8 * width, -0.12 * height) for side in (-1, 1)]
        cards_px = np.array([self._view.pixel_of(x * width, y * height) for x in (-0.95, 0.95) for y in (0.2, 0.85)])
        self._background_m = self._view.looks_at(cards_px, np.zeros(4), scene.wall_m)
        self._wall, self._cards, self._tower = self._paint_wall(), self._paint_cards(), self._paint_tower()
        self._first_room = self._room(self._delays_s)
        self._noise = camera.noise * random.standard_normal(2 * self._first_room[0].size, np.float32)

    def marks(self) -> Marks:
        scene, pixel_of = self._scene, self._view.pixel_of
        half, height = scene.width_m / 2, scene.heights_m[-1]
        names = [TABLE, *(f"floor{number}" for number in range(1, len(self._levels_m)))]
        by_hand = self._camera.hand_held
        return Marks(
            levels={name: pixel_of(x, y) for name, x, y in zip(names, self._motion(0), self._levels_m, strict=True)},
            corners=(pixel_of(-half, 0), pixel_of(half, 0), pixel_of(half, height), pixel_of(-half, height)),
            width_mm=1000 * scene.width_m,
            height_mm=1000 * height,
            still=tuple(pixel_of(x, y) for x, y in self._still_m if by_hand),
            background=tuple(pixel_of(x, y, scene.wall_m) for x, y in self._background_m if by_hand),
            slow_motion=self._camera.slow_motion,
        )

    def picture(self, stamp_s: float) -> Picture:
        times_s = stamp_s + self._delays_s
        room, face_m = self._room(times_s) if self._camera.hand_held else self._first_room
        picture = room.copy()
        self._add_tower(picture, face_m, times_s)
        if self._scene.hand_s and self._scene.hand_s[0] <= stamp_s <= self._scene.hand_s[1]:
            x, y = self._view.pixel_of(0, self._levels_m[-1])
            palm_px = 0.5 * self._scene.width_m / self._view.pixel_m
            cv2.ellipse(picture, ((x, y), (2 * palm_px, palm_px), 20), (HAND_GREY,), cv2.FILLED)
        start = self._random.integers(picture.size)  # new noise for each frame would take longer than the rest
        picture += self._noise[start : start + picture.size].reshape(picture.shape)
        return np.asarray(np.clip(picture[: self._camera.size[1], : self._camera.size[0]] + 0.5, 0, 255), np.uint8)

    def _room(self, times_s: Array) -> tuple[Pixels, Array]:
        """The picture without the tower, and what the grid looks at on the tower's face."""
        face_m = self._view.looks_at(self._grid_px, times_s, 0)
        picture = np.full([CELL_PX * (side - 2) for side in times_s.shape], WALL_GREY, np.float32)
        picture = self._wall.over(picture, self._view.looks_at(self._grid_px, times_s, self._scene.wall_m))
        return self._cards.over(picture, face_m), face_m

    def _add_tower(self, picture: Pixels, face_m: Array, times_s: Array) -> None:
        """Average the tower over the exposure, in the columns that it can reach."""
        middle_s, exposure_s = float(times_s.mean()), self._camera.exposure_s
        reach_m = 0.55 * self._scene.width_m + 3 * CELL_PX * self._view.pixel_m
        reach_m += np.abs(self._sway(np.array([times_s.min(), times_s.max()]))).max()
        near = np.flatnonzero((np.abs(face_m[..., 0]) < reach_m).any(axis=0))
        columns = slice(near[0], near[-1] + 1)
        part = picture[:, CELL_PX * near[0] : CELL_PX * (near[-1] - 1)]
        face_m, times_s = face_m[:, columns], times_s[:, columns]

        # Floors are rigid to a cell beyond their edges, and the columns between them are straight.
        rigid_m = min(self._floor_m + CELL_PX * self._view.pixel_m, 0.4 * np.diff(self._levels_m).min())
        edges_m = (self._levels_m[:, None] + [-rigid_m, rigid_m]).ravel()
        fallen_m = edges_m - self._fall_m(middle_s) * (edges_m > rigid_m)
        height_m = face_m[..., 1] + np.interp(face_m[..., 1], fallen_m, edges_m - fallen_m)
        shares = np.stack([np.interp(height_m, edges_m, np.repeat(one, 2)) for one in np.eye(len(self._levels_m))], -1)

        travel_px = np.abs(self._motion(middle_s, 1)).max() * exposure_s / self._view.pixel_m
        count = int(np.clip(math.ceil(travel_px), 1, MAX_EXPOSURES))
        total = np.zeros_like(part)
        for offset_s in exposure_s * ((np.arange(count) + 0.5) / count - 0.5):
            across_m = face_m[..., 0] - np.sum(shares * self._sway(times_s + offset_s), axis=-1)
            total += self._tower.over(part, np.stack([across_m, height_m], axis=-1))
        part[:] = total / count

    def _sway(self, times_s: Array) -> Array:
        """Each level's place. A storey that falls folds over to the right."""
        fall_m, storey_m = self._fall_m(float(times_s.mean())), self._levels_m[1]
        folded_m = math.sqrt(fall_m * (2 * storey_m - fall_m)) * (self._levels_m > 0)
        return np.asarray(self._motion(np.clip(times_s, 0, self._motion.x[-1])) + folded_m)

    def _fall_m(self, time_s: float) -> float:
        """An upright column topples slowly at first: its lean grows with the square of time."""
        if self._scene.collapse_s is None:
            return 0.0
        storey_m = self._levels_m[1]
        lean_rad = G_M_S2 / storey_m * max(time_s - self._scene.collapse_s, 0) ** 2 / 4
        return float(storey_m * (1 - math.cos(min(lean_rad, 1.1))))

    def _sheet(self, half_width_m: float, beyond_m: float) -> _Sheet:
        return _Sheet(half_width_m, -beyond_m, self._levels_m[-1] + beyond_m, self._view.pixel_m / TEXELS_A_PIXEL)

    def _paint_wall(self) -> _Sheet:
        height = self._levels_m[-1]
        sheet = self._sheet(np.abs(self._background_m[:, 0]).max() + 0.2 * height, 0.6 * height)
        if self._scene.busy_wall:
            sheet.paint(0, 0, (np.inf, np.inf), sheet.speckle(self._random, 60))
        pattern = sheet.speckle(self._random)
        for x, y in self._background_m:
            sheet.paint(x, y, (0.1 * height,) * 2, pattern)
        sheet.soften()
        return sheet

    def _paint_cards(self) -> _Sheet:
        height = self._levels_m[-1]
        sheet = self._sheet(self._scene.width_m + 0.1 * height, 0.2 * height)
        pattern = sheet.speckle(self._random)
        for x, y in self._still_m:
            sheet.paint(x, y, (0.055 * height,) * 2, pattern)
        sheet.soften()
        return sheet

    def _paint_tower(self) -> _Sheet:
        half, height = self._scene.width_m / 2, self._levels_m[-1]
        sheet = self._sheet(1.1 * half, 2 * self._floor_m)
        for side in (-1, 1):
            sheet.paint(0.98 * side * half, height / 2, (0.02 * half, height / 2), 50)
        dots = self._scene.equal_markers
        pattern = 230 if dots else sheet.speckle(self._random)
        for level_m in self._levels_m:
            sheet.paint(0, level_m, (half, self._floor_m), pattern)
            for number in range(dots):
                sheet.paint(2 * half * (number - dots // 2) / dots, level_m, (0.5 * self._floor_m,) * 2, 30)
        sheet.soften()
        return sheet
