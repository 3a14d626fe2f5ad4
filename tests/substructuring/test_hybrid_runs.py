"""Whole hybrid tests through the byte stream, with a round trip of 20 to 60 ms."""

import re

import numpy as np
import pytest

from shaketable import InputError, RigError, compare, make_motion, repeat
from shaketable.analysis.live import LiveComparison
from shaketable.analysis.scores import nrmse
from support.hybrid import exact_response, rig_for, run_emulated, run_hybrid, run_without_feedback, worst_error
from support.overtravel import after_the_trial

QUAKE = make_motion(pga_g=0.2, duration_s=5, seed=3)
ABORT_M = 0.25 * 0.15


@pytest.fixture(scope="module")
def weak_storey(tmp_path_factory):
    rig = rig_for("soil", [0.85, 1, 1])
    comparison, drift_m = run_hybrid(rig, QUAKE, tmp_path_factory.mktemp("hybrid") / "run")
    return rig, comparison, drift_m, exact_response(rig, comparison.hybrid.ground_m_s2)


@pytest.mark.parametrize(("case", "factors"), [("soil", 0.98), ("roof", [1.02, 0.98, 1.02]), ("podium", 1.02)])
def test_the_true_drift_is_that_of_the_exact_whole_system(case, factors):
    rig = rig_for(case, np.array(factors))
    comparison, drift_m = run_hybrid(rig, QUAKE.scaled(amplitude_scale=0.6))
    assert (comparison.run.outcome, comparison.run.manifest.warnings) == ("completed", ())
    assert worst_error(drift_m, exact_response(rig, comparison.hybrid.ground_m_s2)) <= 0.08
    assert comparison.run.position_steps[-1] == 0


def test_feedback_follows_a_weak_storey_and_the_run_tells_what_none_would_give(weak_storey):
    rig, comparison, drift_m, exact_m = weak_storey
    unaided_m = run_without_feedback(rig, QUAKE)
    assert worst_error(drift_m, exact_m) <= 0.1 < 0.4 < worst_error(unaided_m, exact_m)
    samples = comparison.run.samples
    assert nrmse(comparison.hybrid.no_feedback_m[:, 0], unaided_m[:samples, 0]) < 0.1


def test_the_stored_virtual_part_moves_as_in_the_exact_whole_system(weak_storey):
    _, comparison, _, exact_m = weak_storey
    scores = comparison.hybrid
    assert nrmse(scores.virtual_m[:, 0], exact_m[:, 0]) < 0.08
    assert abs(scores.tracking_delay_s) < 0.002
    assert scores.tracking_nrmse < 0.06
    assert 0.05 <= scores.recorded.round_trip_s <= 0.08 < (scores.recorded.lead_ticks + 1) / 200


def test_the_overlay_is_the_whole_numerical_system_of_the_model_given(weak_storey):
    rig, described, _, _ = weak_storey
    true = rig.updated({"building": {"stiffness_n_per_m": rig.simulated.stiffness_n_per_m}, "virtual": None})
    assert compare(described.run, true).storeys[0].nrmse < 0.08 < 0.3 < described.storeys[0].nrmse


def test_the_live_overlay_is_the_whole_system_too(weak_storey):
    rig, comparison, _, _ = weak_storey
    run = comparison.run
    true = rig.updated({"building": {"stiffness_n_per_m": rig.simulated.stiffness_n_per_m}})
    manifest = run.manifest.model_copy(update={"rig": true})
    live = LiveComparison(manifest, ground_m_s2=run.motion["ground_m_s2"])
    for records in np.array_split(np.fromfile(run.folder / "samples.bin", manifest.record_type), 90):
        live.push(records)
    assert live.nrmse[0] < 0.12


def test_soil_runs_through_the_real_hex():
    rig = rig_for("soil", 0.98)
    comparison, drift_m = run_emulated(rig, QUAKE)
    assert (comparison.run.source, comparison.run.outcome) == ("emulated", "completed")
    closed = worst_error(drift_m, exact_response(rig, comparison.hybrid.ground_m_s2))
    print(f"nrmse {closed:.3f}, with a lead of {comparison.hybrid.recorded.lead_ticks} ticks")
    assert closed <= 0.08


