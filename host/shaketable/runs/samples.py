"""Reading samples.bin, and telling its sound records from damaged ones."""

from bisect import bisect_right
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaketable.core.errors import InputError
from shaketable.runs.manifest import Manifest

LONGEST_GAP = 1_000_000  # samples; an index further ahead is damage


def read_records(path: Path, manifest: Manifest) -> tuple[NDArray[np.void], list[str]]:
    """The sound records, and a warning if any others were left out."""
    try:
        data = path.read_bytes()
    except OSError as error:
        if manifest.samples:
            raise InputError(f"cannot be read ({error.strerror}).", "Copy a run's whole folder.", path) from None
        data = b""
    # A torn last record is what a crash leaves; it is dropped without a word.
    records = np.frombuffer(data, manifest.record_type, len(data) // manifest.record_type.itemsize)
    sound = _sound(records, manifest)
    if sound.all():
        return records, []
    damaged = np.flatnonzero(~sound)
    warning = f"{path.name} is damaged after {damaged[0]} samples: {len(damaged)} are lost, and the others are kept."
    return records[sound], [warning]


def _sound(records: NDArray[np.void], manifest: Manifest) -> NDArray[np.bool_]:
    index = records["index"].astype(np.int64)
    # Each record's index is its row plus the samples lost before it, and that count never falls.
    lost_before = index - np.arange(len(index))
    sound = (lost_before >= 0) & (lost_before <= max(LONGEST_GAP, manifest.samples or 0))
    sound &= ~_touched_by_zeros(records)
    rows = np.flatnonzero(sound)
    if np.any(np.diff(lost_before[rows]) < 0):
        rows = rows[_longest_rising(lost_before[rows].tolist())]
    if len(rows) > 1 and _is_stray(index[rows[-1]], lost_before[rows[-1]] - lost_before[rows[-2]], manifest):
        rows = rows[:-1]
    return np.isin(np.arange(len(index)), rows)


def _touched_by_zeros(records: NDArray[np.void]) -> NDArray[np.bool_]:
    """A zeroed block of the disk may begin and end inside records, which are then spoilt too."""
    is_zero = records.view(np.uint8).reshape(len(records), records.dtype.itemsize) == 0
    zeroed = is_zero.all(axis=1)
    zeroed[:1] &= zeroed[1:2].any()  # the first record of an imported log may truly be all zeros
    touched = zeroed.copy()
    touched[1:] |= zeroed[:-1] & is_zero[1:, 0]
    touched[:-1] |= zeroed[1:] & is_zero[:-1, -1]
    return np.asarray(touched)


def _is_stray(index: int, gap: int, manifest: Manifest) -> bool:
    """No later record vouches for the last one, so a gap before it needs the manifest's word."""
    if manifest.samples is None:
        return gap > manifest.rate_hz
    return gap > 0 and index >= manifest.samples


def _longest_rising(values: list[int]) -> list[int]:
    """The positions of the longest subsequence that never falls, by patience sorting."""
    ends: list[int] = []  # for each length, the position of the lowest value that ends a subsequence so long
    before: list[int] = []
    for position, value in enumerate(values):
        length = bisect_right(ends, value, key=values.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [position]
    chain = [ends[-1]]
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]
