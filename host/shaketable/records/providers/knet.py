"""K-NET and KiK-net ASCII: 17 lines of header, then counts.

ObsPy reads these too, but checks neither count nor peak and names no line, and it is an optional install.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from shaketable.records.providers.blocks import first_filled, read_data
from shaketable.records.trace import Trace, Unit, at_line, check_peak, names_vertical

_HEADER_LINES = 17
_DECIMAL = r"(\d{1,15}(?:\.\d{1,15})?)"
_KIKNET = {
    "1": "N-S borehole",
    "2": "E-W borehole",
    "3": "U-D borehole",
    "4": "N-S surface",
    "5": "E-W surface",
    "6": "U-D surface",
}


def matches(lines: Sequence[str]) -> bool:
    start = first_filled(lines)
    begins = lines[start].startswith("Origin Time") and "".join(lines[start + 1 : start + 2]).startswith("Lat.")
    return begins and not any(line.startswith("Sampling Rate") for line in lines[:40])  # India's PESMOS, a plain table


def read(lines: Sequence[str]) -> list[Trace]:
    return [_channel(lines, start) for start, line in enumerate(lines) if line.startswith("Origin Time")]


def _channel(lines: Sequence[str], start: int) -> Trace:
    def field(place: int, name: str, pattern: str) -> re.Match[str]:
        index = start + place
        match = re.match(re.escape(name) + r"\s*" + pattern, lines[index]) if index < len(lines) else None
        if match is None:
            raise at_line(min(index + 1, len(lines)), f"the K-NET header has no readable '{name}' here.")
        return match

    rate_hz = float(field(10, "Sampling Freq(Hz)", _DECIMAL)[1])
    count = round(rate_hz * float(field(11, "Duration Time(s)", _DECIMAL)[1]))
    direction = field(12, "Dir.", r"(\S+)")[1]
    scale = field(13, "Scale Factor", rf"{_DECIMAL}\(gal\)/([1-9]\d{{0,15}})")
    peak_gal = float(field(14, "Max. Acc. (gal)", _DECIMAL)[1])
    counts, _ = read_data(lines, start + _HEADER_LINES, count, None, start + 11)
    values_gal = (counts - counts.mean()) * float(scale[1]) / float(scale[2])
    notes = (
        *check_peak(values_gal, peak_gal, start + 15, 0.001),
        "Counts were scaled by the header's factor, and their mean was removed.",
    )
    label = _KIKNET.get(direction, direction)
    unit = Unit("acceleration", 0.01, "cm/s2")
    event = lines[start].removeprefix("Origin Time").strip()[:16]
    station = lines[start + 5].removeprefix("Station Code")
    trace = Trace(values_gal, unit, 1 / rate_hz, "knet", label, names_vertical(label), notes)
    return replace(trace, second_choice="borehole" in label, event=event, station=station)
