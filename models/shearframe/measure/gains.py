"""How much of a known motion each sensor measured, and in what phase."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shearframe.arguments import Array, ComplexArray, Mask

SIGMAS = 3.0  # noise alone goes this many standard errors one way about once in 700 times
_FELT_SIGMAS = 5.0  # a size has up to six parts, each with its own noise
_MOST_TURN = 2.0  # the tangent of the phase, 63°, past which a motion is neither with another nor against it

Values = NDArray[np.float64] | NDArray[np.complex128]


@dataclass(frozen=True, eq=False)
class Gains:
    """Each sensor's motion over a drive's.

    Attributes:
        value: 1 for a sensor that moved just as the drive did, and −1 for one that moved against it.
        error: The standard error of the real part, and of the imaginary part.
    """

    value: ComplexArray
    error: Array

    @property
    def size(self) -> Array:
        return np.abs(self.value)

    @property
    def least(self) -> Array:
        """The least that each size can be."""
        return self.size - SIGMAS * self.error

    @property
    def most(self) -> Array:
        """The most that each size can be."""
        return self.size + SIGMAS * self.error

    @property
    def felt(self) -> Mask:
        """The sensors that measured more than their noise."""
        return self.size > _FELT_SIGMAS * self.error

    @property
    def signs(self) -> Array:
        """+1 with the drive, −1 against it, and 0 where the noise or the phase leaves that open."""
        in_step = np.abs(self.value.real) - SIGMAS * self.error > np.abs(self.value.imag) / _MOST_TURN
        return np.asarray(np.sign(self.value.real) * in_step)


def gains(drive: Values, readings: Values, noise: Array, weights: Values | None = None) -> Gains:
    """Weigh the readings and the drive alike, and divide.

    Args:
        drive: The known motion, as samples or as lines of a spectrum; or what each sensor should read, in its column.
        readings: (samples or lines, sensors), in the drive's unit.
        noise: The rms noise of one reading of each sensor.
        weights: By default the drive's conjugate, which gives least squares.
    """
    weights = drive.conj() if weights is None else weights
    driven = weights @ drive != 0
    told = np.where(driven, weights @ drive, np.inf)
    parts = 2 if np.iscomplexobj(weights) else 1  # which share the noise
    error = noise * np.linalg.norm(weights) / np.sqrt(parts) / np.abs(told)
    return Gains(np.asarray(weights @ readings / told, complex), np.where(driven, error, np.inf))
