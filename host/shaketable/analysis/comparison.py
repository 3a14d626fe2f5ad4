"""A model against a stored run: both traces through one filter, and the scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shaketable.analysis.cautions import drift_cautions, levels_passed, run_cautions, sensor_cautions
from shaketable.analysis.hybrid import HybridScores, hybrid_cautions, score_hybrid
from shaketable.analysis.match import Match, match_of
from shaketable.analysis.one_storey import one_storey_rig
from shaketable.analysis.positions import (
    first_mode_alone,
    frequency_cautions,
    position_cautions,
    position_structure,
    position_traces,
)
from shaketable.analysis.prediction import predicted_spans, spans_in
from shaketable.analysis.structure import Structure, TracePeaks, measure_structure, roof_among
from shaketable.analysis.swings import Swings, swings_of
from shaketable.analysis.traces import (
    AccelerationTrace,
    DriftTrace,
    TableTrace,
    sensor_lags_s,
)
from shaketable.analysis.tracing import (
    acceleration_traces,
    aligned_acceleration,
    drift_traces,
    highest_useful_hz,
    table_and_roof,
    table_as_drawn,
    table_trace,
)
from shaketable.core.arrays import Array, peak
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.offload import heavy
from shaketable.core.results import Result
from shaketable.core.terms import HIGHPASS
from shaketable.model.errors import collapse_words
from shaketable.rig import TABLE, Rig, RigLike, load_rig
from shaketable.runs import Run, RunLike, open_run
from shearframe.brief import brief
from shearframe.response import Collapse

FROM = option("from_s", "--from", "From")
TO = option("to_s", "--to", "To")


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """What a run measured, beside what a model predicts from the table's measured motion.

    Traces cover the whole run. Peaks and scores cover ``window_s``.

    `plot` draws "drift", "table", "spectra", and where they apply "loops" and "hybrid".

    Attributes:
        run: The stored run.
        rig: The rig whose building is the model.
        highpass_hz: The lowest corner of the filter that both traces passed, in Hz. Below it, drift is taken from the
            load on each storey, unless the user fixed the corner.
        window_s: The start and end of the part that is scored, in s.
        table_m_s2: The table's measured acceleration, in m/s²; zeros if it has no sensor.
        table_in_band_m_s2: The same as it is drawn, without the noise and the motor's buzz above its motion.
        drifts: The drift between each sensor and the next, lowest first, with any bearing and damper.
        accelerations: The acceleration at the top of each of those spans.
        table: The table's motion against its target, or None unless the run was driven and the table has a sensor.
        warnings: What to know before trusting the numbers.
        has_model: Whether anything was predicted. If not, the predicted traces and their scores are NaN.
        structure: Frequency, damping, sway and amplification from the data alone, or None if no floor has a sensor.
        hybrid: Of a hybrid run, the ground, the virtual part and the tracking scores. Its prediction is that of the
            whole numerical system.
        fixed_highpass_hz: The corner that the user fixed, in Hz, or None.
    """

    run: Run
    rig: Rig
    highpass_hz: float
    window_s: tuple[float, float]
    table_m_s2: Array
    table_in_band_m_s2: Array
    drifts: tuple[DriftTrace, ...]
    accelerations: tuple[AccelerationTrace, ...]
    table: TableTrace | None
    warnings: tuple[str, ...]
    has_model: bool = True
    structure: Structure | None = None
    hybrid: HybridScores | None = None
    fixed_highpass_hz: float | None = None

    def __repr__(self) -> str:
        run = self.run
        return brief(
            self, run=run.name, rig=self.rig.name, source=run.source, outcome=run.outcome, warnings=len(self.warnings)
        )

    @property
    def time_s(self) -> Array:
        """The time of each sample, in s."""
        return self.run.time_s

    @property
    def window(self) -> slice:
        """The samples that peaks and scores cover."""
        return slice(*(round(time_s * self.run.rate_hz) for time_s in self.window_s))

    @property
    def storeys(self) -> tuple[DriftTrace, ...]:
        """The ``drifts`` of storeys alone, without a bearing or damper."""
        return tuple(drift for drift in self.drifts if drift.span.kind == "storey")

    @property
    def table_peak_m_s2(self) -> float:
        """The table's largest acceleration, in m/s²; NaN if it has no sensor."""
        measured = TABLE in self.run.levels and self.run.manifest.has_lengths
        return peak(self.table_in_band_m_s2[self.window]) if measured else np.nan

    @property
    def table_nrmse(self) -> float | None:
        """How far the table was from its target (0 is perfect), or None if that is not known."""
        return None if self.table is None else self.table.nrmse

    @cached_property
    def match(self) -> Match | None:
        """The model's match in size and phase, and why it is poor if it is. None if there is nothing to judge."""
        return match_of(self)

    def one_storey_rig(self, mass_kg: float, height_m: float | None = None) -> Rig:
        """Make a first model of the tower: one storey, with the frequency and damping that this run measured.

        Args:
            mass_kg: The mass that sways, in kg: the roof, its load and sensor, and about a third of the frame.
            height_m: The tower's height, in m, which sets its drift abort. By default the rig's, or 0.45.

        Returns:
            The run's rig with that building, and sensors on the table and the roof. Its damping is 2 % if the
            run does not show it.

        Raises:
            InputError: The run does not show the tower's frequency, or a value is out of range.
        """
        return one_storey_rig(self.run, self.structure, mass_kg, height_m)


