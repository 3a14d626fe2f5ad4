"""A hybrid run against the whole numerical system, and how well the table played its part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import fft

from shaketable.analysis.scores import nrmse
from shaketable.analysis.traces import DriftTrace
from shaketable.core.arrays import Array, peak
from shaketable.model import FrameModel, Model
from shaketable.motion.conditioning import second_derivative
from shaketable.rig import Rig
from shaketable.runs import Run
from shaketable.runs.manifest import RecordedHybrid
from shaketable.signals.drift import filtered
from shaketable.substructuring.split import Split
from shearframe.brief import brief
from shearframe.measure.filters import drift_gain
from shearframe.measure.noise import noise_density

GROUND = "ground_m_s2"
_POOR_TRACKING = 0.04  # a resonance makes about three times this of the drift's error
_BELOW_MODE = 3.0  # the corner of the tracking's filter, under the whole system's first mode
_WEAKEST_POWER = 1e-5  # of the table's strongest; where it moved less, the run says nothing of the building


@dataclass(frozen=True, eq=False)
class HybridScores:
    """How a hybrid test went. The table's and the interface's displacements pass one high-pass.

    Attributes:
        recorded: The lead and the link's round trip, and what the rehearsal expected.
        ground_m_s2: The acceleration under the virtual part at each sample, in m/s².
        ground_m: Its displacement, in m.
        virtual_m: The virtual masses against the ground, as (samples, masses), in m.
        interface_m: The top virtual mass against the room, which the table was to follow, in m.
        table_m: The table as its sensor measured it, in m.
        tracking_delay_s: How far the table was behind the interface, in s; negative if it was ahead.
        tracking_nrmse: The rms of their difference over the interface's.
        tracking_peak_error: The largest difference over the interface's peak.
        tracking_noise: The rms error that the noise of the table's sensor would show by itself.
        no_feedback_m: Each drift if the table had played the model's interface motion, as (samples, drifts), in m.
            It is worked out from this run, for a linear building. None if the run was cut short.
        no_feedback_nrmse: How far that is from the measured drift, in the worst storey; NaN if it is not known.
    """

    recorded: RecordedHybrid
    ground_m_s2: Array
    ground_m: Array
    virtual_m: Array
    interface_m: Array
    table_m: Array
    tracking_delay_s: float
    tracking_nrmse: float
    tracking_peak_error: float
    tracking_noise: float
    no_feedback_m: Array | None
    no_feedback_nrmse: float

    def __repr__(self) -> str:
        return brief(self, tracking_nrmse=self.tracking_nrmse, tracking_delay_s=self.tracking_delay_s)

    def summary(self) -> dict[str, Any]:
        """The scores as the commands print them in JSON."""
        return self.recorded.model_dump(exclude={"format"}) | {
            "tracking_delay_s": self.tracking_delay_s,
            "tracking_nrmse": self.tracking_nrmse,
            "tracking_peak_error": self.tracking_peak_error,
            "no_feedback_nrmse": self.no_feedback_nrmse,
            "virtual_peak_m": [peak(column) for column in self.virtual_m.T],
        }


def is_hybrid(run: Run) -> bool:
    """Whether the run closed the loop, and still has its ground motion."""
    return run.manifest.hybrid is not None and {GROUND, "ground_m"} <= run.motion.keys()


def whole_system(rig: Rig, ground_m_s2: Array) -> tuple[Model, Array]:
    """The building's model, and the table's acceleration that drives it as the whole numerical system would."""
    split = Split.of(rig)
    response = split.whole_response(ground_m_s2)
    return FrameModel(split.building), response.level_acceleration_m_s2[:, split.masses - 1]


def whole_system_of(run: Run, rig: Rig) -> tuple[Model, Array]:
    """`whole_system` at a run's samples. A rig with no virtual part stands on the run's."""
    rig = rig.model_copy(update={"virtual": rig.virtual or run.rig.virtual})
    model, table_m_s2 = whole_system(rig, run.motion[GROUND])
    return model, at_samples(table_m_s2, run.samples)


def at_samples(values: Array, samples: int) -> Array:
    """Values at each tick, cut to a run's length or filled up with zeros."""
    fitted = np.zeros((samples, *values.shape[1:]))
    fitted[: len(values)] = values[:samples]
    return fitted


def against_room(ground_m: Array, virtual_m: Array) -> Array:
    """The ground and then each virtual mass against the room, as (samples, 1 + masses)."""
    return np.column_stack([ground_m, ground_m[:, None] + virtual_m])


