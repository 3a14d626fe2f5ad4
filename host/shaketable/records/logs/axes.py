"""Which columns of a log are accelerometers, and along which of its axes each was shaken."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.units import G_M_S2
from shaketable.records.options import AXIS
from shaketable.records.record import agreed_unit
from shaketable.records.tables.headings import Heading, axis_of
from shaketable.records.tables.table import DataTable
from shaketable.records.trace import Unit

_DERIVED = re.compile(r"target|predict|command|model|absolute|magnitude|resultant|total|^at$|^tg ?f$|^lost$")
_FLOOR = r"(?:floor|level|stor(?:e)?y|etage|piso|piano)"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_LEVEL = re.compile(
    rf"\b(table|base|ground|raft|damper|roof|top)\b|\b{_FLOOR} ?(\d{{1,2}})\b"
    rf"|\b(\d{{1,2}})(?:st|nd|rd|th) {_FLOOR}|\b({'|'.join(_ORDINALS)}) {_FLOOR}"
)
_PLAIN = r"(a|gf)[xyz]|roof|top|mid|bottom|upper|lower"
_CLEARLY = 1.5  # times as much motion as along any other level axis
_LARGEST_M_S2 = 1000 * G_M_S2


@dataclass(frozen=True)
class LoggedSensor:
    label: str  # its heading, or the part that its axes' headings share
    level: str | None  # "table", "floor2", "roof" and so on, if the heading says
    axes: str  # the axis of each column, such as "xyz"; empty for a single unnamed one
    accel_m_s2: Array  # (samples, axes)
    column: int  # its first in the table


@dataclass(frozen=True)
class Direction:
    column: int
    sign: int
    words: str  # for the user; empty where there was no choice to make
    warning: str = ""


def find_sensors(
    table: DataTable, columns: Sequence[int], fallback: Unit | None, given: Unit | None
) -> tuple[list[LoggedSensor] | None, list[str]]:
    """The sensors (None if a unit is unknown) and the headings of the columns that were not used."""
    usable = [c for c in columns if table.headings[c].quantity in (None, "acceleration")]
    usable = [c for c in usable if not _DERIVED.search(table.headings[c].name)]
    # Beside columns that are plainly accelerations, an unexplained one is something else.
    plain = [c for c in usable if _is_plainly_acceleration(table.headings[c])]
    if len(plain) > 1 or any(table.headings[c].quantity for c in plain):
        usable = plain
    usable = [c for c in usable if not _is_magnitude(table, c, usable)]
    if not usable:
        cure = "Export the accelerometer's data, with headings such as 'time (s), table (g), floor1 (g)'."
        raise InputError("there is no column of acceleration.", cure)
    groups: dict[tuple[str, int], list[tuple[str, int]]] = {}
    for column in usable:
        name = table.headings[column].name
        axis, rest = axis_of(name) or ("", name)
        key = rest, 0 if axis else column + 1
        while axis and axis in (taken for taken, _ in groups.get(key, [])):
            key = key[0], key[1] - 1  # x, y, z, x, y, z
        groups.setdefault(key, []).append((axis, column))
    sensors = []
    for (label, _), members in groups.items():
        units = [agreed_unit(_own_unit(table.headings[column]), given) or fallback for _, column in members]
        scales = [unit.to_si for unit in units if unit and unit.quantity == "acceleration"]
        if len(scales) < len(members):
            return None, []
        values = table.values[:, [column for _, column in members]] * scales
        if (np.abs(values) > _LARGEST_M_S2).any():
            line = table.lines[np.argmax((np.abs(values) > _LARGEST_M_S2).any(axis=1))]
            cure = "Check the unit. Raw counts must be turned into g first."
            raise InputError("an acceleration is more than 1,000 g.", cure, place=f"line {line}")
        label = label or f"column {members[0][1] + 1}"
        sensors.append(
            LoggedSensor(label, level_named(label), "".join(axis for axis, _ in members), values, members[0][1])
        )
    return sensors, [table.headings[c].text or f"column {c + 1}" for c in columns if c not in usable]


def find_direction(sensor: LoggedSensor, wanted: str | None) -> Direction:
    """The axis that the user named, such as "-y", or else the level one that moves most."""
    sign = -1 if wanted and wanted.startswith("-") else 1
    letter = (wanted or "").lstrip("+-")
    if letter and sensor.axes and letter not in sensor.axes:
        raise InputError(f"it has no {letter} axis.", Message("Give ", AXIS, f" as one of {', '.join(sensor.axes)}."))
    if len(sensor.axes) < 2:
        return Direction(0, sign, "reversed, as told" if sign < 0 else "")
    if letter:
        return Direction(sensor.axes.index(letter), sign, f"axis {wanted}, as told")
    values = sensor.accel_m_s2[np.isfinite(sensor.accel_m_s2).all(axis=1)]
    spread = np.where(np.abs(np.median(values, axis=0)) > 0.7 * G_M_S2, -1.0, values.std(axis=0))
    best, second = np.argsort(-spread, kind="stable")[:2]
    warning = ""
    if spread[best] <= _CLEARLY * spread[second]:
        warning = Message(
            f"it moves almost as much along {sensor.axes[second]} as along {sensor.axes[best]}."
            " Mount it square to the shaking, or name the axis with ",
            AXIS,
            ".",
        )
    elif spread[second] > 0:
        (along, across), _ = np.cov(values[:, best], values[:, second])
        if (angle_deg := abs(np.degrees(np.arctan2(across, along)))) > 20:
            warning = f"it moves about {angle_deg:.0f}° off its {sensor.axes[best]} axis, so it reads too little."
    return Direction(int(best), sign, f"axis {sensor.axes[best]}, which moves most", warning)


def unit_warning(sensor: LoggedSensor) -> str:
    """Three axes at rest read 1 g between them, or nothing if gravity was taken out."""
    rest_g = float(np.linalg.norm(np.nanmedian(sensor.accel_m_s2, axis=0))) / G_M_S2
    if len(sensor.axes) < 3 or not (rest_g > 2 or abs(rest_g * G_M_S2 - 1) < 0.08):
        return ""
    return f"it reads gravity as {rest_g:.3g} g, so its unit may be wrong."


def _own_unit(heading: Heading) -> Unit | None:
    if heading.unit is None and re.fullmatch("gf[xyz]", heading.name):  # Physics Toolbox's g-force meter
        return Unit("acceleration", G_M_S2, "g")
    return heading.unit


def _is_plainly_acceleration(heading: Heading) -> bool:
    return heading.quantity is not None or bool(level_named(heading.name) or re.match(_PLAIN, heading.name))


def _is_magnitude(table: DataTable, column: int, usable: list[int]) -> bool:
    """Whether it is the length of the three axes before it, in whatever language it is headed."""
    axes = [column - 3, column - 2, column - 1]
    if axis_of(table.headings[column].name) or not all(c in usable and axis_of(table.headings[c].name) for c in axes):
        return False
    own, length = table.values[:, column], np.linalg.norm(table.values[:, axes], axis=1)
    return bool(np.mean(np.abs(own - length) <= 0.05 * length) > 0.5)


def level_named(name: str) -> str | None:
    """The level in some plain words."""
    match = _LEVEL.search(name)
    if match is None:
        return None
    if match[1] in ("raft", "damper"):
        return match[1]
    if match[1]:
        return "roof" if match[1] in ("roof", "top") else "table"
    floor = _ORDINALS.index(match[4]) + 1 if match[4] else int(match[2] or match[3])
    return f"floor{floor}" if floor else "table"
