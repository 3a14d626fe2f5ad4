"""Calibration finds storeys that yield. The simulated building yields by its own code."""

import numpy as np
import pytest

from shaketable import Rig, calibrate, compare, import_logs, make_motion, predict, shake
from shaketable.motion import plan_motion
from shaketable.present.calibration import calibration_results
from shaketable.rig.editing import floors_change
from shaketable.runs.calibration_files import load_calibration
from shaketable.sim.as_built import built_frame

STOREYS = {"mass_kg": [0.4, 0.4], "stiffness_n_per_m": [600, 500], "height_m": 0.15}
YIELDING = {"yield_shear_n": [1.6, 50], "hardening_ratio": 0.2}


def quake(seed, pga_g=0.25):
    return make_motion("quake", seed=seed, duration_s=12, pga_g=pga_g)


def rig_with(building, **built):
    return Rig(building=building, simulated=built)


@pytest.fixture(scope="module")
def yielding(tmp_path_factory):
    rig = rig_with(STOREYS | YIELDING, stiffness_n_per_m=[540, 570])
    return calibrate(shake(quake(1), rig=rig, fast=True, fit=True, out=tmp_path_factory.mktemp("yielding") / "run"))


def test_the_weak_storey_is_measured_and_the_strong_one_stays_elastic(yielding):
    assert yielding.model == ("yielding",)
    assert yielding.stiffness_n_per_m == pytest.approx([540, 570], rel=0.02)
    (storey,) = yielding.slipping.storeys
    assert storey.storey == 1 and abs(storey.shear_n - 1.6) < min(0.05, storey.shear_ci95_n)
    assert storey.hardening_ratio == pytest.approx(0.2, abs=0.02)
    assert [row[0] for row in calibration_results(yielding).parts.rows] == ["Storey 1"]
    assert load_calibration(yielding.run_dir).calibrated_rig == yielding.calibrated_rig


def test_the_calibrated_rig_predicts_another_quake_but_no_permanent_set(yielding):
    rig = yielding.calibrated_rig
    assert rig.building.yield_shear_n is None and list(built_frame(rig).yield_shear_n) == YIELDING["yield_shear_n"]
    truth = rig_with(
        STOREYS | YIELDING | {"stiffness_n_per_m": [540, 570], "damping_ratio": built_frame(rig).damping_ratio.tolist()}
    )
    fitted, true = (predict(quake(2), each) for each in (rig, truth))
    assert fitted.peak_drift_m == pytest.approx(true.peak_drift_m, rel=0.05)
    assert (
        fitted.ductility[0] == pytest.approx(true.ductility[0], rel=0.05) and np.isnan(fitted.permanent_drift_m).all()
    )


@pytest.mark.parametrize(("pga_g", "beyond"), [(0.15, False), (0.6, True)])
def test_a_prediction_and_a_check_say_when_they_pass_the_measured_drift(yielding, pga_g, beyond):
    rig = yielding.calibrated_rig
    for warnings in (predict(quake(1, pga_g), rig).warnings, plan_motion(quake(1, pga_g), rig).check.warnings):
        assert any("calibrated only up to" in warning for warning in warnings) == beyond


def test_another_number_of_floors_drops_what_was_found(yielding):
    rig = yielding.calibrated_rig
    building = Rig(building=rig.building).updated({"building": floors_change(rig.building, 3)}).building
    assert building.calibrated is None and building.slips is None


def test_the_true_model_matches_a_run_that_yields_and_one_too_strong_does_not():
    true = rig_with(STOREYS | YIELDING)
    comparison = shake(quake(1), rig=true, fast=True, fit=True)
    assert max(storey.nrmse for storey in comparison.storeys) < 0.06
    assert compare(comparison, rig_with(STOREYS | YIELDING | {"yield_shear_n": [2.1, 50]})).storeys[0].nrmse > 0.2


def test_a_real_bearing_is_predicted_in_quakes_that_it_was_not_fitted_to(data):
    building = {
        "mass_kg": [68705, 71662, 105637, 109898, 60479],
        "stiffness_n_per_m": 2e8,
        "height_m": 4.27,
        "isolator": {"mass_kg": 231916, "period_s": 2.5},
    }
    for name in ("LAC100", "SP100", "ICA50"):
        import_logs(data / "lab/isolated" / f"{name}.csv", Rig(building=building), out=name)
    rig = calibrate("LAC100").calibrated_rig
    assert all(compare(name, rig).drifts[0].nrmse < 0.3 for name in ("SP100", "ICA50"))
