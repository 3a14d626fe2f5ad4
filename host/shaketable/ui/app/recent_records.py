"""The records that were opened in the window, kept from one day to the next."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from shaketable.ui.app.settings import Settings

_KEY = "recent_records_1"
_MOST = 8
_READING_OPTIONS = ("channel", "columns", "dt_s", "unit")


class RecentRecord(BaseModel):
    """A record's file, its event and station, and the options that it takes to read it."""

    path: Path
    name: str
    options: dict[str, int | float | str] = {}


_LIST = TypeAdapter(list[RecentRecord])


def recent_records(settings: Settings) -> list[RecentRecord]:
    """The newest first. One whose file has gone is kept, since its drive may come back."""
    try:
        return _LIST.validate_json(settings.get(_KEY))
    except ValidationError:
        return []


def remember_record(settings: Settings, path: Path, name: str, options: dict[str, int | float | str]) -> None:
    """Put a record at the head of the list."""
    reading = {key: value for key, value in options.items() if key in _READING_OPTIONS}
    record = RecentRecord(path=path.absolute(), name=name, options=reading)
    known = recent_records(settings)
    if known[:1] != [record]:
        others = [other for other in known if other.path != record.path]
        settings.set(_KEY, _LIST.dump_json([record, *others][:_MOST]).decode())
