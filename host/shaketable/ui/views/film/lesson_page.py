"""The page that takes a film, for a lesson in which a camera is the sensor."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QWidget

from shaketable.core.errors import InputError
from shaketable.core.names import MARKS_FILE
from shaketable.film.marks import Marks, write_marks
from shaketable.lessons import Step
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.film.opening import choose_film, how_to_film, mark_film
from shaketable.ui.views.lesson_pages import flowing
from shaketable.ui.widgets.basic import button, card, column, label, row, set_lines
from shaketable.ui.widgets.notices import explain
from shaketable.workflows.live.session import Reply


class FilmPage(QWidget):
    """What to film, and a button for the file."""

    def __init__(self, session: RigSession, leave: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._reply: Reply = lambda files: None
        self.title = label(role="title")
        self.text = label(role="lead")
        self.problem = label(role="error")
        self.go = button("Choose the film…", lambda: choose_film(self, session, self.mark), "primary")
        steps = column(
            self.title, self.text, how_to_film(self, session), self.problem, row(self.go, None), None, gap=14
        )
        steps.setContentsMargins(12, 8, 14, 8)
        page = card((steps, 1), row(None, button("Leave the lesson", leave)))
        self.setLayout(row((None, 1), (page, 5), (None, 1)))

    def ask(self, step: Step, refusal: InputError | None, reply: Reply) -> None:
        """Ask for a step's film and its marks."""
        self._reply = reply
        self.title.setText(f"{step.title}. {flowing(step.by_hand)}".strip())
        self.text.setText(flowing(step.text))
        set_lines(self.problem, "" if refusal is None else explain(refusal).text)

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
