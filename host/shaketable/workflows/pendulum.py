"""Setting up the inverted pendulum from a few given values, and describing its swing."""

from dataclasses import asdict
from typing import Any

import numpy as np

from shaketable.core.messages import option
from shearframe import Swing
from shearframe.pendulum.forcing import KINDS

_CASE = option("case", "--case", "Case")
_FORCING = option("kind", "--forcing", "Force")
_DAMPING = option("damping_ratio", "--damping", "Damping ratio")
_DASHPOT = option("damping_n_m_s_per_rad", "--dashpot", "Dashpot")
_OPTIONS = (
    option("mass_kg", "--mass", "Mass"),
    option("length_m", "--length", "Length"),
    option("stiffness_n_m_per_rad", "--spring", "Spring"),
    _DASHPOT,
    option("angle_rad", "--angle", "Start angle"),
    option("rate_rad_s", "--rate", "Start rate"),
    option("duration_s", "--duration", "Duration"),
    option("amplitude_n", "--amplitude", "Force"),
    option("frequency_hz", "--frequency", "Frequency"),
    option("start_s", "--start", "Starts at"),
    option("width_s", "--width", "Lasts"),
    option("rate_per_s", "--growth", "Growth"),
    option("coefficients", "--coefficients", "Coefficients"),
    option("impulse_n_s", "--impulse", "Impulse"),
)


def signature(swing: Swing) -> dict[str, Any]:
    """The swing as the command prints it in JSON. A value that is undefined in this case is None."""
    pendulum = swing.pendulum
    forcing = swing.forcing
    return {
        "source": "model",
        **asdict(pendulum),
        "forcing": {name: getattr(forcing, name) for name in ("kind", *KINDS[forcing.kind])},
        "case": pendulum.case,
        "roots_per_s": [[root.real, root.imag] for root in pendulum.roots],
        "natural_frequency_rad_s": pendulum.natural_frequency_rad_s,
        "damping_ratio": pendulum.damping_ratio,
        "practical_resonance_rad_s": pendulum.practical_resonance_rad_s,
        "resonant": swing.resonant,
        "steady_amplitude_rad": swing.steady_amplitude_rad,
        "phase_lag_rad": swing.phase_lag_rad,
        "peak_angle_rad": float(np.abs(swing.angle_rad).max()),
        "peak_exact_angle_rad": float(np.abs(swing.exact_angle_rad).max()),
        "warnings": list(swing.warnings),
    }
