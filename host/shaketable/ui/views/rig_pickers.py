"""Choosing a building or a table, each without a change to the other; and saving the two as a rig."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from shaketable.core.errors import InputError
from shaketable.rig import DEFAULT_RIG, Rig, load_rig, save_rig, shipped_rigs
from shaketable.rig.sides import combined, same_table, shipped_by_kind, with_wiring_of
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import TextLine, button, choice, column, row
from shaketable.ui.widgets.dialogs import RIG_FILES, open_files, save_file
from shaketable.ui.widgets.notices import Notice
from shaketable.ui.widgets.when_shown import follow_when_shown

_REFERENCE_TABLE = "The reference table: a stepper motor and a belt"
_shipped = cache(shipped_by_kind)


def ask_to_save_rig(parent: QWidget, session: RigSession) -> None:
    """Ask where to save the rig in use, and then use the saved file."""
    rig = session.rig
    like = session.origin
    named_by_user = rig.name not in (*shipped_rigs(), Path(like).stem)
    suggested = "my-rig.toml" if like in shipped_rigs() else Path(like).name
    if named_by_user and rig.name != session.saved_rig.name:
        suggested = re.sub(r"[^\w -]", "", rig.name).strip()[:60] + ".toml"

    def write(path: Path) -> None:
        still_there = like in shipped_rigs() or Path(like).is_file()
        save_rig(rig, path, like=like if still_there else None, overwrite=True, keep_name=named_by_user)

    save_file(parent, session, "Save the rig", suggested, RIG_FILES, write, session.open_rig)


def on_table_in_use(session: RigSession, rig: Rig) -> Rig:
    """The building of ``rig``, on the session's table and with its sensors."""
    return with_wiring_in_use(session, combined(rig, session.rig))


def with_wiring_in_use(session: RigSession, rig: Rig) -> Rig:
    """``rig``, with the session's sensors where they are, if they are real or have been checked."""
    if session.port is None and session.rig.wiring_check is None:
        return rig
    return with_wiring_of(rig, session.rig)


def description_of(rig: Rig) -> str:
    """A rig's description, without the command that a shipped one recommends for a terminal."""
    if any(rig.name in kind for kind in _shipped()):
        return re.sub(r"[,:][^,:]*`.*", "", rig.description)
    return rig.description


def _entry(name: str, rig: Rig) -> str:
    return f"{name}: {description_of(rig)}"


def _widen(box: QComboBox) -> None:
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)


def _guarded(session: RigSession, action: Callable[[], object]) -> None:
    try:
        action()
    except InputError as error:
        session.notify_error(error)
    session.rig_changed.emit()  # so that each list shows what is in use


class BuildingPicker(QWidget):
    """The list of buildings."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        buildings, _ = _shipped()
        self._names = list(buildings)
        described = [_entry(name, rig) for name, rig in buildings.items()]
        self.box = choice([*described, "The building in a rig file…"], self._picked)
        self.box.setAccessibleName("Building")
        self.setLayout(column(self.box))
        _widen(self.box)
        follow_when_shown(self, session.rig_changed, self._follow)
        self._follow()

    def _picked(self, index: int) -> None:
        session = self._session
        if index < len(self._names):
            _guarded(session, lambda: self._take(self._names[index]))
        elif index == len(self._names):
            self._follow()
            open_files(self, session, "Open a building", self._take_file, RIG_FILES)

    def _take_file(self, paths: list[Path]) -> None:
        _guarded(self._session, lambda: self._take(paths[0]))

    def _take(self, origin: str | Path) -> None:
        session = self._session
        other = load_rig(origin)
        placed = on_table_in_use(session, other)
        if placed == other:
            session.open_rig(origin)
            return
        session.set_rig(placed)
        if isinstance(origin, Path) and not same_table(other, load_rig(DEFAULT_RIG)):
            words = f"The building of {origin.name} is in use. The table and its sensors stay as they were."
            session.notify(Notice(words, "info", "Use its table too", lambda: session.open_rig(origin)))

    def _follow(self) -> None:
        name = self._session.rig.name
        self.box.removeItem(len(self._names) + 1)
        if name not in self._names:
            self.box.addItem(name)
        self.box.setCurrentIndex(self._names.index(name) if name in self._names else self.box.count() - 1)


class TablePicker(QWidget):
    """The list of tables, and the rig file that holds the table and the building together."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        buildings, tables = _shipped()
        self._tables = {DEFAULT_RIG: buildings[DEFAULT_RIG], **tables}
        self.box = choice([_REFERENCE_TABLE, *(_entry(name, rig) for name, rig in tables.items())], self._picked)
        self.box.setAccessibleName("Table")
        _widen(self.box)
        opener = button("Open…", self._ask_to_open, hint="Open a rig file: a table with its sensors and its building")
        self.save = button("Save…", lambda: ask_to_save_rig(self, session))
        self._file = TextLine()
        self.setLayout(column(row((self.box, 1), opener, self.save, gap=4), self._file, gap=2))
        follow_when_shown(self, session.rig_changed, self._follow)
        self._follow()

    def _ask_to_open(self) -> None:
        session = self._session
        open_files(self, session, "Open a rig", lambda paths: session.open_rig(paths[0]), RIG_FILES)

    def _picked(self, index: int) -> None:
        if index < len(self._tables):
            _guarded(self._session, lambda: self._take(list(self._tables)[index]))

    def _take(self, name: str) -> None:
        session = self._session
        before = session.rig
        other = self._tables[name]
        listed = any(same_table(before, each) for each in self._tables.values())
        session.set_rig(combined(before, other))
        if not listed:
            words = "Your table's settings, sensors and gains have been replaced."
            session.notify(Notice(words, "warning", "Bring them back", lambda: self._restore(before)))
        elif name != DEFAULT_RIG and other.building != before.building:
            words = f"The table is that of {name}, which also comes with a building of its own."
            session.notify(Notice(words, "info", "Use that building too", lambda: session.open_rig(name)))

    def _restore(self, before: Rig) -> None:
        self._session.set_rig(combined(self._session.rig, before))

    def _follow(self) -> None:
        session = self._session
        tables = list(self._tables.values())
        at = next((i for i, each in enumerate(tables) if same_table(session.rig, each)), len(tables))
        self.box.removeItem(len(tables))
        if at == len(tables):
            self.box.addItem("Your own table")
        self.box.setCurrentIndex(at)
        words = "" if session.origin in shipped_rigs() else f"From {session.origin}"
        if session.rig != session.saved_rig:
            words = "There are changes that are not saved."
        self._file.set(words)
        self._file.setVisible(bool(words))
