"""The doctor's steps, and the form of its results."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["ok", "warning", "corrected", "failed", "skipped"]


@dataclass(frozen=True)
class Finding:
    """What one check found.

    Attributes:
        check: Its name.
        verdict: "corrected" means that the rig file was wrong and the doctor's rig has it right; "failed" needs hands.
        text: What was seen. It and ``cure`` may be Messages, which a front end spells.
        cure: What to do about it, or "".
    """

    check: str
    verdict: Verdict
    text: str
    cure: str = ""


@dataclass(frozen=True)
class CheckStep:
    """A step of the wiring check, with what the user is told before it."""

    key: str
    title: str
    about: str
    moves: bool = False


STEPS = (
    CheckStep("board", "Board", "Asks the board which firmware it has."),
    CheckStep(
        "sensors", "Sensors", "Looks for sensors on the main I2C bus, on each mux channel and on the analog pins."
    ),
    CheckStep("rest", "Gravity and noise", "Each sensor should feel 1 g and be quiet. Do not touch the table."),
    CheckStep(
        "shake",
        "Floor order and direction",
        "The table moves about 5 mm each way from where it stands. Slide it to about the middle, clamp the building "
        "down, switch the motor's power on and keep hands clear.",
        moves=True,
    ),
    CheckStep(
        "travel", "Travel", "The table moves slowly to each limit switch, if it has them. Clear its path.", moves=True
    ),
    CheckStep(
        "scale",
        "Steps per mm and gains",
        "The table sways slowly by up to 30 mm each way, so that all the sensors feel nearly the same.",
        moves=True,
    ),
)
RULER = CheckStep(
    "ruler",
    "Drift against a ruler",
    "The table sways steadily for 20 s. Hold a ruler still, first beside the table and then beside the highest "
    "sensor's floor, and read how far each travels from end to end. A slow-motion video makes it easy.",
    moves=True,
)


def listed(items: Iterable[str]) -> str:
    """The items as in "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last
