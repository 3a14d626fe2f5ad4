"""Calibrate the measured frame that yields and the measured bearing, and score them on other quakes.

python tests/benchmarks/calibration_yielding.py [frame] [bearing]
"""

import sys
import tempfile
import time
from pathlib import Path

from shaketable import Rig, calibrate, compare, import_logs

LAB = Path(__file__).resolve().parents[3] / "shared" / "data" / "lab"
FRAME = {"mass_kg": [1000] * 3, "stiffness_n_per_m": 4e5, "height_m": 2.0}  # its masses are not known
ISOLATED = {
    "mass_kg": [68705, 71662, 105637, 109898, 60479],
    "stiffness_n_per_m": 2e8,
    "height_m": 4.27,
    "isolator": {"mass_kg": 231916, "period_s": 2.5},
}
# The folder, the building, what is fitted, what is scored, how many of the lowest drifts count, and the most nrmse
CASES = {
    "frame": ("moment_frame", FRAME, ["162s1", "162s3"], ["162s2"], 3, 0.40),
    "bearing": ("isolated", ISOLATED, ["LAC100"], ["SP100", "ICA50"], 1, 0.30),
}


def holds(out, folder, building, fitted, blind, counted, most):
    for name in fitted + blind:
        import_logs(LAB / folder / f"{name}.csv", Rig(building=building), out=out / name)
    start_s = time.process_time()
    found = calibrate([out / name for name in fitted])
    print(f"{folder}: {', '.join(found.model)}; {time.process_time() - start_s:.1f} s of CPU")
    print(*found.findings, *found.warnings, sep="\n", flush=True)
    met = not found.failures
    for name in blind:
        drifts = compare(out / name, found.calibrated_rig).drifts[:counted]
        print(f"  nrmse on {name}:", ", ".join(f"{drift.nrmse:.3f}" for drift in drifts), flush=True)
        met &= max(drift.nrmse for drift in drifts) <= most
    return met


def main():
    with tempfile.TemporaryDirectory() as folder:
        met = [holds(Path(folder), *CASES[name]) for name in sys.argv[1:] or CASES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
