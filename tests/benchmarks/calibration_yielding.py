"""Calibrate the measured frame that yields, the measured bearing and frames of OpenSeesPy; score them on other quakes.

    python tests/benchmarks/calibration_yielding.py [frame] [bearing] [independent]

The last needs `pip install openseespy`.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable import Rig, calibrate, compare, import_logs
from support.calibrating import imported_floors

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


def independent(out, count=80):
    """Whether every strength that was given lies within its interval, or within 10 %."""
    from opensees_frames import RATE_HZ, made_frame

    errors, inside, scores, seconds, failed = [], [], [], [], 0
    for seed in range(count):
        made = made_frame(seed)
        described = {"mass_kg": made.mass_kg.tolist(), "stiffness_n_per_m": 600}
        fitted, blind = (imported_floors(made.logs[i], 1 / RATE_HZ, described, out / f"{seed}-{i}") for i in (0, 1))
        start_s = time.process_time()
        found = calibrate(fitted)
        seconds.append(time.process_time() - start_s)
        line = f"{seed}: {made.material}, ductility {made.ductility.round(1)}; {seconds[-1]:.1f} s; {found.model}"
        if "yielding" not in found.model:
            failed += bool(found.failures)
            print(line, *found.warnings, sep="\n    ", flush=True)
            continue
        own = [each.shear_n / made.yield_shear_n[each.storey - 1] - 1 for each in found.slipping.storeys]
        errors += own
        inside += [
            abs(each.shear_n - made.yield_shear_n[each.storey - 1]) <= each.shear_ci95_n
            for each in found.slipping.storeys
        ]
        scores.append(max(drift.nrmse for drift in compare(blind, found.calibrated_rig).drifts))
        print(f"{line}; strengths off by {np.round(own, 3)}; blind nrmse {scores[-1]:.2f}", flush=True)
    errors = np.abs(errors)
    print(f"Yielding found in {len(scores)} of {count}; {failed} fits failed; at most {max(seconds):.0f} s of CPU")
    print(f"Strengths: median error {np.median(errors):.1%}, worst {errors.max():.1%}; ", end="")
    print(f"{sum(inside)} of {len(inside)} in their intervals")
    print(f"Blind nrmse of the worst storey: median {np.nanmedian(scores):.2f}, worst {np.nanmax(scores):.2f}")
    return bool(np.all((errors < 0.1) | inside))


def main():
    with tempfile.TemporaryDirectory() as folder:
        met = [
            independent(Path(folder)) if name == "independent" else holds(Path(folder), *CASES[name])
            for name in sys.argv[1:] or CASES
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
