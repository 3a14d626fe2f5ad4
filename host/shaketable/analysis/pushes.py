"""The rhythm and the strength of a table that a hand or a crank moves, from its own sensor."""

import math
from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.signals.drift import lowpassed
from shearframe.measure.peaks import summit
from shearframe.measure.spectra import sine_amplitude

READING_S = 4.0  # the stretch that one reading covers
STILL_G = 0.01  # a phone's noise reads less
RHYTHMS_HZ = (0.5, 20.0)
_RUMBLE_HZ = 15.0  # above this, and above twice the rhythm, is the rattle of the rollers
_CLEAR = 0.7  # a rhythm's amplitude over the rms of all the motion; 1.4 for a sine, and up to 0.55 for noise
_FINER = 4  # than the samples, between which a fast crank's peaks fall
_READ_EVERY_S = 0.25


@dataclass(frozen=True)
class Push:
    """How the table moved for a few seconds.

    Attributes:
        rhythm_hz: Pushes to and fro in a second, or NaN if they have no rhythm.
        strength_g: The peak acceleration that at least half of them reached. A knock does not count.
    """

    rhythm_hz: float
    strength_g: float

    @property
    def still(self) -> bool:
        """Whether nobody is pushing."""
        return self.strength_g < STILL_G


def latest_push(table_g: Array, rate_hz: float) -> Push | None:
    """The reading at the end of a record, or None if that is too short for one."""
    count = round(READING_S * rate_hz)
    if len(table_g) < count:
        return None
    recent = table_g[-count:]
    rhythm_hz = rhythm_of(recent, rate_hz)
    smooth = lowpassed(recent[:, None], rate_hz, float(np.fmax(_RUMBLE_HZ, 2 * rhythm_hz)))[:, 0]
    fine = _FINER * np.fft.irfft(np.fft.rfft(smooth), _FINER * count)
    cycle = math.ceil(_FINER * rate_hz / (1.0 if math.isnan(rhythm_hz) else rhythm_hz))
    peaks_g = np.ptp(fine[len(fine) % cycle :].reshape(-1, cycle), axis=1) / 2
    return Push(rhythm_hz, float(np.quantile(peaks_g, 0.5, method="lower")))


def strongest_held_g(table_g: Array, rate_hz: float) -> float | None:
    """The highest strength that was read at any time in a record, or None if that is too short for a reading."""
    ends = range(len(table_g), 0, -max(1, round(_READ_EVERY_S * rate_hz)))
    pushes = (latest_push(table_g[:end], rate_hz) for end in ends)
    return max((push.strength_g for push in pushes if push is not None), default=None)


def rhythm_of(table_g: Array, rate_hz: float) -> float:
    """The frequency of the pushes, or NaN. Jerky ones have harmonics that may top it."""
    centred = table_g - table_g.mean()
    frequency_hz, amplitude = sine_amplitude(centred, rate_hz, np.hanning(len(centred)), 4 * len(centred))
    inner = amplitude[1:-1]
    tops = 1 + np.flatnonzero((inner > amplitude[:-2]) & (inner >= amplitude[2:]))
    tops = tops[(frequency_hz[tops] >= 0.9 * RHYTHMS_HZ[0]) & (frequency_hz[tops] <= RHYTHMS_HZ[1])]
    highest = amplitude[tops].max(initial=0)
    if highest <= _CLEAR * lowpassed(centred[:, None], rate_hz, RHYTHMS_HZ[1]).std():
        return math.nan
    top = tops[np.argmax(amplitude[tops])]
    fundamentals = tops[(amplitude[tops] > highest / 2) & (tops < 0.55 * top)]
    return float(summit(amplitude, min(fundamentals, default=top))[0] * frequency_hz[1])
