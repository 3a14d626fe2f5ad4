"""Shear against drift, and the energy that those loops take."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.response import level_shears_n
from shaketable.present.charts import COLOURS, DASHES, Axis, Chart, Layer, Line, Panel
from shaketable.present.figures.parts import time_axis
from shaketable.present.yielding import energy_shares, link_names
from shaketable.workflows.predict import Prediction

MOST_LOOPS = 4
_MEASURED = (
    "Shear is the described mass above times its acceleration, so it counts damping. A loop's area is the energy lost "
    "in that swing. Accelerometers do not see a drift that stays, so their loops keep to the centre."
)


def loop_panel(name: str, layers: Sequence[Layer]) -> Panel:
    """The hysteresis of one storey, from lines of shear in N against drift in mm."""
    return Panel(Axis("Drift", "mm"), Axis("Shear", "N"), layers, name)


def predicted_loops(prediction: Prediction) -> list[Panel]:
    """The loops of the storeys that drifted most, highest first. A brace's dashpot counts, as a sensor would see it."""
    response = prediction.response
    names = link_names(prediction.frame)
    drift_m = response.level_drift_m
    speed_m_s = np.diff(response.level_velocity_m_s, axis=1, prepend=0.0)
    shear_n = response.level_shear_n + speed_m_s * prediction.frame.dashpots_n_s_per_m
    largest = sorted(names, key=lambda i: -np.nanmax(np.abs(drift_m[:, i])))[:MOST_LOOPS]
    return [
        loop_panel(names[i], [Line(1000 * drift_m[:, i], shear_n[:, i], colour="predicted", width=0.7)])
        for i in sorted(largest, reverse=True)
    ]


def measured_loops_chart(comparison: Comparison) -> Chart | None:
    """The loops of the spans that drifted most, over the model's. None without masses, or a sensor on each level."""
    if (shears_n := level_shears_n(comparison)) is None:
        return None
    drifts = comparison.drifts
    largest = sorted(range(len(drifts)), key=lambda i: -drifts[i].measured_peak_m)[:MOST_LOOPS]
    panels = []
    for i in sorted(largest, reverse=True):
        drift = drifts[i]
        measured_n, predicted_n = (shear_n[drift.window, i] for shear_n in shears_n)
        layers = [
            Line(1000 * drift.predicted_m[drift.window], predicted_n, "predicted", "predicted", width=0.6),
            Line(1000 * drift.measured_m[drift.window], measured_n, "measured", width=0.6),
        ]
        panels.append(replace(loop_panel(drift.span.name, layers), note="" if drift.resolved else "drift unresolved"))
    return replace(loops_chart(panels, comparison.run.source), caption=_MEASURED)


def energy_panel(prediction: Prediction) -> Panel | None:
    """The energy put in, and what each sink has taken, against time."""
    if prediction.energy is None:
        return None
    time_s = prediction.response.time_s
    layers = [Line(time_s, prediction.energy.input_j, "put in", "ink")]
    for (name, taken_j), colour, dash in zip(energy_shares(prediction.energy).items(), COLOURS, DASHES, strict=False):
        layers.append(Line(time_s, taken_j, name, colour, dash=dash))
    return Panel(time_axis(time_s[-1]), Axis("Energy", "J", low=0), layers)


def energy_chart(prediction: Prediction) -> Chart | None:
    panel = energy_panel(prediction)
    return None if panel is None else Chart([panel], source="model")


def loops_chart(loops: Sequence[Panel], source: str) -> Chart:
    """Loops side by side, lowest first."""
    panels = [replace(loop, column=i, legend=not i) for i, loop in enumerate(reversed(loops))]
    return Chart(panels, source=source, heights_in=(2.6,))
