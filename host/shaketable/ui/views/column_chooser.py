"""A row for each column of some logs: a small trace, and what the column is and its unit to choose."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QGridLayout, QWidget

from shaketable.core.arrays import Array
from shaketable.core.units import ACCELERATION_UNITS
from shaketable.records.tables.naming import SKIP
from shaketable.ui.widgets.basic import choice, clear, column, label, scrolling
from shaketable.ui.widgets.theme import theme
from shaketable.workflows.log_preview import STEP, TIME, ColumnPreview, columns_option

_WORDS = {SKIP: "not used", TIME: "time", STEP: "time step"}
_TIME_UNITS = ("s", "ms", "us")
_UNITS = (*ACCELERATION_UNITS, "mg", "mm, displacement", "cm, displacement", "m, displacement")
_LONGEST_HEADING = 26  # letters


def _range_words(values: Array) -> str:
    if not len(values):
        return "empty"
    low, high = (float(f"{end:.4g}") for end in (values.min(), values.max()))
    return f"{low:g} to {high:g}"


class SmallTrace(QWidget):
    """A column's envelope from its first row to its last, filling the height. It is faint when not used."""

    def __init__(self, envelope: Array) -> None:
        super().__init__()
        self._envelope = envelope
        self.used = True
        self.setMinimumSize(8 * theme().em, 2 * theme().em)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not len(self._envelope):
            return
        span = np.ptp(self._envelope)
        fractions = (self._envelope - self._envelope.min()) / span if span else np.full_like(self._envelope, 0.5)
        ys = (self.height() - 3) * (1 - fractions) + 1
        xs = np.linspace(0, self.width() - 1, len(ys))
        outline = zip([*xs, *xs[::-1]], [*ys[:, 0], *ys[::-1, 1]], strict=True)
        colour = QColor(theme().measured if self.used else theme().tint(theme().faint, 0.6))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour)
            painter.setBrush(colour)
            painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in outline]))


class ColumnRow:
    """The widgets of one column."""

    def __init__(self, chooser: "ColumnChooser", preview: ColumnPreview, levels: dict[str, str]) -> None:
        self.preview = preview
        self._words = _WORDS | levels
        self._words.setdefault(preview.word, preview.word)
        name = preview.heading or f"column {preview.number}"
        self.name = label(name if len(name) <= _LONGEST_HEADING else name[: _LONGEST_HEADING - 1] + "…", wrap=False)
        self.trace = SmallTrace(preview.envelope)
        self.range = label(_range_words(preview.envelope), "note", wrap=False)
        self.level = choice(self._words.values(), lambda _: chooser.level_chosen(self), letters=11)
        self.level.setCurrentIndex(list(self._words).index(preview.word))
        self.level.setAccessibleName(f"What {name} is")
        self.unit = choice([], lambda _: chooser.unit_chosen(self))
        self.unit.setAccessibleName(f"Unit of {name}")
        self.offer_units()

    @property
    def word(self) -> str:
        return list(self._words)[self.level.currentIndex()]

    @property
    def chosen_unit(self) -> str:
        """The unit, if it is not the file's own."""
        return self.unit.currentText().partition(",")[0] if self.unit.currentIndex() > 0 else ""

    def offer_units(self) -> None:
        """List the units that suit what the column is."""
        chosen = self.unit.currentText() if self.chosen_unit else ""
        self.unit.clear()
        self.unit.addItems([self.preview.unit or "not stated", *(_TIME_UNITS if self.word in _WORDS else _UNITS)])
        self.unit.setCurrentIndex(max(self.unit.findText(chosen), 0))
        self.unit.setEnabled(self.word != SKIP)
        self.trace.used = self.word != SKIP
        self.trace.update()


class ColumnChooser(QWidget):
    """It shows what the reader found until the user changes a row. From then on the rows are the user's word."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[Path, list[ColumnRow]] = {}
        self.edited = False
        self._grid = QGridLayout()
        self._grid.setColumnStretch(1, 1)
        self._grid.setVerticalSpacing(3)
        self.setLayout(column(scrolling(column(self._grid, None))))
        self.setMinimumHeight(14 * theme().em)

    def show_columns(self, files: dict[Path, list[ColumnPreview]], levels: dict[str, str]) -> None:
        """Make the rows afresh. ``levels`` has the label of each level that may be chosen."""
        clear(self._grid)
        self.rows = {path: [ColumnRow(self, each, levels) for each in columns] for path, columns in files.items()}
        line = 0
        for path, rows in self.rows.items():
            if len(files) > 1:
                self._grid.addWidget(label(path.name, "heading", wrap=False), line, 0, 1, 5)
                line += 1
            for row in rows:
                for place, widget in enumerate((row.name, row.trace, row.range, row.level, row.unit)):
                    self._grid.addWidget(widget, line, place)
                line += 1

    @property
    def has_levels(self) -> bool:
        """Whether any column is taken for a sensor's."""
        return any(row.word not in _WORDS for rows in self.rows.values() for row in rows)

    def option(self, paths: Sequence[Path]) -> str | None:
        """The rows as the ``columns`` of an import of these files; None until the user has changed one."""
        if not self.edited:
            return None
        files = [[(row.preview.number, row.word, row.chosen_unit) for row in self.rows[path]] for path in paths]
        return columns_option(files)

    def level_chosen(self, row: ColumnRow) -> None:
        row.offer_units()
        self.edited = True
        self.changed.emit()

    def unit_chosen(self, row: ColumnRow) -> None:
        """One choice serves the other columns of its kind that have no unit yet."""
        for other in (other for rows in self.rows.values() for other in rows):
            if not (other.preview.unit or other.chosen_unit) and other.word != SKIP:
                other.unit.setCurrentIndex(max(other.unit.findText(row.unit.currentText()), 0))
        self.edited = True
        self.changed.emit()
