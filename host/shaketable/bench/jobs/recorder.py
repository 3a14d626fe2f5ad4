"""Takes a run's samples to the disk and to the main process. Neither can hold up the serial loop."""

import queue
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.process.messages import Began, Block
from shaketable.bench.process.session import Session
from shaketable.bench.safety.symptoms import Abort
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import InputError, RigError, ShakeTableError, Stopped
from shaketable.core.messages import Message
from shaketable.rig import Rig
from shaketable.runs import Manifest, RunWriter
from shaketable.runs.manifest import RecordedMotion

_BATCH_S = 0.2  # when nobody draws them, since each block wakes three threads
_WATCHED_BATCH_S = 0.02  # about a frame; a hybrid loop brings its samples one by one


@dataclass(frozen=True)
class Label:
    """What the user, or the use case, says about a run."""

    title: str = ""
    notes: str = ""
    highpass_hz: float | None = None
    motion: RecordedMotion | None = None
    warnings: tuple[str, ...] = ()


def start_feed(session: Session, rig: Rig, label: Label, noise_seed: int, run: int | None = None) -> Feed:
    """The rig's samples from now on, under a manifest that has the label's words."""
    feed = session.source(rig).start(rig, run)
    said: dict[str, object] = {
        "title": label.title,
        "notes": label.notes,
        "motion": label.motion,
        "noise_seed": None if session.side_channel is None else noise_seed,
    }
    if label.highpass_hz:
        said |= {"highpass_hz": label.highpass_hz, "highpass_from": "user"}
    labelled = Manifest.model_validate(dict(feed.manifest) | said)
    feed.manifest = labelled.model_copy(update={"warnings": (*label.warnings, *feed.manifest.warnings)})
    return feed


class Recorder:
    """Writes a run's folder from a thread of its own. Use ``add`` as records come, and always ``finish``.

    The folder has the manifest's reason and warnings in the window's words. ``manifest`` keeps their terms.
    """

    def __init__(
        self,
        session: Session,
        folder: Path,
        manifest: Manifest,
        expected: int | None = None,
        motion: Mapping[str, Any] | None = None,
    ) -> None:
        self.manifest = manifest
        self.samples = 0
        self._session = session
        self._waiting: list[NDArray[np.void]] = []
        self._handed_on = 0
        self._ends: tuple[Any, ...] = ()  # the first record and the last
        self._writes: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._disk_error: OSError | None = None
        try:
            self._writer = RunWriter(folder, manifest)
            self._writer.store_motion(motion or {})
        except OSError as error:
            raise InputError(
                f"the run cannot be stored ({error.strerror}).", "Make room on the disk.", folder
            ) from None
        self._thread = threading.Thread(target=self._do_writes, daemon=True)
        self._thread.start()
        known = motion or {}
        session.emit(Began(folder, manifest, expected, known.get("force_n"), known.get("ground_m_s2")))

    def add(self, records: NDArray[np.void]) -> None:
        """Keep these records, and pass them on to the main process."""
        if len(records):
            self.samples = int(records["index"][-1]) + 1
            self._ends = (self._ends[0] if self._ends else records[0], records[-1])
            self._waiting.append(records)
            batch_s = _WATCHED_BATCH_S if self._session.watched else _BATCH_S
            if self.samples - self._handed_on >= round(batch_s * self.manifest.rate_hz):
                self._hand_on()

    def store_motion(self, motion: Mapping[str, Any]) -> None:
        """Store a motion that is known only once it has been played."""
        self._writes.put(partial(self._writer.store_motion, motion))

    def store_logs(self, logs: Mapping[str, bytes]) -> None:
        """Store a source's own files."""
        self._writes.put(partial(self._writer.store_logs, logs))

    def warn(self, warning: str) -> None:
        """Add a warning to the manifest."""
        self.manifest = self.manifest.model_copy(update={"warnings": (*self.manifest.warnings, warning)})

    def check_disk(self) -> None:
        """Raise RigError if a write has failed."""
        if self._disk_error is not None:
            raise RigError(
                f"The disk is full or cannot be written ({self._disk_error.strerror}), so the run was stopped.",
                "Make room on the disk. The samples up to then are kept.",
            )

    def finish(self, ending: BaseException | None, samples: int | None, closing: Mapping[str, Any]) -> Manifest:
        """Close the run. ``ending`` is what cut it short; ``samples`` counts any that were lost at its very end.

        An error that is not one of ours is raised again once the folder is closed.
        """
        self._hand_on()
        self._writes.put(None)
        self._thread.join()
        outcome = "completed"
        reason = ""
        try:
            if ending is not None:
                raise ending
            self.check_disk()
        except Stopped:
            outcome = self._session.stop.outcome if self._session.stop else "stopped"
        except Exception as error:
            outcome = "fault"
            reason = _reason(error)
        count = None if self._disk_error else samples or self.samples
        changes = {**closing, "outcome": outcome, "reason": reason, "samples": count}
        if isinstance(ending, Abort):
            changes["cause"] = ending.cause
        if self.manifest.stamped and self._ends and self._ends[0] != self._ends[1]:
            first, last = self._ends  # the mean rate of what was kept, so that an even grid spans just that time
            changes["rate_hz"] = float((last["index"] - first["index"]) / (last["time_s"] - first["time_s"]))
        changes["warnings"] = (*self.manifest.warnings, *closing.get("warnings", ()))
        self.manifest = self.manifest.model_copy(update=changes)
        try:
            self._writer.finish(self.manifest)
        except OSError as error:
            reason = reason or f"The disk is full or cannot be written ({error.strerror})."
            self.manifest = self.manifest.model_copy(update={"outcome": "fault", "reason": reason})
        if ending is not None and not isinstance(ending, ShakeTableError):
            raise ending
        return self.manifest

    def _hand_on(self) -> None:
        if self._waiting:
            records = np.concatenate(self._waiting, dtype=self._waiting[0].dtype)
            self._waiting = []
            self._handed_on = self.samples
            self._writes.put(partial(self._writer.append, records))
            self._session.emit(Block(records, time.monotonic()))

    def _do_writes(self) -> None:
        while (write := self._writes.get()) is not None:
            try:
                if self._disk_error is None:
                    write()
            except OSError as error:
                self._disk_error = error


def _reason(error: Exception) -> str:
    """What went wrong and what to do, on one line."""
    if not isinstance(error, ShakeTableError):
        return str(error).replace("\n", " ")
    return Message(*(part.replace("\n", " ") if isinstance(part, str) else part for part in error.message.parts))
