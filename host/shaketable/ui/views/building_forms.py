"""The small forms of the Building view: a new building, its name, and a hidden weak storey."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from shaketable.rig import Rig, editing
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.rig_pickers import on_table_in_use
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog
from shearframe.arguments import MAX_STOREYS


def _number(value: float, low: float, high: float, unit: str = "", whole: bool = False) -> NumberBox:
    box = NumberBox(low, high, unit, whole)
    box.setValue(value)
    return box


def _use(session: RigSession, make: Callable[[], Rig]) -> Callable[[], None]:
    return lambda: session.set_rig(on_table_in_use(session, make()))


def ask_for_new_building(parent: QWidget, session: RigSession) -> None:
    """Ask for a building of equal storeys, or for one of which nothing is known."""
    name = QLineEdit("My building")
    unknown = QCheckBox("Only measure it, with no model")
    floors = _number(3, 1, MAX_STOREYS, whole=True)
    mass = _number(0.35, 1e-4, 1e9, "kg")
    stiffness = _number(650, 1e-2, 1e11, "N/m")
    height = _number(150, 1, 1e5, "mm")
    for box in (floors, mass, stiffness, height):
        unknown.toggled.connect(box.setDisabled)

    def make() -> Rig:
        if unknown.isChecked():
            return editing.undescribed_building(name.text())
        return editing.new_building(
            name.text(), round(floors.value()), mass.value(), stiffness.value(), height.value() / 1000
        )

    fields: dict[str, QWidget] = {
        "Name": name,
        "": unknown,
        "Storeys": floors,
        "Floor mass": mass,
        "Stiffness": stiffness,
        "Storey height": height,
    }
    words = (
        "Weigh each floor with its sensor. A guess will do for the stiffness, since Calibrate measures it. "
        "You can give each storey its own values afterwards."
    )
    FormDialog(parent, session, "New building", words, fields, "Create", _use(session, make))


def ask_for_name(parent: QWidget, session: RigSession) -> None:
    """Ask for the rig's name and its description."""
    name = QLineEdit(session.rig.name)
    description = QLineEdit(session.rig.description)
    FormDialog(
        parent,
        session,
        "Name and description",
        "The name stands in every run and report that is made with this building.",
        {"Name": name, "Description": description},
        "Rename",
        _use(session, lambda: editing.renamed(session.rig, name.text(), description.text())),
    )


def ask_for_weak_storey(parent: QWidget, session: RigSession) -> None:
    """Ask which storey of the simulated building to weaken behind the model's back."""
    storey = _number(1, 1, session.rig.building.floors, whole=True)
    loss = _number(20, 1, 90, "%")
    FormDialog(
        parent,
        session,
        "Weaken a storey",
        "Only the simulated building changes, as if a screw had worked loose. Nothing on this screen will show it: "
        "calibrate before and after, and look under What changed. Undo mends it.",
        {"Storey": storey, "Stiffness lost": loss},
        "Weaken",
        _use(session, lambda: editing.weakened(session.rig, round(storey.value()), loss.value() / 100)),
    )
