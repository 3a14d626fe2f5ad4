import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.records import MissingOption, read_logs
from support.logs import building, csv, phyphox, three_axes, xsens
from support.records import G, saved, zipped

T = np.arange(0, 22, 0.01)
OURS = "time_s,table_m_s2,floor1_m_s2,floor2_m_s2,floor3_m_s2"


def error(logs, start_s, truth=None):
    """The worst sensor's error, as a share of its motion."""
    truth = (truth or building())(start_s + np.arange(len(logs.accel_m_s2)) / logs.rate_hz)
    kept = ~logs.lost.any(axis=1)
    return (np.linalg.norm((logs.accel_m_s2 - truth)[kept], axis=0) / np.linalg.norm(truth[kept], axis=0)).max()


def test_our_own_csv_comes_back_unchanged_and_says_if_it_was_simulated():
    lines = csv(OURS + ",drift1_measured_m,drift1_predicted_m,source", T, building()(T), T, T).splitlines()
    logs = read_logs([saved("\n".join([lines[0], *(line + ",simulated" for line in lines[1:])]))])
    assert (logs.rate_hz, logs.levels) == (100, ("table", "floor1", "floor2", "floor3"))
    assert error(logs, 0) < 1e-8 and not logs.lost.any()
    assert len(logs.warnings) == 1 and "simulated" in logs.warnings[0]


def test_a_generic_csv_is_asked_for_its_unit_and_step():
    path = saved(csv("a,b,c,d", building()(T) / G))
    with pytest.raises(MissingOption) as caught:
        read_logs([path])
    assert caught.value.needs == ("unit", "dt_s")
    assert error(read_logs([path], unit="g", dt_s=0.01), 0) < 1e-8


def test_uneven_stamps_gaps_repeats_and_a_cut_last_row():
    times = T + np.random.default_rng(1).uniform(-0.003, 0.003, len(T)) * (T > 0)
    times = np.delete(times, range(900, 930))
    lines = csv("Time [ms],table [g],1 [g],2 [g],3 [g]", times * 1000, building()(times) / G).splitlines()
    lines[500] = lines[500].rpartition(",")[0] + ","
    logs = read_logs([saved("\n".join([*lines[:700], *lines[699:-1], lines[-1][:12]]))])
    assert logs.rate_hz == pytest.approx(100, rel=1e-3) and error(logs, 0) < 0.01
    assert logs.lost[902:928].all() and 29 <= logs.lost[:, 0].sum() <= 31
    assert any("cut short" in words for words in logs.warnings) and any("gaps" in words for words in logs.warnings)


def test_stamps_coarser_than_the_samples():
    times = np.arange(0, 22, 0.004)
    logs = read_logs([saved(csv(OURS, np.floor(times * 100 + 1e-9) / 100, building()(times)))])
    assert logs.rate_hz == pytest.approx(250, rel=1e-4) and error(logs, 0) < 0.02


def test_xsens_files_on_one_clock_that_wraps():
    accel = building()(T)
    paths = [saved(xsens(accel[:, i], 100, 2**32 - 5_000_000, seed=i), f"{i}.csv") for i in range(4)]
    logs = read_logs(paths)
    assert len(logs.accel_m_s2) == len(T) - 1  # without the row of zeros
    assert error(logs, 0.01) < 0.02 and not logs.warnings


def test_phones_started_by_hand_at_different_rates_and_turned_differently():
    phones = [(2.0, 100, 0), (0.537, 101.3, 1), (1.204, 80, 0), (0.05, 99, 1)]
    paths = []
    for level, (start_s, rate_hz, axis) in enumerate(phones):
        times = np.arange(0, 21 + level / 4, 1 / rate_hz)
        content = phyphox(times, building()(times + start_s)[:, level], axis, seed=level)
        paths.append(saved(zipped({"Raw Data.csv": content, "meta/time.csv": "event,t\nSTART,0\n"}), f"{level}.zip"))
    logs = read_logs(paths)
    assert error(logs, 2.0) < 0.1 and not logs.warnings
    said = " ".join(logs.assumptions)
    assert "1.zip (phyphox): axis y" in said and "starts 1.46" in said and "that every sensor recorded" in said


