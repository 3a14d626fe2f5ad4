"""The words that go with a run's traces."""

import math
from collections.abc import Sequence

from shaketable.ui.plots.bars import figures
from shaketable.workflows.run_traces import RunTraces, Score

NRMSE = "nrmse is the prediction's error: 0 is a perfect match, and 1 is no better than predicting no motion."


def title(traces: RunTraces) -> str:
    outcome = traces.manifest.outcome if traces.comparison else "completed"
    return f"{traces.manifest.source.capitalize()}: {traces.name}" + ("" if outcome == "completed" else f" ({outcome})")


def score(of: Score) -> str:
    peaks = f"peak {figures(1000 * of.measured_peak_m)}, predicted {figures(1000 * of.predicted_peak_m)}"
    return f"{peaks} · nrmse {of.nrmse:.2f}" if of.resolved else f"{peaks} · unresolved"


def filtering(traces: RunTraces) -> str:
    unpredicted = [each.resolved and each.predicted_peak_m < 0.1 * each.measured_peak_m for each in traces.scores]
    kind = "zero-phase" if traces.comparison else "causal"
    words = f"Model: {traces.rig.name}. Both traces pass a {traces.highpass_hz:g} Hz high-pass, {kind}"
    if floors_m := [each.noise_floor_m for each in traces.scores if each.noise_floor_m >= 0]:
        words += f"; noise floor {1000 * max(floors_m):.2g} mm rms"
    words += f". {traces.samples_lost or 'No'} samples lost."
    if traces.manifest.motion is None and unpredicted and all(unpredicted):
        return f"The model feels only the table, so it cannot foresee a push on the building. {words}"
    return words


def warnings(traces: RunTraces) -> Sequence[str]:
    return traces.comparison.warnings if traces.comparison else traces.manifest.warnings


def interval(value: float, uncertainty: float) -> str:
    """To the places that the uncertainty's first two figures have, and never with an exponent."""
    if not 0 < uncertainty < math.inf:
        return figures(value)
    places = min(3, max(0, 1 - math.floor(math.log10(uncertainty))))
    return f"{value:.{places}f} ± {max(uncertainty, 10**-places):.{places}f}"


def cursors(times_s: Sequence[float]) -> str:
    apart_s = abs(times_s[1] - times_s[0])
    rate = f", or {1 / apart_s:.3g} Hz" if apart_s > 1e-3 else ""
    return f"A {times_s[0]:.3f} s, B {times_s[1]:.3f} s: {apart_s:.3f} s apart{rate}. Drag them; the wheel zooms."
