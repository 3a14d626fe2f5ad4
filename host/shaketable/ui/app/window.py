"""The main window: the views, Stop, the notices and the status bar."""

import gc
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QIcon,
    QKeySequence,
    QResizeEvent,
    QShortcut,
)
from PySide6.QtWidgets import QDialog, QMainWindow, QWidget

from shaketable.bench.process.messages import Ports
from shaketable.core.offload import WorkerPool
from shaketable.film.container import is_film
from shaketable.rig import DEFAULT_RIG, load_rig
from shaketable.runs.manifest import MANIFEST_FILE
from shaketable.ui.app.appearance import Appearance
from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.app.equipment import VIEW_TITLES, Equipment
from shaketable.ui.app.help import FIRST_PAGE, HelpWindow
from shaketable.ui.app.keys import StopKeys
from shaketable.ui.app.more import MoreMenu
from shaketable.ui.app.pupils import Pupils
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.status_bar import StatusBar
from shaketable.ui.app.top_bar import TopBar
from shaketable.ui.app.unsaved import UnsavedEdits
from shaketable.ui.views.building_view import BuildingView
from shaketable.ui.views.calibrate_view import CalibrateView
from shaketable.ui.views.connect_view import ConnectView
from shaketable.ui.views.contest.view import ContestView
from shaketable.ui.views.equipment_page import EquipmentPage
from shaketable.ui.views.lessons_view import LessonsView
from shaketable.ui.views.motion_view import MotionView
from shaketable.ui.views.pendulum_view import PendulumView
from shaketable.ui.views.runs_view import RunsView
from shaketable.ui.views.shake_view import MOTION, ShakeView
from shaketable.ui.widgets import theme
from shaketable.ui.widgets.basic import column, group, pages, painted_later, row
from shaketable.ui.widgets.notices import Notice, NoticeStrip, explain

VIEWS = tuple(VIEW_TITLES)

USUAL_SIZE = QSize(1366, 700)
_LEAST_SIZE = QSize(1000, 520)  # 1366×768 at 125 % leaves 1092×536 between a title bar and a task bar