@pytest.mark.parametrize(
    ("kind", "damping_ratio"), [("noise", 0.015), ("noise", 0.08), ("noise", 0.2), ("sine", 0.015)]
)
def test_a_shared_clock_is_never_moved_by_damping_or_a_plain_sine(kind, damping_ratio):
    truth = building(kind, damping_ratio)
    paths = [saved(csv("time,acc (m/s2)", T, column), f"{i}.csv") for i, column in enumerate(truth(T).T)]
    assert error(read_logs(paths), 0, truth) < 1e-8


def test_stamps_that_hide_an_offset_are_overruled_unless_the_user_insists():
    paths = [saved(csv("time,acc (m/s2)", T, building()(T - 0.043 * (i == 2))[:, i]), f"{i}.csv") for i in range(4)]
    assert error(read_logs(paths), 0) < 0.05
    assert error(read_logs(paths, same_clock=True), 0) > 0.5


def test_clocks_that_a_sine_cannot_line_up_are_a_warning():
    accel = building("sine")(T)
    logs = read_logs([saved(xsens(accel[:, i], 100, 10**9 * i, seed=i), f"{i}.csv") for i in range(2)])
    assert "taken to start at the same moment" in logs.warnings[0]


def test_axes_are_found_beside_gyros_and_can_be_told():
    accel = building()(T)[:, 1]
    values = three_axes(accel, axis=2, up=0)
    values[:, 0] += 2 * accel  # a rattle along gravity is not the shaking
    path = saved(csv("t,ax,ay,az,gx,gy,gz,temp", T, values, 50 * values, T * 0 + 21))
    np.testing.assert_allclose(read_logs([path], unit="m/s2").accel_m_s2, values[:, [2]], atol=1e-6)
    np.testing.assert_allclose(read_logs([path], unit="m/s2", axis="-Y").accel_m_s2, -values[:, [1]], atol=1e-6)
    with pytest.raises(InputError, match="axis x,y"):
        read_logs([path], unit="m/s2", axis="x,y")


def test_askew_dead_and_clipped_sensors_are_named():
    a = building()(T)[:, 3]
    heading = "time,table x (m/s2),table y (m/s2),floor1 (m/s2),floor2 (m/s2)"
    logs = read_logs([saved(csv(heading, T, a * np.cos(0.5), a * np.sin(0.5), a * 0, np.clip(9 * a, -2 * G, 2 * G)))])
    assert [("29° off" in w, "dead" in w, "clipped" in w) for w in logs.warnings] == list(map(tuple, np.eye(3)))


@pytest.mark.parametrize(
    ("times", "words"),
    [
        (np.r_[T[:50], T[:50]], "line 52: time runs backwards"),
        (np.r_[T[:99], 1e7], "line 101: time jumps"),
        (T[:100] * 1000, r"time \(ms\)"),
        (T[:5], "only 5 samples"),
    ],
)
def test_bad_clocks_are_refused(times, words):
    with pytest.raises(InputError, match=words):
        read_logs([saved(csv("time,table (g)", times, np.sin(np.arange(len(times)))))])


def test_real_logs(data):
    frames = data / "lab/mdof"
    shared = read_logs(sorted(frames.glob("flexible_3_story/northridge_*")))
    own = np.loadtxt(frames / "flexible_3_story/northridge_floor3.csv", delimiter=",", skiprows=9, usecols=5)
    np.testing.assert_array_equal(shared.accel_m_s2[:, 3], own)
    assert shared.rate_hz == pytest.approx(120, rel=1e-4) and not shared.warnings
    for name, samples in (("comma_linear", 2273), ("comma_with_g_still", 938)):
        assert read_logs([data / f"lab/phyphox/{name}.csv"]).accel_m_s2.shape == (samples, 1)


def test_the_real_stiff_frame_moves_with_its_table_in_slow_shaking_once_lined_up(data):
    """Its stamps put the sensors 4.6 ms apart, but as stamped the floor trails the table by 70° at 10 Hz."""
    from scipy.signal import csd

    logs = read_logs(sorted(data.glob("lab/mdof/stiff_1_story/*.csv")))
    frequency_hz, cross = csd(*logs.accel_m_s2.T, logs.rate_hz)
    assert np.abs(np.angle(cross[(frequency_hz > 2) & (frequency_hz < 14)], deg=True)).max() < 5
