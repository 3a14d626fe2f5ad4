"""The peaks of a spectrum: which of them are resonances, where each one's top lies, and the shape that goes with it."""

from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, ComplexArray, Indices, Mask
from shearframe.measure import TINY
from shearframe.measure.spectra import CLEAR, Spectra

_FALL = 4.0  # in power, on both sides of a resonance; a ripple on the way up to one falls less
# Power gains. Below its first mode a building moves no less than its table, so the first peak is a high one.
_LEAST_FIRST_GAIN = 4.0
_LEAST_LATER_GAIN = 0.1


@dataclass(frozen=True, eq=False)
class Peak:
    """A resonance as measured. The shape is signed, one value a sensor, and its largest value is +1."""

    frequency_hz: float
    shape: Array


def resonances(power: Array, clear: Mask) -> Indices:
    """The lines, lowest first, from which a spectrum falls far on both sides before it climbs higher.

    scipy.signal.find_peaks has this test, but importing it would add a fifth to a simulated run.

    Args:
        power: A response's power, or that over the power of what drives it.
        clear: The lines that stand clear of the noise. No other is taken.
    """

    def falls(top: float, side: Array) -> bool:
        return bool(side[np.logical_and.accumulate(side <= top)].min(initial=top) < top / _FALL)

    rising = np.diff(power, prepend=np.inf) > 0  # of a flat top, only the first line
    lines = np.flatnonzero(clear & rising)
    return lines[[falls(power[line], power[:line][::-1]) and falls(power[line], power[line + 1 :]) for line in lines]]


def summit(values: Array, index: Indices | int) -> tuple[Array, Array]:
    """The place, in samples, and the height of the top of a parabola through a maximum and its two neighbours."""
    left = values[index - 1]
    top = values[index]
    right = values[index + 1]
    offset = 0.5 * (left - right) / np.minimum(left - 2 * top + right, -TINY)
    return index + offset, top - 0.25 * (left - right) * offset


def peaks(spectra: Spectra) -> tuple[Peak, ...]:
    """The resonances, lowest first: where the floors' motion stands out against the table's."""
    floors = spectra.power[:, 1:].mean(axis=1)
    # The margin keeps a bin at which the table happens to be quiet from passing for a resonance.
    gain = floors / (spectra.power[:, 0] + CLEAR * spectra.noise)
    lines = resonances(gain, spectra.moving & (gain > _LEAST_LATER_GAIN))
    lines = lines[np.logical_or.accumulate(gain[lines] > _LEAST_FIRST_GAIN)]
    tops_hz = np.interp(summit(np.log(gain), lines)[0], np.arange(len(gain)), spectra.frequency_hz)
    return tuple(Peak(float(hz), _signed_shape(spectra.cross[line])) for hz, line in zip(tops_hz, lines, strict=True))


def _signed_shape(cross: ComplexArray) -> Array:
    vector = np.linalg.eigh(cross[1:, 1:])[1][:, -1]
    shape = (vector * np.exp(-0.5j * np.angle(np.sum(vector**2)))).real
    return np.asarray(shape / shape[np.argmax(np.abs(shape))])
