"""Configuring sensors, and the stream of samples."""

import struct
from itertools import pairwise

import numpy as np
import pytest

from shaketable.device.wire.codes import NO_MUX, Command, ReplyCode
from shaketable.device.wire.reports import Reply, Sample
from support.conformance import FIVE_FLOORS, swings

MIXED = [
    {"level": "table", "part": "adxl345", "range_g": 2},
    {"level": "floor1", "part": "mpu6050", "address": 0x69, "range_g": 2, "axis": "-y"},
    {"level": "floor2", "part": "mpu6050", "mux_channel": 7, "range_g": 16},
    {"level": "floor3", "part": "adxl345", "mux_channel": 7, "address": 0x1D, "range_g": 16, "axis": "z"},
    {"level": "floor4", "part": "analog", "pin": 1},
    {"level": "floor5", "part": "analog", "pin": 7, "axis": "-x"},
]


def mpu(channel=0, address=0x68, range_g=8, axes=1):
    return [1, channel, address, range_g, axes]


def test_ticks_start_where_asked_and_wrap(table):
    table.stream(first_tick=65530)
    table.wait(lambda: len(table.reports(Sample)) >= 12)
    samples = table.reports(Sample)[:12]
    assert [sample.tick for sample in samples] == [*range(65530, 65536), *range(6)]
    assert {after.number - before.number for before, after in pairwise(samples)} == {1}
    assert {(sample.run, sample.missing, len(sample.values)) for sample in samples} == {(0, 0, len(table.rig.channels))}


def test_the_sample_after_the_reply_is_of_the_new_set(table):
    table.stream()
    table.pause(0.05)
    table.do(Command.SET_SENSORS, 1000, 400, *table.sensor_fields()[:5])
    table.pause(0.05)
    reports = table.port.reports
    reply = max(i for i, report in enumerate(reports) if isinstance(report, Reply))
    first = next(report for report in reports[reply:] if isinstance(report, Sample))
    assert (first.tick, len(first.values)) == (1000, 1)


def test_each_sensor_is_read_in_turn_and_feels_gravity(table):
    offsets = [offset for _, offset in struct.iter_unpack("<BH", table.stream(all_axes=True).data)]
    assert len(offsets) == len(table.rig.channels) and offsets == sorted(set(offsets)) and offsets[-1] < 4000
    table.pause(0.2)
    means = iter(np.mean([sample.values for sample in table.reports(Sample)], axis=0))
    for channel in table.rig.channels:
        counts = [next(means) for _ in range(1 if channel.part == "analog" else 3)]
        if channel.part != "analog":
            assert np.linalg.norm(counts) / channel.sensitivity == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("fields", [[], mpu(range_g=3)])
def test_an_empty_or_refused_set_ends_the_stream(table, fields):
    table.stream()
    table.ask(Command.SET_SENSORS, 0, 400, *fields)
    table.port.reports.clear()
    table.pause(0.1)
    assert not table.reports(Sample)


def test_nonsense_is_refused(table):
    wrong = [mpu(channel=8), mpu(address=0x80), mpu(address=0x70), mpu(address=0), mpu(range_g=0), mpu(axes=0)]
    wrong += [mpu(axes=8), [0, 0, 0x68, 8, 1], [5, 0, 0x68, 8, 1], mpu() + mpu(), mpu() + mpu(channel=NO_MUX)]
    wrong += [[3, NO_MUX, pin, 2, 1] for pin in (0, 3, 4, 5, 8)] + [[3, NO_MUX, 1, 2, 3], [3, 0, 1, 2, 1]]
    for fields in wrong:
        assert table.ask(Command.SET_SENSORS, 0, 400, *fields).result == ReplyCode.BAD_VALUE, fields
    assert table.ask(Command.SET_SENSORS, 0, 200, *mpu()).result == ReplyCode.BAD_VALUE


