"""A model that is not linear goes through the runner and the check, and `predict` agrees with the spectrum."""

import ast
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import shaketable
import shearframe as sf
from shaketable import InputError, compare, import_logs, load_rig, make_motion, predict
from shaketable.model import FrameModel, Runner
from shaketable.motion import plan_motion
from shaketable.motion.check import scale_within


@dataclass(frozen=True, eq=False)
class Slipped(sf.Response):
    slid_m: np.ndarray | None = None
    fell: bool = False


class Falling(FrameModel):
    """It has a history of its own, and falls at step 20,000."""

    def stepper(self, step_s):
        self.inner = super().stepper(step_s)
        self.steps = 0
        return self

    def advance(self, accel_m_s2, force_n=None):
        response = self.inner.advance(accel_m_s2, force_n)
        numbers = self.steps + np.arange(len(accel_m_s2))
        self.steps += len(numbers)
        response.level_displacement_m[numbers >= 20_000] = np.nan
        return Slipped(**vars(response), slid_m=numbers[:, None], fell=self.steps > 20_000)


def test_the_runner_carries_what_else_a_model_gives_and_a_collapse_passes_every_limit():
    runner = Runner(Falling(sf.ShearFrame([0.3], 600)), 0.001, stride=7)
    response = runner.run(lambda steps: (np.ones(steps.stop - steps.start), None), 30_000)
    assert response.slid_m[:, 0].tolist() == list(range(0, 30_000, 7))
    assert response.fell and runner.peaks.drift_m[0] == math.inf


@pytest.mark.parametrize(
    "fraction_at",
    [
        lambda scale: 3 * scale,
        lambda scale: 0.01 * scale,
        lambda scale: 20 * scale**3,
        lambda scale: 0.1 * scale**3,
        lambda scale: 2 * scale**0.2,
        lambda scale: 2 * scale if scale < 0.7 else math.inf,
    ],
)
def test_the_strongest_motion_is_within_the_limits_and_near_them(fraction_at):
    assert 0.85 <= fraction_at(scale_within(fraction_at)) <= 1


def test_the_strength_that_the_check_advises_passes_it_on_a_building_that_is_not_linear():
    curve = {"sway_m": [0.001, 0.02], "frequency_factor": [1, 1], "damping_factor": [1, 6]}
    rig = load_rig("classroom-3").updated({"building": {"amplitude": curve}, "aborts": {"drift_ratio": 0.01}})
    first_hz = sf.modes(rig.building.frame()).frequencies_hz[0]

    def check(pga_g):
        return plan_motion(make_motion("sine", frequency_hz=first_hz, pga_g=pga_g, duration_s=5), rig).check

    strong = check(0.3)
    assert not check(0.97 * 0.3 / strong.amplitude_fraction).ok
    assert 0.8 < check(strong.strongest(0.3)).amplitude_fraction <= 1


def one_mass(period_s):
    building = {"mass_kg": [1], "stiffness_n_per_m": (math.tau / period_s) ** 2, "damping_ratio": 0.05}
    return shaketable.Rig.model_validate({"building": building})


@pytest.mark.parametrize("samples_a_period", [3, 5, 10])
def test_predict_loses_nothing_of_a_coarse_sine_at_resonance(samples_a_period):
    envelope = np.minimum(np.minimum(np.arange(1500), np.arange(1500)[::-1]) / 200, 1)
    wave = envelope * np.sin(math.tau * np.arange(1500) / samples_a_period)
    period_s = 0.02 * samples_a_period
    found = predict(make_motion(wave, dt_s=0.02, unit="m/s2"), one_mass(period_s))
    assert found.peak_drift_m[0] == pytest.approx(10 * (period_s / math.tau) ** 2, rel=0.005)


def test_predict_shows_a_peak_that_comes_after_the_last_sample():
    kick = np.sin(np.linspace(0, math.pi, 101))
    found = predict(make_motion(kick, dt_s=0.001, unit="m/s2"), one_mass(2.0))
    assert found.peak_drift_m[0] == pytest.approx(sf.response_spectrum(kick, 0.001, [2.0]).sd_m[0], rel=0.002)
    assert np.abs(found.response.drift_m).max() == pytest.approx(found.peak_drift_m[0], rel=1e-3)


def test_the_roof_of_an_undescribed_import_is_not_scored_as_floor_1_of_a_taller_model():
    noise = np.random.default_rng(1).normal(size=(2000, 2))
    np.savetxt("log.csv", np.c_[np.arange(2000) / 200, noise], delimiter=",", header="time,table,roof", comments="")
    run = import_logs("log.csv", unit="m/s2").run
    with pytest.raises(InputError, match="its floor 1 may be the roof of classroom-3"):
        compare(run, "classroom-3")


def test_only_the_model_package_steps_a_frame_for_a_prediction():
    root = Path(shaketable.__file__).parent
    users = set()
    for path in root.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("shearframe"):
                names = {alias.name for alias in node.names}
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "shearframe":
                names = {node.attr}
            else:
                continue
            if names & {"Stepper", "respond"}:
                users.add(path.relative_to(root).parts[0])
    assert users == {"model"}
