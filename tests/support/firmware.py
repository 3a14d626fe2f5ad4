"""The hex under load, for its tests and its benchmark."""

import struct
from typing import NamedTuple

import numpy as np

from shaketable.device.link.feeder import Feeder
from shaketable.device.wire.codes import Command
from shaketable.rig import load_rig
from support.conformance import FIVE_FLOORS, Table, positions
from support.emulator import LockstepPort, emulated

DM542_S = {"high": 2.5e-6, "low": 2.5e-6, "direction_setup": 5e-6, "direction_hold": 2.5e-6, "enable_setup": 5e-6}


def traced(changes=None, baud=500_000, **options):
    """A conformance Table on the hex, whose ``world`` keeps a trace of the pins."""
    rig = load_rig().updated(changes or {})
    board = emulated(rig, trace=True, **options)
    return Table(LockstepPort(board, [baud]), rig, board)


def too_short_for_a_dm542(trace):
    return {name: least for name, least in trace.shortest_s().items() if least < DM542_S[name]}


def flat_out(speed, ticks, accel=20):
    """Up to speed, on at it, down, and the same way back."""
    ramp = list(range(accel, speed, accel))
    out = [*ramp, *[speed] * ticks, *ramp[::-1], 0]
    return positions(out + [-step for step in out])


class Load(NamedTuple):
    table: Table
    steps: list[int]
    busiest: float  # the share of the busiest tick that the processor was awake
    busy: float  # the mean while at full speed


def six_sensors_at(speed, chatter=False):
    """Six MPU-6050s with three axes each, while setpoints stream. ``chatter`` also keeps the byte window full."""
    table = traced({**FIVE_FLOORS, "table": {"stroke_mm": 400}})
    world = table.world.world
    table.ready(stream=False, travel=32000, speed=max(speed, 20), accel=20)
    table.stream(all_axes=True)
    steps = flat_out(speed, 130) * 2
    table.do(Command.PREPARE, 1)
    feeder = Feeder(table.device, 1, steps)
    table.wait(lambda: feeder.feed() or feeder.primed)
    table.do(Command.START, 1)
    shares, at_speed = [], []
    while not table.status.ending:
        feeder.feed()
        while chatter and table.device.room >= 44:
            table.device.send(Command.SETPOINTS, 1, 0, 0, *[257] * 16)
        cycle, asleep, place = world.cycle, world.asleep_cycles, world.motor_steps
        table.device.poll()
        shares.append(1 - (world.asleep_cycles - asleep) / (world.cycle - cycle))
        at_speed.append(abs(world.motor_steps - place) >= speed - 1)
    return Load(table, steps, max(shares), float(np.mean(np.array(shares)[at_speed])))


def latch_errors_us(table, reply, work):
    """While ``work`` runs: when each I2C sensor was really read, after the tick, less the offset that it reports."""
    offsets = [offset for _, offset in struct.iter_unpack("<BH", reply.data)]
    reads = {level: [] for level in table.world.parts}
    for level, part in table.world.parts.items():

        def begin(reading, time_s, times=reads[level], original=part.begin, part=part):
            times += [time_s] * (reading and part._pointer == part.DATA)
            original(reading, time_s)

        part.begin = begin
    # A lone step comes in the middle of its tick, which gives the ticks' phase from the pins.
    table.play([1, 1], run=200)
    tick_s = table.world.trace.step_times_s[-1] - 0.0025
    table.do(Command.CENTRE)
    work()
    pairs = zip(reads.values(), offsets, strict=False)
    return np.concatenate([(np.array(times) - tick_s) % 0.005 * 1e6 - offset for times, offset in pairs])
