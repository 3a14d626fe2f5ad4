"""One run in full: the moving building, each storey's traces, and the charts beside them."""

from collections.abc import Callable, Sequence

import numpy as np

from shaketable.analysis.run_traces import RunTraces
from shaketable.core.arrays import Array, peak
from shaketable.core.levels import Level
from shaketable.core.units import G_M_S2
from shaketable.present import plain
from shaketable.present.peaks import gravities, nrmse_label, scores_line
from shaketable.present.run import NRMSE_MEANING
from shaketable.present.structure import structure_lines
from shaketable.rig import Rig
from shaketable.rig.spans import spans_between
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.run_charts import FftChart, PeakChart, TableChart
from shaketable.ui.views.animated_run import HEADROOM, AnimatedRun, Series
from shaketable.ui.widgets.basic import Tabs, TextLine, button, card, column, group, pages, row, set_tooltip

DRIFT, ACCELERATION, TABLE, CHARTS = range(4)
_LEAST_G = 0.025
_LEAST_MM = 1.0


class RunDisplay(AnimatedRun):
    """With ``compact``, the charts are on a tab instead of beside the overlay."""

    def __init__(self, compact: bool = False) -> None:
        super().__init__()
        self.table_chart = TableChart()
        self.peaks = PeakChart()
        self.fft = FftChart()
        names = ["Drift", "Acceleration", "Table"]
        self.tabs = Tabs([*names, "Peaks, FFT"] if compact else names)
        hint = "Two lines to drag, for reading times and values"
        self.cursors = button("Cursors", self._toggle_cursors, "tab", hint)
        self.cursors.setCheckable(True)
        self.details = button("Details", self._toggle_details, "link", "The filter, the noise floor and exact scores")
        self.details.setCheckable(True)
        self.footnote = TextLine()

        if compact:
            top = row(self.tabs, None, self.cursors)
            traces = column(row(None, self.key), (self.overlay, 1), gap=0)
        else:
            top = row(self.tabs, None, self.key, self.cursors)
            traces = column(self.overlay)
        self._pages = pages(group(traces), self.table_chart)
        middle = card(top, (self._pages, 1), self.playback, gap=3)
        cards = row((card(self.title, (self.picture, 1)), 32), (middle, 52))
        if compact:
            self._chart_column = group(column((self.peaks, 1), (self.fft, 1)))
            self._pages.addWidget(self._chart_column)
        else:
            self._chart_column = group(column((card((self.peaks, 1)), 1), (card((self.fft, 1)), 1)))
            cards.addWidget(self._chart_column, 22)
        self.setLayout(column((cards, 1), self.warnings, row((self.footnote, 1), self.details), gap=1))
        self._pages.currentChanged.connect(lambda page: self.key.setVisible(page == 0))
        self.tabs.chosen.connect(lambda index: self._arrange())
        self.overlay.cursors_moved.connect(self._write_figures)

    def withhold_findings(self, withheld: bool) -> None:
        """Hide the charts and details, which name the natural frequency, from students who are to find it."""
        self._chart_column.setVisible(not withheld)
        self.details.setVisible(not withheld)
        if withheld and self.details.isChecked():
            self.details.setChecked(False)
            self._toggle_details()

    def show_empty(self, rig: Rig) -> None:
        super().show_empty(rig)
        spans = spans_between([channel.level for channel in rig.channels], rig.building)
        self.peaks.clear([span.name for span in spans])
        self.fft.clear()
        self._pages.setCurrentIndex(0)
        self.footnote.set(plain.DRIFT_MEANING, "faint")

    def _begin(self, traces: RunTraces | None, rig: Rig) -> None:
        super()._begin(traces, rig)
        self.cursors.setChecked(False)
        for control in (self.cursors, self.tabs, self.details):
            control.setEnabled(traces is not None)
        self.tabs.buttons[TABLE].setEnabled(traces is not None and traces.spectra is not None)
        if not self.tabs.buttons[self.tabs.index].isEnabled():
            self.tabs.buttons[DRIFT].setChecked(True)
        if traces is not None:
            self.fft.begin(traces)
            self.table_chart.draw(traces)

    def _empty_series(self, rig: Rig) -> Sequence[Series]:
        spans = spans_between([channel.level for channel in rig.channels], rig.building)
        nothing = np.zeros(0)
        drifts = [Series(f"{span.name}, mm", span.kind, 1000, _LEAST_MM, nothing) for span in spans]
        return [_table_series(nothing), *drifts]

    def _series(self, traces: RunTraces) -> Sequence[Series]:
        if traces.comparison and not traces.manifest.has_lengths:
            return [Series("Top mark, pixels", "storey", 1, 1, traces.comparison.run.raw[:, -1].astype(float))]
        series = [_table_series(traces.table_g)]
        for i, span in enumerate(traces.spans):
            if self.tabs.index == ACCELERATION:
                name = f"{Level(span.upper).label.capitalize()}, g"
                predicted = None if traces.predicted_g is None else traces.predicted_g[:, i]
                series.append(Series(name, "floor", 1, _LEAST_G, traces.measured_g[:, i], predicted))
            else:
                drifts = (traces.measured_m[:, i], traces.predicted_m[:, i])
                series.append(Series(f"{span.name}, mm", span.kind, 1000, _LEAST_MM, *drifts))
        return series

    def _planned_reach(self, traces: RunTraces) -> dict[str, float]:
        return {"table": 1.25 * traces.planned_g, "storey": 1000 * HEADROOM * traces.planned_drift_m}

    def _charts(self, traces: RunTraces) -> Sequence[Callable[[], object]]:
        return (
            lambda: self.fft.draw(traces, None if self._at_the_end else self.index),
            lambda: self.peaks.draw(traces, None if self._at_the_end else self.index, self._reach.get("storey", 0.0)),
            self._write_figures,
        )

    def _arrange(self) -> None:
        self._pages.setCurrentIndex(max(0, self.tabs.index - ACCELERATION))
        super()._arrange()
        self._write_figures()

    def _toggle_cursors(self) -> None:
        low_s, high_s = self.overlay.shown_s
        fractions = (0.35, 0.65) if self.cursors.isChecked() else ()
        self.overlay.place_cursors([low_s + fraction * (high_s - low_s) for fraction in fractions])

    def _toggle_details(self) -> None:
        detailed = self.details.isChecked()
        self.details.setText("Hide details" if detailed else "Details")
        set_tooltip(self.overlay, NRMSE_MEANING if detailed else "")
        self._write_figures()

    def _write_figures(self) -> None:
        if (traces := self.traces) is None:
            return
        times_s = self.overlay.cursors_s
        for i, (strip, series) in enumerate(zip(self.overlay.strips, self._series(traces), strict=False)):
            if times_s:
                strip.figures.set(_at_cursors(traces, series, times_s), "ink")
            elif traces.comparison and not traces.manifest.has_lengths:
                strip.figures.set(" · ".join(structure_lines(traces.comparison)), "ink")
            elif i > 0 and traces.fell:
                strip.figures.set("not measured once it fell", "warning")
            elif i == 0 or self.tabs.index == ACCELERATION:
                strip.figures.set(self._acceleration_figures(traces, i, series), "ink")
            elif traces.scores:
                score = traces.scores[i - 1]
                strip.figures.set(scores_line(score, self._score_label), "warning" if score.doubtful else "ink")
        if times_s:
            self.footnote.set(plain.cursors_line(times_s), "ink")
        elif self.details.isChecked():
            self.footnote.set(plain.details_line(traces), "faint")
        else:
            self.footnote.set(plain.explanation_line(traces), "faint")

    def _score_label(self, nrmse: float) -> str:
        return nrmse_label(nrmse) if self.details.isChecked() else plain.error_label(nrmse)

    def _acceleration_figures(self, traces: RunTraces, strip: int, series: Series) -> str:
        if (comparison := traces.comparison) is None:
            return f"peak about {gravities(G_M_S2 * peak(series.measured[: traces.count]))}"
        peaks_m_s2 = [comparison.table_peak_m_s2, *(trace.measured_peak_m_s2 for trace in comparison.accelerations)]
        words = f"peak {gravities(peaks_m_s2[strip])}"
        scored = comparison.accelerations[strip - 1] if strip else comparison.table
        if scored is None or not scored.scored:
            return words
        score = self._score_label(scored.nrmse)
        return f"{words} · {score}" if strip else f"{words} · {score} against its target"


def _table_series(table_g: Array) -> Series:
    return Series("Table, g", "table", 1, _LEAST_G, table_g, kind="table")


def _at_cursors(traces: RunTraces, series: Series, times_s: Sequence[float]) -> str:
    readings = []
    for name, time_s in zip("AB", times_s, strict=True):
        at = round(time_s * traces.rate_hz)
        value = f"{series.factor * series.measured[at]:.3g}" if at < traces.count else "–"
        readings.append(f"{name} {value}")
    return ", ".join(readings)


class LiveRunDisplay(RunDisplay):
    """Shows whatever the table is doing, or did last. ``words`` stand on the empty axes."""

    def __init__(self, session: RigSession, words: str = "") -> None:
        super().__init__()
        self.follow(session)
        self.invite(words)
