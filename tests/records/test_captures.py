"""A sketch's output gives the same samples from a file as from the port."""

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.device.wire.text_lines import LineReader
from shaketable.records import read_logs, read_record
from support.records import DT_S, saved
from support.sketches import SHAKING, SKETCHES, printed

BANNER = "MPU6050 test v2.1\nRange: +-8 G, filter 21 Hz\n"


def monitored(texts, times_s):
    """As copied from the Serial Monitor, which stamps each line when its buffer arrives."""
    stamps = (f"10:{int(t // 60):02d}:{t % 60:06.3f} -> " for t in np.ceil(np.asarray(times_s) / 0.047) * 0.047)
    return "".join(stamp + line for stamp, text in zip(stamps, texts, strict=True) for line in text.splitlines(True))


def live(columns, text):
    reader = LineReader(columns.split(","))
    data = ("cut li\n" + text).replace("\n", "\r\n").encode()
    lines = [line for start in range(0, len(data), 301) for line in reader.feed(data[start : start + 301], 0.0)]
    return [line.values and line.values[columns.split(",").index("floor1")] for line in lines]


@pytest.mark.parametrize("name", SKETCHES)
def test_port_file_and_monitor_agree(name):
    form, columns = SKETCHES[name]
    texts = printed(form)
    assert live(columns, BANNER + "".join(texts)) == list(SHAKING)
    logs = read_logs([saved(BANNER + "".join(texts))], unit="m/s2", dt_s=DT_S)
    np.testing.assert_allclose(logs.accel_m_s2, SHAKING[:, None], atol=1e-9)
    record = read_record(saved(monitored([BANNER, *texts], np.r_[0, 31 + DT_S * np.arange(150)])), unit="m/s2")
    assert record.dt_s == pytest.approx(DT_S, rel=0.003)
    np.testing.assert_allclose(record.accel_m_s2, SHAKING, atol=1e-9)


@pytest.mark.parametrize(
    "name", ["three lines and a blank", "a line for each axis under titles", "a line for each axis"]
)
def test_a_missing_line_loses_one_sample_and_mixes_none(name):
    form, columns = SKETCHES[name]
    texts = printed(form)
    lines = texts[70].splitlines(True)
    for gone in (index for index, line in enumerate(lines) if any(map(str.isdigit, line))):
        texts[70] = "".join(lines[:gone] + lines[gone + 1 :])
        assert live(columns, "".join(texts)) == [*SHAKING[:70], None, *SHAKING[71:]]


def test_a_rig_file_that_counts_the_2_of_a_unit_still_works():
    texts = printed("X: {a:.2f} Y: {n:.2f} Z: {g:.2f} m/s^2\n")
    assert live("floor1,skip,skip,skip", "".join(texts)) == list(SHAKING)


def test_whole_numbers_that_touch_their_labels():
    assert live("skip,floor1,skip", "".join(printed("X12 Y{i} Z255\n"))) == [round(835 * a) for a in SHAKING]


def test_lines_whose_order_nothing_shows_are_refused_on_a_port():
    reader = LineReader(["floor1", "table"])
    assert not reader.feed("".join(printed("red: {a:.2f}\nblue: {w:.2f}\n")).encode(), 0.0)
    assert "blank line between samples" in reader.refusal().cure
    assert live("floor1,table", "".join(printed("red: {a:.2f}\nblue: {w:.2f}\n\n"))) == list(SHAKING)
    assert live("floor1,table", "".join(printed("roof: {a:.2f}\ntable: {w:.2f}\n"))) == list(SHAKING)


def test_a_file_that_begins_in_mid_sample_is_put_in_step_or_says_how_it_was_read():
    def read(form):
        return read_logs([saved("".join(printed(form)).partition("\n")[2])], unit="m/s2", dt_s=DT_S)

    np.testing.assert_allclose(read("Sensor 1: {a:.2f}\nSensor 2: {a:.2f}\n").accel_m_s2.T, [SHAKING[1:]] * 2)
    assert "begin with 'roof'" in read("table: {w:.2f}\nroof: {a:.2f}\n").assumptions[0]


def test_a_few_samples_before_a_pause_to_calibrate_are_left_out():
    texts = printed("{a:.2f}\n")
    times_s = np.r_[DT_S * np.arange(5), 30 + DT_S * np.arange(150)]
    logs = read_logs([saved(monitored(texts[:5] + texts, times_s))], unit="m/s2")
    assert logs.rate_hz == pytest.approx(50, rel=0.003) and any("pause of 30 s" in words for words in logs.assumptions)
    np.testing.assert_allclose(logs.accel_m_s2, SHAKING[:, None], atol=1e-6)


def test_a_capture_that_is_too_slow_names_the_delay():
    with pytest.raises(InputError, match="delay"):
        read_logs([saved(monitored(printed("X: {a:.2f}\n"), 0.5 * np.arange(150)))], unit="m/s2")
