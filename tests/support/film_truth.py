"""Motions whose answer is known, and scores against them."""

from types import SimpleNamespace

import numpy as np
from scipy import linalg, optimize, signal

from shearframe.measure.positions import settled

RATE_HZ = 500


def building(floors=3, first_hz=3.2, damping=0.02):
    """The stiffness and damping matrices of a shear building with unit masses."""
    stiffness = 2 * np.eye(floors) - np.eye(floors, k=1) - np.eye(floors, k=-1)
    stiffness[-1, -1] = 1
    stiffness *= (2 * np.pi * first_hz) ** 2 / linalg.eigvalsh(stiffness)[0]
    return stiffness, 2 * damping * linalg.sqrtm(stiffness).real


def quake(seed=0, duration_s=8.0, sway_m=0.02, slip_m=0.0, floors=3, **kind):
    """Time, and the displacement of the table and each floor: rest, shaking until 60 %, then a free decay."""
    time_s = np.arange(0, duration_s, 1 / RATE_HZ)
    stiffness, damping = building(floors, **kind)
    noise = np.random.default_rng(seed).normal(size=len(time_s))
    envelope = np.sin(np.pi * np.clip((time_s - 0.4) / (0.6 * duration_s - 0.4), 0, 1)) ** 2
    table = envelope * signal.sosfilt(signal.butter(4, (0.8, 4), "band", fs=RATE_HZ, output="sos"), noise)
    zero, one = np.zeros((floors, floors)), np.eye(floors)
    system = (
        np.block([[zero, one], [-stiffness, -damping]]),
        np.repeat([0.0, -1.0], floors)[:, None],
        np.hstack([one, zero]),
        np.zeros((floors, 1)),
    )
    relative = signal.lsim(system, np.gradient(np.gradient(table, time_s), time_s), time_s)[1].reshape(-1, floors)
    scale = sway_m / np.abs(relative[:, -1]).max()
    slip = slip_m * (1 + np.tanh((time_s - 0.4 * duration_s) / 0.1)) / 2
    return time_s, np.column_stack([scale * table, scale * (table[:, None] + relative) + slip[:, None]])


def pluck(frequency_hz=3.2, duration_s=4.0, sway_m=0.02, damping=0.015):
    """Rest, a slow pull, and a release at 1 s into the first mode of three floors."""
    time_s = np.arange(0, duration_s, 1 / RATE_HZ)
    phase = 2 * np.pi * frequency_hz * (time_s - 1)
    pull = np.sin(np.pi / 2 * np.clip((time_s - 0.3) / 0.6, 0, 1)) ** 2
    roof = sway_m * np.where(time_s < 1, pull, np.exp(-damping * phase) * np.cos(phase))
    return time_s, np.outer(roof, [0, 0.445, 0.802, 1])


def drift_scores(result, time_s, motion_m):
    """Each storey's nrmse, and the relative error of its peak."""
    true = np.diff([np.interp(result.time_s, time_s, level) for level in motion_m.T], axis=0).T
    nrmse = np.sqrt(np.sum((result.drift - true) ** 2, axis=0) / np.sum(true**2, axis=0))
    return nrmse, np.abs(result.drift).max(axis=0) / np.abs(true).max(axis=0) - 1


def exported_scores(path, time_s, motion_m):
    """The same of a run's CSV."""
    table = np.genfromtxt(path, delimiter=",", names=True, encoding="utf-8-sig")
    drift = np.column_stack([table[f"drift{storey}_measured_m"] for storey in range(1, motion_m.shape[1])])
    return drift_scores(SimpleNamespace(time_s=table["time_s"], drift=drift), time_s, motion_m)


def permanent(result):
    assert result.shows_set
    return settled(result.drift, 1 / np.diff(result.time_s).mean(), result.sway_hz).value


def decay_hz(time_s, sway, guess_hz, start_s):
    """The frequency of the damped sine that fits best from ``start_s`` on."""
    time_s, sway = time_s[time_s >= start_s] - start_s, sway[time_s >= start_s]

    def misfit(guess):
        wave = np.exp((2j * np.pi * guess[0] - guess[1]) * time_s)
        terms = np.column_stack([wave.real, wave.imag, np.ones_like(time_s)])
        return (terms @ np.linalg.lstsq(terms, sway, rcond=None)[0] - sway) / sway.std()

    return optimize.least_squares(misfit, [guess_hz, 0.1]).x[0]
