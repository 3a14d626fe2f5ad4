"""Finding out what the building really is: its stiffness, its free decay, and what has changed."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from shaketable.rig.roof import ROOF
from shaketable.runs import Run
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.calibration_panel import CalibrationPanel
from shaketable.ui.views.changes_panel import ChangesPanel
from shaketable.ui.views.import_form import ImportForm
from shaketable.ui.views.masses_form import ask_for_masses
from shaketable.ui.views.pluck_panel import PluckPanel
from shaketable.ui.views.run_display import LiveRunDisplay
from shaketable.ui.widgets.basic import Tabs, button, card, column, group, label, pages, painted_later, row
from shaketable.ui.widgets.dialogs import open_files
from shaketable.ui.widgets.notices import Notice
from shaketable.ui.widgets.waiting import Wait
from shaketable.workflows.before_after import BeforeAfter, before_and_after, blind_test_run
from shaketable.workflows.calibrate import calibrate_live, calibrate_runs
from shaketable.workflows.connection import Connection
from shaketable.workflows.masses import Masses, MassesNeeded
from shaketable.workflows.pluck import Pluck, pluck_live, pluck_run

STIFFNESS, PLUCK, CHANGES = range(3)
_ABOUT = (
    "A gentle probe, then sweeps through the modes: about a minute. Each storey's stiffness follows from the FFT.",
    "The table stays still. Pull the top floor aside, and let go. One phone on the roof is enough.",
    "Which storey lost stiffness between two calibrations, and is that more than the uncertainty?",
)


class CalibrateView(QWidget):
    """Starts a calibration or a pluck test, shows it as it runs, and then its result."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._jobs = {"Calibrating": STIFFNESS, "Plucking": PLUCK}
        self.go = button("", self._pressed, "go")
        self.importer = button("Import logs…", self._ask_for_logs, hint="Use what phones or other loggers recorded")
        self._about = label(role="note")
        self.mode = Tabs(["Stiffness", "Pluck test", "What changed"])
        self.display = LiveRunDisplay(session, "The run will be drawn here\nas it happens.")
        self.stiffness = CalibrationPanel(session)
        self.pluck = PluckPanel(session)
        self.changes = ChangesPanel(session)
        self._pages = pages(self.display, self.stiffness, self.pluck, self.changes)
        bar = card(row(self.go, self.importer, (self._about, 1), group(column(None, self.mode, None)), gap=14))
        self.setLayout(column(bar, (self._pages, 1)))
        self.mode.chosen.connect(self._refresh)
        self._drives = True
        session.changed.connect(self._suit_the_table)
        self._suit_the_table()

    @property
    def source(self) -> str:
        """Where the data on show came from, or "" if there is none."""
        page = self._pages.currentWidget()
        if page is self.pluck and self.pluck.result is not None:
            return self.pluck.result.source
        if page is self.stiffness and self.stiffness.result is not None:
            return self.stiffness.result.calibration.source
        return self._session.traces.manifest.source if page is self.display and self._session.traces else ""

    def fit_runs(self, folders: Sequence[Path], masses_kg: Masses | None = None) -> None:
        """Calibrate from stored runs, and ask for the masses if they have none. Nothing moves."""
        session = self._session
        self.mode.choose(STIFFNESS)

        def work() -> BeforeAfter | MassesNeeded:
            try:
                found = calibrate_runs(folders, masses_kg=masses_kg, progress=session.progress, cancel=session.cancel)
            except MassesNeeded as needed:
                return needed
            return before_and_after(found)

        def done(result: BeforeAfter | MassesNeeded) -> None:
            if isinstance(result, MassesNeeded):
                ask_for_masses(self, session, result.floors, lambda masses: self.fit_runs(folders, masses))
            else:
                self._calibrated(result)

        session.start_job("Fitting", work, done)

    def pluck_from(self, folder: Path) -> None:
        """Read a stored run as a pluck test."""
        self.mode.choose(PLUCK)
        Wait(self._session).run("Reading the pluck test", lambda: pluck_run(folder), self._plucked)

    def _ask_for_logs(self) -> None:
        def imported(run: Run) -> None:
            if self.mode.index == PLUCK:
                self.pluck_from(run.folder)
            else:
                self.fit_runs([run.folder])

        def chosen(paths: list[Path]) -> None:
            ImportForm(self, self._session, paths, imported, ROOF if self.mode.index == PLUCK else "")

        open_files(self, self._session, "Sensor logs", chosen, many=True)

    def _suit_the_table(self) -> None:
        """A pluck is the one test here that needs no motor."""
        if self._drives != self._session.drives:
            self._drives = self._session.drives
            self.mode.choose(STIFFNESS if self._drives else PLUCK)
        self._refresh()

    def _refresh(self) -> None:
        job = self._session.job
        mode = self.mode.index
        self.go.setText("▶  Pluck" if mode == PLUCK else "▶  Calibrate")
        self.go.setEnabled(not job)
        self.importer.setEnabled(not job)
        self._about.setText(_ABOUT[mode])
        answered = (self.stiffness.result, self.pluck.result, True)[mode] and self._jobs.get(job) != mode
        self._pages.setCurrentIndex(mode + 1 if answered else 0)

    def _pressed(self) -> None:
        if not self._session.require_sensors():
            return
        if self.mode.index == PLUCK:
            self._start_pluck()
        else:
            self.mode.choose(STIFFNESS)
            self._start_calibration()

    def _start_calibration(self, masses_kg: Masses | None = None) -> None:
        session = self._session
        rig = session.rig
        last = session.traces
        if masses_kg is None and not rig.building.described:
            ask_for_masses(self, session, rig.building.floors, self._start_calibration)
            return

        def work(connection: Connection) -> BeforeAfter:
            test_run = blind_test_run(last, rig, connection.source)
            found = calibrate_live(connection, masses_kg=masses_kg, progress=session.progress, cancel=session.cancel)
            return before_and_after(found, test_run)

        def done(result: BeforeAfter) -> None:
            self._calibrated(result)
            if session.rig == rig and not result.calibration.undetermined:
                self.stiffness.adopt()
            # The sweeps were drawn against the old model, which under Shake would look like a failure.
            session.show(None)

        session.start_table_job("Calibrating", work, done)

    def _start_pluck(self) -> None:
        session = self._session
        session.start_table_job("Plucking", lambda link: pluck_live(link, progress=session.progress), self._plucked)
        if not session.ports.simulated:
            session.notify(Notice("Once the traces start: pull the top floor aside, let go, and leave it alone."))

    def _calibrated(self, result: BeforeAfter) -> None:
        with painted_later(self._pages):
            self.stiffness.show_result(result)
            self._refresh()

    def _plucked(self, pluck: Pluck) -> None:
        self.pluck.show_result(pluck)
        self._refresh()
