"""The page that takes the files of two phones, for a lesson that is pushed by hand."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from shaketable.core.errors import InputError
from shaketable.lessons import Step
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.lesson_pages import flowing
from shaketable.ui.widgets.basic import button, card, column, label, numbered, row, set_lines
from shaketable.ui.widgets.dialogs import open_files
from shaketable.ui.widgets.notices import explain
from shaketable.workflows.live.session import Reply

_PHONES = ("table", "roof")


class LogsPage(QWidget):
    """What to do with the phones, and a button for each one's file."""

    def __init__(self, session: RigSession, leave: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._reply: Reply = lambda logs: None
        self._files: dict[str, Path] = {}
        self._names = {phone: label() for phone in _PHONES}
        self.title = label(role="title")
        self.text = label(role="lead")
        self.problem = label(role="error")
        self.go = button("Read them", lambda: self._reply([self._files[phone] for phone in _PHONES]), "primary")
        choosers = [
            row(button(f"The {phone}'s file…", partial(self._ask_for, phone)), (self._names[phone], 1))
            for phone in _PHONES
        ]
        steps = column(
            self.title,
            numbered("1", label("Start both phones recording, and wait a few seconds.", "lead")),
            numbered("2", self.text),
            numbered(
                "3", label("Stop both, export each as CSV or Excel, and bring the files here.", "lead"), *choosers
            ),
            self.problem,
            row(self.go, None),
            None,
            gap=14,
        )
        steps.setContentsMargins(12, 8, 14, 8)
        page = card((steps, 1), row(None, button("Leave the lesson", leave)))
        self.setLayout(row((None, 1), (page, 5), (None, 1)))

    def ask(self, step: Step, refusal: InputError | None, reply: Reply) -> None:
        """Ask for a step's files. After a ``refusal``, the last ones stay, so that one of them can be changed."""
        self._reply = reply
        self.title.setText(f"{step.title}. {flowing(step.by_hand)}".strip())
        self.text.setText(flowing(step.text))
        set_lines(self.problem, "" if refusal is None else explain(refusal).text)
        if refusal is None:
            self._files = {}
        self._show_files()

    def _ask_for(self, phone: str) -> None:
        def chosen(paths: list[Path]) -> None:
            self._files[phone] = paths[0]
            self._show_files()

        open_files(self, self._session, f"The file of the phone on the {phone}", chosen)

    def _show_files(self) -> None:
        for phone, name in self._names.items():
            name.setText(self._files[phone].name if phone in self._files else "")
        self.go.setEnabled(len(self._files) == len(_PHONES))
