"""Rigs that differ from their description, and the truth about them."""

import numpy as np

from shaketable.rig import load_rig
from shaketable.sim.as_built import built_sensors
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor import Doctor

ISOLATED = {"building": {"isolator": {"mass_kg": 0.3, "period_s": 1.0, "damping_ratio": 0.1}}}
DAMPED = {"building": {"damper": {"mass_ratio": 0.05}}}
_KINDS = [
    {"level": "table", "part": "adxl345", "address": 0x1D, "axis": "-y"},
    {"level": "floor1", "part": "analog", "pin": 2, "axis": "-x"},
    {"level": "floor2", "address": 0x69},
    {"level": "floor3", "mux_channel": 7, "axis": "z"},
]
EVERY_KIND = {"simulated": {"channels": _KINDS, "gain_error": 0.03}}


def scrambled(rig, seed, **simulated):
    """The rig with its sensors plugged in and turned at random, and gains as out of the bag."""
    rng = np.random.default_rng(seed)
    places = rng.permutation(len(rig.channels))
    channels = [
        {"level": own.level, "mux_channel": int(place), "axis": str(rng.choice(["x", "-x", "y", "-y", "z", "-z"]))}
        for own, place in zip(rig.channels, places, strict=True)
    ]
    return rig.updated({"simulated": {"channels": channels, "gain_error": 0.03, "seed": seed, **simulated}})


def examined(rig=None, port=None, **options):
    with Connection(load_rig(rig), port, fast=port is None, **options) as connection:
        doctor = Doctor(connection)
        doctor.do_all()
    return doctor


def wiring(channels):
    return {own.level: (own.part, own.mux_channel, own.bus_address, own.axis) for own in channels}


def true_wiring(rig):
    return wiring(sensor.wiring for sensor in built_sensors(rig))


def gain_errors(rig, corrected):
    """What is left of each sensor's gain error, signs included, once the corrected rig reads it."""
    built = {sensor.wiring.level: sensor for sensor in built_sensors(rig)}
    return np.array([own.gain * own.sign * built[own.level].gain[own.axis_index] - 1 for own in corrected.channels])
