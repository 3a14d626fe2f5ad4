"""The model alone: what a building would do under a motion or under forces on its floors."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2
from shaketable.motion import Motion, make_motion
from shaketable.motion.synthesis import quake_from_hz
from shaketable.rig import Rig, load_rig
from shearframe import Response, ShearFrame, Stepper, modes, wind_force

LONGEST_STEP_S = 0.002
_STEPS_PER_PERIOD = 36  # Newmark's period error is then 0.25 %
_MOST_STEPS = 30_000_000
_MOST_KEPT = 100_000  # samples of each history
_CHUNK = 16_384


@dataclass(frozen=True, eq=False)
class Prediction:
    """Peaks are over every step, and run over the levels. The histories keep every few steps."""

    rig: Rig
    name: str
    step_s: float
    response: Response
    table_m_s2: Array
    force_n: Array | None  # (samples, floors)
    peak_table_m_s2: float
    level_peak_displacement_m: Array
    level_peak_drift_m: Array
    level_peak_acceleration_m_s2: Array
    warnings: tuple[str, ...]

    @property
    def frame(self) -> ShearFrame:
        return self.response.frame

    @property
    def peak_drift_m(self) -> Array:
        return self.level_peak_drift_m[self.frame.floor_slice]

    def summary(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        frame, building, drift = self.frame, self.rig.building, self.peak_drift_m
        return {
            "source": "model",
            "rig": self.rig.name,
            "motion": self.name,
            "step_s": self.step_s,
            "peak_displacement_m": self.level_peak_displacement_m[frame.floor_slice].tolist(),
            "peak_drift_m": drift.tolist(),
            "peak_drift_ratio": (drift / building.heights_m).tolist(),
            "drift_band": building.drift_band(drift).tolist(),
            "peak_shear_n": (drift * frame.stiffness_n_per_m).tolist(),
            "peak_acceleration_m_s2": self.level_peak_acceleration_m_s2[frame.floor_slice].tolist(),
            **({"peak_bearing_travel_m": float(self.level_peak_drift_m[0])} if frame.isolator else {}),
            **({"peak_damper_stroke_m": float(self.level_peak_drift_m[-1])} if frame.damper else {}),
            "warnings": list(self.warnings),
        }


def predict(
    motion: Motion | str | Path = "quake", rig: Rig | str | Path | None = None, *, step_s: float | None = None
) -> Prediction:
    """The rig's model on a motion exactly as given, with straight lines between its samples and no table's limits.

    The default step divides the motion's own, is 2 ms or less, and keeps the period error of every mode to 0.25 %.
    """
    rig = load_rig(rig)
    motion = motion if isinstance(motion, Motion) else make_motion(motion)
    warnings = [*motion.notes, *_missed_first_mode(motion, rig)]
    if step_s is None:
        step_s = motion.dt_s / math.ceil(motion.dt_s / default_step_s(rig.building.frame()) - 1e-9)
    elif step_s > motion.dt_s * (1 + 1e-9):
        warnings.append(f"A step of {step_s:g} s passes over samples of the motion, which are {motion.dt_s:g} s apart.")
    times_s = np.arange(len(motion.accel_m_s2)) * motion.dt_s

    def loads(time_s: Array) -> tuple[Array, None]:
        return np.interp(time_s, times_s, motion.accel_m_s2), None

    return _integrate(rig, motion.name, loads, motion.duration_s, step_s, motion.dt_s, warnings)


def _missed_first_mode(motion: Motion, rig: Rig) -> list[str]:
    """The made quake suits a table, and would flatter a tall or isolated building at full scale."""
    if motion.recipe.get("kind") != "quake" or not {"soil_period_s", "duration_s"} <= motion.recipe.keys():
        return []
    time_scale = motion.duration_s / motion.recipe["duration_s"]
    longest_s = time_scale / quake_from_hz(motion.recipe["soil_period_s"])
    first_s = float(modes(rig.building.frame()).periods_s[0])
    if first_s < 1.15 * longest_s:
        return []
    return [
        f"This quake fades above a period of {longest_s:.2g} s, and the first mode is at {first_s:.2g} s, so a real "
        "one would move the building more. Give a longer --soil-period, or a record."
    ]


def predict_forces(rig: Rig, name: str, force_n: Array, step_s: float) -> Prediction:
    """The model on a still table, under forces (steps, floors)."""

    def loads(time_s: Array) -> tuple[Array, Array]:
        return np.zeros(time_s.size), force_n[np.rint(time_s / step_s).astype(int)]

    return _integrate(rig, name, loads, (len(force_n) - 1) * step_s, step_s, step_s, [])


def predict_wind(
    rig: Rig | str | Path | None = None,
    *,
    peak_n: float | None = None,
    frequency_hz: float | None = None,
    bandwidth: float = 0.2,
    duration_s: float = 60.0,
    seed: int = 1,
) -> Prediction:
    """Gusts about a frequency, by default the first mode's, that peak by default at 0.5 % of the roof's weight."""
    rig = load_rig(rig)
    frame = rig.building.frame()
    # Without its damper, so that the same wind blows on a building with one and without.
    bare = rig.building.model_copy(update={"damper": None}).frame()
    centre_hz = float(modes(bare).frequencies_hz[0]) if frequency_hz is None else frequency_hz
    peak = 0.005 * G_M_S2 * float(frame.mass_kg[-1]) if peak_n is None else peak_n
    step_s = forced_step_s(bare, centre_hz, duration_s)
    force = wind_force(rig.building.heights_m, peak, centre_hz, duration_s, step_s, bandwidth=bandwidth, seed=seed)
    return predict_forces(rig, f"wind of {peak:.4g} N about {centre_hz:.3g} Hz", force, step_s)


def default_step_s(frame: ShearFrame) -> float:
    """A mode above 140 Hz just follows its load, whatever its period error, so it does not shorten the step."""
    return max(2e-4, min(LONGEST_STEP_S, float(modes(frame).periods_s[-1]) / _STEPS_PER_PERIOD))


def forced_step_s(frame: ShearFrame, frequency_hz: float, duration_s: float) -> float:
    """A step that follows both the frame and a force of this frequency."""
    if not 0 <= frequency_hz <= 200:
        raise InputError(f"a force at {frequency_hz:g} Hz is out of range.", "Give a frequency of up to 200 Hz.")
    if not 2 <= duration_s <= 600:
        raise InputError(f"--duration is {duration_s:g} s.", "Give 2 to 600 s.")
    return min(default_step_s(frame), 1 / (_STEPS_PER_PERIOD * max(frequency_hz, 1)))


def _integrate(
    rig: Rig,
    name: str,
    loads: Callable[[Array], tuple[Array, Array | None]],
    duration_s: float,
    step_s: float,
    keep_every_s: float,
    warnings: list[str],
) -> Prediction:
    """Step in chunks, so that a fine step costs time but no memory."""
    if not duration_s / _MOST_STEPS <= step_s <= duration_s:
        cure = f"Give a --step between {duration_s / _MOST_STEPS:.1g} and {duration_s:g} s; 0.002 is usual."
        raise InputError(f"a step of {step_s:g} s does not suit a motion of {duration_s:g} s.", cure)
    frame = rig.building.frame()
    steps = math.floor(duration_s / step_s + 1e-6) + 1
    stride = max(1, round(keep_every_s / step_s), math.ceil(steps / _MOST_KEPT))
    stepper, peaks = Stepper(frame, step_s), np.zeros((3, len(frame.levels)))
    kept, table_peak = [], 0.0
    for first in range(0, steps, _CHUNK):
        table, force = loads(np.arange(first, min(first + _CHUNK, steps), dtype=np.float64) * step_s)
        part, table_peak = stepper.advance(table, force), max(table_peak, float(np.abs(table).max()))
        watched = (part.level_displacement_m, part.level_drift_m, part.level_acceleration_m_s2)
        peaks = np.maximum(peaks, [np.abs(history).max(axis=0) for history in watched])
        histories = (part.time_s, part.level_displacement_m, part.level_velocity_m_s, part.level_acceleration_m_s2)
        kept.append([history[-first % stride :: stride].copy() for history in histories])
    response = Response(frame, *(np.concatenate(parts) for parts in zip(*kept, strict=True)))

    first_mode = math.pi * float(modes(frame).frequencies_hz[0]) * step_s
    if (error := first_mode / math.atan(first_mode) - 1) > 0.01:
        warnings.append(f"A step of {step_s:g} s makes the first period {100 * error:.0f} % too long.")
    ratio = float(np.max(peaks[1, frame.floor_slice] / rig.building.heights_m))
    if ratio >= (last := rig.building.drift_bands[-1]):
        warnings.append(
            f"Drift reaches {100 * ratio:.1f} % of a storey's height, past the last band of {100 * last:g} %. "
            "The model stays linear; a full-scale frame would not."
        )
    return Prediction(
        rig, name, step_s, response, *loads(response.time_s), table_peak, peaks[0], peaks[1], peaks[2], tuple(warnings)
    )
