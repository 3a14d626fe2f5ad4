"""The list of stored runs: search it, label a run, and put one in the bin."""

import os
from pathlib import Path

from PySide6.QtCore import QFile, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from shaketable.core.errors import InputError
from shaketable.runs.catalogue import Entry
from shaketable.runs.labels import relabel
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import button, column, row
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.ui.widgets.listing import TwoLineList
from shaketable.ui.widgets.notices import Notice
from shaketable.ui.widgets.theme import theme


class RunList(QWidget):
    """The runs that match the search.

    Attributes:
        entries: Those that are listed, newest first.
    """

    selected = Signal()
    edited = Signal(object)  # the folder of a run that was relabelled, or None after a deletion

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._all: list[Entry] = []
        self.entries: list[Entry] = []
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.textChanged.connect(lambda: self._fill(None))
        self.list = TwoLineList("Runs")
        self.list.currentRowChanged.connect(self.selected)
        self.list.itemDoubleClicked.connect(self._ask_to_label)
        self.rename = button("Rename…", self._ask_to_label, hint="Its name, its group and notes")
        self.delete = button("Delete…", self._ask_to_delete, hint="Move it to the computer's bin")
        for keys, action in ((Qt.Key.Key_F2, self._ask_to_label), (Qt.Key.Key_Delete, self._ask_to_delete)):
            QShortcut(QKeySequence(keys), self.list, action, context=Qt.ShortcutContext.WidgetShortcut)
        self.setLayout(column(self.search, (self.list, 1), row(self.rename, self.delete), gap=6))

    @property
    def current(self) -> Entry | None:
        """The chosen run."""
        at = self.list.currentRow()
        return self.entries[at] if 0 <= at < len(self.entries) else None

    def show_entries(self, entries: list[Entry], wanted: Path | None) -> None:
        """List these, and choose the newest run in the folder ``wanted``. A search that would hide it is dropped."""
        self._all = entries
        entry = newest_in(entries, wanted)
        if entry is not None and not entry.matches(self.search.text()):
            with QSignalBlocker(self.search):
                self.search.clear()
        self._fill(wanted)

    def _fill(self, wanted: Path | None) -> None:
        row_before = self.list.currentRow()
        if wanted is None and self.current is not None:
            wanted = self.current.folder
        self.entries = [entry for entry in self._all if entry.matches(self.search.text())]
        entry = newest_in(self.entries, wanted)
        at = self.entries.index(entry) if entry else min(max(row_before, 0), len(self.entries) - 1)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(
                [f"{each.plain_caption}\n{each.created:%d %b %H:%M}, {each.facts}" for each in self.entries]
            )
            self.list.setCurrentRow(at)
        for each in (self.rename, self.delete):
            each.setEnabled(bool(self.entries))
        self.selected.emit()

    def _refuse_while_busy(self) -> None:
        if self._session.job:
            raise InputError("this run may be in use.", "Wait until the table has finished, and try again.")

    def _ask_to_label(self) -> None:
        if (entry := self.current) is None:
            return
        name = QLineEdit(entry.plain_name)
        name.selectAll()
        group = QLineEdit(entry.group)
        notes = QPlainTextEdit(entry.notes, tabChangesFocus=True)
        notes.setFixedHeight(7 * theme().em)

        def act() -> None:
            self._refuse_while_busy()
            title = None if name.text() == entry.plain_name else name.text()
            relabel(entry.folder, title=title, group=group.text(), notes=notes.toPlainText())
            self.edited.emit(entry.folder)

        fields: dict[str, QWidget] = {"Name": name, "Group": group, "Notes": notes}
        words = "These stand in the list and in the report. The measurements do not change."
        FormDialog(self, self._session, "Rename the run", words, fields, "Rename", act)

    def _ask_to_delete(self) -> None:
        if (entry := self.current) is None:
            return
        caption = entry.plain_caption

        def act() -> None:
            self._refuse_while_busy()
            if not QFile(str(entry.folder)).moveToTrash():
                raise InputError(
                    "this run cannot be moved to the bin, so it is left as it is.",
                    "Close its files in other programs. A network drive or a memory stick may have no bin: "
                    "there, delete the folder yourself.",
                    entry.folder,
                )
            self._session.notify(Notice(f"{caption} is in the computer's bin, where you can restore it.", "good"))
            self.edited.emit(None)

        words = f"Move “{caption}” of {entry.created:%d %b %H:%M} to the computer's bin?"
        if entry.calibrated:
            words += " Its calibration goes with it."
        FormDialog(self, self._session, "Delete the run", words, {}, "Move to the bin", act)


def newest_in(entries: list[Entry], folder: Path | None) -> Entry | None:
    """The first of the entries that is ``folder``, or lies in it."""
    if folder is None:
        return None
    # Path.parents would take a tenth of a second over a term's runs.
    start = os.path.normcase(folder / "_")[:-1]
    return next((entry for entry in entries if os.path.normcase(f"{entry.folder}{os.sep}").startswith(start)), None)
