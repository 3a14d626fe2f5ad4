"""A motion, a plan and its check as text for a terminal, and as plain data for JSON."""

import math
from typing import Any

from shaketable.core.messages import joined
from shaketable.core.units import G_M_S2
from shaketable.motion.base import Motion
from shaketable.motion.check import LimitCheck
from shaketable.motion.plan import Plan
from shaketable.present.values import Cell, Reading, ResultTable, Sheet
from shaketable.rig import Rig

_BAR = 20


def _peak_time_s(motion: Motion) -> float:
    return int(abs(motion.accel_m_s2).argmax()) * motion.dt_s


def motion_text(motion: Motion) -> str:
    """A motion's length and peak, on one line."""
    size = f"{len(motion.accel_m_s2):,} samples {motion.dt_s:g} s apart ({motion.duration_s:g} s)"
    return f"{motion.name}: {size}, peak {motion.pga_m_s2 / G_M_S2:.4g} g at {_peak_time_s(motion):g} s"


def motion_sheet(motion: Motion) -> Sheet:
    """The same as a table, with what was assumed in making it."""
    rows: list[list[Cell]] = [
        ["Samples", Reading(len(motion.accel_m_s2), ",")],
        ["Time step, s", Reading(motion.dt_s, "g")],
        ["Length, s", Reading(motion.duration_s, "g")],
        ["Peak, g", Reading(motion.pga_m_s2 / G_M_S2, ".4g")],
        ["Time of the peak, s", Reading(_peak_time_s(motion), "g")],
    ]
    return Sheet([ResultTable((), rows)], motion.notes, title=motion.name)


def motion_data(motion: Motion, rig: Rig, plan: Plan) -> dict[str, Any]:
    """The same as plain data, with the check of its ``plan`` for ``rig``."""
    return {
        "name": motion.name,
        "dt_s": motion.dt_s,
        "samples": len(motion.accel_m_s2),
        "duration_s": motion.duration_s,
        "pga_m_s2": motion.pga_m_s2,
        "recipe": motion.recipe,
        "notes": list(motion.notes),
        "rig": rig.name,
        "check": plan_data(plan),
    }


def check_text(check: LimitCheck) -> str:
    """A line with a bar for each limit, in ASCII so that every console and log can hold it."""
    width = max(len(usage.label) for usage in check.usages)
    lines = []
    for usage in check.usages:
        bar = ("#" * round(_BAR * min(usage.fraction, 1))).ljust(_BAR, ".")
        amounts = f"{usage.amount(usage.used)}, limit {usage.amount(usage.limit)}"
        share = f"{usage.fraction:.0%}" if math.isfinite(usage.fraction) else ""
        lines.append(f"  {usage.label:<{width}}  {bar} {share:>5}{' ' if usage.ok else '!'} {amounts}")
    drifts = ", ".join(f"{1000 * drift_m:.1f}" for drift_m in check.peak_drift_m)
    if check.collapses:
        return "\n".join(lines)
    if drifts:
        lines.append(f"  Predicted peak drift, lowest storey first: {drifts} mm")
    else:
        lines.append("  With no model, no drift is predicted: this motion may break the tower.")
    for part, peak_m in (
        ("bearing travel", check.peak_bearing_travel_m),
        ("damper stroke", check.peak_damper_stroke_m),
    ):
        if peak_m is not None:
            lines.append(f"  Predicted {part}: {1000 * peak_m:.1f} mm each way. See that it has the room.")
    return "\n".join([*lines, *(f"  {warning}" for warning in check.warnings)])


def plan_text(plan: Plan, title: str = "") -> str:
    """What was done to a motion for the table, and how much of each limit it uses."""
    title = f"{title or plan.motion.name}: {plan.duration_s:.1f} s on the table, peak {plan.check.peak_g:.3g} g"
    return joined("\n", [title, *("  " + note for note in plan.notes), check_text(plan.check)])


def plan_data(plan: Plan) -> dict[str, Any]:
    """The same as plain data."""
    usages = [
        {
            "name": use.name,
            "where": use.where,
            "used": use.used,
            "limit": use.limit,
            "unit": use.unit,
            "share": use.fraction,
        }
        for use in plan.check.usages
    ]
    parts = {key: getattr(plan.check, key) for key in ("peak_bearing_travel_m", "peak_damper_stroke_m")}
    return {
        "ok": plan.check.ok,
        "time_scale": plan.time_scale,
        "amplitude_scale": plan.amplitude_scale,
        "usages": usages,
        "peak_drift_m": list(plan.check.peak_drift_m),
        **{key: peak_m for key, peak_m in parts.items() if peak_m is not None},
        "notes": list(plan.notes),
        "warnings": list(plan.check.warnings),
    }
