import json

import numpy as np
import pytest
from scipy import signal
from scipy.integrate import cumulative_trapezoid

from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.motion import KINDS, make_motion

G = 9.80665


def crossing_frequencies(motion):
    """(time, frequency) from successive upward zero crossings."""
    a = motion.accel_m_s2
    up = np.flatnonzero((a[:-1] < 0) & (a[1:] >= 0))
    at = (up + a[up] / (a[up] - a[up + 1])) * motion.dt_s
    return (at[1:] + at[:-1]) / 2, 1 / np.diff(at)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_its_peak_ends_at_rest_and_is_made_again_from_its_recipe(kind):
    motion = make_motion(kind, pga_g=0.12)
    assert motion.pga_m_s2 == pytest.approx(0.12 * G, rel=1e-3)
    velocity = cumulative_trapezoid(motion.accel_m_s2, dx=motion.dt_s, initial=0)
    displacement = cumulative_trapezoid(velocity, dx=motion.dt_s, initial=0)
    assert abs(velocity[-1]) < 2e-3 * abs(velocity).max()
    assert abs(displacement[-1]) < 2e-2 * abs(displacement).max()
    options = json.loads(json.dumps(motion.recipe))
    assert np.array_equal(make_motion(options.pop("kind"), **options).accel_m_s2, motion.accel_m_s2)


def test_the_defaults():
    quake, sine = make_motion(), make_motion("sine")
    assert (quake.pga_m_s2, quake.duration_s, quake.recipe["soil_period_s"]) == pytest.approx((0.3 * G, 20, 0.3))
    steady = slice(500, -500)
    expected = 0.05 * G * np.sin(2 * np.pi * 2 * np.arange(5001) * 0.002)
    assert sine.accel_m_s2[steady] == pytest.approx(expected[steady], abs=1e-9)


def test_no_seed_gives_a_quake_that_is_one_spike_and_little_else():
    rms = [make_motion(seed=seed).accel_m_s2.std() for seed in range(40, 90)]
    assert 0.75 * np.median(rms) < min(rms) and max(rms) < 1.25 * np.median(rms)


def test_another_seed_is_another_quake():
    assert abs(np.corrcoef(make_motion(seed=1).accel_m_s2, make_motion(seed=2).accel_m_s2)[0, 1]) < 0.3


@pytest.mark.parametrize("soil_period_s", [0.2, 0.6])
def test_a_quake_has_the_kanai_tajimi_spectrum(soil_period_s):
    quakes = [make_motion(seed=seed, soil_period_s=soil_period_s).accel_m_s2 for seed in range(40)]
    frequency, power = signal.welch(np.array(quakes), 500, nperseg=2000)
    band = (frequency > 1.2) & (frequency < 11)
    omega = 2 * np.pi / soil_period_s
    _, gain = signal.freqs([1.2 * omega, omega**2], [1, 1.2 * omega, omega**2], 2 * np.pi * frequency[band])
    ratio = power.mean(axis=0)[band] / abs(gain) ** 2
    assert ratio / ratio.mean() == pytest.approx(1, abs=0.3)


def test_a_quake_builds_up_holds_and_decays():
    quakes = np.array([make_motion(seed=seed).accel_m_s2[:-1] for seed in range(20)])
    rms = np.sqrt((quakes.reshape(20, 20, -1) ** 2).mean(axis=(0, 2)))
    assert rms[0] < 0.1 * rms[6] and rms[18] < 0.15 * rms[6]
    assert rms[4:10] == pytest.approx(rms[4:10].mean(), rel=0.2)


def test_the_magnitude_rule_shows_its_peak():
    quakes = [make_motion(magnitude=magnitude) for magnitude in (5, 7.5, 9)]
    assert [quake.pga_m_s2 / G for quake in quakes] == pytest.approx([0.04, 0.4, 1.0])
    assert quakes[0].duration_s < quakes[1].duration_s < quakes[2].duration_s
    assert "0.4 g" in quakes[1].name and "not a prediction" in quakes[1].notes[0]
    options = dict(quakes[1].recipe)
    assert np.array_equal(make_motion(options.pop("kind"), **options).accel_m_s2, quakes[1].accel_m_s2)


@pytest.mark.parametrize(("spacing", "middle_hz"), [("linear", 5), ("log", 4)])
def test_a_sweep_rises_as_asked_at_even_strength(spacing, middle_hz):
    motion = make_motion("sweep", low_hz=2, high_hz=8, spacing=spacing, duration_s=41.25)
    time_s, frequency_hz = crossing_frequencies(motion)
    assert np.interp([1.3, 21, 40.9], time_s, frequency_hz) == pytest.approx([2, middle_hz, 8], rel=0.03)
    assert abs(motion.accel_m_s2[500:20500]).reshape(40, -1).max(axis=1) == pytest.approx(0.05 * G, rel=0.03)


