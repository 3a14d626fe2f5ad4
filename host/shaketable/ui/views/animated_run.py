"""What every display of one run does: follow it live or replay it, with the building and the traces in step."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.analysis.run_traces import RunTraces
from shaketable.core.arrays import Array, peak
from shaketable.model import model_of
from shaketable.present.plain import run_title, run_warnings
from shaketable.rig import Rig
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.widgets.basic import TextLine
from shaketable.ui.widgets.notices import WarningsLine
from shaketable.ui.widgets.playback_bar import PlaybackBar, frame_timer

HEADROOM = 1.5  # over the largest value so far, so that a live axis seldom has to grow
_PAGE_S = 20.0  # of a run with no set end; the axis turns a page instead of scrolling
_LONGEST_PAGE_S = 120.0
_CHART_INTERVAL_S = 0.12
_POSE_LAG_S = 0.025  # at most, behind the newest sample
_FALL_SHOWN_S = 0.5  # of a replay's end; the guard takes about that long to be sure


@dataclass(frozen=True, eq=False)
class Series:
    """What one strip of the overlay shows.

    Attributes:
        name: With its unit.
        group: Strips of one group share a scale.
        factor: From the values to that unit.
        least: The least that a live axis reaches, in that unit, so that noise does not fill it.
        measured: The values.
        predicted: The model's, or None.
        kind: The line of the measured values.
    """

    name: str
    group: str
    factor: float
    least: float
    measured: Array
    predicted: Array | None = None
    kind: str = "measured"


class AnimatedRun(QWidget):
    """The parts that displays share. A subclass lays them out, and says what the strips and charts show.

    Attributes:
        traces: The run on show, or None.
        index: The sample at which the building is drawn.
    """

    def __init__(self, large: bool = False) -> None:
        super().__init__()
        self.traces: RunTraces | None = None
        self.index = 0
        self.title = TextLine(ink="ink", scale=1.2 if large else 0.86, bold=True)
        self.picture = BuildingPicture("Measured", "Predicted", large=large)
        self.overlay = Overlay(large)
        self.key = self.overlay.key
        self.playback = PlaybackBar()
        self.warnings = WarningsLine()
        self._session: RigSession | None = None
        self._stale = False
        self._invitation = ""
        self._expected_masses = 0
        self._count = 0
        self._revision = 0
        self._reach: dict[str, float] = {}
        self._pose_s = 0.0
        self._frame_at_s = 0.0
        self._next_chart = 0
        self._chart_due_s = 0.0
        self._timer = frame_timer(self)
        self._timer.timeout.connect(self._draw_live_frame)
        self.playback.moved.connect(self._replay)
        self.overlay.scrubbed.connect(self.playback.scrub)

    def follow(self, session: RigSession) -> None:
        """From now on, show whatever the table is doing, or did last."""
        self._session = session
        self._stale = True
        self.overlay.arrange([each.name for each in self._empty_series(session.rig)])  # making strips takes time
        session.traces_changed.connect(self._show_session)
        session.rig_changed.connect(self._rig_changed)

    def invite(self, words: str) -> None:
        """Set what the empty axes say."""
        self._invitation = words
        if self.traces is None:
            self.overlay.invite(words)

    def expect_virtual(self, masses: int) -> None:
        """Set how many virtual masses stand under the table until there is a run."""
        self._expected_masses = masses
        if self.traces is None:
            self.picture.set_virtual(masses)

    def show_empty(self, rig: Rig) -> None:
        """Show the building at rest, and axes that wait for a run."""
        self._begin(None, rig)
        self.title.set(rig.name)
        self.picture.scale_for_sway(0.0)
        self.picture.caption = ""
        series = self._empty_series(rig)
        self.overlay.arrange([each.name for each in series])
        self.overlay.set_time(0, _PAGE_S)
        for strip, each in zip(self.overlay.strips, series, strict=True):
            strip.set_amplitude(16 * each.least)
            strip.figures.set("")
            strip.measured.set(np.zeros(0))
            strip.predicted.set(np.zeros(0))
        self.overlay.invite(self._invitation)

    def show_traces(self, traces: RunTraces) -> None:
        """Show a run: as it goes on, or at its end if it is stored."""
        self._begin(traces, traces.rig)
        self.title.set(run_title(traces))
        self.picture.scale_for_sway(0.01 if traces.fell else traces.sway_m or 0.01)
        self._count = traces.count if traces.comparison else 0  # live traces follow their axes by a frame
        self.index = max(0, traces.count - 1)
        self._pose_s = 0.0
        self.playback.set_length(traces.count / traces.rate_hz if traces.comparison else 0.0)
        self._arrange()
        if traces.comparison:
            self.playback.go(self.playback.length_s)
        elif self.isVisible():
            self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._show_session()
        if self.traces is not None and self.traces.comparison is None:
            self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _series(self, traces: RunTraces) -> Sequence[Series]:
        """What the strips show of a run, from the bottom up."""
        raise NotImplementedError

    def _empty_series(self, rig: Rig) -> Sequence[Series]:
        """The same before any run."""
        raise NotImplementedError

    def _charts(self, traces: RunTraces) -> Sequence[Callable[[], object]]:
        """What else is to be brought up to ``index``. While the run plays, these take turns."""
        raise NotImplementedError

    def _planned_reach(self, traces: RunTraces) -> dict[str, float]:
        """How far each group's axis should reach from the start, by the check before the run."""
        raise NotImplementedError

    def _begin(self, traces: RunTraces | None, rig: Rig) -> None:
        self._timer.stop()
        self.traces = None
        self.playback.set_length(0.0)
        self.playback.scrub(0.0)
        self.playback.setEnabled(traces is not None and traces.comparison is not None)
        self.overlay.place_cursors(())
        self.overlay.place_playhead(None)
        self.overlay.invite("")
        self.overlay.sheet.source = traces.manifest.source if traces else ""
        has_model = model_of(rig) is not None if traces is None else traces.has_model
        self.picture.set_names(*(("Measured", "Predicted") if has_model else ("Measured",)))
        self.picture.set_building(rig.building)
        self.picture.set_virtual(self._expected_masses if traces is None else traces.virtual_masses)
        self.key.set_names(measured="Measured", predicted="Predicted" if has_model else "")
        self.warnings.set(run_warnings(traces) if traces else ())
        self.traces = traces

    def _rig_changed(self) -> None:
        if self._session is not None and self._session.traces is None:
            self._show_session()

    def _show_session(self) -> None:
        self._stale = not self.isVisible()
        if self._session is None or self._stale:
            return
        if self._session.traces is None:
            self.show_empty(self._session.rig)
        else:
            self.show_traces(self._session.traces)

    def _arrange(self) -> None:
        """Lay the strips out afresh, and draw all of the run so far."""
        if (traces := self.traces) is None:
            return
        self.overlay.arrange([each.name for each in self._series(traces)])
        self.overlay.set_time(*self._page(traces))
        self._revision = traces.revision
        self._reach = self._planned_reach(traces)
        self._feed(traces, 0)

    def _page(self, traces: RunTraces) -> tuple[float, float]:
        if traces.comparison:
            return 0.0, max(traces.count, 1) / traces.rate_hz
        page_s = _PAGE_S
        if traces.expected:
            page_s = min(traces.expected / traces.rate_hz, _LONGEST_PAGE_S)
        start_s = max(0, self._count - 1) / traces.rate_hz // page_s * page_s
        return start_s, start_s + page_s

    def _feed(self, traces: RunTraces, before: int) -> None:
        """Give the strips the samples from ``before`` on."""
        count = self._count
        series = self._series(traces)
        for each in series:
            most = peak(each.measured[before:count])
            if each.predicted is not None and traces.has_model:
                most = max(most, peak(each.predicted[before:count]))
            most *= each.factor
            reach = self._reach.get(each.group, 0.0)
            if traces.comparison:
                self._reach[each.group] = max(reach, most)
            elif max(most, each.least) > reach:
                self._reach[each.group] = HEADROOM * max(most, each.least)
        for strip, each in zip(self.overlay.strips, series, strict=True):
            strip.set_amplitude(self._reach[each.group])
            strip.measured.kind = each.kind
            predicted = np.zeros(0) if each.predicted is None else each.predicted[:count]
            strip.measured.set(each.measured[:count], traces.rate_hz, each.factor, grown=before > 0)
            strip.predicted.set(predicted, traces.rate_hz, each.factor, grown=before > 0)

    def _draw_live_frame(self) -> None:
        """Skip frames, never samples."""
        if (traces := self.traces) is None:
            return
        before = self._count
        self._count = traces.count
        if traces.revision != self._revision:
            self._arrange()
        elif self._count > before:
            if (page := self._page(traces)) != self.overlay.whole_s:
                self.overlay.set_time(*page)
            self._feed(traces, before)
        # Samples come in blocks, more slowly than frames, so the building moves through each by the clock.
        now_s = time.monotonic()
        newest_s = max(0, self._count - 1) / traces.rate_hz
        self._pose_s = min(max(self._pose_s + now_s - self._frame_at_s, newest_s - _POSE_LAG_S), newest_s)
        self._frame_at_s = now_s
        index = round(self._pose_s * traces.rate_hz)
        if index != self.index:
            self.index = index
            self._pose(traces)

    def _replay(self, time_s: float) -> None:
        if (traces := self.traces) is None or traces.comparison is None:
            return
        self.index = min(round(time_s * traces.rate_hz), max(0, traces.count - 1))
        self.overlay.place_playhead(None if self._at_the_end else time_s)
        self.picture.set_fallen(traces.fell and time_s >= self.playback.length_s - _FALL_SHOWN_S)
        self._pose(traces)

    @property
    def _at_the_end(self) -> bool:
        return 0 < self.playback.length_s <= self.playback.time_s

    def _pose(self, traces: RunTraces) -> None:
        table_m = traces.table_m[self.index] if traces.count else 0.0
        self.picture.set_poses(traces.poses(self.index), table_m, traces.virtual_places_m(self.index))
        charts = self._charts(traces)
        if traces.comparison and not self.playback.playing:
            for draw_chart in charts:
                draw_chart()
        elif time.monotonic() >= self._chart_due_s:  # in turn, so that no frame has them all
            self._chart_due_s = time.monotonic() + _CHART_INTERVAL_S
            self._next_chart = (self._next_chart + 1) % len(charts)
            charts[self._next_chart]()
            self.playback.show_time(self.index / traces.rate_hz)
