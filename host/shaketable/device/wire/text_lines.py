"""Lines of numbers from a user's own sketch. No I/O."""

import re
from collections import Counter
from typing import NamedTuple

SIMULATED_BANNER = "shaketable simulated sketch"
_LONGEST_LINE = 1000
_NUMBER = r"(?<![A-Za-z_0-9.])[-+]?(?:\d+(?:{0}\d*)?|{0}\d+)(?:[eE][-+]?\d+)?"
_PATTERNS = re.compile(_NUMBER.format(r"\.")), re.compile(_NUMBER.format(","))  # decimal points, decimal commas
_LEARN_FROM = 12


class PrintedLine(NamedTuple):
    """A sample's line, and when it came."""

    values: tuple[float, ...] | None  # None if it is torn
    arrived_s: float
    worth: int = 1  # the samples that it stands for


class LineReader:
    """Learns the look of a sample's line from the first few. Whatever looks otherwise is a banner, or torn."""

    def __init__(self, columns: int) -> None:
        self.simulated = False
        self.examples: list[str] = []  # the latest lines that were not samples
        self._columns = columns
        self._partial: bytes | None = None  # the stream may open in mid-line
        self._early: list[tuple[str, float]] = []
        self._pattern = _PATTERNS[0]
        self._shape: str | None = None
        self._decimals: list[int | None] = []

    def feed(self, data: bytes, now_s: float) -> list[PrintedLine]:
        """The samples' lines that these bytes complete."""
        *whole, partial = re.split(rb"[\r\n]+", (self._partial or b"") + data)
        if self._partial is None and not whole:
            return []
        texts = [raw.decode("utf-8", "replace").strip() for raw in whole[self._partial is None :]]
        self._partial = partial[:_LONGEST_LINE]
        self.simulated |= SIMULATED_BANNER in texts
        lines = [(text[:_LONGEST_LINE], now_s) for text in texts if text and text != SIMULATED_BANNER]
        if self._shape is None:
            self._early = (self._early + lines)[-10_000:]
            self.examples = [text for text, _ in self._early[-3:]]
            lines = self._learn() if lines else []
        return [line for text, arrived_s in lines if (line := self._parse(text, arrived_s))]

    def _look(self, pattern: re.Pattern[str], text: str) -> str:
        return "".join(pattern.sub("#", text).split())

    def _learn(self) -> list[tuple[str, float]]:
        """Once the look is known, the lines so far from the first sample on."""
        for pattern in _PATTERNS:
            texts = [text for text, _ in self._early[-200:] if len(pattern.findall(text)) == self._columns]
            shape, count = next(iter(Counter(self._look(pattern, text) for text in texts).most_common(1)), ("", 0))
            if count >= _LEARN_FROM and 4 * count >= len(self._early[-4 * _LEARN_FROM :]):
                self._pattern = pattern
                self._shape = shape
                rows = [pattern.findall(text) for text in texts if self._look(pattern, text) == shape]
                # Arduino prints a fixed number of decimals, so a number with fewer has lost a digit. Only a trailing
                # zero shows that the sketch does not trim them.
                self._decimals = [_fixed_decimals(column) for column in zip(*rows, strict=True)]
                first = next(i for i, (text, _) in enumerate(self._early) if self._look(pattern, text) == shape)
                lines = self._early[first:]
                self._early = []
                return lines
        return []

    def _parse(self, text: str, arrived_s: float) -> PrintedLine | None:
        numbers = self._pattern.findall(text)
        if len(numbers) == self._columns and self._look(self._pattern, text) == self._shape:
            values = tuple(float(number.replace(",", ".")) for number in numbers)
            whole = all(fixed in (None, _decimals(n)) for fixed, n in zip(self._decimals, numbers, strict=True))
            if whole and max(map(abs, values)) < 1e30:
                return PrintedLine(values, arrived_s)
        words = set(re.findall(r"[A-Za-z]{3,}", text)) - {"nan", "inf", "ovf"}
        if any(word not in (self._shape or "") for word in words):
            return None  # a message, not a sample
        return PrintedLine(None, arrived_s, max(1, round(len(numbers) / self._columns)))


def _decimals(number: str) -> int:
    return len(re.split(r"[.,]", number + ".")[1])


def _fixed_decimals(numbers: tuple[str, ...]) -> int | None:
    places = _decimals(numbers[0])
    same = all(_decimals(number) == places for number in numbers)
    return places if same and places > 1 and any(number.endswith("0") for number in numbers) else None
