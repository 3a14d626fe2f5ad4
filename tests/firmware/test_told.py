"""Each fault through the command line and the hex: what the pins did, in device time, and what the user is told."""

import math
import os
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from shaketable.bench.process import session
from shaketable.core.errors import RigError
from shaketable.device.link.controller import Controller
from shaketable.device.wire.codes import Command, StatusFlag
from shaketable.device.wire.framing import Deframer
from shaketable.rig import load_rig, save_rig
from shaketable.rig.simulated import InjectedFault
from shaketable.runs import open_run
from shaketable.workflows import connection
from support.emulator import LockstepPort, emulated, on_pty
from support.firmware import too_short_for_a_dm542
from support.overtravel import after_the_trial

pytestmark = pytest.mark.slow

# 8 mm at 2 Hz: up to 40 steps a tick, which takes two ticks to brake.
SHAKE = ["run", "sine", "--frequency", "2", "--pga", "0.13", "--duration", "4"]
SHAKE += ["--centred", "--rig", "rig.toml", "--out", "run"]
FAULT_S = 2.5  # into the run, when the table is at its fastest


@pytest.fixture
def board(request):
    """Without switches unless asked for, since homing takes as long as the run."""
    rig = load_rig().updated({"table": {"stroke_mm": 12, "switches": getattr(request, "param", False)}})
    save_rig(rig, "rig.toml")
    return emulated(rig, trace=True)


@pytest.fixture
def shake(cli, board, monkeypatch):
    """Runs the command with its port swapped for the emulator in lockstep."""
    real = connection.Connection.__init__

    def call(*faults):
        board.faults = [InjectedFault(**{"at_s": FAULT_S, **fault}) for fault in faults]
        port = LockstepPort(board)
        monkeypatch.setattr(
            connection.Connection, "__init__", lambda self, rig, **options: real(self, rig, **options | {"port": port})
        )
        result = cli(*SHAKE, "--port", "emulator", "--json")
        board.advance(1)  # in which nothing may resume
        return result

    return call


def speeds(board):
    """Steps in each tick of the run, counted at the pins."""
    trace, steps = board.trace, open_run("run").motion["steps"]
    first = np.flatnonzero(steps)[0]
    assert abs(steps[first]) == 1  # so it comes in the middle of its tick
    start_s = trace.step_times_s[trace.step_times_s > board.run_start_s][0] - (first + 0.5) / 200
    return np.diff(trace.position(np.arange(start_s + 20e-6, board.now_s, 1 / 200)))


def assert_stopped(board, within_s, after_s=0.0, held=True, braked=True):
    """The pins played the motion up to the fault, then only slowed down, and never moved again."""
    played, wanted = speeds(board), np.diff(open_run("run").motion["steps"], prepend=0)
    last = np.flatnonzero(played)[-1]
    assert after_s <= (last + 1) / 200 - FAULT_S + 0.01 <= within_s + 0.01
    assert played[: last - 2].tolist() == wanted[: last - 2].tolist()
    if braked:
        assert np.abs(np.diff(played)).max() <= board.rig.table.accel_steps
    assert board.trace.enabled(board.now_s) == held
    assert not too_short_for_a_dm542(board.trace)


def assert_kept(outcome, at_least_s=FAULT_S - 0.1):
    run = open_run("run")
    assert (run.outcome, run.source) == (outcome, "emulated")
    known = round(at_least_s * 200)
    assert run.position_steps[1:known].tolist() == run.motion["steps"][: known - 1].tolist()
    assert np.abs(run.acceleration_m_s2[:known, 0] - run.acceleration_m_s2[:100, 0].mean()).max() > 1


def assert_told(result, *words):
    assert result.status == 3 and result.json["outcome"] == "fault"
    assert all(word in result.err for word in words), result.err
    assert_kept("fault")


def assert_exact(board, result):
    assert result.status == 0 and result.json["outcome"] == "completed", result.err
    played, wanted = speeds(board), np.diff(open_run("run").motion["steps"], prepend=0)
    assert played[: len(wanted)].tolist() == wanted.tolist() and not played[len(wanted) :].any()


@pytest.mark.parametrize(("kind", "share"), [("corrupt-bytes", 0.01), ("drop-bytes", 0.01), ("corrupt-bytes", 0.1)])
def test_damaged_frames_leave_the_motion_exact(shake, board, kind, share):
    result = shake({"kind": kind, "at_s": 0, "share": share})
    assert_exact(board, result)
    assert 0.3 * share < result.json["samples_lost"] / result.json["samples"] < 3 * share


def test_the_tick_wraps_in_mid_run(shake, board, monkeypatch):
    class NearTheEnd(Controller):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.first_tick = 65536 - 800

    ticks, deframer, read = [], Deframer(), board.read

    def overhear():
        data = read()
        ticks.extend(int.from_bytes(p[1:3], "little") for p in deframer.feed(data) if p[0] == 0x84 and p[5])
        return data

    monkeypatch.setattr(session, "Controller", NearTheEnd)
    monkeypatch.setattr(board, "read", overhear)
    result = shake()
    assert 200 < ticks.index(0) < result.json["samples"] - 200
    assert_exact(board, result)
    assert result.json["samples_lost"] == 0
    assert_kept("completed", at_least_s=6)


