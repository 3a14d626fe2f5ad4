"""A motion's response spectrum, beside a building's modes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shaketable.motion import Motion
from shaketable.rig import Rig
from shearframe import Spectrum, modes, response_spectrum


@dataclass(frozen=True, eq=False)
class MotionSpectrum:
    motion: Motion
    rig: Rig
    curve: Spectrum
    at_modes: Spectrum  # at the same damping

    def summary(self) -> dict[str, Any]:
        """What ``--json`` prints."""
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
    """By default at 100 periods from 0.1 to 3 s, times the time scale."""
    motion = motion.scaled(time_scale)
    periods = time_scale * np.geomspace(0.1, 3, 100) if periods_s is None else periods_s
    curve, at_modes = (
        response_spectrum(motion.accel_m_s2, motion.dt_s, each, damping_ratio)
        for each in (periods, modes(rig.building.frame()).periods_s)
    )
    return MotionSpectrum(motion, rig, curve, at_modes)
