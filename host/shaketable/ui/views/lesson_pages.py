"""The pages of a lesson: its introduction, its question, and its results."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QFrame, QLayout, QLineEdit, QRadioButton, QWidget

from shaketable.core.errors import InputError
from shaketable.lessons import Lesson, LessonResult, Prompt, Result, save_handout
from shaketable.present.charts import Chart
from shaketable.present.html.pages import paragraphs
from shaketable.present.values import Picture
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.widgets.basic import (
    Item,
    button,
    card,
    clear,
    column,
    group,
    label,
    numbered,
    row,
    scrolling,
    set_lines,
)
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import save_file, show_file
from shaketable.ui.widgets.notices import explain, warning_lines
from shaketable.ui.widgets.theme import theme
from shaketable.workflows.live.session import Reply

_EMS_PER_INCH = 5  # from heights on paper
_EMS_OF_WORDS = 2  # a line over a panel, or under the lowest


def flowing(text: str) -> str:
    """Lines are broken for the file's sake; only a blank one ends a paragraph."""
    return "\n\n".join(paragraphs(text))


def _page(*parts: Item) -> QLayout:
    layout = column(*parts, None, gap=14)
    layout.setContentsMargins(12, 8, 14, 8)
    return layout


class ScrolledChart(ChartView):
    """A chart in a column that scrolls. The wheel goes on scrolling over it, and zooms with Ctrl."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.show_chart(chart)
        rows_in = chart.row_heights_in
        self.setFixedHeight(round(theme().em * (_EMS_PER_INCH * sum(rows_in) + _EMS_OF_WORDS * (len(rows_in) + 1.5))))
        for plot in self.plots:
            plot.view.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
            return True
        return False


class EvidenceColumn(QWidget):
    """Figures and pictures, in a column that scrolls."""

    def __init__(self) -> None:
        super().__init__()
        self._parts = column()
        self._parts.setContentsMargins(0, 0, 6, 0)
        self.setLayout(column(card(scrolling(column(self._parts, None)))))

    def fill(self, results: Sequence[Result], pictures: Sequence[Picture]) -> None:
        clear(self._parts)
        for picture in pictures:
            self._parts.addWidget(ScrolledChart(picture.chart))
            self._parts.addWidget(label(picture.caption, "note"))
        for result in results:
            self._parts.addWidget(group(row((label(result.label), 1), label(result.text, "heading", wrap=False))))
        self.setVisible(bool(results or pictures))


class IntroductionPage(QWidget):
    """A lesson's introduction and steps, and the button that starts it."""

    def __init__(self, start: Callable[[], object]) -> None:
        super().__init__()
        self.title = label(role="title")
        self.text = label(role="lead")
        self.steps = column(gap=12)
        self.group = QLineEdit(placeholderText="Your group's name, for the handout")
        self.phones = QCheckBox()
        self.phones.setChecked(True)
        self.homework = QCheckBox("Homework")
        self.phrase = QLineEdit(placeholderText="Class phrase")
        self.number = NumberBox(1, 999, whole=True)
        self.go = button("▶  Start", start, "go")
        own = group(row((self.phrase, 1), label("Group number", wrap=False), self.number))
        own.setEnabled(False)
        self.homework.toggled.connect(own.setEnabled)
        words = scrolling(_page(self.title, self.text, self.steps))
        foot = row(self.go, (column(self.phones, self.group, row(self.homework, (own, 1)), gap=4), 1), gap=14)
        self.setLayout(column((card(words), 1), card(foot)))

    def show_lesson(self, lesson: Lesson) -> None:
        self.title.setText(f"{lesson.title} ({lesson.minutes:g} minutes)")
        self.text.setText(flowing(lesson.introduction))
        self.homework.setChecked(lesson.is_homework or (self.homework.isEnabled() and self.homework.isChecked()))
        self.phones.setVisible(lesson.pushed_by_hand)
        self.phones.setText(
            "A phone films it. Untick this to rehearse"
            if lesson.filmed
            else "Two phones record it. Untick this to use the rig's sensors, or to rehearse"
        )
        self.homework.setEnabled(not lesson.is_homework)
        clear(self.steps)
        for i, step in enumerate(lesson.steps):
            if lesson.question and i == lesson.steps_before_question:
                self.steps.addWidget(numbered("?", label("You predict", "heading"), label("The table waits for you.")))
            self.steps.addWidget(
                numbered(str(i + 1), label(step.title, "heading"), label(flowing(lesson.preview(step))))
            )
        if lesson.tasks:
            self.steps.addWidget(numbered("?", label("You read the plots", "heading"), label("Type what you find.")))


class ChoiceCard(QFrame):
    """A radio button whose words wrap, and take a click too."""

    def __init__(self, text: str, among: QButtonGroup) -> None:
        super().__init__()
        self.radio = QRadioButton()
        self.radio.setAccessibleName(text)
        among.addButton(self.radio)
        layout = row(self.radio, (label(text, "lead"), 1))
        layout.setContentsMargins(12, 10, 12, 10)
        self.setProperty("role", "card")
        self.setLayout(layout)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio.setChecked(True)


