"""The charts beside a run's overlay: its peaks, its FFT, and how true the table played."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.run_traces import FFT_S, RECENT_S, RunTraces
from shaketable.core.units import G_M_S2
from shaketable.ui.plots.bars import StoreyBars
from shaketable.ui.plots.base import Legend, Plot, round_up
from shaketable.ui.widgets.basic import TextLine, column, heading, row

_FFT_POINTS = 200


class PeakChart(QWidget):
    """The measured and predicted peak drift of each storey."""

    def __init__(self) -> None:
        super().__init__()
        self.title = heading("Peak drift, mm")
        self.profile = StoreyBars()
        self.setLayout(column(self.title, (self.profile, 1), gap=4))

    def draw(self, traces: RunTraces, index: int, most_mm: float) -> None:
        measured, predicted = (1000 * traces.peaks_m(index)).tolist()
        self.title.set("Peak drift, mm" if traces.expected else f"Last {RECENT_S:g} s, peak mm")
        self.profile.set([span.name for span in traces.spans], most_mm, measured=measured, predicted=predicted)


class FftChart(QWidget):
    """The amplitude spectra of the top sensor and the table, with the model's modes marked."""

    def __init__(self) -> None:
        super().__init__()
        self.title = heading("FFT, g")
        self.plot = Plot("Hz; dotted: modes")
        self.table = self.plot.curve("table")
        self.top = self.plot.curve("measured")
        self._most = 0.0
        self._top_hz = 16.0
        self.strongest = TextLine(ink="ink")
        self.plot.set_range((0, self._top_hz), (0, 0.1))
        self.setLayout(column(self.title, self.strongest, Legend(measured="Top", table="Table"), (self.plot, 1), gap=0))

    def begin(self, traces: RunTraces) -> None:
        modes_hz = traces.modes_hz[:5]
        self._most = 0.0
        self._top_hz = min(traces.rate_hz / 2, 1.2 * max(modes_hz[-1], 5.0))
        self.plot.set_range(x=(0, self._top_hz))
        self.plot.mark(modes_hz, [""] * len(modes_hz))

    def clear(self) -> None:
        for curve in (self.table, self.top):
            curve.setData([], [])
        self.plot.mark([], [])
        self.title.set("FFT, g")
        self.strongest.set("")

    def draw(self, traces: RunTraces, index: int | None) -> None:
        frequency_hz, top_g, table_g = traces.fft_g(index)
        lines = int(np.searchsorted(frequency_hz, self._top_hz))
        starts = np.arange(0, lines, max(1, lines // _FFT_POINTS))
        for curve, amplitude_g in ((self.table, table_g), (self.top, top_g)):
            curve.setData(frequency_hz[starts], np.maximum.reduceat(amplitude_g[:lines], starts))
        at = 1 + top_g[1:lines].argmax() if lines > 1 else 0
        self.strongest.set(
            f"Top peaks at {frequency_hz[at]:.{2 if index is None else 1}f} Hz" if top_g[at] > 0.005 else ""
        )
        most = max(top_g[:lines].max(), table_g[:lines].max(), 0.01)
        if index is None or most > self._most:
            self._most = round_up(most * (1.05 if index is None else 1.5))
            self.plot.set_range(y=(0, self._most))
        self.title.set("FFT of the run, g" if index is None else f"FFT of the last {FFT_S:g} s, g")


class TableChart(QWidget):
    """Target against achieved, in time and as response spectra."""

    def __init__(self) -> None:
        super().__init__()
        self.score = TextLine(ink="ink")
        self.verdict = TextLine(ink="ink")
        self.in_time = Plot("Time, s", "Table, g")
        self.by_period = Plot("Period, s", "Spectrum, g", log_x=True)

        self.achieved = self.in_time.trace("measured")
        self.target = self.in_time.trace("predicted")
        self._spectra = self.by_period.curve("measured"), self.by_period.curve("model")
        top = row((self.score, 1), Legend(measured="Achieved", predicted="Target"))
        self.setLayout(column(top, (self.in_time, 1), self.verdict, (self.by_period, 1), gap=2))

    def draw(self, traces: RunTraces) -> None:
        table = traces.comparison.table if traces.comparison else None
        spectra = traces.spectra
        if table is None or spectra is None:
            return
        self.score.set(f"nrmse {table.nrmse:.2f}, within the table's band")
        self.verdict.set(spectra.line)
        self.achieved.set(table.achieved_m_s2, traces.rate_hz, 1 / G_M_S2)
        self.target.set(table.target_m_s2, traces.rate_hz, 1 / G_M_S2)
        most = 1.1 * round_up(np.abs([table.achieved_m_s2, table.target_m_s2]).max() / G_M_S2)
        length_s = len(table.target_m_s2) / traces.rate_hz
        periods = np.log10(spectra.periods_s)
        self.in_time.allow_zoom(0, length_s)
        self.in_time.set_range((0, length_s), (-most, most))
        for curve, psa_g in zip(self._spectra, (spectra.achieved_psa_g, spectra.target_psa_g), strict=True):
            curve.setData(periods, psa_g)
        highest = max(spectra.achieved_psa_g.max(), spectra.target_psa_g.max())
        self.by_period.set_range((periods.min(), periods.max()), (0, round_up(1.05 * highest)))
