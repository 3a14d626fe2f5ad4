"""Turns pydantic's findings into one message with the file, the line and the cure."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from shaketable.core.errors import InputError
from shaketable.core.formats import with_terms
from shaketable.core.messages import Message, Parameter, Term, joined
from shaketable.core.text import read_text
from shaketable.rig.labels import fields_of, key_label, models_in, section_term, with_key_terms

Schema = TypeVar("Schema", bound=BaseModel)

_WORDS = {
    "float_parsing": "must be a number, with a point for decimals and no unit",
    "float_type": "must be a number",
    "int_parsing": "must be a whole number",
    "int_from_float": "must be a whole number",
    "tuple_type": "must be a list in square brackets, such as [1.0, 2.0]",
    "finite_number": "must be a finite number",
    "model_type": "must be a section in square brackets, with its own keys",
}


def validated(
    model: type[Schema], data: Any, file: str | Path | None = None, text: str = "", *, section: str = ""
) -> Schema:
    """Validate ``data``, which was read from the TOML ``text`` of ``file`` if those are given.

    ``section`` is the dotted name of the section that ``model`` describes, if it is not a whole file.
    """
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _explain(model, error, file, text, section) from None


def _explain(
    model: type[BaseModel], error: ValidationError, file: str | Path | None, text: str, section: str
) -> InputError:
    """With a file, keys are named as they must be typed there. With none, the window gives their labels."""
    finding = min(error.errors(), key=_rank)
    path, holder = _known_path(model, finding)
    problem = _problem(finding, path)
    cure = _cure(finding, path, holder, model)
    named = re.match(r"([a-z_.0-9]+): ", problem)
    if finding["type"] == "value_error" and named:  # a check across keys names the one to look at
        path = [*path, *named[1].split(".")]
        problem = problem[named.end() :]
    problem = problem.rstrip(".") + "."

    name = "".join(f" (entry {part + 1})" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    keys = [section, *_keys_of(path)]
    shown = name
    if file is None:
        shown = f"“{key_label('.'.join(keys))}”"
        problem = with_key_terms(problem, {key for key, _ in _homes(model)}, keys)
    place: list[str | Term] = []
    if line := _line_of(path, text, problem):
        place.append(f"line {line}")
    if name:
        place.append(Parameter(name, name, shown))
    return InputError(problem, cure, file, joined(", ", place))


def _keys_of(path: Sequence[str | int]) -> list[str]:
    return [part for part in path if isinstance(part, str)]


def _problem(finding: ErrorDetails, path: Sequence[str | int]) -> str:
    if finding["type"] == "extra_forbidden":
        return "this key is not known"
    if finding["type"] == "missing":
        return "this is missing"
    if finding["type"] == "value_error":
        return str(finding["ctx"]["error"])
    words = _WORDS.get(finding["type"], finding["msg"].replace("Input should", "must"))
    return f"{words}, but it is {repr(finding['input'])[:60]}"


def _cure(finding: ErrorDetails, path: Sequence[str | int], holder: type[BaseModel], root: type[BaseModel]) -> str:
    keys = _keys_of(path)
    if finding["type"] == "extra_forbidden":
        return _suggestion(keys[-1], holder, root)
    if finding["type"] != "missing":
        return "Correct that value and try again."
    if len(keys) > 1:
        return Message("Add it under ", section_term(keys[-2]), ".")
    return "Add it."


def _rank(finding: ErrorDetails) -> tuple[bool, bool]:
    # A mistyped key also leaves one missing, and a union also fails in the branch that was never meant.
    return finding["type"] != "extra_forbidden", finding["type"].endswith("_type")


def _known_path(model: type[BaseModel], finding: ErrorDetails) -> tuple[list[str | int], type[BaseModel]]:
    """The location without pydantic's labels for union branches, and the section that holds it."""
    path: list[str | int] = []
    for part in finding["loc"]:
        if isinstance(part, int):
            path.append(part)
        elif part in model.model_fields:
            path.append(part)
            model = next(models_in(model.model_fields[part].annotation), model)
        elif finding["type"] == "extra_forbidden" and part == finding["loc"][-1]:
            path.append(part)
    return path, model


def _homes(model: type[BaseModel]) -> Iterator[tuple[str, str]]:
    for key, _ in fields_of(model):
        section, _dot, name = key.rpartition(".")
        yield name, section


def _suggestion(key: str, section: type[BaseModel], root: type[BaseModel]) -> str:
    names = list(section.model_fields)
    near = [name for name in names if name.startswith(key.lower())] or difflib.get_close_matches(key.lower(), names, 1)
    home = next((prefix for name, prefix in _homes(root) if name == key), None)
    if home:
        return Message("Move it under ", section_term(home), ".")
    if home is not None:
        return "Move it to the top of the file, above every section."
    return f'Did you mean "{near[0]}"?' if near else f"The keys here are: {', '.join(names)}."


def _line_of(path: Sequence[str | int], text: str, problem: str) -> int | None:
    """The line of the deepest key of ``path`` that the text has."""
    wanted = _keys_of(path)
    wanted += re.findall(r"\b[a-z]+(?:_[a-z0-9]+)+\b", problem)[:1]
    entry = next((part for part in path if isinstance(part, int)), 0)
    section: list[str] = []
    seen: dict[str, int] = {}
    best: tuple[int, int | None] = (0, None)
    for number, line in enumerate(text.splitlines(), 1):
        if header := re.match(r"\s*(\[+)\s*([\w.\-]+)\s*\]", line):
            here = section = header[2].split(".")
            if header[1] == "[[":
                seen[header[2]] = seen.get(header[2], -1) + 1
        elif key := re.match(r"\s*([\w.\-]+)\s*=", line):
            here = section + key[1].split(".")
        else:
            continue
        if here == wanted[: len(here)] and len(here) > best[0] and seen.get(".".join(section), entry) == entry:
            best = (len(here), number)
    return best[1]


def refuse_newer(data: Mapping[str, Any], supported: int, file: str | Path) -> None:
    """Raise InputError if a file's ``format`` is above the ``supported`` one."""
    version = data.get("format")
    if isinstance(version, int) and version > supported:
        raise InputError(
            f"this was saved by a newer shaketable, in format {version}; this one reads up to format {supported}.",
            "Update shaketable to open it. Nothing in it has been changed.",
            file,
        )


def read_stored(schema: type[Schema], path: Path, supported: int) -> Schema:
    """Read a JSON file that shaketable wrote, in a format up to ``supported``."""
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        cure = "Undo any edit, or restore it from a copy."
        raise InputError(f"this is damaged ({error.msg}).", cure, path, f"line {error.lineno}") from None
    if isinstance(data, dict):
        refuse_newer(data, supported, path)
        data = with_terms(data)
    return validated(schema, data, path)
