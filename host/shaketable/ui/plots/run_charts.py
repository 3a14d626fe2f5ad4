"""The charts beside a run's overlay: its peaks, its FFT, and how true the table played."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.run_traces import FFT_S, RECENT_S, RunTraces
from shaketable.core.units import G_M_S2
from shaketable.present.plain import error_label
from shaketable.present.structure import structure_lines
from shaketable.ui.plots.axis import round_up
from shaketable.ui.plots.bars import StoreyBars
from shaketable.ui.plots.legend import Legend
from shaketable.ui.plots.menu import Sheet
from shaketable.ui.plots.plot import Plot
from shaketable.ui.widgets.basic import TextLine, column, heading, label, row, set_lines
from shearframe.measure.spectra import shown_range_hz

_MOST_MODES = 5
_LOWEST_PEAK_HZ = 0.2
_WEAKEST_PEAK_G = 0.005


class PeakChart(QWidget):
    """The measured and predicted peak drift of each storey; with no model, what was measured of the structure."""

    def __init__(self) -> None:
        super().__init__()
        self.title = heading("Peak drift, mm")
        self.profile = StoreyBars()
        self.profile.sheet.parts.insert(0, self.title)
        self.structure = label()
        self.structure.hide()
        self.setLayout(column(self.title, (self.profile, 100), self.structure, None, gap=4))

    def clear(self, names: Sequence[str]) -> None:
        """Show the storeys' names with no bars."""
        self.title.set("Peak drift, mm")
        self.profile.set(names, measured=[])
        self.profile.show()
        set_lines(self.structure)

    def draw(self, traces: RunTraces, index: int | None, most_mm: float) -> None:
        """Show the peaks up to a sample, or with None of the whole run, on a scale that reaches ``most_mm``."""
        names = [span.name for span in traces.spans]
        if traces.fell:
            self.clear(names)
            return
        self.profile.source = traces.manifest.source
        measured, predicted = traces.peaks_mm(index)
        title = "Peak drift, mm" if traces.expected else f"Last {RECENT_S:g} s, peak mm"
        lines = [] if traces.has_model or traces.comparison is None else structure_lines(traces.comparison)
        set_lines(self.structure, *lines)
        with_bars = not lines or len(names) > 1  # one bar would only repeat the sway
        self.profile.setVisible(with_bars)
        self.title.set(title if with_bars else "From the whole run")
        if traces.has_model:
            self.profile.set(names, most_mm, measured=measured, predicted=predicted)
        else:
            self.profile.set(names, most_mm, measured=measured)


class FftChart(QWidget):
    """The amplitude spectra of the top sensor and the table, with the model's modes marked."""

    def __init__(self) -> None:
        super().__init__()
        self.title = heading("FFT, g")
        self.plot = Plot("Frequency, Hz")
        self.plot.title = "Amplitude, g"
        self.plot.sheet.parts = [self]
        for axis in self.plot.axes:
            axis.may_be_log = True
        self._key = Legend(measured="Top", table="Table", mark="Modes")
        self._modes = [self.plot.vertical_line("mark") for _ in range(_MOST_MODES)]
        self.table = self.plot.curve("table")
        self.top = self.plot.curve("measured")
        self._most = 0.0
        self._top_hz = 16.0
        self.strongest = TextLine(ink="ink")
        self.plot.set_range((0, self._top_hz), (0, 0.1))
        self.setLayout(column(self.title, self.strongest, self._key, (self.plot, 1), gap=0))

    def begin(self, traces: RunTraces) -> None:
        """Start on a new run, and mark its model's modes."""
        modes_hz = traces.modes_hz[:_MOST_MODES]
        self._most = 0.0
        self._top_hz = min(traces.rate_hz / 2, 1.2 * modes_hz.max(initial=5.0))
        self._key.set_names(measured="Top", table="Table", mark="Modes" if len(modes_hz) else "")
        for line, frequency_hz in zip_longest(self._modes, modes_hz):
            line.move_to(frequency_hz)
        self.plot.show_all()
        self.plot.sheet.source = traces.manifest.source

    def clear(self) -> None:
        for curve in (self.table, self.top):
            curve.set([], [])
        for line in self._modes:
            line.move_to(None)
        self.title.set("FFT, g")
        self.strongest.set("")

    def draw(self, traces: RunTraces, index: int | None) -> None:
        """Show the spectra just before a sample, or with None of the whole run."""
        frequency_hz, top_g, table_g = traces.fft_g(index)
        strongest = np.where(frequency_hz > _LOWEST_PEAK_HZ, top_g, 0).argmax()
        if top_g[strongest] > _WEAKEST_PEAK_G:
            # A few seconds of a live run may be all noise, so only its peak may widen the range.
            if index is None or frequency_hz[strongest] > self._top_hz:
                self._top_hz = max(self._top_hz, shown_range_hz(frequency_hz, top_g))
            decimals = 2 if index is None else 1
            self.strongest.set(f"Top peaks at {frequency_hz[strongest]:.{decimals}f} Hz")
        else:
            self.strongest.set("")
        bins = max(1, int(np.searchsorted(frequency_hz, self._top_hz)))
        self.table.set(frequency_hz, table_g)
        self.top.set(frequency_hz, top_g)
        most = max(top_g[:bins].max(), table_g[:bins].max(), 0.01)
        if index is None or most > self._most:
            self._most = round_up(most * (1.05 if index is None else 1.5))
        self.plot.set_range((0, self._top_hz), (0, self._most))
        self.title.set("FFT of the run, g" if index is None else f"FFT of the last {FFT_S:g} s, g")


class TableChart(QWidget):
    """Target against achieved, in time and as response spectra."""

    def __init__(self) -> None:
        super().__init__()
        self.score = TextLine(ink="ink")
        self.verdict = TextLine(ink="ink")
        self.in_time = Plot("Time, s", "Table, g", in_time=True)
        self.by_period = Plot("Period, s", "Spectrum, g")
        self.by_period.set_log(self.by_period.x_axis, True)
        for axis in self.by_period.axes:
            axis.may_be_log = True
        self.in_time.sheet = self.by_period.sheet = Sheet([self])

        self.achieved = self.in_time.trace("measured")
        self.target = self.in_time.trace("predicted")
        self._spectra = self.by_period.curve("measured"), self.by_period.curve("predicted")
        top = row((self.score, 1), Legend(measured="Achieved", predicted="Target"))
        self.setLayout(column(top, (self.in_time, 1), self.verdict, (self.by_period, 1), gap=2))

    def draw(self, traces: RunTraces) -> None:
        table = traces.comparison.table if traces.comparison else None
        spectra = traces.spectra
        if table is None or spectra is None:
            return
        self.score.set(f"Within the table's band: {error_label(table.nrmse)}")
        self.in_time.sheet.source = traces.manifest.source
        self.verdict.set(spectra.line)
        self.achieved.set(table.achieved_m_s2, traces.rate_hz, 1 / G_M_S2)
        self.target.set(table.target_m_s2, traces.rate_hz, 1 / G_M_S2)
        most = 1.1 * round_up(np.abs([table.achieved_m_s2, table.target_m_s2]).max() / G_M_S2)
        length_s = len(table.target_m_s2) / traces.rate_hz
        periods = spectra.periods_s
        self.in_time.set_range((0, length_s), (-most, most))
        for curve, psa_g in zip(self._spectra, (spectra.achieved_psa_g, spectra.target_psa_g), strict=True):
            curve.set(periods, psa_g)
        highest = max(spectra.achieved_psa_g.max(), spectra.target_psa_g.max())
        self.by_period.set_range((periods.min(), periods.max()), (0, round_up(1.05 * highest)))
