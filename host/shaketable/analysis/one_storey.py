"""A first model of a tower: one storey with its mass, and the frequency and damping that a run measured."""

import math

from shaketable.analysis.structure import Structure
from shaketable.core.errors import InputError
from shaketable.core.messages import option
from shaketable.rig import Rig
from shaketable.rig.simulated import SIMULATED_BUILDING
from shaketable.runs import Run

MASS = option("mass_kg", "--mass", "Mass")
HEIGHT = option("height_m", "--height", "Height")

_MASSES_KG = (0.001, 200.0)
_HEIGHTS_M = (0.02, 5.0)
_USUAL_DAMPING = 0.02


def one_storey_rig(run: Run, structure: Structure | None, mass_kg: float, height_m: float | None) -> Rig:
    """The run's table with that model on it. See `Comparison.one_storey_rig`."""
    if not _MASSES_KG[0] <= mass_kg <= _MASSES_KG[1]:
        raise InputError(f"{mass_kg:g} kg is no model's mass.", "Give it in kg: 350 g is 0.35.", place=MASS)
    if height_m is not None and not _HEIGHTS_M[0] <= height_m <= _HEIGHTS_M[1]:
        raise InputError(f"{height_m:g} m is no model's height.", "Give it in metres: 60 cm is 0.6.", place=HEIGHT)
    if structure is None or math.isnan(structure.frequency_hz):
        cure = "Shake it with a quake or a sweep, or pull its roof aside and let go, and use that run."
        raise InputError("this run does not show the tower's frequency.", cure, run.folder)
    damping_ratio = _USUAL_DAMPING if math.isnan(structure.damping_ratio) else structure.damping_ratio
    building = {
        "mass_kg": [mass_kg],
        "stiffness_n_per_m": [float(f"{mass_kg * (2 * math.pi * structure.frequency_hz) ** 2:.5g}")],
        "damping_ratio": float(f"{damping_ratio:.3g}"),
        "height_m": height_m or sum(run.rig.building.heights_m),
        "calibrated": {"source": run.source},
    }
    # A simulated tower stays what it was, if one storey can hold it.
    built = run.rig.simulated.model_dump(include=set(SIMULATED_BUILDING), exclude_none=True)
    if len(built.get("mass_kg", ())) != 1:
        built = {}
    description = f"One storey, from the run {run.name}"
    return run.rig.undescribed().updated({"description": description, "building": building, "simulated": built})