class MainWindow(QMainWindow):
    """The views are made by `prepare_views`, or when first wanted. With ``fast``, a simulated rig has no clock."""

    view_names = VIEWS

    def __init__(
        self,
        settings: Settings,
        rig: str | None = None,
        port: str | None = None,
        fast: bool = False,
        workers: WorkerPool | None = None,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.setWindowTitle("shaketable")
        self.setWindowIcon(QIcon(str(theme.ICONS / "window.svg")))
        self.setAcceptDrops(True)
        self.setMinimumSize(_LEAST_SIZE)
        self.resize(USUAL_SIZE)
        self.dark = self._switch("Dark", "Ctrl+D", "dark")

        self.large = self._switch("Large type", "Ctrl+L", "projector")
        self.class_view = self._switch("Class view", "Ctrl+P", "class_view")
        self.class_view.toggled.connect(self._show_class_view)
        self.session = session = RigSession(self, settings, load_rig(), DEFAULT_RIG, fast, workers)
        self.chosen = ChosenMotion(session)
        self.notices = NoticeStrip(lambda: session.notify(None))
        self._pages = pages()
        self.status = StatusBar(session, self._source_on_show)
        session.notified.connect(self.notices.notify)
        if origin := rig or settings.get("rig"):
            session.open_rig(origin)
        self._unsaved = UnsavedEdits(session)
        if rig is None and self.notices.notice is None:
            self._unsaved.offer_last_time()
        self.pupils = Pupils(session, self.open_path)
        self._top = self._make_top_bar()
        self.tabs = self._top.tabs
        self.stop = self._top.stop
        self._lay_out()
        self._keys = StopKeys(session, self.stop)
        self._appearance = Appearance(self, session, self._keys, self.dark, self.large, self._styled_parts, self.pupils)
        self.pupils.toggled.connect(self._appearance.review_soon)
        self._appearance.apply_now()
        self.tabs.chosen.connect(self._turn_to)
        for i in range(len(VIEWS)):
            QShortcut(QKeySequence(f"Ctrl+{i + 1}"), self).activated.connect(lambda i=i: self.tabs.choose(i))
        self.more = MoreMenu(self, self._top)
        session.sensors_wanted.connect(lambda: self.go_to("setup"))
        self.chosen.file_chosen.connect(lambda: self.go_to("motion"))

        self._show_class_view(self.class_view.isChecked())
        self._keys.listen(True)
        self.setFocus()
        self.chosen.refresh()
        if port is None:
            session.warm_up()
        else:
            session.connect_to(Ports(port))

    @cached_property
    def shake(self) -> ShakeView:
        return ShakeView(self.session, self.chosen)

    @cached_property
    def motion(self) -> MotionView:
        return MotionView(self.chosen, self._watch)

    @cached_property
    def building(self) -> BuildingView:
        return BuildingView(self.session, self.chosen)

    @cached_property
    def calibrate(self) -> CalibrateView:
        return CalibrateView(self.session)

    @cached_property
    def runs(self) -> RunsView:
        view = RunsView(self.session, self._watch)
        view.calibration_wanted.connect(lambda folders: self.calibrate.fit_runs(folders))
        view.pluck_wanted.connect(lambda folder: self.calibrate.pluck_from(folder))
        for wanted in (view.calibration_wanted, view.pluck_wanted):
            wanted.connect(lambda _: self.go_to("calibrate"))
        return view

    @cached_property
    def lessons(self) -> LessonsView:
        view = LessonsView(self.session)
        view.asked.connect(self.pupils.ask)
        view.went_on.connect(self.pupils.lock)
        view.withholding.connect(self.pupils.withhold_figures)
        view.concluded.connect(self.pupils.reveal)
        return view

    @cached_property
    def contest(self) -> ContestView:
        view = ContestView(self.session, self.pupils.groups)
        view.standings_shown.connect(self.pupils.show_standings)
        return view

    @cached_property
    def pendulum(self) -> PendulumView:
        return PendulumView(self.session.tasks)

    @cached_property
    def setup(self) -> ConnectView:
        view = ConnectView(self.session)
        view.phones.record_asked.connect(lambda: self.go_to("shake"))
        return view

    @cached_property
    def question(self) -> EquipmentPage:
        return EquipmentPage(self._equip)

    def ask_for_equipment(self) -> None:
        """Put the first start's question in place of the view. Any tab leaves it, unanswered."""
        self._pages.setCurrentWidget(self._prepared("question"))

    def prepare_views(self) -> None:
        """Make every view now, before the window is shown at its present size. Later, Stop would wait for it."""
        with self._keys.paused():
            self._appearance.apply_now()
            self.help.load(FIRST_PAGE)
            for view in (*map(self._prepared, VIEWS), self.shake.class_display, self.help):
                view.grab()  # this lays it out, and loads its fonts and style rules
        gc.freeze()  # all of it stays until the end, so no collection need look through it

    def go_to(self, view: str) -> None:
        """Show one of ``VIEWS``."""
        self.tabs.choose(VIEWS.index(view))

    @cached_property
    def help(self) -> HelpWindow:
        return HelpWindow(self)

    def show_help(self) -> None:
        """Open the manual at the view that is on show."""
        title = VIEW_TITLES[VIEWS[self.tabs.index]]
        if self.shake.class_display.isVisible() and self.class_view.isChecked():
            title = "Class view"
        self.help.open_page(FIRST_PAGE, title.lower().replace(" ", "-"))

    def open_path(self, path: Path) -> None:
        """Open a run's folder, a film, a rig file or a ground motion, in the view that suits it."""
        if path.is_dir() or path.name == MANIFEST_FILE:
            self.go_to("runs")
            self.runs.open_folder(path if path.is_dir() else path.parent)
        elif is_film(path):
            self.go_to("runs")
            self.runs.import_logs([path])
        elif path.suffix.lower() == ".toml":
            self.session.open_rig(path)
        else:
            self.chosen.choose(path)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._appearance.review_soon()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        files = [path for path in paths if path.is_file() and path.name != MANIFEST_FILE and path.suffix != ".toml"]
        if len(files) == 1 and is_film(files[0]) and VIEWS[self.tabs.index] == "lessons" and self.lessons.wants_film:
            self.lessons.film.mark(files[0])
        elif paths and VIEWS[self.tabs.index] == "contest":
            self.contest.open_contest(paths[0])
        elif len(files) > 1 or (files and VIEWS[self.tabs.index] == "runs"):
            self.go_to("runs")
            self.runs.import_logs(files)
        elif paths and paths[0].suffix == ".toml" and VIEWS[self.tabs.index] == "lessons":
            self.lessons.open_lesson(paths[0])
        elif paths:
            self.open_path(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.stop()
        for dialog in self.findChildren(QDialog):
            dialog.close()
        self.hide()
        self._keys.listen(False)
        self._unsaved.remember()
        self.session.close()
        self.pupils.end()

    def defect(self, error: BaseException) -> None:
        """Whatever goes wrong in the window, the table must not be left to carry on unwatched."""
        moving = bool(self.session.job)
        self.session.stop()
        text = explain(error).text
        if moving:
            text += " The table was stopped."
        self.session.notify(Notice(text, "danger"))

    def _switch(self, name: str, keys: str, setting: str) -> QAction:
        action = QAction(name, self, checkable=True, checked=bool(self.settings.get(setting)))
        action.setShortcut(QKeySequence(keys))
        action.toggled.connect(lambda on: self.settings.set(setting, on))
        self.addAction(action)
        return action

    def _show_class_view(self, shown: bool) -> None:
        if not shown and VIEWS[self.tabs.index] != "shake":
            # From another view, the switch leads back to the class view.
            self.go_to("shake")
            QTimer.singleShot(0, self.class_view.toggle)
            return
        self.shake.show_class_view(shown)
        self.go_to("shake")

    def _make_top_bar(self) -> TopBar:
        full = QAction("Full screen", self, checkable=True)
        full.setShortcut(QKeySequence("F11"))
        full.toggled.connect(lambda on: self.showFullScreen() if on else self.showMaximized())
        self.addAction(full)
        QShortcut(QKeySequence("F1"), self).activated.connect(self.show_help)
        titles = list(VIEW_TITLES.values())
        switches = [self.large, self.dark, full]
        return TopBar(titles, self.class_view, switches, self.show_help, self.session.stop, self.pupils.button)

    def _lay_out(self) -> None:
        body = column(self.notices, (row((self._pages, 1), self.pupils), 1))
        body.setContentsMargins(8, 8, 8, 4)
        # What does not fit a small window is cut off. It must not push the status bar out of sight.
        views = group(body)
        views.setMinimumSize(1, 1)
        self.setCentralWidget(group(column(self._top, (views, 1), self.status, gap=0)))

    def _styled_parts(self) -> list[QWidget]:
        views = [vars(self)[name] for name in (*VIEWS, "question") if name in vars(self)]
        return [self._top, self.notices, self.status, self.pupils, *sorted(views, key=QWidget.isHidden)]

    def _turn_to(self, index: int) -> None:
        with self._keys.paused(), painted_later(self._pages):
            self._pages.setCurrentWidget(self._prepared(VIEWS[index]))

    def _prepared(self, name: str) -> QWidget:
        view: QWidget = getattr(self, name)
        if self._pages.indexOf(view) < 0:
            self._pages.addWidget(view)
        theme.apply_style(view)
        return view

    def _equip(self, equipment: Equipment) -> None:
        self.session.set_equipment(equipment)
        self.go_to(equipment.first_view)

    def _source_on_show(self) -> str:
        """A view that shows data says where that came from."""
        return getattr(self._pages.currentWidget(), "source", "")

    def _watch(self, start: Callable[[], object]) -> None:
        """Turn to the Shake view, then start a job that it will show."""
        self.go_to("shake")
        if not self.session.job:  # a live sine must keep its dials
            self.shake.mode.choose(MOTION)
        start()
