"""USGS SMC: 11 lines of text, 48 integers, 50 reals, comments, then the data in centimetres and seconds."""

import re
from collections.abc import Sequence

import numpy as np

from shaketable.core.arrays import Array
from shaketable.records.providers.blocks import check_block_ended, first_filled, read_block
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import MAX_SAMPLES, NotAMotion, Trace, at_line, check_peak, names_vertical
from shaketable.signals.gaps import along_lines

_START = re.compile(r"\s*(\d) +(unknown|(un)?corrected accelerogram|velocity|displacement|response spec|fourier)", re.I)
_UNITS = {"1": "cm/s2", "2": "cm/s2", "3": "cm/s", "4": "cm"}
_TEXT_LINES = 11
_UNDEFINED_REAL = 1e38
_FILM_STEP_S = 0.005  # what the USGS itself resamples digitised film to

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
    check_block_ended(lines, end, count, width, first + 2)
    even = 0 < reals[_RATE_HZ] < _UNDEFINED_REAL
    extremes = np.abs(reals[[_MAXIMUM, _MINIMUM]])
    notes: tuple[str, ...] = ()
    if kind in "12" and extremes.max() < _UNDEFINED_REAL and len(values) > 1:
        notes = check_peak(values if even else values[1::2], float(extremes.max()), first + 12)
    if not even:
        values = _from_pairs(values, index)
        notes += (f"The record was digitised at uneven times, and was resampled every {_FILM_STEP_S:g} s.",)
    component = re.search(r"component *= *(\S+)", lines[start + 5], re.I)
    label = component[1] if component else ""
    vertical = integers[_FROM_VERTICAL_DEG] in (0, 180) or names_vertical(label)
    step_s = 1 / float(reals[_RATE_HZ]) if even else _FILM_STEP_S
    unit = parse_unit(_UNITS.get(kind, ""))
    return Trace(values, unit, step_s, "smc", label, bool(vertical), notes, raw=kind == "1"), end


def _from_pairs(pairs: Array, index: int) -> Array:
    """With no sampling rate, times and values alternate. Hand digitising lets time slip back by a hair."""
    times_s = np.maximum.accumulate(pairs[0::2])
    slip_s, span_s = (times_s - pairs[0::2]).max(), times_s[-1] - times_s[0]
    if len(pairs) % 2 or slip_s > 0.05 or not 0 < span_s < min(len(pairs), MAX_SAMPLES * _FILM_STEP_S):
        raise at_line(index + 1, "the header gives no sampling rate, and the data is not pairs of time and value.")
    return along_lines(times_s, pairs[1::2], _FILM_STEP_S)
