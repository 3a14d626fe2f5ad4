"""Stored runs: browse, replay, try another model, set two side by side, import and export."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from shaketable.analysis.comparison import compare
from shaketable.rig import Rig
from shaketable.runs import Run, open_run
from shaketable.runs.calibration import load_calibration
from shaketable.runs.catalogue import Entry, catalogue
from shaketable.ui.app.rig_session import Station
from shaketable.ui.app.tasks import Latest
from shaketable.ui.views.import_form import ImportForm
from shaketable.ui.views.run_display import Stage
from shaketable.ui.views.run_pair import Pair
from shaketable.ui.widgets.basic import Line, Side, button, card, choice, column, label, menu_button, pages, row, say
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import RIG_FILES, open_files, open_folder, save_file, show_file
from shaketable.ui.widgets.listing import Listing
from shaketable.ui.widgets.notices import Notice, explain
from shaketable.workflows.run_traces import StoredTraces
from shaketable.workflows.shake import repeat_on

OWN, CURRENT, CALIBRATED, FROM_FILE = range(4)
_MODELS = ("the run's own", "as in Building", "its calibration", "from a file…")
_EXPORTS = "Report (*.html);;Spreadsheet (*.csv);;MATLAB (*.mat);;numpy (*.npz);;Picture (*.png)"
_NONE_YET = (
    "There are no runs here yet.\nEach shake is kept, and will be listed on the left. You can also import sensor logs."
)


class RunsView(QWidget):
    calibration_wanted = Signal(object)  # folders
    pluck_wanted = Signal(object)

    def __init__(self, station: Station, watch: Callable[[Callable[[], object]], object]) -> None:
        super().__init__()
        self._station, self._watch = station, watch
        self.entries: list[Entry] = []
        self.shown: list[StoredTraces] = []
        self._elsewhere: list[Path] = []
        self._wanted: Path | None = None
        self._model_file: Path | None = None
        self._corner_hz: float | None = None

        self.list, self._place, self.notes = Listing("Runs"), Line(), Line()
        self.list.currentRowChanged.connect(self._selected)
        folders = {
            "Open runs from elsewhere…": lambda: open_folder(self, station, "Open a run's folder", self.open_folder),
            "Keep new runs in…": lambda: open_folder(self, station, "Keep new runs in", self._keep_in),
            "Show this run's folder": lambda: show_file(self.shown[0].folder if self.shown else station.runs_folder),
        }
        self.importer = button("Import…", lambda: open_files(self, station, "Sensor logs", self.import_logs, many=True))
        side = Side((self.list, 1), self._place, row(self.importer, menu_button("Folder", folders)), ems=16)

        self.model, self.beside = choice(_MODELS, self._model_chosen), choice((), lambda index: self._load())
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
        self.stage, self.pair, self.message = Stage(compact=True), Pair(), label(_NONE_YET)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = pages(card((self.message, 1)), self.stage, self.pair)
        self.setLayout(row(side, (column(self._bar, (self._pages, 1), self.notes), 1)))
        self._listing = Latest(station.tasks, self._listed)
        self._loading = Latest(station.tasks, self._loaded, lambda error: self._show_nothing(explain(error).text))
        station.runs_changed.connect(self._run_added)
        self._show_nothing("")

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        if self.model.currentIndex() == CURRENT:
            self._load()

    def refresh(self) -> None:
        folder, others = self._station.runs_folder, tuple(self._elsewhere)
        self._place.set(f"In {folder}")
        self._listing.ask(lambda: catalogue(folder, others))

    def open_folder(self, folder: Path) -> None:
        self._elsewhere.append(folder)
        self._wanted = folder.absolute()
        self.refresh()

    def import_logs(self, paths: Sequence[Path]) -> None:
        def made(run: Run) -> None:
            self.open_folder(run.folder)
            self._station.tasks.run(lambda: self._station.keep_pictures(compare(run)))

        ImportForm(self, self._station, paths, made)

    def _keep_in(self, folder: Path) -> None:
        self._station.runs_folder = folder
        self._station.settings.set("runs_folder", folder)
        self.refresh()

    def _run_added(self) -> None:
        self._wanted, self.entries = self._station.runs_folder, []
        if self.isVisible():
            self.refresh()

    def _listed(self, entries: list[Entry]) -> None:
        if self._listing.working or (entries and entries == self.entries and self._wanted is None):
            return
        row_now, self.entries, before = self.list.currentRow(), entries, self.entries
        wanted = self._wanted or (before[row_now].folder if 0 <= row_now < len(before) else None)
        at = next((i for i, entry in enumerate(entries) if wanted in (entry.folder, *entry.folder.parents)), None)
        if at is None and self._wanted in self._elsewhere:
            self._station.tell(Notice(f"There is no run in {self._wanted}.", "warning"))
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
            open_files(self, self._station, "The rig to try on this run", chosen, RIG_FILES)
        self._load()

    def _corner_chosen(self, corner_hz: float) -> None:
        self._corner_hz = corner_hz
        self._load()

    def _load(self) -> None:
        if not 0 <= self.list.currentRow() < len(self.entries):
            self._show_nothing(_NONE_YET)
            return
        rows = [self.list.currentRow(), self.beside.currentIndex() - 1]
        folders, corner_hz = [self.entries[at].folder for at in rows if at >= 0], self._corner_hz
        which, given = self.model.currentIndex(), {CURRENT: self._station.rig, FROM_FILE: self._model_file}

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
            self.stage.show_traces(shown[0])
        else:
            self.pair.show_runs(*shown)
        with QSignalBlocker(self.corner):
            self.corner.setValue(shown[0].highpass_hz)
        self.notes.set(shown[0].manifest.notes)
        self._enable()

    def _show_nothing(self, why: str) -> None:
        self.shown = []
        say(self.message, why)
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
        folder, station = self.shown[0].folder, self._station
        self._watch(
            lambda: station.drive("Shaking", lambda link: repeat_on(link, open_run(folder), progress=station.progress))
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
        save_file(self, self._station, "Export", f"{first.run.folder.name}.html", kinds, write)
