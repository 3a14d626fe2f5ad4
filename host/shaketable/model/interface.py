"""What the host asks of a model, and the only way to a prediction. A model need not be linear, nor a rig have one."""

from functools import cached_property
from typing import Protocol

import numpy as np

import shearframe
from shaketable.core.arrays import Array
from shaketable.rig import Rig
from shaketable.rig.building import Building
from shearframe.arguments import ComplexArray


class ModelStepper(Protocol):
    """A model in motion, from rest, at a fixed time step."""

    def advance(self, accel_m_s2: Array, force_n: Array | None = None, /) -> shearframe.Response:
        """Take one step for each row. The answer does not depend on how a record is cut into blocks.

        Args:
            accel_m_s2: The acceleration of the base, (steps,).
            force_n: Forces on the levels, (steps, levels), or None.
        """


class Model(Protocol):
    """Predicts how a structure moves. Twice the shaking need not give twice the response."""

    @property
    def levels(self) -> tuple[str, ...]:
        """The names of the response's columns, lowest first."""

    @property
    def modes(self) -> shearframe.Modes:
        """The modes; of a nonlinear model, at its typical amplitude."""

    @property
    def linear(self) -> bool:
        """Whether its response is in proportion to the shaking. If not, each strength needs a prediction of its own."""

    def frequency_response(self, frequency_hz: Array) -> ComplexArray:
        """Each level's steady acceleration over the table's, (frequencies, levels), at the amplitude of `modes`."""

    def stepper(self, step_s: float) -> ModelStepper:
        """Start the model at rest."""


class FrameModel:
    """A frame from `shearframe`, stepped by Newmark's method."""

    def __init__(self, frame: shearframe.ShearFrame) -> None:
        self._frame = frame

    @property
    def levels(self) -> tuple[str, ...]:
        return self._frame.levels

    @cached_property
    def modes(self) -> shearframe.Modes:
        return shearframe.modes(self._frame)

    @property
    def linear(self) -> bool:
        return self._frame.amplitude is None and not self._frame.hysteretic

    def frequency_response(self, frequency_hz: Array) -> ComplexArray:
        # Just off each frequency, since an undamped resonance has no steady response.
        return shearframe.frequency_response(self._frame, frequency_hz * (1 + 1e-9))

    def stepper(self, step_s: float) -> ModelStepper:
        return shearframe.Stepper(self._frame, step_s)


def required_model(building: Building) -> Model:
    """The model of a building. One that is not described raises InputError."""
    return FrameModel(building.frame())


def model_of(rig: Rig) -> Model | None:
    """The model of what stands on the rig's table, or None if the rig does not describe it."""
    return required_model(rig.building) if rig.building.described else None


def modes_hz(rig: Rig) -> Array:
    """The natural frequencies of the rig's model, or none."""
    model = model_of(rig)
    return np.empty(0) if model is None else model.modes.frequencies_hz
