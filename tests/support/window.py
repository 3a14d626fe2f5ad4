"""Working the window as a user does: by the words on its buttons, with the mouse and the keys."""

import re
import time

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDropEvent, QImage, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMainWindow,
    QMenu,
    QStackedWidget,
)

from shaketable.ui.widgets.basic import TextLine

_FOREIGN = re.compile(
    r"""(?<![\w-])--[a-z][a-z-]+ | `shaketable\ \w+ | \bshaketable\.[a-z_]+ | \b[a-z_]+=True
    | \[\[?(?:building|table|sensors|simulated|virtual)[a-z_.]*\] | \b[a-z_]+\ =\ (?:true|false|["\[])""",
    re.VERBOSE,
)


def wait(condition, patience_s=200):
    start_s = time.monotonic()
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if found := condition():
            return found
        waited_s = time.monotonic() - start_s
        assert waited_s < patience_s, "the window never got there"
        time.sleep(min(0.005 + waited_s / 5, 0.1))  # each look lets the window draw a frame, which is what costs


def foreign_syntax(text):
    """The flags, command lines, Python names and TOML in a text, which mean nothing in the window."""
    return _FOREIGN.findall(text)


def stray_windows():
    """A widget that was left out of every layout opens as a window of its own, and takes the keys."""
    shown = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    return [each for each in shown if each.parent() is None and not isinstance(each, QMainWindow)]


def focus(widget):
    widget.window().activateWindow()  # with no window manager, nothing else does so after a dialog
    widget.setFocus()
    wait(widget.hasFocus)


def pixels(widget):
    """What a widget draws, or a picture holds, as (rows, columns, RGB)."""
    picture = widget if isinstance(widget, QPixmap) else widget.grab()
    image = picture.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def inked(widget, colour):
    """Which pixels are drawn in a colour."""
    return np.abs(pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 48


class Teacher:
    def __init__(self, window):
        self.window = window
        self.session = window.session

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible()), None)

    @property
    def notice(self):
        return self.window.notices.text.text() if self.window.notices.isVisible() else ""

    def settle(self):
        """Wait until no work is left. Every screen that a test passes is checked for foreign syntax."""
        wait(lambda: not self.session.tasks.pending)
        wait(lambda: all(stack.updatesEnabled() for stack in self.window.findChildren(QStackedWidget)))
        assert not stray_windows()
        assert "has a defect" not in self.notice
        assert not foreign_syntax(self.reads())

    def reads(self, within=None):
        """Every word on show."""
        within = within or self.window
        labels = [each.text() for each in within.findChildren(QLabel) if each.isVisible()]
        return "\n".join(labels + [each.text for each in within.findChildren(TextLine) if each.isVisible()])

    def button(self, words):
        """The one on show with these words. A view's tab is for ``go``."""
        buttons = (self.dialog or self.window).findChildren(QAbstractButton)
        found = [each for each in buttons if each.isVisible() and each.text().strip("▶■● ▾") == words]
        found = [each for each in found if each.property("role") != "view"]
        assert found, f"no button says {words!r}"
        return found[0]

    def press(self, words, settle=True):
        button = self.button(words)
        assert button.isEnabled(), f"{words!r} is greyed out"
        spot = button.rect().center()
        spot.setX(8)  # a tick box is wider than the part that takes a click
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=spot)
        if settle:
            self.settle()

    def go(self, view):
        tab = next(each for each in self.window.tabs.buttons if each.text() == view)
        QTest.mouseClick(tab, Qt.MouseButton.LeftButton)
        if not self.session.job:
            self.settle()

    def pick(self, box, words):
        index = box.findText(words, Qt.MatchFlag.MatchContains)
        assert index >= 0 and box.isEnabled(), f"cannot choose {words!r}"
        box.setCurrentIndex(index)
        box.activated.emit(index)
        self.settle()

    def menu(self, name, words):
        menu = self.button(name).findChild(QMenu)
        next(action for action in menu.actions() if action.text() == words).trigger()
        self.settle()

    def type(self, box, value):
        focus(box)
        box.selectAll()
        QTest.keyClicks(box, str(value))
        QTest.keyClick(box, Qt.Key.Key_Tab)
        if not self.session.job:
            self.settle()

    def file(self, path, settle=True):
        """Answer the file dialog that is open."""
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        if settle:
            self.settle()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *plain))
        self.settle()
