"""Checks of the frame, its modes and Newmark's method."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shearframe.arguments import Array
from shearframe.design import design_damper, full_scale_frame
from shearframe.frame import ShearFrame
from shearframe.modal import modes
from shearframe.newmark import Stepper, respond
from shearframe.parts import Damper
from shearframe.spectrum import exact_displacement
from shearframe.verify.check import SolverCheck, history_error, relative_error

_TAU = 2 * math.pi


def _one_mass(damping_ratio: float) -> ShearFrame:
    """With a period of 1 s."""
    return ShearFrame([1.0], [_TAU**2], damping_ratio)


def _spectrum_of(history: Array, dt_s: float) -> tuple[Array, Array]:
    return np.fft.rfftfreq(history.size, dt_s).astype(np.float64), np.abs(np.fft.rfft(history))


def _peaks(curve: Array) -> list[int]:
    """Where the curve has its local maxima, the highest first."""
    inner = 1 + np.flatnonzero((curve[1:-1] > curve[:-2]) & (curve[1:-1] >= curve[2:]))
    return sorted(inner.tolist(), key=lambda i: -curve[i])


def _knock(frame: ShearFrame, seconds: float, dt_s: float, on_roof: bool = False) -> Array:
    """The roof's displacement after a unit impulse, of the table or on the roof."""
    impulse = np.zeros(round(seconds / dt_s))
    impulse[1] = 1 / dt_s
    if not on_roof:
        return respond(frame, impulse, dt_s).displacement_m[:, -1]
    return respond(frame, 0 * impulse, dt_s, np.outer(impulse, np.eye(frame.floors)[-1])).displacement_m[:, -1]


def uniform_frame() -> Iterator[SolverCheck]:
    mass = 1.83
    stiffness = 4200.0

    def closed_form_hz(storeys: int) -> Array:
        order = 2 * np.arange(1, storeys + 1) - 1
        return 2 * math.sqrt(stiffness / mass) * np.sin(order * math.pi / (2 * (2 * storeys + 1))) / _TAU

    errors = [
        relative_error(modes(ShearFrame([mass] * n, stiffness)).frequencies_hz, closed_form_hz(n)) for n in range(1, 31)
    ]
    yield SolverCheck("Uniform frame, 1 to 30 storeys: eigen-solver against the closed form", max(errors), 1e-10)

    dt_s = 0.001
    roof = _knock(ShearFrame([mass] * 3, stiffness, 0.0), 256, dt_s)
    frequencies, amplitudes = _spectrum_of(roof * np.hanning(roof.size), dt_s)
    found = np.sort(np.resize(frequencies[_peaks(amplitudes)[:3]], 3))
    yield SolverCheck(
        "Uniform frame: FFT of a response against the closed form", relative_error(found, closed_form_hz(3)), 2e-3
    )


def effective_masses() -> Iterator[SolverCheck]:
    frame = ShearFrame(np.linspace(3, 1, 12), np.linspace(9000, 2000, 12))
    error = relative_error(modes(frame).effective_mass_kg.sum(), frame.mass_kg.sum())
    yield SolverCheck("Effective masses add up to the whole mass", error, 1e-12)


def resonance() -> Iterator[SolverCheck]:
    dt_s = 1 / 500
    ground = np.sin(_TAU * np.arange(50_000) * dt_s)
    for ratio in (0.05, 0.02):
        steady = np.abs(respond(_one_mass(ratio), ground, dt_s).displacement_m[-500:]).max()
        error = relative_error(steady * _TAU**2, 1 / (2 * ratio))
        yield SolverCheck(
            f"Resonance at {100 * ratio:g} % damping: steady amplification against 1/(2 zeta)", error, 1e-3
        )


def energy() -> Iterator[SolverCheck]:
    frame = ShearFrame([0.35, 0.35, 0.3], [700, 600, 500], 0.0)
    stored = respond(frame, np.zeros(30_000), 0.002, initial_displacement_m=[0.004, -0.002, 0.01]).energy_j
    strain = (700 * 0.004**2 + 600 * 0.006**2 + 500 * 0.012**2) / 2
    yield SolverCheck("Energy of an undamped frame over 30,000 steps", relative_error(stored, strain), 1e-9)


def period_elongation() -> Iterator[SolverCheck]:
    """Newmark turns the state by 2 atan(ωΔt/2) a step instead of ωΔt."""
    dt_s = 0.1
    free = respond(_one_mass(0.0), np.zeros(1001), dt_s, initial_displacement_m=1.0)
    turned = np.unwrap(np.arctan2(-free.velocity_m_s[:, 0] / _TAU, free.displacement_m[:, 0]))[-1]
    expected = _TAU * dt_s / (2 * math.atan(_TAU * dt_s / 2)) - 1
    error = relative_error(_TAU * free.time_s[-1] / turned - 1, expected)
    yield SolverCheck(f"Period elongation at T/10 against theory ({100 * expected:.2f} %)", error, 1e-9)


def _resonant_pulse(samples_per_period: int) -> Array:
    return np.sin(_TAU * np.arange(5 * samples_per_period + 1) / samples_per_period)


