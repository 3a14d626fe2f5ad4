"""The page on which students read their own plots and type what they find."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from shaketable.core.errors import InputError
from shaketable.lessons import TaskSheet
from shaketable.ui.views.lesson_pages import EvidenceColumn, flowing
from shaketable.ui.widgets.basic import button, card, clear, column, label, numbered, row, scrolling, set_lines
from shaketable.workflows.live.session import Reply


class TasksPage(QWidget):
    """The tasks beside the plots, which get most of the width."""

    def __init__(self, leave: Callable[[], object]) -> None:
        super().__init__()
        self._sheet: TaskSheet | None = None
        self._reply: Reply = lambda readings: None
        self._warned_of_blanks = False
        self.fields: list[QLineEdit] = []
        self._tasks = column(gap=14)
        self.problem = label(role="error")
        self.evidence = EvidenceColumn()
        asked = column(label("Read your plots", "title"), self._tasks, None, gap=14)
        asked.setContentsMargins(4, 8, 10, 8)
        buttons = row(button("Write the handout", self._commit, "primary"), None, button("Leave the lesson", leave))
        self.setLayout(row((card((scrolling(asked), 1), self.problem, buttons), 3), (self.evidence, 5)))

    def ask(self, sheet: TaskSheet, reply: Reply) -> None:
        """Show the tasks, and give ``reply`` what is typed."""
        self._sheet = sheet
        self._reply = reply
        self._warned_of_blanks = False
        clear(self._tasks)
        self.fields = []
        for number, task in enumerate(sheet.tasks, 1):
            field = QLineEdit(placeholderText=task.label)
            field.setAccessibleName(task.label)
            field.returnPressed.connect(self.focusNextChild)
            self.fields.append(field)
            answer = row((field, 1), label(task.unit, wrap=False))
            self._tasks.addWidget(numbered(str(number), label(flowing(task.text)), answer))
        set_lines(self.problem)
        self.evidence.fill((), sheet.pictures)

    def _commit(self) -> None:
        if self._sheet is None:
            return
        typed = {}
        for number, (task, field) in enumerate(zip(self._sheet.tasks, self.fields, strict=True), 1):
            try:
                task.checked(field.text())
            except InputError as error:
                set_lines(self.problem, f"Task {number}: " + error.message)
                field.setFocus()
                return
            typed[task.name] = field.text().strip()
        if not all(typed.values()) and not self._warned_of_blanks:
            self._warned_of_blanks = True
            set_lines(self.problem, "Not every task has a value. Fill them in, or press again to leave them blank.")
            return
        self._reply(typed)
