"""The awkward building, plucked, against the textbook's equivalent stiffness and damping."""

import numpy as np
import pytest

from shaketable.rig import Rig
from shaketable.workflows.pluck import pluck

MASS_KG, STIFFNESS_N_PER_M, RATIO = 0.5, 180.0, 0.005


def plucked(**simulated):
    building = {"mass_kg": [MASS_KG], "stiffness_n_per_m": [STIFFNESS_N_PER_M], "damping_ratio": RATIO}
    rig = Rig.model_validate({"building": building, "simulated": {"noise": 0.2, "gain_error": 0, **simulated}})
    decay = pluck(rig=rig, fast=True, seconds=9).decay
    points = np.array([(p.amplitude_m_s2, p.frequency_hz, p.damping_ratio) for p in decay.by_amplitude])
    return decay, points[:, 0] / (2 * np.pi * points[:, 1]) ** 2, points[:, 1], points[:, 2]


def test_friction_adds_damping_that_grows_as_the_motion_dies():
    decay, sway_m, _, ratios = plucked(friction_n=0.008)
    assert ratios == pytest.approx(RATIO + 2 * 0.008 / (np.pi * STIFFNESS_N_PER_M * sway_m), rel=0.05)
    assert ratios[-1] > 1.4 * ratios[0] and any("dry friction" in warning for warning in decay.warnings)


def test_softening_lowers_the_frequency_of_large_sway():
    decay, sway_m, frequencies_hz, _ = plucked(softening=0.2, softening_drift_m=0.005)
    sine = np.sin(np.linspace(0, 2 * np.pi, 200, endpoint=False))
    kept = np.array([2 * np.mean(np.tanh(sway / 0.005 * sine) * sine) * 0.005 / sway for sway in sway_m])
    expected_hz = np.sqrt(STIFFNESS_N_PER_M * (0.8 + 0.2 * kept) / MASS_KG) / (2 * np.pi)
    assert frequencies_hz == pytest.approx(expected_hz, rel=0.003)
    assert any("softer when it sways far" in warning for warning in decay.warnings)
