"""The first start's one question."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from shaketable.ui.app.equipment import ANSWERS, Equipment
from shaketable.ui.widgets.basic import button, card, column, label, row

QUESTION = "What do you have?"


class EquipmentPage(QWidget):
    """A page and no dialog, so that it stands in the way of nothing."""

    def __init__(self, chosen: Callable[[Equipment], object]) -> None:
        super().__init__()
        answers = [
            column(button(each.answer, partial(chosen, each), "go"), label(each.about, "lead"), gap=4)
            for each in ANSWERS
        ]
        later = label("The window will show what that can do. The rest, and this question, stay under More.", "note")
        page = card(label(QUESTION, "title"), *answers, later, gap=16)
        self.setLayout(column(None, row((None, 1), (page, 3), (None, 1)), None))
