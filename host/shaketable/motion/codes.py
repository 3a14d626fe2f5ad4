"""Design spectra as users name them, and a motion that is matched to one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import shearframe
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Parameter
from shaketable.model.errors import naming
from shaketable.motion.base import Motion
from shaketable.motion.kinds import DURATION, MATCH

CODE_DAMPING = 0.05
FOR_TEACHING = "Design spectra here are for teaching: editions and national annexes differ."

_MATCHED_S = (0.1, 3.0)
_MATCHED_PERIODS = 150  # so close that no corner of a code's curve is cut by more than 1 %
_STRONGEST_G = 20
_EXAMPLES = "Give ec8,type=1,ground=C,ag=0.25 or asce7,sds=1,sd1=0.6,tl=8, in g and seconds; or a file."
# For each code: a key as it is typed, the argument that it sets, and its type.
_KEYS: dict[str, dict[str, tuple[str, Callable[[str], Any]]]] = {
    "ec8": {"type": ("spectrum_type", int), "ground": ("ground", str.upper), "ag": ("ag_g", float)},
    "asce7": {"sds": ("sds_g", float), "sd1": ("sd1_g", float), "tl": ("tl_s", float)},
}
_DEFAULTS = {"type": "1", "tl": "8"}


@dataclass(frozen=True, eq=False)
class DesignSpectrum:
    """A curve to design for, at full scale.

    Attributes:
        name: What screens call it.
        psa_g: Its values in g at some periods, and NaN beyond its ends.
        damping_ratio: The damping that they are for.
        periods_s: Its ends.
    """

    name: str
    psa_g: Callable[[Array], Array]
    damping_ratio: float = CODE_DAMPING
    periods_s: tuple[float, float] = (0.0, math.inf)


def design_spectrum(code: str | Path, given_as: Parameter, damping_ratio: float = CODE_DAMPING) -> DesignSpectrum:
    """The spectrum that a code's name and values, or a file, stand for. Only Eurocode 8 follows the damping."""
    name, *settings = (part.strip().lower() for part in str(code).split(","))
    if isinstance(code, Path) or name not in _KEYS:
        if not Path(code).is_file():
            raise InputError(Message(given_as, f' is "{code}", which is no code and no file.'), _EXAMPLES)
        return _from_file(Path(code))
    values = _values(name, settings, given_as)
    if name == "ec8":
        label = f"Eurocode 8 type {values['spectrum_type']}, ground {values['ground']}, {values['ag_g']:g} g"
        found = DesignSpectrum(
            label, lambda periods: shearframe.eurocode_8(periods, **values, damping_ratio=damping_ratio), damping_ratio
        )
    else:
        label = f"ASCE 7, SDS {values['sds_g']:g} g, SD1 {values['sd1_g']:g} g"
        found = DesignSpectrum(label, lambda periods: shearframe.asce_7(periods, **values))
    with naming(*(Parameter(argument, key, key) for key, (argument, _) in _KEYS[name].items())):
        return _plausible(found, found.psa_g(np.zeros(1)))


def _values(name: str, settings: list[str], given_as: Parameter) -> dict[str, Any]:
    keys = _KEYS[name]
    typed: dict[str, str] = {}
    for setting in settings:
        key, _, text = (part.strip() for part in setting.partition("="))
        if key not in keys or key in typed:
            problem = f' has "{setting}", but {name} takes {", ".join(keys)}, once each and with a point for decimals.'
            raise InputError(Message(given_as, problem), _EXAMPLES)
        typed[key] = text
    values = {}
    for key, (argument, convert) in keys.items():
        try:
            values[argument] = convert((_DEFAULTS | typed)[key])
        except (KeyError, ValueError):
            raise InputError(Message(given_as, f" needs a value for {key}."), _EXAMPLES) from None
    return values


def _from_file(path: Path) -> DesignSpectrum:
    from shaketable.records.spectra import read_spectrum  # only files need the readers

    periods_s, psa_g = read_spectrum(path)
    found = DesignSpectrum(
        path.name,
        lambda periods: np.interp(periods, periods_s, psa_g, left=np.nan, right=np.nan),
        periods_s=(float(periods_s[0]), float(periods_s[-1])),
    )
    return _plausible(found, psa_g)


def _plausible(found: DesignSpectrum, values_g: Array) -> DesignSpectrum:
    if values_g.max() > _STRONGEST_G:
        cure = 'Give values in g, or in a file head their column with its unit, as in "Sa (cm/s2)".'
        raise InputError(f"{found.name} reaches {values_g.max():.3g} g, which no earthquake does.", cure)
    return found


def matched(motion: Motion, code: str | Path) -> Motion:
    """The motion, changed until its spectrum at 5 % damping follows the code's."""
    target = design_spectrum(code, MATCH.parameter)
    low_s = max(_MATCHED_S[0], target.periods_s[0])
    high_s = min(_MATCHED_S[1], target.periods_s[1])
    if low_s >= high_s:
        cure = "Give the curve at full scale. The time scale then brings it and the motion to the table."
        raise InputError(f"{target.name} has no periods between {_MATCHED_S[0]:g} and {_MATCHED_S[1]:g} s.", cure)
    periods_s = np.geomspace(low_s, high_s, _MATCHED_PERIODS)
    try:
        found = shearframe.match_spectrum(motion.accel_m_s2, motion.dt_s, periods_s, target.psa_g(periods_s))
    except shearframe.ModelError as error:
        problem = "this motion is too long to match." if np.ptp(motion.accel_m_s2) else "this motion does not move."
        raise InputError(problem, Message("Choose a part that shakes, with ", DURATION.parameter, ".")) from error
    note = (
        f"Its spectrum is matched to within {math.ceil(100 * found.misfit)} % from {low_s:.3g} to {high_s:.3g} s, "
        f"at full scale. {FOR_TEACHING}"
    )
    return replace(
        motion,
        accel_m_s2=found.accel_m_s2,
        dt_s=found.dt_s,
        name=f"{motion.name}, matched to {target.name}",
        recipe=motion.recipe | {"match": target.name if Path(code).is_file() else str(code)},
        notes=(*motion.notes, note),
        band_hz=None,
    )
