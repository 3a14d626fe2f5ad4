"""CSMIP volumes 1 and 2: for each channel a header, the acceleration and, in volume 2, velocity and displacement."""

import re
from collections.abc import Sequence

from shaketable.records.providers.blocks import (
    NUMBER,
    check_block_ended,
    field_width,
    number,
    read_block,
    rounding,
    skip_block,
)
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import NotAMotion, Trace, at_line, check_peak, names_vertical, shown

_START = re.compile(r"\s*(corrected accelerogram|uncorrected accelerogram data|response and fourier)", re.I)
_VOLUME_2 = re.compile(rf"\s*(\d{{1,20}}) +points of +(\w+) data equally spaced at +({NUMBER}) *sec\w*(.*)", re.I)
_VOLUME_1 = re.compile(rf"\s*(\d{{1,20}}) +(accel)erogram points at +({NUMBER}) *pts/sec(.*)", re.I)
_UNIT = re.compile(r"(?:units:|units of|\bin(?! units)) *([a-z0-9/*^]+)", re.I)
_PEAK = re.compile(rf"(?:peak acceleration|^units of uncor.{{0,40}}max) *= *({NUMBER}) *([^\s,]+)", re.I)
_CHANNEL = re.compile(r"\s*chan +\d+: *(\S.{0,20}?)(?:  |\s*$)", re.I)


def matches(lines: Sequence[str]) -> bool:
    return any(_START.match(line) for line in lines[:3]) or any(_VOLUME_2.match(line) for line in lines[:60])


def read(lines: Sequence[str]) -> list[Trace]:
    if lines[0].lower().lstrip().startswith("response"):
        raise NotAMotion("this is a CSMIP volume 3 file, which holds spectra.", "Use the V2 file of the same record.")
    traces = []
    header = index = 0
    while index < len(lines):
        match = _VOLUME_2.match(lines[index]) or _VOLUME_1.match(lines[index])
        if match is None:
            index += 1
        elif match[2].lower().startswith("accel"):
            trace, index = _channel(lines, header, index, match)
            traces.append(trace)
            header = index
        else:
            header = index = skip_block(lines, index + 1, int(match[1]), field_width(lines[index]) or 10, index)
    if not traces and lines[0].lower().lstrip().startswith("uncorrected"):
        problem = "this CSMIP volume 1 file has no evenly sampled data, or is cut short."
        raise NotAMotion(problem, "Use the V2 (corrected) file of the same record.", place=f"line {len(lines)}")
    if not traces or any(_START.match(line) for line in lines[header:]):
        raise at_line(len(lines), "the file is cut short: a header is not followed by its acceleration data.")
    return traces


def _channel(lines: Sequence[str], header: int, index: int, match: re.Match[str]) -> tuple[Trace, int]:
    count, step, width = int(match[1]), number(match[3]), field_width(lines[index]) or 10
    raw = match.re is _VOLUME_1
    stated = _UNIT.search(match[4])
    unit = parse_unit(stated[1] if stated else "g" if raw else "cm/s2")
    if not step or step < 0 or unit is None:
        raise at_line(index + 1, f"{shown(lines[index])} does not give a usable time step and unit.")
    values, end = read_block(lines, index + 1, count, width, index)
    check_block_ended(lines, end, count, width, index)
    label = ""
    notes: tuple[str, ...] = ()
    for i in range(header, index):
        if channel := _CHANNEL.match(lines[i]):
            label = " ".join(channel[1].split())
        peak = _PEAK.search(lines[i])
        if peak and raw == peak[0].lower().startswith("units") and (peak_unit := parse_unit(peak[2])):
            scale = peak_unit.to_si / unit.to_si
            notes = check_peak(values, (number(peak[1]) or 0) * scale, i + 1, rounding(peak[1]) * scale)
    vertical = names_vertical(label) or label.startswith(("500", "600"))  # the codes for up and down
    format = "csmip_v1" if raw else "csmip_v2"
    return Trace(values, unit, 1 / step if raw else step, format, label, vertical, notes, raw=raw), end
