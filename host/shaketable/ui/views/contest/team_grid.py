"""A grid to type the teams into, or to paste them into from a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from shaketable.contests.entry import TEAM_COLUMNS
from shaketable.ui.widgets.theme import theme

_LEAST_ROWS = 14


class TeamGrid(QTableWidget):
    """It always ends in a blank row. Enter goes down and Tab goes across, as in a spreadsheet."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__(_LEAST_ROWS, len(TEAM_COLUMNS))
        self.setAccessibleName("Teams")
        self.setHorizontalHeaderLabels(TEAM_COLUMNS)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWordWrap(False)
        self.setCurrentCell(0, 0)
        self.itemChanged.connect(self._changed)
        self.restyle()

    @property
    def rows(self) -> list[list[str]]:
        """The text of every cell."""
        cells = ([self.item(r, c) for c in range(self.columnCount())] for r in range(self.rowCount()))
        return [["" if item is None else item.text() for item in items] for items in cells]

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        """Show these rows and no others."""
        self.clearContents()
        self._put(rows, 0, 0)
        self.setCurrentCell(len(rows), 0)

    def paste(self) -> None:
        """Put the clipboard's rows at the chosen cell."""
        self.finish_typing()
        rows = list(csv.reader(io.StringIO(QApplication.clipboard().text(), newline=""), dialect="excel-tab"))
        self._put(rows, max(self.currentRow(), 0), max(self.currentColumn(), 0))

    def finish_typing(self) -> None:
        """Take in the cell that is being typed. A click on a button does not do that by itself."""
        editor = self.indexWidget(self.currentIndex())
        if isinstance(editor, QLineEdit):
            self.commitData(editor)
            super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def restyle(self) -> None:
        self.verticalHeader().setDefaultSectionSize(2 * theme().em)
        self.verticalHeader().setFixedWidth(2 * theme().em)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            for item in self.selectedItems():
                item.setText("")
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:  # which is Enter
            # Down a column of masses, Enter stays in it. After a new team's row, it goes back to the names.
            below = self.item(self.currentRow() + 1, 0)
            named = below is not None and bool(below.text())
            self.setCurrentCell(min(self.currentRow() + 1, self.rowCount() - 1), self.currentColumn() if named else 0)

    def _put(self, rows: Sequence[Sequence[str]], top: int, left: int) -> None:
        self.setRowCount(max(self.rowCount(), top + len(rows) + 1))
        with QSignalBlocker(self):
            for r, cells in enumerate(rows, top):
                for c, text in zip(range(left, self.columnCount()), cells, strict=False):
                    self.setItem(r, c, QTableWidgetItem(text))
        self.edited.emit()

    def _changed(self, item: QTableWidgetItem) -> None:
        self.setRowCount(max(self.rowCount(), item.row() + 2))
        self.edited.emit()
