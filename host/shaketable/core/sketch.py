"""What users' own sketches print, from a port or saved in a file: the layout of a sample, and the samples."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

_DIGITS = r"(?:\d+(?:{0}\d*)?|{0}\d+)(?:[eE][-+]?\d+)?"
_FREE = rf"(?<![A-Za-z_0-9.])[-+]?{_DIGITS}"
# A number touches its label in "X-3", "ax0.04" and "X512 Y498", but "a1:" and "MPU6050" are names.
_TOUCHING = (
    rf"(?<=[A-Za-z])(?:[-+]{_DIGITS}|\d+{{0}}\d+)"
    r"|(?:(?<=(?<![A-Za-z])[XYZTxyzt])|(?<=(?<![A-Za-z])[AaGg][XYZxyz]))\d+(?=[\s,;|]*(?:[A-Za-z]|$))"
)
# The digits of "m/s^2" and "Sensor 1:" belong to the words.
_IN_WORDS = r"(?i:s(?:ec)?(?:\^|\*\*|\^?-)2\b|(?:sensor|floor|level|storey|imu|mpu|channel|ch) #?\d\d?(?=\s*[:=a-z]))"

NUMBER_STYLES = tuple(
    re.compile(f"{in_words}({_TOUCHING}|{_FREE})".format(mark))
    for in_words in (f"{_IN_WORDS}|", "")  # a rig file may count those digits among its columns
    for mark in (r"\.", ",")
)

_UNIT = re.compile(
    r"\s*(m?g|[cm]?m/s(?:ec)?(?:\^?2|²|/s)?|ms\^?-2|(?:[a-z]+|°)/s(?:ec)?|dps|deg(?:rees)? ?[CF]?|°[CF]?|m?V|[mu]?s|uT)"
    r"(?![\w/^]|\s*[:=])",
    re.I,
)
_AXIS = re.compile(r"(?:(?<![A-Za-z])[xyzXYZ]|(?<=[a-z])[XYZ]|(?<=\b[AaGg])[xyz])$")
_LONGEST_CYCLE = 32  # lines


def numbers_of(style: re.Pattern[str], text: str) -> list[str]:
    return [number for number in style.findall(text) if number]


def shape_of(style: re.Pattern[str], text: str) -> str:
    """A line without its numbers and spaces."""
    return "".join("\0".join(_gaps(style, text)).split())


@dataclass(frozen=True)
class SampleLine:
    """One of the lines that a sketch prints for every sample."""

    example: str
    shape: str
    headings: tuple[str, ...]  # for each number, its label and unit: "Acceleration X (m/s^2)"
    decimals: tuple[int | None, ...]  # for each number, if that is fixed


@dataclass(frozen=True)
class SampleLayout:
    """The lines of one sample. Without a blank line between samples, ``start_known`` is false."""

    style: re.Pattern[str]
    lines: tuple[SampleLine, ...]
    start_known: bool
    idle: frozenset[str] = frozenset()  # the shapes of lines that come with every sample and say nothing

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(heading for line in self.lines for heading in line.headings)

    def begun_at(self, index: int) -> "SampleLayout":
        """The same cycle from another line, with any titles and blank lines that come before it."""
        while not self.lines[index - 1].headings:
            index -= 1
        return replace(self, lines=self.lines[index:] + self.lines[:index])


def find_layout(texts: Sequence[str], style: re.Pattern[str], repeats: int) -> SampleLayout | None:
    """The layout that these lines repeat at least ``repeats`` times, banners and torn lines aside."""
    if style in NUMBER_STYLES[1::2] and sum(bool(re.search(r"\d\.\d", text)) for text in texts) > len(texts) / 10:
        return None  # the decimal mark is no comma
    shapes = [shape_of(style, text) for text in texts]
    counts = Counter(shapes)
    most = max((count for shape, count in counts.items() if "\0" in shape), default=0)
    usual = [index for index, shape in enumerate(shapes) if counts[shape] >= max(3, most / 5)]
    if most < repeats or 4 * len(usual) < len(texts):
        return None
    if len({shapes[index] for index in usual} - {""}) == 1 and not _has_blank_rhythm([shapes[i] for i in usual]):
        usual = [index for index in usual if shapes[index]]
    sequence = [shapes[index] for index in usual]
    period = next((n for n in range(1, _LONGEST_CYCLE + 1) if _repeats(sequence, n)), 0)
    if not period or len(sequence) < repeats * period:
        return None
    windows = [tuple(sequence[i : i + period]) for i in range(len(sequence) - period + 1)]
    cycle = Counter(windows).most_common(1)[0][0]
    if "\0" not in "".join(cycle):
        return None
    starts = [i for i, window in enumerate(windows) if window == cycle]
    examples = [[texts[usual[start + place]] for start in starts] for place in range(period)]
    # A label may carry on from the lines before, so the cycle is read twice.
    headings = _headings([_gaps(style, own[0]) for own in examples] * 2)[period:]
    lines = tuple(
        SampleLine(own[0], shape, tuple(labels), _fixed_decimals([numbers_of(style, text) for text in own]))
        for own, shape, labels in zip(examples, cycle, headings, strict=True)
    )
    return _begun(SampleLayout(style, lines, start_known=True))


def _has_blank_rhythm(shapes: list[str]) -> bool:
    """Whether blank lines part the other lines into equal groups of a few."""
    sizes = Counter(len(group) for group in "".join("x" if shape else " " for shape in shapes).split())
    size, count = sizes.most_common(1)[0]
    return 1 < size <= 8 and count >= max(3, 0.8 * sizes.total())


def _repeats(sequence: list[str], period: int) -> bool:
    same = sum(first == second for first, second in zip(sequence, sequence[period:], strict=False))
    return same >= 0.85 * (len(sequence) - period) > 0


def _begun(layout: SampleLayout) -> SampleLayout:
    """The layout from its likeliest first line, without the lines that say nothing."""
    lines = layout.lines
    filled = [index for index, line in enumerate(lines) if line.headings]
    layout = replace(layout, idle=frozenset(line.shape for line in lines if line.shape and not line.headings))
    if len(filled) == 1:
        return replace(layout, lines=(lines[filled[0]],))
    rules = [not re.search(r"[\w\0]", line.shape) for line in lines]  # blank, or a row of dashes
    after_rule = [index for index in range(len(lines)) if rules[index - 1] and not rules[index]]

    def lateness(index: int) -> tuple[bool | str, ...]:
        heading = lines[index].headings[0].lower()
        marks = r"^(t|ms|millis|micros)\b|time", r"table|base|ground", r"acc|m/s|\ba ?x"
        return *(not re.search(mark, heading) for mark in marks), heading

    start = after_rule[0] if len(after_rule) == 1 else min(filled, key=lateness)
    layout = replace(layout.begun_at(start), start_known=len(after_rule) == 1)
    if len({lines[index].shape for index in filled}) < len(filled):
        return replace(layout, idle=frozenset())  # only the lines with no numbers tell the others apart
    return replace(layout, lines=tuple(line for line in layout.lines if line.headings))


def _gaps(style: re.Pattern[str], text: str) -> list[str]:
    """The text before, between and after the numbers of a line."""
    ends = [end for match in style.finditer(text) if match[1] for end in match.span(1)]
    return [text[start:stop] for start, stop in zip([0, *ends[1::2]], [*ends[0::2], len(text)], strict=True)]


def _headings(lines: list[list[str]]) -> list[list[str]]:
    """A heading for each number, from the gaps of each line. A later axis takes the name of the first."""
    result = []
    name = ""
    for gaps in lines:
        units = [_UNIT.match(gap) for gap in gaps[1:]]
        texts = [gaps[0], *(gap[unit.end() :] if unit else gap for gap, unit in zip(gaps[1:], units, strict=True))]
        labels = [" ".join(re.sub(r"[:=,;|>\"{}]", " ", text).split()).strip("- ") for text in texts]
        labels = [label.lstrip("] ").rstrip("[ ") for label in labels]
        labels = [label if re.search(r"[^\W\d]", label) else "" for label in labels]
        if len(gaps) == 1:
            name = labels[0] or name
        headings = []
        for label in _spread(labels[:-1]):
            if axis := _AXIS.search(label):
                own = label[: axis.start()].strip()
                if own and (axis[0] in "xX" or not name.endswith(f" {own}")):  # "Roof ax: 1 ay: 2" is one sensor
                    name = own
                label = f"{name} {axis[0]}".strip()
            else:
                name = ""
            headings.append(label)
        result.append(_with_units(headings, [unit[1] if unit else "" for unit in units]))
    return result


def _spread(labels: list[str]) -> list[str]:
    """Labels for the numbers that share one, as in "Accel: 1, 2, 3" and I2Cdevlib's "a/g:"."""
    if len(labels) >= 6 and labels[0].startswith("a/g") and not any(labels[1:]):
        return [f"{name} {axis}" for name in ("accel", "gyro") for axis in "xyz"] + labels[6:]
    spread = list(labels)
    for first, label in enumerate(labels):
        following = [bool(other) for other in [*labels[first + 1 :], "end"]]
        if label and following.index(True) == 2 and not re.fullmatch(r"(?i)t|time.*|millis|ms", label):
            name = re.sub(r"(?i)\(?\bx[ /]?y[ /]?z\b\)?", "", label)
            spread[first : first + 3] = [f"{name} {axis}" for axis in "xyz"]
    return spread


