"""Calibration through the simulated rig, the emulated one, and on measured frames."""

import json
import signal
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
import pytest

from shaketable.analysis.comparison import compare
from shaketable.core.errors import InputError, RigError, Stopped
from shaketable.rig import load_rig
from shaketable.runs import open_run
from shaketable.runs.calibration_files import load_calibration
from shaketable.workflows.calibrate import calibrate, calibrate_live, calibrate_runs
from shaketable.workflows.changes import what_changed
from shaketable.workflows.connection import Connection
from shaketable.workflows.excitation import blind_plan, probe_plan
from shaketable.workflows.pluck import pluck
from shearframe import ShearFrame, respond
from support.buildings import building, random_building
from support.calibrating import calibrated, lab_run, rig_for, shorten_sweeps
from support.emulator import LockstepPort, emulated

TRUTH = random_building(2)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return calibrated(rig_for(TRUTH, secret=True), tmp_path_factory.mktemp("calibration"))


def test_a_building_described_wrongly_is_recovered_without_nearing_an_abort(found):
    assert found.stiffness_n_per_m == pytest.approx(TRUTH.stiffness_n_per_m, rel=0.005)
    assert found.damping_ratios == pytest.approx(TRUTH.damping_ratios, rel=0.1)
    assert (
        found.source == "simulated" and found.warnings == found.model == () and "passes straight into" in found.notes[0]
    )
    probe_m, sweeps_m = (max(storey.measured_peak_m for storey in compare(run).storeys) for run in found.run_dirs)
    assert probe_m < sweeps_m < 0.5 * 0.25 * 0.15
    good = found.transfer.coherence > 0.95
    assert found.transfer.fitted[good] == pytest.approx(found.transfer.measured[good], rel=0.2)


def test_the_stored_form_opens_as_it_was_and_keeps_a_secret(found, tmp_path):
    assert load_calibration(found.run_dir.parent).summary() == found.summary()
    data = json.loads((found.run_dir / "calibration.json").read_text(encoding="utf-8"))
    assert "stiffness_n_per_m" not in data["rig"]["simulated"]
    for change, words in [({"format": 4}, "newer shaketable"), ({"mass_kg": [1]}, "each of the 3 floors")]:
        (tmp_path / "calibration.json").write_text(json.dumps(data | change), encoding="utf-8")
        with pytest.raises(InputError, match=words):
            load_calibration(tmp_path)


def test_a_calibration_of_format_1_still_opens():
    stored = load_calibration(Path(__file__).parents[1] / "fixtures" / "format1" / "calibration.json")
    assert stored.calibrated_rig.building.stiffness_n_per_m == pytest.approx([540, 570], rel=0.01)
    assert stored.transfer.peaks_hz == pytest.approx(stored.frequencies_hz, rel=0.02)
    assert stored.transfer.measured.shape == (len(stored.transfer.frequency_hz), 2)


def test_a_loss_of_five_percent_is_placed_and_a_second_look_raises_no_alarm(found, monkeypatch):
    shorten_sweeps(monkeypatch)
    weaker = replace(TRUTH, stiffness_n_per_m=TRUTH.stiffness_n_per_m * [1, 0.95, 1])
    changes = what_changed(found, calibrated(rig_for(weaker), "weaker", seed=1))
    assert changes.weakened == (2,) and changes.verdict.startswith("Storey 2 lost 5.0 %")
    unchanged = what_changed(found.run_dirs[0], found)
    assert unchanged.weakened == () and unchanged.verdict.startswith("No storey changed")


@pytest.mark.parametrize("plan", [probe_plan, blind_plan])
def test_the_blind_shakes_are_safe_for_an_undamped_building_of_any_stiffness(plan):
    rig = load_rig()
    table_m_s2 = plan(rig).target_m_s2
    for stiffness in np.geomspace(25, 10000, 12):
        response = respond(ShearFrame([0.35] * 3, [stiffness] * 3, 0.0), table_m_s2, 0.005)
        assert np.abs(response.drift_m).max() < 0.8 * 0.25 * 0.15
        assert np.abs(response.acceleration_m_s2).max() < 0.8 * 6 * 9.81


def test_clipped_samples_are_named_and_left_out(found):
    run = open_run(found.run_dir)
    limit = 0.7 * float(np.abs(run.raw[:, 3]).max())
    channels = (*run.manifest.channels[:3], run.manifest.channels[3].model_copy(update={"clips_at": (-limit, limit)}))
    raw = run.raw.copy()
    raw[:, 3] = raw[:, 3].clip(-limit - 1, limit + 1)
    clipped = calibrate(
        replace(
            run, raw=raw, folder=run.folder / "clipped", manifest=run.manifest.model_copy(update={"channels": channels})
        )
    )
    assert "floor 3 clipped" in clipped.warnings[0]
    assert clipped.stiffness_n_per_m == pytest.approx(TRUTH.stiffness_n_per_m, rel=0.005)


def test_with_no_sensor_on_the_table_the_command_stands_in(monkeypatch):
    shorten_sweeps(monkeypatch)
    truth = building([0.5], [300])
    rig = rig_for(truth).updated({"sensors": {"channels": [{"level": "floor1"}]}})
    alone = calibrated(rig, "run")
    assert alone.stiffness_n_per_m == pytest.approx([300], rel=0.01) and "commanded motion" in alone.warnings[0]


