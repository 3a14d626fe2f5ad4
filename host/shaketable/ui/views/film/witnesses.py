"""Two runs of one shake, such as a film and accelerometers, lined up."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QWidget

from shaketable.analysis.run_traces import RunTraces
from shaketable.analysis.witnesses import Witnesses, witnesses_of
from shaketable.present.witnesses import alignment_line, witnesses_chart, witnesses_table
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.widgets.basic import SidePanel, button, card, label, row
from shaketable.ui.widgets.dialogs import present_large
from shaketable.ui.widgets.notices import Notice, warning_lines
from shaketable.ui.widgets.table import TableWidget


def show_witnesses(parent: QWidget, session: RigSession, runs: Sequence[RunTraces]) -> None:
    """Line two runs up, and show each drift as both measured it."""
    comparisons = [run.comparison for run in runs if run.comparison is not None]
    if len(comparisons) != 2:
        session.notify(Notice("First choose the other run of the same shake under Compare with.", "warning"))
        return

    def show(both: Witnesses) -> None:
        dialog = QDialog(parent.window())
        dialog.setWindowTitle("Two witnesses of one shake")
        chart = ChartView()
        table = TableWidget()
        words = label("\n\n".join([alignment_line(both), *warning_lines(both.warnings)]))
        side = SidePanel(words, (table, 1), row(None, button("Close", dialog.close)), ems=38)
        layout = row((card((chart, 1)), 1), side)
        layout.setContentsMargins(10, 10, 10, 10)
        dialog.setLayout(layout)
        present_large(dialog, session)
        chart.show_chart(witnesses_chart(both))
        table.show_table(witnesses_table(both))

    session.tasks.run(lambda: witnesses_of(*comparisons), show)
