"""File dialogs and small forms. None of them waits, and none stands between the user and Stop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QWidget

from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import button, column, finish_typing, label, row, set_lines
from shaketable.ui.widgets.notices import Notice, explain
from shaketable.ui.widgets.theme import apply_style, theme
from shaketable.ui.widgets.waiting import Wait
from shearframe import ModelError

RIG_FILES = "Rig files (*.toml);;All files (*)"


def _present(dialog: QDialog, session: RigSession) -> None:
    # A modal dialog keeps clicks from Stop, so it may be modal only when nothing is running and nothing can start.
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    apply_style(dialog)
    if session.job:
        dialog.show()
    else:
        dialog.open()


def present_large(dialog: QDialog, session: RigSession) -> None:
    """Show a dialog over the window's view, leaving its top bar and Stop in sight."""
    window = dialog.parentWidget()
    assert window is not None
    em = theme().em
    dialog.setGeometry(window.geometry().adjusted(em, 6 * em, -em, -em))
    _present(dialog, session)


def _file_dialog(parent: QWidget, session: RigSession, title: str, kinds: str) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, session.settings.get("last_folder"), kinds)
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog, bool(session.job))  # the system's own would keep the keys
    dialog.accepted.connect(lambda: session.settings.set("last_folder", Path(dialog.selectedFiles()[0]).parent))
    return dialog


def open_files(
    parent: QWidget,
    session: RigSession,
    title: str,
    chosen: Callable[[list[Path]], object],
    kinds: str = "",
    many: bool = False,
) -> None:
    """Ask for a file, or for ``many``, and give their paths to ``chosen``."""
    dialog = _file_dialog(parent, session, title, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    _present(dialog, session)


def open_folder(parent: QWidget, session: RigSession, title: str, chosen: Callable[[Path], object]) -> None:
    """Ask for a folder, and give its path to ``chosen``."""
    dialog = _file_dialog(parent, session, title, "")
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    _present(dialog, session)


def save_file(
    parent: QWidget,
    session: RigSession,
    title: str,
    name: str,
    kinds: str,
    write: Callable[[Path], object],
    saved: Callable[[Path], object] = lambda path: None,
    wait: Wait | None = None,
) -> None:
    """Ask where to save a file, and write it off the window's thread.

    Args:
        parent: Any widget of the window.
        session: The session, for its threads and notices.
        title: The dialog's title.
        name: The name to suggest.
        kinds: The file filters, as Qt takes them.
        write: Writes the file, and may replace one: the user has been asked. Text that it
            returns is shown in place of the usual notice.
        saved: Called on the window's thread once the file is written.
        wait: The one to which ``write`` reports its progress, if it does.
    """
    dialog = _file_dialog(parent, session, title, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix[1:])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.rpartition("*.")[2].rstrip(")")))
    dialog.selectFile(name)
    unasked = bool(session.job)  # the dialog's own question is modal, and would keep clicks from Stop
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, unasked)

    def accepted() -> None:
        path = Path(dialog.selectedFiles()[0])
        if unasked and path.exists():
            session.notify(Notice(f"{path} is there already.", "warning", "Replace it", lambda: save(path)))
        else:
            save(path)

    def save(path: Path) -> None:
        def written(remark: object) -> None:
            saved(path)
            words = spell(remark, "window") if isinstance(remark, str) else f"Saved {path}"
            action = "Open it" if path.suffix == ".html" else ""
            session.notify(Notice(words, "good", action, lambda: show_file(path)))

        (wait or Wait(session)).run(f"Writing {path.name}", lambda: write(path), written)

    dialog.accepted.connect(accepted)
    _present(dialog, session)


def show_file(path: Path) -> None:
    """Open a file or folder in the program that the system has for it."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path.absolute())))


class FormDialog(QDialog):
    """A few named fields, and a button that acts on them.

    ``act`` refuses by raising InputError. The form then stays open, with what was typed, and shows why.
    """

    width_ems = 36

    def __init__(
        self,
        parent: QWidget,
        session: RigSession,
        title: str,
        words: str,
        fields: dict[str, QWidget],
        verb: str,
        act: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(parent.window())
        self.fields = fields
        self._act = act
        self.problem = label(role="error")
        self.problem.hide()
        self.setWindowTitle(title)
        form = QFormLayout()
        for name, field in fields.items():
            field.setAccessibleName(name)
            form.addRow(label(name, wrap=False), field)
        self.go = button(verb, self.accept, "primary")
        self.go.setDefault(True)
        layout = column(label(words), form, self.problem, row(None, button("Cancel", self.reject), self.go), gap=12)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.setMinimumWidth(self.width_ems * theme().em)
        _present(self, session)

    def accept(self) -> None:
        typing_in = self.focusWidget()
        finish_typing()
        try:
            self._act()
        except (InputError, ModelError) as error:
            set_lines(self.problem, explain(error).text)
            self.adjustSize()
            (typing_in or self.go).setFocus()
        else:
            super().accept()
