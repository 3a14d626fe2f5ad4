"""Import and calibrate logs of stiff frames, whose top mode is a quarter to a third of the sample rate.

python tests/benchmarks/calibration_stiff.py [--buildings 15]
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable.analysis.comparison import compare
from shaketable.rig import Rig
from shaketable.workflows.calibrate import calibrate
from shaketable.workflows.importing import import_logs
from support.buildings import measure, random_building
from support.logs import csv

RATES_HZ = (50, 120, 200)
FIT_S = 30


def trial(seed, folder):
    rate_hz, truth = RATES_HZ[seed % 3], random_building(seed)
    top_hz = rate_hz / (3 if seed % 2 else np.random.default_rng(seed).uniform(3, 4))
    truth = replace(truth, stiffness_n_per_m=truth.stiffness_n_per_m * (top_hz / truth.frequencies_hz[-1]) ** 2)
    shaking = measure(truth, seed, seconds=FIT_S + 10, rate_hz=rate_hz, band_hz=(0.7, 0.42 * rate_hz), rms_m_s2=1.0)
    rig = Rig(building={"mass_kg": truth.mass_kg.tolist(), "stiffness_n_per_m": 1000})
    heading = ",".join(["time_s", *(f"{level}_m_s2" for level in ("table", *rig.building.levels))])
    time_s = np.arange(len(shaking.table_m_s2)) * shaking.dt_s
    (folder / "log.csv").write_text(csv(heading, time_s, shaking.table_m_s2, shaking.floors_m_s2), encoding="utf-8")
    run = import_logs(folder / "log.csv", rig, out=folder / "run").run
    found = calibrate(run, to_s=FIT_S)
    error = np.abs(found.stiffness_n_per_m - truth.stiffness_n_per_m)
    blind = compare(run, found.calibrated_rig, from_s=FIT_S)
    result = {
        "stiffness_off": (error / truth.stiffness_n_per_m).max(),
        "damping_off": np.abs(found.damping_ratios / truth.damping_ratios - 1).max(),
        "blind_roof_nrmse": blind.accelerations[-1].nrmse,
    }
    figures = ", ".join(f"{key} {value:.3g}" for key, value in result.items())
    print(f"seed {seed}: {top_hz:.1f} Hz at {rate_hz}; {figures}", *found.warnings, flush=True)
    return result, error <= found.stiffness_ci95_n_per_m, bool(found.warnings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buildings", type=int, default=15)
    trials = []
    for seed in range(parser.parse_args().buildings):
        with tempfile.TemporaryDirectory() as folder:
            trials.append(trial(seed, Path(folder)))
    results, covered, warned = zip(*trials, strict=True)
    for key in results[0]:
        values = [result[key] for result in results]
        print(f"{key}: median {np.median(values):.3%}, worst {max(values):.3%}")
    print(f"intervals that cover the truth: {np.concatenate(covered).mean():.1%}; buildings warned of: {sum(warned)}")
    return 0 if max(result["stiffness_off"] for result in results) < 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
