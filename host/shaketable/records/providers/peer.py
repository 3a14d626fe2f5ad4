"""PEER AT2, VT2 and DT2: a few lines of text, a line with the count and the step, then the values."""

import re
from collections.abc import Sequence

from shaketable.records.providers.blocks import (
    NUMBER,
    number,
    numbers_in,
    read_data,
    rounding,
)
from shaketable.records.tables.headings import parse_unit
from shaketable.records.tables.titles import scaled, stated_unit
from shaketable.records.trace import Trace, Unit, at_line, check_peak, shown

_HEADER_LINES = 40
_STYLES = (
    re.compile(rf"NPTS\s*[=:]\s*(?P<count>{NUMBER})[\s,;]*DT\s*[=:]\s*(?P<dt>{NUMBER})", re.I),
    re.compile(rf"DT\s*[=:]\s*(?P<dt>{NUMBER})[\s,;]*(?:SEC[\s,;]*)?NPTS\s*[=:]\s*(?P<count>{NUMBER})", re.I),
    re.compile(rf"^\s*(?P<count>{NUMBER})[\s,]+(?P<dt>{NUMBER})[\s,]+NPTS[\s,]+DT", re.I),
)
_PEAK = re.compile(rf"PGA\s*=\s*({NUMBER})\s*G\b", re.I)
_USUAL_UNITS = {"ACCEL": "g", "VELOC": "cm/s", "DISPL": "cm"}
_VERTICAL = re.compile(r"(.*[- ])?(UP|DWN|DOWN|DN|U-?D\d?|V|VER|VRT|VERT|VERTICAL|Z|[A-Z]{2}Z)", re.I)


def matches(lines: Sequence[str]) -> bool:
    found = _find_counts(lines, 0)
    if found is None:
        return lines[0].upper().lstrip().startswith(("PEER NGA", "PEER STRONG", "PACIFIC ENGINEERING"))
    # A file of times and values may quote a PEER header.
    index = found[0]
    below = list(filter(None, (numbers_in(row[:200]) for row in lines[index + 1 : index + 6])))
    return not lines[index].lstrip().startswith(("#", "%")) and not (below and all(len(row) == 2 for row in below))


def read(lines: Sequence[str]) -> list[Trace]:
    traces, start = [], 0
    while found := _find_counts(lines, start):
        trace, start = _trace(lines, start, *found)
        traces.append(trace)
    if not traces:
        raise at_line(min(4, len(lines)), "this PEER record has no readable line with NPTS and DT.")
    return traces


def _find_counts(lines: Sequence[str], start: int) -> tuple[int, re.Match[str]] | None:
    for index, line in enumerate(lines[start : start + _HEADER_LINES], start):
        line = re.sub(r"(?i)(DT\s*=\s*\d*),(?=\d)", r"\1.", line[:200])
        if match := next(filter(None, (style.search(line) for style in _STYLES)), None):
            return index, match
    return None


def _trace(lines: Sequence[str], first: int, index: int, match: re.Match[str]) -> tuple[Trace, int]:
    count, dt_s = number(match["count"]), number(match["dt"])
    if count is None or count % 1 or dt_s is None or dt_s <= 0:
        raise at_line(index + 1, f"{shown(lines[index])} does not give a whole count and a time step above zero.")
    start = index + 1
    if start < len(lines) and not re.search(r"\d", lines[start]):  # such as "*** Begin data ***"
        start += 1
    values, end = read_data(lines, start, int(count), None, index)
    header = [line for line in lines[first:index] if line.strip()]
    label, vertical = _component("".join(header[1:2]))
    unit = _unit(header)
    values, notes = scaled(values, [""] * first + list(lines[first:start]), [unit])
    for place, line in enumerate(lines[first:index], first + 1):
        if unit and unit.name == "g" and (peak := _PEAK.search(line[:200])):
            notes += check_peak(values, number(peak[1]), place, rounding(peak[1]))
    event, station = _event_and_station("".join(header[1:2]))
    trace = Trace(values, unit, dt_s, "peer", label, vertical, notes, by_trapezoids=True, event=event, station=station)
    return trace, end


def _event_and_station(title: str) -> tuple[str, str]:
    """From "event, date, station, component", or the older "event date time, station, component"."""
    match = re.match(r"(.*?),? *\d+/\d+/(\d{2,4})[^,]*,(.*),", re.sub(r"\([^)]*\)?", "", title[:200]))
    if match is None:
        return "", ""
    return f"{match[1]} {match[2] if len(match[2]) == 4 else ''}", match[3]


def _component(title: str) -> tuple[str, bool]:
    """From "event, date, station, component", which a remark in brackets or a file's name may follow."""
    fields = [field.strip(' "') for field in re.sub(r"\([^)]*\)?", "", title[:200]).split(",")]
    fields = [field for field in fields if field and not re.search(r"\.[a-z]\w+$", field, re.I)]
    last = "".join(fields[-1:])
    if len(fields) > 1 and len(last) <= 12:
        return last, bool(_VERTICAL.fullmatch(last))
    return "", last.upper().endswith((" UP", " DWN", " DOWN", " VERT", " VERTICAL"))


def _unit(header: list[str]) -> Unit | None:
    text = " ".join(header).upper()
    if (unit := stated_unit(header)) or "UNIT" in text:
        return unit
    kind = re.search(r"(ACCEL|VELOC|DISPL)\w* TIME", text)
    return parse_unit(_USUAL_UNITS[kind[1]]) if kind else None
