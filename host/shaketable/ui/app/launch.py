"""Starting the program's one window, and running it until it closes."""

import gc
import itertools
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from shaketable.core.defects import alert_without_console
from shaketable.ui.app.equipment import UNASKED
from shaketable.ui.app.settings import Settings

INTERRUPTED = 130


def application() -> QApplication:
    """The Qt application, started if need be. If Qt cannot start, the program exits with a message."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    said: list[str] = []

    def hear(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts when this returns
            cure = "Check that this is a desktop session, or use `shaketable run` in this terminal."
            print(f"Error: the window cannot open: {said[0].strip()}\n{cure}", file=sys.stderr, flush=True)
            alert_without_console(f"The window cannot open: {said[0].strip()}")
            os._exit(2)

    qInstallMessageHandler(hear)
    made = QApplication(["shaketable"])
    qInstallMessageHandler(None)
    made.setStyle("Fusion")
    return made


@contextmanager
def responsive() -> Iterator[None]:
    """Settings of the interpreter that a window with worker threads needs."""
    # Each call into Qt gives up the interpreter, and by default waits 5 ms to get it back from a busy worker.
    interval_s = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    # Qt's objects must be destroyed on its own thread, so garbage is collected only from there.
    gc.disable()
    gc.freeze()
    collector = QTimer(interval=250)
    ticks = itertools.count(1)
    collector.timeout.connect(lambda: gc.collect(1 if next(ticks) % 240 else 2))
    collector.start()  # it also lets Python see Ctrl-C
    try:
        yield
    finally:
        collector.stop()
        gc.unfreeze()
        gc.enable()
        sys.setswitchinterval(interval_s)


def open_window(run: Path | None = None, rig: str | None = None, port: str | None = None) -> int:
    """Show the window until it is closed.

    Args:
        run: A run's folder, rig file or record to open.
        rig: A shipped rig's name or a rig file. None takes the last one used.
        port: The board's port. None takes the simulated table.

    Returns:
        The exit status.
    """
    qt = application()
    from shaketable.bench.process.suspension import pass_on_suspension
    from shaketable.ui.app.window import USUAL_SIZE, MainWindow

    pass_on_suspension()
    with responsive():
        window = MainWindow(Settings(), rig, port)
        if run is not None:
            window.open_path(run)
        elif rig is None and port is None and window.session.equipment is UNASKED:
            window.ask_for_equipment()
        status = 0

        def interrupted(*_: object) -> None:
            nonlocal status
            status = INTERRUPTED
            window.close()
            qt.quit()

        hook = sys.excepthook
        sys.excepthook = lambda kind, error, trace: window.defect(error)
        handler = signal.signal(signal.SIGINT, interrupted)
        try:
            window.resize(window.screen().availableSize())
            window.prepare_views()
            window.resize((window.size() * 0.94).boundedTo(USUAL_SIZE))  # with room for its frame, once not maximised
            window.showMaximized()
            qt.exec()
        finally:
            window.close()
            sys.excepthook = hook
            signal.signal(signal.SIGINT, handler)
    return status
