"""G-code that shakes a 3D printer's bed, in commands that both Marlin and Klipper know."""

import math
from collections.abc import Iterator
from pathlib import Path

from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion.conditioning import TICK_S
from shaketable.motion.plan import Plan
from shaketable.motion.writers.planner import Move, printing_time_s
from shaketable.motion.writers.text import origin
from shaketable.rig import Rig
from shaketable.rig.table import TableSpec

_FEWEST_STEPS = 6  # Marlin joins a shorter move to the next, and its time is lost (MIN_STEPS_PER_SEGMENT)
_MOVE_TICKS = 4  # Marlin may slow a move of under 20 ms (DEFAULT_MINSEGMENTTIME)
_MOVES_PER_CYCLE = 10
_NO_LIMIT_MM_S2 = 1e12
_SLOWEST_TICKS = 50  # beyond this, a wait and then a move


def write_gcode(path: Path, plan: Plan, rig: Rig) -> str:
    """Write relative moves. Nothing homes, because homing would drive the building into the gantry."""
    table = rig.table
    reach_mm = math.ceil(plan.check["stroke"].used)
    start = f"Centre the bed first: {table.gcode_axis} moves up to {reach_mm} mm each way from where it stands."
    accel_mm_s2 = math.floor(table.acceleration_g * G_M_S2 * 1000)
    moves = list(_moves(plan.steps.tolist(), table))
    lines = [
        f"; shaketable: {origin(plan, rig)}",
        f"; {start}",
        "G21 ; millimetres",
        "M220 S100 ; true speed",
        f"M204 S{accel_mm_s2} ; the rig's acceleration limit",
        "G91 ; relative moves",
        *_commands(moves, table.gcode_axis),
        "M400 ; wait for the last move",
        "G90 ; absolute moves again",
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return (
        f"moves for a printer's bed, within the {table.speed_mm_s:g} mm/s and {table.acceleration_g:g} g of the rig "
        f"{rig.name}: make sure that your printer allows those. {start} "
        "Keep the nozzle and gantry clear of the building. " + _slowness(moves, accel_mm_s2)
    )


def _slowness(moves: list[Move], accel_mm_s2: float) -> str:
    """How much the printer's planner will stretch the shaking, which moves a sine off the resonance it was aimed at."""
    shaking = [move for move in moves[1:] if move.distance_mm]  # without the rests before and after it
    written_s = printing_time_s(shaking, _NO_LIMIT_MM_S2)
    longer = printing_time_s(shaking, accel_mm_s2) / written_s - 1 if written_s else 0.0
    return (
        f"Expect the printer to take at least {100 * longer:.1f} % longer than the file says, so that every frequency "
        "comes out that much lower: a sine aimed at a resonance may miss it."
    )


def _commands(moves: list[Move], axis: str) -> Iterator[str]:
    for move in moves:
        if move.wait_s:
            yield f"G4 P{round(move.wait_s * 1000)}"
        if move.distance_mm:
            yield f"G1 {axis}{move.distance_mm:.4f} F{60 * move.speed_mm_s:.2f}"


def _moves(steps: list[int], table: TableSpec) -> Iterator[Move]:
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
        speed_mm_s = abs(move_mm) / (moving * TICK_S) if moving else 0.0
        fastest_mm_s = table.speed_steps * TICK_HZ / table.steps_per_mm
        yield Move((waiting - moving) * TICK_S, move_mm, min(speed_mm_s, fastest_mm_s))
        last = tick
        last_mm = place_mm
