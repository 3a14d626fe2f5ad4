"""The ticks and dials that fit braces to a storey, and let it yield."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.present.model import brace_lines
from shaketable.rig.building import YIELDING, Building
from shaketable.rig.design_fields import BEARING_FIELDS, BRACE_FIELDS, design_change, design_values, usual_value
from shaketable.rig.labels import form_field
from shaketable.ui.widgets.basic import choice, column, label, row, set_lines
from shaketable.ui.widgets.dial import Dial

_FIELDS = {key: form_field(f"building.{key}") for key in (*BRACE_FIELDS, *YIELDING, *BEARING_FIELDS)}
_NEEDS = {"hardening_ratio": "yield_shear_n", "isolator.hardening_ratio": "isolator.yield_shear_n"}

Edit = Callable[[Callable[[Building], dict[str, Any]]], None]


class DesignEditor(QWidget):
    """A tick and a dial for each value, which is of the chosen storey."""

    def __init__(self, edit: Edit, offered: Collection[str] = tuple(_FIELDS)) -> None:
        super().__init__()
        self._edit = edit
        self._building: Building | None = None
        self.storey = choice((), lambda _: self._show())
        self.ticks = {key: QCheckBox(_FIELDS[key].label) for key in offered}
        self.dials: dict[str, Dial] = {}
        for key, tick in self.ticks.items():
            field = _FIELDS[key]
            self.dials[key] = Dial(field.label, field.unit, field.usual or (1, 10), 1, field.allowed, tick=tick)
            self.dials[key].turned.connect(partial(self._turned, key))
            tick.clicked.connect(lambda on=False, key=key: self._ticked(key))
        self._fitted = label(role="note")
        self.setLayout(column(row(label("In", wrap=False), (self.storey, 1)), *self.dials.values(), self._fitted))

    def show_building(self, building: Building) -> None:
        self._building = building
        if self.storey.count() != building.floors + 1:
            self.storey.clear()
            self.storey.addItems([*(f"storey {i + 1}" for i in range(building.floors)), "all storeys"])
        self._show()

    def _show(self) -> None:
        if (building := self._building) is None:
            return
        values = design_values(building, self._chosen_storey)
        for key, dial in self.dials.items():
            offered = key not in BEARING_FIELDS or building.isolator is not None
            dial.setVisible(offered and (key not in _NEEDS or _NEEDS[key] in values))
            if not dial.slider.isSliderDown():  # or a drag to nothing would take the slider from under the mouse
                self.ticks[key].setChecked(key in values)
            if _FIELDS[key].usual is None:
                usual = usual_value(building, key)
                dial.usual = (usual / 10, usual * 10)
            if key in values:
                dial.set_several([_FIELDS[key].scale * value for value in values[key]])
        set_lines(self._fitted, *brace_lines(building))

    @property
    def _chosen_storey(self) -> int | None:
        chosen = self.storey.currentIndex()
        return chosen if chosen < self.storey.count() - 1 else None

    def _turned(self, key: str, shown: float) -> None:
        value = _FIELDS[key].stored(shown)
        self._edit(lambda building: design_change(building, key, self._chosen_storey, value))

    def _ticked(self, key: str) -> None:
        on = self.ticks[key].isChecked()
        self._edit(
            lambda building: design_change(
                building, key, self._chosen_storey, usual_value(building, key) if on else None
            )
        )
