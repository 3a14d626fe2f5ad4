"""Steps per mm, and the sensors' gains, from sines so slow that the whole building goes with the table."""

from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.messages import Message, Term
from shaketable.core.units import TICK_HZ
from shaketable.rig.sensors import PARTS
from shaketable.rig.spans import level_name
from shaketable.workflows.doctor.findings import Finding, listed
from shaketable.workflows.doctor.signals import lines_of, mm_per_g, reach_mm, tone
from shaketable.workflows.doctor.trials import GENTLE_G, Trials, column_noise_g
from shaketable.workflows.doctor.wiring import Wiring

MATCHED = 0.005
NO_MODE_HZ = 6.0  # stands in where the sweep found nothing that sways
_MEASURING_ERROR = 0.01
# GT2 pulleys of 20 teeth, and those of 16 teeth or T8 screws, at each microstepping.
_USUAL_STEPS_PER_MM = [base * 2**doublings for base in (5.0, 6.25) for doublings in range(9)]
_RATIOS = (0.33, 0.55)  # of the first mode
_SLOW_G = 0.12
_SWAY_MM = 8.0
_AIM = 0.001  # the standard error sought
_STEADY_S = (6.0, 40.0)  # the least and most time spent on it
_BEND = 0.01  # the fraction of the way to zero frequency that a straight line may get wrong
_SPLIT_MODE = 0.004  # rms on simulated rigs: a damper splits the first mode in two, which bends that line
_COUNTS = 0.05  # what rounding to whole counts leaves in the amplitude of a sine
_STAGES = ("Swaying slowly", "Swaying faster")
_BELIEVABLE = (0.75, 1.33)
_SENSITIVITY = Term("counts_per_g", "counts_per_g", "counts per g in the rig file")


@dataclass(frozen=True)
class Scale:
    """By each sensor's word, the millimetres that a step moves the table; ``errors`` are relative, at one sigma."""

    mm_per_step: Array
    errors: Array

    @property
    def uncertainty(self) -> float:
        """Two standard errors of the worst sensor's gain."""
        return float(2 * self.errors.max())


def settled_steps_per_mm(described: float, measured: float, wiring: Wiring, slack: float = 0.0) -> float:
    """A drive's ratio is exact and a sensor's gain is not, so the file's or a usual value wins if it is near enough."""
    usual = min(_USUAL_STEPS_PER_MM, key=lambda value: abs(np.log(value / measured)))
    tolerance = max(PARTS[wiring.sensors[0].channel.part].gain_error + _MEASURING_ERROR, slack)
    return next(
        (value for value in (described, usual) if abs(value / measured - 1) <= tolerance), float(f"{measured:.3g}")
    )


def rough_steps_per_mm(trials: Trials, wiring: Wiring, cautious: float) -> float:
    """Good to a few per cent with only millimetres of travel: enough to home by."""
    mode_hz = wiring.first_mode_hz or NO_MODE_HZ
    frequency_hz = min(1.3, 0.45 * mode_hz) if mode_hz > 1.8 else 2.5 * mode_hz
    amplitude_mm = float(reach_mm(trials.rig.table, cautious, frequency_hz, 5.0, 0.06))
    moved = trials.tone("Measuring a step", wiring.sensors, amplitude_mm * cautious, frequency_hz, 2.0)
    return float(1 / max(moved.size[0], 0.2 / cautious))


def measure_scale(trials: Trials, wiring: Wiring, steps_per_mm: float, most_mm: float) -> Scale:
    """Each level's motion at two slow frequencies, carried on to zero frequency, where it is the table's.

    Without the first mode's 1 / (1 - r²), what is left falls like 1 - a f² if the nearest feature is a node, and rises
    like 1 / (1 - a f²) if it is another mode. So it, or its inverse, is a straight line in f².
    """
    mode_hz = wiring.first_mode_hz or NO_MODE_HZ
    noise_g = column_noise_g(wiring.sensors)
    counts_g = np.array([1 / sensor.channel.sensitivity for sensor in wiring.sensors])
    frequencies_hz = min(mode_hz, NO_MODE_HZ) * np.array(_RATIOS)
    sizes = []
    errors = []
    squares = []
    for stage, frequency_hz, weight in zip(_STAGES, frequencies_hz, _to_zero(frequencies_hz**2), strict=True):
        kept = 1 - (frequency_hz / mode_hz) ** 2
        room_mm = min(most_mm, _SWAY_MM * kept / (1.3 * (1 - kept)))
        amplitude_mm = float(reach_mm(trials.rig.table, steps_per_mm, frequency_hz, room_mm, _SLOW_G))
        peak_g = amplitude_mm / mm_per_g(frequency_hz)
        steady_s = float(np.clip(2 / TICK_HZ * (weight * kept * noise_g.max() / peak_g / _AIM) ** 2, *_STEADY_S))
        # A mode that the sweep missed would lie here, and show itself at once. Coarse steps add their own jolts.
        limit_g = min(GENTLE_G, 3 * peak_g + 0.1 + 6 * noise_g.max() + 4 / steps_per_mm)
        record = trials.play(stage, wiring.sensors, tone(amplitude_mm * steps_per_mm, frequency_hz, steady_s), limit_g)

        lines = lines_of(record, noise_g).between(0.5 * frequency_hz, 1.5 * frequency_hz)
        without_mode = lines.motion * (1 - (lines.frequency_hz[:, None] / mode_hz) ** 2)
        found = replace(lines, motion=without_mode, noise=kept * lines.noise).gains
        sizes.append(found.size + 1e-12)
        squares.append(np.average(lines.frequency_hz**2, weights=np.abs(lines.drive) ** 2))  # ramps spread a tone
        errors.append(np.hypot(found.error, _COUNTS * counts_g / peak_g * sizes[-1]))
    left = np.array(sizes)
    line = _to_zero(np.array(squares))
    mm_per_step = np.maximum(np.where(left[1] < left[0], line @ left, 1 / (line @ (1 / left))), 1e-9)
    uncertainty = np.hypot(np.linalg.norm(line[:, None] * errors, axis=0), _BEND * (left[0] - mm_per_step))
    damped = trials.rig.building.damper is not None
    return Scale(mm_per_step, np.hypot(uncertainty / mm_per_step, _SPLIT_MODE * damped))


