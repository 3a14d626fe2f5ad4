"""The kinds of motion and their options: what make_motion accepts and what the window offers."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from shaketable.core.errors import InputError
from shaketable.core.units import ACCELERATION_UNITS


def _between(value: Any, low: float, high: float) -> bool:
    return bool(low <= value <= high)


@dataclass(frozen=True)
class Option:
    """One keyword of make_motion. A default of None means that it may be left out.

    ``allowed`` is what is accepted; ``slider`` is the part of that which suits a classroom table.
    """

    name: str
    flag: str
    label: str
    unit: str = ""
    default: float | str | None = None
    allowed: tuple[float, float] = (0, 0)
    slider: tuple[float, float] | None = None
    whole: bool = False
    choices: tuple[str, ...] = ()

    def checked(self, value: Any) -> Any:
        """The value as a plain str, int or float, if it is allowed."""
        if self.choices:
            if value not in self.choices:
                raise InputError(f"{self.flag} is {value!r}.", f"Give one of: {', '.join(self.choices)}.")
            return value
        low, high = self.allowed
        if not (isinstance(value, Integral if self.whole else Real) and _between(value, low, high)):
            number = "a whole number" if self.whole else "a number"
            span = f"from {low:.10g} to {high:.10g} {self.unit}".rstrip()
            raise InputError(f"{self.flag} is {value}.", f"Give {number} {span}.")
        return math.floor(value) if self.whole else float(value)


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    summary: str
    options: tuple[Option, ...]

    def takes(self, name: str) -> bool:
        return any(option.name == name for option in self.options)


_FREQUENCIES_HZ = (0.05, 80.0)  # 200 setpoints a second carry no more

SEED = Option("seed", "--seed", "Seed", "", 1, (0, 2**32 - 1), (0, 9999), whole=True)
PGA = Option("pga_g", "--pga", "Peak acceleration", "g", None, (0.0001, 20), (0.01, 1))
DURATION = Option("duration_s", "--duration", "Duration", "s", None, (0.1, 3600), (5, 120))
FREQUENCY = Option("frequency_hz", "--frequency", "Frequency", "Hz", 2.0, _FREQUENCIES_HZ, (0.5, 15))
MAGNITUDE = Option("magnitude", "--magnitude", "Magnitude", "", None, (3, 9.5), (4, 8))
SOIL_PERIOD = Option("soil_period_s", "--soil-period", "Soil period", "s", 0.3, (0.05, 4), (0.1, 1))
LOW = Option("low_hz", "--low", "Lowest frequency", "Hz", 1.0, _FREQUENCIES_HZ, (0.5, 15))
HIGH = Option("high_hz", "--high", "Highest frequency", "Hz", 15.0, _FREQUENCIES_HZ, (0.5, 15))
SPACING = Option("spacing", "--spacing", "Spacing", default="linear", choices=("linear", "log"))
TONES = Option("tones", "--tones", "Number of frequencies", "", 9, (2, 200), (2, 30), whole=True)
START = Option("start_s", "--start", "Start", "s", None, (0, 86400), (0, 120))
CHANNEL = Option("channel", "--channel", "Channel", "", None, (1, 9999), (1, 12), whole=True)
DT = Option("dt_s", "--dt", "Time step", "s", None, (1e-6, 1), (0.001, 0.05))
UNIT = Option("unit", "--unit", "Unit", choices=tuple(ACCELERATION_UNITS))


def _size(pga_g: float, duration_s: float) -> tuple[Option, Option]:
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
RECORD = Kind("file", "Record", "A recorded motion from a file.", (CHANNEL, DT, UNIT, PGA, START, DURATION))
TUNED = Kind("tuned", "Tuned motion", "A target and its corrected drive, from shaketable tune.", (PGA,))


def kind_of(source: object) -> Kind:
    """The kind that a MOTION argument names. Anything but a kind's name is a file."""
    if isinstance(source, str) and source in KINDS:
        return KINDS[source]
    return TUNED if str(source).lower().endswith(".npz") else RECORD


def checked_options(kind: Kind, given: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, validated. One that the kind has no use for is an error."""
    own = {option.name: option for option in kind.options}
    flags = {option.name: option.flag for other in (*KINDS.values(), RECORD) for option in other.options}
    given = {name: value for name, value in given.items() if value is not None}
    for name in given:
        if name not in own:
            what = f"the motion '{kind.name}'" if kind.name in KINDS else f"a {kind.label.lower()}"
            cure = f"Leave it out. The options here are {', '.join(option.flag for option in kind.options)}."
            raise InputError(f"{flags[name]} does not apply to {what}.", cure)
    # The readers know more spellings of a unit than the window offers.
    return {name: value if name == UNIT.name else own[name].checked(value) for name, value in given.items()}
