"""A simulated phone: how it is held, and what each of its pixels looks at.

The tower's face is the plane z = 0, with x to the right from its middle and y up from the table, in metres.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from shaketable.core.arrays import Array
from shaketable.film.geometry import FOCAL_LENGTH

FILL = 0.68  # of the picture's height is the tower
TREMOR_HZ = np.array([0.13, 0.31, 0.7, 1.3, 2.9, 8.0])  # from the body's sway to the hand's tremor
TREMOR_SHARE = np.array([1.0, 0.7, 0.35, 0.15, 0.04, 0.008])
TREMOR_RAD = 0.005  # with the next, some ten pixels at 720p: a careful pupil, with no stabilisation
TREMOR_M = 0.003


@dataclass(frozen=True)
class Camera:
    """How a film is taken.

    Attributes:
        size: Width and height as displayed.
        rate_hz: The true frame rate.
        rotation_deg: The rotation tag; a phone held upright has 90.
        oblique_deg: How far round to the side the camera stands.
        dropped: The fraction of frames that are lost.
        slow_motion: The file plays this many times too slowly.
        noise: In grey levels, rms.
    """

    size: tuple[int, int] = (1280, 720)
    rate_hz: float = 30.0
    readout_s: float = 0.02
    exposure_s: float = 0.004
    rotation_deg: int = 0
    hand_held: bool = False
    oblique_deg: float = 0.0
    dropped: float = 0.0
    slow_motion: float = 1.0
    noise: float = 2.0


class View:
    """A camera that is aimed at a tower."""

    def __init__(self, camera: Camera, width_m: float, height_m: float, random: np.random.Generator) -> None:
        self._camera = camera
        self._focal_px = FOCAL_LENGTH * max(camera.size)
        self.pixel_m = max(height_m / (FILL * camera.size[1]), 2.2 * width_m / camera.size[0])
        self._middle_px = (np.array(camera.size) - 1) / 2
        self._aim = Rotation.from_euler("y", camera.oblique_deg, degrees=True).as_matrix()
        self._stand = np.array([0, 0.45 * height_m, 0]) + self._aim @ [0, 0, self._focal_px * self.pixel_m]
        self._phases = random.uniform(0, 2 * np.pi, (len(TREMOR_HZ), 6))

    def delay_s(self, pixels: Array) -> Array:
        """How long after the frame's stamp each pixel is read."""
        across, down = np.moveaxis(pixels / self._camera.size, -1, 0)
        order = {0: down, 90: 1 - across, 180: 1 - down, 270: across}[self._camera.rotation_deg]
        return np.asarray(self._camera.readout_s * order)

    def looks_at(self, pixels: Array, times_s: Array, depth_m: float) -> Array:
        """The x and y that each pixel sees at its own time, on a plane ``depth_m`` behind the face."""
        flat = (pixels - self._middle_px) / self._focal_px
        rays = np.stack([flat[..., 0], -flat[..., 1], -np.ones(flat.shape[:-1])], axis=-1)
        stand = self._stand
        if self._camera.hand_held:
            angles = 2 * np.pi * TREMOR_HZ * times_s[..., None]
            shares = TREMOR_SHARE[:, None]
            tremor = np.sin(angles) @ (shares * np.cos(self._phases))
            tremor += (np.cos(angles) - 1) @ (shares * np.sin(self._phases))
            rays = rays + np.cross(TREMOR_RAD * tremor[..., :3], rays)
            stand = stand + TREMOR_M * tremor[..., 3:]
        rays = rays @ self._aim.T
        return np.asarray(stand[..., :2] - rays[..., :2] * (stand[..., 2:] + depth_m) / rays[..., 2:])

    def pixel_of(self, x_m: float, y_m: float, depth_m: float = 0.0) -> tuple[float, float]:
        """Where a point is in the picture at time 0."""
        right, up, back = (np.array([x_m, y_m, -depth_m]) - self._stand) @ self._aim
        x, y = self._middle_px + self._focal_px * np.array([right, -up]) / -back
        return round(float(x), 1), round(float(y), 1)
