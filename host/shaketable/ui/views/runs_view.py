"""Stored runs: browse, replay, try another model, set two side by side, import and export."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from shaketable.analysis.comparison import compare
from shaketable.analysis.run_traces import StoredTraces
from shaketable.rig import Rig
from shaketable.runs import Run, open_run
from shaketable.runs.calibration import load_calibration
from shaketable.runs.catalogue import Entry, catalogue
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.import_form import ImportForm
from shaketable.ui.views.run_display import RunDisplay
from shaketable.ui.views.run_pair import RunPair
from shaketable.ui.widgets.basic import (
    SidePanel,
    TextLine,
    button,
    card,
    choice,
    column,
    label,
    menu_button,
    pages,
    row,
    set_lines,
)
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import RIG_FILES, open_files, open_folder, save_file, show_file
from shaketable.ui.widgets.listing import TwoLineList
from shaketable.ui.widgets.notices import Notice, explain
from shaketable.workflows.shake import repeat_on

OWN, CURRENT, CALIBRATED, FROM_FILE = range(4)
_MODELS = ("the run's own", "as in Building", "its calibration", "from a file…")
_EXPORTS = "Report (*.html);;Spreadsheet (*.csv);;MATLAB (*.mat);;numpy (*.npz);;Picture (*.png)"
_NONE_YET = (
    "There are no runs here yet.\nEach shake is kept, and will be listed on the left. You can also import sensor logs."
)


class RunsView(QWidget):
    """The list of stored runs, beside the one or two that are on show."""

    calibration_wanted = Signal(object)  # folders
    pluck_wanted = Signal(object)

    def __init__(self, session: RigSession, watch: Callable[[Callable[[], object]], object]) -> None:
        super().__init__()
        self._session = session
        self._watch = watch
        self.entries: list[Entry] = []
        self.shown: list[StoredTraces] = []
        self._elsewhere: list[Path] = []
        self._wanted: Path | None = None
        self._model_file: Path | None = None
        self._corner_hz: float | None = None

        self.list = TwoLineList("Runs")
        self._place = TextLine()
        self.notes = TextLine()
        self.list.currentRowChanged.connect(self._selected)
        folders = {
            "Open runs from elsewhere…": lambda: open_folder(self, session, "Open a run's folder", self.open_folder),
            "Keep new runs in…": lambda: open_folder(self, session, "Keep new runs in", self._keep_in),
            "Show this run's folder": lambda: show_file(self.shown[0].folder if self.shown else session.runs_folder),
        }
        self.importer = button("Import…", lambda: open_files(self, session, "Sensor logs", self.import_logs, many=True))
        side = SidePanel((self.list, 1), self._place, row(self.importer, menu_button("Folder", folders)), ems=16)

        self.model = choice(_MODELS, self._model_chosen)
        self.beside = choice((), lambda index: self._load())
        self.corner = NumberBox(0.01, 25, "Hz")
        self.corner.valueChanged.connect(self._corner_chosen)
        self.export = button("Export…", self._ask_to_export, "primary")
        uses = {
            "Shake this motion again": self._repeat,
            "Calibrate from it": lambda: self.calibration_wanted.emit([each.folder for each in self.shown]),
            "Read it as a pluck test": lambda: self.pluck_wanted.emit(self.shown[0].folder),
        }
        self.use = menu_button("Use", uses)
        names = (label(name, wrap=False) for name in ("Model", "High-pass", "Beside"))
        settings = (next(names), (self.model, 3), next(names), self.corner, next(names), (self.beside, 3))
        self._bar = card(row(*settings, self.use, self.export, gap=6))
        self.display = RunDisplay(compact=True)
        self.run_pair = RunPair()
        self.message = label(_NONE_YET)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = pages(card((self.message, 1)), self.display, self.run_pair)
        self.setLayout(row(side, (column(self._bar, (self._pages, 1), self.notes), 1)))
        self._listing = LatestTask(session.tasks, self._listed)
        self._loading = LatestTask(session.tasks, self._loaded, lambda error: self._show_nothing(explain(error).text))
        session.runs_changed.connect(self._run_added)
        self._show_nothing("")

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        if self.model.currentIndex() == CURRENT:
            self._load()

    def refresh(self) -> None:
        folder = self._session.runs_folder
        others = tuple(self._elsewhere)
        self._place.set(f"In {folder}")
        self._listing.ask(lambda: catalogue(folder, others))

    def open_folder(self, folder: Path) -> None:
        self._elsewhere.append(folder)
        self._wanted = folder.absolute()
        self.refresh()

    def import_logs(self, paths: Sequence[Path]) -> None:
        def made(run: Run) -> None:
            self.open_folder(run.folder)
            self._session.tasks.run(lambda: self._session.keep_pictures(compare(run)))

        ImportForm(self, self._session, paths, made)

    def _keep_in(self, folder: Path) -> None:
        self._session.runs_folder = folder
        self._session.settings.set("runs_folder", folder)
        self.refresh()

    def _run_added(self) -> None:
        self._wanted = self._session.runs_folder
        self.entries = []
        if self.isVisible():
            self.refresh()

    def _listed(self, entries: list[Entry]) -> None:
        if self._listing.working or (entries and entries == self.entries and self._wanted is None):
            return
        row_now = self.list.currentRow()
        before = self.entries
        self.entries = entries
        wanted = self._wanted or (before[row_now].folder if 0 <= row_now < len(before) else None)
        at = next((i for i, entry in enumerate(entries) if wanted in (entry.folder, *entry.folder.parents)), None)
        if at is None and self._wanted in self._elsewhere:
            self._session.notify(Notice(f"There is no run in {self._wanted}.", "warning"))
        self._wanted = None
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([f"{entry.name}\n{entry.created:%d %b %H:%M}, {entry.facts}" for entry in entries])
            self.list.setCurrentRow(at or 0)
        self.beside.clear()
        self.beside.addItems(["nothing", *(f"{entry.created:%H:%M:%S} {entry.name}" for entry in entries)])
        self.beside.view().setMinimumWidth(self.beside.view().sizeHintForColumn(0) + 30)
        self._selected()

    def _selected(self) -> None:
        self._corner_hz = None
        if self.model.currentIndex() == CALIBRATED:
            self.model.setCurrentIndex(OWN)
        self._load()

    def _model_chosen(self, index: int) -> None:
        def chosen(paths: list[Path]) -> None:
            self._model_file = paths[0]
            self.model.setCurrentIndex(FROM_FILE)
            self._load()

        if index == FROM_FILE:
            self.model.setCurrentIndex(OWN)
            open_files(self, self._session, "The rig to try on this run", chosen, RIG_FILES)
        self._load()

    def _corner_chosen(self, corner_hz: float) -> None:
        self._corner_hz = corner_hz
        self._load()

    def _load(self) -> None:
        if not 0 <= self.list.currentRow() < len(self.entries):
            self._show_nothing(_NONE_YET)
            return
        rows = [self.list.currentRow(), self.beside.currentIndex() - 1]
        folders = [self.entries[at].folder for at in rows if at >= 0]
        corner_hz = self._corner_hz
        which = self.model.currentIndex()
        given = {CURRENT: self._session.rig, FROM_FILE: self._model_file}

        def model(folder: Path) -> Rig | Path | None:
            if which != CALIBRATED:
                return given.get(which)
            rig = load_calibration(folder).calibrated_rig
            return rig.model_copy(update={"name": f"{rig.name}, calibrated"})

        self._loading.ask(lambda: [StoredTraces(compare(each, model(each), highpass_hz=corner_hz)) for each in folders])

    def _loaded(self, shown: list[StoredTraces]) -> None:
        if self._loading.working:
            return
        self.shown = shown
        self._pages.setCurrentIndex(len(shown))
        if len(shown) == 1:
            self.display.show_traces(shown[0])
        else:
            self.run_pair.show_runs(*shown)
        with QSignalBlocker(self.corner):
            self.corner.setValue(shown[0].highpass_hz)
        self.notes.set(shown[0].manifest.notes)
        self._enable()

    def _show_nothing(self, why: str) -> None:
        self.shown = []
        set_lines(self.message, why)
        self.notes.set("")
        self._pages.setCurrentIndex(0)
        self._enable()

    def _enable(self) -> None:
        self._bar.setEnabled(bool(self.entries))
        self.notes.setVisible(bool(self.notes.text))
        for each in (self.export, self.use):
            each.setEnabled(bool(self.shown))
        again = self.use.findChildren(QMenu)[0].actions()[0]
        again.setEnabled(bool(self.shown) and self.shown[0].manifest.motion is not None)

    def _repeat(self) -> None:
        folder = self.shown[0].folder
        session = self._session
        self._watch(
            lambda: session.start_table_job(
                "Shaking", lambda link: repeat_on(link, open_run(folder), progress=session.progress)
            )
        )

    def _ask_to_export(self) -> None:
        comparisons = [each.comparison for each in self.shown if each.comparison is not None]
        first = comparisons[0]

        def write(path: Path) -> None:
            from shaketable.present.export import export
            from shaketable.present.html.run_report import write_report

            if path.suffix.lower() == ".html":
                write_report(comparisons, path, overwrite=True)
            else:
                export(first.run, path, first.rig, highpass_hz=first.highpass_hz, overwrite=True)

        kinds = _EXPORTS if len(comparisons) == 1 else _EXPORTS.partition(";;")[0]
        save_file(self, self._session, "Export", f"{first.run.folder.name}.html", kinds, write)
