"""The motion that Shake will play, which several views show and change."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QComboBox

from shaketable.core.errors import InputError
from shaketable.motion import KINDS, Plan
from shaketable.records import MissingOption
from shaketable.runs import Run
from shaketable.ui.app.recent_records import recent_records, remember_record
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.widgets.basic import choice
from shaketable.ui.widgets.dialogs import open_files
from shaketable.ui.widgets.notices import explain, missing_words
from shaketable.workflows.connection import Connection
from shaketable.workflows.preview import MotionPreview, MotionRequest, preview_motion

_STRENGTHS = ("pga_g", "magnitude", "match")
_SETTLE_MS = 300  # after a building's slider, so that this does not compete with its prediction


def past_limits(plan: Plan) -> str:
    """Name the limits that a planned motion exceeds."""
    exceeded = ", ".join(usage.label for usage in plan.check.usages if not usage.ok)
    return f"Past the rig's limits: {exceeded}."


class ChosenMotion(QObject):
    """The motion that the user has chosen, and its preview on the rig in use.

    Attributes:
        request: The source, its options, and whether to fit it to the table.
        preview: The planned motion and its spectrum, or None while there is a problem.
        problem: Why the motion cannot be made, or "".
    """

    source_changed = Signal()
    previewed = Signal()
    file_chosen = Signal()
    record_read = Signal()

    def __init__(self, session: RigSession) -> None:
        super().__init__(session.signals)
        self.session = session
        self.request = MotionRequest()
        self.preview: MotionPreview | None = None
        self.problem = ""
        self._latest = LatestTask(session.tasks, self._previewed, self._refused)
        self._later = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._later.timeout.connect(self.refresh)
        session.rig_changed.connect(self._later.start)

    def choose(self, source: str | Path, **options: Any) -> None:
        """Choose a kind of motion by its name, or a record by its file."""
        # A full-scale record almost never suits a classroom table as it is. The notes say what fitting did.
        self.request = replace(
            self.request, source=source, options=options, fit=isinstance(source, Path), time_scale=1.0
        )
        self.source_changed.emit()
        self.refresh()
        if isinstance(source, Path):
            self.file_chosen.emit()

    def change(self, **fields: Any) -> None:
        """Replace fields of the request, such as ``fit``."""
        self.request = replace(self.request, **fields)
        self.refresh()

    def set_options(self, **options: Any) -> None:
        """Set options of the motion. None removes one, and one that sets the strength removes the others that do."""
        strength = any(options.get(name) is not None for name in _STRENGTHS)
        both = {**self.request.options, **dict.fromkeys(_STRENGTHS if strength else ()), **options}
        self.change(options={name: value for name, value in both.items() if value is not None})

    def refresh(self) -> None:
        """Work out the preview again, off the window's thread."""
        request = self.request
        rig = self.session.rig
        self._latest.ask(lambda: preview_motion(request, rig))

    @property
    def previewing(self) -> bool:
        """Whether a newer preview is being worked out."""
        return self._latest.working

    def shake(self) -> None:
        """Play the motion, unless it is past a limit."""
        request = self.request
        session = self.session

        def work(connection: Connection) -> Run:
            session.plan = request.plan(connection.rig)  # afresh: the preview may be a slider behind
            if not session.plan.check.ok:
                problem = f"{past_limits(session.plan)} Nothing has moved."
                raise InputError(problem, session.plan.check.cure)
            return connection.shake(session.plan, progress=session.progress)

        session.start_table_job("Shaking", work)

    def picker(self) -> QComboBox:
        """A list of the kinds, and of the records opened before, that keeps in step with the choice."""

        def picked(index: int) -> None:
            if index < len(KINDS):
                self.choose(list(KINDS)[index])
            elif index == len(KINDS):
                follow()
                open_files(box, self.session, "Open a ground motion", lambda paths: self.choose(paths[0]))
            elif record := box.itemData(index):
                self.choose(record.path, **record.options)

        def follow() -> None:
            source = self.request.source
            while box.count() > len(KINDS) + 1:
                box.removeItem(len(KINDS) + 1)
            records = recent_records(self.session.settings)
            for record in records:
                box.addItem(record.name, record)
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0))
            paths = [record.path for record in records]
            if not isinstance(source, Path):
                box.setCurrentIndex(list(KINDS).index(source))
            elif source.absolute() in paths:
                box.setCurrentIndex(len(KINDS) + 1 + paths.index(source.absolute()))
            else:
                box.addItem(source.name)
                box.setCurrentIndex(box.count() - 1)

        box = choice([*(kind.label for kind in KINDS.values()), "From a file…"], picked, letters=9)
        box.setAccessibleName("Motion")
        self.source_changed.connect(follow)
        self.record_read.connect(follow)
        follow()
        return box

    def _previewed(self, preview: MotionPreview) -> None:
        self.preview = preview
        self.problem = ""
        source = self.request.source
        if isinstance(source, Path) and not self.previewing:  # or this is the preview of an earlier choice
            remember_record(self.session.settings, source, preview.plan.motion.name, dict(self.request.options))
            self.record_read.emit()
        self.previewed.emit()

    def _refused(self, error: Exception) -> None:
        self.preview = None
        self.problem = missing_words(error.needs) if isinstance(error, MissingOption) else explain(error).text
        self.previewed.emit()
