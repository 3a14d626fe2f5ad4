"""The extent of the free decays in a record: where the first mode rings down, with nothing driving or holding it."""

from dataclasses import dataclass

import numpy as np
import scipy  # its subpackages load on first use
from scipy import fft

from shearframe.arguments import Array, Mask
from shearframe.measure.free_modes import Aliases, without_folds
from shearframe.measure.gaps import filled, true_runs
from shearframe.measure.noise import noise_rms
from shearframe.measure.peaks import resonances, summit
from shearframe.measure.spectra import coherence, cross_spectra, fourier_amplitude, power

FEWEST_SAMPLES = 64
FEWEST_PEAKS = 3
STILL = 0.02  # the table's motion over the floor's: a swaying building pushes its table a little

# The first mode's line in the spectrum
_LOWEST_HZ = 0.3
_HIGHEST_OF_RATE = 0.45
_STRONG = 0.2  # of the highest line: a sudden release rings the higher modes too, and acceleration flatters them
_ABOVE_FLOOR = 5.0  # times the median line
_ONE_MODE = 1.3  # lines within this factor are one mode, whose frequency changes as it dies away

# The filter that leaves only that mode
_CORNER = 1.6  # times the first mode; a shear frame's second is seldom below twice it
_ORDER = 6  # of a Butterworth filter, run both ways
_PADDING_CYCLES = 10  # in which the filter comes to rest
_EDGE_CYCLES = 2  # that the record's end disturbs
_SAMPLES_A_CYCLE = 24  # for a parabola to find a crest's height to 0.01 %

# Which crests can be used
_ABOVE_NOISE = 8.0
_LEAST_CREST = 1e-4  # of the highest, for a computed record that has no noise
_MOST_LOST = 0.05  # of the samples around a crest
_BEAT = 0.25  # cycles by which a crest may be early or late
_MOST_LEFT = 0.9  # of the first crest, at the last: a steady sine is no decay
_SUDDEN = 2.5  # times the drops before: left alone a building loses less in each cycle, or with friction as much

# A decay's ends
_RELEASE_CYCLES = 1.75  # the most by which the release comes before the first clean crest
_SETTLING_SAMPLES = 4  # of the sensor's own filter, after it
_QUIET_S = 1.0  # that is kept after the last, so that a quick decay has a spectrum

# A decay that follows shaking is believed only if it is long, and no more shaking follows
_LONG_DECAY = 8  # crests
_LONG_FALL = 0.5  # the most that is left of its first crest
_SLIGHT = 0.2  # of the largest sway
_REVIVAL = 1.3  # times its last crest

# Whether the table moves
_SPAN_S = 0.5  # over which a sway's size is taken: a cycle or more of a model
_SIGMAS = 3.0
_ROUNDING_M_S2 = 1e-9
_QUIET_RECORD = 1.5  # times what a still table shows, for a whole record
_FOLLOWS = 0.8  # coherence, which a floor does not have with the noise of the table's sensor
_DRIVING = 3 * STILL
_LEAP = 3.0  # times the sway just before, as only a hand gives
_LEAP_TO = 0.25  # of the largest sway
_PARTICIPATION = 1.3  # the roof's in the first mode, which is seldom more


@dataclass(frozen=True)
class _Scatter:
    """How far a crest may be from where it should be: by the other modes and a sideways sway, and by noise."""

    of_crest: float
    of_noise: float

    def of(self, amplitudes: Array, noise: float) -> Array:
        return self.of_crest * amplitudes + self.of_noise * noise


# The first is asked twice running, so it can be the narrowest in noise; the last is asked of every crest.
_BUILDS_UP = _Scatter(0.03, 2)
_IS_PUSHED = _Scatter(0.05, 4)
_IS_CAUGHT = _Scatter(0.02, 6)


