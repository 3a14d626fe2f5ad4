"""The one rule for which columns are accelerations, and how they group into sensors.

A column is an acceleration if its heading, its unit or the user says so. Failing any such, the
columns that could be one are candidates, and the caller must make sure that only one reading fits.
A displacement or a velocity counts as a sensor only if the user names it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.errors import InputError
from shaketable.records.options import COLUMNS, Given
from shaketable.records.sense import holds_gravity
from shaketable.records.tables.headings import Heading, axis_of, is_only_a_level, level_named
from shaketable.records.tables.naming import settle_with
from shaketable.records.tables.table import DataTable
from shaketable.records.tables.titles import scaled, stated_unit
from shaketable.records.trace import Unit

# Likely a gyroscope, or worked out and not measured. These serve only where there is nothing
# else, and a unit or gravity vouches for them.
_LAST_RESORT = re.compile(
    r"\bg ?[xyz]\d?\b|^gravity|target|desired|demand|set ?point|predict|command|model"
    r"|absolute|\bmag|result|total|^at$|^tg ?f$"
)
# One sensor's readings, with and without gravity or in two units, differ in these words only.
_VERSION = re.compile(r"\b(a|ac|gf|g ?force|acc\w*|lin\w*|user|free|raw|filt\w*|with(out)?|incl\w*|g|gravity)\b")


@dataclass(frozen=True)
class SensorColumns:
    label: str  # the part of the heading that its axes share
    columns: tuple[int, ...]
    axes: str  # of each column, such as "xyz"; empty for a single unnamed one
    declared: bool  # false for a mere candidate


def with_units(table: DataTable, data: Sequence[int], given: Given) -> DataTable:
    """The table with a title's scale factor applied, and a title's unit in the columns that state none."""
    titled = stated_unit(table.titles)
    headings = list(table.headings)
    for column in data:
        heading = headings[column]
        in_counts = titled and titled.name.startswith("count") and not heading.told
        if heading.unit is None and titled and (in_counts or heading.quantity in (None, titled.quantity)):
            headings[column] = replace(heading, unit=titled)
    values = table.values.copy()
    values[:, data], notes = scaled(values[:, data], table.titles, [headings[c].unit or given.unit for c in data])
    return replace(table, values=values, headings=tuple(headings), notes=(*table.notes, *notes), given=given)


def unit_of(table: DataTable, column: int, sensors: Sequence[SensorColumns]) -> Unit | None:
    """A column's own unit, or the user's. That one is wrong only if every sensor states another."""
    own = table.headings[column].unit
    given = table.given.unit
    others = [heading.unit for heading in table.headings if heading.quantity == "acceleration"]
    others += [table.headings[sensor.columns[0]].unit for sensor in sensors]
    if own and given and not any(unit is None or given.equals(unit) for unit in [own, *others]):
        table.given.check_unit(own)
    return own or given


def find_sensors(table: DataTable, data: Sequence[int]) -> list[SensorColumns]:
    """The accelerometers among the columns of data, or else the candidates."""
    headings = table.headings
    possible = [c for c in data if _could_be_a_sensor(headings[c]) and not _is_magnitude(table, c)]
    likely = [c for c in possible if headings[c].told or not _LAST_RESORT.search(headings[c].name)]
    stated = [c for c in possible if headings[c].unit or headings[c].quantity]
    possible = likely or stated or (possible if _one_holds_gravity(table, possible) else [])
    declared = [c for c in possible if headings[c].quantity or is_only_a_level(headings[c].name)]
    if len(declared) == 1 and not headings[declared[0]].quantity:
        declared = []  # "table" alone says nothing against the columns beside it
    chosen = declared or possible
    if len(chosen) == 3 and is_series([headings[c].name for c in chosen]) and _one_holds_gravity(table, chosen):
        return [SensorColumns("the x, y and z of one sensor, as gravity shows", tuple(chosen), "xyz", True)]
    sensors: list[SensorColumns] = []
    for column in chosen:
        axis, label = axis_of(headings[column].name) or ("", headings[column].name)
        # A sensor's axes need not be neighbours, and x, y, z, x, y, z are two sensors.
        siblings = (i for i, s in enumerate(sensors) if s.label == label and axis and s.axes and axis not in s.axes)
        if (index := next(siblings, None)) is None:
            sensors.append(SensorColumns(label, (column,), axis, bool(declared or headings[column].unit)))
        else:
            sibling = sensors[index]
            sensors[index] = replace(sibling, columns=(*sibling.columns, column), axes=sibling.axes + axis)
    _check_sensors(table, sensors)
    by_merit = sorted(sensors, key=lambda sensor: headings[sensor.columns[0]].unit is None)
    copies = [s for i, s in enumerate(by_merit) if any(_is_copy(table, s, other) for other in by_merit[:i])]
    return [sensor for sensor in sensors if sensor not in copies]


def none_found(table: DataTable, data: Sequence[int]) -> InputError:
    units = f" The values are in {unit.name}." if (unit := stated_unit(table.titles)) else ""
    units += " They must be turned into g first." if "count" in units else ""
    cure = settle_with(table, dict.fromkeys(data[:1], "table"))
    return InputError(f"there is no column of acceleration.{units}", cure)


def _check_sensors(table: DataTable, sensors: list[SensorColumns]) -> None:
    levels = [level_named(sensor.label) for sensor in sensors if table.headings[sensor.columns[0]].told]
    if twice := [level for level in levels if level and levels.count(level) > 1]:
        raise InputError(f"it names {twice[0]} twice.", "Give each sensor its own level, or skip one.", place=COLUMNS)
    planar = [sensor for sensor in sensors if not (sensor.declared or sensor.label) and 0 < len(sensor.axes) < 3]
    if planar and not table.logger:
        cure = settle_with(table, {planar[0].columns[0]: "table_mm"})
        raise InputError("a bare x or y usually heads positions, and nothing says that these are accelerations.", cure)


def is_series(names: Sequence[str]) -> bool:
    """Whether the names are missing, or only count the columns: "ch1, ch2" or "a, b, c"."""
    stems = {re.sub(r"\d+|\b[a-h]$", "", name).strip() for name in names}
    letters = {name[-1] for name in names if re.search(r"\b[a-h]$", name)}
    return len(stems) == 1 and letters == set("abcdefgh"[: len(letters)])


def _could_be_a_sensor(heading: Heading) -> bool:
    if heading.told:
        return heading.quantity != "other"
    return heading.quantity in (None, "acceleration") and (not heading.unit or heading.unit.quantity == "acceleration")


def _one_holds_gravity(table: DataTable, columns: list[int]) -> bool:
    unit = (table.headings[columns[0]].unit or table.given.unit) if columns else None
    if unit is None or any(table.headings[column].told for column in columns):
        return False
    return sum(holds_gravity(table.values[:, column] * unit.to_si) for column in columns) == 1


def _is_magnitude(table: DataTable, column: int) -> bool:
    """Whether it is the length of some sensor's three axes, wherever it stands and however it is headed."""
    has_axis = [bool(axis_of(heading.name)) for heading in table.headings]
    if has_axis[column] or table.headings[column].told:
        return False
    values = table.values[:: len(table.values) // 1000 + 1]
    firsts = [first for first in range(len(has_axis)) if has_axis[first : first + 3] == [True] * 3]
    lengths = (np.linalg.norm(values[:, first : first + 3], axis=1) for first in firsts)
    return any(np.mean(np.abs(values[:, column] - length) <= 0.05 * length) > 0.5 for length in lengths)


def _is_copy(table: DataTable, sensor: SensorColumns, other: SensorColumns) -> bool:
    """Whether one sensor was logged twice: the headings differ only in the version, and the motion is the same."""
    first, second = table.headings[sensor.columns[0]], table.headings[other.columns[0]]
    if first.told or sensor.axes != other.axes or (sensor.label, first.unit) == (other.label, second.unit):
        return False
    if _VERSION.sub("", sensor.label).split() != _VERSION.sub("", other.label).split():
        return False
    pair = table.values[:, sensor.columns], table.values[:, other.columns]
    own, others = (np.nan_to_num(v - np.nanmedian(v, axis=0)) for v in pair)
    return bool(abs(np.sum(own * others)) > 0.8 * np.linalg.norm(own) * np.linalg.norm(others))
