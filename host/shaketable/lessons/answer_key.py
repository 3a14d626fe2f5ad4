"""The teacher's page of what each group's building is, and what each group should find."""

import secrets
import tempfile
from pathlib import Path

import numpy as np

from shaketable.core.files import check_target
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.lessons.description import Lesson
from shaketable.lessons.engine import measure_only
from shaketable.lessons.homework import Homework
from shaketable.lessons.store import copy_lesson, load_lesson, remember
from shaketable.lessons.variants import PARTS
from shaketable.model import required_model
from shaketable.present.html.pages import html_target, render, write_page
from shaketable.present.values import ResultTable
from shaketable.rig.building import Building

_WIDE_COLUMNS = 6
_NARROW_COLUMNS = 8


@heavy
def write_answer_key(
    phrase: str,
    groups: int,
    path: str | Path,
    *,
    lesson: Lesson | str | Path | None = None,
    frame: Building | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Path:
    """For groups 1 to ``groups``, on any ``frame`` of the teacher's. A lesson is run for each of them."""
    code = Homework(phrase, groups).class_code
    path = html_target(path, overwrite)
    everyone = [Homework(phrase, number, frame) for number in range(1, groups + 1)]
    lesson = None if lesson is None else load_lesson(lesson)
    if lesson is not None:
        remember(lesson)
        everyone = [homework.for_lesson(lesson) for homework in everyone]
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
        tolerances=_tolerances(lesson),
        described=_in_words(everyone[0].described),
        buildings=_buildings(everyone),
    )
    return write_page(html, path, overwrite)


@heavy
def set_homework(
    lesson: str | Path,
    path: str | Path,
    phrase: str,
    groups: int,
    *,
    frame: Building | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Path:
    """Write a copy of ``lesson`` for the students to ``path``, and return the answer key that is written beside it.

    The copy has a new seed, so setting it again makes other buildings and gives no student a key.
    """
    path = check_target(path, overwrite)
    seed = secrets.randbelow(10**6)
    homework = load_lesson(lesson).model_copy(update={"building": frame, "homework_seed": seed})
    key = path.with_name(f"{path.stem}-answer-key.html")
    write_answer_key(phrase, groups, key, lesson=homework, overwrite=overwrite, progress=progress)
    copy_lesson(lesson, path, overwrite, frame=frame, homework_seed=seed)
    return key


def _tolerances(lesson: Lesson | None) -> str:
    if lesson is None:
        return ""
    labels = {rule.name: rule.label for rule in lesson.results}
    return "; ".join(f"{100 * task.within:g} % for “{labels[task.answer]}”" for task in lesson.tasks)


def _in_words(building: Building) -> str:
    masses = ", ".join(f"{value:.4g}" for value in building.floor_masses_kg)
    springs = ", ".join(f"{value:.4g}" for value in building.storey_stiffness_n_per_m)
    damping = np.atleast_1d(building.damping_ratio)[0]
    return f"floors of {masses} kg, storeys of {springs} N/m, and {100 * damping:g} % damping"


def _buildings(everyone: list[Homework]) -> list[ResultTable]:
    rows = []
    for homework in everyone:
        bare = homework.described.model_copy(update=dict.fromkeys(PARTS))
        frequency_hz = required_model(bare.with_storeys(None, homework.stiffness_n_per_m)).modes.frequencies_hz[0]
        weakened = homework.weakened
        rows.append(
            [
                *(f"{stiffness:.1f}" for stiffness in homework.stiffness_n_per_m),
                f"{frequency_hz:.3f}",
                f"{1 / frequency_hz:.3f}",
                f"{100 * homework.damping_ratios[0]:.2f}",
                str(weakened.storey),
                f"{100 * weakened.stiffness_lost:.0f}",
            ]
        )
    storeys = [f"Storey {storey}, N/m" for storey in range(1, everyone[0].described.floors + 1)]
    headings = [*storeys, "Frequency, Hz", "Period, s", "Damping, %", "Weak storey", "It loses, %"]
    return _by_group(headings, rows, _NARROW_COLUMNS)


def _by_group(headings: list[str], rows: list[list[str]], columns: int) -> list[ResultTable]:
    """A row for each group, in as many tables as it takes to fit on paper."""
    tables = []
    for start in range(0, len(headings), columns):
        part = slice(start, start + columns)
        numbered = [[str(number), *row[part]] for number, row in enumerate(rows, 1)]
        tables.append(ResultTable(["Group", *headings[part]], numbered))
    return tables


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
    tables = _by_group([rule.label for rule in lesson.results], results, _WIDE_COLUMNS)
    return ResultTable(["Group", "Answer"], answers) if any(answer for _, answer in answers) else None, tables
