"""Judging a contest: one team on the table, the buttons that shake and rule, and the leaderboard."""

import threading
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from shaketable.contests import Attempt, Contest, Standing, shake_next
from shaketable.contests.entry import TEAM_COLUMNS, team_cells, typed_team
from shaketable.contests.record import RULINGS, RulingOrder
from shaketable.contests.results import attempt_words
from shaketable.core.errors import InputError
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.contest.leaderboard import Leaderboard, ProjectorBoard
from shaketable.ui.views.contest.tower_display import TowerDisplay
from shaketable.ui.widgets.basic import button, card, choice, label, menu_button, row, set_lines
from shaketable.ui.widgets.dialogs import FormDialog, show_file
from shaketable.ui.widgets.notices import Notice
from shaketable.workflows.connection import Connection

_JOB = "Contest"


class JudgePage(QWidget):
    """Only Next level moves the table. Next team is another button, so that a double click can never do so."""

    def __init__(self, session: RigSession, contest: Contest, new: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.contest = contest
        self._name = contest.record.next_team(None).name
        self._shaking: Standing | None = None  # as it was before the shake that is under way
        self._called = threading.Event()
        self.teams = choice([], lambda index: self.turn_to(self.contest.record.rules.teams[index].name))
        self.teams.setAccessibleName("Team")
        self.tower = TowerDisplay(session)
        self.state = label(role="lead")
        self.go = button("", self._shake, "go", "The table moves: stand clear")
        self.fell = button("It fell", lambda: None, "alarm", "Stops the table at once, and records a collapse")
        self.fell.pressed.connect(self._call)  # without waiting for the mouse button to come up
        self.redo = button("Redo", lambda: self._rule("redo"), "", "Strike the last shake, and play its level again")
        self.undo = button("Undo the ruling", lambda: self._rule("undo"))
        self.next_team = button("Next team", lambda: self.turn_to(self.contest.record.next_team(self._name).name))
        edits = {
            "Correct this team…": lambda: self._ask_for_team(self._name),
            "Add a late team…": lambda: self._ask_for_team(None),
            "Remove this team": lambda: self._change(lambda: self.contest.set_team(self._name, None)),
        }
        self.edit = menu_button("Edit", edits)
        self.board = Leaderboard()
        self.board.picked.connect(self.turn_to)
        self.projector = ProjectorBoard(self)
        self.new = button("New contest…", new, "", "This one is kept, and its teams are offered for the next")
        self.warnings = label(role="warning")
        self._lay_out()
        session.changed.connect(self._refresh)
        self._refresh()

    def turn_to(self, name: str) -> None:
        """Put a team on the table."""
        if self._shaking is None:
            self._name = name
            self._refresh()

    def _lay_out(self) -> None:
        self.state.setMinimumHeight(2 * self.state.fontMetrics().lineSpacing() + 12)
        table = card(
            row((self.teams, 1), self.edit),
            (self.tower, 1),
            self.state,
            row((self.go, 1), self.fell),
            row(self.redo, self.undo, None, self.next_team),
        )
        files = row(
            button("Leaderboard", self.projector.present, "", "In a window of its own, for the projector"),
            button("Results", lambda: self._show(page=True), "", "The page to print"),
            button("Folder", lambda: self._show(page=False), "", "With the CSV file and every run"),
            None,
            self.new,
        )
        self.setLayout(row((table, 2), (card((self.board, 1), self.warnings, files), 3)))

    def _refresh(self) -> None:
        record = self.contest.record
        names = [team.name for team in record.rules.teams]
        if self._name not in names:
            self._name = record.next_team(None).name
        if self._session.job != _JOB:
            self._shaking = None
        standing = self._shaking or self.contest.standing(self._name)
        free = not self._session.job
        self.teams.clear()
        self.teams.addItems([f"{number}. {name}" for number, name in enumerate(names, 1)])
        self.teams.setCurrentIndex(names.index(self._name))
        self.go.setText("▶  Next level" if standing.done else f"▶  Next level: {standing.next_g:g} g")
        self.go.setEnabled(free and not standing.done)
        self.fell.setEnabled(self._shaking is not None or (free and "fell" in standing.rulings))
        self.redo.setEnabled(free and "redo" in standing.rulings)
        self.undo.setEnabled(free and "undo" in standing.rulings)
        self.next_team.setEnabled(free and record.next_team(self._name).name != self._name)
        for control in (self.teams, self.edit, self.new):
            control.setEnabled(free)
        self.state.setText(self._words(standing))
        self.tower.show_team(standing, self.contest.folder, shaking=self._shaking is not None)
        set_lines(self.warnings, *self.contest.all_warnings)
        for board in (self.board, self.projector):
            board.show_record(record, self._name)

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
        session.start_table_job(_JOB, work, self._shaken)

    def _shaken(self, attempt: Attempt) -> None:
        if self._called.is_set() and attempt.verdict != "collapsed":  # the call came as the shake was being stored
            self._rule("fell")
        elif attempt.is_fault:
            words = f"{attempt.reason}\nThat does not count against the team. Mend it, then press Next level again."
            self._session.notify(Notice(words, "danger"))

    def _call(self) -> None:
        if self._shaking is None:
            self._rule("fell")
        else:
            self._called.set()
            self._session.stop()

    def _rule(self, order: RulingOrder) -> None:
        self._change(lambda: self.contest.rule(self._name, RULINGS[order]))

    def _change(self, change: Callable[[], object]) -> None:
        try:
            change()
        except InputError as error:
            self._session.notify_error(error)
        self._refresh()

    def _show(self, page: bool) -> None:
        if not self._session.job:
            self._change(self.contest.write_results)
        show_file(self.contest.page_file if page else self.contest.folder)

    def _ask_for_team(self, name: str | None) -> None:
        was = None if name is None else self.contest.record.rules.team(name)
        cells = ("", "", "") if was is None else team_cells(was)
        boxes = [QLineEdit(text) for text in cells]

        def keep() -> None:
            team = typed_team([box.text() for box in boxes], was)
            self.contest.set_team(name, team)
            self._name = team.name if was else self._name
            self._refresh()

        fields: dict[str, QWidget] = dict(zip(TEAM_COLUMNS, boxes, strict=True))
        title = "Add a team" if was is None else "Correct the team"
        FormDialog(self, self._session, title, "Mass and cost are optional.", fields, "Keep", keep)
