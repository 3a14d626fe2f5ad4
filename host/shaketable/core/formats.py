"""The JSON and the arrays that we store, and CSV files of numbers."""

import csv
import math
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter, ValidationError, WrapValidator
from pydantic_core import to_json

from shaketable.core.messages import Message, Term, spell
from shaketable.core.text import storable

_TERMS = "terms"  # the key under which a file keeps the pieces of its messages
_PIECES = TypeAdapter(list[list[str | Term]])


def _keep_message(value: Any, validate: Callable[[Any], str]) -> str:
    return value if isinstance(value, Message) else validate(value)


# A field that may hold a `Message`. Pydantic would make a plain string of it.
Words = Annotated[str, WrapValidator(_keep_message)]


def created_now() -> str:
    """The local time in ISO 8601, as a stored ``created`` has it."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


def write_json(path: Path, model: BaseModel, indent: int | None = None, exclude: Any = None) -> None:
    """Write ``model`` without its empty values, whatever its texts hold. ``exclude`` is pydantic's.

    A message is spelled as in the window, and its terms are kept beside it for `with_terms`.
    """
    messages = []

    def stored(text: str) -> str:
        if isinstance(text, Message) and any(isinstance(part, Term) for part in text.parts):
            messages.append([storable(part) if isinstance(part, str) else asdict(part) for part in text.parts])
        return storable(spell(text, "window"))

    data = _with_texts(model.model_dump(exclude=exclude, exclude_none=True), stored)
    if messages:
        data[_TERMS] = messages
    path.write_bytes(to_json(data, indent=indent, inf_nan_mode="null") + b"\n")


def with_terms(data: dict[str, Any]) -> Any:
    """What `write_json` wrote, with its messages as they were, so that each front end can spell them."""
    rest = {key: value for key, value in data.items() if key != _TERMS}
    try:
        messages = [Message(*pieces) for pieces in _PIECES.validate_python(data.get(_TERMS, []))]
    except ValidationError:  # the texts are whole without them
        messages = []
    as_stored = {spell(message, "window"): message for message in messages}
    return _with_texts(rest, lambda text: as_stored.get(text, text)) if messages else rest


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def read_arrays(source: Path | BinaryIO) -> dict[str, NDArray[Any]]:
    """All of an .npz file. Raises OSError if it cannot be read, and ValueError if it is damaged or of another kind."""
    try:
        with np.lib.npyio.NpzFile(source, allow_pickle=False) as stored:  # type: ignore[arg-type]
            if stored.zip and (name := stored.zip.testzip()):  # numpy may stop short of the checksum
                raise zipfile.BadZipFile(name)
            return dict(stored)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # the last for an unknown packing
        raise ValueError(f"a damaged .npz file ({error})") from error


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
