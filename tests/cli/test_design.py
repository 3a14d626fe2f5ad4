"""Yielding, braces and spectra for design, as a user gives them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import shaketable
from shaketable.present.figures.hysteresis import measured_loops_chart
from shearframe import eurocode_8, response_spectrum

EC8 = "ec8,type=1,ground=C,ag=0.25"


def rig_file(text):
    Path("mine.toml").write_text(f'extends = "classroom-3"\n{text}')
    return "mine.toml"


def printed(cli, *arguments):
    outcome = cli(*arguments, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def test_a_step_of_force_gives_the_textbook_ductility_and_set():
    """Undamped and elastoplastic, under three quarters of its strength: μ = 1 / (2 (1 − 3/4)) = 2."""
    building = {"mass_kg": [1], "stiffness_n_per_m": 400, "damping_ratio": 0, "yield_shear_n": 2, "height_m": 1}
    rig = shaketable.Rig.model_validate({"building": building})
    # It eases off slowly, so that the swing that is left cannot yield it back.
    push = shaketable.make_motion(np.r_[np.full(1000, 1.5), np.linspace(1.5, 0, 5000)], dt_s=0.001, unit="m/s2")
    found = shaketable.predict(push, rig).summary()
    assert found["ductility"] == pytest.approx([2], rel=0.005)
    assert found["permanent_drift_m"] == pytest.approx([-0.005], rel=0.01)
    assert found["energy"]["yielding_j"] == pytest.approx(2 * 0.005, rel=0.01)


def test_a_collapse_is_said_and_refused(cli):
    rig = rig_file("[building]\nyield_shear_n = 0.5\n")
    found = printed(cli, "predict", "--rig", rig)
    assert found["collapse"]["storey"] == 1 and found["peak_drift_m"] == [None] * 3 and found["drift_band"] == [4] * 3
    assert "storey 1 collapses" in cli("predict", "--rig", rig).err
    refused = cli("run", "--rig", rig, "--fast")
    assert refused.status == 2 and "collapses" in refused.err and "inf" not in refused.out + refused.err


def test_a_brace_is_fitted_to_the_simulated_building_and_an_edit_of_the_model_says_that_it_is_not():
    quake = shaketable.make_motion(duration_s=6)
    bare = shaketable.shake(quake, fast=True).storeys[0].measured_peak_m
    stiffer = shaketable.shake(quake, rig_file("[building]\nstiffness_n_per_m = 1950\n"), fast=True)
    assert any("only in the model" in note for note in stiffer.run.manifest.motion.notes)
    dashpot = rig_file("[[building.braces]]\nstorey = 1\ndamping_n_s_per_m = 15\n")
    braced = shaketable.shake(quake, dashpot, fast=True)
    assert braced.storeys[0].measured_peak_m < 0.6 * bare and not braced.run.manifest.motion.notes
    assert shaketable.open_run(braced.run.folder).rig.building.braces[0].damping_n_s_per_m == 15
    with pytest.raises(shaketable.InputError, match="braces"):
        shaketable.calibrate(braced.run)


def test_a_model_that_collapses_under_a_stored_run_is_not_drawn_on(cli):
    run = shaketable.shake(shaketable.make_motion(duration_s=6), fast=True).run
    weak = shaketable.load_rig(rig_file("[building]\nyield_shear_n = 0.3\n"))
    found = shaketable.compare(run, weak)
    assert not found.has_model and "collapses" in found.warnings[0] and found.storeys[0].resolved
    shown = cli("compare", run.folder, "--rig", "mine.toml")
    assert shown.status == 0 and "since the model collapses" in shown.out


def test_predict_with_fit_is_what_the_check_says(cli):
    strong = ("quake", "--pga", "0.9", "--duration", "8", "--fit")
    checked = printed(cli, "motion", *strong)["check"]
    assert printed(cli, "predict", *strong)["peak_drift_m"] == pytest.approx(checked["peak_drift_m"], rel=0.01)


def test_a_code_has_the_motions_time_scale(cli):
    found = printed(cli, "spectrum", "--code", EC8, "--time-scale", 0.5, "--periods", "0.05,0.2,0.6", "--ductility", 1)
    assert found["code_psa_g"] == pytest.approx([0.25 * 1.15 * factor for factor in (1.75, 2.5, 1.25)])
    assert found["yield_g"] == pytest.approx(found["psa_g"])


@pytest.mark.parametrize(
    "text",
    [
        "0 0.4\n0.2 1\n1 0.6\n",
        "Period (s);Sa (g)\r\n0;0,4\r\n0,2;1,0\r\n1;0,6\r\n",
        "T [s],Sa [m/s2]\n1,5.88399\n0.2,9.80665\n0,3.92266\n",
        "Frequency (Hz),PSA\n1,0.6\n5,1\n10,0.7\n",
        "sa_g,period_s\n0.4,0\n1,0.2\n0.6,1\n",
        "Sa,T\n0.4,0\n1,0.2\n0.6,1\n",
    ],
)
def test_a_users_own_curve(cli, text):
    Path("own.csv").write_text(text)
    found = printed(cli, "spectrum", "--code", "own.csv", "--periods", "0.1,0.6,2")["code_psa_g"]
    assert found[:2] == pytest.approx([0.7, 0.8]) and found[2] is None


def test_a_curve_whose_columns_may_be_mixed_up_is_refused(cli):
    Path("own.csv").write_text("0.4 0.05\n1 0.2\n0.6 1\n")
    outcome = cli("spectrum", "--code", "own.csv")
    assert outcome.status == 2 and "not in order" in outcome.err


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("ec9", "no code and no file"),
        ("ec8,ag=0.25", "needs a value for ground"),
        ("ec8,ground=C,ag=0,25", "a point for decimals"),
        ("ec8,ground=F,ag=0.25", "ground must be"),
        ("ec8,ground=C,ag=245", "no earthquake does"),
        ("asce7,sds=-1,sd1=0.6", "sds"),
    ],
)
def test_a_code_that_makes_no_sense_is_refused(cli, code, cause):
    outcome = cli("spectrum", "--code", code, "--json")
    assert outcome.status == 2 and cause in outcome.err


def test_a_matched_motion_follows_the_code_and_ends_at_rest():
    motion = shaketable.make_motion("quake", seed=3, duration_s=12, match=EC8)
    periods_s = np.geomspace(0.1, 2.5, 77)
    found_g = response_spectrum(motion.accel_m_s2, motion.dt_s, periods_s).psa_g
    assert found_g == pytest.approx(eurocode_8(periods_s, 0.25, "C"), rel=0.1)
    speed = np.cumsum(motion.accel_m_s2)
    assert abs(speed[-1]) < 1e-3 * np.abs(speed).max() and abs(speed.sum()) < 1e-2 * np.abs(speed.cumsum()).max()
    with pytest.raises(shaketable.InputError, match="both set the strength"):
        shaketable.make_motion(match=EC8, pga_g=0.2)


def test_an_elastic_frame_does_not_load_the_compiler():
    script = "import shaketable, sys; shaketable.predict(); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_blind_prediction_scores_each_motion_and_is_no_before_and_after(cli):
    results = [shaketable.shake(shaketable.make_motion(seed=seed, duration_s=5), fast=True) for seed in (2, 3)]
    folders = [result.run.folder for result in results]
    typed = "; ".join(
        f"{1000 * factor * each.structure.sway_peak_m:.3f}/{each.structure.roof_peak_m_s2 / 9.80665 / 2:.4f}"
        for each, factor in zip(results, (1.1, 0.7), strict=True)
    )
    found = printed(cli, "compare", *folders, "--predicted", typed)
    assert found["drift_error"] == pytest.approx([0.2, 0.2], abs=0.001)
    assert found["acceleration_error"] == pytest.approx([0.5, 0.5], abs=0.001)
    true = rig_file("[building]\nstiffness_n_per_m = [540, 570, 730]\ndamping_ratio = [0.018, 0.011, 0.008]\n")
    assert printed(cli, "compare", *folders, "--rig", true)["drift_error"][1] < 0.03
    assert "Mean" in cli("compare", *folders).out and "Peak acceleration" in cli("compare", folders[0]).out
    for bad in ("12/0.8", "12 0.8; 9 0.4", "-3/1; 2/2"):
        assert cli("compare", *folders, "--predicted", bad).status == 2
    page = shaketable.write_report(results, "two.html").read_text(encoding="utf-8")
    assert "Predicted against measured" in page and "From run A to run B" not in page and "In brackets" not in page


def test_a_measured_loop_has_the_storeys_slope_and_its_dashpots_area():
    rig = rig_file("[[building.braces]]\nstorey = 1\ndamping_n_s_per_m = 15\n")
    result = shaketable.shake(shaketable.make_motion(duration_s=6), rig, fast=True)
    loop = measured_loops_chart(result).panels[0].layers[-1]
    drift_m = loop.x / 1000
    both = np.column_stack([drift_m, np.gradient(drift_m, 1 / result.run.rate_hz)])
    stiffness, dashpot = np.linalg.lstsq(both, loop.y)[0]
    assert stiffness == pytest.approx(540, rel=0.05) and dashpot == pytest.approx(15 + 1, rel=0.1)
