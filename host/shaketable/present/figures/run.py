"""The charts of one run: measured over predicted drift, the table's motion, spectra, and a hybrid test's loop."""

from dataclasses import replace

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import DAMPING_RATIO, table_spectra
from shaketable.analysis.run_traces import Score
from shaketable.analysis.traces import DriftTrace
from shaketable.core.arrays import peak
from shaketable.core.units import DISCLAIMER, G_M_S2
from shaketable.model import modes_hz
from shaketable.present.charts import Axis, Band, Chart, Layer, Line, Marks, Panel, Points
from shaketable.present.figures.parts import centred_axis, pair, period_axis, series, stacked, time_axis
from shaketable.present.peaks import millimetres, nrmse_label, peak_words, scores_line
from shaketable.present.run import filter_line
from shaketable.present.verdict import table_stood_still
from shaketable.rig import TABLE
from shaketable.rig.spans import level_name
from shearframe import response_spectrum
from shearframe.measure.drift import USUAL_CORNER_HZ
from shearframe.measure.spectra import fourier_amplitude, shown_range_hz

FEWEST_SAMPLES = 16  # a shorter run has no charts
_CLOSE_UP_SWINGS = 18
_LEGIBLE_SWINGS = 80  # more than these across a page run together
_TABLE_CLOSE_UP_S = 3.0


def overlay_chart(comparison: Comparison) -> Chart:
    """The table at the bottom and the storeys above it. Accelerations stand in for drifts that sink into the noise."""
    run = comparison.run
    run.require_lengths()
    time_s = comparison.time_s
    length_s = max(run.samples, 1) / run.rate_hz
    time = time_axis(length_s)
    outside = ((0, comparison.window_s[0]), (comparison.window_s[1], run.samples / run.rate_hz))
    unscored = [Band("x", start_s, end_s) for start_s, end_s in outside if end_s > start_s]
    isolated = any(drift.span.kind == "bearing" for drift in comparison.drifts)
    storeys_mm = (1000 * each for drift in comparison.storeys for each in (drift.measured_m, drift.predicted_m))
    storey_axis = centred_axis("", "mm", *storeys_mm, shared="storeys")

    panels = []
    for drift, acceleration in zip(comparison.drifts, comparison.accelerations, strict=True):
        if isolated and drift.span.kind == "storey" and not drift.scored:
            lines = pair(time_s, acceleration.measured_m_s2 / G_M_S2, acceleration.predicted_m_s2 / G_M_S2)
            axis = Axis(level_name(acceleration.level).capitalize(), "g")
            scores = f"{nrmse_label(acceleration.nrmse)} · drift's {peak_words(Score.of(drift), 'mm')}"
        else:
            lines = pair(time_s, 1000 * drift.measured_m, 1000 * drift.predicted_m)
            axis = replace(storey_axis if drift.span.kind == "storey" else Axis(unit="mm"), name=drift.span.name)
            scores = scores_line(Score.of(drift), unit="mm")
            scores += f" · noise floor {millimetres(drift.noise_floor_m)} mm"
        panels.append(Panel(time, axis, [*unscored, *lines], note=scores, legend=drift is comparison.drifts[-1]))

    table_g = comparison.table_in_band_m_s2 / G_M_S2
    table: list[Layer] = [*unscored, Line(time_s, table_g, colour="ink", width=0.6)]
    if run.samples_lost:
        lost_s = time_s[run.lost]
        table.append(Points(lost_s, np.full(len(lost_s), -peak(table_g)), "lost samples", "danger", marker="tick"))
    followed = ""
    if comparison.table is not None and comparison.table.scored:
        followed = f"measured; {nrmse_label(comparison.table.nrmse)} against the target"
    ending = "" if run.outcome == "completed" else f", {run.outcome}"
    shown = "Measured (solid) against predicted (dashed)" if comparison.has_model else "The measured motion"
    return Chart(
        stacked([*reversed(panels), Panel(time, Axis("Table", "g"), table, note=followed)], legends=True),
        f"{run.name[:150]} on {comparison.rig.name[:60]} ({run.source}{ending})",
        caption=f"{shown}. The lowest trace is the table's.",
        footer=f"{filter_line(comparison)} {DISCLAIMER}",
        source=run.source,
        width_in=10,
        heights_in=[1.15],
    )


