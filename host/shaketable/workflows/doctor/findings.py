"""The doctor's steps, and the form of its results."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["ok", "warning", "corrected", "failed", "skipped"]


@dataclass(frozen=True)
class Finding:
    """ "corrected" means that the rig file was wrong and the doctor's rig has it right; "failed" needs hands."""

    check: str
    verdict: Verdict
    text: str
    cure: str = ""


@dataclass(frozen=True)
class Step:
    key: str
    title: str
    about: str
    moves: bool = False


STEPS = (
    Step("board", "Board", "Asks the board which firmware it has."),
    Step("sensors", "Sensors", "Looks for sensors on the main I2C bus, on each mux channel and on the analog pins."),
    Step("rest", "Gravity and noise", "Each sensor should feel 1 g and be quiet. Do not touch the table."),
    Step(
        "shake",
        "Floor order and direction",
        "The table moves about 5 mm each way from where it stands. Slide it to about the middle, clamp the building "
        "down, switch the motor's power on and keep hands clear.",
        moves=True,
    ),
    Step(
        "travel", "Travel", "The table moves slowly to each limit switch, if it has them. Clear its path.", moves=True
    ),
    Step(
        "scale",
        "Steps per mm and gains",
        "The table sways slowly by up to 30 mm each way, so that all the sensors feel nearly the same.",
        moves=True,
    ),
)
RULER = Step(
    "ruler",
    "Drift against a ruler",
    "The table sways steadily for 20 s. Hold a ruler still, first beside the table and then beside the highest "
    "sensor's floor, and read how far each travels from end to end. A slow-motion video makes it easy.",
    moves=True,
)


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last
