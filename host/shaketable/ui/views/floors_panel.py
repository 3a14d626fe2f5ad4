"""A stored run as a structural engineer asks for it: each floor against the table, and the base shear."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.response import base_shear, floor_displacements
from shaketable.analysis.scores import peak
from shaketable.core.levels import Level
from shaketable.present.response import response_notes, response_table
from shaketable.ui.plots.base import Legend
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.widgets.basic import SidePanel, card, heading, label, row, set_lines
from shaketable.ui.widgets.table import TableWidget


class FloorsPanel(QWidget):
    """The traces of floor displacement and base shear, beside their peaks."""

    def __init__(self) -> None:
        super().__init__()
        self.overlay = Overlay()
        self.table = TableWidget(rows_shown=12)
        self._title = heading()
        self._notes = label(role="note")
        top = row((self._title, 1), Legend(measured="Measured", predicted="Predicted"))
        side = SidePanel(heading("Displacement against the table"), self.table, self._notes, None, ems=23)
        self.setLayout(row((card(top, (self.overlay, 1), gap=2), 1), side))

    def show_run(self, comparison: Comparison) -> None:
        """Draw a run, in place of the last one."""
        run = comparison.run
        self._title.set(f"{run.source.capitalize()}: {run.name}")
        table = response_table(comparison)
        self.table.show_table(type(table)(("", "Peak", "Predicted", "rms"), table.rows[::-1]))
        set_lines(self._notes, *response_notes(comparison))
        levels = floor_displacements(comparison)
        names = [f"{Level(each.level).label.capitalize()}, mm" for each in levels]
        pairs = [(1000 * each.measured_m, 1000 * each.predicted_m) for each in levels]
        widest_mm = max((peak(np.nan_to_num(values)) for pair in pairs for values in pair), default=0.0)
        amplitudes = [widest_mm for _ in levels]
        if (shear := base_shear(comparison)) is not None:
            names.insert(0, "Base shear, N")
            pairs.insert(0, (shear.measured_n, shear.predicted_n))
            amplitudes.insert(0, max(peak(shear.measured_n), peak(shear.predicted_n)))
        self.overlay.arrange(names)
        self.overlay.set_time(0, max(run.samples, 1) / run.rate_hz)
        for strip, (measured, predicted), amplitude in zip(self.overlay.strips, pairs, amplitudes, strict=True):
            strip.set_amplitude(amplitude)
            strip.measured.set(measured, run.rate_hz)
            strip.predicted.set(predicted if comparison.has_model else np.zeros(0), run.rate_hz)
