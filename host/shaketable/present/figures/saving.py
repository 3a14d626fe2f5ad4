"""The one way that a figure becomes a file or a picture in a page."""

import io
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter

from shaketable.core.files import writing
from shaketable.core.text import storable
from shaketable.present.values import Picture

_WIDTH_PX = 1350  # about 190 dots an inch on paper
# What Windows, macOS and Linux bring for the scripts that matplotlib's own font lacks
_FALLBACK_FONTS = (
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Nirmala UI",
    "Leelawadee UI",
    "Arial Unicode MS",
    "Hiragino Sans",
    "Noto Sans CJK JP",
)
_DRAWING = threading.Lock()  # matplotlib's settings and the warning filters belong to every thread


def picture(figure: Figure, caption: str) -> Picture:
    """The figure as a PNG, for a page or the window."""
    return Picture(caption, _render(figure, "png"))


def save_figure(figure: Figure, path: str | Path, overwrite: bool = False) -> Path:
    """Write the figure as the .png, .pdf or .svg that the name asks for, and return the path."""
    path = Path(path)
    with writing(path, overwrite) as scratch:
        scratch.write_bytes(_render(figure, path.suffix.lower().removeprefix(".")))
    return path


def _render(figure: Figure, file_format: str) -> bytes:
    for text in figure.findobj(Text):
        _take_literally(text)
    for axis in figure.findobj(Axis):
        _clean_named_ticks(axis)
    figure.set_dpi(_WIDTH_PX / figure.get_figwidth())
    buffer = io.BytesIO()
    # Chunks, or the dashes of an hour's trace overflow the renderer.
    settings: Any = {"agg.path.chunksize": 10_000, "text.parse_math": False}
    with _DRAWING, warnings.catch_warnings(), rc_context(settings):
        # A letter that no font has is drawn as a box, which the user can do nothing about.
        warnings.filterwarnings("ignore", "(Glyph|Matplotlib currently does not support)")
        if file_format == "png":
            canvas: Any = FigureCanvasAgg(figure)
            canvas.print_png(buffer, metadata={"Software": None})  # savefig would draw it twice
        else:
            figure.savefig(buffer, format=file_format)
    return buffer.getvalue()


def _take_literally(text: Text) -> None:
    """Any text may hold a user's words, which are never TeX and may be in any script."""
    words = text.get_text()
    text.set_parse_math(False)
    text.set_wrap(False)  # wrapping measures the words as TeX regardless
    if not words.isascii():
        text.set_text(storable(words))
        text.set_fontfamily(_fonts())


def _clean_named_ticks(axis: Axis) -> None:
    """Ticks get their names anew each time that they are drawn."""
    name_of = axis.get_major_formatter()
    if isinstance(name_of, FuncFormatter):
        axis.set_major_formatter(FuncFormatter(lambda value, place: storable(name_of(value, place))))


@cache
def _fonts() -> list[str]:
    installed = set(get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]
