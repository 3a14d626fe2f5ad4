"""The pluck test: frequency and damping from the peaks of a free decay, the way that students do it by hand."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy
from numpy.typing import ArrayLike

from shearframe.arguments import Array, Mask, ModelError, number
from shearframe.identify.shaking import true_runs

FEWEST_PEAKS = 3
LOWEST_HZ = 0.3
CORNER = 1.6  # times the first mode; a shear frame's second is seldom below twice it
ABOVE_NOISE = 8.0
STILL = 0.02  # the table's motion over the floor's: a swaying building pushes its table a little
CURE = "Pull the top floor aside, let go, and leave the building and the table alone until it has nearly stopped."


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
    floor = _filled(raw)
    table = _filled(table)
    still = _still(floor, table, dt_s)
    rough_hz = _first_mode_hz(floor * still, dt_s)

    finer = int(np.ceil(24 * rough_hz * dt_s))
    fine_s = dt_s / finer
    lowpass = scipy.signal.butter(6, CORNER * rough_hz, fs=1 / fine_s, output="sos")
    trace = scipy.signal.sosfiltfilt(lowpass, scipy.signal.resample_poly(floor, finer, 1, window=("kaiser", 8.0)))
    noise = _noise(floor) * np.sqrt(min(2 * CORNER * rough_hz * dt_s, 1))
    cycle = 1 / (rough_hz * dt_s)
    whole = scipy.ndimage.uniform_filter1d(np.isnan(raw).astype(float), int(1.5 * cycle)) < 0.05
    times_s, amplitudes = _strongest_decay(trace, fine_s, rough_hz, noise, np.repeat(still & whole, finer))

    shown = slice(max(int((times_s[0] - 3 / rough_hz) / fine_s), 0), int((times_s[-1] + 2 / rough_hz) / fine_s))
    trace_s = start_s + np.arange(len(trace)) * fine_s
    return _measured(start_s + times_s, amplitudes, trace_s[shown], trace[shown])


def _filled(values: Array) -> Array:
    known = np.flatnonzero(np.isfinite(values))
    if len(known) < 2:
        return np.zeros_like(values)
    filled = scipy.interpolate.CubicSpline(known, values[known])(np.clip(np.arange(len(values)), known[0], known[-1]))
    return np.asarray(np.clip(filled, values[known].min(), values[known].max()) - values[known].mean())


def _noise(values: Array) -> float:
    """The rms of one sample's noise, from the quietest second: its differences are free of slow motion."""
    rough = np.diff(values, 3) ** 2 / 20
    return float(np.sqrt(max(np.quantile(scipy.ndimage.uniform_filter1d(rough, min(100, len(rough))), 0.1), 0.0)))


def _still(floor: Array, table: Array, dt_s: float) -> Mask:
    size = max(round(0.5 / dt_s), 8)

    def spread(values: Array) -> Array:
        mean = scipy.ndimage.uniform_filter1d(values, size)
        return np.asarray(np.sqrt(np.maximum(scipy.ndimage.uniform_filter1d(values**2, size) - mean**2, 0)))

    return np.asarray(spread(table) <= 3 * _noise(table) + STILL * spread(floor) + 1e-9)


def _first_mode_hz(free: Array, dt_s: float) -> float:
    """The lowest strong peak: a sudden release rings the higher modes too, and acceleration flatters them."""
    frequency_hz = np.fft.rfftfreq(4 * len(free), dt_s)
    height = np.abs(np.fft.rfft(free, 4 * len(free))) * (frequency_hz > LOWEST_HZ) * (frequency_hz < 0.45 / dt_s)
    tops = scipy.signal.find_peaks(height, prominence=max(0.2 * height.max(), 5 * np.median(height), 1e-12))[0]
    if not len(tops):
        raise ModelError(f"There is no free decay in this recording. {CURE}")
    near = tops[frequency_hz[tops] < 1.3 * frequency_hz[tops[0]]]
    return float(frequency_hz[near[height[near].argmax()]])


def _extremes(trace: Array, dt_s: float, rough_hz: float) -> tuple[Array, Array]:
    """The times and heights of the maxima, each from a parabola through three samples."""
    at = scipy.signal.find_peaks(trace, distance=max(0.7 / (rough_hz * dt_s), 1))[0]
    left = trace[at - 1]
    top = trace[at]
    right = trace[at + 1]
    offset = 0.5 * (left - right) / np.minimum(left - 2 * top + right, -1e-300)
    return (at + offset) * dt_s, top - 0.25 * (left - right) * offset


def _strongest_decay(trace: Array, dt_s: float, rough_hz: float, noise: float, usable: Mask) -> tuple[Array, Array]:
    times_s, crests = _extremes(trace, dt_s, rough_hz)
    trough_s, depths = _extremes(-trace, dt_s, rough_hz)
    decays = []
    if len(times_s) > FEWEST_PEAKS and len(trough_s):
        # Half the drop from a crest to the next trough, so that a sensor's offset or tilt does not count.
        following = np.minimum(np.searchsorted(trough_s, times_s), len(trough_s) - 1)
        amplitudes = (crests + depths[following]) / 2
        good = (amplitudes > max(ABOVE_NOISE * noise, 1e-4 * amplitudes.max())) & usable[(times_s / dt_s).astype(int)]
        good &= times_s < len(trace) * dt_s - 2 / rough_hz  # clear of the filter's end
        linked = good[:-1] & good[1:] & (np.abs(np.diff(times_s) * rough_hz - 1) < 0.25)
        linked &= np.diff(amplitudes) < 0.05 * amplitudes[:-1] + 4 * noise
        for start, stop in true_runs(linked):
            first = start + int(amplitudes[start : stop + 1].argmax()) + 1  # the filter smears the release itself
            if stop + 1 - first >= FEWEST_PEAKS and amplitudes[stop] < 0.9 * amplitudes[first]:
                decays.append(slice(first, stop + 1))
    if not decays:
        raise ModelError(f"There is no free decay of {FEWEST_PEAKS} clear peaks or more in this recording. {CURE}")
    best = max(decays, key=lambda decay: float(np.sum(amplitudes[decay] ** 2)))
    return times_s[best], amplitudes[best]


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
