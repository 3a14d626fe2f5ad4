"""Which command is allowed when, slow moves and homing."""

from itertools import pairwise

import pytest

from shaketable.device.wire.codes import Command, DriveFlag, Ending, Fault, ReplyCode, State, StatusFlag
from support.conformance import TRAVEL, swings

HELD = StatusFlag.POSITION_KNOWN | StatusFlag.MOTOR_HELD
SHORT = {"table": {"stroke_mm": 5}}  # switches 800 steps from the middle


def test_nothing_moves_before_the_position_is_known(table):
    for command in [Command.HOME], [Command.CENTRE], [Command.MOVE, 1], [Command.PREPARE, 1], [Command.START, 1]:
        assert table.ask(*command).result == ReplyCode.BAD_STATE, command
    table.do(Command.SET_DRIVE, *table.limits())
    for command in [Command.MOVE, 1], [Command.PREPARE, 1], [Command.START, 0], [Command.REWIND, 0, 5]:
        assert table.ask(*command).result == ReplyCode.BAD_STATE, command
    table.do(Command.STOP)
    table.do(Command.CLEAR)
    assert (table.status.state, table.status.flags, table.status.position) == (State.LOST, 0, 0)


def test_limits_out_of_range_are_refused(table):
    wrong = [{"travel": 0}, {"travel": 32001}, {"speed": 0}, {"speed": table.device.identity.max_speed + 1}]
    wrong += [{"accel": 0}, {"slow_speed": 0}, {"slow_speed": 30 * 256 + 1}, {"slow_accel": 0}]
    wrong += [{"slow_accel": 3 * 256 + 1}, {"flags": 8}]
    for change in wrong:
        assert table.ask(Command.SET_DRIVE, *table.limits(**change)).result == ReplyCode.BAD_VALUE, change
    assert table.status.state == State.UNCONFIGURED


def test_centre_holds_the_motor_and_new_limits_release_it(table):
    table.ready(stream=False)
    assert (table.status.state, table.status.flags) == (State.READY, HELD)
    table.do(Command.SET_DRIVE, *table.limits())
    assert (table.status.state, table.status.flags) == (State.LOST, 0)


@pytest.mark.parametrize("goal", [1, -7, TRAVEL, -TRAVEL])
def test_a_slow_move_arrives_exactly_and_gently(table, goal):
    table.ready()
    table.do(Command.MOVE, goal)
    assert table.at_rest()[2:4] == (State.READY, HELD) and table.status.position == goal
    speeds = [after - before for before, after in pairwise(table.path(run=0))]
    assert all(0 <= speed * goal / abs(goal) <= 8 for speed in speeds)
    assert max(abs(after - before) for before, after in pairwise([*speeds, 0])) <= 2


def test_a_slow_move_admits_only_its_own_repeat(table):
    table.ready(slow_speed=256)
    assert table.ask(Command.MOVE, TRAVEL + 1).result == ReplyCode.BAD_VALUE
    table.do(Command.MOVE, TRAVEL)
    table.do(Command.MOVE, TRAVEL)
    others = [Command.MOVE, 5], [Command.CENTRE], [Command.HOME], [Command.PREPARE, 1], [Command.SET_SENSORS, 0, 400]
    for command in [*others, [Command.SET_DRIVE, *table.limits()], [Command.PROBE, 255, 0x68, 0]]:
        assert table.ask(*command).result == ReplyCode.BAD_STATE, command
    assert table.status.state == State.MOVING
    table.do(Command.STOP)
    assert table.at_rest().state == State.READY and 0 < table.status.position < TRAVEL


@pytest.mark.parametrize("command", [Command.STOP, Command.CENTRE, Command.MOVE, Command.SET_DRIVE])
def test_these_close_a_run_that_has_not_started(table, command):
    table.ready(stream=False)
    table.do(Command.PREPARE, 1)
    table.queue(swings(1))
    table.do(command, *{Command.MOVE: [100], Command.SET_DRIVE: table.limits()}.get(command, []))
    assert table.status.ending == Ending.STOPPED
    table.at_rest()
    assert table.ask(Command.START, 1).result == ReplyCode.BAD_STATE


def test_home_needs_switches(table):
    table.do(Command.SET_DRIVE, *table.limits(flags=0))
    assert table.ask(Command.HOME).result == ReplyCode.BAD_VALUE


def motor(table):
    """The true place of the motor, in steps from halfway between the switches."""
    return getattr(table.world, "world", table.world)


@pytest.mark.parametrize(("start", "reverse"), [(0, False), (700, True), (-900, False), (850, False)])
def test_homing_ends_halfway_between_the_switches(connect, start, reverse):
    table = connect({"table": {"stroke_mm": 5, "reverse": reverse}})
    motor(table).motor_steps = start
    table.do(Command.SET_DRIVE, *table.limits(travel=700))
    table.do(Command.HOME)
    table.do(Command.HOME)
    assert (table.status.state, table.status.flags & HELD) == (State.HOMING, StatusFlag.MOTOR_HELD)
    assert table.at_rest()[2:5] == (State.READY, HELD, Fault.NONE) and table.status.position == 0
    assert motor(table).motor_steps == pytest.approx(0, abs=16)  # two ticks at the slow speed


def test_stopping_homing_loses_the_position(connect):
    table = connect()
    table.ready(stream=False, travel=4000)
    table.do(Command.HOME)
    table.do(Command.STOP)
    assert table.at_rest()[2:5] == (State.LOST, 0, Fault.NONE)


@pytest.mark.parametrize(
    ("start", "changes", "detail", "farthest"),
    [
        (0, {"travel": 100}, 0, 300),
        (0, {"travel": 900}, 1, 900),
        (0, {"flags": DriveFlag.SWITCHES | DriveFlag.REVERSE}, 2, 900),
        (810, {"flags": DriveFlag.SWITCHES | DriveFlag.REVERSE}, 2, 950),  # and must not push on into that switch
    ],
)
def test_homing_names_what_is_wrong(connect, start, changes, detail, farthest):
    table = connect(SHORT)
    motor(table).motor_steps = start
    table.do(Command.SET_DRIVE, *table.limits(**changes))
    table.do(Command.HOME)
    status = table.at_rest()
    assert (status.state, status.fault, status.detail, status.flags & HELD) == (State.FAULT, Fault.HOMING, detail, 0)
    assert abs(motor(table).motor_steps) <= farthest


def test_an_open_switch_blocks_centre_unless_none_is_fitted(connect):
    table = connect(SHORT)
    motor(table).motor_steps = -900
    table.do(Command.SET_DRIVE, *table.limits())
    assert table.ask(Command.CENTRE).result == ReplyCode.BLOCKED
    assert table.status[2:4] == (State.LOST, StatusFlag.LOW_SWITCH)
    table.ready(flags=0)
    assert table.status[2:4] == (State.READY, HELD)
