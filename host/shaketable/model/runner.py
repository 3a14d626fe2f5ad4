"""The one runner, behind the comparison, the live overlay, the check before a run and `predict`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from shaketable.core.arrays import Array
from shaketable.model.interface import Model
from shaketable.model.time_step import steps_per_sample
from shaketable.signals.interpolation import upsampled
from shearframe import Response

# For a range of step numbers: the base's acceleration (steps,), and any forces (steps, levels).
Loads = Callable[[slice], tuple[Array, Array | None]]

_BLOCK_STEPS = 16_384  # so that a fine step costs time but no memory


@dataclass(frozen=True, eq=False)
class Peaks:
    """The largest absolute values over every step. Those of a model that has collapsed are infinite.

    Attributes:
        base_m_s2: Of the acceleration that drove the model.
        displacement_m: Of each level, relative to the base.
        drift_m: Of each level, relative to the one below.
        acceleration_m_s2: Of each level, absolute.
    """

    base_m_s2: float
    displacement_m: Array
    drift_m: Array
    acceleration_m_s2: Array

    def passes(self, other: "Peaks") -> bool:
        """Whether any of them is larger than the other's."""
        return any(np.any(getattr(self, field.name) > getattr(other, field.name)) for field in fields(self))


class Runner:
    """Steps a model from rest, block by block. It returns every ``stride``-th step, and keeps the peaks of all."""

    def __init__(self, model: Model, step_s: float, stride: int = 1) -> None:
        self.stride = stride
        self._stepper = model.stepper(step_s)
        self._steps = 0
        self.peak_shear_n: Array | float = 0.0  # of each storey
        at_rest = np.zeros(len(model.levels))
        self.peaks = Peaks(0.0, at_rest, at_rest, at_rest)

    @classmethod
    def at_rate(cls, model: Model, rate_hz: float) -> "Runner":
        """A runner that returns one row for each sample of a signal, and takes ``stride`` steps in each."""
        stride = steps_per_sample(model, 1 / rate_hz)
        return cls(model, 1 / rate_hz / stride, stride)

    def advance(self, base_m_s2: Array, force_n: Array | None = None) -> Response:
        """Take one step for each row of the base's acceleration (steps,) and of any forces (steps, levels)."""
        response = self._stepper.advance(base_m_s2, force_n)
        kept = slice(-self._steps % self.stride, None, self.stride)
        self._steps += len(base_m_s2)
        if len(base_m_s2):
            self.peak_shear_n = np.maximum(self.peak_shear_n, _column_peaks(response.shear_n))
            self.peaks = Peaks(
                max(self.peaks.base_m_s2, float(np.abs(base_m_s2).max())),
                np.maximum(self.peaks.displacement_m, _column_peaks(response.level_displacement_m)),
                np.maximum(self.peaks.drift_m, _column_peaks(response.level_drift_m)),
                np.maximum(self.peaks.acceleration_m_s2, _column_peaks(response.level_acceleration_m_s2)),
            )
        thinned: dict[str, Any] = {name: getattr(response, name)[kept].copy() for name in _histories(response)}
        return replace(response, **thinned)

    def run(self, loads: Loads, steps: int) -> Response:
        """Take ``steps`` more steps, asking for their loads a block at a time."""
        start = self._steps
        end = start + steps
        firsts = range(start, max(end, start + 1), _BLOCK_STEPS)
        return in_sequence([self.advance(*loads(slice(first, min(first + _BLOCK_STEPS, end)))) for first in firsts])


def in_sequence(blocks: Sequence[Response]) -> Response:
    """One response from those that follow each other. What is no history, such as a collapse, is the last one's."""
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(block, name) for block in blocks]) for name in _histories(blocks[-1])
    }
    return replace(blocks[-1], **joined)


def respond_to_samples(
    model: Model, base_m_s2: Array, rate_hz: float, force_n: Array | None = None
) -> tuple[Response, Peaks]:
    """The response to a whole sampled record, which is interpolated without loss of band.

    Args:
        model: What is shaken.
        base_m_s2: The acceleration of the table, (samples,).
        rate_hz: The rate of those samples.
        force_n: Forces on the model's levels, (samples, levels), or None.

    Returns:
        The response at each sample, and its peaks over every step.
    """
    runner = Runner.at_rate(model, rate_hz)
    base = upsampled(base_m_s2, runner.stride)
    forces = None if force_n is None else upsampled(force_n, runner.stride)
    return runner.run(_stored(base, forces), len(base)), runner.peaks


def worst_peaks(model: Model, base_m_s2: Array, rate_hz: float, stiffness_factors: Sequence[float] = (1.0,)) -> Peaks:
    """The largest peaks that a sampled record gives, among models that are each of these factors as stiff.

    A structure k times as stiff moves as this one does under a motion √k times as slow and 1/k as strong, with k
    times the acceleration. That only changes the unit of time, so it holds for a nonlinear model too.
    """
    stride = steps_per_sample(model, 1 / rate_hz)
    base = upsampled(base_m_s2, stride)
    found = []
    for factor in stiffness_factors:
        runner = Runner(model, math.sqrt(factor) / rate_hz / stride, stride=_BLOCK_STEPS)
        runner.run(_stored(base / factor, None), len(base))
        found.append(replace(runner.peaks, acceleration_m_s2=factor * runner.peaks.acceleration_m_s2))
    return Peaks(
        float(np.abs(base).max(initial=0.0)),
        np.max([peaks.displacement_m for peaks in found], axis=0),
        np.max([peaks.drift_m for peaks in found], axis=0),
        np.max([peaks.acceleration_m_s2 for peaks in found], axis=0),
    )


def _histories(response: Response) -> list[str]:
    """The fields that have a row for each step, whichever this kind of model gives."""
    return [field.name for field in fields(response) if isinstance(getattr(response, field.name), np.ndarray)]


def _stored(base_m_s2: Array, force_n: Array | None) -> Loads:
    def loads(steps: slice) -> tuple[Array, Array | None]:
        return base_m_s2[steps], None if force_n is None else force_n[steps]

    return loads


def _column_peaks(values: Array) -> Array:
    # Reducing long rows is several times quicker than reducing down narrow columns.
    peaks = np.abs(values.T, order="C").max(axis=1)
    return np.where(np.isnan(peaks), np.inf, peaks)  # NaN would pass for less than any limit
