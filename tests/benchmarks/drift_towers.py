"""Towers with known drift. This shares no code with the estimator.

All towers of a set are stepped together, by central differences at 2000 Hz.
"""

from dataclasses import dataclass

import numpy as np

RATE = 2000
SECONDS = 20
TIME = np.arange(RATE * SECONDS) / RATE
MOTIONS = ("slow sine", "sine", "pulse", "soft quake", "firm quake")
KINDS = (
    "ordinary",
    "ordinary",
    "ordinary",
    "wide",
    "wide",
    "yields",
    "slides",
    "tilts",
    "rattles",
    "roof only",
    "cut",
    "gaps",
    "phones",
    "damper",
    "pluck",
    "push",
)


@dataclass
class Log:
    kind: str
    motion: str
    mode_hz: float
    rate_hz: float
    acceleration: np.ndarray  # (samples, levels), the table first
    peaks: np.ndarray  # true, of each span and last of the sway
    missing: np.ndarray | None


def _ramped(start, stop, ramp):
    return np.sin(np.pi / 2 * np.clip(np.minimum(TIME - start, stop - TIME) / ramp, 0, 1)) ** 2


def _band_noise(rng, low, high):
    f = np.fft.rfftfreq(len(TIME), 1 / RATE)[1:]
    shape = np.append(0, 1 / np.sqrt((1 + (low / f) ** 8) * (1 + (f / high) ** 6)))
    noise = np.fft.irfft(shape * np.fft.rfft(rng.standard_normal(len(TIME))))
    return noise / noise.std()


def _ground(rng, motion, mode_hz):
    if motion in ("slow sine", "sine"):
        f = rng.uniform(0.5, 1.2) if motion == "slow sine" else min(mode_hz * rng.uniform(0.4, 1.5), 15)
        place = np.sin(2 * np.pi * f * TIME) * _ramped(2, 17, rng.uniform(1, 3))
    elif motion == "pulse":
        x = np.pi * rng.uniform(0.8, 3) * (TIME - 6) / 1.5
        place = np.exp(-(x**2)) * np.cos(2 * x + rng.uniform(0, np.pi))
    else:
        low, high = (0.5, 2.0) if motion == "soft quake" else (1.0, rng.uniform(6, 12))
        shaking = _band_noise(rng, low, high) * _ramped(2, 17, 2) * np.exp(-np.maximum(TIME - 7, 0) / 4)
        f = np.fft.rfftfreq(len(TIME), 1 / RATE)
        place = np.fft.irfft(np.fft.rfft(shaking) * f**2 / (f**4 + 0.3**4)) * _ramped(0.5, 19.5, 1.5)
    ground = np.gradient(np.gradient(place)) * RATE**2
    return ground * min(rng.uniform(1, 4) / np.abs(ground).max(), 0.05 / np.abs(place).max())  # 50 mm of travel


def _hand(rng, kind, mode_hz):
    """The force on the roof over its static stiffness, in m."""
    size = rng.uniform(2, 8) / (2 * np.pi * mode_hz) ** 2
    at = rng.uniform(6, 7)
    if kind == "pluck":
        letting_go = rng.choice([0.001, 0.003, 0.02])
        return "pluck", size * _ramped(1, 99, 3) * np.clip((at - TIME) / letting_go, 0, 1)
    length = rng.choice([0.008, 0.03, 0.15, 0.6])
    force = np.sin(np.pi * np.clip((TIME - at) / length, 0, 1))
    return f"push {length}", size * force * max(1, 0.25 / (mode_hz * length))


def _tower(rng, kind):
    storeys = {"roof only": 3, "damper": 2, "tilts": 1}.get(kind, rng.choice([1, 3]))
    low, high = {"ordinary": (2, 10), "tilts": (1.5, 5), "yields": (1.5, 8), "slides": (1.5, 8)}.get(kind, (1.5, 20))
    mode_hz = np.exp(rng.uniform(np.log(low), np.log(high)))
    mass, spring = np.ones(3), np.zeros(3)
    mass[:storeys], spring[:storeys] = rng.uniform(0.7, 1.3, (2, storeys))
    links = np.eye(3) - np.eye(3, k=-1)
    floors = 1 if kind == "damper" else storeys
    spring[floors:] = 0
    stiffness = (links.T * spring @ links)[:floors, :floors]
    omega = 2 * np.pi * mode_hz
    spring *= omega**2 / np.linalg.eigvals(stiffness / mass[:floors, None]).real.min()
    dashpot = spring * 2 * rng.uniform(0.008, 0.05) / omega
    if kind == "damper":
        mass[1] = mass[0] * rng.uniform(0.02, 0.08)
        spring[1] = mass[1] * (0.95 * omega) ** 2
        dashpot[1] = 2 * rng.uniform(0.05, 0.15) * mass[1] * omega
    if kind in ("pluck", "push"):
        motion, hand = _hand(rng, kind, mode_hz)
        ground, force = 0 * TIME, hand / np.sum(1 / spring[:storeys])
    else:
        motion = rng.choice(MOTIONS[2:] if kind in ("yields", "slides") else MOTIONS)
        ground, force = _ground(rng, motion, mode_hz), 0 * TIME
    strength, hardening = np.full(3, np.inf), 0.0
    if kind in ("yields", "slides"):
        w = 2 * np.pi * np.fft.rfftfreq(len(TIME), 1 / RATE)
        elastic = np.abs(np.fft.irfft(np.fft.rfft(ground) * omega**2 / (omega**2 - w**2 + 0.06j * omega * w))).max()
        strength[0] = mass[:storeys].sum() * elastic * rng.uniform(0.3, 0.9)
        hardening = rng.uniform(0.02, 0.2) if kind == "yields" else 0.0
    return {
        "kind": kind,
        "motion": str(motion),
        "mode_hz": mode_hz,
        "storeys": storeys,
        "mass": mass,
        "spring": spring,
        "dashpot": dashpot,
        "strength": strength,
        "hardening": np.full(3, hardening),
        "ground": ground,
        "force": force,
    }


