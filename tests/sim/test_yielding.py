"""The simulated building and the model yield and slip by different code, and must agree."""

import numpy as np
import pytest

from shaketable.rig import load_rig
from shaketable.sim.as_built import built_frame
from shaketable.sim.collapse import Breakage
from shaketable.sim.nonlinear import nonlinear_loads
from shaketable.sim.plant import Plant
from shearframe import respond

STOREYS = {"mass_kg": [0.35, 0.35, 0.3], "stiffness_n_per_m": 650}
FRICTION_BRACE = {"storey": 1, "stiffness_n_per_m": 1300, "damping_n_s_per_m": 1, "slip_n": 1}
BEARING = {"mass_kg": 0.3, "period_s": 0.5, "yield_shear_n": 1.0, "hardening_ratio": 0.1}
STEP_S = 0.005


def rig_with(building, **simulated):
    plain = load_rig("tower").as_data() | {"building": STOREYS | building, "simulated": simulated, "sensors": {}}
    return type(load_rig()).model_validate(plain)


def pushed(rig, force_n):
    """The plant's drifts on a table that stands still, under one force on each level in proportion to its mass."""
    plant = Plant(rig)
    breakage = Breakage(rig, plant)
    breakage.stand_up()
    mass_kg = built_frame(rig).level_mass_kg
    plant.loads = [*nonlinear_loads(rig), lambda time_s, place, speed: -mass_kg * force_n(time_s)]
    drifts_m = []
    for tick in range(600):
        drifts_m.append(np.diff(plant.displacement_m))
        plant.advance(0.0, tick * STEP_S)
        breakage.watch()
    return np.array(drifts_m), breakage.broken


def ground_m_s2(time_s):
    return 3.0 * np.sin(2 * np.pi * 2.5 * time_s) * (time_s < 1.6)


@pytest.mark.parametrize(
    ("building", "simulated"),
    [
        ({"yield_shear_n": [3, 2.5, 2], "hardening_ratio": 0.05}, {}),
        ({"yield_shear_n": 3, "hardening_ratio": 0.2, "joint_ratio": 20}, {"joint_ratio": 20}),
        ({"braces": [FRICTION_BRACE]}, {}),
        ({"braces": [FRICTION_BRACE], "joint_ratio": 20}, {"joint_ratio": 20}),
        ({"isolator": BEARING}, {}),
    ],
)
def test_the_plant_yields_as_the_model_does(building, simulated):
    rig = rig_with(building, drive_stiffness_n_per_m=1e8, **simulated)
    drifts_m, _ = pushed(rig, ground_m_s2)
    response = respond(rig.building.frame(), ground_m_s2(np.arange(6000) * STEP_S / 10), STEP_S / 10)
    expected_m = response.level_drift_m[::10]
    assert np.abs(response.slip_m).max() > 0.2 * np.abs(expected_m).max()
    assert np.abs(drifts_m - expected_m).max() < 0.01 * np.abs(expected_m).max()


def test_a_strength_of_its_own_is_hidden_from_the_model_and_can_bring_it_down():
    rig = rig_with({}, yield_shear_n=0.8)
    assert not rig.building.frame().hysteretic
    assert pushed(rig, ground_m_s2)[1]
    assert not pushed(rig_with({}, yield_shear_n=30), ground_m_s2)[1]
