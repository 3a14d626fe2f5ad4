"""The DYNA format of ESM, ITACA and AFAD: lines of ``KEY: value``, then one value a line."""

import re
from collections.abc import Sequence

from shaketable.records.providers.blocks import number, read_data, rounding
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import NotAMotion, Trace, at_line, check_peak, names_vertical, shown

_HEADER_LINES = 100


def matches(lines: Sequence[str]) -> bool:
    return any(line.upper().startswith(("EVENT_NAME:", "SAMPLING_INTERVAL_S:")) for line in lines[:_HEADER_LINES])


def read(lines: Sequence[str]) -> list[Trace]:
    starts = [index for index, line in enumerate(lines) if line.startswith("EVENT_NAME:")]
    return [_channel(lines, start) for start in (0, *starts[1:])]


def _channel(lines: Sequence[str], start: int) -> Trace:
    fields: dict[str, tuple[str, int]] = {}
    stop = min(len(lines), start + _HEADER_LINES)
    while start < stop and not re.fullmatch(r"[-+.\d\seE]+", lines[start]):
        key, colon, value = lines[start].partition(":")
        if colon:
            fields[key.strip().upper()] = value.strip(), start
        elif "USER5" in fields:
            break  # a damaged first value
        start += 1

    def text(*keys: str) -> str:
        return next((fields[key][0] for key in keys if key in fields), "")

    def required(key: str) -> float:
        if key not in fields:
            raise at_line(start, f"the ESM header is cut short or damaged: it has no {key}.")
        value = number(text(key))
        if value is None or value <= 0:
            raise at_line(fields[key][1] + 1, f"{key} is {shown(text(key))}, not a number above zero.")
        return value

    if "SPECTR" in text("DATA_TYPE").upper():
        raise NotAMotion("this ESM file holds a spectrum.", "Use the file with ACC in its name.")
    step_s, count = required("SAMPLING_INTERVAL_S"), int(required("NDATA"))
    values, _ = read_data(lines, start, count, None, fields["NDATA"][1])
    unit = parse_unit(text("UNITS"))
    notes: tuple[str, ...] = ()
    for key, (value, index) in fields.items():
        peak_unit = parse_unit(key[4:]) if re.match(r"PG[AVD]_", key) else None
        if unit and peak_unit and peak_unit.quantity == unit.quantity and (peak := number(value)):
            scale = peak_unit.to_si / unit.to_si
            notes = check_peak(values, peak * scale, index + 1, rounding(value) * scale)
    label = text("STREAM", "COMPONENT")[:20]
    vertical = names_vertical(label) or label.upper().endswith(("Z", "U"))
    raw = bool(re.search("NONE|UNPROC|UNCORR", text("PROCESSING").upper()))
    event = f"{text('EVENT_NAME').replace('_', ' ')} {text('EVENT_DATE_YYYYMMDD')[:4]}"
    station = text("STATION_NAME") or text("STATION_CODE")
    return Trace(values, unit, step_s, "esm", label, vertical, notes, raw=raw, event=event, station=station)
