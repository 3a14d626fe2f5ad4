"""Whether what was read makes physical sense, whatever the format. Each check gives its finding, or ""."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.units import ACCELERATION_UNITS, G_M_S2
from shaketable.records.trace import Unit
from shaketable.signals.clipping import flat_top_m_s2

GROUND_G = 5.0  # the strongest ground shaking on record is a little over 4 g
MODEL_G = 20.0  # beyond the widest range of the sensors that models carry
NO_ACCELERATION_G = 1e4

_ENOUGH_SAMPLES = 50_000  # to judge a steady level by
_FROZEN_ROWS = 20


def holds_gravity(accel_m_s2: Array) -> bool:
    """Whether an axis reads a steady 1 g, or most of it."""
    values = accel_m_s2[:: len(accel_m_s2) // _ENOUGH_SAMPLES + 1]
    values = values[np.isfinite(values) & (values != 0)]
    return len(values) > 0 and bool(0.7 < abs(np.median(values)) / G_M_S2 < 1.25 and values.std() < G_M_S2)


def warnings_of(accel_m_s2: Array, unit: Unit, largest_g: float) -> list[str]:
    """What is wrong with the one axis that is used, as sentences that begin with "it"."""
    values = accel_m_s2[np.isfinite(accel_m_s2)]
    peak_g = float(np.abs(values).max()) / G_M_S2
    warnings = []
    if peak_g > largest_g:
        warnings.append(f"it peaks at {peak_g:.3g} g, which is impossible. {unit_question(peak_g, unit)}")
    if np.ptp(values) == 0:
        warnings.append("it never changes, so the sensor may be dead.")
    elif holds_gravity(values):
        warnings.append("it holds a steady 1 g, which is gravity. This is a vertical axis, not that of the shaking.")
    elif 0 <= values.min() < 0.5 * values.mean() and np.diff(values).min() < 0:
        warnings.append("it is never negative, so it may be a spectrum, a magnitude or a voltage, and not the shaking.")
    elif (extreme := flat_top_m_s2(values)) is not None:
        warnings.append(
            f"it seems to be clipped at {extreme:.3g} m/s². Shake more gently, or widen the sensor's range."
        )
    return warnings


def unit_question(peak_g: float, unit: Unit) -> str:
    """Names the unit in which the peak was impossible, and the first in which it would not be."""
    peaks_g = {name: peak_g * to_si / unit.to_si for name, to_si in ACCELERATION_UNITS.items()}
    others = [f"{other_g:.2g} g in {name}" for name, other_g in peaks_g.items() if 0.01 < other_g < GROUND_G]
    instead = f"It would be {' or '.join(others)}." if others else "Raw counts must be turned into g first."
    return f"Is the unit really {unit.name}? {instead}"


def gravity_warning(axes_m_s2: Array) -> str:
    """Three axes at rest read 1 g between them, or nothing if gravity was taken out."""
    rest_g = float(np.linalg.norm(np.nanmedian(axes_m_s2, axis=0))) / G_M_S2
    if axes_m_s2.shape[1] < 3 or not (rest_g > 2 or abs(rest_g * G_M_S2 - 1) < 0.08):
        return ""
    return f"it reads gravity as {rest_g:.3g} g, so its unit may be wrong."


def stopped_rows(axes_m_s2: Array) -> NDArray[np.bool_]:
    """The rows of (samples, axes) that a logger wrote without reading its sensor.

    These are zeros where gravity should be, or one reading over and over that begins in mid-swing.
    """
    stopped = np.zeros(len(axes_m_s2), bool)
    if axes_m_s2.shape[1] > 1 and any(holds_gravity(axis) for axis in axes_m_s2.T):
        stopped |= np.all(axes_m_s2 == 0, axis=1)
    changes = np.abs(np.diff(axes_m_s2, axis=0)).max(axis=1)
    edges = np.flatnonzero(np.diff(np.r_[0, changes == 0, 0]))
    starts, stops = edges[0::2], edges[1::2]
    long = (starts > 0) & (stops - starts >= _FROZEN_ROWS)
    for start, stop in zip(starts[long], stops[long], strict=True):
        before = changes[max(start - 5, 0) : start]
        # A coarse sensor at rest repeats itself too, but only after steps of one count.
        abrupt = before.max() > max(0.1 * np.nanmax(changes), 3 * changes[changes > 0].min())
        at_extreme = axes_m_s2.shape[1] == 1 and axes_m_s2[start, 0] in (np.nanmin(axes_m_s2), np.nanmax(axes_m_s2))
        if abrupt and not (at_extreme and stop < len(changes)):  # that is clipping
            stopped[start : stop + 1] = True
    return stopped


def stopped_warning(stopped: NDArray[np.bool_], lines: NDArray[np.int64]) -> str:
    return f"seems to have stopped reading at line {lines[stopped.argmax()]}: {stopped.sum()} rows do not change."


def twin_warnings(accel_m_s2: Array, names: Sequence[str]) -> list[str]:
    """Two sensors never agree to the last digit, since each has its own noise."""
    moving = accel_m_s2 - accel_m_s2.mean(axis=0)
    products = moving.T @ moving
    sizes = np.diag(products)
    apart = sizes[:, None] + sizes - 2 * np.abs(products)
    twins = np.argwhere(np.triu(apart < 1e-8 * sizes, 1))
    return [f"{names[i]} and {names[j]} are identical, so one sensor was logged twice." for i, j in twins]
