"""Work off the window's thread, with the answer delivered back on it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from shaketable.core.offload import WorkerPool

Result = TypeVar("Result")
Failed = Callable[[Exception], object]


class Tasks(QObject):
    """Runs work on threads, and delivers each result on the window's thread.

    A thread that computes would still hold the window up, through the interpreter's lock. So the
    functions that are marked ``heavy`` go on from these threads to worker processes.

    Attributes:
        failed: Hears the errors of work that names no handler of its own.
        pending: How many pieces of work have not yet been delivered.
    """

    _posted = Signal(object)

    def __init__(self, parent: QObject, failed: Failed, workers: WorkerPool | None = None) -> None:
        super().__init__(parent)
        self._owns_workers = workers is None
        self._workers = workers or WorkerPool()
        self.failed = failed
        self.pending = 0
        self._threads: list[threading.Thread] = []
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: have the window's thread make a call."""
        if not self._closed:
            with suppress(RuntimeError):  # the window went in the meantime
                self._posted.emit(call)

    def run(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] = lambda result: None,
        failed: Failed | None = None,
    ) -> None:
        """Run ``work`` on a thread. Its result goes to ``done``, or its error to ``failed``."""

        def finish(hear: Callable[[Any], object], answer: object) -> None:
            self.pending -= 1
            hear(answer)

        def attempt() -> None:
            hear: Callable[[Any], object]
            answer: object
            try:
                hear = done
                with self._workers.serving():
                    answer = work()
            except Exception as error:
                hear = failed or self.failed
                answer = error
            self.post(lambda: finish(hear, answer))

        self.pending += 1
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=attempt, daemon=True))
        self._threads[-1].start()

    def close(self, patience_s: float = 10.0) -> None:
        """Deliver nothing more, but let files that are being written be finished."""
        self._closed = True
        for thread in self._threads:
            thread.join(patience_s)
        if self._owns_workers:
            self._workers.close()

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()


class LatestTask:
    """For sliders and lists: one piece of work at a time, and of those that wait, only the newest."""

    def __init__(self, tasks: Tasks, done: Callable[[Any], object], failed: Failed | None = None) -> None:
        self._tasks = tasks
        self._done = done
        self._failed = failed or tasks.failed
        self._waiting: Callable[[], object] | None = None
        self.working = False

    def ask(self, work: Callable[[], object]) -> None:
        """Run ``work`` now, or next, in place of any that was waiting."""
        if self.working:
            self._waiting = work
        else:
            self.working = True
            self._tasks.run(work, self._answered, self._refused)

    def _answered(self, answer: object) -> None:
        self._next()
        self._done(answer)

    def _refused(self, error: Exception) -> None:
        self._next()
        if not self.working:
            self._failed(error)

    def _next(self) -> None:
        work = self._waiting
        self._waiting = None
        self.working = False
        if work is not None:
            self.ask(work)
