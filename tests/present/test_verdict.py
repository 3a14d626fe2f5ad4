"""The verdict names the cause that was put into the simulated rig."""

from pathlib import Path

import numpy as np
import pytest

from shaketable import compare, import_logs, load_rig
from shaketable.analysis.tracing import aligned_acceleration
from shaketable.core.messages import spell
from shaketable.present.verdict import model_verdict
from support.rigs import as_built, shaken

TRUE = as_built(load_rig())
MANY_DIGITS = {"stiffness_n_per_m": [639.954, 569.98, 730], "damping_ratio": [0.01807, 0.011, 0.008021]}


@pytest.fixture(scope="module")
def quake(tmp_path_factory):
    return shaken(out=tmp_path_factory.mktemp("quake"), duration_s=8)


def calibrated(sway_m=(0.002, 0.06), **building):
    return TRUE.updated({"building": building | {"calibrated": {"sway_m": sway_m}}})


def words(run, rig):
    verdict = model_verdict(compare(run, rig))
    return verdict.kind, spell(verdict.text, "terminal")


def relogged(run, change):
    values = change(aligned_acceleration(run))
    header = "time (s)," + ",".join(f"{level} (m/s2)" for level in run.levels)
    np.savetxt("log.csv", np.c_[run.time_s[: len(values)], values], "%.5f", ",", header=header, comments="")
    return import_logs(Path("log.csv"), "classroom-3").run


def test_a_true_model_is_called_close(quake):
    verdict = model_verdict(compare(quake, TRUE))
    assert (verdict.kind, verdict.headline) == ("close", "Very close match")


def test_peaks_that_err_both_ways_are_not_called_too_high():
    comparison = compare(shaken(duration_s=4, pga_g=0.45))  # hard enough to resolve storey 3
    ratios = [storey.predicted_peak_m / storey.measured_peak_m for storey in comparison.storeys]
    expected = f"from {100 * (1 - ratios[0]):.0f} % too low to {100 * (ratios[2] - 1):.0f} % too high"
    assert expected in model_verdict(comparison).text


def test_a_described_model_is_sent_to_calibration_with_both_frequencies(quake):
    kind, text = words(quake, None)
    assert kind == "off"
    assert "out of step" in text
    assert "sways at 2.96 Hz, and the model at 3.18 Hz" in text
    assert "`shaketable calibrate`" in text


def test_many_digits_do_not_pass_for_a_calibration(quake):
    assert "`shaketable calibrate`" in words(quake, TRUE.updated({"building": MANY_DIGITS}))[1]


@pytest.mark.parametrize(
    ("rig", "cause"),
    [
        (calibrated(stiffness_n_per_m=[640, 570, 730]), "softer or heavier"),
        (calibrated(stiffness_n_per_m=[460, 570, 730]), "stiffer or lighter"),
        (calibrated(damping_ratio=0.06), "1.8 % of damping here, and the model 6"),
        (calibrated((0.001, 0.005), damping_ratio=0.06), "reaches only up to 5 mm"),
    ],
)
def test_a_calibrated_model_is_given_the_cause_and_not_sent_to_calibration(quake, rig, cause):
    kind, text = words(quake, rig)
    assert kind == "off"
    assert cause in text
    assert "shaketable calibrate" not in text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda values: values * [1, 1, -1, 1], "floor 2 reads the opposite"),
        (lambda values: values[:, [0, 2, 1, 3]], "floor 1 seems to have changed places"),
        (lambda values: values * [1, 1, 1, 0.6], "Only the sensor on floor 3"),
        (lambda values: np.c_[values[:, :3], np.roll(values[:, 3], 2)], "floor 3 seems to read 10 ms late"),
        (lambda values: values[800:], "already moving"),
    ],
)
def test_a_fault_of_the_measurement_is_not_blamed_on_the_model(quake, change, cause):
    _, text = words(relogged(quake, change), TRUE)
    assert cause in text
    assert "shaketable calibrate" not in text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda values: values * [1, 1, 1, 0.6], "floor 3 reads 40 % less"),
        (lambda values: np.c_[values[:, :3], np.roll(values[:, 3], 2)], "floor 3 reads 10 ms later"),
    ],
)
def test_a_fault_that_the_drift_allows_for_is_named(quake, change, cause):
    comparison = compare(relogged(quake, change), TRUE)
    assert comparison.storeys[2].nrmse < 0.15
    assert any(cause in text for text in comparison.warnings)
