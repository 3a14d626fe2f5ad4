"""Calibrate the measured frames in ../shared/data, score them blind, and find what limits the score.

python tests/benchmarks/calibration_measured.py
"""

import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable.analysis.comparison import aligned_acceleration, compare
from shaketable.workflows.calibrate import calibrate
from shaketable.workflows.changes import what_changed
from shaketable.workflows.pluck import pluck
from support.buildings import building
from support.calibrating import lab_run

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
FIT_S, HIGHPASS_HZ = 47, 1.5
REFERENCE_HZ, TARGETS = [3.68, 11.1, 16.55], [0.35, 0.30, 0.55]


def listed(values, decimals=3):
    return ", ".join(f"{value:.{decimals}f}" for value in values)


def fitted(name, run, **window):
    found = calibrate(run, **window)
    stiffness = zip(found.stiffness_n_per_m, found.stiffness_ci95_n_per_m, strict=True)
    print(f"{name}: {listed(found.frequencies_hz)} Hz;", ", ".join(f"{k:.0f} ± {d:.0f}" for k, d in stiffness), "N/m")
    for warning in found.warnings:
        print("   ", warning.split(". ")[0].split(":")[0])
    return found


def blind(run, found, from_s, highpass_hz):
    scores = [
        storey.nrmse for storey in compare(run, found.calibrated_rig, from_s=from_s, highpass_hz=highpass_hz).storeys
    ]
    print(f"  blind drift nrmse from {from_s} s, behind {highpass_hz} Hz: {listed(scores)}")
    return scores


def limits(run, found):
    """Fit other models to the scored part itself. No blind prediction by a model of the kind can do much better."""
    accel = aligned_acceleration(run)
    size, scored = 2 * len(accel), slice(round(FIT_S * run.rate_hz), len(accel) - round(run.rate_hz))
    lines = np.fft.rfft(accel - accel.mean(axis=0), size, axis=0)[1:]
    s = 2j * np.pi * np.fft.rfftfreq(size, 1 / run.rate_hz)[1:, None]
    integrate = 1 / (1 + np.abs(2 * np.pi * HIGHPASS_HZ / s) ** 8) / s**2

    def drift(relative):
        across = np.diff(relative, axis=1, prepend=0) * integrate
        return np.fft.irfft(np.pad(across, ((1, 0), (0, 0))), size, axis=0)[scored]

    measured = drift(lines[:, 1:] - lines[:, :1])

    def errors(modal):
        omega, ratios, shapes = modal[:3], np.exp(modal[3:6]), modal[6:].reshape(3, 3)
        predicted = drift(-(s**2) / (s**2 + 2 * ratios * omega * s + omega**2) @ shapes.T * lines[:, :1])
        return (predicted - measured) / np.linalg.norm(measured, axis=0)

    def shear_frame(logs):
        squares, shapes = building(found.mass_kg, np.exp(logs[:3])).eigen()
        return np.r_[np.sqrt(squares), logs[3:], (shapes * (found.mass_kg @ shapes)).ravel()]

    def best(name, model, start):
        modal = model(least_squares(lambda x: errors(model(x)).ravel(), start, x_scale="jac", ftol=1e-4).x)
        print(f"  {name}: nrmse {listed(np.linalg.norm(errors(modal), axis=0))}; {listed(modal[:3] / (2 * np.pi))} Hz")

    start = np.log(np.r_[found.stiffness_n_per_m, found.damping_ratios])
    best("the best shear frame, at any frequencies", shear_frame, start)
    best("the best three linear modes, of any shape", np.asarray, shear_frame(start))
    for point in (points := pluck(run).decay.by_amplitude)[:: len(points) - 1]:
        print(f"  ringing at {point.amplitude_m_s2:.2f} m/s²: {point.frequency_hz:.3f} Hz, {point.damping_ratio:.2%}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        run = lab_run(DATA, "flexible_3_story/northridge", Path(folder) / "northridge")
        found = fitted(f"northridge to {FIT_S} s", run, to_s=FIT_S)
        scores = blind(run, found, FIT_S, HIGHPASS_HZ)
        limits(run, found)

        windows = ((0, 33), (33, 52), (52, 70))
        alone = [fitted(f"northridge, {start} to {end} s", run, from_s=start, to_s=end) for start, end in windows]
        alone.append(fitted("bonus_event", lab_run(DATA, "flexible_3_story/bonus_event", Path(folder) / "bonus")))
        for (i, before), (j, after) in combinations(enumerate(alone, 1), 2):
            print(f"Of those four, {i} against {j}: {what_changed(before, after).verdict}")

        stiff = lab_run(DATA, "stiff_1_story/el_centro_trial_1", Path(folder) / "stiff")
        fitted("stiff_1_story", stiff)
        blind(stiff, fitted("stiff_1_story to 8 s", stiff, to_s=8), 8, 7)
    near = np.abs(np.divide(found.frequencies_hz, REFERENCE_HZ) - 1).max() <= 0.02
    return 0 if near and np.less_equal(scores, TARGETS).all() else 1


if __name__ == "__main__":
    sys.exit(main())
