"""A design assignment's file, and setting it: one file for the students, and a key with the hidden motions."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from shaketable.core.errors import InputError
from shaketable.core.files import check_target
from shaketable.core.text import read_text
from shaketable.core.toml_files import parse_toml, write_toml
from shaketable.core.units import G_M_S2
from shaketable.lessons.description import LessonMotion, Words
from shaketable.lessons.homework import PHRASE, Homework
from shaketable.lessons.store import remembered_folder
from shaketable.lessons.variants import PARTS
from shaketable.motion import KINDS, Motion, make_motion
from shaketable.rig.building import Building
from shaketable.rig.problems import refuse_newer, validated
from shaketable.rig.section import NonNegative, Positive, Section

ASSIGNMENT_FORMAT = 1
SHIPPED = Path(__file__).parent / "assignments" / "halve-the-drift.toml"
_MOST_SAMPLES = 60_000
_LARGEST_BYTES = 1_000_000
_RANDOM_KINDS = ("quake", "noise")


class AssignedMotion(LessonMotion):
    """A made motion or a record, which is the same for every building. Once set, a record is held as its samples."""

    hidden: bool = False
    samples_g: tuple[float, ...] | None = None

    @model_validator(mode="after")
    def _the_same_for_all(self) -> Self:
        if self.frequency_ratio:
            raise ValueError("frequency_ratio: every group gets the same motions, so give a frequency or a soil period")
        return self

    def motion(self) -> Motion:
        options = self.model_dump(exclude_none=True, exclude={"kind", "hidden", "samples_g", "tuned_to", "time_scale"})
        return make_motion(self.samples_g or self.kind, **options).scaled(self.time_scale)

    @property
    def in_a_file(self) -> bool:
        return self.kind not in KINDS and not self.samples_g

    def fixed(self) -> Self:
        """With its seed drawn or its record read, so that it is the same on every computer."""
        if self.hidden and self.seed is None and self.kind in _RANDOM_KINDS:
            return self.model_copy(update={"seed": secrets.randbelow(2**31)})
        if not self.in_a_file:
            return self
        record = self.motion()
        samples_g = tuple(float(f"{value:.5g}") for value in record.accel_m_s2 / G_M_S2)
        return type(self)(
            kind=Path(self.kind).name, hidden=self.hidden, samples_g=samples_g, dt_s=record.dt_s, unit="g"
        )


class Goal(Section):
    """The largest peaks that are allowed, over those of the bare building under the same motion."""

    drift_ratio: float = Field(gt=0, lt=1)
    acceleration_ratio: Positive | None = None


class Prices(Section):
    """What has no price is not on offer."""

    each_part: NonNegative = 0.0
    brace_per_n_per_m: Positive | None = None
    dashpot_per_n_s_per_m: Positive | None = None
    friction_joint: NonNegative | None = None
    damper_per_kg: Positive | None = None


class Assignment(Section):
    """Once it is set it has a seed and a class code. Only the key then has the phrase and the hidden motions."""

    format: int = ASSIGNMENT_FORMAT
    title: Words
    introduction: str = ""
    budget: Positive
    homework_seed: int | None = None
    class_code: str | None = None
    phrase: str | None = None
    goal: Goal
    prices: Prices
    building: Building | None = None
    motions: Annotated[tuple[AssignedMotion, ...], Field(max_length=20)]

    @model_validator(mode="after")
    def _can_be_done(self) -> Self:
        if not self.shown:
            raise ValueError("motions: the groups need at least one that is not hidden")
        if self.building and any(getattr(self.building, part) for part in (*PARTS, "braces")):
            raise ValueError("building: give the bare frame, with no braces, isolator, damper or motor")
        if self.homework_seed is not None and any(motion.in_a_file for motion in self.motions):
            raise ValueError(f"motions: one that has been set names no file. Set it again, or use {', '.join(KINDS)}")
        return self

    @property
    def shown(self) -> tuple[AssignedMotion, ...]:
        return tuple(motion for motion in self.motions if not motion.hidden)

    @property
    def hidden(self) -> tuple[AssignedMotion, ...]:
        return tuple(motion for motion in self.motions if motion.hidden)

    def homework(self, phrase: str, number: int) -> Homework:
        """A group's own building. A mistyped phrase is refused, since it would give another."""
        if self.homework_seed is None:
            raise InputError("This assignment has not been set.", "Use the file that your teacher wrote for the class.")
        homework = Homework(phrase, number, self.building, self.homework_seed)
        if homework.class_code != self.class_code:
            raise InputError("this is not the phrase of this assignment.", "Check its spelling.", place=PHRASE)
        return homework


def load_assignment(assignment: str | Path = SHIPPED) -> Assignment:
    """The shipped assignment by its name, or an assignment's file."""
    path = SHIPPED if str(assignment) == SHIPPED.stem else Path(assignment)
    text = read_text(path, _LARGEST_BYTES)
    data = parse_toml(text, path).unwrap()
    if not data.keys() & {"goal", "budget", "prices"}:
        raise InputError("this is not a design assignment.", "Give the file that your teacher wrote.", path)
    refuse_newer(data, ASSIGNMENT_FORMAT, path)
    found = validated(Assignment, data, path, text)
    motions = [
        each.model_copy(update={"kind": str((path.parent / each.kind).absolute())}) if each.in_a_file else each
        for each in found.motions
    ]
    return found.model_copy(update={"motions": tuple(motions)})


def set_assignment(assignment: Assignment, path: str | Path, phrase: str, overwrite: bool = False) -> str:
    """Write the students' file to ``path`` and the key beside it, and say what to do with them."""
    path = check_target(path, overwrite)
    key_path = check_target(path.with_name(f"{path.stem}-key.toml"), overwrite)
    if not assignment.hidden:
        raise InputError("This assignment has no hidden motion to be marked by.", "Hide at least one of its motions.")
    drawn = {
        "homework_seed": secrets.randbelow(10**9),
        "class_code": Homework(phrase, 1, assignment.building).class_code,
        "phrase": phrase,
        "motions": tuple(motion.fixed() for motion in assignment.motions),
    }
    key = assignment.model_copy(update=drawn)
    for motion in key.motions:
        motion.motion()  # so that a slip shows now, and not when the class has handed in
    if sum(len(motion.samples_g or ()) for motion in key.motions) > _MOST_SAMPLES:
        raise InputError(f"Its records have over {_MOST_SAMPLES:,} samples.", "Cut them with start_s and duration_s.")
    _write(key, key_path, overwrite)
    _write(key.model_copy(update={"phrase": None, "motions": key.shown}), path, overwrite)
    with suppress(InputError, OSError):  # `collect` then asks for the key
        keys_folder().mkdir(parents=True, exist_ok=True)
        _write(key, keys_folder() / f"{key.homework_seed}.toml", overwrite=True)
    return (
        f"Give each group {path.name}, the phrase and a number of its own. "
        f"Keep {key_path.name}, beside it in {path.absolute().parent}, to yourself: it has the hidden motions."
    )


def keys_folder() -> Path:
    """Where the keys of the assignments that this user has set are kept for `collect`."""
    return remembered_folder() / "assignments"


def _write(assignment: Assignment, path: Path, overwrite: bool) -> None:
    data = {"format": ASSIGNMENT_FORMAT} | assignment.model_dump(mode="json", exclude_defaults=True)
    write_toml(data, path, overwrite)
