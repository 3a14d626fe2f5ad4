"""How well a model matches a run, in words, and what to do if it does not."""

import math

from shaketable.analysis.comparison import FROM, Comparison
from shaketable.analysis.match import Diagnosis, Match
from shaketable.analysis.ranges import largest
from shaketable.core.levels import Level
from shaketable.core.messages import Message, Term, joined
from shaketable.core.terms import CALIBRATE, WIRING_CHECK
from shaketable.present.peaks import peak_cell
from shaketable.present.values import Verdict
from shaketable.rig import Rig
from shaketable.rig.building import ONE_STOREY_MODEL
from shaketable.runs.calibration import Calibration
from shearframe.measure.drift import Cause

_VERY_CLOSE_NRMSE = 0.1
_RIGHT_SIZE = 0.2
_WORTH_TELLING = 0.1  # a peak that errs this much against the worst one's direction
_IN_STEP = 0.9
_UNEXPLAINED_FRACTION = 0.1  # a prediction this small beside the measurement: the table was not the cause
_CANNOT_JUDGE = "This run cannot tell"
_OF_THE_MODEL = ("frequency", "damping", "shape", "amplitude")
_CHANGES = Term("shaketable.what_changed", "`shaketable changes`", "“What changed”")


def table_stood_still(comparison: Comparison) -> bool:
    """Whether the table was told not to move, as in a pluck test or under the motor."""
    target = comparison.run.motion.get("target_m_s2")
    return target is not None and not target.any()


def model_verdict(comparison: Comparison, calibration: Calibration | None = None, in_use: Rig | None = None) -> Verdict:
    """Judge the model by a run's peaks, phase and noise floor.

    Args:
        comparison: The run against the model.
        calibration: One that is shown beside the scores, if any.
        in_use: The rig that the next shake will use, if that is known.

    Returns:
        A verdict of one of these kinds. "fell". "no model". "unexplained": something other than the table moved
        the building. "unresolved": the largest drift is known only as a range. "close". And for a poor score:
        "cut short", "fitted since", "changed since", or else "off".
    """
    if comparison.run.manifest.cause == "fallen":
        text = "The building fell, or a sensor came off. Stand it up before the next shake."
        return Verdict("fell", text, "The building fell")
    if not comparison.has_model:
        return _without_model(comparison)
    if _moved_by_something_else(comparison):
        text = "The model feels only the table, and something else moved the building. Its scores mean nothing here."
        return Verdict("unexplained", text, "Not moved by the table")
    match = comparison.match
    diagnosis = None if match is None else match.diagnosis
    # Every cause but "shape" is found in the accelerations, and so stands however rough the peaks are.
    if match is None or not (match.peak_errors or (diagnosis and diagnosis.cause != "shape")):
        return _cannot_judge(comparison)
    if diagnosis is None:
        return _close(match, all(drift.resolved for drift in comparison.drifts))
    if comparison.run.outcome != "completed":
        return Verdict("cut short", "The run was cut short, so do not judge the model by it.", "Cut short")
    building = comparison.rig.building
    headline, sentence = _mismatch(match)
    if calibration is not None and building == calibration.rig.building:
        text = "These scores are those of the model as described. The fitted model's are under Calibration."
        return Verdict("fitted since", text, headline)
    if in_use is not None and in_use.building != building:
        return Verdict("changed since", "The model has changed since this run. Shake again to test it.", "New model")
    advice: str = _advice(diagnosis, comparison)
    if diagnosis.cause in _OF_THE_MODEL and building.calibrated is None:
        advice = Message("This model is off: ", CALIBRATE, " fits it to the building.")
    return Verdict("off", joined(" ", filter(None, (sentence, _finding(diagnosis), advice))), headline)


def _without_model(comparison: Comparison) -> Verdict:
    if not comparison.run.manifest.has_lengths:
        words = "This film has no size, so it shows no length. For drift, mark the tower's corners and give its size."
        return Verdict("no model", words, "Frequency and damping only")
    if comparison.rig.building.described:
        return Verdict(
            "no model", "Nothing is predicted, since the model collapses in this run.", "The model collapses"
        )
    text: str = "Nothing is predicted, since the rig describes no building."
    if comparison.rig.building.floors > 1:
        text = Message(text, " Weigh its floors, and ", CALIBRATE, " fits a model to them.")
    elif comparison.structure is not None and math.isfinite(comparison.structure.frequency_hz):
        text = Message(text, " Weigh the tower, and ", ONE_STOREY_MODEL, " makes a one-storey model of it.")
    return Verdict("no model", text, "Measured, with no model")


def _cannot_judge(comparison: Comparison) -> Verdict:
    if not comparison.drifts:
        return Verdict("unresolved", "No drift was measured, so this run cannot judge the model.", _CANNOT_JUDGE)
    most = largest([drift.peak for drift in comparison.drifts])
    text = f"The drifts are too uncertain to judge the model by: the largest is {peak_cell(most).words('mm')}."
    return Verdict("unresolved", text, "Too small to judge" if most.cause is Cause.NOISE else _CANNOT_JUDGE)


