"""The small parts that every view is made of.

All text is plain, since names and notes are the user's own. Labels and lines spell the terms of a
message for the window.
"""

import html
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from shaketable.core.messages import spell
from shaketable.ui.widgets.theme import SMALL, theme

Part = QWidget | QLayout | None
Item = Part | tuple[Part, int]  # None is empty space; a pair gives the share of spare room
GAP = 8


def _box(direction: QBoxLayout.Direction, items: Iterable[Item], gap: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(gap)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(stretch or 1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def row(*items: Item, gap: int = GAP) -> QBoxLayout:
    """Lay items out from left to right."""
    return _box(QBoxLayout.Direction.LeftToRight, items, gap)


def column(*items: Item, gap: int = GAP) -> QBoxLayout:
    """Lay items out from top to bottom."""
    return _box(QBoxLayout.Direction.TopToBottom, items, gap)


def group(layout: QLayout) -> QWidget:
    """A plain widget that holds a layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(*items: Item, gap: int = 6) -> QFrame:
    """A framed column of items."""
    frame = QFrame()
    layout = column(*items, gap=gap)
    frame.setProperty("role", "card")
    layout.setContentsMargins(10, 8, 10, 8)
    frame.setLayout(layout)
    return frame


def pages(*widgets: QWidget) -> QStackedWidget:
    """A stack that shows one of its widgets at a time."""
    stack = QStackedWidget()
    for widget in widgets:
        stack.addWidget(widget)
    return stack


@contextmanager
def painted_later(widget: QWidget) -> Iterator[None]:
    """For a large change. Input is read between the change and its painting, so that Stop never waits for both."""
    widget.setUpdatesEnabled(not widget.isVisible())
    try:
        yield
    finally:
        QTimer.singleShot(1, widget, lambda: widget.setUpdatesEnabled(True))  # with 0, no input would come first


def clear(layout: QLayout) -> None:
    """Remove and delete the widgets of a layout."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """A label of plain text. ``role`` chooses its style in the theme."""
    widget = QLabel(spell(text, "window"), textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setMinimumWidth(1)  # one long word, such as a path, must not widen the window
    return widget


def numbered(mark: str, *parts: Item) -> QWidget:
    """A step of a list: its mark in a disc, and its words beside it."""
    badge = label(mark, "badge", wrap=False)
    badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
    layout = row(badge, (column(*parts, gap=2), 1), gap=12)
    layout.setAlignment(badge, Qt.AlignmentFlag.AlignTop)
    return group(layout)


def set_lines(widget: QLabel, *lines: str) -> None:
    """Set a label that takes no room while it has nothing to say."""
    widget.setText("\n".join(spell(line, "window") for line in lines if line))
    widget.setVisible(any(lines))


def set_tooltip(widget: QWidget, text: str) -> None:
    """Give a widget a tooltip of plain text."""
    lines = html.escape(text).replace("\n", "<br>")
    widget.setToolTip(f"<p>{lines}</p>" if text else "")


def finish_typing() -> None:
    """Have what is being typed count. A field hands its value on only when it loses the keys."""
    field = QApplication.focusWidget()
    if isinstance(field, QAbstractSpinBox | QLineEdit):
        field.clearFocus()


def button(text: str, action: Callable[[], object], role: str = "", hint: str = "") -> QPushButton:
    """A button that calls ``action``. ``role`` chooses its style, and ``hint`` is its tooltip."""
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(True)  # Enter presses it, since Space is for Stop
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(finish_typing)  # a click does not take the keys from a field, so it would not count yet
    widget.clicked.connect(lambda: action())
    set_tooltip(widget, hint)
    return widget


def menu_button(text: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    """A button that opens a menu of named actions."""
    widget = button(f"{text} ▾", lambda: menu.popup(widget.mapToGlobal(widget.rect().bottomLeft())))
    menu = QMenu(widget)
    for name, action in actions.items():
        menu.addAction(name).triggered.connect(lambda checked=False, action=action: action())
    return widget


def choice(names: Iterable[str], chosen: Callable[[int], object], letters: int = 8) -> QComboBox:
    """A drop-down list. ``chosen`` is called with the index of the user's choices only."""
    box = QComboBox()
    box.addItems(list(names))
    box.setMaxVisibleItems(16)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(letters)
    box.activated.connect(lambda index: chosen(index))
    return box


def scrolling(layout: QLayout) -> QScrollArea:
    """An area that scrolls a layout vertically."""
    area = QScrollArea()
    inner = group(layout)
    inner.setProperty("role", "inner")
    area.setWidget(inner)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class SidePanel(QFrame):
    """A card of controls beside a view, as wide as its type needs."""

    def __init__(self, *items: Item, ems: float = 21) -> None:
        super().__init__()
        self._ems = ems
        self.setProperty("role", "card")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 10, 10, 10)
        layout.addLayout(column(*items))
        self.restyle()

    def restyle(self) -> None:
        self.setFixedWidth(round(self._ems * theme().em))


class TextLine(QWidget):
    """Text that may change many times a second without laying out the window again.

    Args:
        text: What it says at first.
        ink: The name of its colour in the theme.
        scale: The size of its type, against the ordinary size.
        bold: Whether its type is bold.
        lines: How many lines it has room for.
        shrink: Whether text that is too long is set smaller, instead of being cut short.
    """

    def __init__(
        self,
        text: str = "",
        ink: str = "faint",
        scale: float = SMALL,
        bold: bool = False,
        *,
        lines: int = 1,
        shrink: bool = False,
    ) -> None:
        super().__init__()
        self.text = ""
        self.ink = ink
        self.align = Qt.AlignmentFlag.AlignLeft
        self._scale = scale
        self._bold = bold
        self._lines = lines
        self._shrink = shrink
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.set(text)

    def set(self, text: str, ink: str | None = None) -> None:
        """Change the text and, if given, its colour in the theme."""
        text = spell(text, "window")
        if (text, ink or self.ink) != (self.text, self.ink):
            self.text = text
            self.ink = ink or self.ink
            self.setAccessibleName(text)
            set_tooltip(self, text)
            self.update()

    def restyle(self) -> None:
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines * QFontMetrics(theme().font(self._scale)).height() + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.text.replace("\n", " ")
        flags = int(self.align | Qt.AlignmentFlag.AlignVCenter)
        if self._lines > 1:
            flags |= Qt.TextFlag.TextWordWrap
        with QPainter(self) as painter:
            painter.setFont(theme().font(self._scale, self._bold))
            painter.setPen(QColor(getattr(theme(), self.ink)))
            if self._shrink:
                self._shrink_to_fit(painter, flags, text)
            else:
                room = self._lines * self.width()
                text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
            painter.drawText(self.rect(), flags, text)

    def _shrink_to_fit(self, painter: QPainter, flags: int, text: str) -> None:
        for step in range(1, 12):
            needed = painter.fontMetrics().boundingRect(self.rect(), flags, text)
            if needed.width() <= self.width() and needed.height() <= self.height():
                return
            painter.setFont(theme().font(self._scale * 0.92**step, self._bold))


def heading(text: str = "") -> TextLine:
    """A line of bold text."""
    return TextLine(text, "ink", 1.0, bold=True)


class Tabs(QWidget):
    """A row of buttons of which one is chosen."""

    chosen = Signal(int)

    def __init__(self, names: Sequence[str], role: str = "tab") -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self.buttons = [button(name, lambda: None, role) for name in names]
        for index, each in enumerate(self.buttons):
            each.setCheckable(True)
            self._group.addButton(each, index)
        self.buttons[0].setChecked(True)
        self._group.idClicked.connect(self.chosen)
        self.setLayout(row(*self.buttons, gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def offer(self, indices: Container[int]) -> None:
        """Show only these tabs, and the one that is chosen."""
        for index, each in enumerate(self.buttons):
            each.setVisible(index in indices or index == self.index)

    def choose(self, index: int) -> None:
        """Choose a tab as a click on it does."""
        self.buttons[index].setChecked(True)
        self.chosen.emit(index)
