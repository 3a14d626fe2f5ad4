"""The teacher's page of what each group's building is, and what each group should find."""

import tempfile
from pathlib import Path

from shaketable.lessons.description import Lesson
from shaketable.lessons.engine import measure_only
from shaketable.lessons.homework import Homework
from shaketable.lessons.store import load_lesson
from shaketable.present.html.pages import html_target, render, write_page
from shaketable.present.values import ResultTable
from shaketable.workflows.connection import Progress
from shearframe import modes

_COLUMNS = 6  # results in one table, to fit on paper


def write_answer_key(
    phrase: str,
    groups: int,
    path: str | Path,
    *,
    lesson: Lesson | str | Path | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Path:
    """For groups 1 to ``groups``. With a lesson, it is run on each of their buildings."""
    code = Homework(phrase, groups).class_code
    path = html_target(path, overwrite)
    everyone = [Homework(phrase, number) for number in range(1, groups + 1)]
    lesson = None if lesson is None else load_lesson(lesson)
    answers, results = (None, []) if lesson is None else _answers(lesson, everyone, progress)
    html = render(
        "answer_key.html",
        kind="Shake table homework",
        title="Answer key",
        sources=["simulated"],
        phrase=phrase,
        code=code,
        lesson=lesson,
        answers=answers,
        results=results,
        buildings=_buildings(everyone),
    )
    return write_page(html, path, overwrite)


def _buildings(everyone: list[Homework]) -> ResultTable:
    rows = []
    for homework in everyone:
        frame = homework.rig().building.with_storeys(None, homework.stiffness_n_per_m).frame()
        frequency_hz = modes(frame).frequencies_hz[0]
        weakened = homework.weakened
        rows.append(
            [
                str(homework.number),
                *(f"{stiffness:.1f}" for stiffness in homework.stiffness_n_per_m),
                f"{frequency_hz:.3f}",
                f"{1 / frequency_hz:.3f}",
                f"{100 * homework.damping_ratios[0]:.2f}",
                str(weakened.storey),
                f"{100 * weakened.stiffness_lost:.0f}",
            ]
        )
    storeys = [f"Storey {storey}, N/m" for storey in (1, 2, 3)]
    return ResultTable(
        ["Group", *storeys, "Frequency, Hz", "Period, s", "Damping, %", "Weak storey", "It loses, %"], rows
    )


def _answers(
    lesson: Lesson, everyone: list[Homework], progress: Progress | None
) -> tuple[ResultTable | None, list[ResultTable]]:
    """Each group's answer to the question, if it has one, and its results."""
    answers = []
    results = []
    for homework in everyone:
        if progress is not None:
            progress(f"Running group {homework.number} of {len(everyone)}", (homework.number - 1) / len(everyone))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as runs:
            findings = measure_only(lesson, homework, Path(runs))
        answers.append([str(homework.number), findings.judge(lesson.question, "")[0]])
        results.append([result.text for result in findings.results.values()])
    tables = []
    labels = [rule.label for rule in lesson.results]
    for start in range(0, len(labels), _COLUMNS):
        part = slice(start, start + _COLUMNS)
        tables.append(ResultTable(["Group", *labels[part]], [[str(i), *row[part]] for i, row in enumerate(results, 1)]))
    return ResultTable(["Group", "Answer"], answers) if any(answer for _, answer in answers) else None, tables
