"""What changed between two calibrations."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.present.calibration import changes_results
from shaketable.present.figures.calibration import changes_chart
from shaketable.runs.catalogue import Entry, catalogue
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.widgets.basic import card, choice, column, heading, label, row, set_lines
from shaketable.ui.widgets.notices import explain, warning_lines
from shaketable.ui.widgets.table import TableWidget
from shaketable.workflows.changes import Changes, what_changed

_TOO_FEW = "This needs two calibrations. Calibrate, change the building, and calibrate again."


class ChangesPanel(QWidget):
    """Two stored calibrations to choose, and each storey's change between them."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._entries: list[Entry] = []
        self.result: Changes | None = None
        self.before = choice((), lambda index: self._compare())
        self.after = choice((), lambda index: self._compare())
        self.verdict = label(role="title")
        self._warnings = label(role="warning")
        self._title = heading("What changed")
        self.table = TableWidget()
        self.chart = ChartView(1)
        self.chart.sheet.parts.insert(0, self._title)
        pickers = row(label("Before", wrap=False), (self.before, 1), label("After", wrap=False), (self.after, 1))
        chart = card(self._title, (self.chart, 1), gap=2)
        self.setLayout(column(card(pickers, self.verdict, self._warnings), (row((card(self.table), 1), (chart, 1)), 1)))
        self._latest = LatestTask(session.tasks, self._compared, lambda error: self._blank(explain(error).text))

    def showEvent(self, event: QShowEvent) -> None:
        folder = self._session.runs_folder
        self._session.tasks.run(lambda: [entry for entry in catalogue(folder) if entry.calibrated], self._listed)

    def _listed(self, entries: list[Entry]) -> None:
        if entries != self._entries:
            self._entries = entries
            names = [f"{each.created:%d %b %H:%M:%S}, {each.plain_caption}, {each.facts}" for each in entries]
            for box, first in ((self.before, 1), (self.after, 0)):
                box.clear()
                box.addItems(names)
                box.setCurrentIndex(first)
        self._compare()

    def _compare(self) -> None:
        if len(self._entries) < 2:
            self._blank(_TOO_FEW)
        else:
            before, after = (self._entries[box.currentIndex()].folder for box in (self.before, self.after))
            self._latest.ask(lambda: what_changed(before, after))

    def _blank(self, why: str) -> None:
        self.result = None
        set_lines(self.verdict, why)
        set_lines(self._warnings)
        self.table.fill([])
        self.chart.show_chart(None)

    def _compared(self, changes: Changes) -> None:
        self.result = changes
        shown = changes_results(changes)
        set_lines(self.verdict, shown.verdict.text)
        set_lines(self._warnings, *warning_lines(shown.warnings))
        self._title.set(shown.title)
        top_first = replace(shown.storeys, rows=shown.storeys.rows[::-1])  # as the bars stand
        self.table.show_table(top_first)
        self.chart.show_chart(changes_chart(changes))
