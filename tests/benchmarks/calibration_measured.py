"""Calibrate the measured frames in ../shared/data, and score them on what they were not fitted to.

python tests/benchmarks/calibration_measured.py [--more]

--more adds the plain frame for comparison, other windows, and `changes` among the shakes of one unchanged frame.
"""

import argparse
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable import Rig, calibrate, compare, import_logs, open_run, what_changed
from shaketable.analysis.tracing import aligned_acceleration
from support.calibrating import lab_run

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
FIT_S = 47
HIGHPASS_HZ = 1.5
REFERENCE_HZ = np.array([3.68, 11.1, 16.55])
MOST_NRMSE = (0.18, 0.28)  # on the rest of northridge, and on sine_2.0
FASTER = 2.4  # puts the third mode at a third of the sample rate


def listed(values, decimals=3):
    return ", ".join(f"{value:.{decimals}f}" for value in values)


def fitted(name, run, **options):
    start_s = time.process_time()
    found = calibrate(run, **options)
    stiffness = zip(found.stiffness_n_per_m, found.stiffness_ci95_n_per_m, strict=True)
    print(f"{name}: {listed(found.frequencies_hz)} Hz;", ", ".join(f"{k:.0f} ± {d:.0f}" for k, d in stiffness), "N/m")
    print(f"  damping {listed(100 * np.array(found.damping_ratios), 2)} %; effects: {', '.join(found.model) or 'none'}")
    print(f"  {time.process_time() - start_s:.1f} s of CPU", *found.failures, flush=True)
    return found


def blind(name, run, found, highpass_hz, from_s=None):
    storeys = compare(run, found.calibrated_rig, from_s=from_s, highpass_hz=highpass_hz).storeys
    print(f"  drift nrmse on {name}, behind {highpass_hz:g} Hz: {listed(storey.nrmse for storey in storeys)}")
    return max(storey.nrmse for storey in storeys)


def as_log(accel_m_s2, rate_hz, rig, out):
    """A run from columns of acceleration, the table's first."""
    headings = ["time (s)", "table (m/s2)", *(f"floor{n} (m/s2)" for n in range(1, accel_m_s2.shape[1]))]
    rows = np.column_stack([np.arange(len(accel_m_s2)) / rate_hz, accel_m_s2])
    np.savetxt(out.with_suffix(".csv"), rows, "%.7f", ",", header=",".join(headings), comments="")
    import_logs(out.with_suffix(".csv"), rig, out=out)
    return open_run(out)


def sped_up(run, out):
    """The same motion FASTER times as fast at the same sample rate, as a frame 5.8 times as stiff would give it."""
    accel = resample_poly(aligned_acceleration(run), 5, round(5 * FASTER), axis=0, window=("kaiser", 9), padtype="mean")
    return as_log(accel, run.rate_hz, run.rig, out)


def three_storeys(name, quake, sine, faster=1.0, **options):
    found = fitted(name, quake, to_s=FIT_S / faster, **options)
    rest = blind("the rest", quake, found, HIGHPASS_HZ * faster, FIT_S / faster)
    scores = (rest, blind("sine_2.0", sine, found, HIGHPASS_HZ * faster))
    near = np.abs(found.frequencies_hz / (faster * REFERENCE_HZ) - 1).max() <= 0.03
    return near and np.less_equal(scores, MOST_NRMSE).all()


def two_storeys(folder):
    """Its masses are not known, so they are taken as equal."""
    rig = Rig(building={"mass_kg": [1, 1], "stiffness_n_per_m": 1000, "height_m": 0.5})
    runs = {}
    for name in ("ILA051_EW", "KAU039_NS"):
        columns = np.loadtxt(DATA / "lab" / "two_storey" / f"1999_921_{name}.csv", delimiter=",", skiprows=1)
        runs[name] = as_log(columns[:, [5, 4, 3]] / 1000, 200, rig, folder / name)
    for own, other in (list(runs), list(runs)[::-1]):
        blind(other, runs[other], fitted(f"two_storey, {own}", runs[own]), 2.5)


def unchanged_frame(quake, folder):
    windows = ((0, 33), (33, 52), (52, 70))
    alone = [fitted(f"northridge, {start} to {end} s", quake, from_s=start, to_s=end) for start, end in windows]
    alone.append(fitted("bonus_event", lab_run(DATA, "flexible_3_story/bonus_event", folder / "bonus")))
    for (i, before), (j, after) in combinations(enumerate(alone, 1), 2):
        print(f"Of those four, {i} against {j}: {what_changed(before, after).verdict}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--more", action="store_true")
    more = parser.parse_args().more
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        quake = lab_run(DATA, "flexible_3_story/northridge", folder / "northridge")
        sine = lab_run(DATA, "flexible_3_story/sine_2.0", folder / "sine")
        met = three_storeys(f"northridge to {FIT_S} s", quake, sine)
        met &= three_storeys("the same, sped up", sped_up(quake, folder / "q"), sped_up(sine, folder / "s"), FASTER)
        stiff = lab_run(DATA, "stiff_1_story/el_centro_trial_1", folder / "stiff")
        blind("the rest", stiff, fitted("stiff_1_story to 8 s", stiff, to_s=8), 7, 8)
        two_storeys(folder)
        if more:
            three_storeys("northridge, as a plain shear frame", quake, sine, model="shear")
            unchanged_frame(quake, folder)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
