"""Stored runs: browse, replay, try another model, compare two, import and export."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from shaketable.analysis.comparison import compare
from shaketable.analysis.run_traces import StoredTraces
from shaketable.film.container import is_film
from shaketable.rig import Rig
from shaketable.runs import Run, open_run
from shaketable.runs.calibration_files import load_calibration
from shaketable.runs.catalogue import Entry, catalogue
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.film.opening import ask_for_film, import_film
from shaketable.ui.views.film.replay import FilmReplay
from shaketable.ui.views.film.witnesses import show_witnesses
from shaketable.ui.views.floors_panel import FloorsPanel
from shaketable.ui.views.import_form import ImportForm
from shaketable.ui.views.run_display import RunDisplay
from shaketable.ui.views.run_forms import ask_for_model, ask_to_export
from shaketable.ui.views.run_list import RunList, newest_in
from shaketable.ui.views.run_pair import RunPair
from shaketable.ui.widgets.basic import (
    SidePanel,
    Tabs,
    TextLine,
    button,
    card,
    choice,
    column,
    label,
    menu_button,
    pages,
    painted_later,
    row,
    set_lines,
    set_tooltip,
)
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import RIG_FILES, open_files, open_folder, show_file
from shaketable.ui.widgets.notices import Notice, explain
from shaketable.workflows.scoring import score_run
from shaketable.workflows.shake import repeat_on

OWN, CURRENT, CALIBRATED, FROM_FILE = range(4)
TRACES, FLOORS, FILM = range(3)
_MODELS = ("the run's own", "as in Building", "its calibration", "from a file…")
_NONE_YET = (
    "There are no runs here yet.\nEach shake is kept, and will be listed on the left. You can also import sensor logs."
)
_NO_MATCH = "No run has all of these words."


class RunsView(QWidget):
    """The list of stored runs, beside the one or two that are on show."""

    calibration_wanted = Signal(object)  # folders
    pluck_wanted = Signal(object)

    def __init__(self, session: RigSession, watch: Callable[[Callable[[], object]], object]) -> None:
        super().__init__()
        self._session = session
        self._watch = watch
        self._all: list[Entry] = []
        self._swapped = False
        self.shown: list[StoredTraces] = []
        self._elsewhere: list[Path] = []
        self._films: dict[Path, Path] = {}
        self._wanted: Path | None = None
        self._model_file: Path | None = None
        self._corner_hz: float | None = None

        self.run_list = RunList(session)
        self.list = self.run_list.list
        self.run_list.selected.connect(self._selected)
        self.run_list.edited.connect(self._edited)
        self.group = QLineEdit(session.group, placeholderText="no group")
        self.group.setAccessibleName("Group for the next runs")
        set_tooltip(self.group, "Every run from now on is marked with this, until you change or empty it.")
        self.group.textChanged.connect(lambda text: setattr(session, "group", text.strip()))
        self._place = TextLine()
        self.notes = TextLine()
        folders = {
            "Open runs from elsewhere…": lambda: open_folder(self, session, "Open a run's folder", self.open_folder),
            "Keep new runs in…": lambda: open_folder(self, session, "Keep new runs in", self._keep_in),
            "Show this run's folder": lambda: show_file(self.shown[0].folder if self.shown else session.runs_folder),
        }
        self.importer = button("Import…", lambda: open_files(self, session, "Sensor logs", self.import_logs, many=True))
        files = row(self.importer, menu_button("Folder", folders))
        filming = button("Film a tower…", lambda: ask_for_film(self, session, lambda film: self.import_logs([film])))
        marking = row(label("Next runs", wrap=False), (self.group, 1))
        side = SidePanel((self.run_list, 1), marking, self._place, files, filming, ems=16)

        self.model = choice(_MODELS, self._model_chosen, letters=4)
        self.beside = choice((), self._beside_chosen, letters=4)
        self.swap = button("Swap", self._swap, hint="Exchange before and after")
        self.tabs = Tabs(["Traces", "Floors", "Film"])
        self.tabs.chosen.connect(self._show_page)
        self.corner = NumberBox(0, 25, "Hz")
        self.corner.setSpecialValueText("unset")
        self.corner.setStepType(NumberBox.StepType.DefaultStepType)
        self.corner.setSingleStep(0.1)
        self.corner.valueChanged.connect(self._corner_chosen)
        self.export = button("Export…", self._export, "primary")
        uses = {
            "Shake this motion again": self._repeat,
            "Calibrate from it": lambda: self.calibration_wanted.emit([each.folder for each in self.shown]),
            "Read it as a pluck test": lambda: self.pluck_wanted.emit(self.shown[0].folder),
            "Make a model": self._make_model,
            "Line up two witnesses": lambda: show_witnesses(self, session, self.shown),
        }
        self.use = menu_button("Use", uses)
        model = (label("Model", wrap=False), (self.model, 3), label("High-pass", wrap=False), self.corner)
        other = (label("Compare with", wrap=False), (self.beside, 3), self.swap)
        self._bar = card(row(self.tabs, *model, *other, self.use, self.export, gap=6))
        self.floors = FloorsPanel()
        self.display = RunDisplay(compact=True)
        self.display.show_empty(session.rig)  # its strips take time to make, which Stop would wait for later
        self.run_pair = RunPair()
        self.message = label(_NONE_YET)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = pages(card((self.message, 1)), self.display, self.floors, self.run_pair)
        self.setLayout(row(side, (column(self._bar, (self._pages, 1), self.notes), 1)))
        self._listing = LatestTask(session.tasks, self._listed)
        self._loading = LatestTask(session.tasks, self._loaded, lambda error: self._show_nothing(explain(error).text))
        session.runs_changed.connect(self._run_added)
        self._show_nothing("")

    @property
    def entries(self) -> list[Entry]:
        """The runs that are listed."""
        return self.run_list.entries

    @cached_property
    def film(self) -> FilmReplay:
        """Made when the first filmed run is shown."""
        replay = FilmReplay(self._session, self._films)
        self._pages.addWidget(replay)
        return replay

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

        def filmed(run: Run) -> None:
            self._films[run.folder.absolute()] = paths[0]
            self.tabs.buttons[FILM].setChecked(True)
            made(run)

        if not any(map(is_film, paths)):
            ImportForm(self, self._session, paths, made)
        elif len(paths) == 1:
            import_film(self, self._session, paths[0], filmed)
        else:
            self._session.notify(Notice("A run is made from one film. Import each film by itself.", "warning"))

    def _keep_in(self, folder: Path) -> None:
        self._session.runs_folder = folder
        self._session.settings.set("runs_folder", folder)
        self.refresh()

    def _run_added(self) -> None:
        self._wanted = self._session.runs_folder
        self._all = []
        if self.isVisible():
            self.refresh()

    def _edited(self, folder: Path | None) -> None:
        self._wanted = folder
        self.refresh()

    def _listed(self, entries: list[Entry]) -> None:
        if self._listing.working or (entries and entries == self._all and self._wanted is None):
            return
        wanted = self._wanted
        self._wanted = None
        if wanted in self._elsewhere and newest_in(entries, wanted) is None:
            self._session.notify(Notice(f"There is no run in {wanted}.", "warning"))
        self._all = entries
        self.beside.clear()
        self.beside.addItem("nothing")
        for entry in entries:
            self.beside.addItem(f"{entry.created:%H:%M:%S} {entry.plain_caption[:60]} ({entry.facts[:60]})")
        self.beside.view().setMinimumWidth(self.beside.view().sizeHintForColumn(0) + 30)
        self.run_list.show_entries(entries, wanted)

    def _beside_chosen(self, index: int) -> None:
        self._swapped = False
        self._load()

    def _swap(self) -> None:
        self._swapped = not self._swapped
        self._load()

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
        self._corner_hz = corner_hz or None
        self._load()

    def _load(self) -> None:
        if (current := self.run_list.current) is None:
            self._show_nothing(_NO_MATCH if self._all else _NONE_YET)
            return
        chosen = [current]
        if 0 < self.beside.currentIndex() <= len(self._all):
            chosen.append(self._all[self.beside.currentIndex() - 1])
        newest_first = [entry.folder for entry in self._all if entry in chosen] or [current.folder]
        folders = newest_first if self._swapped else newest_first[::-1]
        corner_hz = self._corner_hz
        which = self.model.currentIndex()
        given = {CURRENT: self._session.rig, FROM_FILE: self._model_file}

        def model(folder: Path) -> Rig | Path | None:
            if which != CALIBRATED:
                return given.get(which)
            rig = load_calibration(folder).calibrated_rig
            return rig.model_copy(update={"name": f"{rig.name}, calibrated"})

        self._loading.ask(lambda: [score_run(each, model(each), corner_hz) for each in folders])

    @property
    def source(self) -> str:
        """Where the run on show came from, or "" if there is none."""
        return self.shown[0].manifest.source if self.shown else ""

    @property
    def _is_filmed(self) -> bool:
        return bool(self.shown) and self.shown[0].manifest.film is not None

    def _loaded(self, shown: list[StoredTraces]) -> None:
        if self._loading.working or self.run_list.current is None:
            return
        self.shown = shown
        if self.tabs.index == FILM and not self._is_filmed:
            self.tabs.buttons[TRACES].setChecked(True)
        with painted_later(self._pages):
            self._show_page()
        with QSignalBlocker(self.corner):
            self.corner.setValue((shown[0].comparison and shown[0].comparison.fixed_highpass_hz) or 0)
        self.notes.set(shown[0].manifest.notes)
        self._enable()

    def _show_page(self) -> None:
        shown = self.shown
        if len(shown) == 2:
            self._pages.setCurrentWidget(self.run_pair)
            self.run_pair.show_runs(*shown)
        elif self._is_filmed and self.tabs.index == FILM:
            self._pages.setCurrentWidget(self.film)
            self.film.show_traces(shown[0])
        elif shown and self.tabs.index == FLOORS and shown[0].comparison is not None:
            self._pages.setCurrentWidget(self.floors)
            self.floors.show_run(shown[0].comparison)
        elif shown:
            self._pages.setCurrentWidget(self.display)
            self.display.show_traces(shown[0])

    def _show_nothing(self, why: str) -> None:
        self.shown = []
        set_lines(self.message, why)
        self.notes.set("")
        self._pages.setCurrentIndex(0)
        self._enable()

    def _enable(self) -> None:
        self._bar.setEnabled(bool(self.entries))
        self.tabs.setVisible(len(self.shown) != 2)
        self.tabs.offer((TRACES, FLOORS, FILM) if self._is_filmed else (TRACES, FLOORS))
        self.swap.setVisible(len(self.shown) == 2)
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

    def _make_model(self) -> None:
        if (comparison := self.shown[0].comparison) is not None:
            ask_for_model(self, self._session, comparison)

    def _export(self) -> None:
        ask_to_export(self, self._session, [each.comparison for each in self.shown if each.comparison is not None])
