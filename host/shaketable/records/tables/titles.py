"""What the lines above a table say of its data: the unit, the time step, the count, the direction, the scale."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2
from shaketable.records.providers.blocks import NUMBER, number
from shaketable.records.tables.headings import TIMES_S, is_foreign_unit, parse_unit, plain_words
from shaketable.records.trace import Unit, at_line, names_vertical

_UNIT = re.compile(
    r"(?:field_unit(?::[^,]*,)?|^timeseries .*,"  # GeoCSV, and its forerunners SLIST and TSPAIR
    r"|(?:\b|amplitude)(?:units?|unite|unita|unidad(?:es)?|einheit)\b(?: of| are| is| in)?"
    r"|\b(?:acc|veloc|displ|gyro)\w*(?: \w+){0,2} in\b"
    r"|\bacc\w*(?= ?[(\[]))[\s:=,;(\[\"]*(?=([^\s,;()\[\]\"]+)(\s*[*x/]?\s*\d)?)"
)
_GAP = r"[\s:=,;\"]*(?:[(\[](\w+)[)\]])?[\s:=,;\"]*(?:of |is )?"
_VALUE = rf"({NUMBER})\s*([a-z]*)"
_STEP = re.compile(
    r"(?:\bdt|delta[ _]?t|δt|time[ _]?(?:step|interval|increment)|sampl\w+[ _](?:interval|period)|equal spacing"
    rf"|spaced intervals){_GAP}{_VALUE}"
)
_RATE = re.compile(
    rf"(?:\bfs|(?:sampl\w+|update|output)[ _]?(?:rate|freq[a-z]*)(?:_hz)?|sampled at|tasa de muestreo){_GAP}{_VALUE}"
)
# With a comma for its point: 2,048 or 50,000 could be either of two rates, where 200,000 is too fast for shaking.
_HZ_OR_KHZ = re.compile(r"[1-9]\d?\.\d{3}")
_COUNT = re.compile(
    r"(?:\bnpts|(?:number|no\.?|num\.?)(?: of)? (?:data )?(?:points|samples|data)|sample_count)[ \t:=]+(\d{1,20})\b"
)
_SCALE = re.compile(
    r"(?:(?:scal(?:e|ing)|calibration|conversion|multipl\w+)[ _]?factor|multiplier|(?:multiply|divide)[a-z ]* by)"
    rf"(?: applied| used| ?\([^)]*\))?{_GAP}({NUMBER})(?: ?/ ?({NUMBER}))?( ?(?:lsb|counts?) ?(?:/|per))?"
)
_OF_SOMETHING_ELSE = re.compile(r"(time|gyro|magnet|length|geometr|freq|mass|force)\w*[ _](scal|calib|conver|multipl)")
_ONE_G = (9.81, 981, 9810, 32.2, 386)  # factors that only turn g into another unit
_PEAK = re.compile(rf"\b(?:peak|max|pga)[^\d]{{0,30}}?({NUMBER})")
_DIRECTION = re.compile(r"\b(?:componente?|comp|channel|direction|orientation)\b[\s:=,;]+([^\s,;]+)")


def stated_unit(lines: Iterable[str]) -> Unit | None:
    """The unit of the data, if the lines name exactly one. A peak quoted in g does not count."""
    found: dict[tuple[str, float], Unit] = {}
    foreign = None
    for plain in map(_plain, lines):
        if re.search(r"\b(peak|max|pg[avd])", plain) and "unit" not in plain:
            continue
        for match in _UNIT.finditer(plain):
            unit = parse_unit(match[1])
            if unit and unit.quantity != "time" and not match[2]:
                found[unit.quantity, unit.to_si] = unit
            elif len(match[1]) > 1 and is_foreign_unit(match[1]):
                foreign = Unit("other", 1.0, match[1])
    return next(iter(found.values()), foreign) if len(found) < 2 else None


def stated_step_s(lines: Iterable[str]) -> float | None:
    """The time step, if the lines give one or a sampling rate, and agree but for rounding."""
    steps_s = []
    for line in lines:
        plain = _plain(line)
        match = _STEP.search(plain) or _RATE.search(plain)
        if match and (found := number(match[2])):
            word = match[1] or match[3]
            is_rate = match.re is _RATE and word not in TIMES_S
            if is_rate and word != "khz" and _HZ_OR_KHZ.fullmatch(match[2]) and match[2] not in line:
                return None
            steps_s.append(1 / (found * (1000 if word == "khz" else 1)) if is_rate else found * TIMES_S.get(word, 1.0))
    return steps_s[0] if steps_s and max(steps_s) < 1.05 * min(steps_s) else None


def states_vertical(lines: Iterable[str]) -> bool:
    return any(names_vertical(match[1]) for line in lines if (match := _DIRECTION.search(_plain(line))))


def stated_count(titles: Sequence[str]) -> tuple[int, int]:
    """The number of samples that a title announces, and its line; or zeros."""
    counts = ((int(match[1]), line) for line, title in enumerate(titles, 1) if (match := _COUNT.search(_plain(title))))
    return next(counts, (0, 0))


def check_count(titles: Sequence[str], found: int, last_line: int) -> None:
    """Refuse a table that is shorter than its title says. The count may or may not include a sample at time zero."""
    count, line = stated_count(titles)
    if found < count - 1:
        problem = f"the data ends after {found:,} of the {count:,} values that line {line} announces."
        raise at_line(
            last_line, problem, f"Download the record again. If you shortened it yourself, delete line {line}."
        )


def scaled(values: Array, titles: Sequence[str], units: Sequence[Unit | None]) -> tuple[Array, tuple[str, ...]]:
    """The values times a title's scale factor, and a note. A stated peak shows if it is a divisor, or is in already."""
    plains = [_plain(title) for title in titles]
    found = [(line, match) for line, plain in enumerate(plains, 1) if (match := _SCALE.search(plain))]
    found = [(line, match) for line, match in found if not _OF_SOMETHING_ELSE.search(match.string)]
    if not found or not values.size:
        return values, ()
    line, match = found[0]
    above, below = number(match[2]), number(match[3] or "1")
    if not above or not below or match[4] or len({other.groups() for _, other in found}) > 1:
        raise at_line(line, "its scale factor could be read in two ways.", "Apply it if need be, and delete it.")
    factor = below / above if "divi" in match.string else above / below
    in_g = all(unit and unit.to_si == G_M_S2 for unit in units)
    converts = in_g and np.isclose(factor, _ONE_G, rtol=0.005).any()
    if converts or re.search(r"(?<!not )(?<!be )\b(applied|already)", match.string):
        factor = 1.0
    peaks = [abs(number(peak[1]) or 0.0) for plain in plains if (peak := _PEAK.search(plain))]
    fits = (f for f in (factor, 1.0, 1 / factor) if np.isclose(np.nanmax(abs(f * values)), peaks, rtol=0.05).any())
    factor = next(fits, factor)
    return factor * values, (f"Line {line} gives a scale factor, so the values were multiplied by {factor:g}.",)


def _plain(line: str) -> str:
    return re.sub(r"(?<=\d),(?=\d)", ".", " ".join(plain_words(line[:300]).split()))
