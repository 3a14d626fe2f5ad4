"""How a calibration, a pluck test and a change look in the terminal."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from shaketable.cli.common import print_table, say, warn
from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2

if TYPE_CHECKING:
    from shaketable.runs.calibration import Calibration
    from shaketable.workflows.changes import Changes
    from shaketable.workflows.pluck import Pluck

PEAKS_SHOWN = 12


def give_or_take(value: float, doubt: float) -> str:
    """Both to the second figure of the doubt, and the value to five figures at most."""
    decimals = max(1 - math.floor(math.log10(max(doubt, 1e-3 * abs(value), 1e-9))), 0)
    return f"{value:.{decimals}f} ± {max(doubt, 10**-decimals):.{decimals}f}"


def _damping_percent(ratio: float, doubt: float) -> str:
    """Damping is never negative, so a wide interval is given by its top."""
    if doubt < ratio:
        return give_or_take(100 * ratio, 100 * doubt)
    return f"{100 * ratio:.2g} (up to {100 * min(ratio + doubt, 1):.1f})"


def show_calibration(found: "Calibration") -> None:
    described = found.rig.building.frame().stiffness_n_per_m
    storeys = zip(described, found.stiffness_n_per_m, found.stiffness_ci95_n_per_m, strict=True)
    print_table(
        ("Storey", "Described, N/m", "Fitted, N/m", "Change"),
        (
            (str(storey), f"{was:.5g}", f"cannot be determined (perhaps {now:.4g})", "")
            if storey in found.undetermined
            else (str(storey), f"{was:.5g}", give_or_take(now, doubt), f"{100 * (now / was - 1):+.1f} %")
            for storey, (was, now, doubt) in enumerate(storeys, 1)
        ),
        f"Calibration of {found.rig.name} ({found.source}), with 95 % intervals",
    )
    peaks = {peak.mode: f"{peak.frequency_hz:.2f}" for peak in found.transfer.peaks}
    modes = zip(found.frequencies_hz, found.frequencies_ci95_hz, found.damping_ratios, found.damping_ci95, strict=True)
    print_table(
        ("Mode", "FFT peak, Hz", "Fitted, Hz", "Damping, %", "Shape, from floor 1"),
        (
            (
                str(mode),
                peaks.get(mode, "none"),
                give_or_take(frequency_hz, doubt_hz),
                "not excited" if mode in found.unexcited_modes else _damping_percent(ratio, doubt),
                " ".join(f"{value:+.2f}" for value in found.shapes[mode - 1]),
            )
            for mode, (frequency_hz, doubt_hz, ratio, doubt) in enumerate(modes, 1)
        ),
    )
    for note in found.notes:
        say(note)
    warn(*found.warnings)


def show_pluck(pluck: "Pluck") -> None:
    decay = pluck.decay
    print_table(
        ("Peak", "Time, s", "Amplitude, g", "Period, s", "ln(this / next)"),
        (
            (
                str(peak.number),
                f"{peak.time_s:.3f}",
                f"{peak.amplitude_m_s2 / G_M_S2:.4f}",
                *("" if value is None else f"{value:.4f}" for value in (peak.period_s, peak.log_decrement)),
            )
            for peak in decay.peaks[:PEAKS_SHOWN]
        ),
        f"Pluck test on {pluck.level.replace('floor', 'floor ')} ({pluck.source})",
    )
    if len(decay.peaks) > PEAKS_SHOWN:
        say(f"These are the first of {len(decay.peaks)} peaks; --save PEAKS.csv writes them all.")
    print_table(
        ("Amplitude, g", "Frequency, Hz", "Damping, %"),
        (
            (f"{point.amplitude_m_s2 / G_M_S2:.3f}", f"{point.frequency_hz:.3f}", f"{100 * point.damping_ratio:.2f}")
            for point in decay.by_amplitude
        ),
    )
    say(
        f"Frequency {give_or_take(decay.frequency_hz, decay.frequency_ci95_hz)} Hz, "
        f"damping {give_or_take(100 * decay.damping_ratio, 100 * decay.damping_ci95)} % (95 % intervals)."
    )
    warn(*pluck.warnings)


def show_changes(changes: "Changes") -> None:
    rows = zip(changes.storeys, changes.before.stiffness_n_per_m, changes.after.stiffness_n_per_m, strict=True)
    print_table(
        ("Storey", "Before, N/m", "After, N/m", "Change, %", "Beyond the uncertainty"),
        (
            (
                str(storey.storey),
                f"{before:.5g}",
                f"{after:.5g}",
                f"{100 * storey.change:+.2f} ± {100 * storey.ci95:.2f}",
                "unknown" if storey.storey in changes.undetermined else "yes" if storey.significant else "no",
            )
            for storey, before, after in rows
        ),
        f"What changed ({changes.source})",
    )
    say(changes.verdict)
    warn(*changes.warnings)


def keep_pictures(result: "Calibration | Pluck", quiet: bool) -> list[Path]:
    """Draw into the run's folder. A folder that cannot be written to costs only the pictures."""
    from shaketable.present.figures.calibration import save_pictures

    try:
        pictures = save_pictures(result)
    except InputError as error:
        warn(f"No picture was kept: {error.file} {error.problem}")
        return []
    if not quiet:
        say(f"Pictures: {', '.join(map(str, pictures))}")
    return pictures
