import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import shearframe as sf
from shaketable.records import read_record

G = 9.80665
DT = 0.002
TIME = np.arange(3000) * DT
GROUND = 6 * np.sin(2 * np.pi * TIME * (1 + TIME / 2)) * np.sin(np.pi * TIME / TIME[-1]) ** 2
PLAIN = sf.ShearFrame([0.35, 0.35, 0.3], [540, 570, 730])
CURVE = sf.AmplitudeCurve((0.001, 0.02), (1.03, 0.95), (0.7, 1.5), 1.02)
EVERYTHING = replace(
    PLAIN,
    joint_ratio=30,
    wall_mass_kg=0.03,
    yield_shear_n=[2.5, np.inf, 1.0],
    hardening_ratio=0.05,
    isolator=sf.Isolator(0.4, 900, 1.0, yield_shear_n=3.0, hardening_ratio=0.2),
    damper=sf.Damper(0.03, 8, 0.1),
    braces=[sf.Brace(2, 800, 2.0, slip_n=0.5), sf.Brace(1, 100)],
    slips=[sf.Slip(1, 0.2, 0.001), sf.Slip(0, 0.1, 0.0005)],
)


@pytest.fixture(scope="module")
def el_centro(data):
    return read_record(data / "text/elcentro_chopra.csv").accel_m_s2


@pytest.mark.parametrize(
    ("strength", "peak_in", "set_in"), [(0.5, 1.624, 0.227), (0.25, 1.745, 1.161), (0.125, 2.064, 1.206)]
)
def test_an_elastoplastic_mass_under_el_centro(el_centro, strength, peak_in, set_in):
    fine = np.interp(np.arange(10 * len(el_centro) - 9) / 10, np.arange(len(el_centro)), el_centro)
    frame = sf.ShearFrame([1.0], (4 * np.pi) ** 2, 0.05, yield_shear_n=strength * 0.919 * G)
    response = sf.respond(frame, fine, 0.002)
    assert abs(response.drift_m).max() / 0.0254 == pytest.approx(peak_in, rel=0.005)
    assert abs(response.permanent_drift_m[0]) / 0.0254 == pytest.approx(set_in, abs=0.015)
    assert response.ductility[0] == pytest.approx(peak_in / (strength * 2.247), rel=0.01)


@pytest.mark.parametrize(("ductility", "strength"), [(1, 1), (2, 0.37), (4, 0.195), (8, 0.12)])
def test_chopras_strengths(el_centro, ductility, strength):
    spectrum = sf.ductility_spectrum(el_centro, 0.02, [0.5], ductility)
    assert spectrum.yield_g[0] == pytest.approx(0.919 * strength, rel=0.02)


def test_the_spectrums_oscillator_is_the_frames():
    strength_g = sf.ductility_spectrum(GROUND, DT, [0.4], 3, hardening_ratio=0.1).yield_g[0]
    frame = sf.ShearFrame([1.0], (2 * np.pi / 0.4) ** 2, 0.05, yield_shear_n=strength_g * G, hardening_ratio=0.1)
    assert sf.respond(frame, GROUND, DT).ductility[0] == pytest.approx(3, rel=0.003)


@pytest.mark.parametrize("changes", [{}, {"amplitude": CURVE}, {"amplitude": CURVE, "damper": sf.Damper(0.03, 8, 0.1)}])
def test_a_frame_that_is_too_strong_to_yield_is_the_elastic_one(changes):
    frame = replace(PLAIN, joint_ratio=30, wall_mass_kg=0.03, **changes)
    force = np.outer(np.cos(9 * TIME), [0.1, 0, 0.3])
    elastic, strong = (
        sf.respond(each, GROUND + 1, DT, force, initial_displacement_m=0.002)
        for each in (frame, replace(frame, yield_shear_n=1e6))
    )
    for name in ("level_displacement_m", "level_velocity_m_s", "level_acceleration_m_s2", "shear_n"):
        assert getattr(strong, name) == pytest.approx(getattr(elastic, name), abs=1e-7)
    assert not strong.permanent_drift_m.any()


def test_blocks_give_the_whole_with_every_effect():
    frame = replace(EVERYTHING, amplitude=CURVE)
    stepper = sf.Stepper(frame, DT)
    blocks = [stepper.advance(block).level_acceleration_m_s2 for block in np.split(GROUND, [0, 1, 2, 999])]
    assert np.vstack(blocks) == pytest.approx(sf.respond(frame, GROUND, DT).level_acceleration_m_s2, abs=1e-10)


