"""The charts of a calibration, a pluck test and a change."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.comparison import Comparison, compare
from shaketable.core.arrays import Array
from shaketable.core.levels import Level
from shaketable.core.units import DISCLAIMER
from shaketable.present.calibration import MEASURED_SHAPES, measured_shapes
from shaketable.present.charts import COLOURS, Area, Axis, Bars, Chart, Colour, Layer, Line, Marks, Panel, Points
from shaketable.present.figures.parts import centred_axis, named_rows, pair, series, stacked, time_axis
from shaketable.present.plain import plain_score
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration
from shaketable.workflows.changes import Changes
from shaketable.workflows.pluck import Pluck
from shearframe import AmplitudeCurve

_COHERENT = 0.5  # below this, most of what a sensor felt did not come from the table
MOST_SHAPES = 5
_CYCLES = 16  # more would merge into a block of colour
_FREQUENCY_SPAN = 0.02  # the least that an axis shows either side of a frequency, or scatter would look like a trend


def _transfer_panels(calibration: Calibration, sensor: int) -> list[Panel]:
    """One sensor's gain, phase and coherence."""
    transfer = calibration.transfer
    name = transfer.names[sensor]
    hz = np.array(transfer.frequency_hz)
    measured = transfer.measured[:, sensor]
    fitted = transfer.fitted[:, sensor]
    coherence = transfer.coherence[:, sensor]
    trusted = np.where(coherence >= _COHERENT, 1.0, np.nan)
    frequency = Axis("Frequency", "Hz", low=0, high=hz[-1], may_be_log=True, shared="frequency")
    modes = Marks("x", calibration.frequencies_hz, colour="faint", dash="solid", width=0.5)
    gains: list[Layer] = [
        modes,
        Line(hz, np.abs(measured), width=0.7, opacity=0.35, guide=True),
        series(0, hz, np.abs(measured) * trusted, "measured", 1.3),
        series(1, hz, np.abs(fitted), "fitted"),
    ]
    phases: list[Layer] = [
        modes,
        series(0, hz, _degrees(measured) * trusted, "measured", 1.3),
        series(1, hz, _degrees(fitted) * trusted, "fitted"),
    ]
    quarters = {float(angle): f"{angle}" for angle in (-180, -90, 0, 90)}
    coherent: list[Layer] = [
        Area(hz, np.zeros(len(hz)), coherence),
        Line(hz, coherence, colour="faint", width=0.7, guide=True),
    ]
    return [
        Panel(frequency, Axis(f"{name} / table", low=0.01, high=300, log=True), gains, grid="none"),
        Panel(frequency, Axis("Phase", "°", low=-230, high=140, ticks=quarters), phases, legend=False, grid="none"),
        Panel(frequency, Axis("Coherence", low=0, high=1.05, ticks={0: "0", 1: "1"}), coherent, grid="none"),
    ]


def _degrees(values: NDArray[np.complex128]) -> Array:
    """Cut at 135°, where a lightly damped building does not linger."""
    return np.asarray(np.angle(values * np.exp(0.25j * np.pi), deg=True) - 45)


def _shape_panel(calibration: Calibration, modes: dict[int, tuple[Colour, Colour]]) -> Panel:
    """The shapes of some modes, each in its colours for measured and for fitted."""
    floors = [curve.floor for curve in calibration.transfer.curves]
    measured = measured_shapes(calibration)
    layers: list[Layer] = [Marks("x", [0], colour="faint", dash="solid", width=0.5)]
    for mode, (of_measured, of_fitted) in modes.items():
        shape = calibration.shapes[mode - 1]
        label = f"{calibration.frequencies_hz[mode - 1]:.2f} Hz"
        layers.append(Line([0, *shape], range(len(shape) + 1), label, of_fitted))
        if mode in measured:
            layers.append(Points(measured[mode], floors, colour=of_measured, marker="ring", size=7))
    across = Axis("Shape", low=-1.25, high=1.25, whole_numbers=True)
    up = Axis("Floor", low=0, high=len(calibration.shapes) * 1.05, whole_numbers=True)
    return Panel(across, up, layers, grid="none")


def _modes_shown(calibration: Calibration) -> range:
    return range(1, min(len(calibration.shapes), MOST_SHAPES) + 1)


