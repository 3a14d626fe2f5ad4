"""predict, modes, spectrum, state-space, pendulum, motor, wind and verify."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.io import loadmat

from shearframe import newmark
from support.oracles import PEER_PSA_G, PEER_RECORD


def rig_file(text):
    Path("rig.toml").write_text(f"[building]\n{text}", encoding="utf-8")
    return "rig.toml"


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def test_chopras_five_storeys(cli, data):
    rig = rig_file(f"mass_kg = {[45e3] * 5}\nstiffness_n_per_m = 5.482e6\ndamping_ratio = 0.05\nheight_m = 3.66")
    assert 1 / cli("modes", "--rig", rig, "--json").json["frequencies_hz"][0] == pytest.approx(2.0, abs=5e-4)
    peaks = cli("predict", data / "text/elcentro_chopra.csv", "--rig", rig, "--json").json
    assert peaks["step_s"] == pytest.approx(0.002)
    assert peaks["peak_displacement_m"][-1] == pytest.approx(0.17383, rel=0.01)
    assert_allclose(peaks["peak_shear_n"][::4], [323.06e3, 155.31e3], rtol=0.01)
    assert peaks["drift_band"][0] == 3


@pytest.mark.parametrize(("step", "tolerance"), [("0.003125", 1e-4), ("0.0001", 5e-5)])
def test_predict_takes_the_motion_as_given_at_the_step_asked(cli, step, tolerance):
    np.savetxt("pulse.txt", np.sin(2 * np.pi * np.arange(1601) / 320))
    rig = rig_file(f"mass_kg = [1]\nstiffness_n_per_m = [{4 * math.pi**2}]\ndamping_ratio = 0.05")
    options = "--dt", "0.003125", "--unit", "m/s2", "--rig", rig, "--step", step, "--out", "p.csv", "--json"
    peaks = cli("predict", "pulse.txt", *options).json
    assert peaks["peak_drift_m"][0] == pytest.approx(0.200786209, rel=tolerance)
    written = table("p.csv")
    assert np.ptp(np.diff(written["time_s"])) < 1e-8
    assert np.abs(written["drift1_m"]).max() == pytest.approx(peaks["peak_drift_m"][0], rel=1e-3)
    assert set(written["source"]) == {"model"}


def test_a_coarse_step_is_warned_of(cli):
    result = cli("predict", "--step", "0.05")
    assert result.status == 0
    assert "passes over samples" in result.err
    assert "too long" in result.err


def test_a_quake_without_a_tall_buildings_period_is_warned_of(cli):
    tall = "predict", "--rig", rig_file("[building.full_scale]\nstoreys = 25"), "--json"
    rock, soft = cli(*tall).json, cli(*tall, "--soil-period", 2).json
    assert "--soil-period" in rock["warnings"][0] and "--soil-period" not in str(soft["warnings"])
    assert soft["peak_displacement_m"][-1] > 5 * rock["peak_displacement_m"][-1]
    assert not cli("predict", "--rig", "full-scale-10", "--json").json["warnings"]


def test_predict_reports_bearing_and_damper(cli):
    assert "Bearing travel" in cli("predict", "--rig", "isolated-3").out
    peaks = cli("predict", "--rig", "damper-3", "--json").json
    assert len(peaks["peak_drift_m"]) == 3
    assert peaks["peak_damper_stroke_m"] > 2 * max(peaks["peak_drift_m"])


def test_modes_include_the_raft(cli):
    found = cli("modes", "--rig", "isolated-3", "--json").json
    assert found["levels"][0] == "raft"
    assert [shape[-1] for shape in found["shapes"]] == [1, 1, 1, 1]
    assert sum(found["effective_mass_kg"]) == pytest.approx(1.3)
    assert "13.739" in cli("modes", "--rig", "cambridge").out


def test_spectrum_has_peers_values(cli, data):
    found = cli("spectrum", data / PEER_RECORD, "--periods", "0.1,0.2,0.5,1,2", "--json").json
    assert_allclose(found["psa_g"], list(PEER_PSA_G.values()), rtol=0.005)
    assert not list(Path().glob("*.png"))


@pytest.mark.parametrize(("name", "period_s", "psa_g"), [("coarse_spectrum", 0.154, 0.55), ("spectrum_tail", 3, 0.155)])
def test_spectrum_of_a_coarse_and_of_a_short_record(cli, cases, name, period_s, psa_g):
    found = cli("spectrum", cases / f"files/{name}_a.csv", "--periods", period_s, "--json").json
    assert found["psa_g"] == pytest.approx([psa_g], rel=0.005)


def test_a_time_scale_moves_the_spectrum_and_keeps_its_height(cli):
    full, half = (cli("spectrum", "--duration", "5", "--time-scale", x, "--json").json for x in ("1", "0.5"))
    assert (half["periods_s"][0], half["periods_s"][-1]) == pytest.approx((0.05, 1.5))
    assert_allclose(half["psa_g"], full["psa_g"], rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "picture"),
    [
        (("spectrum", "--duration", "5"), "spectrum-2.png"),
        (("pendulum", "--case", "unstable"), "pendulum.png"),
        (("modes", "--out", "m.png"), "m.png"),
        (("predict", "--duration", "5", "--rig", "damper-3", "--out", "p.png"), "p.png"),
    ],
)
def test_pictures_have_their_curves_and_overwrite_nothing(cli, arguments, picture):
    Path("spectrum.png").write_text("mine", encoding="utf-8")
    assert f"Saved {picture}" in cli(*arguments).out
    with Image.open(picture) as image:
        pixels = np.asarray(image.convert("RGB"), dtype=int)
    curves = [np.abs(pixels - colour).sum(axis=2) < 60 for colour in ((0, 114, 178), (213, 94, 0))]
    assert np.sum(curves) > 1000
    assert Path("spectrum.png").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    ("name", "load"),
    [("s.npz", np.load), ("s.mat", loadmat), ("s.json", lambda path: json.loads(Path(path).read_bytes()))],
)
def test_state_space_files_hold_the_frames_poles(cli, name, load):
    assert cli("state-space", "--rig", "cambridge", "--out", name).status == 0
    poles = np.linalg.eigvals(load(name)["A"])
    assert_allclose(np.sort(np.abs(poles))[::2] / (2 * np.pi), [3.393, 9.508, 13.739], rtol=2e-4)
    assert cli("state-space", "--out", name).status == 2


def test_pendulum_signature(cli):
    options = "--mass", "2", "--length", "0.5", "--spring", "17.80665", "--damping", "0.25", "--forcing", "sine"
    found = cli("pendulum", *options, "--json").json
    assert (found["case"], found["resonant"]) == ("underdamped", False)
    assert_allclose(found["roots_per_s"], [[-1, 15**0.5], [-1, -(15**0.5)]])
    assert found["steady_amplitude_rad"] == pytest.approx(0.5 * 0.5 / 8 / (2 * 0.25))
    shown = cli("pendulum", "--case", "undamped", "--forcing", "sine", "--out", "p.csv")
    assert "0.5 Hz" in shown.out
    assert "Pure resonance" in shown.err
    written = table("p.csv")
    assert_allclose(written["homogeneous_rad"] + written["particular_rad"], written["angle_rad"], atol=1e-8)


def test_a_damper_calms_the_same_wind(cli):
    bare, calmed = (cli("wind", "--rig", rig, "--json").json for rig in ("classroom-3", "damper-3"))
    assert bare["motion"] == calmed["motion"]
    assert 0 < calmed["peak_displacement_m"][-1] < 0.6 * bare["peak_displacement_m"][-1]


def test_motor_on_the_simulated_rig_agrees_with_the_model_alone(cli):
    options = "motor", "--to", "10", "--duration", "2", "--json"
    run = cli(*options, "--fast", "--out", "run", pictures=True).json
    model = cli(*options, "--model-only").json
    assert (run["source"], run["outcome"], model["source"]) == ("simulated", "completed", "model")
    assert_allclose([storey["measured_peak_m"] for storey in run["storeys"]], model["peak_drift_m"], rtol=0.1)
    assert Path("run/overlay.png").exists()


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("predict --step 0", "--step"),
        ("predict --step nan", "--step"),
        ("predict --step 1e-12", "--step"),
        ("predict --out p.docx", ".csv"),
        ("spectrum --periods 1,two", "--periods"),
        ("spectrum --periods 1,-2", "--periods"),
        ("spectrum --damping 5", "0.05"),
        ("pendulum --mass -1", "--mass must"),
        ("pendulum --case wobbly", "critical"),
        ("pendulum --case critical --mass 1.1", "not critical"),
        ("pendulum --case unstable --damping 0.1", "--dashpot"),
        ("pendulum --frequency 2", "--forcing sine"),
        ("pendulum --duration nan", "--duration"),
        ("pendulum --forcing square --frequency 1e9", "--frequency"),
        ("motor --rig classroom-3", "[building.motor]"),
        ("motor --speed -1", "--speed"),
        ("motor --speed 90", "--model-only"),
        ("wind --duration 1e9", "--duration"),
        ("wind --peak nan", "--peak"),
        ("motor --out run.png", "--model-only"),
    ],
)
def test_bad_input(cli, command, named):
    result = cli(*command.split())
    assert (result.status, result.out) == (2, "")
    assert named in result.err


def test_verify_passes(cli):
    result = cli("verify", "--json")
    assert (result.status, result.json["passed"]) == (0, True)
    assert len(result.json["checks"]) >= 20
    assert all(check["error"] <= check["limit"] for check in result.json["checks"])


@pytest.mark.parametrize(
    ("plant", "caught_by"),
    [
        (lambda step, frame, dt_s: step(frame, 1.001 * dt_s), "Period elongation"),
        (lambda step, frame, dt_s: (step(frame, dt_s)[0] * (1 - 1e-7), step(frame, dt_s)[1]), "Energy"),
        (lambda step, frame, dt_s: (step(frame, dt_s)[0], 1.001 * step(frame, dt_s)[1]), "Newmark against the exact"),
    ],
    ids=["wrong step", "leaks energy", "wrong load"],
)
def test_verify_catches_an_error_planted_in_the_integrator(cli, monkeypatch, plant, caught_by):
    sound = newmark.step_matrices
    monkeypatch.setattr(newmark, "step_matrices", lambda frame, dt_s: plant(sound, frame, dt_s))
    result = cli("verify")
    assert result.status == 1
    assert any(caught_by in line and "FAILED" in line for line in result.out.splitlines())
