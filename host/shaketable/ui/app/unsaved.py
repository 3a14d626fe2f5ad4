"""Changes to a rig that were never saved are offered back, so that dropping them needs no question first."""

import json
from contextlib import suppress

from PySide6.QtCore import QObject

from shaketable.core.errors import InputError
from shaketable.rig import Rig
from shaketable.rig.problems import validated
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.notices import Notice

_KEY = "unsaved_rig"


class UnsavedEdits(QObject):
    """Keeps the last unsaved edits of a rig, and offers them back when they are dropped."""

    def __init__(self, session: RigSession) -> None:
        super().__init__(session.signals)
        self._session = session
        self._edits: tuple[str, Rig] | None = None
        session.rig_changed.connect(self._follow)

    def offer_last_time(self) -> None:
        """Offer the edits that were unsaved when the window last closed."""
        with suppress(ValueError, TypeError, InputError):  # none, or not of this version
            origin, data = json.loads(self._session.settings.get(_KEY))
            self._offer(origin, validated(Rig, data), "last time")

    def remember(self) -> None:
        """Store the unsaved edits, if any, for the next time the window opens."""
        stored = ""
        if self._edits is not None:
            origin, rig = self._edits
            stored = json.dumps([origin, rig.as_data()])
        self._session.settings.set(_KEY, stored)

    def _follow(self) -> None:
        session = self._session
        before = self._edits
        self._edits = None if session.rig == session.saved_rig else (session.origin, session.rig)
        if before is not None and session.rig is session.saved_rig:
            self._offer(*before, "just now")

    def _offer(self, origin: str, rig: Rig, when: str) -> None:
        def restore() -> None:
            self._session.open_rig(origin)
            self._session.set_rig(rig)

        words = f"The changes made to {rig.name} {when} were not saved, and are not in use."
        self._session.notify(Notice(words, "info", "Bring them back", restore))
