"""LoggedSensor logs, in one file or a file for each level, brought on to one clock and one even grid."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.records.logs.axes import find_direction, unit_warning
from shaketable.records.logs.sensorlog import MIN_SAMPLES, SensorLog, read_log
from shaketable.records.options import AXIS, SAME_CLOCK
from shaketable.records.record import check_step_option
from shaketable.records.tables.headings import option_unit
from shaketable.records.trace import MAX_SAMPLES, naming
from shaketable.signals.clipping import flat_top_m_s2
from shaketable.signals.gaps import resample, usual_step_s
from shaketable.signals.lag import find_lag


@dataclass(frozen=True)
class Logs:
    accel_m_s2: NDArray[np.float64]  # (samples, sensors), in the order given; gaps are bridged
    rate_hz: float
    lost: NDArray[np.bool_]  # (samples, sensors): where a value was made up to bridge a gap
    names: tuple[str, ...]  # each sensor's file or heading
    levels: tuple[str | None, ...]  # where its heading says that it was
    axes: tuple[str, ...]  # as ``axis`` would name them
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class _Series:
    """A file's shaking axes."""

    log: SensorLog
    times_s: Array
    accel_m_s2: Array
    axes: tuple[str, ...]

    def evenly(self, column: int, step_s: float) -> Array:
        grid_s = self.times_s[0] + step_s * np.arange(int((self.times_s[-1] - self.times_s[0]) / step_s + 1e-6) + 1)
        return resample(self.times_s, self.accel_m_s2[:, column], grid_s)[0]


@dataclass(frozen=True)
class _Remarks:
    assumptions: list[str]
    warnings: list[str]


def read_logs(
    paths: Sequence[str | Path],
    *,
    axis: str | None = None,
    unit: str | None = None,
    dt_s: float | None = None,
    same_clock: bool = False,
    progress: Callable[[str, float], None] | None = None,
) -> Logs:
    """Read logs, the table's first. ``axis`` is one axis for all sensors, or one for each, as in ``"x,x,-y"``."""
    files = _distinct(paths)
    given_unit = None if unit is None else option_unit(unit)
    check_step_option(dt_s)
    remarks = _Remarks([], [])
    with np.errstate(all="ignore"):
        logs = []
        for done, file in enumerate(files):
            if progress:
                progress("Reading the logs", done / len(files))
            logs += read_log(file, given_unit, dt_s)
        logs = _told_apart(logs)
        names = [name for log in logs for name in _names(log)]
        series = _shaking(logs, names, _axes(axis, len(names)), remarks)
        step_s = _common_step_s(series, remarks)
        for index in range(1, len(series)):
            series[index] = _aligned(series[index], series[0], step_s, same_clock, remarks)
        grid_s = _shared_grid_s(series, step_s, remarks)
        columns = [resample(one.times_s, column, grid_s) for one in series for column in one.accel_m_s2.T]
    accel_m_s2, lost = (np.column_stack(part) for part in zip(*columns, strict=True))
    for name, count in zip(names, lost.sum(axis=0), strict=True):
        if count:
            remarks.warnings.append(f"{name} has gaps: {count} samples ({count * step_s:.3g} s) are marked as lost.")
    levels = tuple(sensor.level for log in logs for sensor in log.sensors)
    rate_hz = float(f"{1 / step_s:.9g}")
    axes = tuple(axis for one in series for axis in one.axes)
    return Logs(
        accel_m_s2, rate_hz, lost, tuple(names), levels, axes, tuple(remarks.assumptions), tuple(remarks.warnings)
    )


def _distinct(paths: Sequence[str | Path]) -> list[Path]:
    files = [Path(path) for path in paths]
    if not files:
        raise InputError("no log was named.", "Give one file with a column for each level, or a file for each.")
    for index, file in enumerate(files):
        if file.absolute() in (other.absolute() for other in files[:index]):
            raise InputError("this file is named twice.", "Give each level's own file, the table's first.", file)
    return files


def _told_apart(logs: list[SensorLog]) -> list[SensorLog]:
    """phyphox calls every export "Raw Data.csv", so the folder may be all that differs."""
    if len({log.file.name for log in logs}) == len({log.file for log in logs}):
        return logs
    return [replace(log, name=log.name.replace(log.file.name, str(Path(*log.file.parts[-2:])))) for log in logs]


def _names(log: SensorLog) -> list[str]:
    file = log.name.rpartition("' in ")[2]
    return [log.name] if len(log.sensors) == 1 else [f"'{sensor.label}' in {file}" for sensor in log.sensors]


def _axes(option: str | None, count: int) -> Sequence[str | None]:
    if option is None:
        return [None] * count
    axes = [part.strip() for part in option.lower().split(",")]
    if not all(re.fullmatch("[-+]?[xyz]", axis) for axis in axes) or len(axes) not in (1, count):
        cure = f"Give x, y or z, with a minus sign to reverse it: one for all sensors, or {count} with commas between."
        raise InputError(Message(AXIS, f" {option} cannot be used."), cure)
    return axes * count if len(axes) == 1 else axes


