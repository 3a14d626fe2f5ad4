"""The handshake, framing and the line."""

import random
from itertools import pairwise

import pytest

from shaketable.device.wire.codes import PROTOCOL, Command, ReplyCode, State
from shaketable.device.wire.commands import encode_command
from shaketable.device.wire.framing import frame
from shaketable.device.wire.reports import Identity, Reply, Sample, Status


def raw_reply(table, payload):
    """Send a frame that the host's encoder would refuse to make."""
    table.port.reports.clear()
    table.port.write(frame(bytes([payload[0], table.device.sent & 0xFF, *payload[1:]])))
    table.wait(lambda: table.reports(Reply))
    return table.reports(Reply)[0]


def test_identity_promises_a_second_of_queue_and_32000_steps_a_second(table, device):
    identity = table.device.identity
    assert (identity.protocol, identity.tick_hz, identity.max_sensors) == (PROTOCOL, 200, 6)
    assert identity.queue >= 200 and identity.max_speed * 200 >= 32000 and identity.window >= 64
    assert table.device.source in {"simulator": ["simulated"], "hex": ["emulated"]}.get(
        device, ["hardware", "emulated"]
    )


def test_a_fresh_device_is_released_and_still(table):
    table.pause(0.2)
    assert {status[2:-1] for status in table.reports(Status)} == {(State.UNCONFIGURED, 0, 0, 0, 0, 0, 0, 0, 0)}
    assert not table.reports(Sample)


def test_hello_of_any_version_is_answered_and_changes_nothing(table):
    table.ready()
    table.port.reports.clear()
    table.device.send(Command.HELLO, 99)
    assert table.settled().state == State.READY
    assert [identity.protocol for identity in table.reports(Identity)] == [PROTOCOL]


def test_status_comes_every_fourth_tick_and_echoes_seq(table):
    table.pause(0.2)
    assert {after.tick - before.tick for before, after in pairwise(table.reports(Status))} == {4}
    table.device.send(Command.HEARTBEAT)
    seq = table.device.sent & 0xFF
    table.wait(lambda: table.status.seq == seq, limit_s=0.5)
    assert not table.reports(Reply)


@pytest.mark.parametrize("code", [0x00, 0x0F, 0x81, 0xFF])
def test_an_unknown_command_is_named(table, code):
    assert raw_reply(table, [code, 1, 2])[1:3] == (code, ReplyCode.UNKNOWN)


def test_a_wrong_length_is_refused_but_stop_is_always_obeyed(table):
    table.ready(stream=False)
    lengths = {Command.CLEAR: 1, Command.SET_DRIVE: 8, Command.SET_SENSORS: 5, Command.PROBE: 2, Command.HOME: 1}
    lengths |= {Command.CENTRE: 3, Command.MOVE: 3, Command.PREPARE: 0, Command.START: 2, Command.REWIND: 4}
    for command, length in lengths.items():
        assert raw_reply(table, [command, *[1] * length]).result == ReplyCode.BAD_VALUE, command
    assert raw_reply(table, [Command.SET_SENSORS, 0, 0, 144, 1, *[3, 255, 1, 2, 1] * 7]).result == ReplyCode.BAD_VALUE
    assert raw_reply(table, [Command.STOP, 1, 2, 3]).result == ReplyCode.OK
    assert table.settled().state == State.READY


def test_damaged_frames_are_counted_and_never_obeyed(table):
    good = encode_command(Command.SET_DRIVE, 1, table.limits())
    flipped = [good[:i] + bytes([good[i] ^ 0x40 or 0x41]) + good[i + 1 :] for i in range(len(good) - 1)]
    damaged = [*flipped, good[1:], good[:-3] + b"\0", b"\x01\0", bytes(range(1, 100)) + b"\0"]
    before = table.settled().bad_frames
    for data in damaged:
        table.port.write(data + b"\0\0")
        table.settled()
    assert (table.status.state, table.status.bad_frames - before) == (State.UNCONFIGURED, len(damaged))


def test_the_longest_frame_is_heard(table):
    assert raw_reply(table, [0x7F, *range(1, 61)]).result == ReplyCode.UNKNOWN


def test_a_frame_may_come_in_pieces_after_junk(table):
    table.port.write(random.Random(1).randbytes(100) + b"\0")
    for byte in encode_command(Command.SET_DRIVE, table.device.sent, table.limits()):
        table.port.write(bytes([byte]))
        table.pause(0.001, silent=True)
    assert table.settled().state == State.LOST


def test_it_falls_silent_two_seconds_after_the_host_and_can_be_found_again(table):
    table.ready()
    last_heard = table.settled().tick
    table.pause(2.6, silent=True)
    assert table.reports(Sample)[-1].tick - last_heard == pytest.approx(400, abs=10)
    table.device.identity = Identity(protocol=-1)
    table.device.handshake()
    assert table.status.state == State.READY


def test_it_works_at_the_slower_rate(connect):
    table = connect(baud=115_200)
    table.ready()
    table.pause(0.3)
    numbers = [sample.number for sample in table.reports(Sample)]
    assert len(numbers) > 50 and numbers == list(range(numbers[0], numbers[-1] + 1))
