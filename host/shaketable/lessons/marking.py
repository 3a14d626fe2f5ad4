"""The answers to a handout's tasks, from its samples and the lesson that the teacher has."""

import hashlib
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from shaketable.core.errors import InputError
from shaketable.lessons.description import Lesson
from shaketable.lessons.evidence import answers_from
from shaketable.lessons.store import load_lesson, remembered_folder, shipped_lessons
from shaketable.lessons.tasks import Key


class Marker:
    """Knows the shipped lessons, those that were set or done on this computer, and those in ``folder``."""

    def __init__(self, folder: Path) -> None:
        self._lessons: dict[str, Lesson] = {}
        self._keys: dict[bytes, Key] = {}  # copies of a handout are measured once
        files = [*remembered_folder().glob("*.toml"), *folder.rglob("*.toml"), *folder.rglob("*.toml.txt")]
        origins: list[str | Path] = [*files, *shipped_lessons()]
        for origin in origins:
            with suppress(InputError):  # such as a rig file
                lesson = load_lesson(origin)
                self._lessons[lesson.marking_code] = lesson

    def key(self, marking_code: str, evidence: Mapping[str, Any]) -> Key:
        """Raises InputError if the lesson is not at hand, or the samples cannot be measured."""
        if (lesson := self._lessons.get(marking_code)) is None:
            cure = "Put the lesson's file, as the class had it, in the folder with the handouts, and collect again."
            raise InputError("It is not marked, as this computer does not have its lesson.", cure)
        digest = hashlib.sha256(json.dumps([marking_code, evidence]).encode()).digest()
        if digest not in self._keys:
            try:
                answers = answers_from(lesson, evidence)
            except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
                cure = "Ask for the .html file as the lesson wrote it."
                raise InputError("It is not marked, as its samples are damaged.", cure) from None
            self._keys[digest] = {
                task.answer: (answers[task.answer] if math.isfinite(answers[task.answer]) else None, task.within)
                for task in lesson.tasks
            }
        return self._keys[digest]
