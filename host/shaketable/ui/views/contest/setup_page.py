"""Setting a contest up: the teams, the quake and its levels."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from shaketable.contests import ContestRules, Team, save_rules
from shaketable.contests.description import MEASURED_UNIT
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
_ABOUT_BY_HAND = (
    "Each tower is pushed harder and harder until it falls. A sensor on the table measures the strength that it stood "
    "through, or the judge types a result. The highest wins, and the lighter tower wins a tie."
)
_UNITS = {MEASURED_UNIT: "Strength, in g: measured or typed", "s": "Seconds survived: typed", "points": "Points: typed"}
_REHEARSAL = "The table is simulated, so this will be a rehearsal with simulated towers. Use Connect for a real table."


class SetupPage(QWidget):
    """Nothing here moves the table."""

    def __init__(
        self,
        session: RigSession,
        begin: Callable[[ContestRules], object],
        open_one: Callable[[], object],
        back: Callable[[], object],
        groups: Callable[[], Sequence[str]],
    ) -> None:
        super().__init__()
        self._session = session
        self._begin = begin
        self._groups = groups
        self._table_chosen = False  # until then it follows the equipment
        self._earlier: tuple[Team, ...] = ()
        self._other: LessonMotion | None = None  # a record, or what a contest file asks for
        self.grid = TeamGrid()
        self.title = QLineEdit(placeholderText="Tower contest")
        self.table = choice(["Plays a quake at rising levels", "Is moved by hand or crank"], self._choose_table)
        self.unit = choice([], lambda index: None)
        for unit, words in _UNITS.items():
            self.unit.addItem(words, unit)
        self._about = label()
        self._form = QFormLayout()
        self._sensor_note = label(
            "It tells when a tower tips over. Without it, the judge calls every collapse.", "note"
        )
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

        self._checking = LatestTask(session.tasks, lambda words: self.verdict.setText("✓ " + words), self._refused)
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
        self.levels.setText(levels_text(rules.levels_g or USUAL_LEVELS_G))
        self.sensor.setChecked(rules.roof_sensor)
        self._show_motion(rules.motion or USUAL_MOTION)
        if self.unit.findData(rules.unit) < 0:
            self.unit.addItem(f"{rules.unit}: typed", rules.unit)
        self.unit.setCurrentIndex(self.unit.findData(rules.unit))
        self._choose_table(int(rules.by_hand))

    def showEvent(self, event: QShowEvent) -> None:
        if not any(map(any, self.grid.rows)):
            self.grid.fill([[name] for name in self._groups()])
        self.grid.setFocus()
        self._refresh()
        self._check()

    @property
    def _by_hand(self) -> bool:
        return bool(self.table.currentIndex())

    def _choose_table(self, index: int) -> None:
        self._table_chosen = True
        self.table.setCurrentIndex(index)
        self._refresh()
        self._check()

    def _lay_out(self, open_one: Callable[[], object]) -> None:
        form = self._form
        fields: dict[str, QWidget] = {"Title": self.title, "The table": self.table, "Ranked by": self.unit}
        fields |= {"Motion": self.kind, "Quake number": self.seed, "Length": self.length, "Levels, g": self.levels}
        for name, field in fields.items():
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
            self._about,
            form,
            self.verdict,
            self.sensor,
            self._sensor_note,
            None,
            self._rehearsal,
            self.problem,
            row(self.go, None),
            files,
            gap=6,
        )
        self.setLayout(row((teams, 1), (ladder, 1)))

    def _refresh(self) -> None:
        self.go.setEnabled(not self._session.job)
        if not self._table_chosen:
            self.table.setCurrentIndex(int(not self._session.drives))
        by_hand = self._by_hand
        self._about.setText(_ABOUT_BY_HAND if by_hand else _ABOUT)
        self._form.setRowVisible(self.unit, by_hand)
        for field in (self.kind, self.seed, self.length, self.levels):
            self._form.setRowVisible(field, not by_hand)
        for part in (self.verdict, self.sensor, self._sensor_note):
            part.setVisible(not by_hand)
        self._rehearsal.setVisible(self._session.ports.simulated and not by_hand)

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
        if not self.isVisible() or self._by_hand:
            return
        motion = self._motion()
        levels = self.levels.text()
        rig = self._session.rig
        self._checking.ask(lambda: describe_ladder(motion, typed_levels(levels), rig))

    def _refused(self, error: Exception) -> None:
        self.verdict.setText("✗ " + explain(error).text)

    def _rules(self) -> ContestRules | None:
        """What the form says, or None after saying what is wrong with it."""
        self.grid.finish_typing()
        try:
            rules = typed_rules(self.title.text(), self.grid.rows, self._shaking(), self._earlier)
        except InputError as error:
            set_lines(self.problem, explain(error).text)
            return None
        self.problem.hide()
        return rules

    def _shaking(self) -> dict[str, object]:
        if self._by_hand:
            return {"by_hand": True, "unit": self.unit.currentData()}
        levels_g = typed_levels(self.levels.text())
        return {"motion": self._motion(), "levels_g": levels_g, "roof_sensor": self.sensor.isChecked()}

    def _ask_to_begin(self) -> None:
        if rules := self._rules():
            self._begin(rules)

    def _ask_to_save(self) -> None:
        if rules := self._rules():

            def write(path: Path) -> Path:
                return save_rules(rules, path, overwrite=True)

            save_file(self, self._session, "Save the contest", "contest.toml", "Contests (*.toml)", write)
