"""A fit in words: why it failed, or what limits it."""

from collections.abc import Sequence

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.identify.choice import ChosenModel
from shearframe.identify.intervals import Z95, Intervals
from shearframe.identify.priors import GAIN_LIMIT
from shearframe.identify.result import TransferFunctions
from shearframe.measure.peaks import Peak

NOTABLE_MISFIT = 0.02  # drift nrmse beyond the noise
NOTABLE_FORCE = 0.01  # of a storey's shear
POOR_FIT = 0.15
FIRST_MODE_WRONG = 0.25  # drift is nearly all first mode
NO_FIT = 0.7  # a frame that misses half of the drift's power says nothing of the building
NOTABLE_CHANGE_BETWEEN_RUNS = 0.01
NOTABLE_DELAY_MS = 2.0  # at 10 Hz, a false drift of an eighth of the floor's motion
# A frame that was refined for drift has no gains. A poor model explains a gain up to this, but no more.
MISFIT_GAIN = 0.12
SAME_RESONANCE = 0.1  # in ln frequency
MISSED_PEAK = 0.25  # of the measured response
EXPLANATIONS = {
    "joints": "joints that turn",
    "mass": "a wrong mass",
    "mount": "a sensor that is loose",
    "tilt": "a sensor that tilts",
}


def failures(model: ChosenModel, spread: Intervals, strays: Sequence[Peak]) -> list[str]:
    """Each reason why the fitted values are no measurement, with what to do. A sound fit has none."""
    final = model.final
    layout = final.layout
    if spread.overdamped[0]:
        return [
            "the building hardly resonates. Something rubs or holds it: free it, or calibrate from a stronger shake."
        ]
    if model.misfit > NO_FIT:
        return ["no shear frame moves as this did. Check the number of floors, and where each sensor is."]
    beyond_samples = final.frequencies_hz[0] > 0.5 / min(bins.dt_s for bins in model.likelihood.parts)
    if not model.likelihood.peaks and (spread.undetermined.all() or beyond_samples):
        return ["no resonance was measured. Shake through the building's modes, and check where each sensor is."]
    low, high = model.likelihood.prior.at_bounds(final.vector)
    bound = low | high
    check = "Check the masses, the number of floors and where each sensor is."
    reasons = []
    if (storeys := bound[layout.blocks["stiffness"]]).any():
        reasons.append(f"the stiffness of {listed('storey', numbered(storeys))} ran to its bound. {check}")
    if bound[layout.blocks["mass"]].any():
        floors = listed("floor", numbered(final.weighing.wrong))
        reasons.append(f"the mass of {floors} is far from what was entered. {check}")
    if spread.overdamped.any() and model.misfit > FIRST_MODE_WRONG:
        modes = listed("mode", numbered(spread.overdamped))
        reasons.append(
            f"the damping of {modes} ran to a value that no frame has, and the first mode fits badly. {check}"
        )
    if high[layout.mask("joints", "wall mass", "memory")].any():
        reasons.append(f"the joints or the walls ran to their bound, so this is no frame of the kind fitted. {check}")
    if (late := bound[layout.blocks["timing"]]).any():
        reasons.append(
            f"the timing of the sensor on {_floors(model, late)} ran to its bound. Check that the sensors share a "
            "clock, and that their filters are set alike."
        )
    if spread.free_gains is not None and (not model.refined or np.abs(np.log(spread.free_gains)).max() > MISFIT_GAIN):
        reasons.append("a sensor's gain ran to its bound. Check the masses, and each sensor's range and fixing.")
    peaks_hz = np.array([peak.frequency_hz for peak in model.likelihood.peaks])
    if strays and (lonely := _apart(final.frequencies_hz, peaks_hz)).any():
        reasons.append(
            f"no resonance was measured at {listed('mode', numbered(lonely))}, while the one at "
            f"{strays[0].frequency_hz:.3g} Hz has no mode. {check}"
        )
    return reasons


def unexplained_peaks(model: ChosenModel, transfer: TransferFunctions) -> list[Peak]:
    """Strong resonances, driven by the table, that the frame has no mode for."""
    spectra = model.likelihood.spectra
    strays = []
    for peak in model.likelihood.peaks:
        index = int(np.abs(spectra.frequency_hz - peak.frequency_hz).argmin())
        driven = spectra.coherence[index].mean() > 0.5 and np.abs(spectra.transfer[index]).max() > 2
        # Where the table happens to be quiet, a nearby mode leaks into a peak. The model's response then has it too.
        measured = spectra.transfer[index]
        fitted = transfer.fitted[index] if index < len(transfer.fitted) else 0.0
        missed = np.linalg.norm(measured - fitted) > MISSED_PEAK * np.linalg.norm(measured)
        if driven and missed and _apart(np.array([peak.frequency_hz]), model.final.frequencies_hz).all():
            strays.append(peak)
    return strays


