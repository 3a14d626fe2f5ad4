"""How far an answer can be trusted: its intervals, and its warnings in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.identify.estimate import GAIN_LIMIT, FrameEstimate
from shearframe.identify.model import Candidate
from shearframe.identify.spectra import Peak, Spectra

Z95 = 1.96
POOR_FIT = 0.15  # drift nrmse beyond the noise
NO_FIT = 0.7  # a frame that misses half of the drift's power says nothing of the building
NO_RESONANCE_DAMPING = 0.3
UNKNOWN_STIFFNESS = 0.2  # half-widths, from noise alone
UNKNOWN_DAMPING = 0.5
NOTABLE_CHANGE_BETWEEN_RUNS = 0.01
NOTABLE_DELAY_MS = 2.0  # at 10 Hz, a false drift of an eighth of the floor's motion


@dataclass(frozen=True, eq=False)
class Intervals:
    """Half-widths of the 95 % intervals, as shares of the values."""

    stiffness: Array
    likeliest: Array  # of the stiffness before refining
    frequency: Array
    damping: Array
    undetermined: tuple[int, ...]
    unexcited: tuple[int, ...]


def spread(likeliest: FrameEstimate, final: Candidate, matched: Sequence[Peak | None], misfit: float) -> Intervals:
    """Noise and misfit from the covariance, widened to take in the likeliest frame and its alternatives."""
    storeys = final.layout.storeys
    deviation = Z95 * np.sqrt(np.diag(likeliest.covariance))[: 2 * storeys]
    others = (likeliest.candidate, *likeliest.alternatives)
    apart = np.max([np.abs(np.expm1(other.vector - final.vector))[: 2 * storeys] for other in others], axis=0)
    stiffness, damping = np.split(np.expm1(deviation) + np.maximum(apart, likeliest.between_runs[: 2 * storeys]), 2)

    slopes = final.energy_fractions / 2
    frequency = Z95 * np.sqrt(np.einsum("mi,ij,mj->m", slopes, likeliest.covariance[:storeys, :storeys], slopes))
    frequency += np.max([np.abs(other.frequencies_hz / final.frequencies_hz - 1) for other in others], axis=0)
    frequency += slopes @ likeliest.between_runs[:storeys]
    noise = np.expm1(Z95 * np.sqrt(np.diag(likeliest.noise_covariance)))
    unexcited = noise[storeys : 2 * storeys] > UNKNOWN_DAMPING
    for mode, peak in enumerate(matched):
        if peak is not None and final is not likeliest.candidate:
            # The model is uncertain but the peak is not: the frequency lies within the peak's own width.
            frequency[mode] = abs(peak.frequency_hz / final.frequencies_hz[mode] - 1) + final.damping_ratios[mode]
            unexcited[mode] = False

    unknown = (noise[:storeys] > UNKNOWN_STIFFNESS) | (stiffness > 1) | (misfit > NO_FIT) | _overdamped(final)
    gaps = [np.abs(alternative.vector - likeliest.candidate.vector)[:storeys] for alternative in likeliest.alternatives]
    if any((gap > np.maximum(deviation[:storeys], 0.03)).any() for gap in gaps):
        # The search may have missed further alternatives, so only a storey whose drift and shear
        # are both measured is safe.
        highest_bare = max(set(range(storeys)) - set(final.layout.floors))
        unknown[: highest_bare + 2] = True
    return Intervals(
        stiffness, np.expm1(deviation[:storeys]), frequency, damping, _numbers(unknown), _numbers(unexcited)
    )


def warnings(likeliest: FrameEstimate, final: Candidate, spread: Intervals, misfit: float) -> list[str]:
    layout = final.layout
    warnings = []
    for mode in spread.unexcited:
        warnings.append(
            f"Mode {mode} (near {final.frequencies_hz[mode - 1]:.3g} Hz) was not excited enough to measure, so its "
            "damping is a guess. Shake with a sweep or noise that reaches that frequency."
        )
    bare = [floor + 1 for floor in range(layout.storeys) if floor not in layout.floors]
    if _overdamped(final):
        warnings.append(
            "The stiffness of the storeys cannot be determined, because the building hardly resonates. Something rubs "
            "or holds it: free it, or calibrate from a stronger shake."
        )
    elif misfit > NO_FIT:
        warnings.append("The stiffness of the storeys cannot be determined, because no shear frame moves as this did.")
    elif spread.undetermined:
        why = "other stiffnesses fit the measurements as well"
        cure = f"Add a sensor on {listed('floor', bare)}." if bare else "Shake harder, and through every mode."
        warnings.append(f"The stiffness of {listed('storey', spread.undetermined)} cannot be determined: {why}. {cure}")
    elif bare:
        warnings.append(
            f"There is no sensor on {listed('floor', bare)}, so the stiffness of the storeys beside "
            f"{'it' if len(bare) == 1 else 'them'} rests on the building being a shear frame, not on measured drift."
        )
    if final is not likeliest.candidate or misfit > POOR_FIT:
        warnings.append(
            f"A linear shear frame does not fit {'well' if misfit > POOR_FIT else 'exactly'}: the fitted one "
            f"misses {max(misfit, 0.01):.0%} of the drift in one storey, beyond the noise. "
            "The intervals are wider for it. Check the masses, sensors and their cables "
            "included, and look for loose joints. Real frames also change with amplitude, which the pluck test shows."
        )
    if (between_runs := likeliest.between_runs[: layout.storeys].max()) > NOTABLE_CHANGE_BETWEEN_RUNS:
        warnings.append(
            f"Taken one at a time, the runs give stiffnesses up to {between_runs:.1%} from these, and the intervals "
            "allow for it. The building changes with amplitude, or it changed between the runs."
        )
    for floor, delay_s, ci95_ms in zip(layout.floors, final.delays_s, _delay_ci95_ms(likeliest), strict=True):
        if abs(delay_s) * 1e3 > max(NOTABLE_DELAY_MS, ci95_ms):
            warnings.append(
                f"The sensor of floor {floor + 1} seems to read {abs(delay_s) * 1e3:.1f} ms "
                f"{'later' if delay_s > 0 else 'earlier'} than the table's. The fit allows for it, but it adds false "
                "drift to the overlay."
            )
    gain_at_bound = likeliest.gain_at_bound
    if gain_at_bound.any():
        warnings.append(
            f"The fit wanted to change the gain on {listed('floor', np.array(layout.floors)[gain_at_bound] + 1)} by "
            f"more than a sensor can be off, and was held at {GAIN_LIMIT:.0%}. Check the masses, and that "
            "each sensor is fixed square to the shaking."
        )
    rate_hz = 1 / max(bins.dt_s for bins in likeliest.parts)
    fast = _numbers(final.frequencies_hz > 0.4 * rate_hz)
    if fast:
        warnings.append(
            f"{rate_hz:.0f} samples a second are too few for {listed('mode', fast)}. Record at "
            f"{3 * final.frequencies_hz[-1]:.0f} or more."
        )
    return warnings


def unexplained_peaks(
    final: Candidate, found: Sequence[Peak], matched: Sequence[Peak | None], spectra: Spectra
) -> list[str]:
    """Warn of strong resonances, driven by the table, that the frame has no mode for."""
    warnings = []
    for peak in found:
        index = int(np.abs(spectra.frequency_hz - peak.frequency_hz).argmin())
        apart = np.abs(np.log(final.frequencies_hz / peak.frequency_hz)).min() > 0.1
        driven = spectra.coherence[index].mean() > 0.5 and np.abs(spectra.transfer[index]).max() > 2
        if peak not in matched and apart and driven:
            warnings.append(
                f"There is a resonance at {peak.frequency_hz:.3g} Hz that this shear frame does not have. The building "
                "may have more floors than the rig says, or it twists, or something on it is loose."
            )
    return warnings


def listed(noun: str, numbers: Sequence[int] | Array) -> str:
    """``floor 2``, or ``floors 1, 2 and 4``."""
    *first, last = (str(number) for number in numbers)
    return f"{noun}s {', '.join(first)} and {last}" if first else f"{noun} {last}"


def _overdamped(final: Candidate) -> bool:
    return bool(final.damping_ratios[0] > NO_RESONANCE_DAMPING)


def _delay_ci95_ms(likeliest: FrameEstimate) -> Array:
    return np.asarray(Z95 * np.sqrt(np.diag(likeliest.covariance))[-len(likeliest.candidate.layout.floors) :])


def _numbers(chosen: Mask) -> tuple[int, ...]:
    return tuple((np.flatnonzero(chosen) + 1).tolist())
