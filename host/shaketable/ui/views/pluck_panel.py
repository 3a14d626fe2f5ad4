"""A pluck test's answer: the decay, the table of peaks, and how frequency and damping change with amplitude."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.core.arrays import peak
from shaketable.core.units import G_M_S2
from shaketable.present.calibration import pluck_results
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.base import Plot, round_up
from shaketable.ui.widgets.basic import SidePanel, button, card, column, heading, label, row, set_lines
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
        self._decay = Plot("Time, s", "g")
        self._curve = self._decay.trace("measured")
        self._dots = self._decay.dots("model")
        self._trends = [Plot("Amplitude, g") for _ in range(2)]
        self._points = [plot.dots("measured") for plot in self._trends]
        for plot in self._trends:
            plot.left_ems = 3.4
            plot.restyle()
        trends = (
            card(heading(name), (plot, 1))
            for name, plot in zip(("Frequency, Hz", "Damping, %"), self._trends, strict=True)
        )
        plots = column((card(self._title, (self._decay, 1)), 5), (row(*((each, 1) for each in trends)), 4))
        self.setLayout(row(SidePanel(self.answer, self._warnings, (self.peaks, 1), self.save, ems=31), (plots, 1)))

    def show_result(self, pluck: Pluck) -> None:
        self.result = pluck
        decay = pluck.decay
        shown = pluck_results(pluck)
        self._title.set(shown.title)
        set_lines(self.answer, *shown.answer)
        set_lines(self._warnings, *warning_lines(shown.warnings))
        self.peaks.show_table(shown.peaks)
        step_s = decay.time_s[1] - decay.time_s[0]
        self._curve.set(np.pad(decay.signal_m_s2, (round(decay.time_s[0] / step_s), 0)), 1 / step_s, 1 / G_M_S2)
        self._dots.setData(
            [each.time_s for each in decay.peaks],
            [each.amplitude_m_s2 / G_M_S2 for each in decay.peaks],
        )
        most = 1.15 * peak(decay.signal_m_s2) / G_M_S2
        self._decay.set_range((decay.time_s[0], decay.time_s[-1]), (-most, most))
        amplitudes_g = [point.amplitude_m_s2 / G_M_S2 for point in decay.by_amplitude]
        hz = [point.frequency_hz for point in decay.by_amplitude]
        percent = [100 * point.damping_ratio for point in decay.by_amplitude]
        # Wide enough that scatter does not look like a trend.
        spans = (
            (0.98 * min([decay.frequency_hz, *hz]), 1.02 * max([decay.frequency_hz, *hz])),
            (min([0, *percent]), round_up(1.3 * max([100 * decay.damping_ratio, *percent]))),
        )
        for plot, dots, values, span in zip(self._trends, self._points, (hz, percent), spans, strict=True):
            dots.setData(amplitudes_g, values)
            plot.set_range((0, 1.1 * max(amplitudes_g, default=most)), span)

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
