"""A design assignment in the window: the forms that set and open one, and the page on which a group designs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from shaketable.core.errors import InputError
from shaketable.lessons.assignment import SHIPPED, Assignment, load_assignment, set_assignment
from shaketable.lessons.design import (
    Trial,
    calibrated_model,
    entry_of,
    hand_in,
    terms_of,
    try_design,
)
from shaketable.lessons.homework import MOST_GROUPS, Homework
from shaketable.present.html.pages import paragraphs
from shaketable.rig.building import Building
from shaketable.rig.design_fields import BRACE_FIELDS, den_hartog_change
from shaketable.rig.problems import validated
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.design_editor import DesignEditor
from shaketable.ui.widgets.basic import (
    SidePanel,
    button,
    card,
    choice,
    column,
    label,
    menu_button,
    row,
    scrolling,
    set_lines,
)
from shaketable.ui.widgets.dial import Dial, NumberBox
from shaketable.ui.widgets.dialogs import FormDialog, open_files, save_file
from shaketable.ui.widgets.notices import Notice, explain
from shaketable.ui.widgets.table import TableWidget
from shaketable.ui.widgets.waiting import Wait

_FILES = "Assignments (*.toml)"


class AssignmentPage(QWidget):
    """Parts on the left, and at once their cost and their effect on the group's model. ``menu`` leads here."""

    def __init__(self, session: RigSession, turn_here: Callable[[], object], back: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._turn_here = turn_here
        self._work: tuple[Assignment, Homework, str] | None = None
        self._building: Building | None = None
        self.trial: Trial | None = None
        self._trying = LatestTask(session.tasks, self._tried, self._refused)
        actions: dict[str, Callable[[], object]] = {
            "Solve one…": lambda: self._choose_file(self._ask_who),
            "Set “Halve the drift”…": lambda: self._load(SHIPPED, self._ask_to_set),
            "Set one from a file…": lambda: self._choose_file(self._ask_to_set),
        }
        self.menu = menu_button("Design assignment", actions)
        self.braces = DesignEditor(self._edit, BRACE_FIELDS)
        self._damped = QCheckBox("Tuned mass damper")
        self.damper = {
            "mass_kg": Dial("Tuned mass damper", "kg", (0.005, 0.3), 0.05, (0.001, 100), tick=self._damped),
            "frequency_hz": Dial("Tuned to", "Hz", (1, 12), 2, (0.1, 50)),
            "damping_ratio": Dial("Its damping", "%", (1, 40), 5, (0, 99)),
        }
        self._den_hartog = button("Use Den Hartog's values", self._tune)
        self._damped.clicked.connect(lambda: self._fit_damper())
        for dial in self.damper.values():
            dial.turned.connect(lambda _: self._fit_damper())
        self._title = label(role="heading")
        self._brief = label()
        self._model = label(role="note")
        self.table = TableWidget(rows_shown=6)
        self._verdict = label(role="heading")
        self._hand_in = button("Hand in…", self._ask_to_hand_in, "primary")
        parts = scrolling(column(self.braces, *self.damper.values(), self._den_hartog, None))
        brief = scrolling(column(self._title, self._brief, self._model, None))
        results = card(self.table, row((self._verdict, 1), self._hand_in))
        self.setLayout(row(SidePanel((parts, 1), button("All lessons", back)), (column(results, (card(brief), 1)), 1)))

    def _choose_file(self, then: Callable[[Assignment], object]) -> None:
        open_files(self, self._session, "Open an assignment", lambda paths: self._load(paths[0], then), _FILES)

    def _load(self, path: Path, then: Callable[[Assignment], object]) -> None:
        self._session.tasks.run(lambda: load_assignment(path), then)

    def _ask_to_set(self, assignment: Assignment) -> None:
        rig = self._session.rig
        phrase = QLineEdit(placeholderText="Any words, to tell the class")
        drift = NumberBox(1, 99, "%")
        drift.setValue(100 * assignment.goal.drift_ratio)
        budget = NumberBox(0.01, 1e9)
        budget.setValue(assignment.budget)
        frames = choice(["The assignment's own", f"The building in use: {rig.name}"], lambda index: None)

        def choose_file() -> None:
            words = phrase.text()
            data = assignment.model_dump()
            data["budget"] = budget.value()
            data["goal"]["drift_ratio"] = drift.value() / 100
            if frames.currentIndex():
                data["building"] = rig.building.model_dump()
            changed = validated(Assignment, data)
            Homework(words, 1, changed.building)  # which refuses here, while the form is open

            def write(path: Path) -> str:
                return set_assignment(changed, path, words, overwrite=True)

            save_file(self, self._session, "Save the students' file", "assignment.toml", _FILES, write)

        words = (
            f"“{assignment.title}”. Each group gets its own simulated building. You get a file for the students, and a "
            "key with the hidden motions. Mark their handouts with “Collect and mark handouts” under “For the teacher”."
        )
        fields: dict[str, QWidget] = {"Class phrase": phrase, "Drift allowed": drift, "Budget": budget, "Frame": frames}
        FormDialog(self, self._session, "Set a design assignment", words, fields, "Save…", choose_file)

    def _ask_who(self, assignment: Assignment) -> None:
        session = self._session
        name = QLineEdit()
        phrase = QLineEdit()
        number = NumberBox(1, MOST_GROUPS, whole=True)

        def begin() -> None:
            homework = assignment.homework(phrase.text(), round(number.value()))
            work = (assignment, homework, name.text())
            if self._work is not None and self._work[:2] == work[:2]:  # back to the design as it was left
                self._work = work
                self._turn_here()
                return
            wait = Wait(session)
            calibrate = partial(calibrated_model, homework, progress=wait.report)
            wait.run(
                "Calibrating a model of your simulated building", calibrate, lambda found: self._begin(work, *found)
            )

        words = f"“{assignment.title}”. Your own simulated building is shaken first, to calibrate your model."
        fields: dict[str, QWidget] = {"Group's name": name, "Class phrase": phrase, "Group number": number}
        FormDialog(self, session, "Solve a design assignment", words, fields, "Calibrate", begin)

    def _begin(self, work: tuple[Assignment, Homework, str], model: Building, warnings: tuple[str, ...]) -> None:
        assignment, homework, _ = self._work = work
        self._building = model
        self._damped.setChecked(False)
        self._title.setText(f"{assignment.title}: building {homework.number}")
        self._brief.setText("\n\n".join([*terms_of(assignment), *paragraphs(assignment.introduction)]))
        storeys = ", ".join(f"{value:.0f}" for value in model.storey_stiffness_n_per_m)
        set_lines(self._model, f"Your calibrated model has storeys of {storeys} N/m.", *warnings)
        self._edit(lambda building: {})
        self._session.notify(Notice("Your model is calibrated. Tick a part to fit it.", "good"))
        self._turn_here()

    def _edit(self, change: Callable[[Building], dict[str, Any]]) -> None:
        assert self._work is not None and self._building is not None
        assignment = self._work[0]
        try:
            self._building = validated(Building, self._building.model_dump() | change(self._building))
        except InputError as error:
            self._session.notify(explain(error))
        building = self._building
        self.braces.show_building(building)
        for control in (self.damper["frequency_hz"], self.damper["damping_ratio"], self._den_hartog):
            control.setVisible(building.damper is not None)
        self._hand_in.setEnabled(False)
        self._trying.ask(lambda: try_design(assignment, building))

    def _fit_damper(self) -> None:
        values = {key: dial.value for key, dial in self.damper.items()}
        values["damping_ratio"] /= 100
        self._edit(lambda building: {"damper": values if self._damped.isChecked() else None})

    def _tune(self) -> None:
        assert self._building is not None
        tuned = den_hartog_change(self._building)["damper"]
        self.damper["frequency_hz"].set(tuned["frequency_hz"])
        self.damper["damping_ratio"].set(100 * tuned["damping_ratio"])
        self._fit_damper()

    def _tried(self, trial: Trial) -> None:
        self.trial = trial
        self.table.show_table(trial.table)
        self._verdict.setText(trial.verdict)
        self._hand_in.setEnabled(not self._trying.working)

    def _refused(self, error: Exception) -> None:
        self.table.fill([])
        self._verdict.setText(explain(error).text)

    def _ask_to_hand_in(self) -> None:
        assert self._work is not None and self.trial is not None
        _, homework, group = self._work
        trial = self.trial
        prediction = NumberBox(0, 10_000, "mm")
        prediction.setValue(float(f"{trial.drift_mm:.3g}"))
        reasons = QPlainTextEdit(tabChangesFocus=True)

        def choose_file() -> None:
            entry = entry_of(trial, homework, reasons.toPlainText(), prediction.value())

            def write(path: Path) -> str:
                return f"Hand in {hand_in(trial, homework, entry, group, path, overwrite=True)}."

            name = f"design-{homework.number}.html"
            save_file(self, self._session, "Save the handout", name, "Handout (*.html)", write)

        words = f"{trial.verdict} Predict your true building's largest drift under the motions that you have seen."
        fields: dict[str, QWidget] = {"Our prediction": prediction, "Our reasons": reasons}
        FormDialog(self, self._session, "Hand in this design", words, fields, "Save…", choose_file)