def test_more_than_the_bus_can_read_is_refused(table):
    four = [field for channel in range(4) for field in mpu(channel)]
    assert table.ask(Command.SET_SENSORS, 0, 100, *four).result == ReplyCode.BUS_FULL


def test_a_missing_sensor_is_named(table):
    reply = table.ask(Command.SET_SENSORS, 0, 400, *table.sensor_fields()[:5], *mpu(NO_MUX, address=0x2A))
    assert (reply.result, reply.detail, reply.data) == (ReplyCode.NO_ANSWER, 1, b"")


def test_probe_needs_the_stream_off_and_a_real_address(table):
    assert table.ask(Command.PROBE, NO_MUX, 0x2A, 0).result == ReplyCode.NO_ANSWER
    for place in (8, 0x68), (0, 0x80), (0, 0):
        assert table.ask(Command.PROBE, *place, 0).result == ReplyCode.BAD_VALUE
    table.stream()
    assert table.ask(Command.PROBE, NO_MUX, 0x2A, 0).result == ReplyCode.BAD_STATE


def test_probe_finds_each_part_only_where_it_is(connect):
    table = connect({**FIVE_FLOORS, "sensors": {"channels": MIXED}})
    found = {(7, 0x68, 0x75): b"\x68", (NO_MUX, 0x68, 0x75): b"", (6, 0x68, 0x75): b"", (7, 0x1D, 0): b"\xe5"}
    found |= {(NO_MUX, 0x53, 0): b"\xe5", (3, 0x69, 0x75): b"\x68", (NO_MUX, 0x70, 0): b"\0"}
    assert {place: table.ask(Command.PROBE, *place).data for place in found} == found


def test_three_sensors_fit_the_slow_bus(connect):
    table = connect()
    table.do(Command.SET_SENSORS, 0, 100, *table.sensor_fields(all_axes=True)[:15])
    table.pause(0.2)
    samples = table.reports(Sample)
    assert [(sample.tick, sample.missing) for sample in samples[:35]] == [(i, 0) for i in range(35)]


def test_the_slow_line_carries_thirteen_values_and_no_more(connect):
    table = connect(FIVE_FLOORS, baud=115_200)
    twelve = table.sensor_fields(all_axes=True)[:20]
    assert table.ask(Command.SET_SENSORS, 0, 400, *twelve, *mpu(4, axes=3)).result == ReplyCode.LINK_FULL
    table.do(Command.SET_SENSORS, 0, 400, *twelve, *mpu(4))
    table.pause(1)
    numbers = [sample.number for sample in table.reports(Sample)]
    assert len(numbers) >= 195 and numbers == list(range(len(numbers)))


def test_every_kind_of_sensor_reads_the_same_motion(connect):
    """Against the setpoints' own acceleration. The building is one block, on a first storey tuned to 40 Hz."""
    block = {"mass_kg": [0.01] * 5, "stiffness_n_per_m": [3160] + [1e6] * 4, "damping_ratio": 0.2}
    table = connect({**FIVE_FLOORS, "building": block, "sensors": {"channels": MIXED}})
    table.ready(stream=False)
    ids, offsets = zip(*struct.iter_unpack("<BH", table.stream().data), strict=True)
    assert ids == (0xE5, 0x68, 0x68, 0xE5, 0, 0)
    steps = swings(7)
    table.play(steps)
    wave = np.exp(-2j * np.pi * np.arange(32, 224) / 32)
    expected_g = wave @ np.array(steps[32:]) / 80_000 * -((2 * np.pi * 200 / 32) ** 2) / 9.80665
    counts = np.array([sample.values for sample in table.reports(Sample) if sample.run == 1])[33:225]
    for channel, offset_us, column in zip(table.rig.channels, offsets, counts.T, strict=True):
        ratio = channel.sign * (wave @ column) / channel.sensitivity / expected_g
        ratio *= np.exp(2j * np.pi * 200 / 32 * (channel.delay_s - offset_us / 1e6))
        assert ratio == pytest.approx(1.015 if channel.level == "table" else 1.04, abs=0.06), channel.level
