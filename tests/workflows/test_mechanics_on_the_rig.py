"""Soft storey, isolator, damper and motor on the simulated rig, whose integrator is not the model's."""

import numpy as np
import pytest

from shaketable.analysis.comparison import compare
from shaketable.core.errors import InputError
from shaketable.motion import make_motion
from shaketable.present.figures.run import overlay_chart
from shaketable.rig import load_rig
from shaketable.workflows.connection import Connection
from shaketable.workflows.motor import motor_on, plan_motor
from shaketable.workflows.predict import predict
from shaketable.workflows.shake import shake
from shearframe import modes


@pytest.fixture(scope="module")
def quake():
    return make_motion("quake", duration_s=6, pga_g=0.25)


def run_motor(rig="motor-3", out=None, **speeds):
    planned = plan_motor(rig, **speeds)
    with Connection(planned.rig, fast=True) as connection:
        return compare(motor_on(connection, planned, out))


def labels(comparison):
    return [panel.y.label for panel in overlay_chart(comparison).panels]


def test_drift_gathers_in_the_soft_storey(quake):
    comparison = shake(quake, "soft-storey-3", fast=True)
    assert max(storey.nrmse for storey in comparison.storeys) < 0.1
    assert comparison.storeys[0].measured_peak_m > 2.5 * comparison.storeys[1].measured_peak_m


def test_an_isolated_frame_is_scored_on_its_bearing_and_accelerations(quake):
    comparison = shake(quake, "isolated-3", fast=True)
    summary = comparison.summary()
    assert summary["bearing"]["nrmse"] < 0.1
    assert summary["bearing"]["measured_peak_m"] == pytest.approx(
        predict(quake, "isolated-3").summary()["peak_bearing_travel_m"], rel=0.1
    )
    assert [trace.level for trace in comparison.accelerations] == ["raft", "floor1", "floor2", "floor3"]
    assert max(trace.nrmse for trace in comparison.accelerations) < 0.1
    fixed_base = predict(quake, "classroom-3").level_peak_acceleration_m_s2[-1]
    assert comparison.accelerations[-1].measured_peak_m_s2 < 0.5 * fixed_base
    assert {"Bearing, mm", "Floor 3, g"} <= set(labels(comparison))


def test_the_damper_is_measured_and_calms_the_frame(quake):
    comparison = shake(quake, "damper-3", fast=True)
    assert comparison.summary()["damper"]["nrmse"] < 0.1
    assert comparison.storeys[0].nrmse < 0.1
    assert "Damper, mm" in labels(comparison)
    without = compare(comparison.run, "classroom-3").storeys[0]
    assert without.nrmse > 0.5
    assert np.std(without.measured_m) < 0.75 * np.std(without.predicted_m)


def test_a_steady_motor_reaches_the_resonant_amplitude_with_the_table_still():
    comparison = run_motor(duration_s=10)
    assert comparison.run.outcome == "completed"
    assert not comparison.run.position_steps.any()
    assert max(storey.nrmse for storey in comparison.storeys) < 0.1
    found = modes(load_rig("motor-3").building.frame())
    roof_m = 0.015 * 0.025 / found.modal_mass_kg[0] / (2 * 0.02)
    assert comparison.storeys[0].measured_peak_m == pytest.approx(roof_m * found.shapes[0, 0], rel=0.06)


def test_a_run_up_on_an_isolated_frame_pushes_the_motors_own_floor():
    rig = load_rig("motor-3").updated(
        {"building": {"motor": {"floor": 2}, "isolator": {"mass_kg": 0.3, "period_s": 0.6}}}
    )
    comparison = run_motor(rig, to_hz=12, duration_s=5)
    assert np.flatnonzero(comparison.run.motion["force_n"].any(axis=0)).tolist() == [2]
    assert max(trace.nrmse for trace in comparison.accelerations) < 0.15


def test_a_run_up_peaks_just_after_it_passes_the_first_mode():
    planned = plan_motor("motor-3", to_hz=5, duration_s=60)
    response = planned.predict().response
    at_hz = planned.speed_at_hz(response.time_s)[np.abs(response.drift_m[:, 0]).argmax()]
    assert 1 < at_hz / modes(response.frame).frequencies_hz[0] < 1.1


def test_a_motor_that_would_break_the_frame_is_refused(tmp_path):
    rig = load_rig("motor-3").updated({"building": {"motor": {"eccentricity_m": 0.3}}})
    with pytest.raises(InputError, match="drift would reach"):
        run_motor(rig, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
