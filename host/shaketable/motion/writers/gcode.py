"""G-code that shakes a 3D printer's bed, in commands that both Marlin and Klipper know."""

import math
from collections.abc import Iterator
from pathlib import Path

from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion.conditioning import TICK_S
from shaketable.motion.plan import Plan
from shaketable.motion.writers.text import origin
from shaketable.rig import Rig
from shaketable.rig.table import TableSpec

_FEWEST_STEPS = 6  # Marlin joins a shorter move to the next, and its time is lost (MIN_STEPS_PER_SEGMENT)
_MOVE_TICKS = 4  # Marlin may slow a move of under 20 ms (DEFAULT_MINSEGMENTTIME)
_MOVES_PER_CYCLE = 10
_SLOWEST_TICKS = 50  # beyond this, a wait and then a move


def write_gcode(path: Path, plan: Plan, rig: Rig) -> str:
    """Write relative moves. Nothing homes, because homing would drive the building into the gantry."""
    table = rig.table
    reach_mm = math.ceil(plan.check["stroke"].used)
    start = f"Centre the bed first: {table.gcode_axis} moves up to {reach_mm} mm each way from where it stands."
    lines = [
        f"; shaketable: {origin(plan, rig)}",
        f"; {start}",
        "G21 ; millimetres",
        "M220 S100 ; true speed",
        f"M204 S{math.floor(table.acceleration_g * G_M_S2 * 1000)} ; the rig's acceleration limit",
        "G91 ; relative moves",
        *_moves(plan.steps.tolist(), table),
        "M400 ; wait for the last move",
        "G90 ; absolute moves again",
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return (
        f"moves for a printer's bed, within the {table.speed_mm_s:g} mm/s and {table.acceleration_g:g} g of the rig "
        f"{rig.name}: make sure that your printer allows those. {start} "
        "Keep the nozzle and gantry clear of the building."
    )


def _moves(steps: list[int], table: TableSpec) -> Iterator[str]:
    ticks = min(_MOVE_TICKS, max(1, math.floor(TICK_HZ / (_MOVES_PER_CYCLE * table.band_hz[1]))))
    sign = -1 if table.reverse else 1
    end = len(steps) - 1
    last = 0
    last_mm = 0.0
    for tick in range(1, end + 1):
        if (tick - last < ticks or abs(steps[tick] - steps[last]) < _FEWEST_STEPS) and tick != end:
            continue
        # Places are rounded, not moves, so that the moves add up to nothing.
        place_mm = round(sign * steps[tick] / table.steps_per_mm, 4)
        move_mm = round(place_mm - last_mm, 4)
        waiting = tick - last
        moving = waiting if waiting <= _SLOWEST_TICKS else ticks
        if not move_mm:
            moving = 0
        if waiting > moving:
            yield f"G4 P{round((waiting - moving) * TICK_S * 1000)}"
        if moving:
            speed_mm_s = min(abs(move_mm) / (moving * TICK_S), table.speed_steps * TICK_HZ / table.steps_per_mm)
            yield f"G1 {table.gcode_axis}{move_mm:.4f} F{60 * speed_mm_s:.2f}"
        last = tick
        last_mm = place_mm
