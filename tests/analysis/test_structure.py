"""A measurement that owes nothing to the description."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from shaketable import InputError, compare, import_logs, load_rig
from shaketable.analysis.live_traces import LiveTraces
from shaketable.analysis.tracing import measured_mode
from shaketable.core.arrays import peak
from shearframe.measure.spectra import fourier_amplitude, shown_range_hz
from support.rigs import shaken, true_drift
from support.towers import TowerLog, tower_log


def imported(log, rig="tower"):
    return import_logs(log.write(Path("log.csv")), rig).run


def tower(described_hz, built_hz, **aborts):
    def stiffness(frequency_hz):
        return [0.4 * (2 * np.pi * frequency_hz) ** 2]

    building = {"mass_kg": [0.4], "stiffness_n_per_m": stiffness(described_hz), "height_m": 0.8}
    simulated = {"stiffness_n_per_m": stiffness(built_hz)}
    return load_rig("tower").updated({"building": building, "simulated": simulated, "aborts": aborts})


@pytest.mark.parametrize(
    ("kind", "frequency_hz", "damping_ratio", "storeys"),
    [
        ("quake", 2.0, 0.01, 1),
        ("quake", 11.0, 0.05, 3),
        ("hand", 2.7, 0.03, 6),
        ("hand", 10.5, 0.02, 1),
        ("sweep", 6.1, 0.08, 3),
        ("sine", 4.4, 0.02, 1),
        ("pluck", 3.3, 0.015, 1),
    ],
)
def test_an_undescribed_tower_is_measured_from_its_logs(kind, frequency_hz, damping_ratio, storeys):
    log = tower_log(kind, frequency_hz, damping_ratio, seed=101, storeys=storeys)
    run = imported(log)
    found = compare(run).structure
    mode = measured_mode(run)  # which lessons mark by, so it must be what the report says
    assert (mode.frequency_hz, mode.damping_ratio) == (found.frequency_hz, found.damping_ratio)
    assert found.frequency_hz == pytest.approx(frequency_hz, rel=0.02)
    assert found.damping_ratio == pytest.approx(damping_ratio, rel=0.25)
    assert found.sway_peak_m == pytest.approx(log.sway_peak_m, rel=0.1)
    assert found.roof_peak_m_s2 == pytest.approx(log.roof_peak_m_s2, rel=0.1)
    assert math.isnan(found.amplification) == (kind == "pluck")


def test_a_pluck_sways_as_far_as_it_was_held_and_a_tap_was_not_held():
    omega = 2 * np.pi * 4
    time_s = np.arange(1000) / 100 - 2.005
    noise = np.random.default_rng(2).normal(0, 0.01, (2, 1000))
    for start, peak_m in ((1 - 0.02j, 0.01), (1j, 0.01 * np.exp(-0.02 * np.pi / 2))):
        pole = omega * (-0.02 + 1j)
        roof = (0.01 * start * pole**2 * np.exp(pole * time_s)).real * (time_s > 0)
        roof[200] += 100 * (0.01 * start * pole).real  # the tap's own impulse
        found = compare(imported(TowerLog(noise[0], roof + noise[1], 100, 4, 0.02, peak_m, 0))).structure
        assert found.sway_peak_m == pytest.approx(peak_m, rel=0.03 if start.real else 0.1)


@pytest.mark.parametrize("gain", [0.0, 1.01, 1.8])
def test_a_record_with_no_resonance_in_it_names_no_frequency(gain):
    """Nothing moves; a block moves with the table; a tower is in a steady sine from the first sample to the last."""
    log = tower_log("pluck", 3, 0.02, seed=1)
    noise = np.random.default_rng(5).normal(0, 0.03, (2, 2200))
    sine = bool(gain) * np.sin(2 * np.pi * 2.13 * np.arange(2200) / 100)
    log.table_m_s2, log.roof_m_s2 = noise + np.array([sine, gain * sine])
    comparison = compare(imported(log))
    summary = comparison.summary()["structure"]
    assert (summary["frequency_hz"], summary["damping_ratio"]) == (None, None)
    low_m, high_m = summary["peak_range_m"]
    assert low_m <= (gain == 1.8) * 0.8 / (2 * np.pi * 2.13) ** 2 <= (high_m or math.inf)
    assert (low_m > 0) == (gain == 1.8)
    with pytest.raises(InputError, match="does not show"):
        comparison.one_storey_rig(0.4)


def test_the_second_mode_is_not_taken_for_the_first():
    found = compare(shaken(motion="sine", frequency_hz=8.4, pga_g=0.1, duration_s=6)).structure
    assert math.isnan(found.frequency_hz) or found.frequency_hz == pytest.approx(2.957, rel=0.02)


@pytest.fixture(scope="module")
def soft_tower(tmp_path_factory):
    return shaken(tower(5.8, 1.45), out=tmp_path_factory.mktemp("soft"), duration_s=8, pga_g=0.2)


def test_a_tower_four_times_softer_than_described_shows_its_true_peak(soft_tower):
    assert compare(soft_tower).storeys[0].measured_peak_m == pytest.approx(peak(true_drift(soft_tower)), rel=0.03)


def test_a_tower_four_times_stiffer_than_described_shows_its_true_peak_and_frequency():
    run = shaken(tower(2.175, 8.7), duration_s=8)
    comparison = compare(run)
    assert comparison.storeys[0].measured_peak_m == pytest.approx(peak(true_drift(run)), rel=0.05)
    frequency_hz, amplitude = fourier_amplitude(comparison.accelerations[0].measured_m_s2, run.rate_hz)
    assert frequency_hz[amplitude.argmax()] == pytest.approx(8.7, rel=0.03)
    assert 10 <= shown_range_hz(frequency_hz, amplitude) <= 20


def test_the_live_trace_corrects_its_guess(soft_tower):
    manifest = soft_tower.manifest.model_copy(update={"highpass_hz": 1.9, "highpass_from": "guess"})
    live = LiveTraces(soft_tower.folder, manifest, soft_tower.samples, None, None)
    for records in np.array_split(np.fromfile(soft_tower.folder / "samples.bin", manifest.record_type), 100):
        live.push(records)
        if live.looking:
            live.looking.join()
    live.catch_up()
    assert live.revision > 0
    assert live.scores[0].measured_peak_m == pytest.approx(peak(true_drift(soft_tower)), rel=0.1)
    assert peak(live.measured_m[: live.count]) == live.scores[0].measured_peak_m


def test_the_live_trace_keeps_a_slow_motion():
    run = shaken(tower(5, 5), "sine", frequency_hz=0.8, pga_g=0.1, duration_s=8)
    live = LiveTraces(run.folder, run.manifest, run.samples, None, None)
    for records in np.array_split(np.fromfile(run.folder / "samples.bin", run.manifest.record_type), 50):
        live.push(records)
        if live.looking:
            live.looking.join()
    live.catch_up()
    true_m = peak(true_drift(run))
    assert live.scores[0].predicted_peak_m == pytest.approx(compare(run).storeys[0].predicted_peak_m, rel=0.03)
    assert live.scores[0].measured_peak_m == pytest.approx(true_m, rel=0.35)  # one sine cannot show the gains


def test_a_run_of_the_first_release_is_measured_anew():
    folder = imported(log := tower_log("quake", 1.45, 0.02, seed=3)).folder
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8")) | {"highpass_hz": 1.9}
    del manifest["highpass_from"]
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    comparison = compare(folder)
    assert comparison.storeys[0].measured_peak_m == comparison.structure.sway_peak_m
    assert comparison.structure.sway_peak_m == pytest.approx(log.sway_peak_m, rel=0.05)


@pytest.mark.parametrize(("built_hz", "drift_ratio", "pga_g"), [(1.45, 0.03, 0.02), (0.8, 0.001, 0.002)])
def test_the_drift_abort_trips_on_a_tower_four_times_softer_than_described(built_hz, drift_ratio, pga_g):
    rig = tower(4 * built_hz, built_hz, drift_ratio=drift_ratio)
    run = shaken(rig, "sine", frequency_hz=built_hz, pga_g=pga_g, duration_s=12)
    assert run.outcome == "fault"
    assert "drift" in run.manifest.reason


def test_a_smoothed_log_shows_no_drift_where_the_frame_is_still(data):
    comparison = compare(import_logs(data / "lab/moment_frame/smoothed.csv").run)
    assert [1000 * each.measured_peak_m for each in comparison.storeys] == pytest.approx([19.4, 26.3, 23.0], rel=0.05)
    assert max(peak(each.measured_m[comparison.time_s < 1.5]) for each in comparison.storeys) < 0.002
    assert comparison.structure.frequency_hz == pytest.approx(1.36, rel=0.03)


def test_a_sensor_that_reads_late_is_put_right_and_named():
    log = tower_log("quake", 8, 0.02, seed=4, rate_hz=200)
    log.roof_m_s2 = np.roll(log.roof_m_s2, 3)
    run = imported(log)
    model = compare(run).one_storey_rig(0.4)
    found, told = compare(run, model), compare(run, model.updated({"sensors": {"lag_ms": {"roof": 15}}}))
    assert max(found.storeys[0].nrmse, told.storeys[0].nrmse) < 0.2
    assert any("ms later" in text for text in found.warnings)
    assert found.storeys[0].lag_s == pytest.approx(-0.015, abs=0.001)
    assert not told.warnings


def test_a_fall_leaves_no_peaks_and_does_not_count_against_the_table():
    fallen = {"simulated": {"faults": [{"kind": "fallen-building", "at_s": 3.0}]}}
    comparison = compare(shaken(load_rig("tower").updated(fallen), duration_s=8))
    told = comparison.summary()["structure"]
    assert [told[key] for key in ("sway_peak_m", "roof_peak_m_s2", "amplification")] == [None] * 3
    assert comparison.table.nrmse < 0.1