def calibration_chart(calibration: Calibration) -> Chart:
    """Measured against fitted transfer functions, a row a sensor, with the mode shapes beside them."""
    rows = [_transfer_panels(calibration, sensor) for sensor in reversed(range(len(calibration.transfer.curves)))]
    panels = [panel for column, each in enumerate(zip(*rows, strict=True)) for panel in stacked(each, column)]
    shapes = _shape_panel(calibration, {mode: (COLOURS[mode - 1],) * 2 for mode in _modes_shown(calibration)})
    return Chart(
        [*panels, replace(shapes, x=replace(shapes.x, name="Shape; ○ measured"), column=3, rows=len(rows))],
        f"Calibration of {calibration.rig.name[:70]} ({calibration.source})",
        caption="How many times harder each floor shakes than the table, at each frequency, and the mode shapes.",
        footer=DISCLAIMER,
        source=calibration.source,
        width_in=12,
        heights_in=[max(1.6, 3 / len(rows))],
        widths=(5.6, 3, 1.5, 2.2),
    )


def transfer_chart(calibration: Calibration, sensor: int) -> Chart:
    """One row of `calibration_chart`, from the top down."""
    gain, *others = _transfer_panels(calibration, sensor)
    modes_hz = calibration.frequencies_hz[:MOST_SHAPES]
    named = Marks("x", modes_hz, texts=[f"{each:.2f} Hz" for each in modes_hz])
    panels = stacked([replace(gain, layers=[*gain.layers, named]), *others])
    return Chart(panels, source=calibration.source, heights_in=(2.5, 1.5, 1))


def shapes_chart(calibration: Calibration) -> Chart:
    """The shapes of `calibration_chart`, a panel each."""
    measured = measured_shapes(calibration)
    panels = [
        replace(
            _shape_panel(calibration, {mode: ("measured", "predicted")}),
            title=f"Mode {mode}, {calibration.frequencies_hz[mode - 1]:.2f} Hz",
            note="" if mode in measured else "no peak to measure",
            column=mode - 1,
            legend=False,
        )
        for mode in _modes_shown(calibration)
    ]
    caption = f"Rings: measured. Lines: the fitted model. {MEASURED_SHAPES}"
    return Chart(panels, caption=caption, source=calibration.source, heights_in=[4])


def before_after_chart(calibration: Calibration, before: Comparison, after: Comparison) -> Chart:
    """One run's measured against predicted drift, with the model as it was described and as it was calibrated."""
    run = before.run
    length_s = run.samples / run.rate_hz
    shown_s = min(length_s, _CYCLES / calibration.frequencies_hz[0])
    strongest_s = np.abs(after.drifts[0].measured_m).argmax() / run.rate_hz
    start_s = min(max(0.0, strongest_s - shown_s / 2), length_s - shown_s)
    time = replace(time_axis(length_s), close_up=(start_s, start_s + shown_s))
    traces_mm = (1000 * each for d in (*before.drifts, *after.drifts) for each in (d.measured_m, d.predicted_m))
    drift_axis = centred_axis("", "mm", *traces_mm, shared="drift")
    panels = []
    for column, (name, comparison) in enumerate((("Before", before), ("After", after))):
        storeys = [
            Panel(
                time,
                replace(drift_axis, name=drift.span.name),
                pair(comparison.time_s, 1000 * drift.measured_m, 1000 * drift.predicted_m, 1.3),
                name,
                note=f"whole run: {plain_score(drift)}" if comparison.has_model else "no model",
                legend=comparison is after,
                grid="none",
            )
            for drift in reversed(comparison.drifts)
        ]
        panels += stacked(storeys, column)
    return Chart(
        panels,
        f"{run.name[:55]}, before and after calibration ({run.source})",
        caption="The model before and after it was fitted. A fit flatters itself on its own run: test it on another.",
        footer=DISCLAIMER,
        source=run.source,
        width_in=12,
        heights_in=[1.45],
    )


def _frequency_axis(frequencies_hz: Array) -> Axis:
    low_hz = (1 - _FREQUENCY_SPAN) * frequencies_hz.min()
    return Axis("Frequency", "Hz", low=low_hz, high=(1 + _FREQUENCY_SPAN) * frequencies_hz.max())


def _damping_axis(percent: Array) -> Axis:
    return Axis("Damping", "%", low=min(0, 1.2 * percent.min()), high=1.3 * percent.max())


def amplitude_chart(calibration: Calibration) -> Chart | None:
    """The first mode's frequency and damping against amplitude. None if the frame itself was not measured."""
    if calibration.failures or calibration.sway_m is None or calibration.sway_range_m is None:
        return None
    curve = calibration.frame.amplitude
    caption = "The first mode changes with amplitude. Beyond these amplitudes the model keeps the last values."
    if curve is None:
        curve = AmplitudeCurve(calibration.sway_range_m, (1, 1), (1, 1))
        caption = "The model is linear: its first mode is the same at every amplitude."
    sway_mm = 1000 * np.array(curve.sway_m)
    sway = Axis("Roof sway", "mm", low=sway_mm[0] / 1.12, high=sway_mm[-1] * 1.12, log=True, shared="sway")
    typical = Marks("x", [1000 * calibration.sway_m], f"typical, {1000 * calibration.sway_m:.2g} mm", dash="dashed")
    trends = (
        (_frequency_axis, calibration.frequencies_hz[0] * np.array(curve.frequency_factor)),
        (_damping_axis, 100 * calibration.damping_ratios[0] * np.array(curve.damping_factor)),
    )
    panels = []
    for column, (axis_for, values) in enumerate(trends):
        fitted = Line(sway_mm, values, "fitted", "predicted", width=1.5, marker="dot")
        panels.append(Panel(sway, axis_for(values), [fitted, typical], column=column))
    title = f"The first mode of {calibration.rig.name[:45]} ({calibration.source})"
    return Chart(
        panels,
        title,
        caption=caption,
        footer=DISCLAIMER,
        source=calibration.source,
        width_in=10,
        heights_in=[3.2],
    )


