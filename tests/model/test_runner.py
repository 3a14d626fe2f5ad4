"""The runner, on a model that is no shear frame: one mass on a hardening spring."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import shearframe
from shaketable.model import FrameModel, Runner, longest_step_s, respond_to_samples, worst_peaks

RATE_HZ = 200
TIME_S = np.arange(600) / RATE_HZ


def ground(time_s):
    return 4 * np.sin(2 * np.pi * 2.2 * time_s) * np.sin(np.pi * np.clip(time_s / 3, 0, 1)) ** 2


def restoring(u, v, factor=1.0):
    return -factor * 160 * (u + 300 * u**3) - np.sqrt(factor) * 0.5 * v


class Duffing:
    frame = shearframe.ShearFrame([1.0], [160.0])
    levels = frame.levels
    modes = shearframe.modes(frame)

    def stepper(self, step_s):
        self.step_s, self.u, self.v, self.steps = step_s, 0.0, 0.0, 0
        return self

    def advance(self, accel_m_s2, force_n=None):
        rows = np.empty((len(accel_m_s2), 4))
        for row, base in zip(rows, accel_m_s2, strict=True):
            felt = restoring(self.u, self.v)
            row[:] = self.steps * self.step_s, self.u, self.v, felt
            self.v += self.step_s * (felt - base)
            self.u += self.step_s * self.v
            self.steps += 1
        return shearframe.Response(self.frame, rows[:, 0], rows[:, 1:2], rows[:, 2:3], rows[:, 3:])


def exact(factor=1.0):
    def slope(time_s, state):
        return state[1], restoring(*state, factor) - ground(time_s)

    return solve_ivp(slope, (0, 3), (0, 0), t_eval=TIME_S, rtol=1e-8, atol=1e-10).y


def test_a_nonlinear_model_runs_through_the_same_runner():
    response, peaks = respond_to_samples(Duffing(), ground(TIME_S), RATE_HZ)
    displacement_m = exact()[0]
    assert response.time_s == pytest.approx(TIME_S)
    assert response.level_displacement_m[:, 0] == pytest.approx(displacement_m, abs=0.02 * displacement_m.max())
    assert peaks.drift_m[0] == pytest.approx(np.abs(displacement_m).max(), rel=0.01)


def test_a_stiffer_structure_is_predicted_without_assuming_linearity():
    peaks = worst_peaks(Duffing(), ground(TIME_S), RATE_HZ, [1.6])
    state = exact(1.6)
    assert peaks.drift_m[0] == pytest.approx(np.abs(state[0]).max(), rel=0.01)
    assert peaks.acceleration_m_s2[0] == pytest.approx(np.abs(restoring(*state, 1.6)).max(), rel=0.01)


def test_blocks_of_any_length_keep_the_same_steps():
    model = FrameModel(shearframe.ShearFrame([1, 1], [900, 700]))
    whole, parts = Runner(model, 0.001, 7), Runner(model, 0.001, 7)
    expected = whole.advance(ground(TIME_S)).level_displacement_m
    blocks = [parts.advance(block).level_displacement_m for block in np.split(ground(TIME_S), [3, 3, 50, 311])]
    assert np.vstack(blocks) == pytest.approx(expected, abs=1e-12)
    assert parts.peaks.drift_m == pytest.approx(whole.peaks.drift_m)


@pytest.mark.parametrize("stiffness", [3, 600, 40_000])
def test_the_step_keeps_every_period_within_a_thousandth(stiffness):
    model = FrameModel(shearframe.ShearFrame([1, 1, 1], stiffness))
    half_angle = np.pi * model.modes.frequencies_hz * longest_step_s(model)
    assert np.max(half_angle / np.arctan(half_angle)) < 1.001
    assert longest_step_s(model) <= 0.002
