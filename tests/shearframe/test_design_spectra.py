import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

import shearframe as sf
from shaketable import make_motion


def test_eurocode_8_by_hand():
    plateau = 0.25 * 1.15 * 2.5
    expected = [0.2875, (0.2875 + plateau) / 2, plateau, plateau * 0.6, plateau * 0.6 * 2 / 9]
    assert sf.eurocode_8([0, 0.1, 0.5, 1, 3], 0.25, "C") == pytest.approx(expected)
    assert sf.eurocode_8([0.2], 0.1, "D", 2, damping_ratio=0.02) == pytest.approx(0.1 * 1.8 * 2.5 * (10 / 7) ** 0.5)
    assert sf.eurocode_8([0.2], 0.1, damping_ratio=0.5) == pytest.approx(0.25 * 0.55)


def test_asce_7_by_hand():
    assert sf.asce_7([0, 0.06, 0.3, 2, 10], 1, 0.6, 8) == pytest.approx([0.4, 0.7, 1, 0.3, 0.048])


def test_the_intensity_of_a_sine():
    found = sf.intensity(3 * np.sin(2 * np.pi * 2 * np.arange(10_001) * 0.001), 0.001)
    assert found.arias_m_s == pytest.approx(np.pi / (2 * 9.80665) * 4.5 * 10)
    assert found.cav_m_s == pytest.approx(3 * 10 * 2 / np.pi, rel=1e-4)
    assert found.significant_duration_s == pytest.approx(9, abs=0.03)


@pytest.mark.parametrize("kind", ["quake", "pulse"])
def test_a_matched_motion_follows_its_target_and_ends_at_rest(kind):
    seed = make_motion(kind)
    periods_s = np.geomspace(0.1, 2.5, 173)
    target_g = sf.eurocode_8(periods_s, 0.25, "C")
    matched = sf.match_spectrum(seed.accel_m_s2, seed.dt_s, periods_s, target_g)
    assert sf.response_spectrum(matched.accel_m_s2, matched.dt_s, periods_s).psa_g == pytest.approx(target_g, rel=0.1)
    velocity = cumulative_trapezoid(matched.accel_m_s2, dx=matched.dt_s)
    displacement = cumulative_trapezoid(velocity, dx=matched.dt_s)
    assert abs(velocity[-1]) < 1e-6 and abs(displacement[-1]) < 1e-5 and abs(displacement).max() < 0.5
