"""Calibrate seeded buildings through the simulated rig, then weaken one storey of each and look for it.

python tests/benchmarks/calibration_accuracy.py [--buildings 100] [--first-seed 0] [--awkward]
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable.analysis.comparison import compare
from shaketable.workflows.changes import what_changed
from support.buildings import random_building
from support.calibrating import calibrated, rig_for


def trial(seed, folder, awkward):
    truth = random_building(seed)
    storeys = len(truth.mass_kg)
    # Storeys 5 % softer at large drift, with friction of a thousandth of a floor's weight.
    built = {"softening": 0.05, "friction_n": 0.01 * truth.mass_kg.mean()} if awkward else {}
    rig = rig_for(truth, seed, **built)
    found = calibrated(rig, folder / "first", seed)
    storey = int(np.random.default_rng([seed, 2]).integers(storeys))
    weaker = replace(truth, stiffness_n_per_m=truth.stiffness_n_per_m * (1 - 0.05 * (np.arange(storeys) == storey)))
    damaged = calibrated(rig_for(weaker, seed, **built), folder / "damaged", seed + 10**6)
    again = calibrated(rig, folder / "again", seed + 2 * 10**6)

    error = np.abs(found.stiffness_n_per_m - truth.stiffness_n_per_m)
    damping_error = np.abs(found.damping_ratios - truth.damping_ratios)
    ci95 = np.add(found.statistical_ci95_n_per_m, found.model_allowance_n_per_m)  # these masses are exact
    stiffness_off, damping_off = (error / truth.stiffness_n_per_m).max(), (damping_error / truth.damping_ratios).max()
    peaks_m = [drift.measured_peak_m for run in found.run_dirs for drift in compare(run).storeys]
    return {
        "accurate": stiffness_off <= (0.01 if storeys == 5 else 0.005) and damping_off <= 0.1,
        "stiffness_off": stiffness_off,
        "damping_off": damping_off,
        "covered": error <= ci95,
        "damping_covered": damping_error <= found.damping_ci95,
        "frequency_covered": np.abs(found.frequencies_hz - truth.frequencies_hz) <= found.frequencies_ci95_hz,
        "width": np.divide(ci95, found.stiffness_n_per_m).max(),
        "plain": found.model == damaged.model == again.model == (),
        "warned": bool(found.warnings),
        "abort_share": max(peaks_m) / (rig.aborts.drift_ratio * rig.building.heights_m[0]),
        "placed": what_changed(found, damaged).weakened == (storey + 1,),
        "false_alarm": any(change.significant for change in what_changed(found, again).storeys),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buildings", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--awkward", action="store_true", help="buildings that soften and rub; no targets apply")
    options = parser.parse_args()
    trials = []
    for seed in range(options.first_seed, options.first_seed + options.buildings):
        with tempfile.TemporaryDirectory() as folder:
            trials.append(result := trial(seed, Path(folder), options.awkward))
        print(f"seed {seed}:", ", ".join(f"{key} {np.mean(value):.3g}" for key, value in result.items()), flush=True)

    def column(key):
        return np.concatenate([np.atleast_1d(result[key]) for result in trials])

    checks = [
        ("stiffness within 0.5 % (1 %) and damping within 10 %", column("accurate").mean(), 0.95, 1),
        ("stiffness intervals that cover the truth", column("covered").mean(), 0.88, 1),
        ("widest stiffness interval, less the masses' part", column("width").max(), 0, 0.02),
        ("a 5 % loss placed in its storey and no other", column("placed").mean(), 0.95, 1),
        ("the plain model, all three times", column("plain").mean(), 0.95, 1),
        ("false alarms", column("false_alarm").mean(), 0, 0.05),
    ]
    print(f"\n{len(trials)} simulated buildings")
    for name, value, lowest, highest in checks:
        print(f"{name}: {value:.2%} (target {lowest:.0%} to {highest:.0%})")
    for key in ("stiffness_off", "damping_off", "abort_share"):
        print(f"{key}: median {np.median(column(key)):.3%}, worst {column(key).max():.3%}")
    for key in ("damping_covered", "frequency_covered", "warned"):
        print(f"{key}: {column(key).mean():.1%}")
    return 0 if options.awkward or all(lowest <= value <= highest for _, value, lowest, highest in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
