"""Runs set against each other: before and after a retrofit, or up to six in a report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.hybrid import at_samples
from shaketable.analysis.response import base_shear, ringing_after_shaking, rms, roof_displacement
from shaketable.core.arrays import Array, peak
from shaketable.core.levels import TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.terms import HIGHPASS
from shaketable.core.units import G_M_S2
from shaketable.present.response import RINGING_MEANING, RMS_MEANING, scored
from shaketable.present.run import table_peak_m_s2
from shaketable.present.values import NOT_MEASURED, ResultTable, fixed
from shaketable.runs import Run

SWAY_PEAK = "Sway peak, mm"
SWAY_RMS = "Sway rms, mm"
RINGING = "Ringing time, s"
NOTES = ("Sway is the roof against the table.", RMS_MEANING, RINGING_MEANING)
_LIKE_FILTERS = 1.5


@dataclass(frozen=True)
class Quantity:
    """One number of one run.

    Attributes:
        value: In the unit that its label names.
        resolved: False if it is too near the sensors' noise to trust.
        at_least: True if the true value may be larger.
        decimals: How many it is shown with.
    """

    value: float
    resolved: bool = True
    at_least: bool = False
    decimals: int = 2

    def __str__(self) -> str:
        digits = fixed(self.value, self.decimals)
        if not self.resolved:
            return f"{digits}*"
        return f"≥ {digits}" if self.at_least else digits

    def change_from(self, first: "Quantity | None") -> float | None:
        """The change as a fraction, or None unless both are known well enough to give one."""
        if first is None or not first.value > 0 or np.isnan(self.value):
            return None
        if any(each.at_least or not each.resolved for each in (first, self)):
            return None
        return self.value / first.value - 1


Quantities = dict[str, Quantity]


def _percent(change: float) -> str:
    return f"{100 * change:+z.0f} %"


def peak_quantities(comparison: Comparison) -> Quantities:
    """Each drift's measured peak and then each level's, lowest first."""
    quantities = {
        f"{drift.span.name}, mm": Quantity(1000 * drift.measured_peak_m, drift.resolved) for drift in comparison.drifts
    }
    if TABLE in comparison.run.levels:
        quantities["Table, g"] = Quantity(table_peak_m_s2(comparison) / G_M_S2)
    for trace in comparison.accelerations:
        quantities[f"{Level(trace.level).label.capitalize()}, g"] = Quantity(trace.measured_peak_m_s2 / G_M_S2)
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
    window = scored(comparison)
    common = slice(window.start, window.start + round(length_s * rate_hz))
    quantities = {}
    roof = roof_displacement(comparison)
    if roof is not None and len(roof.measured_m[window]):
        rang = ringing_after_shaking(comparison)
        roof_m_s2 = next(trace.measured_m_s2 for trace in comparison.accelerations if trace.level == roof.level)
        quantities = {
            SWAY_PEAK: Quantity(1000 * peak(roof.measured_m[window]), roof.resolved),
            SWAY_RMS: Quantity(1000 * rms(roof.measured_m[common]), roof.resolved),
            RINGING: Quantity(np.nan)
            if rang is None
            else Quantity(rang.duration_s, at_least=not rang.ended, decimals=1),
            "Roof peak, g": Quantity(peak(roof_m_s2[window]) / G_M_S2),
            "Roof rms, g": Quantity(rms(roof_m_s2[common]) / G_M_S2, decimals=3),
        }
    if (shear := base_shear(comparison)) is not None:
        quantities["Base shear, N"] = Quantity(peak(shear.measured_n[window]))
    for drift in comparison.drifts:
        quantities[f"{drift.span.name} rms, mm"] = Quantity(1000 * rms(drift.measured_m[common]), drift.resolved)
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


def runs_table(heading: str, captions: Sequence[str], columns: Sequence[Quantities]) -> ResultTable:
    """A column for each run, with the change from the first in brackets."""

    def cell(label: str, column: Quantities) -> str:
        if label not in column:
            return NOT_MEASURED
        change = None if column is columns[0] else column[label].change_from(columns[0].get(label))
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
    """Present two runs, from before to after."""
    first, second = overall_quantities((before, after))
    rows = []
    for label in _labels((first, second)):
        change = second[label].change_from(first.get(label)) if label in second else None
        values = [str(column.get(label, NOT_MEASURED)) for column in (first, second)]
        rows.append([label, *values, "" if change is None else _percent(change)])
    return PairResults(
        table=ResultTable(("Measured", "Before", "After", "Change"), rows),
        summary=sway_summary(first, second),
        warnings=tuple(unfairness((before, after), ("Before", "After"))),
    )


def sway_summary(before: Quantities, after: Quantities) -> str:
    """How the roof's peak sway, its rms and the ringing time changed, or "" if that is not known."""
    if SWAY_PEAK not in before or SWAY_PEAK not in after:
        return ""
    peak_change = after[SWAY_PEAK].change_from(before[SWAY_PEAK])
    rms_change = after[SWAY_RMS].change_from(before[SWAY_RMS])
    if peak_change is None or rms_change is None:
        return ""
    summary = f"The roof's peak sway {_went(peak_change)}, and its rms {_went(rms_change)}."
    if np.isnan([before[RINGING].value, after[RINGING].value]).any():
        return summary
    return f"{summary} It rang on for {before[RINGING]} s before, and {after[RINGING]} s after."


def _went(change: float) -> str:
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
    corners_hz = [comparison.highpass_hz for comparison in comparisons]
    if max(corners_hz) > _LIKE_FILTERS * min(corners_hz):
        yield Message(
            "The runs pass different filters, each suited to its own building. ", HIGHPASS, " gives them all one."
        )
