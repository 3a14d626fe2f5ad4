"""A ground motion as it was made or read, before it meets a table."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.results import Result, plain
from shaketable.core.terms import TIME_SCALE
from shaketable.core.units import G_M_S2
from shearframe.brief import brief

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from shaketable.rig import RigLike

Steps = NDArray[np.int64]

STRONGEST_G = 1e6  # past any sensor's raw counts taken for g, and far from overflow


@dataclass(frozen=True, eq=False)
class Motion(Result):
    """Ground acceleration at even steps. Get one from `make_motion`.

    Attributes:
        accel_m_s2: The accelerations, in m/s².
        dt_s: The time between samples, in s.
        name: What screens and reports call it.
        recipe: ``kind``, and the options that make the motion again.
        notes: What was assumed or changed in making it.
        band_hz: The lowest and highest frequency, in Hz, where they were asked for (a sine, a sweep).
        drive_m: Of a tuned motion: the displacement to command at each tick, in m, so that the table follows
            ``accel_m_s2``.
    """

    accel_m_s2: Array
    dt_s: float
    name: str = "motion"
    recipe: dict[str, Any] = field(default_factory=lambda: {"kind": "array"})
    notes: tuple[str, ...] = ()
    band_hz: tuple[float, float] | None = None
    drive_m: Array | None = None

    def __post_init__(self) -> None:
        accel = np.asarray(self.accel_m_s2, dtype=float)
        if accel.ndim != 1 or len(accel) < 2:
            raise InputError(f"{self.name} has fewer than two samples.", "Give one row of accelerations in time.")
        if not np.all(np.abs(accel) < STRONGEST_G * G_M_S2):
            raise InputError(f"{self.name} holds values that are no accelerations.", "Check the data and its unit.")
        if not 0 < self.dt_s < np.inf:
            raise InputError(f"{self.name} has a time step of {self.dt_s:g} s.", "Give a step above zero.")
        object.__setattr__(self, "accel_m_s2", accel)

    def summary(self, rig: "RigLike | None" = None) -> dict[str, Any]:
        """The motion as plain data, as its command prints it: with its check against ``rig`` or classroom-3."""
        return plain(self._view(rig=rig).data())

    def plot(self, chart: str | None = None, rig: "RigLike | None" = None) -> "Figure":
        """Draw the motion with matplotlib.

        Args:
            chart: "motion", which is the default, or its response "spectrum".
            rig: Draw it as this rig's table would play it, with its travel, as the window does. By default as it is.

        Returns:
            A new figure of pyplot's.
        """
        return self._view(rig=rig).figure(chart)

    def __repr__(self) -> str:
        return brief(self, name=self.name, duration_s=self.duration_s, dt_s=self.dt_s, pga_m_s2=self.pga_m_s2)

    @property
    def duration_s(self) -> float:
        """The time from the first sample to the last, in s."""
        return (len(self.accel_m_s2) - 1) * self.dt_s

    @property
    def pga_m_s2(self) -> float:
        """The peak ground acceleration, in m/s²."""
        return float(np.abs(self.accel_m_s2).max())

    def scaled(self, time_scale: float = 1.0, amplitude_scale: float = 1.0) -> "Motion":
        """Make a slower, faster, stronger or weaker copy.

        Args:
            time_scale: Multiplies the length and keeps the accelerations, from 0.01 to 100.
            amplitude_scale: Multiplies the accelerations.

        Returns:
            The scaled motion.
        """
        if not 0.01 <= time_scale <= 100:
            cure = "Give 0.01 to 100; 0.5 plays a motion twice as fast."
            raise InputError(Message(TIME_SCALE, f" is {time_scale:g}."), cure)
        if self.drive_m is not None and time_scale != 1:
            cure = Message("Tune again with this ", TIME_SCALE, ".")
            raise InputError("A tuned drive is right only at its own speed.", cure)
        return replace(
            self,
            accel_m_s2=self.accel_m_s2 * amplitude_scale,
            dt_s=self.dt_s * time_scale,
            band_hz=self.band_hz and (self.band_hz[0] / time_scale, self.band_hz[1] / time_scale),
            drive_m=None if self.drive_m is None else self.drive_m * amplitude_scale,
        )
