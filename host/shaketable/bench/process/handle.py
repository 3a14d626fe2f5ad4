"""The main process's hold on a bench."""

import logging
import queue
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

from shaketable.bench.process.messages import Done, Health, JobEvent, Stop
from shaketable.bench.process.session import Job, Session
from shaketable.bench.process.suspension import pass_on_suspension
from shaketable.core.errors import RigError, Stopped
from shaketable.core.processes import end_child, received, start_child, tell_child
from shaketable.device.link.port import Port

Result = TypeVar("Result")

_WIND_DOWN_S = 10.0


class Bench:
    """Starts a bench and gives it jobs, one ``call`` at a time. ``stop`` and ``send`` may come from any thread.

    With ``in_thread``, the bench is a thread: for a port whose time passes only when it is read, and so cannot starve.
    """

    def __init__(self, in_thread: bool = False, port: Port | None = None) -> None:
        self.health = Health()
        self.has_moved = False
        self._events: queue.SimpleQueue[JobEvent | Done] = queue.SimpleQueue()
        self._lock = threading.RLock()
        self._calling = threading.Lock()
        self._stopped = False
        self._ended = False
        self._process: subprocess.Popen[bytes] | None = None
        self._post: Callable[[object], None]
        if in_thread or port is not None:
            session = Session(self._deliver, port)
            self._post = session.receive
            self._thread = threading.Thread(target=session.serve, daemon=True)
        else:
            self._process = start_child("shaketable.bench.process.child")
            pass_on_suspension(self._process)
            self._post = partial(tell_child, self._process)
            self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    @property
    def stopped(self) -> bool:
        return self._stopped

    def call(self, job: Job[Result], on_event: Callable[[JobEvent], None] = lambda event: None) -> Result:
        """Do a job and wait for it. Ctrl-C, or an error in ``on_event``, stops the table before it is raised."""
        with self._calling:
            try:
                with self._lock:
                    if self._stopped:
                        raise Stopped("Stopped.")
                    self._post(job)
                while not isinstance(event := self._next_event(), Done):
                    on_event(event)
            except Stopped:
                raise
            except BaseException:
                self.send(Stop("interrupted"))
                with suppress(queue.Empty):
                    while not self._ended and not isinstance(self._events.get(timeout=_WIND_DOWN_S), Done):
                        pass
                raise
        self.has_moved |= event.moved
        if event.error is not None:
            raise event.error
        return cast(Result, event.result)

    def send(self, message: object) -> None:
        """Reach the job that is running."""
        with self._lock:
            self._post(message)

    def stop(self) -> None:
        """Stop the table, and refuse every job until ``resume``: the next shake of a series must not slip through."""
        with self._lock:
            self._stopped = True
            self._post(Stop())

    def resume(self) -> None:
        """Accept jobs again after ``stop``."""
        self._stopped = False

    def close(self) -> None:
        """Stop the table, close its port and end the bench."""
        self.send(None)
        self._thread.join(_WIND_DOWN_S)
        self._end()
        if self._process is not None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1.0)
            end_child(self._process)

    def _next_event(self) -> JobEvent | Done:
        while True:
            try:
                return self._events.get(timeout=0.1)  # on Windows a wait without end does not see Ctrl-C
            except queue.Empty:
                if self._ended:
                    lost = "The process that runs the table has ended. The table stops by itself within a second."
                    return Done(error=RigError(lost, "Connect again."))

    def _deliver(self, event: JobEvent | Done | Health | logging.LogRecord) -> None:
        if isinstance(event, Health):
            self.health = event
        elif isinstance(event, logging.LogRecord):
            logger = logging.getLogger(event.name)
            if logger.isEnabledFor(event.levelno):
                logger.handle(event)
        else:
            self._events.put(event)

    def _end(self) -> None:
        self._ended = True
        self.health = Health()

    def _read(self) -> None:
        assert self._process is not None and self._process.stdout is not None
        try:
            for event in received(self._process.stdout):
                self._deliver(event)
        finally:
            self._end()
