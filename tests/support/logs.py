"""Sensor logs as each logger writes them, and a building for them to record."""

from functools import cache

import numpy as np

from support.records import G, text

FINE_HZ = 1000


@cache
def building(kind="noise", damping_ratio=0.015, seconds=24):
    """A function from times to the accelerations of the table and three floors, by scipy's own integrator."""
    from scipy import linalg, signal
    from scipy.interpolate import CubicSpline

    t = np.arange(seconds * FINE_HZ) / FINE_HZ
    band = signal.butter(4, [0.7, 16], "bandpass", fs=FINE_HZ, output="sos")
    noise = signal.sosfilt(band, np.random.default_rng(5).standard_normal(len(t)))
    ground = (6 * noise if kind == "noise" else np.sin(4 * np.pi * t)) * np.interp(t, [3, 5, 15, 18], [0, 1, 1, 0])
    squares, shapes = linalg.eigh(650 * np.array([[2.0, -1, 0], [-1, 2, -1], [0, -1, 1]]), np.diag([0.35, 0.35, 0.3]))
    floors = np.zeros((len(t), 3))
    for square, shape in zip(squares, shapes.T, strict=True):
        damping = 2 * damping_ratio * np.sqrt(square)
        b, a = signal.bilinear([damping, square], [1, damping, square], FINE_HZ)
        floors += np.outer(signal.lfilter(b, a, ground), shape * (shape @ [0.35, 0.35, 0.3]))
    return CubicSpline(t, np.column_stack([ground, floors]))


def three_axes(accel, axis=0, up=2, seed=0):
    values = 0.01 * np.random.default_rng(seed).standard_normal((len(accel), 3))
    values[:, axis] += accel
    if up is not None:
        values[:, up] += G
    return values


def xsens(accel, rate_hz, start_us=1_000_000, seed=0):
    lines = ["sep=,", "DeviceTag:,test", "FirmwareVersion:,2.2.1", "StartTime: ,2024-01-02_10:11:12_000 UTC", ""]
    lines += ["PacketCounter,SampleTimeFine,Euler_X,Acc_X,Acc_Y,Acc_Z,Gyr_X"]
    values = three_axes(accel, seed=seed)
    values[0] = 0
    for i, (x, y, z) in enumerate(values):
        lines += [
            f"{i},{(start_us + i * round(1e6 / rate_hz)) % 2**32},{90 * np.sin(i):.2f},{x:.5f},{y:.5f},{z:.5f},1.5"
        ]
    return text(lines)


def phyphox(times_s, accel, axis=0, seed=0):
    names = ["Time (s)", *(f"Acceleration {a} (m/s^2)" for a in "xyz"), "Absolute acceleration (m/s^2)"]
    values = three_axes(accel, axis, seed=seed)
    table = np.column_stack([times_s, values, np.linalg.norm(values, axis=1)])
    return text([",".join(f'"{name}"' for name in names), *(",".join(f"{v:.9E}" for v in row) for row in table)])


def csv(heading, *columns):
    return text([heading, *(",".join(f"{v:.9g}" for v in row) for row in np.column_stack(columns))])


def yielding_log(yield_shear_n, seed):
    """20 s at 200 Hz of the table and of three floors whose storeys have these strengths."""
    from scipy import signal

    from shearframe import ShearFrame, respond

    frame = ShearFrame([0.4] * 3, [900] * 3, 0.02, yield_shear_n=yield_shear_n, hardening_ratio=0.05)
    times_s = np.arange(0, 20, 0.005)
    band = signal.butter(2, [1.2, 8], "band", fs=200, output="sos")
    noise = np.random.default_rng(seed).normal(size=(len(times_s), 5))
    table = 5 * signal.sosfilt(band, noise[:, 0]) * np.interp(times_s, [1, 3, 9, 16], [0, 1, 1, 0])
    return np.c_[table, respond(frame, table, 0.005).acceleration_m_s2] + 0.02 * noise[:, 1:]
