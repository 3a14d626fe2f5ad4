"""Every storey's mass, stiffness and height at a glance, to type into."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableWidgetItem, QWidget

from shaketable.core.typed import typed_float
from shaketable.rig.building import Building
from shaketable.rig.fields import storey_values
from shaketable.rig.labels import form_field
from shaketable.ui.widgets.table import TableWidget

_COLUMNS = {key: form_field(f"building.{key}") for key in ("mass_kg", "stiffness_n_per_m", "height_m")}
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class StoreyGrid(TableWidget):
    """A row for each storey, the roof's at the top."""

    typed = Signal(str, int, float)  # the field, the storey from 0, and the value in SI
    refused = Signal(str)  # what was typed in place of a number

    def __init__(self) -> None:
        super().__init__("Storey", *(f"{each.label}, {each.unit}" for each in _COLUMNS.values()), rows_shown=5)
        self.setAccessibleName("Storeys")
        self.setShowGrid(True)
        self.setTabKeyNavigation(True)
        self.setItemDelegate(_CentredEditor(self))
        self.setSelectionBehavior(TableWidget.SelectionBehavior.SelectItems)
        self.setEditTriggers(TableWidget.EditTrigger.AllEditTriggers)
        self.itemChanged.connect(self._typed)

    def show_building(self, building: Building) -> None:
        """Show its values. A stiffness that follows from the columns cannot be typed over."""
        rows = [[str(storey)] for storey in range(1, building.floors + 1)]
        for field, shown in _COLUMNS.items():
            for cells, value in zip(rows, storey_values(building, field), strict=True):
                cells.append(f"{float(f'{shown.scale * value:.4g}'):.10g}")
        with QSignalBlocker(self):
            self.fill(rows[::-1])
            for r in range(self.rowCount()):
                for c, field in enumerate(("", *_COLUMNS)):
                    follows = field == "stiffness_n_per_m" and building.columns is not None
                    if (item := self.item(r, c)) is not None:
                        item.setFlags(_EDITABLE if field and not follows else Qt.ItemFlag.NoItemFlags)

    def _typed(self, item: QTableWidgetItem) -> None:
        field = list(_COLUMNS)[item.column() - 1]
        if (shown := typed_float(item.text())) is None:
            self.refused.emit(item.text())
            return
        storey = self.rowCount() - 1 - item.row()
        self.typed.emit(field, storey, _COLUMNS[field].stored(shown))


class _CentredEditor(QStyledItemDelegate):
    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QWidget:
        editor = super().createEditor(parent, option, index)
        editor.setProperty("alignment", Qt.AlignmentFlag.AlignCenter)
        editor.setStyleSheet("padding: 0")
        return editor
