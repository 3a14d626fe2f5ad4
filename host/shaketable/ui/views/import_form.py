"""Asks what sensor logs may leave unsaid, and makes a run of them."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget
from shiboken6 import isValid

from shaketable.core.messages import joined
from shaketable.core.units import ACCELERATION_UNITS
from shaketable.records import MissingOption
from shaketable.rig import NO_MODEL, Rig, load_rig
from shaketable.runs import Run
from shaketable.runs.labels import relabel
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.column_chooser import ColumnChooser
from shaketable.ui.widgets.basic import choice, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.ui.widgets.notices import Notice, explain, missing_words
from shaketable.workflows.importing import Imported, import_into
from shaketable.workflows.log_preview import LogsPreview, level_choices, preview_logs

_PATH = Qt.ItemDataRole.UserRole


def _table_first(path: Path) -> tuple[bool, str]:
    name = path.name.lower()
    return not re.search("table|ground|base", name), re.sub(r"\d+", lambda number: number[0].zfill(9), name)


class ImportForm(FormDialog):
    """It stays open until the logs have been read, so that a refusal can be mended in place.

    ``lone_level`` is offered for a single file that is refused as it stands.
    """

    width_ems = 68

    def __init__(
        self,
        parent: QWidget,
        session: RigSession,
        paths: Sequence[Path],
        made: Callable[[Run], object],
        lone_level: str = "",
    ) -> None:
        self._session = session
        self._made = made
        self._lone_level = lone_level if len(paths) == 1 else ""
        self.files = QListWidget()
        self.files.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        for path in sorted(paths, key=_table_first):
            item = QListWidgetItem(path.name, self.files)
            item.setData(_PATH, str(path))
        self.files.setFixedHeight(min(len(paths), 4) * self.files.sizeHintForRow(0) + 8)
        self._rigs = [load_rig(NO_MODEL), session.rig]
        self.building = choice(["no model", f"{session.rig.name}, as under Building"], self._building_chosen)
        self.columns = ColumnChooser()
        self.levels = QLineEdit(placeholderText="as shown above, or such as: table, roof")
        self.axis = QLineEdit(placeholderText="found for you, or x, y, z, -x…")
        self.unit = choice(["as the files say", *ACCELERATION_UNITS], lambda index: self._refresh())
        self.step = NumberBox(0, 1, "s")
        self.step.setSpecialValueText("in file")
        self.same_clock = QCheckBox("The files share one clock")
        fields = {"Files": self.files, "Building": self.building, "Columns": self.columns, "Levels": self.levels}
        fields |= {"Axis": self.axis, "Unit": self.unit, "Time step": self.step}
        if len(paths) > 1:
            fields[""] = self.same_clock
        words = (
            "Check what each column is. Give all of a sensor's axes its level, and the one that was shaken is found. "
            "Choose a building only if the logs were made on it."
        )
        super().__init__(parent, session, "Import sensor logs", words, fields, "Import")
        self._preview = LatestTask(session.tasks, self._previewed, self._refused)
        self.files.model().rowsMoved.connect(self._refresh)
        self.columns.changed.connect(self.levels.clear)
        self.columns.changed.connect(self._refresh)
        self.levels.textEdited.connect(self._levels_typed)
        for field in (self.levels, self.step):
            field.editingFinished.connect(self._refresh)
        self._refresh()

    @property
    def _rig(self) -> Rig:
        return self._rigs[self.building.currentIndex()]

    def _building_chosen(self, index: int) -> None:
        self.columns.edited = False  # another building has other levels
        self._refresh()

    def _paths(self) -> list[Path]:
        return [Path(self.files.item(i).data(_PATH)) for i in range(self.files.count())]

    def _options(self) -> dict[str, Any]:
        return {
            "levels": [level for level in self.levels.text().split(",") if level.strip()] or None,
            "columns": self.columns.option(self._paths()),
            "axis": self.axis.text().strip() or None,
            "unit": self.unit.currentText() if self.unit.currentIndex() else None,
            "dt_s": self.step.value() or None,
            "same_clock": self.same_clock.isChecked(),
        }

    def _levels_typed(self) -> None:
        self.columns.edited = False

    def _refresh(self) -> None:
        self._preview.ask(partial(preview_logs, self._paths(), self._rig, **self._options()))

    def _previewed(self, preview: LogsPreview) -> None:
        if not isValid(self):
            return
        lone_level = self._lone_level
        self._lone_level = ""
        if lone_level and preview.refusal and not isinstance(preview.refusal, MissingOption):
            self.levels.setText(lone_level)
            self._refresh()
            return
        if not self.columns.edited:
            self.columns.show_columns(preview.files, level_choices(self._rig, preview))
        if isinstance(preview.refusal, MissingOption) and not self.columns.has_levels:
            set_lines(self.problem, "Choose the level and the unit of each column that is an acceleration.")
        else:
            set_lines(self.problem, _in_words(preview.refusal) if preview.refusal else "")

    def _refused(self, error: Exception) -> None:
        if isValid(self):
            self.go.setEnabled(True)
            set_lines(self.problem, _in_words(error))

    def accept(self) -> None:
        session = self._session

        def imported(result: Imported) -> None:
            if isValid(self):
                self.close()
            announce(session, result, self._made)

        cancelled = Event()
        self.finished.connect(lambda: cancelled.set())
        self.go.setEnabled(False)
        work = partial(import_into, session.runs_folder, self._paths(), self._rig, **self._options())
        session.tasks.run(work, imported, self._refused, cancelled)


def announce(session: RigSession, result: Imported, made: Callable[[Run], object]) -> None:
    """Mark a new run with the group, give it to ``made``, and say what was assumed."""
    warnings = result.run.manifest.warnings
    words = joined(" ", ("Imported.", *warnings, *result.assumptions))
    relabel(result.run.folder, group=session.group or None)
    made(result.run)  # first, since a job that it starts removes the notice on show
    session.notify(Notice(words, "warning" if warnings else "good"))


def _in_words(error: Exception) -> str:
    return missing_words(error.needs) if isinstance(error, MissingOption) else explain(error).text
