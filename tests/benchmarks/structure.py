"""What is measured of towers that nobody has described, and of buildings whose description is far off.

PYTHONPATH=tests python tests/benchmarks/structure.py [TOWERS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import shaketable
from support.rigs import shaken, true_drift
from support.towers import SHAKINGS, tower_log

TOLERANCES = {"frequency": 0.02, "damping": 0.25, "sway": 0.10, "drift trace": 0.10}


def errors(kind, seed, folder):
    random = np.random.default_rng([seed, len(kind)])
    frequency_hz = 2 * 5.5 ** random.uniform()
    damping_ratio = 0.005 * 16 ** random.uniform()
    storeys = random.choice([1, 1, 3, 6])
    log = tower_log(kind, frequency_hz, damping_ratio, seed, storeys, rate_hz=random.choice([100, 200]))
    run = shaketable.import_logs(log.write(folder / "log.csv"), "tower", out=folder / f"{kind}-{seed}").run
    comparison = shaketable.compare(run)
    found = comparison.structure
    measured = [found.frequency_hz, found.damping_ratio, found.sway_peak_m, comparison.drifts[0].measured_peak_m]
    return np.abs(np.divide(measured, [frequency_hz, damping_ratio, log.sway_peak_m, log.sway_peak_m]) - 1)


def misdescribed(storeys, built_hz, factor, folder):
    """The worst storey's error in peak drift, under the default quake at a strength that trips no abort."""

    def stiffness(frequency_hz):
        return [0.3 * (np.pi * frequency_hz / np.sin(np.pi / (4 * storeys + 2))) ** 2] * storeys

    building = {"mass_kg": [0.3] * storeys, "stiffness_n_per_m": stiffness(factor * built_hz), "height_m": 1.0}
    simulated = {"mass_kg": None, "stiffness_n_per_m": stiffness(built_hz)}
    rig = shaketable.load_rig("tower").updated({"building": building, "simulated": simulated})
    run = shaken(rig, out=folder / f"{storeys}-{built_hz}-{factor}")
    measured_m = [storey.measured_peak_m for storey in shaketable.compare(run).storeys]
    errors = measured_m / np.abs(true_drift(run)).max(axis=0) - 1
    return f"{errors[np.abs(errors).argmax()]:+.1%}" if run.outcome == "completed" else run.outcome


def main(towers=25):
    with tempfile.TemporaryDirectory() as folder:
        for kind in SHAKINGS:
            table = np.array([errors(kind, seed, Path(folder)) for seed in range(towers)])
            print(kind)
            for (name, tolerance), column in zip(TOLERANCES.items(), table.T, strict=True):
                print(
                    f"  {name}: {np.sum(column <= tolerance)} of {towers} within {tolerance:.0%}, "
                    f"{np.isnan(column).sum()} not told, worst {np.nanmax(column):.1%}"
                )
        for storeys in (1, 3):
            for built_hz in (0.8, 1.45, 3, 6, 8.7, 13):
                found = [misdescribed(storeys, built_hz, factor, Path(folder)) for factor in (0.25, 4)]
                print(f"{storeys} storeys at {built_hz} Hz, described 4 times too low and too high:", *found)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
