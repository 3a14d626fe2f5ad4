"""The solver, the spectrum and floor forces, against published values and other methods."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal

import shearframe as sf
from shaketable.records import read_record
from support.oracles import PEER_PSA_G, PEER_RECORD, plain_newmark

BARE = sf.ShearFrame([0.35, 0.35, 0.3], [700, 600, 500], [0.02, 0.012, 0.008])
FITTED = replace(BARE, isolator=sf.Isolator(0.3, 50, 1.5), damper=sf.Damper(0.05, 2, 0.1))
INCH_M = 0.0254


def same(found, expected, tolerance):
    assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize(("ratio", "exact_mm"), [(0.05, 200.786209), (0.0, 397.874575)])
def test_resonant_pulse(ratio, exact_mm):
    ground = np.sin(2 * np.pi * np.arange(1601) / 320)
    response = sf.respond(sf.ShearFrame([1], [4 * np.pi**2], ratio), ground, 1 / 320)
    assert 1000 * np.abs(response.displacement_m).max() == pytest.approx(exact_mm, rel=1e-4)
    assert 1000 * sf.response_spectrum(ground, 1 / 320, [1], ratio).sd_m[0] == pytest.approx(exact_mm, abs=1e-6)


@pytest.mark.parametrize(("period_s", "inches"), [(0.5, 2.67), (1, 5.97), (2, 7.47)])
def test_chopra_one_mass(data, period_s, inches):
    record = read_record(data / "text/elcentro_chopra.csv")
    samples = np.arange(len(record.accel_m_s2))
    fine = np.interp(np.arange(0, samples[-1], 0.1), samples, record.accel_m_s2)
    response = sf.respond(sf.ShearFrame([1], [(2 * np.pi / period_s) ** 2], 0.02), fine, record.dt_s / 10)
    assert np.abs(response.displacement_m).max() / INCH_M == pytest.approx(inches, rel=0.01)
    spectrum = sf.response_spectrum(record.accel_m_s2, record.dt_s, [period_s], 0.02)
    assert spectrum.sd_m[0] / INCH_M == pytest.approx(inches, rel=0.01)


def test_peer_spectrum(data):
    record = read_record(data / PEER_RECORD)
    psa_g = sf.response_spectrum(record.accel_m_s2, record.dt_s, list(PEER_PSA_G)).psa_g
    assert_allclose(psa_g, list(PEER_PSA_G.values()), rtol=0.005)


def test_spectrum_of_a_sudden_push_and_of_a_rigid_oscillator():
    # The peaks at 0.03 s fall between these samples.
    assert_allclose(sf.response_spectrum(np.full(200, 9.80665), 0.01, [0.03, 1.0], 0).psa_g, 2, rtol=1e-6)
    ground = 9.80665 * np.sin(2 * np.pi * np.arange(200) / 100)
    assert sf.response_spectrum(ground, 0.01, [1e-4]).psa_g[0] == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("frame", [BARE, FITTED, sf.full_scale_frame(30, damping_model="rayleigh")])
@pytest.mark.parametrize("samples", [1, 15, 16, 17, 1000])
@pytest.mark.parametrize("forced", [False, True])
def test_blocks_of_steps_match_the_textbook_loop(frame, samples, forced):
    rng = np.random.default_rng(1)
    ground = rng.normal(size=samples)
    force = rng.normal(size=(samples, len(frame.levels))) * frame.level_mass_kg if forced else None
    response = sf.respond(frame, ground, 0.002, force)
    found = response.level_displacement_m, response.level_velocity_m_s, response.level_acceleration_m_s2
    for mine, theirs in zip(found, plain_newmark(frame, ground, 0.002, force), strict=True):
        assert_allclose(mine, theirs, rtol=0, atol=1e-9 * np.abs(theirs).max() + 1e-15)


def test_a_record_of_several_passes_matches_the_loop():
    ground = np.random.default_rng(2).normal(size=17_001)
    same(sf.respond(BARE, ground, 0.002).displacement_m, plain_newmark(BARE, ground, 0.002)[0], 1e-9)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 400), max_size=12))
def test_streaming_gives_the_same_answer_however_it_is_cut(cuts):
    rng = np.random.default_rng(3)
    ground, force = rng.normal(size=400), rng.normal(size=(400, 3))
    force[100:300] = 0
    whole, stepper = sf.respond(FITTED, ground, 0.002, force), sf.Stepper(FITTED, 0.002)
    blocks = zip(np.split(ground, sorted(cuts)), np.split(force, sorted(cuts)), strict=True)
    parts = [stepper.advance(accel, push if push.any() else None) for accel, push in blocks]
    for name in ("time_s", "drift_m", "level_acceleration_m_s2"):
        same(np.concatenate([getattr(part, name) for part in parts]), getattr(whole, name), 1e-11)


def test_a_steady_push_gives_the_static_drifts_and_shears():
    frame = replace(FITTED, damping_ratio=0.3)
    response = sf.respond(frame, np.zeros(4000), 0.02, np.tile([1.0, 2.0, 3.0], (4000, 1)))
    assert_allclose(response.shear_n[-1], [6, 5, 3])
    assert_allclose(response.drift_m[-1], [6 / 700, 5 / 600, 3 / 500])
    assert response.bearing_travel_m[-1] == pytest.approx(6 / 50)
    assert response.damper_stroke_m[-1] == pytest.approx(0, abs=1e-9)
    bare = sf.respond(BARE, [0.0], 0.01)
    assert (bare.bearing_travel_m, bare.damper_stroke_m) == (None, None)


def test_scipy_takes_the_state_space_and_agrees():
    time_s = np.arange(4000) * 2e-4
    ground, force = np.sin(20 * time_s), np.outer(np.sin(35 * time_s), [0, 0.1, 0, 0.3, 0.01])
    outputs = signal.lsim(signal.StateSpace(*sf.state_space(FITTED)), np.column_stack([ground, force]), time_s)[1]
    response = sf.respond(FITTED, ground, 2e-4, force)
    mine = response.level_displacement_m, response.level_drift_m, response.level_acceleration_m_s2
    for found, expected in zip(mine, np.hsplit(outputs, 3), strict=True):
        same(found, expected, 1e-3)


def test_frequency_response_is_the_transmissibility():
    ratio = np.array([0, 0.5, 1, 3])
    found = sf.frequency_response(sf.ShearFrame([2], [8 * np.pi**2], 0.05), ratio)[:, 0]
    assert_allclose(found, (1 + 0.1j * ratio) / (1 - ratio**2 + 0.1j * ratio))


def test_a_steady_motor_gives_the_textbook_amplitude():
    force = sf.unbalance_force(0.01, np.full(40_000, 1.5), 0.001)
    response = sf.respond(sf.ShearFrame([2], [8 * np.pi**2], 0.1), 0 * force, 0.001, force[:, None])
    expected = 0.01 / 2 * 1.5**2 / np.hypot(1 - 1.5**2, 2 * 0.1 * 1.5)
    assert np.abs(response.displacement_m[-2000:]).max() == pytest.approx(expected, rel=1e-3)


def test_a_run_up_is_the_reaction_of_the_turning_mass():
    time_s = np.arange(20_000) * 1e-4
    place = 0.01 * np.sin(np.pi * 3 * time_s**2)  # of the mass, times the mass, at a speed of 3 t Hz
    same(sf.unbalance_force(0.01, 3 * time_s, 1e-4)[1:-1], -np.diff(place, 2) / 1e-8, 1e-5)


def test_wind_is_seeded_narrow_and_stronger_aloft():
    force = sf.wind_force([3, 9], 50, 2.0, 200, 0.01, bandwidth=0.2)
    assert_allclose(np.abs(force).max(axis=0), [25, 50])
    power, hz = np.abs(np.fft.rfft(force[:, 1])) ** 2, np.fft.rfftfreq(len(force), 0.01)
    assert power[np.abs(hz - 2) < 0.2].sum() / power.sum() == pytest.approx(0.76, abs=0.05)  # a bell's half-power band
    assert np.array_equal(force, sf.wind_force([3, 9], 50, 2.0, 200, 0.01))
    assert not np.allclose(force, sf.wind_force([3, 9], 50, 2.0, 200, 0.01, seed=2))
