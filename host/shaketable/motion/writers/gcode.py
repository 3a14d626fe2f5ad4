"""G-code that shakes a 3D printer's bed, in commands that both Marlin and Klipper know."""

import math
from collections.abc import Iterator
from pathlib import Path

from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion.conditioning import TICK_S
from shaketable.motion.plan import Plan
from shaketable.motion.writers.planner import Move, on_time
from shaketable.motion.writers.text import origin
from shaketable.rig import Rig, load_rig
from shaketable.rig.table import TableSpec

_FEWEST_STEPS = 6  # Marlin joins a shorter move to the next, and its time is lost (MIN_STEPS_PER_SEGMENT)
_MOVE_TICKS = 5  # even when hurried: Marlin may slow a move of under 20 ms (DEFAULT_MINSEGMENTTIME)
_MOVES_PER_CYCLE = 8
_LIMITS = {"speed_mm_s", "acceleration_g", "band_hz"}
_SLOWEST_TICKS = 50  # beyond this, a wait and then a move


def with_printer_limits(rig: Rig) -> Rig:
    """The rig, with the shipped printer's limits in place of any that are only the reference table's."""
    stated = rig.table.model_dump(include=_LIMITS, exclude_defaults=True)
    printer = load_rig("printer")
    name = rig.name if stated else printer.name
    return rig.updated({"name": name, "table": printer.table.model_dump(include=_LIMITS) | stated})


def write_gcode(path: Path, plan: Plan, rig: Rig) -> str:
    """Write relative moves. Nothing homes, because homing would drive the building into the gantry."""
    table = rig.table
    reach_mm = math.ceil(plan.check["stroke"].used)
    start = f"Centre the bed first: {table.gcode_axis} moves up to {reach_mm} mm each way from where it stands."
    accel_mm_s2 = math.floor(table.acceleration_g * G_M_S2 * 1000)
    fastest_mm_s = table.speed_steps * TICK_HZ / table.steps_per_mm
    moves = on_time(list(_moves(plan.steps.tolist(), table)), accel_mm_s2, fastest_mm_s)
    lines = [
        f"; shaketable: {origin(plan, rig)}",
        f"; {start}",
        "G21 ; millimetres",
        "M220 S100 ; true speed",
        f"M204 S{accel_mm_s2} ; the rig's acceleration limit",
        "SET_VELOCITY_LIMIT MINIMUM_CRUISE_RATIO=0 ; Klipper: do not slow short moves",
        "G91 ; relative moves",
        *_commands(moves, table.gcode_axis),
        "M400 ; wait for the last move",
        "G90 ; absolute moves again",
        "M501 ; Marlin: the printer's own limits again",
        "RESTART ; Klipper: the same",
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return (
        f"moves for a printer's bed, within {table.speed_mm_s:g} mm/s and {table.acceleration_g:g} g. They keep time "
        f"if your printer allows {accel_mm_s2} mm/s². {start} Keep the nozzle and gantry clear of the building."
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
        yield Move((waiting - moving) * TICK_S, move_mm, speed_mm_s)
        last = tick
        last_mm = place_mm
