"""A calibration's answer: the values with their intervals, the overlay before and after, and the fit itself."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.core.arrays import peak
from shaketable.core.offload import heavy
from shaketable.present.calibration import (
    DESCRIBED_STIFFNESS,
    FITTED_DAMPING,
    FITTED_FREQUENCY,
    FITTED_STIFFNESS,
    calibration_results,
)
from shaketable.present.plain import plain_name, plain_score
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.plots.base import Legend, Plot
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.views.amplitude_chart import AmplitudeChart
from shaketable.ui.views.mode_shapes import ModeShapes
from shaketable.ui.views.rig_pickers import ask_to_save_rig, with_wiring_in_use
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
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.ui.widgets.notices import warning_lines
from shaketable.ui.widgets.table import TableWidget
from shaketable.workflows.adoption import Adoption, adopt
from shaketable.workflows.before_after import BeforeAfter

_ZOOMING = "The strongest part is shown. The wheel zooms, a drag pans, and a double click shows the whole run."
_ANOTHER_BUILDING = "This calibration is of another building than the one in use."
_SWINGS = 16  # more would merge into a block of colour
_adopt_in_a_worker = heavy(adopt)


class CalibrationPanel(QWidget):
    """The fitted values, one run before and after, and the transfer functions."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.result: BeforeAfter | None = None
        self.storeys = TableWidget(rows_shown=30)
        self.modes = TableWidget(rows_shown=30)
        self.parts = TableWidget(rows_shown=4)
        self.findings = label()
        self._title = heading()
        self.verdict = label(role="caution")
        self.warnings = label(role="warning")
        self._notes = label(role="note")
        self.use = button("Use this model", self.adopt, "primary")
        self._save_button = button("Save rig…", self._save)
        values = column(
            self.parts, self.storeys, self.modes, self.findings, self.verdict, self.warnings, self._notes, None
        )
        side = SidePanel(self._title, (scrolling(values), 1), row((self.use, 1), self._save_button), ems=25)

        self.tabs = Tabs(["Before and after", "Transfer functions", "Mode shapes", "Amplitude"])
        self.shapes = ModeShapes()
        self.amplitude = AmplitudeChart()
        self._about = TextLine()
        self.overlays = Overlay(), Overlay()
        for one in self.overlays:
            one.arrange([""] * session.rig.building.floors)  # strips take time to make, which Stop would wait for later
        halves = [
            (column(label(name, "title", wrap=False), (each, 1), gap=2), 1)
            for name, each in zip(("Before calibration", "After"), self.overlays, strict=True)
        ]
        top = row((self._about, 1), Legend(measured="Measured", predicted="Predicted"))
        self.sensor = choice((), lambda index: self._draw_transfer())
        self._gain = Plot("", "Floor over table", numbers_below=False, log_y=True)
        self._coherence = Plot("Frequency, Hz", "Coherence")

        self._curves = self._gain.curve("measured"), self._gain.curve("model"), self._coherence.curve("measured")
        fit = column(
            row(self.sensor, None, Legend(measured="Measured", model="Fitted")), (self._gain, 5), (self._coherence, 3)
        )
        overlays = column(top, (row(*halves, gap=16), 1), TextLine(_ZOOMING), gap=2)
        stack = pages(group(overlays), group(fit), self.shapes, self.amplitude)
        self.tabs.chosen.connect(stack.setCurrentIndex)
        self.setLayout(row(side, (card(self.tabs, (stack, 1)), 1)))
        self._offering = LatestTask(session.tasks, self._offered)
        session.rig_changed.connect(self._offer)

    def showEvent(self, event: QShowEvent) -> None:
        self._offer()

    def show_result(self, result: BeforeAfter) -> None:
        """Draw a calibration, in place of the last one."""
        self.result = result
        shown = calibration_results(result.calibration)
        self._title.set(shown.title)
        self.storeys.show_table(shown.storeys.only(DESCRIBED_STIFFNESS, FITTED_STIFFNESS))
        self.modes.show_table(shown.modes.only(FITTED_FREQUENCY, FITTED_DAMPING))
        self.parts.setVisible(shown.parts is not None)
        if shown.parts is not None:
            self.parts.show_table(shown.parts)
        set_lines(self.findings, *shown.findings)
        set_lines(self.verdict, shown.verdict.text)
        set_lines(self.warnings, *warning_lines(shown.warnings))
        set_lines(self._notes, *shown.notes)
        self._draw_overlays(result)
        self.shapes.show_calibration(result.calibration)
        self.amplitude.show_calibration(result.calibration)
        self.sensor.clear()
        self.sensor.addItems(result.calibration.transfer.names)
        self.sensor.setCurrentIndex(self.sensor.count() - 1)
        self.tabs.choose(0)
        self._draw_transfer()
        self._save_button.setEnabled(not result.calibration.failures)
        self.use.setEnabled(False)
        self.use.setText("Use this model")
        self._offer()

    def _draw_overlays(self, result: BeforeAfter) -> None:
        run = result.after.run
        part_in_fit = "which the fit never saw" if result.blind else "which was used in the fit"
        self._about.set(
            f"{run.manifest.title or plain_name(run.name)}, {part_in_fit}; high-pass {result.after.highpass_hz:g} Hz"
        )
        drifts = (*result.before.drifts, *result.after.drifts)
        most_mm = 1000 * np.nanmax([(peak(each.measured_m), peak(each.predicted_m)) for each in drifts])
        length_s = run.samples / run.rate_hz
        shown_s = min(length_s, _SWINGS / result.calibration.frequencies_hz[0])
        strongest_s = np.abs(drifts[0].measured_m).argmax() / run.rate_hz
        start_s = min(max(0.0, strongest_s - shown_s / 2), length_s - shown_s)
        for overlay, comparison in zip(self.overlays, (result.before, result.after), strict=True):
            overlay.arrange([f"{drift.span.name}, mm" for drift in comparison.drifts])
            overlay.set_time(0, length_s)
            overlay.zoom((start_s, start_s + shown_s))
            for strip, drift in zip(overlay.strips, comparison.drifts, strict=True):
                strip.set_amplitude(most_mm)
                strip.measured.set(drift.measured_m, run.rate_hz, 1000)
                strip.predicted.set(drift.predicted_m, run.rate_hz, 1000)
                strip.figures.set(plain_score(drift) if comparison.has_model else "no model")

    def adopt(self, then: Callable[[], object] = lambda: None) -> None:
        """Use the calibrated building, and ask first if that changes more than its stiffness and damping."""
        if self.result is None:
            return
        session = self._session
        rig = session.rig
        calibration = self.result.calibration

        def use(adoption: Adoption) -> None:
            session.set_rig(with_wiring_in_use(session, adoption.rig))
            then()

        def decide(adoption: Adoption) -> None:
            if session.rig != rig:  # an edit in the meantime must not be lost
                self.adopt(then)
            elif adoption.side_effects:
                words = " ".join((_ANOTHER_BUILDING, *adoption.side_effects))
                FormDialog(self, session, "Use this model", words, {}, "Replace the building", lambda: use(adoption))
            else:
                use(adoption)

        session.tasks.run(lambda: _adopt_in_a_worker(rig, calibration), decide)

    def _save(self) -> None:
        self.adopt(lambda: ask_to_save_rig(self, self._session))

    def _offer(self) -> None:
        if self.result is not None and not self.result.calibration.failures and self.isVisible():
            rig = self._session.rig
            calibration = self.result.calibration
            self._offering.ask(lambda: _adopt_in_a_worker(rig, calibration))

    def _offered(self, adoption: Adoption) -> None:
        if self.result is not None and not self.result.calibration.failures and not self._offering.working:
            in_use = adoption.rig.building == self._session.rig.building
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
