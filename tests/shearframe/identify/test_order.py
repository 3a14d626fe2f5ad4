import numpy as np
import pytest

from shearframe.identify import check_sensor_order
from support.buildings import measure, random_building


@pytest.mark.parametrize("seed", range(5))
def test_any_order_and_signs_are_put_right_and_a_right_one_passes(seed):
    shaking = measure(random_building(seed), seed, seconds=12)
    table, floors = shaking.table_m_s2, shaking.floors_m_s2
    assert check_sensor_order(table, floors, shaking.dt_s).ok
    rng = np.random.default_rng(seed)
    mixed = floors[:, rng.permutation(floors.shape[1])] * rng.choice([-1, 1], floors.shape[1])
    found = check_sensor_order(table, mixed, shaking.dt_s)
    assert np.array_equal(mixed[:, found.order] * found.signs, floors)
    assert found.ok == np.array_equal(mixed, floors)


def test_when_every_floor_opposes_the_table_it_is_the_table_that_is_named():
    shaking = measure(random_building(2), seconds=12)
    found = check_sensor_order(-shaking.table_m_s2, shaking.floors_m_s2, shaking.dt_s)
    assert set(found.signs) == {-1} and [warning[:18] for warning in found.warnings] == ["The table's sensor"]


@pytest.mark.parametrize("samples", [0, 10, 2000])
def test_noise_decides_nothing(samples):
    noise = np.random.default_rng(0).normal(size=(samples, 4))
    found = check_sensor_order(noise[:, 0], noise[:, 1:], 0.005)
    assert not found.decided and found.order == (0, 1, 2) and "could not be checked" in found.warnings[0]
