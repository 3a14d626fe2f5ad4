"""Runs set against each other: before and after a retrofit, or up to six in a report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.hybrid import at_samples
from shaketable.analysis.response import base_shear, ringing_after_shaking, rms, roof_displacement
from shaketable.core.arrays import Array, peak
from shaketable.core.levels import TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.ranges import Range
from shaketable.core.terms import HIGHPASS
from shaketable.present.peaks import gravities, millimetres, peak_cell
from shaketable.present.response import RINGING_MEANING, RMS_MEANING, ringing_cell
from shaketable.present.values import NOT_MEASURED, Reading, ResultTable
from shaketable.runs import Run

SWAY_PEAK = "Sway peak, mm"
SWAY_RMS = "Sway rms, mm"
RINGING = "Ringing time, s"
NOTES = ("Sway is the roof against the table.", RMS_MEANING, RINGING_MEANING)


Quantity = Reading | Range
Quantities = dict[str, Quantity]
_LEAST_CHANGE = 0.01
_UNKNOWN = Range(0.0)


def change_of(before: Quantity | None, after: Quantity | None) -> float | Range | None:
    """As a fraction. Where either is a range, so is the change; and None unless its direction is certain."""
    if before is None or after is None:
        return None
    first, second = (each if isinstance(each, Range) else Range(each.value, each.value) for each in (before, after))
    if not first.high > 0 or math.isnan(second.low):
        return None
    change = Range(second.low / first.high - 1, second.high / first.low - 1 if first.low else math.inf)
    if change.low == change.high:
        return change.low
    return change if max(change.low, -change.high) >= _LEAST_CHANGE else None


def _percent(change: float | Range | None) -> str:
    if isinstance(change, Range):
        return _went(change)
    return "" if change is None else f"{100 * change:+z.0f} %"


def peak_quantities(comparison: Comparison) -> Quantities:
    """Each drift's measured peak and then each level's, lowest first."""
    quantities: Quantities = {f"{drift.span.name}, mm": peak_cell(drift.peak) for drift in comparison.drifts}
    if TABLE in comparison.run.levels:
        quantities["Table, g"] = gravities(comparison.table_peak_m_s2)
    for trace in comparison.accelerations:
        quantities[f"{Level(trace.level).label.capitalize()}, g"] = gravities(trace.measured_peak_m_s2)
    return quantities


def overall_quantities(comparisons: Sequence[Comparison]) -> list[Quantities]:
    """For each run: the roof's peaks and rms, the ringing time, the base shear and each drift's rms.

    Every rms is taken over the length of the shortest run, since a longer quiet end would lower it.
    """
    length_s = min(each.window_s[1] - each.window_s[0] for each in comparisons)
    return [_overall(comparison, length_s) for comparison in comparisons]


def _fell(comparison: Comparison) -> bool:
    """The sensors of a falling building tilt, so that their readings are no sway."""
    return comparison.run.manifest.cause == "fallen"


def _overall(comparison: Comparison, length_s: float) -> Quantities:
    if _fell(comparison):
        return {}
    rate_hz = comparison.run.rate_hz
    window = comparison.window
    common = slice(window.start, window.start + round(length_s * rate_hz))

    def rms_mm(trace_m: Array, resolved: bool) -> Quantity:
        return millimetres(rms(trace_m[common])) if resolved else _UNKNOWN

    quantities: Quantities = {}
    roof = roof_displacement(comparison)
    if roof is not None and len(roof.measured_m[window]):
        rang = ringing_after_shaking(comparison)
        acceleration = next(trace for trace in comparison.accelerations if trace.level == roof.level)
        quantities = {
            SWAY_PEAK: peak_cell(roof.peak),
            SWAY_RMS: rms_mm(roof.measured_m, roof.peak.resolved),
            RINGING: _UNKNOWN if rang is None else ringing_cell(rang),
            "Roof peak, g": gravities(acceleration.measured_peak_m_s2),
            "Roof rms, g": gravities(rms(acceleration.measured_m_s2[common])),
        }
    if (shear := base_shear(comparison)) is not None:
        quantities["Base shear, N"] = Reading(peak(shear.measured_n[window]))
    for drift in comparison.drifts:
        quantities[f"{drift.span.name} rms, mm"] = rms_mm(drift.measured_m, drift.resolved)
    return quantities


def _labels(columns: Sequence[Quantities]) -> list[str]:
    """Every run's labels in one list, each after the one that it follows in its own run."""
    labels: list[str] = []
    for column in columns:
        place = 0
        for label in column:
            if label not in labels:
                labels.insert(place, label)
            place = labels.index(label) + 1
    return labels


