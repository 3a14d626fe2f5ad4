"""Along which of its axes each sensor was shaken. The sensors are judged together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.units import G_M_S2
from shaketable.records.logs.sensorlog import LoggedSensor
from shaketable.records.options import AXIS

_CLEARLY = 1.5  # times as much motion as along any other level axis
_TURNED = 4.0  # a building does not sway this much further across the shaking than along it


@dataclass(frozen=True)
class Direction:
    column: int
    sign: int
    words: str  # for the user; empty where there was no choice to make
    warning: str = ""


def find_directions(sensors: Sequence[LoggedSensor], wanted: Sequence[str | None]) -> list[Direction]:
    """The axis that the user named for each, such as "-y", or else the one along which they move most."""
    spreads = [_spreads(sensor.accel_m_s2) for sensor in sensors]
    # Each sensor votes as clearly as it moves. The table's, which cannot sway sideways, is the clearest.
    votes: Counter[str] = Counter()
    for sensor, spread in zip(sensors, spreads, strict=True):
        if len(spread) > 1:
            second, best = np.sort(spread)[-2:]
            votes[sensor.found.axes[int(spread.argmax())]] += round(100 * (1 - max(second, 0) / (best + 1e-12)))
    shared = votes.most_common(1)[0][0] if votes else ""
    return [
        _told(sensor, axis) if axis or len(spread) < 2 else _found(sensor, spread, shared)
        for sensor, spread, axis in zip(sensors, spreads, wanted, strict=True)
    ]


def carries_gravity(steady_m_s2: Array) -> NDArray[np.bool_]:
    """Which axes stand upright, by their steady readings."""
    return np.asarray(np.abs(steady_m_s2) > 0.7 * G_M_S2)


def _spreads(axes_m_s2: Array) -> Array:
    """How much each axis moves, or −1 for one that carries gravity."""
    return np.where(carries_gravity(np.nanmedian(axes_m_s2, axis=0)), -1.0, np.nanstd(axes_m_s2, axis=0))


def _told(sensor: LoggedSensor, wanted: str | None) -> Direction:
    axes = sensor.found.axes
    sign = -1 if wanted and wanted.startswith("-") else 1
    letter = (wanted or "").lstrip("+-")
    if letter and axes and letter not in axes:
        cure = Message("Give ", AXIS, f" as one of {', '.join(axes)}.")
        raise InputError(f"it has no {letter} axis.", cure, sensor.file)
    if len(axes) < 2:
        return Direction(0, sign, "reversed, as told" if sign < 0 else "")
    return Direction(axes.index(letter), sign, f"axis {wanted}, as told")


def _found(sensor: LoggedSensor, spread: Array, shared: str) -> Direction:
    axes = sensor.found.axes
    best, second = (int(index) for index in np.argsort(-spread, kind="stable")[:2])
    name_it = Message("name the axis with ", AXIS, ".")
    if axes[second] == shared and _TURNED * spread[second] > spread[best]:
        warning = f"it moves more along {axes[best]} than along {shared}, so the building may sway sideways."
        warning += " If the sensor is turned, " + name_it
        return Direction(second, 1, f"axis {shared}, like the other sensors", warning)
    warning = ""
    if spread[best] <= _CLEARLY * spread[second]:
        warning = f"it moves almost as much along {axes[second]} as along {axes[best]}."
        warning += " Mount it square to the shaking, or " + name_it
    elif spread[second] > 0:
        values = sensor.accel_m_s2[np.isfinite(sensor.accel_m_s2).all(axis=1)]
        (along, across), _ = np.cov(values[:, best], values[:, second])
        if (angle_deg := abs(np.degrees(np.arctan2(across, along)))) > 20:
            warning = f"it moves about {angle_deg:.0f}° off its {axes[best]} axis, so it reads too little."
    return Direction(best, 1, f"axis {axes[best]}, which moves most", warning)
