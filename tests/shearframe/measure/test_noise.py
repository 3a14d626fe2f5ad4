"""Noise of a known size, under motion that is far larger."""

import numpy as np
import pytest
from scipy import signal, stats

from shearframe.measure.noise import by_chance, most_noise, noise_density, noise_floor, noise_rms

TIME_S = np.arange(4000) / 200


def record(seed):
    """An offset, 0.04 of noise, a ringing at 3 Hz throughout, and wide shaking from 5 to 15 s."""
    noise, shaking = np.random.default_rng(seed).normal(0, [[0.04], [1]], (2, len(TIME_S)))
    return 9.8 + noise + 0.3 * np.sin(6 * np.pi * TIME_S) + shaking * (np.abs(TIME_S - 10) < 5)


def test_the_rms_is_that_of_the_noise_alone_within_its_error():
    found = noise_rms(np.column_stack([record(seed) for seed in range(60)]))
    assert found.value.mean() == pytest.approx(0.04, rel=0.015)
    assert found.value.std() == pytest.approx(found.error.mean(), rel=0.3)


def test_the_density_is_that_of_the_noise_alone_within_its_error():
    found = [noise_density(record(seed), 200) for seed in range(60)]
    values = np.array([density.value for density in found])
    assert values.mean() == pytest.approx(0.04**2 / 100, rel=0.15)
    assert values.std() == pytest.approx(np.mean([density.error for density in found]), rel=0.4)


def test_noise_behind_a_sensors_filter_is_read_from_samples_two_apart():
    noise = signal.lfilter([1, 1], [1], np.random.default_rng(0).normal(0, 1, 8000))
    assert noise_rms(noise, apart=2).value == pytest.approx(2**0.5, rel=0.04)


def test_counts_of_any_shape_and_a_frozen_sensor():
    counts = np.random.default_rng(0).normal(0, 9000, (2000, 2, 3)).astype(np.int16)
    counts[:, 1] = 7
    assert noise_rms(counts).value == pytest.approx(np.array([[9000] * 3, [0] * 3]), rel=0.1)
    assert noise_density(np.full(2000, 7.0), 200).value == 0


def test_too_few_samples_give_no_number():
    assert np.isnan(noise_rms(np.arange(3.0)).value) and np.isnan(noise_density(np.arange(15.0), 200).value)


def test_chance_is_that_of_chi_squared():
    assert by_chance(12) == pytest.approx(stats.chi2.ppf(0.9999, 24) / 24)


def test_the_floor_of_a_spectrum_ignores_its_peaks_and_a_filters_slope():
    power = np.r_[np.full(50, 900.0), np.full(150, 2.0), np.geomspace(2, 0.001, 100)]
    assert noise_floor(power) == 2


def test_the_bound_on_the_noise_holds_and_is_near():
    power = np.random.default_rng(0).exponential(2, (20, 3000)) + 100 * (np.arange(3000) > 1000)
    assert all(2 < most_noise(row, 24, 1) < 6 for row in power)
