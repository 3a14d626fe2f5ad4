"""Calibration finds a bearing that slides. The true one is bilinear, which the fitted kind is not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from shaketable import Rig, calibrate, compare, import_logs, predict
from shaketable.core.errors import Stopped
from shaketable.runs.calibration_files import load_calibration
from shearframe import Isolator, ShearFrame, respond

FINE_HZ = 400
THINNED = 4
BARE = ShearFrame([1.0, 1.0], [900.0, 700.0], 0.02)
DESCRIBED = {"mass_kg": [1.0, 1.0], "stiffness_n_per_m": 150, "height_m": 0.5}
ON_BEARING = DESCRIBED | {"isolator": {"mass_kg": 1.0, "period_s": 2.0}}


def shaken(frame, described, out, seed=0):
    random = np.random.default_rng(seed)
    time_s = np.arange(20 * FINE_HZ) / FINE_HZ
    table = sosfilt(butter(3, [0.5, 10], "band", fs=FINE_HZ, output="sos"), random.normal(0, 8, time_s.size))
    table *= np.sin(np.pi * np.clip((time_s - 1) / 15, 0, 1)) ** 2
    accel = np.column_stack([table, respond(frame, table, 1 / FINE_HZ).level_acceleration_m_s2])[::THINNED]
    rows = np.column_stack([time_s[::THINNED], accel + random.normal(0, 0.005, accel.shape)])
    headings = ["time_s", *(f"{level}_m_s2" for level in ("table", *frame.levels))]
    np.savetxt(out.with_suffix(".csv"), rows, "%.6f", ",", header=",".join(headings), comments="")
    import_logs(out.with_suffix(".csv"), Rig(building=described), out=out)
    return out


def test_a_sliding_bearing_is_fitted_with_no_calibration_of_the_bare_frame(tmp_path):
    frame = replace(BARE, isolator=Isolator(1.0, 300.0, 1.0, yield_shear_n=1.0, hardening_ratio=0.2))
    found = calibrate(shaken(frame, ON_BEARING, tmp_path / "fitted"))
    assert found.model == ("isolator", "slips") and found.unmeasured_storeys == (1, 2)
    assert any("holds up to a travel" in finding for finding in found.findings)
    assert load_calibration(tmp_path / "fitted").calibrated_rig == found.calibrated_rig
    assert np.isnan(predict(rig=found.calibrated_rig).level_permanent_m).all()
    assert compare(shaken(frame, ON_BEARING, tmp_path / "blind", 1), found.calibrated_rig).drifts[0].nrmse < 0.15


def test_the_fit_of_a_sliding_bearing_is_reported_and_can_be_stopped(tmp_path):
    fractions = []

    def progress(stage, fraction):
        fractions.append(fraction)
        if "slides" in stage:
            raise Stopped("Stopped.")

    frame = replace(BARE, isolator=Isolator(1.0, 300.0, 1.0, yield_shear_n=1.0, hardening_ratio=0.2))
    with pytest.raises(Stopped):
        calibrate(shaken(frame, ON_BEARING, tmp_path / "run"), progress=progress)
    assert fractions == sorted(fractions)


def test_a_linear_bearing_on_an_unknown_frame_gets_no_slips(tmp_path):
    found = calibrate(shaken(replace(BARE, isolator=Isolator(1.0, 100.0, 3.0)), ON_BEARING, tmp_path / "run"))
    assert found.model == ("isolator",) and not found.failures and not found.frame.slips
    assert found.parts[0].stiffness_n_per_m == pytest.approx(100, rel=0.03)
    assert found.parts[0].damping_n_s_per_m == pytest.approx(3, rel=0.1)
