"""The wiring check, a step at a time, each begun by a press."""

from PySide6.QtWidgets import QWidget

from shaketable.rig import Rig
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.rig_pickers import ask_to_save_rig
from shaketable.ui.widgets.basic import button, card, clear, column, label, row, scrolling, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor import RULER, STEPS, Doctor, Finding, Swing

_MARKS = {"ok": "✓", "warning": "⚠", "corrected": "✎", "failed": "✕", "skipped": "–"}
_ROLES = {"warning": "caution", "corrected": "caution", "failed": "error", "skipped": "note"}


class WiringPanel(QWidget):
    """The steps of the wiring check, and what each found."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.doctor: Doctor | None = None
        self.step = 0
        self._examined: tuple[Connection, Rig] | None = None
        self.title = label(role="heading")
        self.about = label()
        self._ahead = label()
        self.go = button("", self._pressed, "primary")
        self.again = button("Start again", self._reset)
        self.keep = button("Save the corrections…", self._keep)
        self._findings = column(gap=4)
        self._list = scrolling(column(self._findings, self._ahead, None))
        self._list.verticalScrollBar().rangeChanged.connect(
            lambda low, high: self._list.verticalScrollBar().setValue(high)
        )
        buttons = row(self.go, self.again, None)
        self.setLayout(
            column(
                card(label("4  Check the wiring", "title"), self.title, self.about, buttons, (self._list, 1), self.keep)
            )
        )
        session.changed.connect(self._refresh)
        session.rig_changed.connect(self._refresh)
        self._refresh()

    def _reset(self) -> None:
        self.doctor = None
        self._examined = None
        self.step = 0
        clear(self._findings)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        if not session.job and self._examined not in (None, (session.connection, session.rig)):
            self._reset()  # what it found was true of another board, or another rig
            return
        step = (*STEPS, RULER)[min(self.step, len(STEPS))]
        place = f"Step {self.step + 1} of {len(STEPS)}" if self.step < len(STEPS) else "Done. Optional"
        self.title.setText(f"{place}: {step.title}")
        set_lines(self.about, step.about)
        later = []
        for each in STEPS[self.step + 1 :]:
            later.append(f"○  {each.title} (the table moves)" if each.moves else f"○  {each.title}")
        set_lines(self._ahead, *(["Still to come:", *later] if later else []))
        self.go.setText("▶  Check: the table moves" if step.moves else "Check")
        self.go.setEnabled(not session.job)
        self.again.setEnabled(self.step > 0 and not session.job)
        self.keep.setVisible(self.doctor is not None and not session.job and self.doctor.changed)

    def _pressed(self) -> None:
        session = self._session
        index = self.step

        def doctor(connection: Connection) -> Doctor:
            if self.doctor is None or self._examined != (connection, connection.rig):
                self.doctor = Doctor(connection)
                self._examined = (connection, connection.rig)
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
        for finding in findings:
            name = f"{_MARKS[finding.verdict]}  {finding.check.capitalize()}: "
            words = name + finding.text + " " + finding.cure
            self._findings.addWidget(label(words, _ROLES.get(finding.verdict, "")))
        if all(finding.verdict != "failed" for finding in findings):  # else the same step is offered again
            self.step = min(self.step + 1, len(STEPS))
        self._refresh()

    def _ask_for_the_ruler(self, swing: Swing) -> None:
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

    def _keep(self) -> None:
        if self.doctor is not None:
            self._session.set_rig(self.doctor.rig)
            ask_to_save_rig(self, self._session)
