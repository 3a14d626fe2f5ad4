"""Calibration of frames that are not plain shear frames: through the commands, rig files and stored forms."""

from pathlib import Path

import numpy as np
import pytest

from shaketable import InputError, calibrate, compare, import_logs, load_rig, make_motion, shake, what_changed
from shaketable.present.calibration import calibration_results
from shaketable.runs.calibration_files import load_calibration, save_calibrated_rig
from shaketable.workflows.excitation import sized_plan
from support.calibrating import shorten_sweeps

BOLTED = """\
[building]
mass_kg = [0.35, 0.30]
stiffness_n_per_m = [900, 300]

[simulated]
stiffness_n_per_m = [540, 570]
joint_ratio = 20
"""


def imported(data, name):
    import_logs(data.parent / "cases" / "frames" / f"{name}.csv", "classroom-3", out=name)
    return name


def test_joints_are_saved_and_then_a_damper_is_measured_on_that_frame(cli, monkeypatch):
    Path("bolted.toml").write_text(BOLTED, encoding="utf-8")
    shake(make_motion("noise", duration_s=12, pga_g=0.15), "bolted.toml", out="bare", fast=True)
    result = cli("calibrate", "bare", "--save", "fitted.toml", "--json").json
    assert result["model"] == ["joints"] and result["warnings"] == []
    assert result["stiffness_n_per_m"] == pytest.approx([540, 570], rel=0.005)
    assert max(storey.nrmse for storey in compare("bare", "fitted.toml").storeys) < 0.1
    plain = cli("calibrate", "bare", "--rig", "fitted.toml", "--model", "shear", "--save", "plain.toml", "--json").json
    assert plain["model"] == [] and load_rig("plain.toml").building.joint_ratio is None

    shorten_sweeps(monkeypatch)
    damper = "\n[building.damper]\nmass_kg = 0.03\nstiffness_n_per_m = {}\ndamping_n_s_per_m = 0.15\n"
    fitted = Path("fitted.toml").read_text(encoding="utf-8")
    Path("built.toml").write_text(fitted + damper.format(12), encoding="utf-8")
    Path("guessed.toml").write_text(fitted + damper.format(40), encoding="utf-8")
    assert calibrate(rig="built.toml", fast=True, out="damped").model == ("damper",)
    shown = cli("calibrate", "damped", "--rig", "guessed.toml", "--save", "damped.toml")
    assert shown.status == 0 and "Damper spring" in shown.out and "The damper is tuned to 3.1" in shown.out
    saved = load_rig("damped.toml").building
    assert (saved.damper.stiffness_n_per_m, saved.damper.damping_n_s_per_m) == pytest.approx((12, 0.15), rel=0.03)
    assert saved.joint_ratio == load_rig("fitted.toml").building.joint_ratio
    with pytest.raises(InputError, match="measured the damper"):
        what_changed("bare", "damped")


def test_the_sweeps_have_two_strengths():
    up, down = np.array_split(np.abs(sized_plan(load_rig()).target_m_s2), 2)
    assert 0.35 < np.median(up) / np.median(down) < 0.6


def test_a_failed_fit_is_not_saved(cli):
    rig = load_rig().updated({"building": {"mass_kg": [0.35, 0.35, 1.5]}, "simulated": {"mass_kg": [0.35, 0.35, 0.3]}})
    shake(make_motion("noise", duration_s=8, pga_g=0.1), rig, out="run", fast=True)
    result = cli("calibrate", "run", "--model", "shear", "--save", "fitted.toml")
    assert result.status == 1 and "The fit failed" in result.err and not Path("fitted.toml").exists()
    assert cli("calibrate", "run", "--model", "shear").status == 1
    stored = load_calibration("run")
    shown = cli("changes", "run", "run").out
    assert "unknown" in shown and "±" not in shown
    assert stored.calibrated_rig == stored.rig and calibration_results(stored).verdict.kind == "failed"
    with pytest.raises(InputError, match="not saved"):
        save_calibrated_rig(stored, "fitted.toml")


