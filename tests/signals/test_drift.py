import numpy as np
import pytest
from scipy import signal

from shaketable.core.arrays import peak
from shaketable.signals.drift import CausalDrift, CausalRemainder, causal_noise_floor_m, filtered


@pytest.mark.parametrize("frequency_hz", [0.5, 3, 14])
def test_the_causal_filter_is_the_analog_butterworth_with_two_integrations(frequency_hz):
    omega = 2 * np.pi * frequency_hz
    _, (highpass,) = signal.freqs(*signal.butter(4, 2 * np.pi * 0.8, "highpass", analog=True), [omega])
    wave = np.exp(1j * omega * np.arange(4000) / 200)
    drift_m = CausalDrift(1, 200, 0.8).push(wave.real[:, None])[:, 0]
    expected = (-highpass / omega**2 * wave).real
    assert drift_m[2000:] == pytest.approx(expected[2000:], abs=0.001 * peak(expected))


def test_the_causal_noise_floor_is_what_noise_alone_gives():
    noise = np.random.default_rng(2).normal(0, 0.055, (120_000, 1))
    drift_m = CausalDrift(1, 200, 0.8).push(noise)
    assert causal_noise_floor_m(0.055**2 / 100, 0.8) == pytest.approx(drift_m.std(), rel=0.1)


def test_a_record_cut_off_in_full_swing_keeps_its_amplitude_to_the_ends():
    time_s = np.arange(2013) / 200
    drift_m = 0.01 * np.sin(2 * np.pi * 3 * time_s + 0.4)
    noise = np.random.default_rng(0).normal(0, 0.05, len(time_s))
    found = filtered((0.5 + noise - (2 * np.pi * 3) ** 2 * drift_m)[:, None], 200, 1.0, integrate=True)[:, 0]
    assert np.abs(found - drift_m).max() < 0.0005


@pytest.mark.parametrize("frequency_hz", [0.1, 0.8, 5])
def test_the_remainder_is_what_the_high_pass_takes_away(frequency_hz):
    omega = 2 * np.pi * frequency_hz
    _, (highpass,) = signal.freqs(*signal.butter(4, 2 * np.pi * 0.8, "highpass", analog=True), [omega])
    wave = np.exp(1j * omega * np.arange(4000) / 200)
    left = CausalRemainder(1, 200, 0.8).push(wave.real[:, None])[:, 0]
    assert left[2000:] == pytest.approx(((1 - highpass) * wave).real[2000:], abs=0.002)
