"""A calibration's answer: the values with their intervals, the overlay before and after, and the fit itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.comparison import Comparison, compare
from shaketable.analysis.scores import peak
from shaketable.rig.editing import with_building
from shaketable.runs.calibration import Calibration
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.bars import figures
from shaketable.ui.plots.base import Legend, Plot
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.views.building_view import ask_to_save_rig
from shaketable.ui.views.captions import interval
from shaketable.ui.widgets.basic import (
    SidePanel,
    Tabs,
    TextLine,
    button,
    card,
    choice,
    column,
    group,
    heading,
    label,
    pages,
    row,
    scrolling,
    set_lines,
)
from shaketable.ui.widgets.notices import in_window_words
from shaketable.ui.widgets.table import TableWidget

_ZOOMING = "The strongest part is shown. The wheel zooms, a drag pans, and a double click shows the whole run."
_SWINGS = 16  # more would merge into a block of colour


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration
    before: Comparison
    after: Comparison
    blind: bool  # the run on show had no part in the fit

    @classmethod
    def of(cls, calibration: Calibration, other_run: Path | None = None) -> Self:
        run = other_run if other_run is not None and other_run.is_dir() else calibration.run_dir
        before, after = (compare(run, rig) for rig in (calibration.rig, calibration.calibrated_rig))
        return cls(calibration, before, after, run not in calibration.run_dirs)


class CalibrationPanel(QWidget):
    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.result: Calibrated | None = None
        self.storeys = TableWidget("Storey", "Before", "Calibrated", rows_shown=30)
        self.modes = TableWidget("Mode", "Frequency, Hz", "Damping, %", rows_shown=30)
        self._title = heading()
        self.warnings = label(role="warning")
        self._notes = label(role="note")
        self.use = button("Use this model", self.adopt, "primary")
        save = button("Save rig…", self._save)
        values = column(self.storeys, self.modes, self.warnings, self._notes, None)
        side = SidePanel(self._title, (scrolling(values), 1), row((self.use, 1), save), ems=22)

        self.tabs = Tabs(["Before and after", "Transfer functions"])
        self._about = TextLine()
        self.overlays = Overlay(), Overlay()
        for one, other in (self.overlays, self.overlays[::-1]):
            one.zoomed.connect(other.zoom)
        halves = [
            (column(label(name, "title", wrap=False), (each, 1), gap=2), 1)
            for name, each in zip(("Before calibration", "After"), self.overlays, strict=True)
        ]
        top = row((self._about, 1), Legend(measured="Measured", predicted="Predicted"))
        self.sensor = choice((), lambda index: self._draw_transfer())
        self._gain = Plot("", "Floor over table", numbers_below=False)
        self._coherence = Plot("Frequency, Hz", "Coherence")
        self._gain.getAxis("left").setLogMode(True)
        self._curves = self._gain.curve("measured"), self._gain.curve("model"), self._coherence.curve("measured")
        fit = column(
            row(self.sensor, None, Legend(measured="Measured", model="Fitted")), (self._gain, 5), (self._coherence, 3)
        )
        stack = pages(group(column(top, (row(*halves, gap=16), 1), TextLine(_ZOOMING), gap=2)), group(fit))
        self.tabs.chosen.connect(stack.setCurrentIndex)
        self.setLayout(row(side, (card(self.tabs, (stack, 1)), 1)))
        session.rig_changed.connect(self._offer)

    def show_result(self, result: Calibrated) -> None:
        self.result = result
        found = result.calibration
        self._title.set(f"Stiffness, N/m ({found.source})")
        described = found.rig.building.frame().stiffness_n_per_m
        values = zip(described, found.stiffness_n_per_m, found.stiffness_ci95_n_per_m, strict=True)
        self.storeys.fill(
            [
                (str(i), figures(old), "?" if i in found.undetermined else interval(new, uncertainty))
                for i, (old, new, uncertainty) in enumerate(values, 1)
            ]
        )
        modes = zip(
            found.frequencies_hz, found.frequencies_ci95_hz, found.damping_ratios, found.damping_ci95, strict=True
        )
        self.modes.fill(
            [
                (
                    str(i),
                    f"{hz:.3f} ± {max(hz_uncertainty, 0.001):.3f}",
                    f"{100 * ratio:.2f} ± {max(100 * uncertainty, 0.01):.2f}",
                )
                for i, (hz, hz_uncertainty, ratio, uncertainty) in enumerate(modes, 1)
            ]
        )
        set_lines(self.warnings, *(f"⚠ {in_window_words(warning)}" for warning in found.warnings))
        set_lines(self._notes, "Intervals are 95 %.", *map(in_window_words, found.notes))
        run = result.after.run
        self._about.set(
            f"{run.name}, {'which the fit never saw' if result.blind else 'which was used in the fit'}; "
            f"high-pass {result.after.highpass_hz:g} Hz"
        )
        pairs = [(d.measured_m, d.predicted_m) for each in (result.before, result.after) for d in each.drifts]
        most_mm = 1000 * max(peak(values) for pair in pairs for values in pair)
        length_s = run.samples / run.rate_hz
        shown_s = min(length_s, _SWINGS / found.frequencies_hz[0])
        strongest_s = np.abs(pairs[0][0]).argmax() / run.rate_hz
        start_s = min(max(0.0, strongest_s - shown_s / 2), length_s - shown_s)
        for overlay, comparison in zip(self.overlays, (result.before, result.after), strict=True):
            overlay.arrange([f"{drift.span.name}, mm" for drift in comparison.drifts])
            overlay.set_time(0, length_s)
            overlay.zoom((start_s, start_s + shown_s))
            for strip, drift in zip(overlay.strips, comparison.drifts, strict=True):
                strip.set_amplitude(most_mm)
                strip.measured.set(drift.measured_m, run.rate_hz, 1000)
                strip.predicted.set(drift.predicted_m, run.rate_hz, 1000)
                strip.figures.set(f"nrmse {drift.nrmse:.2f}" if drift.resolved else "unresolved")
        self.sensor.clear()
        self.sensor.addItems(found.transfer.names)
        self.sensor.setCurrentIndex(self.sensor.count() - 1)
        self.tabs.choose(0)
        self._draw_transfer()
        self._offer()

    def adopt(self) -> None:
        """The table and sensors in use stay as they are, whatever the calibrated run was made with."""
        if self.result is not None:
            self._session.set_rig(with_building(self._session.rig, self.result.calibration.calibrated_rig.building))

    def _save(self) -> None:
        self.adopt()
        ask_to_save_rig(self, self._session)

    def _offer(self) -> None:
        if self.result is not None:
            in_use = self._session.rig.building == self.result.after.rig.building
            self.use.setEnabled(not in_use)
            self.use.setText("✓ In use" if in_use else "Use this model")

    def _draw_transfer(self) -> None:
        if self.result is None:
            return
        found = self.result.calibration
        sensor = self.sensor.currentIndex()
        hz = np.array(found.transfer.frequency_hz)
        gains = np.log10(np.abs([found.transfer.measured[:, sensor], found.transfer.fitted[:, sensor]]).clip(1e-3))
        for curve, values in zip(self._curves, (*gains, found.transfer.coherence[:, sensor]), strict=True):
            curve.setData(hz, values)
        self._gain.set_range((0, hz[-1]), (max(gains.min(), -2) - 0.1, gains.max() + 0.3))
        self._gain.mark(found.frequencies_hz, [f"{each:.2f} Hz" for each in found.frequencies_hz])
        self._coherence.set_range((0, hz[-1]), (0, 1.1))
