"""Asks what sensor logs may leave unsaid, and makes a run of them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget
from shiboken6 import isValid

from shaketable.core.messages import joined
from shaketable.core.units import ACCELERATION_UNITS
from shaketable.records import MissingOption
from shaketable.runs import Run, claim_folder
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import choice, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.ui.widgets.notices import Notice, explain, missing_words
from shaketable.workflows.importing import Imported, import_logs

_PATH = Qt.ItemDataRole.UserRole


def _table_first(path: Path) -> tuple[bool, str]:
    name = path.name.lower()
    return not re.search("table|ground|base", name), re.sub(r"\d+", lambda number: number[0].zfill(9), name)


class ImportForm(FormDialog):
    """It stays open until the logs have been read, so that a refusal can be mended in place."""

    def __init__(
        self, parent: QWidget, session: RigSession, paths: Sequence[Path], made: Callable[[Run], object]
    ) -> None:
        self._session = session
        self._made = made
        self.files = QListWidget()
        self.files.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        for path in sorted(paths, key=_table_first):
            item = QListWidgetItem(path.name, self.files)
            item.setData(_PATH, str(path))
        self.levels = QLineEdit(placeholderText="every level, or such as: table, floor3")
        self.axis = QLineEdit(placeholderText="found for you, or x, y, z, -x…")
        self.unit = choice(["as the files say", *ACCELERATION_UNITS], lambda index: None)
        self.step = NumberBox(0, 1, "s")
        self.step.setSpecialValueText("in file")
        self.same_clock = QCheckBox("The files share one clock")
        fields = {"Files": self.files, "Levels": self.levels, "Axis": self.axis, "Unit": self.unit}
        words = (
            "One file with a column for each level, or a file for each level: the table first, then upward. Drag the "
            f"files into order. The model is {session.rig.name}; describe your own building under Building first."
        )
        super().__init__(
            parent,
            session,
            "Import sensor logs",
            words,
            {**fields, "Time step": self.step, "": self.same_clock},
            "Import",
        )

    def accept(self) -> None:
        session = self._session
        paths = [Path(self.files.item(i).data(_PATH)) for i in range(self.files.count())]
        levels = [level for level in self.levels.text().split(",") if level.strip()] or None
        axis = self.axis.text().strip() or None
        unit = self.unit.currentText() if self.unit.currentIndex() else None
        dt_s = self.step.value() or None
        same_clock = self.same_clock.isChecked()
        rig = session.rig
        parent = session.runs_folder

        def work() -> Imported:
            folder = claim_folder(None, paths[0].stem, parent)
            try:
                return import_logs(
                    paths, rig, out=folder, levels=levels, axis=axis, unit=unit, dt_s=dt_s, same_clock=same_clock
                )
            finally:
                with suppress(OSError):
                    folder.rmdir()

        def imported(result: Imported) -> None:
            if isValid(self):
                self.close()
            warnings = result.run.manifest.warnings
            words = joined(" ", ("Imported.", *warnings, *result.assumptions))
            session.notify(Notice(words, "warning" if warnings else "good"))
            self._made(result.run)

        def refused(error: Exception) -> None:
            if isValid(self):
                self.go.setEnabled(True)
                set_lines(
                    self.problem,
                    missing_words(error.needs) if isinstance(error, MissingOption) else explain(error).text,
                )
                self.adjustSize()

        self.go.setEnabled(False)
        session.tasks.run(work, imported, refused)
