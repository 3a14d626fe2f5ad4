"""The resonance curve, which draws itself as the live sine's dial turns."""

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
        self._rig: Rig | None = None
        self._key = Legend(measured="Measured", predicted="Predicted")
        title = label(self.plot.title, "title", wrap=False)
        self.setLayout(column(row(title, None, self._key), (self.plot, 1), gap=0))

    def draw(self, rig: Rig, curve: ResonanceCurve | None, playing: bool) -> None:
        """Draw what has been measured so far. While ``playing``, a line marks the frequency."""
        if rig is not self._rig:
            self._rig = rig
            roof = roof_among(tuple(channel.level for channel in rig.channels))
            frequency_hz, predicted = predicted_resonance(rig, roof) if roof else (np.zeros(0), np.zeros(0))
            self.predicted.set(frequency_hz, predicted)
            self._key.set_names(measured="Measured", predicted="Predicted" if len(self.predicted.xs) else "")
        points = curve.points if curve else []
        places = np.array([each.frequency_hz for each in points])
        heights = np.array([each.amplification for each in points])
        settled = np.array([each.settled for each in points], bool)
        self.settled.set(places[settled], heights[settled])
        gaps = np.flatnonzero(places[1:] > _WIDEST_STEP * places[:-1]) + 1  # a line there would be invented
        self.measured.set(np.insert(places, gaps, np.nan), np.insert(heights, gaps, np.nan))
        latest = curve.latest if curve and playing else None
        self.playing.move_to(None if latest is None else latest.frequency_hz)
        predicted_top = min(self.predicted.ys.max(initial=0), _HIGHEST_PREDICTED)
        top = heights.max(initial=max(_LEAST_TOP, predicted_top))
        self.plot.set_range(rig.table.band_hz, (0, round_up(1.1 * top)))
