"""A ground motion as it was made or read, before it meets a table."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2

Floats = NDArray[np.float64]
Steps = NDArray[np.int64]

STRONGEST_G = 1e6  # past any sensor's raw counts taken for g, and far from overflow


@dataclass(frozen=True, eq=False)
class Motion:
    """Ground acceleration at even steps.

    ``recipe`` holds ``kind`` and the options that make the motion again. ``band_hz`` is set where the motion's
    frequencies were asked for (a sine, a sweep). ``drive_m`` is set for a tuned motion: the displacement to command
    at each tick so that the table follows ``accel_m_s2``.
    """

    accel_m_s2: Floats
    dt_s: float
    name: str = "motion"
    recipe: dict[str, Any] = field(default_factory=lambda: {"kind": "array"})
    notes: tuple[str, ...] = ()
    band_hz: tuple[float, float] | None = None
    drive_m: Floats | None = None

    def __post_init__(self) -> None:
        accel = np.asarray(self.accel_m_s2, dtype=float)
        if accel.ndim != 1 or len(accel) < 2:
            raise InputError(f"{self.name} has fewer than two samples.", "Give one row of accelerations in time.")
        if not np.all(np.abs(accel) < STRONGEST_G * G_M_S2):
            raise InputError(f"{self.name} holds values that are no accelerations.", "Check the data and its unit.")
        if not 0 < self.dt_s < np.inf:
            raise InputError(f"{self.name} has a time step of {self.dt_s:g} s.", "Give a step above zero.")
        object.__setattr__(self, "accel_m_s2", accel)

    @property
    def duration_s(self) -> float:
        return (len(self.accel_m_s2) - 1) * self.dt_s

    @property
    def pga_m_s2(self) -> float:
        return float(np.abs(self.accel_m_s2).max())

    def scaled(self, time_scale: float = 1.0, amplitude_scale: float = 1.0) -> "Motion":
        """The motion with its length and its accelerations multiplied."""
        if not 0.01 <= time_scale <= 100:
            raise InputError(f"--time-scale is {time_scale:g}.", "Give 0.01 to 100; 0.5 plays a motion twice as fast.")
        if self.drive_m is not None and time_scale != 1:
            raise InputError("A tuned drive is right only at its own speed.", "Tune again with this --time-scale.")
        return replace(
            self,
            accel_m_s2=self.accel_m_s2 * amplitude_scale,
            dt_s=self.dt_s * time_scale,
            band_hz=self.band_hz and (self.band_hz[0] / time_scale, self.band_hz[1] / time_scale),
            drive_m=None if self.drive_m is None else self.drive_m * amplitude_scale,
        )
