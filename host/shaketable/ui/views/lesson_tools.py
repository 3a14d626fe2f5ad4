"""What a teacher does with a lesson: print it, copy it, set it as homework, and collect that."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from shaketable.core.errors import InputError
from shaketable.core.messages import joined
from shaketable.lessons import Homework, Lesson, collect_handouts, copy_lesson, set_homework, write_worksheet
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import choice, menu_button
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog, open_folder, save_file
from shaketable.ui.widgets.waiting import Wait

LESSON_FILES = "Lessons (*.toml)"
_MOST_REMARKS = 4  # in a notice; the table has them all


class TeacherTools:
    """A menu that acts on the chosen lesson. It makes an answer key only with new homework, never for a student's."""

    def __init__(
        self,
        view: QWidget,
        session: RigSession,
        chosen: Callable[[], tuple[str | Path, Lesson]],
        open_lesson: Callable[[Path], object],
    ) -> None:
        self._view = view
        self._session = session
        self._chosen = chosen
        self._open_lesson = open_lesson
        actions = {
            "Blank worksheet to print…": self._ask_for_worksheet,
            "Save a copy to edit…": self._ask_to_copy,
            "Set as homework…": self._ask_to_set,
            "Collect and mark handouts…": self._ask_to_collect,
        }
        self.button = menu_button("For the teacher", actions)

    def _ask_for_worksheet(self) -> None:
        lesson = self._chosen()[1]

        def write(path: Path) -> Path:
            return write_worksheet(lesson, path, overwrite=True)

        name = f"{lesson.name}-worksheet.html"
        save_file(self._view, self._session, "Save the worksheet", name, "Worksheet (*.html)", write)

    def _ask_to_copy(self) -> None:
        origin, lesson = self._chosen()

        def write(path: Path) -> str:
            copy_lesson(origin, path, overwrite=True)
            return f"Saved {path}. Change it in any text editor: it is read afresh each time it starts."

        name = f"my-{lesson.name}.toml"
        save_file(self._view, self._session, "Save a copy", name, LESSON_FILES, write, self._open_lesson)

    def _ask_to_set(self) -> None:
        origin, lesson = self._chosen()
        rig = self._session.rig
        phrase = QLineEdit(placeholderText="Any words, to tell the class")
        groups = NumberBox(1, 999, whole=True)
        groups.setValue(8)
        frames = choice([f"The building in use: {rig.name}", "The standard three storeys"], lambda index: None)

        def choose_file() -> None:
            words = phrase.text()
            count = round(groups.value())
            frame = None if frames.currentIndex() else rig.building
            if not words.strip():
                raise InputError("a class phrase is needed.", "Make one up: the groups' buildings are drawn from it.")
            Homework(words, count, frame)  # which refuses here, while the form is open
            wait = Wait(self._session)

            def write(path: Path) -> str:
                key = set_homework(origin, path, words, count, frame=frame, overwrite=True, progress=wait.report)
                return (
                    f"Give each group {path.name}, the phrase and a number from 1 to {count}. "
                    f"Keep {key.name}, beside it in {path.parent}, to yourself."
                )

            name = f"{lesson.name}-homework.toml"
            save_file(self._view, self._session, "Save the students' file", name, LESSON_FILES, write, wait=wait)

        words = (
            f"“{lesson.title}” as homework. Every group is told of the same frame, and gets its own simulated building "
            "that differs from it. You get a file for the students, and a key, which takes some seconds a group."
        )
        fields: dict[str, QWidget] = {"Class phrase": phrase, "Groups": groups, "Frame": frames}
        FormDialog(self._view, self._session, "Set as homework", words, fields, "Save…", choose_file)

    def _ask_to_collect(self) -> None:
        def choose_file(folder: Path) -> None:
            wait = Wait(self._session)

            def write(path: Path) -> str:
                found = collect_handouts(folder, path, overwrite=True, progress=wait.report)
                notes = [*found.remarks, *("Left out " + text for text in found.skipped)]
                more = [f"And {len(notes) - _MOST_REMARKS} more."] if len(notes) > _MOST_REMARKS else []
                return joined("\n", [found.description, *notes[:_MOST_REMARKS], *more])

            title = "Save the class's results"
            save_file(self._view, self._session, title, "results.csv", "Spreadsheet (*.csv)", write, wait=wait)

        open_folder(self._view, self._session, "The folder of handouts", choose_file)
