"""The drift filter's corner, from the data alone."""

import numpy as np

from shaketable.core.arrays import Array
from shearframe.measure.filters import drift_gain, highpass_gain
from shearframe.measure.first_mode import Resonance
from shearframe.measure.spectra import SmoothSpectra, smooth_spectra

USUAL_CORNER_HZ = 1.0  # for a record in which nothing moves
GAIN_MISMATCH = 0.007  # usual between two sensors; it shows that much of the table's own travel as drift

_BELOW_MODE = 3.0
_BELOW_SINE = 1.8  # which loses 1 %
_LOWEST_CORNER_HZ = 0.1
_BEARABLE_LOSS = 0.03  # of the rms sway


def corner_from_data(
    table_m_s2: Array, roof_m_s2: Array, rate_hz: float, mode: Resonance | None, spans: int = 1
) -> float | None:
    """A third of the first mode, or lower if slow shaking bends the structure and stands above the noise.

    With no ``mode``, it is a third to a half of the frequency at which the roof moves most against the table.
    None if nothing moves. ``spans`` is how many drifts the sway is divided into, each with the noise of a whole.
    """
    if len(roof_m_s2) < 32:
        return None
    spectra = smooth_spectra(table_m_s2, roof_m_s2, rate_hz)
    corner_hz = _without_mode(spectra) if mode is None else _below_mode(spectra, mode, spans)
    if corner_hz is None:
        return None
    return float(f"{min(max(corner_hz, _LOWEST_CORNER_HZ), rate_hz / 8):.2g}")


def _without_mode(spectra: SmoothSpectra) -> float | None:
    clear = spectra.relative > 30 * spectra.noise + (3 * GAIN_MISMATCH) ** 2 * spectra.table
    if not clear.any():
        return None
    # By velocity: acceleration would favour the higher modes, and displacement a sensor's slow wander.
    velocity = clear * spectra.relative * spectra.width_hz / spectra.frequency_hz**2
    strongest_hz = spectra.frequency_hz[np.argmax(velocity)]
    sway = velocity / spectra.frequency_hz**2 * (spectra.frequency_hz > strongest_hz / 2)
    corners_hz = strongest_hz / np.linspace(_BELOW_SINE, _BELOW_MODE, 7)
    enough = _lost(spectra, sway, corners_hz) <= _BEARABLE_LOSS**2 * sway.sum()
    return float(corners_hz[np.argmax(enough) if enough.any() else -1])


def _lost(spectra: SmoothSpectra, sway: Array, corners_hz: Array) -> Array:
    """The mean square that each corner takes from the ``sway`` in the spectra's bands."""
    return np.array([sway @ (1 - highpass_gain(spectra.frequency_hz, corner)) ** 2 for corner in corners_hz])


def _below_mode(spectra: SmoothSpectra, mode: Resonance, spans: int) -> float:
    """The highest corner that loses little, unless the false drift that it lets in is worse than the loss."""
    frequency_hz = spectra.frequency_hz
    # The roof's acceleration is the spring's force, so it gives the sway with no integration.
    to_sway = mode.participation / (2 * np.pi * mode.frequency_hz) ** 2
    sway = np.maximum(spectra.roof - spectra.noise, 0) * to_sway**2 * spectra.width_hz
    total = np.sum(sway[frequency_hz < 1.5 * mode.frequency_hz])
    # Well below the mode, what the two sensors differ by beyond that sway is their own error.
    explained = np.sqrt(np.maximum(spectra.roof - spectra.noise, 0)) * to_sway * (2 * np.pi * frequency_hz) ** 2
    error = (np.sqrt(spectra.relative) - explained) ** 2 * (frequency_hz < mode.frequency_hz / _BELOW_MODE)
    false = np.maximum(2 * spectra.noise, error) * spectra.width_hz
    corners_hz = mode.frequency_hz / _BELOW_MODE * 0.9 ** np.arange(20)
    lost = _lost(spectra, sway, corners_hz)
    added = np.array([false @ drift_gain(frequency_hz, corner) ** 2 for corner in corners_hz])
    enough = lost <= _BEARABLE_LOSS**2 * total
    enough[np.argmin(lost / spans**2 + added)] = True
    return float(corners_hz[np.argmax(enough)])
