"""Free decays written down in closed form, and the test for a changed storey."""

import numpy as np
import pytest

from shearframe import ModelError
from shearframe.identify import free_decay, stiffness_changes
from support.buildings import building, measure


def ringing(frequency_hz, ratio, rate_hz=200, seconds=15, seed=0):
    """Released at 2 s, with an offset, noise, and a second mode where the rate can carry one."""
    time_s, omega = np.arange(seconds * rate_hz) / rate_hz - 2, 2 * np.pi * frequency_hz
    first = 3 * np.exp(-ratio * omega * np.abs(time_s)) * np.cos(omega * np.sqrt(1 - ratio**2) * time_s)
    second = 1.5 * np.exp(-2 * ratio * omega * np.abs(time_s)) * np.cos(2.8 * omega * time_s) * (frequency_hz < 10)
    return (time_s > 0) * (first + second) + np.random.default_rng(seed).normal(0.3, 0.04, len(time_s))


@pytest.mark.parametrize(
    ("frequency_hz", "ratio", "rate_hz"), [(3, 0.02, 200), (0.8, 0.03, 50), (39, 0.01, 120), (3, 0.08, 200)]
)
def test_frequency_and_damping(frequency_hz, ratio, rate_hz):
    decay = free_decay(ringing(frequency_hz, ratio, rate_hz), 1 / rate_hz)
    assert decay.frequency_hz == pytest.approx(frequency_hz * np.sqrt(1 - ratio**2), rel=0.004)
    assert decay.damping_ratio == pytest.approx(ratio, rel=0.04)


def test_the_table_gives_the_same_answer_by_hand():
    decay = free_decay(ringing(3, 0.02), 0.005, start_s=10)
    first, tenth = decay.peaks[0], decay.peaks[9]
    assert 12 < first.time_s < 13 and not decay.warnings
    assert first.amplitude_m_s2 == pytest.approx(3 * np.exp(-0.02 * 6 * np.pi * (first.time_s - 12)), rel=0.05)
    assert np.log(first.amplitude_m_s2 / tenth.amplitude_m_s2) / (9 * 2 * np.pi) == pytest.approx(0.02, rel=0.03)
    assert first.period_s == pytest.approx(1 / 3, rel=0.01) and first.log_decrement == pytest.approx(0.126, rel=0.15)
    assert decay.peaks[-1].period_s is None


def test_the_intervals_cover_the_truth():
    decays = [free_decay(ringing(3, 0.02, seed=seed), 0.005) for seed in range(30)]
    assert np.mean([abs(decay.damping_ratio - 0.02) < decay.damping_ci95 < 0.001 for decay in decays]) >= 0.8


def test_of_two_plucks_the_stronger_is_taken_and_a_long_gap_ends_it():
    both = np.r_[0.3 * ringing(3, 0.02, seconds=8), ringing(3, 0.02)]
    both[3200:3300] = np.nan
    decay = free_decay(both, 0.005)
    assert 10 < decay.peaks[0].time_s < 11 and decay.peaks[-1].time_s < 16
    assert decay.damping_ratio == pytest.approx(0.02, rel=0.04)


def test_noise_a_steady_sine_and_a_moving_table_are_no_free_decay():
    noise = np.random.default_rng(0).normal(0, 0.04, 3000)
    sine = np.sin(0.1 * np.arange(3000))
    for floor, table in [(noise, None), (sine + noise, None), (ringing(3, 0.02), sine), (0 * noise, None)]:
        with pytest.raises(ModelError, match="no free decay"):
            free_decay(floor, 0.005, table_m_s2=table)


def test_chance_alone_raises_an_alarm_in_one_building_of_a_hundred():
    rng = np.random.default_rng(0)
    trials = [stiffness_changes(rng.normal(500, 1, 5), 1.96, rng.normal(500, 1, 5), 1.96) for _ in range(2000)]
    assert 0.004 < np.mean([any(storey.significant for storey in storeys) for storeys in trials]) < 0.018
    assert np.mean([abs(storeys[0].change) < storeys[0].ci95 for storeys in trials]) == pytest.approx(0.95, abs=0.02)


def test_a_table_that_moves_a_little_with_the_building_is_noticed():
    floor = ringing(3, 0.01)
    table = 0.008 * np.roll(floor, 17) + np.random.default_rng(1).normal(0, 0.002, len(floor))
    decay = free_decay(floor, 0.005, table_m_s2=table)
    assert "not free: the table moves" in decay.warnings[0] and decay.damping_ci95 > 0.003
    assert not free_decay(floor, 0.005, table_m_s2=np.random.default_rng(1).normal(0, 0.04, len(floor))).warnings


def test_a_hand_that_catches_the_building_ends_the_decay():
    floor = ringing(3, 0.01)
    floor[1200:] = 0.3 + (floor[1200:] - 0.3) * np.exp(-np.arange(1800) / 200)
    decay = free_decay(floor, 0.005)
    assert decay.peaks[-1].time_s < 6.2 and decay.damping_ratio == pytest.approx(0.01, rel=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_a_lull_in_shaking_is_not_taken_for_a_free_decay(seed):
    roof = measure(building([0.5], [200]), seed, seconds=30).floors_m_s2[700:5300, 0]
    assert "not free" in free_decay(roof, 0.005).warnings[0]
