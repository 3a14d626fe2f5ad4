"""The spectrum after the last sample and between the samples, against closed forms and scipy's integrator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import shearframe as sf


def integrated_peak(ground, dt_s, period_s, ratio):
    omega = 2 * np.pi / period_s
    return np.abs(signal.lsim(([1], [1, 2 * ratio * omega, omega**2]), ground, dt_s * np.arange(len(ground)))[1]).max()


def test_a_short_push_has_its_peak_in_the_free_swing():
    periods_s = np.array([0.5, 3, 40, 1000])
    spectrum = sf.response_spectrum(np.full(11, 9.80665), 0.01, periods_s, 0)
    assert_allclose(spectrum.psa_g, 2 * np.sin(np.pi * 0.1 / periods_s), rtol=1e-6)


@pytest.mark.parametrize("ratio", [0, 0.05, 0.6, 0.99])
@pytest.mark.parametrize("period_s", [1, 3])
def test_the_free_swing_is_what_rest_after_the_record_gives(period_s, ratio):
    ground = np.r_[np.random.default_rng(1).normal(0.5, 1, 20), 0]
    expected_m = integrated_peak(np.pad(ground, (0, 600)), 0.005, period_s, ratio)
    assert sf.response_spectrum(ground, 0.005, [period_s], ratio).sd_m[0] == pytest.approx(expected_m, rel=3e-4)


@pytest.mark.parametrize(
    ("samples", "within"), [(2.3, 0.005), (3, 0.005), (4, 0.005), (7.7, 0.005), (13, 0.005), (17, 0.02), (20, 0.02)]
)
def test_a_coarse_record_has_the_spectrum_of_its_wave(samples, within):
    def wave(time_s):
        return np.exp(-(((time_s - 30) / 8) ** 2)) * np.sin(2 * np.pi * time_s + 1)

    expected_m = integrated_peak(wave(np.arange(0, 60, 0.01)), 0.01, 1, 0.05)
    found = sf.response_spectrum(wave(np.arange(0, 60, 1 / samples)), 1 / samples, [1])
    assert found.sd_m[0] == pytest.approx(expected_m, rel=within)


def test_a_period_does_not_depend_on_the_others_asked_for():
    ground, periods_s = np.random.default_rng(2).normal(size=300), np.geomspace(1e-4, 5, 25)
    alone = [sf.response_spectrum(ground, 0.02, [period_s]).sd_m[0] for period_s in periods_s]
    assert_allclose(sf.response_spectrum(ground, 0.02, periods_s).sd_m, alone, rtol=1e-9)
