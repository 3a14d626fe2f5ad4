"""Text for users that names parameters and actions as data, so that each front end can spell them its own way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

# Reports, and text that is stored with a run, are spelled as in the window: with no flags and no TOML.
FrontEnd = Literal["python", "terminal", "window"]


@dataclass(frozen=True)
class Term:
    """Something that a message refers to, such as a command, with its spelling in each front end."""

    python: str
    terminal: str
    window: str


class Parameter(Term):
    """A value that the user gives. Its ``python`` spelling is the keyword argument or the rig file's key."""


def option(keyword: str, flag: str, label: str) -> Parameter:
    """A parameter that is a keyword in Python, a flag in a terminal and a labelled field in the window."""
    return Parameter(keyword, flag, f"“{label}”")


def rig_key(section: str, key: str, label: str) -> Parameter:
    """A key of the rig file, which the window knows by its label."""
    in_file = f"{key} under [{section}]" if section else key
    return Parameter(in_file, in_file, f"“{label}”")


class Message(str):
    """Pieces of text and terms, in order: ``Message("Give a lower ", PGA, ".")``.

    As a string it has the Python spelling. ``+`` and `joined` keep the terms; an f-string loses them.
    The pieces of text are never parsed, so a user's own words pass through unchanged.
    """

    parts: tuple[str | Term, ...]

    def __new__(cls, *pieces: str | Term) -> "Message":
        parts: list[str | Term] = []
        for piece in pieces:
            parts.extend(piece.parts if isinstance(piece, Message) else [piece])
        message = super().__new__(cls, _spell_parts(parts, "python"))
        message.parts = tuple(parts)
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, self.parts


def joined(separator: str, pieces: Iterable[str | Term]) -> Message:
    """Like ``separator.join``, but it keeps the terms."""
    parts: list[str | Term] = []
    for piece in pieces:
        if parts:
            parts.append(separator)
        parts.append(piece)
    return Message(*parts)


def spell(text: str | Term, front_end: FrontEnd) -> str:
    """``text`` as a plain string, with its terms as ``front_end`` names them."""
    return _spell_parts(Message(text).parts, front_end)


def _spell_parts(parts: Iterable[str | Term], front_end: FrontEnd) -> str:
    return "".join(getattr(part, front_end) if isinstance(part, Term) else part for part in parts)
