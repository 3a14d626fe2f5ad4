"""The page that takes a film, for a lesson in which a camera is the sensor."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from shaketable.core.names import MARKS_FILE
from shaketable.film.marks import Marks, write_marks
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.film.opening import choose_film, how_to_film, mark_film
from shaketable.ui.views.lesson_files import FilesPage
from shaketable.ui.widgets.basic import button


class FilmPage(FilesPage):
    """What to film, and a button for the file."""

    def __init__(self, session: RigSession, leave: Callable[[], object]) -> None:
        super().__init__(session)
        self.go = button("Choose the film…", lambda: choose_film(self, session, self.mark), "primary")
        self._lay_out(self.text, how_to_film(self, session), go=self.go, leave=leave)

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory()

    def mark(self, film: Path) -> None:
        """Have a film marked, and answer with it."""
        reply = self._reply

        def marked(marks: Marks) -> None:
            if reply is not self._reply or not self._session.waiting:  # the lesson was left meanwhile
                return
            file = Path(self._scratch.name, MARKS_FILE)
            write_marks(marks, file, overwrite=True)
            reply([film, file])

        mark_film(self, self._session, film, marked)
