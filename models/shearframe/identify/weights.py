"""How the errors of one segment are weighted before their squares are summed."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.identify.bins import FftBins
from shearframe.identify.columns import Columns, products

_ROUNDING = 1e-14


class Weights(Protocol):
    """Those of one segment, for one candidate."""

    def weigh(self, errors: ComplexArray, band: slice) -> ComplexArray:
        """From errors in a band of bins, (columns, sensors, bins), which it may overwrite."""

    def products(self, columns: Columns, band: slice) -> Array:
        """Those of the weighted columns with each other. It may overwrite them too."""

    def table(self, errors: ComplexArray) -> ComplexArray:
        """The table's true acceleration, as far as these unweighted errors, (bins, sensors), show it."""


# From the bins and the candidate's transfer function
Weighting = Callable[[FftBins, ComplexArray], Weights]


class ErrorsInVariables:
    """The weights of greatest likelihood when the table's sensor is as noisy as the floors', times ``scale``.

    The table's noise reaches the errors along H, so their covariance is I + H H*; this is its inverse square root.
    Without it the noise passes for damping. It also widens the valley round each resonance, so a rough start will do.
    """

    def __init__(self, bins: FftBins, transfer: ComplexArray, scale: Array | float = 1.0) -> None:
        self._bins = bins
        self._scale = np.broadcast_to(scale, len(transfer)).astype(complex)
        transfer = np.ascontiguousarray(transfer.T)
        self._conjugate = transfer.conj()
        self._variance = 1 + (transfer * self._conjugate).real.sum(axis=0)
        self._taken = transfer / (self._variance + np.sqrt(self._variance))

    def weigh(self, errors: ComplexArray, band: slice) -> ComplexArray:
        errors -= self._taken[:, band] * (self._conjugate[:, band] * errors).sum(axis=1, keepdims=True)
        errors *= self._scale[band]
        return errors

    def products(self, columns: Columns, band: slice) -> Array:
        # The inverse covariance is I − H H* / (1 + H* H): the plain products, less those of what lies along H.
        for block in columns:
            block *= self._scale[band]
        unit = self._conjugate[:, band] / np.sqrt(self._variance[band])
        along = np.concatenate([(unit * columns.shared).sum(axis=1), *(unit * columns.own)])
        plain = columns.products()
        plain[np.diag_indices_from(plain)] *= 1 + _ROUNDING  # so that the difference stays positive
        return plain - products(along)

    def table(self, errors: ComplexArray) -> ComplexArray:
        return np.asarray(self._bins.table + (self._conjugate * errors.T).sum(axis=0) / self._variance)
