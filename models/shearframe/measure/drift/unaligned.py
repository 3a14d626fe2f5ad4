"""Drift between sensors whose clocks could not be aligned.

Each level's own travel needs no common clock. Drift lies between the difference and the sum of two levels' travels.
"""

import numpy as np

from shearframe.arguments import Array
from shearframe.measure.drift.peak import RANGE_SIGMAS, Allowance, Cause, Peak, crest
from shearframe.measure.drift.record import Record
from shearframe.measure.drift.setup import Setup
from shearframe.measure.filters import drift_gain
from shearframe.measure.free_modes import strongest_hz

_BELOW_MOTION = 3.0  # the corner, under the strongest frequency
_NOISE_CREST = 3.0
_SLOW_SHARE = 0.1  # of the sum, for the drift below the corner


def unaligned_drift(record: Record, setup: Setup, window: slice) -> tuple[Array, list[Peak], float, Array]:
    """Traces by the clocks as they are, the peaks of each span and then of each level, the corner, and the noise."""
    roof = len(record.spectra) - 1 - setup.damper
    corner_hz = strongest_hz(record.acceleration_m_s2[roof], record.rate_hz) / _BELOW_MOTION
    to_place = drift_gain(record.frequency_hz, corner_hz)
    places_m = record.traces(record.spectra * to_place)
    travels_m = np.array([crest(place_m[window]) for place_m in places_m])
    noises_m = record.noise_rms(to_place) * np.sqrt(record.noise_density)
    errors_m = np.hypot(RANGE_SIGMAS * setup.gain_error * travels_m, _NOISE_CREST * noises_m)
    tilt = setup.most_tilt(1 / (2 * np.pi * _BELOW_MOTION * corner_hz) ** 2)

    def between(lower: int, upper: int) -> Peak:
        value_m = crest((places_m[upper] - places_m[lower])[window])
        error_m = float(np.hypot(errors_m[lower], errors_m[upper]))
        apart_m = max(travels_m[upper] - travels_m[lower], 0.0) / (1 + tilt) or travels_m[lower] - travels_m[upper]
        low_m = max(apart_m - error_m, 0.0)
        high_m = (1 + _SLOW_SHARE) * (travels_m[lower] + travels_m[upper]) + error_m
        return Peak.of(value_m, [Allowance(Cause.CLOCKS, max(value_m - low_m, 0.0), float(high_m - value_m))])

    peaks = [between(upper - 1, upper) for upper in range(1, len(places_m))]
    peaks += [between(0, upper) for upper in range(1, len(places_m))]
    return np.diff(places_m, axis=0), peaks, corner_hz, np.hypot(noises_m[1:], noises_m[:-1])
