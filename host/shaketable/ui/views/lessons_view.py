"""Lessons: choose one, commit a prediction, watch its steps, and take the handout."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from shaketable.lessons import (
    Homework,
    Lesson,
    LessonResult,
    Prompt,
    collect_handouts,
    copy_lesson,
    load_lesson,
    run_lesson,
    shipped_lessons,
    write_answer_key,
)
from shaketable.ui.app.rig_session import Reply, RigSession
from shaketable.ui.views.lesson_pages import IntroductionPage, QuestionPage, ResultsPage
from shaketable.ui.views.run_display import LiveRunDisplay
from shaketable.ui.widgets.basic import SidePanel, card, column, group, label, menu_button, pages, row, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog, open_files, open_folder, save_file
from shaketable.ui.widgets.listing import TwoLineList
from shaketable.workflows.connection import Connection

CHOOSING, WATCHING, ASKING, ANSWERED = range(4)
_JOB = "Lesson"
_FILES = "Lessons (*.toml)"


class LessonsView(QWidget):
    """The list of lessons, and the pages of the one that is running."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.lessons: list[tuple[str | Path, Lesson]] = []
        self.list = TwoLineList("Lessons")
        tools = {
            "Open a lesson file…": lambda: open_files(
                self, session, "Open a lesson", lambda paths: self.open_lesson(paths[0]), _FILES
            ),
            "Save a copy to edit…": self._ask_to_copy,
            "Answer key for homework…": self._ask_for_key,
            "Collect handouts into a CSV…": lambda: open_folder(
                self, session, "The folder of handouts", self._ask_to_collect
            ),
        }
        self.tools = menu_button("For the teacher", tools)
        self.introduction = IntroductionPage(self._start)
        self.question = QuestionPage(session.stop)
        self.list.currentRowChanged.connect(lambda at: self.introduction.show_lesson(self.lessons[at][1]))
        self.results = ResultsPage(session, self._back)
        self.step = label(role="heading")
        self._step_text = label()
        self.display = LiveRunDisplay(session)
        self.pages = pages(
            group(row(SidePanel((self.list, 1), self.tools, ems=21), (self.introduction, 1))),
            group(column(card(self.step, self._step_text, gap=2), (self.display, 1))),
            self.question,
            self.results,
        )
        self.setLayout(column(self.pages))
        session.changed.connect(self._refresh)
        session.tasks.run(lambda: [(name, load_lesson(name)) for name in shipped_lessons()], self._add)
        self._refresh()

    def open_lesson(self, path: Path) -> None:
        self._session.tasks.run(lambda: [(path, load_lesson(path))], self._add)

    def _add(self, lessons: Sequence[tuple[str | Path, Lesson]]) -> None:
        first = len(self.lessons)
        self.lessons += lessons
        self.list.addItems(
            [
                f"{lesson.title}\n{origin.name if isinstance(origin, Path) else lesson.summary}"
                for origin, lesson in lessons
            ]
        )
        self.list.setCurrentRow(first)
        self._refresh()

    def _back(self) -> None:
        self.pages.setCurrentIndex(CHOOSING)

    def _refresh(self) -> None:
        self.introduction.go.setEnabled(bool(self.lessons) and not self._session.job)
        self.tools.setEnabled(bool(self.lessons))
        if not self._session.job and self.pages.currentIndex() in (WATCHING, ASKING):
            self.pages.setCurrentIndex(CHOOSING)

    def _start(self) -> None:
        session = self._session
        form = self.introduction
        origin = self.lessons[self.list.currentRow()][0]
        name = form.group.text().strip()
        own = form.homework.isChecked() and (form.phrase.text(), round(form.number.value()))

        def work(connection: Connection) -> LessonResult:
            lesson = load_lesson(origin)  # again, since a teacher's file may have been edited since
            return run_lesson(
                lesson,
                connection,
                group=name,
                homework=Homework(*own) if own else None,
                ask=lambda prompt: session.ask(lambda reply: self._ask(prompt, reply)),
                by_hand=lambda instruction: session.confirm(instruction, "Done, hands clear"),
                on_step=lambda index: session.tasks.post(lambda: self._show_step(lesson, index)),
                progress=session.progress,
            )

        session.show(None)  # the last run is no part of this lesson
        session.start_table_job(_JOB, work, self._finished)

    def _ask(self, prompt: Prompt, reply: Reply) -> None:
        def answered(text: str) -> None:
            self.pages.setCurrentIndex(WATCHING)
            reply(text)

        self.pages.setCurrentIndex(ASKING)
        self.question.ask(prompt, answered)

    def _show_step(self, lesson: Lesson, index: int) -> None:
        self.step.setText(f"{lesson.title}, step {index + 1} of {len(lesson.steps)}: {lesson.steps[index].title}")
        set_lines(self._step_text, " ".join(lesson.steps[index].text.split()))
        self.pages.setCurrentIndex(WATCHING)

    def _finished(self, result: LessonResult) -> None:
        self.results.show_result(result)
        self.pages.setCurrentIndex(ANSWERED)

    def _ask_to_copy(self) -> None:
        origin, lesson = self.lessons[self.list.currentRow()]

        def write(path: Path) -> str:
            copy_lesson(str(origin), path, overwrite=True)
            return f"Saved {path}. Change it in any text editor: it is read afresh each time it starts."

        save_file(self, self._session, "Save a copy", f"my-{lesson.name}.toml", _FILES, write, self.open_lesson)

    def _ask_for_key(self) -> None:
        lesson = self.lessons[self.list.currentRow()][1]
        phrase = QLineEdit(self.introduction.phrase.text())
        groups = NumberBox(1, 999, whole=True)
        worked = QCheckBox("Add this lesson's results (slower)")
        groups.setValue(10)

        def choose_file() -> None:
            given = (phrase.text(), round(groups.value()))
            chosen = lesson if worked.isChecked() else None
            save_file(
                self,
                self._session,
                "Save the answer key",
                "answer-key.html",
                "Answer key (*.html)",
                lambda path: write_answer_key(*given, path, lesson=chosen, overwrite=True),
            )

        words = "Each group's building follows from the class phrase and the group's number."
        fields: dict[str, QWidget] = {"Class phrase": phrase, "Groups": groups, "": worked}
        FormDialog(self, self._session, "Answer key", words, fields, "Save…", choose_file)

    def _ask_to_collect(self, folder: Path) -> None:
        def write(path: Path) -> str:
            found = collect_handouts(folder, path, overwrite=True)
            skipped = f" Skipped: {'; '.join(found.skipped)}" if found.skipped else ""
            return f"{found.handouts} handouts are in {found.path}.{skipped}"

        save_file(self, self._session, "Save the class's results", "results.csv", "Spreadsheet (*.csv)", write)
