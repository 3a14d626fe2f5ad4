"""Checks of what real frames add: joints that turn, wall mass, and a first mode that changes with amplitude."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shearframe.amplitude import AmplitudeCurve
from shearframe.arguments import Array
from shearframe.design import design_damper, design_isolator
from shearframe.frame import ShearFrame
from shearframe.joints import soften_by_joints
from shearframe.modal import modes
from shearframe.newmark import Stepper, respond
from shearframe.verify.check import SolverCheck, history_error, relative_error

_CURVE = AmplitudeCurve((0.001, 0.004, 0.02), (1.04, 1.01, 0.96), (0.5, 0.8, 1.6), rested_factor=1.02)
_FRAME = ShearFrame([0.35, 0.35, 0.3], [540, 570, 730], 0.015, joint_ratio=30, wall_mass_kg=0.04, amplitude=_CURVE)


def _burst(time_s: Array) -> Array:
    """Three tones, one of them near the first mode, that swell and die away."""
    tones = np.sin(18 * time_s) + np.sin(11 * time_s) + np.sin(50 * time_s)
    return np.asarray(tones * time_s * np.exp(-(time_s**2)))


def joints() -> Iterator[SolverCheck]:
    ratios = np.array([2.0, 10.0, 100.0])
    found = [soften_by_joints([1000.0], ratio)[0] for ratio in ratios]
    error = relative_error(found, 1000 / (1 + 6 / ratios))
    yield SolverCheck("Joints, one storey: stiffness against k / (1 + 6/rho)", error, 1e-12)

    # The flexibility method: the unknowns are the end moments, which make the complementary energy least.
    heights = np.array([0.2, 0.15, 0.12])
    columns = np.array([900.0, 600.0, 750.0])
    joint_ratio = np.array([8.0, 20.0, 35.0, 15.0])
    bending = columns * heights**2 / 12
    springs = joint_ratio * bending.mean()
    energy = np.kron(np.diag(1 / (6 * bending)), [[2, -1], [-1, 2]])
    into_joint = np.eye(4)[:, [0, 1, 1, 2, 2, 3]]
    energy += into_joint.T @ np.diag(1 / springs) @ into_joint
    shears = np.kron(np.diag(1 / heights), [1, 1])
    expected = shears @ np.linalg.solve(energy, shears.T)
    hanging = 1 / np.linalg.solve(expected, np.ones(3))
    frame = ShearFrame([1.0] * 3, hanging, joint_ratio=joint_ratio, height_m=heights)
    error = history_error(frame.storey_matrix, expected)
    yield SolverCheck("Joints, three uneven storeys: stiffness matrix against the flexibility method", error, 1e-9)

    plain = ShearFrame([0.35, 0.35, 0.3], [540, 570, 730])
    error = relative_error(
        modes(replace(plain, joint_ratio=np.full(4, 1e9))).frequencies_hz, modes(plain).frequencies_hz
    )
    yield SolverCheck("Joints that are nearly rigid against the shear frame", error, 1e-7)


def wall_mass() -> Iterator[SolverCheck]:
    """A clamped beam whose far end slides without turning has tan βL + tanh βL = 0 at its modes."""
    beta = 2.3650203724
    frame = ShearFrame([0.5], [12.0], wall_mass_kg=1.0)  # a beam of unit mass, length and EI, and no floor
    error = relative_error(2 * math.pi * modes(frame).frequencies_hz, beta**2)
    yield SolverCheck("Wall mass alone: frequency against the continuous beam's", error, 0.02)


def _runge_kutta(frame: ShearFrame, seconds: float, dt_s: float) -> Array:
    """The roof's displacement under the burst, with the curve looked up afresh at every stage."""
    bare = modes(replace(frame, isolator=None, damper=None))
    omega = 2 * math.pi * float(bare.frequencies_hz[0])
    inertia = np.zeros(len(frame.levels))
    inertia[frame.floor_slice] = frame.bare_mass_matrix @ bare.shapes[0]
    inertia[0] -= inertia.sum() if frame.isolator else 0.0
    inverse = np.linalg.inv(frame.mass_matrix)
    reached = [_CURVE.sway_m[0]]

    def slope(state: Array, ground: float) -> Array:
        sway, speed = state @ inertia / bare.modal_mass_kg[0]
        reached.append(max(reached[-1], math.hypot(sway, speed / omega)))
        faster, lossier = _CURVE.factors(math.hypot(sway, speed / omega))
        faster *= float(np.interp(math.log(reached[-1]), np.log(_CURVE.sway_m)[[0, -1]], [_CURVE.rested_factor, 1]))
        extra = omega**2 * (faster**2 - 1) * sway + 2 * bare.damping_ratios[0] * omega * (faster * lossier - 1) * speed
        force = frame.stiffness_matrix @ state[0] + frame.damping_matrix @ state[1] + inertia * extra
        return np.array([state[1], -inverse @ (force + frame.level_mass_kg * ground)])

    ground = _burst(np.arange(2 * round(seconds / dt_s) + 1) * dt_s / 2)
    state = np.zeros((2, len(frame.levels)))
    roof = [0.0]
    for old, middle, new in zip(ground[:-1:2], ground[1::2], ground[2::2], strict=True):
        k1 = slope(state, old)
        k2 = slope(state + dt_s / 2 * k1, middle)
        k3 = slope(state + dt_s / 2 * k2, middle)
        k4 = slope(state + dt_s * k3, new)
        state = state + dt_s / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        roof.append(state[0, frame.floor_slice.stop - 1])
    return np.array(roof)


