"""USGS SMC: 11 lines of text, 48 integers, 50 reals, comments, then the data in centimetres and seconds."""

import re
from collections.abc import Sequence

import numpy as np

from shaketable.records.providers.blocks import check_block_ended, first_filled, from_pairs, numbers_in, read_block
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import NotAMotion, Trace, at_line, check_peak, names_vertical

_START = re.compile(r"\s*(\d) +(unknown|(un)?corrected accelerogram|velocity|displacement|response spec|fourier)", re.I)
_UNITS = {"1": "cm/s2", "2": "cm/s2", "3": "cm/s", "4": "cm"}
_TEXT_LINES = 11
_UNDEFINED_REAL = 1e38

# Places in the headers, counted from 0.
_FROM_VERTICAL_DEG, _COUNT, _PRECISION = 12, 16, 46
_RATE_HZ, _MAXIMUM, _MINIMUM = 1, 29, 31


def matches(lines: Sequence[str]) -> bool:
    start = first_filled(lines)
    integers = "".join(lines[start + _TEXT_LINES : start + _TEXT_LINES + 1])
    return bool(_START.match(lines[start])) and not re.search(r"[.,;]", integers)


def read(lines: Sequence[str]) -> list[Trace]:
    traces, index = [], 0
    while index < len(lines):
        if match := _START.match(lines[index]):
            trace, index = _channel(lines, index, match[1])
            traces.append(trace)
        else:
            index += 1
    return traces


def _channel(lines: Sequence[str], start: int, kind: str) -> tuple[Trace, int]:
    if kind not in _UNITS and kind != "0":
        raise NotAMotion("this SMC file holds spectra.", "Use the corrected accelerogram of the same record.")
    first = start + _TEXT_LINES
    if len(lines) < first + 16:
        raise at_line(len(lines), "the file is cut short within its SMC header.")
    integers, index = read_block(lines, first, 48, 10, start)
    reals, index = read_block(lines, index, 50, 15, start)
    while index < len(lines) and lines[index].lstrip().startswith("|"):
        index += 1
    count, width = int(integers[_COUNT]), 14 if integers[_PRECISION] == 8 else 10
    values, end = read_block(lines, index, count, width, first + 2)
    even = 0 < reals[_RATE_HZ] < _UNDEFINED_REAL
    notes: tuple[str, ...] = ()
    # The USGS's files of digitised film often end with one row of a longer, earlier version.
    if not even and end < len(lines) and numbers_in(lines[end], width):
        end += 1
        notes += (f"Line {end} lies beyond the values that the header announces, and was left out.",)
    check_block_ended(lines, end, count, width, first + 2)
    extremes = np.abs(reals[[_MAXIMUM, _MINIMUM]])
    if kind in "12" and extremes.max() < _UNDEFINED_REAL and len(values) > 1:
        notes += check_peak(values if even else values[1::2], float(extremes.max()), first + 12)
    if even:
        step_s = 1 / float(reals[_RATE_HZ])
    else:
        values, step_s, more = from_pairs(values, index)
        notes += more
    site = re.match(r"\s*(?:station *=)?(.*?)(?:component *= *(\S+).*)?$", lines[start + 5][:200], re.I)
    assert site is not None
    label = site[2] or ""
    dated = re.match(r"\s*(\d{4})[\d\s]*(.*)", lines[start + 3])
    unit = parse_unit(_UNITS.get(kind, ""))
    vertical = bool(integers[_FROM_VERTICAL_DEG] in (0, 180) or names_vertical(label))
    event = f"{dated[2].strip()} {dated[1]}" if dated else ""
    station = site[1].strip(" *")
    trace = Trace(values, unit, step_s, "smc", label, vertical, notes, raw=kind == "1", event=event, station=station)
    return trace, end
