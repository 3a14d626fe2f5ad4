"""Judging a contest on a table that we drive: the buttons that shake and rule."""

from collections.abc import Callable

from shaketable.contests import Attempt, Contest, Standing, shake_next
from shaketable.contests.results import attempt_words
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.contest.judge_page import JOB, JudgePage
from shaketable.ui.views.contest.tower_display import TowerDisplay
from shaketable.ui.widgets.basic import button, row, set_lines
from shaketable.ui.widgets.notices import Notice
from shaketable.workflows.connection import Connection


class LadderPage(JudgePage):
    """Only Next level moves the table. Next team is another button, so that a double click can never do so."""

    def __init__(self, session: RigSession, contest: Contest, new: Callable[[], object]) -> None:
        super().__init__(session, contest, new)
        self.tower = TowerDisplay(session)
        self.go = button("", self._shake, "go", "The table moves: stand clear")
        self._lay_out((self.tower, 1), self.state, row((self.go, 1), self.fell))

    def _show_team(self, standing: Standing) -> None:
        self.go.setText("▶  Next level" if standing.done else f"▶  Next level: {standing.next_g:g} g")
        self.go.setEnabled(not self._session.job and not standing.done)
        set_lines(self.state, self._words(standing))
        self.tower.show_team(standing, self.contest.folder, shaking=self._shaking is not None)

    def _words(self, standing: Standing) -> str:
        record = self.contest.record
        if self._shaking is not None:
            return f"Level {standing.levels_passed + 1} of {len(record.rules.levels_g)}: {standing.next_g:g} g"
        if standing.last is None:
            return "Fix the tower to the table, and stand clear."
        ending = " The contest is over." if record.finished else ""
        return attempt_words(standing.last, record) + ending

    def _shake(self) -> None:
        session = self._session
        name = self._name
        self._called.clear()

        def work(connection: Connection) -> Attempt:
            return shake_next(self.contest, connection, name, called=self._called.is_set, progress=session.progress)

        self._shaking = self.contest.standing(name)
        session.show(None)
        session.start_table_job(JOB, work, self._shaken)

    def _shaken(self, attempt: Attempt) -> None:
        if self._called.is_set() and attempt.verdict != "collapsed":  # the call came as the shake was being stored
            self._rule("fell")
        elif attempt.is_fault:
            words = attempt.reason + "\nThat does not count against the team. Mend it, then press Next level again."
            self._session.notify(Notice(words, "danger"))

    def _end_turn(self) -> None:
        self._session.stop()
