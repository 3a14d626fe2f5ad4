"""What yielding and braces did in a prediction: ductility, the drift that stays, and where the energy went."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.model.errors import collapse_words
from shaketable.present.peaks import millimetres
from shaketable.present.values import Cell, Reading, ResultTable
from shaketable.workflows.predict import Prediction
from shearframe import Energy, ShearFrame


def link_names(frame: ShearFrame) -> dict[int, str]:
    """The bearing and the storeys, by the index of the level that stands on each."""
    storeys = {frame.link(storey): f"Storey {storey}" for storey in range(1, frame.floors + 1)}
    return ({0: "Bearing"} if frame.isolator else {}) | storeys


def yielding_table(prediction: Prediction) -> ResultTable:
    """A ductility below 1 means that the storey stayed elastic."""
    frame = prediction.frame
    ductility = prediction.level_peak_drift_m / frame.level_yield_drift_m
    rows: list[list[Cell]] = [
        [
            name,
            "" if np.isnan(ductility[i]) else Reading(ductility[i]),
            millimetres(abs(prediction.level_permanent_m[i])),
        ]
        for i, name in link_names(frame).items()
    ]
    return ResultTable(("", "Ductility", "Permanent drift, mm"), rows, "Yielding and slipping")


def energy_shares(energy: Energy) -> dict[str, Array]:
    """The histories of those sinks that took any energy, in J, by their names."""
    sinks = {
        "the frame's own damping": energy.damping_j,
        "dashpots": energy.dashpots_j,
        "friction braces": energy.friction_j,
        "yielding": energy.yielding_j,
    }
    return {name: taken_j for name, taken_j in sinks.items() if taken_j.any()}


def energy_words(energy: Energy) -> str:
    given_j = energy.input_j[-1]
    shares = [f"{name} {100 * taken_j[-1] / given_j:z.0f} %" for name, taken_j in energy_shares(energy).items()]
    left = f"{100 * energy.stored_j[-1] / given_j:z.0f} % is still in the building"
    return f"The ground put in {given_j:.3g} J. It went to: {', '.join(shares)}; {left}."


def yielding_lines(prediction: Prediction) -> list[str]:
    """The table in a few words, for a place with little room."""
    if collapse := prediction.response.collapse:
        return [collapse_words(collapse)]
    if not prediction.frame.hysteretic:
        return []
    ductility = ", ".join("elastic" if np.isnan(each) else f"{each:.2g}" for each in prediction.ductility)
    yields = [] if np.isnan(prediction.ductility).all() else [f"ductility {ductility}"]
    if np.isnan(prediction.permanent_drift_m).all():
        unknown = "A model with fitted slips cannot predict the permanent drift."
        return [*(f"From the lowest storey: {words}." for words in yields), unknown]
    stays = ", ".join(str(millimetres(abs(drift_m))) for drift_m in prediction.permanent_drift_m)
    return [f"From the lowest storey: {'; '.join([*yields, f'permanent drift {stays} mm'])}."]
