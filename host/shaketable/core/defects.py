"""What users are told of an error that shaketable did not raise on purpose."""

import ctypes
import logging
import sys

from shaketable.core.errors import InputError, ShakeTableError
from shaketable.core.messages import Message, Term

SUPPORT_FILE = Term("`shaketable support`", "`shaketable support`", "“Save a support file” under Connect")

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class Defect(ShakeTableError):
    """An error in shaketable itself."""


def as_ours(error: BaseException) -> ShakeTableError:
    """Any error as one with a problem and a cure. A defect's traceback goes to the log."""
    if isinstance(error, ShakeTableError):
        return error
    if isinstance(error, getattr(sys.modules.get("shearframe"), "ModelError", ())):  # without loading scipy
        return InputError(str(error))
    if isinstance(error, OSError) and error.filename:
        return InputError(f"{error.strerror}.", "Check the name, and that you may use it.", error.filename)
    _log.error("Defect", exc_info=error)
    cure = Message("Please report it, with the file from ", SUPPORT_FILE, ".")
    return Defect(f"shaketable has a defect ({type(error).__name__}: {error}).", cure)


def alert_without_console(text: str) -> None:
    """Under pythonw nothing that is printed is seen, so log ``text`` and show it in a dialog that needs no Qt."""
    if sys.platform == "win32" and sys.__stderr__ is None:
        from shaketable.core.places import log_folder

        _log.error("Cannot start: %s", text)
        error_icon = 0x10
        ctypes.windll.user32.MessageBoxW(None, f"{text}\n\nThe log is in {log_folder()}.", "shaketable", error_icon)
