"""A person who pushes a table to a metronome, and a one-storey tower whose response is known exactly."""

import numpy as np
from scipy.signal import lsim


def pushed_g(stays, rate_hz, seed=0, late_s=0.02, uneven=0.12):
    """The table's acceleration through each (rhythm in Hz, strength in g, seconds).

    Each push is early or late by ``late_s`` rms and harder or softer by ``uneven``, and is jerkier than a sine.
    """
    rng = np.random.default_rng(seed)
    rhythm_hz, strength_g = np.concatenate([np.tile([[hz], [g]], round(s * rate_hz)) for hz, g, s in stays], axis=1)
    beats = np.cumsum(rhythm_hz) / rate_hz
    each = np.arange(int(beats[-1]) + 2)
    late, harder = (np.interp(beats, each, rng.normal(0, spread, len(each))) for spread in (late_s, uneven))
    phase = 2 * np.pi * (beats + late * rhythm_hz)
    return strength_g * (1 + harder) * (np.sin(phase) - 0.2 * np.sin(3 * phase)) / 1.2


def roof_g(table_g, rate_hz, natural_hz, damping):
    omega = 2 * np.pi * natural_hz
    tower = ([2 * damping * omega, omega**2], [1, 2 * damping * omega, omega**2])
    return lsim(tower, table_g, np.arange(len(table_g)) / rate_hz)[1]


def amplification(frequency_hz, natural_hz, damping):
    ratio = frequency_hz / natural_hz
    return abs((1 + 2j * damping * ratio) / (1 - ratio**2 + 2j * damping * ratio))
