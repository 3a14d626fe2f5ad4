"""The pluck test: frequency and damping from the peaks of a free decay, the way that students do it by hand."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import scipy
from numpy.typing import ArrayLike

from shearframe.arguments import Array, Mask, ModelError, number
from shearframe.identify.guard import guarded
from shearframe.identify.ringing import CURE, Ringing, find_ringing

TABLE_EFFECT = 0.1  # of the damping ratio: a table that adds or takes more than this is not still
IRREGULAR = 0.02  # the peaks' rms departure from a smooth curve, in ln amplitude and in radians of phase


@dataclass(frozen=True)
class DecayPeak:
    """One row of the table. The period and the decrement ln(this / next) run to the next peak."""

    number: int
    time_s: float
    amplitude_m_s2: float
    period_s: float | None
    log_decrement: float | None


@dataclass(frozen=True)
class AmplitudePoint:
    """Frequency and damping at one amplitude of acceleration."""

    amplitude_m_s2: float
    frequency_hz: float
    damping_ratio: float


@dataclass(frozen=True, eq=False)
class Decay:
    """A free decay of the first mode. Each ``ci95`` is the half-width of a 95 % interval.

    Attributes:
        frequency_hz: The frequency seen, which is the damped one.
        frequency_ci95_hz: Its uncertainty.
        damping_ratio: A fraction of critical.
        damping_ci95: Its uncertainty.
        peaks: The peaks that were used.
        by_amplitude: Frequency and damping over a few peaks at a time.
        time_s: The times of ``signal_m_s2``.
        signal_m_s2: The acceleration, filtered down to the first mode.
        warnings: What limits the result, in words.
    """

    frequency_hz: float
    frequency_ci95_hz: float
    damping_ratio: float
    damping_ci95: float
    peaks: tuple[DecayPeak, ...]
    by_amplitude: tuple[AmplitudePoint, ...]
    time_s: Array
    signal_m_s2: Array
    warnings: tuple[str, ...]


@guarded
def free_decay(
    accel_m_s2: ArrayLike, dt_s: float, *, table_m_s2: ArrayLike | None = None, start_s: float = 0.0
) -> Decay:
    """Find the strongest free decay in one floor's acceleration, and measure it by logarithmic decrement.

    Args:
        accel_m_s2: The floor's acceleration. NaN marks a lost sample.
        dt_s: The time between samples.
        table_m_s2: The table's acceleration. With it, only times when the table is still are used.
        start_s: The time of the first sample.

    Returns:
        The first mode's frequency and damping, with the peaks that they come from.

    Raises:
        ModelError: The record holds no free decay.
    """
    dt_s = number("dt_s", dt_s, "positive")
    raw = np.asarray(accel_m_s2, dtype=float)
    table = np.zeros_like(raw) if table_m_s2 is None else np.asarray(table_m_s2, dtype=float)
    if raw.ndim != 1 or table.shape != raw.shape:
        raise ModelError(
            "accel_m_s2 must be one row of samples, and table_m_s2 as long as it.", "accel_m_s2", "table_m_s2"
        )
    if np.isfinite(raw).sum() < 64:
        raise ModelError("There are too few samples for a pluck test. Record for longer, or widen the window.")
    ringing = find_ringing(raw, None if table_m_s2 is None else table, dt_s)
    # One that nothing is seen to drive comes before any stronger one.
    peaks = max(ringing.decays, key=lambda peaks: (ringing.is_free(peaks), np.sum(ringing.amplitudes[peaks] ** 2)))
    times_s = ringing.times_s[peaks]
    trace_s = np.arange(len(ringing.trace)) * ringing.dt_s
    shown = (trace_s >= times_s[0] - 3 / ringing.rough_hz) & (trace_s < times_s[-1] + 2 / ringing.rough_hz)
    decay = _measured(start_s + times_s, ringing.amplitudes[peaks], start_s + trace_s[shown], ringing.trace[shown])
    return _allowing_for_forces(decay, ringing, peaks)


def _allowing_for_forces(decay: Decay, ringing: Ringing, peaks: slice) -> Decay:
    """Where the decay is not free, say so, and widen the intervals by what that may have done."""
    from_table = ringing.table_effect(peaks)
    if not ringing.is_free(peaks):
        why = "the sway also builds up in this recording, so something drives the building"
        error = decay.damping_ratio
    elif from_table > TABLE_EFFECT * decay.damping_ratio:
        why = "the table moves with the building, enough to change its damping"
        error = from_table
    elif _irregularity(ringing, peaks) > IRREGULAR:
        why = (
            "its peaks do not fall off smoothly, so something pushed or touched the building, or it also sways sideways"
        )
        error = decay.damping_ratio / 2
    else:
        return decay
    return replace(
        decay,
        frequency_ci95_hz=decay.frequency_ci95_hz + error * decay.frequency_hz,
        damping_ci95=decay.damping_ci95 + error,
        # What seems to change with amplitude may be that force's doing.
        warnings=(f"This decay is not free: {why}. The intervals are wider for it. {CURE}",),
    )


def _irregularity(ringing: Ringing, peaks: slice) -> float:
    """How far the peaks' heights and phases are from smooth curves, beyond the noise. Large peaks count most."""
    amplitudes = ringing.amplitudes[peaks]
    count = len(amplitudes)
    if count < 8:
        return 0.0
    values = np.column_stack([np.log(amplitudes), 2 * np.pi * ringing.rough_hz * ringing.times_s[peaks]])
    # Smooth in time, for friction, and in amplitude, for a frame that softens
    basis = np.column_stack([np.vander(np.linspace(-1, 1, count), 4), amplitudes / amplitudes[0]])
    weighted = amplitudes[:, None] * values
    left = weighted - amplitudes[:, None] * basis @ np.linalg.lstsq(amplitudes[:, None] * basis, weighted)[0]
    excess = np.sum(left**2, axis=0).max() - count * (2 * ringing.noise) ** 2
    return float(np.sqrt(max(excess, 0) / np.sum(amplitudes**2)))


