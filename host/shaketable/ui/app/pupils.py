"""Inviting the class, and what the views tell it. Nothing of the web server is loaded, or listens, before that."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from shaketable.lessons import LessonResult, Prompt
from shaketable.present.values import ResultTable
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import button, column

if TYPE_CHECKING:
    from shaketable.classroom.invitation import Invitation
    from shaketable.classroom.networks import Network
    from shaketable.ui.views.classroom.panel import ClassPanel

_INVITE = "Invite"
_HOST = "class_host"  # the setting for a network that the teacher chose


class Pupils(QWidget):
    """The place of the class's panel. A question or standings that came before the invitation are passed on then.

    Attributes:
        button: For the top bar. It invites the class, and after that shows and hides the panel.
    """

    toggled = Signal()  # it was shown or hidden

    def __init__(self, session: RigSession, open_run: Callable[[Path], object]) -> None:
        super().__init__()
        self.invitation: Invitation | None = None
        self.panel: ClassPanel | None = None
        self.button = button(_INVITE, self._pressed, hint="Invite the class to a page for their own phones")
        self._session = session
        self._open_run = open_run
        self._prompt: Prompt | None = None
        self._standings: ResultTable | None = None
        self._figures = True
        self._layout = column()
        self.setLayout(self._layout)
        self.hide()
        session.changed.connect(self._job_changed)

    def groups(self) -> list[str]:
        """Those that have measured a tower, in that order."""
        measured = self.invitation.overview.measured if self.invitation else ()
        return list(dict.fromkeys(each.group for each in measured))

    def ask(self, prompt: Prompt) -> None:
        """Put a lesson's question to the class, unless it takes free words."""
        self._prompt = prompt
        if self.invitation is not None:
            self.invitation.ask_lesson(prompt)

    def lock(self) -> None:
        """The lesson goes on."""
        self._prompt = None
        if self.invitation is not None:
            self.invitation.lock()

    def reveal(self, result: LessonResult) -> None:
        """The lesson has ended."""
        if self.invitation is not None:
            self.invitation.reveal_lesson(result)

    def withhold_figures(self, withheld: bool) -> None:
        """Until the next job, keep a run's peak from the pupils' page."""
        self._figures = not withheld
        if self.invitation is not None:
            self.invitation.figures = self._figures

    def show_standings(self, table: ResultTable) -> None:
        """A contest's standings have changed."""
        self._standings = table
        if self.invitation is not None:
            self.invitation.show_standings(table)

    def end(self) -> None:
        """Close the page. That takes a few hundredths of a second."""
        if self.panel is not None:
            self.panel.deleteLater()
        if self.invitation is not None:
            self.invitation.close()
        self.invitation = self.panel = None
        self.button.setText(_INVITE)
        self.hide()

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self.toggled.emit()

    def _pressed(self) -> None:
        if self.invitation is None:
            self._invite()
        else:
            self.setVisible(self.isHidden())

    def _invite(self) -> None:
        session = self._session
        chosen = session.settings.get(_HOST)

        def work() -> tuple["Invitation", list["Network"]]:
            from shaketable.classroom.invitation import Invitation
            from shaketable.classroom.networks import networks

            found = networks()
            host = next((each for each in found if each.host == chosen), found[0]).host
            # Kept at once, so that `end` finds it even if the window closes before it is delivered.
            self.invitation = Invitation(host, parent=session.runs_folder, changed=heard)
            return self.invitation, found

        def heard() -> None:
            session.tasks.post(self._refresh)

        def failed(error: Exception) -> None:
            self.button.setEnabled(True)
            session.notify_error(error)

        self.button.setEnabled(False)
        session.tasks.run(work, lambda made: self._opened(*made), failed)

    def _opened(self, invitation: "Invitation", networks: list["Network"]) -> None:
        from shaketable.ui.views.classroom.panel import ClassPanel

        self.panel = ClassPanel(self._session, invitation, networks, self._move, self.end, self._open_run)
        self._layout.addWidget(self.panel)
        self.button.setText("Pupils")
        self.button.setEnabled(True)
        invitation.figures = self._figures
        invitation.follow(self._session)
        if self._prompt is not None:
            invitation.ask_lesson(self._prompt)
        if self._standings is not None:
            invitation.show_standings(self._standings)
        self.show()

    def _move(self, host: str) -> None:
        self._session.settings.set(_HOST, host)
        self.end()
        self._invite()

    def _refresh(self) -> None:
        if self.panel is not None:
            self.panel.refresh()

    def _job_changed(self) -> None:
        self._prompt = None
        if self._session.job:
            self.withhold_figures(False)
