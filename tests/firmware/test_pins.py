"""What only the hex in the emulator can show: timing, load, and the board layer's own defences."""

import random

import numpy as np
import pytest

from shaketable.device.wire.codes import Command, Ending, Fault, ReplyCode, State, StatusFlag
from shaketable.device.wire.reports import Sample
from shaketable.rig import load_rig
from support.conformance import FIVE_FLOORS, positions, swings
from support.emulator import emulated
from support.firmware import flat_out, latch_errors_us, six_sensors_at, too_short_for_a_dm542, traced

CRUISE = positions([3, 6] + [9] * 250)


def cruising(changes=None, **options):
    table = traced(changes, **options)
    table.ready(travel=3900)
    table.start(CRUISE)
    table.pause(0.05)
    return table, table.world


@pytest.mark.parametrize("chatter", [False, True])
def test_six_sensors_at_40000_steps_a_second(chatter):
    table, steps, busiest, busy = six_sensors_at(200, chatter)
    board = table.world
    assert (table.status.ending, table.status.fault, table.status.bad_frames) == (Ending.COMPLETED, Fault.NONE, 0)
    samples = [sample for sample in table.reports(Sample) if sample.run == 1]
    assert [(s.tick - samples[0].tick, s.number, s.missing) for s in samples] == [
        (i, i, 0) for i in range(len(samples))
    ]
    assert len(board.trace.step_times_s) == np.abs(np.diff([0, *steps])).sum()
    assert board.trace.position(board.now_s) == 0
    assert not too_short_for_a_dm542(board.trace)
    assert board.world.overruns == 0 and board.chip.untouched_ram >= 256
    assert busy <= 0.8 and (chatter or busiest <= 0.8)


def test_every_speed_is_stepped_evenly_within_its_own_tick():
    table = traced({"table": {"stroke_mm": 400}})
    table.ready(travel=32000, speed=200, accel=200)
    speeds = [speed * (-1) ** speed for speed in range(1, 101)] + [*range(100, 201)] + [0, -200]
    table.play(positions(speeds))
    trace = table.world.trace
    ideal = np.concatenate([i + (np.arange(abs(n)) + 0.5) / max(1, abs(n)) for i, n in enumerate(speeds)]) * 0.005
    error = trace.step_times_s - ideal
    assert np.ptp(error) < 60e-6
    assert trace.step_signs.tolist() == [np.sign(n) for n in speeds for _ in range(abs(n))]
    assert not too_short_for_a_dm542(trace)


@pytest.mark.parametrize(("khz", "muxed"), [(400, True), (400, False), (100, True), (100, False)])
def test_sensors_are_read_when_the_reply_says(khz, muxed):
    direct = [{"level": "table", "address": 0x68}, {"level": "floor1", "address": 0x69}]
    two = [{**channel, "mux_channel": 0} for channel in direct] if muxed else direct
    table = traced({"sensors": {"i2c_khz": khz, "channels": two}})
    table.ready(stream=False, travel=4000, speed=160, accel=20)
    errors = latch_errors_us(table, table.stream(), lambda: table.play(flat_out(160, 10)))
    assert np.abs(errors).max() < 55  # a fifth of a degree at 10 Hz


def test_analog_sensors_never_get_each_others_values_at_full_speed():
    analog = [{"level": f"floor{i}", "part": "analog", "pin": pin} for i, pin in enumerate((1, 2, 6, 7), 2)]
    channels = [{"level": "table"}, {"level": "floor1", "address": 0x69}, *analog]
    table = traced({**FIVE_FLOORS, "table": {"stroke_mm": 400}, "sensors": {"channels": channels}})
    for volts, channel in enumerate(analog, 1):
        table.world.parts[channel["level"]].millivolts = lambda time_s, volts=volts: 1000 * volts
    table.ready(travel=32000, speed=200, accel=20)
    table.play(flat_out(200, 100))
    assert {sample.values[2:] for sample in table.reports(Sample)} == {(204, 409, 614, 819)}


@pytest.mark.parametrize("bootloader", [None, "optiboot", "old-nano"])
def test_nothing_moves_or_speaks_from_power_on_to_a_handshake(bootloader):
    board = emulated(bootloader=bootloader, trace=True)
    board.advance(0.1)
    board.reset()
    board.advance(1.7)
    assert board.read() == b"" and not board.trace.levels.any()
    table = traced(bootloader=bootloader)
    assert table.status.state == State.UNCONFIGURED and not table.world.trace.levels.any()


def test_without_the_label_in_eeprom_it_calls_itself_hardware():
    assert traced(labelled=False).device.source == "hardware"


@pytest.mark.parametrize("bootloader", ["optiboot", "old-nano"])
def test_a_hung_main_loop_is_braked_and_then_restarted(bootloader):
    table, board = cruising(bootloader=bootloader)
    hung_s = board.now_s
    board.chip.hang(interrupts_on=True)
    status = table.wait(lambda: table.status.state != State.PLAYING)
    assert (status.state, status.fault, status.flags) == (State.FAULT, Fault.WATCHDOG, 0)
    times = board.trace.step_times_s
    assert times[-1] - hung_s < 0.07 and times[-1] - times[-2] > 0.0016  # it ended on 3 steps a tick
    assert not board.trace.enabled(hung_s + 0.07)
    table.do(Command.CLEAR)
    assert table.status.state == State.UNCONFIGURED
    table.ready()
    assert table.play(swings(1)).ending == Ending.COMPLETED


