"""Lines of ``key : value`` above the data: Mexico's ASA 2.0, Turkey's AFAD and Italy's ITACA ``.cor.acc``."""

import re
from collections.abc import Sequence

import numpy as np

from shaketable.core.arrays import Array
from shaketable.records.providers.blocks import (
    NUMBER,
    field_width,
    number,
    numbers_in,
    read_block,
    read_data,
    rounding,
)
from shaketable.records.tables.headings import parse_unit
from shaketable.records.tables.titles import stated_unit
from shaketable.records.trace import Trace, at_line, check_peak, names_vertical, shown

_LONGEST_HEADER = 200  # lines
_ASA = "ARCHIVO ESTANDAR DE ACELERACION"
_AFAD = "STRONG GROUND MOTION RECORDS OF TURK"
_ITACA = "STATION CODE / NAME"


class _Header:
    """The lines above the first row of numbers."""

    def __init__(self, lines: Sequence[str], first_possible_row: int = 0) -> None:
        rows = range(first_possible_row, min(len(lines), _LONGEST_HEADER))
        self.end = next((i for i in rows if numbers_in(lines[i])), len(lines))
        self.lines = lines[: self.end]
        if self.end == len(lines):
            raise at_line(len(lines), "the file is cut short: its header is not followed by data.")

    def line(self, key: str) -> int:
        """The index of the first line that begins with a key, or of the header's last line."""
        return next((i for i, line in enumerate(self.lines) if re.match(key, line.strip(), re.I)), self.end - 1)

    def text(self, key: str) -> str:
        """The values of every line that begins with a key. ASA gives six channels to a line."""
        found = (line.partition(":")[2] for line in self.lines if re.match(key, line.strip(), re.I))
        return "".join(text.strip() for text in found)

    def positive(self, key: str, count: int = 1) -> list[float]:
        """A number for each channel."""
        values = [number(text) or 0.0 for text in re.findall(NUMBER, self.text(key))]
        if len(values) < count or min(values[:count]) <= 0:
            raise at_line(self.line(key) + 1, f"the header has no usable {shown(key)}.")
        return values[:count]

    def check_peak(self, values: Array, key: str, channel: int) -> tuple[str, ...]:
        peaks = re.findall(NUMBER, self.text(key))
        if channel >= len(peaks):
            return ()
        peak = abs(number(peaks[channel]) or 0.0)
        # Some networks take the peak about the mean, and leave the mean in the data.
        nearer = min(values, values - values.mean(), key=lambda trial: abs(float(np.abs(trial).max()) - peak))
        return check_peak(nearer, peak, self.line(key) + 1, rounding(peaks[channel]))


def matches(lines: Sequence[str]) -> bool:
    return _family(lines) is not None


def read(lines: Sequence[str]) -> list[Trace]:
    return {_ASA: _asa, _AFAD: _afad, _ITACA: _itaca}[_family(lines) or _ASA](lines)


def _family(lines: Sequence[str]) -> str | None:
    starts = [line.strip().upper() for line in lines[:20]]
    return next((mark for mark in (_ASA, _AFAD, _ITACA) if any(line.startswith(mark) for line in starts)), None)


def _asa(lines: Sequence[str]) -> list[Trace]:
    marks = (i for i, line in enumerate(lines[:_LONGEST_HEADER]) if line.startswith("DATOS DE ACELERACION"))
    header = _Header(lines, next(marks, 0))  # a comment may hold nothing but numbers
    channels = int(header.positive("NUMERO DE CANALES")[0])
    steps_s = header.positive("INTERVALO DE MUESTREO", channels)
    counts = header.positive("NUM. TOTAL DE MUESTRAS", channels)
    directions = header.text("ORIENTACION").split("/")[1:] + [""] * channels
    unit = parse_unit(header.text("UNIDADES").partition("(")[0])
    width = field_width(f"({header.text('FORMATO DATOS')})")
    columns = _columns(lines, header.end, channels, int(min(counts)), width, header.line("NUM. TOTAL"))
    event = header.text("FECHA DEL SISMO")
    station = header.text("NOMBRE DE LA ESTACION")
    traces = []
    for channel, column in enumerate(columns):
        values = column[: int(counts[channel])]
        label = directions[channel].partition(";")[0].strip()
        in_gal = unit is not None and unit.to_si == 0.01
        notes = header.check_peak(values, r"ACEL\. MAX\. ?\(", channel) if in_gal else ()
        vertical = names_vertical(label)
        step_s = steps_s[channel]
        traces.append(Trace(values, unit, step_s, "asa", label, vertical, notes, event=event, station=station))
    return traces


def _afad(lines: Sequence[str]) -> list[Trace]:
    """The data is in gal, as the line of peaks says."""
    header = _Header(lines)
    step_s = header.positive("SAMPLING INTERVAL")[0]
    count = int(header.positive("NUMBER OF DATA")[0])
    labels = re.findall(r"[NEU]-[SWD]", "\n".join(header.lines[header.line("RAW PGA") :]))[-3:]
    columns = _columns(lines, header.end, 3, count, None, header.line("NUMBER OF DATA"))
    return [
        Trace(
            values,
            parse_unit("gal"),
            step_s,
            "afad",
            label,
            names_vertical(label),
            header.check_peak(values, "RAW PGA", channel),
            raw=True,
            event=header.text("EARTHQUAKE DATE"),
            station=header.text("PLACE"),
        )
        for channel, (label, values) in enumerate(zip(labels or ["N-S", "E-W", "U-D"], columns, strict=False))
    ]


def _itaca(lines: Sequence[str]) -> list[Trace]:
    header = _Header(lines)
    step_s = header.positive("Time Increment")[0]
    count = int(header.positive("Number of Data")[0])
    values, _ = read_data(lines, header.end, count, None, header.line("Number of Data"))
    unit = stated_unit(header.lines)
    label = header.text("Orientation")
    notes = header.check_peak(values, r"PGA \(m/s/s", 0) if unit and unit.name == "m/s2" else ()
    event = header.text("Event Date")
    station = header.text("Station Code").rpartition(" / ")[2]
    return [Trace(values, unit, step_s, "itaca", label, names_vertical(label), notes, event=event, station=station)]


def _columns(lines: Sequence[str], start: int, channels: int, count: int, width: int | None, claim: int) -> Array:
    """(channels, samples) from rows with a sample of each channel. There may be more rows than announced."""
    values, end = read_block(lines, start, channels * count, width, claim)
    for index in range(start, end):
        if lines[index].strip() and len(numbers_in(lines[index], width) or ()) != channels:
            raise at_line(index + 1, f"this row does not hold a value for each of the {channels} channels.")
    return values.reshape(-1, channels).T
