"""The readers' options: their names in messages, and the unit and step that a user may give."""

from dataclasses import dataclass

from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.terms import TIME_STEP, UNIT
from shaketable.core.units import ACCELERATION_UNITS
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import Unit

AXIS = option("axis", "--axis", "Axis")
CHANNEL = option("channel", "--channel", "Channel")
COLUMNS = option("columns", "--columns", "Columns")
SAME_CLOCK = option("same_clock=True", "--same-clock", "The files share one clock")
STEP_RANGE_S = (1e-6, 1.0)
STEP_IN_SECONDS = Message("Give ", TIME_STEP, " in seconds: 0.01 for 100 samples a second.")


@dataclass(frozen=True)
class Given:
    """The user's word on what a file does not state."""

    unit: Unit | None = None
    dt_s: float | None = None

    def check_unit(self, stated: Unit) -> None:
        if self.unit and not stated.equals(self.unit):
            problem = Message(f"the file says that it is in {stated.name}, but ", UNIT, f" says {self.unit.name}.")
            raise InputError(problem, Message("Leave out ", UNIT, ", or correct the file's heading."))


def parse_given(unit: str | None, dt_s: float | None, lengths: bool = False) -> Given:
    """With ``lengths``, the unit may also be that of a position."""
    parsed = parse_unit(unit or "")
    allowed = ("acceleration", "displacement") if lengths else ("acceleration",)
    if unit is not None and (parsed is None or parsed.quantity not in allowed):
        otherwise = "For positions, use m, cm or mm." if lengths else Message("Name a displacement with ", COLUMNS, ".")
        cure = Message(f"Use one of {', '.join(ACCELERATION_UNITS)}. ", otherwise)
        raise InputError(f"{unit!r} is not a unit of acceleration.", cure)
    if dt_s is not None and not STEP_RANGE_S[0] <= dt_s <= STEP_RANGE_S[1]:
        problem = f"a time step of {dt_s:g} s is outside {STEP_RANGE_S[0]:g} to {STEP_RANGE_S[1]:g} s."
        raise InputError(problem, STEP_IN_SECONDS)
    return Given(parsed, dt_s)
