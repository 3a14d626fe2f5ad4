"""How well a model matches a run, and the likeliest reason if it does not. The presenter puts it in words."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from shaketable.analysis.cautions import sensors_differ
from shaketable.analysis.ranges import largest
from shaketable.analysis.scores import nrmse
from shaketable.analysis.traces import AccelerationTrace, DriftTrace
from shaketable.core.arrays import Array
from shaketable.model import model_of
from shaketable.signals.interpolation import between_samples
from shearframe.measure.first_mode import first_mode
from shearframe.measure.wiring import DESCRIBED_MODE_ERROR, Lines, estimate_wiring, spectra_of

if TYPE_CHECKING:
    from shaketable.analysis.comparison import Comparison

Cause = Literal[
    "clipped",
    "gaps",
    "reversed",
    "swapped",
    "sensor",
    "timing",
    "moving at start",
    "amplitude",
    "frequency",
    "damping",
    "shape",
]

_GOOD_NRMSE = 0.3
_LONGEST_LAG_S = 0.03
_LOST_FRACTION = 0.05
_BEYOND_CALIBRATION = 1.3
_DAMPING_FACTOR = 1.4


@dataclass(frozen=True)
class Diagnosis:
    """The likeliest reason for a poor match.

    Attributes:
        cause: Which it is. "shape" is what is left: the first mode is right, and the storeys' shares of it are not.
        level: The sensor at fault, for a cause that lies with one.
        measured: The run's value of what the cause names: a frequency in Hz, a damping ratio, a sway in m, a lag in s.
        modelled: The model's; for "amplitude", the nearer end of the calibrated range.
    """

    cause: Cause
    level: str = ""
    measured: float = math.nan
    modelled: float = math.nan


@dataclass(frozen=True)
class Match:
    """The drifts that can be judged against their prediction.

    Attributes:
        worst: The drift with the highest score.
        nrmse: Its score, less what the sensors' noise accounts for.
        peak_errors: Each resolved drift's predicted peak over its measured one, less 1. There are none unless the
            largest drift is resolved.
        correlation: Of the largest drift with its prediction: 1 in step, -1 opposite.
        diagnosis: The likeliest reason for a poor score, or None if the score is good.
    """

    worst: DriftTrace
    nrmse: float
    peak_errors: tuple[float, ...]
    correlation: float
    diagnosis: Diagnosis | None

    @property
    def peak_error(self) -> float:
        """The one that is furthest from 0."""
        return max(self.peak_errors, key=abs, default=math.nan)


def match_of(comparison: "Comparison") -> Match | None:
    """Judge the model by the drifts that allow it. None if none does, or if there is no model."""
    judged = [drift for drift in comparison.drifts if drift.can_judge]
    if not judged or not comparison.has_model:
        return None
    worst = max(judged, key=_beyond_noise)
    widest = max(judged, key=lambda drift: drift.measured_peak_m)
    size_is_known = largest([drift.peak for drift in comparison.drifts]).resolved
    sized = [drift for drift in judged if size_is_known and drift.resolved]
    diagnosis = None
    if _beyond_noise(worst) > _GOOD_NRMSE:
        diagnosis = _diagnose(comparison)
    elif any(map(sensors_differ, comparison.drifts)):  # the drifts allow for the fault, so they do not show it
        diagnosis = _of_wiring(comparison) or _of_sensors(comparison)
        sized = [] if diagnosis else sized
    return Match(
        worst=worst,
        nrmse=_beyond_noise(worst),
        peak_errors=tuple(drift.predicted_peak_m / drift.measured_peak_m - 1 for drift in sized),
        correlation=_correlation(widest.measured_m[widest.window], widest.predicted_m[widest.window]),
        diagnosis=diagnosis,
    )


def _diagnose(comparison: "Comparison") -> Diagnosis:
    """Faults of the measurement come first, since they spoil whatever else it would show."""
    run = comparison.run
    window = comparison.window
    clipped = run.clipped[window].sum(axis=0)
    if clipped.any():
        return Diagnosis("clipped", run.levels[int(clipped.argmax())])
    if run.lost[window].mean() > _LOST_FRACTION:
        return Diagnosis("gaps")
    causes = (judge(comparison) for judge in (_of_wiring, _of_sensors, _of_start, _of_first_mode))
    return next(filter(None, causes), Diagnosis("shape"))


def _of_wiring(comparison: "Comparison") -> Diagnosis | None:
    """A sign or an order that the shaking allows, and that would halve the model's error."""
    traces = comparison.accelerations
    accel_m_s2 = np.column_stack([comparison.table_m_s2, *(trace.measured_m_s2 for trace in traces)])[traces[0].window]
    model = model_of(comparison.rig)
    spectra = spectra_of(accel_m_s2, comparison.run.rate_hz)
    if model is None or spectra is None or not spectra.moving.any():
        return None
    lines = Lines.of_spectra(spectra)
    if comparison.structure is None or math.isnan(comparison.structure.frequency_hz):
        wiring = estimate_wiring(lines, model.modes.frequencies_hz[0], DESCRIBED_MODE_ERROR)
    else:
        wiring = estimate_wiring(lines, comparison.structure.frequency_hz)
    for trace, sign in zip(traces, wiring.signs[1:], strict=True):
        if sign <= 0 and _nrmse_against(trace, -trace.measured_m_s2) < (trace.nrmse / 2 if sign else _GOOD_NRMSE):
            return Diagnosis("reversed", trace.level)
    scores = np.array([[_nrmse_against(place, sensor.measured_m_s2) for sensor in traces] for place in traces])
    places = np.arange(len(traces))
    best = min((np.array(order[1:]) - 1 for order in wiring.orders(lines)), key=lambda own: scores[places, own].sum())
    moved = places[best != places]
    if scores[moved, best[moved]].sum() < scores[moved, moved].sum() / 2:
        return Diagnosis("swapped", traces[moved[0]].level)
    return None


