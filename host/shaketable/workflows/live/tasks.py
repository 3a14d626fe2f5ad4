"""Work on threads of its own, with every answer delivered on one home thread."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from shaketable.core.offload import WorkerPool

Result = TypeVar("Result")
Call = Callable[[], object]
OnError = Callable[[Exception], object]

_log = logging.getLogger(__name__)


class Tasks:
    """Runs work on threads, and delivers each result on the home thread.

    A thread that computes would still hold that one up, through the interpreter's lock. So the functions that are
    marked ``heavy`` go on from these threads to worker processes.

    Args:
        failed: Hears the errors of work that names no handler of its own.
        workers: The worker processes, if they are shared.
        post: Makes the caller's thread the home thread, as a window's is: from any thread, it has that one make a
            call. Without it, the home thread is a new one.
    """

    def __init__(
        self, failed: OnError, workers: WorkerPool | None = None, post: Callable[[Call], object] | None = None
    ) -> None:
        self.failed = failed
        self._began_s: list[float] = []
        self._owns_workers = workers is None
        self._workers = workers or WorkerPool()
        self._threads: list[threading.Thread] = []
        self._counting = threading.Lock()
        self._closed = False
        self._own_home = ThreadPoolExecutor(1)  # which has no thread until it is used
        self._post: Callable[[Call], object] = post or (lambda call: self._own_home.submit(_logging_defects, call))
        self._home = threading.get_ident() if post else self._own_home.submit(threading.get_ident).result()

    @property
    def pending(self) -> int:
        """How many pieces of work have not yet been delivered."""
        return len(self._began_s)

    @property
    def waited_s(self) -> float:
        """For how long the oldest of them has been under way, or 0."""
        return max((time.monotonic() - began_s for began_s in tuple(self._began_s)), default=0.0)

    def post(self, call: Call) -> None:
        """From any thread: have the home thread make a call, after those that wait already."""
        if not self._closed:
            with suppress(RuntimeError):  # the home thread went in the meantime
                self._post(lambda: self._closed or call())

    def at_home(self, call: Call) -> None:
        """`post`; but on the home thread, make the call now."""
        if threading.get_ident() == self._home:
            call()
        else:
            self.post(call)

    def run(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] = lambda result: None,
        failed: OnError | None = None,
        interrupt: threading.Event | None = None,
    ) -> None:
        """Run ``work`` on a thread. Its result goes to ``done``, or its error to ``failed``.

        Setting ``interrupt`` ends its ``heavy`` functions with Stopped.
        """

        began_s = time.monotonic()

        def deliver(answer: Call) -> None:
            with self._counting:
                self._began_s.remove(began_s)
            answer()

        def attempt() -> None:
            try:
                with self._workers.serving(interrupt):
                    answer = partial(done, work())
            except Exception as error:
                answer = partial(failed or self.failed, error)
            self.post(partial(deliver, answer))

        with self._counting:
            self._began_s.append(began_s)
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            self._threads.append(threading.Thread(target=attempt, daemon=True))
            self._threads[-1].start()

    def close(self, patience_s: float = 10.0) -> None:
        """Deliver nothing more, but let files that are being written be finished."""
        self._closed = True
        for thread in self._threads:
            thread.join(patience_s)
        self._own_home.shutdown(wait=False)
        if self._owns_workers:
            self._workers.close()


def _logging_defects(call: Call) -> None:
    """An executor would keep the error to itself."""
    try:
        call()
    except Exception:
        _log.exception("A call on the session's thread met a defect")
