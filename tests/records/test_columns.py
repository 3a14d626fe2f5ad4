"""Tables as people save them."""

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.records import MissingOption, read_record
from shaketable.records.tables.headings import parse_heading
from support import records as write
from support.records import DT_S, G, saved, shaking

A, B = shaking(203, 1), shaking(203, 2)
T = DT_S * np.arange(len(A))


def rows(pattern, *columns):
    return "".join(pattern.format(*row) + "\n" for row in zip(*columns, strict=True))


def commas(text):
    return text.replace(".", ",")


PLAIN = rows("{:.2f},{:.6f}", T, A)
WAYS = {
    "semicolons, decimal commas": "Zeit [s];Beschleunigung [m/s²]\n" + commas(rows("{:.2f};{:.6f}", T, A)),
    "tabs, decimal commas": "t\ta (m/s^2)\n" + commas(rows("{:.2f}\t{:.6E}", T, A)),
    "spaces, decimal commas": "Time (s)  Acc (m/s2)\n" + commas(rows("{:6.2f} {:10.6f}", T, A)),
    "quoted decimal commas": '"time","acc (m/s2)"\n' + commas(rows('"{:.2f}","{:.6f}"', T, A)),
    "thousands": "time [ms];acc [mm/s²]\n" + rows("{:,.0f};{:,.3f}", T * 1000, A * 1000).translate({44: 46, 46: 44}),
    "bars": "time | acc (gal)\n" + rows("{:.2f} | {:.4f}", T, A * 100),
    "padded tabs": "time\tacc (g)\n" + rows("{:g}{}{:.7f}", T, ["\t" * (1 + i % 2) for i in range(len(T))], A / G),
    "titles": "1940 El Centro, north-south\n\nsaved 1/2/2020,\n,\nTIME,ACC (M/S2)\n\n" + PLAIN + ",\n\n",
    "comments": "# a test\n# time(s) acc(cm/s/s)\n" + rows("{:.2f} {:.4f}", T, A * 100),
    "units row": "Time,Acceleration\n(ms),(g)\n" + rows("{:.0f},{:.7f}", T * 1000, A / G),
    "unit in a title": "PGA = 0.3 g\nUnits: cm/sec/sec\n" + rows("{:.2f} {:.4f}", T, A * 100),
    "snake case": "time_s,table_m_s2,source\n" + rows("{:.2f},{:.6f},simulated", T, A),
    "trailing commas": "time,acc (m/s2),,\n" + rows("{:.2f},{:.6f},,", T, A),
    "index column": ",time,acc (m/s2)\n" + rows("{},{:.2f},{:.6f}", range(len(T)), T, A),
    "time last": "acc (m/s2),time\n" + rows("{:.6f},{:.2f}", A, T),
    "velocity first": "time,vel (m/s),acc (m/s2)\n" + rows("{:.2f},{:.6f},{:.6f}", T, B, A),
    "clock times": "time,acc (m/s2)\n" + rows("2024-03-01T10:00:{:06.3f}Z,{:.6f}", T, A),
    "summary row": "time,acc (m/s2)\n" + PLAIN + "Total,12.5\n",
    "serial monitor": "10:11:12.000 -> t_s,a_g\n" + rows("10:11:12.345 -> {:.2f},{:.7f}", T, A / G),
    "remarks under the headings": "time,acc (m/s2)\nnote,measured\n" + PLAIN,
    "pairs in rows": "Units: m/s2\n" + write.text(write.block(np.c_[T, A].ravel(), 8, "11.6f")),
    "a quoted PEER header": "Units: m/s2\nNPTS= 203, DT= .02 SEC\n" + PLAIN,
    "a year as the title": "Units: m/s2\n1940 NS\n" + PLAIN.replace(",", " "),
    "a title that ends in a length": "dt = 0.02, units m/s2\nSite at a depth of 30 m\n" + rows("{:.6f}", A),
    "empty rows": "time,acc (m/s2)\n" + PLAIN.replace("\n", "\n\n"),
    "minus signs": "time,acc (m/s2)\n" + PLAIN.replace("-", "−"),
    "fortran exponents": "time acc(m/s2)\n" + rows("{:.4E} {:.6E}", T, A).replace("E", "D"),
    "one column": "dt = 0.02 s\nacc (m/s2)\n" + rows("{:.6f}", A),
    "one column, decimal commas": "Sampling rate: 50 Hz\nacc (m/s2)\n" + commas(rows("{:.6f}", A)),
    "wrapped and run together": "dt=20 ms, units: m/s2\n" + write.text(write.block(A, 8, "9.6f")),
    "a count and a step above times": "Units: m/s2\n203 0.02\n" + rows("{:.2f} {:.6f}", T + DT_S, A),
    "a whole PEER header": write.text(write.peer(A).split("\n")[:4]) + rows("{:.2f} {:.7f}", T, A / G),
    "cyrillic": "Время (мс);Ускорение (см/с²)\n" + commas(rows("{:.0f};{:.4f}", T * 1000, A * 100)),
    "taiwan": "#AmplitudeUnit: gal.\n#DataSequence: Time U(+); N(+); E(+)\n#Data: 4F10.3\n"
    + rows("{:10.3f}{:10.4f}{:10.4f}{:10.4f}", T, B * 100, A * 100, B * 50),
    "names with digits": "dt = 0.02, units m/s2\nV N00E N90E\n" + rows("{:.6f} {:.6f} {:.6f}", B, A, B / 2),
    "short names": "dt = 0.02\nn; a1[m/s2]\n" + rows("{}; {:.6f}", range(203), A),
    "vertical first": "t,U-D (m/s2),N-S (m/s2)\n" + rows("{:.2f},{:.6f},{:.6f}", T, B, A),
    "a phone shaken along y": "t,ax (m/s2),ay (m/s2),az (m/s2)\n" + rows("{:.2f},{:.4f},{:.6f},9.8", T, B / 50, A),
    "xsens": "PacketCounter,SampleTimeFine,Euler_X,Acc_X,Acc_Y\n"
    + rows("{},{:.0f},{:.2f},{:.6f},0.01", range(203), 5e8 + T * 1e6, B, A + 1e-6),
    "xlsx": write.workbook(
        {
            "About": [["A record"]],
            "Data": [
                ["My title"],
                [],
                [None, "Time (s)", "Acc (g)"],
                *([None, t, a / G] for t, a in zip(T, A, strict=True)),
            ],
        }
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_gives_the_same_record(way):
    record = read_record(saved(WAYS[way]))
    assert record.dt_s == pytest.approx(DT_S)
    np.testing.assert_allclose(record.accel_m_s2, A, atol=2e-6)


@pytest.mark.parametrize(
    ("heading", "to_si"),
    [
        *((f"acc {unit}", 0.01) for unit in ("(cm/s²)", "[Gal]", "CM/SEC/SEC", "in cm s^-2", "/ cm/s**2", "(cm/sÂ²)")),
        ("table_m_s2", 1.0),
        ("a (ms-2)", 1.0),
        ("Acc [in/s2]", 0.0254),
        ("accel_mg", G / 1000),
        ("acc (%g)", G / 100),
        ("timeMs", 0.001),
        ("t [µs]", 1e-6),
        *((heading, None) for heading in ("acc", "NS", "acc (m/s)", "acc (g) x 100", "acc (0.01 g)", "acc (counts)")),
    ],
)
def test_units_in_headings(heading, to_si):
    unit = parse_heading(heading).unit
    assert (unit and unit.to_si) == to_si


@pytest.mark.parametrize(
    ("content", "needs"),
    [
        (PLAIN, ("unit",)),
        (rows("{:.6f}", A), ("unit", "dt_s")),
        ("n,acc (m/s2)\n" + rows("{},{:.6f}", range(203), A), ("dt_s",)),
    ],
    ids=["times", "bare", "row numbers"],
)
def test_what_is_not_stated_is_asked_for(content, needs):
    with pytest.raises(MissingOption) as caught:
        read_record(saved(content))
    assert caught.value.needs == needs
    np.testing.assert_allclose(read_record(saved(content), unit="m/s2", dt_s=DT_S).accel_m_s2, A, atol=1e-6)


def test_a_rate_whose_comma_may_part_thousands_is_asked_for():
    def titled(rate):
        return saved(f"Sample rate: {rate}\nacc (m/s2)\n" + rows("{:.6f}", A))

    for rate in ("2,048 Hz", "1,000 Hz", "50,000 Hz"):
        with pytest.raises(MissingOption, match="time step"):
            read_record(titled(rate))
    assert read_record(titled("2,048 Hz"), dt_s=1 / 2048).dt_s == 1 / 2048
    for rate, rate_hz in {"62,5 Hz": 62.5, "200,000 Hz": 200, "50.000 Hz": 50, "2,048 kHz": 2048}.items():
        assert read_record(titled(rate)).dt_s == pytest.approx(1 / rate_hz)


def test_an_option_that_contradicts_the_file_is_refused():
    path = saved(write.columns(A))
    for option, words in (
        ({"unit": "g"}, "unit says g"),
        ({"dt_s": 0.01}, "dt_s says"),
        ({"dt_s": float("nan")}, "dt_s"),
    ):
        with pytest.raises(InputError, match=words):
            read_record(path, **option)


def test_milliseconds_with_no_unit_are_not_played_as_seconds():
    path = saved("time,acc (m/s2)\n" + rows("{:.0f},{:.6f}", T * 1000, A))
    with pytest.raises(InputError, match=r"time \(ms\)"):
        read_record(path)
    assert read_record(path, dt_s=DT_S).dt_s == DT_S


@pytest.mark.parametrize("across", [2, 3, 5, 8])
def test_wrapped_rows_are_told_from_channels(across):
    values = shaking(240)
    wrapped = read_record(saved(write.text(write.block(values, across, "11.6f"))), unit="m/s2", dt_s=DT_S)
    np.testing.assert_allclose(wrapped.accel_m_s2, values, atol=1e-6)
    channels = np.column_stack([shaking(240, seed) for seed in range(across)])
    path = saved(write.text(write.block(channels.ravel(), across, "11.6f")))
    record = read_record(path, unit="m/s2", dt_s=DT_S, channel=1)
    assert len(record.channels) == across
    np.testing.assert_allclose(record.accel_m_s2, values, atol=1e-6)


def test_one_long_row():
    values = shaking(700)
    record = read_record(saved(",".join(f"{v:.6f}" for v in values) + "\n"), unit="m/s2", dt_s=DT_S)
    np.testing.assert_allclose(record.accel_m_s2, values, atol=1e-6)


def test_rows_that_could_be_either_are_refused():
    noise = np.random.default_rng(0).standard_normal(600)
    with pytest.raises(InputError, match="could be as many channels"):
        read_record(saved(write.text(write.block(noise, 3, "11.6f"))), unit="g", dt_s=DT_S)


@pytest.mark.parametrize("first", ["203", "203 0.02"])
def test_a_bare_count_above_the_data_is_not_a_sample(first):
    for across in (1, 5):
        content = write.text([first, *write.block(A, across, "11.6f")])
        np.testing.assert_allclose(read_record(saved(content), unit="m/s2", dt_s=DT_S).accel_m_s2, A, atol=1e-6)


def test_named_channels_of_unequal_length():
    short = [f"{b:.6f}" for b in B[:150]] + [""] * 53
    path = saved("time,UD (m/s2),NS (m/s2),EW (m/s2)\n" + rows("{:.2f},{:.6f},{:.6f},{}", T, -A, A, short))
    assert read_record(path).channel == 2
    np.testing.assert_allclose(read_record(path, channel=3).accel_m_s2, B[:150], atol=1e-6)


def test_channels_side_by_side_keep_their_own_times():
    for heading in ("t,a,t,b\n", ""):
        path = saved(heading + rows("{:.2f},{:.6f},{:.3f},{:.6f}", T, A, 1.25 * T, B))
        record = read_record(path, channel=2, unit="m/s2")
        assert record.dt_s == pytest.approx(0.025)
        np.testing.assert_allclose(record.accel_m_s2, B, atol=1e-6)


def test_a_title_can_say_that_the_channel_is_vertical():
    assert "vertical" in read_record(saved(f"Component: HNZ\n{PLAIN}"), unit="m/s2").notes[0]


def test_an_empty_line_in_one_column_may_be_a_missing_value():
    content = rows("{:.6f}", A[:50]) + "\n" + rows("{:.6f}", A[51:])
    assert "Line 51" in read_record(saved(content), unit="g", dt_s=DT_S).notes[0]


def test_a_velocity_is_not_differentiated_against_the_users_word():
    with pytest.raises(InputError, match="in m/s, but unit says m/s2"):
        read_record(saved("t,a (m/s)\n" + PLAIN), unit="m/s2")


def test_rounded_times_are_even_and_uneven_ones_are_resampled():
    exact = np.arange(203) / 128
    record = read_record(saved("time,acc (m/s2)\n" + rows("{:.3f},{:.6f}", exact, A)))
    assert (record.dt_s, record.notes) == (pytest.approx(1 / 128, rel=1e-4), ())
    kept = np.arange(203) != 90
    record = read_record(saved("time,acc (m/s2)\n" + rows("{:.2f},{:.6f}", T[kept], A[kept])))
    assert "line 92" in record.notes[0]
    np.testing.assert_allclose(record.accel_m_s2[kept], A[kept], atol=1e-5)


def test_a_column_of_displacement_is_differentiated():
    record = read_record(saved("time,displacement (mm)\n" + rows("{:.2f},{:.8f}", T, 10 * np.sin(4 * T))))
    np.testing.assert_allclose(record.accel_m_s2, -0.16 * np.sin(4 * T), atol=2e-3)