def _with_units(headings: list[str], units: list[str]) -> list[str]:
    """A unit after the last of a sensor's axes holds for the others too."""
    for index in range(len(headings) - 1, 0, -1):
        own, before = headings[index], headings[index - 1]
        next_axis = bool(_AXIS.search(own)) and own[:-1] == before[:-1] and before[-1:] < own[-1:]
        if next_axis or (len(headings) == 3 and not any(headings)):
            units[index - 1] = units[index - 1] or units[index]
    return [f"{heading} ({unit})".strip() if unit else heading for heading, unit in zip(headings, units, strict=True)]


def _decimals(number: str) -> int:
    return len(re.split(r"[.,]", number + ".")[1])


def _fixed_decimals(rows: list[list[str]]) -> tuple[int | None, ...]:
    """Arduino prints a fixed number of decimals, so a number with fewer has lost a digit.

    Only a trailing zero shows that the sketch does not trim them.
    """
    fixed = []
    for numbers in zip(*rows, strict=True):
        places = _decimals(numbers[0])
        same = all(_decimals(number) == places for number in numbers)
        fixed.append(places if same and places > 1 and any(number.endswith("0") for number in numbers) else None)
    return tuple(fixed)


def _usual_form(style: re.Pattern[str], line: SampleLine) -> re.Pattern[str]:
    """The example with other plain numbers in it. Most lines are so, and this reads them far sooner than ``style``."""
    mark = "," if style in NUMBER_STYLES[1::2] else r"\."
    pattern, *gaps = (r"\s+".join(map(re.escape, re.split(r"\s+", gap))) for gap in _gaps(style, line.example))
    for places, gap in zip(line.decimals, gaps, strict=True):
        fraction = rf"{mark}\d{{{places}}}" if places else rf"(?:{mark}\d+)?"
        pattern += rf"(?<![\d.])(-?\d{{1,20}}{fraction}){gap}"
    return re.compile(pattern)


