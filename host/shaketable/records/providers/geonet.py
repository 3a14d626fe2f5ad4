"""GeoNet V1A and V2A: for each component 16 lines of text, 40 integers, 60 reals, then the data in millimetres."""

import re
from collections.abc import Sequence

from shaketable.records.providers.blocks import NUMBER, first_filled, number, read_block, rounding, skip_block
from shaketable.records.trace import Trace, Unit, at_line, check_peak, names_vertical

_START = re.compile(r"\s*(un)?corrected accelerogram", re.I)
_PEAK = re.compile(rf"acceleration: +peak *({NUMBER})", re.I)
_SCALE = re.compile(rf"in units of +({NUMBER}) *mm/s/s", re.I)
_TEXT_LINES = 16
_WIDTH = 8

# Places in the numeric headers, counted from 0.
_RAW_COUNT, _ACCELERATIONS, _VELOCITIES, _DISPLACEMENTS = 30, 33, 34, 35
_STEP_S = 25


def matches(lines: Sequence[str]) -> bool:
    start = first_filled(lines)
    counted = any(line.lower().startswith("number of points") for line in lines[start + 8 : start + 11])
    return bool(_START.match(lines[start])) and (counted or "GNS" in lines[start])


def read(lines: Sequence[str]) -> list[Trace]:
    traces, index = [], 0
    while index < len(lines):
        if _START.match(lines[index]):
            trace, index = _component(lines, index)
            traces.append(trace)
        elif re.fullmatch(r"[-\d. ]*\d[-\d. ]*", lines[index][:100]):
            raise at_line(index + 1, "there are more values than the component's header announces.")
        else:
            index += 1
    return traces


def _component(lines: Sequence[str], start: int) -> tuple[Trace, int]:
    if len(lines) < start + _TEXT_LINES + 10:
        raise at_line(len(lines), "the file is cut short within a GeoNet header.")
    integers, index = read_block(lines, start + _TEXT_LINES, 40, _WIDTH, start)
    reals, index = read_block(lines, index, 60, _WIDTH, start)
    claim = start + _TEXT_LINES + 3
    values, index = read_block(lines, index, int(integers[_ACCELERATIONS] or integers[_RAW_COUNT]), _WIDTH, claim)
    for count in integers[[_VELOCITIES, _DISPLACEMENTS]]:
        index = skip_block(lines, index, int(count), _WIDTH, claim)
    if stated := _SCALE.search(lines[start + 10]):
        values = values * (number(stated[1]) or 1)
    peak = _PEAK.search(lines[start + 13])
    notes = check_peak(values, number(peak[1]), start + 14, 2 * rounding(peak[1])) if peak else ()
    direction = lines[start + 12].split()[1:]
    label, vertical = "".join(direction[:1]), names_vertical(" ".join(direction))
    unit, raw = Unit("acceleration", 0.001, "mm/s2"), "uncorrected" in lines[start].lower()
    format = "geonet_v1a" if raw else "geonet_v2a"
    step_s = float(reals[_STEP_S]) or None
    event = f"{lines[start + 6]} {lines[start + 7][:4]}".strip(" -")
    station = lines[start + 2].strip(" -")
    return Trace(values, unit, step_s, format, label, vertical, notes, raw=raw, event=event, station=station), index
