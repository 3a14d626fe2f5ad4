"""The kinds of motion and their options: what make_motion accepts and what the window offers."""

import math
import os
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from shaketable.core import terms
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Parameter, joined, option
from shaketable.core.units import ACCELERATION_UNITS


def _between(value: Any, low: float, high: float) -> bool:
    return bool(low <= value <= high)


@dataclass(frozen=True)
class MotionOption:
    """One keyword of make_motion. A default of None means that it may be left out.

    ``allowed`` is what is accepted; ``slider`` is the part of that which suits a classroom table.
    """

    parameter: Parameter
    unit: str = ""
    default: float | str | None = None
    allowed: tuple[float, float] = (0, 0)
    slider: tuple[float, float] | None = None
    whole: bool = False
    choices: tuple[str, ...] = ()
    is_text: bool = False

    @property
    def name(self) -> str:
        """The keyword."""
        return self.parameter.python

    @property
    def flag(self) -> str:
        return self.parameter.terminal

    @property
    def label(self) -> str:
        """The name of its field in the window."""
        return self.parameter.window.strip("“”")

    def checked(self, value: Any) -> Any:
        """The value as a plain str, int or float, if it is allowed."""
        if self.choices:
            if value not in self.choices:
                cure = f"Give one of: {', '.join(self.choices)}."
                raise InputError(Message(self.parameter, f" is {value!r}."), cure)
            return value
        low, high = self.allowed
        if not (isinstance(value, Integral if self.whole else Real) and _between(value, low, high)):
            number = "a whole number" if self.whole else "a number"
            span = f"from {low:.10g} to {high:.10g} {self.unit}".rstrip()
            raise InputError(Message(self.parameter, f" is {value}."), f"Give {number} {span}.")
        return math.floor(value) if self.whole else float(value)


@dataclass(frozen=True)
class Kind:
    """A kind of motion, with the options that it takes."""

    name: str
    label: str
    summary: str
    options: tuple[MotionOption, ...]

    def takes(self, name: str) -> bool:
        return any(each.name == name for each in self.options)


_FREQUENCIES_HZ = (0.05, 80.0)  # 200 setpoints a second carry no more

SEED = MotionOption(option("seed", "--seed", "Variation"), "", 1, (0, 2**32 - 1), (0, 9999), whole=True)
PGA = MotionOption(terms.PGA, "g", None, (0.0001, 20), (0.01, 1))
DURATION = MotionOption(option("duration_s", "--duration", "Duration"), "s", None, (0.1, 3600), (5, 120))
FREQUENCY = MotionOption(option("frequency_hz", "--frequency", "Frequency"), "Hz", 2.0, _FREQUENCIES_HZ, (0.5, 15))
MAGNITUDE = MotionOption(option("magnitude", "--magnitude", "Magnitude"), "", None, (3, 9.5), (4, 8))
SOIL_PERIOD = MotionOption(option("soil_period_s", "--soil-period", "Soil period"), "s", 0.3, (0.05, 4), (0.1, 1))
LOW = MotionOption(option("low_hz", "--low", "Lowest"), "Hz", 1.0, _FREQUENCIES_HZ, (0.5, 15))
HIGH = MotionOption(option("high_hz", "--high", "Highest"), "Hz", 15.0, _FREQUENCIES_HZ, (0.5, 15))
SPACING = MotionOption(option("spacing", "--spacing", "Spacing"), default="linear", choices=("linear", "log"))
TONES = MotionOption(option("tones", "--tones", "Frequencies"), "", 9, (2, 200), (2, 30), whole=True)
START = MotionOption(option("start_s", "--start", "Start"), "s", None, (0, 86400), (0, 120))
CHANNEL = MotionOption(option("channel", "--channel", "Channel"), "", None, (1, 9999), (1, 12), whole=True)
COLUMNS = MotionOption(option("columns", "--columns", "Columns"), is_text=True)
MATCH = MotionOption(option("match", "--match", "Match to"), is_text=True)
DT = MotionOption(terms.TIME_STEP, "s", None, (1e-6, 1), (0.001, 0.05))
UNIT = MotionOption(terms.UNIT, choices=tuple(ACCELERATION_UNITS))


def _size(pga_g: float, duration_s: float) -> tuple[MotionOption, MotionOption]:
    return replace(PGA, default=pga_g), replace(DURATION, default=duration_s)


KINDS = {
    kind.name: kind
    for kind in (
        Kind("quake", "Earthquake", "Random shaking of a soil layer.", (*_size(0.3, 20), MAGNITUDE, SOIL_PERIOD, SEED)),
        Kind("sine", "Sine", "One steady frequency.", (FREQUENCY, *_size(0.05, 10))),
        Kind("sweep", "Sweep", "A frequency that rises without a break.", (LOW, HIGH, SPACING, *_size(0.05, 30))),
        Kind(
            "stepped",
            "Stepped sine",
            "One steady frequency after another.",
            (LOW, replace(HIGH, default=5.0), TONES, SPACING, *_size(0.05, 54)),
        ),
        Kind("pulse", "Pulse", "One lurch, as near a fault, and then stillness.", (FREQUENCY, *_size(0.3, 5))),
        Kind("noise", "Noise", "Every frequency of a band at once.", (LOW, HIGH, *_size(0.2, 30), SEED)),
    )
}
RECORD = Kind("file", "Record", "A recorded motion from a file.", (CHANNEL, COLUMNS, DT, UNIT, PGA, START, DURATION))
TUNED = Kind("tuned", "Tuned motion", "A target, and the drive that tuning found for it.", (PGA,))
ARRAY = Kind("array", "Array", "Accelerations that a program gives.", (DT, UNIT, PGA, START, DURATION))

_PARAMETERS = {each.name: each.parameter for kind in (*KINDS.values(), RECORD) for each in kind.options}


def kind_of(source: object) -> Kind:
    """The kind that a MOTION argument names. Any text but a kind's name is a file, and what is no text is an array."""
    if not isinstance(source, str | os.PathLike):
        return ARRAY
    if isinstance(source, str) and source in KINDS:
        return KINDS[source]
    return TUNED if str(source).lower().endswith(".npz") else RECORD


def checked_options(kind: Kind, given: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, validated. One that the kind has no use for is an error."""
    own = {each.name: each for each in kind.options}
    given = {name: value for name, value in given.items() if value is not None}
    for name in given:
        if name not in own:
            problem = Message(_PARAMETERS[name], f" does not apply to {_in_a_sentence(kind)}.")
            choices = joined(", ", (each.parameter for each in kind.options))
            raise InputError(problem, "Leave it out. The options here are " + choices + ".")
    checked = {}
    for name, value in given.items():
        # The readers check the columns, and know more spellings of a unit than the window offers.
        left_to_reader = kind is RECORD and name in (UNIT.name, COLUMNS.name)
        checked[name] = value if left_to_reader else own[name].checked(value)
    return checked


def _in_a_sentence(kind: Kind) -> str:
    if kind.name in KINDS:
        return f"the motion '{kind.name}'"
    return "an array" if kind is ARRAY else f"a {kind.label.lower()}"
