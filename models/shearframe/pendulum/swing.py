"""One swing of the pendulum, with everything that a course asks about it."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, ModelError, number
from shearframe.brief import brief
from shearframe.pendulum.forcing import KINDS, Forcing
from shearframe.pendulum.model import SAME, Pendulum
from shearframe.pendulum.solutions import exact_motion, linear_motion, particular_motion, piece_spans

SMALL_ANGLE_RAD = 0.35
_MOST_SAMPLES = 200_000
_MOST_CYCLES = 2_000


@dataclass(frozen=True, eq=False)
class Swing:
    """The motion of a pendulum, with a value at each time in every array.

    Attributes:
        pendulum: What swung.
        forcing: What pushed it.
        time_s: The time of each sample.
        force_n: The force.
        angle_rad: The linear equation's solution: ``homogeneous_rad`` plus ``particular_rad``.
        rate_rad_s: Its rate of change.
        homogeneous_rad: The free part.
        particular_rad: The forced part.
        exact_angle_rad: The solution with sin θ and cos θ kept.
        exact_rate_rad_s: Its rate of change.
        resonant: Whether an undamped pendulum is driven at its own frequency.
        steady_amplitude_rad: For a sine or cosine on a stable pendulum, away from pure resonance.
            Otherwise None.
        phase_lag_rad: How far that steady swing lags the force, or None.
        warnings: Where the result cannot be trusted, in words.
    """

    pendulum: Pendulum
    forcing: Forcing
    time_s: Array
    force_n: Array
    angle_rad: Array
    rate_rad_s: Array
    homogeneous_rad: Array
    particular_rad: Array
    exact_angle_rad: Array
    exact_rate_rad_s: Array
    resonant: bool
    steady_amplitude_rad: float | None
    phase_lag_rad: float | None
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        return brief(self, forcing=self.forcing.kind, samples=len(self.time_s), warnings=len(self.warnings))


def swing(
    pendulum: Pendulum,
    forcing: Forcing | None = None,
    *,
    angle_rad: float = 0.1,
    rate_rad_s: float = 0.0,
    duration_s: float = 10.0,
    dt_s: float = 0.01,
) -> Swing:
    """Release the pendulum, and solve both its linear and its exact equation.

    Args:
        pendulum: What swings.
        forcing: What pushes it. By default nothing.
        angle_rad: The angle from upright at the start.
        rate_rad_s: The angular velocity at the start.
        duration_s: How long to follow it.
        dt_s: The time between samples. It has no effect on their accuracy.

    Returns:
        The time histories, and what a course asks about them.
    """
    forcing = forcing or Forcing()
    start = np.array([number("angle_rad", angle_rad), number("rate_rad_s", rate_rad_s)])
    duration = number("duration_s", duration_s, "positive")
    step = number("dt_s", dt_s, "positive")
    if duration < 1e-9:
        raise ModelError(f"duration_s must be at least 1e-9, not {duration:g}.", "duration_s")
    if not 1 <= duration / step <= _MOST_SAMPLES:
        raise ModelError(
            f"duration_s must be from 1 to {_MOST_SAMPLES:,} times dt_s, not {duration / step:.3g}.",
            "duration_s",
            "dt_s",
        )
    if abs(angle_rad) > math.pi:
        raise ModelError(f"angle_rad must lie between -π and π, not {angle_rad:g}. Is it in degrees?", "angle_rad")
    time_s = np.arange(round(duration / step) + 1, dtype=np.float64) * step
    driven_hz = forcing.frequency_hz if "frequency_hz" in KINDS[forcing.kind] else 0.0
    _refuse_too_many_cycles(driven_hz * duration, "frequency_hz", "frequency_hz")
    pieces = forcing.pieces(float(time_s[-1]))

    # An unstable pendulum's linear solution may overflow, which the warnings then say.
    with np.errstate(over="ignore", invalid="ignore"):
        parts = [piece.force_n(time_s[samples] - piece.start_s) for piece, samples, _ in piece_spans(pieces, time_s)]
        force = np.concatenate(parts)
        turning = pendulum.stiffness_n_m_per_rad + pendulum.toppling_n_m_per_rad
        turning += pendulum.length_m * max(np.abs(force).max(), *(abs(piece.polynomial[0]) for piece in pieces))
        kick = max(abs(piece.impulse_n_s) for piece in pieces) / (pendulum.mass_kg * pendulum.length_m)
        fastest_rad_s = math.sqrt(turning / pendulum.inertia_kg_m2) + abs(rate_rad_s) + kick
        _refuse_too_many_cycles(
            fastest_rad_s * duration / (2 * math.pi), "the stiffness, the force or rate_rad_s", "rate_rad_s"
        )
        linear = linear_motion(pendulum, pieces, start, time_s)
        particular, its_start = particular_motion(pendulum, forcing, time_s)
        rest = start - its_start
        homogeneous = pendulum.free_motion(rest[0], rest[1], time_s)
    exact = exact_motion(pendulum, pieces, start, time_s)

    resonant = _resonant(pendulum, forcing)
    amplitude, lag = (None, None) if resonant else _steady(pendulum, forcing)
    warnings = _warnings(time_s, linear[:, 0], exact[:, 0], resonant)
    if "start_s" in KINDS[forcing.kind] and forcing.start_s > time_s[-1]:
        warnings += (f"The {forcing.kind} comes at {forcing.start_s:g} s, after the end of the swing.",)
    histories = (linear[:, 0], linear[:, 1], homogeneous, particular, exact[:, 0], exact[:, 1])
    return Swing(pendulum, forcing, time_s, force, *histories, resonant, amplitude, lag, warnings)


def _refuse_too_many_cycles(cycles: float, cause: str, parameter: str) -> None:
    if not cycles <= _MOST_CYCLES:
        raise ModelError(
            f"duration_s spans more than {_MOST_CYCLES:,} cycles. Shorten it, or lower {cause}.",
            "duration_s",
            parameter,
        )


def _resonant(pendulum: Pendulum, forcing: Forcing) -> bool:
    """Whether an undamped pendulum is driven at its own frequency, by the force or by one of its harmonics."""
    if pendulum.case != "undamped" or "frequency_hz" not in KINDS[forcing.kind] or not forcing.amplitude_n:
        return False
    ratio = pendulum.roots[0].imag / (2 * math.pi * forcing.frequency_hz)
    harmonic = round(ratio)
    present = {"square": harmonic % 2 == 1, "sawtooth": harmonic >= 1}.get(forcing.kind, harmonic == 1)
    return present and abs(ratio - harmonic) <= SAME * harmonic


def _steady(pendulum: Pendulum, forcing: Forcing) -> tuple[float | None, float | None]:
    p, q = pendulum.coefficients
    if forcing.kind not in ("sine", "cosine") or q <= 0 or not forcing.amplitude_n:
        return None, None
    omega = 2 * math.pi * forcing.frequency_hz
    size, lag = cmath.polar(complex(q - omega**2, p * omega))
    return abs(forcing.amplitude_n) / (pendulum.mass_kg * pendulum.length_m) / size, lag


def _warnings(time_s: Array, linear_rad: Array, exact_rad: Array, resonant: bool) -> tuple[str, ...]:
    warnings = []
    if resonant:
        warnings.append("Pure resonance: with no damping, the linear swing grows without limit.")
    if (large := np.maximum(np.abs(linear_rad), np.abs(exact_rad)) > SMALL_ANGLE_RAD).any():
        warnings.append(
            f"The angle passes {SMALL_ANGLE_RAD} rad at {time_s[large.argmax()]:.3g} s. "
            "From there on trust the exact form, not the linear one."
        )
    if (lost := ~np.isfinite(linear_rad)).any():
        warnings.append(f"The linear solution is too large to compute from {time_s[lost.argmax()]:.3g} s on.")
    return tuple(warnings)
