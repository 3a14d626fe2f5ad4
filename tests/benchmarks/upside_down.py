"""What an import says of nameless logs, upright and upside down: python tests/benchmarks/upside_down.py"""

import itertools
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import linalg, signal

from shaketable.core.errors import InputError
from shaketable.records import read_logs
from shaketable.rig import load_rig
from shaketable.workflows.placing import place_sensors, with_enough_floors

RATE_HZ = 100
TIMES_S = np.arange(0, 25, 1 / RATE_HZ)
BUILDINGS = 40
TOWER = load_rig("tower")


def ground(kind, first_hz, rng):
    envelope = np.interp(TIMES_S, [1, 3, 14, 19], [0, 1, 1, 0])
    if kind == "sine":
        return np.sin(2 * np.pi * first_hz * rng.uniform(0.3, 3) * TIMES_S) * envelope
    if kind == "sweep":
        return signal.chirp(TIMES_S, 1, 19, 15) * envelope
    centre_hz = rng.uniform(1.5, 6)
    band_hz = [0.7, 16] if kind == "noise" else [centre_hz / 1.5, centre_hz * 1.5]
    sections = signal.butter(2, band_hz, "bandpass", fs=RATE_HZ, output="sos")
    return 5 * signal.sosfilt(sections, rng.standard_normal(len(TIMES_S))) * envelope


def levels(kind, damping_ratio, rng):
    """The table and 1 to 5 floors of an uneven building, with noise."""
    floors = rng.integers(1, 6)
    springs = rng.uniform(0.6, 1.4, floors)
    stiffness = np.diag(springs + np.r_[springs[1:], 0]) - np.diag(springs[1:], 1) - np.diag(springs[1:], -1)
    squares, shapes = linalg.eigh(stiffness)
    first_hz = rng.uniform(1.5, 8)
    table = ground(kind, first_hz, rng)
    s = 2j * np.pi * np.fft.rfftfreq(4 * len(table), 1 / RATE_HZ)[:, None]
    omega = 2 * np.pi * first_hz * np.sqrt(squares / squares[0])
    restoring = 2 * damping_ratio * omega * s + omega**2
    transfer = (restoring / (s**2 + restoring) * shapes.sum(axis=0)) @ shapes.T
    response = np.fft.irfft(transfer * np.fft.rfft(table, 4 * len(table))[:, None], axis=0)[: len(table)]
    return np.column_stack([table, response]) + rng.normal(0, 0.02, (len(table), floors + 1))


def outcome(log):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.txt"
        np.savetxt(path, log, "%.6f")
        logs = read_logs([path], unit="m/s2", dt_s=1 / RATE_HZ)
    try:
        _, remarks = place_sensors(logs, with_enough_floors(TOWER, logs, None), None)
    except InputError:
        return "refused"
    return "warned" if remarks.warnings else "asked" if remarks.assumptions else "silent"


def tally(logs):
    counts = Counter(map(outcome, logs))
    return " / ".join(str(counts[name]) for name in ("refused", "warned", "asked", "silent"))


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("Refused / warned / asked to check the order / silent\n| Motion | Damping | Upright | Upside down |")
    for kind, damping in itertools.product(("noise", "quake", "sweep", "sine"), ((0.005, 0.05), (0.05, 0.2))):
        logs = [levels(kind, rng.uniform(*damping), rng) for _ in range(BUILDINGS)]
        percent = f"{100 * damping[0]:g} to {100 * damping[1]:g} %"
        print(f"| {kind} | {percent} | {tally(logs)} | {tally(log[:, ::-1] for log in logs)} |")
