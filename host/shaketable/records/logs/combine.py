"""Sensor logs, in one file or a file for each level, brought on to one clock and one even grid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.progress import Progress
from shaketable.core.terms import SHAKE
from shaketable.records.detect import PROVIDER
from shaketable.records.logs.axes import find_directions
from shaketable.records.logs.sensorlog import MIN_SAMPLES, LoggedSensor, Remarks, read_log
from shaketable.records.options import AXIS, COLUMNS, SAME_CLOCK, parse_given
from shaketable.records.sense import MODEL_G, gravity_warning, twin_warnings, warnings_of
from shaketable.records.tables.headings import level_named
from shaketable.records.tables.naming import Columns, as_text
from shaketable.records.tables.positions import TRACKER
from shaketable.records.trace import MAX_SAMPLES, names_vertical
from shaketable.signals.gaps import resample, usual_step_s
from shearframe.measure.lag import Clock, Stamps, clock_of, find_lag


@dataclass(frozen=True)
class Logs:
    """Sensors on one even grid, in the order given.

    Attributes:
        accel_m_s2: (samples, sensors), with gaps bridged.
        rate_hz: The rate of the grid.
        lost: (samples, sensors): where a value was made up to bridge a gap.
        names: Each sensor's file or heading.
        levels: Where its heading says that it was, if it says.
        axes: The axis that was used, as the option would name it.
        clocks: How well each one's clock is known against the first's.
        sensors: Each as it was logged, with the quantity in its ``unit``.
        assumptions: What was taken for granted.
        warnings: What may be wrong.
        position_m: Like ``accel_m_s2``, if every sensor logged its position.
    """

    accel_m_s2: NDArray[np.float64]
    rate_hz: float
    lost: NDArray[np.bool_]
    names: tuple[str, ...]
    levels: tuple[str | None, ...]
    axes: tuple[str, ...]
    clocks: tuple[Clock, ...]
    sensors: tuple[LoggedSensor, ...]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]
    position_m: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class _Series:
    """A sensor's shaking axis."""

    sensor: LoggedSensor
    name: str
    clock_name: str  # the file's, and the sensor's too if the file has several clocks
    times_s: Array
    accel_m_s2: Array
    axis: str
    readings_si: Array

    def evenly(self, step_s: float) -> Array:
        grid_s = self.times_s[0] + step_s * np.arange(int((self.times_s[-1] - self.times_s[0]) / step_s + 1e-6) + 1)
        return resample(self.times_s, self.accel_m_s2, grid_s)[0]


def read_logs(
    paths: Sequence[str | Path],
    *,
    columns: Columns | None = None,
    axis: str | None = None,
    unit: str | None = None,
    dt_s: float | None = None,
    same_clock: bool = False,
    progress: Progress | None = None,
) -> Logs:
    """Read logs, the table's first. The options are those of `shaketable.import_logs`."""
    files = _distinct(paths)
    given = parse_given(unit, dt_s, lengths=True)
    remarks = Remarks()
    sensors: list[LoggedSensor] = []
    with np.errstate(all="ignore"):
        for done, (file, own_columns) in enumerate(zip(files, _columns(columns, len(files)), strict=True)):
            if progress:
                progress("Reading the logs", done / len(files))
            sensors += read_log(file, own_columns, given, remarks)
        if len(sensors) == 1 and sensors[0].format == PROVIDER and columns is None:
            cure = Message("To play it on the table, use ", SHAKE, ".")
            raise InputError("this is an earthquake record, not the log of a sensor on a model.", cure, files[0])
        series = _shaking(sensors, _axes(axis, len(sensors)), remarks)
        step_s = _common_step_s(series, remarks)
        shifts_s = {series[0].clock_name: 0.0}
        clocks: dict[str, Clock] = {series[0].clock_name: "shared"}
        for one in series:
            if one.clock_name not in shifts_s:
                shifts_s[one.clock_name], clocks[one.clock_name] = _aligned(one, series[0], step_s, same_clock, remarks)
        series = [replace(one, times_s=one.times_s + shifts_s[one.clock_name]) for one in series]
        grid_s = _shared_grid_s(series, step_s, remarks)
        resampled = [resample(one.times_s, one.accel_m_s2, grid_s) for one in series]
    accel_m_s2, lost = (np.column_stack(part) for part in zip(*resampled, strict=True))
    position_m = None
    if all(sensor.unit.quantity == "displacement" for sensor in sensors):
        position_m = np.column_stack([resample(one.times_s, one.readings_si, grid_s)[0] for one in series])
    names = tuple(one.name for one in series)
    for name, count in zip(names, lost.sum(axis=0), strict=True):
        if count:
            remarks.warnings.append(f"{name} has gaps: {count} samples ({count * step_s:.3g} s) are marked as lost.")
    return Logs(
        accel_m_s2,
        float(f"{1 / step_s:.9g}"),
        lost,
        names,
        tuple(level_named(sensor.found.label) for sensor in sensors),
        tuple(one.axis for one in series),
        tuple(clocks[one.clock_name] for one in series),
        tuple(sensors),
        tuple(dict.fromkeys(remarks.assumptions)),
        (*remarks.warnings, *twin_warnings(accel_m_s2, names)),
        position_m,
    )


