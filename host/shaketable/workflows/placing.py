"""On which level of a rig each sensor of some logs was. Where that could be read in two ways, it is refused."""

import re
from collections.abc import Sequence

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.levels import DAMPER, RAFT, TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.terms import LEVELS, RIG, SHAKE
from shaketable.records import Logs
from shaketable.records.detect import PROVIDER
from shaketable.records.logs.sensorlog import LoggedSensor, Remarks
from shaketable.records.options import COLUMNS
from shaketable.records.sense import holds_gravity
from shaketable.records.tables.headings import height_of, level_named
from shaketable.records.tables.naming import settle_with
from shaketable.records.tables.sensors import is_series
from shaketable.records.trace import names_vertical
from shaketable.rig import Rig
from shearframe.measure.wiring import which_way_up

_MOST_SENSORS = 32  # that a run can store
_LIVELIER = 1.2  # more than two sensors' gains can differ
_TABLE_FILE = re.compile(r"(.*[\W_])?(table|base|ground)\.\w+", re.I)  # *.csv puts it after the floors
_DESCRIBE = Message("Describe your building with ", RIG, ", or say where each sensor was with ", LEVELS, ".")


def with_enough_floors(rig: Rig, logs: Logs, told: Sequence[str] | None) -> Rig:
    """The rig; if nobody has described its building, with as many floors as the logs show, and any raft or damper."""
    return _with_floors_for(rig, logs.levels if told is None else _told_levels(told))


def named_levels(rig: Rig, names: Sequence[str]) -> tuple[Rig, list[str]]:
    """The same for levels as a user has named them, and what the rig calls each."""
    levels = _told_levels(names)
    rig = _with_floors_for(rig, levels)
    return rig, [level or "" for level in _on_rig(levels, rig)]


def _with_floors_for(rig: Rig, levels: Sequence[str | None]) -> Rig:
    extra = [level for level in (RAFT, DAMPER) if level in levels]
    if extra and not rig.building.described:
        rig = rig.updated({"building": {"extra_levels": extra}})
    if None in levels:
        floors = len(levels) - 1 - len(extra)
    else:
        floors = max(Level(level or "").floor or 0 for level in levels) + ("roof" in levels)
    if rig.building.described or not rig.building.floors < floors < _MOST_SENSORS:
        return rig
    return rig.updated({"building": {"storey_count": floors}})


def place_sensors(logs: Logs, rig: Rig, told: Sequence[str] | None) -> tuple[list[str], Remarks]:
    """Each sensor's level, and what to tell the user of it."""
    count = len(logs.names)
    remarks = Remarks()
    headed = _on_rig(logs.levels, rig)
    by_user = told is not None or all(sensor.table.headings[sensor.found.columns[0]].told for sensor in logs.sensors)
    if told is not None:
        placed = [level or "" for level in _on_rig(_told_levels(told), rig)]
        if len(placed) != count or len(set(placed)) < count:
            cure = "Name a different level for each sensor, in the order of the files and their columns. "
            problem = f"{_found(logs)}, but the levels are {', '.join(placed)}."
            raise InputError(problem, cure + _settle(logs, placed), place=LEVELS)
    elif len(set(headed) - {None}) == count:
        placed = [level or "" for level in headed]
    elif by_user and (twice := _named_twice(logs, headed)):
        first, second = twice
        problem = f"{logs.names[first]} and {logs.names[second]} are both on {headed[first]}, since {_has(rig)}."
        cure = "Name a different level for each sensor. " + _settle(logs, rig.building.sensor_levels)
        raise InputError(problem, cure, place=COLUMNS)
    else:
        by_user = False
        placed = _by_place(logs, rig, headed)
    file = logs.sensors[-1].file
    if strangers := [level for level in placed if level not in rig.building.sensor_levels]:
        cure = _DESCRIBE + " " + _settle(logs, rig.building.sensor_levels)
        raise InputError(f"there is a sensor on {strangers[0]}, but {_has(rig)}.", cure, file)
    if placed == [TABLE]:
        cure = Message("Add a floor's log. To play this one on the table, use ", SHAKE, ".")
        raise InputError("there is a sensor on the table, but none on the building.", cure, file)
    if count > _MOST_SENSORS:
        raise InputError(f"{_found(logs)}, and a run holds {_MOST_SENSORS}.", "Leave some columns out.", file)
    if TABLE in placed:
        _check_upright(logs, placed, by_user, remarks)
    return placed, remarks


def _told_levels(told: Sequence[str]) -> list[str]:
    """As people type them: "Table", " floor 2", "Roof"."""
    return [level_named(" ".join(level.lower().split())) or level.strip() for level in told]


def _on_rig(levels: Sequence[str | None], rig: Rig) -> list[str | None]:
    """With the roof as the rig's top floor."""
    return [Level.of_floor(rig.building.floors) if level == "roof" else level for level in levels]


def _named_twice(logs: Logs, headed: list[str | None]) -> tuple[int, int] | None:
    """Two sensors of one file that are on one level. Separate files share their names of columns, and go by place."""
    places = [(sensor.file, level) for sensor, level in zip(logs.sensors, headed, strict=True)]
    twice = ((places.index(place), i) for i, place in enumerate(places) if place[1] and place in places[:i])
    return next(twice, None)