def _to_zero(places: Array) -> Array:
    """The weights that carry the line through two points on to zero."""
    return np.asarray(np.array([places[1], -places[0]]) / (places[1] - places[0]))


def judge_steps(described: float, settled: float, scale: Scale) -> Finding:
    """Compare the steps per mm that were settled on with the rig file's."""
    measured = f"The table's sensor makes it {1 / scale.mm_per_step[0]:.4g} steps per mm"
    if settled == described:
        return Finding("steps per mm", "ok", f"{measured}, which agrees with the rig file's {described:g}.")
    cure = "If you expected the file's value, look at the driver's microstepping jumpers and count the pulley's teeth."
    if settled not in _USUAL_STEPS_PER_MM:
        cure += " No usual drive has this value: confirm it with the ruler check."
    text = f"{measured}, so it is {settled:g} and not the rig file's {described:g}."
    return Finding("steps per mm", "corrected", text, cure)


def match_gains(wiring: Wiring, steps_per_mm: float, scale: Scale) -> tuple[Wiring, Finding, float]:
    """Correct each sensor's gain, with the motor's steps as the standard. Also gives how far one may still be off."""
    sensors = wiring.sensors
    gains = 1 / (scale.mm_per_step * steps_per_mm)
    names = [level_name(sensor.channel.level) for sensor in sensors]
    bounds = [(0.5, 2.0) if sensor.channel.part == "analog" else _BELIEVABLE for sensor in sensors]
    if wild := [
        f"{1 / g:.0%} on {name}" for name, g, (lo, hi) in zip(names, gains, bounds, strict=True) if not lo <= g <= hi
    ]:
        cure = "Fix each sensor square and firm, and tighten the belt. An analog sensor may need its "
        cure += Message(_SENSITIVITY, ".")
        text = f"Of the table's motion, the sensors read {listed(wild)}."
        return wiring, Finding("gains", "failed", text, cure), scale.uncertainty

    before = np.array([sensor.channel.gain for sensor in sensors]) / gains
    mismatch = float(np.ptp(before) / 2)
    uncertainty = scale.uncertainty
    # Each sensor is held to its own uncertainty, so that one coarse part does not hide the errors of the fine ones.
    uncertainties = 2 * scale.errors
    real = (before - uncertainties).max() - (before + uncertainties).min() > 2 * MATCHED
    # A correction that is smaller than its uncertainty would do more harm than good.
    believed = (uncertainties <= 2 * MATCHED) | (real & (np.abs(before - 1) > uncertainties))
    matched = [
        replace(sensor, channel=sensor.channel.model_copy(update={"gain": round(float(gain), 4)})) if take else sensor
        for sensor, gain, take in zip(sensors, gains, believed, strict=True)
    ]
    wiring = replace(wiring, sensors=tuple(matched))
    left = float(np.max(uncertainties + np.where(believed, 0, np.abs(before - 1))))
    better = ""
    worst = int(uncertainties.argmax())
    if uncertainty > MATCHED and sensors[worst].channel.part != "mpu6050":
        better = f"The sensor on {names[worst]} is too coarse for ±{100 * MATCHED:g} %. An MPU-6050 is finer."
    elif uncertainty > MATCHED:
        better = (
            f"For ±{100 * MATCHED:g} %, stiffen the building for this check, by locking an isolator or a damper, or "
            "use a table with limit switches, which may sway further."
        )
    if real:
        text = f"The gains were ±{100 * mismatch:.1f} % apart. They are now matched to ±{100 * left:.1f} %."
        return wiring, Finding("gains", "corrected", text, better), left
    if better:
        text = f"The gains agree as far as this rig can show, which is to ±{100 * left:.1f} %."
        return wiring, Finding("gains", "warning", text, better), left
    text = f"The gains agree to ±{100 * mismatch:.1f} %, measured to ±{100 * uncertainty:.1f} %."
    return wiring, Finding("gains", "ok", text), left
