"""A form that stays open, with what was typed, until what it asks for has been accepted."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from shaketable.core.errors import InputError
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import set_lines
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.ui.widgets.notices import explain
from shearframe import ModelError


class CheckedForm(FormDialog):
    """``act`` refuses by raising InputError, and the form then shows why."""

    def __init__(
        self,
        parent: QWidget,
        session: RigSession,
        title: str,
        words: str,
        fields: dict[str, QWidget],
        verb: str,
        act: Callable[[], object],
    ) -> None:
        self._act = act
        super().__init__(parent, session, title, words, fields, verb)

    def accept(self) -> None:
        self.go.setFocus()  # a number that is still being typed counts once its box loses the keys
        try:
            self._act()
        except (InputError, ModelError) as error:
            set_lines(self.problem, explain(error).text)
            self.adjustSize()
        else:
            super().accept()
