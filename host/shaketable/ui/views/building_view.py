"""The building: its sliders, its modes in motion, and its predicted drift."""

import math
import time

from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.motion import plain_name
from shaketable.present.figures.hysteresis import energy_chart, loops_chart, predicted_loops
from shaketable.present.model import frame_notes
from shaketable.present.sensors import sensor_remark
from shaketable.present.yielding import yielding_lines
from shaketable.rig.history import BuildingHistory
from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.plots.axis import round_up
from shaketable.ui.plots.bars import StoreyBars
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.plots.plot import Plot
from shaketable.ui.views.building_editor import BuildingEditor
from shaketable.ui.views.building_forms import ask_for_name, ask_for_new_building
from shaketable.ui.views.no_model_page import NoModelPage
from shaketable.ui.views.rig_pickers import BuildingPicker, ask_to_save_rig, description_of, on_table_in_use
from shaketable.ui.widgets.basic import (
    SidePanel,
    Tabs,
    TextLine,
    button,
    card,
    column,
    group,
    heading,
    label,
    pages,
    row,
    set_lines,
)
from shaketable.ui.widgets.playback_bar import frame_timer
from shaketable.ui.widgets.table import TableWidget
from shaketable.workflows.preview import BuildingPreview, MotionRequest, preview_building

_SHOWN_HZ = 0.5  # of the first mode; higher ones are shown faster, up to what the eye can follow
_FASTEST_HZ = 2.5


