"""Lags that are put into a simulated building's record on purpose."""

import numpy as np
import pytest
from scipy import signal

from shearframe.measure.lag import Stamps, find_lag, lags
from shearframe.measure.spectra import Segment, welch
from support.logs import yielding_log


def shaken(late_ms, damping_ratio=0.01):
    """The table and one mass at 4 Hz, taken at 100 Hz from a simulation at 1,000."""
    random = np.random.default_rng(0)
    table = signal.sosfilt(signal.butter(4, 20, fs=1000, output="sos"), random.normal(0, 10, 34_000))
    poles = [1, 2 * damping_ratio * 8 * np.pi, (8 * np.pi) ** 2]
    numerator, denominator, _ = signal.cont2discrete((poles[1:], poles), 0.001, "foh")
    floor = signal.lfilter(numerator.ravel(), denominator, table)
    return np.array([table[2000::10][:3000], floor[2000 - late_ms :: 10][:3000]]) + random.normal(0, 0.01, (2, 3000))


@pytest.mark.parametrize("late_ms", [0, 23, -147, 1504])
def test_a_lag_of_any_size_is_found_within_its_error(late_ms):
    lag = find_lag(*shaken(late_ms), 0.01)
    assert lag.sharp and abs(lag.seconds - late_ms / 1000) < 2 * lag.error_s < 0.004
    assert lag.stamps is (Stamps.WRONG if late_ms else Stamps.FIT)


def test_heavy_damping_widens_the_error_and_is_not_blamed_on_the_clock():
    lag = find_lag(*shaken(0, 0.15), 0.01)
    assert not lag.sharp and abs(lag.seconds) < 2 * lag.error_s and lag.stamps is not Stamps.WRONG


def test_noise_and_one_tone_show_no_lag():
    noise = np.random.default_rng(0).normal(0, 0.01, (2, 3000))
    assert find_lag(*noise, 0.01) is None
    assert find_lag(*(noise + np.sin(0.2 * np.arange(3000))), 0.01) is None


def test_each_floor_has_its_own_lag_and_one_in_time_is_left_alone():
    columns = np.column_stack([*shaken(0), shaken(35)[1], shaken(-80)[1]])
    found = lags(welch([Segment(columns, 0.01)]), 0.25)
    assert found[0] == 0 and found[1:] == pytest.approx([0.035, -0.08], abs=0.002)


def test_a_building_on_bearings_shows_no_false_lag(data):
    columns = np.loadtxt(data / "lab/isolated/ICA50.csv", delimiter=",", skiprows=1)[:, 1:]
    assert not lags(welch([Segment(columns, 0.02)]), 0.25).any()


def test_storeys_that_yield_do_not_overrule_true_stamps():
    logs = [yielding_log([3, 2.6, 1.8], seed).T for seed in range(20)]
    found = [lag for table, *floors in logs for floor in floors if (lag := find_lag(table, floor, 0.005))]
    assert len(found) > 20 and not any(lag.stamps is Stamps.WRONG for lag in found)
