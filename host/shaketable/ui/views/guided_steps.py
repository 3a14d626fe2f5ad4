"""A check that is done a step at a time, each begun by a press, with what each step found."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.present.wiring import finding_line
from shaketable.ui.widgets.basic import button, clear, column, label, row, scrolling, set_lines
from shaketable.workflows.doctor.findings import CheckStep, Finding

_MARKS = {"ok": "✓", "warning": "⚠", "corrected": "✎", "failed": "✕", "skipped": "–"}
_ROLES = {"warning": "caution", "corrected": "caution", "failed": "error", "skipped": "note"}


class GuidedSteps(QWidget):
    """The step that is next with its button, the findings so far, and the steps to come.

    A check that passed is only named, with its figures and addresses kept for the details.
    """

    def __init__(self, pressed: Callable[[], object], restart: Callable[[], object]) -> None:
        super().__init__()
        self.title = label(role="heading")
        self.about = label()
        self.go = button("", pressed, "primary")
        self.again = button("Start again", restart)
        self.details = QCheckBox("Show the details")
        self.details.toggled.connect(lambda: self.show_findings(self._shown))
        self._shown: tuple[Finding, ...] = ()
        self._ahead = label(role="note")
        self._findings = column(gap=4)
        listed = scrolling(column(self._findings, self._ahead, None))
        bar = listed.verticalScrollBar()
        bar.rangeChanged.connect(lambda low, high: bar.setValue(high))
        self.setLayout(column(self.title, self.about, row(self.go, self.again, None, self.details), (listed, 1)))

    def show_step(self, title: str, about: str, later: Sequence[CheckStep]) -> None:
        """Say what comes next, and after it."""
        set_lines(self.title, title)
        set_lines(self.about, about)
        lines = [f"○  {step.title}" for step in later]
        set_lines(self._ahead, *(["Still to come:", *lines] if lines else []))

    def show_findings(self, findings: Iterable[Finding]) -> None:
        """List these, in place of the last ones."""
        clear(self._findings)
        self._shown = tuple(findings)
        for finding in self._shown:
            brief = finding.verdict == "ok" and not finding.cure and not self.details.isChecked()
            words = f"{_MARKS[finding.verdict]}  " + (finding.check.capitalize() if brief else finding_line(finding))
            line = label(words, _ROLES.get(finding.verdict, ""))
            self._findings.addWidget(line)
            line.show()  # now, so that the list does not flicker
