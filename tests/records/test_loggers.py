"""Logs as each app and logger writes them."""

from pathlib import Path

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.records import read_logs
from support.logs import building, csv, three_axes
from support.records import DT_S, G, peer, saved, shaking, text, zipped

A = shaking(100) + 0.001
T = DT_S * np.arange(len(A))
XYZ = three_axes(A, axis=1)
XYZ[:, 1] = A
LENGTH = np.linalg.norm(XYZ, axis=1)
IOS = csv('"Time (s)","X (m/s^2)","Y (m/s^2)","Z (m/s^2)"', T, XYZ)
OTHER = csv('"Time (s)","X (rad/s)","Y (rad/s)","Z (rad/s)"', T, 2 * XYZ)


def stamped(pattern, start_s=0):
    times = [divmod(round(1000 * (t + start_s)), 60_000) for t in T]
    rows = (f"{pattern.format(m % 60, *divmod(ms, 1000))},{a:.6f}" for (m, ms), a in zip(times, A, strict=True))
    return text(["time,acc (m/s2)", *rows])


def translated(name, length):
    return csv(",".join(["t (s)", *(f"{name} {a} (m/s^2)" for a in "xyz"), f"{length} (m/s^2)"]), T, XYZ, LENGTH)


LOGS = {
    "phyphox on iOS": IOS,
    "in French": translated("Accélération", "Accélération absolue"),
    "in Chinese": translated("加速度", "绝对加速度"),
    "several sensors": zipped({"Gyroscope.csv": OTHER, "Accelerometer.csv": IOS, "Linear Accelerometer.csv": OTHER}),
    "several sensors, named in Chinese": zipped({"陀螺仪.csv": OTHER, "加速度计.csv": IOS}),
    "uncalibrated copies": zipped({"AccelerometerUncalibrated.csv": IOS + "\n", "Accelerometer.csv": IOS}),
    "xsens, changes of velocity": csv("SampleTimeFine,dQ_W,dV[1],dV[2],dV[3]", 1e6 * T + 7, T * 0 + 1, XYZ * DT_S),
    "arduino's plotter": text(f"millis:{1000 * t:.0f},acc_g:{a / G:.7f}" for t, a in zip(T, A, strict=True)),
    "milliseconds after a colon": stamped("11:{:02d}:{:02d}:{:03d}"),
    "a month's name": stamped("1 Mar 2024 11:{:02d}:{:02d}.{:03d}"),
    "minutes past the hour": stamped("{:02d}:{:02d}.{:03d}", start_s=3599),
}


@pytest.mark.parametrize("way", LOGS)
def test_each_logger_gives_the_same_shaking(way):
    logs = read_logs([saved(LOGS[way])])
    assert logs.rate_hz == pytest.approx(1 / DT_S) and not logs.warnings
    np.testing.assert_allclose(logs.accel_m_s2, A[:, None], atol=1e-5)


def test_phyphox_in_the_old_excel_format():
    """The workbook holds sin(i / 2) along y, at 100 Hz, with two sheets of metadata after it."""
    logs = read_logs([Path(__file__).parents[1] / "fixtures/phyphox.xls"])
    assert logs.rate_hz == 100 and "phyphox" in logs.assumptions[0]
    np.testing.assert_allclose(logs.accel_m_s2[:, 0], np.sin(np.arange(32) / 2))


def test_logs_pasted_side_by_side_keep_their_own_clocks():
    table_s, roof_s = np.arange(2000) / 100, np.arange(2000) / 104
    truth = building()
    path = saved(
        csv("t,table (m/s2),t,floor3 (m/s2)", table_s, truth(table_s)[:, 0], roof_s, truth(roof_s - 0.3)[:, 3])
    )
    logs = read_logs([path])
    wanted = truth(np.arange(len(logs.accel_m_s2)) / logs.rate_hz)[:, [0, 3]]
    assert logs.levels == ("table", "floor3")
    assert np.linalg.norm(logs.accel_m_s2 - wanted) < 0.1 * np.linalg.norm(wanted)


@pytest.mark.parametrize("names", [("left", "right"), ("0", "1")])
def test_sensors_that_take_turns_are_not_read_as_one(names):
    rows = (f"{t:.2f},{name},{a * (i + 1):.4f}" for t, a in zip(T, A, strict=True) for i, name in enumerate(names))
    with pytest.raises(InputError, match="line 2: the rows take turns"):
        read_logs([saved(text(["time,Sensor,acc (g)", *rows]))])


@pytest.mark.parametrize(("scale", "unit"), [(1, "g"), (1 / G, "m/s2")])
def test_gravity_shows_a_wrong_unit(scale, unit):
    assert "unit may be wrong" in read_logs([saved(csv("t,x,y,z", T, scale * XYZ))], unit=unit).warnings[0]


def test_an_earthquake_record_is_sent_to_run():
    with pytest.raises(InputError, match="To play it"):
        read_logs([saved(peer(A))])
