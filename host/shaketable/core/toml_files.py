"""The TOML files that users edit: rigs, lessons, assignments, contests and marks."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from shaketable.core.errors import InputError
from shaketable.core.files import writing

# What word processors and web pages make of quotes, spaces and minus signs.
_AS_TYPED = str.maketrans("“”„\xa0\u202f\u3000−", '"""   -')


def parse_toml(text: str, file: str | Path) -> tomlkit.TOMLDocument:
    """The document, with its comments, or an InputError that names the line of ``file`` at fault."""
    if text.startswith("{\\rtf"):
        cure = "Save it as plain text. In TextEdit, choose Make Plain Text from the Format menu first."
        raise InputError("this is rich text, not plain text.", cure, file)
    try:
        return tomlkit.parse(text)
    except (TOMLKitError, RecursionError, ValueError) as error:
        if (typed := text.translate(_AS_TYPED)) != text:
            return parse_toml(typed, file)
        cure = 'Write each line as key = value, with a point for decimals, lists in [ ] and words in straight "quotes".'
        place = f"line {error.line}" if isinstance(error, ParseError) else ""
        if isinstance(error, ParseError) and re.search(
            r'".*\\', "".join(text.split("\n")[error.line - 1 : error.line])
        ):
            cure = "Write the folders of a file's name with /, even on Windows."
        reason = str(error).split(" at line ")[0].rstrip(".")
        raise InputError(f"this is not valid TOML ({reason}).", cure, file, place) from None


def write_toml(data: Mapping[str, Any], path: str | Path, overwrite: bool = False) -> None:
    """Write plain data, or a document with its comments."""
    with writing(path, overwrite) as scratch:
        scratch.write_text(tomlkit.dumps(data), encoding="utf-8")
