"""How strong and how long a ground motion is, in the usual measures."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import GRAVITY_M_S2, series
from shearframe.newmark import time_step


@dataclass(frozen=True)
class Intensity:
    """Measures of a whole record.

    Attributes:
        arias_m_s: Arias intensity, π/(2g) ∫a² dt.
        significant_duration_s: The time from 5 to 95 % of that.
        cav_m_s: The cumulative absolute velocity, ∫|a| dt.
    """

    arias_m_s: float
    significant_duration_s: float
    cav_m_s: float


def intensity(accel_m_s2: ArrayLike, dt_s: float) -> Intensity:
    """Measure a ground motion, by the trapezoidal rule.

    Args:
        accel_m_s2: The ground's acceleration at each sample.
        dt_s: The time between samples.

    Returns:
        Its Arias intensity, significant duration and cumulative absolute velocity.
    """
    accel = series("accel_m_s2", accel_m_s2)
    step = time_step(dt_s)
    squared = np.r_[0.0, np.cumsum(accel[1:] ** 2 + accel[:-1] ** 2)] * step / 2
    start, end = np.interp(np.array([0.05, 0.95]) * squared[-1], squared, np.arange(accel.size))
    arias_m_s = math.pi / (2 * GRAVITY_M_S2) * squared[-1]
    return Intensity(float(arias_m_s), float(end - start) * step, float(np.trapezoid(np.abs(accel), dx=step)))