def test_a_starved_queue(shake, board, monkeypatch):
    write = board.write

    def without_setpoints(data):
        starving = board.now_s - board.run_start_s > FAULT_S - 1.25
        if not (starving and data[1] == Command.SETPOINTS):
            write(data)

    monkeypatch.setattr(board, "write", without_setpoints)
    assert_told(shake(), "ran out of setpoints")
    assert_stopped(board, within_s=0.05, after_s=-0.1)


@pytest.mark.parametrize("board", [True], indirect=True)
def test_a_limit_switch(shake, board):
    assert_told(shake({"kind": "limit-switch"}), "high limit switch", "position is lost")
    assert_stopped(board, within_s=0.02, held=False)


def test_the_stop_button(shake, board):
    assert_told(shake({"kind": "stop-button"}), "emergency stop", "position is lost")
    assert_stopped(board, within_s=0.02, held=False)


def test_an_unplugged_sensor(shake, board):
    assert_told(shake({"kind": "dead-sensor", "level": "floor2"}), "floor2", "stopped answering")
    assert_stopped(board, within_s=0.03)


def test_a_stuck_bus(shake, board):
    assert_told(shake({"kind": "stuck-bus", "level": "floor1"}), "I2C bus", "floor1")
    assert_stopped(board, within_s=0.03)


def test_a_board_reset(shake, board):
    assert_told(shake({"kind": "board-reset", "for_s": 0.5}), "board was reset", "position is lost")
    assert_stopped(board, within_s=0.01, held=False, braked=False)


def test_a_hung_firmware(shake, board):
    board.on_run = lambda: board.at(board.now_s + FAULT_S, partial(board.chip.hang, interrupts_on=True))
    assert_told(shake(), "watchdog", "position is lost")
    assert_stopped(board, within_s=0.07, held=False)


def test_a_link_that_goes_dead(shake, board):
    assert_told(shake({"kind": "cut-link"}), "link", "cable")
    assert_stopped(board, within_s=0.52, after_s=0.39)


@pytest.mark.parametrize("board", [True], indirect=True)
@pytest.mark.parametrize(
    ("pressed", "words", "turns_back"),
    [
        (0, "found no limit switch", False),
        (StatusFlag.LOW_SWITCH, "found no limit switch", True),
        (StatusFlag.HIGH_SWITCH, "wrong limit switch", False),
        (StatusFlag.STOP_PRESSED, "emergency stop", False),
    ],
)
def test_homing_once_the_belt_has_come_off(board, pressed, words, turns_back):
    world = board.world
    with after_the_trial(), connection.Connection(board.rig, LockstepPort(board)) as table:
        world.stalled = True
        board.at(board.now_s + 0.5, lambda: setattr(world, "forced_inputs", pressed))
        board.at(board.now_s + 0.55, lambda: setattr(world, "forced_inputs", 0))
        with pytest.raises(RigError, match=words):
            table.home()
    board.advance(0.1)
    assert (board.trace.step_signs[0], board.trace.step_signs[-1]) == (-1, 1 if turns_back else -1)
    assert not board.trace.enabled(board.now_s)


def test_a_pulled_cable(cli, board):
    """The port vanishes. A board with its own supply runs on, and has to stop by itself."""
    with on_pty(board) as terminal:
        board.on_run = lambda: board.at(board.now_s + FAULT_S, terminal.stop.set)
        result = cli(*SHAKE, "--port", terminal.name, "--json")
    board.advance(1)
    assert result.status == 3 and "cable" in result.err, result.err
    assert_kept("fault", at_least_s=FAULT_S - 0.25)
    assert_stopped(board, within_s=0.52, after_s=0.29)


@pytest.mark.parametrize("whole_program", [True, False])
def test_a_killed_host(cli, board, whole_program):
    """With the bench process dead too, the firmware stops the table. If the bench survives, it does so sooner."""
    stopped = threading.Event()
    with on_pty(board) as terminal:
        command = [sys.executable, "-m", "shaketable", *SHAKE, "--port", terminal.name]
        host = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        def kill():
            children = Path(f"/proc/{host.pid}/task").glob("*/children")
            benches = [int(pid) for file in children for pid in file.read_bytes().split()]
            for pid in [*benches * whole_program, host.pid]:
                os.kill(pid, signal.SIGKILL)
            host.wait()
            terminal.patience_s = math.inf if whole_program else terminal.patience_s
            board.at(board.now_s + 1, stopped.set)

        board.on_run = lambda: board.at(board.now_s + FAULT_S, kill)
        try:
            while not stopped.wait(0.1):
                assert host.poll() in (None, -signal.SIGKILL)
        finally:
            host.kill()
            host.wait()
    assert_stopped(board, within_s=0.52, after_s=0.29 if whole_program else -0.01)
    assert_kept("interrupted", at_least_s=FAULT_S - 0.25)
    assert cli("compare", "run", "--json").json["outcome"] == "interrupted"
