"""The main window: the views, Stop, the notices and the status bar."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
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
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QMainWindow, QMenu, QWidget

from shaketable.core.offload import WorkerPool
from shaketable.rig import DEFAULT_RIG, load_rig
from shaketable.runs.manifest import MANIFEST_FILE
from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.app.help import FIRST_PAGE, HelpWindow
from shaketable.ui.app.keys import StopKeys
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.status_bar import StatusBar
from shaketable.ui.app.unsaved import UnsavedEdits
from shaketable.ui.views.building_view import BuildingView
from shaketable.ui.views.calibrate_view import CalibrateView
from shaketable.ui.views.connect_view import ConnectView
from shaketable.ui.views.contest.view import ContestView
from shaketable.ui.views.lessons_view import LessonsView
from shaketable.ui.views.motion_view import MotionView
from shaketable.ui.views.pendulum_view import PendulumView
from shaketable.ui.views.runs_view import RunsView
from shaketable.ui.views.shake_view import MOTION, ShakeView
from shaketable.ui.widgets import theme
from shaketable.ui.widgets.basic import Tabs, button, column, group, menu_button, pages, row
from shaketable.ui.widgets.notices import Notice, NoticeStrip, explain

VIEWS = ("shake", "motion", "building", "calibrate", "runs", "lessons", "contest", "pendulum", "setup")


class MainWindow(QMainWindow):
    """Each view is made when it is first wanted. ``fast`` is for tests: the simulated rig ignores the clock."""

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
        self.setMinimumSize(QSize(1000, 560))
        self.resize(1366, 700)
        self.dark = self._switch("Dark", "Ctrl+D", "dark")
        self.dark.toggled.connect(self.restyle)
        self.class_view = self._switch("Class view", "Ctrl+P", "projector")
        self.class_view.toggled.connect(self._show_class_view)
        theme.use(self._look())

        self.session = session = RigSession(self, settings, load_rig(), DEFAULT_RIG, fast, workers)
        self.chosen = ChosenMotion(session)
        self.notices = NoticeStrip(lambda: session.notify(None))
        self.status = StatusBar(session)
        session.notified.connect(self.notices.notify)
        if origin := rig or settings.get("rig"):
            session.open_rig(origin)
        self._unsaved = UnsavedEdits(session)
        if rig is None and self.notices.notice is None:
            self._unsaved.offer_last_time()
        self.tabs = Tabs([name.capitalize().replace("Setup", "Connect") for name in VIEWS], "view")
        self.stop = button("■  STOP", session.stop, "stop", "Stop the table. Esc and Space do the same.")
        self.stop.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stop.pressed.connect(session.stop)  # without waiting for the mouse button to come up
        self._pages = pages()
        self._frame = self._lay_out(), self.notices, self.status
        self.tabs.chosen.connect(self._turn_to)
        for i in range(len(VIEWS)):
            QShortcut(QKeySequence(f"Ctrl+{i + 1}"), self).activated.connect(lambda i=i: self.tabs.choose(i))
        self.chosen.file_chosen.connect(lambda: self.go_to("motion"))
        self._keys = StopKeys(session, self.stop)
        self._keys.listen(True)
        self._resized = QTimer(self, singleShot=True, interval=150)
        self._resized.timeout.connect(self.restyle)
        self._show_class_view(self.class_view.isChecked())
        self.restyle()
        self.setFocus()
        self.chosen.refresh()
        if port is None:
            session.warm_up()
        else:
            session.connect_to(port)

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
        return LessonsView(self.session)

    @cached_property
    def contest(self) -> ContestView:
        return ContestView(self.session)

    @cached_property
    def pendulum(self) -> PendulumView:
        return PendulumView(self.session.tasks)

    @cached_property
    def setup(self) -> ConnectView:
        return ConnectView(self.session)

    def prepare_views(self) -> None:
        """From now on, ready the hidden views while the table is idle. Doing it in mid-run would hold up Stop."""

        def prepare_one() -> None:
            if self.session.job or self.session.tasks.pending or QApplication.mouseButtons():
                return
            waiting = [name for name in VIEWS if name not in vars(self) or not theme.is_styled(getattr(self, name))]
            if waiting:
                self._prepared(waiting[0])

        timer = QTimer(self, interval=400)
        timer.timeout.connect(prepare_one)
        timer.start()

    def go_to(self, view: str) -> None:
        """Show one of ``VIEWS``."""
        self.tabs.choose(VIEWS.index(view))

    @cached_property
    def help(self) -> HelpWindow:
        return HelpWindow(self)

    def show_help(self) -> None:
        """Open the manual at the view that is on show."""
        title = self.tabs.buttons[self.tabs.index].text()
        if self.shake.class_display.isVisible():
            title = "Class view"
        self.help.open_page(FIRST_PAGE, title.lower().replace(" ", "-"))

    def open_path(self, path: Path) -> None:
        """Open a run's folder, a rig file or a ground motion, in the view that suits it."""
        if path.is_dir() or path.name == MANIFEST_FILE:
            self.go_to("runs")
            self.runs.open_folder(path if path.is_dir() else path.parent)
        elif path.suffix.lower() == ".toml":
            self.session.open_rig(path)
        else:
            self.chosen.choose(path)

    def restyle(self) -> None:
        """Bring what is on show into the current theme."""
        if (look := self._look()) != theme.theme():
            theme.use(look)
        for part in (*self._frame, getattr(self, VIEWS[self.tabs.index])):
            theme.apply_style(part)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        files = [path for path in paths if path.is_file() and path.name != MANIFEST_FILE and path.suffix != ".toml"]
        if paths and VIEWS[self.tabs.index] == "contest":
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

    def defect(self, error: BaseException) -> None:
        """Whatever goes wrong in the window, the table must not be left to carry on unwatched."""
        moving = bool(self.session.job)
        self.session.stop()
        text = explain(error).text
        if moving:
            text += " The table was stopped."
        self.session.notify(Notice(text, "danger"))

    def _look(self) -> theme.Theme:
        return theme.choose(self.dark.isChecked(), self.width(), self.height())

    def _switch(self, name: str, keys: str, setting: str) -> QAction:
        action = QAction(name, self, checkable=True, checked=bool(self.settings.get(setting)))
        action.setShortcut(QKeySequence(keys))
        action.toggled.connect(lambda on: self.settings.set(setting, on))
        self.addAction(action)
        return action

    def _show_class_view(self, shown: bool) -> None:
        self.shake.show_class_view(shown)
        self.go_to("shake")

    def _lay_out(self) -> QFrame:
        """Lay the window out, and return its top bar."""
        full = QAction("Full screen", self, checkable=True)
        full.setShortcut(QKeySequence("F11"))
        full.toggled.connect(lambda on: self.showFullScreen() if on else self.showMaximized())
        self.addAction(full)
        display = menu_button("Display", {})
        display.findChildren(QMenu)[0].addActions([self.dark, full])
        class_view = button("Class view", self.class_view.toggle, hint="Large and simple, for a projector (Ctrl+P)")
        class_view.setCheckable(True)
        class_view.setChecked(self.class_view.isChecked())
        self.class_view.toggled.connect(class_view.setChecked)
        help_button = button("Help", self.show_help, hint="Help on this view (F1)")
        QShortcut(QKeySequence("F1"), self).activated.connect(self.show_help)
        top = QFrame()
        bar = row((group(row(self.tabs, None)), 1), class_view, display, help_button, self.stop)
        top.setProperty("role", "bar")
        top.setLayout(bar)
        bar.setContentsMargins(8, 3, 8, 3)
        body = column(self.notices, (self._pages, 1))
        body.setContentsMargins(8, 8, 8, 4)
        # What does not fit a small window is cut off. It must not push Stop or the status bar out of sight.
        views = group(body)
        tabs = self.tabs.parentWidget()
        for part in (views, tabs):
            if part is not None:
                part.setMinimumSize(1, 1 if part is views else 0)
        self.setCentralWidget(group(column(top, (views, 1), self.status, gap=0)))
        return top

    def _turn_to(self, index: int) -> None:
        self._pages.setCurrentWidget(self._prepared(VIEWS[index]))

    def _prepared(self, name: str) -> QWidget:
        view: QWidget = getattr(self, name)
        if self._pages.indexOf(view) < 0:
            self._pages.addWidget(view)
        theme.apply_style(view)
        return view

    def _watch(self, start: Callable[[], object]) -> None:
        """Turn to the Shake view, then start a job that it will show."""
        self.go_to("shake")
        if not self.session.job:  # a live sine must keep its dials
            self.shake.mode.choose(MOTION)
        start()
