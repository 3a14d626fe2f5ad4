"""Reading one channel of an earthquake record, whatever its format."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, joined
from shaketable.core.terms import TIME_SCALE, TIME_STEP, UNIT
from shaketable.core.units import ACCELERATION_UNITS, G_M_S2
from shaketable.records.derivative import differentiate
from shaketable.records.detect import as_table, read_traces
from shaketable.records.options import CHANNEL, COLUMNS, STEP_RANGE_S, Given, parse_given
from shaketable.records.sense import GROUND_G, NO_ACCELERATION_G, unit_question, warnings_of
from shaketable.records.tables.headings import height_of
from shaketable.records.tables.naming import Columns, as_text, named
from shaketable.records.trace import Quantity, Trace, Unit, naming, shown

_LONGEST_UNSTATED_STEP_S = 0.5  # 0, 1, 2 under "time" are milliseconds or sample numbers
_TABLES = ("columns", "wrapped")  # the formats whose reader takes the options itself
_IN_SECONDS = " (in seconds, such as 0.02)"
_OR_ELSE = Message(". Name a displacement with ", COLUMNS, ", as in time_s,table_mm. Raw counts cannot be used.")

STATE_TIME_UNIT = Message(
    "If the times are not in seconds, put their unit in the heading, as in 'time (ms)', or give ", TIME_STEP, "."
)


class MissingOption(InputError):
    """The file does not state its unit or its time step. ``needs`` holds "unit", "dt_s" or both."""

    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Record:
    """One channel of an earthquake record.

    Attributes:
        accel_m_s2: The acceleration, evenly sampled.
        dt_s: The time between samples.
        name: The file's name.
        format: Such as "peer" or "columns".
        channel: The channel that was read, from 1.
        channels: The label of every channel in the file.
        notes: What the user should be told.
        title: The event, the station and the direction, or "" if the file names neither.
        quantity: What the file holds. The acceleration is derived from a "velocity" or a "displacement".
    """

    accel_m_s2: NDArray[np.float64]
    dt_s: float
    name: str
    format: str
    channel: int
    channels: tuple[str, ...]
    notes: tuple[str, ...]
    title: str = ""
    quantity: Quantity = "acceleration"


def read_record(
    path: str | Path,
    *,
    channel: int | None = None,
    columns: Columns | None = None,
    dt_s: float | None = None,
    unit: str | None = None,
) -> Record:
    """Read one channel of a record as acceleration.

    Args:
        path: A provider's file, a table, or an archive of them.
        channel: Which channel, from 1. The default is the first horizontal acceleration.
        columns: What each column is, as in "time_s,skip,table" or "table=Acc 1F". The lowest level is read.
        dt_s: The time step, for a file that does not state it.
        unit: The unit of acceleration, for a file that does not state it.

    Raises:
        InputError: The file is damaged, or contradicts an option.
        MissingOption: It needs ``unit`` or ``dt_s``.
    """
    path = Path(path)
    given = parse_given(unit, dt_s)
    with naming(path), np.errstate(all="ignore"):
        words = None if columns is None else as_text(columns)
        traces = read_traces(path, channel is not None, words, given)
        if words and channel is None and traces[0].format not in _TABLES:
            channel = _named_channel(traces, words)
        labels = tuple(_label(trace, number) for number, trace in enumerate(traces, 1))
        chosen, notes = _choose(traces, labels, channel)
        trace = traces[chosen - 1]
        if trace.fault:
            raise trace.fault
        if len(trace.values) < 2:
            raise InputError("there are fewer than two samples.", "Check that the file is complete.")
        step_s, found_unit = _settle(trace, given)
        accel_m_s2, more = _acceleration(trace, step_s, found_unit)
    told = (*notes, *trace.notes, *more)
    return Record(accel_m_s2, step_s, path.name, trace.format, chosen, labels, told, _title(trace), found_unit.quantity)


def require_stated(has_unit: bool, has_step: bool, declared: bool) -> None:
    """Ask for whatever is unknown, all at once. ``declared`` is whether anything says what the values are."""
    needs = tuple(need for need, has in (("unit", has_unit), ("dt_s", has_step)) if not has)
    things = {"unit": "the unit of acceleration" if declared else "what its values are", "dt_s": "the time step"}
    options = {"unit": Message(UNIT, f" ({', '.join(ACCELERATION_UNITS)})"), "dt_s": Message(TIME_STEP, _IN_SECONDS)}
    if needs:
        ask = joined(" and ", [options[need] for need in needs])
        cure = "Give " + ask + "." if declared or has_unit else "Only if they are accelerations, give " + ask + _OR_ELSE
        error = MissingOption(f"the file does not state {' or '.join(things[need] for need in needs)}.", cure)
        error.needs = needs
        raise error


def _label(trace: Trace, number: int) -> str:
    label = _printable(trace.full_label) or f"channel {number}"
    if trace.unit and trace.unit.quantity in ("velocity", "displacement") and trace.format != "columns":
        label += f" ({trace.unit.quantity})"
    if trace.raw:
        label += " (uncorrected)"
    return f"{label} (vertical)" if trace.vertical and "vertical" not in label.lower() else label


def _printable(text: str) -> str:
    return " ".join("".join(filter(str.isprintable, text[:100])).split())


def _title(trace: Trace) -> str:
    """Such as "Loma Prieta 1989, Corralitos, 90", or "" if the file names neither event nor station."""
    parts = [_printable(text).strip(" ,-") for text in (trace.event, trace.station, trace.label)]
    return ", ".join(filter(None, parts)) if any(parts[:2]) else ""


def _named_channel(traces: list[Trace], columns: str) -> int:
    """The lowest of a provider's channels that ``columns`` names."""
    headings = named(as_table(traces), columns).headings
    chosen = [index for index, heading in enumerate(headings) if heading.quantity not in ("other", "time")]
    if not chosen:
        raise InputError("it names no channel to play.", "Name one, as in table=2.", place=COLUMNS)
    return min(chosen, key=lambda index: height_of(headings[index].name) or 0.0) + 1


