"""One sensor log: the readings and the clock of each sensor in it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.terms import TIME_STEP
from shaketable.core.units import G_M_S2
from shaketable.records.derivative import differentiate
from shaketable.records.detect import as_table, provider_traces
from shaketable.records.documents import Document, open_documents
from shaketable.records.options import STEP_IN_SECONDS, Given
from shaketable.records.record import STATE_TIME_UNIT, require_stated
from shaketable.records.sense import NO_ACCELERATION_G, stopped_rows, stopped_warning, unit_question
from shaketable.records.tables.clock import SPREAD, find_time_columns, read_clock, spread
from shaketable.records.tables.loggers import is_phyphox, read_logger
from shaketable.records.tables.naming import named, settle_with
from shaketable.records.tables.positions import with_positions
from shaketable.records.tables.sensors import SensorColumns, find_sensors, none_found, unit_of, with_units
from shaketable.records.tables.table import DataTable
from shaketable.records.tables.titles import stated_step_s
from shaketable.records.trace import Unit, at_line, naming, shown

MIN_SAMPLES = 16
_LONGEST_STEP_S = 0.2
_PAUSE_S = 5.0
_RUN = re.compile(r"\b(?:run|trial|take|data ?set|versuch|essai|ensayo) ?#? ?\d+|^latest\b")


@dataclass(frozen=True)
class LoggedSensor:
    file: Path
    table: DataTable
    found: SensorColumns
    clock: int | None  # the column of its times
    times_s: Array  # rising
    accel_m_s2: Array  # (samples, axes), with NaN where there is no reading
    unit: Unit  # that the file has it in, with the quantity that was logged
    readings_si: Array  # of that quantity, shaped like the acceleration that may have been derived from them

    @property
    def format(self) -> str:
        return self.table.logger or ("phyphox" if is_phyphox(self.table) else "CSV")

    @property
    def label(self) -> str:
        """Its heading, or the part that its axes' headings share."""
        first = self.found.columns[0]
        shared = self.found.label if len(self.found.columns) > 1 else self.table.headings[first].text
        axes = ", ".join(self.found.axes) if len(self.found.columns) > 1 else ""
        return shared or f"{axes} from column {self.table.places[first] + 1}".removeprefix(" from ")


@dataclass(frozen=True)
class Remarks:
    """What to tell the user."""

    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def open_log(path: Path) -> tuple[str | Path, DataTable]:
    """The place to name in errors, and the table. The channels of a provider's record make one too."""
    documents = open_documents(path)
    traces, texts, passed_over = provider_traces(documents)
    if traces:
        return path, as_table(traces)
    if not texts:
        raise passed_over[0]
    document = _choose([document for document, _ in texts], path)
    lines = next(lines for own, lines in texts if own is document)
    with naming(document.where):
        table = read_logger(lines)
    origin = re.search(r"\b(simulated|emulated)\b", lines[table.lines[-1] - 1])
    return document.where, replace(table, origin=origin[1] if origin else "")


def read_log(path: Path, columns: str | None, given: Given, remarks: Remarks) -> list[LoggedSensor]:
    """The sensors of one file."""
    where, table = open_log(path)
    with naming(where):
        if columns:
            table = named(table, columns)
        if table.last_row_short and len(table.values) > 2 and np.isfinite(table.values[-3:-1, -1]).all():
            remarks.warnings.append(f"{path.name} is cut short in line {table.lines[-1]}, which was left out.")
            table = table.rows(slice(-1))
        if table.origin:
            remarks.warnings.append(
                f"{path.name} says that its data is {table.origin}, not measured on a real building."
            )
        layout = find_time_columns(table)
        table = with_positions(with_units(table, layout.data, given), layout.data)
        notes = list(table.notes)
        found = find_sensors(table, layout.data)
        unused = [column for column in layout.data if not any(column in sensor.columns for sensor in found)]
        if not found:
            raise none_found(table, unused)
        _check_one_run(table, found)
        step_s = given.dt_s or stated_step_s(table.titles)
        units = [[unit_of(table, column, found) for column in sensor.columns] for sensor in found]
        require_stated(all(map(all, units)), layout.best is not None or step_s is not None, found[0].declared)
        if unused and not columns and table.logger != "Xsens DOT" and not is_phyphox(table):
            texts = (table.headings[column].text or f"column {column + 1}" for column in unused)
            notes.append(f"These columns were not used: {', '.join(texts)}.")
        sensors = []
        for sensor, own_units in zip(found, units, strict=True):
            clock = layout.clock_of(sensor.columns[0])
            if clock is None:
                rows = np.arange(len(table.values))
                times_s: Array = rows.astype(float) * (step_s or 0.0)
                if step_s and step_s > _LONGEST_STEP_S:
                    raise InputError(f"the samples are {step_s:g} s apart, which cannot show shaking.", STEP_IN_SECONDS)
            else:
                times_s, rows = _times_s(table, clock, _own_rows(table, sensor, clock, notes), given.dt_s, notes)
            stated = [own for own in own_units if own]
            accel_m_s2 = readings_si = _readings(table, sensor, rows) * [own.to_si for own in stated]
            _check_enough(int(np.isfinite(readings_si).all(axis=1).sum()))
            if (quantity := stated[0].quantity) != "acceleration":
                accel_m_s2 = np.column_stack([differentiate(axis, times_s, quantity) for axis in readings_si.T])
                notes.append(f"The acceleration of {sensor.label} was derived from its {quantity}.")
            logged = LoggedSensor(path, table, sensor, clock, times_s, accel_m_s2, stated[0], readings_si)
            sensors.append(_checked(logged, table.lines[rows], remarks))
    remarks.assumptions.extend(f"{path.name}: " + note for note in dict.fromkeys(notes))
    return sensors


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


