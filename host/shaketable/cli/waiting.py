"""The line on a terminal's standard error that says what is being waited for."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from shaketable.cli.terminal import is_terminal

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

DELAY_S = 0.5


@dataclass
class Wait:
    """What is being done. A fraction of 0 is drawn as not known."""

    stage: str
    fraction: float = 0.0
    began_s: float = field(default_factory=time.monotonic)


class WaitingLine:
    """Draws the innermost wait, once nothing has been printed or asked for `DELAY_S`. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._waits: list[Wait] = []
        self._asides = 0
        self._timer: threading.Timer | None = None
        self._live: Live | None = None

    @contextmanager
    def waiting(self, stage: str) -> Iterator[Wait]:
        """For the length of the block the line shows this wait, which the caller keeps up to date."""
        wait = Wait(stage)
        try:
            with self._lock:
                self._waits = [*self._waits, wait]
                self._show_soon()
            yield wait
        finally:
            with self._lock:
                self._waits = [other for other in self._waits if other is not wait]
                if not self._waits:
                    self._hide()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Keep the line away while something is printed or typed."""
        try:
            with self._lock:
                self._asides += 1
                self._hide()
            yield
        finally:
            with self._lock:
                self._asides -= 1
                self._show_soon()

    def _show_soon(self) -> None:
        if self._waits and not self._asides and self._timer is None and is_terminal(sys.stderr):
            self._timer = threading.Timer(DELAY_S, self._show)
            self._timer.daemon = True
            self._timer.start()

    def _show(self) -> None:
        with self._lock:
            if self._timer is not threading.current_thread():  # hidden while this waited for the lock
                return
            from rich.console import Console
            from rich.live import Live

            self._live = Live(
                console=Console(stderr=True),
                get_renderable=self._drawn,
                refresh_per_second=4,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start(refresh=True)

    def _hide(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self._live is not None:
            self._live.stop()
        self._timer = self._live = None

    def _drawn(self) -> "Table":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        line = Table.grid(padding=(0, 1))
        for wait in self._waits[-1:]:
            share = f"{wait.fraction:4.0%}  " if wait.fraction else ""
            line.add_row(
                Text(wait.stage),
                ProgressBar(total=1.0, completed=wait.fraction, pulse=not wait.fraction, width=24),
                Text(f"{share}{time.monotonic() - wait.began_s:.0f} s  (Ctrl-C stops)"),
            )
        return line


LINE = WaitingLine()
