"""Displacement CSV, PEER AT2 and plain acceleration."""

import re
from pathlib import Path

import numpy as np

from shaketable.core.units import G_M_S2
from shaketable.motion.base import Motion
from shaketable.motion.conditioning import TICK_S, second_derivative
from shaketable.motion.plan import Plan
from shaketable.rig import Rig


def one_line(text: str) -> str:
    """A name as plain ASCII on one line: whatever followed a line break, a printer would obey."""
    return re.sub(r"[^\w .,()+-]", "_", text, flags=re.ASCII)[:70]


def origin(plan: Plan, rig: Rig) -> str:
    scales = f"time x {plan.time_scale:.4g}, amplitude x {plan.amplitude_scale:.4g}"
    return f"{one_line(plan.motion.name)}, conditioned for {one_line(rig.name)}, {scales}"


def write_csv(path: Path, plan: Plan, rig: Rig) -> str:
    columns = [np.arange(len(plan.steps)) * TICK_S, plan.displacement_m, second_derivative(plan.displacement_m)]
    with path.open("w", encoding="utf-8") as file:
        file.write("time_s,displacement_m,acceleration_m_s2\n")
        np.savetxt(file, np.column_stack(columns), fmt="%.3f,%.12f,%.7f")
    return f"the table's displacement and acceleration, {plan.rate_hz} rows a second."


def write_at2(path: Path, plan: Plan, rig: Rig) -> str:
    accel_g = second_derivative(plan.displacement_m) / G_M_S2
    accel_g[np.abs(accel_g) < 1e-30] = 0  # a three-digit exponent would overflow its field
    with path.open("w", encoding="utf-8") as file:
        file.write(f"SHAKETABLE MOTION IN PEER NGA FORMAT, NOT A PEER RECORD\n{origin(plan, rig)}\n")
        file.write(f"ACCELERATION TIME SERIES IN UNITS OF G\nNPTS= {len(accel_g):6d}, DT= {TICK_S:7.4f} SEC\n")
        for start in range(0, len(accel_g), 5):
            file.write("".join(f"{value:15.7E}" for value in accel_g[start : start + 5]) + "\n")
    return "the table's acceleration in g. Integrated twice, it ends at rest where it began."


def write_plain(path: Path, motion: Motion) -> str:
    time_s = np.arange(len(motion.accel_m_s2)) * motion.dt_s
    with path.open("w", encoding="utf-8") as file:
        file.write(f"# Written by shaketable from: {one_line(motion.name)}\ntime_s\tacceleration_m_s2\n")
        np.savetxt(file, np.column_stack([time_s, motion.accel_m_s2]), fmt="%.12g\t%.9g")
    return "time and acceleration, which every command reads as a MOTION."
