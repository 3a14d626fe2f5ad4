"""The sliders that describe a building."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.core.errors import InputError
from shaketable.rig import Rig, editing
from shaketable.rig.building import Building
from shaketable.rig.design_fields import den_hartog_change
from shaketable.rig.fields import field_change, part_change, values_in_effect
from shaketable.rig.labels import form_field, key_label
from shaketable.rig.parts import Material
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.building_forms import ask_for_weak_storey
from shaketable.ui.views.design_editor import DesignEditor
from shaketable.ui.views.rig_pickers import on_table_in_use, with_wiring_in_use
from shaketable.ui.views.storey_grid import StoreyGrid
from shaketable.ui.widgets.basic import (
    Tabs,
    button,
    choice,
    column,
    group,
    label,
    pages,
    row,
    scrolling,
    set_lines,
    set_tooltip,
)
from shaketable.ui.widgets.dial import Dial
from shaketable.ui.widgets.notices import explain
from shearframe import ModelError
from shearframe.arguments import MAX_STOREYS

_MATERIALS = [name for name in get_args(Material) if name != "aluminum"]
_KEYS = (
    "mass_kg",
    "stiffness_n_per_m",
    "height_m",
    "damping_ratio",
    "columns.width_m",
    "columns.thickness_m",
    "columns.diameter_m",
    "columns.count",
    "soft_storey.storey",
    "soft_storey.stiffness_ratio",
    "isolator.period_s",
    "isolator.damping_ratio",
    "isolator.mass_kg",
    "damper.mass_ratio",
    "damper.frequency_hz",
    "damper.damping_ratio",
)
_DIALS = {key: form_field(f"building.{key}") for key in _KEYS}
_PARTS = ("soft_storey", "isolator", "damper")


class BuildingEditor(QWidget):
    """Dials and tick boxes that edit the building of the rig in use.

    Attributes:
        grid: The storeys' values, for the view to place.
        drag: While a slider is held, something that stands for that one drag; else None.
    """

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._shown: Rig | None = None
        self._resized: tuple[Rig, Rig] | None = None  # before and after a run of changes to the number of storeys
        self.drag: object = None
        self.grid = StoreyGrid()
        self.grid.typed.connect(self._typed_in_grid)
        self.grid.refused.connect(lambda text: self._refuse(f"“{text}” is not a number such as 1200 or 1.2."))
        self.floors = Dial("Storeys", "", (1, 10), 3, (1, MAX_STOREYS), whole=True)
        self.floors.turned.connect(self._resize)
        self.storey = choice((), lambda _: self._show(recentre=True))
        self.material = choice(_MATERIALS, lambda i: self._edit(lambda _: {"columns": {"material": _MATERIALS[i]}}))
        self.dials: dict[str, Dial] = {}
        for key, field in _DIALS.items():
            self.dials[key] = Dial(
                field.label, field.unit, field.usual or (1, 10), 1, field.allowed, whole=field.kind == "integer"
            )
            self.dials[key].turned.connect(partial(self._turned, key))
        self.ticks = {part: QCheckBox(key_label(f"building.{part}")) for part in (*_PARTS, "columns")}
        for part, tick in self.ticks.items():
            tick.clicked.connect(lambda on=False, part=part: self._ticked(part, self.ticks[part].isChecked()))
        self.rebuild = QCheckBox("Edit the simulated building too")
        self.rebuild.setChecked(True)
        set_tooltip(
            self.rebuild,
            "The simulated building changes by the same ratio as the model, and stays a little unlike it. "
            "Untick this to change only the model, and match it to the simulated building by hand.",
        )
        self.weaken = button("Weaken a storey in secret…", lambda: ask_for_weak_storey(self, session))
        self.design = DesignEditor(self._edit)
        tune = button("Use Den Hartog's values", lambda: self._edit(den_hartog_change), hint="The textbook's tuning")
        for dial in (self.floors, *self.dials.values(), *self.design.dials.values()):
            dial.slider.sliderPressed.connect(lambda: setattr(self, "drag", object()))
            dial.slider.sliderReleased.connect(lambda: setattr(self, "drag", None))
        self.problem = label(role="error")
        self.tabs = Tabs(["Frame", "Devices", "Braces, yield"])
        self.problem.hide()

        def of(part: str) -> list[Dial]:
            return [dial for key, dial in self.dials.items() if key.startswith(f"{part}.")]

        self._groups = {part: group(column(*of(part))) for part in _PARTS if part != "damper"}
        self._groups["damper"] = group(column(*of("damper"), tune))
        self._groups["columns"] = group(column(self.material, *of("columns")))
        mass, stiffness, height, damping = list(self.dials.values())[:4]
        which = row(label("Change", wrap=False), (self.storey, 1))
        frame = column(
            self.floors, which, mass, stiffness, height, damping, self.ticks["columns"], self._groups["columns"], None
        )
        parts = column(*(each for part in _PARTS for each in (self.ticks[part], self._groups[part])), self.weaken, None)
        design = column(self.design, None)
        for layout in (frame, parts, design):
            layout.setContentsMargins(0, 2, 6, 0)
        stack = pages(scrolling(frame), scrolling(parts), scrolling(design))
        self.tabs.chosen.connect(stack.setCurrentIndex)
        self.setLayout(column(self.tabs, (stack, 1), self.problem, self.rebuild, gap=4))
        session.rig_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible() and self._session.rig is not self._shown:
            self._show(recentre=True)

    def _show(self, recentre: bool) -> None:
        self._shown = self._session.rig
        building = self._shown.building
        if not building.described:
            return
        self.grid.show_building(building)
        self.design.show_building(building)
        if self.storey.count() != building.floors + 1:
            self.storey.clear()
            self.storey.addItems(["all storeys", *(f"storey {i + 1}" for i in range(building.floors))])
        self.floors.set(building.floors)
        soft = self.dials["soft_storey.storey"]
        soft.usual = (1, building.floors)
        soft.slider.blockSignals(True)
        soft.slider.setMaximum(building.floors - 1)
        soft.slider.blockSignals(False)
        values = values_in_effect(building, self._chosen_storey)
        for key, dial in self.dials.items():
            dial.setVisible(key in values)
            if key in values:
                shown = [_DIALS[key].scale * value for value in values[key]]
                middle = (min(shown) + max(shown)) / 2
                if _DIALS[key].usual is None and (recentre or not dial.usual[0] <= middle <= dial.usual[1]):
                    dial.usual = (middle / 4, middle * 4)
                dial.set_several(shown)
        for part, tick in self.ticks.items():
            tick.setChecked(getattr(building, part) is not None)
            self._groups[part].setVisible(tick.isChecked())
        self.dials["stiffness_n_per_m"].setEnabled(building.columns is None)
        material = building.columns and building.columns.material
        self.material.setCurrentIndex(self.material.findText((material or "").replace("aluminum", "aluminium")))
        for simulated_only in (self.rebuild, self.weaken):
            simulated_only.setVisible(self._session.ports.simulated)
        set_lines(self.problem)

    @property
    def _chosen_storey(self) -> int | None:
        chosen = self.storey.currentIndex()
        return chosen - 1 if chosen > 0 else None

    def _typed_in_grid(self, key: str, storey: int, value: float) -> None:
        self._edit(lambda building: field_change(building, key, storey, value))

    def _resize(self, floors: float) -> None:
        """Storeys that were taken off come back as they were, if nothing else has been edited meanwhile."""
        start = self._session.rig
        if self._resized is not None and self._resized[1] is start:
            start = self._resized[0]
        self._edit(lambda building: editing.floors_change(building, round(floors)), start)
        self._resized = (start, self._session.rig)

    def _turned(self, key: str, shown: float) -> None:
        field = _DIALS[key]
        value = round(shown) if field.kind == "integer" else field.stored(shown)
        self._edit(lambda building: field_change(building, key, self._chosen_storey, value))

    def _ticked(self, part: str, on: bool) -> None:
        self._edit(lambda building: part_change(building, part, on))
        self.ticks[part].setChecked(getattr(self._session.rig.building, part) is not None)

    def _edit(self, changes: Callable[[Building], dict[str, Any]], start: Rig | None = None) -> None:
        session = self._session
        start = start or session.rig
        rebuild = self.rebuild.isChecked() or not session.ports.simulated
        try:
            rig = editing.edited(start, changes(start.building), rebuild)
            self._shown = with_wiring_in_use(session, rig) if start is session.rig else on_table_in_use(session, rig)
        except (InputError, ModelError) as error:
            self._refuse(explain(error).text)
            return
        session.set_rig(self._shown)
        self._show(recentre=False)

    def _refuse(self, why: str) -> None:
        self._show(recentre=False)  # what was typed must not stay on show as if it were in use
        set_lines(self.problem, f"Not changed. {why}")
