"""Choosing a design spectrum to draw over a motion's, or to match the motion to."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.widgets.basic import choice, column, group, label, row
from shaketable.ui.widgets.dial import Dial
from shaketable.ui.widgets.dialogs import open_files
from shearframe.ductility import MOST_DUCTILITY

_NONE, _EUROCODE, _ASCE, _FILE = _NAMES = ("None", "Eurocode 8", "ASCE 7", "From a file…")
_ANY_G = (0.001, 5)


class CodeForm(QWidget):
    """The code and its values, a tick that matches the motion to it, and a ductility to draw."""

    def __init__(self, motion: ChosenMotion) -> None:
        super().__init__()
        self._motion = motion
        self._file: Path | None = None
        self.code = choice(_NAMES, lambda _: self._picked(), letters=4)
        self.kind = choice(("Type 1", "Type 2"), lambda _: self._changed(), letters=5)
        self.ground = choice([f"Ground {letter}" for letter in "ABCDE"], lambda _: self._changed(), letters=5)
        self.dials = {
            "ag": Dial("On rock", "g", (0.02, 0.6), 0.25, _ANY_G),
            "sds": Dial("SDS", "g", (0.1, 2), 1.0, _ANY_G),
            "sd1": Dial("SD1", "g", (0.05, 1.5), 0.6, _ANY_G),
            "tl": Dial("TL", "s", (4, 16), 8.0, (0.1, 100)),
        }
        self.match = QCheckBox("Match the motion to it")
        self.yielding = QCheckBox("Draw ductility")
        self.ductility = Dial("Ductility", "", (1, 8), 4.0, (1, MOST_DUCTILITY), tick=self.yielding)
        for dial in (*self.dials.values(), self.ductility):
            dial.turned.connect(self._changed)
        for tick in (self.match, self.yielding):
            tick.clicked.connect(self._changed)
        on_rock, *asce = self.dials.values()
        self._fields = {_EUROCODE: group(column(row(self.kind, self.ground), on_rock)), _ASCE: group(column(*asce))}
        named = column(label("Design spectrum"), self.code, gap=2)
        self.setLayout(column(named, *self._fields.values(), self.match, self.ductility))
        motion.previewed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        for name, fields in self._fields.items():
            fields.setVisible(name == self.code.currentText())
        self.match.setVisible(self._code is not None)
        self.match.setChecked("match" in self._motion.request.options)

    @property
    def _code(self) -> str | None:
        typed = {key: f"{key}={dial.value:g}" for key, dial in self.dials.items()}
        codes = {
            _EUROCODE: f"ec8,type={self.kind.currentText()[-1]},ground={self.ground.currentText()[-1]},{typed['ag']}",
            _ASCE: f"asce7,{typed['sds']},{typed['sd1']},{typed['tl']}",
            _FILE: str(self._file) if self._file else None,
        }
        return codes.get(self.code.currentText())

    def _picked(self) -> None:
        def chosen(paths: list[Path]) -> None:
            self._file = paths[0]
            self._changed()

        if self.code.currentText() == _FILE:
            open_files(self, self._motion.session, "Open a table of periods and values in g", chosen)
        self._changed()

    def _changed(self) -> None:
        self._motion.change(code=self._code, ductility=self.ductility.value if self.yielding.isChecked() else None)
        self._motion.set_options(match=self._code if self.match.isChecked() else None)
        self._follow()