@dataclass(frozen=True, eq=False)
class Ringing:
    """One floor's acceleration, filtered down to the first mode, with its crests.

    Attributes:
        trace: That acceleration.
        table: The table's behind the same filter, or None if it was not measured.
        dt_s: The time between their samples.
        rough_hz: The first mode's frequency, roughly.
        noise: The rms noise of ``trace``, and so the standard error of a crest.
        times_s: The time of each crest.
        amplitudes: Half the drop from each to the next trough, so that a sensor's offset or tilt does not count.
        decays: The runs of crests that die away while the table is still. There is at least one.
        aliases: What sampling may have made of its frequencies.
    """

    trace: Array
    table: Array | None
    dt_s: float
    rough_hz: float
    noise: float
    times_s: Array
    amplitudes: Array
    decays: list[slice]
    aliases: Aliases

    @property
    def strongest(self) -> slice:
        """One of the decays. One that nothing is seen to drive comes before any stronger one."""
        return max(self.decays, key=lambda peaks: (self.is_free(peaks), np.sum(self.amplitudes[peaks] ** 2)))

    def samples(self, peaks: slice, dt_s: float) -> slice:
        """A decay among the samples of the record, from the trough before its first crest."""
        first_s, last_s = self.times_s[peaks][[0, -1]]
        return slice(max(int(np.ceil((first_s - 0.5 / self.rough_hz) / dt_s)), 0), int(last_s / dt_s) + 1)

    def whole(self, peaks: slice, floor_m_s2: Array, dt_s: float) -> slice:
        """The same for a fit, which needs no clean crests: from the release, and on into any quiet that follows."""
        cycle_s = 1 / self.rough_hz
        first_s, last_s = self.times_s[peaks][[0, -1]]
        start = max(int((first_s - _RELEASE_CYCLES * cycle_s) / dt_s), 0)
        release = start + int(np.abs(filled(floor_m_s2)[start : int(first_s / dt_s) + 1]).argmax())
        loud_s = self.times_s[peaks.stop :][self.amplitudes[peaks.stop :] > _ABOVE_NOISE * self.noise]
        end_s = np.clip(loud_s.min(initial=np.inf) - cycle_s, last_s, last_s + _QUIET_S)
        return slice(release + _SETTLING_SAMPLES, int(end_s / dt_s))

    def is_free(self, peaks: slice) -> bool:
        """False for what may be a lull in shaking that no sensor on the table has seen.

        A hand lets go at once, but shaking builds the sway up cycle by cycle. Where that is seen,
        only a long decay is believed, and only if the sway does not soon build up again.
        """
        if self.table is not None:
            return True
        before = self.amplitudes[:-1]
        rising = np.diff(self.amplitudes) > _BUILDS_UP.of(before, self.noise)
        rising &= before > _SLIGHT * self.amplitudes.max()
        if not (rising[:-1] & rising[1:]).any():
            return True
        own = self.amplitudes[peaks]
        after = self.amplitudes[peaks.stop : peaks.stop + _LONG_DECAY]
        long = len(own) >= _LONG_DECAY and own[-1] < _LONG_FALL * own[0]
        return bool(long and after.max(initial=0) < max(_REVIVAL * own[-1], _SLIGHT * own[0]))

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
        by_chance = _SIGMAS * self.noise * np.sqrt(len(sway) / (2 * _CORNER * cycles))
        return float(_PARTICIPATION / 2 * max(abs(self.table[during] @ rate) - by_chance, 0) / np.linalg.norm(sway))


def find_ringing(
    floor_m_s2: Array,
    table_m_s2: Array | None,
    dt_s: float,
    rocking: float = STILL,
    fewest: int = FEWEST_PEAKS,
    noise_m_s2: float | None = None,
) -> Ringing | None:
    """The free decays in a floor's acceleration, or None if it has none.

    Args:
        floor_m_s2: NaN marks a lost sample.
        table_m_s2: None if the table has no sensor.
        dt_s: The time between samples.
        rocking: The table counts as still at its noise, or below this fraction of the floor.
        fewest: The clean crests that a decay must have.
        noise_m_s2: The floor's rms noise, if it is known. With few samples a cycle, a swing is as rough as noise.
    """
    if np.isfinite(floor_m_s2).sum() < FEWEST_SAMPLES:
        return None
    floor, aliases = without_folds(filled(floor_m_s2), 1 / dt_s)
    table = np.zeros_like(floor) if table_m_s2 is None else filled(table_m_s2)
    still = _spread(table, dt_s) <= _SIGMAS * noise_rms(table).value + rocking * _spread(floor, dt_s) + _ROUNDING_M_S2
    rough_hz = _lowest_strong_hz(floor * still, dt_s)
    if rough_hz is None:
        return None

    cycle = 1 / (rough_hz * dt_s)  # in samples
    finer = int(np.ceil(_SAMPLES_A_CYCLE / cycle))
    fine_s = dt_s / finer
    trace, table_trace = _first_mode_alone(np.array([floor, table]), cycle, finer)
    noise = float((noise_m_s2 or noise_rms(floor).value) * np.sqrt(min(2 * _CORNER / cycle, 1)))
    crests, heights = _crests(trace, cycle * finer)
    troughs, depths = _crests(-trace, cycle * finer)
    if len(crests) <= fewest or not len(troughs):
        return None

    amplitudes = (heights + depths[np.minimum(np.searchsorted(troughs, crests), len(troughs) - 1)]) / 2
    lost = scipy.ndimage.uniform_filter1d((~np.isfinite(floor_m_s2)).astype(float), int(1.5 * cycle))
    usable = (still & (lost < _MOST_LOST))[(crests / finer).astype(int)]
    usable &= crests / finer < len(floor) - _EDGE_CYCLES * cycle
    decays = _decays(crests / finer / cycle, amplitudes, usable, noise, fewest)
    if not decays:
        return None
    measured_table = None if table_m_s2 is None else table_trace
    aliases = aliases.beside(rough_hz, 1 / dt_s)
    return Ringing(trace, measured_table, fine_s, rough_hz, noise, crests * fine_s, amplitudes, decays, aliases)


