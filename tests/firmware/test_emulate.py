"""firmware/emulate as a user runs it."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from shaketable.device.link.device import Device
from shaketable.device.link.serial_port import SerialPort
from shaketable.device.wire.codes import Command, State
from shaketable.rig import load_rig, save_rig
from shaketable.runs import open_run
from support.conformance import GENTLE
from support.emulator import FIRMWARE, built
from support.firmware import DM542_S
from support.rigs import as_built

EMULATE = [sys.executable, FIRMWARE / "emulate"]


@pytest.fixture(autouse=True)
def _tools():
    built("libemulator.so")


@contextmanager
def emulate(*arguments):
    with subprocess.Popen([*EMULATE, "--patient", *arguments], stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
    assert process.returncode == 0


def edges(vcd):
    """The times in seconds of each kind of change: "1s" is STEP rising, "0d" is DIR falling."""
    times, now = {}, 0
    for line in vcd.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            now = int(line[1:]) / 1e9
        elif now:
            times.setdefault(line, []).append(now)
    return {change: np.array(when) for change, when in times.items()}


def test_el_centro(cli, data):
    save_rig(as_built(load_rig()), "as-built.toml")
    with emulate("--trace", "pins.vcd") as port:
        record = data / "text" / "elcentro_chopra.csv"
        result = cli("run", record, "--fit", "--rig", "as-built.toml", "--port", port, "--out", "run", "--json")
    assert result.status == 0, result.err
    told = result.json
    assert (told["source"], told["outcome"], told["samples_lost"]) == ("emulated", "completed", 0)
    assert len(told["storeys"]) == 3 and all(storey["nrmse"] <= 0.15 for storey in told["storeys"])

    pins = edges(Path("pins.vcd"))
    rises, falls, turns = pins["1s"], pins["0s"], np.sort(np.r_[pins["0d"], pins["1d"]])
    signs = np.where(np.searchsorted(turns, rises) % 2, 1, -1)
    wanted = np.diff(open_run("run").motion["steps"], prepend=0)
    of_the_run = np.repeat(np.sign(wanted), np.abs(wanted))
    assert signs[-len(of_the_run) :].tolist() == of_the_run.tolist() and of_the_run.sum() == 0
    assert rises[-len(of_the_run)] - rises[-len(of_the_run) - 1] > 1  # those before it are homing's
    assert (falls - rises).min() >= DM542_S["high"] and (rises[1:] - falls[:-1]).min() >= DM542_S["low"]
    assert (rises[np.searchsorted(rises, turns)] - turns).min() >= DM542_S["direction_setup"]


def test_opening_the_port_resets_the_board_and_its_clock_never_runs_ahead():
    with emulate("--bootloader", "none") as name:
        for baud in (500_000, 115_200):
            began = time.monotonic()
            port = SerialPort(name, [baud])
            device = Device(port)
            device.handshake()
            assert device.status.state == State.UNCONFIGURED
            device.request(Command.SET_DRIVE, *GENTLE)
            while device.status.tick < 200:
                device.poll()
            assert device.status.state == State.LOST
            assert device.status.tick / 200 <= time.monotonic() - began + 0.025  # it may catch up 20 ms
            port.close()


def test_the_conformance_suite_runs_on_a_port():
    suite = FIRMWARE.parent / "tests" / "conformance" / "test_runs.py"
    with emulate() as port:
        command = [sys.executable, "-m", "pytest", suite, "--port", port, "-k", "board and speed_left"]
        bare = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # Qt and the rest take seconds to load
        done = subprocess.run([*command, "-qp", "no:cacheprovider"], capture_output=True, encoding="utf-8", env=bare)
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout


@pytest.mark.parametrize(("option", "words"), [("--rig", "nowhere"), ("--hex", "Intel hex")])
def test_a_bad_option_is_explained(option, words):
    done = subprocess.run([*EMULATE, option, "nowhere"], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr and "Traceback" not in done.stderr
