"""Logs of towers that nobody has described, from a simulator that shares no code with the product."""

from dataclasses import dataclass

import numpy as np
from scipy import signal

SHAKINGS = ("quake", "hand", "sweep", "sine", "pluck")
FINE_HZ = 1000


@dataclass
class TowerLog:
    table_m_s2: np.ndarray
    roof_m_s2: np.ndarray
    rate_hz: float
    frequency_hz: float
    damping_ratio: float
    sway_peak_m: float
    roof_peak_m_s2: float

    def write(self, path):
        time_s = np.arange(len(self.roof_m_s2)) / self.rate_hz
        header = "time (s),table (m/s2),roof (m/s2)"
        np.savetxt(path, np.c_[time_s, self.table_m_s2, self.roof_m_s2], "%.6f", ",", header=header, comments="")
        return path


def ground(kind, time_s, frequency_hz, random):
    def band(low_hz, high_hz, order):
        sections = signal.butter(order, [low_hz, high_hz], "bandpass", fs=FINE_HZ, output="sos")
        noise = signal.sosfilt(sections, random.standard_normal(len(time_s)))
        return noise / np.abs(noise).max()

    on = np.clip(np.minimum(time_s - 2, 16 - time_s) / 0.5, 0, 1)
    if kind == "quake":
        return 3 * band(0.8, 12, 2) * on * np.exp(-np.maximum(time_s - 8, 0) / 3)
    if kind == "hand":  # to and fro at an arm's pace, with the roughness of a board on marbles
        push_hz = random.uniform(1.2, 3) * (1 + 0.3 * band(0.1, 0.5, 1))
        return on * (2 * np.sin(2 * np.pi * np.cumsum(push_hz) / FINE_HZ) + 0.6 * band(1, 15, 1))
    if kind == "sweep":
        return on * signal.chirp(time_s - 2, 1, 14, 15, "logarithmic")
    if kind == "sine":
        return 1.5 * on * np.sin(2 * np.pi * frequency_hz * random.uniform(0.6, 1.3) * time_s)
    return np.zeros(len(time_s))


def tower_log(
    kind, frequency_hz, damping_ratio, seed, storeys=1, rate_hz=100, noise_m_s2=0.03, mismatch=0.01, lag_s=0.002
):
    """A uniform shear tower. The roof's sensor is off in gain and in time by up to 1 % and 2 ms."""
    random = np.random.default_rng(seed)
    time_s = np.arange(22 * FINE_HZ) / FINE_HZ
    table = ground(kind, time_s, frequency_hz, random)
    odd = 2 * np.arange(storeys) + 1
    angles = odd * np.pi / (2 * storeys + 1)
    omegas = 2 * np.pi * frequency_hz * np.sin(angles / 2) / np.sin(angles[0] / 2)
    pull = 4 * np.clip(time_s - 2, 0, 1) * (time_s < 4) if kind == "pluck" else np.zeros(len(time_s))
    sway = np.zeros(len(time_s))
    roof = table.copy()
    for omega, angle in zip(omegas, angles, strict=True):
        shape = np.sin(angle * np.arange(1, storeys + 1))
        load = shape[-1] * (shape[-1] * pull - shape.sum() * table) / (shape @ shape)
        poles = [1, 2 * damping_ratio * omega, omega**2]
        for total, zeros in ((sway, [1]), (roof, [1, 0, 0])):
            numerator, denominator, _ = signal.cont2discrete((zeros, poles), 1 / FINE_HZ, "foh")
            total += signal.lfilter(numerator.ravel(), denominator, load)
    ticks_s = np.arange(0, 22, 1 / rate_hz)
    own_filter = signal.butter(2, 0.4 * rate_hz, fs=FINE_HZ, output="sos")

    def sensor(values, gain, late_s):
        read = np.interp(ticks_s - late_s, time_s, signal.sosfilt(own_filter, values))
        return gain * read + random.normal(random.uniform(-0.3, 0.3), noise_m_s2, len(read))

    at_roof = sensor(roof, 1 + 0.01 * random.uniform(-1, 1), 0.002 * random.uniform(-1, 1))
    peaks = np.abs(sway).max(), np.abs(roof).max()
    return TowerLog(sensor(table, 1, 0), at_roof, rate_hz, frequency_hz, damping_ratio, *peaks)
