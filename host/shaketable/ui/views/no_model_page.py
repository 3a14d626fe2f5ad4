"""What Building shows of a structure that nobody has described."""

from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.present.structure import protection_note
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import card, column, label, row, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.when_shown import follow_when_shown

_ABOUT = (
    "Shake it: its sway, frequency and damping all come from the sensors on the table and the roof. "
    "Once you have weighed it, “Make a model” under Runs, Use gives it a model of one storey."
)


class NoModelPage(QWidget):
    """What is measured and what protects the structure, with the one thing that can be said of it: its height."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._protection = label()
        self.sensors = label(role="caution")
        self.known = QCheckBox("Height")
        self.height_mm = NumberBox(10, 10_000, "mm")
        self.height_mm.setAccessibleName("Height")
        self.known.clicked.connect(self._edited)
        self.height_mm.editingFinished.connect(self._edited)
        title = label("This structure is not described, so nothing is predicted", "title")
        height = row(self.known, self.height_mm, None)
        self.setLayout(column(card(title, label(_ABOUT), self._protection, height, self.sensors, None, gap=14)))
        follow_when_shown(self, session.rig_changed, self._follow)
        self._follow()

    def _follow(self) -> None:
        rig = self._session.rig
        if not rig.building.described:
            set_lines(self._protection, protection_note(rig))
            self.known.setChecked(rig.building.has_heights)
            self.height_mm.setVisible(rig.building.has_heights)
            self.height_mm.setValue(round(1000 * sum(rig.building.heights_m), 3))

    def _edited(self) -> None:
        rig = self._session.rig
        if not rig.building.described:
            storey_m = self.height_mm.value() / 1000 / rig.building.floors if self.known.isChecked() else None
            self._session.set_rig(rig.updated({"building": {"height_m": storey_m}}))
