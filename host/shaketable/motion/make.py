"""A motion from its name or file, and its options."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2
from shaketable.motion import synthesis
from shaketable.motion.base import Floats, Motion
from shaketable.motion.kinds import KINDS, TUNED, Kind, checked_options, kind_of
from shaketable.motion.tuned import read_tuned


def make_motion(
    kind_or_path: str | Path = "quake",
    *,
    seed: int | None = None,
    pga_g: float | None = None,
    duration_s: float | None = None,
    frequency_hz: float | None = None,
    magnitude: float | None = None,
    soil_period_s: float | None = None,
    low_hz: float | None = None,
    high_hz: float | None = None,
    spacing: str | None = None,
    tones: int | None = None,
    start_s: float | None = None,
    channel: int | None = None,
    dt_s: float | None = None,
    unit: str | None = None,
) -> Motion:
    """Make a quake, sine, sweep, stepped, pulse or noise, or read a record or a tuned motion from a file.

    An option left at None takes the kind's default. One that does not apply to the kind raises InputError.
    """
    given = dict(locals())
    kind = kind_of(given.pop("kind_or_path"))
    if kind.name in KINDS:
        return _synthetic(kind, checked_options(kind, given))
    path = Path(kind_or_path)
    if not path.suffix and not path.exists():
        near = "".join(f"Did you mean {name}? " for name in get_close_matches(path.name.lower(), KINDS, 1))
        raise InputError("there is no such motion or file.", f"{near}Give a file, or one of: {', '.join(KINDS)}.", path)
    options = checked_options(kind, given)
    motion = read_tuned(path) if kind is TUNED else _recorded(path, options)
    if pga_g is None:
        return motion
    if motion.pga_m_s2 < 1e-12:
        raise InputError("this motion is zero throughout, so --pga cannot scale it.", "Try another --channel.", path)
    factor = pga_g * G_M_S2 / motion.pga_m_s2
    notes = (*motion.notes, f"Scaled by {factor:.3g} to a peak of {pga_g:g} g.")
    return replace(motion.scaled(amplitude_scale=factor), notes=notes, recipe=motion.recipe | options)


def _synthetic(kind: Kind, given: dict[str, Any]) -> Motion:
    defaults = {option.name: option.default for option in kind.options if option.default is not None}
    recipe: dict[str, Any] = defaults | given
    notes: tuple[str, ...] = ()
    magnitude = given.get("magnitude")
    if magnitude is not None:
        if "pga_g" in given:
            raise InputError("--magnitude and --pga both set the peak acceleration.", "Give only one of them.")
        recipe["duration_s"] = given.get("duration_s", synthesis.magnitude_duration_s(magnitude))
        del recipe["pga_g"]
    options = {name: value for name, value in recipe.items() if name != "magnitude"}
    if magnitude is not None:
        options["pga_g"] = synthesis.magnitude_pga_g(magnitude)
        notes = (f"Magnitude {magnitude:g} is played as {options['pga_g']:.2g} g: an illustration, not a prediction.",)

    band_hz = None
    if kind.takes("low_hz"):
        band_hz = (options["low_hz"], options["high_hz"])
        if band_hz[0] >= band_hz[1]:
            raise InputError(f"--low ({band_hz[0]:g} Hz) is not below --high ({band_hz[1]:g} Hz).", "Change either.")
    elif kind.name == "sine":
        band_hz = (options["frequency_hz"], options["frequency_hz"])
    make: Callable[..., Floats] = getattr(synthesis, kind.name)
    return Motion(
        make(**options), synthesis.DT_S, _name(kind, options, magnitude), {"kind": kind.name} | recipe, notes, band_hz
    )


def _name(kind: Kind, options: dict[str, Any], magnitude: float | None) -> str:
    parts = [kind.name if magnitude is None else f"magnitude {magnitude:g} {kind.name}"]
    if "frequency_hz" in options:
        parts.append(f"{options['frequency_hz']:g} Hz")
    if "low_hz" in options:
        parts.append(f"{options['low_hz']:g} to {options['high_hz']:g} Hz")
    parts.append(f"{options['pga_g']:.3g} g")
    if "seed" in options:
        parts.append(f"seed {options['seed']}")
    return ", ".join(parts)


def _recorded(path: Path, options: dict[str, Any]) -> Motion:
    from shaketable.records import read_record  # only files need the readers

    record = read_record(path, channel=options.get("channel"), dt_s=options.get("dt_s"), unit=options.get("unit"))
    recipe = {"kind": "file", "file": path.name, "format": record.format} | options
    motion = Motion(record.accel_m_s2, record.dt_s, record.name, recipe, tuple(record.notes))
    if "start_s" not in options and "duration_s" not in options:
        return motion
    start_s = options.get("start_s", 0.0)
    end_s = min(start_s + options.get("duration_s", np.inf), motion.duration_s)
    part = motion.accel_m_s2[round(start_s / motion.dt_s) : round(end_s / motion.dt_s) + 1]
    if len(part) < 2:
        problem = f"--start and --duration leave nothing of this record, which lasts {motion.duration_s:g} s."
        raise InputError(problem, "Give an earlier --start or a longer --duration.", path)
    note = f"Only {start_s:g} to {end_s:g} s of the record's {motion.duration_s:g} s is used."
    return replace(motion, accel_m_s2=part, notes=(*motion.notes, note))
