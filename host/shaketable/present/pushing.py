"""A table that is moved by hand, in words for the class."""

import math

from shaketable.analysis.pushes import READING_S, Push
from shaketable.analysis.resonance_curve import ResonanceCurve
from shaketable.present.plain import Headline
from shaketable.present.values import NOT_MEASURED

JOLT_FIRST = "First give the table a few quick, uneven jolts, to match the phones' clocks."
_IN_TIME = 0.05  # of the metronome's rhythm


def in_time(rhythm_hz: float, metronome_hz: float) -> bool:
    """Whether pushes keep to the metronome."""
    return abs(rhythm_hz / metronome_hz - 1) <= _IN_TIME


def push_headline(push: Push | None, metronome_hz: float) -> Headline:
    """The measured rhythm and strength against the metronome."""
    unknown = f"{NOT_MEASURED} Hz   {NOT_MEASURED} g"
    follow = f"Push to and fro with the disc: {60 * metronome_hz:.0f} times a minute."
    if push is None or push.still:
        return Headline(unknown, follow)
    strength = f"{push.strength_g:.2f} g"
    if math.isnan(push.rhythm_hz):
        return Headline(f"{NOT_MEASURED} Hz   {strength}", "The pushes have no steady rhythm.", "warning")
    words = f"{push.rhythm_hz:.1f} Hz   {strength}"
    if in_time(push.rhythm_hz, metronome_hz):
        return Headline(words, f"In time with the metronome, over the last {READING_S:g} s.", "good")
    pace = "Faster" if push.rhythm_hz > metronome_hz else "Slower"
    return Headline(words, f"{pace} than the metronome's {metronome_hz:g} Hz.")


def pushed_curve_headline(curve: ResonanceCurve | None, pushing: bool, own_hz: float = math.nan) -> Headline:
    """What this speed does to the building, or the speed that did most. ``own_hz`` is what the whole run showed."""
    if pushing and curve is not None and (point := curve.latest) is not None:
        change = "It has settled." if point.settled else "Keep this speed until a dot stays."
        words = f"{point.frequency_hz:.1f} Hz: ×{point.amplification:.1f}"
        return Headline(words, f"The roof shakes {point.amplification:.1f} times as hard as the table. {change}")
    if pushing or curve is None or not curve.points:
        how = "Keep up each speed for a quarter of a minute. The curve needs a sensor on the table and one on the roof."
        return Headline("Which rhythm shakes it most?", how)
    best = max(curve.points, key=lambda each: each.amplification)
    words = f"Strongest at {best.frequency_hz:.1f} Hz"
    caution = "Of the speeds that were kept up. The true peak may lie between them, or beyond."
    if math.isfinite(own_hz):
        caution = f"Of the speeds that were kept up. The whole run puts its own rhythm at {own_hz:.2f} Hz."
    if not best.settled:
        return Headline(words, f"The sway there had not settled. {caution}")
    return Headline(f"{words}: ×{best.amplification:.1f}", caution)
