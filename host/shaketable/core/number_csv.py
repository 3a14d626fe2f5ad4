"""CSV files of numbers, each row marked with where its data came from."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path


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
