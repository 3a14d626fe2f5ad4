"""Judging a contest: one team on the table, the judge's rulings, and the leaderboard."""

import threading
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from shaketable.contests import Contest, Standing
from shaketable.contests.entry import TEAM_COLUMNS, team_cells, typed_team
from shaketable.contests.record import RULINGS, RulingOrder
from shaketable.core.errors import InputError
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.contest.leaderboard import Leaderboard, ProjectorBoard
from shaketable.ui.widgets.basic import Item, button, card, choice, label, menu_button, row, set_lines
from shaketable.ui.widgets.dialogs import FormDialog, show_file

JOB = "Contest"


class JudgePage(QWidget):
    """What every contest has. A subclass adds the parts that shake a tower, with `_lay_out`."""

    def __init__(self, session: RigSession, contest: Contest, new: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.contest = contest
        self._name = contest.record.next_team(None).name
        self._shaking: Standing | None = None  # as it was before the shake that is under way
        self._called = threading.Event()
        self.teams = choice([], lambda index: self.turn_to(self.contest.record.rules.teams[index].name))
        self.teams.setAccessibleName("Team")
        self.state = label(role="lead")
        self.fell = button("It fell", lambda: None, "alarm", "Ends the shake at once, and records a collapse")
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

    def turn_to(self, name: str) -> None:
        """Put a team on the table."""
        if self._shaking is None:
            self._name = name
            self._refresh()

    def _lay_out(self, *parts: Item) -> None:
        self.state.setMinimumHeight(2 * self.state.fontMetrics().lineSpacing() + 12)
        table = card(
            row((self.teams, 1), self.edit),
            *parts,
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
        self._session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        record = self.contest.record
        names = [team.name for team in record.rules.teams]
        if self._name not in names:
            self._name = record.next_team(None).name
        if self._session.job != JOB:
            self._shaking = None
        standing = self._shaking or self.contest.standing(self._name)
        free = not self._session.job
        self.teams.clear()
        self.teams.addItems([f"{number}. {name}" for number, name in enumerate(names, 1)])
        self.teams.setCurrentIndex(names.index(self._name))
        self.fell.setEnabled(self._shaking is not None or (free and "fell" in standing.rulings))
        self.redo.setEnabled(free and "redo" in standing.rulings)
        self.undo.setEnabled(free and "undo" in standing.rulings)
        self.next_team.setEnabled(free and record.next_team(self._name).name != self._name)
        for control in (self.teams, self.edit, self.new):
            control.setEnabled(free)
        self._show_team(standing)
        set_lines(self.warnings, *self.contest.all_warnings)
        for board in (self.board, self.projector):
            board.show_record(record, self._name)

    def _show_team(self, standing: Standing) -> None:
        """Bring the subclass's own parts up to date."""
        raise NotImplementedError

    def _end_turn(self) -> None:
        """End the shake that is under way, since the tower has fallen."""
        raise NotImplementedError

    def _call(self) -> None:
        if self._shaking is None:
            self._rule("fell")
        else:
            self._called.set()
            self._end_turn()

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