def _line(values: Array, amplitudes: Array) -> tuple[float, float]:
    """The slope against the peak's number, and its 95 % half-width. Small peaks are noisy, and count for less."""
    (slope, _), covariance = np.polyfit(np.arange(len(values)), values, 1, w=amplitudes, cov=True)
    return float(slope), float(scipy.special.stdtrit(len(values) - 2, 0.975) * np.sqrt(covariance[0, 0]))


def _rates(times_s: Array, amplitudes: Array) -> tuple[Array, Array]:
    """(frequency, damping ratio), and their half-widths."""
    period_s, period_ci95 = _line(times_s, amplitudes)
    decrement, decrement_ci95 = _line(-np.log(amplitudes), amplitudes)
    turn = np.hypot(2 * np.pi, decrement)
    return np.array([1 / period_s, decrement / turn]), np.array([period_ci95 / period_s**2, decrement_ci95 / turn])


def _measured(times_s: Array, amplitudes: Array, trace_s: Array, trace: Array) -> Decay:
    count = len(times_s)
    values, uncertainties = _rates(times_s, amplitudes)
    edges = np.linspace(0, count - 1, min(max((count - 1) // 4, 1), 8) + 1).astype(int)
    groups = [slice(start, stop + 1) for start, stop in pairwise(edges)]
    local = [_rates(times_s[group], amplitudes[group]) for group in groups]
    points = tuple(
        AmplitudePoint(float(np.exp(np.log(amplitudes[group]).mean())), *rates.tolist())
        for group, (rates, _) in zip(groups, local, strict=True)
    )
    warnings = []
    if count < 6:
        warnings.append(f"Only {count} peaks stand clear of the noise, so the damping is rough. Pluck harder.")
    if count >= 9:
        halves = slice(0, count // 2 + 1), slice(count // 2, count)
        (early, early_ci95), (late, late_ci95) = (_rates(times_s[half], amplitudes[half]) for half in halves)
        clear = np.abs(late - early) > np.maximum(2 * np.hypot(early_ci95, late_ci95), values * [0.003, 0.15])
        uncertainties = np.where(clear, np.maximum(uncertainties, np.abs(late - early)), uncertainties)
        warnings += _dependence(early, late, clear)
    periods_s = [*np.diff(times_s).tolist(), None]
    decrements = [*(-np.diff(np.log(amplitudes))).tolist(), None]
    rows = zip(range(1, count + 1), times_s.tolist(), amplitudes.tolist(), periods_s, decrements, strict=True)
    peaks = tuple(DecayPeak(*row) for row in rows)
    frequency_hz, ratio = values.tolist()
    frequency_ci95, ratio_ci95 = uncertainties.tolist()
    return Decay(frequency_hz, frequency_ci95, ratio, ratio_ci95, peaks, points, trace_s, trace, tuple(warnings))


def _dependence(early: Array, late: Array, clear: Mask) -> list[str]:
    warnings = []
    if clear[0]:
        warnings.append(
            f"The frequency goes from {early[0]:.3f} to {late[0]:.3f} Hz as the motion dies away: the building is "
            f"{'softer' if late[0] > early[0] else 'stiffer'} when it sways far, so no one stiffness suits every shake."
        )
    if clear[1]:
        cause = "dry friction in the joints" if late[1] > early[1] else "air drag, or joints that slip in large sway"
        warnings.append(
            f"The damping goes from {early[1]:.2%} to {late[1]:.2%} as the motion dies away, as with {cause}."
        )
    return warnings
