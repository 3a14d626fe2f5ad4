"""The words that go with a run's traces."""

from collections.abc import Sequence

from shaketable.analysis.run_traces import RunTraces
from shaketable.present.run import model_verdict


def title(traces: RunTraces) -> str:
    """The source and the name of a run, and its outcome if it did not complete."""
    named = f"{traces.manifest.source.capitalize()}: {traces.name}"
    if traces.comparison is None or traces.manifest.outcome == "completed":
        return named
    return f"{named} ({traces.manifest.outcome})"


def filtering(traces: RunTraces) -> str:
    """The model, the filter, the noise floor and the lost samples."""
    kind = "zero-phase" if traces.comparison else "causal"
    words = f"Model: {traces.rig.name}. Both traces pass a {traces.highpass_hz:g} Hz high-pass, {kind}"
    if floors_m := [each.noise_floor_m for each in traces.scores if each.noise_floor_m >= 0]:
        words += f"; noise floor {1000 * max(floors_m):.2g} mm rms"
    words += f". {traces.samples_lost or 'No'} samples lost."
    if traces.comparison and (verdict := model_verdict(traces.comparison)).kind == "unexplained":
        return verdict.text + " " + words
    return words


def warnings(traces: RunTraces) -> Sequence[str]:
    """What to know before trusting a run's traces."""
    return traces.comparison.warnings if traces.comparison else traces.manifest.warnings


def cursors(times_s: Sequence[float]) -> str:
    """The times of two cursors, and the interval and frequency between them."""
    apart_s = abs(times_s[1] - times_s[0])
    rate = f", or {1 / apart_s:.3g} Hz" if apart_s > 1e-3 else ""
    return f"A {times_s[0]:.3f} s, B {times_s[1]:.3f} s: {apart_s:.3f} s apart{rate}. Drag them; the wheel zooms."
