"""Frequency, damping and sway of towers that nobody has described, from imported logs.

python tests/benchmarks/structure.py [TOWERS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import shaketable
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


def main(towers=50):
    with tempfile.TemporaryDirectory() as folder:
        for kind in SHAKINGS:
            table = np.array([errors(kind, seed, Path(folder)) for seed in range(towers)])
            print(kind)
            for (name, tolerance), column in zip(TOLERANCES.items(), table.T, strict=True):
                print(
                    f"  {name}: {np.sum(column <= tolerance)} of {towers} within {tolerance:.0%}, "
                    f"{np.isnan(column).sum()} not told, worst {np.nanmax(column):.1%}"
                )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
