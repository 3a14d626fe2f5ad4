"""Rigs, runs and processes that many tests need."""

import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.sim.plant import Plant
from shaketable.workflows.connection import Connection

COMMAND = [sys.executable, "-m", "shaketable"]
needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")


def as_built(rig):
    """The rig with a model that knows how the simulated building really is."""
    built = rig.as_data()["simulated"]
    keys = ("mass_kg", "stiffness_n_per_m", "damping_ratio")
    return rig.updated({"building": {key: built[key] for key in keys if key in built}})


def faulty(*faults, rig=None):
    return load_rig(rig).updated({"simulated": {"faults": list(faults)}})


def shaken(rig=None, motion="quake", out=None, fit=False, **options):
    rig = load_rig(rig)
    with Connection(rig, fast=True) as connection:
        return connection.shake(plan_motion(make_motion(motion, **options), rig, fit=fit), out)


def true_drift(run):
    """What the simulated building really did, with no sensor and no filter."""
    plant, places = Plant(run.rig), []
    for steps in np.diff(run.motion["steps"], prepend=0):
        places.append(plant.displacement_m)
        plant.advance(steps * run.rate_hz / run.rig.table.steps_per_m)
    return np.diff(places, axis=1)


@contextmanager
def served(*arguments):
    """`shaketable sim` as a process, with the port as `.port`."""
    with subprocess.Popen([*COMMAND, "sim", *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            process.port = process.stdout.readline().strip()
            yield process
        finally:
            process.kill()
