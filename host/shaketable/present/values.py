"""The types that every result is made of: numbers, estimates, tables, verdicts and pictures."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from shaketable.core.ranges import Range
from shaketable.present.charts import Chart

NOT_MEASURED = "–"


def fixed(value: float, decimals: int = 2) -> str:
    """``value`` to so many decimal places, or a dash if it is not finite."""
    return f"{value:z.{decimals}f}" if math.isfinite(value) else NOT_MEASURED


@dataclass(frozen=True)
class Reading:
    """A number with the precision that it is shown to.

    Attributes:
        value: In the unit that its column's heading names.
        spec: A format specification, such as ".2f".
        suffix: What follows the digits, such as " %".
    """

    value: float
    spec: str = "z.2f"
    suffix: str = ""

    def __str__(self) -> str:
        if not math.isfinite(self.value):
            return NOT_MEASURED
        return f"{self.value:{self.spec}}{self.suffix}"

    def words(self, unit: str = "") -> str:
        """With its unit, unless there is no number."""
        return f"{self} {unit}".strip() if math.isfinite(self.value) else NOT_MEASURED

    def times(self, factor: float) -> Self:
        """In another unit."""
        return replace(self, value=factor * self.value)


@dataclass(frozen=True)
class Estimate:
    """A value with its 95 % interval.

    It is shown to the second figure of the uncertainty, with five figures at most, and the
    uncertainty never reads as zero.

    Attributes:
        value: In the unit that its column's heading names.
        ci95: The interval's half-width, in the same unit.
        signed: Whether a positive value is shown with its sign, as a change is.
    """

    value: float
    ci95: float
    signed: bool = False

    def __str__(self) -> str:
        if not math.isfinite(self.value):
            return NOT_MEASURED
        sign = "+" if self.signed else ""
        if not math.isfinite(self.ci95):
            return f"{self.value:{sign}.3g} ± ?"
        resolution = max(self.ci95, 1e-3 * abs(self.value), 1e-5)
        decimals = max(1 - math.floor(math.log10(resolution)), 0)
        ci95 = max(self.ci95, 10**-decimals)
        return f"{self.value:{sign}z.{decimals}f} ± {ci95:.{decimals}f}"


Cell = str | Reading | Estimate | Range


@dataclass(frozen=True)
class ResultTable:
    """A table to read. A front end draws each cell as ``str(cell)``.

    Attributes:
        headings: One for each column, with its unit. Empty for a table of labels and words.
        rows: The first cell of each is its label.
        title: What the table is of, or "".
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""

    @property
    def texts(self) -> list[list[str]]:
        """Every cell as it is shown."""
        return [[str(cell) for cell in row] for row in self.rows]

    def only(self, *headings: str) -> Self:
        """The labels and the named columns, for a place with little room."""
        kept = [0, *(self.headings.index(heading) for heading in headings)]
        return replace(
            self,
            headings=[self.headings[i] for i in kept],
            rows=[[row[i] for i in kept] for row in self.rows],
        )


@dataclass(frozen=True)
class Sheet:
    """A result as a terminal and a notebook show it.

    Attributes:
        tables: In order.
        notes: The sentences that go under them. Those that are empty are not shown.
        warnings: What to know before trusting the rest.
        title: What it is all of, or "" where the tables say so.
    """

    tables: Sequence[ResultTable]
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    title: str = ""


@dataclass(frozen=True)
class Verdict:
    """A judgement of a result.

    Attributes:
        kind: Which judgement it is, as a word that a program can test.
        text: The same for a person, or "" where there is nothing to say. It may be a ``Message``.
        headline: The same in a few words, to be read from across a room, or "".
    """

    kind: str
    text: str = ""
    headline: str = ""


@dataclass(frozen=True, eq=False)
class Picture:
    """A figure that has been drawn.

    Attributes:
        caption: What it shows, in a sentence or two.
        png: The contents of a PNG file.
        chart: What was drawn, as data.
    """

    caption: str
    png: bytes
    chart: Chart = field(compare=False, repr=False)

    @property
    def uri(self) -> str:
        """The picture as an address that holds it, for a page that stands alone."""
        return f"data:image/png;base64,{base64.b64encode(self.png).decode('ascii')}"
