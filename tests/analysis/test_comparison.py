from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from shaketable import make_motion, shake
from shaketable.analysis.comparison import compare
from shaketable.analysis.live import LiveComparison
from shaketable.analysis.scores import nrmse
from shaketable.core.errors import InputError
from shaketable.rig import load_rig
from shaketable.runs import Manifest, RecordedChannel, open_run, store_run
from support.rigs import as_built, faulty, shaken, true_drift


@pytest.fixture(scope="module")
def quake(tmp_path_factory):
    return shaken(out=tmp_path_factory.mktemp("quake"))


def records_of(run):
    return np.fromfile(run.folder / "samples.bin", run.manifest.record_type)


def test_the_as_built_model_matches_and_the_nominal_one_plainly_does_not(quake):
    assert max(storey.nrmse for storey in compare(quake, as_built(quake.rig)).storeys) <= 0.10
    assert min(storey.nrmse for storey in compare(quake).storeys) >= 0.5


def test_el_centro(data):
    run = shaken(motion=data / "text/elcentro_chopra.csv", fit=True)
    assert (run.outcome, run.samples_lost) == ("completed", 0)
    assert max(storey.nrmse for storey in compare(run, as_built(run.rig)).storeys) <= 0.15


def test_measured_drift_is_the_true_drift_behind_the_same_filter(quake):
    highpass = signal.butter(4, quake.manifest.highpass_hz, "highpass", fs=quake.rate_hz, output="sos")
    truth = signal.sosfiltfilt(highpass, true_drift(quake), axis=0)
    for storey, true in zip(compare(quake).storeys, truth.T, strict=True):
        assert nrmse(storey.measured_m, true) <= 0.10


def test_measured_drift_does_not_depend_on_the_model(quake):
    other = quake.rig.updated({"building": {"stiffness_n_per_m": [90, 5000, 300], "mass_kg": [1, 2, 3]}})
    for one, two in zip(compare(quake).storeys, compare(quake, other).storeys, strict=True):
        assert np.array_equal(one.measured_m, two.measured_m)
        assert not np.allclose(one.predicted_m, two.predicted_m)


def test_the_model_follows_what_the_table_did_not_what_it_was_told():
    run = shaken(as_built(load_rig()).updated({"simulated": {"steps_per_mm": 100}}))
    comparison = compare(run)
    assert comparison.table_nrmse == pytest.approx(0.2, abs=0.02)
    assert max(storey.nrmse for storey in comparison.storeys) <= 0.10


def test_live_traces_do_not_depend_on_the_blocks_and_match_the_causal_truth(quake):
    manifest, records = quake.manifest.model_copy(update={"rig": as_built(quake.rig)}), records_of(quake)
    whole, live = LiveComparison(manifest).push(records), LiveComparison(manifest)
    blocks = [live.push(part) for part in np.array_split(records, 1500)]
    assert np.vstack([block.predicted_m for block in blocks]) == pytest.approx(whole.predicted_m, abs=1e-9)
    assert np.vstack([block.measured_m for block in blocks]) == pytest.approx(whole.measured_m, abs=1e-9)
    assert live.nrmse.max() <= 0.10
    highpass = signal.butter(4, manifest.highpass_hz, "highpass", fs=quake.rate_hz, output="sos")
    truth = signal.sosfilt(highpass, true_drift(quake), axis=0)
    late = round(-manifest.channels[0].offset_s * quake.rate_hz)  # live traces keep the sensors' own delay
    assert nrmse(whole.measured_m[late:, 0], truth[: live.count - late, 0]) <= 0.10


def test_lost_samples_are_counted_marked_and_bridged():
    run = shaken(as_built(faulty({"kind": "corrupt-bytes"}, {"kind": "drop-bytes"})))
    assert run.samples_lost == run.samples - len(records_of(run)) > 50
    comparison, live = compare(run), LiveComparison(run.manifest)
    live.push(records_of(run))
    assert live.samples_lost == run.lost[: int(records_of(run)["index"][-1])].sum()
    assert any(f"{run.samples_lost} of {run.samples}" in warning for warning in comparison.warnings)
    assert max(storey.nrmse for storey in comparison.storeys) <= 0.15


def test_a_drift_near_the_noise_is_marked_unresolved():
    comparison = compare(shaken(motion="sine", pga_g=0.005, duration_s=3))
    assert not comparison.storeys[-1].resolved
    assert any("Only a range" in warning and "noise" in warning for warning in comparison.warnings)


def test_fewer_sensors_than_floors_measure_across_storeys():
    wiring = [{"level": level, "mux_channel": i} for i, level in enumerate(["table", "floor2", "floor3"])]
    comparison = compare(shaken(as_built(load_rig()).updated({"sensors": {"channels": wiring}})))
    assert [storey.span.name for storey in comparison.storeys] == ["Storeys 1-2", "Storey 3"]
    assert max(storey.nrmse for storey in comparison.storeys) <= 0.10


def test_a_stiff_frame_at_a_low_rate_is_predicted_without_loss():
    """One mass at 30 Hz, sampled at 120 Hz, against the closed-form steady state."""
    omega, forcing, zeta = 2 * np.pi * 30, 2 * np.pi * 27, 0.05
    rig = load_rig().updated(
        {"building": {"mass_kg": [1], "stiffness_n_per_m": [omega**2], "damping_ratio": zeta}, "simulated": None}
    )
    ground = np.exp(1j * forcing * np.arange(1200) / 120)
    drift = -ground / (omega**2 - forcing**2 + 2j * zeta * omega * forcing)
    channels = [RecordedChannel(level="table"), RecordedChannel(level="floor1")]
    manifest = Manifest(source="imported", outcome="completed", rate_hz=120, highpass_hz=10, channels=channels, rig=rig)
    store_run(Path(), manifest, np.column_stack([ground, ground - forcing**2 * drift]).real)
    (storey,) = compare(open_run("."), from_s=2, to_s=9).storeys
    assert storey.nrmse < 0.01
    assert storey.measured_m[240:1080] == pytest.approx(drift.real[240:1080], abs=0.002 * abs(drift[0]))


@pytest.mark.parametrize("options", [{"from_s": 50}, {"from_s": 5, "to_s": 2}, {"highpass_hz": 0}, {"to_s": np.nan}])
def test_a_senseless_window_or_filter_is_refused(quake, options):
    with pytest.raises(InputError):
        compare(quake, **options)


def test_a_table_that_was_stopped_scores_as_it_would_have_until_then():
    motion = make_motion("quake", duration_s=8)
    whole = shake(motion, fast=True).table
    stopped = shake(motion, fast=True, faults=["stop-button@2"])  # while the quake is gentle beside the jolt
    until = slice(0, round(1.7 * stopped.run.rate_hz))
    error = np.linalg.norm((whole.achieved_m_s2 - whole.target_m_s2)[until]) / np.linalg.norm(whole.target_m_s2[until])
    assert stopped.table_nrmse == pytest.approx(error, rel=0.15)
