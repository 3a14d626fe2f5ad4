"""Time a calibration beside sdypy-EMA on the same samples, and the command on tall frames.

    python tests/benchmarks/calibration_speed.py [--peer PYTHON] [--repeats 5]

PYTHON is the interpreter of an environment with `pip install sdypy-EMA`. A unit is `python -c "import scipy.signal"`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from waits import on_a_terminal, unit

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable import make_motion, shake
from shaketable.analysis.tracing import aligned_acceleration
from shaketable.workflows.calibrate import calibrate
from support.buildings import building
from support.buildings import measure as noisy_shaking
from support.calibrating import imported_floors, lab_run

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


def time_command(folder, to_s, repeats):
    tries = [on_a_terminal(["-m", "shaketable", "calibrate", folder, "--to", to_s], None) for _ in range(repeats)]
    assert not any(each.status for each in tries), tries[0].printed
    timed = sorted(tries, key=lambda each: each.wall_s)[repeats // 2]
    print(
        f"  the whole command, with start-up and both pictures: {timed.wall_s:.2f} s, {timed.wall_s / unit()[0]:.1f} "
        f"units, {timed.memory_mb:.0f} MB; silent for {timed.silent_s:.1f} s"
    )


def tall(storeys, folder, repeats):
    """30 s of noise at 200 Hz, with a sensor on every floor. The description is half as stiff as the frame."""
    truth = building([0.3] * storeys, 3000 * np.random.default_rng(storeys).uniform(0.8, 1.2, storeys))
    shaking = noisy_shaking(truth, band_hz=(0.5, 40))
    described = {"mass_kg": truth.mass_kg.tolist(), "stiffness_n_per_m": 1500}
    imported_floors(np.c_[shaking.table_m_s2, shaking.floors_m_s2], shaking.dt_s, described, folder)
    error = np.abs(calibrate(folder).stiffness_n_per_m / truth.stiffness_n_per_m - 1).max()
    print(f"{storeys} storeys, whose stiffness is found within {error:.2%}")
    time_command(folder, 30, repeats)


def measure(run, to_s, near_hz, peer, repeats):
    found, seconds = fastest(lambda: calibrate(run, to_s=to_s), repeats)
    row("shaketable", found.frequencies_hz, found.damping_ratios, seconds)
    time_command(run.folder, to_s, repeats)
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
        for storeys in (20, 30):
            tall(storeys, Path(folder) / f"tall-{storeys}", options["repeats"])
    return 0 if seconds < 3 else 1


if __name__ == "__main__":
    sys.exit(main())
