"""One end of a conversation with any table: the simulator, the hex in the emulator, or a real board."""

from itertools import accumulate

from shaketable.device.link.controller import sensor_setup
from shaketable.device.link.device import Device
from shaketable.device.wire.codes import IN_MOTION, Command, DriveFlag, ReplyCode
from shaketable.device.wire.commands import DriveSetup
from shaketable.device.wire.framing import Deframer
from shaketable.device.wire.reports import Sample, decode_report
from shaketable.rig.simulated import InjectedFault

# Gentle enough for a real table: 5 mm, 75 mm/s and 0.15 g on the reference rig.
TRAVEL, SPEED, ACCEL = 400, 30, 3
GENTLE = DriveSetup(TRAVEL, SPEED, ACCEL, slow_speed=8 * 256, slow_accel=128, flags=0)
FIVE_FLOORS = {
    "building": {"mass_kg": [0.2] * 5, "stiffness_n_per_m": [900] * 5},
    "simulated": {"stiffness_n_per_m": None, "damping_ratio": None},
}


def positions(speeds):
    return list(accumulate(speeds))


def swings(count):
    """To and fro by 64 steps, 32 setpoints a swing, from rest at zero to rest at zero."""
    out = [*range(1, 9), *range(7, -1, -1)]
    return positions((out + [-speed for speed in out]) * count)


class Tap:
    """A port that keeps every report that passes."""

    def __init__(self, port):
        self._port, self._deframer, self.reports = port, Deframer(), []

    def __getattr__(self, name):
        return getattr(self._port, name)

    def read(self):
        data = self._port.read()
        self.reports += [decode_report(payload) for payload in self._deframer.feed(data)]
        return data


class Table:
    """``world`` is the simulated or emulated rig behind the port, or None for a real one."""

    def __init__(self, port, rig, world=None):
        self.port, self.rig, self.world = Tap(port), rig, world
        self.device = Device(self.port)
        self.device.handshake()

    @property
    def status(self):
        return self.device.status

    def reports(self, kind):
        return [report for report in self.port.reports if isinstance(report, kind)]

    def ask(self, command, *fields):
        return self.device.request(command, *fields)

    def do(self, command, *fields):
        reply = self.ask(command, *fields)
        assert reply.result == ReplyCode.OK, f"{command.name}: {ReplyCode(reply.result).name}"
        return reply

    def wait(self, done, limit_s=15):
        deadline = self.port.now() + limit_s
        while not done():
            assert self.port.now() < deadline, f"still waiting, at {self.status}"
            self.device.poll()
        return self.status

    def pause(self, seconds, silent=False):
        end = self.port.now() + seconds
        while self.port.now() < end:
            self.port.read() if silent else self.device.poll()

    def at_rest(self):
        return self.wait(lambda: self.status.state not in IN_MOTION)

    def settled(self):
        """The status once everything sent so far has been seen."""
        self.device.send(Command.HEARTBEAT)
        sent = self.device.sent
        return self.wait(lambda: self.device.acknowledged >= sent)

    def limits(self, **changes):
        table = self.rig.table
        flags = DriveFlag.SWITCHES * table.switches | DriveFlag.STOP_SENSE * table.stop_sense
        return GENTLE._replace(**{"flags": flags | DriveFlag.REVERSE * table.reverse, **changes})

    def sensor_fields(self, all_axes=False):
        return [field for channel in self.rig.channels for field in sensor_setup(channel, all_axes)]

    def stream(self, first_tick=0, all_axes=False):
        return self.do(Command.SET_SENSORS, first_tick, self.rig.sensors.i2c_khz, *self.sensor_fields(all_axes))

    def ready(self, stream=True, **changes):
        self.do(Command.SET_DRIVE, *self.limits(**changes))
        self.do(Command.CENTRE)
        if stream:
            self.stream()

    def queue(self, steps, index=0, last=True, run=1):
        for first in range(0, max(1, len(steps)), 16):
            self.wait(lambda: self.device.room >= 44)
            ends = last and first + 16 >= len(steps)
            self.device.send(Command.SETPOINTS, run, index + first, ends, *steps[first : first + 16])
        return self.settled()

    def start(self, steps, last=True, run=1):
        self.do(Command.PREPARE, run)
        self.queue(steps, last=last, run=run)
        self.do(Command.START, run)

    def play(self, steps, last=True, run=1):
        self.start(steps, last, run)
        return self.ended()

    def ended(self):
        self.wait(lambda: self.status.ending)
        self.pause(0.03)
        return self.status

    def path(self, run=1):
        """The table's place at each tick of the run, from its samples."""
        return [sample.position for sample in self.reports(Sample) if sample.run == run]

    def inject(self, *faults):
        """Each is the keys of a ``[[simulated.faults]]``, timed from the start of a run."""
        self.world.faults = [InjectedFault(**fault) for fault in faults]
