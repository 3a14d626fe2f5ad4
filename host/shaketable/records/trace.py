"""What every reader hands back, and the checks and errors that they share."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError

Quantity = Literal["acceleration", "velocity", "displacement", "time", "other"]

MAX_SAMPLES = 20_000_000  # a channel; more than five hours at 1 kHz
DOWNLOAD_AGAIN = "Download the record again, and do not edit it."

_VERTICAL = re.compile(
    r"(?<![a-z0-9])(up|dwn|down|dn|u[-_ ]?d\d?|v|ver|vert|vrt|verti[ck]a\w*|z"
    r"|[bhe][hnlg]z|acc(el)?z|(a|gf?)z)(?![a-z0-9])|上下|垂直|竖向|вертик"
)


class NotAMotion(InputError):
    """A provider's file that is sound but of no use here, such as spectra. In an archive it is passed over."""


@dataclass(frozen=True)
class Unit:
    quantity: Quantity
    to_si: float
    name: str

    def equals(self, other: "Unit") -> bool:
        return self.quantity == other.quantity and math.isclose(self.to_si, other.to_si)


@dataclass(frozen=True)
class Trace:
    """One channel as the file has it. A unit or step of None is one that the file does not state."""

    values: Array
    unit: Unit | None
    dt_s: float | None
    format: str
    label: str = ""
    vertical: bool = False
    notes: tuple[str, ...] = ()
    dt_stated: bool = True  # false for a time column with no unit, which the user may overrule
    by_trapezoids: bool = False  # a velocity or displacement that was integrated by the trapezoidal rule
    raw: bool = False  # not corrected by the provider
    second_choice: bool = False  # such as a borehole's sensor, or an axis of a phone that was not shaken
    fault: InputError | None = None  # raised only if this channel is the one chosen
    event: str = ""
    station: str = ""
    member: str = ""  # its file in an archive
    dt_estimated: bool = False  # from stamps that tell when samples arrived
    declared: bool = True  # false if nothing says what quantity it is

    @property
    def full_label(self) -> str:
        return f"{self.member} {self.label}".strip()


def at_line(number: int, problem: str, cure: str = DOWNLOAD_AGAIN) -> InputError:
    """An error at a line, counted from 1. ``naming`` adds the file."""
    return InputError(problem, cure, place=f"line {number}")


def shown(text: str) -> str:
    """A piece of a user's file, short and harmless enough to print."""
    text = text.strip()
    return "'" + "".join(c if c.isprintable() else "?" for c in text[:40]) + ("...'" if len(text) > 40 else "'")


@contextmanager
def naming(file: str | Path) -> Iterator[None]:
    """Put the file's name on the errors of readers, which see only its contents."""
    try:
        yield
    except InputError as error:
        if error.file is None:
            error.file = file
            error.args = (error.problem, error.cure, file, error.place)
        raise


def names_vertical(label: str) -> bool:
    return _VERTICAL.search(label.lower()) is not None


def check_peak(values: Array, stated: float | None, line: int, rounding: float = 0.0) -> tuple[str, ...]:
    """Compare the data with its header's peak: a note if they differ a little, an error if they cannot both be right.

    Some providers take the peak before they resample, so a few per cent is no sign of damage.
    """
    if not stated:
        return ()
    found = float(np.abs(values).max())
    excess = abs(found - abs(stated)) - rounding
    words = f"the header gives a peak of {abs(stated):g}, but the data's peak is {found:g}."
    if excess > 0.05 * abs(stated):
        raise at_line(line, words)
    return (f"In line {line}, {words}",) if excess > 0.005 * abs(stated) else ()
