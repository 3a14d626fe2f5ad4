"""Clipping in the readings of a sensor whose range is not known."""

from itertools import product

import numpy as np
import pytest

from shaketable.signals.clipping import pinned_samples

G = 9.80665


def printed(peak_g, samples_per_cycle, *, range_g=16, decay=0, noise_g=0.004, step_g=0.01, held=1, seed=0):
    rng = np.random.default_rng(seed)
    cycles = np.arange(2000) / samples_per_cycle
    true_g = peak_g * np.exp(-decay * cycles) * np.sin(2 * np.pi * (cycles + rng.random()))
    read_g = (true_g + rng.normal(0, noise_g, cycles.size)).clip(-range_g, range_g)
    return np.repeat(G * step_g * np.round(read_g / step_g), held).astype(np.float32)


@pytest.mark.parametrize("peak_g", [2.2, 3.44, 10])
def test_every_clipped_sample_of_a_steady_shake_is_found(peak_g):
    for samples, step_g, held in product((5.3, 20, 31.7, 210), (0.01, 1 / 16384), (1, 4)):
        values = printed(peak_g, samples, range_g=2, step_g=step_g, held=held)
        assert np.array_equal(pinned_samples(values), np.abs(values) > 1.99997 * G), (samples, step_g, held)


def test_one_clipped_crest_is_found():
    values = printed(3.44, 16.3, range_g=2, decay=0.6)
    assert 3 <= pinned_samples(values).sum() <= 10


@pytest.mark.parametrize("held", [1, 3, 8])
def test_strong_shaking_within_the_range_is_not_called_clipped(held):
    kinds = product((1.6, 3.44), (4, 10, 20, 31.7, 210), (0, 0.1), (0, 0.004, 0.03), (0.01, 0.001))
    for seed, (peak_g, samples, decay, noise_g, step_g) in enumerate(kinds):
        values = printed(peak_g, samples, decay=decay, noise_g=noise_g, step_g=step_g, held=held, seed=seed)
        assert not pinned_samples(values).any(), (peak_g, samples, decay, noise_g, step_g)


@pytest.mark.parametrize("values", [[], [30.0] * 50, [0.0] * 50])
def test_a_sensor_that_shows_nothing_is_not_called_clipped(values):
    assert not pinned_samples(np.array(values)).any()
