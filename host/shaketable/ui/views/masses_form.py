"""Asks what the floors weigh, for a calibration of a building that nobody has described."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.workflows.masses import Masses, mass_kg

_WORDS = (
    "The stiffness follows from the masses, so an error here passes straight into it. "
    "Weigh each floor with its sensor or phone."
)


def ask_for_masses(parent: QWidget, session: RigSession, floors: int, given: Callable[[Masses], object]) -> None:
    """Give the masses to ``given``, lowest floor first."""
    boxes = [QLineEdit(placeholderText="such as 350 g or 0.35 kg") for _ in range(floors)]
    fields: dict[str, QWidget] = {f"Floor {floor}": box for floor, box in enumerate(boxes, 1)}

    def act() -> None:
        masses = [box.text() for box in boxes]
        for mass in masses:
            mass_kg(mass)  # a refusal keeps the form open
        given(masses)

    FormDialog(parent, session, "Floor masses", _WORDS, fields, "Use these masses", act)
