"""Ctrl-Z stops the table.

It suspends only the main process. The bench stands apart from the terminal, and would shake on with Ctrl-C dead. So the
main process passes the signal on first. Windows has no such signal.
"""

import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable

_benches: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()


def pass_on_suspension(bench: "subprocess.Popen[bytes] | None" = None) -> None:
    """In the main process: from now on, tell this bench and all others before being suspended.

    Only the main thread may handle signals, so a program that connects from another calls this first with no bench.
    A handler of the program's own is left alone.
    """
    if sys.platform == "win32":
        return
    if bench is not None:
        _benches.add(bench)
    on_main_thread = threading.current_thread() is threading.main_thread()
    if on_main_thread and signal.getsignal(signal.SIGTSTP) == signal.SIG_DFL:
        signal.signal(signal.SIGTSTP, _suspend)


def on_suspension(stop: Callable[[], None]) -> Callable[[], bool]:
    """In the bench: call ``stop`` when the main process is suspended. Returns a test of whether it still is."""
    suspended = False

    def note(number: int, frame: object) -> None:
        nonlocal suspended
        suspended = number != signal.SIGCONT
        if suspended:
            stop()

    if sys.platform != "win32":
        signal.signal(signal.SIGTSTP, note)
        signal.signal(signal.SIGCONT, note)
    return lambda: suspended


def _suspend(number: int, frame: object) -> None:
    # A signal, and not a message: the handler may have interrupted a write to the pipe.
    for bench in list(_benches):
        bench.send_signal(number)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.signal(number, _suspend)
    for bench in list(_benches):
        bench.send_signal(signal.SIGCONT)
