"""A calibration's mode shapes: as the sensors measured them, and as the fitted model has them."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.present.calibration import MEASURED_SHAPES, measured_shapes
from shaketable.runs.calibration import Calibration
from shaketable.ui.plots.axes import PlotAxis
from shaketable.ui.plots.base import Plot
from shaketable.ui.widgets.basic import column, group, heading, label, row

_MOST_MODES = 5


class _FloorAxis(PlotAxis):
    def ticks(self, pixels: float, pixels_each: float) -> list[tuple[float, str]]:
        return [(place, text) for place, text in super().ticks(pixels, pixels_each) if text.isdecimal()]


class _ShapePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = heading()
        self.remark = label(role="note")
        self.plot = Plot("", "Floor")
        self.plot.y_axis = _FloorAxis("Floor")
        self.fitted = self.plot.curve("model")
        self.measured = self.plot.dots("measured")
        self.setLayout(column(self.title, self.remark, (self.plot, 1), gap=2))


class ModeShapes(QWidget):
    """A plot for each of the lowest modes."""

    def __init__(self) -> None:
        super().__init__()
        self.plots: list[_ShapePlot] = []
        self._row = row(gap=14)
        key = label(f"Dots: measured. Dashes: the fitted model. {MEASURED_SHAPES}", "note")
        self.setLayout(column((group(self._row), 1), key))

    def show_calibration(self, calibration: Calibration) -> None:
        """Draw its modes, in place of the last ones."""
        shapes = calibration.shapes[:_MOST_MODES]
        while len(self.plots) < len(shapes):
            self.plots.append(_ShapePlot())
            self._row.addWidget(self.plots[-1], 1)
        measured = measured_shapes(calibration)
        floors = np.array([curve.floor for curve in calibration.transfer.curves], float)
        for mode, each in enumerate(self.plots, 1):
            each.setVisible(mode <= len(shapes))
            if mode > len(shapes):
                continue
            shape = shapes[mode - 1]
            each.title.set(f"Mode {mode}, {calibration.frequencies_hz[mode - 1]:.2f} Hz")
            each.remark.setText(" " if mode in measured else "No peak to measure")
            each.fitted.setData(np.array([0, *shape]), np.arange(len(shape) + 1.0))
            if mode in measured:
                each.measured.setData(measured[mode], floors)
            else:
                each.measured.setData(np.zeros(0), np.zeros(0))
            each.plot.set_range((-1.3, 1.3), (0, len(shape) + 0.2))
