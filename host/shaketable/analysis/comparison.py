"""A model against a stored run: both traces through one filter, and the scores."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.analysis.alignment import on_sensor_clock
from shaketable.analysis.cautions import drift_cautions, run_cautions
from shaketable.analysis.scores import nrmse, peak, table_in_band
from shaketable.analysis.traces import AccelerationTrace, DriftTrace, TableTrace
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.model.runner import Predictor, forces_on
from shaketable.rig import TABLE, Rig, load_rig
from shaketable.rig.spans import differences, spans_between
from shaketable.runs import Run, open_run
from shaketable.signals.drift import filtered, noise_floor_m
from shaketable.signals.interpolation import between_samples
from shearframe import modes


@dataclass(frozen=True, eq=False)
class Comparison:
    """Traces cover the whole run. Peaks and scores cover ``window_s``."""

    run: Run
    rig: Rig  # the model
    highpass_hz: float
    window_s: tuple[float, float]
    table_m_s2: Array  # zeros if the table has no sensor
    drifts: tuple[DriftTrace, ...]  # from the bottom up, bearing and damper included
    accelerations: tuple[AccelerationTrace, ...]
    table: TableTrace | None  # of a driven run
    warnings: tuple[str, ...]

    @property
    def time_s(self) -> Array:
        return self.run.time_s

    @property
    def storeys(self) -> tuple[DriftTrace, ...]:
        return tuple(drift for drift in self.drifts if drift.span.kind == "storey")

    @property
    def table_nrmse(self) -> float | None:
        return None if self.table is None else self.table.nrmse

    def summary(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        run = self.run
        return {
            "run_dir": str(run.folder),
            "source": run.source,
            "outcome": run.outcome,
            "reason": run.manifest.reason,
            "rig": self.rig.name,
            "samples": run.samples,
            "samples_lost": run.samples_lost,
            "rate_hz": run.rate_hz,
            "highpass_hz": self.highpass_hz,
            "window_s": list(self.window_s),
            "warnings": list(self.warnings),
            "storeys": [drift.summary() for drift in self.storeys],
            **{drift.span.kind: drift.summary() for drift in self.drifts if drift.span.kind != "storey"},
            "accelerations": [trace.summary() for trace in self.accelerations],
            **({} if self.table is None else {"table_nrmse": self.table.nrmse}),
        }


def aligned_acceleration(run: Run) -> Array:
    """(samples, sensors) at the ticks themselves: each sensor's read offset and filter delay is taken out."""
    columns = zip(run.acceleration_m_s2.T, run.manifest.channels, strict=True)
    return np.column_stack([between_samples(column, -channel.offset_s * run.rate_hz) for column, channel in columns])


def scored_window(run: Run, from_s: float | None, to_s: float | None) -> slice:
    length_s = run.samples / run.rate_hz
    start_s, end_s = from_s or 0.0, length_s if to_s is None else min(to_s, length_s)
    if (from_s, to_s) != (None, None) and not 0 <= start_s <= end_s - 2 / run.rate_hz:
        raise InputError(
            f"the window from {start_s:g} s to {length_s if to_s is None else to_s:g} s holds none of this run.",
            f"Choose --from below --to, between 0 and {length_s:g} s.",
            run.folder,
        )
    return slice(round(start_s * run.rate_hz), round(end_s * run.rate_hz))


def compare(
    run: Run | str | Path,
    rig: Rig | str | Path | None = None,
    *,
    from_s: float | None = None,
    to_s: float | None = None,
    highpass_hz: float | None = None,
) -> Comparison:
    """Score a model against a run: by default the model and the filter stored with it."""
    run = open_run(run)
    model = run.rig if rig is None else load_rig(rig)
    rate_hz, window = run.rate_hz, scored_window(run, from_s, to_s)
    corner_hz = run.manifest.highpass_hz if highpass_hz is None else highpass_hz
    if highpass_hz is not None and not 0.01 <= corner_hz < rate_hz / 4:
        cure = f"Choose between 0.01 and {rate_hz / 4:g} Hz; about a third of the first mode is usual."
        raise InputError(f"a corner of {corner_hz:g} Hz is not possible.", cure, place="--highpass")
    frame, spans = model.building.frame(), spans_between(run.levels, model.building)
    levels = (TABLE, *frame.levels)

    measured = aligned_acceleration(run)
    table = measured[:, run.levels.index(TABLE)] if TABLE in run.levels else np.zeros(run.samples)
    forces = forces_on(frame.levels, run.motion.get("force_n"), run.rig.building.levels, run.samples)
    predicted, displacement = Predictor(frame, rate_hz).whole(table, forces)

    # The prediction is integrated from its accelerations too, so that the filter treats both traces alike.
    across = measured @ differences(spans, run.levels)
    measured_m = filtered(across, rate_hz, corner_hz, integrate=True)
    predicted_across = np.column_stack([table, predicted]) @ differences(spans, levels)
    predicted_m = filtered(predicted_across, rate_hz, corner_hz, integrate=True)
    drifts = tuple(
        DriftTrace(span, measured_m[:, i], predicted_m[:, i], window, noise_floor_m(across[:, i], rate_hz, corner_hz))
        for i, span in enumerate(spans)
    )

    # Above the modes and the table's band there is only noise.
    top_hz = 1.5 * max(run.rig.table.band_hz[1], modes(run.rig.building.frame()).frequencies_hz[-1])
    accelerations = []
    for level in (span.upper for span in spans):
        pair = np.column_stack([measured[:, run.levels.index(level)], predicted[:, frame.levels.index(level)]])
        seen, foreseen = filtered(pair, rate_hz, corner_hz, top_hz).T
        accelerations.append(AccelerationTrace(level, seen, foreseen, window))

    achieved = None
    if TABLE in run.levels and (target := run.motion.get("target_m_s2")) is not None and target.any():
        if run.manifest.timebase != "ticks":
            target = on_sensor_clock(target, table, rate_hz, run.rig.table.band_hz)
        target, actual = table_in_band(target, table, rate_hz, run.rig.table.band_hz)
        achieved = TableTrace(target, actual, nrmse(actual[window], target[window]))

    unfiltered_m = [peak(column[window]) for column in (displacement @ differences(spans, frame.levels)).T]
    warnings = (*run_cautions(run, model), *drift_cautions(drifts, unfiltered_m, corner_hz))
    window_s = (window.start / rate_hz, window.stop / rate_hz)
    return Comparison(run, model, corner_hz, window_s, table, drifts, tuple(accelerations), achieved, warnings)
