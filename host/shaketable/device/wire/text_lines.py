"""Samples from the bytes that a user's own sketch prints, matched to the rig file's columns. No I/O."""

import importlib
import io
import re
import statistics
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.sketch import NUMBER_STYLES, SampleLayout, SampleParser, find_layout
from shaketable.core.units import CLOCK_COLUMNS, TIME_COLUMNS
from shaketable.device.terms import SKETCH_COLUMNS

SIMULATED_BANNER = "shaketable simulated sketch"
SLOWEST_HZ = 5.0
SPEED_UP = "Shorten the sketch's delay to 10 ms or less, and use Serial.begin(115200)."

_LONGEST_LINE = 1000
_LEARN_FROM = 12  # samples
_WINDOW = 480  # lines
_PREPARING = re.compile(r"calibrating|initiali[sz]ing|\bwait", re.I)


class PrintedLine(NamedTuple):
    """A sample, and when its last line came."""

    values: tuple[float, ...] | None  # None if it is torn
    arrived_s: float
    worth: int = 1  # the samples that it stands for


class _Match(NamedTuple):
    layout: SampleLayout
    picks: Sequence[int]  # the sample's number for each column


class LineReader:
    """Learns the layout of a sample from the first few. Whatever looks otherwise is a banner, or torn.

    Attributes:
        simulated: Whether the sketch says that it is simulated.
        note: How a sample of several lines is read, for the user; or "".
    """

    def __init__(self, columns: Sequence[str]) -> None:
        # The readers are slow to load. A bench with no sketch needs none, and a sketch's lines must not wait for them.
        importlib.import_module("shaketable.records.tables.headings")
        self.simulated = False
        self.note = ""
        self._columns = columns
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self._partial: str | None = None  # the stream may open in mid-line
        self._recent: list[tuple[str, float]] = []
        self._untried = 0  # lines since the last try at learning
        self._parser: SampleParser | None = None
        self._picks: Sequence[int] = ()

    def feed(self, data: bytes, now_s: float) -> list[PrintedLine]:
        """The samples that these bytes complete. Once the layout is known, all that have waited come too."""
        # A port's bytes may be cut anywhere, and Latin-1 has a character for each.
        *whole, partial = ((self._partial or "") + self._newlines.decode(data.decode("latin-1"))).split("\n")
        if self._partial is None and not whole:
            return []
        texts = [text.encode("latin-1").decode("utf-8", "replace").strip() for text in whole[self._partial is None :]]
        self._partial = partial[:_LONGEST_LINE]
        self.simulated |= SIMULATED_BANNER in texts
        lines = [(text[:_LONGEST_LINE], now_s) for text in texts if text != SIMULATED_BANNER]
        self._recent += lines
        if self._parser is None:
            self._untried += len(lines)
            if self._untried < min(len(self._recent), _WINDOW) / 4:  # learning costs too much for every line
                return []
            self._untried = 0
            if (match := self._match(_LEARN_FROM)) is None:
                del self._recent[:-10_000]
                return []
            self._adopt(match)
            lines = list(self._recent)
        del self._recent[:-_WINDOW]
        assert self._parser is not None
        return _samples(self._parser, self._picks, lines)

    def refusal(self) -> InputError | None:
        """Why the lines so far will never do; or None if the sketch may still be getting ready."""
        if match := self._match(repeats=4):
            samples = _samples(SampleParser(match.layout), match.picks, self._recent)
            steps_s = [later.arrived_s - earlier.arrived_s for earlier, later in pairwise(samples)]
            if not steps_s or (step_s := statistics.median(steps_s)) <= 1 / SLOWEST_HZ:
                return None
            return InputError(f"the sketch prints too slowly to show shaking: a sample every {step_s:.2g} s.", SPEED_UP)
        layout = find_layout(self._texts(), NUMBER_STYLES[0], _LEARN_FROM)
        if layout is None:
            return None
        count = len(layout.headings)
        examples = " and ".join(repr(line.example[:80]) for line in layout.lines if line.headings)
        cure = 'List every number in order ("skip" for one that is not wanted)'
        if len(layout.lines) > 1:
            cure += ", and print a blank line between samples. Or print one line for each sample"
        if count == len(self._columns):
            problem = Message("its lines do not fit ", SKETCH_COLUMNS, ", or do not show where a sample begins.")
        else:
            problem = Message(f"its lines do not hold the {len(self._columns)} numbers of ", SKETCH_COLUMNS, ".")
        return InputError(problem + f" A sample has {count}, and reads {examples}.", f"{cure}.")

    @property
    def last_line(self) -> str:
        """The latest line that is not blank, or ""."""
        return next((text for text, _ in reversed(self._recent) if text), "")

    def _texts(self) -> list[str]:
        return [text for text, _ in self._recent[-_WINDOW:] if not _PREPARING.search(text)]

    def _match(self, repeats: int) -> _Match | None:
        texts = self._texts()
        layouts = filter(None, (find_layout(texts, style, repeats) for style in NUMBER_STYLES))
        return next(filter(None, (_matched(layout, self._columns) for layout in layouts)), None)

    def _adopt(self, match: _Match) -> None:
        self._parser = SampleParser(match.layout)
        self._picks = match.picks
        if len(match.layout.lines) > 1:
            headings = (match.layout.headings[pick] or f"number {pick + 1}" for pick in match.picks)
            pairs = [
                f"{name} is '{text}'" for name, text in zip(self._columns, headings, strict=True) if name != "skip"
            ]
            self.note = f"The sketch prints several lines for each sample. Of their numbers, {', '.join(pairs)}."


