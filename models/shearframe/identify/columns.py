"""The columns of a least-squares problem, whose rows are each sensor's bins, and their products with each other."""

from typing import NamedTuple

import numpy as np

from shearframe.arguments import Array, ComplexArray


class Columns(NamedTuple):
    """Those that reach every sensor come first. Then for each kind of the others, there is one for each sensor.

    Attributes:
        shared: (columns, sensors, bins).
        own: (kinds, sensors, bins). Each is zero at the other sensors, and those zeros are not held.
    """

    shared: ComplexArray
    own: ComplexArray

    def in_full(self) -> ComplexArray:
        """(columns, sensors, bins)."""
        kinds, sensors, bins = self.own.shape
        full = np.zeros((len(self.shared) + kinds * sensors, sensors, bins), dtype=complex)
        full[: len(self.shared)] = self.shared
        own = np.arange(kinds * sensors)
        full[len(self.shared) + own, own % sensors] = self.own.reshape(-1, bins)
        return full

    def products(self) -> Array:
        """``products(self.in_full())``, without the work on the zeros."""
        kinds, sensors, _ = self.own.shape
        shared, own = (columns.view(float).swapaxes(0, 1) for columns in self)
        mixed = (own @ shared.mT).swapaxes(0, 1).reshape(kinds * sensors, -1)
        among = np.einsum("iqr,ij->qirj", own @ own.mT, np.eye(sensors)).reshape(len(mixed), len(mixed))
        return np.vstack([np.hstack([products(self.shared), mixed.T]), np.hstack([mixed, among])])


def products(columns: ComplexArray) -> Array:
    """The real part of each column's inner product with each. The first axis runs over the columns."""
    flat = np.ascontiguousarray(columns).reshape(len(columns), columns[0].size).view(float)
    return np.asarray(flat @ flat.T)
