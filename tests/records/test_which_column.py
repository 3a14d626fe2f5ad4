"""A column is an acceleration only if something says so. Otherwise the file is refused, with the way to settle it."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.records import read_logs, read_record
from shaketable.rig import load_rig
from shaketable.workflows.placing import place_sensors, with_enough_floors
from support.logs import csv, three_axes
from support.records import DT_S, G, saved, shaking, text

A, B = shaking(150, 1), shaking(150, 2)
T = DT_S * np.arange(len(A))
MS = np.round(1000 * T) + 58_370
XYZ = three_axes(A, axis=1)
XYZ[:, 1] = A
SPIN = 40 * np.column_stack([shaking(150, seed) for seed in (3, 4, 5)])

# Each holds A beside something that moves more, with the unit that the user has to give.
FILES = {
    "a gyroscope first": (csv("time,GX,GY,GZ,AX,AY,AZ", T, SPIN, XYZ / G), "g"),
    "dotted names": (csv("t,G.x,G.y,G.z,A.x,A.y,A.z", T, SPIN, XYZ), "m/s2"),
    "capitals": (csv("TIME,GYX,GYY,GYZ,ACX,ACY,ACZ", T, SPIN, XYZ / G), "g"),
    "the axis before the name": (csv("t,xGyro,yGyro,zGyro,xAccl,yAccl,zAccl", T, SPIN, XYZ), "m/s2"),
    "one sensor in two units": (csv("time,ax,ay,az,gFx,gFy,gFz", T, XYZ - [0, 0, G], XYZ / G), "g"),
    "the same, with no option": (csv("time,ax,ay,az,gFx,gFy,gFz", T, XYZ - [0, 0, G], XYZ / G), None),
    "with and without gravity": (
        csv("t,acc x,acc y,acc z,linear acc x,linear acc y,linear acc z", T, XYZ, XYZ - [0, 0, G]),
        "m/s2",
    ),
    "a row of other units": (csv("Time,Ch A,Ch B,Ch C\ns,mV,kN,gal", T, SPIN[:, :2], A * 100), None),
    "volts named acceleration": (csv("t,accel (V),accel (g)", T, SPIN[:, 0], A / G), None),
    "an unexplained column first": (csv("t,theta,u,acceleration", T, SPIN[:, :2], A), "m/s2"),
    "the only candidate": (csv("t,position,voltage,reading", T, SPIN[:, :2], A), "m/s2"),
    "a unit against a word": (csv("t,Rotated record (g)", T, A / G), None),
    "gravity beside it": (csv("t,gravity x (m/s2),acc x (m/s2)", T, B, A), None),
    "bare axes, told by gravity": (csv("", T, XYZ), "m/s2"),
    "upright, shaken along z": (csv("t,x,y,z", T, XYZ[:, [0, 2, 1]]), "m/s2"),
    "millis beside the time of day": (
        text(f"12:00:{t // 0.1 / 10:06.3f},{a:.6f},{7000 + 1000 * t:.0f}" for t, a in zip(T, A, strict=True)),
        "m/s2",
    ),
    "a force": (csv("t,Force,Hammer (Newtons),response", T, SPIN[:, :2], A), "m/s2"),
    "the symbol ug": (csv("t,ug", T, A), "m/s2"),
    "what was asked for": (csv("t,Desired accel (g),Measured accel (g)", T, B / G, A / G), None),
    "the accelerometer's stamp": (csv("accelerometerTimestamp(s),accelerometerX(G)", T + 5000, A / G), None),
    "a word before the headings": (csv(";Headers, time,Ax,Ay,Az", T, XYZ[:, [1, 0, 2]]), "m/s2"),
    "a time zone in a heading": (csv("epoch (ms),time (-08:00),w (deg/s),x (g)", 1000 * T, T, B, A / G), None),
    "spaces in the headings only": ("Time[s] Disp[cm] Accel[g]\n" + csv("", T, B, A / G).replace(",", "\t"), None),
    "a weight in grams": (csv("t,Weight (g),acc", T, 250 + B, A), "m/s2"),
    "a mass in milligrams": (csv("t,mass_mg,acc (g)", T, 900 + 50 * B, A / G), None),
    "grams, said twice": (csv("t (s),Weight (g),acc (g)\ns,g,g", T, 250 + B, A / G), None),
    "a mass that shakes": (csv("t,Mass (g),other", T, A / G, B), None),
    "seconds and their fraction": (csv("Time (s),Time (ms),acc (g)", MS // 1000, MS % 1000, A / G), None),
    "a robot's stamps": (csv("secs,nsecs,acc (g)", MS // 1000, MS % 1000 * 1e6, A / G), None),
    "a date's fields": (csv("minute,second,ms,acc (g)", MS // 60_000, MS // 1000 % 60, MS % 1000, A / G), None),
    "whole seconds only": (csv("Time (s),acc (g)", MS // 1000, A / G), None),
    "the time of channel D": (csv("time_D,acc_D (g)", T, A / G), None),
    "the time of channel H": (csv("Time H,acc H (g)", T, A / G), None),
    "steps for time": (csv("dt (ms),acc (m/s2)", np.r_[0, T[1:] * 0 + 20], A), None),
    "rows of its own for each axis": (
        text(
            ["t (s),acc x,acc y,acc z"]
            + [
                f"{t + (axis - 1) / 1000 + 1:.3f}," + ",".join(f"{row[i]:.6f}" if i == axis else "" for i in range(3))
                for t, row in zip(T, XYZ, strict=True)
                for axis in range(3)
            ]
        ),
        "m/s2",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_records_and_logs_get_the_accelerometer(name):
    content, unit = FILES[name]
    record = read_record(saved(content), unit=unit)
    logs = read_logs([saved(content)], unit=unit)
    assert (record.dt_s, 1 / logs.rate_hz) == pytest.approx((DT_S, DT_S))
    np.testing.assert_allclose(record.accel_m_s2, A, atol=1e-5)
    np.testing.assert_allclose(logs.accel_m_s2, A[:, None], atol=1e-5)


@pytest.mark.parametrize("heading", ["t,left,right", "t,ch1,ch2", ""])
def test_two_candidates_are_refused_and_the_printed_option_works(heading):
    path = saved(csv(heading, T, A, SPIN[:, 0]))
    with pytest.raises(InputError, match="more than one column") as caught:
        read_record(path, unit="m/s2")
    assert spell(caught.value.cure, "terminal").endswith("--columns time_s,table,skip")
    np.testing.assert_allclose(read_record(path, unit="m/s2", columns="time_s,table,skip").accel_m_s2, A, atol=1e-6)


@pytest.mark.parametrize(
    ("heading", "unit_s"), [("Time (h)", 3600), ("time_hr", 3600), ("t [mins]", 60), ("Elapsed (days)", 86400)]
)
def test_times_in_long_units(heading, unit_s):
    path = saved(text([f"{heading},acc (m/s2)", *(f"{t / unit_s:.15f},{a:.6f}" for t, a in zip(T, A, strict=True))]))
    assert (read_record(path).dt_s, 1 / read_logs([path]).rate_hz) == pytest.approx((DT_S, DT_S))


def test_each_column_keeps_its_own_unit():
    logs = read_logs([saved(csv("t,table (g),roof (gal),floor1", T, A / G, B * 100, 2000 * B))], unit="mm/s2")
    np.testing.assert_allclose(logs.accel_m_s2, np.column_stack([A, B, 2 * B]), atol=1e-6)


def test_a_gyroscope_alone_is_no_motion():
    path = saved(csv("t,x (deg/s),y (deg/s),z (deg/s)", T, SPIN))
    with pytest.raises(InputError, match="not an acceleration"):
        read_record(path, unit="g")
    with pytest.raises(InputError, match="no column of acceleration"):
        read_logs([path], unit="g")


@pytest.mark.parametrize("title", ["Units: Volts", "Gyroscope in degrees/second"])
def test_a_title_can_say_that_the_columns_are_something_else(title):
    path = saved(f"{title}\n" + csv("t,X", T, A))
    with pytest.raises(InputError, match="The values are in"):
        read_record(path, unit="g")
    np.testing.assert_allclose(read_record(path, unit="m/s2", columns="time_s,table").accel_m_s2, A, atol=1e-6)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (csv("t,gx,gy,gz", T, SPIN), "no column"),
        (csv("T (s),Sa (g)", T, abs(A)), "spectrum"),
        (text(f"{t:.2f},acc,{a:.3f}\n{t:.2f},gyr,{9 * a:.3f}" for t, a in zip(T, A, strict=True)), "take turns"),
    ],
    ids=["a gyroscope's usual names", "spectral values", "tagged rows"],
)
def test_what_only_looks_like_one_sensor_is_refused(content, words):
    for read in (read_record, lambda path, unit: read_logs([path], unit=unit)):
        with pytest.raises(InputError, match=words):
            read(saved(content), unit="g")


def test_differences_that_begin_late_are_read_with_a_note():
    rows = [f"{t:.2f};{b:.4f};{'' if i < 3 else f'{a:.6f}'}" for i, (t, b, a) in enumerate(zip(T, B, A, strict=True))]
    record = read_record(saved(text(["t;y;ay", *rows])), unit="m/s2")
    np.testing.assert_allclose(record.accel_m_s2, A[3:], atol=1e-6)
    assert any("before line 5" in note for note in record.notes)


def test_a_first_row_that_is_taken_for_a_title_is_named():
    record = read_record(saved("0.00,0.1,start of run\n" + csv("", T + DT_S, A)), unit="m/s2")
    assert len(record.accel_m_s2) == len(A) and "Line 1" in record.notes[0]


def test_a_spectrum_whose_headings_hold_settings_is_refused():
    with pytest.raises(InputError, match="spectrum"):
        read_record(saved(csv("Frequency (Hz),PSA z=2%,PSA z=5%", T + 0.1, abs(A), abs(B))), unit="g")


def test_a_title_with_a_word_for_each_column_is_no_row_of_headings():
    rows = ["".join(f"{a:12.6f}" for a in A[i : i + 6]) for i in range(0, len(A), 6)]
    record = read_record(saved(text(["dt = 0.02", "Ground acceleration time history in m/s2", *rows])))
    np.testing.assert_allclose(record.accel_m_s2, A, atol=1e-6)


WIDE = csv("Zeit,Weg,Oben,Mitte (g),Unten", T * 1000, SPIN[:, 0], B, 2 * B / G, A)


@pytest.mark.parametrize(
    "columns",
    [
        "time_ms,skip,roof,floor1,table",
        ["time_ms", "skip", "Roof", "floor 1", "table"],
        "table=unten, floor1=Mitte, roof=3, time_ms=Zeit",
        {"table": "Unten", "floor1": "Mitte (g)", "roof": "Oben", "time (ms)": 1},
    ],
)
def test_the_user_names_the_columns(columns):
    logs = read_logs([saved(WIDE)], columns=columns, unit="m/s2")
    assert (logs.levels, logs.rate_hz) == (("roof", "floor1", "table"), 50)
    np.testing.assert_allclose(logs.accel_m_s2, np.column_stack([B, 2 * B, A]), atol=1e-6)
    np.testing.assert_allclose(read_record(saved(WIDE), columns=columns, unit="m/s2").accel_m_s2, A, atol=1e-6)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (csv("", XYZ, T * 0 + 20), "x,y,z,step_ms"),
        (csv("", XYZ, T * 0 + 20), "roof,roof,roof,dt_ms"),
        (csv("t,a,b,c", T, A, B, B), "time_s,table,skip,skip"),
        (csv("t,sensor (V)", T, A / G), "time_s,table_g"),
        (csv("t,acc 1,acc 2", T, B, A), "skip=acc 1"),
        (csv("t,one x,one y,one z,two", T, XYZ, B), "roof=one"),
        (text(f"ok,{t:.2f},{b:.4f},{a:.6f}" for t, b, a in zip(T, B, A, strict=True)), "skip,time_s,skip,table"),
        (text(f"ok,{t:.2f},{b:.4f},{a:.6f}" for t, b, a in zip(T, B, A, strict=True)), "time_s,skip,table"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_axes_steps_units_and_columns_of_text_can_be_named(content, columns):
    logs = read_logs([saved(content)], columns=columns, unit=None if "_g" in columns else "m/s2")
    assert logs.rate_hz == pytest.approx(50)
    np.testing.assert_allclose(logs.accel_m_s2, A[:, None], atol=1e-5)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ("time_ms,tabel", "'tabel' is not a word"),
        ("time_ms,skip,roof,table", "names only 4 columns"),
        ("time_ms,skip,roof,table,base", "names table twice"),
        ("time_ms,skip,roof,roof_x,table", "names roof twice"),
        ("table=Unten,table=Oben", "names table twice"),
        ("table=Weg", "displacement in no known unit"),
        ("table=Keller", "no column is headed 'Keller'"),
        ("table=Unten,roof=Unten", "named twice"),
        ("table=Unten,roof", "names no heading"),
        ("time_ms,skip,skip,skip,table,skip,skip,skip,roof", "more than there are"),
        ("time_ms,table;time_ms,roof", "2 lists for 1 files"),
    ],
)
def test_mistakes_in_the_names_are_refused(columns, words):
    with pytest.raises(InputError, match=words):
        read_logs([saved(WIDE)], columns=columns, unit="g")


ACCELEROMETERS = [
    "ax,ay,az",
    "a_x,a_y,a_z",
    "AcX,AcY,AcZ",
    "accelX,accelY,accelZ",
    "x (g),y (g),z (g)",
    "x,y,z",
    "sensor x,sensor y,sensor z",
    "acc",
    "reading",
    "a",
]
GYROSCOPES = ["gx,gy,gz", "g_x,g_y,g_z", "GyX,GyY,GyZ", "wx,wy,wz", "gyroX,gyroY,gyroZ", "rx,ry,rz", "x (dps),y (dps)"]
VOLTAGES = ["voltage", "V", "drive (V)", "vbat", "A0", "U [mV]"]
POSITIONS = ["position", "pos", "px,py", "s (mm)", "d", "disp x,disp y"]
TOWER = load_rig("tower")
PART = slice(50, 90)


@seed(14)
@settings(max_examples=100, deadline=None, database=None)
@given(
    st.tuples(*map(st.sampled_from, (ACCELEROMETERS, GYROSCOPES, VOLTAGES, POSITIONS))),
    st.integers(0, 9999).map(Random),
)
def test_shuffled_columns_give_the_right_channel_or_a_refusal(groups, random):
    own, *others = (group.split(",") for group in groups)
    columns = [("time (s)", T), *zip(own, (XYZ if len(own) == 3 else A[:, None]).T / G, strict=True)]
    for name in (name for group in others for name in group):
        columns.append((name, 10 ** random.uniform(-1, 2) * shaking(len(A), random.randrange(9, 99))))
    random.shuffle(columns)
    path = saved(csv(",".join(name for name, _ in columns), *(values[PART] for _, values in columns)))
    says_so = own[0] not in ("x", "sensor x", "reading", "a")
    try:
        np.testing.assert_allclose(read_record(path, unit="g").accel_m_s2, A[PART], atol=1e-5)
    except InputError as error:
        assert not says_so and "--columns" in spell(error.message, "terminal")
    logs = read_logs([path], unit="g")
    if len(logs.names) == 1:
        np.testing.assert_allclose(logs.accel_m_s2[:, 0], A[PART], atol=1e-5)
    else:
        assert not says_so
        with pytest.raises(InputError, match="columns="):
            place_sensors(logs, with_enough_floors(TOWER, logs, None), None)
