"""The portable core on this computer, under the address and undefined-behaviour sanitizers, fed damaged streams."""

import random
import subprocess

from cobs import cobs

from shaketable.device.wire.codes import Command, Ending, Fault, ReplyCode, State
from shaketable.device.wire.commands import encode_command
from shaketable.device.wire.framing import Deframer, frame
from shaketable.device.wire.reports import Identity, Reply, Sample, Status, decode_report
from support.conformance import positions, swings
from support.emulator import built


def reports_for(ticks):
    """``ticks`` are (bytes from the host, events), as native_board.c reads them."""
    script = b"".join(bytes([len(data), events]) + data for data, events in ticks)
    # The core never allocates, and the leak checker cannot run in some containers.
    options = {"ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run([built("core-under-sanitizers")], input=script, capture_output=True, env=options)
    assert done.returncode == 0, done.stderr.decode()
    deframer = Deframer()
    reports = [decode_report(payload) for payload in deframer.feed(done.stdout)]
    assert deframer.bad_frames == 0 and None not in reports
    return reports


def session(rng, steps=None):
    """A host's commands for one run, with None for a tick of silence."""
    speed, accel = (30, 3) if steps else (rng.choice([8, 30, 200]), rng.choice([1, 3, 20, 255]))
    travel = 400 if steps else rng.choice([1, 60, 400, 400, 32000])
    slow = (rng.choice([1, 700, 2048, 256 * speed]), rng.choice([1, 100, 256 * accel]))
    wait = [[Command.HEARTBEAT], *[None] * 19]
    yield from ([Command.HELLO, 1], [Command.STOP], *wait, [Command.CLEAR], [Command.SET_SENSORS, 0, 400])
    yield [Command.PROBE, 0, 0x68, 0x75]
    yield [Command.SET_DRIVE, travel, speed, accel, *slow, 0 if steps else rng.randrange(8)]
    sensors = [field for i in range(rng.randint(1, 6)) for field in (1, i, 0x68, 8, rng.choice([1, 6, 7, 7]))]
    yield [Command.SET_SENSORS, 65500, 400 if steps else rng.choice([100, 400, 400]), *sensors]
    if not steps and rng.random() < 0.4:
        yield from ([Command.HOME], *wait * 20)
    yield [Command.CENTRE]
    if not steps and rng.random() < 0.4:
        yield from ([Command.MOVE, rng.randint(-travel, travel)], *wait * 5)
    rewind = [[Command.REWIND, 1, rng.randrange(400)]] * (not steps and rng.random() < 0.3)
    steps = steps or rng.choice([swings(10), positions(min(speed + 1, i) for i in range(150))])
    yield [Command.PREPARE, 1]
    for first in range(0, len(steps), 16):
        yield [Command.SETPOINTS, 1, first, first + 16 >= len(steps), *steps[first : first + 16]]
        yield from [[Command.START, 1]] if first == 64 else [None] * 10 * (first > 64)
    yield from (*rewind, *(wait * 10 if rng.random() < 0.8 else [None] * 500))


def line_for(command):
    return encode_command(command[0], 0, command[1:]) if command else b""


def mangled(rng, data):
    data = bytearray(data)
    place = rng.randrange(len(data))
    junk = rng.choice(
        [b"", b"\0", b"\xff", b"\x80", b"\xff\x7f", b"\xff" * 4, rng.randbytes(rng.choice([1, 2, 9, 90]))]
    )
    data[place : place + rng.choice([len(junk), len(junk), 0, 1, 99])] = junk
    return bytes(data)


def damaged(rng, line):
    """Half on the line, and half before the CRC, so that the nonsense gets through to the commands."""
    if not line or rng.random() > 0.06:
        return line
    if rng.random() < 0.5:
        return mangled(rng, line)
    return frame(mangled(rng, cobs.decode(line[:-1])[:-2])[:62] or b"\1")


def test_an_undamaged_session_plays_exactly():
    steps = swings(10)
    reports = reports_for((line_for(command), 0) for command in session(random.Random(1), steps))
    assert [r.position for r in reports if isinstance(r, Sample) and r.run == 1][1:321] == steps
    assert [r for r in reports if isinstance(r, Status)][-1].ending == Ending.COMPLETED


def test_damaged_sessions_break_no_limit_and_no_memory():
    rng, ticks, events = random.Random(0), [], 0
    for _ in range(500):
        for command in session(rng):
            if rng.random() < (0.08 if events else 0.001):
                events = 0 if events else 1 << rng.randrange(7)
            ticks.append((damaged(rng, line_for(command)), events))
    reports = reports_for([*ticks, *[(b"", 0)] * 5, (b"\0" + line_for([Command.HELLO, 1]), 0)])

    assert any(isinstance(report, Identity) for report in reports[-3:])
    # The damage must have reached every corner, or this test shows little.
    statuses = [report for report in reports if isinstance(report, Status)]
    assert {status.state for status in statuses} == set(State)
    assert {status.fault for status in statuses} == set(Fault)
    assert {report.result for report in reports if isinstance(report, Reply)} == set(ReplyCode)


def test_pure_noise_moves_nothing():
    rng = random.Random(0)
    ticks = [(rng.randbytes(255), 0) for _ in range(8000)]
    reports = reports_for([*ticks, (b"\0" + line_for([Command.HEARTBEAT]), 0), *[(b"", 0)] * 8])
    assert reports[-1].state == State.UNCONFIGURED and reports[-1].bad_frames > 7000
