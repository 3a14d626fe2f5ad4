"""The errors that users see. Each says what is wrong, where, and what to do."""

from pathlib import Path

from shaketable.core.messages import Message, Parameter, Term, joined, spell


class ShakeTableError(Exception):
    """Base of every error that shaketable raises on purpose.

    Attributes:
        problem: What is wrong.
        cure: What to do about it, or "".
        file: The file at fault, or None.
        place: The line, key or parameter at fault, or "".
        parameter: The first parameter that ``place`` or ``problem`` names, or None.
        message: All of it as one text, which each front end spells its own way.
    """

    exit_status = 1

    def __init__(self, problem: str, cure: str = "", file: str | Path | None = None, place: str | Term = "") -> None:
        super().__init__(problem, cure, file, place)  # all four, so that it crosses the bench's pipe whole
        self.problem = problem
        self.cure = cure
        self.file = file
        self.place: str = Message(place)

    @property
    def parameter(self) -> Parameter | None:
        """The first parameter that ``place`` or ``problem`` names, or None."""
        parts = Message(self.place, self.problem).parts
        return next((part for part in parts if isinstance(part, Parameter)), None)

    @property
    def message(self) -> Message:
        """Where, what is wrong and what to do, as one text."""
        where = joined(", ", filter(None, (str(self.file or ""), self.place)))
        text = joined(": ", filter(None, (where, self.problem)))
        return joined("\n", filter(None, (text, self.cure)))

    def __str__(self) -> str:
        return spell(self.message, "python")


class InputError(ShakeTableError, ValueError):
    """A file, option or motion cannot be used. Nothing has moved."""

    exit_status = 2


class RigError(ShakeTableError):
    """The rig or its link failed."""

    exit_status = 3


class Stopped(ShakeTableError):
    """The user stopped or cancelled the work, or it was interrupted."""

    exit_status = 130


def wrong_kind(given: object, wanted: str, cure: str) -> InputError:
    """For an argument of a type that a function does not take. ``wanted`` is such as "a run"."""
    return InputError(f"This needs {wanted}, and was given an object of type {type(given).__name__}.", cure)