def warnings(model: ChosenModel, spread: Intervals, strays: Sequence[Peak], *, failed: bool) -> list[str]:
    """What limits the result."""
    found = _of_the_shaking(model, spread)
    if not failed:
        found += _of_the_storeys(model, spread)
        found += _of_the_masses(model)
    found += _of_the_misfit(model, spread)
    found += _of_the_sensors(model, spread)
    found += [
        f"There is a resonance at {peak.frequency_hz:.3g} Hz that this shear frame does not have. The building "
        "may have more floors than the rig says, or it twists, or something on it is loose."
        for peak in strays
    ]
    return found


def _of_the_shaking(model: ChosenModel, spread: Intervals) -> list[str]:
    frequencies_hz = model.final.frequencies_hz
    found = [
        f"Mode {mode} (near {frequencies_hz[mode - 1]:.3g} Hz) was not excited enough to measure, so its "
        "damping is a guess. Shake with a sweep or noise that reaches that frequency."
        for mode in numbered(spread.unexcited & ~spread.undamped & ~spread.overdamped)
    ]
    if modes := numbered(spread.undamped):
        found.append(
            f"The damping of {listed('mode', modes)} is too small to measure, so it is a guess. Record for longer, "
            "so that the ringing can die away."
        )
    if modes := numbered(spread.overdamped):
        found.append(
            f"The damping of {listed('mode', modes)} ran to a value that no frame has, so it is a guess. Check the "
            "number of floors, and look for anything that rubs."
        )
    rate_hz = 1 / max(bins.dt_s for bins in model.likelihood.parts)
    if fast := numbered(frequencies_hz > 0.4 * rate_hz):
        found.append(
            f"{rate_hz:.0f} samples a second are too few for {listed('mode', fast)}. Record at "
            f"{3 * frequencies_hz[-1]:.0f} or more."
        )
    return found


def _of_the_storeys(model: ChosenModel, spread: Intervals) -> list[str]:
    layout = model.final.layout
    bare = [floor + 1 for floor in range(layout.storeys) if floor not in layout.floors]
    if layout.roof_alone and not spread.undetermined.any():
        return [
            "A sensor on the roof alone cannot tell the storeys apart. So all were scaled together, in their described "
            "proportions, to the measured first mode. Add a sensor on floor 1 to measure each."
        ]
    if spread.undetermined.any():
        cure = f"Add a sensor on {listed('floor', bare)}." if bare else "Shake harder, and through every mode."
        return [
            f"The stiffness of {listed('storey', numbered(spread.undetermined))} cannot be determined: other "
            f"stiffnesses fit the measurements as well. {cure}"
        ]
    if bare:
        return [
            f"There is no sensor on {listed('floor', bare)}, so the stiffness of the storeys beside "
            f"{'it' if len(bare) == 1 else 'them'} rests on the building being a shear frame, not on measured drift."
        ]
    return []


def _of_the_masses(model: ChosenModel) -> list[str]:
    weighing = model.final.weighing
    if not weighing.wrong.any() or not model.is_certain("mass"):
        return []
    each = "; ".join(
        f"floor {floor} moves as if it weighed {weighing.mass_kg[floor - 1]:.3g} kg, not "
        f"{weighing.entered_kg[floor - 1]:.3g}"
        for floor in numbered(weighing.wrong)
    )
    others = " Or the other floors are off the other way, which the intervals allow for." if weighing.doubt else ""
    return [
        f"A mass seems to be wrong: {each}. The stiffness rests on the corrected masses.{others} Weigh each floor "
        "again, with its sensor and cable."
    ]