class QuestionPage(QWidget):
    """Asks for the class's prediction, beside what has been measured so far."""

    def __init__(self, leave: Callable[[], object]) -> None:
        super().__init__()
        self._prompt: Prompt | None = None
        self._reply: Reply = lambda answer: None
        self.text = label(role="title")
        self.problem = label(role="error")
        self._unit = label(wrap=False)
        self.answer = QLineEdit(placeholderText="Your prediction")
        self.evidence = EvidenceColumn()
        self.choices: list[QRadioButton] = []
        self._choices = column()
        self._among = QButtonGroup(self)
        self.commit = button("Commit, and go on", self._commit, "primary", "The lesson carries on, and the table moves")
        self.answer.returnPressed.connect(self.commit.setFocus)  # a second Enter moves the table
        self.skip = button("Go on without one", lambda: self._reply(""))
        asked = _page(
            label("Predict first", "note"),
            self.text,
            self._choices,
            row((self.answer, 1), self._unit),
            self.problem,
            row(self.commit, self.skip, None),
        )
        self._margins = [QWidget() for _ in range(2)]  # they centre a question that has no evidence beside it
        page = card((scrolling(asked), 1), row(None, button("Leave the lesson", leave)))
        self.setLayout(row((self._margins[0], 1), (page, 5), (self.evidence, 5), (self._margins[1], 1)))

    def ask(self, prompt: Prompt, reply: Reply) -> None:
        self._prompt = prompt
        self._reply = reply
        self.text.setText(flowing(prompt.text))
        clear(self._choices)
        options = [ChoiceCard(text, self._among) for text in prompt.choices]
        self.choices = [each.radio for each in options]
        for each in options:
            self._choices.addWidget(each)
        self.answer.clear()
        self.answer.setVisible(not prompt.choices)
        self.answer.setFocus()
        set_lines(self._unit, "" if prompt.choices else prompt.unit or "")
        set_lines(self.problem)
        self.evidence.fill(prompt.results, prompt.pictures)
        for margin in self._margins:
            margin.setVisible(self.evidence.isHidden())

    def _commit(self) -> None:
        if (prompt := self._prompt) is None:
            return
        picked = [text for text, each in zip(prompt.choices, self.choices, strict=True) if each.isChecked()]
        text = "".join(picked) if prompt.choices else self.answer.text().strip()
        try:
            if not text:
                raise InputError("Give a prediction, or go on without one.")
            self._reply(prompt.checked(text))
        except InputError as error:
            set_lines(self.problem, explain(error).text)


class ResultsPage(QWidget):
    """A finished lesson's answer, explanation, results and handout."""

    def __init__(self, session: RigSession, back: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.result: LessonResult | None = None
        self.title = label(role="title")
        self.verdict = label(role="lead")
        self.answer = label(role="heading")
        self._question = label(role="note")
        self._discuss = (label("To discuss", "heading"), label())
        self.readings = label(role="lead")
        self.explanation = label()
        self.warnings = label(role="warning")
        self.evidence = EvidenceColumn()
        self.save = button("Save it as…", self._ask_to_save)
        show = button("Open the handout", lambda: show_file(self.result.handout) if self.result else None, "primary")
        words = scrolling(
            _page(
                self.title,
                column(self._question, self.answer, gap=2),
                self.verdict,
                self.readings,
                self.warnings,
                self.explanation,
                column(*self._discuss, gap=2),
            )
        )
        self.setLayout(
            row((card((words, 1), row(show, self.save, None, button("All lessons", back))), 1), (self.evidence, 1))
        )

    def show_result(self, result: LessonResult) -> None:
        self.result = result
        self.title.setText(f"{result.lesson.title} ({result.source})")
        set_lines(self.verdict, result.prediction and f"You predicted: {result.prediction}", result.verdict)
        question = result.lesson.question
        set_lines(self._question, flowing(question.text) if question else "")
        set_lines(self.readings, *result.task_lines)
        set_lines(self.answer, result.answer and f"Answer: {flowing(result.answer)}")
        set_lines(self.warnings, *warning_lines(filter(None, (*result.warnings, result.afterwards))))
        set_lines(self.explanation, flowing(result.explanation))
        self._discuss[0].setVisible(bool(result.discuss))
        set_lines(self._discuss[1], *(f"• {flowing(each)}" for each in result.discuss))
        self.evidence.fill(result.results, result.pictures)

    def _ask_to_save(self) -> None:
        if (result := self.result) is not None:
            name = result.handout.name
            kinds = "Handout (*.html)"
            save_file(
                self,
                self._session,
                "Save the handout",
                name,
                kinds,
                lambda path: save_handout(result, path, overwrite=True),
            )
