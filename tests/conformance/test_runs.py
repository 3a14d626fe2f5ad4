"""The queue, its flow control, and playing it."""

from itertools import pairwise

from shaketable.device.link.feeder import Feeder
from shaketable.device.wire.codes import Command, Ending, Fault, ReplyCode, State
from shaketable.device.wire.reports import Sample, Status
from support.conformance import positions, swings


def test_sample_n_finds_the_table_at_setpoint_n_minus_1(table):
    table.ready()
    steps = swings(2)
    status = table.play(steps)
    assert (status.state, status.ending, status.received, status.played) == (State.READY, Ending.COMPLETED, 64, 64)
    assert table.path()[:66] == [0, *steps, 0]
    numbers = [sample.number for sample in table.reports(Sample) if sample.run == 1]
    assert numbers == list(range(len(numbers)))


def test_the_ending_comes_after_the_last_sample(table):
    table.ready()
    table.play(swings(1))
    reports = table.port.reports
    end = next(i for i, report in enumerate(reports) if isinstance(report, Status) and report.ending)
    assert sum(isinstance(report, Sample) and report.run == 1 for report in reports[:end]) >= 32


def test_a_run_longer_than_the_queue_streams_through_it(table):
    table.ready()
    steps = swings(20)
    table.do(Command.PREPARE, 7)
    feeder = Feeder(table.device, 7, steps)
    table.wait(lambda: feeder.feed() or feeder.primed)
    table.do(Command.START, 7)
    status = table.wait(lambda: feeder.feed() or table.status.ending)
    assert (status.run, status.ending, status.position) == (7, Ending.COMPLETED, 0)
    assert table.path(7)[1:640] == steps[:-1]


def test_setpoints_are_taken_only_in_order(table):
    table.ready(stream=False)
    assert table.queue([0] * 4, last=False, run=0).received == 0  # no run is open
    assert table.ask(Command.PREPARE, 0).result == ReplyCode.BAD_VALUE
    table.do(Command.PREPARE, 1)
    assert table.ask(Command.START, 1).result == ReplyCode.BAD_STATE  # nothing is queued
    assert table.queue([1, 2, 3, 4], last=False).received == 4
    assert table.queue([9, 9], index=5, last=False).received == 4  # a gap
    assert table.queue([9, 9], index=4, last=False, run=2).received == 4
    assert table.queue([9, 9], index=0).received == 4  # a stale end marker
    assert table.queue([9, 9], index=2**32 - 1).received == 4
    assert table.queue([9, 9, 5, 6], index=2, last=False).received == 6  # an overlap
    assert table.queue([], index=6).received == 6  # the end marker alone
    assert table.queue([9], index=6).received == 6
    table.stream()
    assert table.ask(Command.START, 2).result == ReplyCode.BAD_STATE
    table.do(Command.START, 1)
    assert table.ended().ending == Ending.COMPLETED and table.path()[:8] == [0, 1, 2, 3, 4, 5, 6, 6]


def test_the_queue_holds_what_identity_says_and_no_more(table):
    table.ready(stream=False)
    size = table.device.identity.queue
    table.do(Command.PREPARE, 1)
    assert table.queue([0] * (size - 1), last=False).received == size - 1
    assert table.queue([0, 0], index=size - 1, last=False).received == size - 1
    assert table.queue([0], index=size - 1, last=False).received == size
    assert table.queue([0], index=size).received == size
    table.do(Command.PREPARE, 1)
    assert table.status.received == 0


def test_a_repeated_start_plays_nothing_twice(table):
    table.ready()
    table.start(swings(2))
    table.do(Command.START, 1)
    table.ended()
    table.do(Command.START, 1)
    table.pause(0.1)
    assert table.status.state == State.READY
    assert table.path()[1:65] == swings(2) and not any(table.path()[65:])


def test_speed_left_at_the_end_is_braked(table):
    table.ready()
    status = table.play(positions([3, 6, 9, 10]))
    assert (status.ending, status.fault, status.position) == (Ending.COMPLETED, Fault.NONE, 28 + 7 + 4 + 1)


def test_stop_brakes_within_the_limit_behind_a_full_window(table):
    table.ready()
    table.start(swings(5), last=False)
    asked_at = table.wait(lambda: table.status.played > 20).played
    while table.device.room >= 44:
        table.device.send(Command.SETPOINTS, 1, 160, 0, *[0] * 16)
    table.do(Command.STOP)
    status = table.ended()
    assert (status.state, status.ending, status.fault) == (State.READY, Ending.STOPPED, Fault.NONE)
    assert status.played - asked_at <= 20
    speeds = [after - before for before, after in pairwise(table.path())]
    assert max(abs(after - before) for before, after in pairwise(speeds)) <= 3 and speeds[-1] == 0
    assert table.queue([0], index=status.received).received == status.received  # the run is closed


def test_rewind_replaces_the_tail(table):
    table.ready()
    table.start([0] * 160 + swings(1))
    assert table.ask(Command.REWIND, 2, 160).result == ReplyCode.BAD_STATE
    assert table.ask(Command.REWIND, 1, 193).result == ReplyCode.BAD_VALUE
    assert table.ask(Command.REWIND, 1, table.status.played).result == ReplyCode.TOO_LATE
    table.do(Command.REWIND, 1, 160)
    assert table.status.received == 160
    other = [-place for place in swings(1)]
    table.queue(other, index=160)
    assert table.ended().ending == Ending.COMPLETED and table.path()[161:193] == other


def test_rewind_keeps_two_setpoints_in_hand(table):
    table.ready(stream=False)
    table.do(Command.PREPARE, 1)
    table.queue([0] * 5)
    assert [table.ask(Command.REWIND, 1, index).result for index in (1, 2)] == [ReplyCode.TOO_LATE, ReplyCode.OK]


def test_a_second_run_starts_its_own_count(table):
    table.ready()
    table.play(swings(1))
    assert table.play([1, 2, 3], run=2)[6:11] == (2, Ending.COMPLETED, 3, 3, 3)
    assert [sample.number for sample in table.reports(Sample) if sample.run == 2][:3] == [0, 1, 2]
