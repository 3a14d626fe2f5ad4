"""A motion's response spectrum, beside a building's modes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shaketable.core.messages import option
from shaketable.model import model_of
from shaketable.model.errors import naming
from shaketable.motion import Motion
from shaketable.rig import Rig
from shearframe import Spectrum, response_spectrum

_PERIODS = option("periods_s", "--periods", "Periods")
_DAMPING = option("damping_ratio", "--damping", "Damping")


@dataclass(frozen=True, eq=False)
class MotionSpectrum:
    """A response spectrum, over a range of periods (``curve``) and at those of the rig's modes (``at_modes``)."""

    motion: Motion
    rig: Rig
    curve: Spectrum
    at_modes: Spectrum

    def summary(self) -> dict[str, Any]:
        """The spectrum as the command prints it in JSON."""
        return {
            "source": "model",
            "motion": self.motion.name,
            "pga_m_s2": self.motion.pga_m_s2,
            "damping_ratio": self.curve.damping_ratio,
            "periods_s": self.curve.periods_s.tolist(),
            "psa_g": self.curve.psa_g.tolist(),
            "sd_m": self.curve.sd_m.tolist(),
            "rig": self.rig.name,
            "mode_periods_s": self.at_modes.periods_s.tolist(),
            "mode_psa_g": self.at_modes.psa_g.tolist(),
            "warnings": list(self.motion.notes),
        }


def motion_spectrum(
    motion: Motion,
    rig: Rig,
    periods_s: Sequence[float] | None = None,
    damping_ratio: float = 0.05,
    time_scale: float = 1.0,
) -> MotionSpectrum:
    """The motion's response spectrum, by default at 100 periods from 0.1 to 3 s, times the time scale."""
    motion = motion.scaled(time_scale)
    periods = time_scale * np.geomspace(0.1, 3, 100) if periods_s is None else periods_s
    with naming(_PERIODS, _DAMPING):
        curve = response_spectrum(motion.accel_m_s2, motion.dt_s, periods, damping_ratio)
    model = model_of(rig)
    if model is None:
        at_modes = Spectrum(np.empty(0), damping_ratio, np.empty(0))
    else:
        at_modes = response_spectrum(motion.accel_m_s2, motion.dt_s, model.modes.periods_s, damping_ratio)
    return MotionSpectrum(motion, rig, curve, at_modes)
