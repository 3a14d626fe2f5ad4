"""Two runs of one shake, such as a film and accelerometers: lined up, and each a check on the other."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.response import roof_displacement
from shaketable.analysis.scores import nrmse
from shaketable.analysis.traces import range_summary
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.signals.drift import filtered
from shearframe.measure.alignment import Alignment, align
from shearframe.measure.drift import Peak
from shearframe.measure.positions import swing_hz

_SLOW = 1 / 3  # of the sway's frequency: below it, accelerometers see little
_ONE_SHAKE = 0.9  # the least correlation. Two shakes of one tower ring alike, and reach about 0.8
_CLEARLY_BETTER = 1.5  # times less unexplained power than the next best start


@dataclass(frozen=True, eq=False)
class WitnessedSpan:
    """One drift, as both runs measured it. Each pair has the first run's value first.

    Attributes:
        traces_m: On the first run's clock, facing its way; the second is NaN where it was not recording.
        permanent_m: None for accelerometers.
        difference: The rms between the traces over that of the first, without the slow part that only positions show.
    """

    name: str
    traces_m: tuple[Array, Array]
    peaks: tuple[Peak, Peak]
    permanent_m: tuple[float | None, float | None]
    difference: float

    @property
    def peaks_agree(self) -> bool:
        """Whether the two ranges overlap."""
        return all(one.high_m is None or other.low_m <= one.high_m for one, other in (self.peaks, self.peaks[::-1]))


@dataclass(frozen=True, eq=False)
class Witnesses:
    """Two runs of one shake. ``spans`` are the drifts that both have, lowest first, and then the roof's sway."""

    first: Comparison
    second: Comparison
    alignment: Alignment
    spans: tuple[WitnessedSpan, ...]
    warnings: tuple[str, ...]

    def summary(self) -> dict[str, Any]:
        """As `compare` prints it in JSON. The peaks are the second run's."""
        spans = [
            {"name": span.name, "measured_peak_m": span.peaks[1].value_m, "permanent_m": span.permanent_m[1]}
            | range_summary(span.peaks[1])
            | {"difference": span.difference, "peaks_agree": span.peaks_agree}
            for span in self.spans
        ]
        return {
            "run_dir": str(self.second.run.folder),
            "starts_later_s": self.alignment.start_s,
            "clock_ratio": self.alignment.clock_ratio,
            "reversed": self.alignment.sign < 0,
            "spans": spans,
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True, eq=False)
class _Seen:
    """What one run has of a span."""

    name: str
    trace_m: Array
    peak: Peak
    permanent_m: float | None


def witnesses_of(first: Comparison, second: Comparison) -> Witnesses:
    """Line two runs up by the roof's sway. Raises InputError unless they are of one shake."""
    own, other = _seen(first), _seen(second)
    corner_hz = _SLOW * swing_hz(own[-1].trace_m, first.run.rate_hz)

    def quick(comparison: Comparison, seen: _Seen) -> Array:
        return filtered(seen.trace_m[:, None], comparison.run.rate_hz, corner_hz)[:, 0]

    alignment = align(quick(first, own[-1]), first.run.rate_hz, quick(second, other[-1]), second.run.rate_hz)
    if not alignment.likeness >= _ONE_SHAKE:
        cure = "Check that both are of the same shake, and that a film's slow motion is given in its marks."
        raise InputError(f"its roof does not sway like that of {first.run.name}.", cure, second.run.folder)

    def witnessed(one: _Seen, two: _Seen) -> WitnessedSpan:
        moved_m, quick_m = (
            alignment.onto(first.time_s, second.time_s, each) for each in (two.trace_m, quick(second, two))
        )
        both = np.isfinite(moved_m)
        permanent_m = None if two.permanent_m is None else alignment.sign * two.permanent_m
        difference = nrmse(quick_m[both], quick(first, one)[both])
        return WitnessedSpan(
            one.name, (one.trace_m, moved_m), (one.peak, two.peak), (one.permanent_m, permanent_m), difference
        )

    spans = [witnessed(one, two) for one in own for two in other if one.name == two.name]
    warnings = []
    if 1 - alignment.rival**2 < _CLEARLY_BETTER * (1 - alignment.likeness**2):
        warnings.append("The swings are so alike that the two runs may be lined up half a swing or more apart.")
    if apart := [span.name.lower() for span in spans if not span.peaks_agree]:
        warnings.append(
            f"The two disagree on the peak of {', '.join(apart)}. Check the tower's size in the marks, where each "
            "sensor was, and that both recorded the whole shake."
        )
    return Witnesses(first, second, alignment, tuple(spans), tuple(warnings))


def _seen(comparison: Comparison) -> list[_Seen]:
    """Each storey, and last the roof's sway."""
    run = comparison.run
    run.require_lengths()
    roof = roof_displacement(comparison)
    structure = comparison.structure
    on_the_roof = structure is not None and Level(structure.roof).floor == run.rig.building.floors
    if roof is None or structure is None or structure.sway is None or not on_the_roof:
        raise InputError(
            "this run does not show the roof's sway.", "Measure the table and the roof in both.", run.folder
        )
    below = [drift for drift in comparison.drifts if drift.span.kind != "damper"]
    sets_m = [drift.permanent_m for drift in below if drift.permanent_m is not None]
    sway = _Seen("Roof sway", roof.measured_m, structure.sway, sum(sets_m) if sets_m else None)
    storeys = [_Seen(drift.span.name, drift.measured_m, drift.peak, drift.permanent_m) for drift in below]
    return [*storeys, sway] if len(storeys) > 1 else [sway]
