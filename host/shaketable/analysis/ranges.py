"""What is said of a peak that is not resolved: its range, why it is known no better, and what to do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from shaketable.core.messages import Message
from shaketable.core.ranges import Range
from shaketable.core.terms import HIGHPASS, SENSOR_RANGE, WIRING_CHECK
from shaketable.rig.spans import Span
from shearframe.measure.drift import Cause, Peak

ROOF_SWAY = "the roof's sway"


@dataclass(frozen=True)
class Doubt:
    """Why a peak is known only as a range.

    Attributes:
        label: A few words, to stand beside a trace.
        cause: The same as a sentence.
        cure: What gives a better measurement. It may be a ``Message``.
    """

    label: str
    cause: str
    cure: str

    @property
    def text(self) -> str:
        """The cause and the cure."""
        return Message(self.cause, " ", self.cure)


DOUBTS = {
    Cause.CAMERA: Doubt(
        "the camera leaves doubt",
        "The camera's own motion or the moment at which it reads each level would look like this drift.",
        "Stand the phone on something, and film at more frames a second.",
    ),
    Cause.UNSEEN: Doubt(
        "not all was seen",
        "The film may not show the largest drift.",
        "Its other warnings say why.",
    ),
    Cause.NOISE: Doubt(
        "near the noise",
        "The motion is small beside the sensors' noise.",
        "Shake harder.",
    ),
    Cause.ALIASING: Doubt(
        "too quick to sample",
        "Something shakes faster than the samples can follow, and that passes for slow motion.",
        "Tighten whatever rattles, or record at a higher rate.",
    ),
    Cause.GAPS: Doubt(
        "samples were lost",
        "Samples were lost while the building moved.",
        "Check the cable or the logger, and record again.",
    ),
    Cause.CLIPPING: Doubt(
        "a sensor clipped",
        "A sensor was shaken past the most that it can read.",
        Message("Shake more gently, or raise its ", SENSOR_RANGE, "."),
    ),
    Cause.GAINS: Doubt(
        "sensors may differ",
        "A small difference between the sensors' scales would look like this motion.",
        Message(
            "Shake with a quake or a sweep that reaches the building's frequency, or match the sensors with ",
            WIRING_CHECK,
            ".",
        ),
    ),
    Cause.FILTER: Doubt(
        "partly too slow",
        "Some of the motion is too slow for the filter to show.",
        Message("Shake more quickly, and leave ", HIGHPASS, " unset."),
    ),
    Cause.CLOCKS: Doubt(
        "clocks not lined up",
        "The sensors' clocks could not be lined up closely enough.",
        "Start every log, and then give the table a few uneven jolts to line them up by.",
    ),
    Cause.PUSH: Doubt(
        "pushed by hand",
        "The sensors cannot tell how far a push itself bent the building.",
        "Pull the roof aside, hold it still for two swings, and let go cleanly.",
    ),
    Cause.YIELDING: Doubt(
        "it yielded or slid",
        "The building seems to have yielded or slid, and accelerometers cannot see a lasting shift.",
        "Film it, or shake more gently.",
    ),
    Cause.TILT: Doubt(
        "the roof may tilt",
        "The roof may tilt as it sways, and its sensor then reads some gravity.",
        "Give the tower's height, and shake it with a quake or a sweep.",
    ),
    Cause.FALL: Doubt(
        "it fell",
        "The sensors cannot measure a building as it falls.",
        "Film it, or shake more gently.",
    ),
    Cause.NO_TABLE: Doubt(
        "no table sensor",
        "The table moved, and no sensor measured how.",
        "Put a sensor on the table.",
    ),
}


def range_m(peak: Peak) -> Range:
    """Where the true peak lies."""
    return Range.from_data(peak.low_m, peak.high_m)


def known_mm(peak: Peak) -> float | Range:
    """What may be shown of a peak: its value if it is resolved, and otherwise its range."""
    return 1000 * peak.value_m if peak.resolved else range_m(peak).times(1000)


def largest(peaks: Sequence[Peak]) -> Peak:
    """The largest of several peaks. It is resolved only if none of the others could be much larger."""
    read_largest = max(peaks, key=lambda peak: peak.value_m)
    may_be_largest = max(peaks, key=lambda peak: range_m(peak).high)
    doubted = read_largest if may_be_largest.resolved else may_be_largest
    low_m = max(peak.low_m for peak in peaks)
    return replace(doubted, value_m=read_largest.value_m, low_m=low_m, high_m=may_be_largest.high_m)


def drift_name(span: Span) -> str:
    """As it stands in a sentence."""
    return span.name.lower() if span.kind == "storey" else f"the {span.name.lower()}"


def range_cautions(peaks: Mapping[str, Peak]) -> Iterator[str]:
    """A warning for each cause that leaves some of these peaks unresolved. The keys are their names in a sentence."""
    for cause, doubt in DOUBTS.items():
        if names := [name for name, peak in peaks.items() if not peak.resolved and peak.cause is cause]:
            yield Message(f"Only a range is known for {', '.join(names)}. ", doubt.text)