def _of_the_misfit(model: ChosenModel, spread: Intervals) -> list[str]:
    likeliest = model.likeliest.candidate
    found = []
    if "bending" in model.diagnoses:
        found.append(
            f"The building also bends like a cantilever, which adds {likeliest['bending'][0]:.0%} to the roof's sway. "
            "The fitted frame cannot do that, so it does not fit exactly, and the intervals are wider for it."
        )
    if model.alternative is not None:
        swapped = {*model.likeliest.effects} ^ {*model.alternative.effects}
        either = " from ".join(words for effect, words in EXPLANATIONS.items() if effect in swapped)
        found.append(
            f"These measurements cannot tell {either}. "
            "The intervals allow for either. Check the masses, fix each sensor firmly and flat, or shake harder."
        )
    if model.curve is not None:
        rubs = model.curve.damping_factor[0] > 1.5 * model.curve.damping_factor[-1]
        cause = "friction that sticks and slips" if rubs else "joints or columns that soften"
        found.append(
            f"The building is not linear, as with {cause}. Its stiffness changes with amplitude, and "
            f"the values hold at a roof sway of {1000 * model.roof_sway.typical_m:.2g} mm."
        )
    if model.misfit > POOR_FIT or (model.misfit > NOTABLE_MISFIT and not model.likeliest.errors.fits):
        kind = "The fitted frame" if model.effects else "A linear shear frame"
        found.append(
            f"{kind} does not fit {'well' if model.misfit > POOR_FIT else 'exactly'}: it misses {model.misfit:.0%} "
            "of the drift in one storey, beyond the noise. The intervals are wider for it. Check the masses, sensors "
            "and their cables included, and look for anything that is loose or rubs."
        )
    elif (unexplained := model.force_misfit.max()) > NOTABLE_FORCE:
        found.append(
            f"The fitted frame does not fit exactly: up to {unexplained:.0%} of the force in a storey is "
            "unexplained, as with friction, softening or something loose. The intervals are wider for it."
        )
    if spread.between_runs > NOTABLE_CHANGE_BETWEEN_RUNS:
        found.append(
            f"Taken one at a time, the runs give stiffnesses up to {spread.between_runs:.1%} from these, and the "
            "intervals allow for it. The building changes with amplitude, or it changed between the runs."
        )
    return found


def _of_the_sensors(model: ChosenModel, spread: Intervals) -> list[str]:
    likeliest = model.likeliest.candidate
    layout = likeliest.layout
    ci95 = Z95 * np.sqrt(np.diag(model.likeliest.solution.covariance))
    allowed = "The fit allows for it, but it adds false drift to the overlay."
    found = []
    if model.is_certain("tilt"):
        tilting = _largest(likeliest["tilt"], ci95[layout.blocks["tilt"]])
        found.append(
            f"The sensor on {_floors(model, tilting)} seems to tilt as the building sways, and so reads some gravity. "
            f"{allowed} Fix each sensor flat on its floor, and not on a wall."
        )
    if model.is_certain("mount"):
        loose = _largest(likeliest["mount"], ci95[layout.blocks["mount"]])
        # Heavy walls between joints that turn have modes of their own, which every floor feels.
        walls = " Heavy walls can look the same." if "joints" in model.effects and loose.sum() > 1 else ""
        found.append(
            f"The sensor on {_floors(model, loose)} reads fast shaking wrongly beside the table's, as when one of them "
            f"is loose or on a springy fixing. {allowed} Fix them firmly.{walls}"
        )
    # Friction turns the phase too: a shear that is this much unexplained passes for that many radians.
    by_misfit_ms = 1e3 * model.force_misfit.max() / likeliest.modes[0][0]
    lags_ms = 1e3 * likeliest.lags_s
    for floor, delay_ms, ci95_ms in zip(layout.floors, lags_ms, ci95[layout.blocks["timing"]], strict=True):
        if "timing" not in model.effects and abs(delay_ms) > max(NOTABLE_DELAY_MS, ci95_ms, by_misfit_ms):
            found.append(
                f"The sensor of floor {floor + 1} seems to read {abs(delay_ms):.1f} ms "
                f"{'later' if delay_ms > 0 else 'earlier'} than the table's. {allowed}"
            )
    if spread.free_gains is not None:
        held = np.any(model.likelihood.prior.at_bounds(likeliest.vector), axis=0)[layout.blocks["gain"]]
        found.append(
            f"The fit wanted to change the gain on {_floors(model, held)} by more than a sensor can be off, which is "
            f"{GAIN_LIMIT:.0%}. Check the masses, and that each sensor is fixed square to the shaking."
        )
    return found


def listed(noun: str, numbers: Sequence[int]) -> str:
    """``floor 2``, or ``floors 1, 2 and 4``."""
    *first, last = (str(number) for number in numbers)
    return f"{noun}s {', '.join(first)} and {last}" if first else f"{noun} {last}"


def numbered(chosen: Mask) -> tuple[int, ...]:
    """The numbers, from 1, of the chosen storeys or modes."""
    return tuple((np.flatnonzero(chosen) + 1).tolist())


def _floors(model: ChosenModel, sensors: Mask) -> str:
    return listed("floor", (np.array(model.final.layout.floors)[sensors] + 1).tolist())


def _largest(values: Array, ci95: Array) -> Mask:
    """Those that stand clearest of their intervals."""
    clear = np.abs(values) / (ci95 + 1e-12)
    return np.asarray(clear >= clear.max() / 3)


def _apart(frequencies_hz: Array, others_hz: Array) -> Mask:
    """Which frequencies have none of the others near them."""
    return np.asarray((np.abs(np.log(frequencies_hz[:, None] / others_hz)) > SAME_RESONANCE).all(axis=1))