def _shaking(logs: list[SensorLog], names: list[str], axes: Sequence[str | None], remarks: _Remarks) -> list[_Series]:
    series, wanted = [], zip(names, axes, strict=True)
    for log in logs:
        remarks.assumptions.extend(log.assumptions)
        remarks.warnings.extend(log.warnings)
        columns, used = [], []
        for sensor, (name, axis) in zip(log.sensors, wanted, strict=False):
            with naming(log.file):
                direction = find_direction(sensor, axis)
            columns.append(direction.sign * sensor.accel_m_s2[:, direction.column])
            if direction.words:
                remarks.assumptions.append(f"{name} ({log.format}): {direction.words}.")
            used.append(("-" if direction.sign < 0 else "") + (sensor.axes or "x")[direction.column])
            warnings = direction.warning, unit_warning(sensor), _health(columns[-1])
            remarks.warnings.extend(f"{name}: " + warning for warning in warnings if warning)
        series.append(_Series(log, log.times_s - logs[0].times_s[0], np.column_stack(columns), tuple(used)))
    return series


def _health(accel_m_s2: Array) -> str:
    values = accel_m_s2[np.isfinite(accel_m_s2)]
    if np.ptp(values) == 0:
        return "it never changes, so the sensor may be dead."
    if (extreme := flat_top_m_s2(values)) is not None:
        return f"it seems to be clipped at {extreme:.3g} m/s². Shake more gently, or widen the sensor's range."
    return ""


def _common_step_s(series: list[_Series], remarks: _Remarks) -> float:
    """The table's step, or the fastest sensor's if that is much shorter, so that nothing is aliased."""
    steps_s = [usual_step_s(one.times_s) for one in series]
    step_s = steps_s[0] if min(steps_s) > 0.95 * steps_s[0] else min(steps_s)
    for one, own_s in zip(series, steps_s, strict=True):
        steps = np.diff(one.times_s) / own_s
        if np.abs(steps - np.round(steps)).max() > 0.01 or abs(own_s / step_s - 1) > 1e-4:
            remarks.assumptions.append(
                f"{one.log.name}: its time stamps, about {1 / own_s:.4g} a second, were trusted,"
                f" and it was resampled evenly at {1 / step_s:.4g} Hz."
            )
    for one in series:
        if (one.times_s[-1] - one.times_s[0]) / step_s > min(MAX_SAMPLES, 500 * len(one.times_s)):
            problem = f"at the {1 / step_s:.4g} Hz of the fastest log, this one would be too long."
            raise InputError(problem, "Check the unit of time in each file.", one.log.file)
    return step_s


def _aligned(one: _Series, table: _Series, step_s: float, same_clock: bool, remarks: _Remarks) -> _Series:
    """The series on the first file's clock."""
    name = one.log.name
    if same_clock:
        remarks.assumptions.append(f"{name}: on the same clock as {table.log.name}, as told.")
        return one
    start_s = float(one.times_s[0] - table.times_s[0])
    overlap = one.times_s[0] < table.times_s[-1] and table.times_s[0] < one.times_s[-1]
    from_s = start_s if overlap else 0.0  # where it starts on the table's clock, until the shaking says otherwise
    reference = table.evenly(0, step_s)
    own = one.evenly(0, step_s)
    pad = round(from_s / step_s)
    lag = find_lag(reference[max(pad, 0) :], own[max(-pad, 0) :], step_s, pad * step_s - from_s)
    # Clocks that count from the start of each recording look shared, but are not.
    own_origin = one.log.format == "phyphox"
    if lag is None:
        basis = "its time stamps were trusted" if overlap else "it was taken to start at the same moment"
        said = remarks.assumptions if overlap and not own_origin else remarks.warnings
        said.append(
            f"{name}: the shaking does not show how its clock stands to that of {table.log.name}, so {basis}."
            " If that is wrong, so is the drift. A quake, a sweep or a few taps on the table would show it."
        )
    elif overlap and not own_origin and lag.stamps == "uncertain":
        remarks.warnings.append(
            f"{name}: its time stamps were trusted, but it lags {table.log.name} by about {lag.seconds:.2f} s."
            " That is heavy damping, or else the clocks differ and the drift is wrong."
        )
    elif overlap and not own_origin and lag.stamps == "fit":
        remarks.assumptions.append(f"{name}: taken to share the clock of {table.log.name}, as its stamps say.")
    else:
        from_s = pad * step_s - lag.seconds
        (remarks.assumptions if lag.sharp else remarks.warnings).append(
            f"{name}: its clock is not that of {table.log.name}. Lined up by the shaking, it starts"
            f" {abs(from_s):.3f} s {'later' if from_s > 0 else 'earlier'}."
            + ("" if lag.sharp else " The match is rough, from weak shaking or heavy damping, so the drift may be too.")
        )
    return replace(one, times_s=one.times_s + (from_s - start_s))


def _shared_grid_s(series: list[_Series], step_s: float, remarks: _Remarks) -> Array:
    """Even times, in step with the first file's, over the stretch that every sensor recorded."""
    spans = [one.times_s[np.isfinite(column)][[0, -1]] for one in series for column in one.accel_m_s2.T]
    starts, ends = np.array(spans).T
    first, last = int(np.ceil(starts.max() / step_s - 0.01)), int(np.floor(ends.min() / step_s + 0.01))
    if last - first + 1 < MIN_SAMPLES:
        cure = Message("Check that they are of the same shake. If their clocks differ, leave out ", SAME_CLOCK, ".")
        raise InputError("the logs have almost no time in common.", cure, series[-1].log.file)
    longest_s, shared_s = float((ends - starts).max()), (last - first) * step_s
    if longest_s - shared_s > 2.5 * step_s:
        said = remarks.warnings if shared_s < 0.7 * longest_s else remarks.assumptions
        said.append(
            f"Only the {shared_s:.2f} s that every sensor recorded were kept; the longest has {longest_s:.2f} s."
        )
    return np.arange(first, last + 1, dtype=float) * step_s
