"""Marking a film: the tower's corners and levels, its size, and the part to keep."""

from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QWidget
from shiboken6 import isValid

from shaketable.core.errors import InputError
from shaketable.film.decoding import MAX_DURATION_S, Film, Frame
from shaketable.film.marks import FORMAT, MAX_MARKS, Marks, read_marks
from shaketable.rig.problems import validated
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.film.canvas import MarkingCanvas
from shaketable.ui.views.film.marking import BESIDE, CORNERS, ROOF, WALL, Marking
from shaketable.ui.views.film.opening import how_to_film
from shaketable.ui.widgets.basic import (
    SidePanel,
    Tabs,
    TextLine,
    button,
    column,
    group,
    label,
    row,
    scrolling,
    set_lines,
    set_tooltip,
)
from shaketable.ui.widgets.dial import Dial, NumberBox
from shaketable.ui.widgets.dialogs import present_large
from shaketable.ui.widgets.notices import explain

_LAST_FRAME_S = 0.1  # before the end, so that there is a frame to show at any usual rate


class MarksForm(QDialog):
    """``marked`` gives the marks when the button ``verb`` is pressed. A marks file beside the film fills it."""

    marked = Signal(object)

    def __init__(self, parent: QWidget, session: RigSession, film: Film, first: Frame, verb: str) -> None:
        super().__init__(parent.window())
        self.film = film
        self.marking = Marking()
        self._simulated = False
        self._length_s = float(f"{film.duration_s:.3g}") or MAX_DURATION_S  # as a slider rounds it
        self._frames = LatestTask(session.tasks, self._show_frame, self.refuse)
        self.canvas = MarkingCanvas(self.marking)
        self.canvas.show_picture(first.picture)
        self.prompt = TextLine(ink="ink", scale=1.0, bold=True, shrink=True)
        self.start = Dial("Start", "s", (0, self._length_s), 0)
        self.end = Dial("End", "s", (0, self._length_s), self._length_s)
        self.mode = Tabs(["Drift and frequency", "Frequency alone"])
        self.storeys = NumberBox(1, MAX_MARKS - 1, whole=True)
        self.storeys.setValue(session.rig.building.floors)
        self.with_table = QCheckBox("Track the table too")
        self.with_table.setChecked(True)
        set_tooltip(self.with_table, "Untick this only if the tower's foot stays still.")
        self.face_width, self.face_height = NumberBox(0, 100_000, "mm"), NumberBox(0, 100_000, "mm")
        for box in (self.face_width, self.face_height):
            box.setSpecialValueText("unset")
            set_tooltip(box, "Between the corners that you clicked, by a ruler.")
        self.slow_motion = NumberBox(1, 64, "×")
        set_tooltip(
            self.slow_motion, "How many times too slowly the film plays: 8 for 240 frames a second shown at 30."
        )
        self.hand_held = QCheckBox("The phone was held in a hand")
        self.problem = label(role="error")
        self.problem.hide()
        self.go = button(verb, self._give, "primary")
        self.cancel = button("Cancel", self.reject)
        self._lay_out(how_to_film(self, session))
        self._count_levels()
        with suppress(InputError):  # there is none, or it is some other file
            self._take(read_marks(film.path.with_suffix(".toml")))
        self._connect()
        self._refresh()
        self.setWindowTitle(f"Mark the tower in {film.path.name}")
        present_large(self, session)

    def refuse(self, error: Exception) -> None:
        """Say what is wrong, and keep all that was entered."""
        if isValid(self):
            set_lines(self.problem, explain(error).text)

    def _lay_out(self, advice: QWidget) -> None:
        self.tower = QFormLayout()
        self.tower.setContentsMargins(0, 0, 0, 0)
        for name, box in {"Storeys": self.storeys, "Width": self.face_width, "Height": self.face_height}.items():
            box.setAccessibleName(name)
            self.tower.addRow(label(name, wrap=False), box)
        self.tower.addRow(self.with_table)
        self._tower = group(self.tower)
        self.slow_motion.setAccessibleName("Slow motion")
        slow = row(label("Slow motion", wrap=False), self.slow_motion, None, button("Clear marks", self._clear))
        self.options = column(self._tower, self.hand_held, slow)
        settings = scrolling(column(self.mode, self.options, None, advice))
        picture = group(column(self.prompt, (self.canvas, 1), row((self.start, 1), (self.end, 1), gap=20)))
        self.inputs = (settings, picture)
        self.foot = column(self.problem, row(None, self.cancel, self.go))
        layout = row((picture, 1), SidePanel((settings, 1), self.foot, ems=27))
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)

    def _connect(self) -> None:
        self.canvas.changed.connect(self._refresh)
        self.canvas.start_wanted.connect(self._show_start)
        self.mode.chosen.connect(self._refresh)
        self.hand_held.toggled.connect(self._refresh)
        self.storeys.valueChanged.connect(self._count_levels)
        self.with_table.toggled.connect(self._count_levels)
        self.start.turned.connect(self._show_start)
        self.end.turned.connect(lambda stamp_s: self._ask_frame(stamp_s, marked=False))
        self.end.slider.sliderReleased.connect(self._show_start)

    def _take(self, marks: Marks) -> None:
        self.marking.take(marks)
        self._simulated = marks.simulated
        self.mode.choose(self.marking.one_click)
        self.hand_held.setChecked(self.marking.hand_held)
        if marks.corners:
            self.storeys.setValue(len(marks.levels) - marks.has_table)
            self.with_table.setChecked(marks.has_table)
        self.face_width.setValue(marks.width_mm or 0)
        self.face_height.setValue(marks.height_mm or 0)
        self.slow_motion.setValue(marks.slow_motion)
        self.start.set(marks.start_s)
        self.end.set(marks.end_s or self._length_s)
        if marks.start_s:
            self._show_start()

    def _count_levels(self) -> None:
        self.marking.set_levels(round(self.storeys.value()), self.with_table.isChecked())
        self.canvas.update()

    def _clear(self) -> None:
        self.marking.clear()
        self._refresh()

    def _refresh(self) -> None:
        self.marking.one_click = bool(self.mode.index)
        self.marking.hand_held = self.hand_held.isChecked()
        self._tower.setVisible(not self.marking.one_click)
        away = "This is the end of the part that is kept. Click the picture to go back to the marks."
        self.prompt.set(self.marking.prompt if self.canvas.marked else away)
        self.canvas.update()

    def _show_start(self) -> None:
        self._ask_frame(self.start.box.value(), marked=True)

    def _ask_frame(self, stamp_s: float, marked: bool) -> None:
        film = self.film
        stamp_s = max(0, min(stamp_s, (film.duration_s or MAX_DURATION_S) - _LAST_FRAME_S))
        self._frames.ask(lambda: (film.frame_at(stamp_s), marked))

    def _show_frame(self, answer: tuple[Frame, bool]) -> None:
        if isValid(self):
            frame, self.canvas.marked = answer
            self.canvas.show_picture(frame.picture)
            self._refresh()

    def _give(self) -> None:
        try:
            marks = self._marks()
        except InputError as error:
            self.refuse(error)
        else:
            set_lines(self.problem)
            self.marked.emit(marks)

    def _marks(self) -> Marks:
        if self.marking.wanted in (CORNERS, ROOF):
            raise InputError("the tower is not marked yet.", self.marking.prompt)
        if self.marking.hand_held and not any(self.marking.fields().get(kind) for kind in (WALL, BESIDE)):
            raise InputError("a film by hand needs fixed marks.", self.marking.prompt)
        start_s, end_s = self.start.box.value(), self.end.box.value()
        if end_s <= start_s:
            raise InputError("no part of the film is kept.", "Put End after Start.")
        fields = self.marking.fields() | {"format": FORMAT, "simulated": self._simulated, "start_s": start_s}
        fields |= {"end_s": end_s if end_s < self._length_s else None, "slow_motion": self.slow_motion.value()}
        if not self.marking.one_click:
            if not (self.face_width.value() and self.face_height.value()):
                raise InputError("the tower's size is needed.", "Type the width and the height between its corners.")
            fields |= {"width_mm": self.face_width.value(), "height_mm": self.face_height.value()}
        return validated(Marks, fields, None)
