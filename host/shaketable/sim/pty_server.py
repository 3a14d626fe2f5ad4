"""Serves the simulated rig on a pseudo-terminal, in real time. Linux and macOS only."""

import errno
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.terms import PORT
from shaketable.core.units import TICK_HZ
from shaketable.rig import Rig
from shaketable.sim.machine import SimulatedRig

_CATCH_UP_S = 0.05  # after a longer pause the clock slips, since racing ahead would look like a silent host


class _Pty:
    def __init__(self) -> None:
        if sys.platform == "win32":
            raise InputError(
                "Windows has no pseudo-terminals.", Message("Leave out ", PORT, ": the same simulated rig then runs.")
            )
        import tty

        self._master, slave = os.openpty()
        tty.setraw(slave)
        self.name = os.ttyname(slave)
        os.close(slave)  # so that reads tell whether a host has the port open
        os.set_blocking(self._master, False)

    def read(self) -> bytes | None:
        """None while no host has the port open: Linux then raises EIO, and macOS reads nothing."""
        try:
            return os.read(self._master, 4096) or None
        except OSError as error:
            return b"" if error.errno == errno.EAGAIN else None

    def write(self, data: bytes) -> None:
        with suppress(OSError):  # a host that does not read loses bytes, as on a real line
            os.write(self._master, data)


def serve(rig: Rig, announce: Callable[[str, str | None], None], hand: bool = False) -> None:
    """Run until interrupted. ``announce`` is given the firmware's port, and the sketch's if the rig has one."""
    machine = SimulatedRig(rig)
    line = _Pty()
    text_line = None if machine.sketch is None else _Pty()
    announce(line.name, None if text_line is None else text_line.name)
    if hand:
        machine.push_by_hand(0)
    connected = False
    due = time.monotonic()
    while True:
        data = line.read()
        if data and not connected:
            machine.reset()
            if hand:
                machine.push_by_hand(machine.ticks)
        connected = data is not None and (connected or bool(data))
        machine.write(data or b"")
        machine.advance()
        if (sent := machine.read()) and connected:
            line.write(sent)
        if text_line and machine.sketch and (printed := machine.sketch.read()) and text_line.read() is not None:
            text_line.write(printed)
        due = max(due + 1 / TICK_HZ, time.monotonic() - _CATCH_UP_S)
        time.sleep(max(0.0, due - time.monotonic()))
