"""What the FFT shows before any model: transfer functions, coherence, peaks, mode shapes and clock offsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shearframe import signals
from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.identify.shaking import Segment

LONGEST_WINDOW_S = 16.0
CLEAR = 30.0  # power over the noise at which a bin of the spectrum is taken to be motion


@dataclass(frozen=True, eq=False)
class Peak:
    """A resonance as measured. The shape is signed, one value a sensor, and its largest value is +1."""

    frequency_hz: float
    shape: Array


@dataclass(frozen=True, eq=False)
class Spectra:
    """Welch's averages. ``cross[f, i, j]`` is the two-sided density of X_i X_j*, and channel 0 is the table."""

    frequency_hz: Array
    cross: ComplexArray

    @cached_property
    def power(self) -> Array:
        return signals.power(self.cross)

    @cached_property
    def noise(self) -> float:
        """The floors' power where they are quietest, short of where a sensor's own filter hides its noise."""
        floors = self.power[:, 1:].mean(axis=1)
        return max(float(np.quantile(floors[: max(len(floors) * 2 // 3, 1)], 0.2)), 1e-9 * float(floors.max()))

    @property
    def transfer(self) -> ComplexArray:
        """Floor over table, (bins, sensors)."""
        return signals.transfer_function(self.cross)

    @property
    def coherence(self) -> Array:
        return signals.coherence(self.cross)

    @property
    def moving(self) -> Mask:
        """The bins at which the floors clearly move."""
        return np.asarray(self.power[:, 1:].mean(axis=1) > CLEAR * self.noise)

    @property
    def driven(self) -> Mask:
        """The bins at which the floors clearly follow the table."""
        return np.asarray((self.coherence.mean(axis=1) > 0.85) & (self.power[:, 0] > 3 * self.noise))

    @cached_property
    def deflection(self) -> ComplexArray:
        """How the table and the floors move together at each bin: a unit vector, free of most of the noise."""
        return np.asarray(np.linalg.eigh(self.cross)[1][:, :, -1], dtype=complex)

    def shifted(self, lags_s: Array) -> "Spectra":
        """The same with each floor's sensor moved earlier by its lag."""
        turn = np.exp(2j * np.pi * np.outer(self.frequency_hz, np.r_[0.0, lags_s]))
        return Spectra(self.frequency_hz, self.cross * turn[:, :, None] * turn[:, None, :].conj())


def welch(segments: Sequence[Segment]) -> Spectra:
    """Average over Hann windows of one duration, so that runs at different rates can be pooled."""
    lengths_s = np.sort([part.duration_s for part in segments])
    typical_s = lengths_s[np.searchsorted(np.cumsum(lengths_s), lengths_s.sum() / 2)]
    window_s = float(min(LONGEST_WINDOW_S, typical_s, lengths_s.sum() / 4))
    bins = min(round(window_s / part.dt_s) for part in segments) // 2 - 1
    channels = segments[0].accel_m_s2.shape[1]
    cross = np.zeros((bins, channels, channels), dtype=complex)
    windows = 0
    for part in segments:
        size = round(window_s / part.dt_s)
        if size > len(part.accel_m_s2):
            continue
        _, average, count = signals.cross_spectra(part.accel_m_s2, part.dt_s, size)
        cross += count * average[1 : bins + 1]
        windows += count
    step_s = segments[0].dt_s
    return Spectra(
        np.arange(1, bins + 1) / (round(window_s / step_s) * step_s), np.asarray(cross / windows, dtype=complex)
    )


def peaks(spectra: Spectra) -> tuple[Peak, ...]:
    """The resonances, lowest first: where the floors' motion stands out against the table's."""
    floors = spectra.power[:, 1:].mean(axis=1)
    # The margin keeps a bin at which the table happens to be quiet from passing for a resonance.
    gain = floors / (spectra.power[:, 0] + CLEAR * spectra.noise)
    level = np.log(gain)
    found: list[Peak] = []
    for index in np.flatnonzero(spectra.moving):
        # Below the first mode a building cannot move less than its table, so the first peak is a high one.
        if gain[index] <= (0.1 if found else 4.0) or not _is_prominent(level, int(index)):
            continue
        left, top, right = level[index - 1 : index + 2]
        offset = 0.5 * (left - right) / min(left - 2 * top + right, -signals.TINY)
        frequency_hz = float(spectra.frequency_hz[index] + offset * spectra.frequency_hz[0])
        found.append(Peak(frequency_hz, _signed_shape(spectra.cross[index])))
    return tuple(found)


def _is_prominent(level: Array, index: int) -> bool:
    """Whether the level falls to a quarter on both sides before it climbs higher.

    scipy.signal has this test, but importing it takes longer than a whole calibration.
    """
    for side in (level[:index][::-1], level[index + 1 :]):
        lower = side[np.logical_and.accumulate(side < level[index])]
        if not (lower < level[index] - np.log(4.0)).any():
            return False
    return True


def _signed_shape(cross: ComplexArray) -> Array:
    vector = np.linalg.eigh(cross[1:, 1:])[1][:, -1]
    shape = (vector * np.exp(-0.5j * np.angle(np.sum(vector**2)))).real
    return np.asarray(shape / shape[np.argmax(np.abs(shape))])


def lags(spectra: Spectra, limit_s: float) -> Array:
    """How late each floor's sensor is against the table's, with no model; zero where the data cannot tell."""
    bins = spectra.driven
    frequency_hz = spectra.frequency_hz[bins]
    found = np.zeros(spectra.cross.shape[1] - 1)
    if len(frequency_hz) < 8 or frequency_hz[-1] < 2 * frequency_hz[0] or limit_s <= 0:
        return found
    trials_s = np.linspace(-limit_s, limit_s, 2 * int(min(100 * limit_s * frequency_hz[-1], 1000)) + 3)
    scores = signals.lag_scores(frequency_hz, signals.doubled_phase(spectra.cross[bins]), trials_s)
    best = scores.max(axis=0)
    clear = (best > 0.6) & (best > scores[len(trials_s) // 2] + 0.15)
    return np.where(clear, trials_s[scores.argmax(axis=0)], found)
