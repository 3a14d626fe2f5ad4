"""A first mode whose frequency and damping change with its amplitude, and Newmark's method for it."""

import math
from bisect import bisect
from dataclasses import dataclass
from typing import Any, NamedTuple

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


class ModeTable(NamedTuple):
    """A `VaryingMode` as bare numbers: in lists for Python, which indexes them fastest, or arrays for compiled code.

    Attributes:
        omega: ω₀ in rad/s.
        knots: The logarithms of the amplitudes.
        lines: For each interval between and beyond them, the intercept and slope of ω, then of ζ.
        rested_slope: How the factor of a rested frame falls with the logarithm of its largest amplitude.
        memory: That logarithm and that factor, which change as the oscillator moves.
    """

    omega: float
    knots: Any
    lines: Any
    rested_slope: float
    memory: Any


def mode_coefficients(table: ModeTable, displacement: float, velocity: float) -> tuple[float, float]:
    """ω² and 2ζω in the next state that the oscillator passes through."""
    omega, knots, lines, rested_slope, memory = table
    where = math.log(math.hypot(displacement, velocity / omega) + 1e-300)
    omega, omega_slope, ratio, ratio_slope = lines[bisect(knots, where)]
    if where > memory[0]:
        memory[0] = min(where, knots[-1])
        memory[1] = 1 + rested_slope * (knots[-1] - memory[0])
    omega = (omega + omega_slope * where) * memory[1]
    return omega * omega, 2 * omega * (ratio + ratio_slope * where)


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
        knots = np.log(amplitudes)
        # A row for each interval, the flat ends included: the intercept and slope of ω, then of ζ.
        columns = []
        for values in (omegas, ratios):
            slopes = np.r_[0.0, np.diff(values) / np.diff(knots), 0.0]
            columns += [np.r_[values[0], values - slopes[1:] * knots], slopes]
        self.table = ModeTable(
            float(omega),
            knots.tolist(),
            np.column_stack(columns).tolist(),
            float((rested - 1) / (knots[-1] - knots[0])),
            [float(knots[0]), float(rested)],
        )

    def coefficients(self, displacement: float, velocity: float) -> tuple[float, float]:
        """ω² and 2ζω in this state, which is the next that the oscillator passes through."""
        return mode_coefficients(self.table, displacement, velocity)

    def start(self, displacement: float, velocity: float, load: float) -> ModalState:
        """The state in which the equation of motion holds, at the first sample."""
        stiffness, damping = self.coefficients(displacement, velocity)
        return ModalState(displacement, velocity, load - stiffness * displacement - damping * velocity)

    def run(self, state: ModalState, loads: Array, dt_s: float) -> Array:
        """Take a step of Newmark's method to each load. The result has a `ModalState` in each row."""
        q, v, a = state
        half = dt_s / 2
        quarter = dt_s * dt_s / 4
        table = self.table
        history: list[float] = []
        for load in loads.tolist():
            stiffness, damping = mode_coefficients(table, q, v)
            q += dt_s * v + quarter * a
            v += half * a
            a = (load - stiffness * q - damping * v) / (1 + half * damping + quarter * stiffness)
            q += quarter * a
            v += half * a
            history += (q, v, a)
        return np.array(history, dtype=np.float64).reshape(-1, 3)
