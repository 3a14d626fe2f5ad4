"""What the lines above a table say of its data: the unit, the time step, the count, the direction."""

import re
from collections.abc import Iterable, Sequence

from shaketable.records.providers.blocks import NUMBER, number
from shaketable.records.tables.headings import TIMES_S, is_foreign_unit, parse_unit, plain_words
from shaketable.records.trace import Unit, at_line, names_vertical

_UNIT = re.compile(
    r"(?:(?:\b|amplitude)(?:units?|unite|unita|unidad(?:es)?|einheit)\b(?: of| are| is| in)?"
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
_COUNT = re.compile(
    r"(?:\bnpts|(?:number|no\.?|num\.?)(?: of)? (?:data )?(?:points|samples|data)|sample_count)[ \t:=]+(\d{1,20})\b"
)
_SCALE = re.compile(rf"(?:scale|scaling|calibration|conversion|multiplying)[ _]factor[\s:=,;]+({NUMBER})")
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
        plain = re.sub(r"(?<=\d),(?=\d)", ".", _plain(line))
        match = _STEP.search(plain) or _RATE.search(plain)
        if match and (found := number(match[2])):
            word = match[1] or match[3]
            is_rate = match.re is _RATE and word not in TIMES_S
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


def scale_notes(titles: Sequence[str]) -> list[str]:
    """Some programs mean a factor that they have applied, and some one that the reader must multiply or divide by."""
    return [
        f"Line {index + 1} gives a factor of {match[1]}, which was not applied. Check that the peak is what you expect."
        for index, line in enumerate(titles)
        if (match := _SCALE.search(_plain(line))) and number(match[1]) != 1
    ]


def _plain(line: str) -> str:
    return " ".join(plain_words(line[:300]).split())
