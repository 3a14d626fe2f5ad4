"""HTML pages that stand alone: templates that escape all text, and pictures inside the file."""

import base64
import io
import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from shaketable import __version__
from shaketable.core.files import writing
from shaketable.core.units import DISCLAIMER

SOURCES = {
    "simulated": "Simulated data: a computer stood in for the table, the building and the sensors.",
    "emulated": "Emulated data: the real firmware ran on an emulated board, with a simulated building.",
    "hardware": "Hardware data: measured on a physical table.",
    "imported": "Imported data: read from sensor logs that were recorded elsewhere.",
}
NOT_MEASURED = "–"
_WIDTH_PX = 1350  # about 190 dots an inch on paper


@dataclass(frozen=True, eq=False)
class Picture:
    caption: str
    png: bytes

    @property
    def uri(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode('ascii')}"


@dataclass(frozen=True)
class Table:
    """The first cell of each row is its label."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def picture(figure: Figure, caption: str) -> Picture:
    buffer = io.BytesIO()
    for text in figure.findobj(Text):  # users' words are never TeX, which wrapping would take them for
        text.set_parse_math(False)
        if "$" in text.get_text():
            text.set_wrap(False)
    figure.set_dpi(_WIDTH_PX / figure.get_figwidth())
    # Chunks, or the dashes of an hour's trace overflow the renderer.
    with warnings.catch_warnings(), rc_context({"agg.path.chunksize": 10_000}):
        warnings.filterwarnings("ignore", "(Glyph|Matplotlib currently does not support)")  # the page has the text
        canvas: Any = FigureCanvasAgg(figure)
        canvas.print_png(buffer, metadata={"Software": None})  # savefig would draw it twice
    return Picture(caption, buffer.getvalue())


def fixed(value: float, decimals: int = 2) -> str:
    return f"{value:z.{decimals}f}" if math.isfinite(value) else NOT_MEASURED


def paragraphs(text: str) -> list[str]:
    """Split at blank lines. Other line breaks are only where the author's editor wrapped."""
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def _joined(text: str) -> str:
    """No line breaks between a number and its unit."""
    return re.sub(r"(?<=\d) (?=(%|g|s|mm|Hz|rpm|N/m)(?!\w))", "\N{NO-BREAK SPACE}", text)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("shaketable.present.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"paragraphs": paragraphs, "joined": _joined}
    templates.policies["json.dumps_kwargs"] = {"sort_keys": False}
    templates.globals |= {"disclaimer": DISCLAIMER, "version": __version__, "source_words": SOURCES}
    return templates


def render(template: str, **values: Any) -> str:
    page = _templates().get_template(template).render(today=f"{datetime.now():%Y-%m-%d %H:%M}", **values)
    # A command line in another encoding leaves surrogates, which no file can hold.
    return page.encode("utf-8", "replace").decode("utf-8")


def write_page(html: str, path: str | Path, overwrite: bool = False) -> Path:
    with writing(path, overwrite) as scratch:
        scratch.write_text(html, encoding="utf-8")
    return Path(path)
