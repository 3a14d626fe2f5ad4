"""The elastic spectra of two building codes, for teaching. Editions and national annexes differ."""

import math

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array, ModelError, number, series

# By type and ground: the soil factor S, and the corner periods T_B, T_C and T_D in seconds (EN 1998-1:2004).
_EUROCODE_8 = {
    1: {
        "A": (1.0, 0.15, 0.4, 2.0),
        "B": (1.2, 0.15, 0.5, 2.0),
        "C": (1.15, 0.20, 0.6, 2.0),
        "D": (1.35, 0.20, 0.8, 2.0),
        "E": (1.4, 0.15, 0.5, 2.0),
    },
    2: {
        "A": (1.0, 0.05, 0.25, 1.2),
        "B": (1.35, 0.05, 0.25, 1.2),
        "C": (1.5, 0.10, 0.25, 1.2),
        "D": (1.8, 0.10, 0.30, 1.2),
        "E": (1.6, 0.05, 0.25, 1.2),
    },
}
_LEAST_DAMPING_FACTOR = 0.55


def eurocode_8(
    periods_s: ArrayLike, ag_g: float, ground: str = "A", spectrum_type: int = 1, damping_ratio: float = 0.05
) -> Array:
    """The horizontal elastic spectrum of Eurocode 8 (2004). The code stops at 4 s; beyond that its last branch goes on.

    Args:
        periods_s: The periods to give it at.
        ag_g: The design acceleration on rock, in g.
        ground: From "A", rock, to "E".
        spectrum_type: 1 where large earthquakes govern, or 2.
        damping_ratio: A fraction of critical.

    Returns:
        The pseudo-acceleration at each period, in g.
    """
    periods = series("periods_s", periods_s, "non-negative")
    if spectrum_type not in _EUROCODE_8:
        raise ModelError(f"spectrum_type must be 1 or 2, not {spectrum_type!r}.", "spectrum_type")
    if ground not in _EUROCODE_8[1]:
        raise ModelError(f"ground must be A, B, C, D or E, not {ground!r:.20}.", "ground")
    soil, rise_s, fall_s, steep_s = _EUROCODE_8[spectrum_type][ground]
    percent = 100 * number("damping_ratio", damping_ratio, "non-negative")
    plateau = 2.5 * max(math.sqrt(10 / (5 + percent)), _LEAST_DAMPING_FACTOR)
    return number("ag_g", ag_g, "positive") * soil * _shape(periods, 1.0, plateau, rise_s, fall_s, steep_s)


def asce_7(periods_s: ArrayLike, sds_g: float, sd1_g: float, tl_s: float = 8.0) -> Array:
    """The two-period design spectrum of ASCE 7, which is for 5 % damping.

    Args:
        periods_s: The periods to give it at.
        sds_g: S_DS, the plateau, in g.
        sd1_g: S_D1, the value of the falling branch at 1 s, in g.
        tl_s: T_L, the period from which it falls with the square.

    Returns:
        The pseudo-acceleration at each period, in g.
    """
    periods = series("periods_s", periods_s, "non-negative")
    plateau = number("sds_g", sds_g, "positive")
    fall_s = number("sd1_g", sd1_g, "positive") / plateau
    if number("tl_s", tl_s, "positive") < fall_s:
        raise ModelError(
            f"tl_s must be no less than sd1_g over sds_g, which is {fall_s:.3g} s.", "tl_s", "sd1_g", "sds_g"
        )
    return _shape(periods, 0.4 * plateau, plateau, 0.2 * fall_s, fall_s, tl_s)


def _shape(periods_s: Array, rigid: float, plateau: float, rise_s: float, fall_s: float, steep_s: float) -> Array:
    """A line up to a plateau, then constant velocity, then constant displacement."""
    falling = fall_s / np.maximum(periods_s, fall_s) * steep_s / np.maximum(periods_s, steep_s)
    return np.asarray(np.interp(periods_s, [0, rise_s], [rigid, plateau]) * falling)
