"""The model alone: what a building would do under a motion or under forces on its floors."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.results import Result, plain
from shaketable.core.units import G_M_S2
from shaketable.model import Model, Runner, longest_step_s, required_model, steps_per_sample
from shaketable.model.calibrated_range import beyond_calibration
from shaketable.model.errors import collapse_words, naming
from shaketable.model.runner import in_sequence
from shaketable.motion import Motion, make_motion, plan_motion
from shaketable.motion.plan import WITHOUT_VIRTUAL
from shaketable.motion.synthesis import quake_from_hz
from shaketable.rig import Rig, RigLike, load_rig
from shearframe import Energy, Response, ShearFrame, energy_balance, wind_force
from shearframe.brief import brief
from shearframe.spectrum import band_limited, band_limited_share, substeps

STEP = option("step_s", "--step", "Step")
_DURATION = option("duration_s", "--duration", "Duration")
_SOIL_PERIOD = option("soil_period_s", "--soil-period", "Soil period")
_WIND_OPTIONS = (
    option("peak_n", "--peak", "Peak force"),
    option("frequency_hz", "--frequency", "Frequency"),
    option("bandwidth", "--bandwidth", "Bandwidth"),
    option("seed", "--seed", "Seed"),
    _DURATION,
)

_MOST_STEPS = 30_000_000
_MOST_KEPT = 100_000  # samples of each history
_MASS_THAT_MATTERS = 0.99  # modes beyond those that hold this much of the mass add little to any peak
_FREE_PERIODS = 5  # of the first mode, after the motion: a damper takes a few to pass the swing back and forth


@dataclass(frozen=True, eq=False)
class Prediction(Result):
    """What a model does under a motion or forces. Peaks are over every step; the histories keep every few steps.

    Arrays whose names say "level" have a value for each of ``frame.levels``: any raft, the floors, any damper.
    If ``response.collapse`` is set, the histories are NaN from then on, and the peaks are infinite.

    `plot` draws "drift", and for a building that has braces or can yield, "loops" and "energy".

    Attributes:
        rig: The rig whose building is the model.
        name: The name of the motion or force.
        step_s: The time step, in s.
        response: The histories of displacement, velocity, acceleration and drift, in SI.
        table_m_s2: The ground's acceleration at ``response.time_s``, in m/s².
        force_n: The forces at those times as (samples, floors), in N, or None under a motion.
        peak_table_m_s2: The ground's largest acceleration, in m/s².
        level_peak_displacement_m: Each level's largest displacement from the ground, in m.
        level_peak_drift_m: Each level's largest displacement from the one below, in m.
        level_peak_acceleration_m_s2: Each level's largest absolute acceleration, in m/s².
        warnings: What to know before trusting the numbers.
        peak_shear_n: The largest force in each storey's columns and braces, without that of damping, in N.
        level_permanent_m: The drift that stays under each level once the building is at rest, in m. It is
            NaN for a model with slips, since the accelerations that they were fitted to do not show what stays.
    """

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
    peak_shear_n: Array
    level_permanent_m: Array

    def __repr__(self) -> str:
        return brief(
            self, name=self.name, rig=self.rig.name, peak_drift_m=self.peak_drift_m, warnings=len(self.warnings)
        )

    @property
    def frame(self) -> ShearFrame:
        """The frame that was stepped."""
        return self.response.frame

    @property
    def peak_drift_m(self) -> Array:
        """Each storey's largest drift, lowest first, in m."""
        return self.level_peak_drift_m[self.frame.floor_slice]

    @property
    def ductility(self) -> Array:
        """Each storey's peak drift over its drift at yield: below 1 while elastic, and NaN if it cannot yield."""
        return (self.level_peak_drift_m / self.frame.level_yield_drift_m)[self.frame.floor_slice]

    @property
    def permanent_drift_m(self) -> Array:
        """The drift that stays in each storey, with its sign, in m."""
        return self.level_permanent_m[self.frame.floor_slice]

    @cached_property
    def energy(self) -> Energy | None:
        """Where the ground's work went, for a building that stays up and has braces or can yield."""
        if self.force_n is not None or self.response.collapse or not absorbs(self.frame):
            return None
        return energy_balance(self.response, self.table_m_s2)

    def summary(self) -> dict[str, Any]:
        """The peaks and warnings, in SI, as the commands print them in JSON."""
        frame = self.frame
        building = self.rig.building
        drift = self.peak_drift_m
        data = {
            "source": "model",
            "rig": self.rig.name,
            "motion": self.name,
            "step_s": self.step_s,
            "peak_displacement_m": self.level_peak_displacement_m[frame.floor_slice].tolist(),
            "peak_drift_m": drift.tolist(),
            "peak_drift_ratio": (drift / building.heights_m).tolist(),
            "drift_band": building.drift_band(drift).tolist(),
            "peak_shear_n": self.peak_shear_n.tolist(),
            "peak_acceleration_m_s2": self.level_peak_acceleration_m_s2[frame.floor_slice].tolist(),
            **({"peak_bearing_travel_m": float(self.level_peak_drift_m[0])} if frame.isolator else {}),
            **({"peak_damper_stroke_m": float(self.level_peak_drift_m[-1])} if frame.damper else {}),
            **self._yielding_summary(),
            "warnings": list(self.warnings),
        }
        return plain(data)

    def _yielding_summary(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.frame.hysteretic:
            collapse = self.response.collapse
            found["ductility"] = self.ductility.tolist()
            found["permanent_drift_m"] = self.permanent_drift_m.tolist()
            found["collapse"] = collapse and collapse._asdict()
        if self.energy is not None:
            found["energy"] = {name: float(total[-1]) for name, total in vars(self.energy).items()}
        return found


def absorbs(frame: ShearFrame) -> bool:
    """Whether it has braces, or can yield."""
    return frame.hysteretic or bool(frame.braces)


def predict(
    motion: Motion | str | Path = "quake",
    rig: RigLike | None = None,
    *,
    step_s: float | None = None,
    fit: bool = False,
    time_scale: float = 1.0,
) -> Prediction:
    """The rig's model on a motion: exactly as given, or with ``fit`` as the rig's table would play it.

    The ground moves between the samples as it does for a response spectrum. If a peak comes in the free swing after
    the last sample, the histories go on for five periods of the first mode.

    Args:
        motion: A motion, a kind such as "quake", or a record's file.
        rig: A rig, a rig file or a shipped rig's name. By default the default rig.
        step_s: The time step, in s. By default it divides the motion's own, is 2 ms or less, and keeps the period
            error of every mode below 0.1 %.
        fit: Bring the motion within the rig's limits first, as `shake` does.
        time_scale: Multiplies the motion's length and keeps its accelerations: 0.5 is twice as fast.

    Returns:
        The model's histories and peaks. Nothing moves, and nothing is stored.

    Raises:
        InputError: The motion or rig cannot be read, the rig describes no building, or the step is out of range.
    """
    rig = load_rig(rig)
    motion = motion if isinstance(motion, Motion) else make_motion(motion)
    model = required_model(rig.building)
    motion = plan_motion(motion, rig, fit=True, time_scale=time_scale).as_played if fit else motion.scaled(time_scale)
    warnings = [*motion.notes, *_missed_first_mode(motion, model)]
    if rig.virtual is not None and not fit:
        warnings.append(WITHOUT_VIRTUAL)
    if step_s is None:
        step_s = motion.dt_s / steps_per_sample(model, motion.dt_s)
    elif step_s > motion.dt_s * (1 + 1e-9):
        warnings.append(f"A step of {step_s:g} s passes over samples of the motion, which are {motion.dt_s:g} s apart.")
    times_s, ground_m_s2 = _ground(motion, model)

    def loads(time_s: Array) -> tuple[Array, None]:
        return np.interp(time_s, times_s, ground_m_s2), None

    return _integrate(rig, motion.name, loads, motion.duration_s, step_s, motion.dt_s, warnings)


def _ground(motion: Motion, model: Model) -> tuple[Array, Array]:
    """Times and accelerations so close that straight lines between them lose nothing of the modes that matter."""
    modes = model.modes
    held = np.cumsum(modes.effective_mass_kg) / modes.effective_mass_kg.sum()
    samples_per_period = modes.periods_s[np.searchsorted(held, _MASS_THAT_MATTERS)] / motion.dt_s
    share = band_limited_share(samples_per_period)
    parts = int(substeps(samples_per_period)) if share else 1
    wave = band_limited(motion.accel_m_s2, parts)
    times_s = np.arange(len(wave)) * motion.dt_s / parts
    straight = np.interp(times_s, times_s[::parts], motion.accel_m_s2)
    return times_s, straight + share * (wave - straight)


def _missed_first_mode(motion: Motion, model: Model) -> list[str]:
    """The made quake suits a table, and would flatter a tall or isolated building at full scale."""
    if motion.recipe.get("kind") != "quake" or not {"soil_period_s", "duration_s"} <= motion.recipe.keys():
        return []
    time_scale = motion.duration_s / motion.recipe["duration_s"]
    longest_s = time_scale / quake_from_hz(motion.recipe["soil_period_s"])
    first_s = float(model.modes.periods_s[0])
    if first_s < 1.15 * longest_s:
        return []
    cause = f"This quake fades above a period of {longest_s:.2g} s, and the first mode is at {first_s:.2g} s"
    return [
        Message(cause, ", so a real one would move the building more. Give a longer ", _SOIL_PERIOD, ", or a record.")
    ]


def predict_forces(rig: Rig, name: str, force_n: Array, step_s: float) -> Prediction:
    """The model on a still table, under forces (steps, floors)."""

    def loads(time_s: Array) -> tuple[Array, Array]:
        return np.zeros(time_s.size), force_n[np.rint(time_s / step_s).astype(int)]

    return _integrate(rig, name, loads, (len(force_n) - 1) * step_s, step_s, step_s, [])


def predict_wind(
    rig: RigLike | None = None,
    *,
    peak_n: float | None = None,
    frequency_hz: float | None = None,
    bandwidth: float = 0.2,
    duration_s: float = 60.0,
    seed: int = 1,
) -> Prediction:
    """Gusts about a frequency, by default the first mode's, that peak by default at 0.5 % of the roof's weight."""
    rig = load_rig(rig)
    # Without its damper, so that the same wind blows on a building with one and without.
    bare = required_model(rig.building.model_copy(update={"damper": None}))
    centre_hz = float(bare.modes.frequencies_hz[0]) if frequency_hz is None else frequency_hz
    peak = 0.005 * G_M_S2 * float(rig.building.floor_masses_kg[-1]) if peak_n is None else peak_n
    step_s = forced_step_s(bare, centre_hz, duration_s)
    with naming(*_WIND_OPTIONS):
        force = wind_force(rig.building.heights_m, peak, centre_hz, duration_s, step_s, bandwidth=bandwidth, seed=seed)
    return predict_forces(rig, f"wind of {peak:.4g} N about {centre_hz:.3g} Hz", force, step_s)


def forced_step_s(model: Model, frequency_hz: float, duration_s: float) -> float:
    """A step that follows both the model and a force of this frequency."""
    if not 0 <= frequency_hz <= 200:
        raise InputError(f"a force at {frequency_hz:g} Hz is out of range.", "Give a frequency of up to 200 Hz.")
    if not 2 <= duration_s <= 600:
        raise InputError(Message(_DURATION, f" is {duration_s:g} s."), "Give 2 to 600 s.")
    return longest_step_s(model, frequency_hz)


def _integrate(
    rig: Rig,
    name: str,
    loads: Callable[[Array], tuple[Array, Array | None]],
    duration_s: float,
    step_s: float,
    keep_every_s: float,
    warnings: list[str],
) -> Prediction:
    """Run the rig's model under ``loads``, which gives the ground's acceleration and any forces at any times."""
    shortest_s = duration_s / _MOST_STEPS
    if not shortest_s <= step_s <= duration_s:
        cure = Message("Give a ", STEP, f" between {shortest_s:.1g} and {duration_s:g} s; 0.002 is usual.")
        raise InputError(f"a step of {step_s:g} s does not suit a motion of {duration_s:g} s.", cure)
    model = required_model(rig.building)
    steps = math.floor(duration_s / step_s + 1e-6) + 1
    if absorbs(rig.building.frame()):
        keep_every_s = step_s  # or loops would lose their corners, and their areas some energy
    stride = max(1, round(keep_every_s / step_s), math.ceil(steps / _MOST_KEPT))
    runner = Runner(model, step_s, stride)

    def loads_then_none(numbers: Array) -> tuple[Array, Array | None]:
        acting = numbers < steps
        table_m_s2, force_n = loads(step_s * np.minimum(numbers, steps - 1))
        return table_m_s2 * acting, None if force_n is None else force_n * acting[:, None]

    def run(count: int) -> Response:
        return runner.run(lambda block: loads_then_none(np.arange(block.start, block.stop, dtype=np.float64)), count)

    response = run(steps)
    forced = runner.peaks
    free_swing = run(min(math.ceil(_FREE_PERIODS * model.modes.periods_s[0] / step_s), _MOST_STEPS))
    if runner.peaks.passes(forced):
        response = in_sequence([response, free_swing])
    peaks = runner.peaks
    floors = response.frame.floor_slice

    half_angle = math.pi * float(model.modes.frequencies_hz[0]) * step_s
    period_error = half_angle / math.atan(half_angle) - 1
    if period_error > 0.01:
        warnings.append(f"A step of {step_s:g} s makes the first period {100 * period_error:.0f} % too long.")
    ratio = float(np.max(peaks.drift_m[floors] / rig.building.heights_m))
    last_band = rig.building.drift_bands[-1]
    if collapse := response.collapse:
        warnings.append(collapse_words(collapse))
    elif ratio >= last_band and np.isnan(response.frame.level_yield_drift_m[floors]).all():
        warnings.append(
            f"Drift reaches {100 * ratio:.1f} % of a storey's height, past the last band of {100 * last_band:g} %. "
            f"The model stays {'linear' if model.linear else 'elastic'}; a full-scale frame would not."
        )
    warnings += beyond_calibration(rig.building, peaks.drift_m, float(peaks.displacement_m[floors][-1]))
    no_set = collapse or response.frame.slips
    table_m_s2, force_n = loads_then_none(np.rint(response.time_s / step_s))
    return Prediction(
        rig=rig,
        name=name,
        step_s=step_s,
        response=response,
        table_m_s2=table_m_s2,
        force_n=force_n,
        peak_table_m_s2=peaks.base_m_s2,
        level_peak_displacement_m=peaks.displacement_m,
        level_peak_drift_m=peaks.drift_m,
        level_peak_acceleration_m_s2=peaks.acceleration_m_s2,
        warnings=tuple(warnings),
        peak_shear_n=np.asarray(runner.peak_shear_n),
        level_permanent_m=np.full(len(model.levels), np.nan) if no_set else free_swing.level_permanent_m,
    )
