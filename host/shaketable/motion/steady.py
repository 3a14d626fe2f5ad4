"""A building's steady response to a sine on the table, for sizing sines and sweeps.

A nonlinear model is taken at its typical amplitude, so callers leave a margin.
"""

from typing import NamedTuple

import numpy as np

import shearframe
from shaketable.core.arrays import Array
from shaketable.model import Model


class SteadyResponse(NamedTuple):
    """Amplitudes for 1 m/s² on the table, as (frequencies, levels)."""

    drift_m: Array
    acceleration_m_s2: Array


def steady_response(model: Model, frequency_hz: Array) -> SteadyResponse:
    """The exact amplitudes."""
    acceleration = model.frequency_response(frequency_hz)
    omega = 2 * np.pi * frequency_hz[:, None]
    drift = np.diff(acceleration, axis=1, prepend=1) / omega**2
    return SteadyResponse(np.abs(drift), np.abs(acceleration))


def modal_envelope(modes: shearframe.Modes, frequency_hz: Array, damping_ratio: float) -> SteadyResponse:
    """The sum of the modes' absolute amplitudes, each at ``damping_ratio``.

    It lacks the exact response's antiresonances, which a building that is off its model has elsewhere.
    """
    omega = 2 * np.pi * frequency_hz[:, None]
    natural = 2 * np.pi * modes.frequencies_hz
    modal_s2 = 1 / np.abs(natural**2 - omega**2 + 2j * damping_ratio * natural * omega)
    shapes = modes.shapes.T * modes.participation
    drift_m = modal_s2 @ np.abs(np.diff(shapes, axis=0, prepend=0)).T
    return SteadyResponse(drift_m, modal_s2 * natural**2 @ np.abs(shapes).T)
