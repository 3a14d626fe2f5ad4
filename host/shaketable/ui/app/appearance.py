"""Keeps the window in the theme that suits its size and the switches under Display."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from shaketable.ui.app.keys import StopKeys
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets import theme

_SETTLE_MS = 150  # after a change of size, which comes many times in a drag
_STEP_MS = 15
_BESIDE_A_PANEL = 0.83  # of the width; not the panel's own, which follows the type


class Appearance(QObject):
    """Qt is slow to restyle, and Stop must not wait for it. So it is done a part at a time, with the table at rest.

    Args:
        window: The main window.
        session: For whether the table is at rest.
        keys: Paused while a part is styled, which then takes half as long.
        dark: The switch for the dark theme.
        large: The switch for large type and heavy lines.
        parts: Gives the parts to keep in style, those on show first.
        aside: A panel that takes room from the views while it is on show.
    """

    def __init__(
        self,
        window: QWidget,
        session: RigSession,
        keys: StopKeys,
        dark: QAction,
        large: QAction,
        parts: Callable[[], Sequence[QWidget]],
        aside: QWidget,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._keys = keys
        self._dark = dark
        self._large = large
        self._parts = parts
        self._aside = aside
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._step)
        for switch in (dark, large):
            switch.toggled.connect(lambda: self._timer.start(0))
        session.changed.connect(self.review_soon)

    def review_soon(self) -> None:
        """Take up any change, once the window's size has settled."""
        self._timer.start(_SETTLE_MS)

    def apply_now(self) -> None:
        """Style every part at once. This is for a window that is not yet on show."""
        theme.use(self._wanted())
        for part in self._parts():
            theme.apply_style(part)

    def _wanted(self) -> theme.Theme:
        size = self._window.size()
        width = size.width() if self._aside.isHidden() else round(_BESIDE_A_PANEL * size.width())
        return theme.choose(self._dark.isChecked(), self._large.isChecked(), width, size.height())

    def _step(self) -> None:
        if not self._window.isVisible() or (self._session.job and not self._session.waiting):
            return
        stale = next((part for part in self._parts() if not theme.is_styled(part)), None)
        if self._wanted() != theme.theme():
            theme.use(self._wanted())
        elif stale is not None:
            with self._keys.paused():
                theme.apply_style(stale)
        else:
            return
        self._timer.start(_STEP_MS)
