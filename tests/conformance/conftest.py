"""The same tests for the simulator, the shipped hex and, with ``--port``, a real board.

``table`` is any of them. ``connect`` makes only the first two, for tests that build another rig or inject a fault.
"""

import pytest

from shaketable.device.link.serial_port import SerialPort
from shaketable.device.wire.codes import Command, State
from shaketable.rig import load_rig
from shaketable.sim.machine import SimulatedRig
from shaketable.sim.port import SimulatedPort
from support.conformance import ACCEL, SPEED, TRAVEL, Table
from support.emulator import LockstepPort, emulated

MODELS = ["simulator", "hex"]


def pytest_generate_tests(metafunc):
    if "table" in metafunc.fixturenames:
        metafunc.parametrize("device", MODELS + ["board"] * bool(metafunc.config.getoption("--port")))
    elif "connect" in metafunc.fixturenames:
        metafunc.parametrize("device", MODELS)


@pytest.fixture
def connect(device):
    def to(changes=None, baud=500_000):
        rig = load_rig().updated(changes or {})
        if device == "hex":
            board = emulated(rig)
            return Table(LockstepPort(board, [baud]), rig, board)
        port = SimulatedPort(rig)
        port.machine = SimulatedRig(rig, baud)
        return Table(port, rig, port.machine)

    return to


@pytest.fixture
def table(device, connect, pytestconfig):
    if device != "board":
        yield connect()
        return
    name = pytestconfig.getoption("--rig", None)
    file = pytestconfig.invocation_params.dir / (name or "")
    rig = load_rig(file if file.is_file() else name)
    drive = rig.table
    if drive.travel_steps < 2 * TRAVEL or drive.speed_steps < SPEED or drive.accel_steps < ACCEL:
        pytest.exit(f"This suite needs a table that allows {2 * TRAVEL} steps each way, at {SPEED} steps a tick.")
    port = SerialPort(pytestconfig.getoption("--port"))
    try:
        real = Table(port, rig)
        assert real.status.state == State.UNCONFIGURED, "opening the port did not reset the board"
        yield real
        # Back to where it began, so that test after test does not walk the table to an end.
        real.ask(Command.STOP)
        real.at_rest()
        real.ask(Command.CLEAR)
        real.ask(Command.MOVE, 0)
        real.at_rest()
    finally:
        port.close()
