"""The live resonance curve, against a one-storey building whose response is known exactly."""

import numpy as np
import pytest
from scipy.signal import lsim

from shaketable.analysis.resonance_curve import SineCurve, predicted_resonance
from shaketable.rig import load_rig

RATE_HZ = 200
NATURAL_HZ = 3.0
DAMPING = 0.02


def exact(frequency_hz):
    ratio = frequency_hz / NATURAL_HZ
    return abs((1 + 2j * DAMPING * ratio) / (1 - ratio**2 + 2j * DAMPING * ratio))


def traced(*dwells):
    """The curve after playing each (frequency, seconds) in turn, with noisy sensors."""
    played_hz = np.concatenate([np.full(round(seconds * RATE_HZ), hz) for hz, seconds in dwells])
    table = 0.03 * np.sin(2 * np.pi * np.cumsum(played_hz) / RATE_HZ)
    omega = 2 * np.pi * NATURAL_HZ
    building = ([2 * DAMPING * omega, omega**2], [1, 2 * DAMPING * omega, omega**2])
    roof = lsim(building, table, np.arange(len(table)) / RATE_HZ)[1]
    table, roof = np.array([table, roof]) + np.random.default_rng(1).normal(0.01, 0.003, (2, len(table)))
    curve = SineCurve(RATE_HZ)
    for count in range(20, len(table), 20):
        curve.measure(played_hz[count], table[:count], roof[:count])
    return curve


def test_settled_points_lie_on_the_exact_curve():
    settled = [each for each in traced((2, 14), (3, 14), (4, 30)).points if each.settled]
    assert [each.frequency_hz for each in settled] == pytest.approx([2, 3, 4])
    assert [each.amplification for each in settled] == pytest.approx([exact(2), exact(3), exact(4)], rel=0.05)


def test_a_resonance_that_is_still_building_up_is_not_called_settled():
    latest = traced((3, 4)).latest
    assert not latest.settled and latest.amplification < 0.8 * exact(3)


@pytest.mark.parametrize("frequency_hz", [2.8, 2.9, 2.95, 3.03, 3.1, 3.2])
@pytest.mark.parametrize("seconds", [4, 7, 11, 18])
def test_the_crest_of_a_beat_beside_the_resonance_is_not_taken_for_settled(frequency_hz, seconds):
    (point,) = traced((frequency_hz, seconds)).points
    assert point.settled or seconds < 18
    assert not point.settled or point.amplification == pytest.approx(exact(frequency_hz), rel=0.05)


def test_passing_through_again_does_not_spoil_a_settled_point():
    point = next(each for each in traced((3, 14), (5, 8), (3, 2)).points if each.frequency_hz == pytest.approx(3))
    assert point.settled and point.amplification == pytest.approx(exact(3), rel=0.05)


def test_a_still_table_gives_no_point():
    curve = SineCurve(RATE_HZ)
    curve.measure(3.0, np.zeros(600), np.sin(np.arange(600) * 0.1))
    assert curve.latest is None and not curve.points


def test_the_predicted_curve_is_the_models(tmp_path):
    stiffness = (2 * np.pi * NATURAL_HZ) ** 2
    (tmp_path / "one.toml").write_text(
        f"[building]\nmass_kg = [1]\nstiffness_n_per_m = [{stiffness}]\nheight_m = 0.3\ndamping_ratio = {DAMPING}\n"
    )
    frequency_hz, amplification = predicted_resonance(load_rig(tmp_path / "one.toml"), "floor1")
    assert amplification == pytest.approx(exact(frequency_hz), rel=1e-4)
    assert amplification.max() == pytest.approx(exact(NATURAL_HZ), rel=1e-3)