def _shake(towers):
    """Absolute accelerations and drifts, each (steps, storeys, towers)."""
    mass, spring, dashpot, strength, hardening, ground, force = (
        np.array([tower[key] for tower in towers]).T.copy()
        for key in ("mass", "spring", "dashpot", "strength", "hardening", "ground", "force")
    )
    roof = np.arange(3)[:, None] == np.array([tower["storeys"] - 1 for tower in towers])
    links = np.eye(3) - np.eye(3, k=-1)
    drift, speed, slipping = np.zeros((3, *mass.shape))
    accelerations, drifts = np.empty((2, len(TIME), *mass.shape), np.float32)
    hard, soft = hardening * spring, (1 - hardening) * spring / RATE
    for step in range(len(TIME)):
        shear = hard * drift + slipping + dashpot * speed
        acceleration = (roof * force[step] - links.T @ shear) / mass
        accelerations[step], drifts[step] = acceleration, drift
        speed += links @ (acceleration - ground[step]) / RATE
        drift += speed / RATE
        slipping = np.minimum(np.maximum(slipping + soft * speed, -strength), strength)
    return accelerations, drifts


def _sensed(rng, tower, acceleration, drift):
    kind, storeys = tower["kind"], tower["storeys"]
    levels = np.column_stack([tower["ground"], acceleration[:, :storeys]])
    drift = drift[:, :storeys].astype(float)
    rate = rng.choice([100, 200] if kind == "ordinary" else [50, 100] if kind == "rattles" else [50, 100, 200, 400])
    if kind == "tilts":
        levels[:, 1] -= 9.81 * rng.uniform(0.5, 1.5) * drift[:, 0] / rng.uniform(0.4, 1.0)
    if kind == "rattles":  # too quick to move the tower
        envelope = np.convolve(np.abs(tower["ground"][::20]), np.ones(50) / 50, "same").repeat(20)
        levels[:, 0] += rng.uniform(0.1, 0.8) * envelope * _band_noise(rng, 70, 200)
    if kind == "roof only":
        levels, drift = levels[:, [0, -1]], drift.sum(axis=1, keepdims=True)
    start, stop = (rng.uniform(5, 5.6), rng.uniform(11, 14)) if kind == "cut" else (0, SECONDS - 0.1)
    time = np.arange(start, stop, 1 / rate)
    count = levels.shape[1]
    lags = rng.normal(0, 0.002 if kind == "phones" else 1e-4, count)
    clocks = 1 + rng.normal(0, 4e-5, count) * (kind == "phones")
    read = np.column_stack([np.interp(time * clocks[i] + lags[i], TIME, levels[:, i]) for i in range(count)])
    within = rng.choice([0.005, 0.03]) if kind == "ordinary" else 0.03
    read = read * (1 + rng.uniform(-within, within, count)) + rng.normal(0, 0.2, count)
    read += rng.uniform(1.5e-3, 4e-3) * np.sqrt(rate / 2) * rng.standard_normal(read.shape)  # 150 to 400 µg/√Hz
    read += np.cumsum(rng.standard_normal(read.shape), axis=0) * 1e-3 / np.sqrt(rate)  # the bias wanders
    missing = None
    if kind == "gaps":
        missing = np.zeros(len(time), bool)
        for first in rng.integers(5, len(time) - 50, 8):
            missing[first : first + rng.integers(1, 0.1 * rate)] = True
        read = np.column_stack([np.interp(time, time[~missing], column[~missing]) for column in read.T])
    seen = drift[round(start * RATE) : round(stop * RATE)]
    sway = seen[:, 0] if kind == "damper" else seen.sum(axis=1)
    peaks = np.append(np.abs(seen).max(axis=0), np.abs(sway).max())
    return Log(kind, tower["motion"], tower["mode_hz"], rate, read, peaks, missing)


def logs(seed: int, count: int = 320) -> list[Log]:
    rng = np.random.default_rng(seed)
    towers = [_tower(rng, KINDS[i % len(KINDS)]) for i in range(count)]
    accelerations, drifts = _shake(towers)
    return [_sensed(rng, tower, accelerations[..., i], drifts[..., i]) for i, tower in enumerate(towers)]
