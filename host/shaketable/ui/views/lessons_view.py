"""Lessons: choose one, commit a prediction, watch its steps, and take the handout."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.run_traces import StoredTraces
from shaketable.core.errors import InputError
from shaketable.lessons import Homework, Lesson, LessonResult, Prompt, Step, load_lesson, run_lesson, shipped_lessons
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.assignment_page import AssignmentPage
from shaketable.ui.views.film.lesson_page import FilmPage
from shaketable.ui.views.lesson_logs import LogsPage
from shaketable.ui.views.lesson_pages import IntroductionPage, QuestionPage, ResultsPage
from shaketable.ui.views.lesson_tasks import TasksPage
from shaketable.ui.views.lesson_tools import LESSON_FILES, TeacherTools
from shaketable.ui.views.run_display import LiveRunDisplay
from shaketable.ui.widgets.basic import SidePanel, button, card, column, group, label, pages, row, set_lines
from shaketable.ui.widgets.dialogs import open_files
from shaketable.ui.widgets.listing import TwoLineList
from shaketable.ui.widgets.notices import Notice
from shaketable.workflows.connection import Connection
from shaketable.workflows.live.session import Reply

CHOOSING, WATCHING, ASKING, ANSWERED, READING, IMPORTING, FILMING, DESIGNING = range(8)
_JOB = "Lesson"


class LessonsView(QWidget):
    """The list of lessons, and the pages of the one that is running."""

    asked = Signal(object)  # a Prompt
    went_on = Signal()  # from the question
    withholding = Signal(bool)  # what the class is to read from the plots
    concluded = Signal(object)  # a LessonResult

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.lessons: list[tuple[str | Path, Lesson]] = []
        self._pushed_first = False
        self._phones: object = ()
        self.list = TwoLineList("Lessons")
        opener = button("Open a lesson file…", self._ask_to_open)
        self.tools = TeacherTools(self, session, self._chosen, self.open_lesson).button
        self.introduction = IntroductionPage(self._start)
        self.question = QuestionPage(session.stop)
        self.tasks = TasksPage(session.stop)
        self.logs = LogsPage(session, session.stop)
        self.film = FilmPage(session, session.stop)
        self.list.currentRowChanged.connect(lambda at: self.introduction.show_lesson(self.lessons[at][1]))
        self.results = ResultsPage(session, self._back)
        self.assignment = AssignmentPage(session, self._design, self._back)
        self.step = label(role="heading")
        self._step_text = label()
        self.pausing = QCheckBox("Wait after each step")
        self.pausing.setChecked(True)
        self.go_on = button("▶  Go on", lambda: self._resume(True), "go")
        self.go_on.setEnabled(False)
        self._resume: Reply = lambda answer: None
        self.display = LiveRunDisplay(session)
        step = row((column(self.step, self._step_text, gap=2), 1), self.pausing, self.go_on, gap=14)
        side = SidePanel((self.list, 1), opener, self.assignment.menu, self.tools, ems=21)
        self.pages = pages(
            group(row(side, (self.introduction, 1))),
            group(column(card(step), (self.display, 1))),
            self.question,
            self.results,
            self.tasks,
            self.logs,
            self.film,
            self.assignment,
        )
        self.setLayout(column(self.pages))
        session.changed.connect(self._refresh)
        session.tasks.run(lambda: [(name, load_lesson(name)) for name in shipped_lessons()], self._add)
        self._refresh()

    @property
    def wants_film(self) -> bool:
        """Whether a lesson is waiting for a film."""
        return self.pages.currentIndex() == FILMING

    @property
    def source(self) -> str:
        """Where the data on show came from, or "" if there is none."""
        page = self.pages.currentIndex()
        if page == ANSWERED and self.results.result is not None:
            return self.results.result.source
        if page == DESIGNING:
            return "simulated"
        traces = self._session.traces
        return traces.manifest.source if traces and page != CHOOSING else ""

    def open_lesson(self, path: Path) -> None:
        self._session.tasks.run(lambda: [(path, load_lesson(path))], self._add)

    def _ask_to_open(self) -> None:
        open_files(self, self._session, "Open a lesson", lambda paths: self.open_lesson(paths[0]), LESSON_FILES)

    def _chosen(self) -> tuple[str | Path, Lesson]:
        return self.lessons[self.list.currentRow()]

    def _add(self, lessons: Sequence[tuple[str | Path, Lesson]]) -> None:
        first = len(self.lessons)
        self.lessons += lessons
        self._list(first)
        self._refresh()

    def _list(self, chosen: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
        self.list.addItems(
            [
                f"{lesson.title}\n{origin.name if isinstance(origin, Path) else lesson.summary}"
                for origin, lesson in self.lessons
            ]
        )
        self.list.setCurrentRow(chosen)

    def _suit_the_equipment(self) -> None:
        """With no motor, the lessons that need none come first."""
        session = self._session
        if self.lessons and not self._pushed_first and not session.equipment.drives:
            self._pushed_first = True
            self.lessons.sort(key=lambda each: not each[1].pushed_by_hand)
            self._list(0)
        if session.ports.phones != self._phones:
            self._phones = session.ports.phones
            self.introduction.phones.setChecked(not self._phones)  # live ones need no files

    def _design(self) -> None:
        if self.pages.currentIndex() == CHOOSING:  # a lesson may have begun while the model was calibrated
            self.pages.setCurrentIndex(DESIGNING)

    def _back(self) -> None:
        self.pages.setCurrentIndex(CHOOSING)

    def _refresh(self) -> None:
        self._suit_the_equipment()
        self.introduction.go.setEnabled(bool(self.lessons) and not self._session.job)
        self.tools.setEnabled(bool(self.lessons))
        if not self._session.job and self.pages.currentIndex() in (WATCHING, ASKING, READING, IMPORTING):
            self.go_on.setEnabled(False)
            self.pages.setCurrentIndex(CHOOSING)

    def _start(self) -> None:
        session = self._session
        form = self.introduction
        origin, chosen = self._chosen()
        if not (chosen.pushed_by_hand or session.drives):
            words = "This lesson needs a table that shaketable drives. It can run on a simulated one."
            session.notify(Notice(words, "info", "Use the simulated table", session.rehearse))
            return
        name = form.group.text().strip()
        own = form.homework.isChecked() and (form.phrase.text(), round(form.number.value()))

        phones = form.phones.isVisible() and form.phones.isChecked() and not own

        def ask_logs(lesson: Lesson, step: Step, refusal: InputError | None) -> Any:
            if lesson.filmed:
                return self._ask_on(FILMING, lambda reply: self.film.ask(step, refusal, reply))
            return self._ask_on(IMPORTING, lambda reply: self.logs.ask(step, refusal, reply))

        def show_import(comparison: Comparison) -> None:
            traces = StoredTraces(comparison)
            session.tasks.post(lambda: session.show(traces))

        def work(connection: Connection) -> LessonResult:
            lesson = load_lesson(origin)  # again, since a teacher's file may have been edited since
            connection.group = name or session.group
            return run_lesson(
                lesson,
                connection,
                group=name,
                homework=Homework(*own) if own else None,
                ask=lambda prompt: self._ask_on(ASKING, lambda reply: self._put_question(prompt, reply)),
                ask_readings=lambda sheet: self._ask_on(READING, lambda reply: self.tasks.ask(sheet, reply)),
                ask_logs=partial(ask_logs, lesson) if phones and lesson.pushed_by_hand else None,
                on_import=show_import,
                pause=lambda index: bool(session.ask(lambda reply: self._pause(lesson, index, reply))),
                by_hand=lambda instruction: session.confirm(instruction, "Done, hands clear"),
                on_step=lambda index: session.tasks.post(lambda: self._show_step(lesson, index)),
                progress=session.progress,
            )

        session.show(None)  # the last run is no part of this lesson
        session.start_table_job(_JOB, work, self._finished)

    def _ask_on(self, page: int, put: Callable[[Reply], object]) -> Any:
        """For the job's thread: turn to a page that asks something, and wait for its answer."""

        def show(reply: Reply) -> None:
            def answered(answer: object) -> None:
                self.pages.setCurrentIndex(WATCHING)
                reply(answer)

            self.pages.setCurrentIndex(page)
            put(answered)

        return self._session.ask(show)

    def _put_question(self, prompt: Prompt, reply: Reply) -> None:
        def answered(answer: object) -> None:
            self.went_on.emit()
            reply(answer)

        self.question.ask(prompt, answered)
        self.asked.emit(prompt)

    def _pause(self, lesson: Lesson, index: int, reply: Reply) -> None:
        """Leave the step's traces on show until the class is ready."""
        if not self.pausing.isChecked():
            reply(True)
            return

        def resume(answer: object) -> None:
            self.go_on.setEnabled(False)
            reply(answer)

        self._session.score_runs()
        self._resume = resume
        self.go_on.setEnabled(True)
        set_lines(self._step_text, f"Done. Next: {lesson.after(index)}.")

    def _show_step(self, lesson: Lesson, index: int) -> None:
        self.display.withhold_findings(bool(lesson.tasks))
        self.withholding.emit(bool(lesson.tasks))
        self.step.setText(f"{lesson.title}, step {index + 1} of {len(lesson.steps)}: {lesson.steps[index].title}")
        set_lines(self._step_text, " ".join(lesson.steps[index].text.split()))
        self.pages.setCurrentIndex(WATCHING)

    def _finished(self, result: LessonResult) -> None:
        self.results.show_result(result)
        self.concluded.emit(result)
        self.pages.setCurrentIndex(ANSWERED)
