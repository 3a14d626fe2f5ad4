"""Updates that wait until their widget can be seen."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, SignalInstance
from PySide6.QtWidgets import QWidget


def follow_when_shown(widget: QWidget, changed: SignalInstance, refresh: Callable[[], object]) -> None:
    """Call ``refresh`` at each change, or once on showing if the widget was hidden. A slider makes many changes."""
    changed.connect(_Follower(widget, refresh).hear)


class _Follower(QObject):
    def __init__(self, widget: QWidget, refresh: Callable[[], object]) -> None:
        super().__init__(widget)
        self._widget = widget
        self._refresh = refresh

    def hear(self) -> None:
        if self._widget.isVisible():
            self._refresh()
        else:
            self._widget.installEventFilter(self)

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            widget.removeEventFilter(self)
            self._refresh()
        return False
