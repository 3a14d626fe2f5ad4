"""The resonance curve, which draws itself as the live sine's dial turns, or as a hand changes its speed."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.resonance_curve import ResonanceCurve, predicted_resonance
from shaketable.analysis.structure import roof_among
from shaketable.rig import Rig
from shaketable.ui.plots.axis import round_up
from shaketable.ui.plots.legend import Legend
from shaketable.ui.plots.plot import Plot
from shaketable.ui.widgets.basic import column, label, row

_LEAST_TOP = 4.0

_WIDEST_STEP = 1.15  # as a ratio of frequencies
_WIDEST_STEP_BY_HAND = 1.6
_HIGHEST_PREDICTED = 50.0  # an undamped model has no top


class ResonanceChart(QWidget):
    """A line through every frequency played, a dot where it had settled, and the model's curve."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot("Frequency, Hz", large=True)
        self.plot.title = "Roof over table"
        self.plot.sheet.parts = [self]
        self.plot.x_axis.suffix = " Hz"
        self.plot.relabel()
        self.plot.set_log(self.plot.x_axis, True)
        for axis in self.plot.axes:
            axis.may_be_log = True
        self.predicted = self.plot.curve("predicted")
        self.measured = self.plot.curve("measured")
        self.settled = self.plot.dots("measured")
        self.settled.label = "Settled"
        self.playing = self.plot.vertical_line("cursor")
        self._revealed: Rig | None = None
        self._key = Legend(measured="Measured", predicted="Predicted")
        self._key.set_names(measured="Measured", predicted="")
        title = label(self.plot.title, "title", wrap=False)
        self.setLayout(column(row(title, None, self._key), (self.plot, 1), gap=0))

    def draw(self, rig: Rig, curve: ResonanceCurve | None, playing: bool, by_hand: bool = False) -> None:
        """Draw what has been measured so far. While ``playing``, a line marks the frequency.

        The model's curve would answer the class's question, so it waits until they have finished looking.
        """
        revealed = rig if curve is not None and curve.points and not playing else None
        if revealed is not self._revealed:
            self._revealed = revealed
            roof = revealed and roof_among(tuple(channel.level for channel in rig.channels))
            frequency_hz, predicted = predicted_resonance(rig, roof) if roof else (np.zeros(0), np.zeros(0))
            self.predicted.set(frequency_hz, predicted)
            self._key.set_names(measured="Measured", predicted="Predicted" if len(self.predicted.xs) else "")
        points = curve.points if curve else []
        places = np.array([each.frequency_hz for each in points])
        heights = np.array([each.amplification for each in points])
        settled = np.array([each.settled for each in points], bool)
        self.settled.set(places[settled], heights[settled])
        widest = _WIDEST_STEP_BY_HAND if by_hand else _WIDEST_STEP
        gaps = np.flatnonzero(places[1:] > widest * places[:-1]) + 1  # a line there would be invented
        self.measured.set(np.insert(places, gaps, np.nan), np.insert(heights, gaps, np.nan))
        latest = curve.latest if curve and playing else None
        self.playing.move_to(None if latest is None else latest.frequency_hz)
        predicted_top = min(self.predicted.ys.max(initial=0), _HIGHEST_PREDICTED)
        top = heights.max(initial=max(_LEAST_TOP, predicted_top))
        low_hz, high_hz = rig.table.band_hz
        self.plot.set_range((places.min(initial=low_hz), places.max(initial=high_hz)), (0, round_up(1.1 * top)))
