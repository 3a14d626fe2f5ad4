"""The log on disk of what the link and the bench do, which a user can send with a question."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from shaketable.core.places import log_folder

FILE_BYTES = 1_000_000
KEPT_FILES = 20


class _LogFile(RotatingFileHandler):
    """One for each start of the program, since Windows cannot rotate a file that another process has open."""

    def __init__(self) -> None:
        path = log_folder() / f"{datetime.now():%Y-%m-%d_%H%M%S}_{os.getpid()}.log"
        super().__init__(path, "a", FILE_BYTES, backupCount=2, encoding="utf-8", delay=True, errors="replace")
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        self._begun = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self._begun:  # a command that logs nothing leaves no file, and pushes none out
            self._begun = True
            with suppress(OSError):
                log_folder().mkdir(parents=True, exist_ok=True)
                for old in log_files()[:-KEPT_FILES]:
                    old.unlink()
        super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written must not disturb a run."""


def log_files() -> list[Path]:
    """The files of the log, oldest first."""
    return sorted(log_folder().glob("*.log*"), key=lambda path: (path.stat().st_mtime_ns, path.name))


@contextmanager
def logging_to_disk() -> Iterator[None]:
    """For the command line and the window. A library leaves logging to the program that uses it."""
    logger = logging.getLogger("shaketable")
    level = logger.level
    handler = _LogFile()
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        handler.close()
