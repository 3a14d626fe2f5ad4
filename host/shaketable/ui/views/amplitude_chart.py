"""The first mode's frequency and damping against amplitude, as a calibration found them."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.present.calibration import amplitude_lines
from shaketable.runs.calibration import Calibration
from shaketable.ui.plots.base import Plot, round_up
from shaketable.ui.widgets.basic import TextLine, column


class AmplitudeChart(QWidget):
    """Two plots over the amplitudes at which the model holds, with the typical one marked."""

    def __init__(self) -> None:
        super().__init__()
        self.caption = TextLine()
        self._frequency = Plot("", "Frequency, Hz", numbers_below=False, log_x=True)
        self._damping = Plot("Roof sway, mm", "Damping, %", log_x=True)
        self._plots = (self._frequency, self._damping)
        self._curves = [plot.curve("model") for plot in self._plots]
        for plot in self._plots:
            plot.left_ems = 4.2
            plot.restyle()
        self.setLayout(column(self.caption, (self._frequency, 1), (self._damping, 1)))

    def show_calibration(self, calibration: Calibration) -> None:
        lines = amplitude_lines(calibration)
        for plot in self._plots:
            plot.setVisible(lines is not None)
        if lines is None:
            self.caption.set("This calibration did not measure how the frame changes with amplitude.")
            return
        self.caption.set(lines.caption)
        decades = np.log10(lines.sway_mm)
        for curve, values in zip(self._curves, (lines.frequency_hz, lines.damping_percent), strict=True):
            curve.setData(decades, values)
        across = (decades[0] - 0.05, decades[-1] + 0.05)
        self._frequency.set_range(across, (0.98 * lines.frequency_hz.min(), 1.02 * lines.frequency_hz.max()))
        self._damping.set_range(across, (0, round_up(1.2 * lines.damping_percent.max())))
        self._frequency.mark([np.log10(lines.typical_mm)], [f"typical, {lines.typical_mm:.2g} mm"])
