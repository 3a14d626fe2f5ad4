"""The first test of a new table: with the belt off, prove that each way of stopping the motor works."""

from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.guided_steps import GuidedSteps
from shaketable.ui.widgets.basic import column, label
from shaketable.ui.widgets.when_shown import follow_when_shown
from shaketable.workflows.doctor.belt_off import BELT_OFF_INTRO, belt_off_steps, needs_hands, try_belt_off
from shaketable.workflows.doctor.findings import CheckStep, Finding

_DONE = (
    "With the power off, fit the belt, slide the table to the middle and screw the building on. Then check the wiring."
)
_SIMULATED = "The simulated table has no switches or button to press, so those steps are left out."


class BeltOffPanel(QWidget):
    """The steps of the belt-off test. One that fails is offered again."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._findings: dict[str, Finding] = {}
        self._port = session.port
        self.belt_is_off = QCheckBox("The belt is off")
        self.belt_is_off.toggled.connect(self._refresh)
        self.steps = GuidedSteps(self._pressed, self._restart)
        self.steps.go.setText("▶  Start: the motor turns")
        self._simulated = label(_SIMULATED, "note")
        self.setLayout(column(label(BELT_OFF_INTRO), self._simulated, self.belt_is_off, (self.steps, 1)))
        session.changed.connect(self._refresh)
        follow_when_shown(self, session.rig_changed, self._refresh)
        self._refresh()

    def _left(self) -> list[CheckStep]:
        steps = belt_off_steps(self._session.rig)
        if self._session.ports.simulated:
            steps = tuple(step for step in steps if step.key == "stop" or not needs_hands(step))
        passed = [key for key, finding in self._findings.items() if finding.verdict == "ok"]
        return [step for step in steps if step.key not in passed]

    def _restart(self) -> None:
        self._findings = {}
        self.steps.show_findings(())
        self.belt_is_off.setChecked(False)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        if session.port != self._port:  # what was found was true of another board
            self._port = session.port
            self._restart()
        left = self._left()
        if left:
            about = left[0].about
            if left[0].key == "stop":
                about += " Press STOP, Esc or Space."
            self.steps.show_step(left[0].title, about, left[1:])
        else:
            self.steps.show_step("✓ The motor stops in every way that was tried", _DONE, ())
        self._simulated.setVisible(session.ports.simulated)
        self.belt_is_off.setVisible(bool(left))
        self.steps.go.setVisible(bool(left))
        self.steps.go.setEnabled(self.belt_is_off.isChecked() and not session.job)
        self.steps.again.setEnabled(bool(self._findings) and not session.job)

    def _pressed(self) -> None:
        session = self._session
        key = self._left()[0].key

        def found(finding: Finding) -> None:
            self._findings[key] = finding
            self.steps.show_findings(self._findings.values())
            self._refresh()

        session.start_table_job("Testing the stops", lambda link: try_belt_off(link, key, session.progress), found)
