"""Where runs and logs go when the user names no folder."""

import os
import sys
from pathlib import Path

import platformdirs

_UNINSTALLER = "Uninstall shaketable.exe"  # the Windows installer puts it beside its Python


def documents_folder() -> Path:
    """Our folder under the user's Documents."""
    return platformdirs.user_documents_path() / "shaketable"


def runs_folder() -> Path:
    """``runs`` in the current folder, or the folder under Documents if the Windows installer put us here."""
    return documents_folder() if Path(sys.prefix, _UNINSTALLER).exists() else Path("runs")


def writable_runs_folder() -> Path:
    """`runs_folder` if runs can be stored there, for the window, whose user did not choose the current folder."""
    usual = runs_folder().absolute()
    if _can_write(usual):
        return usual
    earlier = Path.home() / "shaketable-runs"  # the first release fell back to it, so runs may be there
    return earlier if earlier.is_dir() else documents_folder()


def log_folder() -> Path:
    """Where the system keeps this user's logs."""
    return platformdirs.user_log_path("shaketable", appauthor=False)


def _can_write(folder: Path) -> bool:
    """Found by trying. On Windows os.access always says yes, and tempfile, which believes it, tries for ever."""
    nearest = next((each for each in (folder, *folder.parents) if os.path.exists(each)), folder)  # noqa: PTH110
    probe = nearest / f".shaketable-{os.getpid()}"
    try:
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True