def _distinct(paths: Sequence[str | Path]) -> list[Path]:
    files = [Path(path) for path in paths]
    if not files:
        raise InputError("no log was named.", "Give one file with a column for each level, or a file for each.")
    for index, file in enumerate(files):
        if file.absolute() in (other.absolute() for other in files[:index]):
            raise InputError("this file is named twice.", "Give each level's own file, the table's first.", file)
    return files


def _columns(option: Columns | None, count: int) -> Sequence[str | None]:
    """One list for all the files, or one for each with semicolons between."""
    lists = [""] if option is None else as_text(option).split(";")
    if len(lists) not in (1, count):
        cure = "Give one list for all the files, or one for each with semicolons between."
        raise InputError(f"there are {len(lists)} lists for {count} files.", cure, place=COLUMNS)
    return lists * count if len(lists) == 1 else lists


def _axes(option: str | None, count: int) -> Sequence[str | None]:
    if option is None:
        return [None] * count
    axes = [part.strip() for part in option.lower().split(",")]
    if not all(re.fullmatch("[-+]?[xyz]", axis) for axis in axes) or len(axes) not in (1, count):
        cure = f"Give x, y or z, with a minus sign to reverse it: one for all sensors, or {count} with commas between."
        raise InputError(Message(AXIS, f" {option} cannot be used."), cure)
    return axes * count if len(axes) == 1 else axes


def _names(sensor: LoggedSensor, sensors: list[LoggedSensor]) -> tuple[str, str]:
    """What to call a sensor, and its clock."""
    files = {other.file for other in sensors}
    file = sensor.file.name
    if len({path.name for path in files}) < len(files):  # phyphox calls every export "Raw Data.csv"
        file = str(sensor.file)
    neighbours = [other for other in sensors if other.file == sensor.file]
    first = next(other for other in neighbours if other.clock == sensor.clock)
    name = file if len(neighbours) == 1 else f"'{sensor.label}' in {file}"
    if all(other.clock == sensor.clock for other in neighbours):
        return name, file
    return name, f"column {first.table.places[first.found.columns[0]] + 1} of {file}"


def _shaking(sensors: list[LoggedSensor], axes: Sequence[str | None], remarks: Remarks) -> list[_Series]:
    series = []
    for sensor, direction in zip(sensors, find_directions(sensors, axes), strict=True):
        name, clock_name = _names(sensor, sensors)
        accel_m_s2 = direction.sign * sensor.accel_m_s2[:, direction.column]
        if direction.words:
            remarks.assumptions.append(f"{name} ({sensor.format}): {direction.words}.")
        found = [direction.warning, gravity_warning(sensor.accel_m_s2), *warnings_of(accel_m_s2, sensor.unit, MODEL_G)]
        if sensor.format == PROVIDER and names_vertical(sensor.label):
            found.append("it is a vertical channel, so it does not show the sway.")
        remarks.warnings.extend(f"{name}: " + warning for warning in found if warning)
        letter = (sensor.found.axes or "x")[direction.column]
        axis = f"-{letter}" if direction.sign < 0 else letter
        readings_si = direction.sign * sensor.readings_si[:, direction.column]
        times_s = sensor.times_s - sensors[0].times_s[0]
        series.append(_Series(sensor, name, clock_name, times_s, accel_m_s2, axis, readings_si))
    return series