def amplitude() -> Iterator[SolverCheck]:
    dt_s = 0.0005
    ground = _burst(np.linspace(0, 3, 6001))
    fitted = replace(_FRAME, isolator=design_isolator(_FRAME, 0.3, 0.25), damper=design_damper(_FRAME, 0.02))
    for name, frame in (("bare", _FRAME), ("with isolator and damper", fitted)):
        whole = respond(frame, ground, dt_s)
        error = history_error(whole.displacement_m[::10, -1], _runge_kutta(frame, 3.0, 10 * dt_s))
        yield SolverCheck(f"Amplitude curve, {name}: Newmark against Runge-Kutta", error, 1e-3)
        stepper = Stepper(frame, dt_s)
        blocks = np.vstack([stepper.advance(block).drift_m for block in np.array_split(ground, 131)])
        yield SolverCheck(
            f"Amplitude curve, {name}: in blocks against whole", history_error(blocks, whole.drift_m), 1e-9
        )

    # Slow decay: each cycle has the frequency and the logarithmic decrement of its own amplitude.
    one = ShearFrame([1.0], [(2 * math.pi) ** 2], 0.005, amplitude=replace(_CURVE, rested_factor=1.0))
    dt_s = 0.001
    sway = respond(one, np.zeros(40_000), dt_s, initial_displacement_m=0.015).displacement_m[:, 0]
    crests = 1 + np.flatnonzero((sway[1:-1] > sway[:-2]) & (sway[1:-1] >= sway[2:]))
    expected = np.array([_CURVE.factors(peak) for peak in np.sqrt(sway[crests[1:]] * sway[crests[:-1]])])
    error = relative_error((crests[-1] - crests[0]) * dt_s, np.sum(1 / expected[:, 0]))
    yield SolverCheck("Amplitude curve, free decay: periods against the curve", error, 1e-3)
    # When the frequency changes slowly, what decays at the rate 2ζω is the action ω a², not a² itself.
    # That law is an average over a cycle, good to a fraction of the curve's few per cent.
    first, last = (peak**2 * _CURVE.factors(peak)[0] for peak in sway[crests[[0, -1]]])
    error = relative_error(math.log(first / last) / 2, 2 * math.pi * 0.005 * expected[:, 1].sum())
    yield SolverCheck("Amplitude curve, free decay: decrement against the curve", error, 0.01)


GROUPS = (joints, wall_mass, amplitude)