def scored_window(run: Run, from_s: float | None, to_s: float | None) -> slice:
    """The samples between two times. None is the run's own start or end."""
    length_s = run.samples / run.rate_hz
    start_s = from_s or 0.0
    asked_end_s = length_s if to_s is None else to_s
    end_s = min(asked_end_s, length_s)
    if (from_s, to_s) != (None, None) and not 0 <= start_s <= end_s - 2 / run.rate_hz:
        raise InputError(
            f"the window from {start_s:g} s to {asked_end_s:g} s holds none of this run.",
            Message("Choose ", FROM, " below ", TO, f", between 0 and {length_s:g} s."),
            run.folder,
        )
    return slice(round(start_s * run.rate_hz), round(end_s * run.rate_hz))


@heavy
def compare(
    run: RunLike,
    rig: RigLike | None = None,
    *,
    from_s: float | None = None,
    to_s: float | None = None,
    highpass_hz: float | None = None,
) -> Comparison:
    """Measure a run's drift, and score a model against it.

    Args:
        run: A run, its folder, or a result that has one. A `Comparison` keeps its own model, window and filter,
            but for those that are given.
        rig: The rig whose building is the model: a rig, a calibration, a file or a shipped rig's name. By default
            the run's own.
        from_s: Where the scored part starts, in s. By default at the start.
        to_s: Where it ends, in s. By default at the end.
        highpass_hz: A fixed corner in Hz, below which the drifts keep nothing. By default any that was fixed for
            the run; otherwise slow drift is kept too.

    Returns:
        The measured and predicted traces, with their peaks, scores and warnings.

    Raises:
        InputError: The run or rig cannot be read, they do not suit each other, or an option is out of range.
    """
    if isinstance(run, Comparison):
        if all(option is None for option in (rig, from_s, to_s, highpass_hz)):
            return run
        rig = run.rig if rig is None else rig
        highpass_hz = run.fixed_highpass_hz if highpass_hz is None else highpass_hz
        if from_s is None and to_s is None and run.window_s != (0, run.run.samples / run.run.rate_hz):
            from_s, to_s = run.window_s
    run = open_run(run)
    rig = run.rig if rig is None else load_rig(rig)
    window = scored_window(run, from_s, to_s)
    swings = swings_of(run)
    if swings is not None and not swings.known.has_lengths:
        return _without_lengths(run, rig, swings, window)
    spans = spans_in(run, rig)

    measured = aligned_acceleration(run, sensor_lags_s(run.manifest, rig))
    table_roof = table_and_roof(run, measured)
    fixed_hz = _fixed_corner_hz(run, highpass_hz)
    table_m_s2 = measured[:, run.levels.index(TABLE)] if TABLE in run.levels else np.zeros(run.samples)
    predicted = predicted_spans(run, rig, table_m_s2, spans)
    fallen = []
    if isinstance(predicted, Collapse):
        fallen = [f"{collapse_words(predicted)} So no prediction is drawn."]
        predicted = None
    if swings is None:
        top_hz = highest_useful_hz(run, table_roof)
        drifts, corner_hz = drift_traces(run, spans, measured, predicted, fixed_hz, window)
    else:
        top_hz = swings.rate_hz / 2
        drifts, corner_hz = position_traces(run, swings, spans, predicted, fixed_hz, window), fixed_hz or 0.0
    accelerations = acceleration_traces(run, spans, measured, predicted, top_hz, window)

    table = table_trace(run, table_m_s2, window)
    in_band_m_s2 = table_as_drawn(run, table_m_s2, top_hz, driven=table is not None)
    warnings = [*fallen, *run_cautions(run, rig), *sensor_cautions(drifts), *drift_cautions(drifts)]
    if swings is not None:
        warnings += position_cautions(run, swings, drifts)
    if run.outcome != "fault":
        warnings += levels_passed(run, drifts)
    hybrid = score_hybrid(run, table_m_s2, drifts, window, corner_hz)
    warnings += hybrid_cautions(hybrid, rig)
    structure = None
    if (roof := roof_among(run.levels)) and len(table_roof.roof_m_s2[window]):
        top = [span.upper for span in spans].index(roof)
        drawn = TracePeaks(
            sway=drifts[top].place,
            roof_m_s2=accelerations[top].measured_peak_m_s2,
            table_m_s2=peak(in_band_m_s2[window]) if TABLE in run.levels else np.nan,
        )
        if swings is None:
            structure = measure_structure(table_roof, window, top_hz, roof, drawn)
        else:
            structure = position_structure(run, swings, window, roof, drawn)
        if run.manifest.cause == "fallen":
            structure = structure.without_peaks()
        warnings += frequency_cautions(run, structure)
    return Comparison(
        run=run,
        rig=rig,
        highpass_hz=corner_hz,
        window_s=(window.start / run.rate_hz, window.stop / run.rate_hz),
        table_m_s2=table_m_s2,
        table_in_band_m_s2=in_band_m_s2,
        drifts=tuple(drifts),
        accelerations=tuple(accelerations),
        table=table,
        warnings=tuple(warnings),
        has_model=predicted is not None,
        structure=structure,
        hybrid=hybrid,
        fixed_highpass_hz=fixed_hz,
    )


