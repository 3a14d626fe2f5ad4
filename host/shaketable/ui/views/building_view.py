"""The building: its sliders, its modes in motion, and its predicted drift."""

import math
import time
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from shaketable.rig import save_rig, shipped_rigs
from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.plots.bars import StoreyBars
from shaketable.ui.plots.base import Plot, round_up
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.views.building_editor import BuildingEditor
from shaketable.ui.widgets.basic import SidePanel, TextLine, button, card, choice, column, heading, label, row
from shaketable.ui.widgets.dialogs import RIG_FILES, open_files, save_file
from shaketable.ui.widgets.playback_bar import frame_timer
from shaketable.ui.widgets.table import TableWidget
from shaketable.workflows.preview import BuildingPreview, MotionRequest, preview_building

_SHOWN_HZ = 0.5  # of the first mode; higher ones are shown faster, up to what the eye can follow
_FASTEST_HZ = 2.5


def ask_to_save_rig(parent: QWidget, session: RigSession) -> None:
    """Ask where to save the rig in use, and then use the saved file."""
    rig = session.rig
    like = session.origin
    name = Path(like).name if like not in shipped_rigs() else "my-rig.toml"

    def write(path: Path) -> None:
        still_there = like in shipped_rigs() or Path(like).is_file()
        save_rig(rig, path, like=like if still_there else None, overwrite=True)

    save_file(parent, session, "Save the rig", name, RIG_FILES, write, session.open_rig)


class RigPicker(QWidget):
    """The list of rigs, with Undo and Save."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._names = shipped_rigs()
        self.box = choice([*self._names, "Open a rig file…"], self._picked)
        self.box.setAccessibleName("Rig")
        self.save = button("Save…", lambda: ask_to_save_rig(self, session))
        self.revert = button(
            "Undo", lambda: session.set_rig(session.saved_rig), hint="Go back to the rig as it was opened"
        )
        self._about = TextLine()
        self.setLayout(
            column(row(label("Rig", wrap=False), (self.box, 1), self.revert, self.save, gap=4), self._about, gap=2)
        )
        session.rig_changed.connect(self._follow)
        self._follow()

    def _picked(self, index: int) -> None:
        session = self._session
        if index == len(self._names):
            self._follow()
            open_files(self, session, "Open a rig", lambda paths: session.open_rig(paths[0]), RIG_FILES)
        else:
            session.open_rig(self._names[index] if index < len(self._names) else session.origin)

    def _follow(self) -> None:
        origin = self._session.origin
        self.box.removeItem(len(self._names) + 1)
        if origin not in self._names:
            self.box.addItem(Path(origin).name)
        self.box.setCurrentIndex(self._names.index(origin) if origin in self._names else self.box.count() - 1)
        self._about.set(self._session.rig.description or "")
        self.revert.setEnabled(self._session.rig != self._session.saved_rig)


class BuildingView(QWidget):
    """The building's editor, beside its modes and its predicted drift under the chosen motion."""

    def __init__(self, session: RigSession, motion: ChosenMotion) -> None:
        super().__init__()
        self._session = session
        self._motion = motion
        self.preview: BuildingPreview | None = None
        self.rigs = RigPicker(session)
        self.editor = BuildingEditor(session)
        self.picture = BuildingPicture("")
        self.profile = StoreyBars()
        self.picture.caption = "Shape only, slowed; not to scale"
        self.picture.legend = "Predicted peak drift, % of height"
        self.modes = TableWidget("Mode", "Frequency", "Period", "Damping", "Mass", rows_shown=5)
        self._mode_name = heading()
        self._drift_name = heading()
        self._under = TextLine()
        self._history = Plot("Time, s")
        self._trace = self._history.trace("alone")
        peaks = card(heading("Predicted peak drift, mm"), self._under, (self.profile, 1), gap=2)
        results = column(
            card(self.modes, TextLine("Choose a mode to see its shape."), gap=2),
            (peaks, 1),
            (card(self._drift_name, (self._history, 1), gap=0), 1),
        )
        shape = card(self._mode_name, (self.picture, 1))
        self.setLayout(row(SidePanel(self.rigs, (self.editor, 1), ems=22), (shape, 4), (results, 5)))
        self._latest = LatestTask(session.tasks, self._predicted)
        self._timer = frame_timer(self)
        self._timer.timeout.connect(self._animate)
        session.rig_changed.connect(self._predict)
        motion.previewed.connect(self._predict)

    def showEvent(self, event: QShowEvent) -> None:
        self._predict()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _predict(self) -> None:
        if self.isVisible():
            rig = self._session.rig
            chosen = self._motion.preview
            self._latest.ask(lambda: preview_building(rig, chosen.plan if chosen else MotionRequest().plan(rig)))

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
        self._under.set(f"under {plan.motion.name}")
        self._drift_name.set(f"{preview.spans[worst].name}, predicted, mm")
        most = 1.1 * round_up(peaks_mm[worst])
        self._history.set_range((0, plan.duration_s), (-most, most))
        self._trace.set(preview.drift_m[:, worst], plan.rate_hz, 1000)

    def _animate(self) -> None:
        if (preview := self.preview) is None or self._latest.working:  # a prediction goes before a frame
            return
        mode = max(0, self.modes.currentRow())
        frequencies_hz = preview.modes.frequencies_hz
        shown_hz = min(_FASTEST_HZ, _SHOWN_HZ * (2 * mode + 1) ** 0.7)
        self._mode_name.set(f"Mode {mode + 1}, {frequencies_hz[mode]:.2f} Hz")
        self.picture.set_building(preview.rig.building)
        self.picture.set_poses([preview.mode_pose(mode, 2 * math.pi * shown_hz * time.monotonic())])
