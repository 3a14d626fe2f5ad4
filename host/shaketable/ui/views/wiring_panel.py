"""The wiring check, a step at a time, each begun by a press."""

from PySide6.QtWidgets import QWidget

from shaketable.present.wiring import wiring_status
from shaketable.rig.sides import combined, table_side
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.guided_steps import GuidedSteps
from shaketable.ui.views.rig_pickers import ask_to_save_rig
from shaketable.ui.widgets.basic import button, column, label, row, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.ui.widgets.when_shown import follow_when_shown
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor import RULER, STEPS, Doctor, Finding, RulerTravel

_IN_USE = "What the check found is in use. Save it, or it must be done again next time."


class WiringPanel(QWidget):
    """The steps of the wiring check. What a step corrects is in use at once."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.doctor: Doctor | None = None
        self.step = 0
        self._examined: object = None  # the board and the table that the findings are true of
        self.status = label(role="lead")
        self.steps = GuidedSteps(self._pressed, self._reset)
        self._unsaved = label(_IN_USE, "caution")
        self.keep = button("Save the corrections…", lambda: ask_to_save_rig(self, session))
        self.setLayout(column(self.status, (self.steps, 1), row((self._unsaved, 1), self.keep)))
        session.changed.connect(self._refresh)
        follow_when_shown(self, session.rig_changed, self._refresh)
        self._refresh()

    def _subject(self) -> object:
        session = self._session
        return session.connection, table_side(session.rig), session.rig.building.levels

    def _reset(self) -> None:
        self.doctor = None
        self._examined = None
        self.step = 0
        self.steps.show_findings(())
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        if not session.job and self._examined not in (None, self._subject()):
            self._reset()
            return
        source = "simulated" if session.ports.simulated else "hardware"
        if (connection := session.connection) is not None:
            source = connection.source
        set_lines(self.status, wiring_status(session.rig, source).text)
        step = (*STEPS, RULER)[self.step]
        place = f"Step {self.step + 1} of {len(STEPS)}" if self.step < len(STEPS) else "Done. Optional"
        self.steps.show_step(f"{place}: {step.title}", step.about, STEPS[self.step + 1 :])
        self.steps.go.setText("▶  Check: the table moves" if step.moves else "Check")
        self.steps.go.setEnabled(not session.job)
        self.steps.again.setEnabled(self.doctor is not None and not session.job)
        found_something = self.doctor is not None and not session.job and self.doctor.changed
        for each in (self._unsaved, self.keep):
            each.setVisible(found_something and table_side(session.rig) != table_side(session.saved_rig))

    def _pressed(self) -> None:
        session = self._session
        index = self.step

        def doctor(connection: Connection) -> Doctor:
            if self.doctor is None or self.doctor.connection is not connection:
                self.doctor = Doctor(connection)
                self._examined = self._subject()
            return self.doctor

        if index < len(STEPS):
            session.start_table_job(
                "Checking", lambda link: doctor(link).do(STEPS[index].key, session.progress), self._found
            )
        else:
            session.start_table_job(
                "Swinging", lambda link: doctor(link).swing(session.progress), self._ask_for_the_ruler
            )

    def _found(self, findings: tuple[Finding, ...]) -> None:
        session = self._session
        if (doctor := self.doctor) is None:
            return  # the rig was changed while the step ran
        if all(finding.verdict != "failed" for finding in findings):  # else the same step is offered again
            self.step = min(self.step + 1, len(STEPS))
        self.steps.show_findings(doctor.findings)
        self._examined = None  # this change of the rig is our own
        session.set_rig(combined(session.rig, doctor.rig))
        self._examined = self._subject()

    def _ask_for_the_ruler(self, swing: RulerTravel) -> None:
        doctor = self.doctor
        table = NumberBox(0.1, 2000, "mm")
        top = NumberBox(0.1, 2000, "mm")
        if doctor is not None:
            fields: dict[str, QWidget] = {"The table's travel": table, "The top floor's travel": top}
            words = "What did you read off the ruler, from one end of the swing to the other?"
            FormDialog(
                self,
                self._session,
                RULER.title,
                words,
                fields,
                "Compare",
                lambda: self._found((doctor.judge_ruler(table.value(), top.value()),)),
            )
