"""The motions that try a rig or a building that is not yet known: a tone, a burst and a sweep.

One rule sizes them all. A probe takes only a share of each of the table's limits (`Reach`), and a sweep is besides so
weak that an undamped mode stays within a given sway, wherever that mode lies (`blind_sweep_m`).
"""

from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion.base import Steps
from shaketable.rig.table import TableSpec
from shearframe.measure.filters import end_taper

SHARE = 0.6  # the rest is for the ramps and for rounding to steps
UNPROVEN_SHARE = 0.35  # while the table may move half as far again as it is told, or its sensors may mislead
_OVERSHOOT = 1.6  # a sweep's ringing (1.17) times the largest participation of a shear frame (about 1.3)
_SMOOTHING_S = 0.5


@dataclass(frozen=True)
class Reach:
    """The most that a probe may use of the table."""

    stroke_m: float
    speed_m_s: float
    acceleration_m_s2: float

    def sine_m(self, frequency_hz: Array | float) -> Array:
        """The amplitude of the largest sine within it."""
        omega = 2 * np.pi * np.asarray(frequency_hz)
        return np.asarray(np.minimum(self.stroke_m, np.minimum(self.speed_m_s, self.acceleration_m_s2 / omega) / omega))


def reach_of(table: TableSpec, share: float = SHARE, *, most_m: float = np.inf, most_g: float = np.inf) -> Reach:
    """That share of each of the table's limits, and no more than the probe needs."""
    return Reach(
        min(most_m, share * table.travel_steps / table.steps_per_m),
        share * table.speed_steps * TICK_HZ / table.steps_per_m,
        min(most_g, share * table.acceleration_g) * G_M_S2,
    )


def blind_sweep_m(frequency_hz: Array, sway_m: Array | float) -> Array:
    """The amplitude, at each tick of a sweep, at which an undamped mode there would sway by ``sway_m``.

    A mode that a quick sweep passes within a few cycles may sway a fifth further.
    """
    omega = 2 * np.pi * frequency_hz
    rate = np.abs(np.gradient(omega)) * TICK_HZ
    # A mode is pumped for about √(2π / (dω/dt)) seconds, in each of which its sway grows by ω / 2 amplitudes.
    return np.asarray(sway_m / (_OVERSHOOT * np.sqrt(2 * np.pi / rate) * omega / 2))


def sweep(frequency_hz: Array, amplitude: Array, fade_s: float) -> Array:
    """The table's place at each tick, given the frequency and the amplitude at each."""
    # A corner in the envelope would be a jolt in the acceleration.
    window = np.hanning(round(_SMOOTHING_S * TICK_HZ) | 1)
    envelope = np.convolve(np.pad(amplitude, len(window) // 2, mode="edge"), window / window.sum(), mode="valid")
    angle = 2 * np.pi * np.cumsum(frequency_hz) / TICK_HZ
    return np.asarray(end_taper(len(angle), fade_s * TICK_HZ) * envelope * np.sin(angle))


def tone(amplitude: float, frequency_hz: float, steady_s: float = 0.0, ramp_cycles: float = 2.0) -> Array:
    """The table's place at each tick of a sine that fades in and out over ``ramp_cycles``."""
    ramp_s = ramp_cycles / frequency_hz
    time_s = np.arange(0, 2 * ramp_s + steady_s, 1 / TICK_HZ)
    return np.asarray(amplitude * end_taper(len(time_s), ramp_s * TICK_HZ) * np.sin(2 * np.pi * frequency_hz * time_s))


def with_rests(place: Array, before_s: float, after_s: float) -> Array:
    return np.pad(place, (round(before_s * TICK_HZ), round(after_s * TICK_HZ)))


@dataclass(frozen=True)
class Burst:
    """``cycles`` of a cosine under a Hann window of ``seconds``, then a rest. With no cycles it is a single bump.

    It is counted in steps, and stays gentle even if a step turns out to be a coarse one.
    """

    amplitude_steps: float
    seconds: float
    cycles: int
    rest_s: float = 0.05
    least_speed: float = 1.0  # in steps a tick; every speed is a multiple of it

    LEAD_TICKS = 40  # at rest

    @property
    def phases(self) -> Array:
        """From −π to π over the window, at each of its ticks."""
        return np.linspace(-np.pi, np.pi, round(self.seconds * TICK_HZ) + 1)

    @property
    def window(self) -> Array:
        return np.asarray(np.cos(self.phases / 2) ** 2)

    @property
    def steps(self) -> Steps:
        """The setpoints, which end where they began."""
        place = self.amplitude_steps * self.window * np.cos(self.cycles * self.phases)
        speed = np.diff(place[: len(place) // 2 + 1])
        if np.abs(speed).max() >= self.least_speed:
            # Rounded places would stutter between two speeds. Where a step is coarse, each stutter is a jolt of 1 g.
            outward = np.floor(np.rint(speed / self.least_speed).cumsum() * self.least_speed)
            place = np.concatenate([[0], outward, outward[-2::-1], [0]])
        return np.rint(with_rests(place, self.LEAD_TICKS / TICK_HZ, self.rest_s)).astype(np.int64)