@pytest.mark.parametrize(("spacing", "tones_hz"), [("linear", [2, 5, 8]), ("log", [2, 4, 8])])
def test_a_stepped_sine_holds_each_frequency(spacing, tones_hz):
    motion = make_motion("stepped", low_hz=2, high_hz=8, tones=3, spacing=spacing, duration_s=18)
    assert np.interp([2, 4, 8, 10, 14, 16], *crossing_frequencies(motion)) == pytest.approx(
        np.repeat(tones_hz, 2), 1e-3
    )


def test_the_pulse_is_a_tapered_cosine_in_velocity():
    motion = make_motion("pulse", frequency_hz=1.25, duration_s=3)
    velocity = cumulative_trapezoid(motion.accel_m_s2, dx=motion.dt_s, initial=0)
    t = np.arange(len(velocity)) * motion.dt_s - 0.8
    expected = np.where(t < 0.8, (1 + np.cos(np.pi * t / 0.8)) / 2 * np.cos(2 * np.pi * t / 0.8), 0)
    assert velocity / velocity.max() == pytest.approx(expected, abs=1e-3)


def test_noise_stays_in_its_band():
    frequency, power = signal.periodogram(make_motion("noise", low_hz=3, high_hz=9).accel_m_s2, 500)
    assert power[(frequency > 2.6) & (frequency < 9.4)].sum() > 0.999 * power.sum()


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("quake", {"frequency_hz": 2}, "frequency_hz does not apply"),
        ("sine", {"seed": 2}, "seed does not apply"),
        ("sine", {"dt_s": 0.01}, "dt_s does not apply"),
        ("a.csv", {"magnitude": 6}, "magnitude does not apply"),
        ("quake", {"magnitude": 6, "pga_g": 0.1}, "only one"),
        ("quake", {"pga_g": float("nan")}, "pga_g is nan"),
        ("quake", {"pga_g": -1}, "pga_g is -1"),
        ("quake", {"seed": -1}, "whole number"),
        ("quake", {"seed": 10**400}, "whole number"),
        ("quake", {"duration_s": 1e9}, "duration_s"),
        ("sweep", {"low_hz": 5, "high_hz": 2}, "not below"),
        ("sweep", {"spacing": "cubic"}, "linear, log"),
        ("sine", {"frequency_hz": 0.1}, "duration_s of 40 s"),
        ("qake", {}, "Did you mean quake"),
    ],
)
def test_options_that_make_no_sense_are_named(kind, options, words):
    with pytest.raises(InputError, match=words):
        make_motion(kind, **options)


def test_a_record_is_cut_and_then_scaled(tmp_path):
    path = tmp_path / "ramp.csv"
    path.write_text("time,acc (m/s2)\n" + "".join(f"{n / 10},{n}\n" for n in range(50)), encoding="utf-8")
    motion = make_motion(path, start_s=1, duration_s=1, pga_g=0.2)
    assert motion.accel_m_s2 == pytest.approx(np.arange(10, 21) / 20 * 0.2 * G)
    assert len(motion.notes) == 2
    with pytest.raises(InputError, match="leave nothing"):
        make_motion(path, start_s=9)


def test_an_array_becomes_a_motion_in_its_unit():
    given = np.array([0, 10, -20, 5])
    motion = make_motion(given, dt_s=0.02, unit="cm/s2")
    assert motion.accel_m_s2 == pytest.approx([0, 0.1, -0.2, 0.05])
    assert (motion.dt_s, motion.recipe["kind"]) == (0.02, "array")
    cut = make_motion([9, 1, -2, 1], dt_s=0.5, unit="g", start_s=0.5, pga_g=0.2)
    assert cut.accel_m_s2 == pytest.approx([0.1 * G, -0.2 * G, 0.1 * G])


@pytest.mark.parametrize(
    ("values", "options", "words"),
    [
        ([0, 1], {"dt_s": None, "unit": None}, "needs dt_s and unit"),
        ([0, 1], {"unit": "furlongs"}, "m/s2"),
        ([0, 1], {"seed": 1}, "seed does not apply to an array"),
        ([0, np.nan], {}, "value 2"),
        ([[0, 1], [1, 2]], {}, "shape"),
        (["0", "1"], {}, "real numbers"),
        ([1.0], {}, "fewer than two"),
    ],
)
def test_an_array_that_is_no_motion_is_refused(values, options, words):
    with pytest.raises(InputError, match=words):
        make_motion(values, **{"dt_s": 0.01, "unit": "g"} | options)


def test_an_option_is_named_as_each_front_end_knows_it():
    with pytest.raises(InputError) as refusal:
        make_motion("quake", soil_period_s=99)
    assert refusal.value.parameter.python == "soil_period_s"
    assert spell(refusal.value.message, "terminal").startswith("--soil-period is 99")
    assert spell(refusal.value.message, "window").startswith("“Soil period” is 99")