def _samples(parser: SampleParser, picks: Sequence[int], lines: list[tuple[str, float]]) -> list[PrintedLine]:
    samples = []
    for text, arrived_s in lines:
        if sample := parser.push(text):
            values = sample.values and tuple(sample.values[pick] for pick in picks)
            samples.append(PrintedLine(values, arrived_s, sample.worth))
    return samples


def _matched(layout: SampleLayout, columns: Sequence[str]) -> _Match | None:
    """The columns name every number of a sample or, if it has several lines, those of its accelerations."""
    if len(layout.lines) == 1:
        return _Match(layout, range(len(columns))) if len(layout.headings) == len(columns) else None
    from shaketable.records.tables.headings import level_named, parse_heading

    def fits(column: str, text: str) -> bool:
        heading = parse_heading(text)
        if column in ("skip", *CLOCK_COLUMNS):
            return column not in TIME_COLUMNS or heading.quantity != "acceleration"
        level = level_named(heading.name)
        swapped = level is not None and (level == "table") != (column == "table")
        return heading.quantity not in ("other", "time") and not swapped

    if len(layout.headings) == len(columns):
        starts = [0] if layout.start_known else [i for i, line in enumerate(layout.lines) if line.headings]
        turns = [turn for turn in map(layout.begun_at, starts) if all(map(fits, columns, turn.headings))]
        # Names that differ only in a number or an axis are printed in order; of other names nobody can tell.
        readings = {
            tuple(
                re.sub(r"\d|\b[xyz]\b", "", text.lower())
                for text, c in zip(turn.headings, columns, strict=True)
                if c != "skip"
            )
            for turn in turns
        }
        return _Match(turns[0], range(len(columns))) if len(readings) == 1 else None
    quantities = [[parse_heading(text).quantity for text in line.headings] for line in layout.lines]
    for wanted in ("acceleration", None):
        kept = [wanted in own for own in quantities for _ in own]
        picks = [index for index, keep in enumerate(kept) if keep]
        if picks:
            whole = len(picks) == len(columns) and all(map(fits, columns, (layout.headings[i] for i in picks)))
            return _Match(layout, picks) if whole else None
    return None
