"""Matrices, modes, damping and the design rules."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh

import shearframe as sf

FRAME = sf.ShearFrame([0.35, 0.35, 0.3], [700, 600, 500])


@pytest.mark.parametrize("storeys", [1, 2, 3, 10, 30])
def test_uniform_frame_has_the_closed_form(storeys):
    found = sf.modes(sf.ShearFrame([1.83] * storeys, [4200] * storeys))
    angles = (2 * np.arange(1, storeys + 1) - 1) * np.pi / (2 * storeys + 1)
    assert_allclose(2 * np.pi * found.frequencies_hz, 2 * math.sqrt(4200 / 1.83) * np.sin(angles / 2), rtol=1e-11)
    shapes = np.sin(np.outer(angles, np.arange(1, storeys + 1)))
    assert_allclose(found.shapes, shapes / shapes[:, -1:], atol=1e-8)
    assert found.effective_mass_kg.sum() == pytest.approx(1.83 * storeys)
    assert_allclose(found.participation @ found.shapes, 1)


@pytest.mark.parametrize(
    ("mass", "stiffness", "published_hz"),
    [
        ([1.8965, 1.8965, 1.7338], 2923.7, [2.848, 7.917, 11.319]),
        ([1.83] * 3, 4200, [3.393, 9.508, 13.739]),
        ([0.06175] * 5, [113.98] + [116.64] * 4, [1.961, 5.727, 9.038, 11.624, 13.270]),
    ],
)
def test_published_frames(mass, stiffness, published_hz):
    assert_allclose(sf.modes(sf.ShearFrame(mass, stiffness)).frequencies_hz, published_hz, rtol=1e-3)


def pole_damping(frame):
    poles = sorted((pole for pole in np.linalg.eigvals(sf.state_space(frame).A) if pole.imag > 0), key=abs)
    return [-pole.real / abs(pole) for pole in poles]


def test_each_mode_gets_its_own_damping():
    frame = replace(FRAME, damping_ratio=[0.024, 0.009, 0.007])
    assert_allclose(pole_damping(frame), [0.024, 0.009, 0.007])
    assert_allclose(sf.modes(frame).damping_ratios, [0.024, 0.009, 0.007])


@pytest.mark.parametrize("storeys", [1, 2, 5])
def test_rayleigh_is_anchored_in_modes_one_and_three(storeys):
    frame = sf.ShearFrame([2.0] * storeys, 900, 0.05, "rayleigh")
    omega = np.sqrt(eigh(frame.stiffness_matrix, frame.mass_matrix, eigvals_only=True))
    low, high = omega[0], omega[min(2, storeys - 1)]
    expected = 0.1 * (low * high * frame.mass_matrix + frame.stiffness_matrix) / (low + high)
    assert_allclose(frame.damping_matrix, expected, atol=1e-12)


def test_a_rigid_frame_on_an_isolator_swings_as_designed():
    stiff = sf.ShearFrame([0.35, 0.35, 0.3], 1e8)
    frame = replace(stiff, isolator=sf.design_isolator(stiff, 0.3, 1.5, 0.12))
    assert frame.levels == ("raft", "floor1", "floor2", "floor3")
    assert sf.modes(frame).periods_s[0] == pytest.approx(1.5, rel=1e-5)
    assert pole_damping(frame)[0] == pytest.approx(0.12, rel=1e-4)


def test_an_isolated_frame_has_only_stiffness_proportional_damping():
    frame = replace(FRAME, isolator=sf.Isolator(0.3, 50, 1.5))
    assert_allclose(frame.damping_matrix @ np.ones(4), [1.5, 0, 0, 0], atol=1e-12)
    factor = 2 * 0.02 / (2 * np.pi * sf.modes(FRAME).frequencies_hz[0])
    assert_allclose(frame.damping_matrix[1:, 1:], factor * FRAME.stiffness_matrix)


def test_den_hartog_tuning():
    squares, shapes = eigh(FRAME.stiffness_matrix, FRAME.mass_matrix)
    damper = sf.design_damper(FRAME, 0.05)
    assert damper.mass_kg == pytest.approx(0.05 / shapes[-1, 0] ** 2)
    omega = math.sqrt(damper.stiffness_n_per_m / damper.mass_kg)
    assert omega == pytest.approx(math.sqrt(squares[0]) / 1.05)
    assert damper.damping_n_s_per_m / (2 * damper.mass_kg * omega) == pytest.approx(0.127267, rel=1e-5)
    assert sf.design_damper(replace(FRAME, damper=damper), mass_kg=damper.mass_kg) == damper


def test_a_tuned_damper_cuts_the_resonance_and_a_mistuned_one_does_not():
    def peak(damper):
        return np.abs(sf.frequency_response(replace(FRAME, damper=damper), np.linspace(1, 5, 2000))[:, 2]).max()

    assert peak(sf.design_damper(FRAME, 0.05)) < 0.3 * peak(None)
    assert peak(sf.design_damper(FRAME, 0.05, frequency_hz=9)) > 0.9 * peak(None)


def test_columns_and_gravity():
    assert_allclose(sf.column_stiffness(200e9, 2e-13, [0.1, 0.2], 4), [1920, 240])
    assert_allclose(sf.soften_by_gravity([500, 400], [2, 1], [0.1, 0.2]), [500 - 294.1995, 400 - 49.03325])
    with pytest.raises(sf.ModelError, match="storey 2 would buckle"):
        sf.soften_by_gravity([500, 49], [2, 1], [0.1, 0.2])


@pytest.mark.parametrize("storeys", [1, 9, 30])
def test_full_scale_follows_the_rule_of_thumb(storeys):
    assert sf.modes(sf.full_scale_frame(storeys)).periods_s[0] == pytest.approx(0.1 * storeys)


def test_a_frame_keeps_its_own_values():
    mass = np.ones(2)
    frame = sf.ShearFrame(mass, [5, 5])
    mass[0] = 9
    assert frame.mass_kg[0] == 1
    with pytest.raises(ValueError, match="read-only"):
        frame.mass_kg[0] = 9


@pytest.mark.parametrize(
    ("named", "call"),
    [
        ("mass_kg", lambda: sf.ShearFrame([1, -1], [1, 1])),
        ("mass_kg", lambda: sf.ShearFrame([1, math.nan], [1, 1])),
        ("mass_kg", lambda: sf.ShearFrame([], [])),
        ("mass_kg", lambda: sf.ShearFrame([1] * 31, 1)),
        ("mass_kg", lambda: sf.ShearFrame(["1"], [1])),
        ("mass_kg", lambda: sf.ShearFrame([[1], [1, 2]], [1])),
        ("mass_kg", lambda: sf.ShearFrame(None, [1])),
        ("mass_kg", lambda: sf.ShearFrame([1e-300, 1], [1e300, 1])),
        ("stiffness_n_per_m", lambda: sf.ShearFrame([1, 1], [1])),
        ("stiffness_n_per_m", lambda: sf.ShearFrame([1], [0])),
        ("stiffness_n_per_m", lambda: sf.ShearFrame([1], [math.inf])),
        ("damping_ratio", lambda: sf.ShearFrame([1], [1], 5)),
        ("damping_ratio", lambda: sf.ShearFrame([1], [1], -0.1)),
        ("damping_ratio", lambda: sf.ShearFrame([1, 1], [1, 1], [0.1] * 3)),
        ("damping_ratio", lambda: sf.ShearFrame([1] * 5, 1, [0.1, 0, 0.001, 0, 0], "rayleigh")),
        ("damping_model", lambda: sf.ShearFrame([1], [1], 0.1, "raleigh")),
        ("rayleigh_modes", lambda: sf.ShearFrame([1], [1], rayleigh_modes=(1, 2))),
        ("isolator", lambda: sf.ShearFrame([1], [1], isolator=sf.Damper(1, 1, 1))),
        ("damper mass_kg", lambda: sf.Damper(-1, 1, 1)),
        ("period_s", lambda: sf.design_isolator(FRAME, 1, 0)),
        ("mass_ratio", lambda: sf.design_damper(FRAME)),
        ("storeys", lambda: sf.full_scale_frame(31)),
        ("height_m", lambda: sf.column_stiffness([1, 1, 1], 1, [1, 1])),
        ("accel_m_s2", lambda: sf.respond(FRAME, [0, math.nan], 0.01)),
        ("accel_m_s2", lambda: sf.respond(FRAME, [], 0.01)),
        ("accel_m_s2", lambda: sf.respond(FRAME, np.zeros((5, 2)), 0.01)),
        ("accel_m_s2", lambda: sf.respond(FRAME, [1j], 0.01)),
        ("dt_s", lambda: sf.respond(FRAME, [0, 1], 0)),
        ("dt_s", lambda: sf.respond(FRAME, [0, 1], 1e-300)),
        ("force_n", lambda: sf.respond(FRAME, [0, 1], 0.01, np.zeros((3, 3)))),
        ("initial_displacement_m", lambda: sf.respond(FRAME, [0], 0.01, initial_displacement_m=[1, 2])),
        ("periods_s", lambda: sf.response_spectrum([0, 1], 0.01, [1, -1])),
        ("damping_ratio", lambda: sf.response_spectrum([0, 1], 0.01, [1], 5)),
        ("speed_hz", lambda: sf.unbalance_force(1, [0, 60], 0.01)),
        ("duration_s", lambda: sf.wind_force([1], 1, 0.1, 5, 0.01)),
        ("length_m", lambda: sf.Pendulum(length_m=0)),
        ("damping_n_m_s_per_rad", lambda: sf.Pendulum(damping_n_m_s_per_rad=-1)),
        ("kind", lambda: sf.Forcing("triangle")),
        ("angle_rad", lambda: sf.swing(sf.Pendulum(), angle_rad=30)),
        ("duration_s", lambda: sf.swing(sf.Pendulum(), sf.Forcing("exponential", rate_per_s=100))),
    ],
)
def test_nonsense_is_refused_by_name(named, call):
    with pytest.raises(sf.ModelError, match=named):
        call()


def test_a_refusal_carries_its_parameters_for_a_caller_to_rename():
    with pytest.raises(sf.ModelError) as caught:
        sf.design_isolator(sf.ShearFrame([1.0], [100.0]), 0.5)
    assert caught.value.parameters == ("period_s", "stiffness_n_per_m")
    assert "".join(caught.value.parts({"period_s": "T"})) == "give either T or stiffness_n_per_m."


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"joint_ratio": 0.05}, "at least 0.1"),
        ({"joint_ratio": [20, 20]}, "one per joint"),
        ({"wall_mass_kg": 3.0}, "more than mass_kg allows"),
        ({"amplitude": (0.001, 0.01)}, "AmplitudeCurve"),
    ],
)
def test_a_real_frame_that_makes_no_sense_is_refused(options, words):
    with pytest.raises(sf.ModelError, match=words):
        sf.ShearFrame(**{"mass_kg": [1.0] * 3, "stiffness_n_per_m": 500} | options)


@pytest.mark.parametrize("points", [((0.01, 0.001), 1, 1), ((0.001, 0.01), (1, 97), 1), ((0.001, 0.01), 1, (1, -1))])
def test_an_amplitude_curve_that_makes_no_sense_is_refused(points):
    with pytest.raises(sf.ModelError):
        sf.AmplitudeCurve(*points)


def test_with_joints_a_pull_on_the_roof_still_measures_the_stiffness():
    frame = sf.ShearFrame([0.3] * 3, [400, 330, 380], joint_ratio=12, height_m=[0.2, 0.15, 0.15])
    drift = np.diff(np.linalg.solve(frame.stiffness_matrix, [0, 0, 1.0]), prepend=0)
    assert_allclose(1 / drift, [400, 330, 380])
    assert_allclose(sf.soften_by_joints(frame.column_stiffness_n_per_m, 12, frame.height_m), [400, 330, 380])


def test_with_joints_and_walls_the_three_ways_to_a_steady_response_agree():
    frame = sf.ShearFrame([0.3] * 3, [400, 330, 380], 0.1, joint_ratio=12, wall_mass_kg=0.1)
    s = 2j * np.pi * 6.0
    a, b, c, d = sf.state_space(frame)
    expected = sf.frequency_response(frame, [6.0])[0]
    assert_allclose((c @ np.linalg.solve(s * np.eye(6) - a, b) + d)[6:, 0], expected)
    wave = np.exp(s * np.arange(50_000) * 2e-4)
    stepped = sf.respond(frame, wave.imag, 2e-4).acceleration_m_s2
    assert_allclose(stepped[-999:], np.outer(wave[-999:], expected).imag, atol=1e-3)