@pytest.mark.parametrize(("bootloader", "state"), [(None, State.FAULT), ("optiboot", State.UNCONFIGURED)])
def test_with_interrupts_dead_the_watchdog_resets_the_chip(bootloader, state):
    table, board = cruising(bootloader=bootloader)
    hung_s = board.now_s
    board.chip.hang(interrupts_on=False)
    assert table.wait(lambda: table.status.state != State.PLAYING).state == state
    assert board.trace.step_times_s[-1] < hung_s + 0.002 and not board.trace.enabled(hung_s + 0.52)


def test_steps_that_were_not_made_lose_the_position():
    table = traced()
    table.ready(travel=4000, speed=100, accel=20)
    table.start(flat_out(100, 30))
    table.world.chip.freeze(0.0008)
    status = table.ended()
    assert (status.fault, status.flags) == (Fault.LATE, 0)


def test_a_step_held_up_past_its_tick_is_made_good():
    table, board = cruising()
    for i in range(40):  # each a little later in its tick than the last
        board.at(board.now_s + 0.02 * i + 0.005 * i / 40, lambda: board.chip.freeze(0.0008))
    table.pause(0.9)
    table.do(Command.STOP)
    status = table.ended()
    assert status.fault == Fault.NONE and board.trace.position(board.now_s) == status.position
    assert not too_short_for_a_dm542(board.trace)


@pytest.mark.parametrize("line", ["sda", "scl"])
def test_a_stuck_bus_does_not_delay_a_stop(line):
    def last_step_after_stop(stuck):
        table, board = cruising(FIVE_FLOORS)
        board.bus.holds = line if stuck else None
        board.bus.settle()
        table.pause(0.004)
        asked_s = board.now_s
        table.do(Command.STOP)
        table.ended()
        return board.trace.step_times_s[-1] - asked_s

    assert last_step_after_stop(True) == pytest.approx(last_step_after_stop(False), abs=1e-4)
    assert last_step_after_stop(True) < 0.017  # up to a tick and a beat to begin, then two ticks of braking


@pytest.mark.parametrize("line", ["sda", "scl"])
def test_a_stuck_branch_is_cut_off_and_named(line):
    table, board = cruising()
    board.parts["floor1"].holds = line
    assert table.ended()[4:6] == (Fault.BUS, 1)
    assert table.reports(Sample)[-1].missing == 0b0010


@pytest.mark.parametrize("changes", [{}, {"sensors": {"channels": [{"level": "table"}]}}])
def test_a_part_stuck_in_a_byte_is_clocked_free(changes):
    table, board = cruising(changes)
    board.parts["table"].clocks_owed = 7
    board.bus.settle()
    table.pause(0.1)
    assert table.status.fault == Fault.NONE
    assert [sample.missing for sample in table.reports(Sample) if sample.missing] == [1]


def test_a_part_left_in_a_byte_by_a_reset_is_clocked_free():
    table, board = cruising()
    board.parts["floor3"].clocks_owed = 7  # the last one read, so its channel is open
    board.reset()
    assert board.world.sda_low
    table.pause(0.2)
    assert table.ask(Command.SET_SENSORS, 0, 400, *table.sensor_fields()).result == ReplyCode.OK


def test_a_sensor_put_to_sleep_by_a_dip_in_its_supply_is_a_fault():
    table, board = cruising()
    board.parts["floor3"].power_up()
    assert table.ended()[4:6] == (Fault.SENSOR, 3)
    table.do(Command.CLEAR)
    table.stream()
    table.pause(0.05)
    assert table.reports(Sample)[-1].missing == 0


@pytest.mark.parametrize("identity", [0x70, 0x72, 0x98])
def test_a_look_alike_is_reported_and_gets_its_own_filter(identity):
    table = traced(mpu_identity=identity)
    assert table.stream().data[::3] == bytes([identity] * 4)
    assert all(part.registers[0x1D] == 3 for part in table.world.parts.values())


def test_probe_is_not_fooled_by_a_mux_whose_reset_is_not_wired():
    table = traced()
    table.world.bus.mux_reset_wired = False
    table.do(Command.PROBE, 2, 0x68, 0x75)
    assert table.ask(Command.PROBE, 255, 0x68, 0x75).result == ReplyCode.NO_ANSWER


@pytest.mark.parametrize(("open_s", "fault"), [(0.0015, Fault.NONE), (0.0031, Fault.LIMIT)])
@pytest.mark.parametrize("after_s", [0.0002, 0.0014, 0.0026, 0.0038])
def test_a_spike_on_a_switch_is_ignored_but_a_tap_is_not(open_s, fault, after_s):
    table, board = cruising()
    board.at(board.now_s + after_s, lambda: setattr(board.world, "forced_inputs", StatusFlag.LOW_SWITCH))
    board.at(board.now_s + after_s + open_s, lambda: setattr(board.world, "forced_inputs", 0))
    table.pause(0.06)
    assert table.status.fault == fault


def test_a_switch_struck_at_full_speed_is_overrun_by_at_most_15_mm():
    table = traced({"table": {"stroke_mm": 20}})
    drive, world = load_rig().table, table.world.world
    table.ready(travel=32000, speed=drive.speed_steps, accel=drive.accel_steps)
    assert table.play(flat_out(drive.speed_steps, 40, drive.accel_steps)).fault == Fault.LIMIT
    assert 10 < (world.motor_steps - world.switch_steps) / drive.steps_per_mm < 15


def test_a_line_full_of_junk_costs_no_sample_and_no_step():
    table, board = cruising(FIVE_FLOORS)
    table.port.write(random.Random(0).randbytes(15_000))  # 0.3 s of it
    status = table.ended()
    assert (status.ending, status.fault) == (Ending.COMPLETED, Fault.NONE) and status.bad_frames > 20
    ticks = [sample.tick for sample in table.reports(Sample)]
    assert ticks == list(range(len(ticks))) and board.trace.position(board.now_s) == status.position
