"""Judging a contest on a table that a hand moves: a measured turn for each team, or a typed result."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit

from shaketable.bench.jobs.listen import EndListening
from shaketable.contests import Attempt, Contest, Standing
from shaketable.contests.description import MEASURED_UNIT
from shaketable.contests.entry import typed_result
from shaketable.contests.pushing import push_turn, type_turn
from shaketable.contests.results import attempt_words
from shaketable.core.messages import Message
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.contest.judge_page import JOB, JudgePage
from shaketable.ui.views.push_guide import PushGuide
from shaketable.ui.widgets.basic import button, label, row, set_lines
from shaketable.workflows.connection import Connection


class HandPage(JudgePage):
    """Nothing here moves the table, so each result turns to the next team by itself."""

    def __init__(self, session: RigSession, contest: Contest, new: Callable[[], object]) -> None:
        super().__init__(session, contest, new)
        self._unit = contest.record.rules.unit
        self.guide = PushGuide(session, rhythm_hz=2.0)
        self.go = button("", self._pressed, "go")
        self.typed = QLineEdit(placeholderText=f"A number, in {self._unit}")
        self.typed.setAccessibleName("Result")
        self.keep = button("Keep", lambda: self._change(self._keep_typed), hint="In place of any that this team has")
        self.typed.returnPressed.connect(self.keep.click)
        typing = row(label("Type a result", wrap=False), (self.typed, 1), self.keep)
        self._lay_out(self.guide.controls, None, self.guide, None, self.state, row((self.go, 1), self.fell), typing)
        self.guide.toggled.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.typed.setFocus()  # or a typed number would pick another team from the list

    @property
    def _measures(self) -> bool:
        return self._unit == MEASURED_UNIT and not self._session.ports.simulated

    def _show_team(self, standing: Standing) -> None:
        job = self._session.job
        if job != JOB and (job or self._measures):
            self.guide.stop()
        if self._measures:
            self.go.setText("■  It stood" if self._shaking else "▶  Start")
            self.go.setEnabled(self.guide.running or not (job or standing.done))
        else:
            self.go.setText("■  Metronome" if self.guide.running else "▶  Metronome")
            self.go.setEnabled(not job)
        last = standing.last
        measured = last is not None and last.result is not None and not last.typed
        self.fell.setEnabled(self.fell.isEnabled() and (self.guide.running if self._shaking else measured))
        self.fell.setVisible(self._measures)
        self.guide.reading.setVisible(self._measures)
        for control in (self.typed, self.keep):
            control.setEnabled(not job)
        set_lines(self.state, self._words(standing))

    def _words(self, standing: Standing) -> str:
        record = self.contest.record
        if self._shaking is not None:
            return "Push gently, then a little harder every few seconds." if self.guide.running else "Measuring…"
        if standing.last is not None:
            return attempt_words(standing.last, record) + (" The contest is over." if record.finished else "")
        before = [f"{each.team}: " + attempt_words(each, record) + "\n" for each in record.attempts[-1:]]
        then = "press Start" if self._measures else "shake it, and type its result"
        return Message(*before, f"Fix the tower of {standing.team.name} to the table, and {then}.")

    def _pressed(self) -> None:
        if self.guide.running:
            self._end_turn()
            return
        if self._measures:
            self._begin_turn()
        self.guide.start()

    def _begin_turn(self) -> None:
        session = self._session
        name = self._name
        self._called.clear()

        def work(connection: Connection) -> Attempt:
            return push_turn(self.contest, connection, name, fell=self._called.is_set)

        self._shaking = self.contest.standing(name)
        session.show(None)
        session.start_table_job(JOB, work, lambda attempt: self._move_on())

    def _end_turn(self) -> None:
        if self._shaking is not None:
            self._session.send(EndListening())
        self.guide.stop()

    def _keep_typed(self) -> None:
        type_turn(self.contest, self._name, typed_result(self.typed.text(), self._unit))
        self._session.notify(None)
        self.typed.clear()
        self._move_on()

    def _move_on(self) -> None:
        self.typed.setFocus()
        if self.contest.standing(self._name).done:
            self.turn_to(self.contest.record.next_team(self._name).name)
