"""The simulated building's joints, against a hanging weight and against the model's own code."""

import numpy as np
import pytest

from shaketable.rig import load_rig
from shaketable.sim.as_built import built_matrices
from support.rigs import as_built


def test_a_pull_on_the_roof_finds_the_stated_stiffness():
    stiffness, _ = built_matrices(load_rig().updated({"simulated": {"joint_ratio": 15}}))
    drifts = np.diff(np.linalg.solve(stiffness, [0, 0, 1]), prepend=0)
    assert 1 / drifts == pytest.approx([540, 570, 730])
    assert abs(stiffness[0, 2]) > 20  # the walls run on through the floors


@pytest.mark.parametrize("name", ["classroom-3", "isolated-3", "damper-3"])
def test_two_independent_codes_agree_on_a_frame_with_joints(name):
    rig = as_built(load_rig(name)).updated(
        {"building": {"joint_ratio": 25, "height_m": [0.2, 0.15, 0.15]}, "simulated": {"joint_ratio": 25}}
    )
    stiffness, damping = built_matrices(rig)
    assert stiffness == pytest.approx(rig.building.frame().stiffness_matrix, abs=1e-3)
    assert damping == pytest.approx(rig.building.frame().damping_matrix, abs=1e-5)


def test_the_description_gives_the_simulated_building_no_joints():
    described = load_rig().updated({"building": {"joint_ratio": 20, "wall_mass_kg": 0.05}})
    assert np.array_equal(built_matrices(described), built_matrices(load_rig()))
