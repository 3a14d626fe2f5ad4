"""The charts of the model alone: a prediction, mode shapes, a planned motion and its response spectrum."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import DISCLAIMER, G_M_S2
from shaketable.motion import Motion, Plan, plain_name
from shaketable.motion.codes import FOR_TEACHING
from shaketable.present.charts import Axis, Band, Bars, Chart, Layer, Line, Marks, Panel, Points
from shaketable.present.figures.hysteresis import energy_panel, predicted_loops
from shaketable.present.figures.parts import centred_axis, period_axis, stacked, time_axis
from shaketable.rig.building import Building
from shaketable.workflows.predict import Prediction
from shaketable.workflows.preview import MotionPreview
from shaketable.workflows.spectrum import MotionSpectrum
from shearframe import Modes

_MOST_MODES_DRAWN = 6
_FEW_PERIODS = 20  # a line through fewer would pass for the spectrum between them


def model_chart(
    panels: Sequence[Panel], title: str, width_in: float, heights_in: Sequence[float], widths: Sequence[float] = (1,)
) -> Chart:
    """A chart whose title says that nothing in it was measured."""
    chart = Chart(panels, f"{title[:150]} (model)", footer=DISCLAIMER, source="model")
    return replace(chart, width_in=width_in, heights_in=heights_in, widths=widths)


def prediction_chart(prediction: Prediction) -> Chart:
    """Histories of the load and of some drifts, beside every storey's peak, and any hysteresis loops."""
    response = prediction.response
    time_s = response.time_s
    time = time_axis(time_s[-1])
    collapse = response.collapse
    peaks_m = np.nanmax(np.abs(response.drift_m), axis=0) if collapse else prediction.peak_drift_m
    storeys = sorted({*np.linspace(0, len(peaks_m) - 1, 3).round().astype(int), peaks_m.argmax()})
    storey_axis = centred_axis("", "mm", 1000 * peaks_m, shared="storeys")
    traces = [
        (Axis("Damper", "mm"), response.damper_stroke_m),
        *((replace(storey_axis, name=f"Storey {i + 1}"), response.drift_m[:, i]) for i in reversed(storeys)),
        (Axis("Bearing", "mm"), response.bearing_travel_m),
    ]
    histories = [
        Panel(time, axis, [Line(time_s, 1000 * drift_m, colour="predicted", width=0.8)])
        for axis, drift_m in traces
        if drift_m is not None
    ]
    if prediction.force_n is None:
        axis, load = Axis("Ground", "g"), prediction.table_m_s2 / G_M_S2
    else:
        axis, load = Axis("Total force", "N"), prediction.force_n.sum(axis=1)
    layers: list[Layer] = [Line(time_s, load, colour="ink", width=0.6)]
    if collapse:
        layers.append(Marks("x", [collapse.time_s], colour="danger", texts=[f"storey {collapse.storey} collapses"]))
    histories.append(Panel(time, axis, layers))
    if energy := energy_panel(prediction):
        histories.append(energy)
    panels = [
        *stacked(histories, legends=True),
        replace(_peak_profile(prediction.rig.building, peaks_m), column=1, rows=len(histories)),
    ]
    title = f"{prediction.name} on {prediction.rig.name}"
    if not (energy or prediction.frame.hysteretic):
        return model_chart(panels, title, 11, [1.15], (3, 1))
    loops = predicted_loops(prediction)
    rows = len(histories) // len(loops)
    panels += [replace(loop, column=2, row=rows * i, rows=rows) for i, loop in enumerate(loops)]
    return model_chart(panels, title, 13.5, [1.7], (3, 1, 1.2))


def _peak_profile(building: Building, peaks_m: Array) -> Panel:
    percent = 100 * peaks_m / building.heights_m
    bands = [100 * band for band in building.drift_bands]
    right = max(1.15 * percent.max(), 1.1 * bands[0])
    layers: list[Layer] = [
        Band("x", low, high, colour="warning", opacity=0.1 * number)
        for number, (low, high) in enumerate(zip(bands, [*bands[1:], max(right, bands[-1])], strict=True), 1)
    ]
    layers.append(Bars(percent, range(1, len(percent) + 1), colour="ink", thickness=0.5))
    return Panel(
        Axis("Peak drift", "% of height", low=0, high=right),
        Axis("Storey", low=0.4, high=len(percent) + 0.6, whole_numbers=True),
        layers,
        note=f"bands at {', '.join(f'{band:g}' for band in bands)} %",
        grid="none",
    )


