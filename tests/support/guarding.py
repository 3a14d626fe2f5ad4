"""Plays stored runs to a Guard again, with samples lost on the way."""

import numpy as np

from shaketable.bench.safety.guard import Guard
from shaketable.core.errors import RigError
from shaketable.core.names import SAMPLES_FILE

# (the share of samples at which a gap starts, its length)
LOSSES = {"none": (0, 1), "1 %": (0.01, 1), "20 %": (0.2, 1), "bursts of 4": (0.02, 4), "gaps of 0.3 s": (0.002, 60)}


def records_of(run):
    return np.fromfile(run.folder / SAMPLES_FILE, run.manifest.record_type)


def losing(records, share, length, seed=0):
    starts = np.random.default_rng(seed).random(len(records)) < share
    return records[np.convolve(starts, np.ones(length))[: len(records)] == 0]


def with_aborts(manifest, **aborts):
    return manifest.model_copy(update={"rig": manifest.rig.updated({"aborts": aborts})})


def replayed(manifest, records, block=4):
    """The time and the words of the abort, or None."""
    guard = Guard(manifest)
    for start in range(0, len(records), block):
        try:
            guard.watch(records[start : start + block])
        except RigError as abort:
            return records["index"][start : start + block][-1] / manifest.rate_hz, str(abort)
    return None
