import numpy as np
import pytest

from shearframe.measure.gains import Gains, gains

ANGLE = np.linspace(0, 20 * np.pi, 400, endpoint=False)


@pytest.mark.parametrize("weights", [None, np.exp(-1j * ANGLE)], ids=["least squares", "one line"])
def test_the_error_is_the_scatter_of_many_sensors(weights):
    readings = 0.7 * np.cos(ANGLE)[:, None] + np.random.default_rng(0).normal(0, 0.5, (len(ANGLE), 4000))
    found = gains(np.cos(ANGLE), readings, np.full(4000, 0.5), weights)
    assert found.value.real.mean() == pytest.approx(0.7, abs=0.002)
    assert found.value.real.std() == pytest.approx(found.error[0], rel=0.04)


def test_a_late_sensor_has_a_negative_phase():
    found = gains(np.cos(ANGLE), 2 * np.cos(ANGLE - 0.4)[:, None], np.zeros(1), np.exp(-1j * ANGLE))
    assert found.value[0] == pytest.approx(2 * np.exp(-0.4j))


def test_a_sign_needs_more_than_noise_and_a_phase_that_is_not_a_quarter_turn():
    found = Gains(np.array([1, -1, -0.2, -0.5 - 4j]), np.full(4, 0.1))
    assert found.signs.tolist() == [1, -1, 0, 0] and found.felt.tolist() == [True, True, False, True]


def test_with_no_drive_nothing_is_known():
    found = gains(np.zeros(9), np.ones((9, 2)), np.ones(2))
    assert np.isinf(found.error).all() and not found.signs.any() and not found.felt.any()
