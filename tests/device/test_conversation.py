import pytest

from shaketable.core.errors import InputError
from shaketable.device.link.device import Device
from shaketable.device.wire.codes import Command
from shaketable.device.wire.framing import Deframer
from shaketable.device.wire.reports import Status, decode_report
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection


class Booting(SimulatedPort):
    """Deaf, and babbling, for its first three seconds."""

    def write(self, data):
        if self.now() >= 3.0:
            super().write(data)

    def read(self):
        data = super().read()
        return data if self.now() >= 3.0 else b"\xf0\x00booting\r\n" * (self.now() > 1.5)


class Audited(SimulatedPort):
    """Counts, from the bytes alone, how far the host runs ahead of what the device has echoed."""

    def __init__(self, rig):
        super().__init__(rig)
        self.unechoed, self.most_bytes, self.most_ahead, self.played = [], 0, 0, 0
        self._deframer = Deframer()

    def write(self, data):
        (payload,) = Deframer().feed(data)
        self.unechoed.append((payload[1], len(data)))
        if payload[0] == Command.SETPOINTS:
            self.most_bytes = max(self.most_bytes, sum(size for _, size in self.unechoed))
            end = int.from_bytes(payload[3:7], "little") + (len(payload) - 8) // 2
            self.most_ahead = max(self.most_ahead, end - self.played)
        super().write(data)

    def read(self):
        data = super().read()
        for report in map(decode_report, self._deframer.feed(data)):
            if isinstance(report, Status):
                self.played = report.played
                seqs = [seq for seq, _ in self.unechoed]
                del self.unechoed[: seqs.index(report.seq) + 1 if report.seq in seqs else 0]
        return data


def test_the_handshake_outlasts_three_seconds_of_silence_and_junk():
    device = Device(Booting(load_rig()))
    device.handshake()
    assert (device.source, device.bad_frames) == ("simulated", 0)


def test_a_mute_port_is_given_up():
    port = SimulatedPort(load_rig())
    port.write = lambda data: None
    with pytest.raises(InputError, match="nothing answers"):
        Device(port).handshake()
    assert 3 < port.now() < 5


def test_the_host_keeps_within_its_credit_and_its_bytes():
    rig = load_rig()
    port = Audited(rig)
    with Connection(rig, port, fast=True) as connection:
        assert connection.shake(plan_motion(make_motion("sine", duration_s=3), rig)).outcome == "completed"
    assert 150 < port.most_bytes <= 192
    assert 200 < port.most_ahead <= 256
