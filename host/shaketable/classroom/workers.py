"""Worker processes that are ended when they take too long, or too much memory."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import psutil

from shaketable.classroom import reading
from shaketable.classroom.limits import Limits, megabytes
from shaketable.core.errors import InputError
from shaketable.core.offload import WorkerPool

Result = TypeVar("Result")

_LOOK_EVERY_S = 0.05  # Windows has no rlimit, so memory is watched from outside, on every system alike
_SHORTER = "Send a shorter recording: twenty seconds are enough."


class CappedWorkers:
    """So many workers, which serve their callers in turn. Each starts when it is first needed."""

    def __init__(self, count: int, limits: Limits) -> None:
        self._limits = limits
        self._pools = {WorkerPool() for _ in range(count)}  # one caller at a time keeps a pool to one process
        self._free: asyncio.LifoQueue[WorkerPool] = asyncio.LifoQueue()  # the last used has its libraries loaded
        for pool in self._pools:
            self._free.put_nowait(pool)

    async def call(self, function: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
        """Call a module-level function in a worker. Past a limit, it raises InputError."""
        pool = await self._free.get()
        work = None
        try:
            process = psutil.Process(await asyncio.to_thread(pool.call, reading.begin))
            work = asyncio.create_task(asyncio.to_thread(pool.call, function, *args, **kwargs))
            await self._watch(work, process)
            return cast(Result, work.result())
        finally:
            if work is None or not work.done():
                pool = self._replaced(pool)
                if work is not None:
                    work.cancel()
            self._free.put_nowait(pool)

    def close(self) -> None:
        """End the workers, whatever they are doing."""
        for pool in self._pools:
            pool.close()

    async def _watch(self, work: "asyncio.Task[Any]", process: psutil.Process) -> None:
        limits = self._limits
        deadline_s = time.monotonic() + limits.reading_s
        while not work.done():
            if time.monotonic() > deadline_s:
                raise InputError(f"reading it took longer than the limit of {limits.reading_s:g} s.", _SHORTER)
            with suppress(psutil.NoSuchProcess):  # the pool reports that
                if process.memory_info().rss > limits.reading_bytes:
                    most = megabytes(limits.reading_bytes)
                    raise InputError(f"reading it took more than the limit of {most} of memory.", _SHORTER)
            await asyncio.wait([work], timeout=_LOOK_EVERY_S)

    def _replaced(self, pool: WorkerPool) -> WorkerPool:
        pool.close()
        self._pools.remove(pool)
        self._pools.add(fresh := WorkerPool())
        return fresh
