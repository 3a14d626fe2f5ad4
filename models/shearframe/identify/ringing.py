"""Find the free decays in a record: where the first mode rings down, with nothing driving or holding it."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from shearframe.arguments import Array, Mask, ModelError
from shearframe.identify.shaking import Shaking, true_runs
from shearframe.measure.spectra import coherence, cross_spectra, power

FEWEST_PEAKS = 3
LONG_DECAY = 8  # peaks
LOWEST_HZ = 0.3
CORNER = 1.6  # times the first mode; a shear frame's second is seldom below twice it
ABOVE_NOISE = 8.0
STILL = 0.02  # the table's motion over the floor's: a swaying building pushes its table a little
PARTICIPATION = 1.3  # the roof's in the first mode, which is seldom more
CURE = "Pull the top floor aside, let go, and leave the building and the table alone until it has nearly stopped."


@dataclass(frozen=True, eq=False)
class Ringing:
    """One floor's acceleration, filtered down to the first mode, with its crests.

    Attributes:
        trace: That acceleration.
        table: The table's behind the same filter, or None if it was not measured.
        dt_s: The time between their samples.
        rough_hz: The first mode's frequency, roughly.
        noise: The rms noise of ``trace``.
        times_s: The time of each crest.
        amplitudes: Half the drop from each to the next trough, so that a sensor's offset or tilt does not count.
        decays: The runs of crests that die away while the table is still.
    """

    trace: Array
    table: Array | None
    dt_s: float
    rough_hz: float
    noise: float
    times_s: Array
    amplitudes: Array
    decays: list[slice]

    def is_free(self, peaks: slice) -> bool:
        """False for what may be a lull in shaking that no sensor on the table has seen.

        A hand lets go at once, but shaking builds the sway up cycle by cycle. Where that is seen,
        only a long decay is believed, and only if the sway does not soon build up again.
        """
        if self.table is not None:
            return True
        amplitudes = self.amplitudes
        rising = (np.diff(amplitudes) > 0.03 * amplitudes[:-1] + 2 * self.noise) & (
            amplitudes[:-1] > amplitudes.max() / 5
        )
        if not (rising[:-1] & rising[1:]).any():
            return True
        own = amplitudes[peaks]
        after = amplitudes[peaks.stop : peaks.stop + LONG_DECAY]
        long = len(own) >= LONG_DECAY and own[-1] < own[0] / 2
        return bool(long and after.max(initial=0) < max(1.3 * own[-1], own[0] / 5))

    def table_effect(self, peaks: slice) -> float:
        """The damping ratio that the table's own motion at this frequency is worth, beyond its noise."""
        if self.table is None:
            return 0.0
        during = slice(*(self.times_s[peaks][[0, -1]] / self.dt_s).astype(int))
        sway = self.trace[during]
        rate = np.gradient(sway)
        rate /= np.linalg.norm(rate)
        cycles = peaks.stop - peaks.start
        # Only the part of the table's motion that is a quarter cycle from the floor's does work.
        by_chance = 3 * self.noise * np.sqrt(len(sway) / (2 * CORNER * cycles))
        return float(PARTICIPATION / 2 * max(abs(self.table[during] @ rate) - by_chance, 0) / np.linalg.norm(sway))


def find_ringing(floor_m_s2: Array, table_m_s2: Array | None, dt_s: float) -> Ringing:
    """Filter a floor's acceleration, in which NaN marks a lost sample, and find its decays. There is at least one."""
    floor = _filled(floor_m_s2)
    table = np.zeros_like(floor) if table_m_s2 is None else _filled(table_m_s2)
    still = _still(floor, table, dt_s)
    rough_hz = _first_mode_hz(floor * still, dt_s)

    finer = int(np.ceil(24 * rough_hz * dt_s))
    fine_s = dt_s / finer
    lowpass = scipy.signal.butter(6, CORNER * rough_hz, fs=1 / fine_s, output="sos")
    both = scipy.signal.resample_poly([floor, table], finer, 1, axis=1, window=("kaiser", 8.0))
    trace, table_trace = scipy.signal.sosfiltfilt(lowpass, both)
    noise = _noise(floor) * np.sqrt(min(2 * CORNER * rough_hz * dt_s, 1))
    cycle = 1 / (rough_hz * dt_s)
    whole = scipy.ndimage.uniform_filter1d((~np.isfinite(floor_m_s2)).astype(float), int(1.5 * cycle)) < 0.05

    times_s, amplitudes = _extremes(trace, fine_s, rough_hz)
    trough_s, depths = _extremes(-trace, fine_s, rough_hz)
    decays = []
    if len(times_s) > FEWEST_PEAKS and len(trough_s):
        amplitudes = (amplitudes + depths[np.minimum(np.searchsorted(trough_s, times_s), len(trough_s) - 1)]) / 2
        usable = np.repeat(still & whole, finer)[(times_s / fine_s).astype(int)]
        usable &= times_s < len(trace) * fine_s - 2 / rough_hz  # clear of the filter's end
        decays = _decays(times_s * rough_hz, amplitudes, usable, noise)
    if not decays:
        raise ModelError(f"There is no free decay of {FEWEST_PEAKS} clear peaks or more in this recording. {CURE}")
    measured_table = None if table_m_s2 is None else table_trace
    return Ringing(trace, measured_table, fine_s, rough_hz, noise, times_s, amplitudes, decays)