def _by_place(logs: Logs, rig: Rig, headed: list[str | None]) -> list[str]:
    """The rig's levels, table first, for sensors whose headings do not name them all."""
    count = len(logs.names)
    known = rig.building.sensor_levels
    file = logs.sensors[-1].file
    _check_all_are_sensors(logs, known)
    plans = [known, tuple(channel.level for channel in rig.channels)]
    plan = next((plan for plan in plans if len(plan) == count), None)
    if plan is None:
        raise InputError(f"{_found(logs)}, but {_has(rig)}.", _DESCRIBE + " " + _settle(logs, known), file)
    heights = [height_of(sensor.found.label) for sensor in logs.sensors]
    if len(set(heights) - {None}) < count:
        tables = [bool(_TABLE_FILE.fullmatch(sensor.file.name)) for sensor in logs.sensors]
        heights = [-1.0 if is_table else float(index) for index, is_table in enumerate(tables)]
    placed = [plan[rank] for rank in np.argsort(np.argsort(np.array(heights), kind="stable"))]
    for name, level, heading, own in zip(logs.names, placed, headed, logs.levels, strict=True):
        fits = heading in (None, level) or (own == "roof" and level == plan[-1])
        if not fits and headed.count(heading) == 1:
            raise InputError(f"{name} is headed {own}, but by its place it is {level}.", _settle(logs, plan), file)
    return placed


def _check_all_are_sensors(logs: Logs, known: Sequence[str]) -> None:
    """Columns that nothing declares to be accelerations go by place only if they are plainly all of a kind."""
    for file in dict.fromkeys(sensor.file for sensor in logs.sensors):
        own = [index for index, sensor in enumerate(logs.sensors) if sensor.file == file]
        first = logs.sensors[own[0]]
        if len(own) == 1:
            continue
        if first.format == PROVIDER:
            cure = _settle_channels([logs.sensors[index] for index in own])
            raise InputError("the record has several channels, and may have several directions.", cure, file)
        if first.found.declared:
            continue
        if heavy := [index for index in own if holds_gravity(logs.accel_m_s2[:, index])]:
            problem = f"{logs.names[heavy[0]]} holds a steady 1 g, which is gravity, so the columns are not levels."
            raise InputError(
                problem,
                "They may be one sensor's axes. " + _settle(logs, [f"roof_{axis}" for axis in "xyz"]),
                file,
            )
        if not is_series([logs.sensors[index].found.label for index in own]):
            raise InputError("the headings do not say which columns are accelerations.", _settle(logs, known), file)


def _check_upright(logs: Logs, placed: list[str], by_user: bool, remarks: Remarks) -> None:
    """Refuse a building that is upside down, or warn of it if the user placed the sensors so."""
    upward = sorted(range(len(placed)), key=lambda index: Level(placed[index]).rank)
    found = which_way_up(logs.accel_m_s2[:, upward], logs.rate_hz)
    if found is None and not by_user and TABLE not in logs.levels:
        _remark_on_order(logs, upward, remarks)
    if found is None or found.order[0] == 0:
        return
    better = dict(zip((upward[place] for place in found.order), (placed[index] for index in upward), strict=True))
    problem = (
        f"The building seems to be upside down: {logs.names[upward[0]]} was taken as the table, but it rings"
        f" while {logs.names[upward[found.order[0]]]} does not, as at {found.frequency_hz:.2g} Hz."
    )
    levels = ",".join(better[index] for index in range(len(placed)))
    cure = Message("Say where each sensor was. The shaking suggests ", LEVELS, f" {levels}")
    if not by_user:
        raise InputError(problem, cure)
    remarks.warnings.append(problem + " " + cure)


def _remark_on_order(logs: Logs, upward: list[int], remarks: Remarks) -> None:
    """Say so if only its place made a sensor the table's. A steady sine or heavy damping cannot bear that out."""
    table = logs.names[upward[0]]
    cure = Message(" Otherwise say where each sensor was with ", LEVELS, ".")
    table_m_s2, *others = logs.accel_m_s2[:, upward].std(axis=0)
    if table_m_s2 >= max(*others, _LIVELIER * min(others)):
        remarks.warnings.append(
            f"{table} was taken as the table, but it moves more than the building. That is right only"
            " for shaking above the first mode, or on isolators." + cure
        )
    else:
        remarks.assumptions.append(
            f"The shaking does not show which way up the building is. Check that {table} was on the table, and"
            f" {logs.names[upward[-1]]} highest." + cure
        )


def _settle(logs: Logs, levels: Sequence[str]) -> Message:
    """The columns of the file that has most sensors, and the option that would name them."""
    files = [sensor.file for sensor in logs.sensors]
    own = [sensor for sensor in logs.sensors if sensor.file == max(files, key=files.count)]
    if len(own) < len(files):
        return Message("To choose the columns of each file, use ", COLUMNS, ".")
    if len(own) == 1:
        levels = ["roof"]
    words = {column: level for sensor, level in zip(own, levels, strict=False) for column in sensor.found.columns}
    return settle_with(own[0].table, words)


def _settle_channels(channels: list[LoggedSensor]) -> Message:
    """The same for a provider's record, with level channels of one direction as the example where there are such."""
    first, *others = [channel for channel in channels if not names_vertical(channel.label)] or channels
    alike = [other for other in others if other.label.split()[:1] == first.label.split()[:1]]
    pairs = zip([first, *(alike or others)[-1:]], (TABLE, "roof"), strict=False)
    return settle_with(first.table, {channel.found.columns[0]: level for channel, level in pairs})


def _found(logs: Logs) -> str:
    if len(logs.names) > 1:
        return f"there are {len(logs.names)} sensors"
    return f"there is 1 sensor ({logs.sensors[0].label})"


def _has(rig: Rig) -> str:
    return f"the rig {rig.name} has the levels {', '.join(rig.building.sensor_levels)}"
