"""The simulator and the hex, given the same random commands, say the same things."""

import random

from shaketable.device.wire.codes import Command
from shaketable.rig import load_rig
from shaketable.sim.port import SimulatedPort
from support.conformance import Table, positions
from support.emulator import LockstepPort, emulated


def random_command(rng, table):
    status, run = table.status, rng.choice([table.status.run] * 6 + [0, 1, 2])
    index = max(0, status.received + rng.choice([0, 0, 0, 0, -3, 1]))
    speeds = positions(rng.choices(range(-4, 5), [1, *[9] * 7, 1], k=rng.randrange(17)))
    setpoints = [Command.SETPOINTS, run, index, rng.random() < 0.4, *(status.position + p for p in positions(speeds))]
    choices = [[Command.STOP], [Command.CENTRE], [Command.MOVE, rng.randint(-70, 70)], [Command.REWIND, run, index]]
    choices += [[Command.SET_DRIVE, *table.limits(travel=rng.choice([0, 60, 400]), speed=rng.choice([8, 30]))]]
    choices += [[Command.CLEAR], [Command.PREPARE, rng.randrange(3)], [Command.START, run], setpoints]
    return rng.choices(choices, [1, 2, 1, 2, 1, 4, 4, 5, 7])[0]


def outcome(table, command):
    reply = None
    if command[0] == Command.SETPOINTS:
        table.device.send(*command)
    else:
        reply = table.ask(*command)[1:]
    table.settled()
    return reply, table.at_rest()[2:-1]


def test_random_commands():
    rig, rng = load_rig(), random.Random(0)
    simulator, firmware = Table(SimulatedPort(rig), rig), Table(LockstepPort(emulated(rig)), rig)
    faults = set()
    for step in range(1000):
        command = random_command(rng, simulator)
        assert outcome(firmware, command) == outcome(simulator, command), (step, command)
        faults.add(firmware.status.fault)
    assert len(faults) >= 3  # the walk got somewhere
