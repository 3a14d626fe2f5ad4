"""Excel workbooks. Each sheet becomes tab-separated text whose line numbers are its row numbers."""

import datetime
import io
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from shaketable.core.errors import InputError
from shaketable.records.tables.table import MAX_COLUMNS

_MAX_ROWS = 1_048_576  # Excel's own limit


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
                found += _as_text(sheet.title, sheet.iter_rows(max_row=_MAX_ROWS, values_only=True))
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
                found += _as_text(sheet.name, ([value(cell) for cell in row] for row in sheet.get_rows()))
    except Exception as error:  # so does xlrd
        problem = "this is an office document that is damaged, has a password, or is not a workbook."
        raise InputError(problem, "Export or save the data again, as CSV or xlsx.") from error
    return found


def _as_text(name: str, rows: Iterable[Sequence[object]]) -> list[tuple[str, bytes]]:
    text = "\n".join("\t".join(map(_text, row[: MAX_COLUMNS + 1])) for row in rows)
    return [(f"sheet {name}", text.encode("utf-8", errors="replace"))] if text.strip() else []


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