def _of_sensors(comparison: "Comparison") -> Diagnosis | None:
    traces = comparison.accelerations
    worst = max(traces, key=lambda trace: trace.nrmse)
    # Near one resonance, a model that is a little off in frequency looks late too; but then at every level.
    others = [trace.nrmse for trace in traces if trace is not worst]
    if not others or max(others) >= min(_GOOD_NRMSE, worst.nrmse / 3):
        return None
    lags_s = np.linspace(-_LONGEST_LAG_S, _LONGEST_LAG_S, 31)
    moved = between_samples(worst.measured_m_s2, lags_s * comparison.run.rate_hz)
    scores = [_nrmse_against(worst, column) for column in moved.T]
    if min(scores) < worst.nrmse / 2:
        return Diagnosis("timing", worst.level, float(lags_s[np.argmin(scores)]))
    return Diagnosis("sensor", worst.level)


def _of_start(comparison: "Comparison") -> Diagnosis | None:
    """The model starts from rest, and a log may begin in mid-shake."""
    trace = max(comparison.accelerations, key=lambda trace: trace.measured_peak_m_s2)
    opening = trace.measured_m_s2[: max(2, round(comparison.run.rate_hz / 2))]
    error = (trace.measured_m_s2 - trace.predicted_m_s2)[trace.window] ** 2
    in_first_third = error[: len(error) // 3].sum() > 0.7 * error.sum()
    moving = opening.std() > 0.5 * trace.measured_m_s2.std()
    return Diagnosis("moving at start") if moving and in_first_third else None


def _of_first_mode(comparison: "Comparison") -> Diagnosis | None:
    structure = comparison.structure
    if structure is None:
        return None
    mark = comparison.rig.building.calibrated
    if mark is not None and mark.sway_m is not None and structure.resolved:
        nearest_m = float(np.clip(structure.sway_peak_m, *mark.sway_m))
        if not nearest_m / _BEYOND_CALIBRATION <= structure.sway_peak_m <= nearest_m * _BEYOND_CALIBRATION:
            return Diagnosis("amplitude", structure.roof, structure.sway_peak_m, nearest_m)
    if math.isnan(structure.frequency_hz):
        return None
    # The prediction is measured as the run was, so that a model that changes with amplitude is met where it was.
    roof = next(trace for trace in comparison.accelerations if trace.level == structure.roof)
    modelled = first_mode(comparison.table_m_s2[roof.window], roof.predicted_m_s2[roof.window], comparison.run.rate_hz)
    if modelled is None:
        return None
    # An error of one damping ratio in frequency costs about as much as a factor of e in damping.
    width = np.nanmax([structure.damping_ratio, 0.01])
    frequency_error = abs(modelled.frequency_hz / structure.frequency_hz - 1) / width
    damping_error = abs(math.log(modelled.damping_ratio / structure.damping_ratio))  # NaN if either is not known
    if damping_error > max(math.log(_DAMPING_FACTOR), frequency_error):
        return Diagnosis("damping", structure.roof, structure.damping_ratio, modelled.damping_ratio)
    if frequency_error > _GOOD_NRMSE:
        return Diagnosis("frequency", structure.roof, structure.frequency_hz, modelled.frequency_hz)
    return None


def _beyond_noise(drift: DriftTrace) -> float:
    """The drift's nrmse, less the part that the sensors' noise accounts for."""
    mean_square = float(np.mean(drift.measured_m[drift.window] ** 2))
    return math.sqrt(max(drift.nrmse**2 - drift.noise_floor_m**2 / mean_square, 0))


def _nrmse_against(trace: AccelerationTrace, measured_m_s2: Array) -> float:
    """The score that the trace's prediction would have against another measurement."""
    return nrmse(trace.predicted_m_s2[trace.window], measured_m_s2[trace.window])


def _correlation(first: Array, second: Array) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-300))
