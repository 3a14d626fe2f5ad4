"""Frequency and damping from the peaks of a free decay by logarithmic decrement, the way that students do it."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from shearframe.arguments import Array
from shearframe.measure.ringing import Ringing

_TABLE_EFFECT = 0.1  # of the damping ratio: a table that adds or takes more than this is not still
_IRREGULAR = 0.02  # the peaks' rms departure from a smooth curve, in ln amplitude and in radians of phase
_FEWEST_FOR_A_CURVE = 8  # peaks, of which its terms use up five
_FEWEST_FOR_HALVES = 9  # peaks, so that each half has five
_CLEAR_CHANGE = 2.0  # times its own interval
_NOTABLE_CHANGE = (0.003, 0.15)  # in frequency and in damping, as fractions: less is not worth telling
_SHOWN_CYCLES = (3, 2)  # of the trace, before the first peak and after the last


class Disturbance(Enum):
    """What keeps a decay from being free."""

    SHAKING = auto()  # the sway also builds up in the record
    TABLE = auto()  # it moves with the building
    TOUCH = auto()  # the peaks do not fall off smoothly


class Change(NamedTuple):
    """A value in the first half of a decay, and in the second."""

    early: float
    late: float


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
class Decrement:
    """What a free decay gives. `shearframe.identify.Decay`, which users get, says what each value is."""

    frequency_hz: float
    frequency_ci95_hz: float
    damping_ratio: float
    damping_ci95: float
    peaks: tuple[DecayPeak, ...]
    by_amplitude: tuple[AmplitudePoint, ...]
    time_s: Array
    signal_m_s2: Array
    frequency_change: Change | None
    damping_change: Change | None
    disturbance: Disturbance | None


def decrement(ringing: Ringing, start_s: float = 0.0) -> Decrement:
    """Measure the strongest decay of a record whose first sample is at ``start_s``."""
    peaks = ringing.strongest
    times_s = start_s + ringing.times_s[peaks]
    amplitudes = ringing.amplitudes[peaks]
    (frequency_hz, ratio), ci95 = _rates(times_s, amplitudes)
    changes = _changes(times_s, amplitudes, np.array([frequency_hz, ratio]))
    ci95 = np.maximum(ci95, [abs(change.late - change.early) if change else 0.0 for change in changes])
    disturbance, by_disturbance = _disturbance(ringing, peaks, ratio)

    trace_s = start_s + np.arange(len(ringing.trace)) * ringing.dt_s
    before_s, after_s = np.divide(_SHOWN_CYCLES, ringing.rough_hz)
    shown = (trace_s >= times_s[0] - before_s) & (trace_s < times_s[-1] + after_s)
    return Decrement(
        frequency_hz=float(frequency_hz),
        frequency_ci95_hz=float(ci95[0] + by_disturbance * frequency_hz),
        damping_ratio=float(ratio),
        damping_ci95=float(ci95[1] + by_disturbance),
        peaks=_table(times_s, amplitudes),
        by_amplitude=_by_amplitude(times_s, amplitudes),
        time_s=trace_s[shown],
        signal_m_s2=ringing.trace[shown],
        frequency_change=changes[0],
        damping_change=changes[1],
        disturbance=disturbance,
    )


def _line(values: Array, amplitudes: Array) -> tuple[float, float]:
    """The slope against the peak's number, and its 95 % half-width. Small peaks are noisy, and count for less."""
    (slope, _), covariance = np.polyfit(np.arange(len(values)), values, 1, w=amplitudes, cov=True)
    return float(slope), float(stdtrit(len(values) - 2, 0.975) * np.sqrt(covariance[0, 0]))


def _rates(times_s: Array, amplitudes: Array) -> tuple[Array, Array]:
    """(frequency, damping ratio), and their half-widths."""
    period_s, period_ci95 = _line(times_s, amplitudes)
    fall, fall_ci95 = _line(-np.log(amplitudes), amplitudes)
    turn = np.hypot(2 * np.pi, fall)
    return np.array([1 / period_s, fall / turn]), np.array([period_ci95 / period_s**2, fall_ci95 / turn])


def _table(times_s: Array, amplitudes: Array) -> tuple[DecayPeak, ...]:
    periods_s = [*np.diff(times_s).tolist(), None]
    decrements = [*(-np.diff(np.log(amplitudes))).tolist(), None]
    rows = zip(times_s.tolist(), amplitudes.tolist(), periods_s, decrements, strict=True)
    return tuple(DecayPeak(number, *row) for number, row in enumerate(rows, 1))


def _by_amplitude(times_s: Array, amplitudes: Array) -> tuple[AmplitudePoint, ...]:
    last = len(times_s) - 1
    edges = np.linspace(0, last, min(max(last // 4, 1), 8) + 1).astype(int)
    points = []
    for start, stop in pairwise(edges):
        own = amplitudes[start : stop + 1]
        rates, _ = _rates(times_s[start : stop + 1], own)
        points.append(AmplitudePoint(float(np.exp(np.log(own).mean())), *rates.tolist()))
    return tuple(points)


def _changes(times_s: Array, amplitudes: Array, rates: Array) -> list[Change | None]:
    """Of the frequency and of the damping, whose values over the whole decay are ``rates``."""
    count = len(times_s)
    if count < _FEWEST_FOR_HALVES:
        return [None, None]
    halves = slice(0, count // 2 + 1), slice(count // 2, count)
    (early, early_ci95), (late, late_ci95) = (_rates(times_s[half], amplitudes[half]) for half in halves)
    clear = np.abs(late - early) > np.maximum(_CLEAR_CHANGE * np.hypot(early_ci95, late_ci95), rates * _NOTABLE_CHANGE)
    return [Change(float(early[i]), float(late[i])) if clear[i] else None for i in range(len(rates))]


def _disturbance(ringing: Ringing, peaks: slice, damping_ratio: float) -> tuple[Disturbance | None, float]:
    """What else acted, and the damping ratio that it may be worth."""
    if not ringing.is_free(peaks):
        return Disturbance.SHAKING, damping_ratio
    from_table = ringing.table_effect(peaks)
    if from_table > _TABLE_EFFECT * damping_ratio:
        return Disturbance.TABLE, from_table
    if _irregularity(ringing, peaks) > _IRREGULAR:
        return Disturbance.TOUCH, damping_ratio / 2
    return None, 0.0


def _irregularity(ringing: Ringing, peaks: slice) -> float:
    """How far the peaks' heights and phases are from smooth curves, beyond the noise. Large peaks count most."""
    amplitudes = ringing.amplitudes[peaks]
    count = len(amplitudes)
    if count < _FEWEST_FOR_A_CURVE:
        return 0.0
    values = np.column_stack([np.log(amplitudes), 2 * np.pi * ringing.rough_hz * ringing.times_s[peaks]])
    # Smooth in time, for friction, and in amplitude, for a frame that softens
    basis = np.column_stack([np.vander(np.linspace(-1, 1, count), 4), amplitudes / amplitudes[0]])
    weighted = amplitudes[:, None] * values
    left = weighted - amplitudes[:, None] * basis @ np.linalg.lstsq(amplitudes[:, None] * basis, weighted)[0]
    excess = np.sum(left**2, axis=0).max() - count * (2 * ringing.noise) ** 2
    return float(np.sqrt(max(excess, 0) / np.sum(amplitudes**2)))
