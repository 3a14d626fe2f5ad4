"""The resonance curve, which draws itself as the live sine's dial turns."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.resonance_curve import ResonanceCurve, predicted_resonance
from shaketable.analysis.structure import roof_among
from shaketable.rig import Rig
from shaketable.ui.plots.base import Legend, Plot, round_up
from shaketable.ui.widgets.basic import column, label, row

_LEAST_TOP = 4.0
_HIGHEST_PREDICTED = 50.0  # an undamped model has no top


class ResonanceChart(QWidget):
    """A line through every frequency played, a dot where it had settled, and the model's curve."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot(large=True)
        self.plot.x_axis.suffix = " Hz"
        self.predicted = self.plot.curve("predicted")
        self.measured = self.plot.curve("measured")
        self.settled = self.plot.dots("measured")
        self.playing = self.plot.vertical_line("cursor")
        self._rig: Rig | None = None
        self._key = Legend(measured="Measured", predicted="Predicted")
        title = label("Roof over table", "title", wrap=False)
        self.setLayout(column(row(title, None, self._key), (self.plot, 1), gap=0))

    def draw(self, rig: Rig, curve: ResonanceCurve | None, playing: bool) -> None:
        """Draw what has been measured so far. While ``playing``, a line marks the frequency."""
        if rig is not self._rig:
            self._rig = rig
            roof = roof_among(tuple(channel.level for channel in rig.channels))
            self.predicted.setData(*(predicted_resonance(rig, roof) if roof else ([], [])))
            self._key.set_names(measured="Measured", predicted="Predicted" if len(self.predicted.x) else "")
        points = curve.points if curve else []
        settled = [each for each in points if each.settled]
        for item, shown in ((self.measured, points), (self.settled, settled)):
            item.setData([each.frequency_hz for each in shown], [each.amplification for each in shown])
        latest = curve.latest if curve and playing else None
        self.playing.set_visible(latest is not None)
        if latest is not None:
            self.playing.move_to(latest.frequency_hz)
        predicted_top = min(self.predicted.y.max(initial=0), _HIGHEST_PREDICTED)
        top = np.max(self.measured.y, initial=max(_LEAST_TOP, predicted_top))
        self.plot.set_range((0, rig.table.band_hz[1]), (0, round_up(1.1 * top)))
