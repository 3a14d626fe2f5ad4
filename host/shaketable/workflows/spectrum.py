"""A motion's response spectrum, beside a building's modes and the spectra of design."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.messages import option
from shaketable.model import model_of
from shaketable.model.errors import naming
from shaketable.motion import Motion
from shaketable.motion.codes import design_spectrum
from shaketable.rig import Rig
from shearframe import Spectrum, ductility_spectrum, intensity, response_spectrum
from shearframe.ductility import DuctilitySpectrum
from shearframe.intensity import Intensity

_PERIODS = option("periods_s", "--periods", "Periods")
_DAMPING = option("damping_ratio", "--damping", "Damping")
_DUCTILITY = option("ductility", "--ductility", "Ductility")
_CODE = option("code", "--code", "Design spectrum")


@dataclass(frozen=True, eq=False)
class MotionSpectrum:
    """A motion's spectra, at the time scale that it was given.

    Attributes:
        motion: The motion, at that scale.
        rig: Whose modes are marked.
        curve: The elastic spectrum.
        at_modes: The same at the periods of the rig's modes.
        yielding: The strengths that give one ductility, if that was asked for.
        code_name: The design spectrum that was asked for, or nothing.
        code_psa_g: Its values at the curve's periods, which are its own times the time scale.
        warnings: What to know before trusting the numbers.
    """

    motion: Motion
    rig: Rig
    curve: Spectrum
    at_modes: Spectrum
    yielding: DuctilitySpectrum | None
    code_name: str
    code_psa_g: Array | None
    warnings: tuple[str, ...]

    @property
    def intensity(self) -> Intensity:
        return intensity(self.motion.accel_m_s2, self.motion.dt_s)

    @property
    def design_curves(self) -> dict[str, Array]:
        """Those of ``yield_g`` and ``code_psa_g`` that were asked for."""
        curves = {"yield_g": self.yielding.yield_g if self.yielding else None, "code_psa_g": self.code_psa_g}
        return {name: values for name, values in curves.items() if values is not None}

    def summary(self) -> dict[str, Any]:
        """The spectrum as the command prints it in JSON."""
        return {
            "source": "model",
            "motion": self.motion.name,
            "pga_m_s2": self.motion.pga_m_s2,
            **vars(self.intensity),
            "damping_ratio": self.curve.damping_ratio,
            "periods_s": self.curve.periods_s.tolist(),
            "psa_g": self.curve.psa_g.tolist(),
            "sd_m": self.curve.sd_m.tolist(),
            **({"ductility": self.yielding.ductility} if self.yielding else {}),
            **({"code": self.code_name} if self.code_name else {}),
            **{name: values.tolist() for name, values in self.design_curves.items()},
            "rig": self.rig.name,
            "mode_periods_s": self.at_modes.periods_s.tolist(),
            "mode_psa_g": self.at_modes.psa_g.tolist(),
            "warnings": list(self.warnings),
        }


def motion_spectrum(
    motion: Motion,
    rig: Rig,
    periods_s: Sequence[float] | Array | None = None,
    damping_ratio: float = 0.05,
    time_scale: float = 1.0,
    *,
    ductility: float | None = None,
    code: str | Path | None = None,
) -> MotionSpectrum:
    """The motion's spectra, by default at 100 periods from 0.1 to 3 s, times the time scale."""
    periods = time_scale * np.geomspace(0.1, 3, 100) if periods_s is None else periods_s
    return scaled_spectrum(motion.scaled(time_scale), rig, periods, damping_ratio, time_scale, ductility, code)


def scaled_spectrum(
    motion: Motion,
    rig: Rig,
    periods_s: Sequence[float] | Array,
    damping_ratio: float,
    time_scale: float,
    ductility: float | None = None,
    code: str | Path | None = None,
) -> MotionSpectrum:
    """The spectra of a motion that has had its time scale already. The design spectrum is given the same."""
    record = motion.accel_m_s2, motion.dt_s
    with naming(_PERIODS, _DAMPING, _DUCTILITY):
        curve = response_spectrum(*record, periods_s, damping_ratio)
        target = None if code is None else design_spectrum(code, _CODE, damping_ratio)
        yielding = None if ductility is None else ductility_spectrum(*record, periods_s, ductility, damping_ratio)
    model = model_of(rig)
    if model is None:
        at_modes = Spectrum(np.empty(0), damping_ratio, np.empty(0))
    else:
        at_modes = response_spectrum(*record, model.modes.periods_s, damping_ratio)
    warnings = list(motion.notes)
    if target is None:
        return MotionSpectrum(motion, rig, curve, at_modes, yielding, "", None, tuple(warnings))
    if target.damping_ratio != damping_ratio:
        warnings.append(f"{target.name} is for {100 * target.damping_ratio:g} % damping, and is drawn as it is.")
    code_psa_g = target.psa_g(curve.periods_s / time_scale)
    return MotionSpectrum(motion, rig, curve, at_modes, yielding, target.name, code_psa_g, tuple(warnings))