def only_free_decays(shaking: Shaking) -> tuple[Shaking, list[str]]:
    """A shaking without the times when something other than its table moved the building, and a warning if any.

    A table that reads nothing but zeros has no sensor, and was not driven.
    """
    roof = shaking.floors_m_s2[:, -1]
    table = shaking.table_m_s2 if np.nan_to_num(shaking.table_m_s2).any() else None
    if np.isfinite(roof).sum() < 64 or (table is not None and not _pushed(_filled(roof), _filled(table), shaking.dt_s)):
        return shaking, []
    not_free = (
        "The building moved while the table was still or had no sensor, and never rang down freely, so nothing "
        f"shows what drove it. Put a sensor on the table, or pluck the building. {CURE}"
    )
    try:
        ringing = find_ringing(roof, table, shaking.dt_s)
    except ModelError:
        raise ModelError(not_free) from None
    time_s = np.arange(len(roof)) * shaking.dt_s
    free = np.zeros(len(roof), dtype=bool)
    for peaks in filter(ringing.is_free, ringing.decays):
        first_s, last_s = ringing.times_s[peaks][[0, -1]]
        free |= (time_s >= first_s - 0.5 / ringing.rough_hz) & (time_s <= last_s)
    if not free.any():
        raise ModelError(not_free)
    warnings = []
    if np.sum(_filled(roof)[free] ** 2) < 0.5 * np.sum(_filled(roof) ** 2):
        warnings.append(
            "Much of this motion is not a free decay, and no sensor shows what drove it. Only the "
            f"{free.sum() * shaking.dt_s:.3g} s in which the building rang down freely were used."
        )
    return replace(shaking, table_m_s2=np.where(free, shaking.table_m_s2, np.nan)), warnings


def _pushed(floor: Array, table: Array, dt_s: float) -> bool:
    """Whether something other than the table set the building going: its sway leapt, and the table never moved.

    The whole record is judged, since at a resonance a table that seems still can drive the building hard.
    """
    if table.std() > 1.5 * _noise(table) + 1.5 * STILL * floor.std() or _drives(table, floor, dt_s):
        return False
    size = max(round(0.5 / dt_s), 8)
    sway = np.sqrt(np.abs(scipy.ndimage.uniform_filter1d(floor**2, size)))
    return bool(((sway[size:] > 3 * sway[:-size]) & (sway[size:] > sway.max() / 4)).any())


def _drives(table: Array, floor: Array, dt_s: float) -> bool:
    """Shaking that fills the band looks like the table sensor's noise. But the floor follows it, and not noise."""
    cross = cross_spectra(np.column_stack([table, floor]), dt_s, min(128, len(table) // 8))[1]
    table_power, floor_power = power(cross).T
    followed = coherence(cross)[:, 0] > 0.8
    return bool(table_power[followed].sum() > (3 * STILL) ** 2 * floor_power.sum())


def _decays(cycles: Array, amplitudes: Array, usable: Mask, noise: float) -> list[slice]:
    """The runs of crests that follow each other a cycle apart, and fall."""
    good = usable & (amplitudes > max(ABOVE_NOISE * noise, 1e-4 * amplitudes.max()))
    drops = -np.diff(amplitudes)
    linked = good[:-1] & good[1:] & (np.abs(np.diff(cycles) - 1) < 0.25)
    linked &= -drops < 0.05 * amplitudes[:-1] + 4 * noise
    decays = []
    for start, stop in true_runs(linked):
        first = start + int(amplitudes[start : stop + 1].argmax()) + 1  # the filter smears the release itself
        # Left alone, a building loses less in each cycle, or with friction as much. A hand takes more at once.
        for crest in range(first + FEWEST_PEAKS, stop):
            if (
                drops[crest]
                > 2.5 * drops[crest - FEWEST_PEAKS : crest].clip(0).mean() + 0.02 * amplitudes[crest] + 6 * noise
            ):
                stop = crest - 1
                break
        if stop + 1 - first >= FEWEST_PEAKS and amplitudes[stop] < 0.9 * amplitudes[first]:
            decays.append(slice(first, stop + 1))
    return decays


def _filled(values: Array) -> Array:
    known = np.flatnonzero(np.isfinite(values))
    if len(known) < 2:
        return np.zeros_like(values)
    if len(known) == len(values):
        return np.asarray(values - values.mean())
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
