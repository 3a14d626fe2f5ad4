"""Each group's own simulated building, drawn from a class phrase and the group's number.

A teacher's key must fit a student's handout on any system and in any later version. So the draws are plain SHA-256,
the building is written out here rather than taken from a shipped rig, and none of it may ever change.
"""

import hashlib
import unicodedata
from dataclasses import dataclass, field

from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.terms import RIG
from shaketable.lessons.description import Lesson, Weakened
from shaketable.rig import Rig

MOST_GROUPS = 999
PHRASE = option("phrase", "--phrase", "Class phrase")
NUMBER = option("number", "--number", "Group number")
_DESCRIBED = {
    "mass_kg": [0.35, 0.35, 0.30],
    "stiffness_n_per_m": [650, 650, 650],
    "height_m": 0.15,
    "damping_ratio": 0.02,
    "drift_bands": [0.02, 0.05, 0.10, 0.20],  # only colours in the window
}
_FLOORS = 3


@dataclass(frozen=True)
class Homework:
    """Only the letters and digits of the phrase count, in any case, so that it can be copied from a board."""

    phrase: str = field(repr=False)
    number: int

    def __post_init__(self) -> None:
        if not self._letters:
            raise InputError("The class phrase has no letters or digits.", "Give the phrase that your teacher chose.")
        if not 1 <= self.number <= MOST_GROUPS:
            raise InputError(f"There is no group {self.number}.", f"Give a group's number from 1 to {MOST_GROUPS}.")

    @property
    def _letters(self) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", self.phrase).casefold()))

    def _digest(self, what: str) -> bytes:
        return hashlib.sha256(f"shaketable homework 1/{self._letters}/{what}".encode()).digest()

    def _draw(self, what: str, low: int, high: int) -> int:
        """A whole number, both ends included. Whole numbers leave nothing to a platform's rounding."""
        return low + int.from_bytes(self._digest(f"{self.number}/{what}")[:8], "big") % (high - low + 1)

    @property
    def class_code(self) -> str:
        """The same for a whole class, so that a mistyped phrase shows. It begins with a letter, for spreadsheets."""
        return "K" + self._digest("code")[:2].hex().upper()

    @property
    def stiffness_n_per_m(self) -> tuple[float, ...]:
        """Plainly softer or stiffer than described, and no two storeys need be alike."""
        percent = 100 + self._draw("offset", 12, 24) * (-1) ** self._draw("stiffer", 0, 1)
        return tuple(650 * percent * self._draw(f"storey {i}", 910, 1090) // 10_000 / 10 for i in range(_FLOORS))

    @property
    def damping_ratios(self) -> tuple[float, ...]:
        first = self._draw("damping", 1400, 2800)
        return tuple(first * percent // 100 / 100_000 for percent in (100, 70, 55))

    @property
    def weakened(self) -> Weakened:
        return Weakened(storey=self._draw("weak storey", 1, _FLOORS), stiffness_lost=self._draw("lost", 25, 40) / 100)

    def rig(self) -> Rig:
        """Its ``simulated`` section is the secret, which runs do not store."""
        built = {"stiffness_n_per_m": self.stiffness_n_per_m, "damping_ratio": self.damping_ratios}
        simulated = built | {"seed": self._draw("sensors", 0, 2**31 - 1), "secret": True}
        return Rig.model_validate({"name": f"homework-{self.number}", "building": _DESCRIBED, "simulated": simulated})

    def adapted(self, lesson: Lesson) -> Lesson:
        """The lesson, with this group's own weak storey."""
        steps = [
            step.model_copy(update={"weakened": self.weakened}) if step.weakened else step for step in lesson.steps
        ]
        return lesson.model_copy(update={"steps": tuple(steps)})


def homework_of(phrase: str | None, number: int | None, with_rig: bool) -> Homework | None:
    """The homework that the options ask for, or None. Options that are half given are refused."""
    if phrase is None and number is None:
        return None
    if phrase is None or number is None:
        cure = Message("Give both ", PHRASE, " and ", NUMBER, ".")
        raise InputError("Homework needs the class phrase and the group's number.", cure)
    if with_rig:
        raise InputError("homework runs on the group's own building.", "Leave it out.", place=RIG)
    return Homework(phrase, number)
