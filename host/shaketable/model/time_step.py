"""The one rule for a model's time step.

With n steps in a period, Newmark's average-acceleration method lengthens that period by (2π / n)² / 12.
"""

import math

from shaketable.model.interface import Model

_LONGEST_STEP_S = 0.002
_STEPS_IN_EVERY_PERIOD = 65  # a period error of 0.08 %
_STEPS_IN_FIRST_PERIOD = 150  # 0.015 %: drift is mostly the first mode, whose resonance may be 1 % wide
_SHORTEST_STEP_S = 1 / 6500  # a mode above 100 Hz just follows its load, whatever its period error


def longest_step_s(model: Model, load_hz: float = 0.0) -> float:
    """The longest step that follows every mode of ``model``, and a periodic load of ``load_hz``."""
    periods_s = model.modes.periods_s
    step_s = min(
        _LONGEST_STEP_S,
        float(periods_s[0]) / _STEPS_IN_FIRST_PERIOD,
        float(periods_s[-1]) / _STEPS_IN_EVERY_PERIOD,
    )
    if load_hz > 0:
        step_s = min(step_s, 1 / (_STEPS_IN_EVERY_PERIOD * load_hz))
    return max(step_s, _SHORTEST_STEP_S)


def steps_per_sample(model: Model, sample_s: float) -> int:
    """Into how many steps the time between two samples is divided."""
    return max(1, math.ceil(sample_s / longest_step_s(model) - 1e-9))
