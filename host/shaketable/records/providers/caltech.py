"""Volumes 1 and 2 in the Caltech layout, as CSMIP, USC, Chile's RENADIC and Iran's BHRC write them.

Each channel has lines of text, 100 integers and 50 or 100 reals. A line then announces each block
of evenly spaced data. The oldest volume 1 has no such line, and its data follows the reals.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from shaketable.core.arrays import Array
from shaketable.records.providers.blocks import (
    NUMBER,
    field_width,
    from_pairs,
    number,
    numbers_in,
    read_data,
    rounding,
    skip_block,
)
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import NotAMotion, Trace, Unit, at_line, check_peak, names_vertical, shown

_START = re.compile(
    r"\s*(corrected accelerogram|(file +\d+ +of )?uncorrected accelerogram data|\* *vol1ds|response and fourier)", re.I
)
_SPACED = re.compile(rf"\s*(\d{{1,20}}) +points of +(\w+) data equally spaced at +({NUMBER}) *sec\w*(.*)", re.I)
_AT_RATE = re.compile(rf"\s*(\d{{1,20}}) +(acc)elerogram points at +({NUMBER}) *pts/sec(.*)", re.I)
_POINTS = re.compile(rf"\s*no\. of points *= *(\d{{1,20}})\D{{1,40}}= *({NUMBER})", re.I)
_UNIT = re.compile(r"(?:units:|units of|in units(?! of)|\bin(?! units)) *([a-z0-9/*^]+)", re.I)
_HEADER_UNIT = re.compile(r"\s*units .{0,40}\band +([a-z0-9/*^]+)", re.I)
_CORRECTED_PEAK = re.compile(rf"\s*peak acceleration *= *({NUMBER}) *([^\s,]+)", re.I)
_RAW_PEAK = re.compile(rf"\s*units of uncor.{{0,40}}max *= *({NUMBER}) *([^\s,]+)", re.I)
_CHANNEL = re.compile(r"\s*(?:chan +\d+:|comp ) *([^\s(].{0,20}?)(?:  |\s*\(|\s*$)", re.I)
_LOCATION = re.compile(r"location: *(\S.{0,40}?)(?:  |\s*$)", re.I)
_LONGEST_HEADER = 60  # lines
_HEADER_ROWS = 14  # of numbers in volume 1: seven of integers and seven of reals
_BHRC_RATE_ROW = 8


def matches(lines: Sequence[str]) -> bool:
    if any(_START.match(line) for line in lines[:3]):
        return True
    return any(_SPACED.match(line) for line in lines[:_LONGEST_HEADER])


def read(lines: Sequence[str]) -> list[Trace]:
    if lines[0].lower().lstrip().startswith("response"):
        raise NotAMotion("this is a volume 3 file, which holds spectra.", "Use the V2 file of the same record.")
    traces = []
    header = index = 0
    while index < len(lines):
        block = _announcement(lines[index])
        points = _POINTS.match(lines[index])
        if block and not block[2].lower().startswith("acc"):
            header = index = skip_block(lines, index + 1, int(block[1]), field_width(lines[index]) or 10, index)
        elif block:
            trace, end = _announced(lines, header, index, block)
            traces.append(_described(trace, lines, header, index))
            header = index = end
        elif points and not any(map(_announcement, lines[index : index + _LONGEST_HEADER])):
            trace, end = _unannounced(lines, header, index, points)
            traces.append(_described(trace, lines, header, index + 3))
            header = index = end
        else:
            index += 1
    if not traces or any(_START.match(line) for line in lines[header:]):
        raise at_line(len(lines), "the file is cut short: a header is not followed by its acceleration data.")
    return traces


def _announcement(line: str) -> re.Match[str] | None:
    return _SPACED.match(line) or _AT_RATE.match(line)


def _is_raw(header: Sequence[str]) -> bool:
    """Volume 2 quotes the first line of its volume 1, so only its own first line tells."""
    first = next((line for line in header if _START.match(line)), "corrected")
    return not first.lstrip().lower().startswith("corrected")


def _announced(lines: Sequence[str], header: int, index: int, block: re.Match[str]) -> tuple[Trace, int]:
    count = int(block[1])
    spacing = number(block[3])
    width = field_width(lines[index]) or 10
    raw = block.re is _AT_RATE or _is_raw(lines[header:index])
    stated = _UNIT.search(block[4])
    usual = "g" if raw else "cm/s2"
    unit = parse_unit(stated[1] if stated else usual)
    if not spacing or spacing < 0 or unit is None:
        raise at_line(index + 1, f"{shown(lines[index])} does not give a usable time step and unit.")
    values, end = read_data(lines, index + 1, count, width, index)
    step_s = 1 / spacing if block.re is _AT_RATE else spacing
    notes = _check_peak(values, unit, raw, lines, range(header, index))
    return Trace(values, unit, step_s, "csmip_v1" if raw else "csmip_v2", notes=notes, raw=raw), end


def _unannounced(lines: Sequence[str], header: int, index: int, points: re.Match[str]) -> tuple[Trace, int]:
    """Pairs of time and value, or BHRC's values alone."""
    count = int(points[1])
    first_row = next((i for i in range(index, len(lines)) if numbers_in(lines[i], 5)), len(lines))
    start = first_row + _HEADER_ROWS
    stated = next(filter(None, map(_HEADER_UNIT.match, lines[index:first_row])), None)
    unit = parse_unit(stated[1]) if stated else None
    if start >= len(lines) or unit is None:
        raise at_line(min(start, len(lines)), "the header is cut short, or does not give the unit.")
    # Past 100 s the fields run together. USC's first field is one wider than the rest.
    width = len(lines[start].rstrip()) // max(lines[start].count("."), 1)
    if any("vol1ds" in line.lower() for line in lines[header:index]):
        values, end = read_data(lines, start, count, width, index)
        step_s = _bhrc_step_s(lines[first_row + _BHRC_RATE_ROW], count, number(points[2]) or 0.0, index)
        notes = _check_peak(values, unit, True, lines, range(header, first_row))
    else:
        pairs, end = read_data(lines, start, 2 * count, width, index)
        values, step_s, notes = from_pairs(pairs, start)
        notes += _check_peak(pairs[1::2], unit, True, lines, range(header, first_row))
    return Trace(values, unit, step_s, "caltech_v1", notes=notes, raw=True), end


