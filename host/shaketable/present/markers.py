"""How to film, and a sheet of markers to print. Each marker has its own pattern, so none is taken for its neighbour."""

from pathlib import Path

import numpy as np

from shaketable.present.html.pages import html_target, render, write_page

HOW_TO_FILM = (
    "Stand the phone on something, with the whole tower in view and swaying from left to right.",
    "Use bright light, and 60 frames a second if the phone has them.",
    "Start a second before anything touches the tower, and film until it has nearly stopped.",
)

# Cells across, cells down, and a cell's side in mm: about four pixels in a film of 720 lines.
_STRIP = (24, 4, 3.5)
_SQUARE = (8, 8, 6.0)
_STRIPS = 8
_SQUARES = 6  # four for the wall, and two beside the table


def write_marker_sheet(path: str | Path, overwrite: bool = False) -> Path:
    """Write the sheet as an HTML page, to print from a browser."""
    html_target(path, overwrite)
    random = np.random.default_rng(0)

    def marker(across: int, down: int, cell_mm: float) -> dict[str, object]:
        black = np.argwhere(random.random((across, down)) < 0.5)
        outline = "".join(f"M{x} {y}h1v1h-1z" for x, y in black)
        return {"across": across, "down": down, "cell_mm": cell_mm, "outline": outline}

    page = render(
        "markers.html",
        kind="Film",
        title="Markers for filming a tower",
        sources=[],
        how=HOW_TO_FILM,
        strips=[marker(*_STRIP) for _ in range(_STRIPS)],
        squares=[marker(*_SQUARE) for _ in range(_SQUARES)],
    )
    return write_page(page, path, overwrite)