def runs_table(
    heading: str, captions: Sequence[str], columns: Sequence[Quantities], changes: bool = True
) -> ResultTable:
    """A column for each run, with the change from the first in brackets if ``changes`` mean anything."""

    def cell(label: str, column: Quantities) -> str:
        if label not in column:
            return NOT_MEASURED
        change = None if column is columns[0] or not changes else change_of(columns[0].get(label), column[label])
        return str(column[label]) if change is None else f"{column[label]} ({_percent(change)})"

    rows = [[label, *(cell(label, column) for column in columns)] for label in _labels(columns)]
    return ResultTable([heading, *captions], rows)


@dataclass(frozen=True)
class PairResults:
    """What changed from one run to another.

    Attributes:
        table: Each measure before and after, with its change.
        summary: The roof's sway in a sentence, or "" if it was not measured in both.
        warnings: What makes the comparison unfair.
    """

    table: ResultTable
    summary: str
    warnings: tuple[str, ...]


def pair_results(before: Comparison, after: Comparison) -> PairResults:
    """Present two runs, from before to after. Under different motions they are only a first and a second."""
    first, second = overall_quantities((before, after))
    rows = []
    for label in _labels((first, second)):
        values = [str(column.get(label, NOT_MEASURED)) for column in (first, second)]
        rows.append([label, *values, _percent(change_of(first.get(label), second.get(label)))])
    names = pair_names(before, after)
    table = ResultTable(("Measured", *names, "Change"), rows)
    warnings = tuple(unfairness((before, after), names))
    if motions_differ((before, after)):
        return PairResults(table.only(*names), "", warnings)
    return PairResults(table, sway_summary(first, second), warnings)


def pair_names(first: Comparison, second: Comparison) -> tuple[str, str]:
    return ("First", "Second") if motions_differ((first, second)) else ("Before", "After")


def sway_summary(before: Quantities, after: Quantities) -> str:
    """How the roof's peak sway, its rms and the ringing time changed, or "" if that is not known."""
    peak_change = change_of(before.get(SWAY_PEAK), after.get(SWAY_PEAK))
    if peak_change is None:
        return ""
    summary = f"The roof's peak sway {_went(peak_change)}"
    if (rms_change := change_of(before[SWAY_RMS], after[SWAY_RMS])) is not None:
        summary += f", and its rms {_went(rms_change)}"
    if before[RINGING] is _UNKNOWN or after[RINGING] is _UNKNOWN:
        return f"{summary}."
    return f"{summary}. It rang on for {before[RINGING]} s before, and {after[RINGING]} s after."


def _went(change: float | Range) -> str:
    if isinstance(change, Range):
        direction, least = ("rose", change.low) if change.low > 0 else ("fell", -change.high)
        return f"{direction} by {Range(100 * least).words('%')}"
    percent = round(100 * abs(change))
    if percent == 0:
        return "stayed the same"
    return f"{'fell' if change < 0 else 'rose'} by {percent} %"


def _drive(run: Run) -> Array | None:
    """The table's target or a hybrid test's ground, and a motor's force if there was one."""
    target = run.motion.get("ground_m_s2", run.motion.get("target_m_s2"))
    force = run.motion.get("force_n")
    return target if target is None or force is None else np.append(target, force.sum(axis=1))


def _same_motion(one: Array, other: Array) -> bool:
    """Stillness at the end is no difference: a hybrid test waits for the building to ring out."""
    length = max(len(one), len(other))
    return np.allclose(at_samples(one, length), at_samples(other, length), atol=1e-3)


def motions_differ(comparisons: Sequence[Comparison]) -> bool:
    """Whether any of the runs is known to have played another motion than the first."""
    drives = [drive for comparison in comparisons if (drive := _drive(comparison.run)) is not None]
    return any(not _same_motion(drives[0], drive) for drive in drives[1:])


def unfairness(comparisons: Sequence[Comparison], names: Sequence[str]) -> Iterator[str]:
    """What would make a comparison of these runs unfair."""
    first, *targets = (_drive(comparison.run) for comparison in comparisons)
    if not targets:
        return
    reference = names[0].replace("Run", "run")
    for name, target in zip(names[1:], targets, strict=True):
        if first is None or target is None:
            yield f"{name}: it is not known whether the table moved as in {reference}. Compare the table's traces."
        elif not _same_motion(first, target):
            yield f"{name} did not play the same motion as {reference}, so not every difference is the building's."
    for name, comparison in zip(names, comparisons, strict=True):
        if _fell(comparison):
            yield f"{name}: the building fell, so its peaks cannot be compared."
        elif comparison.run.manifest.motion and comparison.run.outcome != "completed":
            yield f"{name} was cut short, so it may have missed the peaks that a whole run reaches."
    roofs = {roof.level for comparison in comparisons if (roof := roof_displacement(comparison))}
    if len(roofs) > 1:
        yield "The highest sensor is not on the same floor in each run, so “roof” is not the same place."
    if len({comparison.fixed_highpass_hz for comparison in comparisons}) > 1:
        yield Message("The runs pass different filters. ", HIGHPASS, " gives them all one.")
