"""A table of figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from shaketable.present.values import ResultTable
from shaketable.ui.widgets.theme import SMALL, theme


class TableWidget(QTableWidget):
    """Figures to read. With ``rows_shown`` it is as tall as its rows, up to that many."""

    def __init__(self, *headings: str, rows_shown: int = 0) -> None:
        super().__init__(0, len(headings))
        self._rows_shown = rows_shown
        self._headings = headings
        self._longest = ["" for _ in headings]
        self.setHorizontalHeaderLabels(headings)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.restyle()

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        """Show rows of text under the headings that are there."""
        self.setRowCount(len(rows))
        self._longest = [max((cells[c] for cells in rows), key=len, default="") for c in range(self.columnCount())]
        for r, cells in enumerate(rows):
            for c, text in enumerate(cells):
                if (item := self.item(r, c)) is None:
                    item = QTableWidgetItem()
                    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                    self.setItem(r, c, item)
                item.setText(text)  # only a cell that has changed is painted again
        self.restyle()

    def show_table(self, table: ResultTable) -> None:
        """Draw a table of results, with its own headings."""
        self._headings = tuple(table.headings)
        self.setColumnCount(len(table.headings))
        self.setHorizontalHeaderLabels(self._headings)
        self.fill(table.texts)

    def restyle(self) -> None:
        height = round(1.6 * theme().em)
        self.verticalHeader().setMinimumSectionSize(height)
        self.verticalHeader().setDefaultSectionSize(height)
        self.horizontalHeader().setFixedHeight(height)
        if self._rows_shown:
            self.setFixedHeight(height * (1 + min(self.rowCount(), self._rows_shown)) + 2)
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Each column gets what its words need, and an equal share of the rest."""
        plain, small = (QFontMetrics(theme().font(scale)).horizontalAdvance for scale in (1, SMALL))
        needs = [max(plain(cell), small(name)) for cell, name in zip(self._longest, self._headings, strict=True)]
        if not needs:
            return
        spare = (self.viewport().width() - sum(needs)) // len(needs)
        for c, need in enumerate(needs):
            self.setColumnWidth(c, need + spare)
