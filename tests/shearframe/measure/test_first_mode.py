import numpy as np
import pytest

from shearframe.measure.first_mode import first_mode
from shearframe.measure.ringing import find_ringing
from support.towers import tower_log

TIME_S = np.arange(2000) / 200
RINGING = np.exp(-0.02 * 2 * np.pi * 3 * TIME_S) * np.sin(2 * np.pi * 3 * TIME_S)


@pytest.mark.filterwarnings("error")
def test_a_sensor_that_reads_nothing_gives_no_numpy_warning():
    assert first_mode(RINGING, np.zeros_like(RINGING), 200) is None
    assert first_mode(np.zeros_like(RINGING), RINGING, 200).frequency_hz == pytest.approx(3, rel=0.01)


@pytest.mark.parametrize(("kind", "storeys"), [("quake", 1), ("sweep", 3), ("pluck", 3)])
def test_the_errors_are_the_size_of_the_misses(kind, storeys):
    logs = [tower_log(kind, 4, 0.02, seed, storeys, noise_m_s2=0.06) for seed in range(16)]
    modes = [first_mode(log.table_m_s2, log.roof_m_s2, log.rate_hz) for log in logs]
    assert all(mode.free == (kind == "pluck") and mode.frequency_error_hz < 0.01 for mode in modes)
    in_frequency = [(mode.frequency_hz - 4) / mode.frequency_error_hz for mode in modes]
    in_damping = [(mode.damping_ratio - 0.02) / mode.damping_error for mode in modes]
    for misses in (in_frequency, in_damping):
        assert 0.5 < np.sqrt(np.mean(np.square(misses))) < 2


def test_a_pluck_that_is_over_in_three_swings_gives_its_mode():
    log = tower_log("pluck", 3, 0.15, 0)
    mode = first_mode(log.table_m_s2, log.roof_m_s2, log.rate_hz)
    assert mode.frequency_hz == pytest.approx(3, rel=0.01) and mode.damping_ratio == pytest.approx(0.15, rel=0.1)


def test_noise_and_a_steady_sine_have_no_mode():
    table, roof = np.random.default_rng(0).normal(0, 0.03, (2, len(TIME_S)))
    assert first_mode(table, roof, 200) is None
    assert first_mode(table, roof + np.sin(20 * TIME_S), 200) is None


def test_a_decay_reaches_from_when_the_table_stops_to_when_it_starts_again():
    moving = (TIME_S < 2) | (TIME_S > 7)
    ringing = find_ringing(RINGING, 0.3 * np.sin(40 * TIME_S) * moving, 0.005)
    (peaks,) = ringing.decays
    extent_s = TIME_S[ringing.samples(peaks, 0.005)]
    assert 2 < extent_s[0] < 3 and 6.3 < extent_s[-1] < 7
    expected = np.exp(-0.02 * 6 * np.pi * (ringing.times_s[peaks] + 1 / 12))  # midway to the trough
    assert ringing.amplitudes[peaks] == pytest.approx(expected, rel=0.01)
