"""Structural dynamics of shear frames: SI arrays in, result objects out.

An educational model of generic buildings. It must not be used to judge a real one.

The names in ``__all__`` are the public interface; see docs/commands.md. Of the submodules, only
``identify`` is public.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from shearframe.amplitude import AmplitudeCurve
from shearframe.arguments import ModelError
from shearframe.codes import asce_7, eurocode_8
from shearframe.design import (
    collapse_drift,
    column_stiffness,
    design_damper,
    design_isolator,
    full_scale_frame,
    soften_by_gravity,
)
from shearframe.ductility import ductility_spectrum
from shearframe.energy import Energy, energy_balance
from shearframe.forces import unbalance_force, wind_force
from shearframe.frame import ShearFrame
from shearframe.intensity import intensity
from shearframe.joints import soften_by_joints
from shearframe.matching import match_spectrum
from shearframe.modal import Modes, modes
from shearframe.newmark import Stepper, respond
from shearframe.parts import Brace, Damper, Isolator, Slip
from shearframe.pendulum.forcing import Forcing
from shearframe.pendulum.model import PENDULUM_CASES, Pendulum
from shearframe.pendulum.swing import Swing, swing
from shearframe.response import Response
from shearframe.spectrum import Spectrum, response_spectrum
from shearframe.statespace import StateSpace, frequency_response, state_space

if TYPE_CHECKING:
    from shearframe import identify

__all__ = [
    "PENDULUM_CASES",
    "AmplitudeCurve",
    "Brace",
    "Damper",
    "Energy",
    "Forcing",
    "Isolator",
    "ModelError",
    "Modes",
    "Pendulum",
    "Response",
    "ShearFrame",
    "Slip",
    "Spectrum",
    "StateSpace",
    "Stepper",
    "Swing",
    "asce_7",
    "collapse_drift",
    "column_stiffness",
    "design_damper",
    "design_isolator",
    "ductility_spectrum",
    "energy_balance",
    "eurocode_8",
    "frequency_response",
    "full_scale_frame",
    "identify",
    "intensity",
    "match_spectrum",
    "modes",
    "respond",
    "response_spectrum",
    "soften_by_gravity",
    "soften_by_joints",
    "state_space",
    "swing",
    "unbalance_force",
    "wind_force",
]


def __getattr__(name: str) -> ModuleType:
    """Load ``identify`` on first use, since it needs scipy's optimiser and the rest does not."""
    if name != "identify":
        raise AttributeError(f"module 'shearframe' has no attribute {name!r}")
    return import_module("shearframe.identify")