def _check_one_run(table: DataTable, found: list[SensorColumns]) -> None:
    runs = [_RUN.findall(table.headings[sensor.columns[0]].name) for sensor in found]
    if any(run != runs[0] for run in runs):
        cure = settle_with(table, dict.fromkeys(found[0].columns, "roof"))
        raise InputError("it holds several runs, which are not the levels of one shake. Which run is meant?", cure)


def _own_rows(table: DataTable, sensor: SensorColumns, clock: int, notes: list[str]) -> NDArray[np.intp]:
    """The rows that have a time and are no repeats. Some loggers give each axis or sensor rows of its own."""
    repeated = np.r_[False, (np.diff(table.values, axis=0) == 0).all(axis=1)]
    if repeated.mean() > 0.05:
        repeated[:] = False  # coarse time stamps on a building at rest
    rows = np.flatnonzero(np.isfinite(table.values[:, clock]) & ~repeated)
    if len(rows) and len(rows) <= rows[-1]:
        notes.append(f"{rows[-1] + 1 - len(rows)} rows were left out, being repeats or having no time.")
    filled = rows[np.isfinite(table.values[rows, sensor.columns[0]])]
    if len(filled) > 2 and np.median(np.diff(np.searchsorted(rows, filled))) > 1:
        rows = filled
    _check_enough(len(rows))
    return rows


def _readings(table: DataTable, sensor: SensorColumns, rows: NDArray[np.intp]) -> Array:
    """(samples, axes). An axis that has rows of its own gives its nearest reading."""
    axes = []
    for column in table.values[:, sensor.columns].T:
        filled = np.flatnonzero(np.isfinite(column))
        if len(filled) > 1 and np.isnan(column[rows]).mean() > 0.5 and np.median(np.diff(filled)) > 1:
            axes.append(column[filled[np.searchsorted(filled, rows).clip(max=len(filled) - 1)]])
        else:
            axes.append(column[rows])
    return np.column_stack(axes)


def _checked(sensor: LoggedSensor, lines: NDArray[np.int64], remarks: Remarks) -> LoggedSensor:
    """The sensor without the rows in which it was not read."""
    accel_m_s2 = sensor.accel_m_s2
    peaks_g = np.nan_to_num(np.abs(accel_m_s2)).max(axis=1) / G_M_S2
    if peaks_g.max() > NO_ACCELERATION_G:
        problem = f"an acceleration comes to {peaks_g.max():,.0f} g."
        raise at_line(lines[peaks_g.argmax()], problem, unit_question(float(peaks_g.max()), sensor.unit))
    stopped = stopped_rows(accel_m_s2)
    name = f"{sensor.file.name}: the sensor {shown(sensor.label)}"
    later = stopped & ~np.logical_and.accumulate(stopped)
    if later.any():
        remarks.warnings.append(f"{name} {stopped_warning(later, lines)}")
    elif stopped[0]:
        remarks.assumptions.append(f"{name} reads zero before line {lines[stopped.argmin()]}, which was left out.")
    if accel_m_s2.shape[1] == 1:
        return sensor  # one axis is too little proof to drop data by
    accel_m_s2 = np.where(stopped[:, None], np.nan, accel_m_s2)
    _check_enough(int(np.isfinite(accel_m_s2).all(axis=1).sum()))
    return replace(sensor, accel_m_s2=accel_m_s2)


def _check_enough(samples: int) -> None:
    if samples < MIN_SAMPLES:
        raise InputError(f"a sensor has only {samples} samples.", "Check that the file is complete.")


def _times_s(
    table: DataTable, column: int, rows: NDArray[np.intp], dt_s: float | None, notes: list[str]
) -> tuple[Array, NDArray[np.intp]]:
    """Rising times in seconds, and the rows that they belong to."""
    clock = read_clock(table, column, rows)
    notes += clock.notes
    times = clock.times
    if (np.diff(times) == 0).any():
        times = spread(times)
        notes.append(SPREAD)
    usual = float(np.median(np.diff(times)))
    to_s = replace(clock, times=times).to_s(dt_s)
    if dt_s and abs(usual * to_s / dt_s - 1) > (0.05 if clock.estimated else 0.02):
        problem = Message(f"its time step is {usual * to_s:g} s, but ", TIME_STEP, f" says {dt_s:g} s.")
        raise InputError(problem, Message("Leave out ", TIME_STEP, "."))
    if clock.unit_s is None:
        taken = f"to be {dt_s:g} s apart, as told" if dt_s else "as seconds"
        notes.append(f"The times have no unit, and were taken {taken}.")
    if not 1e-6 <= usual * to_s <= _LONGEST_STEP_S:
        slow = "Log at least 50 samples a second: shorten the sketch's delay."
        cure = slow if clock.unit_s and usual * to_s < 10 else STATE_TIME_UNIT
        raise at_line(
            table.lines[rows[1]], f"the samples are {usual * to_s:g} s apart, which cannot show shaking.", cure
        )
    row = int(np.argmax(np.diff(times)))
    gap_s = (times[row + 1] - times[row]) * to_s
    if gap_s > _PAUSE_S and row < len(times) / 10:  # a sketch may print a little, and then calibrate
        notes.append(f"The {row + 1} rows before the pause of {gap_s:.0f} s were left out.")
        return _times_s(table, column, rows[row + 1 :], dt_s, notes)
    if times[-1] - times[0] > 5 * usual * len(times):
        jump = f"time jumps by {gap_s:g} s here, and most of the log is gaps."
        raise at_line(
            table.lines[rows[row + 1]], jump, "Correct the time, or keep only the part before or after the gap."
        )
    return times * to_s, rows
