"""One sensor log: its clock, and the shaking of each sensor in it."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.terms import SHAKE, TIME_STEP
from shaketable.records.detect import provider_reader
from shaketable.records.documents import Document, open_documents
from shaketable.records.logs import xsens
from shaketable.records.logs.axes import LoggedSensor, find_sensors
from shaketable.records.record import STATE_TIME_UNIT, agreed_unit, require_stated
from shaketable.records.tables.table import DataTable, read_table
from shaketable.records.tables.timebase import check_forwards, even_step, find_time_columns
from shaketable.records.tables.titles import stated_step_s, stated_unit
from shaketable.records.trace import Unit, at_line, naming

MIN_SAMPLES = 16
_LONGEST_STEP_S = 0.2
_COUNTER_TICKS = 2.0**32  # Xsens clocks and Arduino's micros() start again after 72 minutes


@dataclass(frozen=True)
class SensorLog:
    file: Path
    name: str  # the file's, and the sensor's too if the file has several clocks
    format: str  # "Xsens DOT", "phyphox" or "CSV"
    times_s: Array  # rising
    sensors: tuple[LoggedSensor, ...]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]


def read_log(path: Path, unit: Unit | None, dt_s: float | None) -> list[SensorLog]:
    """One log for each clock in a file."""
    where, table, last_line = _open(path)
    with naming(where):
        format = "phyphox" if _is_phyphox(table) else "CSV"
        if xsens.matches(table):
            format, table = "Xsens DOT", xsens.completed(table)
        assumptions, warnings = [f"{path.name}: {note}" for note in table.notes], []
        if table.last_row_short and len(table.values) > 1 and np.isfinite(table.values[-2, -1]):
            warnings.append(f"{path.name} is cut short in line {table.lines[-1]}, which was left out.")
            table = replace(table, values=table.values[:-1], lines=table.lines[:-1])
        if origin := re.search(r"\b(simulated|emulated)\b", last_line):
            warnings.append(f"{path.name} says that its data is {origin[1]}, not measured on a real building.")
        layout = find_time_columns(table)
        fallback, step_s = agreed_unit(_titles_unit(table), unit), dt_s or stated_step_s(table.titles)
        sensors, unused = find_sensors(table, layout.data, fallback, unit)
        require_stated(sensors is not None, layout.time is not None or step_s is not None)
        assert sensors is not None
        if unused and format == "CSV":
            assumptions.append(f"{path.name}: these columns were not used: {', '.join(unused)}.")
        logs = []
        clocks = [layout.clock_of(sensor.column) for sensor in sensors]
        for clock in dict.fromkeys(clocks):
            own = [sensor for sensor, its in zip(sensors, clocks, strict=True) if its == clock]
            name = path.name if len(own) == len(sensors) else f"'{own[0].label}' in {path.name}"
            if clock is None:
                assert step_s is not None
                rows = np.arange(len(table.values))
                times_s: Array = rows.astype(float) * step_s
            else:
                times_s, rows, notes = _clock(table, clock, dt_s)
                assumptions += [f"{name}: {note}" for note in notes]
            own = [replace(sensor, accel_m_s2=sensor.accel_m_s2[rows]) for sensor in own]
            for sensor in own:
                _check_enough(int(np.isfinite(sensor.accel_m_s2).all(axis=1).sum()))
            logs.append(SensorLog(path, name, format, times_s, tuple(own), tuple(assumptions), tuple(warnings)))
            assumptions, warnings = [], []
    return logs


def _open(path: Path) -> tuple[str | Path, DataTable, str]:
    document = _choose(open_documents(path), path)
    with naming(document.where):
        lines = document.lines()
        if provider_reader(lines):
            cure = Message("To play it on the table, use ", SHAKE, ".")
            raise InputError("this is an earthquake record, not the log of a sensor on a model.", cure)
        table = read_table(lines)
    return document.where, table, lines[table.lines[-1] - 1] if len(table.lines) else ""


def _choose(documents: list[Document], path: Path) -> Document:
    """Phone apps export an archive or a workbook, with metadata and other sensors beside the accelerometer."""
    for wanted in (
        lambda d: not re.search(r"(^|/|sheet )meta", d.member, re.I),
        lambda d: re.search(r"acc|raw data|beschl", PurePosixPath(d.member).name, re.I),
        lambda d: b"m/s^2" in d.data[:300],
        lambda d: not re.search(r"uncalibrated|total|gravity", PurePosixPath(d.member).name, re.I),
        lambda d: "linear" not in d.member.lower(),
    ):
        documents = list(filter(wanted, documents)) or documents
    first, *others = sorted(documents, key=lambda document: -len(document.data))
    if others and len(others[0].data) > len(first.data) / 4:
        problem = f"it holds more than one log: {first.member} and {others[0].member}."
        raise InputError(problem, "Save each as a file of its own and name them all, the table's first.", path)
    return first


def _is_phyphox(table: DataTable) -> bool:
    """Its names differ between Android, iOS and languages, but its way of writing the units does not."""
    texts = [heading.text.lower() for heading in table.headings[:4]]
    patterns = (r".*\(s\)", *(rf".*{axis} \(m/s\^2\)" for axis in "xyz"))
    return len(texts) == 4 and all(map(re.fullmatch, patterns, texts))


def _titles_unit(table: DataTable) -> Unit | None:
    unit = stated_unit(table.titles)
    return unit if unit and unit.quantity == "acceleration" else None


def _check_enough(samples: int) -> None:
    if samples < MIN_SAMPLES:
        raise InputError(f"a sensor has only {samples} samples.", "Check that the file is complete.")


def _clock(table: DataTable, column: int, dt_s: float | None) -> tuple[Array, np.ndarray, list[str]]:
    """Rising times in seconds, the rows that they belong to, and what was done to them."""
    notes = []
    repeated = np.r_[False, (np.diff(table.values, axis=0) == 0).all(axis=1)]
    if repeated.mean() > 0.05:
        repeated[:] = False  # coarse time stamps on a building at rest
    rows = np.flatnonzero(np.isfinite(table.values[:, column]) & ~repeated)
    _check_enough(len(rows))
    if len(rows) <= rows[-1]:
        notes.append(f"{rows[-1] + 1 - len(rows)} rows were left out, being repeats or having no time.")
    times, lines, unit = table.values[rows, column], table.lines[rows], table.headings[column].unit
    wraps = (np.diff(times) < -0.99 * _COUNTER_TICKS) & (times[:-1] < _COUNTER_TICKS)
    times = times + _COUNTER_TICKS * np.r_[0, np.cumsum(wraps)]
    check_forwards(times, lines)
    if step := even_step(times):
        times = times[0] + step * np.arange(len(times))
    elif (np.diff(times) == 0).any():
        times = _spread(times)
        notes.append("rows that share a time stamp were spread evenly up to the next one.")
    usual = float(np.median(np.diff(times)))
    to_s = dt_s / usual if dt_s else 1.0
    if unit:
        to_s = unit.to_si
    if unit and dt_s and abs(usual * to_s / dt_s - 1) > 0.02:
        problem = Message(f"its time step is {usual * to_s:g} s, but ", TIME_STEP, f" says {dt_s:g} s.")
        raise InputError(problem, Message("Leave out ", TIME_STEP, "."))
    if unit is None:
        taken = f"to be {dt_s:g} s apart, as told" if dt_s else "as seconds"
        notes.append(f"the times have no unit, and were taken {taken}.")
        to_s = next((s for s in (1.0, 1e-3, 1e-6, 1e-9) if abs(to_s / s - 1) < 0.02), to_s)
    if not 1e-6 <= usual * to_s <= _LONGEST_STEP_S:
        raise at_line(
            lines[1], f"the samples are {usual * to_s:g} s apart, which cannot show shaking.", STATE_TIME_UNIT
        )
    row = int(np.argmax(np.diff(times)))
    if times[-1] - times[0] > 5 * usual * len(times):
        jump = f"time jumps by {(times[row + 1] - times[row]) * to_s:g} s here, and most of the log is gaps."
        raise at_line(lines[row + 1], jump, "Correct the time, or keep only the part before or after the gap.")
    return times * to_s, rows, notes


def _spread(times: Array) -> Array:
    """Times for samples that arrived in bursts."""
    stamps, firsts = np.unique(times, return_index=True)
    step = (stamps[-1] - stamps[0]) / firsts[-1]
    ends = np.r_[stamps, stamps[-1] + step * (len(times) - firsts[-1])]
    return np.interp(np.arange(len(times)), np.r_[firsts, len(times)], ends)
