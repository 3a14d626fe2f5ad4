"""The model, driven by the table's measured acceleration."""

import math
from collections.abc import Sequence

import numpy as np

from shaketable.core.arrays import Array
from shaketable.signals.interpolation import between_samples
from shearframe import ShearFrame, Stepper, modes

_CHUNK = 8192  # samples at a time, so that memory does not grow with the finer step


class Predictor:
    """Steps Newmark's method several times a sample: 1 ms or less, and under 0.1 % of period error in any mode."""

    def __init__(self, frame: ShearFrame, rate_hz: float) -> None:
        self.levels: Sequence[str] = frame.levels
        highest_hz = min(modes(frame).frequencies_hz[-1], rate_hz / 2)
        substeps = math.ceil(max(1000, 65 * highest_hz) / rate_hz)
        self.fractions = np.arange(substeps) / substeps
        self._stepper = Stepper(frame, 1 / rate_hz / substeps)

    def advance(self, table_m_s2: Array, force_n: Array | None = None) -> tuple[Array, Array]:
        """From inputs at ``fractions``, the levels' absolute accelerations and relative displacements at the samples.

        ``table_m_s2`` is (samples, fractions), and ``force_n`` (samples, fractions, levels).
        """
        if len(table_m_s2) == 0:
            return np.empty((0, len(self.levels))), np.empty((0, len(self.levels)))
        forces = None if force_n is None else force_n.reshape(-1, len(self.levels))
        response = self._stepper.advance(table_m_s2.ravel(), forces)
        every = len(self.fractions)
        return response.level_acceleration_m_s2[::every].copy(), response.level_displacement_m[::every].copy()

    def finer_forces(self, force_n: Array) -> Array:
        return np.stack([between_samples(column, self.fractions) for column in force_n.T], axis=-1)

    def whole(self, table_m_s2: Array, force_n: Array | None = None) -> tuple[Array, Array]:
        """The same for a whole record of samples."""
        table = between_samples(table_m_s2, self.fractions)
        forces = None if force_n is None else self.finer_forces(force_n)
        chunks = [slice(start, start + _CHUNK) for start in range(0, max(1, len(table)), _CHUNK)]
        parts = [self.advance(table[chunk], None if forces is None else forces[chunk]) for chunk in chunks]
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def forces_on(levels: Sequence[str], force_n: Array | None, of_levels: Sequence[str], samples: int) -> Array | None:
    """Stored forces, whose columns are ``of_levels``, for a model with ``levels`` and a run of ``samples``."""
    if force_n is None:
        return None
    moved = force_n[:samples] @ np.array([[float(old == new) for new in levels] for old in of_levels])
    return np.pad(moved, ((0, samples - len(moved)), (0, 0)))
