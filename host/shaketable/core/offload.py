"""Long computations in worker processes, out of the way of the window's interpreter lock.

A function marked `heavy` runs in a worker when its caller's thread is `WorkerPool.serving`, and in
place otherwise. So the workflows are the same in a script, a terminal and the window.
"""

import _thread
import functools
import importlib
import os
import queue
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from subprocess import TimeoutExpired
from typing import IO, Any, BinaryIO, ParamSpec, TypeVar, cast

from shaketable.core.errors import ShakeTableError, Stopped
from shaketable.core.processes import pipes_to_parent, received, send, start_child, tell_child

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_WORKERS = 3  # a slider's preview must not wait behind a fit and a report
_CANCEL = "cancel"
_INTERRUPT = "interrupt"
_CANCEL_POLL_S = 0.05
_TIDY_S = 3.0  # for an interrupted worker to remove what it has half written
_pool: ContextVar["WorkerPool | None"] = ContextVar("pool", default=None)
_interrupt: ContextVar[threading.Event | None] = ContextVar("interrupt", default=None)


def heavy(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a module-level function whose work may be done in a worker process.

    Its arguments, result and errors must survive pickling, and it must not use the table. Two
    keyword arguments stay connected to the caller: ``progress``, a callback, and ``cancel``, an
    Event. An error that ``progress`` raises ends the work, in a worker as it does in place.
    """

    @functools.wraps(function)
    def here_or_in_a_worker(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        pool = _pool.get()
        if pool is None:
            return function(*args, **kwargs)
        return cast(Result, pool.call(function, *args, **kwargs))

    return here_or_in_a_worker


class WorkerLost(ShakeTableError):
    """A worker process ended before it had answered."""


@dataclass(frozen=True)
class _Call:
    module: str
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    folder: Path
    reports_progress: bool
    cancellable: bool


@dataclass(frozen=True)
class _Progress:
    args: tuple[Any, ...]


@dataclass(frozen=True)
class _Answer:
    result: Any = None
    error: BaseException | None = None


class WorkerPool:
    """A few worker processes, each started when all the others are busy."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._changed = threading.Condition()
        self._closed = False

    @contextmanager
    def serving(self, interrupt: threading.Event | None = None) -> Iterator[None]:
        """Within this block, this thread's calls of `heavy` functions go to the workers.

        Setting ``interrupt`` ends such a call as Ctrl-C would, and it raises Stopped.
        """
        pool_before, interrupt_before = _pool.set(self), _interrupt.set(interrupt)
        try:
            yield
        finally:
            _pool.reset(pool_before)
            _interrupt.reset(interrupt_before)

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call a module-level function in a worker, and wait for its result."""
        progress = kwargs.pop("progress", None)
        cancel = kwargs.pop("cancel", None)
        call = _Call(
            function.__module__,
            function.__name__,
            args,
            kwargs,
            Path.cwd(),
            reports_progress=progress is not None,
            cancellable=cancel is not None,
        )
        with self._free_worker() as worker:
            answer = worker.answer(call, progress, cancel)
        if answer.error is not None:
            raise answer.error
        return answer.result

    def close(self) -> None:
        """End the workers, whatever they are doing."""
        with self._changed:
            self._closed = True
            for worker in self._workers:
                worker.end()
            self._changed.notify_all()

    @contextmanager
    def _free_worker(self) -> Iterator["_Worker"]:
        with self._changed:
            while (worker := self._find_or_start()) is None:
                self._changed.wait()
            worker.busy = True
        try:
            yield worker
        except BaseException:
            worker.interrupt()  # its answer would be taken for that of the next call
            raise
        finally:
            with self._changed:
                worker.busy = False
                self._changed.notify_all()

    def _find_or_start(self) -> "_Worker | None":
        if self._closed:
            raise WorkerLost("The program is closing.")
        self._workers = [worker for worker in self._workers if worker.alive]
        free = next((worker for worker in self._workers if not worker.busy), None)
        # One that is still loading its libraries will be free sooner than a new one could be.
        all_started = all(worker.started for worker in self._workers)
        if free is None and all_started and len(self._workers) < _MOST_WORKERS:
            free = _Worker()
            self._workers.append(free)
        return free


class _Worker:
    """The parent's hold on one worker process."""

    def __init__(self) -> None:
        self.busy = False
        self.started = False
        self._process = start_child(__name__)
        self._inward = cast(IO[bytes], self._process.stdout)
        self._outward = cast(IO[bytes], self._process.stdin)
        self._replies: queue.SimpleQueue[_Progress | _Answer] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def answer(
        self,
        call: _Call,
        progress: Callable[..., object] | None,
        cancel: threading.Event | None,
    ) -> _Answer:
        interrupt = _interrupt.get()
        self._send(call)
        while True:
            if interrupt is not None and interrupt.is_set():
                raise Stopped("Cancelled.")
            if cancel is not None and cancel.is_set():
                self._send(_CANCEL)
                cancel = None
            try:
                reply = self._replies.get(timeout=_CANCEL_POLL_S if cancel or interrupt else None)
            except queue.Empty:
                continue
            if isinstance(reply, _Answer):
                return reply
            if progress is not None:
                progress(*reply.args)

    def interrupt(self) -> None:
        self._send(_INTERRUPT)
        with suppress(TimeoutExpired):
            self._process.wait(_TIDY_S)
        self.end()

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._outward.close()

    def _send(self, message: _Call | str) -> None:
        tell_child(self._process, message)

    def _read(self) -> None:
        try:
            with self._inward:
                for reply in received(self._inward):
                    self.started = True
                    self._replies.put(reply)
        finally:
            self.end()
            lost = WorkerLost(
                "The calculation ended before it had an answer, perhaps for lack of memory.",
                "Close other programs, and try again.",
            )
            self._replies.put(_Answer(error=lost))


def main() -> None:
    """The worker process: answer calls until the parent goes."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # even if the parent ignores it
    with suppress(KeyboardInterrupt):
        _serve(*pipes_to_parent())
    os._exit(0)


def _serve(inward: BinaryIO, outward: BinaryIO) -> None:
    calls: queue.SimpleQueue[tuple[_Call, threading.Event] | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inward, calls), daemon=True).start()

    for call, cancel in iter(calls.get, None):
        kwargs = dict(call.kwargs)
        if call.reports_progress:
            kwargs["progress"] = lambda *args: send(outward, _Progress(args))
        if call.cancellable:
            kwargs["cancel"] = cancel
        try:
            os.chdir(call.folder)
            function = getattr(importlib.import_module(call.module), call.name)
            send(outward, _Answer(function(*call.args, **kwargs)))
        except Exception as error:
            if not isinstance(error, ShakeTableError):
                error.add_note(traceback.format_exc())  # a traceback does not survive pickling
            send(outward, _Answer(error=error))


def _listen(pipe: BinaryIO, calls: "queue.SimpleQueue[tuple[_Call, threading.Event] | None]") -> None:
    cancel = threading.Event()
    try:
        for message in received(pipe):
            if isinstance(message, _Call):
                cancel = threading.Event()
                calls.put((message, cancel))
            elif message == _INTERRUPT:
                _thread.interrupt_main()
                calls.put(None)  # wakes a worker that had already answered, or that caught the interrupt
            else:
                cancel.set()
    finally:
        os._exit(0)
