"""Each fault: when it latches, how the table stops, and what is left of the position."""

from itertools import pairwise

import pytest

from shaketable.device.wire.codes import Command, Ending, Fault, ReplyCode, State, StatusFlag
from shaketable.device.wire.reports import Sample
from support.conformance import ACCEL, TRAVEL, positions, swings

RAMP = list(range(3, 31, 3))  # to full speed, 165 steps on


def assert_braked(table, fault, known=True, detail=0):
    status = table.ended()
    assert (status.state, status.fault, status.detail, status.ending) == (State.FAULT, fault, detail, Ending.FAULT)
    assert status.flags & 17 == 17 * known  # position known, motor held
    speeds = [after - before for before, after in pairwise(table.path())]
    assert max(abs(after - before) for before, after in pairwise(speeds)) <= ACCEL and speeds[-1] == 0
    assert max(map(abs, table.path())) <= TRAVEL
    return status


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("speeds", "fault", "played", "rests_at"),
    [
        ([*RAMP, 31], Fault.SPEED, 10, 165 + 135),
        ([3, 6, 10], Fault.ACCELERATION, 2, 9 + 3),
        ([3, 6, 9, 5], Fault.ACCELERATION, 3, 18 + 6 + 3),
        ([3, 32000], Fault.SPEED, 1, 3),
        ([*RAMP, 30, 30, 30, 30], Fault.TRAVEL, 13, 255 + 135),  # 285 is in range, but braking from it is not
        ([3] * 134, Fault.TRAVEL, 133, 399),
    ],
)
def test_a_setpoint_past_a_limit_is_never_played(table, sign, speeds, fault, played, rests_at):
    table.ready()
    table.start(positions([sign * speed for speed in speeds]))
    status = assert_braked(table, fault)
    assert (status.played, status.position) == (played, sign * rests_at)


def test_a_motion_right_at_the_limits_is_played(table):
    table.ready(travel=390)
    status = table.play(positions([*RAMP, 30, 30, 30, *RAMP[-2::-1]]))
    assert (status.fault, status.ending, status.position) == (Fault.NONE, Ending.COMPLETED, 390)


def test_an_empty_queue_is_no_normal_finish(table):
    table.ready()
    table.start(positions(RAMP), last=False)
    assert assert_braked(table, Fault.STARVED).position == 300


def test_half_a_second_of_silence_stops_a_run(table):
    table.ready()
    table.start(swings(7))
    played = table.settled().played
    table.pause(0.8, silent=True)
    assert assert_braked(table, Fault.HOST_SILENT).played - played == pytest.approx(98, abs=6)


def test_silence_stops_a_slow_move_but_is_no_fault_at_rest(table):
    table.ready(slow_speed=256)
    table.pause(0.7, silent=True)
    table.do(Command.MOVE, TRAVEL)
    table.pause(0.8, silent=True)
    status = table.settled()
    assert (status.state, status.fault) == (State.FAULT, Fault.HOST_SILENT) and status.position < 130


def test_a_fault_holds_until_clear_and_nothing_resumes(table):
    table.ready()
    place = table.play([3, 6], last=False).position
    table.queue([9, 12], index=2)
    for command in [Command.CENTRE], [Command.HOME], [Command.MOVE, 0], [Command.PREPARE, 2]:
        assert table.ask(*command).result == ReplyCode.BAD_STATE, command
    assert table.ask(Command.SET_DRIVE, *table.limits()).result == ReplyCode.BAD_STATE
    table.do(Command.STOP)
    assert (table.status.state, table.status.fault) == (State.FAULT, Fault.STARVED)
    table.do(Command.CLEAR)
    table.do(Command.START, 1)
    table.pause(0.1)
    assert (table.status.state, table.status.fault, table.status.position) == (State.READY, Fault.NONE, place)


def test_a_limit_switch_loses_the_position(connect):
    table = connect()
    table.ready()
    table.inject({"kind": "limit-switch", "at_s": 0.2})
    table.start(swings(5))
    assert assert_braked(table, Fault.LIMIT, known=False, detail=1).played == pytest.approx(41, abs=2)
    table.do(Command.CLEAR)
    assert table.status[2:4] == (State.LOST, StatusFlag.HIGH_SWITCH)


def test_the_stop_button_blocks_everything_until_released(connect):
    table = connect()
    table.ready()
    table.inject({"kind": "stop-button", "at_s": 0.2, "for_s": 0.5})
    table.start(swings(5))
    assert assert_braked(table, Fault.STOP_PRESSED, known=False).flags == StatusFlag.STOP_PRESSED
    assert table.ask(Command.CLEAR).result == ReplyCode.BLOCKED
    table.wait(lambda: not table.status.flags)
    assert table.status.state == State.FAULT
    table.do(Command.CLEAR)
    assert table.status.state == State.LOST


def test_inputs_that_are_not_fitted_are_ignored(connect):
    table = connect()
    table.ready(flags=0)
    table.inject({"kind": "stop-button"}, {"kind": "limit-switch"})
    assert table.play(swings(1))[2:5] == (State.READY, 17, Fault.NONE)


def test_the_first_fault_keeps_the_latch_but_a_later_one_loses_the_position(connect):
    table = connect()
    table.ready()
    table.inject({"kind": "stop-button", "at_s": 0.3})
    table.play([1, 2], last=False)
    table.pause(0.4)
    assert table.status[2:5] == (State.FAULT, StatusFlag.STOP_PRESSED, Fault.STARVED)


def test_a_dead_sensor_is_named_after_three_reads(connect):
    table = connect()
    table.ready()
    table.inject({"kind": "dead-sensor", "level": "floor2", "at_s": 0.2})
    table.start(swings(5))
    status = assert_braked(table, Fault.SENSOR, detail=2)
    missing = [sample for sample in table.reports(Sample) if sample.missing]
    assert {(sample.missing, sample.values[2]) for sample in missing} == {(0b100, 0)}
    assert status.played == missing[0].number + 3

    # The host must be able to drop that sensor, and must not be able to shake without noticing it.
    table.do(Command.CLEAR)
    table.pause(0.1)
    assert table.status.state == State.READY
    table.do(Command.MOVE, -300)
    assert table.at_rest().fault == Fault.SENSOR
    table.do(Command.CLEAR)
    assert table.ask(Command.SET_SENSORS, 0, 400, *table.sensor_fields())[2:4] == (ReplyCode.NO_ANSWER, 2)
    table.do(Command.SET_SENSORS, 0, 400, *table.sensor_fields()[:10])


def test_a_stuck_bus_is_told_from_a_dead_sensor(connect):
    table = connect()
    table.ready()
    table.inject({"kind": "stuck-bus", "at_s": 0.2})
    table.start(swings(5))
    first = table.wait(lambda: table.status.fault).detail
    assert_braked(table, Fault.BUS, detail=first)
    assert next(sample.missing for sample in table.reports(Sample) if sample.missing) >> first & 1
    table.do(Command.CLEAR)
    assert table.ask(Command.SET_SENSORS, 0, 400, *table.sensor_fields()).result == ReplyCode.BUS_STUCK
    assert table.ask(Command.PROBE, 0, 0x68, 0x75).result == ReplyCode.BUS_STUCK


def test_a_reset_board_forgets_everything(connect):
    table = connect()
    table.ready()
    table.inject({"kind": "board-reset", "at_s": 0.2, "for_s": 0.1})
    table.start(swings(5))
    status = table.wait(lambda: table.status.state != State.PLAYING)
    assert status[2:-1] == (State.UNCONFIGURED, 0, 0, 0, 0, 0, 0, 0, 0)
