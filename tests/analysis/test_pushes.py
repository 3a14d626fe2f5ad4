"""A hand's rhythm and strength, and the resonance curve from its speeds, against a known tower."""

import math

import numpy as np
import pytest

from shaketable.analysis.pushes import latest_push, strongest_held_g
from shaketable.analysis.resonance_curve import PushedCurve
from shaketable.present.pushing import pushed_curve_headline
from support.pushing import amplification, pushed_g, roof_g


def noisy(signals):
    return signals + np.random.default_rng(1).normal(0.02, 0.004, np.shape(signals))


def traced(stays, natural_hz, damping, rate_hz=100):
    table = pushed_g(stays, rate_hz)
    table, roof = noisy([table, roof_g(table, rate_hz, natural_hz, damping)])
    curve = PushedCurve(rate_hz)
    for count in range(4 * rate_hz, len(table) + 1, rate_hz // 2):
        curve.measure(latest_push(table[:count], rate_hz).rhythm_hz, table[:count], roof[:count])
    return curve


@pytest.mark.parametrize("rate_hz", [50, 99.4, 400])
@pytest.mark.parametrize("rhythm_hz", [0.6, 1.3, 3.7, 12])
def test_a_cranks_rhythm_and_strength(rhythm_hz, rate_hz):
    push = latest_push(noisy(0.3 * np.sin(2 * np.pi * rhythm_hz * np.arange(5 * rate_hz) / rate_hz + 1)), rate_hz)
    assert push.rhythm_hz == pytest.approx(rhythm_hz, rel=0.01) and push.strength_g == pytest.approx(0.3, rel=0.06)


def test_jerks_are_read_at_their_own_rhythm_and_not_a_harmonics():
    phase = 2 * np.pi * 1.5 * np.arange(500) / 100
    assert latest_push(0.1 * np.sin(phase) + 0.15 * np.sin(3 * phase), 100).rhythm_hz == pytest.approx(1.5, rel=0.01)


def test_a_table_at_rest_is_still_and_has_no_rhythm():
    push = latest_push(noisy(np.zeros(400)), 100)
    assert push.still and math.isnan(push.rhythm_hz) and latest_push(np.zeros(399), 100) is None


def test_neither_a_knock_nor_one_hard_push_is_a_strength_that_was_held():
    table = pushed_g([(2, 0.1, 6), (2, 0.3, 6), (2, 0.8, 0.5), (2, 0.2, 6)], 100, late_s=0, uneven=0)
    table[300:303] += 3
    assert strongest_held_g(noisy(table), 100) == pytest.approx(0.3, rel=0.05)


def test_each_speed_gives_a_point_on_the_exact_curve():
    speeds_hz = [1.5, 2.5, 3, 4]
    points = traced([(hz, 0.1, 16) for hz in speeds_hz], 3, 0.04).points
    assert [each.frequency_hz for each in points] == pytest.approx(speeds_hz, rel=0.01)
    assert all(each.settled for each in points)
    exact = [amplification(hz, 3, 0.04) for hz in speeds_hz]
    assert [each.amplification for each in points] == pytest.approx(exact, rel=0.06)


def test_a_resonance_that_has_not_settled_is_named_but_given_no_figure():
    curve = traced([(1.2, 0.1, 14), (2, 0.1, 12)], 2, 0.01)
    assert [each.settled for each in curve.points] == [True, False]
    assert pushed_curve_headline(curve, pushing=False).words == "Strongest at 2.0 Hz"


def test_a_passing_speed_and_a_still_table_give_no_point():
    assert not traced([(2, 0, 12), (2, 0.1, 5), (3, 0.1, 5), (3, 0, 12)], 2.5, 0.03).points
