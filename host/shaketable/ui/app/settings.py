"""What the window remembers from one day to the next."""

from pathlib import Path

from PySide6.QtCore import QSettings

from shaketable.core.places import writable_runs_folder


class Settings:
    """Text by key, kept in the user's own settings folder unless a file is given."""

    def __init__(self, file: Path | None = None) -> None:
        ini = QSettings.Format.IniFormat
        if file is None:
            self._store = QSettings(ini, QSettings.Scope.UserScope, "shaketable", "window")
        else:
            self._store = QSettings(str(file), ini)

    def get(self, key: str) -> str:
        """The text stored under a key, or ""."""
        value = self._store.value(key, "")
        return value if isinstance(value, str) else ""

    def set(self, key: str, value: object) -> None:
        """Store a value as text. One that is false is stored as ""."""
        self._store.setValue(key, str(value or ""))
        self._store.sync()

    @property
    def runs_folder(self) -> Path:
        """The one last chosen, or else where the command line keeps runs, if that may be written to."""
        if (chosen := self.get("runs_folder")) and Path(chosen).is_dir():
            return Path(chosen)
        return writable_runs_folder()
