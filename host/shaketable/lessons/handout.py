"""The handout: one page for people, which also carries its results for ``collect``."""

from pathlib import Path

from shaketable.lessons.findings import LessonResult, prompt_of
from shaketable.present.html.pages import render, write_page
from shaketable.present.values import ResultTable

HANDOUT_FORMAT = 1
RECORD_ID = "shaketable-handout"


def save_handout(result: LessonResult, path: str | Path, overwrite: bool = False) -> Path:
    """Write the handout of ``result`` to ``path``."""
    html = render(
        "handout.html",
        kind="Shake table lesson",
        title=result.lesson.title,
        sources=[result.source],
        result=result,
        numbered=prompt_of(result.lesson).numbered,
        steps=zip(result.lesson.steps, result.motions, strict=True),
        results=ResultTable([], [(found.label, found.text) for found in result.results]),
        record_id=RECORD_ID,
        record={"format": HANDOUT_FORMAT, **result.record()},
    )
    return write_page(html, path, overwrite)
