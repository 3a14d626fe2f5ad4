"""Each group's own simulated building, drawn from a class phrase and the group's number.

A teacher's key must fit a student's handout on any system and in any later version. So the draws are plain SHA-256,
the building is written out here rather than taken from a shipped rig, and none of it may ever change.
"""

import hashlib
import unicodedata
from dataclasses import dataclass, field, replace

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.terms import RIG
from shaketable.lessons.description import Lesson, Weakened
from shaketable.rig import Rig, RigLike, load_rig
from shaketable.rig.building import Building
from shaketable.rig.problems import validated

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


@dataclass(frozen=True)
class Homework:
    """Only the letters and digits of the phrase count, in any case, so that it can be copied from a board.

    Every group is told of the same ``frame``, by default three storeys, and gets a building that differs from it.
    A ``seed`` gives other buildings for the same phrase.
    """

    phrase: str = field(repr=False)
    number: int
    frame: Building | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        if not self._letters:
            raise InputError("The class phrase has no letters or digits.", "Give the phrase that your teacher chose.")
        if not 1 <= self.number <= MOST_GROUPS:
            raise InputError(f"There is no group {self.number}.", f"Give a group's number from 1 to {MOST_GROUPS}.")
        if self.frame is not None:
            Rig(building=self.frame).require_model_scale()
            self.frame.frame()  # which refuses a structure that nobody has described

    @property
    def _letters(self) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", self.phrase).casefold()))

    def _digest(self, what: str) -> bytes:
        return hashlib.sha256(f"shaketable homework 1/{self._letters}/{what}".encode()).digest()

    def _draw(self, what: str, low: int, high: int) -> int:
        """A whole number, both ends included. Whole numbers leave nothing to a platform's rounding."""
        group = self.number if self.seed is None else f"{self.number} of {self.seed}"
        return low + int.from_bytes(self._digest(f"{group}/{what}")[:8], "big") % (high - low + 1)

    @property
    def class_code(self) -> str:
        """The same for a whole class, so that a mistyped phrase shows. It begins with a letter, for spreadsheets."""
        return "K" + self._digest("code")[:2].hex().upper()

    @property
    def described(self) -> Building:
        """The building that every group is told of."""
        return self.frame or Building.model_validate(_DESCRIBED)

    @property
    def frame_code(self) -> str | None:
        """The same for every group that has the teacher's own frame or file."""
        if self.frame is None and self.seed is None:
            return None
        frame = self.described.frame()
        values = " ".join(f"{value:.4g}" for value in (*frame.mass_kg, *frame.stiffness_n_per_m))
        return "F" + hashlib.sha256(f"{values} {self.seed}".encode()).hexdigest()[:4].upper()

    @property
    def stiffness_n_per_m(self) -> tuple[float, ...]:
        """Plainly softer or stiffer than described, and no two storeys need be alike."""
        percent = 100 + self._draw("offset", 12, 24) * (-1) ** self._draw("stiffer", 0, 1)
        parts = [percent * self._draw(f"storey {i}", 910, 1090) for i in range(self.described.floors)]  # of 100,000
        if self.frame is None:
            return tuple(650 * part // 10_000 / 10 for part in parts)
        described = self.frame.storey_stiffness_n_per_m
        return tuple(float(f"{value * part / 100_000:.4g}") for value, part in zip(described, parts, strict=True))

    @property
    def damping_ratios(self) -> tuple[float, ...]:
        """The first mode has 0.7 to 1.4 times the described damping, and the higher modes less."""
        first = self._draw("damping", 1400, 2800)  # of 100,000, where 2 % is described
        if self.frame is not None:
            described = float(np.atleast_1d(self.frame.damping_ratio)[0])
            first = round(first * min(max(described, 0.005), 0.2) / 0.02)
        percents = [(100, 70, 55)[min(mode, 2)] for mode in range(self.described.floors)]
        return tuple(first * percent // 100 / 100_000 for percent in percents)

    @property
    def weakened(self) -> Weakened:
        """The storey that this group has to find, in a lesson that weakens one."""
        storey = self._draw("weak storey", 1, self.described.floors)
        return Weakened(storey=storey, stiffness_lost=self._draw("lost", 25, 40) / 100)

    def for_lesson(self, lesson: Lesson) -> "Homework":
        """With the lesson's own frame and seed, if it has them."""
        if lesson.building is not None and self.frame not in (None, lesson.building):
            raise InputError("this lesson brings its own frame.", "Leave this out.", place=RIG)
        return replace(self, frame=self.frame or lesson.building, seed=lesson.homework_seed)

    def rig(self) -> Rig:
        """Its ``simulated`` section is the secret, which runs do not store."""
        built: dict[str, object] = {"stiffness_n_per_m": self.stiffness_n_per_m, "damping_ratio": self.damping_ratios}
        simulated = built | {"seed": self._draw("sensors", 0, 2**31 - 1), "secret": True}
        if self.frame is not None:
            # A table and belt in proportion, or a heavy frame would drag them along and seem softer than it is.
            frame = self.frame.frame()
            simulated["table_mass_kg"] = 0.8 * max(1.0, float(frame.mass_kg.sum()))
            simulated["drive_stiffness_n_per_m"] = max(100_000.0, 150 * float(frame.stiffness_n_per_m[0]))
        building = self.described.model_dump(exclude_none=True)
        return validated(Rig, {"name": f"homework-{self.number}", "building": building, "simulated": simulated})

    def adapted(self, lesson: Lesson) -> Lesson:
        """The lesson, with this group's own weak storey."""
        steps = [
            step.model_copy(update={"weakened": self.weakened}) if step.weakened else step for step in lesson.steps
        ]
        return lesson.model_copy(update={"steps": tuple(steps)})


def homework_of(phrase: str | None, number: int | None, rig: RigLike | None) -> Homework | None:
    """The homework that the options ask for, on the frame of ``rig`` if it is given, or else None."""
    if phrase is None and number is None:
        return None
    if phrase is None or number is None:
        cure = Message("Give both ", PHRASE, " and ", NUMBER, ".")
        raise InputError("Homework needs the class phrase and the group's number.", cure)
    return Homework(phrase, number, None if rig is None else load_rig(rig).building)
