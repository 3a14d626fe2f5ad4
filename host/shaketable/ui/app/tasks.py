"""Work for sliders and lists, which ask faster than it can be done."""

from collections.abc import Callable
from typing import Any

from shaketable.workflows.live.tasks import OnError, Tasks


class LatestTask:
    """One piece of work at a time, and of those that wait, only the newest."""

    def __init__(self, tasks: Tasks, done: Callable[[Any], object], failed: OnError | None = None) -> None:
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
