"""Excel workbooks and MATLAB files as tab-separated text. A sheet's line numbers are its row numbers."""

import datetime
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.records.tables.table import MAX_COLUMNS

_MAX_ROWS = 1_048_576  # Excel's own limit
_FEWEST_SAMPLES = 16
_SAVE_AGAIN = "In MATLAB, save the vectors with save(name, '-v7'), or write them with writematrix."
# The usual names of single values, and the titles that say the same.
_SETTINGS = {r"dt|ts|delta_?t": "dt", r"fs|sr|sampl\w*(rate|freq\w*)": "fs", r"units?": "Units"}


def xlsx_sheets(data: bytes) -> list[tuple[str, bytes]]:
    """The name and text of each sheet that is visible and has something in it."""
    import openpyxl

    found = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which we do not use
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # some programs state them wrongly
                found += _as_text(f"sheet {sheet.title}", sheet.iter_rows(max_row=_MAX_ROWS, values_only=True))
    except Exception as error:  # openpyxl passes on whatever its XML and zip readers raise
        raise InputError("the workbook is damaged.", "Open it in a spreadsheet program and save it again.") from error
    return found


def xls_sheets(data: bytes) -> list[tuple[str, bytes]]:
    """The same for the format of Excel 97, which is what phyphox exports unless told otherwise."""
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return xlrd.xldate_as_datetime(cell.value, book.datemode) if cell.ctype == xlrd.XL_CELL_DATE else cell.value

    found = []
    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
        for sheet in book.sheets():
            if not sheet.visibility:
                found += _as_text(f"sheet {sheet.name}", ([value(cell) for cell in row] for row in sheet.get_rows()))
    except Exception as error:  # so does xlrd
        problem = "this is an office document that is damaged, has a password, or is not a workbook."
        raise InputError(problem, "Export or save the data again, as CSV or xlsx.") from error
    return found


def matlab_sheets(data: bytes) -> list[tuple[str, bytes]]:
    """The name and text of a table for the variables of each length."""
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
    found = []
    for length, table in tables.items():
        rows = np.column_stack(list(table.values())).tolist()
        found += _as_text(f"variables of {length} samples", [*([title] for title in titles), list(table), *rows])
    return found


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


def _as_text(name: str, rows: Iterable[Sequence[object]]) -> list[tuple[str, bytes]]:
    text = "\n".join("\t".join(map(_text, row[: MAX_COLUMNS + 1])) for row in rows)
    return [(name, text.encode("utf-8", errors="replace"))] if text.strip() else []


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.timedelta):
        value = (datetime.datetime.min + abs(value)).time()
    if isinstance(value, datetime.datetime | datetime.time):
        return value.isoformat(timespec="microseconds")
    if isinstance(value, str):
        # A number pasted as text keeps its decimal comma, beside true numbers that have none.
        text = " ".join(value.replace('"', "").split())
        return text.replace(",", ".") if re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", text) else text
    return str(value).removesuffix(".0")
