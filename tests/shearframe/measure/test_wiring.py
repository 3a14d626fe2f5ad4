"""The wiring, from chains of springs that are solved here, line by line."""

import numpy as np
import pytest

from shearframe.measure.wiring import Lines, estimate_wiring, which_way_up
from support.logs import building, yielding_log

HZ = np.arange(0.3, 20, 0.05)
TIMES_S = np.arange(0, 22, 0.01)


def chain(springs, noise=0.01, seed=0):
    """The lines of a table and of floors of 1 kg on these springs, and the first mode."""
    springs = np.asarray(springs, float)
    stiffness = np.diag(springs + np.r_[springs[1:], 0]) - np.diag(springs[1:], 1) - np.diag(springs[1:], -1)
    omega = 2 * np.pi * HZ[:, None, None]
    lossy = stiffness * (1 + 0.003j * omega)
    floors = np.linalg.solve(lossy - omega**2 * np.eye(len(springs)), lossy.sum(axis=2, keepdims=True))[:, :, 0]
    rng = np.random.default_rng(seed)
    drive = np.exp(2j * np.pi * rng.random(len(HZ)))
    motion = drive[:, None] * np.c_[np.ones(len(HZ)), floors]
    motion += noise * (rng.normal(size=motion.shape) + 1j * rng.normal(size=motion.shape)) / np.sqrt(2)
    mode_hz = np.sqrt(np.linalg.eigvalsh(stiffness)[0]) / (2 * np.pi)
    return Lines(HZ, drive, motion, np.full(motion.shape[1], noise)), mode_hz


def scaled(lines, factors):
    return Lines(lines.frequency_hz, lines.drive, lines.motion * factors, lines.noise)


@pytest.mark.parametrize("springs", [[900], [2000, 1500, 1800], [150, 4000, 4000, 4000, 4000], [9000] * 12])
@pytest.mark.parametrize("seed", range(3))
def test_any_order_and_signs_are_found_though_the_gains_differ(springs, seed):
    lines, mode_hz = chain(springs, seed=seed)
    rng = np.random.default_rng(seed)
    wired = np.r_[0, 1 + rng.permutation(len(springs))]
    signs = rng.choice([-1, 1], len(wired))
    lines = scaled(lines.of(wired), signs * rng.uniform(0.96, 1.04, len(wired)))
    wiring = estimate_wiring(lines, mode_hz)
    assert wiring.signs.tolist() == signs.tolist()
    assert wiring.orders(lines) == [tuple(np.argsort(wired))]


def test_sway_proves_a_swap_only_beyond_the_error_of_the_gains():
    lines, mode_hz = chain([2000] * 3)  # the first mode is 0.45, 0.80, 1
    assert estimate_wiring(lines, mode_hz).out_of_order == []
    assert estimate_wiring(lines.of([0, 1, 3, 2]), mode_hz).out_of_order == [(2, 3)]
    assert estimate_wiring(lines.of([0, 1, 3, 2]), mode_hz, gain_error=0.1).out_of_order == []


def test_noise_proves_no_swap():
    for seed in range(40):
        lines, mode_hz = chain([150, 4000, 4000], noise=5, seed=seed)
        wiring = estimate_wiring(lines, mode_hz)
        assert not wiring.out_of_order and wiring.signs.min() >= 0


def test_floors_that_swing_alike_in_a_narrow_band_leave_the_order_open():
    lines, mode_hz = chain([150, 4000, 4000], noise=0.1)
    slow = lines.between(0, 1.2 * mode_hz)
    assert {(0, 1, 2, 3), (0, 1, 3, 2)} <= set(estimate_wiring(slow, mode_hz).orders(slow))


def test_a_higher_mode_is_not_taken_for_the_first():
    lines, mode_hz = chain([2000] * 3)
    assert estimate_wiring(lines, mode_hz).is_first_mode
    assert not estimate_wiring(lines.at((0.8 * mode_hz > HZ) | (2.6 * mode_hz < HZ)), 2.8 * mode_hz).is_first_mode


def test_without_slow_shaking_no_sign_is_claimed():
    lines, mode_hz = chain([2000] * 3)
    assert not estimate_wiring(lines.between(0.95 * mode_hz, 20), mode_hz).signs.any()


@pytest.mark.parametrize("kind", ["noise", "sine"])
@pytest.mark.parametrize("damping_ratio", [0.015, 0.08, 0.2])
def test_an_upright_building_is_never_called_upside_down(kind, damping_ratio):
    accel = building(kind, damping_ratio)(TIMES_S)
    found = [which_way_up(accel[:, columns], 100) for columns in ([0, 1, 2, 3], [0, 1], [0, 3], [0, 3, 1])]
    assert all(each is None or each.order[0] == 0 for each in found)


@pytest.mark.parametrize("columns", [[3, 2, 1, 0], [1, 2, 3, 0], [3, 0], [2, 0, 3]])
def test_a_table_that_rings_is_found_with_the_true_order(columns):
    found = which_way_up(building()(TIMES_S)[:, columns], 100)
    assert 2 < found.frequency_hz < 3.3  # on the way up to the first mode
    assert [columns[place] for place in found.order] == sorted(columns)


def test_nor_is_one_whose_lowest_floor_is_calmed_by_yielding():
    found = [which_way_up(yielding_log([1.5, 1.4, 1.0], seed), 200) for seed in range(40)]
    bases = [each.order[0] for each in found if each]
    assert len(bases) > 10 and not any(bases)
