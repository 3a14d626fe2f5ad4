import numpy as np
import pytest
from scipy import signal

from shaketable.motion.probes import SHARE, Burst, blind_sweep_m, reach_of, sweep, tone
from shaketable.rig.table import TableSpec

TABLE = TableSpec(stroke_mm=50, speed_mm_s=300, acceleration_g=0.7)


def shares(place_m):
    """Of the stroke, the speed and the acceleration."""
    peaks = [np.abs(np.diff(place_m, n)).max() * 200**n for n in range(3)]
    return np.array(peaks) / [0.05, 0.3, 0.7 * 9.80665]


@pytest.mark.parametrize(("frequency_hz", "limit"), [(0.5, 0), (2, 1), (10, 2)])
def test_the_largest_tone_takes_its_share_of_the_nearest_limit(frequency_hz, limit):
    used = shares(tone(float(reach_of(TABLE).sine_m(frequency_hz)), frequency_hz, steady_s=2))
    assert used.argmax() == limit and used.max() == pytest.approx(SHARE, rel=0.05)


@pytest.mark.parametrize("mode_hz", [1.0, 3.0, 8.0])
@pytest.mark.parametrize("seconds", [10, 40])
def test_a_blind_sweep_keeps_an_undamped_mode_within_its_sway(mode_hz, seconds):
    frequency_hz = np.geomspace(0.5, 15, 200 * seconds)
    place_m = sweep(frequency_hz, blind_sweep_m(frequency_hz, 0.01), 0.5)
    mode = ([-1.3, 0, 0], [1, 0, (2 * np.pi * mode_hz) ** 2])  # with a shear frame's largest participation
    sway_m = signal.lsim(mode, place_m, np.arange(len(place_m)) / 200)[1]
    assert 0.007 < np.abs(sway_m).max() < (0.012 if mode_hz * seconds < 20 else 0.0105)


@pytest.mark.parametrize("burst", [Burst(11, 1.0, 2, least_speed=0.5), Burst(320, 1.6, 2), Burst(64, 0.16, 0)])
def test_a_burst_ends_where_it_began(burst):
    assert burst.steps[0] == burst.steps[-1] == 0
    assert np.abs(burst.steps).max() == pytest.approx(burst.amplitude_steps, rel=0.25)
