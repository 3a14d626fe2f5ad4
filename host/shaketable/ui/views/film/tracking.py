"""The form that marks a film and then tracks it."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtWidgets import QCheckBox, QProgressBar, QWidget
from shiboken6 import isValid

from shaketable.core.errors import Stopped
from shaketable.film.decoding import Film, Frame
from shaketable.film.marks import Marks
from shaketable.rig import NO_MODEL, load_rig
from shaketable.runs import Run
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.film.form import MarksForm
from shaketable.ui.views.import_form import announce
from shaketable.ui.widgets.basic import choice, label, set_tooltip
from shaketable.workflows.importing import Imported, import_into


class TrackingForm(MarksForm):
    """It stays open until the run is stored, so that no mark is lost to a refusal or to Cancel."""

    def __init__(
        self, parent: QWidget, session: RigSession, film: Film, first: Frame, made: Callable[[Run], object]
    ) -> None:
        super().__init__(parent, session, film, first, "Track")
        self._session = session
        self._made = made
        self._stop = Event()
        self._rigs = [load_rig(NO_MODEL), session.rig]
        self.building = choice(["no model", f"{session.rig.name}, as under Building"], self._building_chosen)
        self.building.setAccessibleName("Building")
        self.tower.insertRow(0, label("Building", wrap=False), self.building)
        self.keep = QCheckBox("Keep the film with the run")
        set_tooltip(self.keep, "A film can show pupils. Without this, the run keeps two pictures of the tower alone.")
        self.options.addWidget(self.keep)
        self.bar = QProgressBar(textVisible=False)
        self.foot.insertWidget(0, self.bar)
        self.bar.hide()
        self.marked.connect(self._track)
        self.cancel.clicked.disconnect()
        self.cancel.clicked.connect(lambda: self._stop.set() if self.bar.isVisible() else self.reject())
        self.finished.connect(lambda: self._stop.set())

    def _building_chosen(self, index: int) -> None:
        if index:
            self.storeys.setValue(self._rigs[index].building.floors)

    def _track(self, marks: Marks) -> None:
        tasks = self._session.tasks
        self._stop = Event()
        rig = self._rigs[self.building.currentIndex() if marks.corners else 0]
        work = partial(
            import_into,
            self._session.runs_folder,
            [self.film.path],
            rig,
            marks=marks,
            keep_film=self.keep.isChecked(),
            progress=lambda stage, done: tasks.post(partial(self._show_progress, done)),
            cancel=self._stop,
        )
        self._set_working(True)
        tasks.run(work, self._tracked, self._failed)

    def _show_progress(self, done: float) -> None:
        if isValid(self):
            self.bar.setValue(round(100 * done))

    def _set_working(self, working: bool) -> None:
        self.bar.setValue(0)
        self.bar.setVisible(working)
        self.go.setText("Tracking…" if working else "Track")
        for part in (*self.inputs, self.go):
            part.setEnabled(not working)

    def _tracked(self, result: Imported) -> None:
        if isValid(self):
            self.close()
        announce(self._session, result, self._made)

    def _failed(self, error: Exception) -> None:
        if isValid(self):
            self._set_working(False)
        if not isinstance(error, Stopped):
            self.refuse(error)
