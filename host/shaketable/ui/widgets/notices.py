"""What the window has to tell: a strip under the top bar, which never covers Stop and never blocks it."""

import os
import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QWidget

from shaketable.bench.process.messages import Stopped
from shaketable.core.errors import InputError, ShakeTableError
from shaketable.core.messages import spell
from shaketable.motion import KINDS, RECORD
from shaketable.ui.widgets.basic import TextLine, button, column, label, row, scrolling
from shaketable.ui.widgets.theme import apply_style, theme
from shearframe import ModelError

_LONGEST = 420  # letters; the rest is behind a button
_PHRASES = {
    "Add --fit": "Tick “Fit to the table”",
    "about --pga ": "a peak, in g, of about ",
    ", and add --centred": "",
    "Give --out a folder": "Under Runs, choose a folder",
    "building with --rig": "building under Building",
    "give it to `shaketable run`": "open it under Motion",
    "run `shaketable calibrate`": "calibrate",
    "`shaketable listen`": "Listen under Shake",
    "`shaketable ports`": "the list under Connect",
    "firmware with `shaketable flash`": "firmware under Connect",
    "`shaketable doctor`": "the wiring check under Connect",
    "`shaketable flash`": "“Write the firmware” under Connect",
    "Use predict, modes, spectrum or wind with it": "See its modes and predicted drift under Building",
    "Give the folder of a run that `calibrate` has been used on, or its calibration.json": "Choose another model",
    "Give --rig a file": "Under Building, open a rig",
    "or add --force to replace it": "or move that file",
}
_FLAGS = {option.flag: option.label for kind in (*KINDS.values(), RECORD) for option in kind.options} | {
    "--fit": "Fit to the table",
    "--highpass": "High-pass",
    "--time-scale": "Time scale",
    "--trigger": "Wait for a jolt of",
    "--port": "Port",
    "--sensor-port": "Second port",
    "--phrase": "Class phrase",
    "--number": "Group number",
    "--axis": "Axis",
    "--levels": "Levels",
    "--same-clock": "The files share one clock",
}


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Literal["info", "good", "warning", "danger"] = "info"
    action: str = ""
    act: Callable[[], object] = lambda: None
    refuse: Callable[[], object] | None = None  # for a question, which is cancelled instead of closed


def in_window_words(text: str) -> str:
    """Messages name the command line's flags, and here the same things have labels."""
    text = spell(text, "window")
    for phrase, ours in _PHRASES.items():
        text = text.replace(phrase, ours)
    return re.sub(r"(?<![\w-])--[a-z-]+", lambda m: f"“{_FLAGS[m[0]]}”" if m[0] in _FLAGS else m[0], text)


def missing_words(needs: tuple[str, ...]) -> str:
    wanted = " or ".join({"unit": "its unit", "dt_s": "its time step"}[need] for need in needs)
    return f"This file does not state {wanted}. Fill in what is missing."


def explain(error: BaseException) -> Notice:
    if isinstance(error, ShakeTableError | ModelError):
        text = " ".join(in_window_words(getattr(error, "message", str(error))).split())
        text = text if getattr(error, "file", None) else text[:1].upper() + text[1:]
        refused = isinstance(error, InputError | ModelError)
        return Notice(text, "info" if isinstance(error, Stopped) else "warning" if refused else "danger")
    if isinstance(error, OSError) and error.filename:
        return Notice(f"{error.filename}: {error.strerror}. Check the name, and that you may use it.", "warning")
    if os.environ.get("SHAKETABLE_DEBUG"):
        traceback.print_exception(error)
    return Notice(f"shaketable has a defect ({type(error).__name__}: {error}). Please report it.", "danger")


def show_text(parent: QWidget, text: str) -> None:
    """Show words that have no room where they belong. The dialog is not modal, so Stop stays in reach."""
    dialog = QDialog(parent.window())
    words = label(text)
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    layout = column((scrolling(column(words, None)), 1), row(None, button("Close", dialog.close)))
    layout.setContentsMargins(16, 16, 16, 16)
    dialog.setLayout(layout)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(44 * theme().em, 22 * theme().em)
    apply_style(dialog)
    dialog.show()


class WarningsLine(QWidget):
    """A run's warnings on one line, which takes no room while there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.line = TextLine(ink="warning")
        self._said = ""
        self.setLayout(row((self.line, 1), button("Read all", lambda: show_text(self, self._said), "link")))
        self.hide()

    def set(self, said: Sequence[str]) -> None:
        self._said = "\n\n".join(f"⚠ {in_window_words(each)}" for each in said)
        self.line.set(self._said)
        self.setVisible(bool(said))


class NoticeStrip(QFrame):
    def __init__(self, dismiss: Callable[[], object]) -> None:
        super().__init__()
        self._dismiss = dismiss
        self.notice: Notice | None = None
        self.text = label()
        self.action = button("", self._act, "primary")
        self._close = button("", self._closed)
        self._more = button("Read all", lambda: show_text(self, self.notice.text if self.notice else ""))
        layout = row((self.text, 1), self._more, self.action, self._close)
        layout.setContentsMargins(10, 4, 6, 4)
        self.setLayout(layout)
        self.hide()

    def notify(self, notice: Notice | None) -> None:
        self.notice = notice
        if notice is not None:
            whole = len(notice.text) <= _LONGEST or notice.tone == "danger" or notice.refuse
            self.text.setText(notice.text if whole else f"{notice.text[:_LONGEST]}…")
            self._more.setVisible(self.text.text() != notice.text)
            self.action.setText(notice.action)
            self.action.setVisible(bool(notice.action))
            self._close.setText("Cancel" if notice.refuse else "Close")
            self.setProperty("tone", notice.tone)
            self.style().unpolish(self)
            self.style().polish(self)
        self.setVisible(notice is not None)

    def _act(self) -> None:
        notice = self.notice
        self._dismiss()
        if notice is not None:
            notice.act()

    def _closed(self) -> None:
        (self.notice.refuse if self.notice and self.notice.refuse else self._dismiss)()
