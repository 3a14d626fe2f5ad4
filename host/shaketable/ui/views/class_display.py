"""One run for the back row: the building, one number, the match in words, and one plot."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.resonance_curve import ResonanceCurve
from shaketable.analysis.run_traces import RunTraces
from shaketable.present.plain import Headline, match_headline, resonance_headline, sway_headline
from shaketable.present.pushing import pushed_curve_headline
from shaketable.present.structure import protection_note
from shaketable.rig import Rig
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.resonance_chart import ResonanceChart
from shaketable.ui.views.animated_run import AnimatedRun, Series
from shaketable.ui.widgets.basic import TextLine, card, column, group, pages, row
from shaketable.ui.widgets.when_shown import follow_when_shown

_SWAY = "Roof sway, mm"
_LEAST_MM = 2.0


class HeadlineWidget(QWidget):
    """Large words with a sentence under them. Its size does not follow its text, so it may change in mid-run."""

    def __init__(self, scale: float, ink: str, lines: int) -> None:
        super().__init__()
        self._ink = ink

        self.words = TextLine(scale=scale, bold=True, shrink=True)
        self.text = TextLine(scale=1.1, ink="ink", lines=lines, shrink=True)
        self.setLayout(column(self.words, self.text, gap=0))

    def set(self, headline: Headline) -> None:
        self.words.set(headline.words, self._ink if headline.tone == "plain" else headline.tone)
        self.text.set(headline.text)


class ClassDisplay(AnimatedRun):
    """Shows whatever the table is doing, or did last. ``guide`` stands over the building."""

    def __init__(self, session: RigSession, guide: QWidget) -> None:
        super().__init__(large=True)
        self._rig_session = session
        self._of_curve: Headline | None = None  # while a resonance curve is on show
        self.number = HeadlineWidget(6.5, "measured", lines=2)
        self.match = HeadlineWidget(2.3, "ink", lines=3)
        self.resonance = ResonanceChart()
        sway = group(column((self.overlay, 1), self.playback, gap=3))
        self._plots = pages(sway, self.resonance)
        side = column(card(self.number), card(self.match), (card((self._plots, 1)), 1))
        cards = row((card(self.title, guide, (self.picture, 1)), 11), (side, 10))
        self.setLayout(column((cards, 1), self.warnings, gap=1))
        self.follow(session)
        self.overlay.strips[0].header.addWidget(self.key)
        self.overlay.sheet.parts.remove(self.key)  # it is among the strips
        follow_when_shown(self, session.rig_changed, self._write_match)

    def show_resonance(self, curve: ResonanceCurve | None, by_hand: bool) -> None:
        """Show the curve of a live sine, or of pushes, in place of the roof's trace."""
        playing = bool(self._rig_session.job)
        if by_hand:
            self._of_curve = pushed_curve_headline(curve, playing, self._own_hz())
        else:
            self._of_curve = resonance_headline(curve, playing)
        self._plots.setCurrentIndex(1)
        self.resonance.draw(self._rig_session.rig, curve, playing, by_hand)
        self._write_match()

    def hide_resonance(self) -> None:
        """Go back to the roof's trace."""
        self._of_curve = None
        self._plots.setCurrentIndex(0)
        self._write_match()

    def show_empty(self, rig: Rig) -> None:
        super().show_empty(rig)
        self.number.set(sway_headline(None, None))
        self._write_match()

    def show_traces(self, traces: RunTraces) -> None:
        self.number.set(sway_headline(None, None))
        self.resonance.plot.sheet.source = traces.manifest.source
        super().show_traces(traces)
        self._write_match()

    def _empty_series(self, rig: Rig) -> Sequence[Series]:
        return [Series(_SWAY, "sway", 1000, _LEAST_MM, np.zeros(0))]

    def _series(self, traces: RunTraces) -> Sequence[Series]:
        return [Series(_SWAY, "sway", 1000, _LEAST_MM, *traces.roof_sway_m())]

    def _planned_reach(self, traces: RunTraces) -> dict[str, float]:
        return {} if traces.comparison else {"sway": 1000 * traces.sway_m}

    def _charts(self, traces: RunTraces) -> Sequence[Callable[[], object]]:
        index = None if self._at_the_end else self.index
        return [lambda: self.number.set(sway_headline(traces, index))]

    def _own_hz(self) -> float:
        traces = self._rig_session.traces
        structure = traces.comparison.structure if traces and traces.comparison else None
        return math.nan if structure is None else structure.frequency_hz

    def _write_match(self) -> None:
        traces = self.traces
        fell = traces is not None and traces.fell
        if self._of_curve is not None and not fell:
            self.match.set(self._of_curve)
        elif traces is not None:
            self.match.set(match_headline(traces, self._rig_session.rig))
        else:
            caution = protection_note(self._rig_session.rig)
            self.match.set(Headline("How far will it sway?", caution or "Have the class guess, then shake it."))
