"""A number box takes what was typed, or keeps its value and says so."""

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from shaketable.ui.widgets.basic import column, group
from shaketable.ui.widgets.dial import NumberBox
from support.window import focus, wait

BEFORE = 7


@pytest.fixture(params=["en_US", "de_DE"])
def typed(request, qapp):
    """Types into a box, and gives its value."""
    forms = []

    def type_in(text, *limits):
        box = NumberBox(*limits)
        box.setLocale(QLocale(request.param))
        box.setValue(BEFORE)
        forms.append(group(column(box, NumberBox(0, 1))))
        forms[-1].show()
        focus(box)
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Tab)
        return box.value()

    yield type_in
    QToolTip.hideText()
    for form in forms:
        form.close()


def test_a_number_is_taken_with_either_decimal_mark(typed):
    for text, value in {"1200": 1200, "812,5": 812.5, "0,125": 0.125, "1.25": 1.25, "1e3": 1000, "50 N/m": 50}.items():
        assert typed(text, 0.1, 1e9, "N/m") == value


@pytest.mark.parametrize(
    ("texts", "limits", "advice"),
    [
        (("1,200", "1,200.5", "1.200,5", "1 200", "350 g"), (0.1, 1e9, "kg"), "no mark between thousands"),
        (("1,5", "1.5", "200", "-5", "nan"), (2, 120, "s"), "a number from 2 to 120 s"),
        (("2.5",), (1, 30, "", True), "a whole number from 1 to 30"),
    ],
)
def test_no_other_number_is_made_of_what_was_typed(typed, texts, limits, advice):
    for text in texts:
        assert typed(text, *limits) == BEFORE
        wait(lambda: QToolTip.isVisible() and advice in QToolTip.text(), 5)
