"""The sway of a roof that is held aside and let go.

No accelerometer feels the steady pull, and a high-pass turns its end into false sway. But the pull can be worked
out: over the stiffness it is  u + 2ζu̇/ω + ü/ω²,  which drops by the whole deflection at the release.
"""

import math

import numpy as np

from shaketable.core.arrays import Array
from shaketable.signals.drift import filtered, lowpassed
from shearframe.measure.first_mode import Resonance

_BAND = (0.4, 1.0)  # in units of the first mode: lower is noise, and higher are the other modes
_PERIODS = 2  # over which the drop is fitted, each side
_LEAST_EXPLAINED = 0.96  # of the pull there. A push, or a pull that is not held, is no single drop
_LEAST_OF_THE_RINGING = 0.75  # a tap, or a hand that shakes the roof, sets it ringing with a much smaller drop


def released_sway_m(roof_m_s2: Array, rate_hz: float, mode: Resonance) -> float | None:
    """The largest sway of a roof on a still table, around its strongest release. None if it was not let go."""
    omega = 2 * np.pi * mode.frequency_hz
    damping_ratio = 0.0 if math.isnan(mode.damping_ratio) else mode.damping_ratio
    low_hz, high_hz = mode.frequency_hz * np.array(_BAND)
    reach = round(_PERIODS * rate_hz / mode.frequency_hz)
    if len(roof_m_s2) <= 2 * reach:
        return None
    roof = roof_m_s2[:, None]
    banded_m = filtered(roof, rate_hz, low_hz, high_hz, integrate=True)[:, 0]
    pull_m = banded_m + 2 * damping_ratio / omega * np.gradient(banded_m, 1 / rate_hz)
    pull_m += filtered(roof, rate_hz, low_hz, high_hz)[:, 0] / omega**2

    drop = filtered(_held(16 * reach + 1, 8 * reach), rate_hz, low_hz, high_hz)[7 * reach : 9 * reach + 1, 0]
    drops_m = np.correlate(pull_m, drop, "same") / (drop @ drop)
    release = int(np.abs(drops_m).argmax())
    around = slice(max(release - reach, 0), release + reach + 1)
    if drops_m[release] ** 2 * (drop @ drop) < _LEAST_EXPLAINED * np.sum(pull_m[around] ** 2):
        return None

    sway_m = filtered(roof, rate_hz, low_hz, integrate=True)
    if abs(drops_m[release]) < _LEAST_OF_THE_RINGING * np.abs(sway_m).max():
        return None
    held_m = drops_m[release] * _held(len(roof), release)
    sway_m += lowpassed(held_m - roof / omega**2, rate_hz, low_hz) + held_m.mean()
    return float(np.abs(sway_m[around.start :]).max())


def _held(count: int, release: int) -> Array:
    """A column that is 1 until a sample, and 0 after it."""
    return np.heaviside(release - np.arange(count), 0.5)[:, None]
