"""Serves an emulated rig on a pseudo-terminal, never faster than real time."""

import ctypes
import os
import select
import struct
import termios
import threading
import time
import tty
from contextlib import suppress

from emulator.board import EmulatedRig

_SLICE_S = 0.004
_CATCH_UP_S = 0.02  # after a longer delay the clock slips, since racing ahead would look like a silent host
_RATES = {getattr(termios, name): int(name[1:]) for name in dir(termios) if name[0] == "B" and name[1:].isdigit()}
_OPENED = 0x20  # from <sys/inotify.h>
_CLOSED = 0x18


class Terminal:
    """A pty has no DTR line, so its opening stands for the pulse on DTR that resets an Uno."""

    def __init__(self, board: EmulatedRig) -> None:
        self.board = board
        self.stop = threading.Event()
        self.patience_s = float("inf")  # device time waits for a connected host that has been quiet for this long
        self._master, slave = os.openpty()
        tty.setraw(slave)
        self.name = os.ttyname(slave)
        os.close(slave)
        os.set_blocking(self._master, False)
        # A host may close and reopen the port between two looks at it, so the kernel is asked to keep count.
        libc = ctypes.CDLL(None, use_errno=True)
        self._watch = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._watch < 0 or libc.inotify_add_watch(self._watch, os.fsencode(self.name), _OPENED | _CLOSED) < 0:
            raise OSError(ctypes.get_errno(), f"cannot watch {self.name}")
        self._users = 0
        self._heard_s = 0.0

    def serve(self) -> None:
        """Until ``stop`` is set. The port then vanishes, as when the USB cable is pulled."""
        due = time.monotonic()
        try:
            while not self.stop.is_set():
                due = max(due + _SLICE_S, time.monotonic() - _CATCH_UP_S)
                time.sleep(max(0.0, due - time.monotonic()))
                self._listen()
                if not self._users or self.board.now_s - self._heard_s < self.patience_s:
                    self.board.advance(_SLICE_S)
                if (sent := self.board.read()) and self._users:
                    with suppress(OSError):  # a host that does not read loses bytes, as on a real line
                        os.write(self._master, sent)
        finally:
            os.close(self._master)
            os.close(self._watch)

    def _listen(self) -> None:
        poll = select.poll()
        poll.register(self._master, select.POLLIN)
        events = sum(event for _, event in poll.poll(0))
        if events & select.POLLHUP:
            self._users = 0
        with suppress(BlockingIOError):
            for _, mask, _, _ in struct.iter_unpack("iIII", os.read(self._watch, 4096)):
                if mask & _OPENED and not self._users:
                    self.board.reset()
                    self._heard_s = self.board.now_s
                self._users = self._users + 1 if mask & _OPENED else max(0, self._users - 1)
        if events & select.POLLIN:
            with suppress(OSError):
                self.board.write(os.read(self._master, 4096))
                self._heard_s = self.board.now_s
        self.board.world.host_baud = _RATES.get(termios.tcgetattr(self._master)[5]) or 9600
