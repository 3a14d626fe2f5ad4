"""A stored run as a structural engineer asks for it: each floor against the table, and the base shear."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.response import base_shear, floor_displacements
from shaketable.core.arrays import peak
from shaketable.core.levels import DAMPER, Level
from shaketable.present.charts import Chart
from shaketable.present.figures.hysteresis import measured_loops_chart
from shaketable.present.response import response_notes, response_table
from shaketable.present.values import ResultTable
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.widgets.basic import SidePanel, Tabs, card, column, heading, label, pages, row, set_lines
from shaketable.ui.widgets.notices import WarningsLine
from shaketable.ui.widgets.table import TableWidget


class FloorsPanel(QWidget):
    """The traces of floor displacement and base shear, beside their peaks."""

    def __init__(self) -> None:
        super().__init__()
        self.overlay = Overlay()
        self.table = TableWidget(rows_shown=12)
        self._title = heading()
        self._notes = label(role="note")
        self.loops = ChartView()
        self._pages = pages(self.overlay, self.loops)
        self._shown = Tabs(["In time", "Loops"])
        self._shown.chosen.connect(self._show_page)
        self._loops: Chart | None = None
        top = row((self._title, 1), self.overlay.key, self._shown)
        side = SidePanel(heading("Displacement against the table"), self.table, self._notes, None, ems=23)
        self.warnings = WarningsLine()
        self.setLayout(column((row((card(top, (self._pages, 1), gap=2), 1), side), 1), self.warnings, gap=1))

    def _show_page(self) -> None:
        self._shown.setVisible(self._loops is not None)
        self._pages.setCurrentIndex(self._shown.index if self._loops else 0)
        if self._pages.currentIndex():
            self.loops.show_chart(self._loops)

    def show_run(self, comparison: Comparison) -> None:
        """Draw a run, in place of the last one."""
        run = comparison.run
        self._title.set(f"{run.source.capitalize()}: {run.plain_name}")
        self.warnings.set(comparison.warnings)
        self._loops = measured_loops_chart(comparison)
        self._show_page()
        table = response_table(comparison)
        levels = floor_displacements(comparison)
        roof_first = [*reversed(table.rows[: len(levels)]), *table.rows[len(levels) :]]
        headings = ("", "Peak", "Predicted", "rms") if comparison.has_model else ("", "Peak", "rms")
        self.table.show_table(ResultTable(headings, roof_first))
        self.overlay.key.setVisible(comparison.has_model)
        set_lines(self._notes, *response_notes(comparison))
        names = [f"{Level(each.level).label.capitalize()}, mm" for each in levels]
        pairs = [(1000 * each.measured_m, 1000 * each.predicted_m) for each in levels]
        own_mm = [peak(np.nan_to_num(np.array(pair))) for pair in pairs]
        floors_mm = max((mm for mm, each in zip(own_mm, levels, strict=True) if each.level != DAMPER), default=0.0)
        amplitudes = [max(mm, floors_mm) for mm in own_mm]
        if (shear := base_shear(comparison)) is not None:
            names.insert(0, "Base shear, N")
            pairs.insert(0, (shear.measured_n, shear.predicted_n))
            amplitudes.insert(0, max(peak(shear.measured_n), peak(shear.predicted_n)))
        self.overlay.sheet.source = run.source
        self.overlay.arrange(names)
        self.overlay.set_time(0, max(run.samples, 1) / run.rate_hz)
        for strip, (measured, predicted), amplitude in zip(self.overlay.strips, pairs, amplitudes, strict=True):
            strip.set_amplitude(amplitude)
            strip.measured.set(measured, run.rate_hz)
            strip.predicted.set(predicted if comparison.has_model else np.zeros(0), run.rate_hz)