class PrintedSample(NamedTuple):
    """A sample's numbers, or None for as many as ``worth`` samples that were torn."""

    values: tuple[float, ...] | None
    worth: int = 1


class SampleParser:
    """Puts lines together into samples. Whatever does not fit the layout is a message, or torn."""

    def __init__(self, layout: SampleLayout) -> None:
        self._layout = layout
        self._words = " ".join(line.shape for line in layout.lines)
        self._place = next(index for index, line in enumerate(layout.lines) if line.shape)
        self._values: list[float] = []
        self._in_step = False  # since a sample began; what is torn before that is counted already
        shapes = [line.shape for line in layout.lines]
        self._opening = shapes[self._place] if shapes.count(shapes[self._place]) == 1 else None
        self._usual = [_usual_form(layout.style, line) for line in layout.lines]

    def push(self, text: str) -> PrintedSample | None:
        """The sample that this line completes or spoils, if any."""
        if usual := self._usual[self._place].fullmatch(text):
            return self._take(usual.groups())
        lines = self._layout.lines
        numbers = numbers_of(self._layout.style, text)
        shape = shape_of(self._layout.style, text)
        if shape in self._layout.idle:
            return None
        if self._is_due(shape, numbers):
            return self._take(numbers)
        words = set(re.findall(r"[A-Za-z]{3,}", text)) - {"nan", "inf", "ovf"}
        if any(word not in self._words for word in words) or not (shape or (self._values and not lines[0].shape)):
            return None  # a message, or a stray blank line
        if len(lines) == 1:
            return PrintedSample(None, max(1, round(len(numbers) / len(lines[0].headings)))) if self._in_step else None
        lost = PrintedSample(None) if self._in_step else None
        self._restart(in_step=False)
        if self._is_due(shape, numbers):
            self._take(numbers)
        return lost

    def _is_due(self, shape: str, numbers: list[str]) -> bool:
        """Whether a line is the next of the sample, and is whole."""
        due = self._layout.lines[self._place]
        if shape != due.shape or len(numbers) != len(due.decimals):
            return False
        whole = all(fixed in (None, _decimals(number)) for fixed, number in zip(due.decimals, numbers, strict=True))
        return whole and all(abs(float(number.replace(",", "."))) < 1e30 for number in numbers)

    def _take(self, numbers: Sequence[str]) -> PrintedSample | None:
        """Add the line that is due, and give the sample if that completes it."""
        self._in_step |= self._layout.lines[self._place].shape == self._opening
        self._values += [float(number.replace(",", ".")) for number in numbers]
        self._place += 1
        if self._place < len(self._layout.lines):
            return None
        sample = PrintedSample(tuple(self._values))
        self._restart(in_step=True)
        return sample

    def _restart(self, in_step: bool) -> None:
        self._place = 0
        self._values = []
        self._in_step = in_step
