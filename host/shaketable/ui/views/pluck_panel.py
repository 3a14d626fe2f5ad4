"""A pluck test's answer: the decay, the table of peaks, and how frequency and damping change with amplitude."""

from PySide6.QtWidgets import QWidget

from shaketable.present.calibration import pluck_results
from shaketable.present.figures.calibration import pluck_chart
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.widgets.basic import SidePanel, button, card, heading, label, row, set_lines
from shaketable.ui.widgets.dialogs import save_file
from shaketable.ui.widgets.notices import warning_lines
from shaketable.ui.widgets.table import TableWidget
from shaketable.workflows.pluck import Pluck, write_peaks


class PluckPanel(QWidget):
    """The decay with its peaks marked, their table, and the trends with amplitude."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.result: Pluck | None = None
        self.answer = label(role="heading")
        self._warnings = label(role="warning")
        self._title = heading()
        self.peaks = TableWidget()
        self.save = button("Save the table of peaks…", self._ask_to_save)
        self.chart = ChartView(3)
        self.chart.sheet.parts.insert(0, self._title)
        side = SidePanel(self.answer, self._warnings, (self.peaks, 1), self.save, ems=31)
        self.setLayout(row(side, (card(self._title, (self.chart, 1)), 1)))

    def show_result(self, pluck: Pluck) -> None:
        self.result = pluck
        shown = pluck_results(pluck)
        self._title.set(shown.title)
        set_lines(self.answer, *shown.answer)
        set_lines(self._warnings, *warning_lines(shown.warnings))
        self.peaks.show_table(shown.peaks)
        self.chart.show_chart(pluck_chart(pluck))

    def _ask_to_save(self) -> None:
        if (pluck := self.result) is not None:
            kinds = "Spreadsheet (*.csv)"
            save_file(
                self,
                self._session,
                "Save the peaks",
                "peaks.csv",
                kinds,
                lambda path: write_peaks(pluck, path, force=True),
            )
