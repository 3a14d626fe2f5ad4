"""What the pages that ask for a lesson step's files have in common."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QWidget

from shaketable.core.errors import InputError
from shaketable.lessons import Step
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.lesson_pages import flowing
from shaketable.ui.widgets.basic import Item, button, card, column, label, row, set_lines
from shaketable.ui.widgets.notices import explain
from shaketable.workflows.live.session import Reply


class FilesPage(QWidget):
    """A step's title and text, why its last files were refused, and a way out."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._reply: Reply = lambda files: None
        self.title = label(role="title")
        self.text = label(role="lead")
        self.problem = label(role="error")

    def _lay_out(self, *instructions: Item, go: QPushButton, leave: Callable[[], object]) -> None:
        steps = column(self.title, *instructions, self.problem, row(go, None), None, gap=14)
        steps.setContentsMargins(12, 8, 14, 8)
        page = card((steps, 1), row(None, button("Leave the lesson", leave)))
        self.setLayout(row((None, 1), (page, 5), (None, 1)))

    def ask(self, step: Step, refusal: InputError | None, reply: Reply) -> None:
        """Ask for a step's files, which go to ``reply``."""
        self._reply = reply
        self.title.setText(f"{step.title}. {flowing(step.by_hand)}".strip())
        self.text.setText(flowing(step.text))
        set_lines(self.problem, "" if refusal is None else explain(refusal).text)
