"""A motion from its name, file or array, and its options."""

import os
import re
from collections.abc import Callable, Sequence, Sized
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError, wrong_kind
from shaketable.core.messages import Message, joined
from shaketable.core.units import ACCELERATION_UNITS, G_M_S2
from shaketable.motion import synthesis
from shaketable.motion.base import Motion
from shaketable.motion.codes import matched
from shaketable.motion.kinds import (
    CHANNEL,
    DT,
    DURATION,
    HIGH,
    KINDS,
    LOW,
    MAGNITUDE,
    MATCH,
    PGA,
    START,
    TUNED,
    UNIT,
    Kind,
    checked_options,
    kind_of,
)
from shaketable.motion.tuned import read_tuned
from shearframe.arguments import ModelError, series


def make_motion(
    kind_or_path: str | Path | ArrayLike = "quake",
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
    columns: str | Sequence[str] | None = None,
    match: str | Path | None = None,
) -> Motion:
    """Make a ground motion, read one from a file, or wrap an array of accelerations.

    An option left at None takes the kind's default; docs/motions.md lists them.

    Args:
        kind_or_path: "quake", "sine", "sweep", "stepped", "pulse" or "noise"; the path of a record or of a
            tuned motion; or one row of accelerations, which needs ``dt_s`` and ``unit``.
        seed: Picks the random quake or noise. The same seed gives the same motion.
        pga_g: The peak acceleration, in g. A record or array is scaled to it.
        duration_s: The length, in s. Of a record or array: how much of it to use.
        frequency_hz: The frequency of a sine or a pulse, in Hz.
        magnitude: Sets a quake's peak and length by an illustrative rule, in place of ``pga_g``.
        soil_period_s: The period of a quake's soil, in s: 0.1 for rock, 1 for soft soil.
        low_hz: The lowest frequency of a sweep, stepped sine or noise, in Hz.
        high_hz: Their highest frequency, in Hz.
        spacing: How the frequency of a sweep or stepped sine rises: "linear" or "log".
        tones: How many frequencies a stepped sine plays.
        start_s: Skips the first seconds of a record or array.
        channel: A file's channel, from 1, not counting a time column.
        columns: What each column of a file is, in order ("time_s,skip,table") or by heading
            ("table=Acc 1F"). The lowest level is played.
        dt_s: The time step, in s, of an array, or of a file that does not give it.
        unit: "g", "m/s2", "cm/s2" or "mm/s2", for an array, or a file that does not say.
        match: A design spectrum to follow, which sets the strength: "ec8,type=1,ground=C,ag=0.25",
            "asce7,sds=1,sd1=0.6,tl=8", or a file of periods and values in g.

    Returns:
        The motion, in m/s². It has not yet been checked against any rig.

    Raises:
        InputError: An option is out of range or does not apply to the kind, or the file cannot be read.
    """
    given = dict(locals())
    del given["kind_or_path"], given["match"]
    if match is None:
        return _made(kind_or_path, given)
    if pga_g is not None or kind_of(kind_or_path) is TUNED:
        other = PGA.parameter if pga_g is not None else "a tuned drive"
        raise InputError(Message(MATCH.parameter, " and ", other, " both set the strength."), "Give only one of them.")
    return matched(_made(kind_or_path, given, named_by_peak=False), match)


def _made(kind_or_path: str | Path | ArrayLike, given: dict[str, Any], named_by_peak: bool = True) -> Motion:
    kind = kind_of(kind_or_path)
    if kind.name in KINDS:
        return _synthetic(kind, checked_options(kind, given), named_by_peak)
    if not isinstance(kind_or_path, str | os.PathLike):
        options = checked_options(kind, given)
        return _cut_and_scaled(_from_array(kind_or_path, options), options)
    path = Path(kind_or_path)
    if not path.suffix and not path.exists():
        near = "".join(f"Did you mean {name}? " for name in get_close_matches(path.name.lower(), KINDS, 1))
        cure = f"{near}Give a file, or one of: {', '.join(KINDS)}."
        raise InputError("there is no such motion or file.", cure, path)
    options = checked_options(kind, given)
    motion = read_tuned(path) if kind is TUNED else _recorded(path, options)
    return _cut_and_scaled(motion, options, path)


def _synthetic(kind: Kind, given: dict[str, Any], named_by_peak: bool) -> Motion:
    defaults = {option.name: option.default for option in kind.options if option.default is not None}
    recipe: dict[str, Any] = defaults | given
    notes: tuple[str, ...] = ()
    magnitude = given.get("magnitude")
    if magnitude is not None:
        if "pga_g" in given:
            problem = Message(MAGNITUDE.parameter, " and ", PGA.parameter, " both set the peak acceleration.")
            raise InputError(problem, "Give only one of them.")
        recipe["duration_s"] = given.get("duration_s", synthesis.magnitude_duration_s(magnitude))
        del recipe["pga_g"]
    options = {name: value for name, value in recipe.items() if name != "magnitude"}
    if magnitude is not None:
        options["pga_g"] = synthesis.magnitude_pga_g(magnitude)
    if magnitude is not None and named_by_peak:
        notes = (f"Magnitude {magnitude:g} is played as {options['pga_g']:.2g} g: an illustration, not a prediction.",)

    band_hz = _asked_band_hz(kind, options)
    make: Callable[..., Array] = getattr(synthesis, kind.name)
    name = _name(kind, options, magnitude, named_by_peak)
    return Motion(make(**options), synthesis.DT_S, name, {"kind": kind.name} | recipe, notes, band_hz)


