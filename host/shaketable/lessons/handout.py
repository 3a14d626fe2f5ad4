"""A lesson on paper: the blank worksheet, and the handout, which also carries its data for ``collect``."""

from pathlib import Path

from shaketable.lessons.description import Lesson
from shaketable.lessons.findings import Findings, LessonResult, prompt_of
from shaketable.lessons.store import load_lesson
from shaketable.lessons.tasks import TaskSheet, task_prompts
from shaketable.present.html.pages import html_target, render, write_page
from shaketable.present.values import ResultTable

HANDOUT_FORMAT = 2
PLOTS_FILE = "plots-to-read.html"
RECORD_ID = "shaketable-handout"


def save_handout(result: LessonResult, path: str | Path, overwrite: bool = False) -> Path:
    """Write the handout of ``result`` to ``path``."""
    told = result.on_paper
    record = {"format": HANDOUT_FORMAT, **result.record(told)}
    motions = result.motions
    if result.tasks:
        record |= {"marking_code": result.lesson.marking_code, "evidence": result.evidence}
        motions = [""] * len(motions)  # they name frequencies that were measured
    html = render(
        "handout.html",
        kind="Shake table lesson",
        title=result.lesson.title,
        sources=[result.source],
        result=result,
        told=told,
        numbered=prompt_of(result.lesson).numbered,
        steps=zip(result.lesson.steps, motions, strict=True),
        results=ResultTable([], [(found.label, found.text) for found in told.results]),
        record_id=RECORD_ID,
        record=record,
    )
    return write_page(html, path, overwrite)


def write_worksheet(lesson: Lesson | str | Path, path: str | Path, overwrite: bool = False) -> Path:
    """Write a page to fill in by hand during ``lesson``. Nothing is run, and it holds no answer."""
    lesson = load_lesson(lesson)
    path = html_target(path, overwrite)
    nothing = Findings(lesson, {}).without({rule.name for rule in lesson.results})
    html = render(
        "worksheet.html",
        kind="Shake table worksheet",
        title=lesson.title,
        sources=[],
        lesson=lesson,
        numbered=prompt_of(lesson).numbered,
        results=[rule for rule in lesson.results if rule.name not in lesson.withheld],
        tasks=[(nothing.filled(task.text), task) for task in task_prompts(lesson)],
        discuss=[nothing.filled(question) for question in lesson.discuss],
    )
    return write_page(html, path, overwrite)


def write_plots(lesson: Lesson, sheet: TaskSheet) -> Path:
    """Write the plots to read the tasks from, for a front end that cannot show them itself."""
    html = render("plots.html", kind="Shake table lesson", title=lesson.title, sources=[sheet.source], sheet=sheet)
    return write_page(html, sheet.folder / PLOTS_FILE)