def _common_step_s(series: list[_Series], remarks: Remarks) -> float:
    """The table's step, or the fastest sensor's if that is much shorter, so that nothing is aliased."""
    steps_s = [usual_step_s(one.times_s) for one in series]
    step_s = steps_s[0] if min(steps_s) > 0.95 * steps_s[0] else min(steps_s)
    for one, own_s in zip(series, steps_s, strict=True):
        steps = np.diff(one.times_s) / own_s
        if np.abs(steps - np.round(steps)).max() > 0.01 or abs(own_s / step_s - 1) > 1e-4:
            remarks.assumptions.append(
                f"{one.clock_name}: its time stamps, about {1 / own_s:.4g} a second, were trusted,"
                f" and it was resampled evenly at {1 / step_s:.4g} Hz."
            )
        if (one.times_s[-1] - one.times_s[0]) / step_s > min(MAX_SAMPLES, 500 * len(one.times_s)):
            problem = f"at the {1 / step_s:.4g} Hz of the fastest log, this one would be too long."
            raise InputError(problem, "Check the unit of time in each file.", one.sensor.file)
    return step_s


def _aligned(one: _Series, table: _Series, step_s: float, same_clock: bool, remarks: Remarks) -> tuple[float, Clock]:
    """What to add to a series' times to put it on the first file's clock, and how well that is known."""
    name = one.clock_name
    other = table.clock_name
    if same_clock:
        remarks.assumptions.append(f"{name}: on the same clock as {other}, as told.")
        return 0.0, "shared"
    if one.sensor.format == table.sensor.format == TRACKER:
        remarks.assumptions.append(f"{name}: taken to be tracked in the same film as {other}.")
        return 0.0, "shared"
    start_s = float(one.times_s[0] - table.times_s[0])
    overlap = one.times_s[0] < table.times_s[-1] and table.times_s[0] < one.times_s[-1]
    from_s = start_s if overlap else 0.0  # where it starts on the table's clock, until the shaking says otherwise
    pad = round(from_s / step_s)
    reference = table.evenly(step_s)[max(pad, 0) :]
    lag = find_lag(reference, one.evenly(step_s)[max(-pad, 0) :], step_s, pad * step_s - from_s)
    # Clocks that count from the start of each recording look shared, but are not.
    seems_shared = overlap and one.sensor.format != "phyphox"
    if lag is None:
        basis = "its time stamps were trusted" if overlap else "it was taken to start at the same moment"
        (remarks.assumptions if seems_shared else remarks.warnings).append(
            f"{name}: the shaking does not show how its clock stands to that of {other}, so {basis}."
            " So the drift is known only as a range. A quake, a sweep or a few taps on the table would show it."
        )
    elif seems_shared and lag.stamps is Stamps.UNCERTAIN:
        remarks.warnings.append(
            f"{name}: its time stamps were trusted, but it lags {other} by about {lag.seconds:.2f} s."
            " That is heavy damping, or else the clocks differ and the drift is wrong."
        )
    elif seems_shared and lag.stamps is Stamps.FIT:
        remarks.assumptions.append(f"{name}: taken to share the clock of {other}, as its stamps say.")
    else:
        from_s = pad * step_s - lag.seconds
        (remarks.assumptions if lag.sharp else remarks.warnings).append(
            f"{name}: its clock is not that of {other}. Lined up by the shaking, it starts"
            f" {abs(from_s):.3f} s {'later' if from_s > 0 else 'earlier'}."
            + ("" if lag.sharp else " The match is rough, from weak shaking or heavy damping, so the drift may be too.")
        )
        return from_s - start_s, clock_of(lag, moved=True)
    return from_s - start_s, clock_of(lag, moved=False)


def _shared_grid_s(series: list[_Series], step_s: float, remarks: Remarks) -> Array:
    """Even times, in step with the first file's, over the stretch that every sensor recorded."""
    starts, ends = np.array([one.times_s[np.isfinite(one.accel_m_s2)][[0, -1]] for one in series]).T
    first = int(np.ceil(starts.max() / step_s - 0.01))
    last = int(np.floor(ends.min() / step_s + 0.01))
    if last - first + 1 < MIN_SAMPLES:
        cure = Message("Check that they are of the same shake. If their clocks differ, leave out ", SAME_CLOCK, ".")
        raise InputError("the logs have almost no time in common.", cure, series[-1].sensor.file)
    longest_s = float((ends - starts).max())
    shared_s = (last - first) * step_s
    if longest_s - shared_s > 2.5 * step_s:
        said = remarks.warnings if shared_s < 0.7 * longest_s else remarks.assumptions
        said.append(
            f"Only the {shared_s:.2f} s that every sensor recorded were kept; the longest has {longest_s:.2f} s."
        )
    return np.arange(first, last + 1, dtype=float) * step_s
