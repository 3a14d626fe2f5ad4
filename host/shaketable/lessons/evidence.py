"""What a handout carries in place of answers: the samples behind its plots, which `collect` measures again.

Whatever was worked out from them stays out: a corrected model, a filter's corner, a motion's tuned frequency.
"""

import base64
import io
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from shaketable.core.formats import read_arrays
from shaketable.lessons.actions import compare_with_first, forecast
from shaketable.lessons.description import Lesson, Step
from shaketable.lessons.findings import Findings
from shaketable.lessons.measures import Observation
from shaketable.motion import plan_from_arrays
from shaketable.rig import Rig
from shaketable.runs import Manifest, Run, open_run
from shaketable.runs.calibration_files import PROBE_FOLDER
from shaketable.workflows.calibrate import calibrate_runs
from shaketable.workflows.pluck import pluck_run
from shearframe.measure.drift import USUAL_CORNER_HZ

_RECORDING = {"source", "outcome", "rate_hz", "timebase", "channels", "hybrid", "positions"}
_EQUIPMENT = {"building", "virtual", "table", "sensors"}
_OF_THE_MODEL = {"nrmse", "described_nrmse", "forecast_mm", "described_forecast_mm"}


class _Recording(BaseModel):
    manifest: dict[str, Any]
    arrays: str


class _StepEvidence(BaseModel):
    """A step that was left out has no rig. A forecast has its motion in place of recordings."""

    rig: Rig | None = None
    described: Rig | None = None
    band_hz: tuple[float, float] | None = None
    steady: bool = False
    motion: str = ""
    recordings: list[_Recording] = []


def evidence_of(lesson: Lesson, observations: Mapping[str, Observation]) -> dict[str, Any]:
    """Plain data for each step that the tasks rest on."""
    asked = _asked(lesson)
    return {name: _step_evidence(observations[name], measures) for name, measures in asked.items()}


def answers_from(lesson: Lesson, evidence: Mapping[str, Any]) -> dict[str, float]:
    """Measure ``evidence`` again, for the results that the tasks need. NaN for one that cannot be had."""
    asked = _asked(lesson)
    observations: dict[str, Observation] = {}
    for step in lesson.steps:
        if step.name in asked:
            found = _StepEvidence.model_validate(evidence[step.name])
            observations[step.name] = _observed(step, found, observations)
    needed = tuple(rule for rule in lesson.results if rule.name in lesson.task_needs)
    results = Findings(lesson.model_copy(update={"results": needed}), observations).results
    return {name: result.to_mark_by for name, result in results.items()}


def _asked(lesson: Lesson) -> dict[str, set[str]]:
    """The measures that the tasks need, by step. A calibration is compared with an earlier one, so all are kept."""
    asked: dict[str, set[str]] = {}
    for step in lesson.steps:
        if measures := {name.partition(".")[2] for name in lesson.task_needs if name.startswith(f"{step.name}.")}:
            asked[step.name] = measures
    if any({"weak_storey", "stiffness_lost_percent"} & measures for measures in asked.values()):
        return {step.name: set() for step in lesson.steps if step.do == "calibrate"} | asked
    return asked


def _step_evidence(observed: Observation, measures: Collection[str]) -> dict[str, Any]:
    if observed.described is None:
        return {}
    runs = [] if observed.run is None else [observed.run]
    if observed.run and observed.calibration:
        runs.insert(0, open_run(observed.run.folder.parent / PROBE_FOLDER))
    evidence: dict[str, Any] = {
        "rig": _equipment(_blurred(observed.described)),
        "band_hz": observed.band_hz if observed.step.do == "sweep" else None,
        "steady": observed.drive_hz is not None,
        "recordings": list(map(_recording, runs)),
    }
    if not _OF_THE_MODEL.isdisjoint(measures):
        evidence |= {"rig": _equipment(observed.model or runs[-1].rig), "described": _equipment(observed.described)}
    if (plan := observed.plan) is not None:
        evidence["motion"] = _packed(displacement_m=plan.displacement_m, target_m_s2=plan.target_m_s2)
    return evidence


def _equipment(rig: Rig) -> dict[str, Any]:
    return {key: value for key, value in rig.as_data().items() if key in _EQUIPMENT}


def _blurred(rig: Rig) -> Rig:
    """A well described rig would be the answer. Measuring needs only the size of its stiffness."""
    if not rig.building.described:
        return rig
    rough = 2 ** np.round(np.log2(rig.building.storey_stiffness_n_per_m))
    building = rig.building.with_storeys(None, rough, damping_ratio=0.05)
    return rig.model_copy(update={"building": building.model_copy(update={"amplitude": None})})


def _recording(run: Run) -> dict[str, Any]:
    arrays = {"raw": run.raw, "missing": run.missing, "position_steps": run.position_steps, **run.motion}
    if run.stamps_s is not None:
        arrays["stamps_s"] = run.stamps_s
    return {"manifest": run.manifest.model_dump(mode="json", include=_RECORDING), "arrays": _packed(**arrays)}


def _packed(**arrays: Any) -> str:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return base64.b64encode(buffer.getvalue()).decode("ascii")


def _unpacked(text: str) -> dict[str, Any]:
    return read_arrays(io.BytesIO(base64.b64decode(text)))


def _run(recording: _Recording, rig: Rig, name: str) -> Run:
    unmeasured = {"rig": rig, "highpass_hz": USUAL_CORNER_HZ, "highpass_from": "guess"}
    manifest = Manifest.model_validate(recording.manifest | unmeasured)
    arrays = _unpacked(recording.arrays)
    raw, missing, position_steps = (arrays.pop(key) for key in ("raw", "missing", "position_steps"))
    stamps_s = arrays.pop("stamps_s", None)
    return Run(Path(name), manifest, raw, missing, position_steps, arrays, stamps_s=stamps_s)


def _observed(step: Step, evidence: _StepEvidence, earlier: Mapping[str, Observation]) -> Observation:
    if (rig := evidence.rig) is None:
        return Observation(step)
    observed = Observation(step, evidence.described or rig, band_hz=evidence.band_hz)
    if step.do == "forecast":
        forecast(observed, rig, plan_from_arrays(rig, **_unpacked(evidence.motion)))
        return observed
    runs = [_run(recording, rig, f"{step.name}-{i}") for i, recording in enumerate(evidence.recordings)]
    observed.run = runs[-1]
    if step.do == "calibrate":
        observed.calibration = calibrate_runs(runs, store=False)
        compare_with_first(observed, earlier)
    elif step.do == "pluck":
        observed.pluck = pluck_run(observed.run)
    if evidence.steady:
        observed.drive_hz = observed.wave_hz()
    return observed