def test_a_light_roof_is_blamed_and_saved_with_its_mass_corrected(cli, cases):
    import_logs(cases / "drift" / "light-roof.csv", cases / "drift" / "light-roof.toml", out="run")
    found = cli("calibrate", "run", "--mass-uncertainty", "2g", "--save", "fitted.toml", "--json").json
    assert found["model"] == ["mass"] and len(found["warnings"]) == 1 and "floor 3" in found["warnings"][0]
    assert found["stiffness_n_per_m"] == pytest.approx([540, 570, 730], rel=0.003)
    parts = [found[f"{part}_n_per_m"] for part in ("statistical_ci95", "model_allowance", "mass_allowance")]
    assert np.sum(parts, axis=0) == pytest.approx(found["stiffness_ci95_n_per_m"])
    assert parts[2] == pytest.approx(0.006 * np.array([540, 570, 730]), rel=0.01)
    saved = load_rig("fitted.toml").building
    assert saved.mass_kg == pytest.approx([0.35, 0.35, 0.3], abs=0.001) and saved.mass_uncertainty_kg == 0.002
    assert calibrate("run", rig="fitted.toml").model == ()
    for given in ("2", "-1g", "a bit"):
        refused = cli("calibrate", "run", "--mass-uncertainty", given)
        assert refused.status == 2 and "--mass-uncertainty" in refused.err


def test_from_the_roof_alone_changes_gives_the_fall_in_frequency_and_no_storey(cli):
    for name, stiffness in (("before", 540), ("after", 400)):
        sensors = {"channels": [{"level": "table"}, {"level": "floor3", "address": 0x69}]}
        rig = load_rig().updated({"sensors": sensors, "simulated": {"stiffness_n_per_m": [stiffness, 570, 730]}})
        shake(make_motion("noise", duration_s=8, pga_g=0.1), rig, out=name, fast=True)
    changes = what_changed("before", "after")
    assert changes.unplaced and "mode 1 has fallen" in changes.verdict and "from 2.95" in changes.verdict
    assert [storey["change"] for storey in changes.summary()["storeys"]] == [None] * 3
    assert "±" not in cli("changes", "before", "after", "--save", "changes.png").out
    assert str(calibration_results(changes.before).storeys.rows[0][2]).endswith("scaled")


def test_a_calibration_of_format_2_opens_with_all_of_its_model(tmp_path):
    stored = load_calibration(Path(__file__).parents[1] / "fixtures" / "format2" / "calibration.json")
    save_calibrated_rig(stored, "fitted.toml")
    rig = load_rig("fitted.toml")
    frame = rig.building.frame()
    assert stored.model == ("joints", "amplitude", "timing")
    assert frame.joint_ratio == pytest.approx(stored.joint_ratio, rel=1e-3)
    assert frame.amplitude.frequency_factor == pytest.approx(stored.amplitude.frequency_factor, rel=1e-4)
    assert rig.sensors.lag_ms["floor2"] == pytest.approx(2, abs=0.1)
    assert rig.building.calibrated.sway_m == stored.sway_range_m


def test_a_loss_in_a_building_that_bends_is_placed_and_both_warnings_are_kept(data):
    changes = what_changed(imported(data, "bend-before"), imported(data, "bend-after"))
    assert changes.weakened == (1,) and changes.storeys[0].change == pytest.approx(-0.2, abs=0.01)
    assert [storey.significant for storey in changes.storeys] == [True, False, False]
    assert [warning[:6] for warning in changes.warnings if "cantilever" in warning] == ["Before", "After:"]


def test_friction_at_two_strengths_raises_no_alarm(data):
    changes = what_changed(imported(data, "friction-0.15g"), imported(data, "friction-0.07g"))
    assert not changes.unplaced and not any(storey.significant for storey in changes.storeys)
    assert any("friction" in warning for warning in changes.before.warnings)