def _first_mode_s(comparison: Comparison) -> float:
    """As measured; failing that, what the filter's corner suggests."""
    if comparison.structure is not None and np.isfinite(comparison.structure.frequency_hz):
        return 1 / comparison.structure.frequency_hz
    return 1 / (3 * (comparison.highpass_hz or USUAL_CORNER_HZ))


def close_up_panel(comparison: Comparison, drift: DriftTrace) -> Panel:
    """Measured against predicted, for a few swings around the largest measured one."""
    time_s = comparison.time_s
    reach_s = _CLOSE_UP_SWINGS / 2 * _first_mode_s(comparison)
    close = np.abs(time_s - time_s[drift.window][np.abs(drift.measured_m[drift.window]).argmax()]) <= reach_s
    lines = pair(time_s[close], 1000 * drift.measured_m[close], 1000 * drift.predicted_m[close], 1.8)
    return Panel(time_axis(time_s[close][-1], time_s[close][0]), Axis(drift.span.name, "mm", shared="drift"), lines)


def close_up_chart(comparison: Comparison) -> Chart | None:
    """For a run so long that its swings run together in the overlay."""
    run = comparison.run
    if not comparison.drifts or run.samples / run.rate_hz < _LEGIBLE_SWINGS * _first_mode_s(comparison):
        return None
    panel = close_up_panel(comparison, max(comparison.drifts, key=lambda drift: drift.measured_peak_m))
    return Chart([panel], caption="The swings around the largest measured drift, close up.", source=run.source)


def fidelity_chart(comparison: Comparison) -> Chart | None:
    """The achieved motion over the target. None if there is no target, or no sensor on the table."""
    run = comparison.run
    trace = comparison.table
    spectra = table_spectra(comparison)
    if trace is None or spectra is None:
        return None
    time_s = np.arange(len(trace.target_m_s2)) / run.rate_hz
    start_s = max(0.0, time_s[np.abs(trace.target_m_s2).argmax()] - _TABLE_CLOSE_UP_S / 2)
    whole = Axis("Time", "s", low=0, high=time_s[-1])
    close = replace(whole, close_up=(start_s, start_s + _TABLE_CLOSE_UP_S))
    table = Axis("Table", "g")
    in_time = [
        series(0, time_s, trace.achieved_m_s2 / G_M_S2, "achieved", 1.3),
        series(1, time_s, trace.target_m_s2 / G_M_S2, "target", 1.3),
    ]
    thin = [replace(line, width=0.7) for line in in_time]
    responses: list[Layer] = [
        series(0, spectra.periods_s, spectra.achieved_psa_g, "achieved", 1.3),
        series(1, spectra.periods_s, spectra.target_psa_g, "target", 1.3),
        Marks("x", 1 / modes_hz(comparison.rig)),
    ]
    dotted = "; the model's modes are dotted" if comparison.has_model else ""
    spectrum = Panel(period_axis(spectra.periods_s), Axis("PSA", "g", low=0, may_be_log=True), responses, legend=False)
    panels = [
        Panel(whole, table, thin, note=f"within the table's band; nrmse {trace.nrmse:.3f}", columns=2),
        Panel(close, table, in_time, note="around the target's peak", row=1, legend=False),
        replace(spectrum, note=f"response spectra at {DAMPING_RATIO:.0%}{dotted}", row=1, column=1),
    ]
    return Chart(
        panels,
        f"The table in {run.name[:150]} on {run.rig.name[:60]} ({run.source})",
        caption=f"What the table was asked to do, and what its sensor measured. {spectra.line}",
        footer=DISCLAIMER,
        source=run.source,
        width_in=10,
        heights_in=[1.85],
    )


def table_spectrum(comparison: Comparison, label: str = "", index: int = 0) -> Line:
    """The response spectrum of the table's measured motion, in g against the period."""
    run = comparison.run
    low_hz, high_hz = run.rig.table.band_hz
    shortest_s = max(1 / high_hz, 5 / run.rate_hz)
    periods_s = np.geomspace(shortest_s, max(1 / low_hz, 10 * shortest_s), 60)
    psa_g = response_spectrum(comparison.table_m_s2, 1 / run.rate_hz, periods_s, DAMPING_RATIO).psa_g
    return series(index, periods_s, psa_g, label, 1.8)


