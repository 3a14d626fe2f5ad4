"""What the window has to tell: a strip under the top bar, which never covers Stop and never blocks it."""

import os
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QWidget

from shaketable.core.defects import Defect, as_ours
from shaketable.core.errors import InputError, Stopped
from shaketable.core.messages import spell
from shaketable.ui.widgets.basic import TextLine, button, column, label, row, scrolling
from shaketable.ui.widgets.theme import apply_style, theme

_LONGEST = 420  # letters; the rest is behind a button


@dataclass(frozen=True)
class Notice:
    """A message for the strip under the top bar.

    Attributes:
        text: What it says. Terms in it are spelled for the window.
        tone: Its colour.
        action: The words on its button, or "" for none.
        act: What that button does.
        refuse: For a question or a wait: what Cancel does.
    """

    text: str
    tone: Literal["info", "good", "warning", "danger"] = "info"
    action: str = ""
    act: Callable[[], object] = lambda: None
    refuse: Callable[[], object] | None = None


def one_line(text: str) -> str:
    """A message in the window's words, on one line."""
    return " ".join(spell(text, "window").split())


def warning_lines(warnings: Iterable[str]) -> list[str]:
    """Warnings in the window's words, each behind a warning sign."""
    return ["⚠ " + spell(warning, "window") for warning in warnings]


def missing_words(needs: tuple[str, ...]) -> str:
    """Ask for the options that a record's file does not state."""
    wanted = " or ".join({"unit": "its unit", "dt_s": "its time step"}[need] for need in needs)
    caution = " Give a unit only if the values are accelerations, not positions or counts." if "unit" in needs else ""
    return f"This file does not state {wanted}. Fill in what is missing.{caution}"


def explain(error: BaseException) -> Notice:
    """The notice for an error. One that shaketable did not raise on purpose is called a defect."""
    ours = as_ours(error)
    if isinstance(ours, Defect) and os.environ.get("SHAKETABLE_DEBUG"):
        traceback.print_exception(error)
    text = one_line(ours.message)
    if not ours.file and not isinstance(ours, Defect):
        text = text[:1].upper() + text[1:]
    if isinstance(ours, Stopped):
        return Notice(text, "info")
    return Notice(text, "warning" if isinstance(ours, InputError) else "danger")


def show_text(parent: QWidget, text: str) -> None:
    """Show words that have no room where they belong. The dialog is not modal, so Stop stays in reach."""
    dialog = QDialog(parent.window())
    words = label(spell(text, "window"))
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
        self._said = "\n\n".join(warning_lines(said))
        self.line.set(self._said)
        self.setVisible(bool(said))


class NoticeStrip(QFrame):
    """Shows one notice at a time, and takes no room while there is none."""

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
            text = spell(notice.text, "window")
            whole = len(text) <= _LONGEST or notice.tone == "danger" or notice.refuse is not None
            self.text.setText(text if whole else f"{text[:_LONGEST]}…")
            self._more.setVisible(not whole)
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
        if self.notice is not None and self.notice.refuse is not None:
            self.notice.refuse()
        else:
            self._dismiss()