def _close(match: Match, all_resolved: bool) -> Verdict:
    headline = "Very close match" if match.nrmse <= _VERY_CLOSE_NRMSE else "Close match"
    within = max(1, math.ceil(100 * abs(match.peak_error)))
    peaks = "every peak" if all_resolved else "every peak that could be measured"
    text = f"{headline}: the model swings in step with the building, and {peaks} is within {within} %."
    if match.worst.nrmse > max(_VERY_CLOSE_NRMSE, math.sqrt(2) * match.nrmse):
        text += " Most of what differs is the sensors' noise."
    return Verdict("close", text, headline)


def _mismatch(match: Match) -> tuple[str, str]:
    """A headline and a sentence, on size and on phase."""
    if not match.peak_errors:
        return "The swings differ", "The predicted swings differ from the measured ones."
    percent = f"{100 * abs(match.peak_error):.0f} %"
    in_step = match.correlation >= _IN_STEP
    phase = "in step" if in_step else "out of step"
    if abs(match.peak_error) <= _RIGHT_SIZE:
        sentence = f"The predicted peaks are within {percent} of the measured ones"
        if in_step:
            return "Rough match", f"{sentence}, but the swings differ in detail."
        return "Right size, out of step", f"{sentence}, but the swings fall out of step."
    under = -min(match.peak_errors)
    over = max(match.peak_errors)
    if min(under, over) > _WORTH_TELLING:
        sizes = f"from {100 * under:.0f} % too low to {100 * over:.0f} % too high"
        return "Peaks do not match", f"The predicted peaks are {sizes}, and the swings are {phase}."
    size, headline = ("high", "Predicts too much") if match.peak_error > 0 else ("low", "Predicts too little")
    return headline, f"The predicted peaks are up to {percent} too {size}, and the swings are {phase}."


def _finding(diagnosis: Diagnosis) -> str:
    """What the data show of the cause."""
    sensor = f"sensor on {Level(diagnosis.level).label}"
    measured = diagnosis.measured
    modelled = diagnosis.modelled
    findings = {
        "clipped": f"The likely cause is that the {sensor} clipped.",
        "gaps": "The likely cause is that so many samples were lost.",
        "reversed": f"The {sensor} reads the opposite of the prediction, so it or the table's likely faces backwards.",
        "swapped": f"The {sensor} seems to have changed places with a higher one.",
        "sensor": f"Only the {sensor} disagrees, so it may be loose, turned or wrongly scaled.",
        "timing": f"The {sensor} seems to read {1000 * abs(measured):.0f} ms {'late' if measured > 0 else 'early'}.",
        "moving at start": "The building was already moving when the record began, and the model starts from rest.",
        "amplitude": (
            f"The roof swayed {1000 * measured:.3g} mm, and the calibration reaches only "
            f"{'up' if measured > modelled else 'down'} to {1000 * modelled:.3g} mm."
        ),
        "frequency": f"The building sways at {measured:.3g} Hz, and the model at {modelled:.3g} Hz.",
        "damping": f"The building has {100 * measured:.2g} % of damping here, and the model {100 * modelled:.2g} %.",
    }
    return findings.get(diagnosis.cause, "")


def _advice(diagnosis: Diagnosis, comparison: Comparison) -> str:
    """What to do about a fault of the measurement, or about a model that is calibrated already."""
    check: str = Message("Check the sensors with ", WIRING_CHECK, ".")
    if comparison.run.source == "imported":
        check = "Check how it was mounted, and the level, axis and unit that its log was imported with."
    if diagnosis.measured < diagnosis.modelled:
        changed = "It has likely become softer or heavier: look for a loose clamp, damage or an added mass."
    else:
        changed = "It has likely become stiffer or lighter: look for a tightened clamp, a brace or a removed mass."
    advice = {
        "clipped": "Shake more gently.",
        "gaps": "Check the cable, and shake again.",
        "reversed": check,
        "swapped": check,
        "sensor": check,
        "timing": "Start the logs together, with some rough shaking to line them up by.",
        "moving at start": Message("Score a later part with ", FROM, ", or start recording first."),
        "amplitude": "Real joints change with the strength of the shaking, so the model holds only within that range.",
        "frequency": Message(changed, " ", _CHANGES, " can tell which storey."),
        "damping": "Friction changes with the strength of the shaking, and a cable that rubs adds damping.",
        "shape": (
            "The likely cause is something that the model leaves out, such as twisting, a rattling joint, or a "
            "storey that has changed."
        ),
    }
    return advice[diagnosis.cause]


def _moved_by_something_else(comparison: Comparison) -> bool:
    run = comparison.run
    if table_stood_still(comparison):
        return "force_n" not in run.motion
    if run.manifest.motion is not None or not comparison.drifts:
        return False
    return all(drift.predicted_peak_m < _UNEXPLAINED_FRACTION * drift.peak.low_m for drift in comparison.drifts)
