"""Long work that does not use the table: a notice says how far it has got, and its button cancels it."""

from collections.abc import Callable
from functools import partial
from threading import Event
from typing import TypeVar

from shaketable.core.errors import Stopped
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.notices import Notice

Result = TypeVar("Result")


class Wait:
    """One piece of such work at a time."""

    def __init__(self, session: RigSession) -> None:
        self._session = session
        self._cancel = Event()
        self._words = self._said = ""
        self._notice: Notice | None = None

    def run(self, words: str, work: Callable[[], Result], done: Callable[[Result], object]) -> None:
        """Say ``words`` until ``work`` has ended, and give its result to ``done``."""
        session = self._session

        def succeeded(result: Result) -> None:
            try:
                done(result)  # first, so that its notice takes this one's room and the window is laid out only once
            finally:
                self._show(None)

        def failed(error: Exception) -> None:
            self._show(None)
            if not isinstance(error, Stopped):
                session.notify_error(error)

        self._cancel = Event()
        self._words = words
        self._show(f"{words}…")
        session.tasks.run(work, succeeded, failed, self._cancel)

    def report(self, stage: str, fraction: float) -> None:
        """The ``progress`` for the work's thread. It ends work that has been cancelled."""
        if self._cancel.is_set():
            raise Stopped("Cancelled.")
        said = f"{self._words}… {stage}: {fraction:.0%}"
        if said != self._said:
            self._said = said
            self._session.tasks.post(partial(self._show, said))

    def _show(self, text: str | None) -> None:
        old = self._notice
        self._notice = None if text is None else Notice(text, refuse=self._cancel.set)
        self._session.replace_wait(old, self._notice)
