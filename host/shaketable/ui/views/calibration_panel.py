"""A calibration's answer: the values with their intervals, the overlay before and after, and the fit itself."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.core.offload import heavy
from shaketable.present.calibration import (
    DESCRIBED_STIFFNESS,
    FITTED_DAMPING,
    FITTED_FREQUENCY,
    FITTED_STIFFNESS,
    calibration_results,
)
from shaketable.present.figures.calibration import (
    MOST_SHAPES,
    amplitude_chart,
    before_after_chart,
    shapes_chart,
    transfer_chart,
)
from shaketable.present.run import filter_words
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.plots.chart_view import ChartView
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
from shaketable.ui.widgets.theme import theme
from shaketable.workflows.adoption import Adoption, adopt
from shaketable.workflows.before_after import BeforeAfter

_ZOOMING = "The strongest part is shown. The wheel zooms, a drag pans, and a double click shows the whole run."
_ANOTHER_BUILDING = "This calibration is of another building than the one in use."
_STOREY_EMS = 6  # the least height of a storey's plot: a tall building scrolls
_NO_AMPLITUDE = "This calibration did not measure how the frame changes with amplitude."
_adopt_in_a_worker = heavy(adopt)


class CalibrationPanel(QWidget):
    """The fitted values, one run before and after, and the transfer functions."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.result: BeforeAfter | None = None
        self.storeys = TableWidget(rows_shown=30)
        self.intervals = TableWidget(rows_shown=30)
        self.modes = TableWidget(rows_shown=30)
        self.parts = TableWidget(rows_shown=4)
        self.findings = label()
        self._title = heading()
        self.verdict = label(role="caution")
        self.warnings = label(role="warning")
        self._notes = label(role="note")
        self.use = button("Use this model", self.adopt, "primary")
        self._save_button = button("Save rig…", self._save)
        words = (self.findings, self.verdict, self.warnings)
        values = column(self.parts, self.storeys, self.modes, *words, self.intervals, self._notes, None)
        side = SidePanel(self._title, (scrolling(values), 1), row((self.use, 1), self._save_button), ems=25)

        self.tabs = Tabs(["Before and after", "Transfer functions", "Mode shapes", "Amplitude"])
        floors = session.rig.building.floors  # plots take time to make, which Stop would wait for later
        self.before_after = ChartView(2 * floors)
        self.transfer = ChartView(3)
        self.shapes = ChartView(min(floors, MOST_SHAPES))
        self.amplitude = ChartView(2)
        self._about = TextLine()
        self._shapes_caption = label(role="note")
        self._amplitude_caption = TextLine()
        self.sensor = choice((), lambda index: self._draw_transfer())
        self.before_after.sheet.parts.insert(0, self._about)
        stack = pages(
            group(column(self._about, (scrolling(column(self.before_after)), 1), TextLine(_ZOOMING), gap=2)),
            group(column(row(self.sensor, None), (self.transfer, 1))),
            group(column((self.shapes, 1), self._shapes_caption)),
            group(column(self._amplitude_caption, (self.amplitude, 1))),
        )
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
        for widget, table in ((self.parts, shown.parts), (self.intervals, shown.intervals)):
            widget.setVisible(table is not None)
            if table is not None:
                widget.show_table(table)
        set_lines(self.findings, *shown.findings)
        set_lines(self.verdict, shown.verdict.text)
        set_lines(self.warnings, *warning_lines(shown.warnings))
        set_lines(self._notes, *shown.notes)
        self._draw_charts(result)
        self.sensor.clear()
        self.sensor.addItems(result.calibration.transfer.names)
        self.sensor.setCurrentIndex(self.sensor.count() - 1)
        self.tabs.choose(0)
        self._draw_transfer()
        self._save_button.setEnabled(not result.calibration.failures)
        self.use.setEnabled(False)
        self.use.setText("Use this model")
        self._offer()

    def _draw_charts(self, result: BeforeAfter) -> None:
        run = result.after.run
        part_in_fit = "which the fit never saw" if result.blind else "which was used in the fit"
        self._about.set(f"{run.plain_name}, {part_in_fit}; {filter_words(result.after)}")
        calibration = result.calibration
        self.before_after.show_chart(before_after_chart(calibration, result.before, result.after))
        self.before_after.setMinimumHeight(_STOREY_EMS * theme().em * len(result.after.drifts))
        shapes = shapes_chart(calibration)
        self.shapes.show_chart(shapes)
        set_lines(self._shapes_caption, shapes.caption)
        amplitude = amplitude_chart(calibration)
        self.amplitude.show_chart(amplitude)
        self._amplitude_caption.set(amplitude.caption if amplitude else _NO_AMPLITUDE)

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
        if self.result is not None:
            self.transfer.show_chart(transfer_chart(self.result.calibration, self.sensor.currentIndex()))
