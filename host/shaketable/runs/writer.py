"""Writes a run as it happens, so that whatever cuts it short, what came before can be opened."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.core.errors import InputError
from shaketable.core.files import replacing
from shaketable.core.messages import Message
from shaketable.core.names import MANIFEST_FILE, MOTION_FILE, SAMPLES_FILE, check_name
from shaketable.core.places import runs_folder
from shaketable.core.terms import OUT
from shaketable.runs.labels import read_labels
from shaketable.runs.manifest import Manifest, write_manifest

_RESERVE_FILE = ".reserve"  # marks the folder as taken, and holds room for the closing manifest should the disk fill
_RESERVE_BYTES = 32_768
_SYNC_S = 2.0


def claim_folder(out: str | Path | None, label: str = "run", parent: Path | None = None) -> Path:
    """Make the empty folder ``out``, or else one in ``parent`` that is named for the time and ``label``."""
    if out is not None:
        folder = Path(out)
        check_name(folder)
        with _refusing_unwritable(folder):
            if folder.is_file() or (folder.exists() and any(folder.iterdir())):
                raise _taken(folder)
            folder.mkdir(parents=True, exist_ok=True)
        return folder
    parent = parent or runs_folder()
    safe_label = re.sub(r"[^0-9A-Za-z]+", "-", label).strip("-")[:40] or "run"
    stem = f"{datetime.now():%Y-%m-%d_%H%M%S}_{safe_label}"
    folder = parent / stem
    with _refusing_unwritable(folder):
        parent.mkdir(parents=True, exist_ok=True)
        for number in count(2):
            with suppress(FileExistsError):
                folder.mkdir()
                break
            folder = parent / f"{stem}_{number}"
    return folder


@contextmanager
def claimed(out: str | Path | None, label: str = "run", parent: Path | None = None) -> Iterator[Path]:
    """`claim_folder` for one run, held against every other run. If nothing is stored, nothing is left behind."""
    existed = out is not None and os.path.lexists(out)
    folder = claim_folder(out, label, parent)
    reserve = folder / _RESERVE_FILE
    with _refusing_unwritable(folder):
        try:
            reserve.touch(exist_ok=False)  # of two runs that both found the folder empty, only one can do this
        except FileExistsError:
            raise _taken(folder) from None
    try:
        if (folder / MANIFEST_FILE).exists():  # the other run has come and gone since
            raise _taken(folder)
        yield folder
    finally:
        with suppress(OSError):
            reserve.unlink(missing_ok=True)
            if not existed:
                folder.rmdir()


def _taken(folder: Path) -> InputError:
    return InputError("this already exists, and a run never replaces anything.", "Name a new folder.", folder)


@contextmanager
def _refusing_unwritable(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = Message("For ", OUT, ", choose a folder that you may write to and that has room.")
        raise InputError(f"the run cannot be stored here ({error.strerror}).", cure, folder) from None


class RunWriter:
    """Writes one run into a claimed folder. Every method may raise OSError."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self._reserve = folder / _RESERVE_FILE
        self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))
        write_manifest(folder, manifest)
        self._samples = (folder / SAMPLES_FILE).open("xb", buffering=0)
        self._synced = time.monotonic()

    def store_motion(self, arrays: Mapping[str, Any]) -> None:
        if arrays:
            with replacing(self.folder / MOTION_FILE) as scratch:
                np.savez_compressed(scratch, **arrays)

    def store_logs(self, logs: Mapping[str, bytes]) -> None:
        for name, data in logs.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            with replacing(self.folder / name) as scratch:
                scratch.write_bytes(data)

    def append(self, records: NDArray[np.void]) -> None:
        data = records.tobytes()
        while data:
            data = data[self._samples.write(data) :]
        if time.monotonic() - self._synced > _SYNC_S:
            os.fsync(self._samples.fileno())
            self._synced = time.monotonic()

    def finish(self, manifest: Manifest) -> None:
        with self._samples, suppress(OSError):
            os.fsync(self._samples.fileno())
        self._reserve.unlink(missing_ok=True)
        labels = read_labels(self.folder)  # a user may have changed them during the run
        write_manifest(self.folder, manifest.model_copy(update=labels))


def store_run(
    folder: Path, manifest: Manifest, values: NDArray[np.float64], lost: NDArray[np.bool_] | None = None
) -> None:
    """Store a whole run from even samples (samples, channels) in a claimed folder; ``lost`` has the same shape."""
    records = np.zeros(len(values), manifest.record_type)
    records["index"] = np.arange(len(values))
    records["values"] = values
    if lost is not None:
        records["missing"] = lost @ (1 << np.arange(lost.shape[1], dtype=np.uint32))
    try:
        writer = RunWriter(folder, manifest.model_copy(update={"outcome": "interrupted"}))
        writer.append(records)
        writer.finish(manifest.model_copy(update={"samples": len(values)}))
    except OSError as error:
        raise InputError(f"the run cannot be stored ({error.strerror}).", "Make room on the disk.", folder) from None
