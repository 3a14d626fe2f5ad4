"""A model with joints and an amplitude curve, through every place where the host runs one."""

from pathlib import Path

import numpy as np
import pytest

from shaketable import compare, load_rig, make_motion, predict, write_report
from shaketable.analysis.live import LiveComparison
from shaketable.motion import plan_motion
from support.pages import sketch_the_large_pictures
from support.rigs import as_built, shaken

SOFTENING = {"sway_m": [0.001, 0.01], "frequency_factor": [1.0, 0.8], "damping_factor": [1.0, 3.0]}


@pytest.fixture(scope="module")
def jointed(tmp_path_factory):
    rig = as_built(load_rig()).updated({"building": {"joint_ratio": 12}, "simulated": {"joint_ratio": 12}})
    return shaken(rig, out=tmp_path_factory.mktemp("jointed"), duration_s=6)


def test_a_model_with_joints_matches_a_building_with_joints_and_a_plain_one_does_not(jointed):
    assert max(storey.nrmse for storey in compare(jointed).storeys) < 0.1
    assert max(storey.nrmse for storey in compare(jointed, as_built(load_rig())).storeys) > 0.25


def test_the_live_overlay_steps_a_softening_model_as_the_comparison_does(jointed):
    rig = jointed.rig.updated({"building": {"amplitude": SOFTENING}})
    manifest = jointed.manifest.model_copy(update={"rig": rig})
    records = np.fromfile(jointed.folder / "samples.bin", manifest.record_type)
    live = LiveComparison(manifest)
    in_blocks = np.vstack([live.push(part).predicted_m for part in np.array_split(records, 90)])
    assert in_blocks == pytest.approx(LiveComparison(manifest).push(records).predicted_m, abs=1e-8)
    stored = compare(jointed, rig)
    assert live.nrmse == pytest.approx([storey.nrmse for storey in stored.storeys], rel=0.1)
    assert live.nrmse.min() > 0.5  # the building did not soften


def test_the_check_and_predict_follow_the_amplitude():
    """One storey under a sine at 0.8 of its frequency: below resonance when weak, and at it once it has softened."""
    omega = 2 * np.pi * 4
    building = {"mass_kg": [1], "stiffness_n_per_m": [omega**2], "damping_ratio": 0.02, "amplitude": SOFTENING}
    rig = load_rig("tower").updated({"building": building})
    strong = make_motion("sine", frequency_hz=3.2, pga_g=0.15, duration_s=15)
    at_resonance_m = strong.pga_m_s2 / (0.8 * omega) ** 2 / (2 * 0.06)
    assert plan_motion(strong, rig).check.peak_drift_m[0] == pytest.approx(at_resonance_m, rel=0.03)
    assert predict(strong, rig).peak_drift_m[0] == pytest.approx(at_resonance_m, rel=0.03)
    weak = make_motion("sine", frequency_hz=3.2, pga_g=0.005, duration_s=15)
    assert plan_motion(weak, rig).check.peak_drift_m[0] < 2 * weak.pga_m_s2 / omega**2 / (1 - 0.8**2)


def test_the_report_says_what_the_model_has(jointed, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    rig = jointed.rig.updated({"building": {"amplitude": SOFTENING, "calibrated": {"sway_m": [0.001, 0.01]}}})
    page = Path(write_report(jointed, "report.html", rig)).read_text(encoding="utf-8")
    for words in ("joint ratio of 12", "grows from 1 to 10 mm", "reaches only up to 10 mm"):
        assert words in " ".join(page.split())