def was_pushed(floors_m_s2: Array, table_m_s2: Array, dt_s: float) -> bool:
    """Whether something other than the table set the building going: its sway leapt, and the table never moved.

    The whole record is judged, since at a resonance a table that seems still can drive the building hard.
    """
    lowest, roof = (filled(floors_m_s2[:, sensor]) for sensor in (0, -1))
    table = filled(table_m_s2)
    if table.std() > _QUIET_RECORD * (noise_rms(table).value + STILL * roof.std()):
        return False
    # The roof of a tall frame follows too late, and in too few of the frequencies, to show it.
    if _drives(table, roof, dt_s) or _drives(table, lowest, dt_s):
        return False
    size = _span(dt_s)
    sway = np.sqrt(np.abs(scipy.ndimage.uniform_filter1d(roof**2, size)))
    return bool(((sway[size:] > _LEAP * sway[:-size]) & (sway[size:] > _LEAP_TO * sway.max())).any())


def _drives(table: Array, floor: Array, dt_s: float) -> bool:
    """Shaking that fills the band looks like the table sensor's noise. But the floor follows it, and not noise."""
    # The windows are long, since in short ones a lightly damped floor still rings from earlier shaking.
    cross = cross_spectra(np.column_stack([table, floor]), dt_s, len(table) // 8)[1]
    table_power, floor_power = power(cross).T
    followed = coherence(cross)[:, 0] > _FOLLOWS
    return bool(np.sqrt(table_power[followed].sum() / floor_power.sum()) > _DRIVING)


def _decays(cycles: Array, amplitudes: Array, usable: Mask, noise: float, fewest: int) -> list[slice]:
    """The runs of crests that follow each other a cycle apart, and fall."""
    good = usable & (amplitudes > max(_ABOVE_NOISE * noise, _LEAST_CREST * amplitudes.max()))
    linked = good[:-1] & good[1:] & (np.abs(np.diff(cycles) - 1) < _BEAT)
    linked &= np.diff(amplitudes) < _IS_PUSHED.of(amplitudes[:-1], noise)
    decays = []
    for start, stop in true_runs(linked):
        first = start + int(amplitudes[start : stop + 1].argmax()) + 1  # the filter smears the release itself
        count = _until_caught(amplitudes[first : stop + 1], noise)
        # A lone crest shows its fall only against the one before.
        if count >= fewest and amplitudes[first + count - 1] < _MOST_LEFT * amplitudes[first - (count == 1)]:
            decays.append(slice(first, first + count))
    return decays


def _until_caught(amplitudes: Array, noise: float) -> int:
    """How many of these crests come before a hand takes much more of the sway at once."""
    drops = -np.diff(amplitudes)
    scatter = _IS_CAUGHT.of(amplitudes, noise)
    for crest in range(FEWEST_PEAKS, len(drops)):
        usual = drops[crest - FEWEST_PEAKS : crest].clip(0).mean()
        if drops[crest] > _SUDDEN * usual + scatter[crest]:
            return crest
    return len(amplitudes)


def _span(dt_s: float) -> int:
    return max(round(_SPAN_S / dt_s), 8)


def _spread(values: Array, dt_s: float) -> Array:
    """The standard deviation around each sample."""
    mean, square = scipy.ndimage.uniform_filter1d([values, values**2], _span(dt_s))
    return np.asarray(np.sqrt(np.maximum(square - mean**2, 0)))


def _lowest_strong_hz(free: Array, dt_s: float) -> float | None:
    frequency_hz, height = fourier_amplitude(free, 1 / dt_s, fft.next_fast_len(4 * len(free), real=True))
    height *= (frequency_hz > _LOWEST_HZ) & (frequency_hz < _HIGHEST_OF_RATE / dt_s)
    least = max(_STRONG * height.max(), _ABOVE_FLOOR * np.median(height), _ROUNDING_M_S2)
    lines = resonances(height**2, height > least)
    if not len(lines):
        return None
    near = lines[lines < _ONE_MODE * lines[0]]
    return float(frequency_hz[near[height[near].argmax()]])


def _first_mode_alone(rows: Array, cycle: float, finer: int) -> Array:
    """Each row behind a zero-phase low-pass, at ``finer`` times its rate. A cycle is so many samples."""
    count = rows.shape[1]
    size = fft.next_fast_len(count + round(_PADDING_CYCLES * cycle), real=True)
    gain = 1 / (1 + (fft.rfftfreq(size) * cycle / _CORNER) ** (2 * _ORDER))
    return np.asarray(finer * fft.irfft(fft.rfft(rows, size) * gain, finer * size)[:, : finer * count])


def _crests(trace: Array, cycle: float) -> tuple[Array, Array]:
    """The place, in samples, and the height of the highest point of each cycle."""
    highest = trace == scipy.ndimage.maximum_filter1d(trace, int(cycle) | 1)
    rising = np.diff(trace, prepend=np.inf) > 0
    return summit(trace, np.flatnonzero((highest & rising)[:-1]))