def _asked_band_hz(kind: Kind, options: dict[str, Any]) -> tuple[float, float] | None:
    if kind.name == "sine":
        return options["frequency_hz"], options["frequency_hz"]
    if not kind.takes("low_hz"):
        return None
    low_hz = options["low_hz"]
    high_hz = options["high_hz"]
    if low_hz >= high_hz:
        problem = Message(LOW.parameter, f" ({low_hz:g} Hz) is not below ", HIGH.parameter, f" ({high_hz:g} Hz).")
        raise InputError(problem, "Change either.")
    return low_hz, high_hz


def _name(kind: Kind, options: dict[str, Any], magnitude: float | None, with_peak: bool) -> str:
    parts = [kind.name if magnitude is None else f"magnitude {magnitude:g} {kind.name}"]
    if "frequency_hz" in options:
        parts.append(f"{options['frequency_hz']:g} Hz")
    if "low_hz" in options:
        parts.append(f"{options['low_hz']:g} to {options['high_hz']:g} Hz")
    if with_peak:
        parts.append(f"{options['pga_g']:.3g} g")
    if "seed" in options:
        parts.append(f"seed {options['seed']}")
    return ", ".join(parts)


def plain_name(name: str) -> str:
    """A motion's name without its seed, which means nothing to a class. It is not for a name that a user gave."""
    return re.sub(r", seed \d+", "", name)


def _recorded(path: Path, options: dict[str, Any]) -> Motion:
    from shaketable.records import read_record  # only files need the readers

    record = read_record(path, **{name: options.get(name) for name in ("channel", "columns", "dt_s", "unit")})
    recipe = {"kind": "file", "file": path.name, "format": record.format} | options
    return Motion(record.accel_m_s2, record.dt_s, record.title or record.name, recipe, tuple(record.notes))


def _from_array(values: ArrayLike, options: dict[str, Any]) -> Motion:
    if not isinstance(values, Sized):
        raise wrong_kind(values, "a motion", 'Give a kind such as "quake", a file, or an array of accelerations.')
    missing = [each.parameter for each in (DT, UNIT) if each.name not in options]
    if missing:
        problem = "An array of accelerations needs " + joined(" and ", missing) + "."
        raise InputError(problem, f"Give the time step in seconds, and one of: {', '.join(UNIT.choices)}.")
    try:
        accel = series("the array", values)
    except ModelError as error:
        raise InputError(str(error), "Give one row of accelerations in time.") from None
    scale_m_s2 = ACCELERATION_UNITS[options["unit"]]
    return Motion(accel * scale_m_s2, options["dt_s"], "array", {"kind": "array"} | options)


def _cut_and_scaled(motion: Motion, options: dict[str, Any], path: Path | None = None) -> Motion:
    if "start_s" in options or "duration_s" in options:
        motion = _cut(motion, options.get("start_s", 0.0), options.get("duration_s", np.inf), path)
    if "pga_g" not in options:
        return motion
    if motion.pga_m_s2 < 1e-12:
        problem = Message("this motion is zero throughout, so ", PGA.parameter, " cannot scale it.")
        cure = Message("Try another ", CHANNEL.parameter, ".") if path else "Check the data."
        raise InputError(problem, cure, path)
    factor = options["pga_g"] * G_M_S2 / motion.pga_m_s2
    notes = (*motion.notes, f"Scaled by {factor:.3g} to a peak of {options['pga_g']:g} g.")
    return replace(motion.scaled(amplitude_scale=factor), notes=notes, recipe=motion.recipe | options)


def _cut(motion: Motion, start_s: float, duration_s: float, path: Path | None) -> Motion:
    end_s = min(start_s + duration_s, motion.duration_s)
    part = motion.accel_m_s2[round(start_s / motion.dt_s) : round(end_s / motion.dt_s) + 1]
    if len(part) < 2:
        both = Message(START.parameter, " and ", DURATION.parameter)
        problem = both + f" leave nothing of this record, which lasts {motion.duration_s:g} s."
        cure = Message("Give an earlier ", START.parameter, " or a longer ", DURATION.parameter, ".")
        raise InputError(problem, cure, path)
    note = f"Only {start_s:g} to {end_s:g} s of the record's {motion.duration_s:g} s is used."
    return replace(motion, accel_m_s2=part, notes=(*motion.notes, note))