class BuildingView(QWidget):
    """The building's editor, beside its modes and its predicted drift under the chosen motion."""

    def __init__(self, session: RigSession, motion: ChosenMotion) -> None:
        super().__init__()
        self._session = session
        self._motion = motion
        self.preview: BuildingPreview | None = None
        self.rigs = BuildingPicker(session)
        self.editor = BuildingEditor(session)
        self._history = BuildingHistory(session.saved_rig)
        self.undo = button("Undo", self._undo, hint="Take back the last change of the building")
        self.redo = button("Redo", self._redo)
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(self._undo)
        QShortcut(QKeySequence.StandardKey.Redo, self).activated.connect(self._redo)
        self._about = TextLine()
        self.no_model = NoModelPage(session)
        self._sensors = label(role="caution")
        self.picture = BuildingPicture("")
        self.profile = StoreyBars()
        self.profile.source = "model"
        self.picture.caption = "Shape only, slowed; not to scale"
        self.picture.legend = "Predicted peak drift, % of height"
        self._frame_notes = label(role="note")
        self.modes = TableWidget("Mode", "Frequency", "Period", "Damping", "Mass", rows_shown=5)
        self._mode_name = heading()
        self._drift_name = heading()
        self._under = TextLine()
        self._drift_plot = Plot("Time, s", in_time=True)
        self._drift_plot.sheet.parts.insert(0, self._drift_name)
        self._drift_plot.sheet.source = "model"
        self._trace = self._drift_plot.trace("alone")
        self._yielding = label(role="note")
        peaks = card(heading("Predicted peak drift, mm"), self._under, (self.profile, 1), self._yielding, gap=2)
        self.loops = ChartView()
        self._history_pages = pages(group(column(self._drift_name, (self._drift_plot, 1), gap=0)), self.loops)
        self._shown = Tabs(["Drift", "Loops", "Energy"])
        self._shown.chosen.connect(self._show_history)
        results = column(
            card(self.modes, TextLine("Choose a mode to see its shape."), self._frame_notes, gap=2),
            (peaks, 1),
            (card(self._shown, (self._history_pages, 1), gap=0), 1),
        )
        shape = column(
            (card(self._mode_name, (self.picture, 1)), 1),
            card(self.editor.grid, TextLine("Click a value to change it."), self._sensors, gap=2),
        )
        self._pages = pages(group(row((shape, 1), (results, 1))), self.no_model)
        new = button("New…", lambda: ask_for_new_building(self, session), hint="Describe a building of your own")
        rename = button("Rename…", lambda: ask_for_name(self, session))
        save = button("Save…", lambda: ask_to_save_rig(self, session))
        choosing = column(
            row((self.rigs, 1), new, gap=4), self._about, row(self.undo, self.redo, rename, save, gap=4), gap=3
        )
        side = SidePanel(choosing, (self.editor, 100), None, ems=23)
        self.setLayout(row(side, (self._pages, 1)))
        self._latest = LatestTask(session.tasks, self._predicted)
        self._timer = frame_timer(self)
        self._timer.timeout.connect(self._animate)
        session.rig_changed.connect(self._predict)
        session.rig_changed.connect(self._follow)
        motion.previewed.connect(self._predict)
        self._follow()

    def _follow(self) -> None:
        rig = self._session.rig
        self._history.record(rig, self.editor.drag)
        self.undo.setEnabled(self._history.can_undo)
        self.redo.setEnabled(self._history.can_redo)
        self._about.set(description_of(rig))
        remark = sensor_remark(rig)
        for each in (self._sensors, self.no_model.sensors):
            set_lines(each, remark and f"{remark} Sensors are placed under Connect.")
        self.editor.setVisible(rig.building.described)
        self._pages.setCurrentIndex(0 if rig.building.described else 1)

    def _undo(self) -> None:
        self._session.set_rig(on_table_in_use(self._session, self._history.undo()))

    def _redo(self) -> None:
        self._session.set_rig(on_table_in_use(self._session, self._history.redo()))

    def showEvent(self, event: QShowEvent) -> None:
        self._predict()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _predict(self) -> None:
        if self.isVisible() and self._session.rig.building.described:
            rig = self._session.rig
            chosen = self._motion.preview
            self._latest.ask(lambda: preview_building(rig, chosen.plan if chosen else MotionRequest().plan(rig)))
            set_lines(self._frame_notes, *frame_notes(rig.building))

    def _predicted(self, preview: BuildingPreview) -> None:
        self.preview = preview
        modes = preview.modes
        plan = preview.plan
        fractions = modes.effective_mass_kg / modes.effective_mass_kg.sum()
        values = zip(modes.frequencies_hz, modes.damping_ratios, fractions, strict=True)
        self.modes.fill(
            [
                (str(i), f"{hz:.2f} Hz", f"{1 / hz:.3f} s", f"{100 * ratio:.1f} %", f"{100 * fraction:.0f} %")
                for i, (hz, ratio, fraction) in enumerate(values, 1)
            ]
        )
        if self.modes.currentRow() < 0:
            self.modes.selectRow(0)
        peaks_mm = 1000 * preview.peak_drift_m
        worst = int(preview.peak_drift_m.argmax())
        self.profile.set([span.name for span in preview.spans], predicted=peaks_mm.tolist())
        self._under.set(f"under {plain_name(plan.motion.name)}")
        self._drift_plot.title = f"{preview.spans[worst].name}, predicted, mm"
        self._drift_name.set(self._drift_plot.title)
        most = 1.1 * round_up(peaks_mm[worst])
        self._drift_plot.set_range((0, plan.duration_s), (-most, most))
        self._trace.set(preview.drift_m[:, worst], plan.rate_hz, 1000)
        absorbing = preview.absorbing
        set_lines(self._yielding, *(yielding_lines(absorbing) if absorbing else ()))
        self._shown.setVisible(absorbing is not None)
        self._show_history(self._shown.index)

    def _show_history(self, index: int) -> None:
        absorbing = self.preview and self.preview.absorbing
        self._history_pages.setCurrentIndex(1 if absorbing and index else 0)
        if absorbing and index:
            self.loops.show_chart(
                loops_chart(predicted_loops(absorbing), "model") if index == 1 else energy_chart(absorbing)
            )

    def _animate(self) -> None:
        if (preview := self.preview) is None or self._latest.working:  # a prediction goes before a frame
            return
        mode = max(0, self.modes.currentRow())
        frequencies_hz = preview.modes.frequencies_hz
        shown_hz = min(_FASTEST_HZ, _SHOWN_HZ * (2 * mode + 1) ** 0.7)
        self._mode_name.set(f"Mode {mode + 1}, {frequencies_hz[mode]:.2f} Hz")
        self.picture.set_building(preview.rig.building)
        self.picture.set_poses([preview.mode_pose(mode, 2 * math.pi * shown_hz * time.monotonic())])
