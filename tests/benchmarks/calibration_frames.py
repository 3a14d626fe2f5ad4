"""Calibrate independently simulated frames, weaken one storey of each by 15 %, and look for it.

python tests/benchmarks/calibration_frames.py jointed|misfit [--frames 50] [--first-seed 200]

jointed: joints that turn, with ratios from 10 to 100.
misfit: bending, stick-slip friction, softening, and tilting or loose sensors. Each is also shaken half as hard.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.real_frames import MISFITS, calibrated, change_between, jointed_frame, misfit_frame, named

LOSS = 0.15
NAMING_A_MISFIT = ("cantilever", "not linear", "does not fit", "tilt", "is loose", "The fit failed")
# The least and the most of every 50 frames
TARGETS = {
    "jointed": {"within 2 %": (45, 50), "placed": (45, 50)},
    "misfit": {"covered or warned of": (45, 50), "false alarm": (0, 3), "wrong storey": (0, 2)},
}


def trial(kind, seed):
    frame = jointed_frame(seed) if kind == "jointed" else misfit_frame(seed)
    storey = 1 + int(np.random.default_rng(seed).integers(len(frame.mass_kg)))
    found = calibrated(frame, seed)
    damage = change_between(found, calibrated(frame.weakened(storey, LOSS), seed + 1000))
    error = np.abs(found.stiffness_n_per_m - frame.hanging_n_per_m)
    covered = (error <= found.stiffness_ci95_n_per_m).all()
    result = {
        "worst error": (error / frame.hanging_n_per_m).max(),
        "within 2 %": (error < 0.02 * frame.hanging_n_per_m).all(),
        "covered": covered,
        "corrected a mass": "mass" in found.model,
        "failed": bool(found.failures),
        "placed": named(damage) == [(storey, -1)],
        "seen but not placed": damage.significant and not named(damage),
        "wrong storey": any(each != (storey, -1) for each in named(damage)),
    }
    if kind == "misfit":
        weaker = change_between(found, calibrated(frame, seed + 2000, rms_m_s2=0.3))
        warned = any(words in warning for warning in found.warnings for words in NAMING_A_MISFIT)
        result["covered or warned of"] = covered or warned
        result["false alarm"] = weaker.significant or bool(named(weaker))
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=TARGETS)
    parser.add_argument("--frames", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=200)
    options = parser.parse_args()
    trials = []
    for seed in range(options.first_seed, options.first_seed + options.frames):
        trials.append(result := trial(options.kind, seed))
        what = MISFITS[seed % len(MISFITS)] if options.kind == "misfit" else "jointed"
        met = ", ".join(key for key, value in result.items() if key != "worst error" and value)
        print(f"seed {seed}, {what}: {result['worst error']:.2%} off; {met}", flush=True)

    errors = [result.pop("worst error") for result in trials]
    print(f"\nOf {len(trials)} frames; worst stiffness error: median {np.median(errors):.2%}, most {max(errors):.2%}")
    counts = {key: sum(bool(result[key]) for result in trials) for key in trials[0]}
    for key, count in counts.items():
        print(f"{key}: {count}")
    targets = TARGETS[options.kind].items()
    return 0 if all(least <= 50 * counts[key] / len(trials) <= most for key, (least, most) in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