def _runge_kutta(ground: Array, dt_s: float, damping_ratio: float) -> Array:
    """The classical fourth-order method on the one mass, sharing no code with the solvers that it checks."""

    def slope(state: complex, accel: float) -> complex:  # displacement + i velocity
        return complex(state.imag, -accel - 2 * damping_ratio * _TAU * state.imag - _TAU**2 * state.real)

    state = 0j
    history = [0.0]
    for old, new in zip(ground[:-1].tolist(), ground[1:].tolist(), strict=True):
        k1 = slope(state, old)
        k2 = slope(state + dt_s / 2 * k1, (old + new) / 2)
        k3 = slope(state + dt_s / 2 * k2, (old + new) / 2)
        k4 = slope(state + dt_s * k3, new)
        state += dt_s / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        history.append(state.real)
    return np.array(history)


def resonant_pulse() -> Iterator[SolverCheck]:
    ground = _resonant_pulse(320)
    dt_s = 1 / 320
    for ratio in (0.05, 0.0):
        name = f"Resonant pulse at {100 * ratio:g} % damping"
        exact = exact_displacement(ground, dt_s, 1.0, ratio)
        error = history_error(exact, _runge_kutta(ground, dt_s, ratio))
        yield SolverCheck(f"{name}: exact solution against Runge-Kutta", error, 1e-7)
        peak = np.abs(exact).max()
        error = relative_error(np.abs(respond(_one_mass(ratio), ground, dt_s).displacement_m).max(), peak)
        yield SolverCheck(f"{name}: Newmark against the exact {1000 * peak:.6f} mm", error, 1e-4)


def convergence() -> Iterator[SolverCheck]:
    errors = []
    for count in (160, 320):
        ground = _resonant_pulse(count)
        found = respond(_one_mass(0.05), ground, 1 / count).displacement_m[:, 0]
        errors.append(history_error(found, exact_displacement(ground, 1 / count, 1.0, 0.05)))
    order = float(np.log2(errors[0] / errors[1]))
    yield SolverCheck(f"Order of convergence from T/160 to T/320 ({order:.3f}) against 2", abs(order - 2), 5e-3)


def _rumble(samples: int, dt_s: float) -> Array:
    """Tones from 0.3 to 8 Hz with fixed, scattered phases, under an envelope."""
    time_s = np.arange(samples) * dt_s
    order = np.arange(80)
    tones = np.sin(_TAU * np.outer(time_s, np.geomspace(0.3, 8, order.size)) + order**2)
    return np.asarray(tones.sum(axis=1) * time_s**2 * np.exp(-time_s / 2) / 10)


def damping_models() -> Iterator[SolverCheck]:
    modal = full_scale_frame(9, damping_ratio=0.03)
    rayleigh = replace(modal, damping_model="rayleigh", rayleigh_modes=(1, 2))
    ground = _rumble(10_000, 0.002)
    first, second = (np.abs(respond(frame, ground, 0.002).displacement_m[:, -1]).max() for frame in (modal, rayleigh))
    yield SolverCheck(
        "Nine storeys at 3 %: roof peak, Rayleigh against modal damping", relative_error(second, first), 5e-3
    )


def streaming() -> Iterator[SolverCheck]:
    frame = full_scale_frame(3)
    ground = _rumble(3000, 0.002)
    stepper = Stepper(frame, 0.002)
    blocks = np.vstack([stepper.advance(block).drift_m for block in np.array_split(ground, 131)])
    error = history_error(blocks, respond(frame, ground, 0.002).drift_m)
    yield SolverCheck("A record in blocks against the same record whole", error, 1e-10)


def den_hartog() -> Iterator[SolverCheck]:
    """On an undamped mass, the tuned damper's curve passes two fixed points of height √(1 + 2/μ)."""
    mu = 0.05
    dt_s = 0.005
    bare = _one_mass(0.0)
    damper = design_damper(bare, mu)
    springy = replace(bare, damper=Damper(damper.mass_kg, damper.stiffness_n_per_m, 0.0))
    # With f_t = f₁/(1 + μ), the squares of the two frequencies add up to (2 + μ)/(1 + μ), and multiply to 1/(1 + μ)².
    split_hz = np.sqrt(np.sort(np.roots([1, -(2 + mu) / (1 + mu), 1 / (1 + mu) ** 2]).real))
    error = relative_error(modes(springy).frequencies_hz, split_hz)
    yield SolverCheck("Den Hartog's damper: the split frequencies against the closed form", error, 1e-10)

    frequencies, curve = _spectrum_of(_knock(replace(bare, damper=damper), 1024, dt_s, on_roof=True), dt_s)
    curve *= dt_s * _TAU**2
    fixed_hz = np.sqrt((1 + np.array([-1, 1]) * math.sqrt(mu / (2 + mu))) / (1 + mu))
    height = math.sqrt(1 + 2 / mu)
    error = relative_error(np.interp(fixed_hz, frequencies, curve), height)
    yield SolverCheck("Den Hartog's damper: response at the fixed points against sqrt(1 + 2/mu)", error, 2e-3)
    # His damping makes the curve nearly, not quite, level at those points, so the peaks stand a little higher.
    peaks = _peaks(curve[frequencies < 2])
    error = relative_error(curve[peaks], height) if len(peaks) == 2 else math.inf
    yield SolverCheck("Den Hartog's damper: two peaks, each against that height", error, 0.02)


GROUPS = (
    uniform_frame,
    effective_masses,
    resonance,
    energy,
    period_elongation,
    resonant_pulse,
    convergence,
    damping_models,
    streaming,
    den_hartog,
)