def hybrid_cautions(scores: HybridScores | None, rig: Rig) -> Iterator[str]:
    """What to know of a hybrid run's tracking and of its prediction."""
    if scores is None:
        return
    if scores.tracking_nrmse > np.hypot(_POOR_TRACKING, 1.5 * scores.tracking_noise):
        yield (
            f"The table was {scores.tracking_nrmse:.0%} off the virtual part, so the building did not get the motion "
            "that the whole structure would give it. Tighten the belt, and check the gain of its sensor."
        )
    if rig.building.amplitude is not None:
        yield "The whole system is predicted with the frame at its typical amplitude, and not as that changes."


def score_hybrid(
    run: Run, table_m_s2: Array, drifts: Sequence[DriftTrace], window: slice, corner_hz: float
) -> HybridScores | None:
    """Score a run's tracking from the table's measured acceleration. None unless it is a hybrid run."""
    if run.manifest.hybrid is None or run.rig.virtual is None or not is_hybrid(run):
        return None
    ground_m_s2 = at_samples(run.motion[GROUND], run.samples)
    stored_m = run.motion.get("virtual_m", np.zeros((0, len(run.rig.virtual.mass_kg))))  # none after a crash
    virtual_m = at_samples(stored_m, run.samples)
    known = min(run.samples, len(stored_m))
    pushed_m_s2 = np.zeros(run.samples)
    pushed_m_s2[1 : max(1, known - 1)] = np.diff(virtual_m[:known, -1], 2) * run.rate_hz**2
    both_m_s2 = np.column_stack([ground_m_s2 + pushed_m_s2, table_m_s2])
    corner_hz = min(corner_hz, float(Split.of(run.rig).whole.modes.frequencies_hz[0]) / _BELOW_MODE)
    interface_m, table_m = filtered(both_m_s2, run.rate_hz, corner_hz, integrate=True).T

    # Once the table has been stopped, or sent back to its centre, it no longer tracks anything.
    followed = min(known, len(run.motion.get("steps", ())), round(run.manifest.hybrid.closed_s * run.rate_hz))
    if run.outcome != "completed":
        followed = max(0, followed - round(2 * run.rate_hz / corner_hz))  # the filter smears a stop this far back
    scored = slice(window.start, min(window.stop, followed))
    no_feedback_m = _without_feedback(run, drifts) if run.outcome == "completed" and known else None
    errors = []
    if no_feedback_m is not None:
        pairs = zip(no_feedback_m.T, drifts, strict=True)
        errors = [nrmse(column[window], drift.measured_m[window]) for column, drift in pairs if drift.can_judge]
    return HybridScores(
        run.manifest.hybrid,
        ground_m_s2,
        at_samples(run.motion["ground_m"], run.samples),
        virtual_m,
        interface_m,
        table_m,
        *_tracking(interface_m[scored], table_m[scored], run.rate_hz, _noise_m(table_m_s2, run.rate_hz, corner_hz)),
        no_feedback_m,
        max(errors, default=np.nan),
    )


def _noise_m(table_m_s2: Array, rate_hz: float, corner_hz: float) -> float:
    """The rms travel that the noise of the table's sensor gives by itself."""
    frequency_hz, step_hz = np.linspace(0, 30 * corner_hz, 3000, retstep=True)
    squared_gain = step_hz * np.sum(drift_gain(frequency_hz, corner_hz) ** 2)
    return float(np.sqrt(noise_density(table_m_s2, rate_hz).value * squared_gain))


def _tracking(interface_m: Array, table_m: Array, rate_hz: float, noise_m: float) -> tuple[float, float, float, float]:
    """The delay, the rms and peak errors, and the noise. A small delay leaves an error of itself times the speed."""
    if len(interface_m) < rate_hz or not interface_m.any():
        return np.nan, np.nan, np.nan, np.nan
    error_m = interface_m - table_m
    speed_m_s = np.gradient(interface_m) * rate_hz
    delay_s = float(error_m @ speed_m_s / (speed_m_s @ speed_m_s))
    return delay_s, nrmse(table_m, interface_m), peak(error_m) / peak(interface_m), noise_m / float(interface_m.std())


def _without_feedback(run: Run, drifts: Sequence[DriftTrace]) -> Array:
    """A linear building's drift is in proportion to the table's motion at each frequency, whatever its model."""
    size = fft.next_fast_len(2 * run.samples, real=True)
    # At the tick of sample n the table stands at setpoint n - 1.
    played_m = np.append(0, run.motion["displacement_m"])
    played = fft.rfft(second_derivative(played_m), size)
    replayed = fft.rfft(whole_system_of(run, run.rig)[1], size)
    power = np.abs(played) ** 2
    ratio = 1 + (replayed - played) * played.conj() / (power + _WEAKEST_POWER * power.max())
    measured = fft.rfft(np.column_stack([drift.measured_m for drift in drifts]), size, axis=0)
    return np.asarray(fft.irfft(ratio[:, None] * measured, size, axis=0)[: run.samples])
