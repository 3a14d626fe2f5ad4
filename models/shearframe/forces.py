"""Forces that act on floors rather than through the table."""

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array, ModelError, number, series, whole
from shearframe.measure.filters import end_taper
from shearframe.newmark import time_step


def unbalance_force(unbalance_kg_m: float, speed_hz: ArrayLike, dt_s: float) -> Array:
    """The sideways force m e (ω² sin φ − ω̇ cos φ) of a rotating unbalance. The angle φ starts at zero.

    Args:
        unbalance_kg_m: The eccentric mass times its distance from the shaft.
        speed_hz: Turns a second, at each sample.
        dt_s: The time between samples.

    Returns:
        The force in N at each sample.
    """
    unbalance = number("unbalance_kg_m", unbalance_kg_m, "non-negative")
    omega = 2 * np.pi * series("speed_hz", speed_hz, "non-negative")
    step = time_step(dt_s)
    if omega.size < 2:
        raise ModelError("speed_hz needs a speed for every sample, and at least two.", "speed_hz")
    if omega.max() * step >= np.pi:
        raise ModelError(
            f"speed_hz must stay below half the sampling rate, {0.5 / step:g} Hz. Use a smaller dt_s.",
            "speed_hz",
            "dt_s",
        )
    angle = np.concatenate([[0.0], np.cumsum(omega[1:] + omega[:-1]) * step / 2])
    force: Array = unbalance * (omega**2 * np.sin(angle) - np.gradient(omega, step) * np.cos(angle))
    return force


def wind_force(
    height_m: ArrayLike,
    peak_n: float,
    frequency_hz: float,
    duration_s: float,
    dt_s: float,
    *,
    bandwidth: float = 0.2,
    seed: int = 1,
) -> Array:
    """Narrow-band gusts on every floor, with no steady part.

    The floors are pushed in step, each by the square root of its fraction of the building's height,
    which is the pressure of a quarter-power wind profile.

    Args:
        height_m: Each storey's height, lowest first.
        peak_n: The largest force on the roof.
        frequency_hz: The centre of the band.
        duration_s: How long the wind blows.
        dt_s: The time between samples.
        bandwidth: The width of the band at half power, over its centre.
        seed: The same seed gives the same gusts.

    Returns:
        Forces in N, (samples, floors).
    """
    elevation = np.cumsum(series("height_m", height_m, "positive"))
    peak = number("peak_n", peak_n, "non-negative")
    centre = number("frequency_hz", frequency_hz, "positive")
    width = number("bandwidth", bandwidth, "positive")
    duration = number("duration_s", duration_s, "positive")
    step = time_step(dt_s)
    if centre * step >= 0.25:
        raise ModelError(
            f"frequency_hz must be below a quarter of the sampling rate, {0.25 / step:g} Hz.", "frequency_hz"
        )
    if duration < (least_s := 1 / centre / min(width, 0.5)):
        raise ModelError(f"duration_s is too short for so narrow a band: it needs {least_s:.3g} s.", "duration_s")
    samples = round(duration / step) + 1
    frequencies = np.fft.rfftfreq(samples, step)
    phases = np.random.default_rng(whole("seed", seed, 0, 2**63 - 1)).uniform(0, 2 * np.pi, frequencies.size)
    power = 0.5 ** ((2 * (frequencies - centre) / (width * centre)) ** 2)
    power[0] = 0
    gusts = np.fft.irfft(np.sqrt(power) * np.exp(1j * phases), samples)
    gusts *= end_taper(samples, 0.1 * samples)
    return np.outer(peak * gusts / np.abs(gusts).max(), np.sqrt(elevation / elevation[-1]))
