"""HTML pages that stand alone: templates that escape all text, and pictures inside the file."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from shaketable import __version__
from shaketable.core.errors import InputError
from shaketable.core.files import check_target, writing
from shaketable.core.messages import Message, spell
from shaketable.core.text import storable
from shaketable.core.units import DISCLAIMER
from shaketable.present.values import Sheet

SOURCES = {
    "simulated": "Simulated data: a computer stood in for the table, the building and the sensors.",
    "emulated": "Emulated data: the real firmware ran on an emulated board, with a simulated building.",
    "hardware": "Hardware data: measured on a physical table.",
    "imported": "Imported data: read from a film or from sensor logs that were recorded elsewhere.",
}


def paragraphs(text: str) -> list[str]:
    """Split at blank lines. Other line breaks are only where the author's editor wrapped."""
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def _spelled(value: object) -> object:
    """A page names parameters as the window does, never by a flag or a key."""
    return spell(value, "window") if isinstance(value, Message) else value


def _joined(text: str) -> str:
    """No line breaks between a number and its unit."""
    return re.sub(r"(?<=\d) (?=(%|g|s|mm|Hz|rpm|N/m)(?!\w))", "\N{NO-BREAK SPACE}", spell(text, "window"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("shaketable.present.html"),
        autoescape=True,
        finalize=_spelled,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"paragraphs": paragraphs, "joined": _joined}
    templates.policies["json.dumps_kwargs"] = {"sort_keys": False}
    templates.globals |= {"disclaimer": DISCLAIMER, "version": __version__, "source_words": SOURCES}
    return templates


def render(template: str, **values: Any) -> str:
    """Fill one of the templates, and return the page."""
    page = _templates().get_template(template).render(today=f"{datetime.now():%Y-%m-%d %H:%M}", **values)
    return storable(page)


def notebook_html(sheet: Sheet) -> str:
    """A fragment for a notebook's cell, which names parameters as Python does."""

    def spelled(texts: Iterable[str]) -> list[str]:
        return [spell(text, "python") for text in texts if text]

    return render(
        "sheet.html",
        title=sheet.title,
        tables=[replace(table, rows=table.texts) for table in sheet.tables],
        notes=spelled(sheet.notes),
        warnings=spelled(sheet.warnings),
    )


def html_target(path: str | Path, overwrite: bool) -> Path:
    """Refuse a name that a page cannot or may not be written to."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        cure = "End the name with .html. A browser can print it to PDF."
        raise InputError("this will be a web page.", cure, path)
    return check_target(path, overwrite)


def write_page(html: str, path: str | Path, overwrite: bool = False) -> Path:
    """Write a page to a file, and return the path."""
    with writing(path, overwrite) as scratch:
        scratch.write_text(html, encoding="utf-8")
    return Path(path)
