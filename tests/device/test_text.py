import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaketable.core.errors import InputError, RigError
from shaketable.device.wire.text_clock import TextClock
from shaketable.device.wire.text_lines import LineReader

BANNER = ["\xff\xfe", "MPU6050 test v1.2, 2 sensors at 100 Hz", "time,table,floor1", "Calibrating 1 2 3"]


def value(n):
    return round(math.sin(n / 7), 3)


def lines(count=300, form="{t},{a:.3f},{b:.3f}", stamp=lambda n: 5000 + 10 * n):
    return [form.format(t=stamp(n), a=value(n), b=-value(n)) for n in range(count)]


def placed(texts, clock="time_ms", columns=3, period_s=0.01):
    reader, timer = LineReader([clock or "table", "floor1", "floor2"][:columns]), TextClock(clock, 0 if clock else None)
    rows = []
    for n, text in enumerate(["half a li", *BANNER, *texts]):
        rows += timer.feed(reader.feed(f"{text}\r\n".encode("latin-1"), n * period_s))
    return rows, timer


@pytest.mark.parametrize(
    "form",
    [
        "{t},{a:.3f},{b:.3f}",
        "{t}\t{a}\t{b}",
        "{t} | {a:7.3f} | {b:7.3f} |",
        "t={t} a1:{a:.3f} a2:{b:.3f}",
        "{t};{a:e};{b:e}",
    ],
)
def test_any_separator_or_label(form):
    rows, timer = placed(lines(form=form))
    assert [(row.place, row.values[1]) for row in rows] == [(n, value(n)) for n in range(300)]
    assert timer.rate_hz == pytest.approx(100)


def test_decimal_commas():
    rows, _ = placed([text.replace(".", ",") for text in lines(form="{t};{a:.3f};{b:.3f}")])
    assert [row.values[2] for row in rows] == [-value(n) for n in range(300)]


@pytest.mark.parametrize(
    ("clock", "stamp"),
    [
        ("time_ms", lambda n: (64000 + 10 * n) % 2**16),
        ("time_ms", lambda n: (64000 + 10 * n) % 2**16 - 2**15),
        ("time_us", lambda n: (2**32 - 10**6 + 10000 * n) % 2**32),
        ("count", lambda n: n % 256),
        ("count", lambda n: (900 + n) % 1000),
    ],
)
def test_a_counter_may_wrap_even_inside_a_gap(clock, stamp):
    texts = lines(stamp=stamp)
    gone = {99, 100, 153, 154, 255, 256}
    rows, _ = placed([text for n, text in enumerate(texts) if n not in gone], clock)
    assert [row.place for row in rows] == [n for n in range(300) if n not in gone]


def test_torn_lines_are_lost_samples_and_never_wrong_ones():
    texts = lines()
    texts[60] = texts[60][:-2]  # the last number is cut
    texts[90] = texts[90][2:]  # the stamp is cut
    texts[120] = "9" + texts[120][1:]  # the stamp is garbled into the near future
    texts[150:152] = [texts[150] + texts[151], "WiFi connected"]
    texts[200] = "7000,nan,nan"
    rows, _ = placed(texts)
    assert [row.place for row in rows] == [n for n in range(300) if n not in (60, 90, 120, 150, 151, 200)]
    assert all(row.values[1] == value(row.place) for row in rows)


def test_without_a_clock_torn_lines_still_count_and_the_host_gives_the_rate():
    texts = lines(form="{a:.3f},{b:.3f}")
    texts[200] = texts[200][:4]
    rows, timer = placed(texts, None, 2, period_s=1 / 87)
    assert [row.place for row in rows] == [n for n in range(300) if n != 200]
    assert timer.rate_hz == pytest.approx(87)


def test_a_stall_of_this_computer_does_not_change_the_rate():
    reader, timer = LineReader(["table", "floor1"]), TextClock(None, None)
    texts = [f"{text}\n".encode() for text in lines(400, form="{a:.3f},{b:.3f}")]
    for start, stop in [*((n, n + 1) for n in range(20)), (20, 170), *((n, n + 1) for n in range(170, 400))]:
        timer.feed(reader.feed(b"".join(texts[start:stop]), stop / 100))
    assert timer.rate_hz == pytest.approx(100)


def test_the_rate_is_the_true_one_despite_rounding_and_jitter():
    rng = random.Random(1)
    rows, timer = placed(lines(2000, stamp=lambda n: int(11.37 * n + rng.uniform(0, 2))))
    assert rows[-1].place == 1999
    assert timer.rate_hz == pytest.approx(1000 / 11.37, rel=1e-4)


def test_a_time_column_in_another_unit_is_refused():
    with pytest.raises(InputError, match="unit of the time column"):
        placed(lines(stamp=lambda n: 1000 * n))


def test_a_board_that_restarts_is_a_fault():
    with pytest.raises(RigError, match="reset"):
        placed(lines(100, stamp=lambda n: 40000 + 10 * n) + lines(100))


@given(st.lists(st.binary(max_size=80) | st.text("0123456789,.-e\n", max_size=80).map(str.encode), max_size=60))
def test_no_bytes_make_the_reader_raise_or_give_a_bad_row(chunks):
    reader = LineReader(["time_ms", "table", "floor1"])
    for chunk in ["\n".join(lines(30)).encode(), *chunks]:
        for line in reader.feed(chunk, 0.0):
            assert line.values is None or (len(line.values) == 3 and all(map(math.isfinite, line.values)))
