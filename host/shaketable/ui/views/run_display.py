"""One run on show, live or replayed: the moving building, the overlay, and the charts beside them."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.analysis.run_traces import RunTraces
from shaketable.analysis.scores import peak
from shaketable.core.arrays import Array
from shaketable.present.run import NRMSE_MEANING, scores_line
from shaketable.rig import Rig
from shaketable.rig.spans import level_name, spans_between
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.bars import figures
from shaketable.ui.plots.base import Legend
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.plots.run_charts import FftChart, PeakChart, TableChart
from shaketable.ui.views import captions
from shaketable.ui.widgets.basic import Tabs, TextLine, button, card, column, group, pages, row, set_tooltip
from shaketable.ui.widgets.notices import WarningsLine
from shaketable.ui.widgets.playback_bar import PlaybackBar, frame_timer

DRIFT, ACCELERATION, TABLE, CHARTS = range(4)
_PAGE_S = 20.0  # of a run with no set end; the axis turns a page instead of scrolling
_LONGEST_PAGE_S = 120.0
_CHART_INTERVAL_S = 0.09
_HEADROOM = 1.5


class RunDisplay(QWidget):
    """One run: the moving building, the overlay and the charts. With ``compact``, the charts are on a tab."""

    def __init__(self, compact: bool = False) -> None:
        super().__init__()
        self.traces: RunTraces | None = None
        self.index = 0
        self._count = 0
        self._next_chart = 0
        self._chart_due_s = 0.0
        self._reach: dict[object, float] = {}
        self._sway_m = 0.0
        self.title = TextLine(ink="ink", bold=True)
        self.picture = BuildingPicture("Measured", "Predicted")
        self.overlay = Overlay()
        self.table_chart = TableChart()
        self.peaks = PeakChart()
        self.fft = FftChart()
        names = ["Drift", "Acceleration", "Table"]
        self.tabs = Tabs([*names, "Peaks, FFT"] if compact else names)
        self.cursors = button("Cursors", self._toggle_cursors, "tab", "Two lines to drag, for reading times and values")
        self.cursors.setCheckable(True)
        self.playback = PlaybackBar()
        self.filtering = TextLine()
        self.warnings = WarningsLine()
        key = Legend(measured="Measured", predicted="Predicted")
        set_tooltip(self.overlay, NRMSE_MEANING)
        self._pages = pages(
            group(column(*([row(None, key)] if compact else []), (self.overlay, 1), gap=0)), self.table_chart
        )
        top = row(self.tabs, None, *([] if compact else [key]), self.cursors)
        middle = card(top, (self._pages, 1), self.playback, gap=3)
        self._pages.currentChanged.connect(lambda page: key.setVisible(page == 0))
        cards = row((card(self.title, (self.picture, 1)), 32), (middle, 52))
        if compact:
            self._pages.addWidget(group(column((self.peaks, 1), (self.fft, 1))))
        else:
            cards.addLayout(column((card((self.peaks, 1)), 1), (card((self.fft, 1)), 1)), 22)
        self.setLayout(column((cards, 1), self.warnings, self.filtering, gap=1))
        self._timer = frame_timer(self)
        self._timer.timeout.connect(self._follow)
        self.tabs.chosen.connect(self._lay_out)
        self.playback.moved.connect(self._replay)
        self.overlay.scrubbed.connect(self.playback.scrub)
        self.overlay.cursors_moved.connect(self._write_figures)

    def show_empty(self, rig: Rig, words: str) -> None:
        """The building at rest, and axes that wait for a run."""
        self._begin(None, rig)
        self.title.set(rig.name)
        self.picture.caption = ""
        spans = spans_between([channel.level for channel in rig.channels], rig.building)
        self.overlay.arrange(["Table, g", *(f"{span.name}, mm" for span in spans)])
        self.overlay.set_time(0, _PAGE_S)
        for i, strip in enumerate(self.overlay.strips):
            strip.set_amplitude(16 if i else 0.4)
            strip.figures.set("")
            for trace in (strip.measured, strip.predicted):
                trace.set(np.zeros(0))
        self.peaks.profile.set([span.name for span in spans], measured=[], predicted=[])
        self.fft.clear()
        self._pages.setCurrentIndex(0)
        self.filtering.set("")
        self.overlay.invite(words)

    def show_traces(self, traces: RunTraces) -> None:
        self._begin(traces, traces.rig)
        self.title.set(captions.title(traces))
        self.fft.begin(traces)
        self.picture.scale_for_sway(traces.sway_m or 0.01)
        self._count = traces.count
        self.index = max(0, traces.count - 1)
        self._sway_m = _HEADROOM * traces.sway_m
        self.playback.set_length(traces.count / traces.rate_hz if traces.comparison else 0.0)
        self._lay_out()
        if traces.comparison:
            self.table_chart.draw(traces)
            self.playback.go(self.playback.length_s)
        elif self.isVisible():
            self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        if self.traces is not None and self.traces.comparison is None:
            self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _begin(self, traces: RunTraces | None, rig: Rig) -> None:
        self._timer.stop()
        self.traces = None
        stored = traces is not None and traces.comparison is not None
        self.playback.set_length(0.0)
        self.playback.scrub(0.0)
        self.playback.setEnabled(stored)
        self.cursors.setEnabled(traces is not None)
        self.cursors.setChecked(False)
        self.overlay.place_cursors(())
        self.overlay.place_playhead(None)
        self.overlay.invite("")
        self.picture.set_building(rig.building)
        self.tabs.setEnabled(traces is not None)
        self.tabs.buttons[TABLE].setEnabled(traces is not None and traces.spectra is not None)
        if not self.tabs.buttons[self.tabs.index].isEnabled():
            self.tabs.choose(DRIFT)
        self.warnings.set(captions.warnings(traces) if traces else ())
        self.traces = traces

    def _series(self, traces: RunTraces) -> list[tuple[str, object, float, Array, Array | None]]:
        """For each strip: its name, which others share its scale, the factor to its unit, and its two traces."""
        series: list[tuple[str, object, float, Array, Array | None]] = [("Table, g", "table", 1, traces.table_g, None)]
        for i, span in enumerate(traces.spans):
            if self.tabs.index == ACCELERATION:
                predicted = None if traces.predicted_g is None else traces.predicted_g[:, i]
                series.append((f"{level_name(span.upper).capitalize()}, g", "g", 1, traces.measured_g[:, i], predicted))
            else:
                series.append((f"{span.name}, mm", span.kind, 1000, traces.measured_m[:, i], traces.predicted_m[:, i]))
        return series

    def _lay_out(self, *_: Any) -> None:
        if (traces := self.traces) is None:
            return
        self._pages.setCurrentIndex(max(0, self.tabs.index - ACCELERATION))
        self.overlay.arrange([name for name, *_ in self._series(traces)])
        self.overlay.strips[0].measured.kind = "table"
        self.overlay.set_time(*self._page(traces))
        self._reach = {"table": 1.25 * traces.planned_g, "storey": 1000 * _HEADROOM * traces.planned_drift_m}
        self._feed(traces, 0, traces.count)
        self._write_figures()

    def _page(self, traces: RunTraces) -> tuple[float, float]:
        if traces.comparison:
            return 0.0, max(traces.count, 1) / traces.rate_hz
        page_s = min(traces.expected / traces.rate_hz, _LONGEST_PAGE_S) if traces.expected else _PAGE_S
        start_s = max(0, self._count - 1) / traces.rate_hz // page_s * page_s
        return start_s, start_s + page_s

    def _feed(self, traces: RunTraces, before: int, count: int) -> None:
        series = self._series(traces)
        reach = self._reach
        for _, shared, scale, *pair in series:
            most = scale * max(peak(values[before:count]) for values in pair if values is not None)
            if traces.comparison is None:  # or the noise before the motion would fill the strip
                most = max(most, 0.02 if scale == 1 else 1.0)
            if most > reach.get(shared, 0.0):
                reach[shared] = most * (1.0 if traces.comparison else _HEADROOM)
        for strip, (_, shared, scale, *pair) in zip(self.overlay.strips, series, strict=True):
            strip.set_amplitude(reach.get(shared, 0.0))
            for trace, values in zip((strip.measured, strip.predicted), pair, strict=True):
                trace.set(np.zeros(0) if values is None else values[:count], traces.rate_hz, scale, grown=before > 0)

    def _follow(self) -> None:
        """A frame of a live run: skip frames, never samples."""
        if (traces := self.traces) is None:
            return
        traces.catch_up()
        if (count := traces.count) == self._count:
            return
        before = self._count
        self._count = count
        self.index = count - 1
        if (page := self._page(traces)) != self.overlay.whole_s:
            self.overlay.set_time(*page)
        self._feed(traces, before, count)
        if traces.sway_m > self._sway_m:
            self._sway_m = _HEADROOM * traces.sway_m
            self.picture.scale_for_sway(traces.sway_m)
        self._pose(traces)

    def _replay(self, time_s: float) -> None:
        if (traces := self.traces) is None or traces.comparison is None:
            return
        self.index = min(round(time_s * traces.rate_hz), max(0, traces.count - 1))
        self.overlay.place_playhead(None if self._at_the_end else time_s)
        self._pose(traces)

    @property
    def _at_the_end(self) -> bool:
        return 0 < self.playback.length_s <= self.playback.time_s

    def _pose(self, traces: RunTraces) -> None:
        self.picture.set_poses(traces.poses(self.index), traces.table_m[self.index] if traces.count else 0.0)
        charts: tuple[Callable[[], None], ...] = (
            lambda: self.fft.draw(traces, None if self._at_the_end else self.index),
            lambda: self.peaks.draw(traces, self.index, self._reach.get("storey", 0.0)),
            self._write_figures,
        )
        if traces.comparison and not self.playback.playing:
            for draw_chart in charts:
                draw_chart()
        elif time.monotonic() >= self._chart_due_s:  # in turn, so that no frame has them all
            self._next_chart = (self._next_chart + 1) % len(charts)
            self._chart_due_s = time.monotonic() + _CHART_INTERVAL_S
            charts[self._next_chart]()

    def _toggle_cursors(self) -> None:
        low, high = self.overlay.shown_s
        fractions = (0.35, 0.65) if self.cursors.isChecked() else ()
        self.overlay.place_cursors([low + fraction * (high - low) for fraction in fractions])

    def _write_figures(self) -> None:
        if (traces := self.traces) is None:
            return
        times_s = self.overlay.cursors_s
        comparison = traces.comparison
        count = traces.count
        if comparison is None:
            self.playback.show_time(count / traces.rate_hz)
        for i, (strip, series) in enumerate(zip(self.overlay.strips, self._series(traces), strict=False)):
            scale = series[2]
            measured = series[3]
            words = ""
            ink = "ink"
            if times_s:
                rows = [round(time_s * traces.rate_hz) for time_s in times_s]
                words = "A {}, B {}".format(*(f"{scale * measured[at]:.3g}" if at < count else "–" for at in rows))
            elif i == 0 or self.tabs.index == ACCELERATION:
                words = f"peak {figures(peak(measured[:count]))}"
                scored = comparison and (comparison.accelerations[i - 1] if i else comparison.table)
                words += f" · nrmse {scored.nrmse:.2f}{'' if i else ' against its target'}" if scored else ""
            elif traces.scores:
                words = scores_line(traces.scores[i - 1])
                ink = "ink" if traces.scores[i - 1].resolved else "warning"
            strip.figures.set(words, ink)
        self.filtering.set(*((captions.cursors(times_s), "ink") if times_s else (captions.filtering(traces), "faint")))


class LiveRunDisplay(RunDisplay):
    """Shows whatever the table is doing, or did last."""

    def __init__(self, session: RigSession, words: str = "") -> None:
        super().__init__()
        self._session = session
        self._words = words
        self._stale = True
        session.traces_changed.connect(self._refresh)
        session.rig_changed.connect(self._rig_changed)

    def invite(self, words: str) -> None:
        """What the empty axes say."""
        self._words = words
        if self.traces is None:
            self.overlay.invite(words)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._refresh()
        super().showEvent(event)

    def _rig_changed(self) -> None:
        if self._session.traces is None:
            self._refresh()

    def _refresh(self) -> None:
        self._stale = not self.isVisible()
        if self._stale:
            return
        if self._session.traces is None:
            self.show_empty(self._session.rig, self._words)
        else:
            self.show_traces(self._session.traces)
