"""Pupils' files, from their arrival to a run and a report. We name every file: a request only says what it holds."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Literal

from shaketable.classroom import reading
from shaketable.classroom.limits import Refused, megabytes
from shaketable.classroom.messages import Measured
from shaketable.classroom.reading import FILM, Taps
from shaketable.classroom.room import Pupil, Room
from shaketable.classroom.workers import CappedWorkers
from shaketable.core.defects import as_ours
from shaketable.core.errors import InputError, ShakeTableError
from shaketable.core.messages import spell

Stage = Literal["idle", "waiting", "reading", "marking"]

_MOST_READERS = 3
_NO_ROOM = "The teacher's computer has no room for more files now. Try again when other groups have their results."


@dataclass(eq=False)
class _Desk:
    """One pupil's files that have not yet become a run."""

    folder: Path
    sizes: dict[str, int] = field(default_factory=dict)
    frame: bytes | None = None
    receiving: bool = False
    job: "asyncio.Task[None] | None" = None

    @property
    def working(self) -> bool:
        return self.job is not None and not self.job.done()

    def clear(self) -> None:
        self.sizes.clear()
        self.frame = None
        shutil.rmtree(self.folder, ignore_errors=True)


class Uploads:
    """A desk for each pupil, and the workers that they share.

    Attributes:
        measured: Every run that was made, in order.
    """

    def __init__(self, room: Room, scratch: Path, runs: Path) -> None:
        self.measured: list[Measured] = []
        self._room = room
        self._limits = room.limits
        self._scratch = scratch
        self._runs = runs
        self._desks: dict[Pupil, _Desk] = {}
        self._stored_bytes = 0
        self._reports: dict[Path, asyncio.Task[None]] = {}
        self._readers = CappedWorkers(min(_MOST_READERS, os.cpu_count() or 1), room.limits)
        self._lookers = CappedWorkers(1, room.limits)  # a first frame must not wait behind whole films
        self._loading: asyncio.Task[None] | None = None

    @property
    def reading(self) -> int:
        """How many uploads are being read, or wait for it."""
        return sum(desk.working for desk in self._desks.values())

    def clear(self, pupil: Pupil) -> None:
        """Delete a pupil's files, to begin again."""
        self._free_desk(pupil).clear()
        self._show(pupil, "idle")

    async def receive(self, pupil: Pupil, kind: str, size_bytes: int, chunks: AsyncIterator[bytes]) -> None:
        """Store a film, or the log of one level. Its stated size is checked before any of it is taken."""
        desk = self._free_desk(pupil)
        self._check_room(pupil, kind, size_bytes)
        self._loading = self._loading or asyncio.create_task(self._readers.call(reading.load_libraries))
        path = desk.folder / kind
        desk.sizes[kind] = size_bytes
        desk.receiving = True
        try:
            desk.folder.mkdir(exist_ok=True)
            with path.open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
        except BaseException as error:
            desk.clear()
            if isinstance(error, OSError):
                raise Refused(HTTPStatus.INSUFFICIENT_STORAGE, _NO_ROOM) from None
            raise
        finally:
            desk.receiving = False
        if kind == FILM:
            desk.frame = None
            self._start(pupil, partial(self._look, desk))

    def frame(self, pupil: Pupil) -> bytes:
        """The first frame of the pupil's own film."""
        desk = self._desks.get(pupil)
        if desk is None or desk.frame is None:
            raise Refused(HTTPStatus.NOT_FOUND, "Send a film first.")
        return desk.frame

    def measure(self, pupil: Pupil, group: str, taps: Taps | None) -> None:
        """Begin to measure the film that ``taps`` mark or, with none, the logs."""
        desk = self._free_desk(pupil)
        group = self._room.name(group, "your group's name")
        if ("roof" if taps is None else FILM) not in desk.sizes:
            raise Refused(HTTPStatus.CONFLICT, "Send a film, or the file of the phone on the roof, first.")
        pupil.group = group
        self._start(pupil, partial(self._measure, pupil, desk, taps))

    async def report(self, pupil: Pupil, number: int) -> Path:
        """The report of one of the pupil's own runs, counted from 1, once it is written."""
        if not 1 <= number <= len(pupil.measured):
            raise Refused(HTTPStatus.NOT_FOUND, "You have no such report.")
        run = pupil.measured[number - 1].run
        await asyncio.shield(self._reports[run])
        if not (run / reading.REPORT_FILE).is_file():
            raise Refused(HTTPStatus.NOT_FOUND, "This report is not there. Ask your teacher to export it, under Runs.")
        return run / reading.REPORT_FILE

    def sweep(self) -> None:
        """Delete the files of those who were removed, and stop reading them."""
        for pupil, desk in list(self._desks.items()):
            if pupil.token in self._room.pupils or desk.receiving:
                continue
            if desk.job is None or not desk.job.cancel():
                self._desks.pop(pupil).clear()

    def close(self) -> None:
        """End the workers, and delete every upload."""
        self._readers.close()
        self._lookers.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _free_desk(self, pupil: Pupil) -> _Desk:
        if pupil not in self._desks:
            self._desks[pupil] = _Desk(Path(tempfile.mkdtemp(dir=self._scratch)))
        desk = self._desks[pupil]
        if desk.receiving or desk.working:
            raise Refused(HTTPStatus.CONFLICT, "Your last file is still on its way, or being read. Wait for it.")
        return desk

    def _check_room(self, pupil: Pupil, kind: str, size_bytes: int) -> None:
        limits = self._limits
        most_bytes = limits.film_bytes if kind == FILM else limits.log_bytes
        if size_bytes > most_bytes:
            words = f"That file is over the limit of {megabytes(most_bytes)}. Twenty seconds are enough."
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, words)
        if len(pupil.measured) >= limits.measurements:
            raise Refused(HTTPStatus.CONFLICT, f"You have made {limits.measurements} measurements, which is the limit.")
        waiting_bytes = sum(sum(desk.sizes.values()) for desk in self._desks.values())
        coming_bytes = size_bytes + sum(sum(desk.sizes.values()) for desk in self._desks.values() if desk.receiving)
        over_quota = self._stored_bytes + waiting_bytes + size_bytes > limits.disk_bytes
        if over_quota or shutil.disk_usage(self._scratch).free - coming_bytes < limits.spare_disk_bytes:
            raise Refused(HTTPStatus.INSUFFICIENT_STORAGE, _NO_ROOM)

    def _start(self, pupil: Pupil, work: Callable[[], Awaitable[None]]) -> None:
        desk = self._desks[pupil]

        async def job() -> None:
            problem = ""
            try:
                await work()
            except Exception as error:
                problem = self._in_words(as_ours(error), desk)
                if desk.frame is None:  # a film that can be read stays, to be marked again
                    desk.clear()
            self._show(pupil, "idle" if desk.frame is None else "marking", problem=problem)

        self._show(pupil, "waiting")
        desk.job = asyncio.create_task(job())

    async def _look(self, desk: _Desk) -> None:
        desk.frame = await self._lookers.call(reading.first_frame, desk.folder / FILM)

    async def _measure(self, pupil: Pupil, desk: _Desk, taps: Taps | None) -> None:
        loop = asyncio.get_running_loop()

        def progress(stage: str, fraction: float) -> None:
            loop.call_soon_threadsafe(self._advance, pupil, round(100 * fraction))

        files = {kind: desk.folder / kind for kind in desk.sizes}
        measured = await self._readers.call(reading.measure, files, taps, pupil.group, self._runs, progress=progress)
        desk.clear()
        pupil.measured.append(measured)
        self.measured.append(measured)
        self._reports[measured.run] = asyncio.create_task(self._write_report(measured))

    async def _write_report(self, measured: Measured) -> None:
        with suppress(ShakeTableError):  # the pupil who asks for it is told
            await self._readers.call(reading.report, measured)
        self._stored_bytes += sum(file.stat().st_size for file in measured.run.rglob("*"))

    def _advance(self, pupil: Pupil, percent: int) -> None:
        if pupil.desk["stage"] in ("waiting", "reading"):  # a worker that was ended may have a last word
            self._show(pupil, "reading", percent=percent)

    def _show(self, pupil: Pupil, stage: Stage, percent: int = 0, problem: str = "") -> None:
        shown = {"stage": stage, "percent": percent, "problem": problem}
        if shown != pupil.desk:
            pupil.desk = shown
            self._room.changed()

    def _in_words(self, error: ShakeTableError, desk: _Desk) -> str:
        """For the pupil, who is told none of this computer's paths."""
        if not isinstance(error, InputError):
            return "The teacher's computer could not read that. Try again, or give the file to your teacher."
        file = Path(error.file or "").name
        about = f"The {file}'s file" if file in reading.LOGS else "That could not be measured"
        words = spell(f"{about}: " + error.problem + " " + error.cure, "window").strip()
        return words.replace(f"{desk.folder}{os.sep}", "")
