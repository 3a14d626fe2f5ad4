"""The way to a film's form: how to film, the choice of a file, and its first frame."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from shaketable.film.container import SUFFIXES
from shaketable.film.marks import Marks
from shaketable.present.markers import HOW_TO_FILM, write_marker_sheet
from shaketable.runs import Run
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import button, column, group, label, numbered, row
from shaketable.ui.widgets.dialogs import FormDialog, open_files, save_file

if TYPE_CHECKING:
    from shaketable.film.decoding import Film, Frame

_FILMS = f"Films ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"


def choose_film(parent: QWidget, session: RigSession, chosen: Callable[[Path], object]) -> None:
    """Ask for a film's file."""
    open_files(parent, session, "Choose the film", lambda paths: chosen(paths[0]), _FILMS)


def how_to_film(parent: QWidget, session: RigSession) -> QWidget:
    """The three lines, and a button for the sheet of markers."""

    def save() -> None:
        save_file(parent, session, "Markers", "markers.html", "Page to print (*.html)", write)

    def write(path: Path) -> None:
        write_marker_sheet(path, overwrite=True)

    lines = [numbered(str(number), label(line)) for number, line in enumerate(HOW_TO_FILM, 1)]
    markers = row(button("Markers to print…", save), (label("Each floor needs a pattern on its edge.", "note"), 1))
    return group(column(*lines, markers))


def ask_for_film(parent: QWidget, session: RigSession, chosen: Callable[[Path], object]) -> None:
    """Say how to film, and then ask for the file."""
    words = "A camera measures a tower that can carry no sensor."
    form = FormDialog(parent, session, "Film a tower", words, {"": how_to_film(parent, session)}, "Choose the film…")
    form.resize(form.width(), form.heightForWidth(form.width()))
    form.accepted.connect(lambda: choose_film(parent, session, chosen))


def import_film(parent: QWidget, session: RigSession, path: Path, made: Callable[[Run], object]) -> None:
    """Have a film marked and tracked, and give its run to ``made``."""

    def show(opened: "tuple[Film, Frame]") -> None:
        from shaketable.ui.views.film.tracking import TrackingForm

        TrackingForm(parent, session, *opened, made)

    session.tasks.run(lambda: _open(path), show)


def mark_film(parent: QWidget, session: RigSession, path: Path, marked: Callable[[Marks], object]) -> None:
    """Have a film marked, and give its marks to ``marked``."""

    def show(opened: "tuple[Film, Frame]") -> None:
        from shaketable.ui.views.film.form import MarksForm

        form = MarksForm(parent, session, *opened, "Use these marks")
        form.marked.connect(marked)
        form.marked.connect(form.close)

    session.tasks.run(lambda: _open(path), show)


def _open(path: Path) -> "tuple[Film, Frame]":
    """Off the window's thread, since OpenCV is slow to load and Stop must not wait."""
    from shaketable.film.decoding import open_film

    film = open_film(path)
    return film, film.frame_at(0)