def _choose(traces: list[Trace], labels: tuple[str, ...], channel: int | None) -> tuple[int, list[str]]:
    listing = "; ".join(f"{number}: {label}" for number, label in enumerate(labels, 1))
    notes: list[str] = []
    if channel is None:

        def rank(index: int) -> tuple[bool, ...]:
            trace = traces[index]
            quantity = trace.unit.quantity if trace.unit else "acceleration"
            if trace.format == "columns":  # its reader has chosen already
                return trace.second_choice, quantity == "other", trace.vertical
            return quantity == "other", trace.vertical, quantity != "acceleration", trace.raw, trace.second_choice

        channel = min(range(len(traces)), key=rank) + 1
        if len(traces) > 1:
            read = f"Channel {channel} of {len(traces)} was read."
            notes.append(Message(read, " Choose another with ", CHANNEL, f". {listing}."))
    elif not 1 <= channel <= len(traces):
        raise InputError(f"there is no channel {channel}.", f"Choose from {listing}.")
    if traces[channel - 1].vertical:
        notes.append("This channel is vertical shaking, and the table will play it sideways. Prefer a horizontal one.")
    return channel, notes


def _settle(trace: Trace, given: Given) -> tuple[float, Unit]:
    if trace.unit and trace.unit.quantity in ("other", "time"):
        cure = Message("Choose another with ", CHANNEL, ", say what it is with ", COLUMNS, " (as in time_s,table_mm),")
        cure += " or put the unit in its heading, as in 'displacement (mm)'."
        raise InputError(f"the channel {shown(trace.label)} is not an acceleration, or a motion in a known unit.", cure)
    if trace.unit and trace.format not in _TABLES:
        given.check_unit(trace.unit)
    unit, dt_s = trace.unit or given.unit, given.dt_s
    tolerance = 0.05 if trace.dt_estimated else 1e-3
    if dt_s and trace.dt_s and trace.dt_stated and not math.isclose(dt_s, trace.dt_s, rel_tol=tolerance):
        problem = Message(f"the file has a time step of {trace.dt_s:g} s, but ", TIME_STEP, f" says {dt_s:g} s.")
        cure = Message("Leave out ", TIME_STEP, ". To play a record faster or slower, use ", TIME_SCALE, ".")
        raise InputError(problem, cure)
    step_s = trace.dt_s if trace.dt_s and trace.dt_stated else dt_s or trace.dt_s
    require_stated(unit is not None, step_s is not None, trace.declared)
    assert unit is not None and step_s is not None
    longest_s = STEP_RANGE_S[1] if trace.dt_stated or dt_s else _LONGEST_UNSTATED_STEP_S
    if not STEP_RANGE_S[0] <= step_s <= longest_s:
        raise InputError(f"the time step comes to {step_s:g} s, which no record of shaking has.", STATE_TIME_UNIT)
    return step_s, unit


def _acceleration(trace: Trace, dt_s: float, unit: Unit) -> tuple[Array, list[str]]:
    values = trace.values * unit.to_si
    notes = []
    peak_g = float(np.abs(values).max()) / G_M_S2
    if not peak_g < NO_ACCELERATION_G:
        raise InputError(
            f"it holds a value of {np.abs(trace.values).max():g} {unit.name}.", unit_question(peak_g, unit)
        )
    if unit.quantity != "acceleration":
        if len(values) < 5:
            raise InputError(f"there are too few samples of {unit.quantity}.", "Check that the file is complete.")
        values = differentiate(values, dt_s * np.arange(len(values), dtype=float), unit.quantity, trace.by_trapezoids)
        notes.append(f"The file holds {unit.quantity}; the acceleration was derived from it.")
    if trace.raw:
        notes.append("This is the provider's uncorrected data. Prefer the corrected (V2) file if there is one.")
    notes += [warning[0].upper() + warning[1:] for warning in warnings_of(values, unit, GROUND_G)]
    return values, notes