def modes_chart(found: Modes, rig_name: str) -> Chart:
    """The lowest shapes, each scaled to the same width."""
    levels = ["table", *found.levels]
    fractions = found.effective_mass_kg / found.effective_mass_kg.sum()
    panels = [
        Panel(
            Axis(low=-1.25, high=1.25, ticks={}),
            Axis(ticks=dict(enumerate(levels)), shared="levels", labelled=not i),
            [
                Marks("x", [0], colour="faint", dash="solid"),
                Line(np.append(0, shape / np.abs(shape).max()), range(len(levels)), width=1.5, marker="dot"),
            ],
            f"Mode {i + 1}: {found.frequencies_hz[i]:.3g} Hz",
            note=f"{100 * fractions[i]:.1f} % of the mass",
            column=i,
        )
        for i, shape in enumerate(found.shapes[:_MOST_MODES_DRAWN])
    ]
    return model_chart(panels, f"Modes of {rig_name}", max(6.5, 1.5 + 1.7 * len(panels)), [2.9 + 0.1 * len(levels)])


def _spectrum_panel(axis: Axis, periods_s: Array, values: Array, modes_s: Array, more: Sequence[Layer] = ()) -> Panel:
    """A response spectrum, with the lowest modes marked and numbered."""
    order = np.argsort(periods_s)
    modes_s = modes_s[:_MOST_MODES_DRAWN]
    names = [f"{i + 1}" if i else f"1: {period_s:.2f} s" for i, period_s in enumerate(modes_s)]
    layers = [
        Line(periods_s[order], values[order], width=1.5, marker="dot" if order.size < _FEW_PERIODS else None),
        Marks("x", modes_s, colour="predicted", texts=names),
        *more,
    ]
    every_s = np.append(periods_s, modes_s)
    return Panel(period_axis([every_s.min() / 1.1, every_s.max() * 1.1]), replace(axis, low=0, may_be_log=True), layers)


def spectrum_chart(result: MotionSpectrum) -> Chart:
    """Pseudo-acceleration and displacement against period."""
    curve = result.curve
    at_modes = result.at_modes
    modes_s = at_modes.periods_s[:_MOST_MODES_DRAWN]
    ground = Marks("y", [result.motion.pga_m_s2 / G_M_S2], "peak of the ground", dash="dashed")
    panels = []
    for axis, values, at_mode, more in (
        (Axis("Pseudo-acceleration", "g"), curve.psa_g, at_modes.psa_g, [ground, *design_lines(result)]),
        (Axis("Displacement", "mm"), 1000 * curve.sd_m, 1000 * at_modes.sd_m, []),
    ):
        points = Points(modes_s, at_mode[: modes_s.size], f"modes of {result.rig.name}", "predicted", marker="diamond")
        panels.append(_spectrum_panel(axis, curve.periods_s, values, modes_s, [points, *more]))
    title = f"Response spectrum of {result.motion.name} at {100 * curve.damping_ratio:g} % damping"
    chart = model_chart(stacked(panels), title, 9, (3.1, 2.1))
    return replace(chart, caption=FOR_TEACHING) if result.code_name else chart


def design_lines(result: MotionSpectrum) -> list[Layer]:
    """The design spectrum and the strengths for one ductility, where those were asked for."""
    order = np.argsort(result.curve.periods_s)
    periods_s = result.curve.periods_s[order]
    lines: list[Layer] = []
    if result.code_psa_g is not None:
        lines.append(Line(periods_s, result.code_psa_g[order], result.code_name, "third", dash="long", width=1.5))
    if found := result.yielding:
        label = f"strength for a ductility of {found.ductility:g}"
        lines.append(Line(periods_s, found.yield_g[order], label, "fourth", dash="dash-dot", width=1.5))
    return lines


def planned_spectrum_chart(preview: MotionPreview) -> Chart:
    """The pseudo-acceleration of a motion as the table would play it."""
    spectrum = preview.spectra.curve
    modes_s = preview.spectra.at_modes.periods_s
    panel = replace(
        _spectrum_panel(Axis(unit="g"), spectrum.periods_s, spectrum.psa_g, modes_s, design_lines(preview.spectra)),
        title=f"Response spectrum, {spectrum.damping_ratio:.0%} damping",
        note="dotted: the building's modes" if len(modes_s) else "",
    )
    return Chart([panel], source="planned")


def _history_panel(title: str, unit: str, values: Array, dt_s: float, length_s: float, note: str = "") -> Panel:
    line = Line(dt_s * np.arange(len(values), dtype=np.float64), values)
    return Panel(time_axis(length_s), centred_axis("", unit, values), [line], title, note=note)


def plan_chart(plan: Plan) -> Chart:
    """The acceleration and the travel that a motion asks of the table."""
    times = 1 / plan.rate_hz, plan.duration_s
    panels = [
        _history_panel("Table acceleration", "g", plan.target_m_s2 / G_M_S2, *times, plain_name(plan.motion.name)),
        _history_panel("Table travel", "mm", 1000 * plan.displacement_m, *times),
    ]
    return Chart(stacked(panels), source="planned")


def motion_chart(motion: Motion) -> Chart:
    """The same before it meets a table. It has no travel yet, since that depends on the table's band."""
    panel = _history_panel("Ground acceleration", "g", motion.accel_m_s2 / G_M_S2, motion.dt_s, motion.duration_s)
    return Chart([panel], motion.name, heights_in=[2.4])
