"""What a motion and a building would do, worked out before anything moves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import shearframe
from shaketable.analysis.run_traces import Pose
from shaketable.core.arrays import Array
from shaketable.core.offload import heavy
from shaketable.model import modes_hz, required_model, respond_to_samples
from shaketable.motion import Plan, make_motion, plan_motion
from shaketable.rig import Rig
from shaketable.rig.spans import Span, differences, spans_between
from shaketable.workflows.predict import Prediction, absorbs, predict
from shaketable.workflows.spectrum import MotionSpectrum, scaled_spectrum

SPECTRUM_DAMPING = 0.05


@dataclass(frozen=True)
class MotionRequest:
    """A motion as it was asked for, before it is planned for any rig. ``code`` and ``ductility`` are only drawn."""

    source: str | Path = "quake"
    options: Mapping[str, Any] = field(default_factory=dict)
    fit: bool = False
    time_scale: float = 1.0
    code: str | None = None
    ductility: float | None = None

    def plan(self, rig: Rig) -> Plan:
        return plan_motion(make_motion(self.source, **self.options), rig, fit=self.fit, time_scale=self.time_scale)


@dataclass(frozen=True, eq=False)
class MotionPreview:
    """A planned motion, with the spectra of what the table would play."""

    plan: Plan
    spectra: MotionSpectrum


@heavy
def preview_motion(request: MotionRequest, rig: Rig) -> MotionPreview:
    """The spectrum is of the motion as it would be played, over periods that take in every mode."""
    plan = request.plan(rig)
    _ = plan.check.reach  # here, and not on the window's thread
    natural_hz = modes_hz(rig)
    shortest_s = max(0.02, np.min(0.8 / natural_hz, initial=0.05))
    periods_s = np.geomspace(shortest_s, np.max(1.5 / natural_hz, initial=3 * plan.time_scale), 120)
    design = request.ductility, request.code
    return MotionPreview(
        plan, scaled_spectrum(plan.as_played, rig, periods_s, SPECTRUM_DAMPING, plan.time_scale, *design)
    )


@dataclass(frozen=True, eq=False)
class BuildingPreview:
    """The modes of a rig's model, and its drift under a planned motion."""

    rig: Rig
    plan: Plan
    modes: shearframe.Modes
    spans: tuple[Span, ...]
    drift_m: Array  # (samples, spans)
    peak_drift_m: Array  # until any collapse
    absorbing: Prediction | None  # with its loops and energy, of a building that has braces or can yield

    def mode_pose(self, mode: int, phase: float) -> Pose:
        """The shape at a phase of its cycle, as large as is good to look at, with the predicted drift bands."""
        shape = self.modes.shapes[mode]
        building = self.rig.building
        size_m = min(
            0.12 * sum(building.heights_m) / np.abs(shape).max(),
            0.3 * min(building.heights_m) / np.abs(np.diff(shape, prepend=0)).max(),
        )
        storeys = [span.kind == "storey" for span in self.spans]
        return Pose(size_m * math.sin(phase) * shape, building.drift_band(self.peak_drift_m[storeys]))


@heavy
def preview_building(rig: Rig, plan: Plan) -> BuildingPreview:
    """The drift that the rig's model predicts for a planned motion, with no filter."""
    model = required_model(rig.building)
    spans = spans_between(model.levels, rig.building)
    response, _ = respond_to_samples(model, plan.target_m_s2, plan.rate_hz)
    drift_m = response.level_displacement_m @ differences(spans, model.levels)
    absorbing = predict(plan.as_played, rig) if absorbs(response.frame) else None
    return BuildingPreview(rig, plan, model.modes, spans, drift_m, np.nanmax(np.abs(drift_m), axis=0), absorbing)
