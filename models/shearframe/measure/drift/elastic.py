"""The slow drift of an elastic span."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from shearframe.arguments import ComplexArray
from shearframe.measure.drift.record import Record

Number = TypeVar("Number", np.float64, np.complex128)


def carried(levels: NDArray[Number], damper: bool) -> NDArray[Number]:
    """For each span, the mean acceleration of the floors that it carries: its shear over their mass.

    ``levels`` starts with the table. A damper is too light to count, but for its own span.
    """
    floors: NDArray[Number] = levels[1:-1] if damper else levels[1:]
    means = np.cumsum(floors[::-1], axis=0)[::-1] / np.arange(len(floors), 0, -1)[:, None]
    return np.vstack([means, levels[-1:]]) if damper else means


def elastic_terms(record: Record, upper: int, load: ComplexArray, unit_hz: float) -> ComplexArray:
    """The spectra of which an elastic span's slow drift is a sum.

    The first is its load. The rest allow for damping, floors with no sensor, and uneven masses low and high.
    """
    ratio = record.frequency_hz / unit_hz
    return -np.array(
        [load, 1j * ratio * load, ratio**2 * load, record.spectra[upper] - load, record.spectra[-1] - load]
    )