def fitted_run_chart(calibration: Calibration, run: Run | Path) -> Chart:
    """`before_after_chart` of a stored run."""
    before, after = (compare(run, rig) for rig in (calibration.rig, calibration.calibrated_rig))
    return before_after_chart(calibration, before, after)


def calibration_charts(calibration: Calibration, run: Run | Path) -> list[Chart]:
    """What is kept of a calibration: the fit, a run before and after it, and any change with amplitude."""
    charts = [calibration_chart(calibration), fitted_run_chart(calibration, run)]
    if calibration.amplitude is not None and (amplitude := amplitude_chart(calibration)):
        charts.append(amplitude)
    return charts


def pluck_chart(pluck: Pluck) -> Chart:
    """The decay with its peaks, and how frequency and damping change as it dies away."""
    decay = pluck.decay
    unit, size = pluck.amplitude_unit
    peaks_s, heights = np.array([(peak.time_s, peak.amplitude_m_s2 / size) for peak in decay.peaks]).T
    signal = decay.signal_m_s2 / size
    swings: list[Layer] = [
        Line(decay.time_s, signal, "first mode", width=0.9),
        Points(peaks_s, heights, "peaks in the table", "predicted", size=3.5),
    ]
    level = centred_axis(Level(pluck.level).label.capitalize(), unit, signal)
    panels = [Panel(time_axis(decay.time_s[-1], decay.time_s[0]), level, swings, columns=2)]

    amplitudes = [point.amplitude_m_s2 / size for point in decay.by_amplitude]
    amplitude = Axis("Amplitude", unit, low=0, high=1.1 * max(amplitudes, default=heights[0]), shared="amplitude")
    trends = (
        (_frequency_axis, [point.frequency_hz for point in decay.by_amplitude], decay.frequency_hz),
        (_damping_axis, [100 * point.damping_ratio for point in decay.by_amplitude], 100 * decay.damping_ratio),
    )
    for column, (axis_for, values, whole) in enumerate(trends):
        layers: list[Layer] = [
            Line(amplitudes, values, width=1.5, marker="dot"),
            Marks("y", [whole], "the whole decay", "predicted", dash="dashed", width=1),
        ]
        panels.append(Panel(amplitude, axis_for(np.array([whole, *values])), layers, row=1, column=column))
    title = f"Pluck test ({pluck.source}): {decay.frequency_hz:.3f} Hz, damping {100 * decay.damping_ratio:.2f} %"
    return Chart(panels, title, footer=DISCLAIMER, source=pluck.source, width_in=10, heights_in=(2.5, 2.2))


def changes_chart(changes: Changes) -> Chart:
    """Each storey's change of stiffness, against the band within which it would not count."""
    storeys = changes.storeys
    rows = range(len(storeys))
    change, threshold = 100 * np.array([(storey.change, storey.threshold) for storey in storeys]).T
    unknown = [storey.storey in changes.undetermined for storey in storeys]
    change[unknown] = threshold[unknown] = np.nan
    counts = np.array([storey.significant for storey in storeys])
    layers: list[Layer] = [
        Bars(threshold, rows, "within the uncertainty", "faint", start=-threshold, thickness=0.8, opacity=0.4),
        Bars(np.where(counts, np.nan, change), rows, thickness=0.4),
        Bars(np.where(counts, change, np.nan), rows, "changed" if counts.any() else "", "predicted", thickness=0.4),
        Marks("x", [0], dash="solid"),
    ]
    names = [f"Storey {s.storey} (?)" if s.storey in changes.undetermined else f"Storey {s.storey}" for s in storeys]
    across = centred_axis("Change of stiffness", "%", change, threshold, [1])
    return Chart(
        [Panel(across, named_rows(names), layers, grid="none")],
        f"What changed ({changes.source})",
        footer=DISCLAIMER,
        source=changes.source,
        width_in=8,
        heights_in=[0.6 * len(storeys) + 1],
    )
