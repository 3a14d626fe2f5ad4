"""Doing to a process what a user or a busy machine does, on any system."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

WINDOWS = sys.platform == "win32"

# Windows sends Ctrl-C to every process of a console, so a process that is to get one needs a console of its own.
INTERRUPTIBLE = {"creationflags": subprocess.CREATE_NEW_CONSOLE} if WINDOWS else {}
_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def press_ctrl_c(process):
    """For a process that was started with ``INTERRUPTIBLE``."""
    if WINDOWS:
        subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)


@contextmanager
def frozen(process):
    if WINDOWS:
        handle = ctypes.c_void_p(process._handle)
        assert ctypes.windll.ntdll.NtSuspendProcess(handle) == 0
        yield
        assert ctypes.windll.ntdll.NtResumeProcess(handle) == 0
    else:
        os.kill(process.pid, signal.SIGSTOP)
        yield
        os.kill(process.pid, signal.SIGCONT)
