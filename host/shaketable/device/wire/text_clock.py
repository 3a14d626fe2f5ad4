"""Gives each line from a sketch its place in time. No I/O."""

import statistics
from itertools import pairwise
from typing import NamedTuple

from shaketable.core.errors import InputError, RigError
from shaketable.core.units import TIME_COLUMNS
from shaketable.device.terms import SKETCH_COLUMNS
from shaketable.device.wire.text_lines import SLOWEST_HZ, SPEED_UP, PrintedLine

_MODULI = sorted([2.0**bits for bits in (8, 10, 12, 15, 16, 24, 31, 32)] + [10.0**digits for digits in range(2, 10)])
_LEARN_LINES = 40
_LEARN_S = 1.0
_LEARN_READS = 5
_PAUSE_S = 3.0
_RATES_HZ = (SLOWEST_HZ, 5000.0)
_LONGEST_GAP_S = 5.0


class Placed(NamedTuple):
    """A line's numbers, with its place in time."""

    place: int  # counts lost samples too
    time_s: float  # on the sketch's clock, or 0 if it prints none
    values: tuple[float, ...]


class _Slope:
    """A running least-squares line."""

    def __init__(self) -> None:
        self._count = self._x = self._y = self._xx = self._xy = 0.0

    def add(self, x: float, y: float) -> None:
        self._count += 1
        dx = x - self._x
        self._x += dx / self._count
        self._y += (y - self._y) / self._count
        self._xx += dx * (x - self._x)
        self._xy += dx * (y - self._y)

    @property
    def inverse(self) -> float:
        return self._xx / self._xy if self._xy > 0 else float("inf")


class TextClock:
    """Numbers a sketch's lines and measures their rate.

    ``clock`` is the name of the column of time or of a counter, and ``column`` its place; or both are None.
    """

    def __init__(self, clock: str | None, column: int | None) -> None:
        self.timed = clock in TIME_COLUMNS
        self.ready = False
        self._clock = clock
        self._column = column
        self._unit_s = TIME_COLUMNS.get(clock or "", 0.0)
        self._early: list[PrintedLine] = []
        self._newest = (0, float("inf"))  # the place and arrival of the latest line
        self._step = 1.0  # of the column, from one sample to the next
        self._place = -1
        self._elapsed = 0.0
        self._last: float | None = None
        self._unconfirmed: list[PrintedLine] = []
        self._by_device = _Slope()
        self._by_host = _Slope()

    @property
    def rate_hz(self) -> float:
        """Measured, never the one that the sketch claims."""
        return (self._by_device if self.timed else self._by_host).inverse

    @property
    def host_rate_hz(self) -> float:
        """The rate by this computer's clock."""
        return self._by_host.inverse

    def feed(self, lines: list[PrintedLine]) -> list[Placed]:
        """Nothing comes out until the rate is known, and then all that has waited."""
        if self.ready:
            return [placed for line in lines for placed in self._take(line)]
        for line in lines:
            if self._early and line.arrived_s - self._early[-1].arrived_s > _PAUSE_S:
                self._early = []  # a sketch may print a little, and then calibrate
            self._early.append(line)
        good = [line for line in self._early if line.values]
        if len(good) < _LEARN_LINES:
            return []
        arrivals_s = sorted({line.arrived_s for line in good})
        if not self.timed and (len(arrivals_s) < _LEARN_READS or arrivals_s[-1] - arrivals_s[0] < _LEARN_S):
            return []
        if self._column is not None:
            self._learn_step([line.values[self._column] for line in good if line.values])
        self.ready = True
        placed = self.feed(self._early[self._early.index(good[0]) :])
        self._early = []
        if not _RATES_HZ[0] <= self.rate_hz <= _RATES_HZ[1]:
            raise InputError(
                f"these lines give {self.rate_hz:.3g} samples a second; {_RATES_HZ[0]:g} to {_RATES_HZ[1]:g} will do.",
                f"Check the unit of the time column ({', '.join(TIME_COLUMNS)}). {SPEED_UP}",
                place=SKETCH_COLUMNS,
            )
        return placed

    def _learn_step(self, stamps: list[float]) -> None:
        steps = [later - earlier for earlier, later in pairwise(stamps)]
        usual = statistics.median_low(steps)
        if usual <= 0:
            raise InputError(
                f'the column "{self._clock}" does not rise from line to line.',
                "Check the order of the columns, and print the time finely enough: micros() rather than millis().",
                place=SKETCH_COLUMNS,
            )
        self._step = statistics.fmean(step for step in steps if 0 < step < 1.6 * usual + (usual == 1 and self.timed))

    def _advance(self, earlier: float, later: float) -> float | None:
        """How far the column has moved, through a wrap if need be. None if no clock could have done that."""
        longest = _LONGEST_GAP_S / self._unit_s if self.timed else 1000 * self._step
        if later > earlier:
            return later - earlier if later - earlier <= longest else None
        modulus = next((m for m in _MODULI if m > earlier and m > earlier - later), 0.0)
        advance = later - earlier + modulus
        return advance if 0 < advance <= min(longest, modulus / 8) else None

    def _take(self, line: PrintedLine) -> list[Placed]:
        if self._column is None:
            self._place += line.worth
            return [self._placed(line)] if line.values else []
        if line.values is None:
            return []  # the next stamp tells how much was lost
        stamp = line.values[self._column]
        advance = self._step if self._last is None else self._advance(self._last, stamp)
        if advance is not None and advance < 1.6 * self._step:
            self._unconfirmed = []
            return [self._accept(line, advance)]
        # A garbled stamp looks like a gap, so a gap counts only when the lines after it agree.
        before = self._unconfirmed[-1].values if self._unconfirmed else None
        follows = before is not None and self._advance(before[self._column], stamp) is not None
        self._unconfirmed = [*self._unconfirmed, line] if follows else [line]
        if len(self._unconfirmed) < 2:
            return []
        lines = self._unconfirmed
        placed = []
        for suspect in lines:
            assert suspect.values is not None and self._last is not None
            if (advance := self._advance(self._last, suspect.values[self._column])) is not None:
                placed.append(self._accept(suspect, advance))
        if placed:
            self._unconfirmed = []
        elif len(lines) > 5:
            raise RigError("The sketch's clock jumped: its board may have been reset.", "Check its cable and power.")
        return placed

    def _accept(self, line: PrintedLine, advance: float) -> Placed:
        assert line.values is not None and self._column is not None
        if self._last is not None:
            self._elapsed += advance
        self._last = line.values[self._column]
        self._place += 1 if advance < 1.6 * self._step else round(advance / self._step)
        return self._placed(line)

    def _placed(self, line: PrintedLine) -> Placed:
        assert line.values is not None
        self._by_device.add(self._place, self._elapsed * self._unit_s)
        # Lines pile up while this computer is busy, so only the last of each read tells the time.
        place, arrived_s = self._newest
        if line.arrived_s > arrived_s:
            self._by_host.add(place, arrived_s)
        self._newest = (self._place, line.arrived_s)
        return Placed(self._place, self._elapsed * self._unit_s, line.values)