def test_a_storey_with_turning_joints_carries_no_more_than_its_yield_shear():
    response = sf.respond(replace(PLAIN, joint_ratio=10, yield_shear_n=[2.0, 1.5, 0.8], damping_ratio=0), GROUND, DT)
    by_inertia_n = -np.cumsum((response.acceleration_m_s2 * PLAIN.mass_kg)[:, ::-1], axis=1)[:, ::-1]
    assert abs(by_inertia_n).max(axis=0) == pytest.approx([2.0, 1.5, 0.8])
    assert response.shear_n == pytest.approx(by_inertia_n, abs=1e-8)


def test_a_brace_is_a_stiffer_storey_and_a_dashpot_takes_its_share():
    braced = replace(PLAIN, braces=[sf.Brace(2, 1300, 15)])
    assert braced.stiffness_matrix == pytest.approx(replace(PLAIN, stiffness_n_per_m=[540, 1870, 730]).stiffness_matrix)
    assert braced.damping_matrix - PLAIN.damping_matrix == pytest.approx(15 * np.outer([-1, 1, 0], [-1, 1, 0]))


def test_the_energy_that_is_left_over_is_that_of_the_damping_matrix():
    response = sf.respond(EVERYTHING, GROUND, DT)
    energy = sf.energy_balance(response, GROUND)
    speed = (response.level_velocity_m_s[1:] + response.level_velocity_m_s[:-1]) / 2
    viscous_j = np.sum(speed @ EVERYTHING.damping_matrix * speed) * DT
    assert energy.damping_j[-1] + energy.dashpots_j[-1] == pytest.approx(viscous_j, rel=1e-6)
    assert energy.friction_j[-1] == pytest.approx(0.5 * abs(np.diff(response.slip_m[:, -1])).sum(), rel=0.02)
    assert energy.yielding_j[-1] > 0.1 * energy.input_j[-1]


def test_the_permanent_drift_is_where_the_frame_comes_to_rest():
    response = sf.respond(replace(EVERYTHING, damping_ratio=0.2), np.pad(GROUND[:1300], (0, 6000)), DT)
    assert abs(response.level_permanent_m).max() > 1e-4
    assert response.level_permanent_m == pytest.approx(response.level_drift_m[-1], abs=1e-6)


def test_a_storey_that_gravity_overcomes_ends_the_response():
    frame = replace(PLAIN, yield_shear_n=[9, 0.4, 9])
    limits_m = sf.collapse_drift(frame, 0.15)
    assert limits_m[1] == pytest.approx(0.4 / 570 + 0.4 * 0.15 / (0.65 * G))
    stepper = sf.Stepper(replace(frame, collapse_drift_m=limits_m), DT)
    response = stepper.advance(GROUND)
    free = sf.respond(frame, GROUND, DT).drift_m
    fell = np.argmax(abs(free[:, 1]) > limits_m[1])
    assert response.collapse == (2, pytest.approx(fell * DT))
    assert np.isnan(response.drift_m[fell:]).all() and response.drift_m[:fell] == pytest.approx(free[:fell])
    assert np.isnan(stepper.advance(GROUND).acceleration_m_s2).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"yield_shear_n": 0},
        {"yield_shear_n": [1, 2]},
        {"hardening_ratio": 5},
        {"braces": [sf.Brace(4, 1)]},
        {"slips": [sf.Slip(0, 0.1, 1)]},
        {"slips": [sf.Slip(1, 0.6, 1)] * 2},
    ],
)
def test_bad_values_are_named(changes):
    with pytest.raises(sf.ModelError, match=next(iter(changes))):
        replace(PLAIN, **changes)


def test_a_linear_frame_does_not_load_numba():
    code = "import sys, shearframe as sf; sf.respond(sf.ShearFrame(1, 1), 1, 1); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_one_slip_in_each_storey_is_a_bilinear_frame_also_where_joints_turn():
    frame = sf.ShearFrame([1.0, 1.0], [900.0, 700.0], joint_ratio=3)
    table = 8 * np.sin(np.linspace(0, 60, 2000))
    hinged = sf.respond(replace(frame, yield_shear_n=[9, 3.5], hardening_ratio=[0.1, 0.3]), table, 0.002)
    slipping = sf.respond(replace(frame, slips=[sf.Slip(1, 0.9, 0.01), sf.Slip(2, 0.7, 0.005)]), table, 0.002)
    assert hinged.ductility.min() > 2 and slipping.ductility == pytest.approx(hinged.ductility)
    assert slipping.drift_m == pytest.approx(hinged.drift_m, abs=1e-9)
