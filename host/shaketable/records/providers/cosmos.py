"""COSMOS 1.2: text, integer and real headers and comments, each announcing its own size, then the data."""

import re
from collections.abc import Sequence

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2
from shaketable.records.providers.blocks import NUMBER, field_width, number, read_block, read_data
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import NotAMotion, Trace, Unit, at_line, check_peak, names_vertical, shown

_Pattern = re.Pattern[str]
_START = re.compile(r"\(format +v[\d.]+ +with +\d+ +text +lines\)", re.I)
_INTEGERS = re.compile(r"\s*(\d{1,20}) +integer.header", re.I)
_REALS = re.compile(r"\s*(\d{1,20}) +real.header", re.I)
_DATA = re.compile(
    r"\s*(\d{1,20}) +[a-z][^|]{0,60}?(?:pts|points).{0,60}?units *= *([^(,]*)(?:\( *(\d{1,3}) *\))?", re.I
)
_DURATION = re.compile(rf"approx\.? *({NUMBER}) *sec", re.I)
_UNIT_CODES = {2: "g", 4: "cm/s2", 5: "cm/s", 6: "cm", 7: "in/s2", 8: "in/s", 9: "in", 10: "gal", 11: "mg", 12: "ug"}
_COUNTS = 50
_UNKNOWN = -999
_UP_DOWN_VERTICAL = (400, 401, 402)

# Places in the headers, counted from 1 as the format's description does.
_STAGE, _QUANTITY, _AZIMUTH = 1, 2, 54
_MICROVOLTS_A_COUNT, _RAW_STEP_S, _VOLTS_A_G, _GAIN, _STEP_MS, _PEAK = 22, 34, 42, 47, 62, 64


def matches(lines: Sequence[str]) -> bool:
    return any(_START.search(line[:200]) for line in lines[:3])


def read(lines: Sequence[str]) -> list[Trace]:
    starts = [i for i, line in enumerate(lines) if "(" in line and _START.search(line[:200])]
    return [_channel(lines, start, stop) for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True)]


def _find(pattern: _Pattern, what: str, lines: Sequence[str], start: int, stop: int) -> tuple[int, re.Match[str]]:
    for index in range(start, stop):
        if match := pattern.match(lines[index]):
            return index, match
    raise at_line(stop, f"the COSMOS header is cut short or damaged: the line that announces {what} is missing.")


def _header(pattern: _Pattern, what: str, lines: Sequence[str], start: int, stop: int) -> tuple[dict[int, float], int]:
    index, match = _find(pattern, what, lines, start, stop)
    values, end = read_block(lines, index + 1, int(match[1]), field_width(lines[index]), index)
    return {place: float(value) for place, value in enumerate(values, 1) if value != _UNKNOWN}, end


def _channel(lines: Sequence[str], start: int, stop: int) -> Trace:
    integers, index = _header(_INTEGERS, "the integers", lines, start, stop)
    if integers.get(_STAGE) == 3:
        raise NotAMotion("this is a COSMOS volume 3 file, which holds spectra.", "Use the V2 file of the same record.")
    reals, index = _header(_REALS, "the real numbers", lines, index, stop)
    index, match = _find(_DATA, "the data", lines, index, stop)
    count, width = int(match[1]), field_width(lines[index])
    values, _ = read_data(lines, index + 1, count, width, index)
    notes: tuple[str, ...]
    if "count" in match[2].lower() or int(match[3] or 0) == _COUNTS:
        values, unit = values - values.mean(), _count_unit(integers, reals, index)
        notes = ("Counts were scaled by the header's sensitivity, and their mean was removed.",)
    else:
        found = parse_unit(match[2]) or parse_unit(_UNIT_CODES.get(int(match[3] or 0), ""))
        if found is None or found.quantity == "time":
            raise at_line(index + 1, f"the unit {shown(match[2])} is not one of motion.", "Use the V2 file.")
        unit = found
        notes = check_peak(values, reals.get(_PEAK), index + 1, 1e-6) if unit.quantity == "acceleration" else ()
    label, vertical = _direction(lines[start:index], integers)
    step_s = _step_s(values, reals, lines[index], index)
    raw = integers.get(_STAGE, 2) < 2
    event = re.sub(r"(?i)^(record|rcrd) of +", "", lines[start + 1][:80]).strip(" -")
    station = lines[start + 4][40:] if lines[start + 4].lower().startswith("statn") else ""
    return Trace(values, unit, step_s, "cosmos", label, vertical, notes, raw=raw, event=event, station=station)


def _count_unit(integers: dict[int, float], reals: dict[int, float], index: int) -> Unit:
    volts_a_g = reals.get(_VOLTS_A_G, 0) * (reals.get(_GAIN) or 1)
    if integers.get(_QUANTITY) != 1 or not volts_a_g or not reals.get(_MICROVOLTS_A_COUNT):
        problem = "the data is in counts, and the header does not say how many make a g."
        raise NotAMotion(problem, "Use the V2 file of the same record.", place=f"line {index + 1}")
    return Unit("acceleration", reals[_MICROVOLTS_A_COUNT] * 1e-6 / volts_a_g * G_M_S2, "counts")


def _step_s(values: Array, reals: dict[int, float], line: str, index: int) -> float | None:
    """The series' own step. The recorder's may differ, so it serves only if the stated length bears it out."""
    own_s, recorders_s = reals.get(_STEP_MS, 0) / 1000, reals.get(_RAW_STEP_S, 0)
    duration = _DURATION.search(line)
    if duration is None:
        return own_s or None
    stated_s = number(duration[1]) or 0.0
    for step_s in (own_s, recorders_s):
        if step_s > 0 and abs(step_s * len(values) - stated_s) < 1.5 + 0.02 * step_s * len(values):
            return step_s
    if own_s:
        raise at_line(index + 1, f"{len(values):,} values {own_s:g} s apart do not last the {duration[1]} s stated.")
    return None


def _direction(header: Sequence[str], integers: dict[int, float]) -> tuple[str, bool]:
    # Some networks leave the azimuth at 0 for a vertical sensor, and say so only in the channel's code.
    text = "\n".join(header)
    code = re.search(r"<SCNL> *\w*\.(\w{3})\.", text)
    words = re.search(r"(?im)^sta cha.{0,8}: *([^(\n]{0,20})", text)
    parts = [code[1] if code else "", words[1].strip() if words else ""]
    label = " ".join(part for part in parts if part not in ("", "Other"))
    vertical = integers.get(_AZIMUTH) in _UP_DOWN_VERTICAL or names_vertical(label)
    location = re.search(r"(?im)^sta cha.*location: *(.{0,40})", text)
    return f"{label} {location[1] if location else ''}".strip(), vertical
