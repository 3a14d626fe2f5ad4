"""The estimator's promises, against answers in closed form."""

import numpy as np
import pytest

from shearframe.measure.drift import Cause, Setup, measure_drift

LEVEL = Setup(may_tilt=False)


def sines(frequencies_hz, mode_hz, rate_hz=100.0, seconds=20):
    """One storey in steady motion from the first sample: (table, roof) accelerations, and the drift."""
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    omega, mode = 2 * np.pi * np.array(frequencies_hz), 2 * np.pi * mode_hz
    table = np.exp(1j * (np.outer(time_s, omega) + omega))
    drift = -table / (mode**2 - omega**2 + 0.04j * mode * omega)
    return np.column_stack([table.sum(1).real, (table - omega**2 * drift).sum(1).real]), drift.sum(1).real


def sensed(acceleration, gain=1.0):
    noise = 0.01 * np.random.default_rng(0).standard_normal(acceleration.shape)
    read = acceleration * [1, gain] + noise + 0.3
    return read[:, 0], read[:, 1:]


def test_two_slow_sines_part_gain_from_drift():
    acceleration, truth = sines([0.63, 1.9], 7)
    drift = measure_drift(*sensed(acceleration, 1.03), 100.0)
    assert drift.gain_excess[0] == pytest.approx(0.029, abs=0.002)
    assert drift.sway.resolved
    assert drift.sway.value_m == pytest.approx(np.abs(truth).max(), rel=0.03)
    assert drift.sway is drift.peaks[0]


def test_one_slow_sine_cannot():
    acceleration, truth = sines([0.63], 7)
    peak = measure_drift(*sensed(acceleration, 1.025), 100.0, LEVEL).sway
    assert not peak.resolved
    assert peak.cause is Cause.GAINS
    assert peak.low_m <= np.abs(truth).max() <= peak.high_m


@pytest.mark.parametrize("rate_hz", [50.0, 400.0])
@pytest.mark.parametrize("frequency_hz", [2.33, 3.0, 5.1])
def test_a_sine_that_starts_in_motion_is_right_to_its_ends(frequency_hz, rate_hz):
    acceleration, truth = sines([frequency_hz], 3, rate_hz, 8)
    drift = measure_drift(*sensed(acceleration), rate_hz, LEVEL)
    assert np.abs(drift.drift_m[:, 0] - truth).max() < 0.04 * np.abs(truth).max()
    assert drift.sway.low_m <= np.abs(truth).max() <= drift.sway.high_m < 1.1 * np.abs(truth).max()


def test_a_wrong_model_does_not_match_a_slow_run():
    acceleration, truth = sines([0.63, 1.1], 7)
    drift = measure_drift(*sensed(acceleration), 100.0)
    for mode_hz in (7, 5):
        modelled, modelled_m = sines([0.63, 1.1], mode_hz)
        passed_m = drift.filter.predicted(modelled, modelled_m[:, None])[:, 0]
        assert np.std(passed_m - modelled_m) < 0.02 * np.std(modelled_m)
        assert (np.std(passed_m - drift.drift_m[:, 0]) < 0.1 * np.std(truth)) == (mode_hz == 7)


def test_a_fixed_corner_that_empties_the_trace_is_not_resolved():
    acceleration, truth = sines([0.63, 1.9], 7)
    peak = measure_drift(*sensed(acceleration), 100.0, highpass_hz=5).sway
    assert (peak.resolved, peak.cause) == (False, Cause.FILTER)
    assert peak.value_m < peak.low_m <= np.abs(truth).max() <= peak.high_m


def test_a_long_gap_may_hide_the_peak():
    acceleration, truth = sines([2.1, 3.3], 3)
    missing = (np.arange(len(truth)) // 100) == 9
    acceleration[missing] = 0
    peak = measure_drift(*sensed(acceleration), 100.0, missing=np.c_[missing, missing]).sway
    assert (peak.high_m, peak.cause) == (None, Cause.GAPS)
    assert peak.low_m <= np.abs(truth).max()


def test_a_clipped_sensor_leaves_the_peak_open():
    acceleration, truth = sines([2.1, 2.9], 3)
    table, roof = sensed(acceleration)
    most = 0.7 * np.abs(roof).max()
    clipped = np.c_[np.zeros(len(table), bool), np.abs(roof) >= most]
    peak = measure_drift(table, roof.clip(-most, most), 100.0, clipped=clipped).sway
    assert (peak.high_m, peak.cause) == (None, Cause.CLIPPING)
    assert peak.low_m <= np.abs(truth).max()


def test_a_sensor_that_faces_backwards_is_turned_round():
    acceleration, truth = sines([0.9, 1.7, 2.6], 3)
    drift = measure_drift(*sensed(acceleration, -1.0), 100.0)
    assert drift.gain_excess[0] == pytest.approx(2, abs=0.01)
    assert drift.sway.value_m == pytest.approx(np.abs(truth).max(), rel=0.03)


@pytest.mark.parametrize("strength", [0.6, 0.75, 0.9])
def test_one_small_slip_is_within_the_range(strength):
    """A storey of 3 Hz under one pulse, which it follows elastically up to this fraction of the force."""
    time_s = np.arange(20_000) / 2000
    ground = 3 * np.exp(-(((time_s - 3) / 0.25) ** 2)) * np.sin(2 * np.pi * 2.5 * (time_s - 3))
    omega = 2 * np.pi * 3

    def shaken(most):
        rows, drift_m, speed, spring = [], 0.0, 0.0, 0.0
        for table in ground:
            roof = -spring - 0.04 * omega * speed
            rows.append((table, roof, drift_m))
            speed += (roof - table) / 2000
            drift_m += speed / 2000
            spring = min(max(spring + omega**2 * speed / 2000, -most), most)
        return np.array(rows)

    rows = shaken(strength * np.abs(shaken(np.inf)[:, 1]).max())
    peak = measure_drift(*sensed(rows[::20, :2]), 100.0).sway
    assert peak.low_m <= np.abs(rows[:, 2]).max() <= (peak.high_m or np.inf)


@pytest.mark.parametrize("samples", [5, 32, 2000])
@pytest.mark.parametrize("noise", [0.0, 0.02])
@pytest.mark.parametrize("shaken", [(0, 0, 0), (1, 0, 0), (1, 1, 1), (0, 1, 0)])
@pytest.mark.filterwarnings("error")
def test_noise_and_dead_sensors_resolve_no_motion(samples, noise, shaken):
    read = noise * np.random.default_rng(1).standard_normal((samples, 3))
    read += np.outer(np.sin(0.1 * np.arange(samples)), shaken)
    drift = measure_drift(read[:, 0], read[:, 1:], 100.0)
    assert np.isfinite(drift.drift_m).all()
    assert not drift.sway.resolved