def test_a_building_that_softens_is_followed():
    rig = rig_for("soil", softening=0.3)
    comparison, drift_m = run_hybrid(rig, QUAKE)
    assert comparison.run.outcome == "completed"
    exact_m = exact_response(rig, comparison.hybrid.ground_m_s2)
    closed = worst_error(drift_m, exact_m)
    unaided = worst_error(run_without_feedback(rig, QUAKE), exact_m)
    print(f"nrmse {closed:.3f}, and {unaided:.2f} with no feedback")
    assert closed <= 0.25 < unaided


@pytest.mark.parametrize(
    ("level", "change", "words"),
    [(2, {"axis": "-x"}, "floor 2"), (3, {"gain": 2.0}, "floor 3"), (1, {"gain": 0.5}, "floor 1")],
)
def test_a_wrong_sensor_is_named_and_the_loop_is_never_closed(level, change, words, tmp_path):
    rig = rig_for("soil")
    wired = [channel.model_dump(exclude_none=True) for channel in rig.channels]
    described = [channel | change if i == level else channel for i, channel in enumerate(wired)]
    rig = rig.updated({"sensors": {"channels": described}, "simulated": {"channels": wired}})
    passed = rig.with_wiring_passed("simulated")  # as if it had been knocked since the first trial
    with after_the_trial(), pytest.raises(RigError, match=f"loop was not closed.*{words}"):
        run_hybrid(passed, QUAKE, tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("case", "sensor", "factor"), [("soil", 3, -1), ("roof", 2, 2), ("podium", 1, 0)])
def test_a_sensor_that_goes_wrong_in_a_gentle_run_stops_it(case, sensor, factor):
    comparison, drift_m = run_hybrid(rig_for(case), QUAKE.scaled(amplitude_scale=0.5), spoilt=(2, sensor, factor))
    assert comparison.run.outcome == "fault"
    assert re.search("virtual interface parted|no longer fit", comparison.run.manifest.reason)
    assert np.abs(drift_m).max() < ABORT_M / 2


def test_a_table_that_does_not_follow_is_stopped_or_warned_of():
    slack = run_hybrid(rig_for("roof", drive_stiffness_n_per_m=1000), QUAKE.scaled(amplitude_scale=0.5))[0]
    assert slack.run.outcome == "fault" and "did not follow the virtual interface" in slack.run.manifest.reason
    soft = run_hybrid(rig_for("soil", drive_stiffness_n_per_m=12_000), QUAKE)[0]
    assert soft.run.outcome == "completed" and any("off the virtual part" in text for text in soft.warnings)


def test_a_late_setpoint_stops_the_table_keeps_the_data_and_says_what_to_do():
    rig = rig_for("soil", faults=[{"kind": "stall-link", "at_s": 5, "for_s": 0.15}])
    comparison, _ = run_hybrid(rig, QUAKE)
    run = comparison.run
    assert run.outcome == "fault"
    assert "came too late" in run.manifest.reason and "Close busy programs" in run.manifest.reason
    assert run.samples > 1000 and len(run.motion["virtual_m"]) > 1000
    assert comparison.hybrid.no_feedback_m is None and comparison.hybrid.tracking_nrmse < 0.15
    with pytest.raises(InputError, match="cut short"):
        repeat(run, fast=True)


def test_the_loop_outlives_lost_frames_on_a_quick_link():
    rig = rig_for("soil", latency_ms=[2, 10], faults=[{"kind": "drop-bytes", "share": 0.01}])
    comparison, drift_m = run_hybrid(rig, QUAKE)
    assert comparison.run.outcome == "completed" and comparison.run.samples_lost > 5
    assert worst_error(drift_m, exact_response(rig, comparison.hybrid.ground_m_s2)) <= 0.08
