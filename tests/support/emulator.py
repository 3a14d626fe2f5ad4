"""The real hex for tests: in lockstep as a Port, or behind a pty. Importing this needs no toolchain."""

import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from shaketable.device.wire.codes import BAUD_RATES
from shaketable.rig import Rig, load_rig

FIRMWARE = Path(__file__).resolve().parents[2] / "firmware"
sys.path.append(str(FIRMWARE))


@contextmanager
def _skipping_without_tools():
    if sys.platform != "linux":
        pytest.skip("the emulator runs on Linux only")
    from emulator.build import MissingToolError

    try:
        yield
    except MissingToolError as error:
        pytest.skip(error.problem)


def built(name):
    """The path of a file in firmware/build, made if need be."""
    with _skipping_without_tools():
        from emulator import build

        return build.built(name)


def emulated(rig=None, **options):
    """An ``emulator.board.EmulatedRig`` for a Rig, a rig's name or a file."""
    with _skipping_without_tools():
        from emulator.board import EmulatedRig

        return EmulatedRig(rig if isinstance(rig, Rig) else load_rig(rig), **options)


class LockstepPort:
    """Device time passes only in ``read``, so a test does the same however busy the machine is."""

    name = "the emulator"

    def __init__(self, board, bauds=BAUD_RATES, read_s=0.005):
        self.board, self._bauds, self._read_s = board, list(bauds), read_s
        self.next_baud()
        board.reset()

    def write(self, data):
        self.board.write(data)

    def read(self):
        self.board.advance(self._read_s)
        return self.board.read()

    def now(self):
        return self.board.now_s

    def next_baud(self):
        if not self._bauds:
            return False
        self.board.world.host_baud = self._bauds.pop(0)
        return True

    def close(self):
        pass


@contextmanager
def on_pty(board, patience_s=0.2):
    """Serve the board from a thread, and give its Terminal, whose ``name`` is the port.

    Device time waits for a host that a busy machine has held up for ``patience_s``. Set the Terminal's ``patience_s``
    to infinity when silence is the point. Touch the board only through ``board.at`` and ``board.on_run`` meanwhile.
    """
    from emulator.terminal import Terminal

    terminal = Terminal(board)
    terminal.patience_s = patience_s
    thread = threading.Thread(target=terminal.serve, daemon=True)
    thread.start()
    try:
        yield terminal
    finally:
        terminal.stop.set()
        thread.join()
