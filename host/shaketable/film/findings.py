"""What a film could not tell, as data and in words."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """The names are stored with runs: never change one."""

    LOST = "lost"
    HIDDEN = "hidden"
    HOPPED = "hopped"
    GAP = "gap"
    ENDS_EARLY = "ends_early"
    COLLAPSE = "collapse"
    LITTLE_SWAY = "little_sway"
    ALIAS = "alias"
    SLOW_MOTION = "slow_motion"
    SPEED_CHANGE = "speed_change"
    CAMERA_MOVED = "camera_moved"
    FEW_FIXED_MARKS = "few_fixed_marks"
    READOUT = "readout"
    MOVING_AT_START = "moving_at_start"
    HELD_ASIDE = "held_aside"


# After one of these the true peak may lie in a part that was not measured, or be far from what was.
OPEN_ENDED = (
    *(Kind.LOST, Kind.HIDDEN, Kind.HOPPED, Kind.GAP, Kind.ENDS_EARLY, Kind.COLLAPSE, Kind.SPEED_CHANGE),
    *(Kind.ALIAS, Kind.CAMERA_MOVED),
)

_WORDS = {
    Kind.LOST: (
        "{name} was lost at {start_s:.2f} s: it fell, left the picture or stayed covered.",
        "Keep the whole tower in view, in good light.",
    ),
    Kind.HIDDEN: (
        "{name} was hidden or blurred from {start_s:.2f} to {end_s:.2f} s; only one side of that is measured.",
        "Keep hands away from the marks, and use more light.",
    ),
    Kind.HOPPED: (
        "From {start_s:.2f} s, {name} cannot be told from a neighbour that looks the same.",
        "Use markers that differ, or set them further apart.",
    ),
    Kind.GAP: (
        "The film has no frames from {start_s:.2f} to {end_s:.2f} s; only one side of that is measured.",
        "Close other apps and film again.",
    ),
    Kind.ENDS_EARLY: (
        "The pictures end at {start_s:.1f} s, though the file lasts {end_s:.1f} s: it may be damaged.",
        "If the end of the shaking is missing, copy the film from the phone again.",
    ),
    Kind.COLLAPSE: ("The storey below {name} collapsed at {start_s:.2f} s, and the measurement ends there.", ""),
    Kind.LITTLE_SWAY: (
        "The sway below {name} is only {value:.0f} times the camera's noise.",
        "Shake harder or film from nearer, and check that the mark is on the tower.",
    ),
    Kind.ALIAS: (
        "The frames may be too far apart for this tower: it may really swing at {value:.1f} Hz.",
        "Film at 60 frames a second or more.",
    ),
    Kind.SLOW_MOTION: (
        "{value:.2f} Hz is very slow for a tower of this height: the film may be in slow motion.",
        "If it is, say how many times too slowly it plays.",
    ),
    Kind.SPEED_CHANGE: (
        "The film seems to be in slow motion from {start_s:.2f} to {end_s:.2f} s only; the rest is left out.",
        "Check how many times too slowly that part plays.",
    ),
    Kind.CAMERA_MOVED: (
        "The camera moved, and about {value:.1f} pixels of that are left in the measurement.",
        "Stand the phone on something, or mark four fixed things on the wall and two beside the table.",
    ),
    Kind.FEW_FIXED_MARKS: (
        "The camera moved, and too few fixed things are marked to take all of that out of the drifts.",
        "Mark four fixed things on the wall, around the tower, and two beside the table.",
    ),
    Kind.READOUT: (
        "The camera reads its rows one after another, which leaves the drift below {name} uncertain by {value:.0%}.",
        "Film with the phone upright, or at more frames a second.",
    ),
    Kind.MOVING_AT_START: (
        "The tower is already moving at the start, so a lean that stays cannot be told.",
        "Start recording a second before the shaking.",
    ),
    Kind.HELD_ASIDE: (
        "The tower seems to be held aside at the start, so its sway is measured from where it comes to rest.",
        "To see a lean that stays, start recording before you touch it.",
    ),
}


@dataclass(frozen=True)
class Finding:
    """One doubt. ``name`` is the mark that it concerns; the times are on the measurement's clock."""

    kind: Kind
    name: str = ""
    start_s: float | None = None
    end_s: float | None = None
    value: float | None = None

    @property
    def problem(self) -> str:
        """What is in doubt."""
        return _WORDS[self.kind][0].format_map(vars(self))

    @property
    def cure(self) -> str:
        """What to do about it, or ""."""
        return _WORDS[self.kind][1]

    @property
    def text(self) -> str:
        """Both, as a run's warning."""
        return f"{self.problem} {self.cure}".strip()
