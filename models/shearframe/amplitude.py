"""A first mode whose frequency and damping change with its amplitude, and Newmark's method for it."""

import math
from bisect import bisect
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shearframe.arguments import Array, ModelError, number, one_each, series

_FREQUENCY_FACTORS = (0.5, 2.0)


@dataclass(frozen=True)
class AmplitudeCurve:
    """How the first mode changes with its amplitude, as joints slip and rub. The higher modes stay linear.

    Between the points each factor is a straight line against the logarithm of the sway. Beyond the
    ends it stays flat. The frame's own stiffness and damping hold where the factors are 1.

    Attributes:
        sway_m: Amplitudes of the roof in the first mode, √(u² + u̇²/ω²), rising.
        frequency_factor: What multiplies that mode's frequency at each.
        damping_factor: What multiplies its damping ratio at each.
        rested_factor: What further multiplies the frequency while the frame has hardly swayed.
            Joints that have slipped stay softer for minutes, so it falls to 1 as the largest sway
            so far goes from the first point to the last. Each record starts from a rested frame.
    """

    sway_m: tuple[float, ...]
    frequency_factor: tuple[float, ...]
    damping_factor: tuple[float, ...]
    rested_factor: float = 1.0

    def __post_init__(self) -> None:
        sway = series("sway_m", self.sway_m, "positive")
        if sway.size < 2 or np.any(np.diff(np.log(sway)) <= 0):
            raise ModelError("sway_m must hold two amplitudes or more, each above the one before.", "sway_m")
        each = "amplitude in sway_m"
        frequency = one_each("frequency_factor", self.frequency_factor, sway.size, each)
        damping = one_each("damping_factor", self.damping_factor, sway.size, each, "non-negative")
        lowest, highest = _FREQUENCY_FACTORS
        if frequency.min() < lowest or frequency.max() > highest:
            raise ModelError(
                f"frequency_factor must lie between {lowest:g} and {highest:g}: write 0.97 for 3 % lower.",
                "frequency_factor",
            )
        if not 1 <= number("rested_factor", self.rested_factor) <= highest:
            raise ModelError(f"rested_factor must lie between 1 and {highest:g}: write 1.01 for 1 %.", "rested_factor")
        vars(self).update(
            sway_m=tuple(sway.tolist()),
            frequency_factor=tuple(frequency.tolist()),
            damping_factor=tuple(damping.tolist()),
        )

    def factors(self, sway_m: float) -> tuple[float, float]:
        """The factors on frequency and on damping at the amplitude ``sway_m``, in metres, once well shaken."""
        where = math.log(max(sway_m, self.sway_m[0]))
        knots = np.log(self.sway_m)
        return float(np.interp(where, knots, self.frequency_factor)), float(
            np.interp(where, knots, self.damping_factor)
        )


class ModalState(NamedTuple):
    """Where a mode is at the end of a step."""

    displacement: float
    velocity: float
    acceleration: float


class VaryingMode:
    """The oscillator q̈ + 2ζω q̇ + ω² q = p, whose ω and ζ follow its amplitude √(q² + q̇²/ω₀²).

    Each step takes them from the amplitude at the end of the step before, so it needs no iteration.

    Args:
        omega: ω₀ in rad/s.
        amplitudes: Rising amplitudes of q.
        omegas: ω at each.
        ratios: ζ at each.
        rested: As `AmplitudeCurve.rested_factor`. The oscillator remembers its largest amplitude.
    """

    def __init__(self, omega: float, amplitudes: Array, omegas: Array, ratios: Array, rested: float = 1.0) -> None:
        self._omega = float(omega)
        knots = np.log(amplitudes)
        self._knots: list[float] = knots.tolist()
        self._largest = self._knots[0]
        self._rested = float(rested)
        self._rested_slope = (self._rested - 1) / (self._knots[-1] - self._knots[0])
        # A row for each interval, the flat ends included: the intercept and slope of ω, then of ζ.
        columns = []
        for values in (omegas, ratios):
            slopes = np.r_[0.0, np.diff(values) / np.diff(knots), 0.0]
            columns += [np.r_[values[0], values - slopes[1:] * knots], slopes]
        self._lines: list[list[float]] = np.column_stack(columns).tolist()

    def coefficients(self, displacement: float, velocity: float) -> tuple[float, float]:
        """ω² and 2ζω in this state, which is the next that the oscillator passes through."""
        where = math.log(math.hypot(displacement, velocity / self._omega) + 1e-300)
        omega, omega_slope, ratio, ratio_slope = self._lines[bisect(self._knots, where)]
        if where > self._largest:
            self._largest = min(where, self._knots[-1])
            self._rested = 1 + self._rested_slope * (self._knots[-1] - self._largest)
        omega = (omega + omega_slope * where) * self._rested
        return omega * omega, 2 * omega * (ratio + ratio_slope * where)

    def start(self, displacement: float, velocity: float, load: float) -> ModalState:
        """The state in which the equation of motion holds, at the first sample."""
        stiffness, damping = self.coefficients(displacement, velocity)
        return ModalState(displacement, velocity, load - stiffness * displacement - damping * velocity)

    def run(self, state: ModalState, loads: Array, dt_s: float) -> Array:
        """Take a step of Newmark's method to each load. The result has a `ModalState` in each row."""
        q, v, a = state
        half = dt_s / 2
        quarter = dt_s * dt_s / 4
        coefficients = self.coefficients
        history: list[float] = []
        for load in loads.tolist():
            stiffness, damping = coefficients(q, v)
            q += dt_s * v + quarter * a
            v += half * a
            a = (load - stiffness * q - damping * v) / (1 + half * damping + quarter * stiffness)
            q += quarter * a
            v += half * a
            history += (q, v, a)
        return np.array(history, dtype=np.float64).reshape(-1, 3)
