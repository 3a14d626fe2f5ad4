"""The page that takes the files of two phones, for a lesson that is pushed by hand."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.lessons import Step
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.lesson_files import FilesPage
from shaketable.ui.widgets.basic import button, label, numbered, row
from shaketable.ui.widgets.dialogs import open_files
from shaketable.workflows.live.session import Reply

_PHONES = ("table", "roof")


class LogsPage(FilesPage):
    """What to do with the phones, and a button for each one's file."""

    def __init__(self, session: RigSession, leave: Callable[[], object]) -> None:
        super().__init__(session)
        self._files: dict[str, Path] = {}
        self._names = {phone: label() for phone in _PHONES}
        self.go = button("Read them", lambda: self._reply([self._files[phone] for phone in _PHONES]), "primary")
        choosers = [
            row(button(f"The {phone}'s file…", partial(self._ask_for, phone)), (self._names[phone], 1))
            for phone in _PHONES
        ]
        self._lay_out(
            numbered("1", label("Start both phones recording, and wait a few seconds.", "lead")),
            numbered("2", self.text),
            numbered(
                "3", label("Stop both, export each as CSV or Excel, and bring the files here.", "lead"), *choosers
            ),
            go=self.go,
            leave=leave,
        )

    def ask(self, step: Step, refusal: InputError | None, reply: Reply) -> None:
        """Ask for a step's files. After a ``refusal``, the last ones stay, so that one of them can be changed."""
        super().ask(step, refusal, reply)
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
