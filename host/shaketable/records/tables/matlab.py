"""MATLAB files. The variables of each length become the columns of one table, as tab-separated text."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.records.tables.table import MAX_COLUMNS

_FEWEST_SAMPLES = 16
_SAVE_AGAIN = "In MATLAB, save the vectors with save(name, '-v7'), or write them with writematrix."
# The usual names of single values, and the titles that say the same.
_SETTINGS = {r"dt|ts|delta_?t": "dt", r"fs|sr|sampl\w*(rate|freq\w*)": "fs", r"units?": "Units"}


def sheets(data: bytes) -> list[tuple[str, bytes]]:
    """The name and text of each table."""
    from scipy.io import loadmat

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            variables = loadmat(io.BytesIO(data), simplify_cells=True)
    except NotImplementedError as error:
        raise InputError("this is a MATLAB 7.3 file, which is not read.", _SAVE_AGAIN) from error
    except Exception as error:  # scipy passes on whatever its readers raise
        raise InputError("the MATLAB file is damaged.", _SAVE_AGAIN) from error
    titles: list[str] = []
    tables: dict[int, dict[str, np.ndarray]] = {}
    for name, value in _flattened("", variables):
        if value.size == 1:
            last = name.rpartition(".")[2]
            titles += [f"{title} = {value.item()}" for key, title in _SETTINGS.items() if re.fullmatch(key, last, re.I)]
        elif value.dtype.kind in "iuf" and value.ndim <= 2 and max(value.shape) >= _FEWEST_SAMPLES:
            vectors = np.atleast_2d(value)
            if len(vectors) > vectors.shape[1]:
                vectors = vectors.T
            for vector in vectors[: MAX_COLUMNS + 1]:
                table = tables.setdefault(len(vector), {})
                # One matrix may hold times and several quantities, so its name says nothing of a column.
                table[name if len(vectors) == 1 else f"column {len(table) + 1}"] = vector
    if not tables:
        raise InputError("it holds no vectors or matrices of numbers. Tables and timeseries are not read.", _SAVE_AGAIN)
    return [(f"variables of {length} samples", _as_text(titles, table)) for length, table in tables.items()]


def _flattened(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Every array, with those inside structures and cells."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            if not key.startswith("__"):
                yield from _flattened(f"{name}.{key}".lstrip("."), inner)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1):
        for place, inner in enumerate(value, 1):
            yield from _flattened(f"{name} {place}", inner)
    elif np.size(value):
        yield name, np.asarray(value)


def _as_text(titles: list[str], columns: dict[str, np.ndarray]) -> bytes:
    text = io.StringIO()
    header = "\n".join([*titles, "\t".join(columns)])
    np.savetxt(text, np.column_stack(list(columns.values())), "%.15g", "\t", header=header, comments="")
    return text.getvalue().encode()
