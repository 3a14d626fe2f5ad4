"""Checks of frames that yield."""

import math
from collections.abc import Iterator

import numpy as np

from shearframe.arguments import GRAVITY_M_S2, Array
from shearframe.ductility import ductility_spectrum
from shearframe.frame import ShearFrame
from shearframe.newmark import Stepper, respond
from shearframe.parts import Brace
from shearframe.verify.check import SolverCheck, history_error, relative_error

_DT_S = 0.002


def _shaking() -> Array:
    time_s = np.arange(1500) * _DT_S
    return np.asarray(6 * np.sin(2 * np.pi * time_s * (1 + time_s)) * np.sin(np.pi * time_s / time_s[-1]) ** 2)


def _by_newton(frame: ShearFrame, ground: Array) -> Array:
    """Displacements by the textbook's way: Newton's method on the tangent stiffness, with each spring's own state."""
    assert frame.yield_shear_n is not None
    mass, damping = frame.mass_matrix, frame.damping_matrix
    to_drift = np.eye(frame.floors) - np.eye(frame.floors, k=-1)
    stiffness, hardening = frame.stiffness_n_per_m, frame.hardening_ratio
    inertial = 4 / _DT_S**2 * mass + 2 / _DT_S * damping
    u, v, a, shear = np.zeros((4, frame.floors))
    history = [u]
    for load in -np.outer(ground[1:], frame.mass_kg):
        change = np.zeros(frame.floors)
        for _ in range(20):
            trial = shear + stiffness * (to_drift @ change)
            middle = hardening * stiffness * (to_drift @ (u + change))
            bounded = np.clip(trial - middle, *np.outer([-1, 1], (1 - hardening) * frame.yield_shear_n))
            unbalanced = load + mass @ (4 / _DT_S * v + a) + damping @ v - inertial @ change
            unbalanced -= to_drift.T @ (middle + bounded)
            if np.abs(unbalanced).max() < 1e-10:
                break
            tangent = stiffness * np.where(bounded == trial - middle, 1, hardening)
            change += np.linalg.solve(inertial + to_drift.T @ (tangent[:, None] * to_drift), unbalanced)
        a = 4 / _DT_S**2 * change - 4 / _DT_S * v - a
        u, v, shear = u + change, 2 / _DT_S * change - v, middle + bounded
        history.append(u)
    return np.array(history)


def yielding_frame() -> Iterator[SolverCheck]:
    frame = ShearFrame([0.35, 0.35, 0.3], 650, yield_shear_n=[2.0, 1.6, 0.9], hardening_ratio=0.05)
    ground = _shaking()
    whole = respond(frame, ground, _DT_S).displacement_m
    yield SolverCheck("Yielding storeys against Newton's method", history_error(whole, _by_newton(frame, ground)), 1e-8)
    stepper = Stepper(frame, _DT_S)
    blocks = np.vstack([stepper.advance(block).displacement_m for block in np.split(ground, [1, 8, 700])])
    yield SolverCheck("Yielding storeys in blocks against the whole record", history_error(blocks, whole), 1e-12)


def knocked_past_yield() -> Iterator[SolverCheck]:
    """Its kinetic energy goes into the spring up to yield, and then into sliding at the yield force."""
    frame = ShearFrame([1.0], 100.0, 0.0, yield_shear_n=1.0)
    response = respond(frame, np.zeros(10_000), 1e-4, initial_velocity_m_s=0.3)
    error = relative_error(response.permanent_drift_m, (0.3**2 / 2 - 0.01 / 2) / 1.0)
    yield SolverCheck("Permanent drift after a knock, against its energy", error, 1e-5)


def friction_brace() -> Iterator[SolverCheck]:
    """A spring beside a friction brace is a bilinear storey."""
    braced = ShearFrame([1.0], 100.0, 0.0, braces=[Brace(1, 300.0, slip_n=1.5)])
    bilinear = ShearFrame([1.0], 400.0, 0.0, yield_shear_n=2.0, hardening_ratio=0.25)
    found, expected = (respond(frame, _shaking(), _DT_S).drift_m for frame in (braced, bilinear))
    yield SolverCheck("A friction brace against a bilinear storey", history_error(found, expected), 1e-9)


def constant_ductility() -> Iterator[SolverCheck]:
    """After a knock, equal energy gives a strength of 1/√(2μ − 1) of the elastic one."""
    knock = np.r_[0.0, 1 / _DT_S, 0.0]
    found_g = ductility_spectrum(knock, _DT_S, [1.0], 4, damping_ratio=0.0).yield_g
    error = relative_error(found_g * GRAVITY_M_S2, 2 * math.pi / math.sqrt(7))
    yield SolverCheck("Constant ductility after a knock, against equal energy", error, 2e-3)


GROUPS = (yielding_frame, knocked_past_yield, friction_brace, constant_ductility)
