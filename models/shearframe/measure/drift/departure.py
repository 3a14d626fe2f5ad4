"""What a span's elastic fit leaves over: noise, or drift that does not spring back.

The two differ in their slope. Noise and aliased rattle are white in acceleration, and a sensor's wander grows
towards slow frequencies. A slip is a step in displacement, as large in each octave as in the next, so its
acceleration fades towards slow frequencies. Small slips, and many, hide in the noise there. But each also puts a kink
in the drift, which shows above the first mode, where the noise is far less.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.measure.drift.record import Record, moving_mean
from shearframe.measure.filters import bandpass_gain, integrating

_MOST_OCTAVES = 7
_FEWEST_CYCLES = 4  # in the record, at the bottom of an octave
_SLIP_OCTAVES = 3  # from the mode down; lower ones hold little but noise
_STEP_IN_AN_OCTAVE = 0.19  # the peak that a unit step leaves in one octave
_NOISE_CREST = 4.5  # times its rms, which no swing of noise in a run reaches
_FOLDED_ERROR = 2.0  # rattle is not quite white
_KINK_BAND = (2, 8)  # times the corner: from the first mode, two octaves up
_KINK_CREST = 3.5  # times its rms, which noise seldom passes while the building swings widest
_COLLINEAR = 1e-4
_LOCAL_CHANCE = 1.0  # steady noise exceeds its mean power by this much in so few cycles
_LOCAL_CYCLES = 4  # of the corner, over which the noise's strength is averaged


@dataclass(frozen=True, eq=False)
class Departure:
    """Octave by octave, down from the first mode.

    Attributes:
        corners_hz: The bottom of each octave.
        densities: The most that white noise can be in each, in (m/s²)²/Hz.
        strength: The noise's size at each sample, over its rms in the record.
        slip_m: The step that the octaves show above their noise.
        slip_at: Its sample.
    """

    corners_hz: Array
    densities: Array
    strength: Array
    slip_m: float
    slip_at: int

    @classmethod
    def of(cls, record: Record, left_over: ComplexArray, corner_hz: float, pair: list[int]) -> Self:
        """From the relative acceleration that is ``left_over``, in octaves from twice ``corner_hz`` down."""
        sensor_density = record.noise_density[pair].sum()
        count = int(np.clip(1 + np.log2(corner_hz * record.duration_s / _FEWEST_CYCLES), 2, _MOST_OCTAVES))
        corners_hz = corner_hz / 2.0 ** np.arange(count)
        gains = np.array([bandpass_gain(record.frequency_hz, low_hz, 2 * low_hz) for low_hz in corners_hz])
        bands = record.traces(left_over * gains)
        found = np.mean(bands**2, axis=1) / np.array([record.noise_rms(gain) for gain in gains]) ** 2
        by_chance = 1 + 1 / np.sqrt(corners_hz * record.duration_s)
        # An octave's noise is no more than what it holds, or than what any slower one holds.
        densities = np.maximum(np.minimum.accumulate((found * by_chance)[::-1])[::-1], sensor_density)

        power = moving_mean(bands[1] ** 2, round(_LOCAL_CYCLES * record.rate_hz / corner_hz))
        strength = np.sqrt(np.maximum(power / (power.mean() or 1.0) - _LOCAL_CHANCE, 1.0))

        to_drift = integrating(record.frequency_hz, gains[:_SLIP_OCTAVES])
        steps_m = np.abs(record.traces(left_over * to_drift)) * record.taper**2  # the ends are guesses
        # A slip raises the slow octaves too, so the noise to tell it from is judged near half the rate as well.
        folded = record.folded_density[pair].sum(axis=0)
        white = np.minimum(_FOLDED_ERROR * folded, densities[0] * np.maximum(strength**2, folded / folded.mean()))
        noise_m = record.noise_rms(to_drift[0]) * np.sqrt(white)
        clear_m = np.sqrt(max(np.max(steps_m[0] ** 2 - (_NOISE_CREST * noise_m) ** 2), 0.0))
        slip_m = min(clear_m, steps_m.max(axis=1).min()) / _STEP_IN_AN_OCTAVE
        return cls(corners_hz, densities, strength, float(slip_m), int(steps_m[0].argmax()))


class Kinks:
    """A linear frame's drift is a sum of its levels' accelerations and their rates, in every mode. A slip's is not."""

    def __init__(self, record: Record, corner_hz: float) -> None:
        self._record = record
        gain = bandpass_gain(record.frequency_hz, *(corner_hz * np.array(_KINK_BAND)))
        self._to_drift = integrating(record.frequency_hz, gain)
        rates = 1j * record.frequency_hz / (_KINK_BAND[0] * corner_hz) * record.spectra
        self._linear = record.traces(np.vstack([record.spectra, rates]) * gain) * record.taper
        self._solver = np.linalg.pinv(self._linear @ self._linear.T, _COLLINEAR**2, hermitian=True)

    def largest(self, relative: ComplexArray, pair: list[int]) -> tuple[float, int]:
        """The most, in m, by which a span's drift leaves every such sum beyond its noise; and at which sample."""
        record = self._record
        drift_m = record.traces(relative * self._to_drift) * record.taper
        left_m = drift_m - (self._solver @ (self._linear @ drift_m)) @ self._linear
        noise = record.noise_rms(self._to_drift) ** 2 * record.folded_density[pair].sum(axis=0)
        beyond = left_m**2 - _KINK_CREST**2 * noise
        return float(np.sqrt(max(beyond.max(), 0.0))), int(beyond.argmax())
