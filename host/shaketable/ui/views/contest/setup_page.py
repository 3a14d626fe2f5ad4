"""Setting a contest up: the teams, the quake and its levels."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from shaketable.contests import ContestRules, Team, save_rules
from shaketable.contests.entry import USUAL_LEVELS_G, USUAL_MOTION, levels_text, team_cells, typed_levels, typed_rules
from shaketable.contests.ladder import describe_ladder
from shaketable.core.errors import InputError
from shaketable.lessons.description import LessonMotion
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.contest.team_grid import TeamGrid
from shaketable.ui.widgets.basic import button, card, choice, label, row, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import open_files, save_file
from shaketable.ui.widgets.notices import explain

_QUAKE, _RECORD, _OTHER = range(3)
_ABOUT = (
    "Every tower faces the same quake, harder at each level, until it falls. The highest level survived wins, and the "
    "lighter tower wins a tie."
)
_REHEARSAL = "The table is simulated, so this will be a rehearsal with simulated towers. Use Connect for a real table."


class SetupPage(QWidget):
    """Nothing here moves the table."""

    def __init__(
        self,
        session: RigSession,
        begin: Callable[[ContestRules], object],
        open_one: Callable[[], object],
        back: Callable[[], object],
    ) -> None:
        super().__init__()
        self._session = session
        self._begin = begin
        self._earlier: tuple[Team, ...] = ()
        self._other: LessonMotion | None = None  # a record, or what a contest file asks for
        self.grid = TeamGrid()
        self.title = QLineEdit(placeholderText="Tower contest")
        self.kind = choice(["A made-up earthquake", "A recorded one, from a file…"], self._choose_kind)
        self.seed = NumberBox(0, 99_999, whole=True)
        self.length = NumberBox(2, 120, "s")
        self.levels = QLineEdit(levels_text(USUAL_LEVELS_G))
        self.sensor = QCheckBox("Each tower carries a sensor on its roof")
        self.sensor.setChecked(True)
        self.verdict = label()
        self.problem = label(role="error")
        self.problem.hide()
        self._rehearsal = label(_REHEARSAL, "caution")
        self.go = button("Begin the contest", self._ask_to_begin, "go", "Nothing moves yet")
        self.back = button("Back to the contest", back)
        self._show_motion(USUAL_MOTION)
        self._lay_out(open_one)

        self._checking = LatestTask(session.tasks, lambda words: set_lines(self.verdict, "✓ " + words), self._refused)
        self._typing = QTimer(self, singleShot=True, interval=400)
        self._typing.timeout.connect(self._check)
        for changed in (self.levels.textChanged, self.seed.valueChanged, self.length.valueChanged, session.rig_changed):
            changed.connect(lambda *_: self._typing.start())
        self.grid.edited.connect(self.problem.hide)
        session.changed.connect(self._refresh)
        self._refresh()

    def show_rules(self, rules: ContestRules) -> None:
        """Fill the form from a file, or from the last contest."""
        self._earlier = rules.teams
        self.grid.fill([team_cells(team) for team in rules.teams])
        self.title.setText(rules.title)
        self.levels.setText(levels_text(rules.levels_g))
        self.sensor.setChecked(rules.roof_sensor)
        self._show_motion(rules.motion)
        self._check()

    def showEvent(self, event: QShowEvent) -> None:
        self._check()

    def _lay_out(self, open_one: Callable[[], object]) -> None:
        form = QFormLayout()
        fields = {"Title": self.title, "Motion": self.kind, "Quake number": self.seed, "Length": self.length}
        for name, field in (fields | {"Levels, g": self.levels}).items():
            field.setAccessibleName(name)
            form.addRow(label(name, wrap=False), field)
        teams = card(
            row(label("Teams, in running order", "heading", wrap=False), None, button("Paste", self.grid.paste)),
            (self.grid, 1),
            label("Type the names, or paste them from a spreadsheet. Mass and cost are optional.", "note"),
        )
        files = row(button("Open…", open_one), button("Save for later…", self._ask_to_save), None, self.back)
        ladder = card(
            label("A tower contest", "title"),
            label(_ABOUT),
            form,
            self.verdict,
            self.sensor,
            label("The sensor tells when a tower tips over. Without it, the judge calls every collapse.", "note"),
            None,
            self._rehearsal,
            self.problem,
            row(self.go, None),
            files,
            gap=10,
        )
        self.setLayout(row((teams, 1), (ladder, 1)))

    def _refresh(self) -> None:
        self.go.setEnabled(not self._session.job)
        self._rehearsal.setVisible(self._session.port is None)

    def _motion(self) -> LessonMotion:
        if self._other is not None:
            return self._other
        return LessonMotion(kind="quake", seed=round(self.seed.value()), duration_s=self.length.value())

    def _show_motion(self, motion: LessonMotion) -> None:
        """A motion that the two boxes cannot hold is kept whole, under its own name."""
        self._other = None
        self.seed.setValue(min(motion.seed or 0, self.seed.maximum()))
        self.length.setValue(motion.duration_s or USUAL_MOTION.duration_s or 0)
        plain = motion == self._motion()
        self.kind.removeItem(_OTHER)
        if not plain:
            self._other = motion
            self.kind.addItem(Path(motion.kind).name)
        self.kind.setCurrentIndex(_QUAKE if plain else _OTHER)
        for box in (self.seed, self.length):
            box.setEnabled(plain)

    def _choose_kind(self, index: int) -> None:
        def chosen(motion: LessonMotion) -> None:
            self._show_motion(motion)
            self._check()

        if index == _QUAKE:
            self._other = None
            chosen(self._motion())
        elif index == _RECORD:
            self._show_motion(self._motion())  # until a file has been chosen
            open_files(self, self._session, "Open a record", lambda paths: chosen(LessonMotion(kind=str(paths[0]))))

    def _check(self) -> None:
        if not self.isVisible():
            return
        motion = self._motion()
        levels = self.levels.text()
        rig = self._session.rig
        self._checking.ask(lambda: describe_ladder(motion, typed_levels(levels), rig))

    def _refused(self, error: Exception) -> None:
        set_lines(self.verdict, "✗ " + explain(error).text)

    def _rules(self) -> ContestRules | None:
        """What the form says, or None after saying what is wrong with it."""
        self.grid.finish_typing()
        typed = (self.title.text(), self.grid.rows, self._motion(), self.levels.text(), self.sensor.isChecked())
        try:
            rules = typed_rules(*typed, self._earlier)
        except InputError as error:
            set_lines(self.problem, explain(error).text)
            return None
        self.problem.hide()
        return rules

    def _ask_to_begin(self) -> None:
        if rules := self._rules():
            self._begin(rules)

    def _ask_to_save(self) -> None:
        if rules := self._rules():

            def write(path: Path) -> Path:
                return save_rules(rules, path, overwrite=True)

            save_file(self, self._session, "Save the contest", "contest.toml", "Contests (*.toml)", write)
