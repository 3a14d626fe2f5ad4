"""What the FFT shows before any model: transfer functions, coherence, peaks, mode shapes and clock offsets."""

from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.measure import TINY
from shearframe.measure.spectra import CLEAR, Spectra


@dataclass(frozen=True, eq=False)
class Peak:
    """A resonance as measured. The shape is signed, one value a sensor, and its largest value is +1."""

    frequency_hz: float
    shape: Array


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
        offset = 0.5 * (left - right) / min(left - 2 * top + right, -TINY)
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
