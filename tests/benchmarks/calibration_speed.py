"""Time a calibration beside sdypy-EMA on the same samples.

    python tests/benchmarks/calibration_speed.py [--peer PYTHON] [--repeats 5]

PYTHON is the interpreter of an environment with `pip install sdypy-EMA`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable import make_motion, shake
from shaketable.analysis.tracing import aligned_acceleration
from shaketable.workflows.calibrate import calibrate
from support.buildings import building
from support.calibrating import lab_run

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

# The peer fits poles to transfer functions, and must be told roughly where they are. It gives no stiffness.
PEER = """
import json, sys, time, numpy as np
from scipy import signal
from sdypy import EMA
given = np.load(sys.argv[1])
accel, rate_hz, near_hz = given["accel"], float(given["rate_hz"]), given["near_hz"]
times = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    size = round(16 * rate_hz)
    hz, cross = signal.csd(accel[:, :1], accel[:, 1:], rate_hz, nperseg=size, axis=0)
    frf = (cross / signal.welch(accel[:, :1], rate_hz, nperseg=size, axis=0)[1]).T
    model = EMA.Model(frf, hz, lower=near_hz[0] / 3, upper=1.2 * near_hz[-1], pol_order_high=40)
    model.get_poles(show_progress=False)
    model.select_closest_poles(near_hz.tolist(), f_window=1)
    times.append(time.perf_counter() - start)
print(json.dumps([np.real(model.nat_freq).tolist(), np.real(model.nat_xi).tolist(), min(times)]))
"""


def fastest(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def row(name, frequencies_hz, ratios, seconds=None):
    listed = ", ".join(f"{value:.4f}" for value in frequencies_hz)
    damping = ", ".join(f"{100 * value:.2f}" for value in ratios) or "unknown"
    print(f"  {name:<12} {listed} Hz; damping {damping} %" + ("" if seconds is None else f"; {seconds:.2f} s"))


def measure(run, to_s, near_hz, peer, repeats):
    found, seconds = fastest(lambda: calibrate(run, to_s=to_s), repeats)
    row("shaketable", found.frequencies_hz, found.damping_ratios, seconds)
    command = [sys.executable, "-m", "shaketable", "calibrate", str(run.folder), "--to", str(to_s), "--json"]
    _, whole_s = fastest(lambda: subprocess.run(command, check=True, capture_output=True), repeats)
    print(f"  the whole command, with start-up and both pictures: {whole_s:.2f} s")
    if peer:
        samples = run.folder / "for-peer.npz"
        accel = aligned_acceleration(run)[: round(to_s * run.rate_hz)]
        np.savez(samples, accel=accel, rate_hz=run.rate_hz, near_hz=np.round(near_hz, 1))
        output = subprocess.run([peer, "-c", PEER, samples, str(repeats)], check=True, capture_output=True).stdout
        row("sdypy-EMA", *json.loads(output.splitlines()[-1]))
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--repeats", type=int, default=5)
    options = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        run = shake(make_motion("noise", duration_s=57, pga_g=0.15), out=Path(folder) / "noise", fast=True).run
        built = building(run.rig.building.mass_kg, run.rig.simulated.stiffness_n_per_m)
        print(f"Simulated classroom-3, {run.samples / run.rate_hz:.0f} s of noise (target: under 3 s)")
        row("as built", built.frequencies_hz, run.rig.simulated.damping_ratio)
        seconds = measure(run, 60, built.frequencies_hz, **options)
        if DATA.is_dir():
            run = lab_run(DATA, "flexible_3_story/northridge", Path(folder) / "lab")
            print("The measured flexible_3_story frame, first 47 s")
            row("reference", [3.68, 11.1, 16.55], [])
            measure(run, 47, [3.68, 11.1, 16.55], **options)
    return 0 if seconds < 3 else 1


if __name__ == "__main__":
    sys.exit(main())
