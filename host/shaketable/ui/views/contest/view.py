"""The Contest view: the form for a new contest, or the contest that is under way."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.contests import Contest, ContestRules, load_rules
from shaketable.contests.folder import RECORD_FILE
from shaketable.contests.results import standings_table
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.contest.hand_page import HandPage
from shaketable.ui.views.contest.judge_page import JudgePage
from shaketable.ui.views.contest.ladder_page import LadderPage
from shaketable.ui.views.contest.setup_page import SetupPage
from shaketable.ui.widgets.basic import column, pages
from shaketable.ui.widgets.dialogs import open_files

_SETTING = "contest"
_FILES = f"Contests (*.toml {RECORD_FILE})"


class ContestView(QWidget):
    """The contest that was last open comes back when the window opens again.

    ``groups`` gives the names of the class's groups, with which an empty form is filled.
    """

    standings_shown = Signal(object)  # a ResultTable

    def __init__(self, session: RigSession, groups: Callable[[], Sequence[str]] = tuple) -> None:
        super().__init__()
        self._session = session
        self.judging: JudgePage | None = None
        self.setup = SetupPage(session, self._begin, self._ask_to_open, self._back, groups)
        self.setup.back.hide()
        self.pages = pages(self.setup)
        self.setLayout(column(self.pages))
        last = session.settings.get(_SETTING)
        if last and Path(last, RECORD_FILE).is_file():
            self.open_contest(Path(last))

    @property
    def source(self) -> str:
        """Where the standings on show came from, or "" if there are none."""
        if self.judging is None or self.pages.currentWidget() is self.setup:
            return ""
        record = self.judging.contest.record
        return record.source or ("typed" if record.attempts else "")

    def open_contest(self, path: Path) -> None:
        """Carry on with the contest in a folder, or fill the form from a contest file."""
        if path.is_dir() or path.name == RECORD_FILE:
            self._session.tasks.run(lambda: Contest(path), self._judge)
        else:
            self._session.tasks.run(lambda: load_rules(path), self._set_up)

    def showEvent(self, event: QShowEvent) -> None:
        self._tell_standings()

    def _tell_standings(self) -> None:
        """Only those on show, since the contest that came back may be another class's."""
        if self.judging is not None and self.isVisible():
            self.standings_shown.emit(standings_table(self.judging.contest.record))

    def _ask_to_open(self) -> None:
        open_files(self, self._session, "Open a contest", lambda paths: self.open_contest(paths[0]), _FILES)

    def _set_up(self, rules: ContestRules) -> None:
        if not self._session.job:  # the judge's buttons must not vanish in mid-shake
            self.pages.setCurrentWidget(self.setup)
            self.setup.show_rules(rules)

    def _back(self) -> None:
        if self.judging is not None:
            self.pages.setCurrentWidget(self.judging)

    def _begin(self, rules: ContestRules) -> None:
        session = self._session
        rig = session.rig
        parent = session.runs_folder
        session.start_job("Checking the levels", lambda: Contest.begin(rules, rig, parent=parent), self._judge)

    def _judge(self, contest: Contest) -> None:
        if self.judging is not None:
            if self._session.job:
                return
            self.judging.deleteLater()
        self._session.settings.set(_SETTING, contest.folder.absolute())
        page = HandPage if contest.record.rules.by_hand else LadderPage
        self.judging = page(self._session, contest, lambda: self._set_up(contest.record.rules))
        self.judging.board.changed.connect(self._tell_standings)
        self._tell_standings()
        self.pages.addWidget(self.judging)
        self.setup.back.show()
        self._back()
