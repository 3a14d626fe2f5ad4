"""How the commands that make or open a run show it, and the exit status that follows."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import typer

from shaketable.cli.common import interactive, print_json, print_table, say, warn
from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2

if TYPE_CHECKING:
    from shaketable.analysis.comparison import Comparison
    from shaketable.runs import Run

EXIT_STATUS = {"fault": 3, "interrupted": 130, "stopped": 130}


def centring(centred: bool) -> bool | Callable[[], bool]:
    """The ``centred`` of a Connection: the flag, or at a terminal a question."""
    if centred or not interactive():
        return centred
    question = (
        "The table has no limit switches. Slide it to the middle of its travel. Is it there, and are hands clear?"
    )
    return lambda: typer.confirm(question, err=True)


def show_comparison(comparison: "Comparison", as_json: bool, extra: Mapping[str, Any] | None = None) -> None:
    from shaketable.analysis.fidelity import table_spectra
    from shaketable.rig.spans import level_name

    run, spectra = comparison.run, table_spectra(comparison)
    if as_json:
        fidelity = {"table_spectra": spectra.summary()} if spectra else {}
        print_json(comparison.summary() | fidelity | dict(extra or {}))
        return
    cut_short = run.outcome != "completed"
    say(f"\n{run.name} on {comparison.rig.name}: {run.source}, {run.outcome}")
    rows = [
        (
            drift.span.name,
            f"{1000 * drift.measured_peak_m:.2f}",
            f"{1000 * drift.predicted_peak_m:.2f}",
            f"{drift.nrmse:.3f}" if drift.resolved else "unresolved",
            f"{1000 * drift.noise_floor_m:.2f}",
        )
        for drift in comparison.drifts
    ]
    print_table(("Peak drift", "measured, mm", "predicted, mm", "nrmse", "noise floor, mm"), rows)
    if len(comparison.storeys) < len(comparison.drifts) or not all(drift.resolved for drift in comparison.drifts):
        felt = [
            (
                level_name(trace.level).capitalize(),
                f"{trace.measured_peak_m_s2 / G_M_S2:.3f}",
                f"{trace.predicted_peak_m_s2 / G_M_S2:.3f}",
                f"{trace.nrmse:.3f}",
            )
            for trace in comparison.accelerations
        ]
        print_table(("Peak acceleration", "measured, g", "predicted, g", "nrmse"), felt)
    say(
        f"{run.samples} samples at {run.rate_hz:g} Hz, {run.samples_lost} lost. "
        f"Both traces pass a {comparison.highpass_hz:g} Hz high-pass filter."
    )
    if comparison.table is not None:
        say(f"The table followed its target with an nrmse of {comparison.table.nrmse:.3f}.")
    if spectra and comparison.table is not None:
        say(
            spectra.line
            + " `shaketable tune` can correct the drive." * (comparison.table.nrmse > 0.25 and not cut_short)
        )
    if not cut_short and any(drift.resolved and drift.nrmse > 0.3 for drift in comparison.drifts):
        say("An nrmse of 0 is a perfect match. This model is off: `shaketable calibrate` fits it to the building.")
    warn(*comparison.warnings)


def finish_run(make: Callable[[], "Run"], as_json: bool, extra: Mapping[str, Any] | None = None) -> None:
    """Make a run, leave its picture in its folder, show it, and exit as its outcome requires."""
    from shaketable.analysis.comparison import compare
    from shaketable.runs import open_run
    from shaketable.workflows.connection import Interrupted

    try:
        run = make()
    except Interrupted as interrupt:
        run = open_run(interrupt.folder)
    if run.outcome == "fault":
        say(f"Error: {run.manifest.reason}", stderr=True)
    elif run.outcome != "completed":
        say("Interrupted. The table has stopped, and the data so far is kept.", stderr=True)
    comparison = compare(run)
    show_comparison(comparison, as_json, extra)

    from shaketable.present.figures.fidelity import save_fidelity
    from shaketable.present.figures.overlay import save_overlay

    try:
        pictures = [path.name for path in (save_overlay(comparison), save_fidelity(comparison)) if path]
        say(f"Saved in {run.folder}, with {' and '.join(pictures)}.", stderr=as_json)
    except InputError as error:
        warn(f"The samples are in {run.folder}, but the picture is not. {error}")
    if run.outcome in EXIT_STATUS:
        raise typer.Exit(EXIT_STATUS[run.outcome])