def _bhrc_step_s(row: str, count: int, duration_s: float, index: int) -> float:
    """The header's rate if the duration bears it out, since the duration is rounded."""
    if duration_s <= 0:
        raise at_line(index + 1, "the header gives no duration.")
    rate_hz = (numbers_in(row) or [0.0])[0]
    return 1 / rate_hz if abs(rate_hz * duration_s / count - 1) < 0.01 else duration_s / count


def _check_peak(values: Array, unit: Unit, raw: bool, lines: Sequence[str], header: range) -> tuple[str, ...]:
    for index in header:
        peak = (_RAW_PEAK if raw else _CORRECTED_PEAK).match(lines[index])
        if peak and (peak_unit := parse_unit(peak[2])):
            scale = peak_unit.to_si / unit.to_si
            return check_peak(values, (number(peak[1]) or 0) * scale, index + 1, rounding(peak[1]) * scale)
    return ()


def _described(trace: Trace, lines: Sequence[str], start: int, stop: int) -> Trace:
    """The trace with its direction, its place in a building, its event and its station."""
    first = next((i for i in range(start, stop) if _START.match(lines[i])), start)
    header = lines[first:stop]
    channel = next((i for i, line in enumerate(header) if _CHANNEL.match(line)), None)
    if channel is None or not (named := _CHANNEL.match(header[channel])):
        return trace
    direction = " ".join(named[1].split())
    vertical = names_vertical(direction) or bool(re.match(r"500|600|V\d", direction))  # codes for up and down
    location = next((match[1] for match in map(_LOCATION.search, header) if match), "")

    def field(offset: int) -> str:
        """The words that begin a line, counted from the channel's."""
        line = header[channel + offset] if 0 <= channel + offset < len(header) else ""
        return re.split(r"\s{2,}|\(", line.strip())[0]

    if "vol1ds" in header[0].lower():
        event = field(-4).partition(":")[2].strip()
        station = field(1)
    else:
        event = ", ".join(filter(None, (field(-5), "" if field(-5).startswith("Rcrd") else field(-4))))
        event = event.replace("Rcrd of", "Earthquake of")
        station = field(-1)
    label = f"{direction} {location}".strip()
    return replace(trace, label=label, vertical=vertical, event=event, station=station)
