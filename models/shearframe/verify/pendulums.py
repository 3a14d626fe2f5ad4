"""Checks of the inverted pendulum."""

import math
from collections.abc import Iterator

import numpy as np

from shearframe.arguments import GRAVITY_M_S2
from shearframe.pendulum.forcing import KINDS, Forcing
from shearframe.pendulum.model import PENDULUM_CASES
from shearframe.pendulum.swing import swing
from shearframe.verify.check import SolverCheck, history_error, relative_error


def free_cases() -> Iterator[SolverCheck]:
    errors = []
    for pendulum in PENDULUM_CASES.values():
        # So small a swing that the integrated exact form must agree with the linear closed form.
        tiny = swing(pendulum, angle_rad=1e-5, rate_rad_s=1e-5, duration_s=4, dt_s=0.1)
        errors.append(history_error(tiny.homogeneous_rad, tiny.exact_angle_rad))
    yield SolverCheck("Pendulum, six cases: closed forms against the integrated exact form", max(errors), 1e-6)


def forced_parts() -> Iterator[SolverCheck]:
    errors = []
    for kind in KINDS:
        forced = swing(PENDULUM_CASES["underdamped"], Forcing(kind), duration_s=3, dt_s=0.07)
        errors.append(history_error(forced.homogeneous_rad + forced.particular_rad, forced.angle_rad))
    yield SolverCheck("Pendulum, every forcing: homogeneous plus particular against the whole", max(errors), 1e-9)


def steady_state() -> Iterator[SolverCheck]:
    """The last of many cycles of the exact form, at a small force, as one complex amplitude."""
    forcing = Forcing("cosine", 1e-3, 0.4)
    driven = swing(PENDULUM_CASES["underdamped"], forcing, angle_rad=0, duration_s=50, dt_s=0.25)
    found = np.fft.rfft(driven.exact_angle_rad[-11:-1])[1] / 5
    expected = (driven.steady_amplitude_rad or math.nan) * np.exp(-1j * (driven.phase_lag_rad or 0))
    yield SolverCheck(
        "Pendulum: steady amplitude and phase lag against integration", relative_error(found, expected), 1e-5
    )


def pure_resonance() -> Iterator[SolverCheck]:
    driven = swing(PENDULUM_CASES["undamped"], Forcing("cosine", 0.1, 0.5), angle_rad=0, dt_s=0.1)
    expected = 0.1 * driven.time_s * np.sin(math.pi * driven.time_s) / (2 * math.pi)
    error = history_error(driven.angle_rad, expected) if driven.resonant else math.inf
    yield SolverCheck("Pendulum: pure resonance against F t sin(wt) / (2 m L w)", error, 1e-9)


def large_swing() -> Iterator[SolverCheck]:
    pendulum = PENDULUM_CASES["undamped"]  # 1 kg on 1 m
    wide = swing(pendulum, angle_rad=1.5, dt_s=0.1)
    angle = wide.exact_angle_rad
    rate = wide.exact_rate_rad_s
    stored = rate**2 / 2 + pendulum.stiffness_n_m_per_rad * angle**2 / 2 + GRAVITY_M_S2 * (np.cos(angle) - 1)
    yield SolverCheck("Pendulum: energy of the exact form at 1.5 rad", relative_error(stored, stored[0]), 1e-7)


GROUPS = (free_cases, forced_parts, steady_state, pure_resonance, large_swing)
