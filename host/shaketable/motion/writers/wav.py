"""A sound file for an amplifier and a shaker or loudspeaker."""

import wave
from pathlib import Path

import numpy as np

from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion.conditioning import TICK_S, filtered, second_derivative
from shaketable.motion.plan import Plan
from shaketable.rig import Rig

RATE_HZ = 48_000
_FINER = 10  # band-limited up to 2 kHz; the straight lines from there leave no buzz
_FULL_COUNTS = 32767


def write_wav(path: Path, plan: Plan, rig: Rig) -> str:
    """16-bit mono. Full scale is the rig's limit, so one volume setting serves every file."""
    table = rig.table
    signal, full, unit = {
        "displacement": (plan.displacement_m * 1000, table.stroke_mm, "mm"),
        "velocity": (np.gradient(plan.displacement_m * 1000, TICK_S), table.speed_mm_s, "mm/s"),
        "acceleration": (second_derivative(plan.displacement_m) / G_M_S2, table.acceleration_g, "g"),
    }[table.wav_signal]
    fine = filtered(signal, TICK_S, finer=_FINER) / full
    peak = float(np.abs(fine).max())
    fine /= max(peak, 1)
    fine_index = np.arange(len(fine), dtype=float)
    per_fine = RATE_HZ // (TICK_HZ * _FINER)
    frames = len(signal) * RATE_HZ // TICK_HZ
    with path.open("wb") as file, wave.open(file, "wb") as sound:
        sound.setnchannels(1)
        sound.setsampwidth(2)
        sound.setframerate(RATE_HZ)
        for start in range(0, frames, 10 * RATE_HZ):
            at = np.arange(start, min(start + 10 * RATE_HZ, frames)) / per_fine
            sound.writeframes(np.rint(_FULL_COUNTS * np.interp(at, fine_index, fine)).astype(np.int16).tobytes())
    scaled = f" It is scaled by {1 / peak:.3f}, or peaks between ticks would clip." if peak > 1 else ""
    return f"{table.wav_signal} as sound; full scale stands for {full:g} {unit}. Start with the volume low.{scaled}"
