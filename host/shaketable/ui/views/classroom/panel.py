"""The panel beside the views, for as long as the class is invited."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QListWidget

from shaketable.classroom.invitation import CSV_FILE, Invitation
from shaketable.classroom.messages import Overview
from shaketable.classroom.networks import Network
from shaketable.classroom.questions import SWAY
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.classroom.join_page import JoinPage
from shaketable.ui.views.classroom.poll_page import PollPage
from shaketable.ui.widgets.basic import SidePanel, Tabs, button, column, group, label, pages, row
from shaketable.ui.widgets.dialogs import save_file
from shaketable.ui.widgets.listing import TwoLineList

JOIN, PREDICT, TOWERS, NAMES = range(4)
_ADVICE_EVERY_MS = 2000


class ClassPanel(SidePanel):
    """Nicknames have a page of their own, so that the projector shows none until the teacher looks.

    Args:
        session: The window's session.
        invitation: The page that is being served.
        networks: This computer's.
        move: Invites the class again at another address.
        end: Closes the page.
        open_run: Shows a run's folder under Runs.
    """

    def __init__(
        self,
        session: RigSession,
        invitation: Invitation,
        networks: Sequence[Network],
        move: Callable[[str], object],
        end: Callable[[], object],
        open_run: Callable[[Path], object],
    ) -> None:
        self.tabs = Tabs(["Join", "Predict", "Towers", "Names"])
        self.join = JoinPage(invitation, networks, move)
        self.poll = PollPage()
        self.towers = TwoLineList("The groups' towers")
        self.names = QListWidget(sortingEnabled=True)
        self._reading = label(role="note")
        self._remove = button("Remove", self._remove_chosen, hint="Their answers go too. They can join again.")
        self._guess = button("Guess the sway", lambda: invitation.ask(SWAY), "primary", "Ask before you shake")
        stack = pages(
            self.join,
            self.poll,
            group(column(self._reading, (self.towers, 1))),
            group(column((self.names, 1), self._remove)),
        )
        save = button("Save the CSV…", self._ask_to_save, "link", "Every pupil's predictions")
        close = button("Close the page", end, "link", "Pupils will need a new code")
        super().__init__(self.tabs, (stack, 1), self._guess, row(save, None, close), ems=19)
        self._session = session
        self._invitation = invitation
        self._shown = Overview()
        self._advised: tuple[str, ...] = ()
        self.names.setAccessibleName("Nicknames")
        self.tabs.chosen.connect(stack.setCurrentIndex)
        self.towers.clicked.connect(lambda index: open_run(self._shown.measured[index.row()].run))
        self.names.itemSelectionChanged.connect(lambda: self._remove.setEnabled(bool(self.names.selectedItems())))
        self._remove.setEnabled(False)
        session.changed.connect(self.refresh)
        timer = QTimer(self, interval=_ADVICE_EVERY_MS)
        timer.timeout.connect(self.refresh)
        timer.start()
        self.refresh()

    def refresh(self) -> None:
        """Show the class as it was last heard of, and turn to what is new in it."""
        before = self._shown
        now = self._shown = self._invitation.overview
        advice = self._invitation.advice
        self.join.refresh()
        self.poll.show_overview(now)
        self._list_names(before, now)
        for measured in now.measured[len(before.measured) :]:
            self.towers.addItem(f"{measured.group}\n{'. '.join(measured.lines)}")
        waiting = f"Being measured: {now.reading}. " if now.reading else ""
        self._reading.setText(f"{waiting}Groups send a film or phyphox's files under Measure. Click one for its run.")
        self._guess.setEnabled(not self._session.job)
        if len(now.measured) > len(before.measured):
            self._session.runs_changed.emit()
            if now.poll is None or now.poll.answer is not None:
                self.tabs.choose(TOWERS)
        if len(now.polls) > len(before.polls):
            self.tabs.choose(PREDICT)
        if advice and advice != self._advised:
            self.tabs.choose(JOIN)
        self._advised = advice

    def _list_names(self, before: Overview, now: Overview) -> None:
        """Only those that come or go are touched, so that the chosen one stays chosen."""
        self.names.addItems([name for name in now.pupils if name not in before.pupils])
        for i in reversed(range(self.names.count())):
            if self.names.item(i).text() not in now.pupils:
                self.names.takeItem(i)

    def _remove_chosen(self) -> None:
        for item in self.names.selectedItems():
            self._invitation.remove(item.text())
        self.names.clearSelection()

    def _ask_to_save(self) -> None:
        save_file(self, self._session, "Save the class's CSV", CSV_FILE, "CSV (*.csv)", self._invitation.write_csv)
