"""Esc, Space and a click on Stop stop the table, whatever has the focus, in any window, dialog or menu."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QWidget,
)

from shaketable.ui.app.rig_session import RigSession

_WATCHED = frozenset(
    (QEvent.Type.KeyPress, QEvent.Type.KeyRelease, QEvent.Type.ShortcutOverride, QEvent.Type.MouseButtonPress)
)


class StopKeys(QObject):
    """Watches every event of the application for a request to stop."""

    def __init__(self, session: RigSession, stop: QWidget) -> None:
        super().__init__(session.signals)
        self._session = session
        self._stop = stop
        self._listening = False

    def listen(self, on: bool) -> None:
        """Start or end the watch."""
        self._listening = on
        if (application := QApplication.instance()) is not None:
            (application.installEventFilter if on else application.removeEventFilter)(self)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work on many widgets, whose every event would pass through here. No input is read meanwhile."""
        listening = self._listening
        self.listen(False)
        try:
            yield
        finally:
            self.listen(listening)

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent | QMouseEvent) or event.type() not in _WATCHED:
            return False
        if isinstance(event, QKeyEvent):
            return self._key(target, event)
        # An open menu or list takes the first click outside it for itself.
        popup = QApplication.activePopupWidget()
        place = event.globalPosition().toPoint()
        if popup is not None and self._stop.rect().contains(self._stop.mapFromGlobal(place)):
            self._session.stop()
        return False

    def _key(self, target: QObject, event: QKeyEvent) -> bool:
        """True keeps the key from the widget: Space must never press a button that starts something."""
        space = event.key() == Qt.Key.Key_Space
        if not space and event.key() != Qt.Key.Key_Escape:
            return False
        session = self._session
        focus = QApplication.focusWidget()
        typing = isinstance(focus, QLineEdit | QAbstractSpinBox)
        if space and session.waiting and (typing or isinstance(focus, QRadioButton)):
            return False  # the table is at rest until the answer that is being entered has been given
        if event.type() != QEvent.Type.KeyRelease:
            session.stop()
        if not space or typing or not target.isWidgetType():
            return False
        return isinstance(target, QPushButton) or bool(session.job)