def test_a_tower_that_nobody_has_described_can_be_plucked():
    decay = pluck(rig="tower", fast=True, seconds=6).decay
    assert decay.frequency_hz == pytest.approx(np.sqrt(280 / 0.4) / (2 * np.pi), rel=0.01)
    assert decay.damping_ratio == pytest.approx(0.025, rel=0.1)


def test_a_pluck_gives_the_first_mode_and_can_be_calibrated_from():
    with Connection(fast=True) as connection:
        result = pluck(rig=connection, seconds=8)
    built = building([0.35, 0.35, 0.3], [540, 570, 730])
    assert result.decay.frequency_hz == pytest.approx(built.frequencies_hz[0], rel=0.005)
    assert result.decay.damping_ratio == pytest.approx(0.018, rel=0.05)
    assert calibrate([result.run_dir]).stiffness_n_per_m == pytest.approx(built.stiffness_n_per_m, rel=0.02)


def test_cancelling_stops_the_table_and_keeps_the_probe(tmp_path):
    cancel = Event()
    with Connection() as connection, pytest.raises(Stopped):
        calibrate_live(connection, out="run", cancel=cancel, progress=lambda stage, share: share > 0 and cancel.set())
    assert open_run("run/probe").outcome == "stopped" and not (tmp_path / "run" / "sweeps").exists()


@pytest.mark.parametrize("when", ["Finding the modes", "Working out the uncertainty"])
def test_a_fit_that_is_cancelled_or_interrupted_stores_nothing(found, when):
    probe = found.run_dirs[0]
    before = {path: path.stat().st_mtime_ns for path in probe.rglob("*")}
    cancel = Event()
    with pytest.raises(Stopped):
        calibrate_runs(probe, cancel=cancel, progress=lambda stage, share: stage == when and cancel.set())
    with pytest.raises(KeyboardInterrupt):
        calibrate(probe, progress=lambda stage, share: stage == when and signal.raise_signal(signal.SIGINT))
    assert {path: path.stat().st_mtime_ns for path in probe.rglob("*")} == before


def test_cancelling_while_the_probe_is_fitted_starts_no_sweeps(tmp_path):
    cancel = Event()
    with Connection(fast=True) as connection, pytest.raises(Stopped):
        calibrate_live(connection, out="run", cancel=cancel, progress=lambda now, _: "Sizing" in now and cancel.set())
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["probe"]


def test_a_table_that_did_not_move_is_a_rig_fault_and_is_not_shaken_harder(tmp_path):
    rig = load_rig().updated({"simulated": {"faults": [{"kind": "stall-motor"}]}})
    with pytest.raises(RigError):
        calibrate(rig=rig, fast=True, out="run")
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["probe"]


def test_the_emulated_building_is_recovered_through_the_real_hex():
    truth = building([0.35, 0.35, 0.3], [540, 570, 730])
    rig = rig_for(truth)
    with Connection(rig, LockstepPort(emulated(rig, trace=False), read_s=0.02)) as connection:
        result = calibrate(connection.shake(probe_plan(rig)))  # the benchmark goes on to the sweeps
    assert result.source == "emulated"
    assert result.stiffness_n_per_m == pytest.approx(truth.stiffness_n_per_m, rel=0.01)


def test_a_measured_frame_is_predicted_blind(data):
    run = lab_run(data, "flexible_3_story/northridge", "run")
    result = calibrate(run, to_s=47)
    assert result.frequencies_hz == pytest.approx([3.68, 11.1, 16.55], rel=0.02)
    blind = compare(run, result.calibrated_rig, from_s=47, highpass_hz=1.5)
    assert max(storey.nrmse for storey in blind.storeys) <= 0.18
    sine = compare(lab_run(data, "flexible_3_story/sine_2.0", "sine"), result.calibrated_rig, highpass_hz=1.5)
    assert max(storey.nrmse for storey in sine.storeys) <= 0.28
    assert {"joints", "amplitude", "timing"} <= set(result.model)
    assert max(result.stiffness_n_per_m) < 1.3 * min(result.stiffness_n_per_m)  # its storeys are alike
    assert any("does not fit exactly" in warning for warning in result.warnings)
    points = pluck(run).decay.by_amplitude
    assert points[-1].frequency_hz > 1.01 * points[0].frequency_hz


def test_a_stiff_measured_frame(data):
    result = calibrate(lab_run(data, "stiff_1_story/el_centro_trial_1", "run"))
    assert result.frequencies_hz == pytest.approx([22], rel=0.02) and result.undetermined == ()


def test_the_swapped_floors_of_a_measured_frame_are_named(data):
    result = calibrate(lab_run(data, "flexible_3_story/bonus_event", "run"))
    assert any("floor 1 and floor 2 appear to be swapped" in warning for warning in result.warnings)
    assert any("floor 3 appears to be reversed" in warning for warning in result.warnings)
    assert result.frequencies_hz == pytest.approx([3.68, 11.1, 16.55], rel=0.025)


def test_an_empty_list_of_runs_does_not_start_the_table():
    with pytest.raises(InputError, match="no run to calibrate from"):
        calibrate([])


def test_sweeps_under_the_motors_buzz_are_not_taken_for_a_push():
    truth = building([0.496], [87.9], 0.013)
    found = calibrated(rig_for(truth, 5), "run", 1_000_005)
    assert found.stiffness_n_per_m == pytest.approx([87.9], rel=0.005)
