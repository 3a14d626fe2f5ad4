"""The JSON that we store, and CSV files of numbers."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from shaketable.core.text import storable


def write_json(path: Path, model: BaseModel, indent: int | None = None, exclude: Any = None) -> None:
    """Write ``model`` without its empty values, whatever its texts hold. ``exclude`` is pydantic's."""
    data = _with_storable_texts(model.model_dump(exclude=exclude, exclude_none=True))
    path.write_bytes(to_json(data, indent=indent, inf_nan_mode="null") + b"\n")


def _with_storable_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_storable_texts(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_storable_texts(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def write_number_csv(
    path: Path, headings: Iterable[str], rows: Iterable[Sequence[float | None]], source: str, digits: int = 10
) -> None:
    """Write the rows and a last column, ``source``. None and NaN are empty cells."""
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow([*headings, "source"])
        for row in rows:
            cells = ["" if value is None or math.isnan(value) else f"{value:.{digits}g}" for value in row]
            table.writerow([*cells, source])