def table_chart(comparison: Comparison) -> Chart | None:
    """Target against achieved motion. With no target, the measured spectrum."""
    if TABLE not in comparison.run.levels or table_stood_still(comparison):
        return None
    if chart := fidelity_chart(comparison):
        return chart
    line = table_spectrum(comparison)
    response = Axis("Peak response", "g", low=0, may_be_log=True)
    panel = Panel(period_axis(line.x, "Natural period"), response, [line, Marks("x", 1 / modes_hz(comparison.rig))])
    dotted = ", with the model's modes dotted" if comparison.has_model else ""
    caption = (
        f"The response spectrum of the table's measured motion, at {100 * DAMPING_RATIO:g} % damping{dotted}. "
        "This run played no target motion to set against it."
    )
    return Chart([panel], caption=caption, source=comparison.run.source, heights_in=[2.1])


def spectra_chart(comparison: Comparison) -> Chart | None:
    """Each level's Fourier amplitude, measured and predicted, over the range in which something was measured."""
    traces = comparison.accelerations
    rate_hz = comparison.run.rate_hz
    if not traces:
        return None
    measured = [fourier_amplitude(trace.measured_m_s2[trace.window] / G_M_S2, rate_hz) for trace in traces]
    top_hz = max(shown_range_hz(*spectrum) for spectrum in measured)
    frequency = Axis("Frequency", "Hz", low=0, high=top_hz, may_be_log=True, shared="frequency")
    panels = []
    for trace, (frequency_hz, amplitude) in zip(traces, measured, strict=True):
        shown = frequency_hz <= top_hz
        predicted = None
        if comparison.has_model:
            predicted = fourier_amplitude(trace.predicted_m_s2[trace.window] / G_M_S2, rate_hz)[1][shown]
        level = Axis(level_name(trace.level).capitalize(), "g s", low=0, may_be_log=True)
        panels.append(Panel(frequency, level, pair(frequency_hz[shown], amplitude[shown], predicted)))
    caption = (
        "How much of each frequency there is in each level's acceleration (its Fourier amplitude). The peaks are the "
        "building's modes."
    )
    if comparison.has_model:
        caption += " A predicted peak to the right of the measured one means that the model is too stiff or too light."
    return Chart(stacked(panels[::-1]), caption=caption, source=comparison.run.source, heights_in=[0.95])


def hybrid_chart(comparison: Comparison) -> Chart | None:
    """The ground, the table against the virtual part, and what feedback changed. None unless the run is hybrid."""
    scores = comparison.hybrid
    if scores is None:
        return None
    time_s = comparison.time_s
    time = time_axis(time_s[-1])
    tracking = [
        series(0, time_s, 1000 * scores.table_m, "table, measured"),
        series(2, time_s, 1000 * scores.interface_m, "virtual top"),
    ]
    ground = Line(time_s, scores.ground_m_s2 / G_M_S2, colour="ink", width=0.6)
    panels = [
        Panel(time, Axis(unit="mm"), tracking, "Tracking"),
        Panel(time, Axis(unit="g"), [ground], "Ground, under the virtual part"),
    ]
    caption = (
        "The table was to follow the top of the virtual part, which the ground and the building's measured base shear "
        "move."
    )
    if scores.no_feedback_m is not None:
        largest = int(np.argmax([drift.measured_peak_m for drift in comparison.drifts]))
        drift = comparison.drifts[largest]
        lines = [
            series(0, time_s, 1000 * drift.measured_m, "measured"),
            series(3, time_s, 1000 * scores.no_feedback_m[:, largest], "with no feedback", 0.9),
        ]
        panels.insert(0, Panel(time, Axis(unit="mm"), lines, f"Drift of {drift.span.name.lower()}"))
        caption += (
            " With no feedback it would have played the model's motion instead; that drift is worked out from this "
            "run, for a linear building."
        )
    return Chart(stacked(panels, legends=True), caption=caption, source=comparison.run.source, heights_in=[1.3])
