"""The first trial on simulated rigs: tables that move too far, miswired sensors, and sound rigs that must pass.

Usage: first_trial.py [far] [miswired] [sound]
"""

import os
import sys
import tempfile
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.guarding import rigs
from support.overtravel import attempt, first_trial, too_far

RATIOS = (1.5, 2, 3, 4, 6, 8, 12, 16)


def far():
    """The jumpers move after the wiring check has passed."""
    results = []
    for (name, rig), switches, ratio in product(rigs().items(), (True, False), RATIOS):
        changes = {"table": {"switches": switches}, "simulated": {"seed": len(results)}}
        result = attempt(too_far(rig.updated(changes), ratio).with_wiring_passed("simulated"))
        results.append((result.travel_mm / rig.table.stroke_mm, result.peak_g, rig.table.acceleration_g))
        if "jumper" not in result.said or results[-1][0] > 1 or result.peak_g > rig.table.acceleration_g:
            print(f"  {name}, {ratio} times, switches {switches}: {result[1:]} {result.said[:80]}")
    strokes, peaks_g, _ = np.array(results).T
    print(f"{len(results)} tables that move too far: at most {strokes.max():.0%} of the stroke, {peaks_g.max():.2f} g")


def miswired():
    caught, tried = Counter(), Counter()
    for name, rig in rigs().items():
        wired = [channel.model_dump(exclude_none=True) for channel in rig.channels]
        cases = [("turned round", {i: {"axis": "-x"}}) for i in range(len(wired))]
        cases += [("turned sideways", {i: {"axis": "y"}}) for i, own in enumerate(wired) if own["part"] != "analog"]
        for low, high in combinations(range(len(wired)), 2):
            kind = "the table swapped with a floor" if wired[low]["level"] == "table" else "two floors swapped"
            cases.append((kind, {low: {"level": wired[high]["level"]}, high: {"level": wired[low]["level"]}}))
        for kind, changes in cases:
            channels = [own | changes.get(i, {}) for i, own in enumerate(wired)]
            said = first_trial(rig.updated({"simulated": {"channels": channels, "seed": tried.total()}}))
            tried[kind] += 1
            caught[kind] += bool(said)
            if not said or "jumper" in said:
                print(f"  {name}, {changes}: {said[:60] or 'not noticed'}")
    for kind, count in tried.items():
        print(f"{kind}: {caught[kind]} of {count} stopped")


def sound(count=1200):
    """Random buildings with a first mode of 0.5 to 15 Hz and up to 10 kg, on belts down to 4 N/mm."""
    rng, stopped, bases = np.random.default_rng(0), 0, list(rigs().items())
    for seed in range(count):
        name, rig = bases[seed % len(bases)]
        floors = rig.building.floors
        mass_kg = np.exp(rng.uniform(np.log(0.2), np.log(10))) / floors * rng.uniform(0.7, 1.3, floors)
        mode_hz = np.exp(rng.uniform(np.log(0.5), np.log(15)))
        stiffness = mass_kg.mean() * (np.pi * mode_hz / np.sin(np.pi / (4 * floors + 2))) ** 2
        built = {
            "mass_kg": mass_kg.tolist(),
            "stiffness_n_per_m": (stiffness * rng.uniform(0.6, 1.4, floors)).tolist(),
            "damping_ratio": float(np.exp(rng.uniform(np.log(0.003), np.log(0.15)))),
            "drive_stiffness_n_per_m": float(np.exp(rng.uniform(np.log(4000), np.log(1e5)))),
            "gain_error": 0.03,
            "seed": seed,
        }
        table = {"steps_per_mm": float(rng.choice([10, 40, 80, 80, 100, 400]))}
        if said := first_trial(rig.updated({"simulated": built, "table": table})):
            stopped += 1
            print(f"  {seed} {name}, {mode_hz:.2f} Hz, {mass_kg.sum():.1f} kg, {table}: {said[:110]}")
    print(f"{stopped} of {count} sound rigs were stopped")


if __name__ == "__main__":
    parts = {"far": far, "miswired": miswired, "sound": sound}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in sys.argv[1:] or parts:
            parts[part]()
