"""Plays stored runs to a Guard again, with samples lost on the way."""

import numpy as np

from shaketable.bench.safety.guard import Guard
from shaketable.core.errors import RigError
from shaketable.core.names import SAMPLES_FILE
from shaketable.rig import TABLE, load_rig, shipped_rigs
from support.miswired import DAMPED, ISOLATED
from support.rigs import as_built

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


def rigs():
    """The shipped rigs and awkward variants of them, by name, for the sweeps."""
    found = {name: as_built(load_rig(name)) for name in shipped_rigs()}
    found = {name: rig for name, rig in found.items() if rig.sensors.kind == "firmware" and rig.building.floors < 10}
    classroom = found["classroom-3"]
    floors = [channel.model_dump() for channel in classroom.channels if channel.level != TABLE]
    analog = [{"level": level, "part": "analog", "pin": pin} for level, pin in ((TABLE, 1), ("floor3", 2))]
    adxl = [channel.model_dump() | {"part": "adxl345"} for channel in classroom.channels]
    return found | {
        "not described": load_rig("tower"),
        "with an isolator": classroom.updated(ISOLATED),
        "with a damper": classroom.updated(DAMPED),
        "no table sensor": classroom.updated({"sensors": {"channels": floors}}),
        "analog sensors": classroom.updated({"sensors": {"channels": analog}}),
        "ADXL345": classroom.updated({"sensors": {"channels": adxl}}),
        "no noise": classroom.updated({"simulated": {"noise": 0}}),
        "gains 3 % off": classroom.updated({"simulated": {"gain_error": 0.03}}),
        "a softer belt": found["soft-belt"].updated({"simulated": {"drive_stiffness_n_per_m": 6000}}),
    }