def _without_lengths(run: Run, rig: Rig, swings: Swings, window: slice) -> Comparison:
    """A film with no size has no traces and no peaks, since any of them would pass for a length."""
    roof = roof_among(run.levels)
    structure = None if roof is None else first_mode_alone(run, swings, window, roof)
    aliased = () if structure is None else frequency_cautions(run, structure)
    return Comparison(
        run=run,
        rig=rig,
        highpass_hz=0.0,
        window_s=(window.start / run.rate_hz, window.stop / run.rate_hz),
        table_m_s2=np.zeros(run.samples),
        table_in_band_m_s2=np.zeros(run.samples),
        drifts=(),
        accelerations=(),
        table=None,
        warnings=(*run.manifest.warnings, *run.warnings, *aliased),
        has_model=False,
        structure=structure,
    )


def _fixed_corner_hz(run: Run, highpass_hz: float | None) -> float | None:
    if highpass_hz is None:
        return run.manifest.fixed_highpass_hz
    if not 0.01 <= highpass_hz < run.rate_hz / 4:
        cure = f"Choose between 0.01 and {run.rate_hz / 4:g} Hz; about a third of the first mode is usual."
        raise InputError(f"a corner of {highpass_hz:g} Hz is not possible.", cure, place=HIGHPASS)
    return highpass_hz
